//! Finding what is [`Unseen`].
//!
//! The *level* of a change is how many of the type's readers ran before it. Those have not seen it.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{MAX_CHANGE_AGE, Tick};
use bevy_ecs::prelude::*;
use fearless_simd::{Simd, dispatch};

use super::entity_sets::{SetWriter, Source};
use super::scans::{Column, Gathered, Scan, Scans};
use super::unseen::{Group, Position, Unseen};
use super::watchers::Watchers;
use crate::bevy::ages::{CHUNK, age, mask_of, rows};
use crate::bevy::markers::Rewind;

/// But for the writer, its fields are only kept for their memory.
#[derive(Default)]
pub struct Survey {
    /// The age and index of each watcher that is not idle, oldest first.
    active: Vec<(u32, usize)>,
    /// The ages of those that read the type at hand.
    readers: Vec<u32>,
    /// Of the column at hand: changes, and additions.
    found: [Vec<Found>; 2],
    /// What is to be listed of the type at hand, by level, likewise.
    few: Vec<[Vec<Entity>; 2]>,
    gathered: Gathered,
    writer: SetWriter,
    /// The index of each group, after the age of the last reader before its changes.
    followers: Vec<(u32, usize)>,
    /// By scan, the highest rank so far of a reader and of a change.
    highest: Vec<(u32, u32)>,
}

/// Those rows of one chunk that changed, or were added, at one level.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Found {
    level: u32,
    chunk: u32,
    mask: u32,
}

impl Survey {
    /// A watcher is idle unless it has run since `lately`.
    pub fn take(
        &mut self,
        world: &World,
        scans: &mut Scans,
        lately: Option<Tick>,
        unseen: &mut Unseen,
    ) {
        let (watchers, now) = (Watchers::of(world), world.read_change_tick());
        unseen.watchers.clear();
        unseen.watchers.extend(watchers.iter().map(|it| match age(now, it.last_run()) {
            MAX_CHANGE_AGE.. => (it.names, Position::NeverRan),
            _ => (it.names, Position::Idle(it.last_run().get())),
        }));
        unseen.groups.clear();
        unseen.scans.clear();
        unseen.scans.extend(scans.0.iter().map(|scan| scan.name));
        self.writer.begin(&mut unseen.sets);
        let built = watchers.iter().enumerate().filter(|it| !it.1.is_expected());
        let ages = built.map(|(index, it)| (age(now, it.last_run()), index));
        self.active.clear();
        self.active.extend(ages.filter(|it| lately.is_some_and(|lately| it.0 < age(now, lately))));
        self.active.sort_unstable_by(|a, b| b.cmp(a));

        // A spawn is the addition of `Rewind`, and concerns a watcher whichever types that reads.
        let spawn = world.component_id::<Rewind>();
        let reads = |watcher: usize, scan: &Scan| {
            watchers[watcher].access.has_read(scan.id) || spawn == Some(scan.id)
        };
        self.followers.clear();
        for (scan, index) in scans.0.iter_mut().zip(0..) {
            self.readers.clear();
            self.readers.extend(self.active.iter().filter(|it| reads(it.1, scan)).map(|it| it.0));
            if !self.readers.is_empty() {
                self.few.resize_with(self.few.len().max(self.readers.len() + 1), Default::default);
                let mut gathered = core::mem::take(&mut self.gathered);
                (scan.run)(world, &mut gathered, &mut |it| {
                    self.take_column(world, index, it, unseen)
                });
                self.gathered = gathered;
                self.list_few(index, unseen);
            }
        }
        self.rank(scans, reads, unseen);
        // They have had the index up to here.
        unseen.groups.iter_mut().for_each(|group| group.scan = scans.0[group.scan as usize].name);
    }

    fn take_column(&mut self, world: &World, scan: u32, column: Column<'_>, unseen: &mut Unseen) {
        let Self { readers, found, few, writer, followers, .. } = self;
        let Column { entities, is_table, .. } = column;
        let now = world.read_change_tick();
        dispatch!(fearless_simd::Level::new(), simd => find(simd, column, (now, readers), found));
        let levels = found.iter().zip([false, true]).flat_map(|(found, is_added)| {
            found.chunk_by(|a, b| a.level == b.level).map(move |same| (same, is_added))
        });
        for (same, is_added) in levels {
            let level = same[0].level as usize;
            let words = same.iter().map(|it| (it.chunk as usize, it.mask));
            let members = same.iter().map(|it| it.mask.count_ones() as usize).sum();
            if SetWriter::is_dense(members, entities.len()) {
                let table = is_table.then(|| world.entity(entities[0]).location().table_id);
                let source = table.map_or(Source::Holders(scan), |it| Source::Table(it.as_u32()));
                let set = writer.mask(&mut unseen.sets, (source, entities), words);
                followers.push((readers[level - 1], unseen.groups.len()));
                unseen.groups.push(Group { scan, is_added, rank: 0, set });
            } else {
                let list = &mut few[level][usize::from(is_added)];
                words.for_each(|(at, mask)| list.extend(rows(at, mask).map(|row| entities[row])));
            }
        }
    }

    fn list_few(&mut self, scan: u32, unseen: &mut Unseen) {
        for (lists, &last_reader) in self.few[1..].iter_mut().zip(&self.readers) {
            for (list, is_added) in lists.iter_mut().zip([false, true]) {
                if !list.is_empty() {
                    let set = SetWriter::list(&mut unseen.sets, list);
                    self.followers.push((last_reader, unseen.groups.len()));
                    unseen.groups.push(Group { scan, is_added, rank: 0, set });
                    list.clear();
                }
            }
        }
    }

    fn rank(&mut self, scans: &Scans, reads: impl Fn(usize, &Scan) -> bool, unseen: &mut Unseen) {
        self.followers.sort_unstable_by(|a, b| b.cmp(a));
        self.highest.clear();
        self.highest.resize(scans.0.len(), (0, 0));
        let mut followers = self.followers.iter().peekable();
        for (position, &(age, index)) in self.active.iter().enumerate() {
            let read = || (0..scans.0.len()).filter(|&it| reads(index, &scans.0[it]));
            let rank = read().map(|scan| self.highest[scan].1).max().unwrap_or(0);
            read().for_each(|scan| self.highest[scan].0 = self.highest[scan].0.max(rank));
            unseen.watchers[index].1 = Position::Rank(rank);

            let is_last_of_its_age = self.active.get(position + 1).is_none_or(|next| next.0 != age);
            while let Some(&(_, group)) = followers.next_if(|it| is_last_of_its_age && it.0 == age)
            {
                let group = &mut unseen.groups[group];
                let (reader, change) = &mut self.highest[group.scan as usize];
                (group.rank, *change) = (*reader + 1, *reader + 1);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let few = self.few.iter().flatten().map(Vec::capacity).sum::<usize>();
        few * size_of::<Entity>()
            + self.found.iter().map(Vec::capacity).sum::<usize>() * size_of::<Found>()
            + self.gathered.0.capacity() * size_of::<(Entity, [Tick; 2])>()
            + self.writer.bytes()
            + (self.active.capacity() + self.followers.capacity()) * size_of::<(u32, usize)>()
    }
}

/// Fills both lists, in order, with the rows that some reader has not seen.
#[inline(always)]
fn find<S: Simd>(
    simd: S,
    column: Column<'_>,
    (now, readers): (Tick, &[u32]),
    [changed, added]: &mut [Vec<Found>; 2],
) {
    changed.clear();
    added.clear();
    for (chunk, ticks) in column.changed.chunks(CHUNK).enumerate() {
        // An addition is a change too, so only a chunk with changes can have one.
        if find_in_chunk(simd, (chunk, ticks), (now, readers), changed) {
            let ticks = &column.added[chunk * CHUNK..][..ticks.len()];
            find_in_chunk(simd, (chunk, ticks), (now, readers), added);
        }
    }
    changed.sort_unstable();
    added.sort_unstable();
}

/// Tells whether it found any.
#[inline(always)]
fn find_in_chunk<S: Simd>(
    simd: S,
    (chunk, ticks): (usize, &[Tick]),
    (now, readers): (Tick, &[u32]),
    found: &mut Vec<Found>,
) -> bool {
    let unseen = mask_of(simd, ticks, now, 0..readers[0]);
    let mut left = unseen;
    while left != 0 {
        let first = age(now, ticks[left.trailing_zeros() as usize]);
        let level = readers.partition_point(|&reader| reader > first);
        let ages = readers.get(level).copied().unwrap_or(0)..readers[level - 1];
        let mask = mask_of(simd, ticks, now, ages);
        found.push(Found { level: level as u32, chunk: chunk as u32, mask });
        left &= !mask;
    }
    unseen != 0
}
