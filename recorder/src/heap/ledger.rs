//! The bookkeeping of one pool: which entries are in use, and until when.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::words::SizeClass;
use crate::branch::{BranchEdit, Shelf};
use crate::buffer::{Buffer, Room, append, lengthen};
use crate::frame_log::FrameLog;
use crate::memory::Footprint;

/// The lane of a row that an entry belongs to, directly or through lists.
#[derive(Clone, Copy)]
pub(crate) struct Owner(u32);

impl Owner {
    /// Set in that of a free entry.
    const FORMER: u32 = 1 << 31;

    #[inline]
    pub const fn new(lane: usize, is_nested: bool) -> Self {
        Self(2 * lane as u32 + is_nested as u32)
    }

    pub const fn lane(self) -> usize {
        self.index() / 2
    }

    pub const fn is_nested(self) -> bool {
        self.0 % 2 == 1
    }

    const fn index(self) -> usize {
        (self.0 & !Self::FORMER) as usize
    }
}

/// An entry comes with one frame, and goes with a later one:
///
/// ```text
/// frames     . . . 3 4 5 6 7 . . .
/// entry            [-------)          came in 3, went in 7
/// ```
///
/// It is freed by a truncation before 3, or once the history starts at 7. Entries are numbered
/// from 1, so that the word 0 names none.
pub(super) struct Ledger {
    entries: Vec<Entry>,
    /// The first of each chain of free entries. Those that keep a large list are chained by its class, and
    /// the others by their owner, whose values tend to have the same size.
    free_by_owner: Vec<u32>,
    free_by_class: Vec<u32>,
    swaps: FrameLog<Swap>,
    /// What came in those counts as `Older`, and stays until its branch is dropped.
    futures: Shelf<Vec<(u64, Swap)>>,
    /// The number of swaps at the back of the log in which nothing has gone yet.
    unpaired: usize,
    /// By [`Age`]: the entries of the newest frame, and those that only older ones have.
    tallies: [Tally; 2],
    /// The memory that free entries keep for reuse.
    recycled: usize,
    /// The memory that several entries can point to, by its address. Few pools have any.
    shares: Option<Box<HashMap<usize, Share>>>,
}

/// It serves the newest frame if one of that frame's entries points to it.
#[derive(Default)]
struct Share {
    bytes: usize,
    /// The entries that point to it, by [`Age`].
    entries: [u32; 2],
}

#[derive(Clone, Copy)]
enum Age {
    Newest,
    Older,
}

struct Entry {
    /// The memory behind it, or the address of a [`Share`]. No size is as large as an address.
    bytes: usize,
    owner: Owner,
    /// While free, the next of its chain. In use, its [mark](Ledger::mark).
    link: u32,
}

impl Entry {
    const fn is_free(&self) -> bool {
        self.owner.0 & Owner::FORMER != 0
    }
}

/// One that comes usually takes the place of one that goes, so they share a record.
struct Swap {
    came: u32,
    went: u32,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    bytes: usize,
}

/// Empties the entry at an index, and returns the memory that it keeps.
pub(super) type Release<'a> = &'a mut dyn FnMut(usize) -> usize;

impl Ledger {
    pub const fn new() -> Self {
        Self {
            entries: Vec::new(),
            free_by_owner: Vec::new(),
            free_by_class: Vec::new(),
            swaps: FrameLog::new(),
            futures: Shelf::new(),
            unpaired: 0,
            tallies: [Tally { count: 0, bytes: 0 }; 2],
            recycled: 0,
            shares: None,
        }
    }

    pub const fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    fn first_free(&mut self, owner: Owner, class: SizeClass) -> &mut u32 {
        let (chains, index) = match class {
            SizeClass::SMALL => (&mut self.free_by_owner, owner.index()),
            SizeClass(class) => (&mut self.free_by_class, class),
        };
        lengthen(chains, index + 1, 0);
        &mut chains[index]
    }

    /// Returns the number of an entry that comes in `frame`. Any memory that it has kept is of `class`.
    pub fn add(&mut self, owner: Owner, class: SizeClass, frame: u64) -> u32 {
        let entry = Entry { bytes: 0, owner, link: 0 };
        let came = if let number @ 1.. = *self.first_free(owner, class) {
            let old = core::mem::replace(&mut self.entries[number as usize - 1], entry);
            *self.first_free(owner, class) = old.link;
            self.recycled -= old.bytes;
            number
        } else {
            append(&mut self.entries, entry);
            self.entries.len() as u32
        };
        self.tallies[Age::Newest as usize].count += 1;
        self.swaps.push(frame, Swap { came, went: 0 });
        self.unpaired += 1;
        came
    }

    /// Sets the memory behind an entry that has just come.
    pub fn set_bytes(&mut self, number: u32, bytes: usize) {
        let old = core::mem::replace(&mut self.entries[number as usize - 1].bytes, bytes);
        let newest = &mut self.tallies[Age::Newest as usize];
        newest.bytes = newest.bytes + bytes - old;
    }

    pub fn bytes(&self, number: u32) -> usize {
        self.entries[number as usize - 1].bytes
    }

    pub fn lane(&self, number: u32) -> usize {
        self.entries[number as usize - 1].owner.lane()
    }

    /// Makes an entry that has just come, with no memory, point to `address`.
    pub fn share(&mut self, number: u32, address: usize, bytes: &dyn Fn() -> usize) {
        let shares = self.shares.get_or_insert_default();
        shares.entry(address).or_insert_with(|| Share { bytes: bytes(), entries: [0; 2] });
        self.tallies[Age::Newest as usize].count -= 1;
        self.entries[number as usize - 1].bytes = address;
        self.age(number, None, Some(Age::Newest));
    }

    /// Moves an entry from one tally to another.
    #[inline]
    fn age(&mut self, number: u32, from: Option<Age>, to: Option<Age>) {
        let (mut bytes, mut ages) = (self.bytes(number), [from, to]);
        from.into_iter().for_each(|age| self.tallies[age as usize].count -= 1);
        to.into_iter().for_each(|age| self.tallies[age as usize].count += 1);
        if let Some(shares) = &mut self.shares
            && let Some(share) = shares.get_mut(&bytes)
        {
            let age = |it: &Share| {
                [Age::Newest, Age::Older].into_iter().find(|&age| it.entries[age as usize] > 0)
            };
            let (address, before) = (bytes, age(share));
            from.into_iter().for_each(|age| share.entries[age as usize] -= 1);
            to.into_iter().for_each(|age| share.entries[age as usize] += 1);
            (bytes, ages) = (share.bytes, [before, age(share)]);
            if ages[1].is_none() {
                shares.remove(&address);
            }
        }
        ages[0].into_iter().for_each(|age| self.tallies[age as usize].bytes -= bytes);
        ages[1].into_iter().for_each(|age| self.tallies[age as usize].bytes += bytes);
    }

    /// Sets the mark of an entry, and returns the one that it had. A new entry has 0.
    pub fn mark(&mut self, number: u32, mark: u32) -> u32 {
        core::mem::replace(&mut self.entries[number as usize - 1].link, mark)
    }

    /// Notes that `frame` no longer has the entry.
    pub fn end(&mut self, went: u32, frame: u64) {
        self.age(went, Some(Age::Newest), Some(Age::Older));
        match self.swaps.get_mut(self.swaps.len() - self.unpaired) {
            Some((at, swap)) if at == frame => {
                swap.went = went;
                self.unpaired -= 1;
            }
            _ => {
                self.swaps.push(frame, Swap { came: 0, went });
                self.unpaired = 0;
            }
        }
    }

    /// Undoes what came and went after `frame`, and gets ready for the next.
    pub fn truncate_after(&mut self, frame: Option<u64>, release: Release<'_>) {
        self.unpaired = 0;
        let undone = frame.map_or(0, |frame| self.swaps.count_through(frame))..self.swaps.len();
        // An entry can go in an earlier record of a frame than it came in.
        for index in undone {
            if let Some((_, &Swap { went: went @ 1.., .. })) = self.swaps.get(index) {
                self.age(went, Some(Age::Older), Some(Age::Newest));
            }
        }
        while let Some((_, Swap { came, .. })) = self.swaps.pop_after(frame) {
            if came != 0 {
                self.age(came, Some(Age::Newest), None);
                self.free(came, release);
            }
        }
    }

    pub fn branch(&mut self, edit: BranchEdit, release: Release<'_>) {
        let came = |(_, swap): &(u64, Swap)| Some(swap.came).filter(|&number| number != 0);
        let went = |(_, swap): &(u64, Swap)| Some(swap.went).filter(|&number| number != 0);
        let (newest, older) = (Some(Age::Newest), Some(Age::Older));
        self.unpaired = 0;
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let later = self.swaps.split_off(frame);
                later.iter().filter_map(went).for_each(|it| self.age(it, older, newest));
                later.iter().filter_map(came).for_each(|it| self.age(it, newest, older));
                if let bytes @ 1.. = later.bytes() {
                    self.futures.put(branch, later, bytes);
                }
            }
            BranchEdit::Rejoin { branch, .. } => {
                let later = self.futures.take(branch).unwrap_or_default();
                later.iter().filter_map(came).for_each(|it| self.age(it, older, newest));
                later.iter().filter_map(went).for_each(|it| self.age(it, newest, older));
                self.swaps.append(later);
            }
            BranchEdit::Drop { branch } => {
                for number in self.futures.take(branch).iter().flatten().filter_map(came) {
                    self.age(number, older, None);
                    self.free(number, release);
                }
            }
        }
    }

    pub fn discard_before(&mut self, frame: u64, release: Release<'_>) {
        self.unpaired = 0;
        while let Some((_, Swap { went, .. })) = self.swaps.pop_through(frame) {
            if went != 0 {
                self.age(went, Some(Age::Older), None);
                self.free(went, release);
            }
        }
    }

    fn free(&mut self, number: u32, release: Release<'_>) {
        let (index, bytes) = (number as usize - 1, release(number as usize - 1));
        let owner = Owner(self.entries[index].owner.0 | Owner::FORMER);
        let first = self.first_free(owner, SizeClass::of_room(bytes / size_of::<u32>()));
        self.entries[index] = Entry { bytes, owner, link: core::mem::replace(first, number) };
        self.recycled += bytes;
    }

    /// Frees the free entries anew, so that they keep what `release` leaves them now. The lowest are then reused first.
    pub fn free_again(&mut self, release: Release<'_>) {
        self.free_by_owner.fill(0);
        self.free_by_class.fill(0);
        self.recycled = 0;
        for index in (0..self.entries.len()).rev() {
            if self.entries[index].is_free() {
                self.free(index as u32 + 1, release);
            }
        }
    }

    /// Drops the free entries at the end, if they are enough to be worth a pass over the others.
    pub fn trim(&mut self, release: Release<'_>) {
        let len = self.entries.iter().rposition(|it| !it.is_free()).map_or(0, |last| last + 1);
        if self.entries.len() - len > len / 8 {
            self.entries.truncate(len);
            self.free_again(release);
        }
    }

    pub fn fit(&mut self, room: Room, lanes: usize) {
        self.entries.fit(room);
        self.swaps.fit(room);
        match (&mut self.shares, room.counted(self.entries.len())) {
            // A table that is at most half full clears its tombstones in place.
            (Some(shares), Room::For(len)) => {
                shares.reserve((2 * len).saturating_sub(shares.len()))
            }
            (Some(shares), _) => shares.shrink_to_fit(),
            (None, _) => {}
        }
        if matches!(room, Room::For(1..)) {
            self.free_by_owner.hold(2 * lanes);
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.free_by_owner.clear();
        self.free_by_class.clear();
        self.swaps.clear();
        self.futures.clear();
        self.shares.iter_mut().for_each(|shares| shares.clear());
        (self.unpaired, self.tallies, self.recycled) = Default::default();
    }

    /// The footprint, with that of the pool's items, which take `item_bytes` in all.
    pub fn footprint(&self, item_bytes: usize) -> Footprint {
        let Self { entries, tallies: [newest, older], recycled, .. } = self;
        let table = entries.bytes() + item_bytes;
        Footprint::shared(table, entries.capacity(), newest.count, older.count)
            + Footprint { fixed: newest.bytes, history: older.bytes, spare: *recycled }
            + Footprint::fixed(self.free_by_owner.bytes() + self.free_by_class.bytes())
            + self.shares.as_ref().map_or_else(Footprint::default, |it| {
                let fixed = it.len().min(newest.count);
                Footprint::shared(it.allocation_size(), it.capacity(), fixed, it.len() - fixed)
            })
            + self.swaps.footprint()
            + self.futures.footprint()
    }

    /// Calls `charge` with the lane of each entry, and its share of the footprint.
    pub fn weigh(&self, item_bytes: usize, charge: &mut dyn FnMut(usize, usize)) {
        let tables = self.entries.bytes() + item_bytes + self.swaps.footprint().total();
        for entry in &self.entries {
            let share = self.shares.as_ref().and_then(|shares| shares.get(&entry.bytes));
            let bytes =
                share.map_or(entry.bytes, |it| it.bytes / (it.entries[0] + it.entries[1]) as usize);
            charge(entry.owner.lane(), bytes + tables / self.entries.len());
        }
    }
}
