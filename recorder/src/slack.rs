//! Keeping the growth of a history out of its rollbacks.

use crate::retention::Retention;

/// Tells a timeline when to make room ahead.
///
/// A history that keeps everything has to allocate. A rollback only replaces frames, but the new ones are
/// a little larger here and there. So once a game has rolled back, each frame that lengthens the history leaves room
/// for that. A ring has headroom of its own, and a packed history that discards frames frees what is not in use.
#[derive(Default)]
pub(crate) struct Slack {
    /// The frames after this one leave room: none before the first rollback, those beyond the present
    /// after a rollback, and all after any other resume.
    after: Option<u64>,
}

impl Slack {
    /// Notes a resume of a history that ends at `newest`.
    pub fn resume(&mut self, newest: u64, is_rollback: bool) {
        self.after = if is_rollback { Some(newest) } else { self.after.and(Some(0)) };
    }

    /// Whether `frame`, which has just been recorded, is to leave room.
    pub fn is_due(&self, frame: u64, retention: Retention) -> bool {
        self.after.is_some_and(|after| frame > after) && retention == Retention::default()
    }
}
