//! The words of a moment between two frames.

use super::layout::{self, WORD};
use super::shapes::{Kind, Rule, Shapes, Variant};
use crate::bits::ones;
use crate::index::ShapeId;

/// Blends up to 64 rows at once, so that they share the walk through their shape.
pub(crate) struct Blending<'a> {
    pub shapes: &'a Shapes,
    pub width: usize,
    pub fraction: f32,
    /// The rows of the later frame.
    pub later: &'a [u32],
    /// The rows of the earlier frame, whose floats are moved towards `later`.
    pub shown: &'a mut [u32],
    /// The rows of the earlier frame again. A blend of the game's own needs values, and so has to
    /// wait for the schema. Its parts get the later frame's words here.
    pub targets: &'a mut [u32],
}

macro_rules! between {
    ($from:expr, $to:expr, $fraction:expr) => {{
        let (from, span) = ($from, $to - $from);
        // Resting keeps -0.0, and there is no way between infinities or NaNs.
        if span != 0.0 && span.is_finite() { from + span * $fraction } else { from }
    }};
}

impl Blending<'_> {
    /// Blends the part at `at` of the rows in the mask `rows`.
    pub fn blend(&mut self, shape: ShapeId, at: usize, rows: u64) {
        let (shape, width) = (&self.shapes[shape], self.width);
        match &shape.kind {
            _ if !shape.blends || rows == 0 => {}
            Kind::Number(_) if shape.bits == WORD => {
                for lane in ones(rows).map(|row| row * width + at / WORD) {
                    let [from, to] = [self.shown[lane], self.later[lane]].map(f32::from_bits);
                    self.shown[lane] = between!(from, to, self.fraction).to_bits();
                }
            }
            Kind::Number(_) => {
                for at in ones(rows).map(|row| row * width * WORD + at) {
                    let read = |words| f64::from_bits(layout::read_long(words, at, shape.bits));
                    let (from, to) = (read(self.shown), read(self.later));
                    let bits = between!(from, to, f64::from(self.fraction)).to_bits();
                    self.shown[at / WORD] = bits as u32;
                    self.shown[at / WORD + 1] = (bits >> WORD) as u32;
                }
            }
            Kind::Variants(variants) => {
                for (tag, variant) in variants.iter().enumerate() {
                    let rows = self.rows_in_variant(variants, tag, at, rows);
                    for field in &variant.fields {
                        self.blend(field.shape, at + field.at, rows);
                    }
                }
            }
            &Kind::Array { element, len } => {
                for index in 0..len {
                    let at = at + layout::element(self.shapes[element].bits, index);
                    self.blend(element, at, rows);
                }
            }
            Kind::Ruled(Rule::Blend, _) => {
                for at in ones(rows).map(|row| row * width * WORD + at) {
                    layout::copy((self.later, at), (self.targets, at), shape.bits);
                }
            }
            Kind::Ruled(_, inner) => self.blend(*inner, at, rows),
            Kind::List { .. } | Kind::Opaque(_) | Kind::Skipped(_) => {}
        }
    }

    /// Those of `rows` that are the variant `tag` in both frames.
    fn rows_in_variant(&self, variants: &[Variant], tag: usize, at: usize, rows: u64) -> u64 {
        if variants.len() == 1 {
            return rows;
        }
        let stays = |row: &usize| {
            let at = row * self.width * WORD + at;
            [self.shown, self.later].iter().all(|words| Variant::tag(variants, words, at) == tag)
        };
        ones(rows).filter(stays).fold(0, |mask, row| mask | 1 << row)
    }
}
