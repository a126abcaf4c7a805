//! The lives of the frames that are set aside.

use alloc::vec::Vec;

use super::{Change, Future, Lives, Plain, PlainChange, State};
use crate::branch::Branch;
use crate::buffer::Buffer;
use crate::index::EntityId;

impl Lives {
    /// Sets aside the frames after the cursor. The arguments are as for [`Self::truncate`].
    pub fn keep(
        &mut self,
        branch: Branch,
        living: impl Iterator<Item = EntityId>,
        unborn: &mut dyn FnMut(EntityId),
    ) {
        // Any of these may be a member by the time that it is born here again.
        let has_unmarked = self.last_unmarked_birth > self.cursor;
        for id in living.take_while(|_| has_unmarked) {
            let life = &self.lives[id];
            let is_unmarked = life.serial.is_some() && !life.is_birth_marked;
            if let Some(born) = self.born(id).filter(|&born| is_unmarked && born > self.cursor) {
                self.lives[id].is_birth_marked = true;
                self.log(born, Change::birth(id));
            }
        }
        self.last_unmarked_birth = self.last_unmarked_birth.min(self.cursor);

        let log = self.log.split_off(self.cursor);
        let births = || log.iter().filter(|(_, it)| it.is_birth()).map(|(_, it)| it.id);
        let first_states: Vec<_> = births().map(|id| self.lives[id].state).collect();
        births().for_each(|id| self.forget_birth(id, unborn));

        let later = (self.plain_start..self.plain.end()).rev();
        let start = later.take_while(|&at| self.plain.get(at).frame > self.cursor).last();
        let plain = self.plain.copy_from(start.unwrap_or(self.plain.end()));
        start.into_iter().for_each(|start| self.plain.truncate(start));
        for &PlainChange { id, kind, .. } in &plain {
            match kind {
                Plain::Birth => self.forget_birth(id, unborn),
                Plain::Death => self.lives[id].has_plain_death = false,
                Plain::Moved => {}
            }
        }
        if let bytes @ 1.. = log.bytes() + plain.bytes() + first_states.bytes() {
            self.futures.put(branch, Future { log, plain, first_states }, bytes);
        }
    }

    /// Undoes [`Self::keep`].
    pub fn rejoin(&mut self, branch: Branch) {
        let Some(Future { log, plain, first_states }) = self.futures.take(branch) else { return };
        let births = log.iter().filter(|(_, it)| it.is_birth()).zip(first_states);
        births.for_each(|(&(frame, it), state)| self.set_birth(it.id, frame, state));
        for &PlainChange { frame, id, kind } in &plain {
            match kind {
                Plain::Birth => self.set_birth(id, frame, State::Tracked),
                Plain::Death => self.lives[id].has_plain_death = true,
                Plain::Moved => {}
            }
        }
        self.log.append(log);
        self.plain.extend(&plain);
    }

    fn set_birth(&mut self, id: EntityId, frame: u64, state: State) {
        debug_assert!(self.born(id).is_none() || self.serial(id).is_none());
        let life = &mut self.lives[id];
        (life.born, life.state, life.is_birth_marked) = (frame, state, true);
    }

    /// `expired` gets the entities that stop being members.
    pub fn drop_future(&mut self, branch: Branch, expired: &mut Vec<EntityId>) {
        let Some(Future { log, plain, .. }) = self.futures.take(branch) else { return };
        for (_, change) in log {
            self.unlog(change.id, change.is_tracked(), self.is_member(change.id), expired);
        }
        for change in plain.into_iter().filter(|it| it.kind != Plain::Moved) {
            self.unlog(change.id, true, true, expired);
        }
    }
}
