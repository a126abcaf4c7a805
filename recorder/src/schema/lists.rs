//! Storing a collection as a list: whole if it is small or all new, and otherwise as an edit.

use alloc::vec::Vec;
use core::ops::Range;

use super::context::{Purpose, Reader, Writer};
use crate::heap::{
    Draft, Hunk, ListRef, MOST_BYTES, Matcher, Mismatch, Pair, as_bytes, edit_bytes, to_bytes,
};
use crate::shape::layout;

/// Up to this many bytes of numbers take no more memory than an edit, and less time.
const SMALL: usize = 256;

/// Compares some elements with those of the given words, from the given one on.
pub(super) type Differs<'a> = &'a dyn Fn(Range<usize>, &[u32], usize, &mut Reader<'_>) -> Mismatch;
/// Stores some elements at the start of the given words.
pub(super) type Store<'a> = &'a dyn Fn(Range<usize>, &mut [u32], &mut Writer<'_>);

/// The elements of a live collection, behind an interface that does not name their type.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub len: usize,
    /// The bits of each in a list.
    pub bits: usize,
    pub uses_heap: bool,
    pub store: Store<'a>,
    /// `None` if an element cannot be reached by its position.
    pub differs: Option<Differs<'a>>,
    /// For a map, the same for its keys alone.
    pub keys_differ: Option<Differs<'a>>,
    /// The bytes of the list, if the collection has them just so, in up to two parts.
    pub bytes: Option<[&'a [u8]; 2]>,
}

impl Source<'_> {
    /// Whether comparing it first is the quickest way to store it. If not, storing compares.
    pub const fn is_small(len: usize, bits: usize) -> bool {
        len * bits <= 8 * SMALL
    }

    /// Makes the list at `at` these elements. If it is `only_in_order`, and most keys are no longer
    /// where they were, it does nothing and returns `false`.
    pub fn store(
        self,
        (words, at): (&mut [u32], usize),
        writer: &mut Writer<'_>,
        only_in_order: bool,
    ) -> bool {
        let (old, size) = (ListRef::read(words, at), writer.size.take());
        writer.heap.reach(old);
        let old_len = writer.heap.list(old).len;
        let longest = old_len.max(self.len);
        // Elements with lists of their own have to stay with those, or those would be copied.
        let needs_pairs =
            self.uses_heap && (old_len != self.len || self.len > 3 || self.keys_differ.is_some());
        let is_compared = writer.may_edit
            && (needs_pairs || !Self::is_small(longest, self.bits))
            && old_len.min(self.len) > 0
            && longest * (self.bits / 8) < MOST_BYTES;
        let new = match self.differs.filter(|_| is_compared) {
            Some(differs) => {
                let mut draft = writer.heap.take_draft();
                let is_in_order = self.find_hunks(differs, old, &mut draft, &mut writer.reader());
                let new = (is_in_order || !only_in_order)
                    .then(|| self.edit((old, at), &mut draft, writer));
                writer.heap.put_draft(draft);
                let Some(new) = new else { return false };
                new
            }
            None => self.replace((old, at), writer),
        };
        size.filter(|_| new != old)
            .into_iter()
            .for_each(|bytes| writer.heap.count_list_as(new, bytes));
        new.write(words, at);
        true
    }

    /// Stores it as a new list, over a copy of as much of the old one as it has elements for.
    fn replace(self, (old, at): (ListRef, usize), writer: &mut Writer<'_>) -> ListRef {
        if self.len == 0 {
            return ListRef::default();
        }
        let old_len = writer.heap.list(old).len;
        let kept = if self.uses_heap || writer.purpose == Purpose::Compare {
            old_len.min(self.len)
        } else {
            0
        };
        let [bits, kept] = [self.len, kept].map(|len| len * self.bits);
        let (new, mut words) =
            writer.heap.start_list(writer.owner(at), layout::words(bits), old, kept);
        // An element may now be where another was.
        let is_fresh = writer.is_fresh || writer.purpose == Purpose::Record || old_len != self.len;
        match self.bytes {
            Some([front, back]) => edit_bytes(words.as_mut_slice(), |to| {
                to[..front.len()].copy_from_slice(front);
                to[front.len()..][..back.len()].copy_from_slice(back);
            }),
            None => (self.store)(
                0..self.len,
                words.as_mut_slice(),
                &mut writer.for_elements(at, is_fresh),
            ),
        }
        writer.heap.finish_list(new, self.len, words);
        new
    }

    /// Tells whether most elements were found in their old order.
    fn find_hunks(
        self,
        differs: Differs<'_>,
        old: ListRef,
        draft: &mut Draft,
        reader: &mut Reader<'_>,
    ) -> bool {
        let (list, stride, reader) =
            (reader.heap.list(old), self.bits / 8, &mut reader.for_exact_elements());
        let (Draft { hunks, key_hunks, .. }, lens) = (draft, [list.len, self.len]);
        hunks.clear();
        hunks.reserve(16);
        if lens == [1, 1] {
            hunks.push(Hunk { new: 0..1, old: 0..1 });
            return true;
        }
        let Some(keys_differ) = self.keys_differ else {
            let differs = &mut |new, old| differs(new, &list.words, old, reader);
            let anchor = if self.uses_heap { 16 / stride } else { 32 / stride };
            let bytes = self.bytes.zip(as_bytes(&list.words));
            let pair = bytes.map_or(Pair::Elements(differs), |(new, old)| Pair::Bytes { new, old });
            return Matcher { pair, stride }.align(lens, anchor.max(1), hunks);
        };
        key_hunks.clear();
        key_hunks.reserve(16);
        let keys_differ = &mut |new, old| keys_differ(new, &list.words, old, reader);
        let is_aligned =
            Matcher { pair: Pair::Elements(keys_differ), stride }.align(lens, 1, key_hunks);
        let differs = &mut |new, old| differs(new, &list.words, old, reader);
        let mut values = Matcher { pair: Pair::Elements(differs), stride };
        let (mut new, mut old, end) =
            (0, 0, Hunk { new: self.len..self.len, old: list.len..list.len });
        for keys in key_hunks.iter().chain([&end]) {
            values.compare(Hunk { new: new..keys.new.start, old: old..keys.old.start }, hunks);
            hunks.extend((keys.new.len() + keys.old.len() > 0).then(|| keys.clone()));
            (new, old) = (keys.new.end, keys.old.end);
        }
        let [came, went] = [|it: &Hunk| it.new.len(), |it: &Hunk| it.old.len()]
            .map(|len| key_hunks.iter().map(len).sum::<usize>());
        is_aligned && came.min(went) <= if self.uses_heap { 0 } else { self.len / 16 }
    }

    /// Stores the elements of the hunks over copies of the old ones, and keeps the difference.
    fn edit(
        self,
        (old, at): (ListRef, usize),
        draft: &mut Draft,
        writer: &mut Writer<'_>,
    ) -> ListRef {
        let (Draft { hunks, edit, words, .. }, stride) = (draft, self.bits / 8);
        let changed: usize = hunks.iter().map(|hunk| hunk.new.len()).sum();
        if !self.uses_heap && stride <= 16 && 4 * changed > 3 * self.len {
            return self.replace((old, at), writer);
        }
        edit.start([writer.heap.list(old).len, self.len], stride);
        for hunk in hunks.iter() {
            let [in_old, in_new] =
                [&hunk.old, &hunk.new].map(|it| it.start * stride..it.end * stride);
            let bytes = self.bytes.and_then(|[front, _]| front.get(in_new.clone()));
            if bytes.is_none() {
                let kept = if self.uses_heap { in_old.len().min(in_new.len()) / 4 } else { 0 };
                reset(
                    words,
                    &writer.heap.list(old).words[in_old.start / 4..][..kept],
                    in_new.len().div_ceil(4),
                );
                (self.store)(hunk.new.clone(), words, &mut writer.for_elements(at, true));
            }
            let (list, stored) = (writer.heap.list(old), to_bytes(words));
            let new = bytes.unwrap_or_else(|| &stored[..in_new.len()]);
            edit.replace(in_old.start, &to_bytes(&list.words)[in_old], new);
        }
        match edit.is_empty() {
            true => old,
            false => writer.heap.edit_list(
                writer.owner(at),
                old,
                edit,
                Self::is_small(self.len, self.bits),
            ),
        }
    }
}

/// That of a comparison which has stopped at the first difference.
#[inline]
pub(super) fn mismatch_at(position: Option<usize>) -> Mismatch {
    position.map(|it| it..it + 1)
}

fn reset(words: &mut Vec<u32>, first: &[u32], len: usize) {
    words.clear();
    words.reserve(len.max(64));
    words.extend_from_slice(first);
    words.resize(len, 0);
}

/// Splits a long list into stretches, so that a comparison can stop at the first that differs.
#[inline]
pub(super) fn stretches(len: usize, bits: usize) -> impl Iterator<Item = Range<usize>> {
    let size = (8 * 8192 / bits.max(1)).clamp(1, 2048);
    (0..len.div_ceil(size)).map(move |index| index * size..len.min((index + 1) * size))
}
