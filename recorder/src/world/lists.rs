use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use crate::buffer::{Buffer, Room};
use crate::memory::Footprint;

/// A list for each table of a world, or for each type of each.
///
/// Tables pass their memory on. A crowd that moves through many archetypes would otherwise leave
/// room for itself in each, and freeing that room would make a table that refills allocate.
pub(super) struct Lists<T>(Vec<Vec<T>>);

/// The bytes from which a list's memory is worth passing on.
const LARGE: usize = 1024;

impl<T: Copy> Lists<T> {
    pub const fn new() -> Self {
        Self(Vec::new())
    }

    /// Makes sure that there are `tables` lists.
    pub fn grow(&mut self, tables: usize) {
        if self.0.len() < tables {
            self.0.make_room(tables - self.0.len());
            self.0.resize_with(tables, Vec::new);
        }
    }

    /// Adds a list, and returns its number.
    pub fn add(&mut self) -> u32 {
        self.grow(self.0.len() + 1);
        self.0.len() as u32 - 1
    }

    #[inline]
    pub fn push(&mut self, table: usize, item: T) {
        if self.0[table].len() == self.0[table].capacity() {
            self.make_room(table);
        }
        self.0[table].push(item);
    }

    #[cold]
    fn make_room(&mut self, table: usize) {
        let len = self.0[table].len();
        let is_idle = |list: &Vec<T>| list.capacity() > 2 * len && list.len() <= len / 2;
        let idle = (size_of::<T>() * len >= LARGE).then(|| self.0.iter().position(is_idle));
        let Some([full, idle]) =
            idle.flatten().and_then(|it| self.0.get_disjoint_mut([table, it]).ok())
        else {
            return self.0[table].make_room(1);
        };
        let shared = idle.len();
        full[..shared].swap_with_slice(idle);
        idle.extend(full.drain(shared..));
        core::mem::swap(full, idle);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.0.iter().map(Vec::as_slice)
    }

    pub fn fit(&mut self, room: Room) {
        self.0.iter_mut().for_each(|list| list.fit(room));
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    pub fn footprint(&self) -> Footprint {
        self.0.fixed_footprint() + self.0.iter().map(Buffer::fixed_footprint).sum()
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = Vec<T>;

    #[inline]
    fn index(&self, table: usize) -> &Vec<T> {
        &self.0[table]
    }
}

impl<T> IndexMut<usize> for Lists<T> {
    #[inline]
    fn index_mut(&mut self, table: usize) -> &mut Vec<T> {
        &mut self.0[table]
    }
}
