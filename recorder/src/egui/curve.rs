//! The numbers that one field has had, so that any span gives its extremes quickly.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::shown::{Marks, Shown};
use crate::inspect::Entity;

/// How many extremes of one level make one of the next.
const FAN: usize = 8;

/// The least and the greatest. With none, the first is the greater.
pub(super) type Extremes = [f64; 2];
pub(super) const NONE: Extremes = [f64::INFINITY, f64::NEG_INFINITY];

pub(super) fn merge(a: Extremes, b: Extremes) -> Extremes {
    [a[0].min(b[0]), a[1].max(b[1])]
}

pub(super) struct Curve {
    pub path: String,
    /// The frame from which each value holds.
    frames: Vec<u64>,
    /// NaN where there is no finite number.
    values: Vec<f64>,
    /// The first has the extremes of each full group of values, and each other those of the one before.
    levels: Vec<Vec<Extremes>>,
    marks: Marks,
}

impl Curve {
    pub fn new(path: String) -> Self {
        Self {
            path,
            frames: Vec::new(),
            values: Vec::new(),
            levels: Vec::new(),
            marks: Marks::default(),
        }
    }

    /// Reads what it lacks of the line that is shown.
    pub fn follow(&mut self, shown: &Shown<'_>, entity: Entity) {
        if self.marks.is_current(shown) {
            return;
        }
        // In a window, it starts over once most of it has gone.
        let is_stale = self.index(shown.first) > self.frames.len() / 2 + 1;
        let start = self.marks.follow(shown).filter(|_| !is_stale).map(|it| it.0);
        self.truncate(self.frames.partition_point(|&it| Some(it) < start));
        let path = core::mem::take(&mut self.path);
        for (frame, value) in
            shown.line.series(entity, &path, start.unwrap_or(shown.first)..).into_iter().flatten()
        {
            self.push(
                frame,
                value.and_then(|it| it.as_f64()).filter(|it| it.is_finite()).unwrap_or(f64::NAN),
            );
        }
        self.path = path;
    }

    fn truncate(&mut self, mut len: usize) {
        self.frames.truncate(len);
        self.values.truncate(len);
        for level in &mut self.levels {
            len /= FAN;
            level.truncate(len);
        }
    }

    fn push(&mut self, frame: u64, value: f64) {
        if self.values.last().is_some_and(|last| last.to_bits() == value.to_bits()) {
            return;
        }
        self.frames.push(frame);
        self.values.push(value);
        let (mut len, mut level) = (self.values.len(), 0);
        while len.is_multiple_of(FAN) {
            let group = self.fold(level, len - FAN..len);
            self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
            self.levels[level].push(group);
            (len, level) = (len / FAN, level + 1);
        }
    }

    /// Level 0 is the values themselves. `min` and `max` pass over NaN.
    fn fold(&self, level: usize, range: Range<usize>) -> Extremes {
        match level.checked_sub(1) {
            None => self.values[range].iter().fold(NONE, |all, &it| merge(all, [it; 2])),
            Some(level) => self.levels[level][range].iter().copied().fold(NONE, merge),
        }
    }

    /// How many values start up to and with `frame`.
    pub fn index(&self, frame: u64) -> usize {
        self.frames.partition_point(|&it| it <= frame)
    }

    /// The last of the first `count` values.
    pub fn before(&self, count: usize) -> Option<f64> {
        Some(self.values[count.checked_sub(1)?]).filter(|it| !it.is_nan())
    }

    pub fn extremes(&self, Range { mut start, mut end }: Range<usize>) -> Extremes {
        let (mut all, mut level) = (NONE, 0);
        while start.div_ceil(FAN) < end / FAN {
            all = merge(all, self.fold(level, start..start.next_multiple_of(FAN)));
            all = merge(all, self.fold(level, end / FAN * FAN..end));
            (start, end, level) = (start.div_ceil(FAN), end / FAN, level + 1);
        }
        merge(all, self.fold(level, start..end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_span_has_the_extremes_of_its_values() {
        let (mut dice, mut curve) = (fastrand::Rng::with_seed(1), Curve::new(String::new()));
        for _ in 0..20 {
            curve.truncate(dice.usize(..=curve.values.len()));
            (0..900).for_each(|frame| {
                curve.push(frame, if frame % 7 == 0 { f64::NAN } else { dice.u32(..).into() })
            });
            for _ in 0..50 {
                let end = dice.usize(..=curve.values.len());
                let span = dice.usize(..=end)..end;
                assert_eq!(curve.extremes(span.clone()), curve.fold(0, span));
            }
        }
    }
}
