//! Predicting each change of a word from its last two, on the integer bits.
//!
//! A word's *slope* is its last delta, and its *curve* is the change of that slope. The *residual*
//! is the change of the curve: zero for steady motion and for free fall, small for most else. The
//! same residual takes the state one step forward or one step back, which is why a packed history
//! plays in both directions at the same cost. A word that did not change is not a step.
//!
//! The loops here have no branch and no table, so that they vectorize.

/// The symbol of a word that did not change.
pub(super) const UNCHANGED: u32 = 0;
/// Residual codes below this are their symbol minus one. Symbol `DIRECT + n` says that the code
/// follows in `n` nibbles.
pub(super) const DIRECT: u32 = 7;

/// The words in the narrowest SIMD register.
pub(super) const VECTOR_WORDS: usize = 4;

/// The state of some words.
pub(super) struct State<'a> {
    pub slopes: &'a mut [u32],
    pub curves: &'a mut [u32],
}

#[inline(always)]
const fn mask(condition: bool) -> u32 {
    (condition as u32).wrapping_neg()
}

#[inline(always)]
const fn select(mask: u32, yes: u32, no: u32) -> u32 {
    (yes & mask) | (no & !mask)
}

/// Interleaves positive and negative residuals, so that small ones get small codes.
#[inline(always)]
const fn to_code(residual: u32) -> u32 {
    (residual << 1) ^ (residual.cast_signed() >> 31).cast_unsigned()
}

#[inline(always)]
const fn from_code(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}

#[inline(always)]
pub(super) const fn symbol_of(code: u32) -> u32 {
    // The exponent of a float counts bits, which baseline SIMD has no instruction for. Clearing
    // the bit after each set one keeps the conversion from rounding up to the next power.
    let high = code >> 4;
    let exponent = (((high & !(high >> 1)).cast_signed() as f32).to_bits() >> 23).cast_signed();
    let extra_nibbles = ((exponent - 123) >> 2).cast_unsigned() & mask(high != 0);
    select(mask(high == 0 && code & 15 < DIRECT), code.wrapping_add(1), DIRECT + 1 + extra_nibbles)
}

/// Steps forward by `deltas`, which it zeroes, and writes each word's symbol and code.
#[inline(never)]
pub(super) fn encode(deltas: &mut [u32], state: State<'_>, symbols: &mut [u32], codes: &mut [u32]) {
    let state = state.slopes.iter_mut().zip(state.curves);
    let output = symbols.iter_mut().zip(codes);
    for ((delta, (slope, curve)), (symbol, code)) in deltas.iter_mut().zip(state).zip(output) {
        let changed = mask(*delta != 0);
        let new_curve = delta.wrapping_sub(*slope);
        *code = to_code(new_curve.wrapping_sub(*curve));
        *symbol = symbol_of(*code) & changed;
        *curve = select(changed, new_curve, *curve);
        *slope = select(changed, *delta, *slope);
        *delta = 0;
    }
}

/// Steps forward, and turns `codes` into deltas.
#[inline(never)]
pub(super) fn redo(state: State<'_>, symbols: &[u32], codes: &mut [u32]) {
    let state = state.slopes.iter_mut().zip(state.curves);
    for ((slope, curve), (symbol, code)) in state.zip(symbols.iter().zip(codes)) {
        let changed = mask(*symbol != UNCHANGED);
        *curve = curve.wrapping_add(from_code(*code) & changed);
        *slope = slope.wrapping_add(*curve & changed);
        *code = *slope & changed;
    }
}

/// Steps back, and turns `codes` into the deltas that were undone.
#[inline(never)]
pub(super) fn undo(state: State<'_>, symbols: &[u32], codes: &mut [u32]) {
    let state = state.slopes.iter_mut().zip(state.curves);
    for ((slope, curve), (symbol, code)) in state.zip(symbols.iter().zip(codes)) {
        let changed = mask(*symbol != UNCHANGED);
        let delta = *slope & changed;
        *slope = slope.wrapping_sub(*curve & changed);
        *curve = curve.wrapping_sub(from_code(*code) & changed);
        *code = delta;
    }
}

#[cfg(test)]
mod tests {
    use super::{DIRECT, symbol_of};

    #[test]
    fn a_symbol_counts_the_nibbles_of_its_code() {
        let edges = (3..32).flat_map(|bit| [(1 << bit) - 1, 1 << bit, (1 << bit) + 1]);
        for code in edges.chain([0x0fff_fff0, 0x7fff_ffff, u32::MAX]) {
            assert_eq!(symbol_of(code), DIRECT + code.ilog2() / 4 + 1, "{code:#x}");
        }
        assert!((0..DIRECT).all(|code| symbol_of(code) == code + 1));
    }
}
