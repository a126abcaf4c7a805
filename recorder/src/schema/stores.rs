//! The values that do not fit in words: pooled ones, and remembered skipped fields.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

use super::pool::Pool;
use crate::buffer::{Buffer, lengthen};
use crate::{FieldMemory, Footprint};

#[allow(unused_variables)]
pub(super) trait Store: Any + Send + Sync {
    /// Ends the time in force of the value that `word` names, and zeroes it.
    fn release(&mut self, word: &mut u32, frame: u64) {}
    fn forget_row(&mut self, row: u32) {}
    fn truncate_after(&mut self, frame: u64) {}
    fn discard_before(&mut self, frame: u64) {}
    fn set_recycling(&mut self, recycling: bool) {}
    fn add_headroom(&mut self);
    fn reserve(&mut self, rows: usize, changes: usize);
    fn clear(&mut self);
    fn footprint(&self) -> Footprint;
}

/// The last value of a skipped field, by row.
struct Kept<T>(Vec<Option<T>>);

impl<T: Send + Sync + 'static> Store for Kept<T> {
    fn forget_row(&mut self, row: u32) {
        if let Some(kept) = self.0.get_mut(row as usize) {
            *kept = None;
        }
    }

    fn add_headroom(&mut self) {
        self.0.add_headroom();
    }

    fn reserve(&mut self, rows: usize, _: usize) {
        self.0.hold(rows);
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn footprint(&self) -> Footprint {
        Footprint::fixed(self.0.bytes())
    }
}

/// The stores of one column, by lane.
#[derive(Default)]
pub struct Stores {
    stores: Vec<(usize, Box<dyn Store>)>,
    /// By lane, the place in `stores`.
    places: Vec<u32>,
    /// The frame being recorded.
    pub(crate) frame: u64,
}

impl Stores {
    #[inline]
    fn get<S: Store>(&self, lane: usize) -> Option<&S> {
        (&*self.stores.get(*self.places.get(lane)? as usize)?.1 as &dyn Any).downcast_ref()
    }

    #[inline]
    fn get_mut<S: Store>(&mut self, lane: usize) -> Option<&mut S> {
        let (_, store) = self.stores.get_mut(*self.places.get(lane)? as usize)?;
        (&mut **store as &mut dyn Any).downcast_mut()
    }

    #[inline]
    pub(super) fn pool<T: Send + Sync + 'static>(&self, lane: usize) -> Option<&Pool<T>> {
        self.get(lane)
    }

    pub(super) fn pool_mut<T: Send + Sync + 'static>(
        &mut self,
        lane: usize,
    ) -> Option<&mut Pool<T>> {
        self.get_mut(lane)
    }

    pub(super) fn kept<T: Send + Sync + 'static>(&self, lane: usize, row: u32) -> Option<&T> {
        self.get::<Kept<T>>(lane)?.0.get(row as usize)?.as_ref()
    }

    pub(super) fn keep<T: Clone + Send + Sync + 'static>(
        &mut self,
        lane: usize,
        row: u32,
        value: &T,
    ) {
        if let Some(Kept(rows)) = self.get_mut::<Kept<T>>(lane) {
            lengthen(rows, row as usize + 1, None);
            match &mut rows[row as usize] {
                Some(kept) => kept.clone_from(value),
                empty => *empty = Some(value.clone()),
            }
        }
    }

    /// Lets go of the pooled values in `lanes` of a row.
    pub(crate) fn release(&mut self, words: &mut [u32], lanes: core::ops::Range<usize>) {
        for lane in lanes {
            let place = self.places.get(lane).map(|&place| place as usize);
            if let Some((_, store)) = place.and_then(|place| self.stores.get_mut(place)) {
                store.release(&mut words[lane], self.frame);
            }
        }
    }

    fn each(&mut self, mut action: impl FnMut(&mut dyn Store)) {
        self.stores.iter_mut().for_each(|(_, store)| action(&mut **store));
    }

    pub(crate) fn forget_row(&mut self, row: u32) {
        self.each(|store| store.forget_row(row));
    }

    pub(crate) fn truncate_after(&mut self, frame: u64) {
        self.each(|store| store.truncate_after(frame));
    }

    pub(crate) fn discard_before(&mut self, frame: u64) {
        self.each(|store| store.discard_before(frame));
    }

    /// Whether discarded strings and vectors keep their heap memory for the next value.
    pub(crate) fn set_recycling(&mut self, recycling: bool) {
        self.each(|store| store.set_recycling(recycling));
    }

    pub(crate) fn add_headroom(&mut self) {
        self.each(|store| store.add_headroom());
    }

    pub(crate) fn reserve(&mut self, rows: usize, changes: usize) {
        self.each(|store| store.reserve(rows, changes));
    }

    pub(crate) fn clear(&mut self) {
        self.each(|store| store.clear());
    }

    /// The bytes that belong to no lane.
    pub(crate) fn overhead(&self) -> usize {
        self.stores.bytes() + self.places.bytes()
    }

    pub(crate) fn footprints(&self) -> impl Iterator<Item = (usize, Footprint)> {
        let own = |store: &dyn Store| Footprint::fixed(size_of_val(store));
        self.stores.iter().map(move |(lane, store)| (*lane, own(&**store) + store.footprint()))
    }
}

/// What [`Codec::describe`](super::Codec::describe) finds out: the field of each lane, and the
/// stores that the lanes need.
#[derive(Default)]
pub struct Layout {
    path: String,
    pub(crate) fields: Vec<FieldMemory>,
    /// By lane, the place in `fields`.
    pub(crate) lanes: Vec<usize>,
    pub(crate) stores: Stores,
}

impl Layout {
    /// Describes the part called `name`, if it has a name.
    pub(super) fn within(&mut self, name: &str, describe: impl FnOnce(&mut Self)) {
        let len = self.path.len();
        if len > 0 && !name.is_empty() {
            self.path.push('.');
        }
        self.path.push_str(name);
        describe(self);
        self.path.truncate(len);
    }

    pub(super) fn numbers(&mut self, lanes: usize) {
        let field = self.field();
        self.lanes.resize(self.lanes.len() + lanes, field);
    }

    pub(super) fn pool<T: Send + Sync + 'static>(&mut self, opaque: bool, recyclable: bool) {
        let field = self.field();
        self.fields[field].opaque |= opaque;
        self.store(Box::new(Pool::<T>::new(recyclable)));
    }

    pub(super) fn kept<T: Send + Sync + 'static>(&mut self) {
        self.store(Box::new(Kept::<T>(Vec::new())));
    }

    fn store(&mut self, store: Box<dyn Store>) {
        let Stores { stores, places, .. } = &mut self.stores;
        places.resize(self.lanes.len(), u32::MAX);
        places.push(stores.len() as u32);
        stores.push((self.lanes.len(), store));
        self.numbers(1);
    }

    fn field(&mut self) -> usize {
        self.fields.iter().position(|field| field.name == self.path).unwrap_or_else(|| {
            self.fields.push(FieldMemory { name: self.path.clone(), bytes: 0, opaque: false });
            self.fields.len() - 1
        })
    }
}
