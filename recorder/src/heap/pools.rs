//! The pools of one type's history: one of lists, and one for each opaque type in it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::ops::Range;

use super::edit::Edit;
use super::hunks::Hunk;
use super::ledger::{Ledger, Owner};
use super::list::{List, ListRef, ListView, edit_bytes, to_bytes};
use super::lists::Lists;
use super::words::{SizeClass, Words};
use crate::branch::BranchEdit;
use crate::buffer::{Buffer, Room, append};
use crate::direction::Direction;
use crate::index::ShapeId;
use crate::items::{Items, NewItems};
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::shape::layout::WORD;
use crate::shape::{Kind, Reference, Shapes, layout};

/// In place of a reference: the opaque value has no comparison that could tell.
pub(crate) const UNCOMPARED: u32 = u32::MAX;

/// Invariant: within one frame, an entry is named by exactly one word, of a row or of a list.
pub(crate) struct Heap {
    lists: Lists,
    list_ledger: Ledger,
    pools: Vec<Pool>,
    /// The frame that new entries come in.
    frame: u64,
    last_mark: u32,
    /// Whether a discarded list keeps its memory for the next.
    is_recycling: bool,
    is_ring: bool,
    /// Whether any list inside another has had an edit. If not, those have only one version each.
    has_nested_edits: bool,
    /// One for each level of lists within lists.
    drafts: Vec<Draft>,
    /// Under a budget, the lists whose memory the edits of `frame` have changed, each with the bytes that it had.
    resized: Vec<(u32, usize)>,
}

/// Room to work out an edit.
#[derive(Default)]
pub(crate) struct Draft {
    pub hunks: Vec<Hunk>,
    pub key_hunks: Vec<Hunk>,
    pub edit: Edit,
    pub words: Vec<u32>,
}

type VisitElement<'a> = &'a mut dyn FnMut(&mut Heap, (&[u32], usize));

struct Pool {
    id: TypeId,
    items: Box<dyn Items>,
    ledger: Ledger,
}

impl Heap {
    pub const fn new() -> Self {
        Self {
            lists: Lists::new(),
            list_ledger: Ledger::new(),
            pools: Vec::new(),
            frame: 0,
            last_mark: 0,
            is_recycling: true,
            is_ring: false,
            has_nested_edits: false,
            drafts: Vec::new(),
            resized: Vec::new(),
        }
    }

    #[inline]
    pub fn list(&self, reference: ListRef) -> ListView<'_> {
        self.lists.view(reference)
    }

    /// Whether a list is other than `len` elements with these bytes. It is not inlined, so that a
    /// game's debug build has it optimized.
    #[inline(never)]
    pub fn differs_from(&self, reference: ListRef, len: usize, bytes: &[u8]) -> bool {
        self.lists.differs_from(reference, len, bytes)
    }

    /// Like [`Self::differs_from`] for many texts, without a call for each.
    #[inline]
    pub fn first_differing_text<'a>(
        &self,
        mut texts: impl Iterator<Item = (ListRef, &'a [u8])>,
    ) -> Option<usize> {
        texts.position(|(reference, bytes)| self.lists.differs_from(reference, bytes.len(), bytes))
    }

    /// Makes [`Self::list`] quick for this version.
    pub fn reach(&mut self, reference: ListRef) {
        self.lists.reach(reference);
    }

    pub const fn is_ring(&self) -> bool {
        self.is_ring
    }

    pub fn has_edits(&self) -> bool {
        self.lists.has_edits()
    }

    /// Does that for all lists of a value, at any depth.
    pub fn reach_all(&mut self, shapes: &Shapes, shape: ShapeId, value: (&[u32], usize)) {
        shapes.references(shape, value, &mut |lane, reference| {
            if let Reference::List { element } = reference {
                let list = ListRef::read(value.0, lane * WORD);
                self.lists.reach(list);
                if self.has_nested_edits && shapes[element].has_references {
                    self.each_element(
                        list,
                        (0..usize::MAX, shapes[element].bits),
                        &mut |heap, at| heap.reach_all(shapes, element, at),
                    );
                }
            }
        });
    }

    /// Calls `visit` with some elements of a list that is at the right version.
    fn each_element(
        &mut self,
        list: ListRef,
        (elements, bits): (Range<usize>, usize),
        visit: VisitElement<'_>,
    ) {
        let taken = self.lists.take(list.number);
        for index in elements.start..elements.end.min(taken.len) {
            visit(self, (taken.words.as_slice(), index * layout::list_bits(bits)));
        }
        self.lists.put(list.number, taken);
    }

    #[inline]
    pub fn value<T: 'static>(&self, word: u32) -> Option<&T> {
        self.pool(TypeId::of::<T>())?.get((word as usize).wrapping_sub(1))
    }

    pub fn any_value(&self, id: TypeId, word: u32) -> Option<&dyn Any> {
        self.pool(id)?.item((word as usize).wrapping_sub(1))
    }

    #[inline]
    fn pool(&self, id: TypeId) -> Option<&dyn Items> {
        Some(&*self.pools.iter().find(|pool| pool.id == id)?.items)
    }

    fn pool_mut(&mut self, id: TypeId, new_items: NewItems) -> &mut Pool {
        let index = self.pools.iter().position(|pool| pool.id == id).unwrap_or_else(|| {
            self.pools.reserve_exact(1);
            self.pools.push(Pool { id, items: new_items(), ledger: Ledger::new() });
            self.pools.len() - 1
        });
        &mut self.pools[index]
    }

    /// Adds a list, and lends out its `len` words for [`Self::finish_list`]. They start as the
    /// first `kept` bits of the list `old`, and then zeros.
    pub fn start_list(
        &mut self,
        owner: Owner,
        len: usize,
        old: ListRef,
        kept: usize,
    ) -> (ListRef, Words) {
        let class = if self.is_recycling { SizeClass::of_list(len) } else { SizeClass::SMALL };
        let number = self.list_ledger.add(owner, class, self.frame);
        let mut words = self.lists.take(number).words;
        words.reset(len, &self.list(old).words[..layout::words(kept)]);
        if !kept.is_multiple_of(WORD) {
            words.as_mut_slice()[kept / WORD] &= (1 << (kept % WORD)) - 1;
        }
        (ListRef { number, version: 0 }, words)
    }

    pub fn finish_list(&mut self, list: ListRef, len: usize, words: Words) {
        self.list_ledger.set_bytes(list.number, words.bytes());
        self.lists.put(list.number, List { len, version: 0, words });
    }

    /// Counts a list as `bytes`, if the game has measured it as larger than its words.
    pub fn count_list_as(&mut self, list: ListRef, bytes: usize) {
        if list.number != 0 {
            self.resize(list, bytes.max(self.list_ledger.bytes(list.number)));
        }
    }

    fn resize(&mut self, list: ListRef, bytes: usize) {
        let old = self.list_ledger.bytes(list.number);
        if old != bytes && list.version != 0 && !self.is_recycling {
            append(&mut self.resized, (list.number, old));
        }
        self.list_ledger.set_bytes(list.number, bytes);
    }

    /// Whether a list has the right room for `len` words, and is not worn.
    fn may_stay(&self, number: u32, len: usize) -> bool {
        let room = self.lists.words(number).room();
        // A seek in a ring replays all that it passes anyway, and a new list would allocate.
        let is_worn = !self.is_ring && self.lists.is_worn(number);
        // No room is five times what the least list of its class needs.
        SizeClass::of_list(len) <= SizeClass::of_room(room) && room <= 5 * len && !is_worn
    }

    /// Makes the next version of `old`: in place, unless a new list is no dearer or it `is_small`.
    pub fn edit_list(
        &mut self,
        owner: Owner,
        old: ListRef,
        edit: &Edit,
        is_small: bool,
    ) -> ListRef {
        let [old_bytes, new_bytes] = edit.lens.map(|len| (len * edit.stride) as usize);
        let is_cheap = !is_small && 4 * edit.size() < 3 * new_bytes;
        if is_cheap && self.may_stay(old.number, new_bytes.div_ceil(4)) {
            let (new, bytes) = self.lists.edit(old.number, edit, self.frame);
            self.resize(new, bytes);
            self.has_nested_edits |= owner.is_nested();
            return new;
        }
        let (new, mut words) = self.start_list(owner, new_bytes.div_ceil(4), old, 0);
        edit_bytes(words.as_mut_slice(), |bytes| {
            edit.write_result(
                &to_bytes(&self.list(old).words)[..old_bytes],
                &mut bytes[..new_bytes],
            );
        });
        self.finish_list(new, edit.lens[1] as usize, words);
        new
    }

    pub fn take_draft(&mut self) -> Draft {
        self.drafts.pop().unwrap_or_default()
    }

    pub fn put_draft(&mut self, draft: Draft) {
        self.drafts.push(draft);
    }

    /// Notes that a value which has just been added points to `address`. The `bytes` there count
    /// once, however many values point to them.
    pub fn share(&mut self, id: TypeId, word: u32, address: usize, bytes: &dyn Fn() -> usize) {
        if let Some(pool) = self.pools.iter_mut().find(|pool| pool.id == id && word != UNCOMPARED) {
            pool.ledger.share(word, address, bytes);
        }
    }

    /// Adds a value that has `bytes` of memory behind it.
    pub fn add_value<T: 'static>(
        &mut self,
        owner: Owner,
        (value, bytes): (T, usize),
        new_items: NewItems,
    ) -> u32 {
        let frame = self.frame;
        let pool = self.pool_mut(TypeId::of::<T>(), new_items);
        let word = pool.ledger.add(owner, SizeClass::SMALL, frame);
        pool.ledger.set_bytes(word, bytes);
        *pool.items.entry(word as usize - 1) = Some(value);
        word
    }

    /// Ends the entries that the row `old` has and `new`, which takes its place, does not. Without
    /// `new`, it ends them all.
    pub fn replace_row(
        &mut self,
        shapes: &Shapes,
        root: ShapeId,
        old: &[u32],
        new: Option<&[u32]>,
    ) {
        self.last_mark = self.last_mark.checked_add(1).unwrap_or(1);
        if let Some(new) = new {
            self.mark(shapes, root, (new, 0), false);
        }
        self.mark(shapes, root, (old, 0), true);
    }

    /// Marks the entries of a value. Through a new value, it looks only into new lists. Through an
    /// old value, it ends the entries that had no mark yet, and looks only into those. In a list that
    /// has just been edited, both look at the elements that the edit touched.
    fn mark(&mut self, shapes: &Shapes, shape: ShapeId, value: (&[u32], usize), is_old: bool) {
        let (mark, frame) = (self.last_mark, self.frame);
        shapes.references(shape, value, &mut |lane, reference| {
            let word = value.0[lane];
            let ledger = match reference {
                Reference::List { .. } => &mut self.list_ledger,
                Reference::Opaque(id) => match self.pools.iter_mut().find(|pool| pool.id == id) {
                    Some(pool) => &mut pool.ledger,
                    None => return debug_assert!(false, "a reference has no pool"),
                },
            };
            let previous = ledger.mark(word, mark);
            debug_assert!(is_old || previous != mark, "an entry is named twice");
            let is_changed = if is_old { previous != mark } else { previous == 0 };
            if is_changed && is_old {
                ledger.end(word, frame);
            }
            let Reference::List { element } = reference else { return };
            let (list, bits) = (ListRef::read(value.0, lane * WORD), shapes[element].bits);
            let edit = self.lists.fresh_edit(word, is_old);
            let visit =
                &mut |heap: &mut Self, at: (&[u32], usize)| heap.mark(shapes, element, at, is_old);
            if !shapes[element].has_references {
            } else if is_changed {
                self.lists.reach(list);
                self.each_element(list, (0..usize::MAX, bits), visit);
            } else if let Some(position) = edit {
                let mut draft = self.take_draft();
                self.lists.read_edit(position, &mut draft.edit);
                self.lists.reach(list);
                let direction = if is_old { Direction::Backward } else { Direction::Forward };
                for elements in draft.edit.touched(direction, shapes.reference_bytes(element)) {
                    self.each_element(list, (elements, bits), visit);
                }
                self.lists
                    .reach(ListRef { version: list.version.wrapping_add(is_old.into()), ..list });
                self.put_draft(draft);
            }
        });
    }

    /// Undoes what came and went after `newest`, and makes new entries come in `frame`.
    pub fn begin(&mut self, newest: Option<u64>, frame: u64) {
        self.truncate_after(newest);
        self.resized.clear();
        self.frame = frame;
    }

    pub fn truncate_after(&mut self, frame: Option<u64>) {
        self.lists.truncate_after(frame);
        self.each_ledger(|ledger, release| ledger.truncate_after(frame, release));
        // A frame that the budget has refused is to leave no trace.
        while let Some((number, bytes)) = self.resized.pop_if(|_| frame < Some(self.frame)) {
            let mut list = self.lists.take(number);
            if list.len > 0 {
                list.words.shrink_to(bytes / size_of::<u32>());
                self.list_ledger.set_bytes(number, bytes);
            }
            self.lists.put(number, list);
        }
    }

    pub fn branch(&mut self, edit: BranchEdit) {
        self.resized.clear();
        self.lists.branch(edit);
        self.each_ledger(|ledger, release| ledger.branch(edit, release));
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.lists.discard_before(frame, !self.is_recycling);
        self.each_ledger(|ledger, release| ledger.discard_before(frame, release));
    }

    pub fn configure(&mut self, retention: Retention) {
        self.is_ring = retention.is_ring();
        self.resized.clear();
        let is_recycling = retention.budget.is_none();
        if core::mem::replace(&mut self.is_recycling, is_recycling) && !is_recycling {
            self.each_ledger(Ledger::free_again);
        }
    }

    fn each_ledger(&mut self, mut action: impl FnMut(&mut Ledger, &mut dyn FnMut(usize) -> usize)) {
        action(&mut self.list_ledger, &mut |index| self.lists.free(index, self.is_recycling));
        for Pool { items, ledger, .. } in &mut self.pools {
            action(ledger, &mut |index| {
                items.drop_item(index);
                0
            });
        }
    }

    /// Gives each pool room. [`Room::For`] counts rows, each with all the references it can have.
    pub fn fit(&mut self, shapes: &Shapes, root: ShapeId, room: Room) {
        let room_for = |test: &dyn Fn(&Kind) -> bool| match room {
            Room::For(rows) => Room::For(rows * shapes.count(root, test)),
            other => other,
        };
        if let Room::Least = room {
            self.drafts = Vec::new();
            self.resized.fit(room);
            self.each_ledger(Ledger::trim);
            self.lists.keep_first(self.list_ledger.len());
            self.pools.iter_mut().for_each(|pool| pool.items.keep_first(pool.ledger.len()));
        }
        let lanes = layout::words(shapes[root].bits);
        for kind in shapes.kinds() {
            if let Kind::List { .. } = kind {
                let room = room_for(&|kind| matches!(kind, Kind::List { .. }));
                self.lists.fit(room);
                self.list_ledger.fit(room, lanes);
            } else if let Kind::Opaque(opaque) | Kind::Skipped(Some(opaque)) = kind {
                let room = room_for(&|kind| matches!(kind, Kind::Opaque(it) if it.id == opaque.id));
                let pool = self.pool_mut(opaque.id, opaque.new_items);
                pool.items.fit_items(room);
                pool.ledger.fit(room, lanes);
            }
        }
    }

    /// An upper bound on what [`Self::fit`] allocates for each row.
    pub fn bytes_per_row(shapes: &Shapes, root: ShapeId) -> usize {
        const BOOKKEEPING: usize = 32;
        let of_kind = |kind: &Kind| match kind {
            Kind::List { .. } => 2 * size_of::<List>(),
            Kind::Opaque(opaque) => (opaque.new_items)().item_size(),
            _ => 0,
        };
        let largest = shapes.kinds().map(of_kind).max().unwrap_or(0);
        shapes.count(root, &|kind| of_kind(kind) > 0) * (largest + BOOKKEEPING)
    }

    pub fn clear(&mut self) {
        self.lists.clear();
        self.list_ledger.clear();
        self.has_nested_edits = false;
        self.resized.clear();
        for pool in &mut self.pools {
            pool.ledger.clear();
            pool.items.keep_first(0);
        }
    }

    fn ledgers(&self) -> impl Iterator<Item = (&Ledger, usize)> {
        let pools = self.pools.iter().map(|pool| (&pool.ledger, pool.items.total_bytes()));
        pools.chain([(&self.list_ledger, self.lists.table_bytes())])
    }

    fn draft_bytes(&self) -> usize {
        let draft = |it: &Draft| {
            it.hunks.bytes() + it.key_hunks.bytes() + it.edit.bytes() + it.words.bytes()
        };
        self.drafts.bytes() + self.drafts.iter().map(draft).sum::<usize>()
    }

    pub fn footprint(&self) -> Footprint {
        let own = Footprint::fixed(self.pools.bytes() + self.pools.len() * size_of::<Vec<()>>());
        own + Footprint::spare(self.draft_bytes() + self.resized.bytes())
            + self.lists.edit_footprint()
            + self.ledgers().map(|(ledger, item_bytes)| ledger.footprint(item_bytes)).sum()
    }

    /// Calls `charge` with the lane of each entry, and its share of the footprint. Edits also
    /// share `working` bytes.
    pub fn weigh(&self, working: usize, charge: &mut dyn FnMut(usize, usize)) {
        self.ledgers().for_each(|(ledger, item_bytes)| ledger.weigh(item_bytes, charge));
        self.lists.weigh_edits(
            working + self.draft_bytes() + self.resized.bytes(),
            &mut |number, bytes| charge(self.list_ledger.lane(number), bytes),
        );
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn a_list_can_have_more_elements_than_a_word_can_count() {
        let (mut heap, len) = (Heap::new(), (1 << 32) + 5);
        let (list, words) = heap.start_list(Owner::new(0, false), 0, ListRef::default(), 0);
        heap.finish_list(list, len, words);
        assert_eq!((heap.list(list).len, heap.differs_from(list, 5, &[])), (len, true));
    }
}
