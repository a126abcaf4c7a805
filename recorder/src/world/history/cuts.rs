//! Where a history was last cut short, for those who keep a copy of one of its frames.

/// Enough for the rollbacks between two frames of a kill-cam.
const REMEMBERED: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Cuts {
    count: u64,
    /// By the number of each recent cut, the last frame that it left.
    ends: [u64; REMEMBERED],
}

impl Cuts {
    pub const fn count(&self) -> u64 {
        self.count
    }

    /// Notes that the frames after `end` are gone.
    pub const fn add(&mut self, end: u64) {
        self.ends[self.count as usize % REMEMBERED] = end;
        self.count += 1;
    }

    /// Notes that no copy of any frame is right any more.
    pub const fn add_whole(&mut self) {
        self.add(0);
    }

    /// Whether `frame` and the next are known to have outlived the cuts after the first `count`.
    pub fn have_spared(&self, frame: u64, count: u64) -> bool {
        self.count.wrapping_sub(count) <= REMEMBERED as u64
            && (count..self.count).all(|cut| self.ends[cut as usize % REMEMBERED] > frame)
    }
}
