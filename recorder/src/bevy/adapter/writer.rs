//! Writing a component in the way that its mutability allows, and only if it differs.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{ContiguousMut, Tick};
use bevy_ecs::component::{Immutable, Mutable};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;

use super::tables::WantedTables;
use crate::bevy::markers::Rewind;
use crate::bevy::reach::query_with_disabled;

/// A component or resource that can be restored: any mutable one, and any immutable one that is
/// `Clone`. It is implemented for all of those.
pub trait Trackable: Component<Mutability: Writer<Self>> + Sized {}

impl<T: Component<Mutability: Writer<T>>> Trackable for T {}

pub(super) type TableQuery<D> = QueryState<(Entity, D), With<Rewind>>;

/// Implemented by the two kinds of mutability. No other crate can name it.
pub trait Writer<T> {
    type State: Send + Sync + 'static;

    fn state(world: &mut World) -> Self::State;

    /// A clone, of an immutable type.
    fn copy(value: &T) -> Option<T>;

    /// Returns the value to insert, if the component differs and cannot be written in place.
    fn write(world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) -> Option<T>;

    fn write_tables(
        state: &mut Self::State,
        world: &mut World,
        wanted: &WantedTables,
        replacements: &mut EntityIndexMap<T>,
        write: impl FnMut(usize, usize, &mut [T]) -> u64,
    );
}

const SLICE_LEN: usize = u64::BITS as usize;

/// Sets the ticks in the mask `changed`, counted from `first`, and returns the last of them.
fn set_ticks(ticks: &mut [Tick], first: usize, mut changed: u64, now: Tick) -> Option<u32> {
    let last = first as u32 + changed.checked_ilog2()?;
    if changed == u64::MAX {
        ticks[first..][..SLICE_LEN].fill(now);
        return Some(last);
    }
    while changed != 0 {
        ticks[first + changed.trailing_zeros() as usize] = now;
        changed &= changed - 1;
    }
    Some(last)
}

impl<T: Component<Mutability = Self>> Writer<T> for Mutable {
    type State = QueryState<(Entity, &'static mut T), With<Rewind>>;

    fn state(world: &mut World) -> Self::State {
        query_with_disabled(world)
    }

    fn copy(_: &T) -> Option<T> {
        None
    }

    fn write(world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) -> Option<T> {
        let mut component = world.get_mut::<T>(entity)?;
        if write(component.bypass_change_detection()) {
            component.set_changed();
        }
        None
    }

    fn write_tables(
        query: &mut Self::State,
        world: &mut World,
        wanted: &WantedTables,
        _: &mut EntityIndexMap<T>,
        mut write: impl FnMut(usize, usize, &mut [T]) -> u64,
    ) {
        for (ids, column) in query.contiguous_iter_mut(world).into_iter().flatten() {
            let Some(index) = wanted.find(ids) else { continue };
            let (values, mut ticks) = ContiguousMut::bypass_change_detection_split(column);
            let (now, mut last_written) = (ticks.this_run(), None);
            for (values, first) in values.chunks_mut(SLICE_LEN).zip((0..).step_by(SLICE_LEN)) {
                let changed = write(index, first, values);
                last_written = set_ticks(ticks.changed_mut(), first, changed, now).or(last_written);
            }
            // Only this call also updates the tick that sums up the whole column.
            if let Some(row) = last_written {
                ticks.slice(row..row + 1).mark_all_as_changed();
            }
        }
    }
}

impl<T: Component<Mutability = Self> + Clone> Writer<T> for Immutable {
    /// The list has the clones of one slice at a time.
    type State = (QueryState<(Entity, &'static T), With<Rewind>>, Vec<T>);

    fn state(world: &mut World) -> Self::State {
        (query_with_disabled(world), Vec::with_capacity(SLICE_LEN))
    }

    fn copy(value: &T) -> Option<T> {
        Some(value.clone())
    }

    fn write(world: &mut World, entity: Entity, write: impl FnOnce(&mut T) -> bool) -> Option<T> {
        let mut copy = world.get::<T>(entity)?.clone();
        write(&mut copy).then_some(copy)
    }

    fn write_tables(
        (query, clones): &mut Self::State,
        world: &mut World,
        wanted: &WantedTables,
        replacements: &mut EntityIndexMap<T>,
        mut write: impl FnMut(usize, usize, &mut [T]) -> u64,
    ) {
        for (ids, column) in query.contiguous_iter(world).into_iter().flatten() {
            let Some(index) = wanted.find(ids) else { continue };
            let slices = ids.chunks(SLICE_LEN).zip(column.chunks(SLICE_LEN));
            for ((ids, values), first) in slices.zip((0..).step_by(SLICE_LEN)) {
                clones.clear();
                if replacements.is_empty() {
                    clones.extend_from_slice(values);
                } else {
                    let newest = |(id, value)| replacements.get(id).unwrap_or(value);
                    clones.extend(ids.iter().zip(values).map(newest).cloned());
                }
                if let changed @ 1.. = write(index, first, clones) {
                    let all = ids.iter().copied().zip(clones.drain(..)).zip(0..);
                    replacements.extend(all.filter(|it| changed >> it.1 & 1 == 1).map(|it| it.0));
                }
            }
        }
        clones.clear();
    }
}
