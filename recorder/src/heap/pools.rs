//! The pools of one type's history: one of lists, and one for each opaque type in it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::ledger::{Ledger, Owner};
use crate::buffer::{Buffer, Room, lengthen};
use crate::index::ShapeId;
use crate::items::{Items, NewItems};
use crate::memory::Footprint;
use crate::shape::{Kind, Reference, Shapes, layout};

/// Invariant: within one frame, an entry is named by exactly one word, of a row or of a list.
pub(crate) struct Heap {
    lists: Vec<List>,
    list_ledger: Ledger,
    pools: Vec<Pool>,
    /// The frame that new entries come in.
    frame: u64,
    last_mark: u32,
    /// Whether a discarded list keeps its memory for the next.
    is_recycling: bool,
}

/// The elements of a collection, laid out as those of an array are.
#[derive(Clone, Default)]
pub(crate) struct List {
    pub len: usize,
    pub words: Vec<u32>,
}

struct Pool {
    id: TypeId,
    items: Box<dyn Items>,
    ledger: Ledger,
}

static EMPTY: List = List { len: 0, words: Vec::new() };

impl Heap {
    pub const fn new() -> Self {
        Self {
            lists: Vec::new(),
            list_ledger: Ledger::new(),
            pools: Vec::new(),
            frame: 0,
            last_mark: 0,
            is_recycling: true,
        }
    }

    #[inline]
    pub fn list(&self, word: u32) -> &List {
        self.lists.get((word as usize).wrapping_sub(1)).unwrap_or(&EMPTY)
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
    /// first `kept` words of the list `old`, and then zeros.
    pub fn start_list(&mut self, owner: Owner, len: usize, old: u32, kept: usize) -> (u32, List) {
        let word = self.list_ledger.add(owner, self.frame);
        lengthen(&mut self.lists, word as usize, List::default());
        let mut list = core::mem::take(&mut self.lists[word as usize - 1]);
        list.words.clear();
        if list.words.capacity() > 0 {
            // A list that outgrows a recycled one is likely to grow on.
            list.words.reserve(len);
        }
        list.words.hold(len);
        list.words.extend_from_slice(&self.list(old).words[..kept]);
        list.words.resize(len, 0);
        (word, list)
    }

    /// `bytes` replaces the size of the words, if the game has measured the list as larger.
    pub fn finish_list(&mut self, word: u32, list: List, bytes: usize) {
        self.list_ledger.set_bytes(word, list.words.bytes().max(bytes));
        self.lists[word as usize - 1] = list;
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
        let word = pool.ledger.add(owner, frame);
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
    /// old value, it ends the entries that had no mark yet, and looks only into those.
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
            if let Reference::List { element } = reference
                && is_changed
                && shapes[element].has_references
            {
                let list = core::mem::take(&mut self.lists[word as usize - 1]);
                for at in (0..list.len).map(|index| layout::element(shapes[element].bits, index)) {
                    self.mark(shapes, element, (&list.words, at), is_old);
                }
                self.lists[word as usize - 1] = list;
            }
        });
    }

    /// Undoes what came and went after `newest`, and makes new entries come in `frame`.
    pub fn begin(&mut self, newest: Option<u64>, frame: u64) {
        self.truncate_after(newest);
        self.frame = frame;
    }

    pub fn truncate_after(&mut self, frame: Option<u64>) {
        self.each_ledger(|ledger, release| ledger.truncate_after(frame, release));
    }

    pub fn discard_before(&mut self, frame: u64) {
        self.each_ledger(|ledger, release| ledger.discard_before(frame, release));
    }

    pub fn set_recycling(&mut self, is_recycling: bool) {
        if core::mem::replace(&mut self.is_recycling, is_recycling) && !is_recycling {
            self.each_ledger(Ledger::stop_recycling);
        }
    }

    fn each_ledger(&mut self, mut action: impl FnMut(&mut Ledger, &mut dyn FnMut(usize) -> usize)) {
        action(&mut self.list_ledger, &mut |index| {
            if !self.is_recycling {
                self.lists[index] = List::default();
            }
            self.lists[index].words.bytes()
        });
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
            Kind::List { .. } => size_of::<List>(),
            Kind::Opaque(opaque) => (opaque.new_items)().item_size(),
            _ => 0,
        };
        let largest = shapes.kinds().map(of_kind).max().unwrap_or(0);
        shapes.count(root, &|kind| of_kind(kind) > 0) * (largest + BOOKKEEPING)
    }

    pub fn clear(&mut self) {
        self.lists.clear();
        self.list_ledger.clear();
        for pool in &mut self.pools {
            pool.ledger.clear();
            pool.items.drop_all();
        }
    }

    fn ledgers(&self) -> impl Iterator<Item = (&Ledger, usize)> {
        let pools = self.pools.iter().map(|pool| (&pool.ledger, pool.items.total_bytes()));
        pools.chain([(&self.list_ledger, self.lists.bytes())])
    }

    pub fn footprint(&self) -> Footprint {
        let own = Footprint::fixed(self.pools.bytes() + self.pools.len() * size_of::<Vec<()>>());
        own + self.ledgers().map(|(ledger, item_bytes)| ledger.footprint(item_bytes)).sum()
    }

    /// Calls `charge` with the lane of each entry, and its share of the footprint.
    pub fn weigh(&self, charge: &mut dyn FnMut(usize, usize)) {
        self.ledgers().for_each(|(ledger, item_bytes)| ledger.weigh(item_bytes, charge));
    }
}

impl List {
    /// The bytes of a text.
    pub fn bytes(&self) -> impl Iterator<Item = u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).take(self.len)
    }
}
