//! Carries the playhead from the game thread to the audio thread.

use core::array;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use core::sync::atomic::{AtomicU32, fence};

/// All that the audio thread needs. Each report replaces the last, so events are counted rather
/// than queued: nothing overflows while the audio is suspended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Report {
    /// The newest recorded frame.
    pub newest: Option<u64>,
    pub playback: bool,
    pub frame: u64,
    pub fraction: f64,
    pub speed: f64,
    pub seeks: u32,
    /// How often the future was discarded.
    pub cuts: u32,
    /// The earliest frame among the cuts that the audio thread has yet to make.
    pub cut_at: u64,
}

const WORDS: usize = 7;

impl Report {
    fn encode(&self) -> [u64; WORDS] {
        [
            // No history holds the last frame number.
            self.newest.unwrap_or(u64::MAX),
            self.playback.into(),
            self.frame,
            self.fraction.to_bits(),
            self.speed.to_bits(),
            join(self.seeks, self.cuts),
            self.cut_at,
        ]
    }

    fn decode([newest, playback, frame, fraction, speed, counts, cut_at]: [u64; WORDS]) -> Self {
        Self {
            newest: (newest != u64::MAX).then_some(newest),
            playback: playback != 0,
            frame,
            fraction: f64::from_bits(fraction),
            speed: f64::from_bits(speed),
            seeks: (counts >> 32) as u32,
            cuts: counts as u32,
            cut_at,
        }
    }
}

fn join(high: u32, low: u32) -> u64 {
    (u64::from(high) << 32) | u64::from(low)
}

/// A sequence lock for one writer, in 32-bit halves because some targets have no wider atomics.
/// The reader never waits: it passes over a half-written report, and looks again next block.
#[derive(Debug, Default)]
pub(super) struct Mailbox {
    /// Odd during a write.
    version: AtomicU32,
    words: [[AtomicU32; 2]; WORDS],
    /// The [`Report::cuts`] that the audio thread has acted on.
    pub cuts_made: AtomicU32,
}

impl Mailbox {
    pub fn post(&self, report: &Report) {
        let version = self.version.load(Relaxed);
        self.version.store(version.wrapping_add(1), Relaxed);
        fence(Release);
        for ([high, low], word) in self.words.iter().zip(report.encode()) {
            high.store((word >> 32) as u32, Relaxed);
            low.store(word as u32, Relaxed);
        }
        self.version.store(version.wrapping_add(2), Release);
    }

    /// The report, if it is whole and newer than version `seen`.
    pub fn fetch(&self, seen: &mut u32) -> Option<Report> {
        let version = self.version.load(Acquire);
        if version == *seen || version & 1 == 1 {
            return None;
        }
        let words = array::from_fn(|index| {
            let [high, low] = &self.words[index];
            join(high.load(Relaxed), low.load(Relaxed))
        });
        fence(Acquire);
        (self.version.load(Relaxed) == version).then(|| {
            *seen = version;
            Report::decode(words)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_never_arrives_torn() {
        let report = |n: u32| {
            let frame = join(n, n);
            Report { newest: Some(frame), frame, cuts: n, cut_at: frame, ..Report::default() }
        };
        let mailbox = Mailbox::default();
        std::thread::scope(|scope| {
            scope.spawn(|| (1..=100_000).for_each(|n| mailbox.post(&report(n))));
            let (mut seen, mut last) = (0, 0);
            while last < 100_000 {
                if let Some(fetched) = mailbox.fetch(&mut seen) {
                    assert_eq!(fetched, report(fetched.cuts));
                    last = fetched.cuts;
                }
            }
        });
    }
}
