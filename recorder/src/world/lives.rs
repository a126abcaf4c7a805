//! When each member was alive, tracked and immune, and where it sat.

use alloc::collections::VecDeque;
use core::hash::Hash;

use super::roster::{NEVER, Roster, Seat, Slot};
use crate::buffer::{Buffer, enqueue, pop_back_if, pop_front_if};
use crate::track::Track;
use crate::{Footprint, Retention};

/// The first lane of a slot's row. For `TRACKED`, the others are its table and position. For the
/// rest, they are its `until`, so that a truncation can get that back.
const DEAD: u32 = 0;
const TRACKED: u32 = 1;
const BARE: u32 = 2;
const IMMUNE: u32 = 3;

/// What a frame says of an entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Absent,
    Present,
    LeftAlone,
}

pub(super) struct Lives {
    track: Track,
    /// The frame at which a slot lost its last tracked component, in order.
    expiring: VecDeque<(u64, u32)>,
    /// The frame at which a slot joined, for those born before that. No log marks their birth.
    late: VecDeque<(u64, u32)>,
}

impl Lives {
    pub fn new() -> Self {
        Self { track: Track::new(3), expiring: VecDeque::new(), late: VecDeque::new() }
    }

    pub fn configure(&mut self, retention: Retention) {
        self.track.configure(retention);
    }

    /// Logs the slots in doubt. `is_tracked` tells whether one has a tracked component.
    pub fn record<E: Copy>(
        &mut self,
        roster: &mut Roster<E>,
        frame: u64,
        with_seats: bool,
        is_tracked: impl Fn(u32) -> bool,
    ) {
        self.track.begin();
        for &index in roster.doubts.unrecorded.as_slice() {
            let slot = &mut roster.slots[index as usize];
            let status = match slot {
                Slot { is_alive: false, .. } => DEAD,
                Slot { is_immune: true, .. } => IMMUNE,
                _ if is_tracked(index) => TRACKED,
                _ => BARE,
            };
            slot.born = slot.born.min(frame);
            note_immunity(slot, status == IMMUNE, frame);
            if !slot.is_member() {
                if status != TRACKED {
                    continue;
                }
                (slot.joined, slot.recorded) = (frame, slot.handle);
                if slot.born < frame {
                    enqueue(&mut self.late, (frame, index));
                }
            }
            let words = if status == TRACKED {
                slot.until = NEVER;
                let seat = slot.seat.filter(|_| with_seats);
                seat.map_or([TRACKED, 0, 0], |seat| [TRACKED, seat.table, seat.position])
            } else {
                if slot.until == NEVER {
                    slot.until = frame;
                    enqueue(&mut self.expiring, (frame, index));
                }
                [status, slot.until as u32, (slot.until >> 32) as u32]
            };
            self.track.grow(index as usize + 1);
            self.track.set(index, words);
        }
        self.track.commit(frame);
    }

    /// Moves from the frame `from` to `to`, and raises a doubt for each slot that differs.
    pub fn seek<E>(&mut self, roster: &mut Roster<E>, from: u64, to: u64) {
        let Roster { slots, doubts, .. } = roster;
        self.track.seek_watching(to, &mut |slots| slots.iter().for_each(|&s| doubts.raise(s)));
        let passed = self.late.partition_point(|&(joined, _)| joined <= from.min(to));
        for &(_, slot) in self.late.range(passed..).filter(|_| from != to) {
            if slots[slot as usize].born <= from.max(to) {
                doubts.raise(slot);
            }
        }
    }

    /// What `frame`, where the last seek went, says of a slot that may be touched.
    pub fn verdict<E>(&self, index: u32, slot: &Slot<E>, frame: u64) -> Verdict {
        if slot.is_immune {
            Verdict::LeftAlone
        } else if frame < slot.born {
            Verdict::Absent
        } else if frame < slot.joined {
            if slot.immune.contains(&frame) { Verdict::LeftAlone } else { Verdict::Present }
        } else {
            match self.track.row(index)[0] {
                DEAD => Verdict::Absent,
                IMMUNE => Verdict::LeftAlone,
                _ => Verdict::Present,
            }
        }
    }

    /// Where a slot sat in `frame`, where the last seek went, if it was tracked then.
    pub fn seat<E>(&self, index: u32, slot: &Slot<E>, frame: u64) -> Option<Seat> {
        match (frame >= slot.joined).then(|| self.track.row(index))? {
            &[TRACKED, table, position] => Some(Seat { table, position }),
            _ => None,
        }
    }

    /// Takes a slot that has had no tracked component since `first`, if there is one.
    pub fn pop_expired<E>(&mut self, roster: &Roster<E>, first: u64) -> Option<u32> {
        core::iter::from_fn(|| pop_front_if(&mut self.expiring, |&(until, _)| until <= first))
            .map(|(_, slot)| slot)
            .find(|&slot| roster[slot].is_member() && roster[slot].until <= first)
    }

    /// Forgets the frames after `frame`, where the last seek went. The slots that had no tracked
    /// component in `first..=frame` are then left for [`Self::pop_expired`].
    pub fn truncate_after<E: Copy + Eq + Hash>(
        &mut self,
        roster: &mut Roster<E>,
        first: u64,
        frame: u64,
    ) {
        self.track.truncate_after(frame);
        while pop_back_if(&mut self.expiring, |&(until, _)| until > frame).is_some() {}
        while pop_back_if(&mut self.late, |&(joined, _)| joined > frame).is_some() {}
        for &index in roster.doubts.unrecorded.as_slice() {
            let slot = &mut roster.slots[index as usize];
            if !slot.is_member() {
                continue;
            }
            slot.until = match *self.track.row(index) {
                _ if slot.joined > frame => first,
                [DEAD | BARE | IMMUNE, low, high] => u64::from(low) | u64::from(high) << 32,
                _ => NEVER,
            };
            if slot.until <= first {
                self.expiring.make_room(1);
                self.expiring.push_front((first, index));
            }
        }
        // What outlives the discarded future exists from the next frame on.
        for &index in roster.tables.iter().flat_map(|table| &table.slots) {
            let Slot { born, immune, .. } = &mut roster.slots[index as usize];
            *born = (*born).min(frame + 1);
            if immune.end == NEVER {
                immune.start = immune.start.min(frame + 1);
            } else {
                immune.end = immune.end.min(frame + 1);
            }
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.track.discard_before(frame);
        while pop_front_if(&mut self.late, |&(joined, _)| joined <= frame).is_some() {}
    }

    pub fn hold(&mut self, entities: usize) {
        self.track.hold_rows(entities);
        self.expiring.hold(2 * entities);
        self.late.hold(entities);
    }

    pub fn reserve(&mut self, frames: usize, entities: usize, changing: usize) {
        self.track.reserve(frames, entities, changing);
    }

    pub fn clear(&mut self) {
        self.track.clear();
        self.expiring.clear();
        self.late.clear();
    }

    pub fn footprint<E: Copy + Eq + Hash>(&self, roster: &Roster<E>) -> Footprint {
        let queues = self.expiring.history_footprint() + self.late.history_footprint();
        let track = self.track.footprint();
        queues + Footprint { fixed: 0, ..track } + roster.apportion(track.fixed)
    }
}

fn note_immunity<E>(slot: &mut Slot<E>, is_immune: bool, frame: u64) {
    if is_immune && !slot.is_member() {
        slot.immune = if slot.immune.is_empty() { frame } else { slot.immune.start }..NEVER;
    } else if slot.immune.end == NEVER {
        slot.immune.end = frame;
    }
}
