//! How much of a table the frames of a history have needed.

/// No frame of any branch knows of an index from `len` on, so a budget can have the rest back. Only the
/// last *leap* in length is remembered, which is what a crowd makes.
///
/// ```text
/// frame    7    8    9     10          without the frames from 9 on, it is 110 again
/// length   100  110  9000  9010
/// ```
#[derive(Clone, Copy, Default)]
pub(crate) struct Settled {
    len: usize,
    /// The frame of that leap, and the length before it.
    leap: Option<(u64, usize)>,
}

impl Settled {
    /// No truncation lowers it, which a branch needs, as its frames are not in the line.
    pub const fn at(len: usize) -> Self {
        Self { len, leap: None }
    }

    /// The settled length, if `len` is a leap beyond it.
    pub const fn far_below(self, len: usize) -> Option<usize> {
        if len > self.len + self.len / 32 + 16 { Some(self.len) } else { None }
    }

    pub const fn commit(&mut self, frame: u64, len: usize) {
        if let Some(before) = self.far_below(len) {
            self.leap = Some((frame, before));
        }
        self.len = len;
    }

    /// Forgets the frames after `newest`, or all.
    pub fn truncate_after(&mut self, newest: Option<u64>) {
        if let Some((_, before)) = self.leap.take_if(|(frame, _)| Some(*frame) > newest) {
            self.len = before;
        }
    }
}
