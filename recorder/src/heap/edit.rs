//! The difference between two versions of a list, which can be applied in either direction.

use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::Range;

use super::list::{List, edit_bytes};
use super::prefix::equal_prefix;
use super::words::Words;
use crate::buffer::Buffer;
use crate::direction::Direction;

/// The most bytes that a list can have and be edited.
pub(crate) const MOST_BYTES: usize = 1 << 30;

/// Equal bytes between two changes are cheaper than another splice, up to this many.
const LONGEST_GAP: usize = 8;

/// Splices of the bytes of a list, in ascending order. Each has bytes of its own in `payload`.
#[derive(Default)]
pub(crate) struct Edit {
    /// The number of elements before and after it, and the bytes of each.
    pub lens: [u32; 2],
    pub stride: u32,
    /// Where it is in the older version, and its length and [`Action`].
    pub(super) splices: Vec<[u32; 2]>,
    pub(super) payload: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    /// Changes bytes in place, by exclusive or.
    Flip,
    Insert,
    Remove,
}

/// A splice as it is applied in one direction.
#[derive(Clone, Copy)]
struct Step {
    action: Action,
    len: usize,
    /// Where it is before and after the whole edit.
    from: usize,
    to: usize,
}

/// Where in its memory a list starts, in bytes, before an edit and after it.
#[derive(Clone, Copy, Default)]
struct Origins {
    from: usize,
    to: usize,
}

impl Step {
    /// Where the bytes that follow it are, before and after.
    const fn ends(self) -> (usize, usize) {
        match self.action {
            Action::Flip => (self.from, self.to),
            Action::Insert => (self.from, self.to + self.len),
            Action::Remove => (self.from + self.len, self.to),
        }
    }
}

impl Edit {
    pub fn start(&mut self, lens: [usize; 2], stride: usize) {
        (self.lens, self.stride) = (lens.map(|len| len as u32), stride as u32);
        self.splices.clear();
        self.payload.clear();
        // Edits vary in size, and a slightly larger one must not allocate.
        self.splices.reserve(16);
        self.payload.reserve(256);
    }

    pub const fn is_empty(&self) -> bool {
        self.splices.is_empty() && self.lens[0] == self.lens[1]
    }

    pub const fn size(&self) -> usize {
        self.splices.len() * size_of::<[u32; 2]>() + self.payload.len()
    }

    /// Makes the bytes `old`, which are `at` in the older version, `new`.
    pub fn replace(&mut self, at: usize, old: &[u8], new: &[u8]) {
        let (shared, mut done) = (old.len().min(new.len()), 0);
        while let start = done + equal_prefix(&old[done..shared], &new[done..shared])
            && start < shared
        {
            done = start + 1;
            while let Some(last) =
                (done..shared.min(done + LONGEST_GAP)).rfind(|&at| old[at] != new[at])
            {
                done = last + 1;
            }
            self.push(at + start, done - start, Action::Flip);
            self.payload.extend(old[start..done].iter().zip(&new[start..]).map(|(a, b)| a ^ b));
        }
        for (rest, action) in [(&old[shared..], Action::Remove), (&new[shared..], Action::Insert)] {
            if !rest.is_empty() {
                self.push(at + shared, rest.len(), action);
                self.payload.extend_from_slice(rest);
            }
        }
    }

    fn push(&mut self, at: usize, len: usize, action: Action) {
        self.splices.push([at as u32, (len as u32) << 2 | action as u32]);
    }

    /// The splice at `index`, given how much longer the list has got by those before it.
    fn step(&self, index: usize, growth: isize, direction: Direction) -> Step {
        let [at, len] = self.splices[index];
        let (older, newer) = (at as usize, (at as usize).wrapping_add_signed(growth));
        let (actions, from, to) = match direction {
            Direction::Forward => ([Action::Flip, Action::Insert, Action::Remove], older, newer),
            Direction::Backward => ([Action::Flip, Action::Remove, Action::Insert], newer, older),
        };
        Step { action: actions[len as usize % 4], len: len as usize >> 2, from, to }
    }

    fn growth(&self, index: usize) -> isize {
        let len = self.splices[index][1];
        [0, 1, -1][len as usize % 4] * (len >> 2) as isize
    }

    fn steps(&self, direction: Direction) -> impl Iterator<Item = Step> {
        (0..self.splices.len()).scan(0, move |growth, index| {
            let before = core::mem::replace(growth, *growth + self.growth(index));
            Some(self.step(index, before, direction))
        })
    }

    /// The elements that it brings, and at least those whose `bytes` it changes, in the version that it leads to in `direction`.
    pub(super) fn touched(
        &self,
        direction: Direction,
        bytes: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let (stride, mut done) = (self.stride as usize, 0);
        let touches = move |&Step { action, len, to, .. }: &Step| {
            let at = to % stride;
            let next = if at < bytes.end { bytes.start } else { stride + bytes.start };
            action == Action::Insert || (action == Action::Flip && at + len > next)
        };
        self.steps(direction).filter(touches).map(move |step| {
            let start = core::mem::replace(&mut done, (step.to + step.len).div_ceil(stride));
            start.max(step.to / stride)..done
        })
    }

    /// Whether elements that it does not change may have to move.
    pub fn shifts(&self) -> bool {
        let end = (self.lens[0] * self.stride) as usize;
        self.steps(Direction::Forward).any(|it| it.action != Action::Flip && it.ends().0 < end)
    }

    pub(super) fn apply(&self, list: &mut List, direction: Direction) {
        let [mut old, mut new] = self.lens;
        if direction == Direction::Backward {
            (old, new) = (new, old);
        }
        list.len = new as usize;
        let [old, new] = [old, new].map(|len| (len * self.stride) as usize);
        list.words.resize(old.div_ceil(4));
        let Origins { from, to } = self.origins(&list.words, [old, new], direction);
        list.words.lengthen_front(from / 4);
        list.words.resize((from + old).max(to + new).div_ceil(4));
        edit_bytes(list.words.as_mut_slice(), |bytes| {
            if (0..self.splices.len()).any(|index| self.growth(index) != 0) {
                self.move_what_stays(bytes, (Origins { from, to }, old), direction);
            }
            self.write_payload(&mut bytes[to..], direction);
            bytes[to + new..].fill(0);
        });
        list.words.shorten_front(to / 4);
        list.words.resize(new.div_ceil(4));
    }

    /// Fills `new` with what it makes of `old`.
    pub(super) fn write_result(&self, old: &[u8], new: &mut [u8]) {
        let (mut from, mut to) = (0, 0);
        for step in self.steps(Direction::Forward).filter(|it| it.action != Action::Flip) {
            new[to..step.to].copy_from_slice(&old[from..step.from]);
            (from, to) = step.ends();
        }
        new[to..].copy_from_slice(&old[from..]);
        self.write_payload(new, Direction::Forward);
    }

    /// Completes `bytes`, in which all that stays has been moved.
    fn write_payload(&self, bytes: &mut [u8], direction: Direction) {
        let mut payload = &self.payload[..];
        for Step { action, len, to, .. } in self.steps(direction) {
            let own = payload.split_off(..len).unwrap_or_default();
            match action {
                Action::Flip => bytes[to..].iter_mut().zip(own).for_each(|(a, b)| *a ^= b),
                Action::Insert => bytes[to..][..len].copy_from_slice(own),
                Action::Remove => {}
            }
        }
    }

    /// Where whole words come or go at the front, it is the front that moves, and not all the rest.
    fn origins(&self, words: &Words, [old, new]: [usize; 2], direction: Direction) -> Origins {
        let first = self.steps(direction).next().filter(|it| it.from == 0 && it.len % 4 == 0);
        let origins = match first {
            Some(Step { action: Action::Insert, len, .. }) => Origins { from: len, to: 0 },
            Some(Step { action: Action::Remove, len, .. }) => Origins { from: 0, to: len },
            _ => return Origins::default(),
        };
        let fits = words.can_slide((origins.from + old).max(origins.to + new).div_ceil(4));
        if fits { origins } else { Origins::default() }
    }

    /// Moves each stretch between two splices once. Those that move towards the front go in
    /// ascending order and the others in descending, so that none lands on one that is yet to move.
    fn move_what_stays(
        &self,
        bytes: &mut [u8],
        (origins, len): (Origins, usize),
        direction: Direction,
    ) {
        let mut stretch = (0, 0);
        let mut shift = |(from, to): (usize, usize), end: usize, towards: Ordering| {
            let (from, to) = (origins.from + from..origins.from + end, origins.to + to);
            if to.cmp(&from.start) == towards {
                bytes.copy_within(from, to);
            }
        };
        for step in self.steps(direction) {
            shift(stretch, step.from, Ordering::Less);
            stretch = step.ends();
        }
        shift(stretch, len, Ordering::Less);
        let (mut growth, mut end) = ((0..self.splices.len()).map(|it| self.growth(it)).sum(), len);
        for index in (0..self.splices.len()).rev() {
            growth -= self.growth(index);
            let step = self.step(index, growth, direction);
            shift(step.ends(), end, Ordering::Greater);
            end = step.from;
        }
    }

    pub fn bytes(&self) -> usize {
        self.splices.bytes() + self.payload.bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::to_bytes;

    /// Takes some bytes off the front or puts some there, and likewise at one more place.
    fn random_edit(random: &mut fastrand::Rng, old: &[u8]) -> (Edit, Vec<u8>) {
        let (mut edit, mut new, mut done) = (Edit::default(), Vec::new(), 0);
        for place in [0, random.usize(..=old.len())] {
            let len = [4 * random.usize(..4), random.usize(..9)][usize::from(random.u8(..4) == 0)];
            let (at, removes) = (place.max(done), random.bool());
            let gone = &old[at..old.len().min(at + if removes { len } else { 0 })];
            let come: Vec<_> = (0..if removes { 0 } else { len }).map(|_| random.u8(1..)).collect();
            edit.replace(at, gone, &come);
            new.extend(old[done..at].iter().chain(&come));
            done = at + gone.len();
        }
        new.extend(&old[done..]);
        (edit.lens, edit.stride) = ([old.len() as u32, new.len() as u32], 1);
        (edit, new)
    }

    #[test]
    fn a_list_is_right_after_edits_in_both_directions_wherever_its_front_has_gone() {
        let check = |list: &List, expected: &[u8]| {
            let bytes = to_bytes(list.words.as_slice());
            let (own, rest) = bytes.split_at(list.len);
            assert_eq!((own, rest.iter().any(|&it| it != 0)), (expected, false));
        };
        for mut random in (0..50).map(fastrand::Rng::with_seed) {
            let (mut list, mut bytes, mut past) = (List::EMPTY, Vec::new(), Vec::new());
            for _ in 0..500 {
                let (edit, new) = random_edit(&mut random, &bytes);
                edit.apply(&mut list, Direction::Forward);
                check(&list, &new);
                past.push((edit, core::mem::replace(&mut bytes, new)));
            }
            for (edit, old) in past.iter().rev() {
                edit.apply(&mut list, Direction::Backward);
                check(&list, old);
            }
        }
    }
}
