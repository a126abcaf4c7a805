//! The words of a moment between two frames.

use alloc::vec::Vec;

use super::layout::{self, WORD};
use super::shapes::{Kind, Rule, Shapes, Variant};
use crate::bits::{MASK_LEN, ones, runs};
use crate::buffer::{Buffer, lengthen};
use crate::index::ShapeId;
use crate::simd::vectorized;

/// Blends up to 64 rows at once.
///
/// Most floats are an `f32` in the same lane of every row, and are blended as whole vectors. The
/// others are found by a walk through the shape, which the rows share.
#[derive(Default)]
pub(crate) struct Blender {
    /// For some rows, all bits set in the lanes that always have an `f32` to blend.
    float_lanes: Vec<u32>,
    /// Whether the walk has anything to do, and whether that includes a blend of the game's own.
    needs_walk: bool,
    has_own_blend: bool,
    /// The rows of the earlier frame, with their floats moved towards the later.
    shown: Vec<u32>,
    /// The rows of the earlier frame again. A blend of the game's own needs values, and so has to
    /// wait for the schema. Its parts get the later frame's words here.
    targets: Vec<u32>,
}

macro_rules! between {
    ($from:expr, $to:expr, $fraction:expr) => {{
        let (from, span) = ($from, $to - $from);
        // Resting keeps -0.0, and there is no way between infinities or NaNs.
        if (span != 0.0) & span.is_finite() { from + span * $fraction } else { from }
    }};
}

impl Blender {
    /// Makes room for `rows` rows.
    pub fn grow(&mut self, shapes: &Shapes, root: ShapeId, rows: usize) {
        let width = layout::row_words(shapes[root].bits);
        let (known, len) = (self.shown.len(), rows.min(MASK_LEN) * width);
        if len > known {
            lengthen(&mut self.float_lanes, len, 0);
            (known..len).step_by(width).for_each(|row| self.survey(shapes, root, row * WORD));
            self.has_own_blend = shapes.kinds().any(|it| matches!(it, Kind::Ruled(Rule::Blend, _)));
            self.shown.hold(len);
            self.shown.resize(len, 0);
            lengthen(&mut self.targets, if self.has_own_blend { len } else { 0 }, 0);
        }
    }

    fn survey(&mut self, shapes: &Shapes, shape: ShapeId, at: usize) {
        match &shapes[shape].kind {
            _ if !shapes[shape].blends => {}
            Kind::Number(_) if shapes[shape].bits == WORD => self.float_lanes[at / WORD] = u32::MAX,
            Kind::Variants(variants) if variants.len() == 1 => {
                variants[0].fields.iter().for_each(|it| self.survey(shapes, it.shape, at + it.at));
            }
            &Kind::Array { element, len } => {
                for index in 0..len {
                    self.survey(shapes, element, at + layout::element(shapes[element].bits, index));
                }
            }
            Kind::Ruled(rule, inner) if *rule != Rule::Blend => self.survey(shapes, *inner, at),
            _ => self.needs_walk = true,
        }
    }

    /// Blends the rows in the mask `rows`, and returns them and their targets. The others have any
    /// words.
    pub fn blend(
        &mut self,
        (shapes, root): (&Shapes, ShapeId),
        [earlier, later]: [&[u32]; 2],
        rows: u64,
        fraction: f32,
    ) -> (&[u32], &[u32]) {
        let width = layout::row_words(shapes[root].bits);
        for words in runs(rows).map(|run| run.start * width..run.end * width) {
            let frames = [&earlier[words.clone()], &later[words.clone()]];
            let shown = &mut self.shown[words.clone()];
            vectorized!(blend_lanes(shown, &self.float_lanes, frames, fraction));
            if self.has_own_blend {
                self.targets[words.clone()].copy_from_slice(&earlier[words]);
            }
        }
        if self.needs_walk {
            Walk { blender: self, shapes, width, fraction, later }.blend(root, 0, rows);
        }
        (&self.shown[..earlier.len()], &self.targets)
    }

    pub fn bytes(&self) -> usize {
        self.float_lanes.bytes() + self.shown.bytes() + self.targets.bytes()
    }
}

#[inline(always)]
fn blend_lanes(shown: &mut [u32], float_lanes: &[u32], [from, to]: [&[u32]; 2], fraction: f32) {
    for ((shown, is_float), (&from, &to)) in
        shown.iter_mut().zip(float_lanes).zip(from.iter().zip(to))
    {
        let blend = between!(f32::from_bits(from), f32::from_bits(to), fraction).to_bits();
        *shown = blend & is_float | from & !is_float;
    }
}

struct Walk<'a> {
    blender: &'a mut Blender,
    shapes: &'a Shapes,
    width: usize,
    fraction: f32,
    later: &'a [u32],
}

impl Walk<'_> {
    /// Blends the part at `at` of the rows in the mask `rows`.
    fn blend(&mut self, shape: ShapeId, at: usize, rows: u64) {
        let (shape, width, later) = (&self.shapes[shape], self.width, self.later);
        let Blender { float_lanes, shown, targets, .. } = &mut *self.blender;
        let positions = || ones(rows).map(|row| row * width * WORD + at);
        match &shape.kind {
            _ if !shape.blends || rows == 0 => {}
            Kind::Number(_) if float_lanes[at / WORD] != 0 => {}
            Kind::Number(_) if shape.bits == WORD => {
                for lane in positions().map(|at| at / WORD) {
                    let [from, to] = [shown[lane], later[lane]].map(f32::from_bits);
                    shown[lane] = between!(from, to, self.fraction).to_bits();
                }
            }
            Kind::Number(_) => {
                for at in positions() {
                    let read = |words| f64::from_bits(layout::read_long(words, at, shape.bits));
                    let bits =
                        between!(read(shown), read(later), f64::from(self.fraction)).to_bits();
                    (shown[at / WORD], shown[at / WORD + 1]) = (bits as u32, (bits >> WORD) as u32);
                }
            }
            Kind::Variants(variants) => {
                for (tag, variant) in variants.iter().enumerate() {
                    let rows = self.rows_in_variant(variants, tag, at, rows);
                    variant.fields.iter().for_each(|it| self.blend(it.shape, at + it.at, rows));
                }
            }
            &Kind::Array { element, len } => {
                for index in 0..len {
                    let at = at + layout::element(self.shapes[element].bits, index);
                    self.blend(element, at, rows);
                }
            }
            // A quaternion is the common case, and deserves a copy without a call.
            Kind::Ruled(Rule::Blend, _) if shape.bits == 4 * WORD => {
                positions().for_each(|at| layout::copy((later, at), (targets, at), 4 * WORD));
            }
            Kind::Ruled(Rule::Blend, _) => {
                positions().for_each(|at| layout::copy((later, at), (targets, at), shape.bits));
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
            [&self.blender.shown, self.later].iter().all(|it| Variant::tag(variants, it, at) == tag)
        };
        ones(rows).filter(stays).fold(0, |mask, row| mask | 1 << row)
    }
}
