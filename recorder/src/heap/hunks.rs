//! Finding what two versions of a list have in common, by comparing elements and nothing else.

use alloc::vec::Vec;
use core::ops::Range;

use super::prefix::equal_prefix;

/// Elements of the new list that take the place of some of the old. Either can be none.
#[derive(Clone)]
pub(crate) struct Hunk {
    pub new: Range<usize>,
    pub old: Range<usize>,
}

/// If some elements differ from others: among which of them, counted from the first, the first difference is.
pub(crate) type Mismatch = Option<Range<usize>>;

/// Compares some new elements with as many old ones, from the given one on.
pub(crate) type Differs<'a> = &'a mut dyn FnMut(Range<usize>, usize) -> Mismatch;

/// How far a match is followed, to choose between several.
const LOOK_AHEAD: usize = 256;

/// How the elements of two lists are compared.
pub(crate) enum Pair<'a> {
    Elements(Differs<'a>),
    /// The new ones may be in two parts, as those of a queue are.
    Bytes {
        new: [&'a [u8]; 2],
        old: &'a [u8],
    },
}

pub(crate) struct Matcher<'a> {
    pub pair: Pair<'a>,
    /// The bytes of an element.
    pub stride: usize,
}

impl<'a> Matcher<'a> {
    #[cfg(feature = "file")]
    pub const fn of_bytes(new: &'a [u8], old: &'a [u8]) -> Self {
        Self { pair: Pair::Bytes { new: [new, &[]], old }, stride: 1 }
    }

    /// The number of elements that are equal from `new` and `old` on, up to `most`.
    fn run(&mut self, new: usize, old: usize, most: usize) -> usize {
        let differs = match &mut self.pair {
            Pair::Elements(differs) => differs,
            &mut Pair::Bytes { new: parts, old: bytes } => {
                let [new, old, most] = [new, old, most].map(|it| it * self.stride);
                return equal_bytes(parts, new, &bytes[old..][..most]) / self.stride;
            }
        };
        let largest = (8192 / self.stride).clamp(1, 2048);
        let (mut done, mut size, mut end) = (0, 1, most);
        let mut has_difference = false;
        // It looks further and further ahead, and then narrows down on the difference that it finds.
        while done + usize::from(has_difference) < end {
            size = if has_difference { (end - done).div_ceil(8) } else { size.min(end - done) };
            if let Some(among) = differs(new + done..new + done + size, old + done) {
                (done, end, has_difference) = (done + among.start, done + among.end, true);
            } else {
                (done, size) = (done + size, largest.min(4 * size));
            }
        }
        done
    }

    /// Adds a hunk for each element that differs between two stretches of one length.
    pub fn compare(&mut self, Hunk { new, old }: Hunk, hunks: &mut Vec<Hunk>) {
        let mut done = 0;
        while let at = done + self.run(new.start + done, old.start + done, new.len() - done)
            && at < new.len()
        {
            let (new, old) = (new.start + at, old.start + at);
            match hunks.last_mut().filter(|it| it.new.len() == it.old.len() && it.new.end == new) {
                Some(last) => (last.new.end, last.old.end) = (new + 1, old + 1),
                None => hunks.push(Hunk { new: new..new + 1, old: old..old + 1 }),
            }
            done = at + 1;
        }
    }

    /// Adds the hunks that turn `old_len` elements into `new_len`. After a difference, `anchor` equal
    /// elements show that the two are in step again. Tells whether it kept finding that: the time
    /// that it may take is a fraction of that of a copy.
    pub fn align(
        &mut self,
        [old_len, new_len]: [usize; 2],
        anchor: usize,
        hunks: &mut Vec<Hunk>,
    ) -> bool {
        let (mut new, mut old, mut tries) = (0..new_len, 0..old_len, 256 + new_len / 4);
        loop {
            let same = self.run(new.start, old.start, new.len().min(old.len()));
            (new.start, old.start) = (new.start + same, old.start + same);
            let is_end = new.is_empty() || old.is_empty();
            let skipped =
                (!is_end).then(|| self.find_step(&new, &old, anchor, &mut tries)).flatten();
            let (in_new, in_old) = skipped.unwrap_or((new.len(), old.len()));
            if in_new + in_old > 0 {
                hunks.push(Hunk {
                    new: new.start..new.start + in_new,
                    old: old.start..old.start + in_old,
                });
            }
            if skipped.is_none() {
                return tries > 0;
            }
            (new.start, old.start) = (new.start + in_new, old.start + in_old);
        }
    }

    /// How many elements of each list to skip for the two to be in step.
    fn find_step(
        &mut self,
        new: &Range<usize>,
        old: &Range<usize>,
        anchor: usize,
        tries: &mut usize,
    ) -> Option<(usize, usize)> {
        let (more, fewer) =
            (new.len().saturating_sub(old.len()), old.len().saturating_sub(new.len()));
        for near in 1..new.len().max(old.len()) {
            let far = near.max(near * near / 16);
            // A change in place; all that the length has changed by; and some taken out or put in,
            // alone or beside other changes.
            let mut guesses = [
                (far, far),
                (far - 1 + more, far - 1 + fewer),
                (0, near),
                (near, 0),
                (near, near + 1),
                (near + 1, near),
                (near, 2 * near),
                (2 * near, near),
            ];
            if more == fewer {
                guesses[1] = (new.len(), 0);
            }
            let (mut best, mut best_score) = (None, 0);
            for (in_new, in_old) in
                guesses.into_iter().filter(|&(a, b)| a < new.len() && b < old.len())
            {
                *tries = tries.checked_sub(1)?;
                let rest = (new.len() - in_new).min(old.len() - in_old);
                let same = self.run(new.start + in_new, old.start + in_old, rest.min(LOOK_AHEAD));
                // Where elements repeat, a shift has to be clearly better than none.
                let score = if in_new == in_old { 2 * same + 1 } else { same };
                if same >= anchor.min(rest) && score > best_score {
                    (best, best_score) = (Some((in_new, in_old)), score);
                }
                if best_score >= LOOK_AHEAD {
                    break;
                }
            }
            if best.is_some() {
                return best;
            }
        }
        None
    }
}

/// The length of the common prefix of `old`, and of the two parts from the byte `first` on.
fn equal_bytes([front, back]: [&[u8]; 2], first: usize, old: &[u8]) -> usize {
    let Some(front) = front.get(first..) else {
        return equal_prefix(&back[first - front.len()..][..old.len()], old);
    };
    let (old, rest) = old.split_at(front.len().min(old.len()));
    match equal_prefix(&front[..old.len()], old) {
        same if same == old.len() => same + equal_prefix(&back[..rest.len()], rest),
        same => same,
    }
}
