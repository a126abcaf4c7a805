//! The components of one type in a live world, behind an interface that does not name the type.

use core::slice;

use super::adapter::{Access, Adapter, Storage};
use crate::handles::Handles;
use crate::schema::{Codec, Hook, Reader, Slice, SliceMut, Typed, TypedSchema, Visit};

/// A world, with the adapter that reaches into it.
pub(super) struct Live<'a, A: Adapter> {
    pub adapter: &'a mut A,
    pub world: &'a mut A::World,
}

/// Who is to get a component.
pub(super) enum Recipients<'a, E> {
    One(E),
    Batch(&'a [E]),
}

/// A value that is still to be built, for each recipient.
pub(super) struct NewValue<'a, 'r> {
    pub words: &'a [u32],
    pub reader: &'a mut Reader<'r>,
    pub handles: Option<&'a Handles<'a>>,
    pub hook: Option<Hook>,
}

/// The methods of [`Access`]. Each is compiled for every tracked type, and so does nothing more.
pub(super) trait Component<A: Adapter>: Send + Sync {
    fn storage(&self, live: &Live<'_, A>, table: usize) -> Storage;

    fn list_holders(&self, live: &Live<'_, A>, table: usize, each: &mut dyn FnMut(usize)) -> bool;

    /// Tells whether the entity has the component.
    fn look(&self, adapter: &A, world: &A::World, entity: A::Entity, read: Read<'_>) -> bool;

    fn modify(
        &self,
        live: &mut Live<'_, A>,
        entity: A::Entity,
        write: &mut dyn FnMut(&mut dyn SliceMut) -> bool,
    );

    fn insert(&self, live: &mut Live<'_, A>, to: Recipients<'_, A::Entity>, new: NewValue<'_, '_>);

    fn remove(&self, live: &mut Live<'_, A>, entity: A::Entity);

    fn read_columns(&self, live: &mut Live<'_, A>, tables: &[usize], read: ReadColumn<'_>);

    fn modify_columns(&self, live: &mut Live<'_, A>, tables: &[usize], write: ModifySlice<'_>);
}

impl<A: Adapter> dyn Component<A> {
    /// Tells whether the entity has the component.
    pub fn get(&self, live: &Live<'_, A>, entity: A::Entity, read: Read<'_>) -> bool {
        self.look(live.adapter, live.world, entity, read)
    }
}

pub(super) type Read<'a> = &'a mut dyn FnMut(&dyn Slice);
pub(super) type ReadColumn<'a> = &'a mut dyn FnMut(usize, &dyn Slice, Option<&[u32]>);
pub(super) type ModifySlice<'a> = &'a mut dyn FnMut(usize, usize, &mut dyn SliceMut) -> u64;

impl<A: Access<T>, T: 'static, S: Codec<T>> Component<A> for TypedSchema<T, S> {
    fn storage(&self, live: &Live<'_, A>, table: usize) -> Storage {
        live.adapter.storage(live.world, table)
    }

    fn list_holders(&self, live: &Live<'_, A>, table: usize, each: &mut dyn FnMut(usize)) -> bool {
        live.adapter.list_holders(live.world, table, each)
    }

    fn look(&self, adapter: &A, world: &A::World, entity: A::Entity, read: Read<'_>) -> bool {
        let read = |value: &T| read(&Typed(slice::from_ref(value), self));
        adapter.get(world, entity, read).is_some()
    }

    fn modify(
        &self,
        live: &mut Live<'_, A>,
        entity: A::Entity,
        write: &mut dyn FnMut(&mut dyn SliceMut) -> bool,
    ) {
        let write = |value: &mut T| write(&mut Typed(slice::from_mut(value), self));
        live.adapter.modify(live.world, entity, write);
    }

    fn insert(&self, live: &mut Live<'_, A>, to: Recipients<'_, A::Entity>, new: NewValue<'_, '_>) {
        let build: &mut dyn FnMut(usize) -> T = &mut |index| {
            new.reader.index = index;
            let mut value = self.build(new.words.split_at(index * Self::WIDTH).1, new.reader);
            if let Some(handles) = new.handles {
                self.visit(&mut value, &mut Visit::handles(handles));
            }
            if let Some(hook) = new.hook {
                self.visit(&mut value, &mut Visit::hooks(hook));
            }
            value
        };
        match to {
            Recipients::One(entity) => live.adapter.insert(live.world, entity, build(0)),
            Recipients::Batch(entities) => live.adapter.insert_batch(live.world, entities, build),
        }
    }

    fn remove(&self, live: &mut Live<'_, A>, entity: A::Entity) {
        live.adapter.remove(live.world, entity);
    }

    fn read_columns(&self, live: &mut Live<'_, A>, tables: &[usize], read: ReadColumn<'_>) {
        live.adapter.read_columns(live.world, tables, |table, values, changed| {
            read(table, &Typed(values, self), changed);
        });
    }

    fn modify_columns(&self, live: &mut Live<'_, A>, tables: &[usize], write: ModifySlice<'_>) {
        live.adapter.modify_columns(live.world, tables, |table, first, values| {
            write(table, first, &mut Typed(values, self))
        });
    }
}
