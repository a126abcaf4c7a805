//! How the components of a Bevy world are read and written.

use bevy_ecs::archetype::Archetype;
use bevy_ecs::component::{ComponentMutability, StorageType};
use bevy_ecs::prelude::*;

use super::columns::Column;
use super::entities::BevyAdapter;
use super::tables::{archetypes_with, table};
use super::writer::{Trackable, Writer};
use crate::bevy_shared::edit;
use crate::world::{Access, Storage};

impl<T: Trackable> Access<T> for BevyAdapter {
    const HAS_FIXED_STORAGE: bool = matches!(T::STORAGE_TYPE, StorageType::Table);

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
        super::inserting::insert(world, entity, component);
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
        // An empty archetype counts too: all entities of a table are looked at whenever this changes.
        let is_here = archetypes_with(world, id, index).next().is_some();
        if is_here { Storage::PerEntity } else { Storage::Absent }
    }

    fn list_holders(&self, world: &World, index: usize, each: impl FnMut(usize)) -> bool {
        let id = world.component_id::<T>().filter(|_| T::STORAGE_TYPE != StorageType::Table);
        let archetypes = id.into_iter().flat_map(|id| archetypes_with(world, id, index));
        archetypes.flat_map(Archetype::entities).map(|it| it.table_row().index()).for_each(each);
        id.is_some()
    }

    fn read_column(
        &mut self,
        world: &mut World,
        index: usize,
        read: impl FnOnce(&[T], Option<&[u32]>),
    ) {
        let mut read = Some(read);
        self.read_columns(world, &[index], |_, values, changed| {
            read.take().into_iter().for_each(|read| read(values, changed));
        });
    }

    fn modify_column(
        &mut self,
        world: &mut World,
        index: usize,
        mut write: impl FnMut(usize, &mut T) -> bool,
    ) {
        self.modify_slices(world, index, |first, values: &mut [T]| {
            let changes = values.iter_mut().zip(first..).map(|(value, row)| write(row, value));
            changes.zip(0..).fold(0, |mask, (changed, bit)| mask | u64::from(changed) << bit)
        });
    }

    fn modify_slices(
        &mut self,
        world: &mut World,
        index: usize,
        mut write: impl FnMut(usize, &mut [T]) -> u64,
    ) {
        self.modify_columns(world, &[index], |_, first, values| write(first, values));
    }

    fn read_columns(
        &mut self,
        world: &mut World,
        tables: &[usize],
        mut read: impl FnMut(usize, &[T], Option<&[u32]>),
    ) {
        let Some(Column { reader, read_at, .. }) = self.columns.of::<T>(world) else { return };
        read_at.resize(read_at.len().max(world.storages().tables.len()), None);
        self.wanted.set(world, tables);
        let now = self.clock.advance(world);
        for (ids, column) in reader.contiguous_iter(world).into_iter().flatten() {
            let Some(index) = self.wanted.find(ids) else { continue };
            // Every table in use is read for every frame, so this also covers entities that moved in.
            let (last_read, ticks) = (read_at[index].replace(now), column.changed_ticks_slice());
            read(index, &column, last_read.and_then(|then| self.clock.changed_since(then, ticks)));
        }
    }

    fn modify_columns(
        &mut self,
        world: &mut World,
        tables: &[usize],
        write: impl FnMut(usize, usize, &mut [T]) -> u64,
    ) {
        if let Some(Column { writer, replacements, .. }) = self.columns.of::<T>(world) {
            self.wanted.set(world, tables);
            T::Mutability::write_tables(writer, world, &self.wanted, replacements, write);
        }
    }
}
