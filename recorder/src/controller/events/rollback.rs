//! Finding out which events a rollback has cancelled, and which are new.

use super::old::Rollback;
use super::{Crossing, Log, heap_bytes};
use crate::buffer::{Buffer, append};
use crate::direction::Direction;
use crate::handles::Handles;
use crate::schema::{Codec, Reader, Recordable, Visit};
use crate::shape::layout;

const fn width_of<E, S: Codec<E>>(_: &S) -> usize {
    layout::row_words(S::BITS)
}

impl<E: Recordable + Clone> Log<E> {
    pub(super) fn take_old_events(&mut self, frame: u64, handles: &Handles<'_>) {
        while let Some((at, mut event)) = self.events.pop_after(Some(frame)) {
            self.event_bytes = self.event_bytes.saturating_sub(heap_bytes(&event));
            if !handles.is_empty() {
                E::schema().visit(&mut event, &mut Visit::handles(handles));
            }
            append(&mut self.rollback.old, (at, event));
        }
        self.rollback.old.reverse();
    }

    /// Gives notice of how the events after `frame` differ from the old ones.
    pub(super) fn notify_of_changes(&mut self, frame: u64) {
        let (Rollback { old, is_new, scratch }, schema) = (&mut self.rollback, E::schema());
        let first = self.events.count_through(frame);
        is_new.clear();
        is_new.resize(self.events.len() - first, true);
        // Events mostly come again in their order, so a search starts behind those that have.
        let mut start = first;
        old.retain(|(at, event)| {
            let (words, mut writer) = scratch.start(width_of(&schema));
            schema.store(event, words, 0, &mut writer);
            let is_done = |&index: &usize| {
                self.events.get(index).is_some_and(|(own, _)| own < *at || !is_new[index - first])
            };
            start += (start..).take_while(is_done).count();
            let again = (start..self.events.count_through(*at)).find(|&index| {
                let mut reader = Reader::new(&scratch.heap, &mut scratch.cache);
                let is_same = |(_, new)| schema.differs(new, &scratch.words, 0, &mut reader) == 0;
                is_new[index - first] && self.events.get(index).is_some_and(is_same)
            });
            again.inspect(|index| is_new[index - first] = false).is_none()
        });
        scratch.finish();
        let cancelled =
            old.drain(..).rev().map(|(frame, event)| (frame, event, Direction::Backward));
        let new = self.events.between(frame, u64::MAX).zip(&*is_new).filter(|(_, is_new)| **is_new);
        let new = new.map(|((frame, event), _)| (frame, event.clone(), Direction::Forward));
        for (frame, event, direction) in cancelled.chain(new) {
            self.notice_bytes += heap_bytes(&event);
            self.notices.make_room(1);
            self.notices.push_back(Crossing { event, frame, direction });
            self.grace += 1;
        }
    }
}
