/// A type that `#[record(tolerance = ..)]` works on: numbers, and arrays, tuples, options and
/// glam types of them.
#[diagnostic::on_unimplemented(
    message = "a tolerance needs numbers, and `{Self}` is not known to be made of them",
    label = "cannot have a tolerance",
    note = "put the tolerance on the fields inside this type, or use `#[record(compare = ..)]`",
    note = "for a glam type, enable the feature of `recorder` for its version, such as `glam-034`"
)]
pub trait Tolerant {
    /// Whether no number in `self` is further than `tolerance` from its counterpart in `other`.
    fn is_within(&self, other: &Self, tolerance: f64) -> bool;
}

macro_rules! numbers {
    ($($N:ty),* => |$a:ident, $b:ident, $tolerance:ident| $is_within:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl Tolerant for $N {
            #[inline]
            fn is_within(&self, other: &Self, $tolerance: f64) -> bool {
                let ($a, $b) = (*self, *other);
                $is_within
            }
        }
    )*};
}

numbers!(f32 => |a, b, limit| a.to_bits() == b.to_bits() || f64::from((a - b).abs()) <= limit);
numbers!(f64 => |a, b, limit| a.to_bits() == b.to_bits() || (a - b).abs() <= limit);
numbers!(
    u8, u16, u32, u64, usize, i8, i16, i32, i64, isize
    => |a, b, limit| a == b || a.abs_diff(b) as f64 <= limit
);

#[diagnostic::do_not_recommend]
impl<E: Tolerant, const N: usize> Tolerant for [E; N] {
    #[inline]
    fn is_within(&self, other: &Self, tolerance: f64) -> bool {
        self.iter().zip(other).all(|(a, b)| a.is_within(b, tolerance))
    }
}

#[diagnostic::do_not_recommend]
impl<E: Tolerant> Tolerant for Option<E> {
    fn is_within(&self, other: &Self, tolerance: f64) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.is_within(b, tolerance),
            _ => self.is_none() && other.is_none(),
        }
    }
}

macro_rules! tuples {
    ($(($($E:ident $i:tt),*))*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($E: Tolerant),*> Tolerant for ($($E,)*) {
            fn is_within(&self, other: &Self, tolerance: f64) -> bool {
                $(self.$i.is_within(&other.$i, tolerance))&&*
            }
        }
    )*};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));
