//! Comparing a repeated frame with the recorded one.

use alloc::format;
use alloc::vec::Vec;

use super::component::Stage;
use super::lives::Verdict;
use super::roster::NEVER;
use super::{Adapter, WorldRecorder};
use crate::{Divergence, Playhead};

impl<A: Adapter> WorldRecorder<A> {
    pub(super) fn find_divergence(
        &mut self,
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        // Only live play leaves these waiting, and a rewind would lose them.
        if !(self.deferred_despawns.is_empty() && self.next_teleports.is_empty()) {
            return Some(Divergence::new(playhead.frame, "", "updated", "waiting for an update"));
        }
        self.take_census(world);
        let is_repeat = playhead.frame > self.shown;
        self.seek_histories(world, playhead);
        let (mut missing, mut extra) = self.unmatched(world);
        if is_repeat {
            self.cast_stand_ins(&mut missing, &mut extra);
            self.take_census(world);
        }
        self.renames.build_map(&self.roster, playhead.frame);

        let exists = |exists| if exists { "present" } else { "absent" };
        let about = |entity: A::Entity, divergence| {
            Some(Divergence { entity: Some(format!("{entity:?}")), ..divergence })
        };
        if let Some(&index) = missing.first().or(extra.first()) {
            let slot = &self.roster[index];
            let (recorded, repeated) = (exists(!slot.is_alive), exists(slot.is_alive));
            return about(slot.named, Divergence::new(playhead.frame, "", recorded, repeated));
        }
        let mut present: Vec<u32> = self.roster.in_time().collect();
        present.retain(|&index| self.verdict(world, index) == Verdict::Present);
        let handles = self.renames.handles().before(&playhead.handles);
        let playhead = Playhead { handles, ..playhead };
        let stage = Stage { adapter: &mut self.adapter, world };
        present.into_iter().find_map(|index| {
            let slot = &self.roster[index];
            let mut columns = self.columns.iter().filter(|column| column.is_active);
            let divergence = columns.find_map(|column| {
                match (column.cell(index, slot.handle, &playhead), column.is_on(&stage, slot)) {
                    (Some(cell), true) => column.component.compare(&stage, cell),
                    (None, false) => None,
                    (_, is_on) => Some(Divergence::new(
                        playhead.frame,
                        column.name,
                        exists(!is_on),
                        exists(is_on),
                    )),
                }
            })?;
            about(slot.named, divergence)
        })
    }

    /// The slots that only the history has in this frame, and those that only the world has. Both
    /// are in the order in which they were first seen.
    fn unmatched(&mut self, world: &mut A::World) -> (Vec<u32>, Vec<u32>) {
        let mut doubts = self.roster.doubts.unsettled.as_slice().to_vec();
        doubts.sort_by_key(|&index| self.roster[index].serial);
        let (mut missing, mut extra) = (Vec::new(), Vec::new());
        for index in doubts {
            match (self.verdict(world, index), &self.roster[index]) {
                // Until it joins, nothing tells a repeated spawn from an untracked entity.
                (Verdict::Present, slot) if !slot.is_alive && slot.joined <= self.shown => {
                    missing.push(index);
                }
                (Verdict::Absent, slot) if slot.is_alive => extra.push(index),
                _ => {}
            }
        }
        (missing, extra)
    }

    /// Lets each entity that the repeat spawned stand in for the one that the recorded run did:
    /// the one with the same handle, or else the next in order.
    fn cast_stand_ins(&mut self, missing: &mut Vec<u32>, extra: &mut Vec<u32>) {
        for needs_same_handle in [true, false] {
            missing.retain(|&role| {
                let (roster, wanted) = (&self.roster, &self.roster[role]);
                let fits = |&index: &u32| {
                    let spawned = &roster[index];
                    spawned.born == NEVER && (!needs_same_handle || spawned.handle == wanted.named)
                };
                let is_open =
                    wanted.born > self.repeats_from && !self.stand_ins.contains_key(&role);
                let Some(at) = extra.iter().position(fits).filter(|_| is_open) else { return true };
                self.stand_ins.insert(role, wanted.handle);
                let spawned = extra.remove(at);
                let handle = self.roster[spawned].handle;
                self.roster.unseat(spawned);
                self.roster.release(spawned);
                self.renames.revive(&mut self.roster, role, handle);
                false
            });
        }
    }

    /// Destroys the stand-ins, so that the entities of the recorded run can come back.
    pub(super) fn dismiss_stand_ins(&mut self, world: &mut A::World) {
        if self.stand_ins.is_empty() {
            return;
        }
        self.take_census(world);
        let mut roles: Vec<_> = self.stand_ins.iter().map(|(&role, &own)| (role, own)).collect();
        roles.sort_by_key(|&(role, _)| role);
        for (role, own_handle) in roles {
            if self.roster[role].is_alive {
                self.retire(world, role);
            }
            self.roster.set_handle(role, own_handle);
            self.roster[role].is_immune = false;
        }
        self.stand_ins.clear();
        self.adapter.flush(world);
    }
}
