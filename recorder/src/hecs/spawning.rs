//! Spawning the entities that come back empty, once they have their components. Each so goes straight to
//! its archetype.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use hecs::{
    ColumnBatchBuilder, ColumnBatchType, Component, Entity, EntityBuilder, TypeInfo, World,
};

/// Invariant: the world's freelist hands out the handles of `queue` next, in that order. `builder` has
/// the components of the first, unless there is a `batch`.
#[derive(Default)]
pub(super) struct Unspawned {
    queue: VecDeque<Entity>,
    /// By id.
    is_queued: Vec<bool>,
    builder: EntityBuilder,
    /// Those in `builder`, which does not tell.
    types: Vec<TypeInfo>,
    batch: Option<Batch>,
}

/// The components of the first `len` in the queue.
struct Batch {
    columns: ColumnBatchBuilder,
    len: usize,
    is_empty: bool,
}

impl Unspawned {
    pub fn push(&mut self, entity: Entity) {
        let id = entity.id() as usize;
        if self.is_queued.len() <= id {
            self.is_queued.resize(id + 1, false);
        }
        self.is_queued[id] = true;
        self.queue.push_back(entity);
    }

    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        !self.queue.is_empty() && self.is_queued.get(entity.id() as usize) == Some(&true)
    }

    pub fn add<T: Component>(&mut self, world: &mut World, entity: Entity, component: T) {
        self.prepare(world, entity, TypeInfo::of::<T>());
        self.builder.add(component);
    }

    fn prepare(&mut self, world: &mut World, entity: Entity, ty: TypeInfo) {
        self.spawn_until(world, Some(entity));
        self.types.push(ty);
    }

    /// Tells whether `entities` come right after the one that has just got components.
    pub fn begin_batch(&mut self, world: &mut World, entities: &[Entity]) -> bool {
        if self.types.is_empty() || !self.queue.iter().skip(1).take(entities.len()).eq(entities) {
            return false;
        }
        let mut types = ColumnBatchType::new();
        self.types.iter().for_each(|&ty| _ = types.add_dynamic(ty));
        self.spawn_until(world, entities.first().copied());
        let (columns, len) = (types.into_batch(entities.len() as u32), entities.len());
        self.batch = Some(Batch { columns, len, is_empty: true });
        true
    }

    pub fn add_to_batch<T: Component>(&mut self, component: &mut dyn FnMut(usize) -> T) {
        if let Some(Batch { columns, len, is_empty }) = &mut self.batch
            && let Some(mut writer) = columns.writer()
        {
            *is_empty = false;
            // A batch takes its handles from the freelist in the other order than single spawns do.
            let mut index = *len;
            while index > 0 {
                index -= 1;
                _ = writer.push(component(index));
            }
        }
    }

    /// Spawns those before `next`, or all.
    pub fn spawn_until(&mut self, world: &mut World, next: Option<Entity>) {
        if self.batch.is_some() {
            self.spawn_batch(world);
        }
        while let Some(&entity) = self.queue.front().filter(|&&front| Some(front) != next) {
            self.queue.pop_front();
            self.is_queued[entity.id() as usize] = false;
            self.types.clear();
            let spawned = world.spawn(self.builder.build());
            debug_assert_eq!(spawned, entity);
        }
    }

    #[cold]
    fn spawn_batch(&mut self, world: &mut World) {
        let Some(Batch { columns, len, is_empty }) = self.batch.take() else { return };
        // An adapter that wraps this one may insert their components one by one after all.
        let Ok(batch) = columns.build() else {
            return debug_assert!(is_empty, "`insert_batch` is forwarded for only some types");
        };
        let mut spawned = world.spawn_column_batch(batch);
        for entity in self.queue.drain(..len).rev() {
            self.is_queued[entity.id() as usize] = false;
            debug_assert_eq!(spawned.next(), Some(entity));
        }
    }

    pub fn reserve(&mut self, entities: usize) {
        #[repr(align(64))]
        struct Room<const N: usize>(#[expect(dead_code)] [u8; 64]);

        self.queue.reserve(entities);
        self.is_queued.reserve(entities.saturating_sub(self.is_queued.len()));
        // A builder keeps its memory, and grows only by being used.
        macro_rules! add {
            ($($n:literal)*) => { $(self.builder.add(Room::<$n>([0; 64]));)* };
        }
        add!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
        self.types.reserve(self.builder.component_types().count());
        self.builder.build();
    }

    pub fn shrink(&mut self) {
        self.queue.shrink_to_fit();
        self.is_queued = Vec::new();
    }

    pub fn clear(&mut self) {
        self.queue.clear();
        self.is_queued.clear();
        self.builder.clear();
        self.types.clear();
        self.batch = None;
    }

    pub fn bytes(&self) -> usize {
        self.queue.capacity() * size_of::<Entity>()
            + self.is_queued.capacity()
            + self.types.capacity() * size_of::<TypeInfo>()
    }
}
