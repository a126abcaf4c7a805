//! Keeping the packing and the growth of a history out of its rollbacks.

use crate::retention::Retention;

/// The most frames that wait to be packed.
pub(crate) const MOST_UNPACKED: u64 = 120;

/// Tells a timeline when to get ready for the next rollback.
///
/// A history that keeps everything has to pack and to allocate. A rollback only replaces frames, but the new ones are
/// a little larger here and there. So once a game has rolled back, each frame that lengthens the history leaves room
/// for that, and packs only what no rollback has reached so far. A ring has headroom of its own, and a packed history that
/// discards frames frees what is not in use.
#[derive(Default)]
pub(crate) struct Slack {
    /// The frames after this one leave room: none before the first rollback, those beyond the present
    /// after a rollback, and all after any other resume.
    after: Option<u64>,
    /// The frames of the longest rollback.
    depth: u64,
}

impl Slack {
    /// Notes a resume at `frame` of a history that ends at `newest`.
    pub fn resume(&mut self, (frame, newest): (u64, u64), is_rollback: bool) {
        if is_rollback {
            (self.after, self.depth) = (Some(newest), self.depth.max(newest.saturating_sub(frame)));
        } else if self.after.is_some() {
            self.after = Some(0);
        }
    }

    /// If `frame`, which has just been recorded, is to leave room: how many frames stay unpacked.
    pub fn due(&self, frame: u64, retention: Retention) -> Option<u64> {
        let is_due = self.after.is_some_and(|it| frame > it) && retention == Retention::default();
        is_due.then_some(self.depth.min(MOST_UNPACKED))
    }
}
