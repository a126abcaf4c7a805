//! The lists of one history, and the edits that take each to its other versions.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::edit::Edit;
use super::list::{List, ListRef, ListView};
use super::words::Words;
use crate::branch::{BranchEdit, Shelf};
use crate::buffer::{Buffer, Room, lengthen};
use crate::direction::Direction;
use crate::frame_log::FrameLog;
use crate::memory::Footprint;
use crate::pages::Pages;

/// The words before the splices of an edit: [`PREVIOUS`], [`NEXT`], its two lengths, its stride, and
/// the numbers of its splices and of the bytes of its payload.
const HEADER: usize = 7;
const PREVIOUS: u64 = 0;
const NEXT: u64 = 1;

/// A large list is stored once, at one of its versions. Its edits are in a chain through the log:
///
/// ```text
/// version   0 ---edit--> 1 ---edit--> 2 ---edit--> 3
///                           `last`  the list  `next`
/// ```
///
/// Any version can be read at any time, from a copy. Moving the list to the version that is about
/// to be read only saves making that.
///
/// Invariant: a list is moved past an edit before that is dropped.
pub(super) struct Lists {
    lists: Vec<List>,
    chains: Vec<Chain>,
    log: Pages<u32>,
    edits: FrameLog<Logged>,
    /// The edits of each, with their frames and the versions that they lead to.
    futures: Shelf<Vec<(u64, ListRef, Edit)>>,
    /// The last edit that was read.
    edit: Edit,
}

/// Positions in the log are kept as their low 32 bits.
#[derive(Clone, Copy, Default)]
struct Chain {
    last: u32,
    next: u32,
    /// About the words that replaying all its edits takes.
    weight: u32,
    /// Whether it has been edited, and the heap has not yet seen which references that replaced.
    is_just_edited: bool,
}

struct Logged {
    /// The version that it leads to.
    list: ListRef,
    position: u64,
}

impl Lists {
    pub const fn new() -> Self {
        let edit = Edit { lens: [0; 2], stride: 0, splices: Vec::new(), payload: Vec::new() };
        Self {
            lists: Vec::new(),
            chains: Vec::new(),
            log: Pages::new(1024),
            edits: FrameLog::new(),
            futures: Shelf::new(),
            edit,
        }
    }

    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// A list, if it is at the version that `reference` names.
    #[inline]
    fn ready(&self, reference: ListRef) -> Option<&List> {
        let list = self.lists.get((reference.number as usize).wrapping_sub(1));
        Some(list.unwrap_or(const { &List::EMPTY })).filter(|it| it.version == reference.version)
    }

    #[inline]
    pub fn view(&self, reference: ListRef) -> ListView<'_> {
        self.ready(reference).map_or_else(|| self.view_of_copy(reference), List::view)
    }

    /// Whether a list is other than `len` elements with these bytes.
    #[inline(always)]
    pub fn differs_from(&self, reference: ListRef, len: usize, bytes: &[u8]) -> bool {
        // Most are short, and a view that may own a copy would cost as much as comparing them.
        match self.ready(reference) {
            Some(list) => list.differs_from(len, bytes),
            None => self.copy_differs_from(reference, len, bytes),
        }
    }

    #[cold]
    fn copy_differs_from(&self, reference: ListRef, len: usize, bytes: &[u8]) -> bool {
        self.copy(reference).differs_from(len, bytes)
    }

    #[cold]
    fn view_of_copy(&self, reference: ListRef) -> ListView<'_> {
        let List { len, words, .. } = self.copy(reference);
        ListView { len, words: Cow::Owned(words.as_slice().to_vec()) }
    }

    fn copy(&self, ListRef { number, version }: ListRef) -> List {
        let (mut list, mut chain) =
            (self.lists[number as usize - 1].clone(), self.chains[number as usize - 1]);
        move_to(&self.log, (&mut list, &mut chain), version, &mut Edit::default());
        list
    }

    /// Moves a list to the version that `reference` names.
    #[inline]
    pub fn reach(&mut self, ListRef { number, version }: ListRef) {
        let index = (number as usize).wrapping_sub(1);
        if let Some(list) = self.lists.get_mut(index).filter(|list| list.version != version) {
            move_to(&self.log, (list, &mut self.chains[index]), version, &mut self.edit);
        }
    }

    /// Takes out a list, or the memory of one that was freed, until it is [put](Self::put) back.
    pub fn take(&mut self, number: u32) -> List {
        lengthen(&mut self.lists, number as usize, List::EMPTY);
        lengthen(&mut self.chains, number as usize, Chain::default());
        core::mem::take(&mut self.lists[number as usize - 1])
    }

    pub fn put(&mut self, number: u32, list: List) {
        self.lists[number as usize - 1] = list;
    }

    /// Empties a list, and returns the memory that it keeps.
    pub fn free(&mut self, index: usize, keeps_memory: bool) -> usize {
        if !keeps_memory {
            self.lists[index] = List::EMPTY;
        }
        (self.lists[index].version, self.chains[index]) = (0, Chain::default());
        self.lists[index].words.bytes()
    }

    /// The memory of a list.
    pub fn words(&self, number: u32) -> &Words {
        &self.lists[number as usize - 1].words
    }

    /// Whether a seek through the edits of a list would take much longer than through a new copy.
    pub fn is_worn(&self, number: u32) -> bool {
        let words = self.words(number).as_slice().len();
        self.chains[number as usize - 1].weight as usize > 4 * words + 4096
    }

    /// Applies an edit to the newest version of a list, in `frame`. Returns the new version, and the
    /// memory of the list.
    pub fn edit(&mut self, number: u32, edit: &Edit, frame: u64) -> (ListRef, usize) {
        let (list, chain) =
            (&mut self.lists[number as usize - 1], &mut self.chains[number as usize - 1]);
        let (position, has_last) = (self.log.end(), list.version > 0);
        let last = locate(&self.log, chain.last);
        if has_last
            && self
                .edits
                .get(0)
                .is_some_and(|(_, first)| last.is_some_and(|last| last >= first.position))
        {
            last.into_iter().for_each(|last| self.log.set(last + NEXT, position as u32));
        }
        let sizes = [edit.splices.len(), edit.payload.len()].map(|len| len as u32);
        self.log.extend(&[
            chain.last,
            0,
            edit.lens[0],
            edit.lens[1],
            edit.stride,
            sizes[0],
            sizes[1],
        ]);
        self.log.extend(edit.splices.as_flattened());
        for bytes in edit.payload.chunks(4) {
            self.log
                .push(u32::from_le_bytes(core::array::from_fn(|at| *bytes.get(at).unwrap_or(&0))));
        }
        self.edit.splices.hold(edit.splices.capacity());
        self.edit.payload.hold(edit.payload.capacity() + 3);

        edit.apply(list, Direction::Forward);
        (list.version, chain.last, chain.is_just_edited) =
            (list.version.wrapping_add(1), position as u32, true);
        chain.weight = chain.weight.saturating_add(weight(edit));
        let reference = ListRef { number, version: list.version };
        self.edits.push(frame, Logged { list: reference, position });
        (reference, list.words.bytes())
    }

    /// The edit that a list has just had, if it has. `is_last_look` forgets that it has.
    pub fn fresh_edit(&mut self, number: u32, is_last_look: bool) -> Option<u64> {
        let chain = &mut self.chains[number as usize - 1];
        let position = locate(&self.log, chain.last).filter(|_| chain.is_just_edited);
        chain.is_just_edited &= !is_last_look;
        position
    }

    pub fn read_edit(&self, position: u64, edit: &mut Edit) {
        read(&self.log, position, edit);
    }

    pub fn truncate_after(&mut self, frame: Option<u64>) {
        while let Some((_, Logged { list, position })) = self.edits.pop_after(frame) {
            let index = list.number as usize - 1;
            if self.lists[index].version == list.version {
                self.reach(ListRef { version: list.version.wrapping_sub(1), ..list });
            }
            read(&self.log, position, &mut self.edit);
            let chain = &mut self.chains[index];
            (chain.weight, chain.is_just_edited) =
                (chain.weight.saturating_sub(weight(&self.edit)), false);
            self.log.truncate(position);
        }
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        match edit {
            BranchEdit::Keep { branch, frame } => {
                let mut later =
                    Vec::with_capacity(self.edits.len() - self.edits.count_through(frame));
                for (frame, &Logged { list, position }) in self.edits.between(frame, u64::MAX) {
                    let mut edit = Edit::default();
                    read(&self.log, position, &mut edit);
                    later.push((frame, list, edit));
                }
                self.truncate_after(Some(frame));
                if let bytes @ 1.. =
                    later.bytes() + later.iter().map(|it| it.2.bytes()).sum::<usize>()
                {
                    self.futures.put(branch, later, bytes);
                }
            }
            BranchEdit::Rejoin { branch, .. } => {
                for (frame, list, edit) in self.futures.take(branch).into_iter().flatten() {
                    self.reach(ListRef { version: list.version.wrapping_sub(1), ..list });
                    self.edit(list.number, &edit, frame);
                    self.chains[list.number as usize - 1].is_just_edited = false;
                }
            }
            BranchEdit::Drop { branch } => _ = self.futures.take(branch),
        }
    }

    pub fn discard_before(&mut self, frame: u64, frees: bool) {
        while let Some((_, Logged { list, .. })) = self.edits.pop_through(frame) {
            if self.lists[list.number as usize - 1].version == list.version.wrapping_sub(1) {
                self.reach(list);
            }
        }
        self.log.discard_before(self.edits.get(0).map_or(self.log.end(), |(_, it)| it.position));
        if frees {
            self.log.free_spare(0);
        }
    }

    /// Gives room to `lists` lists, and to a few more edits if there are any.
    pub fn fit(&mut self, lists: Room) {
        self.lists.fit(lists);
        self.chains.fit(lists);
        if self.has_edits() && matches!(lists, Room::Headroom(_)) {
            self.edits.fit(Room::For(2 * self.edits.len() + 16));
            self.log.hold(2 * (self.log.len() + self.log.page_len()));
        } else if self.has_edits() && matches!(lists, Room::Slack) {
            self.edits.fit(lists);
            self.log.leave_slack(0);
        } else if let Room::Least = lists {
            self.edits.fit(lists);
            self.log.free_spare(0);
            self.edit = Edit::default();
        }
    }

    /// Drops all but the first `len` lists. The others have been freed.
    pub fn keep_first(&mut self, len: usize) {
        self.lists.truncate(len);
        self.chains.truncate(len);
    }

    pub fn clear(&mut self) {
        self.keep_first(0);
        self.log.clear();
        self.edits.clear();
        self.futures.clear();
    }

    /// The memory of the table of lists.
    pub fn table_bytes(&self) -> usize {
        self.lists.bytes() + self.chains.bytes()
    }

    pub fn edit_footprint(&self) -> Footprint {
        Footprint::spare(self.edit.bytes())
            + self.log.footprint()
            + self.edits.footprint()
            + self.futures.footprint()
    }

    /// Calls `charge` with the number of the list of each edit, and its share of the footprint and
    /// of `more` bytes.
    pub fn weigh_edits(&self, more: usize, charge: &mut dyn FnMut(u32, usize)) {
        let (bytes, end) = ((self.edit_footprint().total() + more) as u64, self.log.end());
        let words = end - self.edits.get(0).map_or(0, |(_, first)| first.position);
        let mut charged = 0;
        for (_, Logged { list, position }) in self.edits.iter().rev() {
            let due = (u128::from(bytes) * u128::from(end - position) / u128::from(words)) as usize;
            charge(list.number, due - core::mem::replace(&mut charged, due));
        }
    }
}

/// About the words that replaying `edit` takes.
fn weight(edit: &Edit) -> u32 {
    // Moving a word is about this many times as fast as replaying one.
    let moved = if edit.shifts() { edit.lens[1] * edit.stride / 4 / 2048 } else { 0 };
    (HEADER + 2 * edit.splices.len() + edit.payload.len().div_ceil(4)) as u32 + moved
}

/// The position before the end of the log that has these low bits.
fn locate(log: &Pages<u32>, low_bits: u32) -> Option<u64> {
    let behind = (log.end() as u32).wrapping_sub(low_bits);
    log.end().checked_sub(behind.into()).filter(|_| behind > 0)
}

fn read(log: &Pages<u32>, position: u64, edit: &mut Edit) {
    let mut header = [0; HEADER];
    log.read(position, &mut header);
    let [_, _, old, new, stride, splices, bytes] = header;
    (edit.lens, edit.stride) = ([old, new], stride);
    edit.splices.resize(splices as usize, [0; 2]);
    log.read(position + HEADER as u64, edit.splices.as_flattened_mut());
    let payload =
        log.slices(position + HEADER as u64 + 2 * u64::from(splices), bytes.div_ceil(4) as usize);
    edit.payload.clear();
    payload.for_each(|words| edit.payload.extend_from_slice(&super::list::to_bytes(words)));
    edit.payload.truncate(bytes as usize);
}

fn move_to(
    log: &Pages<u32>,
    (list, chain): (&mut List, &mut Chain),
    version: u32,
    edit: &mut Edit,
) {
    while list.version != version {
        let is_back = list.version.wrapping_sub(version).cast_signed() > 0;
        let link = if is_back { chain.last } else { chain.next };
        let position = locate(log, link).expect("a row names only versions whose edits are kept");
        read(log, position, edit);
        if is_back {
            edit.apply(list, Direction::Backward);
            (chain.last, chain.next) = (log.get(position + PREVIOUS), link);
        } else {
            edit.apply(list, Direction::Forward);
            (chain.last, chain.next) = (link, log.get(position + NEXT));
        }
        list.version = list.version.wrapping_add_signed(if is_back { -1 } else { 1 });
    }
}
