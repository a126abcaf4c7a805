//! What the attributes add to a codec.

use alloc::vec::Vec;

use super::codec::{Codec, delegate, inspect_cached};
use super::context::{Fields, Hook, Reader, Visit, Writer};
use crate::handles::Handles;
use crate::index::ShapeId;
use crate::shape::{Rule, Shapes, layout};

pub(super) struct Compared<S, F>(pub S, pub F);
pub(super) struct Blended<S, F>(pub S, pub F);
pub(super) struct Stepped<S>(pub S);
pub(super) struct ResumeOnly<S>(pub S);
pub(super) struct Measured<S, F>(pub S, pub F);
pub(super) struct WithHandles<S, F>(pub S, pub F);
pub(super) struct Hooked<S, F>(pub S, pub Hook, pub F);
/// Lets [`Compared`] look at a stored collection without allocating.
pub(super) struct Cached<S>(pub S);
/// Stored by the first codec, and visited and measured by the second.
pub(super) struct Cloned<S, V>(pub S, pub V);

/// The size and the shape of `S`, under a rule.
macro_rules! under {
    ($rule:ident $(, is_plain = $is_plain:literal)?) => {
        const BITS: usize = S::BITS;
        const USES_HEAP: bool = S::USES_HEAP;
        const IS_PLAIN: bool = S::IS_PLAIN $(&& $is_plain)?;

        delegate!(heap_bytes);

        fn describe(&self, shapes: &mut Shapes) -> ShapeId {
            let inner = self.0.describe(shapes);
            shapes.add_ruled(Rule::$rule, inner)
        }
    };
}

impl<T, S: Codec<T>, F: Fn(&T, &T) -> bool + Send + Sync + 'static> Codec<T> for Compared<S, F> {
    under!(Compare, is_plain = false);
    delegate!(load build build_boxed visit inspect);

    #[inline]
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        if reader.is_exact {
            return self.0.differs(value, words, at, reader);
        }
        (!self.0.inspect(words, at, reader, |stored, _| self.1(stored, value))).into()
    }

    #[inline]
    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        if writer.is_fresh || self.differs(value, words, at, &mut writer.reader()) != 0 {
            self.0.store(value, words, at, writer);
        }
    }
}

impl<S, F> Blended<S, F> {
    /// The value between two frames, if this is such a moment and they differ.
    #[inline(always)]
    fn between<T>(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> Option<T>
    where
        S: Codec<T>,
        F: Fn(&T, &T, f32) -> T,
    {
        let between = reader.between.as_ref()?;
        let target = &between.targets[reader.index * words.len()..][..words.len()];
        let (fraction, reader) = (between.fraction, &mut reader.for_whole_values());
        if !layout::differ(words, target, at, S::BITS) {
            return None;
        }
        Some(self.1(&self.0.build(words, at, reader), &self.0.build(target, at, reader), fraction))
    }

    /// Apart from `load`, so that one that does not blend is small enough to inline.
    #[inline(never)]
    fn load_between<T>(
        &self,
        value: &mut T,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
    ) -> bool
    where
        S: Codec<T>,
        F: Fn(&T, &T, f32) -> T,
    {
        let (Some(blend), Some(between)) = (self.between(words, at, reader), &mut reader.between)
        else {
            return self.0.load(value, words, at, reader);
        };
        // The way through words leaves alone what a seek must, and tells whether anything changed.
        let (mut few, mut many, width) = ([0; 32], Vec::new(), const { layout::words(S::BITS) });
        let words = if width <= few.len() {
            &mut few[..width]
        } else {
            many.resize(width, 0);
            &mut many[..]
        };
        if S::USES_HEAP {
            between.heap.begin(None, 0);
        }
        self.0.store(&blend, words, 0, &mut Writer::new(between.heap, reader.cache, true));
        let mut reader =
            Reader { fields: reader.fields, ..Reader::new(between.heap, reader.cache) };
        self.0.load(value, words, 0, &mut reader)
    }
}

impl<T, S: Codec<T>, F: Fn(&T, &T, f32) -> T + Send + Sync + 'static> Codec<T> for Blended<S, F> {
    under!(Blend, is_plain = false);
    delegate!(differs store visit inspect);

    #[inline]
    fn load(&self, value: &mut T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        match reader.between {
            Some(_) => self.load_between(value, words, at, reader),
            None => self.0.load(value, words, at, reader),
        }
    }

    #[inline]
    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> T {
        self.between(words, at, reader).unwrap_or_else(|| self.0.build(words, at, reader))
    }
}

impl<T, S: Codec<T>> Codec<T> for Stepped<S> {
    under!(Step);
    delegate!(differs store load build build_boxed visit inspect);
}

impl<T, S: Codec<T>> Codec<T> for ResumeOnly<S> {
    under!(ResumeOnly);
    delegate!(differs store build build_boxed visit inspect);

    #[inline]
    fn load(&self, value: &mut T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        reader.fields != Fields::Shown
            && self.0.load(value, words, at, &mut reader.for_whole_values())
    }
}

impl<T, S: Codec<T>, F: Fn(&T) -> usize + Send + Sync + 'static> Codec<T> for Measured<S, F> {
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = S::USES_HEAP;
    const IS_PLAIN: bool = S::IS_PLAIN;

    delegate!(describe differs load build build_boxed visit inspect);

    fn heap_bytes(&self, value: &T) -> usize {
        self.1(value)
    }

    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        if writer.is_fresh || self.0.differs(value, words, at, &mut writer.reader()) != 0 {
            writer.size = writer.size.or_else(|| Some(self.1(value)));
        }
        self.0.store(value, words, at, writer);
        writer.size = None;
    }
}

impl<T, S: Codec<T>, F> Codec<T> for WithHandles<S, F>
where
    F: Fn(&mut T, &Handles<'_>) + Send + Sync + 'static,
{
    under!(Handles);
    delegate!(differs store load build build_boxed inspect);

    fn visit(&self, value: &mut T, visit: &mut Visit<'_>) {
        let Some(handles) = visit.handles else { return self.0.visit(value, visit) };
        self.1(value, handles);
        visit.has_edited = true;
    }
}

impl<T, S: Codec<T>, F: Fn(&mut T) + Send + Sync + 'static> Codec<T> for Hooked<S, F> {
    under!(Hook);
    delegate!(differs store load build build_boxed inspect);

    fn visit(&self, value: &mut T, visit: &mut Visit<'_>) {
        self.0.visit(value, visit);
        if visit.hook == Some(self.1) {
            self.2(value);
            visit.has_edited = true;
        }
    }
}

impl<T, S: Codec<T>, V: Codec<T>> Codec<T> for Cloned<S, V> {
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = true;

    delegate!(differs load build inspect);
    delegate!(|it| it.1 => visit heap_bytes);

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        // The contents are not in the row, but their shapes tell whether they can hold handles.
        self.1.describe(shapes);
        self.0.describe(shapes)
    }

    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        if self.0.differs(value, words, at, &mut writer.reader()) != 0 {
            writer.size = writer.size.or_else(|| Some(self.1.heap_bytes(value)));
            self.0.store(value, words, at, writer);
        }
    }
}

impl<T: Send + Sync + 'static, S: Codec<T>> Codec<T> for Cached<S> {
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = S::USES_HEAP;
    const IS_PLAIN: bool = S::IS_PLAIN;

    delegate!(describe differs store load build build_boxed visit heap_bytes);

    #[inline]
    fn inspect<R>(
        &self,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
        look: impl FnOnce(&T, &mut Reader<'_>) -> R,
    ) -> R {
        if const { !S::USES_HEAP || !core::mem::needs_drop::<T>() } {
            return self.0.inspect(words, at, reader, look);
        }
        inspect_cached(&self.0, (words, at), reader, look)
    }
}
