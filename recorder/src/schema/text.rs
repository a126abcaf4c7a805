//! Text that the value owns, which is stored as a list of bytes.

use alloc::boxed::Box;
use alloc::string::String;

use super::codec::{Codec, inspect_cached};
use super::context::{Reader, Writer};
use super::lists::Source;
use crate::heap::{ListRef, ListView, to_bytes};
use crate::index::ShapeId;
use crate::shape::{Kind, ListForm, Number, Shapes, layout};

pub(super) struct Text;

pub(super) fn store(text: &str, (words, at): (&mut [u32], usize), writer: &mut Writer<'_>) {
    let is_compared_first = Source::is_small(text.len(), 8) || !writer.finds_changes();
    if is_compared_first
        && !writer.heap.differs_from(ListRef::read(words, at), text.len(), text.as_bytes())
    {
        return;
    }
    let bytes = text.as_bytes();
    let source = Source {
        len: bytes.len(),
        bits: 8,
        uses_heap: false,
        store: &|_, _, _| unreachable!("the bytes are given"),
        differs: Some(&|new, words, first, _| {
            let len = new.len();
            (to_bytes(words)[first..][..len] != bytes[new]).then_some(0..len)
        }),
        keys_differ: None,
        bytes: Some([bytes, &[]]),
    };
    source.store((words, at), writer, false);
}

/// The text of `list`, in the memory of `old`.
fn rewrite(old: String, list: &ListView<'_>) -> String {
    let mut bytes = old.into_bytes();
    bytes.clear();
    bytes.reserve_exact(list.len);
    bytes.extend_from_slice(&to_bytes(&list.words)[..list.len]);
    String::from_utf8(bytes).expect("these bytes were stored from a text")
}

macro_rules! texts {
    ($($T:ty: $room:path;)*) => {$(
        #[allow(clippy::useless_conversion, reason = "one of the types is `String`")]
        impl Codec<$T> for Text {
            const BITS: usize = ListRef::BITS;
            const USES_HEAP: bool = true;

            fn describe(&self, shapes: &mut Shapes) -> ShapeId {
                let element = shapes.add(8, Kind::Number(Number::Unsigned));
                shapes.add(ListRef::BITS, Kind::List { element, form: ListForm::Text })
            }

            #[inline]
            fn differs(&self, value: &$T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
                reader.heap.differs_from(ListRef::read(words, at), value.len(), value.as_bytes()).into()
            }

            fn first_differing(&self, values: &[$T], words: &[u32], reader: &mut Reader<'_>) -> Option<usize> {
                let lists = words.as_chunks::<{ layout::words(ListRef::BITS) }>().0.iter().map(|it| ListRef::read(it, 0));
                reader.heap.first_differing_text(lists.zip(values.iter().map(|it| it.as_bytes())))
            }

            fn store(&self, value: &$T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
                store(value, (words, at), writer);
            }

            fn load(&self, value: &mut $T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
                let changes = reader.may_write() && self.differs(value, words, at, reader) != 0;
                if changes {
                    let list = &reader.heap.list(ListRef::read(words, at));
                    *value = rewrite(core::mem::take(value).into(), list).into();
                }
                changes
            }

            fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> $T {
                rewrite(String::new(), &reader.heap.list(ListRef::read(words, at))).into()
            }

            fn heap_bytes(&self, value: &$T) -> usize {
                $room(value)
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
