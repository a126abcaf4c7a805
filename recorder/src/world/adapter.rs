//! What connects an ECS.

use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt::{Debug, Display};
use core::hash::Hash;

use super::census::Census;
use crate::index::EntityId;
use crate::memory::Footprint;

/// Connects a kind of world to a [`WorldRecorder`](crate::world::WorldRecorder): how its entities are
/// listed, despawned and revived. Its companion [`Access`] says how a component is reached.
///
/// Four methods are required. The others add speed, or what only some worlds can offer.
#[allow(unused_variables)]
pub trait Adapter: 'static {
    /// What the game passes to the controller.
    type World: 'static;

    /// A handle. No two living entities have the same one, but a handle may be used again.
    type Entity: Copy + Eq + Hash + Debug + Send + Sync + 'static;

    /// Whether [`arrange`](Self::arrange) is implemented, and so the order of entities is worth
    /// recording.
    const ARRANGES: bool = false;

    /// Whether a change to the world can set off others, as hooks and required components do. A
    /// restore then looks at the world again after changing it, and undoes what does not belong.
    const CASCADES: bool = false;

    /// How a file has its handles. Without this, the world cannot be saved, and a
    /// [view](crate::world::View) cannot show it if a tracked type holds a handle.
    const SAVED_HANDLES: Option<SavedHandles<Self::Entity>> = None;

    /// Lists every living entity once, tracked or not.
    fn entities(&mut self, world: &mut Self::World, census: &mut Census<'_, Self::Entity>);

    /// Whether [`entities`](Self::entities) would list `entity`.
    fn contains(&self, world: &Self::World, entity: Self::Entity) -> bool;

    /// Whether [`entities`](Self::entities) would list the living `entity` as immune, or `None` if that is not
    /// quick to tell. An update with a [recall](crate::world::WorldRecorder::recall) then calls `entities` twice.
    fn is_immune(&self, world: &Self::World, entity: Self::Entity) -> Option<bool> {
        None
    }

    /// Takes an entity out of the world. If the departure has a key, the adapter may keep the
    /// entity under it, so that it can come back with its untracked components.
    fn despawn(&mut self, world: &mut Self::World, departure: Departure<'_, Self::Entity>);

    /// Brings entities back, and sets the `entity` of each to its handle. One that was not kept
    /// comes back empty; the recorder then inserts its tracked components, in the same order.
    fn revive(&mut self, world: &mut Self::World, revivals: &mut [Revival<Self::Entity>]);

    /// Offers to insert the components of many entities type by type, so that a [view](crate::world::View)
    /// starts sooner. Returns whether the adapter accepts. If not, they come one entity at a time.
    ///
    /// The recorder has just given one entity its components with [`Access::insert`]. `entities` come right
    /// after that one in the last [`revive`](Self::revive), are still empty, and get the same types, with one
    /// [`Access::insert_batch`] for each. No other call comes between those. The adapter may hold the
    /// components back until the next [`flush`](Self::flush), as it may those of `insert`.
    ///
    /// A batch has 128 entities or more. An adapter that [cascades](Self::CASCADES) is offered none.
    fn begin_batch(&mut self, world: &mut Self::World, entities: &[Self::Entity]) -> bool {
        false
    }

    /// Calls `each` with the old and the present handle of every entity outside time that has been
    /// spawned anew along with a revived one, such as a child of it. Recorded handles then follow.
    fn respawned(&self, each: impl FnMut(Self::Entity, Self::Entity)) {}

    /// Drops what was kept under `key`, if anything: no frame can reach it any more.
    fn forget(&mut self, key: Key) {}

    /// Called after each round of despawns, revivals, insertions and removals, so that they can be
    /// buffered until then. It also follows each round of writes, so that those that would move
    /// entities between tables can wait.
    fn flush(&mut self, world: &mut Self::World) {}

    /// Puts the entities of a table in the given order. Called on resume.
    fn arrange(&mut self, world: &mut Self::World, table: usize, order: &[Self::Entity]) {}

    /// Makes an entity change places with the last of its table, and tells whether it can. With
    /// this, each step of a rewind keeps the order, and a resume has little left to arrange. It may
    /// allocate the first time that it is called for a table.
    fn swap_with_last(&mut self, world: &mut Self::World, entity: Self::Entity) -> bool {
        false
    }

    /// Appends whatever decides the handles of future spawns. Called for every frame, except
    /// while untracked entities keep coming and going, when no state would make handles repeat. A
    /// large state is taken to be unchanged while no entity comes, goes or moves.
    fn save_allocator(&mut self, world: &Self::World, state: &mut Vec<u64>) {}

    /// Goes back to a saved allocator, as far as the living entities allow. Called on resume.
    fn restore_allocator(&mut self, world: &mut Self::World, state: &[u64]) {}

    /// Allocates now what up to `entities` entities, living or kept, will need.
    fn reserve(&mut self, world: &mut Self::World, entities: usize) {}

    /// Makes room in the world's own allocator for `entities` entities. Called only when the game
    /// asks for a reservation.
    fn reserve_handles(&mut self, world: &mut Self::World, entities: usize) {}

    /// Frees the memory that the adapter holds and does not use. Called under a budget.
    fn shrink(&mut self) {}

    /// Drops the changes that wait for a [`flush`](Self::flush), as a panic may have left some.
    /// Called when the history is cleared.
    fn discard_pending(&mut self) {}

    /// A number that tells worlds apart, if they have one. A world with another number than the
    /// recorded one is refused with [`Error::WrongWorld`](crate::Error::WrongWorld).
    fn world_id(&self, world: &Self::World) -> Option<u64> {
        None
    }

    /// Calls `list` with the id and the name of each component type that `entity` has, as far as
    /// they are known. The determinism check reports those that are not tracked.
    fn component_types(
        &self,
        world: &Self::World,
        entity: Self::Entity,
        list: impl FnMut(Option<TypeId>, Option<&dyn Display>),
    ) {
    }

    /// The heap memory that the adapter holds, kept entities included.
    fn footprint(&self) -> Footprint {
        Footprint::default()
    }
}

/// How an [`Adapter`] reaches components of type `T`.
///
/// It is a trait of its own because each ECS has its own bound on what a component is. Implement
/// it once for all of them, as in `impl<T: Component> Access<T> for MyAdapter`.
///
/// The methods on tables are optional. They let the recorder go through a whole column at the
/// speed of memory, instead of asking for each entity.
#[allow(unused_variables)]
pub trait Access<T>: Adapter {
    /// Whether [`storage`](Self::storage) always gives the same answer for a table of one world, as
    /// it does for an archetype. It is then asked once, and not in every frame.
    const HAS_FIXED_STORAGE: bool = false;

    /// Calls `read` with the entity's component, if it has one.
    fn get<R>(
        &self,
        world: &Self::World,
        entity: Self::Entity,
        read: impl FnOnce(&T) -> R,
    ) -> Option<R>;

    /// Calls `write` with the entity's component, if it has one. `write` tells whether it changed
    /// anything, which an ECS with change detection should pass on.
    fn modify(
        &mut self,
        world: &mut Self::World,
        entity: Self::Entity,
        write: impl FnOnce(&mut T) -> bool,
    );

    /// Gives the entity a component that it does not have.
    fn insert(&mut self, world: &mut Self::World, entity: Self::Entity, component: T);

    /// Gives a component to each of the `entities` of a [batch](Adapter::begin_batch). Call `component` once
    /// for each, in any order, with its position in `entities`.
    ///
    /// An adapter that wraps another forwards this for all types, or for none.
    fn insert_batch(
        &mut self,
        world: &mut Self::World,
        entities: &[Self::Entity],
        component: &mut dyn FnMut(usize) -> T,
    ) {
        for (position, &entity) in entities.iter().enumerate() {
            self.insert(world, entity, component(position));
        }
    }

    /// Takes a component that the entity has.
    fn remove(&mut self, world: &mut Self::World, entity: Self::Entity);

    /// How a table of the last census holds `T`.
    fn storage(&self, world: &Self::World, table: usize) -> Storage {
        Storage::PerEntity
    }

    /// For [`Storage::PerEntity`], after each census: calls `each` once for every entity of the table that has
    /// the component, with its position in that census, and returns `true`. Any order will do. One that is
    /// left out is neither recorded nor restored.
    ///
    /// An ECS that cannot list them returns `false` and calls nothing. Each entity of the table is then asked.
    fn list_holders(&self, world: &Self::World, table: usize, each: impl FnMut(usize)) -> bool {
        false
    }

    /// For [`Storage::Column`]: calls `read` with the column, in the order of the census. An ECS
    /// with change detection may also give the positions that could have changed since the last
    /// call for any table that their entity was in.
    fn read_column(
        &mut self,
        world: &mut Self::World,
        table: usize,
        read: impl FnOnce(&[T], Option<&[u32]>),
    ) {
    }

    /// For [`Storage::Column`]: calls `write` with each position and its component, as
    /// [`modify`](Self::modify) does.
    fn modify_column(
        &mut self,
        world: &mut Self::World,
        table: usize,
        write: impl FnMut(usize, &mut T) -> bool,
    ) {
    }

    /// Like [`modify_column`](Self::modify_column), and several times as fast: `write` takes any
    /// slice of the column, with the position at which it starts. It returns a bit for each of the
    /// first 64 that it changed, the lowest for the first. So an ECS with change detection gives it
    /// at most 64 at a time, and any other can give it all and ignore the result. With this,
    /// `modify_column` need not be implemented.
    fn modify_slices(
        &mut self,
        world: &mut Self::World,
        table: usize,
        mut write: impl FnMut(usize, &mut [T]) -> u64,
    ) {
        let one = |position, value: &mut T| write(position, core::slice::from_mut(value)) != 0;
        self.modify_column(world, table, one);
    }

    /// Does [`read_column`](Self::read_column) for each of `tables`, and gives `read` the table as
    /// its first argument. `tables` is sorted, and may be visited in any order. Implement this if the
    /// ECS can go through its tables more quickly than it can find each.
    fn read_columns(
        &mut self,
        world: &mut Self::World,
        tables: &[usize],
        mut read: impl FnMut(usize, &[T], Option<&[u32]>),
    ) {
        for &table in tables {
            self.read_column(world, table, |values, changed| read(table, values, changed));
        }
    }

    /// The same for [`modify_slices`](Self::modify_slices): `write` takes the table, the position at
    /// which a slice starts, and that slice.
    fn modify_columns(
        &mut self,
        world: &mut Self::World,
        tables: &[usize],
        mut write: impl FnMut(usize, usize, &mut [T]) -> u64,
    ) {
        for &table in tables {
            self.modify_slices(world, table, |first, values| write(table, first, values));
        }
    }
}

/// How a file has the handles of an [`Adapter`].
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(feature = "file"), allow(dead_code))]
pub struct SavedHandles<E> {
    pub(super) to_bits: fn(E) -> u64,
    pub(super) from_bits: fn(u64) -> Option<E>,
    pub(super) dangling: fn() -> E,
}

impl<E> SavedHandles<E> {
    /// `from_bits` undoes `to_bits`, and must not panic for any other number. `dangling` makes a handle
    /// that no entity ever has. A loaded value gets that in place of one that would mean a stranger.
    #[must_use]
    pub const fn new(
        to_bits: fn(E) -> u64,
        from_bits: fn(u64) -> Option<E>,
        dangling: fn() -> E,
    ) -> Self {
        Self { to_bits, from_bits, dangling }
    }
}

/// How a table holds a component type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// None of its entities has the component.
    Absent,
    /// All have, and [`Access::read_column`] and [`Access::modify_slices`] work. If they
    /// do not, the first update fails with [`Error::MissingColumn`](crate::Error::MissingColumn).
    /// A type without data needs neither.
    Column,
    /// Some may have. Each is asked, unless [`Access::list_holders`] tells which.
    PerEntity,
}

/// The recorder's own name for an entity, which does not change when its handle does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(super) EntityId);

impl Key {
    /// A number that is small enough to index a `Vec`. It is used again once no frame can reach
    /// the entity.
    #[must_use]
    pub const fn index(self) -> usize {
        self.0.index()
    }
}

/// An entity that leaves the world.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Departure<'a, E> {
    /// Its handle.
    pub entity: E,
    /// The key under which it may be revived. `None` if it never will be.
    pub key: Option<Key>,
    /// The component types that a revival restores. An entity with no others need not be kept.
    pub recorded: &'a [TypeId],
}

/// An entity that comes back.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Revival<E> {
    /// The key of its [`Departure`], if it left that way.
    pub key: Key,
    /// Its handle in the frame being restored. Use this one if the world allows, but see
    /// [`is_recalled`](Self::is_recalled).
    pub recorded: E,
    /// The handle that it last had, or the [dangling](SavedHandles::new) one if it is from a file and has
    /// had none here. Set this to the one that it has now.
    pub entity: E,
    /// Whether it lacks untracked components that it may have had, so that the game is
    /// [told](crate::world::WorldRecorder::take_bare). At first, this holds unless it left with a key.
    /// An adapter that knows better sets it.
    pub is_bare: bool,
    /// Whether a recall brings it back, and not a rewind. The frames since its death then stay, and no handle
    /// that they have may be issued again. If reusing `recorded` would lead to that, give it a new one.
    pub is_recalled: bool,
}
