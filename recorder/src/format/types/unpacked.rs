//! A value of a file, with the way from each reference to its contents.

use alloc::vec::Vec;
use core::ops::Range;

use super::description::{Description, Form, NodeId, Variant, stride};
use crate::format::error::{Error, Result, ensure};
use crate::format::limits;
use crate::shape::layout::{self, WORD};

/// Invariant: in `words`, each reference of the variants that the value is has a position in
/// `contents`.
#[derive(Default)]
pub(crate) struct Unpacked {
    /// Whether a box may hold nothing, as that of an inspected value which cannot be saved does.
    pub allows_empty_boxes: bool,
    /// The row, and then the tail.
    words: Vec<u32>,
    contents: Vec<Contents>,
    /// How far the tail has been gone through.
    end: usize,
}

/// What a reference leads to.
#[derive(Clone)]
pub(crate) struct Contents {
    pub len: usize,
    /// Its words in the tail, with those of all that it leads to in turn.
    words: Range<usize>,
}

/// The variant that the value at `at` is, and its position among `variants`.
pub(crate) fn variant_of<'a>(
    variants: &'a [Variant],
    (words, at): (&[u32], usize),
) -> Result<(usize, &'a Variant)> {
    let tag = match layout::tag_bits(variants.len()) {
        0 => 0,
        bits => layout::read(words, at, bits) as usize,
    };
    Ok((tag, variants.get(tag).ok_or(Error::Corrupt("an enum is none of its variants"))?))
}

impl Unpacked {
    pub fn start(&mut self, description: &Description, row: &[u32], tail: &[u8]) -> Result {
        let (words, rest) = tail.as_chunks();
        self.words.clear();
        self.words.extend_from_slice(row);
        self.words.extend(words.iter().map(|word| u32::from_le_bytes(*word)));
        self.contents.clear();
        self.end = row.len();
        self.follow(description, 0, 0, 0)?;
        ensure(rest.is_empty() && self.end == self.words.len(), "a value goes on after its end")
    }

    /// The row, and then the tail.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// What the reference at `at` leads to, and where that is.
    pub fn contents(&self, at: usize) -> (&Contents, usize) {
        let contents = &self.contents[self.words[at / WORD] as usize];
        (contents, (contents.words.start + 1) * WORD)
    }

    /// The text or CBOR that the reference at `at` leads to.
    pub fn bytes<'a>(&self, at: usize, (row, tail): (&[u32], &'a [u8])) -> &'a [u8] {
        let (contents, start) = self.contents(at);
        &tail[start / 8 - size_of_val(row)..][..contents.len]
    }

    /// All that the reference at `at` leads to, as the file has it.
    pub fn spelling<'a>(&self, at: usize, (row, tail): (&[u32], &'a [u8])) -> &'a [u8] {
        let words = &self.contents(at).0.words;
        &tail[4 * (words.start - row.len())..4 * (words.end - row.len())]
    }

    fn follow(
        &mut self,
        description: &Description,
        node: NodeId,
        at: usize,
        depth: usize,
    ) -> Result {
        limits::DEPTH.check(depth)?;
        match description[node].form {
            _ if !description.has_references(node) => Ok(()),
            Form::Variants(ref variants) => {
                let mut fields = variant_of(variants, (&self.words, at))?.1.fields.iter();
                fields.try_for_each(|it| self.follow(description, it.node, at + it.at, depth + 1))
            }
            Form::Array { element, len } => (0..len).try_for_each(|index| {
                let at = at + layout::element(description[element].bits, index);
                self.follow(description, element, at, depth + 1)
            }),
            Form::List { element, .. } | Form::Boxed(element) => {
                let (position, stride) = (self.contents.len(), stride(description[element].bits));
                let (len, start) = self.take(at, stride)?;
                let is_box = matches!(description[node].form, Form::Boxed(_));
                ensure(
                    len == 1 || !is_box || (len == 0 && self.allows_empty_boxes),
                    "a box does not hold one value",
                )?;
                for index in (0..len).take_while(|_| description.has_references(element)) {
                    self.follow(description, element, start + index * stride, depth + 1)?;
                }
                self.contents[position].words.end = self.end;
                Ok(())
            }
            Form::Text | Form::Cbor => self.take(at, 8).map(drop),
            Form::Number(_) => Ok(()),
        }
    }

    /// Gives the next elements of the tail to the reference at `at`. Returns their number and place.
    fn take(&mut self, at: usize, stride: usize) -> Result<(usize, usize)> {
        let len = self.words.get(self.end).map_or(u64::from(u32::MAX), |&len| len.into());
        let end = self.end as u64 + 1 + (len * stride as u64).div_ceil(WORD as u64);
        ensure(end <= self.words.len() as u64, "a collection is longer than its value")?;
        let words = core::mem::replace(&mut self.end, end as usize)..end as usize;
        self.words[at / WORD] = self.contents.len() as u32;
        self.contents.push(Contents { len: len as usize, words });
        Ok((len as usize, self.contents(at).1))
    }
}
