//! What the adapter remembers for each component type.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;

use super::inserting::insert;
use super::writer::{TableQuery, Trackable, Writer};
use crate::bevy::reach::query_with_disabled;

#[derive(Default)]
pub(super) struct Columns {
    /// Bevy panics if a query is used on another world than its own.
    world: Option<WorldId>,
    all: Vec<Box<dyn AnyColumn>>,
    /// Whether a replacement may have run hooks or observers, since this was last reset.
    pub has_run_hooks: bool,
}

pub(super) struct Column<T: Trackable> {
    pub reader: TableQuery<Ref<'static, T>>,
    pub writer: <T::Mutability as Writer<T>>::State,
    /// By table, the time of the last read.
    pub read_at: Vec<Option<u64>>,
    /// New values of an immutable type. Inserting one runs hooks, which can move entities between
    /// tables, so it waits until the recorder is done with their positions.
    pub replacements: EntityIndexMap<T>,
}

trait AnyColumn: Any + Send + Sync {
    /// Tells whether that may have run hooks or observers.
    fn flush(&mut self, world: &mut World) -> bool;
    fn reset(&mut self);
}

impl<T: Trackable> AnyColumn for Column<T> {
    fn flush(&mut self, world: &mut World) -> bool {
        // Before any is inserted: a one-to-one link takes that of the entity whose turn is next.
        self.replacements.retain(|&entity, _| world.get::<T>(entity).is_some());
        let has_hooks = self.replacements.keys().any(|&entity| {
            let entity = world.entity(entity);
            let it = entity.archetype();
            it.has_insert_hook()
                || it.has_discard_hook()
                || it.has_insert_observer()
                || it.has_discard_observer()
        });
        for (entity, value) in self.replacements.drain(..) {
            insert(world, entity, value);
        }
        has_hooks
    }

    fn reset(&mut self) {
        self.replacements.clear();
    }
}

impl Columns {
    pub fn flush(&mut self, world: &mut World) {
        self.all.iter_mut().for_each(|column| self.has_run_hooks |= column.flush(world));
    }

    pub fn reset(&mut self) {
        self.all.iter_mut().for_each(|column| column.reset());
    }

    pub fn of<T: Trackable>(&mut self, world: &mut World) -> Option<&mut Column<T>> {
        if self.world.replace(world.id()) != Some(world.id()) {
            self.all.clear();
        }
        let is_it = |column: &dyn Any| column.is::<Column<T>>();
        let index = self.all.iter().position(|column| is_it(&**column)).unwrap_or_else(|| {
            self.all.push(Box::new(Column::<T> {
                reader: query_with_disabled(world),
                writer: T::Mutability::state(world),
                read_at: Vec::new(),
                replacements: EntityIndexMap::new(),
            }));
            self.all.len() - 1
        });
        (&mut *self.all[index] as &mut dyn Any).downcast_mut()
    }
}
