//! Both logs, against a copy of the matrix for every frame.

use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

use fastrand::Rng;

use super::Track;
use crate::branch::{Branch, BranchEdit};
use crate::index::{Place, Row};
use crate::retention::Retention;

struct Model {
    rng: Rng,
    width: usize,
    rows: usize,
    track: Track,
    /// The words by row. A frame that is not listed has those of the one before.
    frames: BTreeMap<u64, Vec<u32>>,
    first: u64,
    /// How many frames stay unpacked, if any do.
    delay: Option<u64>,
    /// A copy that follows the track, and the frame that it is at.
    follower: Option<(Track, u64)>,
}

impl Model {
    fn newest(&self) -> u64 {
        *self.frames.last_key_value().unwrap().0
    }

    fn some_frame(&mut self) -> u64 {
        let reach = [2, 30, u64::MAX][self.rng.usize(..3)];
        self.rng.u64(self.newest().saturating_sub(reach).max(self.first)..=self.newest())
    }

    fn row(&self, frame: u64, row: usize) -> Vec<u32> {
        let (_, words) = self.frames.range(..=frame).next_back().unwrap();
        words.chunks(self.width).nth(row).map_or(vec![0; self.width], <[u32]>::to_vec)
    }

    fn record(&mut self, frame: u64) {
        let Self { rng, width, track, .. } = self;
        self.rows += if rng.u8(..20) == 0 && self.rows * *width < 8_000 && self.rows < 200 {
            rng.usize(..70)
        } else {
            0
        };
        let mut words = self.frames.last_key_value().map_or(Vec::new(), |(_, it)| it.clone());
        words.resize(self.rows * *width, 0);
        track.grow(self.rows);
        track.begin();

        // Rest, steady motion, noise and extremes, in all lanes or a few.
        let (busy, lanes, noise) =
            (rng.choice([0, 5, 128, 256]).unwrap(), rng.u64(..) | 1, rng.u32(..33));
        let places = (0..self.rows).filter(|_| rng.u32(..256) < busy).map(|it| it as u32);
        for places in places.collect::<Vec<_>>().chunks(track.rows_per_change()) {
            let mut changes = 0;
            let counted = track.change(places, true, |new, matrix| {
                for (&place, new) in places.iter().zip(new.chunks_mut(*width)) {
                    let old = &mut words[matrix.row_at(Place(place)).index() * *width..][..*width];
                    assert_eq!(new, old);
                    for (lane, word) in new.iter_mut().enumerate() {
                        let delta = rng.u32(..).unbounded_shr(noise).wrapping_add(place % 3);
                        *word = word.wrapping_add(delta * (lanes >> (lane % 64) & 1) as u32);
                    }
                    changes += usize::from(new != old);
                    old.copy_from_slice(new);
                }
            });
            assert_eq!(counted, changes);
        }
        track.commit(frame);
        self.delay.filter(|_| rng.u8(..4) > 0).into_iter().for_each(|it| track.delay_packing(it));
        self.frames.insert(frame, words);
    }

    fn assert_ready(&mut self, frame: u64) {
        for row in 0..self.rows {
            let place = self.track.matrix().place_of(Row::new(row));
            let expected = self.row(frame, row);
            assert_eq!(self.track.words_from(frame, (place, 1), 1), expected, "row {row}");
        }
    }

    fn seek(&mut self, frame: u64) {
        let before: Vec<_> =
            (0..self.rows).map(|it| self.track.row(Row::new(it)).to_vec()).collect();
        let mut is_touched = vec![false; self.rows];
        self.track.seek_watching(frame, Some(&mut |row, _, _| is_touched[row.index()] = true));
        self.assert_ready(frame);
        assert!((0..self.rows).all(|row| is_touched[row] || before[row] == self.row(frame, row)));
    }

    fn straddle(&mut self, frame: u64) {
        self.track.straddle(frame, None);
        self.assert_ready(frame);
        self.assert_ready(frame + 1);
        for row in (0..self.rows).filter(|&row| self.row(frame, row) != self.row(frame + 1, row)) {
            assert_eq!(self.track.moving(self.track.matrix().place_of(Row::new(row)), 1), 1);
        }
        let most = self.rng.usize(1..=self.track.rows_per_change());
        for first in (0..self.rows).step_by(most) {
            let places = (first..self.rows.min(first + most)).map(Place::new);
            let rows: Vec<_> = places.map(|it| self.track.matrix().row_at(it).index()).collect();
            let words_in = |frame| Vec::from_iter(rows.iter().flat_map(|&it| self.row(frame, it)));
            let expected = [frame, frame + 1].map(words_in);
            assert_eq!(self.track.both_frames((Place::new(first), rows.len())), expected);
        }
    }

    fn read(&mut self, a: u64, b: u64) {
        let (span, count) = (a.min(b)..=a.max(b), self.rng.usize(1..5));
        let mut rows: Vec<_> = (0..count).map(|_| Row::new(self.rng.usize(..self.rows))).collect();
        rows.sort();
        rows.dedup();
        for (history, row) in self.track.read(&rows, span.clone()).iter().zip(&rows) {
            for frame in span.clone() {
                let (_, words) = history.changes(frame..frame + 1).next().unwrap();
                assert_eq!(words, self.row(frame, row.index()));
            }
        }
    }

    fn follow(&mut self, frame: u64) {
        let kept = self.follower.take().filter(|(_, at)| *at >= self.first);
        let mut copy = kept.map_or_else(|| Track::beside(&mut self.track), |(copy, _)| copy);
        copy.follow(&mut self.track, (frame, false), None);
        for row in 0..self.rows {
            assert_eq!(copy.row(Row::new(row)), self.row(frame, row), "row {row}");
        }
        self.follower = Some((copy, frame));
    }

    /// Sets the frames after `fork` aside, and takes them back.
    fn leave_and_rejoin(&mut self, fork: u64) {
        let (branch, last) = (Branch::default(), self.newest());
        self.track.branch(BranchEdit::Keep { branch, frame: fork });
        self.delay.into_iter().for_each(|it| self.track.delay_packing(it));
        self.track.branch(BranchEdit::Rejoin { branch, last });
        self.follower = None;
    }

    fn act(&mut self) {
        let (frame, other) = (self.some_frame(), self.some_frame());
        let near = (self.newest().saturating_sub(self.rng.u64(..9))).max(self.first);
        match self.rng.u8(..100) {
            ..6 => self.seek(frame),
            6..10 if frame < self.newest() => self.straddle(frame),
            10..13 => self.read(frame, other),
            13..18 => {
                let [row, place] = [(); 2].map(|()| self.rng.usize(..self.rows));
                _ = self.track.place(Row::new(row), Place::new(place));
            }
            18..20 => {
                let kept = self.frames.range(..=near).next_back().unwrap().1.clone();
                self.track.truncate_after(near);
                self.frames.split_off(&near);
                self.frames.insert(near, kept);
                self.follower.take_if(|(_, at)| *at > near);
            }
            20..22 => {
                self.first = (self.first + self.rng.u64(..20)).min(self.newest());
                self.track.discard_before(self.first);
            }
            22..25 => self.follow(frame),
            25 => self.leave_and_rejoin(near),
            _ => {
                let gap = if self.rng.u8(..30) == 0 { self.rng.u64(..200) } else { 0 };
                self.record(self.newest() + 1 + gap);
            }
        }
    }
}

fn play(retention: Retention, delay: Option<u64>) {
    // The longest games cross several blocks, and the largest have several shards.
    let few =
        [(1, 2500), (2, 300), (3, 2500), (7, 600), (17, 300), (32, 300), (40, 300), (72, 100)];
    let games = few.map(|(width, actions)| (width, 3, actions));
    for (width, rows, actions) in games.into_iter().chain([(1, 9_000, 150), (24_000, 3, 30)]) {
        let mut track = Track::blending(width);
        track.configure(retention);
        let (rng, frames) = (Rng::with_seed(width as u64), BTreeMap::new());
        let mut model = Model { rng, width, rows, track, frames, first: 5, delay, follower: None };
        for actions in [actions, actions.min(100)] {
            model.record(model.first);
            (0..actions).for_each(|_| model.act());
            model.track.clear();
            model.frames.clear();
            model.follower = None;
        }
    }
}

#[test]
fn a_ring_matches_a_copy_of_every_frame() {
    play(Retention { window: Some(100), budget: None }, None);
}

#[test]
fn a_packed_log_matches_a_copy_of_every_frame() {
    play(Retention::default(), None);
}

#[test]
fn a_packed_log_whose_newest_frames_wait_matches_too() {
    [0, 4, 25].into_iter().for_each(|frames| play(Retention::default(), Some(frames)));
}

#[test]
fn a_packed_log_that_frees_what_it_discards_matches_too() {
    play(Retention { window: None, budget: Some(usize::MAX) }, None);
}

#[test]
fn a_ring_keeps_cells_that_are_near_or_just_too_far_apart() {
    for last in [65_540, 65_541, 65_542] {
        let (mut track, rows) = (Track::new(1), [9, last, 6, 40_000, 7].map(Row));
        track.configure(Retention { window: Some(5), budget: None });
        track.grow(70_000);
        track.commit(0);
        track.begin();
        rows.into_iter().for_each(|row| track.set(row, [row.0]));
        track.commit(1);
        track.seek(0);
        assert!(track.matrix().words().iter().all(|&word| word == 0));
        track.seek(1);
        assert!(rows.into_iter().all(|row| track.row(row) == [row.0]));
    }
}
