//! Going forward through the frames in which one entity may change.

use alloc::vec::Vec;

use super::entities::Member;
use super::lines::{StepId, Steps};
use super::log::{Cursor, Log};
use super::store::Table;

pub(super) struct Walk<'a> {
    pub member: &'a Member,
    pub components: Vec<Followed<'a>>,
    steps: Steps<'a>,
    pub step: StepId,
}

pub(super) struct Followed<'a> {
    pub table: &'a Table,
    log: &'a Log,
    pub cursor: Cursor,
    /// Whether the walk's last move has crossed an entry.
    pub has_moved: bool,
}

impl<'a> Walk<'a> {
    pub fn new(
        member: &'a Member,
        components: impl Iterator<Item = (&'a Table, &'a Log)>,
        steps: Steps<'a>,
    ) -> Self {
        let components = components.map(|(table, log)| Followed {
            table,
            log,
            cursor: Cursor::default(),
            has_moved: false,
        });
        Self { member, components: components.collect(), steps, step: 0 }
    }

    /// `frame` is no earlier than the last.
    pub fn go_to(&mut self, frame: u64) {
        self.step = self.steps.of(frame);
        for Followed { log, cursor, has_moved, .. } in &mut self.components {
            *has_moved = log.advance(cursor, self.step);
        }
    }

    /// Until this frame, all stays as it is.
    pub fn next_frame(&self) -> Option<u64> {
        let logs = self.components.iter().filter_map(|it| it.log.next_step(&it.cursor));
        self.steps.frame_from(logs.chain(self.member.next_step(self.step)).min()?)
    }
}
