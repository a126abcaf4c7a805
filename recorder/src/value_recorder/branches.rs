//! Setting the later frames of one value aside, and taking them back.

use alloc::boxed::Box;
use core::mem::replace;
use core::ops::RangeInclusive;

use super::Recorder;
use super::future::{Future, Whole};
use crate::branch::BranchEdit;
use crate::values::Values;

impl<T: 'static> Recorder<T> {
    pub(super) fn edit_branch(&mut self, edit: BranchEdit) {
        match (edit, self.range()) {
            (BranchEdit::Keep { branch, frame }, Some(range)) if frame < *range.start() => {
                let mut empty = Values::new(self.values.ty().clone());
                empty.configure(self.retention);
                empty.grow(1);
                let values = replace(&mut self.values, empty);
                let whole =
                    Whole { values, teleports: core::mem::take(&mut self.teleports), range };
                let bytes = whole.bytes();
                self.futures.put(branch, Future::Whole(Box::new(whole)), bytes);
                self.range = None;
            }
            (BranchEdit::Keep { branch, frame }, Some(range)) => {
                self.futures.put(branch, Future::Rest(*range.end()), 0);
                self.edit_parts(edit, *range.start()..=frame.min(*range.end()));
            }
            (BranchEdit::Keep { .. }, None) => {}
            (BranchEdit::Rejoin { branch, last }, range) => {
                match (self.futures.take(branch), range) {
                    (Some(Future::Whole(whole)), _) => {
                        (self.values, self.teleports) = (whole.values, whole.teleports);
                        self.range = Some(whole.range);
                    }
                    (future, Some(range)) => {
                        let last = if let Some(Future::Rest(own)) = future { own } else { last };
                        self.edit_parts(BranchEdit::Rejoin { branch, last }, *range.start()..=last);
                    }
                    (_, None) => {}
                }
            }
            (BranchEdit::Drop { .. }, _) if edit == BranchEdit::PROBE => {}
            (BranchEdit::Drop { branch }, _) => {
                self.futures.take(branch);
                self.values.branch(edit);
                self.teleports.branch(edit);
                // It may have grown from one that has a whole history.
                self.futures.change_all(|future, bytes| {
                    if let Future::Whole(whole) = future {
                        whole.values.branch(edit);
                        whole.teleports.branch(edit);
                        *bytes = whole.bytes();
                    }
                });
            }
        }
    }

    fn edit_parts(&mut self, edit: BranchEdit, range: RangeInclusive<u64>) {
        self.values.branch(edit);
        self.teleports.branch(edit);
        self.range = Some(range);
    }
}
