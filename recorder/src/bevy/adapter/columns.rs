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
    fn flush(&mut self, world: &mut World);
    fn reset(&mut self);
}

impl<T: Trackable> AnyColumn for Column<T> {
    fn flush(&mut self, world: &mut World) {
        // Before any is inserted: a one-to-one link takes that of the entity whose turn is next.
        self.replacements.retain(|&entity, _| world.get::<T>(entity).is_some());
        for (entity, value) in self.replacements.drain(..) {
            insert(world, entity, value);
        }
    }

    fn reset(&mut self) {
        self.replacements.clear();
    }
}

impl Columns {
    pub fn flush(&mut self, world: &mut World) {
        self.all.iter_mut().for_each(|column| column.flush(world));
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
