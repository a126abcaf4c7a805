//! The last value of each skipped field, for when its owner has to be built again.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;

use crate::buffer::{Buffer, Room};
use crate::index::Row;
use crate::items::{Items, NewItems};
use crate::memory::Footprint;

/// One skipped field. Variants share their lanes, so a lane alone does not tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Site {
    pub lane: usize,
    /// Its position among the fields of its own struct or enum.
    pub field: usize,
    pub id: TypeId,
}

pub(crate) struct SkippedFields {
    /// The values of each site, by row.
    sites: Vec<(Site, Box<dyn Items>)>,
    /// The rows that a site is to have room for.
    rows: usize,
}

impl SkippedFields {
    pub const fn new() -> Self {
        Self { sites: Vec::new(), rows: 0 }
    }

    fn position(&self, site: Site) -> Result<usize, usize> {
        let start = self.sites.partition_point(|(known, _)| known.lane < site.lane);
        let mut in_lane = self.sites[start..].iter().take_while(|it| it.0.lane == site.lane);
        in_lane.position(|(known, _)| *known == site).map(|at| start + at).ok_or(start)
    }

    pub fn get<T: 'static>(&self, site: Site, row: Row) -> Option<&T> {
        self.sites[self.position(site).ok()?].1.get(row.index())
    }

    pub fn items(&mut self, site: Site, new_items: NewItems) -> &mut dyn Items {
        let position = self.position(site).unwrap_or_else(|position| {
            self.sites.insert(position, (site, new_items()));
            self.sites[position].1.fit_items(Room::For(self.rows));
            position
        });
        &mut *self.sites[position].1
    }

    pub fn forget(&mut self, row: Row) {
        self.sites.iter_mut().for_each(|(_, items)| items.drop_item(row.index()));
    }

    pub fn fit(&mut self, room: Room) {
        self.rows = if let Room::For(rows) = room { rows } else { 0 };
        self.sites.iter_mut().for_each(|(_, items)| items.fit_items(room));
    }

    pub fn shorten(&mut self, rows: usize) {
        self.sites.iter_mut().for_each(|(_, items)| items.keep_first(rows));
    }

    /// The lane and the bytes of each site.
    pub fn weights(&self) -> impl Iterator<Item = (usize, usize)> {
        self.sites.iter().map(|(site, items)| (site.lane, items.total_bytes()))
    }

    pub fn footprint(&self) -> Footprint {
        Footprint::fixed(self.sites.bytes() + self.weights().map(|(_, bytes)| bytes).sum::<usize>())
    }
}
