use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Bound, RangeBounds, RangeInclusive};

use crate::branch::{BranchEdit, Shelf};
use crate::buffer::Buffer;
use crate::error::Error;
use crate::memory::Footprint;

/// Appending starts a new run once the last one has this many records.
const RUN_LEN: usize = 4096;
/// Inserting into the middle of a run splits it above this length, to bound what has to shift.
const SPLIT_LEN: usize = 256;

/// A sparse map from frame to value, in which a value stays in force until the next one.
///
/// Use it for anything that changes now and then and is looked up by frame. To record a whole
/// value field by field, use a [`Recorder`](crate::Recorder).
///
/// ```
/// use recorder::FrameRecordContainer;
///
/// let mut states = FrameRecordContainer::new();
/// states.set(10, "idle");
/// states.set(50, "jump");
/// assert_eq!(states.get(9), None);
/// assert_eq!(states.get(49), Some(&"idle"));
///
/// states.discard_before(30);
/// assert_eq!(states.get(30), Some(&"idle"));
/// ```
#[derive(Clone)]
pub struct FrameRecordContainer<T> {
    // The map holds sorted runs, not single records: it stays a node or two, so a lookup is one
    // binary search and sliding does not allocate. No run is empty. A run's key is at most its
    // first frame, and above every frame of the run before. Only the first run's key can be less
    // than its first frame.
    runs: BTreeMap<u64, Run<T>>,
    /// An emptied run, kept for its memory.
    spare: Run<T>,
    run_len: usize,
    len: usize,
    futures: Shelf<Vec<(u64, T)>>,
}

#[derive(Clone)]
struct Run<T> {
    frames: VecDeque<u64>,
    values: VecDeque<T>,
}

impl<T> Run<T> {
    const fn new() -> Self {
        Self { frames: VecDeque::new(), values: VecDeque::new() }
    }

    /// The number of records at or before `frame`.
    #[inline]
    fn count_through(&self, frame: u64) -> usize {
        self.frames.partition_point(|&recorded| recorded <= frame)
    }

    fn count_before(&self, frame: u64) -> usize {
        self.frames.partition_point(|&recorded| recorded < frame)
    }

    fn bytes(&self) -> usize {
        self.frames.bytes() + self.values.bytes()
    }

    fn clear(&mut self) {
        self.frames.clear();
        self.values.clear();
    }
}

impl<T> FrameRecordContainer<T> {
    /// An empty container.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            runs: BTreeMap::new(),
            spare: Run::new(),
            run_len: RUN_LEN,
            len: 0,
            futures: Shelf::new(),
        }
    }

    /// The number of records.
    #[must_use]
    pub const fn len(&self) -> usize {
        self.len
    }

    /// Whether there is no record.
    #[must_use]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Records `value` at `frame`, and returns the record that was at exactly that frame.
    ///
    /// Frames may come in any order; ascending is fastest.
    pub fn set(&mut self, frame: u64, value: T) -> Option<T> {
        let appends = self.last().is_none_or(|(last, _)| frame > last);
        if !appends {
            return self.insert(frame, value);
        }
        if self.runs.last_key_value().is_none_or(|(_, run)| run.frames.len() >= self.run_len) {
            self.runs.insert(frame, core::mem::replace(&mut self.spare, Run::new()));
        }
        let run = self.runs.values_mut().next_back()?;
        run.frames.make_room(1);
        run.values.make_room(1);
        run.frames.push_back(frame);
        run.values.push_back(value);
        self.len += 1;
        None
    }

    fn insert(&mut self, frame: u64, value: T) -> Option<T> {
        if self.runs.first_key_value().is_some_and(|(&key, _)| frame < key) {
            let (_, run) = self.runs.pop_first()?;
            self.runs.insert(frame, run);
        }
        let (_, run) = self.runs.range_mut(..=frame).next_back()?;
        let at = run.count_before(frame);
        if run.frames.get(at) == Some(&frame) {
            return Some(core::mem::replace(&mut run.values[at], value));
        }
        run.frames.insert(at, frame);
        run.values.insert(at, value);
        self.len += 1;
        if run.frames.len() > SPLIT_LEN {
            let half = run.frames.len() / 2;
            let upper =
                Run { frames: run.frames.split_off(half), values: run.values.split_off(half) };
            self.runs.insert(upper.frames[0], upper);
        }
        None
    }

    /// The value in force at `frame`: the latest one at or before it. Takes O(log n).
    #[inline]
    #[must_use]
    pub fn get(&self, frame: u64) -> Option<&T> {
        let run = self.run_at(frame)?;
        run.values.get(run.count_through(frame).checked_sub(1)?)
    }

    /// Like [`get`](Self::get), with the frame at which the value was set.
    #[must_use]
    pub fn get_record(&self, frame: u64) -> Option<(u64, &T)> {
        let run = self.run_at(frame)?;
        let at = run.count_through(frame).checked_sub(1)?;
        Some((run.frames[at], &run.values[at]))
    }

    #[inline]
    fn run_at(&self, frame: u64) -> Option<&Run<T>> {
        match self.runs.last_key_value()? {
            (&key, run) if key <= frame => Some(run),
            _ => self.runs.range(..=frame).next_back().map(|(_, run)| run),
        }
    }

    /// The earliest record.
    #[must_use]
    pub fn first(&self) -> Option<(u64, &T)> {
        let (_, run) = self.runs.first_key_value()?;
        Some((*run.frames.front()?, run.values.front()?))
    }

    /// The latest record.
    #[must_use]
    pub fn last(&self) -> Option<(u64, &T)> {
        let (_, run) = self.runs.last_key_value()?;
        Some((*run.frames.back()?, run.values.back()?))
    }

    pub(crate) fn last_mut(&mut self) -> Option<&mut T> {
        self.runs.values_mut().next_back()?.values.back_mut()
    }

    /// The records that were set within `frames`, in order. A reversed range is empty.
    pub fn range(
        &self,
        frames: impl RangeBounds<u64>,
    ) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        inclusive(&frames).into_iter().flat_map(move |(start, end)| {
            let key = self.runs.range(..=start).next_back().map_or(start, |(&key, _)| key);
            self.runs.range(key..=end).flat_map(move |(_, run)| {
                (run.count_before(start)..run.count_through(end))
                    .map(|at| (run.frames[at], &run.values[at]))
            })
        })
    }

    /// All records, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &T)> {
        self.runs.values().flat_map(|run| run.frames.iter().copied().zip(&run.values))
    }

    /// Removes every record later than `frame`.
    pub fn truncate_after(&mut self, frame: u64) {
        self.take_after(frame, |_| ());
    }

    /// Does what a [`Timeline`](crate::Timeline::branch) is asked to. No other method sees the records
    /// that are set aside, but for `clear`.
    pub fn branch(&mut self, edit: BranchEdit) {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let mut later = Vec::new();
                self.take_after(frame, |record| later.push(record));
                later.shrink_to_fit();
                if let bytes @ 1.. = later.bytes() {
                    self.futures.put(branch, later, bytes);
                }
            }
            BranchEdit::Rejoin { branch, .. } => {
                let later = self.futures.take(branch);
                self.extend(later.into_iter().flatten().rev());
            }
            BranchEdit::Drop { branch } => _ = self.futures.take(branch),
        }
    }

    /// Calls `take` with each record that is later than `frame`, last first.
    fn take_after(&mut self, frame: u64, mut take: impl FnMut((u64, T))) {
        while let Some(mut last) = self.runs.last_entry() {
            let run = last.get_mut();
            let keep = run.count_through(frame);
            self.len -= run.frames.len() - keep;
            run.frames.drain(keep..).zip(run.values.drain(keep..)).rev().for_each(&mut take);
            if keep > 0 {
                return;
            }
            self.spare = last.remove();
        }
    }

    /// Removes the records that no frame from `frame` on can see. The value in force at `frame`
    /// stays, under the frame at which it was set.
    pub fn discard_before(&mut self, frame: u64) {
        let Some((in_force, _)) = self.get_record(frame) else { return };
        while let Some(mut first) = self.runs.first_entry() {
            let run = first.get_mut();
            let dropped = run.count_before(in_force);
            self.len -= dropped;
            run.frames.drain(..dropped);
            run.values.drain(..dropped);
            if !run.frames.is_empty() {
                return;
            }
            self.spare = first.remove();
        }
    }

    /// Removes every record.
    pub fn clear(&mut self) {
        while let Some((_, mut run)) = self.runs.pop_last() {
            run.clear();
            self.spare = run;
        }
        self.len = 0;
        self.futures.clear();
    }

    /// Keeps up to `len` appended records in one run, which then slides without allocating.
    pub(crate) fn slide_over(&mut self, len: usize) {
        self.run_len = len.max(RUN_LEN);
    }

    /// Makes room for `len` records in the last run.
    pub(crate) fn hold(&mut self, len: usize) {
        if self.runs.is_empty() {
            // An emptied map keeps its root node, so the first record will find one.
            self.runs.insert(0, Run::new());
            self.runs.pop_first();
        }
        let run = self.runs.values_mut().next_back().unwrap_or(&mut self.spare);
        run.frames.hold(len);
        run.values.hold(len);
    }

    pub(crate) fn footprint(&self) -> Footprint {
        let bytes = self.spare.bytes() + self.runs.values().map(Run::bytes).sum::<usize>();
        // A node of the map has room for eleven entries, and the root outlives them.
        let nodes = self.runs.len().max(bytes.min(1)).div_ceil(8) * 11 * size_of::<(u64, Run<T>)>();
        let capacity = bytes / (size_of::<u64>() + size_of::<T>());
        Footprint::fixed(nodes)
            + Footprint::shared(bytes, capacity, 0, self.len)
            + self.futures.footprint()
    }
}

/// The first and last frame of `frames`, unless it is empty.
pub(crate) fn inclusive(frames: &impl RangeBounds<u64>) -> Option<(u64, u64)> {
    let start = match frames.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.checked_add(1)?,
        Bound::Unbounded => 0,
    };
    let end = match frames.end_bound() {
        Bound::Included(&end) => end,
        Bound::Excluded(&end) => end.checked_sub(1)?,
        Bound::Unbounded => u64::MAX,
    };
    (start <= end).then_some((start, end))
}

impl<T> Default for FrameRecordContainer<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: fmt::Debug> fmt::Debug for FrameRecordContainer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

impl<T: PartialEq> PartialEq for FrameRecordContainer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Eq> Eq for FrameRecordContainer<T> {}

impl<T> Extend<(u64, T)> for FrameRecordContainer<T> {
    fn extend<I: IntoIterator<Item = (u64, T)>>(&mut self, records: I) {
        for (frame, value) in records {
            self.set(frame, value);
        }
    }
}

impl<T> FromIterator<(u64, T)> for FrameRecordContainer<T> {
    fn from_iter<I: IntoIterator<Item = (u64, T)>>(records: I) -> Self {
        let mut container = Self::new();
        container.extend(records);
        container
    }
}

/// The first and last of `frames`, which must be in `range`. An open end is that of `range`.
pub(crate) fn span_within(
    range: Option<RangeInclusive<u64>>,
    frames: &impl RangeBounds<u64>,
) -> Result<(u64, u64), Error> {
    let range = range.ok_or(Error::NothingRecorded)?;
    let (start, end) = inclusive(frames).ok_or(Error::EmptySpan)?;
    let first = if frames.start_bound() == Bound::Unbounded { *range.start() } else { start };
    let last = if frames.end_bound() == Bound::Unbounded { *range.end() } else { end };
    Error::check_frame(first, Some(range.clone()))?;
    Error::check_frame(last, Some(range.clone()))?;
    Ok((first, last))
}
