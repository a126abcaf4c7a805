//! Values of one type, behind an interface that does not name it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use crate::buffer::{Buffer, Room};

/// A `Vec<Option<T>>`.
pub(crate) trait Items: Any + Send + Sync {
    fn item(&self, index: usize) -> Option<&dyn Any>;
    fn drop_item(&mut self, index: usize);
    fn keep_first(&mut self, len: usize);
    fn fit_items(&mut self, room: Room);
    fn item_size(&self) -> usize;
    fn total_bytes(&self) -> usize;
}

pub(crate) type NewItems = fn() -> Box<dyn Items>;

pub(crate) fn new_items<T: Send + Sync + 'static>() -> Box<dyn Items> {
    Box::new(Vec::<Option<T>>::new())
}

impl<T: Send + Sync + 'static> Items for Vec<Option<T>> {
    fn item(&self, index: usize) -> Option<&dyn Any> {
        Some(self.get(index)?.as_ref()?)
    }

    fn drop_item(&mut self, index: usize) {
        if let Some(item) = self.get_mut(index) {
            *item = None;
        }
    }

    fn keep_first(&mut self, len: usize) {
        self.truncate(len);
    }

    fn fit_items(&mut self, room: Room) {
        self.fit(room);
    }

    fn item_size(&self) -> usize {
        size_of::<Option<T>>()
    }

    fn total_bytes(&self) -> usize {
        self.bytes()
    }
}

impl dyn Items {
    #[inline]
    pub fn get<T: 'static>(&self, index: usize) -> Option<&T> {
        (self as &dyn Any).downcast_ref::<Vec<Option<T>>>()?.get(index)?.as_ref()
    }

    /// The item at `index`, for which the list is lengthened if need be.
    pub fn entry<T: 'static>(&mut self, index: usize) -> &mut Option<T> {
        let items = (self as &mut dyn Any).downcast_mut::<Vec<Option<T>>>();
        let items = items.expect("items are looked up by their type");
        if items.len() <= index {
            items.make_room(index + 1 - items.len());
            items.resize_with(index + 1, || None);
        }
        &mut items[index]
    }
}
