//! From one kind of number to another, where that loses nothing.

use alloc::format;
use alloc::string::String;

use crate::format::error::{Error, Result};
use crate::shape::Number;
use crate::shape::layout::{self, WORD};

/// A kind of number, and its bits.
pub(super) type NumberType = (Number, usize);

#[derive(Clone, Copy)]
pub(super) enum Value {
    Bool(bool),
    Char(char),
    Integer(i128),
    Float(f64),
}

pub(super) fn name((number, bits): NumberType) -> String {
    match number {
        Number::Bool => "bool".into(),
        Number::Char => "char".into(),
        Number::Unsigned => format!("u{bits}"),
        Number::Signed => format!("i{bits}"),
        Number::Float => format!("f{bits}"),
    }
}

/// Whether some values of one kind are values of the other.
pub(super) fn are_related(a: Number, b: Number) -> bool {
    a == b || ![a, b].iter().any(|it| matches!(it, Number::Bool | Number::Char))
}

impl Value {
    pub fn read((number, bits): NumberType, (words, at): (&[u32], usize)) -> Result<Self> {
        let raw = layout::read_long(words, at, bits);
        Ok(match number {
            Number::Bool => Self::Bool(raw != 0),
            Number::Char => Self::Char(
                char::from_u32(raw as u32).ok_or(Error::Corrupt("a char is not Unicode"))?,
            ),
            Number::Unsigned => Self::Integer(raw.into()),
            Number::Signed => {
                Self::Integer(((raw << (64 - bits)).cast_signed() >> (64 - bits)).into())
            }
            Number::Float if bits == WORD => Self::Float(f32::from_bits(raw as u32).into()),
            Number::Float => Self::Float(f64::from_bits(raw)),
        })
    }

    pub fn write(self, ty @ (_, bits): NumberType, (words, at): (&mut [u32], usize)) -> Result {
        let raw = self.to_bits(ty).ok_or_else(|| {
            let value = match self {
                Self::Bool(it) => format!("{it}"),
                Self::Char(it) => format!("{it:?}"),
                Self::Integer(it) => format!("{it}"),
                Self::Float(it) => format!("{it:?}"),
            };
            let ty = name(ty);
            Error::incompatible(format!("the saved value {value} is no `{ty}`; add `migrate = ..`"))
        })?;
        layout::copy((&[raw as u32, (raw >> WORD) as u32], 0), (words, at), bits);
        Ok(())
    }

    fn to_bits(self, ty @ (number, bits): NumberType) -> Option<u64> {
        let within = |value: i128, least: i128| (least..least + (1 << bits)).contains(&value);
        match (self, number) {
            (Self::Bool(it), Number::Bool) => Some(it.into()),
            (Self::Char(it), Number::Char) => Some(it.into()),
            (Self::Integer(it), Number::Unsigned) => within(it, 0).then_some(it as u64),
            (Self::Integer(it), Number::Signed) => {
                within(it, -(1 << (bits - 1))).then_some(it as u64)
            }
            (Self::Integer(it), Number::Float) if it as f64 as i128 == it => {
                Self::Float(it as f64).to_bits(ty)
            }
            (Self::Float(it), Number::Float) if bits == WORD => {
                (it.is_nan() || f64::from(it as f32) == it).then(|| (it as f32).to_bits().into())
            }
            (Self::Float(it), Number::Float) => Some(it.to_bits()),
            (Self::Float(it), Number::Unsigned | Number::Signed) if it as i128 as f64 == it => {
                Self::Integer(it as i128).to_bits(ty)
            }
            _ => None,
        }
    }
}
