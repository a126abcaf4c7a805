//! Recording which changes each watcher has not seen at the end of a frame.
//!
//! Only the order of ticks matters, so a frame has *ranks* in their place. A watcher sees a change
//! whose rank is above its own. Each rank is the lowest that keeps the order between a type's
//! changes and its readers, so it does not depend on which of two parallel systems ran first.
//!
//! ```text
//!  in one tick:   poison (reads Poisoned)   bite (inserts it)   heal (reads it)
//!  rank:          0                         1                   1
//! ```

use alloc::boxed::Box;
use alloc::vec::Vec;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::{ComponentId, StorageType};
use bevy_ecs::prelude::*;

use super::entity_list;
use super::watchers::{Watcher, Watchers};
use crate::Recordable;
use crate::bevy::adapter::{Trackable, Writer};
use crate::bevy::hiding::Hidden;
use crate::bevy::markers::{Immune, Rewind};
use crate::bevy::reach::query_with_disabled;
use crate::bevy_shared::edit;

#[derive(Recordable, Default)]
pub struct Unseen {
    /// Of a pause, when there is nothing to write back but the watchers' own ticks.
    pub is_tail: bool,
    pub watchers: Vec<Position>,
    pub groups: Vec<Group>,
    /// The lists of all groups.
    pub entities: Vec<u8>,
}

#[derive(Recordable, Clone, Copy, PartialEq)]
pub enum Position {
    Rank(u32),
    /// The tick of one that has not run for a while. What it has missed would be long to list.
    Idle(u32),
}

#[derive(Recordable, Clone, Copy, PartialEq)]
pub struct Group {
    /// An index into [`Scans`].
    pub scan: u32,
    pub kind: Kind,
    pub rank: u32,
    /// The length of its list.
    pub bytes: u32,
}

#[derive(Recordable, Clone, Copy, PartialEq)]
pub enum Kind {
    /// All that no `Changed` group of the type lists.
    OthersChanged,
    Changed,
    Added,
}

/// Is given some entities, the ticks at which their component was added, and those of its changes.
type Visit<'a> = &'a mut dyn FnMut(&[Entity], &[Tick], &[Tick]);

type Run = Box<dyn FnMut(&World, Visit<'_>) + Send + Sync>;

pub struct Scan {
    pub id: ComponentId,
    /// Goes through the holders that are in time.
    pub run: Run,
    /// Marks one as changed, in the way that its mutability allows.
    pub touch: fn(&mut World, Entity),
    /// The level that most changes had lately. A *level* is how many readers ran before a change.
    usual_level: usize,
}

/// One for each type whose changes are recorded. Only ever appended to.
#[derive(Resource, Default)]
pub struct Scans(pub Vec<Scan>);

type InTime = (With<Rewind>, Without<Immune>, Without<Hidden>);

impl Scans {
    pub fn add_component<T: Trackable>(world: &mut World) {
        let mut query = query_with_disabled::<(Entity, Ref<'static, T>), InTime>(world);
        Self::add::<T>(
            world,
            Box::new(move |world, visit| {
                if T::STORAGE_TYPE == StorageType::Table {
                    for (entities, column) in query.contiguous_iter(world).into_iter().flatten() {
                        visit(entities, column.added_ticks_slice(), column.changed_ticks_slice());
                    }
                } else {
                    query.iter(world).for_each(|(it, value)| {
                        visit(&[it], &[value.added()], &[value.last_changed()])
                    });
                }
            }),
        );
    }

    pub fn add_resource<R: Resource + Trackable>(world: &mut World) {
        Self::add::<R>(
            world,
            Box::new(|world, visit| {
                if let Some((entity, ticks)) =
                    world.resource_entity::<R>().zip(world.get_resource_change_ticks::<R>())
                {
                    visit(&[entity], &[ticks.added], &[ticks.changed]);
                }
            }),
        );
    }

    fn add<T: Trackable>(world: &mut World, run: Run) {
        let id = world.register_component::<T>();
        let all = &mut world.get_resource_or_init::<Self>().into_inner().0;
        if all.iter().all(|scan| scan.id != id) {
            let touch = |world: &mut World, entity| {
                if let Some(copy) = T::Mutability::write(world, entity, |_| true) {
                    edit(world, entity, |entity| _ = entity.insert(copy));
                }
            };
            all.push(Scan { id, run, touch, usual_level: 0 });
        }
    }
}

/// A spawn is the addition of [`Rewind`], and concerns a watcher whichever types that reads.
pub fn reads(world: &World, watcher: &Watcher, id: ComponentId) -> bool {
    watcher.access.has_read(id) || world.component_id::<Rewind>() == Some(id)
}

pub const fn age(now: Tick, then: Tick) -> u32 {
    now.get().wrapping_sub(then.get())
}

/// The memory that it takes to fill an [`Unseen`].
#[derive(Default)]
pub struct Survey {
    /// The age and index of each watcher that is not idle, oldest first.
    active: Vec<(u32, usize)>,
    /// The ages of those that read the type at hand.
    readers: Vec<u32>,
    /// By level.
    changed: Vec<Vec<Entity>>,
    added: Vec<Vec<Entity>>,
    /// The index of each group above level 0, with the age of the last reader before its changes.
    followers: Vec<(u32, usize)>,
    /// By scan, the highest rank so far of a reader and of a change.
    highest: Vec<(u32, u32)>,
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
        unseen.watchers.extend(watchers.iter().map(|it| Position::Idle(it.last_run().get())));
        unseen.groups.clear();
        unseen.entities.clear();
        let ages = watchers.iter().map(|it| age(now, it.last_run())).zip(0..);
        self.active.clear();
        self.active.extend(ages.filter(|it| lately.is_some_and(|lately| it.0 < age(now, lately))));
        self.active.sort_unstable_by(|a, b| b.cmp(a));

        self.followers.clear();
        for (scan, index) in scans.0.iter_mut().zip(0..) {
            let readers = self.active.iter().filter(|it| reads(world, &watchers[it.1], scan.id));
            self.readers.clear();
            self.readers.extend(readers.map(|it| it.0));
            if !self.readers.is_empty() {
                self.survey_type(world, now, (scan, index), unseen);
            }
        }
        self.rank(world, scans, unseen);
    }

    fn survey_type(
        &mut self,
        world: &World,
        now: Tick,
        (scan, index): (&mut Scan, u32),
        unseen: &mut Unseen,
    ) {
        let Self { readers, changed, added, followers, .. } = self;
        for lists in [&mut *changed, &mut *added] {
            lists.iter_mut().for_each(Vec::clear);
            lists.resize_with(lists.len().max(readers.len() + 1), Vec::new);
        }
        let (usual, mut count) = (scan.usual_level.min(readers.len()), 0);
        (scan.run)(world, &mut |entities, added_at, changed_at| {
            count += entities.len();
            // An addition is a change too.
            if list_unusual(entities, changed_at, (now, readers, usual), changed) || usual > 0 {
                list_unusual(entities, added_at, (now, readers, 0), added);
            }
        });

        let mut add = |kind, level: usize, entities: &[Entity]| {
            let start = unseen.entities.len();
            entity_list::write(&mut unseen.entities, entities);
            followers.extend(level.checked_sub(1).map(|last| (readers[last], unseen.groups.len())));
            let bytes = (unseen.entities.len() - start) as u32;
            unseen.groups.push(Group { scan: index, kind, rank: 0, bytes });
        };
        let others = count - changed.iter().map(Vec::len).sum::<usize>();
        if usual > 0 && others > 0 {
            add(Kind::OthersChanged, usual, &[]);
        }
        for (kind, lists) in [(Kind::Changed, &*changed), (Kind::Added, &*added)] {
            let levels = lists.iter().enumerate().filter(|(_, list)| !list.is_empty());
            levels.for_each(|(level, list)| add(kind, level, list));
        }
        scan.usual_level = changed.iter().position(|list| list.len() > 2 * others).unwrap_or(usual);
    }

    fn rank(&mut self, world: &World, scans: &Scans, unseen: &mut Unseen) {
        self.followers.sort_unstable_by(|a, b| b.cmp(a));
        self.highest.clear();
        self.highest.resize(scans.0.len(), (0, 0));
        let mut followers = self.followers.iter().peekable();
        for (position, &(age, index)) in self.active.iter().enumerate() {
            let watcher = &Watchers::of(world)[index];
            let read = || (0..scans.0.len()).filter(|&it| reads(world, watcher, scans.0[it].id));
            let rank = read().map(|scan| self.highest[scan].1).max().unwrap_or(0);
            read().for_each(|scan| self.highest[scan].0 = self.highest[scan].0.max(rank));
            unseen.watchers[index] = Position::Rank(rank);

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
        let lists = self.changed.iter().chain(&self.added).map(Vec::capacity).sum::<usize>();
        lists * size_of::<Entity>()
            + (self.active.capacity() + self.followers.capacity()) * size_of::<(u32, usize)>()
    }
}

/// Adds each entity whose tick is not at the `usual` level to the list of its level, and tells
/// whether there was any.
fn list_unusual(
    entities: &[Entity],
    ticks: &[Tick],
    (now, readers, usual): (Tick, &[u32], usize),
    lists: &mut [Vec<Entity>],
) -> bool {
    const CHUNK: usize = 32;
    let youngest = readers.get(usual).copied().unwrap_or(0);
    let span = usual.checked_sub(1).map_or(u32::MAX, |last| readers[last]) - youngest;
    let is_unusual = |&tick: &Tick| age(now, tick).wrapping_sub(youngest) >= span;
    let mut has_any = false;
    for (entities, ticks) in entities.chunks(CHUNK).zip(ticks.chunks(CHUNK)) {
        // Without an early exit, this is done for several ticks at once.
        if ticks.iter().fold(false, |any, tick| any | is_unusual(tick)) {
            has_any = true;
            for (&entity, &tick) in entities.iter().zip(ticks).filter(|it| is_unusual(it.1)) {
                lists[readers.partition_point(|&reader| reader > age(now, tick))].push(entity);
            }
        }
    }
    has_any
}
