//! The game thread's half.

use alloc::sync::Arc;
use core::sync::atomic::Ordering::Relaxed;

use super::mailbox::{Mailbox, Report};
use crate::controller::PlaybackController;
use crate::status::Cut;

/// Tells a [`Tape`](super::Tape) where the playhead is, from the game's thread.
#[derive(Debug)]
pub struct Remote {
    mailbox: Arc<Mailbox>,
    tick_rate: f64,
    last: Report,
    last_cut: Option<Cut>,
}

/// Where live play goes on after a resume or a clear, and so where the music should.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cue {
    /// The frame that the game is on.
    pub frame: u64,
    /// The time of that frame, which is the position of music that began at frame 0.
    pub seconds: f64,
}

impl Remote {
    pub(super) fn new(mailbox: Arc<Mailbox>, tick_rate: f64) -> Self {
        Self { mailbox, tick_rate, last: Report::default(), last_cut: None }
    }

    /// Sends the playhead to the tape. Call it once per tick, after
    /// [`update`](PlaybackController::update). It never allocates or waits.
    ///
    /// Returns a cue if the game has resumed or cleared its history since the last call. The tape
    /// then discards its future too.
    ///
    /// ```
    /// use recorder::tape::{Tape, TapeSettings};
    /// use recorder::{FixedTimestep, PlaybackController, Recorder};
    ///
    /// let (_tape, mut remote) = Tape::new(TapeSettings::new(&FixedTimestep::new(50)?), 8_000, 1)?;
    /// let (mut playback, mut score) = (PlaybackController::new(Recorder::new()), 0_u32);
    /// for _ in 0..100 {
    ///     playback.update(&mut score)?;
    ///     assert_eq!(remote.follow(&playback), None);
    /// }
    ///
    /// playback.seek(&mut score, 25)?;
    /// playback.resume(&mut score)?;
    /// assert_eq!(remote.follow(&playback).map(|cue| cue.seconds), Some(0.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn follow<R>(&mut self, playback: &PlaybackController<R>) -> Option<Cue> {
        let (last, frame) = (self.last, playback.frame());
        let mut report = Report {
            newest: playback.range().map(|range| *range.end()),
            playback: playback.is_playback(),
            frame,
            fraction: playback.position() - frame as f64,
            speed: playback.status().actual_speed(),
            ..last
        };
        if report.playback && jumped(&last, &report) {
            report.seeks = last.seeks.wrapping_add(1);
        }
        let latest = playback.status().last_cut;
        let is_new_cut = self.last_cut.replace(latest).is_some_and(|known| known != latest);
        // A game may also replace its controller, which shows only as a shorter history.
        let cut = is_new_cut || report.newest < last.newest;
        if cut {
            // The tick that resumed has usually recorded one frame too.
            let at = report.newest.unwrap_or(0).min(latest.frame + 1);
            let pending = self.mailbox.cuts_made.load(Relaxed) != last.cuts;
            report.cut_at = if pending { at.min(last.cut_at) } else { at };
            report.cuts = last.cuts.wrapping_add(1);
        }
        if report != last {
            self.mailbox.post(&report);
            self.last = report;
        }
        (cut && !report.playback).then(|| Cue { frame, seconds: frame as f64 / self.tick_rate })
    }
}

/// Whether the playhead moved in a way that one tick cannot explain.
fn jumped(last: &Report, now: &Report) -> bool {
    const ROUNDING: f64 = 1e-3;
    let moved = now.frame.wrapping_sub(last.frame) as i64 as f64 + now.fraction - last.fraction;
    moved < last.speed.min(now.speed).min(0.0) - ROUNDING
        || moved > last.speed.max(now.speed).max(0.0) + ROUNDING
}
