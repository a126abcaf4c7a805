//! Values behind an `Arc`. A history keeps the pointer, so what was shared stays shared.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::slice;

use super::codec::{Codec, delegate};
use super::context::{Cache, Purpose, Reader, Visit, Writer};
use super::known::Known;
use super::opaque::{Opaque, Print, Same, Sameness};
use super::recordable::{Recordable, Schema};
use super::saving::{Proxy, SaveRule, ruled};
use super::scratch::Scratch;
use super::sequence::Elements;
use crate::handles::Handles;
use crate::index::ShapeId;
use crate::shape::Shapes;
use crate::shape::layout;

/// What the library can do with the contents of an `Arc`, which may be nothing.
pub struct Contents<T: ?Sized> {
    heap_bytes: fn(&T) -> usize,
    describe: fn(&mut Shapes),
    /// A copy with its handles updated, if that changes any.
    mapped: fn(&T, &Handles<'_>) -> Option<Arc<T>>,
    /// Compares them as it would any recorded value.
    is_equal: Option<IsEqual<T>>,
    sameness: Sameness,
}

type IsEqual<T> = fn(&T, &T, Purpose, &mut Scratch) -> bool;

/// One `Recordable` value, or a slice of them.
pub trait KnownContents: Send + Sync + 'static {
    type Element: Recordable;
    /// What a file has in its place.
    type Saved: Recordable;

    fn elements(&self) -> &[Self::Element];

    fn share(elements: Vec<Self::Element>) -> Option<Arc<Self>>;

    /// Stores it as a [`Self::Saved`] would be.
    fn store_saved(&self, words: &mut [u32], writer: &mut Writer<'_>);

    fn from_saved(saved: Self::Saved) -> Arc<Self>;
}

impl<T: Recordable> KnownContents for T {
    type Element = T;
    type Saved = T;

    fn elements(&self) -> &[T] {
        slice::from_ref(self)
    }

    fn share(mut elements: Vec<T>) -> Option<Arc<T>> {
        elements.pop().map(Arc::new)
    }

    fn store_saved(&self, words: &mut [u32], writer: &mut Writer<'_>) {
        Known::NEW.store(self, words, 0, writer);
    }

    fn from_saved(saved: T) -> Arc<T> {
        Arc::new(saved)
    }
}

impl<E: Recordable> KnownContents for [E] {
    type Element = E;
    type Saved = Vec<E>;

    fn elements(&self) -> &[E] {
        self
    }

    fn share(elements: Vec<E>) -> Option<Arc<Self>> {
        Some(elements.into())
    }

    fn store_saved(&self, words: &mut [u32], writer: &mut Writer<'_>) {
        Elements(Known::<E>::NEW).store_list(&self, words, 0, writer);
    }

    fn from_saved(saved: Vec<E>) -> Arc<Self> {
        saved.into()
    }
}

/// Stores a value outside any history, and lends its words.
fn with_words<E: Recordable, R>(
    value: &E,
    scratch: &mut Scratch,
    read: impl FnOnce(&[u32], &mut Reader<'_>) -> R,
) -> R {
    let (words, mut writer) = scratch.start(layout::words(Known::<E>::BITS));
    Known::NEW.store(value, words, 0, &mut writer);
    let result = read(words, &mut writer.reader().for_exact_elements());
    scratch.finish();
    result
}

impl<T: ?Sized> Contents<T> {
    pub const UNKNOWN: Self = Self {
        heap_bytes: |_| 0,
        describe: |_| {},
        mapped: |_, _| None,
        is_equal: None,
        sameness: Sameness::Equality,
    };
}

impl Contents<str> {
    pub(super) const TEXT: Self = Self { sameness: Sameness::Measured, ..Self::UNKNOWN };
}

impl<T: KnownContents + ?Sized> Contents<T> {
    const KNOWN: Self = Self {
        heap_bytes: |it| {
            let elements = it.elements().iter().take_while(|_| Known::<T::Element>::USES_HEAP);
            elements.map(|it| Known::NEW.heap_bytes(it)).sum()
        },
        describe: |shapes| _ = Known::<T::Element>::NEW.describe(shapes),
        mapped: Self::mapped,
        sameness: Sameness::Measured,
        is_equal: Some(|a, b, purpose, scratch| {
            let is_equal = |(a, b)| {
                with_words(a, scratch, |words, reader| {
                    reader.purpose = purpose;
                    Known::NEW.differs(b, words, 0, reader) == 0
                })
            };
            a.elements().len() == b.elements().len()
                && a.elements().iter().zip(b.elements()).all(is_equal)
        }),
    };

    fn mapped(contents: &T, handles: &Handles<'_>) -> Option<Arc<T>> {
        let (codec, mut shapes, mut changed) = (Known::<T::Element>::NEW, Shapes::default(), false);
        codec.describe(&mut shapes);
        if !shapes.may_hold(&|id: TypeId| handles.maps_type(id)) {
            return None;
        }
        let mut scratch = Scratch::default();
        let copy = |element| {
            with_words(element, &mut scratch, |words, reader| {
                let mut copy = codec.build(words, 0, reader);
                codec.visit(&mut copy, &mut Visit::handles(handles));
                changed |= codec.differs(&copy, words, 0, reader) != 0;
                copy
            })
        };
        let copies = contents.elements().iter().map(copy).collect();
        T::share(copies).filter(|_| changed)
    }
}

/// The `PartialEq` of an `Arc`, if it has one.
pub type Equality<T> = Option<fn(&T, &T) -> bool>;

/// Compares two `Arc`s by their addresses, and then by what they point to.
struct SameContents<T: ?Sized> {
    equality: Equality<Arc<T>>,
    is_equal: Option<IsEqual<T>>,
}

impl<T: ?Sized + 'static> Same<Arc<T>> for SameContents<T> {
    #[inline]
    fn same(&self, a: &Arc<T>, b: &Arc<T>, purpose: Purpose, cache: &mut Cache) -> bool {
        if Arc::ptr_eq(a, b) {
            return true;
        }
        let Some(is_equal) = self.is_equal else { return self.equality.is_some_and(|eq| eq(a, b)) };
        let mut is_equal = |a: &T, b: &T| {
            let mut scratch = cache.take::<Scratch>().unwrap_or_default();
            let is_equal = is_equal(a, b, purpose, &mut scratch);
            cache.scratch_bytes = size_of::<Scratch>() + scratch.footprint().total();
            cache.put(scratch);
            is_equal
        };
        // `PartialEq` is the quicker to find a difference, but passes over some, as between 0.0 and -0.0. It also
        // finds one in a NaN, which only a check must not believe.
        match self.equality.map(|eq| eq(a, b)) {
            // Contents that differ from themselves have a field that is recorded `always`, or the like.
            Some(true) => is_equal(a, b) || (purpose == Purpose::Compare && !is_equal(a, a)),
            Some(false) => purpose == Purpose::Compare && is_equal(a, b),
            None => is_equal(a, b),
        }
    }
}

pub fn shared<T: ?Sized + Send + Sync + 'static>(
    contents: Contents<T>,
    equality: Equality<Arc<T>>,
    print: Print,
) -> impl Schema<Arc<T>> {
    let Contents { is_equal, sameness, .. } = contents;
    Shared(Opaque::new(SameContents { equality, is_equal }, sameness, print), contents)
}

/// For contents that are `Recordable`. A file has them as a list, or as what a box holds.
pub fn known_shared<T: KnownContents + ?Sized>(
    equality: Equality<Arc<T>>,
    print: Print,
) -> impl Schema<Arc<T>> {
    ruled(shared(Contents::KNOWN, equality, print), |shapes| {
        let export = |value: &Arc<T>, words: &mut [u32], writer: &mut Writer<'_>| {
            value.store_saved(words, writer);
            Ok(())
        };
        let import = |saved, _: &dyn Any| Ok(T::from_saved(saved));
        let codec = Known::<T::Saved>::NEW;
        Some(SaveRule::Proxy(Proxy::new(shapes, (codec, export), import).shared::<Arc<T>>()))
    })
}

struct Shared<S, T: ?Sized>(S, Contents<T>);

impl<S, C: ?Sized> Shared<S, C> {
    fn bytes(&self, value: &Arc<C>) -> usize {
        size_of::<[usize; 2]>() + size_of_val(&**value) + (self.1.heap_bytes)(value)
    }
}

impl<C: ?Sized + 'static, S: Codec<Arc<C>>> Codec<Arc<C>> for Shared<S, C> {
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = true;

    delegate!(Arc<C>: |it| it.0 => differs load build inspect);

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        // The contents are not in the row, but their shapes tell whether they can hold handles.
        (self.1.describe)(shapes);
        self.0.describe(shapes)
    }

    fn store(&self, value: &Arc<C>, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        let (old, size) = (words[at / layout::WORD], writer.size.take());
        self.0.store(value, words, at, writer);
        if words[at / layout::WORD] != old {
            let (id, address) = (TypeId::of::<Arc<C>>(), Arc::as_ptr(value).addr());
            writer.heap.share(id, words[at / layout::WORD], address, &|| {
                size.unwrap_or_else(|| self.bytes(value))
            });
        }
    }

    fn visit(&self, value: &mut Arc<C>, visit: &mut Visit<'_>) {
        if let Some(mapped) = visit.handles.and_then(|handles| (self.1.mapped)(value, handles)) {
            (*value, visit.has_edited) = (mapped, true);
        }
    }

    /// One that others point to as well is taken to be counted with those.
    fn heap_bytes(&self, value: &Arc<C>) -> usize {
        if Arc::strong_count(value) == 1 { self.bytes(value) } else { 0 }
    }
}
