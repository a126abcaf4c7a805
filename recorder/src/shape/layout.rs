//! Where the parts of a value go in its row. Positions and sizes are in bits.
//!
//! Parts follow one another in the order of their declaration. One that does not fit in what is
//! left of a word starts the next, and one that is longer than a word takes whole words. The
//! variants of an enum all start after its tag, and so share their bits.
//!
//! ```text
//! struct { a: u8, b: bool, c: f32, d: Option<u8>, e: String }
//!
//! word 0                word 1   word 2                       words 3 and 4
//! | a | b | (zero)    | c      | d's tag | d's u8 | (zero)  | e's list in the heap |
//! ```
//!
//! Invariant: bits that no part of the value uses are zero. So equal numbers make equal words.

pub const WORD: usize = u32::BITS as usize;

/// The bits that tell `variants` variants apart.
pub const fn tag_bits(variants: usize) -> usize {
    variants.next_power_of_two().trailing_zeros() as usize
}

pub const fn words(bits: usize) -> usize {
    bits.div_ceil(WORD)
}

/// The words of the row of a value of `bits` bits.
pub const fn row_words(bits: usize) -> usize {
    crate::cells::row_width(words(bits))
}

/// The position of each field of each variant, given their sizes, and then the size of the whole.
#[must_use]
pub const fn positions<const LEN: usize>(variants: &[&[usize]]) -> [usize; LEN] {
    let (mut positions, mut count, mut variant) = ([0; LEN], 0, 0);
    let mut longest = 0;
    while variant < variants.len() {
        let (mut end, mut field) = (tag_bits(variants.len()), 0);
        while field < variants[variant].len() {
            let bits = variants[variant][field];
            positions[count] = if end % WORD + bits > WORD { words(end) * WORD } else { end };
            end = positions[count] + bits;
            (count, field) = (count + 1, field + 1);
        }
        longest = if end > longest { end } else { longest };
        variant += 1;
    }
    positions[count] = if longest > WORD { words(longest) * WORD } else { longest };
    positions
}

/// How many elements of `bits` bits share a word.
pub const fn per_word(bits: usize) -> usize {
    if bits == 0 || bits > WORD { 1 } else { WORD / bits }
}

/// The bits that an element of `bits` bits takes in a list. They are whole bytes, so that an edit can
/// put an element between two others.
#[inline]
pub const fn list_bits(bits: usize) -> usize {
    match bits {
        0 => 0,
        1..=8 => 8,
        9..=16 => 16,
        _ => words(bits) * WORD,
    }
}

/// The position of an element of an array, from that of the first.
#[inline]
pub const fn element(bits: usize, index: usize) -> usize {
    if bits == 0 || bits >= WORD {
        return index * bits;
    }
    index / (WORD / bits) * WORD + index % (WORD / bits) * bits
}

/// The size of `len` elements.
#[inline]
pub const fn elements(bits: usize, len: usize) -> usize {
    let end = if len == 0 { 0 } else { element(bits, len - 1) + bits };
    if end > WORD { words(end) * WORD } else { end }
}

/// Reads a part of 1 to 32 bits.
#[inline]
#[must_use]
pub const fn read(words: &[u32], at: usize, bits: usize) -> u32 {
    words[at / WORD] >> (at % WORD) & u32::MAX >> (WORD - bits)
}

/// Writes a part of 1 to 32 bits.
#[inline]
pub const fn write(words: &mut [u32], at: usize, bits: usize, value: u32) {
    let mask = u32::MAX >> (WORD - bits) << (at % WORD);
    words[at / WORD] = words[at / WORD] & !mask | value << (at % WORD);
}

/// Reads a part of 1 to 64 bits.
pub fn read_long(words: &[u32], at: usize, bits: usize) -> u64 {
    if bits <= WORD {
        return read(words, at, bits).into();
    }
    u64::from(words[at / WORD]) | u64::from(words[at / WORD + 1]) << WORD
}

/// Whether two rows differ in a part of any size.
#[inline]
pub fn differ(a: &[u32], b: &[u32], at: usize, bits: usize) -> bool {
    match bits {
        0 => false,
        1..=WORD => read(a, at, bits) != read(b, at, bits),
        _ => {
            let pairs = a[at / WORD..][..bits / WORD].iter().zip(&b[at / WORD..][..bits / WORD]);
            pairs.fold(0, |differences, (a, b)| differences | (a ^ b)) != 0
        }
    }
}

/// Copies a part of any size.
#[inline]
pub fn copy((from, start): (&[u32], usize), (to, at): (&mut [u32], usize), bits: usize) {
    match bits {
        0 => {}
        1..=WORD => write(to, at, bits, read(from, start, bits)),
        _ => to[at / WORD..][..bits / WORD].copy_from_slice(&from[start / WORD..][..bits / WORD]),
    }
}

/// Zeroes a part of any size.
#[inline]
pub fn clear(words: &mut [u32], at: usize, bits: usize) {
    match bits {
        0 => {}
        1..=WORD => write(words, at, bits, 0),
        _ => words[at / WORD..][..bits / WORD].fill(0),
    }
}
