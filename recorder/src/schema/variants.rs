//! Tuples, `Option` and `Result`, laid out as the derive would.

use core::cmp::Reverse;

use super::codec::{Codec, delegate};
use super::context::{Reader, Visit, Writer};
use crate::index::ShapeId;
use crate::shape::Shapes;
use crate::shape::layout::{positions, read};

/// The codecs of the elements of a tuple, or of what `Some`, `Ok` and `Err` hold.
pub struct Parts<S>(pub S);

macro_rules! two_variants {
    ($T:ty, $len:literal: $($tag:literal $variant:ident $(($E:ident $S:ident $i:tt))?),*) => {
        impl<$($($E, $S: Codec<$E>,)?)*> Codec<$T> for Parts<($($($S,)?)*)> {
            const POSITIONS: &'static [usize] = &positions::<{ $len + 1 }>(&[$(&[$($S::BITS)?]),*]);
            const BITS: usize = <Self as Codec<$T>>::POSITIONS[$len];
            const USES_HEAP: bool = false $($(|| $S::USES_HEAP)?)*;
            const IS_PLAIN: bool = true $($(&& $S::IS_PLAIN)?)*;

            fn describe(&self, shapes: &mut Shapes) -> ShapeId {
                let parts = [$($(self.0.$i.describe(shapes),)?)*];
                let names = [$((stringify!($variant), &[$(&stringify!($E)[..0])?][..])),*];
                shapes.add_variants(&names, &parts, <Self as Codec<$T>>::POSITIONS)
            }

            #[inline]
            fn differs(&self, value: &$T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                match (value, read(words, at, 1)) {
                    $(($variant$(($E))?, $tag) => {
                        0 $(| self.0.$i.differs($E, words, at + offsets[$i], reader))?
                    })*
                    _ => 1,
                }
            }

            #[inline]
            fn store(&self, value: &$T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                match value {$(
                    $variant$(($E))? => {
                        let outer = writer.enter_variant((words, at), offsets[$len], ($tag, 1));
                        $(self.0.$i.store($E, words, at + offsets[$i], writer);)?
                        writer.leave_variant(outer);
                    }
                )*}
            }

            #[inline]
            fn load(&self, value: &mut $T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                match (&mut *value, read(words, at, 1)) {
                    $(($variant$(($E))?, $tag) => {
                        false $(|| self.0.$i.load($E, words, at + offsets[$i], reader))?
                    })*
                    _ if !reader.may_write() => false,
                    _ => {
                        *value = self.build(words, at, reader);
                        true
                    }
                }
            }

            fn heap_bytes(&self, value: &$T) -> usize {
                match value {
                    $($variant$(($E))? => 0 $(+ self.0.$i.heap_bytes($E))?,)*
                }
            }

            #[inline]
            fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> $T {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                match read(words, at, 1) {
                    $($tag => $variant$((self.0.$i.build(words, at + offsets[$i], reader)))?,)*
                    _ => unreachable!("the tag has one bit"),
                }
            }

            #[inline]
            fn visit(&self, value: &mut $T, visit: &mut Visit<'_>) {
                match value {
                    $($variant$(($E))? => { $(self.0.$i.visit($E, visit);)? })*
                }
            }
        }
    };
}

#[allow(non_snake_case, clippy::identity_op, reason = "one macro serves variants with and without")]
const _: () = {
    two_variants!(Option<A>, 1: 0 None, 1 Some(A SA 0));
    two_variants!(Result<A, B>, 2: 0 Ok(A SA 0), 1 Err(B SB 1));
};

/// Calls a macro for each length of tuple, with a type, a codec type and an index per element.
macro_rules! for_tuples {
    ($apply:ident) => {
        $crate::schema::variants::for_tuples!($apply []
            (A SA 0) (B SB 1) (C SC 2) (D SD 3) (E SE 4) (F SF 5)
            (G SG 6) (H SH 7) (I SI 8) (J SJ 9) (K SK 10) (L SL 11)
        );
    };
    ($apply:ident [$($done:tt)*]) => {};
    ($apply:ident [$($done:tt)*] $next:tt $($rest:tt)*) => {
        $apply!($($done)* $next);
        $crate::schema::variants::for_tuples!($apply [$($done)* $next] $($rest)*);
    };
}

pub(super) use for_tuples;

macro_rules! tuple {
    ($(($E:ident $S:ident $i:tt))+) => { tuple!(($($E,)+), [$($i),+].len(), $($E $S $i)+); };
    ($T:ty, $len:expr, $($E:ident $S:ident $i:tt)+) => {
        impl<$($E, $S: Codec<$E>),+> Codec<$T> for Parts<($($S,)+)> {
            const POSITIONS: &'static [usize] = &positions::<{ $len + 1 }>(&[&[$($S::BITS),+]]);
            const BITS: usize = <Self as Codec<$T>>::POSITIONS[$len];
            const USES_HEAP: bool = $($S::USES_HEAP)||+;
            const IS_PLAIN: bool = $($S::IS_PLAIN)&&+;

            fn describe(&self, shapes: &mut Shapes) -> ShapeId {
                let parts = [$(self.0.$i.describe(shapes)),+];
                let names = [("", &[$(stringify!($i)),+][..])];
                shapes.add_variants(&names, &parts, <Self as Codec<$T>>::POSITIONS)
            }

            #[inline]
            fn differs(&self, value: &$T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> u32 {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                $(self.0.$i.differs(&value.$i, words, at + offsets[$i], reader))|+
            }

            #[inline]
            fn store(&self, value: &$T, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                $(self.0.$i.store(&value.$i, words, at + offsets[$i], writer);)+
            }

            #[inline]
            fn load(&self, value: &mut $T, words: &[u32], at: usize, reader: &mut Reader<'_>) -> bool {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                $(self.0.$i.load(&mut value.$i, words, at + offsets[$i], reader))|+
            }

            #[inline]
            fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> $T {
                let offsets = <Self as Codec<$T>>::POSITIONS;
                ($(self.0.$i.build(words, at + offsets[$i], reader),)+)
            }

            #[inline]
            fn visit(&self, value: &mut $T, visit: &mut Visit<'_>) {
                $(self.0.$i.visit(&mut value.$i, visit);)+
            }

            fn heap_bytes(&self, value: &$T) -> usize {
                0 $(+ self.0.$i.heap_bytes(&value.$i))+
            }
        }
    };
}

for_tuples!(tuple);

pub struct Reversed<S>(pub S);

impl<T, S: Codec<T>> Codec<Reverse<T>> for Reversed<S> {
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = S::USES_HEAP;
    const IS_PLAIN: bool = S::IS_PLAIN;

    delegate!(describe);

    #[inline]
    fn differs(
        &self,
        value: &Reverse<T>,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
    ) -> u32 {
        self.0.differs(&value.0, words, at, reader)
    }

    #[inline]
    fn store(&self, value: &Reverse<T>, words: &mut [u32], at: usize, writer: &mut Writer<'_>) {
        self.0.store(&value.0, words, at, writer);
    }

    #[inline]
    fn load(
        &self,
        value: &mut Reverse<T>,
        words: &[u32],
        at: usize,
        reader: &mut Reader<'_>,
    ) -> bool {
        self.0.load(&mut value.0, words, at, reader)
    }

    #[inline]
    fn build(&self, words: &[u32], at: usize, reader: &mut Reader<'_>) -> Reverse<T> {
        Reverse(self.0.build(words, at, reader))
    }

    fn visit(&self, value: &mut Reverse<T>, visit: &mut Visit<'_>) {
        self.0.visit(&mut value.0, visit);
    }

    fn heap_bytes(&self, value: &Reverse<T>) -> usize {
        self.0.heap_bytes(&value.0)
    }
}
