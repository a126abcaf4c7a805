//! How long a table was when a frame was last recorded.

/// No log, file or branch knows of an index beyond that, so a budget can have the rest back.
#[derive(Clone, Copy, Default)]
pub(crate) struct Settled {
    len: usize,
    before: usize,
}

impl Settled {
    pub const fn at(len: usize) -> Self {
        Self { len, before: len }
    }

    pub const fn len(self) -> usize {
        self.len
    }

    pub const fn commit(&mut self, len: usize) {
        *self = Self { len, before: self.len };
    }

    /// Takes back the last commit, which nobody else has seen.
    pub const fn undo(&mut self) {
        self.len = self.before;
    }
}
