//! The history of where each entity was in the tables of its world.

use alloc::vec::Vec;

use super::lives::{Lives, State};
use crate::index::{EntityId, Row};
use crate::track::Track;

/// Each entity has the row of its id, which is only valid in the frames in which it is tracked.
pub(super) const WIDTH: usize = 2;

/// Where an entity is in the tables of a world, which is its place in the order of queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub table: u32,
    pub position: u32,
}

pub(super) fn record(track: &mut Track, id: EntityId, Location { table, position }: Location) {
    track.grow(id.index() + 1);
    track.set(Row(id.0), [table, position]);
}

/// Replaces `order` by `ids` in the order of the frame that `track` and `lives` are at. Tells
/// whether that is another order, and leaves `order` alone if not.
pub(super) fn order(
    (track, lives): (&Track, &Lives),
    ids: &[EntityId],
    order: &mut Vec<(Location, EntityId)>,
) -> bool {
    let located = ids.iter().zip(0..).map(|(&id, position)| {
        // Entities without a recorded location keep their order, behind the others.
        let is_tracked = lives.state(id) == State::Tracked;
        let words = if is_tracked { track.row(Row(id.0)) } else { &[u32::MAX, position] };
        (Location { table: words[0], position: words[1] }, id)
    });
    if located.clone().is_sorted() {
        return false;
    }
    order.clear();
    order.extend(located);
    order.sort_unstable_by_key(|(at, _)| u64::from(at.table) << 32 | u64::from(at.position));
    true
}
