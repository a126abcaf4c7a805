//! Text that the value owns, which is stored as a list of bytes.

use alloc::boxed::Box;
use alloc::string::String;

use super::codec::{Codec, inspect_cached};
use super::context::{NewList, Reader, Visit, Writer};
use crate::heap::List;
use crate::index::ShapeId;
use crate::shape::layout::WORD;
use crate::shape::{Kind, ListForm, Number, Shapes};

pub(super) struct Text;

/// The last word of a text, from the up to three bytes that are left.
#[inline]
fn last_word(rest: &[u8]) -> u32 {
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte))
}

fn differs(text: &str, list: &List) -> bool {
    let (chunks, rest) = text.as_bytes().as_chunks();
    let pairs = chunks.iter().zip(&list.words);
    text.len() != list.len
        || pairs.fold(0, |bits, (chunk, word)| bits | (u32::from_le_bytes(*chunk) ^ word)) != 0
        || list.words.get(chunks.len()).is_some_and(|&word| word != last_word(rest))
}

fn store(text: &str, (words, at): (&mut [u32], usize), writer: &mut Writer<'_>) {
    if differs(text, writer.heap.list(words[at / WORD])) {
        let list = NewList { len: text.len(), bits: 8 * text.len(), kept: 0 };
        writer.replace_list((words, at), list, &mut |words, _| {
            let (chunks, rest) = text.as_bytes().as_chunks();
            words.iter_mut().zip(chunks).for_each(|(word, it)| *word = u32::from_le_bytes(*it));
            words.iter_mut().skip(chunks.len()).for_each(|word| *word = last_word(rest));
        });
    }
}

/// The text of `list`, in the memory of `old`.
fn rewrite(old: String, list: &List) -> String {
    let mut bytes = old.into_bytes();
    bytes.clear();
    bytes.reserve_exact(list.len);
    bytes.resize(list.len, 0);
    let (chunks, rest) = bytes.as_chunks_mut();
    chunks.iter_mut().zip(&list.words).for_each(|(chunk, word)| *chunk = word.to_le_bytes());
    let last = list.words.last().copied().unwrap_or(0).to_le_bytes();
    rest.copy_from_slice(&last[..rest.len()]);
    String::from_utf8(bytes).expect("these bytes were stored from a text")
}

macro_rules! texts {
    ($($T:ty: $room:path;)*) => {$(
        #[allow(clippy::useless_conversion, reason = "one of the types is `String`")]
        impl Codec<$T> for Text {
            const BITS: usize = WORD;
            const USES_HEAP: bool = true;

            fn describe(&self, shapes: &mut Shapes) -> ShapeId {
                let element = shapes.add(8, Kind::Number(Number::Unsigned));
                shapes.add(WORD, Kind::List { element, form: ListForm::Text })
            }

            fn differs(&self, value: &$T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
                differs(value, reader.heap.list(words[at / WORD])).into()
            }

            fn store(&self, value: &$T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
                store(value, (words, at), writer);
            }

            fn load(&self, value: &mut $T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
                let list = reader.heap.list(words[at / WORD]);
                let changes = reader.may_write() && differs(value, list);
                if changes {
                    *value = rewrite(core::mem::take(value).into(), list).into();
                }
                changes
            }

            fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> $T {
                rewrite(String::new(), reader.heap.list(words[at / WORD])).into()
            }

            fn visit(&self, value: &mut $T, visit: &mut Visit<'_>) {
                visit.count($room(value));
            }

            fn inspect<R>(
                &self,
                words: &[u32],
                at: usize,
                reader: &mut Reader<'_>,
                look: impl FnOnce(&$T, &mut Reader<'_>) -> R,
            ) -> R {
                inspect_cached(self, (words, at), reader, look)
            }
        }
    )*};
}

texts! {
    String: String::capacity;
    Box<str>: str::len;
}
