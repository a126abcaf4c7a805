//! One type recorded as another.

use core::marker::PhantomData;

use super::codec::{Codec, delegate};
use super::context::{Reader, Visit, Writer};
use super::recordable::{Recordable, Schema};

/// Records a value as the `Recordable` that `into` makes of it, and restores it with `from`. It is
/// packed and blended as that type is, so prefer this for a type made of numbers.
#[inline]
pub fn via<T, P: Recordable>(
    into: impl Fn(&T) -> P + Send + Sync + 'static,
    from: impl Fn(P) -> T + Send + Sync + 'static,
) -> impl Schema<T> {
    Via { codec: P::schema(), into, from, proxy: PhantomData }
}

struct Via<P, S, Into, From> {
    codec: S,
    into: Into,
    from: From,
    proxy: PhantomData<fn() -> P>,
}

impl<T, P: 'static, S: Codec<P>, Into, From> Codec<T> for Via<P, S, Into, From>
where
    Into: Fn(&T) -> P + Send + Sync + 'static,
    From: Fn(P) -> T + Send + Sync + 'static,
{
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = S::USES_HEAP;
    const IS_PLAIN: bool = S::IS_PLAIN;

    delegate!(|it| it.codec => describe);

    #[inline]
    fn differs(&self, value: &T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
        self.codec.differs(&(self.into)(value), words, at, reader)
    }

    #[inline]
    fn store(&self, value: &T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        self.codec.store(&(self.into)(value), words, at, writer);
    }

    #[inline]
    fn load(&self, value: &mut T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
        let mut proxy = (self.into)(value);
        let changed = self.codec.load(&mut proxy, words, at, reader);
        if changed {
            *value = (self.from)(proxy);
        }
        changed
    }

    #[inline]
    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> T {
        (self.from)(self.codec.build(words, at, reader))
    }

    fn heap_bytes(&self, value: &T) -> usize {
        self.codec.heap_bytes(&(self.into)(value))
    }

    fn visit(&self, value: &mut T, visit: &mut Visit<'_>) {
        // The round trip may lose something, so it is made only for an edit.
        let (mut proxy, had_edited) = ((self.into)(value), core::mem::take(&mut visit.has_edited));
        self.codec.visit(&mut proxy, visit);
        if visit.has_edited {
            *value = (self.from)(proxy);
        }
        visit.has_edited |= had_edited;
    }
}
