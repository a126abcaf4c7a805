//! How the components of a Bevy world are read and written.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use bevy_ecs::component::{ComponentMutability, StorageType};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_ecs::world::WorldId;

use super::adapter::{BevyAdapter, edit, table};
use super::writer::{TableQuery, Trackable, Writer, table_query};
use crate::world::{Access, Storage};

/// What the adapter remembers for each component type.
#[derive(Default)]
pub(super) struct Columns {
    /// Bevy panics if a query is used on another world than its own.
    world: Option<WorldId>,
    all: Vec<Box<dyn AnyColumn>>,
}

struct Column<T: Trackable> {
    reader: TableQuery<Ref<'static, T>>,
    writer: <T::Mutability as Writer<T>>::State,
    /// By table, the time of the last read.
    read_at: Vec<Option<u64>>,
    /// New values of an immutable type. Inserting one runs hooks, which can move entities between
    /// tables, so it waits until the recorder is done with their positions.
    replacements: EntityIndexMap<T>,
}

trait AnyColumn: Any + Send + Sync {
    fn flush(&mut self, world: &mut World);
}

impl<T: Trackable> AnyColumn for Column<T> {
    fn flush(&mut self, world: &mut World) {
        for (entity, value) in self.replacements.drain(..) {
            edit(world, entity, |entity| {
                if entity.contains::<T>() {
                    entity.insert(value);
                }
            });
        }
    }
}

impl Columns {
    pub fn flush(&mut self, world: &mut World) {
        self.all.iter_mut().for_each(|column| column.flush(world));
    }

    fn of<T: Trackable>(&mut self, world: &mut World) -> Option<&mut Column<T>> {
        if self.world.replace(world.id()) != Some(world.id()) {
            self.all.clear();
        }
        let is_it = |column: &dyn Any| column.is::<Column<T>>();
        let index = self.all.iter().position(|column| is_it(&**column)).unwrap_or_else(|| {
            self.all.push(Box::new(Column::<T> {
                reader: table_query(world),
                writer: T::Mutability::state(world),
                read_at: Vec::new(),
                replacements: EntityIndexMap::new(),
            }));
            self.all.len() - 1
        });
        (&mut *self.all[index] as &mut dyn Any).downcast_mut()
    }
}

impl<T: Trackable> Access<T> for BevyAdapter {
    fn get<R>(&self, world: &World, entity: Entity, read: impl FnOnce(&T) -> R) -> Option<R> {
        world.get::<T>(entity).map(read)
    }

    fn modify(&mut self, world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) {
        if T::Mutability::MUTABLE {
            T::Mutability::write(world, entity, write);
        } else if let Some(Column { replacements, .. }) = self.columns.of::<T>(world) {
            if let Some(waiting) = replacements.get_mut(&entity) {
                write(waiting);
            } else if let Some(value) = T::Mutability::write(world, entity, write) {
                replacements.insert(entity, value);
            }
        }
    }

    fn insert(&mut self, world: &mut World, entity: Entity, component: T) {
        edit(world, entity, |entity| _ = entity.insert(component));
    }

    fn remove(&mut self, world: &mut World, entity: Entity) {
        edit(world, entity, |entity| _ = entity.remove::<T>());
    }

    fn storage(&self, world: &World, index: usize) -> Storage {
        let Some(id) = world.component_id::<T>() else { return Storage::Absent };
        if T::STORAGE_TYPE == StorageType::Table {
            let has_it = table(world, index).is_some_and(|table| table.has_column(id));
            return if has_it { Storage::Column } else { Storage::Absent };
        }
        let archetypes = world.archetypes();
        let holders = archetypes.component_index().get(&id).into_iter().flat_map(|it| it.keys());
        let mut holders = holders.filter_map(|&holder| archetypes.get(holder));
        let is_here = holders.any(|it| it.table_id().as_usize() == index && !it.is_empty());
        if is_here { Storage::PerEntity } else { Storage::Absent }
    }

    fn read_column(
        &mut self,
        world: &mut World,
        index: usize,
        read: impl FnOnce(&[T], Option<&[u32]>),
    ) {
        let Some(Column { reader, read_at, .. }) = self.columns.of::<T>(world) else { return };
        if read_at.len() <= index {
            read_at.resize(index + 1, None);
        }
        // Every table in use is read for every frame, so this also covers entities that moved in.
        let last_read = read_at[index].replace(self.clock.advance(world));
        let first = table(world, index).and_then(|table| table.entities().first());
        let mut tables = reader.contiguous_iter(world).into_iter().flatten();
        if let Some((_, column)) = tables.find(|(ids, _)| ids.first() == first) {
            let ticks = column.changed_ticks_slice();
            read(&column, last_read.and_then(|then| self.clock.changed_since(then, ticks)));
        }
    }

    #[inline]
    fn modify_column(
        &mut self,
        world: &mut World,
        index: usize,
        write: impl FnMut(usize, &mut T) -> bool,
    ) {
        if let Some(Column { writer, replacements, .. }) = self.columns.of::<T>(world) {
            T::Mutability::write_table(writer, world, index, replacements, write);
        }
    }
}
