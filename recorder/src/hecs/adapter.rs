use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt;

use hecs::{Archetype, Bundle, Component, Entity, EntityBuilder, World};

use super::Immune;
use super::freelist::{Freelist, spawn_as};
use crate::Footprint;
use crate::world::{Access, Adapter, Census, Departure, Key, Revival, Storage};

/// Connects a [`hecs::World`]. A table is an archetype.
#[derive(Default)]
pub struct HecsAdapter {
    /// The despawned entities that have untracked components, and by key their handles there.
    limbo: World,
    kept: Vec<Option<Entity>>,
    freelist: Freelist,
    /// The revived entities that are still to be spawned. `builder` has the components of the
    /// first, so that each goes straight to its archetype.
    unspawned: VecDeque<Entity>,
    builder: Builder,
    /// By id, whether an entity is in `unspawned`, or during `arrange` its position.
    by_id: Vec<u32>,
    current_order: Vec<Entity>,
}

#[derive(Default)]
struct Builder(EntityBuilder);

/// Added and removed to move an entity to the end of its archetype.
struct Moving;

impl HecsAdapter {
    /// Makes room to keep `entities` despawned entities that have exactly the components `B`, some
    /// of them untracked. Entities with only tracked components need no room.
    pub fn reserve_despawned<B: Bundle + 'static>(&mut self, entities: u32) {
        self.limbo.reserve::<B>(entities);
        self.freelist.reserve(&mut self.limbo, entities as usize);
    }

    fn note(&mut self, entity: Entity, note: u32) {
        let id = entity.id() as usize;
        if self.by_id.len() <= id {
            self.by_id.resize(id + 1, 0);
        }
        self.by_id[id] = note;
    }

    fn is_unspawned(&self, entity: Entity) -> bool {
        !self.unspawned.is_empty() && self.by_id.get(entity.id() as usize) == Some(&1)
    }

    /// Spawns the revived entities before `next`, or all.
    fn spawn_until(&mut self, world: &mut World, next: Option<Entity>) {
        while let Some(&entity) = self.unspawned.front().filter(|&&front| Some(front) != next) {
            self.unspawned.pop_front();
            self.note(entity, 0);
            spawn_as(world, entity, self.builder.0.build());
        }
    }

    fn take_kept(&mut self, key: Key) -> Option<Entity> {
        self.kept.get_mut(key.index())?.take()
    }
}

fn archetype(world: &World, table: usize) -> Option<&Archetype> {
    world.archetypes().nth(table)
}

impl Adapter for HecsAdapter {
    type World = World;
    type Entity = Entity;

    const ARRANGES: bool = true;

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, Entity>) {
        world.flush();
        // An archetype has only ids. A query has whole handles, one batch per archetype in use.
        let mut query = world.query::<Entity>();
        let mut batches = query.iter_batched(u32::MAX >> 1);
        for (table, archetype) in world.archetypes().enumerate() {
            let is_immune = archetype.has::<Immune>();
            match (!archetype.is_empty()).then(|| batches.next()).flatten() {
                Some(batch) => census.table(table, is_immune, batch),
                None => census.table(table, is_immune, []),
            }
        }
    }

    fn contains(&self, world: &World, entity: Entity) -> bool {
        world.contains(entity)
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
            self.kept[key.index()] = Some(self.limbo.spawn(components));
        }
    }

    fn revive(&mut self, world: &mut World, revivals: &mut [Revival<Entity>]) {
        self.freelist.take_over(world, revivals);
        for &mut Revival { key, entity, .. } in revivals {
            if let Some(kept) = self.take_kept(key) {
                self.limbo.take(kept).into_iter().for_each(|it| spawn_as(world, entity, it));
            } else {
                self.note(entity, 1);
                self.unspawned.push_back(entity);
            }
        }
    }

    fn forget(&mut self, key: Key) {
        if let Some(kept) = self.take_kept(key) {
            self.limbo.despawn(kept).ok();
        }
    }

    fn flush(&mut self, world: &mut World) {
        self.spawn_until(world, None);
        self.freelist.hand_back(world);
    }

    fn arrange(&mut self, world: &mut World, table: usize, order: &[Entity]) {
        let Some(archetype) = archetype(world, table) else { return };
        order.iter().zip(0..).for_each(|(&entity, position)| self.note(entity, position));
        let wanted = |id: u32| self.by_id[id as usize] as usize;
        self.current_order.clear();
        self.current_order.extend(archetype.ids().iter().map(|&id| order[wanted(id)]));

        // Leaving and coming back swaps an entity with the last, and any order is made of those.
        let (current, last) = (&mut self.current_order, order.len().saturating_sub(1));
        let mut swap_with_last = |current: &mut [Entity], position: usize| {
            world.insert_one(current[position], Moving).ok();
            world.remove_one::<Moving>(current[position]).ok();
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
        order.iter().for_each(|&entity| self.note(entity, 0));
    }

    fn save_allocator(&mut self, world: &World, state: &mut Vec<u64>) {
        Freelist::save(world, state);
    }

    fn restore_allocator(&mut self, world: &mut World, state: &[u64]) {
        self.freelist.restore(world, state);
    }

    fn reserve(&mut self, world: &mut World, entities: usize) {
        self.freelist.reserve(world, entities);
        self.kept.reserve(entities.saturating_sub(self.kept.len()));
        self.by_id.reserve(entities.saturating_sub(self.by_id.len()));
        self.unspawned.reserve(entities);
        self.current_order.clear();
        self.current_order.reserve(entities);
        self.builder.reserve();
    }

    fn footprint(&self) -> Footprint {
        /// hecs does not tell the sizes of components, so this is a guess for each kept one.
        const COMPONENT_BYTES: usize = 24;
        let kept =
            self.limbo.archetypes().map(|it| it.len() as usize * (it.component_types().len() + 1));
        let handles =
            self.kept.capacity() + self.unspawned.capacity() + self.current_order.capacity();
        let lists = handles * size_of::<Entity>() + self.by_id.capacity() * size_of::<u32>();
        // A world's list of archetypes has room to spare, and an index.
        let archetypes = 8 * self.limbo.archetypes().len() * size_of::<Archetype>();
        Footprint::fixed(lists + archetypes + self.freelist.bytes())
            + Footprint::history(kept.sum::<usize>() * COMPONENT_BYTES)
    }
}

impl Builder {
    /// A builder keeps its memory, and grows only by being used.
    fn reserve(&mut self) {
        #[repr(align(64))]
        struct Room<const N: usize>(#[expect(dead_code)] [u8; 64]);

        macro_rules! add {
            ($($n:literal)*) => { $(self.0.add(Room::<$n>([0; 64]));)* };
        }
        add!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        self.0.build();
    }
}

impl<T: Component> Access<T> for HecsAdapter {
    fn get<R>(&self, world: &World, entity: Entity, read: impl FnOnce(&T) -> R) -> Option<R> {
        if self.is_unspawned(entity) {
            return None;
        }
        world.entity(entity).ok()?.get::<&T>().map(|component| read(&component))
    }

    fn modify(&mut self, world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) {
        if let Ok(component) = world.query_one_mut::<&mut T>(entity) {
            write(component);
        }
    }

    fn insert(&mut self, world: &mut World, entity: Entity, component: T) {
        if self.is_unspawned(entity) {
            self.spawn_until(world, Some(entity));
            self.builder.0.add(component);
        } else {
            world.insert_one(entity, component).ok();
        }
    }

    fn remove(&mut self, world: &mut World, entity: Entity) {
        world.remove_one::<T>(entity).ok();
    }

    fn storage(&self, world: &World, table: usize) -> Storage {
        let has_it = archetype(world, table).is_some_and(Archetype::has::<T>);
        if has_it { Storage::Column } else { Storage::Absent }
    }

    fn read_column(
        &mut self,
        world: &mut World,
        table: usize,
        read: impl FnOnce(&[T], Option<&[u32]>),
    ) {
        if let Some(column) = archetype(world, table).and_then(Archetype::get::<&T>) {
            read(&column, None);
        }
    }

    #[inline]
    fn modify_column(
        &mut self,
        world: &mut World,
        table: usize,
        mut write: impl FnMut(usize, &mut T) -> bool,
    ) {
        if let Some(mut column) = archetype(world, table).and_then(Archetype::get::<&mut T>) {
            for (position, component) in column.iter_mut().enumerate() {
                write(position, component);
            }
        }
    }
}

impl fmt::Debug for HecsAdapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HecsAdapter").field("kept", &self.limbo.len()).finish_non_exhaustive()
    }
}
