//! How a row is cut up for a log.
//!
//! A log works on *cells* of at most 32 words. Most rows are one cell. A wider one, such as that of
//! a large array, is many, so that a change costs only the cells that it touches.

/// The widest row that is one cell. A mask of its lanes is a `u32`.
pub(crate) const MOST_LANES: usize = u32::BITS as usize;

/// The width of the cells of a wider row.
pub(crate) const SMALL_CELL: usize = 8;

/// The width of a row that has room for `words` words, and is made of whole cells.
pub(crate) const fn row_width(words: usize) -> usize {
    words.next_multiple_of(if words > MOST_LANES { SMALL_CELL } else { 1 })
}

pub(crate) const fn cell_width(row_width: usize) -> usize {
    if row_width > MOST_LANES { SMALL_CELL } else { row_width }
}
