/// The way that time runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Towards later frames.
    Forward,
    /// Towards earlier frames.
    Backward,
}

impl Direction {
    pub(crate) const fn of_move(from: u64, to: u64) -> Self {
        if to < from { Self::Backward } else { Self::Forward }
    }
}
