//! How much room a window needs, so that it allocates nothing once it is full.

use crate::buffer::{Room, with_headroom};

/// How much room the buffers of a world recorder are to have. Most of a large world rests, so lists
/// of what changes need much less than lists of all.
#[derive(Clone, Copy)]
pub(super) struct Rooms {
    /// For what each entity has, living or not.
    pub ids: Room,
    /// For the entities that come, go or move within one window.
    pub changed: Room,
    /// For each table and column.
    pub each: Room,
    /// For the handles that entities get anew. The load of a window says nothing of those, as only a resume gives any.
    pub renames: Room,
}

impl Rooms {
    pub const LEAST: Self = Self::all(Room::Least);

    const fn all(room: Room) -> Self {
        Self { ids: room, changed: room, each: room, renames: room }
    }

    /// Slack in all. A set of ids is only as long as its highest, so those are counted here.
    pub const fn slack(ids: usize) -> Self {
        Self { ids: Room::Slack.counted(ids), ..Self::all(Room::Slack) }
    }

    /// For `ids` entities that are all about to come.
    pub const fn for_crowd(ids: usize) -> Self {
        Self { ids: Room::For(ids), each: Room::For(ids), ..Self::all(Room::For(0)) }
    }

    /// For a history of `ids` ids, of which `changed` come, go or move within a window.
    fn of(ids: usize, changed: usize) -> Self {
        let ids = Room::For(Self::ids_for(ids, changed));
        Self {
            ids,
            changed: Room::For(changed),
            each: Room::Headroom(changed),
            renames: Room::For(0),
        }
    }

    fn ids_for(ids: usize, changed: usize) -> usize {
        with_headroom(ids).min(ids + changed + 16)
    }

    /// Whether entities are expected to come, go or move at all.
    pub const fn has_changes(self) -> bool {
        matches!(self.changed, Room::For(1..))
    }
}

/// Measures the load of a window, and remembers that which there is room for.
#[derive(Default)]
pub(super) struct LoadMeter {
    /// The entities that came, went or moved in the last whole window, and in the frames since.
    changed: [usize; 2],
    frames: u64,
    /// The entities and the changed ones that there is room for.
    held: Option<(usize, usize)>,
    has_started: bool,
}

impl LoadMeter {
    /// Counts a frame other than the first.
    pub const fn count(&mut self, changed: usize, window: u64) {
        if self.frames >= window {
            (self.changed, self.frames) = ([self.changed[1], 0], 0);
        }
        (self.changed[1], self.frames) = (self.changed[1].saturating_add(changed), self.frames + 1);
    }

    /// The room to make in the very first frame. That moves whole matrices, which a large world
    /// could not afford in the frame that fills its window.
    pub fn at_start(&mut self, ids: usize) -> Option<Rooms> {
        let is_first = !core::mem::replace(&mut self.has_started, true);
        (is_first && self.held.is_none()).then(|| Rooms::of(ids, 0))
    }

    /// The room to make for a history that has `ids` ids, unless there is enough.
    pub fn lacking(&mut self, ids: usize) -> Option<Rooms> {
        let changed = self.changed[0].saturating_add(self.changed[1]).min(ids);
        if self.held.is_some_and(|held| ids <= held.0 && changed <= held.1) {
            return None;
        }
        // The two counts come to cover twice the frames that they did when the window filled.
        let changed = if changed == 0 { 0 } else { with_headroom(ids.min(3 * changed)) };
        self.held = Some((Rooms::ids_for(ids, changed), changed));
        Some(Rooms::of(ids, changed))
    }

    /// The room for a reservation of `entities` entities.
    pub const fn reserve(&mut self, entities: usize) -> Rooms {
        self.held = Some((entities, entities));
        Rooms { renames: Room::For(0), ..Rooms::all(Room::For(entities)) }
    }

    pub const fn forget_room(&mut self) {
        self.held = None;
    }
}
