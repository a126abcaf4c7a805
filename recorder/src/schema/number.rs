//! Numbers, which are stored as their bits.

use core::fmt::Debug;

use super::{Codec, Difference, Feature, Layout, Mode, Next, Recordable, Schema, Sink, Source};

struct Bits;

trait Number: Copy + Debug {
    const BITS: u32;

    fn to_bits(self) -> u64;

    fn from_bits(bits: u64) -> Self;

    /// Whole numbers count things, so they go by steps.
    #[inline(always)]
    fn between(self, _next: Self, _fraction: f32) -> Self {
        self
    }
}

#[inline(always)]
fn read<N: Number>(stored: Source<'_>) -> u64 {
    let high = if N::BITS > 32 { stored.skip(1).word() } else { 0 };
    u64::from(stored.word()) | u64::from(high) << 32
}

#[inline(always)]
fn write<N: Number>(value: &mut N, new: N) -> bool {
    core::mem::replace(value, new).to_bits() != new.to_bits()
}

impl<N: Number> Codec<N> for Bits {
    #[inline(always)]
    fn width(&self) -> usize {
        N::BITS.div_ceil(32) as usize
    }

    #[inline(always)]
    fn bits(&self) -> u32 {
        N::BITS.min(32)
    }

    fn describe(&self, layout: &mut Layout) {
        layout.numbers(Codec::<N>::width(self));
    }

    #[inline(always)]
    fn has(&self, _: Feature<'_>, _: u8) -> bool {
        false
    }

    #[inline(always)]
    fn differs(&self, value: &N, stored: Source<'_>) -> u32 {
        let difference = value.to_bits() ^ read::<N>(stored);
        difference as u32 | (difference >> 32) as u32
    }

    #[inline(always)]
    fn store(&self, value: &N, sink: Sink<'_>) {
        sink.words[sink.lane] = value.to_bits() as u32;
        if N::BITS > 32 {
            sink.words[sink.lane + 1] = (value.to_bits() >> 32) as u32;
        }
    }

    #[inline(always)]
    fn load(&self, value: &mut N, stored: Source<'_>, _: Mode) -> bool {
        write(value, N::from_bits(read::<N>(stored)))
    }

    #[inline(always)]
    fn load_between(&self, value: &mut N, stored: Source<'_>, next: Next<'_>) -> bool {
        let from = N::from_bits(read::<N>(stored));
        let to = N::from_bits(read::<N>(next.source(stored)));
        write(value, from.between(to, next.fraction))
    }

    #[inline(always)]
    fn build(&self, stored: Source<'_>) -> Option<N> {
        Some(N::from_bits(read::<N>(stored)))
    }

    #[inline(always)]
    fn same(&self, a: &N, b: &N) -> bool {
        a.to_bits() == b.to_bits()
    }

    #[inline(always)]
    fn assign(&self, value: &mut N, from: &mut N, mode: Mode) -> bool {
        mode != Mode::Thaw && write(value, core::mem::replace(from, *value))
    }

    fn explain(&self, recorded: &N, repeated: &N) -> Option<Difference> {
        (!self.same(recorded, repeated)).then(|| Difference::debug(recorded, repeated))
    }
}

macro_rules! number {
    ($N:ty, $bits:expr, $to:expr, $from:expr $(, $between:item)?) => {
        impl Number for $N {
            const BITS: u32 = $bits;

            #[inline(always)]
            fn to_bits(self) -> u64 {
                $to(self)
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                $from(bits)
            }

            $($between)?
        }

        impl Recordable for $N {
            #[inline(always)]
            fn schema() -> impl Schema<Self> {
                Bits
            }
        }
    };
}

macro_rules! integers {
    ($($N:ty as $Unsigned:ty),*) => {$(
        number!($N, <$N>::BITS, |n: $N| n as $Unsigned as u64, |bits: u64| bits as $N);
    )*};
}

macro_rules! floats {
    ($($N:ty as $Unsigned:ty),*) => {$(
        number!(
            $N,
            <$Unsigned>::BITS,
            |n: $N| u64::from(<$N>::to_bits(n)),
            |bits: u64| <$N>::from_bits(bits as $Unsigned),
            #[inline(always)]
            fn between(self, next: Self, fraction: f32) -> Self {
                let span = next - self;
                // Resting keeps -0.0, and there is no way between infinities or NaNs.
                if span != 0.0 && span.is_finite() { self + span * <$N>::from(fraction) } else { self }
            }
        );
    )*};
}

integers!(u8 as u8, u16 as u16, u32 as u32, u64 as u64, usize as usize);
integers!(i8 as u8, i16 as u16, i32 as u32, i64 as u64, isize as usize);
floats!(f32 as u32, f64 as u64);
number!(bool, 1, u64::from, |bits: u64| bits != 0);
number!(char, 32, u64::from, |bits: u64| char::from_u32(bits as u32).unwrap_or_default());
