use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt::{self, Display};

use hecs::{Archetype, Bundle, Component, Entity, World};

use super::freelist::Freelist;
use super::immune::Immune;
use super::spawning::Unspawned;
use crate::Footprint;
use crate::world::{Access, Adapter, Census, Departure, Key, Revival, SavedHandles, Storage};

/// Connects a [`hecs::World`]. A table is an archetype.
#[derive(Default)]
pub struct HecsAdapter {
    /// The despawned entities that have untracked components, and by key their handles there.
    despawned: World,
    kept: Vec<Option<Entity>>,
    freelist: Freelist,
    unspawned: Unspawned,
    /// During `arrange`, the position of each entity, by id.
    positions: Vec<u32>,
    current_order: Vec<Entity>,
}

/// Added and removed to move an entity to the end of its archetype.
struct Moving;

impl HecsAdapter {
    /// Makes room to keep `entities` despawned entities that have exactly the components `B`, some
    /// of them untracked. Entities with only tracked components need no room.
    pub fn reserve_despawned<B: Bundle + 'static>(&mut self, entities: u32) {
        self.despawned.reserve::<B>(entities);
        self.freelist.reserve_in(&mut self.despawned, entities as usize);
    }

    fn spawned<'a>(&self, world: &'a World, entity: Entity) -> Option<hecs::EntityRef<'a>> {
        if self.unspawned.contains(entity) { None } else { world.entity(entity).ok() }
    }

    fn take_kept(&mut self, key: Key) -> Option<Entity> {
        self.kept.get_mut(key.index())?.take()
    }
}

/// Leaving and coming back swaps an entity with the last of its archetype.
fn move_to_end(world: &mut World, entity: Entity) -> bool {
    world.insert_one(entity, Moving).is_ok() && world.remove_one::<Moving>(entity).is_ok()
}

/// Churn scatters the ids of an archetype, and a census then misses the cache for each generation.
/// Reading them in order first is much quicker.
fn warm_generations(world: &World) {
    /// hecs has 12 bytes for each id.
    const IDS_PER_LINE: usize = 5;
    let is_scattered = |ids: &[u32]| ids.len() > 8 && ids[0].abs_diff(ids[8]) > 64;
    let scattered = world.archetypes().filter(|it| is_scattered(it.ids())).map(Archetype::len);
    if scattered.sum::<u32>() > (world.len() / 2).max(4_096) {
        let ids = (0..u64::from(world.len())).step_by(IDS_PER_LINE);
        let handles = ids.filter_map(|id| Entity::from_bits(1 << 32 | id));
        core::hint::black_box(handles.filter(|&it| world.contains(it)).count());
    }
}

fn archetype(world: &World, table: usize) -> Option<&Archetype> {
    world.archetypes().nth(table)
}

fn storage(world: &World, table: usize, id: TypeId) -> Storage {
    let has_it = archetype(world, table).is_some_and(|archetype| archetype.has_dynamic(id));
    if has_it { Storage::Column } else { Storage::Absent }
}

impl Adapter for HecsAdapter {
    type World = World;
    type Entity = Entity;

    const ARRANGES: bool = true;
    const SAVED_HANDLES: Option<SavedHandles<Entity>> =
        Some(SavedHandles::new(|it| it.to_bits().get(), Entity::from_bits, || Entity::DANGLING));

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, Entity>) {
        world.flush();
        self.freelist.watch(world);
        if !census.knows_despawns() {
            warm_generations(world);
        }
        // An archetype has only ids. A query has whole handles, one batch per archetype in use.
        let mut query = world.query::<Entity>();
        let mut batches = query.iter_batched(u32::MAX >> 1);
        for (table, archetype) in world.archetypes().enumerate() {
            let is_immune = archetype.has::<Immune>();
            match (!archetype.is_empty()).then(|| batches.next()).flatten() {
                Some(batch) => {
                    census.table_of_ids(table, is_immune, batch, archetype.ids(), Entity::id)
                }
                None => census.table(table, is_immune, []),
            }
        }
    }

    fn contains(&self, world: &World, entity: Entity) -> bool {
        world.contains(entity)
    }

    fn is_immune(&self, world: &World, entity: Entity) -> Option<bool> {
        Some(world.satisfies::<&Immune>(entity))
    }

    fn despawn(&mut self, world: &mut World, departure: Departure<'_, Entity>) {
        let Departure { entity, key, recorded, .. } = departure;
        let is_all_recorded =
            |it: hecs::EntityRef<'_>| it.component_types().all(|id| recorded.contains(&id));
        let key = key.filter(|_| !world.entity(entity).is_ok_and(is_all_recorded));
        if let (Ok(components), Some(key)) = (world.take(entity), key) {
            if self.kept.len() <= key.index() {
                self.kept.resize(key.index() + 1, None);
            }
            self.kept[key.index()] = Some(self.despawned.spawn(components));
        }
    }

    fn revive(&mut self, world: &mut World, revivals: &mut [Revival<Entity>]) {
        // The kept ones are spawned at once, and the others once they have their components.
        let is_kept = |it: &Revival<_>| matches!(self.kept.get(it.key.index()), Some(Some(_)));
        self.freelist.choose_handles(world, revivals, is_kept);
        for &mut Revival { key, entity, .. } in revivals {
            if let Some(kept) = self.take_kept(key) {
                let spawned = self.despawned.take(kept).map(|components| world.spawn(components));
                debug_assert_eq!(spawned.ok(), Some(entity));
            } else {
                self.unspawned.push(entity);
            }
        }
    }

    fn forget(&mut self, key: Key) {
        if let Some(kept) = self.take_kept(key) {
            self.despawned.despawn(kept).ok();
        }
    }

    fn begin_batch(&mut self, world: &mut World, entities: &[Entity]) -> bool {
        self.unspawned.begin_batch(world, entities)
    }

    fn flush(&mut self, world: &mut World) {
        self.unspawned.spawn_until(world, None);
    }

    fn arrange(&mut self, world: &mut World, table: usize, order: &[Entity]) {
        let Some(archetype) = archetype(world, table) else { return };
        for (id, position) in order.iter().map(|it| it.id() as usize).zip(0..) {
            self.positions.resize(self.positions.len().max(id + 1), 0);
            self.positions[id] = position;
        }
        let wanted = |id: u32| self.positions[id as usize] as usize;
        self.current_order.clear();
        self.current_order.extend(archetype.ids().iter().map(|&id| order[wanted(id)]));

        // Any order is made of swaps with the last.
        let (current, last) = (&mut self.current_order, order.len().saturating_sub(1));
        let mut swap_with_last = |current: &mut [Entity], position: usize| {
            move_to_end(world, current[position]);
            current.swap(position, last);
        };
        for position in 0..last {
            if current[position] != order[position] {
                swap_with_last(current, position);
                while current[last] != order[last] {
                    let home = wanted(current[last].id());
                    swap_with_last(current, home);
                }
            }
        }
    }

    fn swap_with_last(&mut self, world: &mut World, entity: Entity) -> bool {
        move_to_end(world, entity)
    }

    fn save_allocator(&mut self, world: &World, state: &mut Vec<u64>) {
        self.freelist.save(world, state);
    }

    fn restore_allocator(&mut self, world: &mut World, state: &[u64]) {
        self.freelist.restore(world, state);
    }

    fn reserve(&mut self, _: &mut World, entities: usize) {
        self.freelist.reserve(entities);
        self.kept.reserve(entities.saturating_sub(self.kept.len()));
        self.positions.reserve(entities.saturating_sub(self.positions.len()));
        self.unspawned.reserve(entities);
        self.current_order.clear();
        self.current_order.reserve(entities);
    }

    fn reserve_handles(&mut self, world: &mut World, entities: usize) {
        self.freelist.reserve_in(world, entities);
    }

    fn shrink(&mut self) {
        while self.kept.pop_if(|it| it.is_none()).is_some() {}
        self.kept.shrink_to_fit();
        self.positions = Vec::new();
        self.unspawned.shrink();
        self.current_order = Vec::new();
        self.freelist.shrink();
    }

    fn discard_pending(&mut self) {
        self.unspawned.clear();
        self.freelist.clear();
    }

    fn component_types(
        &self,
        world: &World,
        entity: Entity,
        mut list: impl FnMut(Option<TypeId>, Option<&dyn Display>),
    ) {
        if let Ok(entity) = world.entity(entity) {
            entity.component_types().for_each(|id| list(Some(id), None));
        }
    }

    fn footprint(&self) -> Footprint {
        /// hecs does not tell the sizes of components, so this is a guess for each kept one.
        const COMPONENT_BYTES: usize = 24;
        let kept = self
            .despawned
            .archetypes()
            .map(|it| it.len() as usize * (it.component_types().len() + 1));
        let handles = self.kept.capacity() + self.current_order.capacity();
        let lists = handles * size_of::<Entity>()
            + self.positions.capacity() * size_of::<u32>()
            + self.unspawned.bytes();
        // A world's list of archetypes has room to spare, and an index.
        let archetypes = 8 * self.despawned.archetypes().len() * size_of::<Archetype>();
        let mut footprint = Footprint::fixed(archetypes + self.kept.len() * size_of::<Entity>());
        footprint.spare = lists + self.freelist.bytes() - self.kept.len() * size_of::<Entity>();
        footprint + Footprint::history(kept.sum::<usize>() * COMPONENT_BYTES)
    }
}

// These are compiled for every tracked type, so each takes hecs' shortest way to a component.
impl<T: Component> Access<T> for HecsAdapter {
    const HAS_FIXED_STORAGE: bool = true;

    fn get<R>(&self, world: &World, entity: Entity, read: impl FnOnce(&T) -> R) -> Option<R> {
        Some(read(&*self.spawned(world, entity)?.get::<&T>()?))
    }

    fn modify(&mut self, world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) {
        if !self.unspawned.contains(entity)
            && let Ok(component) = world.query_one_mut::<&mut T>(entity)
        {
            write(component);
        }
    }

    fn insert(&mut self, world: &mut World, entity: Entity, component: T) {
        if self.unspawned.contains(entity) {
            self.unspawned.add(world, entity, component);
        } else {
            _ = world.insert_one(entity, component);
        }
    }

    fn insert_batch(&mut self, _: &mut World, _: &[Entity], component: &mut dyn FnMut(usize) -> T) {
        self.unspawned.add_to_batch(component);
    }

    fn remove(&mut self, world: &mut World, entity: Entity) {
        _ = world.remove_one::<T>(entity);
    }

    fn storage(&self, world: &World, table: usize) -> Storage {
        storage(world, table, TypeId::of::<T>())
    }

    fn read_column(
        &mut self,
        world: &mut World,
        table: usize,
        read: impl FnOnce(&[T], Option<&[u32]>),
    ) {
        let Some(archetype) = archetype(world, table) else { return };
        // The borrow of `modify_slices`, so that only one kind is compiled.
        if let Some(column) = archetype.get::<&mut T>() {
            read(&column, None);
        }
    }

    fn modify_column(
        &mut self,
        world: &mut World,
        table: usize,
        mut write: impl FnMut(usize, &mut T) -> bool,
    ) {
        self.modify_slices(world, table, |first, components: &mut [T]| {
            components.iter_mut().zip(first..).for_each(|(it, position)| _ = write(position, it));
            0
        });
    }

    fn modify_slices(
        &mut self,
        world: &mut World,
        table: usize,
        mut write: impl FnMut(usize, &mut [T]) -> u64,
    ) {
        let Some(archetype) = archetype(world, table) else { return };
        if let Some(mut column) = archetype.get::<&mut T>() {
            write(0, &mut column);
        }
    }
}

impl fmt::Debug for HecsAdapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HecsAdapter").field("kept", &self.despawned.len()).finish_non_exhaustive()
    }
}
