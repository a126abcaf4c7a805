//! Who there is in a recording: when each exists, under which handle, and where its components are.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::{Range, RangeInclusive};

use hashbrown::HashMap;

use super::lines::{StepId, Steps};
use super::value::Entity;

/// The position of a recorder among those of a recording.
pub(super) type GroupId = u32;

/// A table, and one of its slots.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub table: u32,
    pub slot: u32,
}

pub(super) struct Member {
    pub id: Entity,
    pub group: GroupId,
    key: u32,
    /// The last that it had.
    pub name: Option<Box<str>>,
    /// Each table of components that has had a row for it, in their order.
    pub places: Vec<Place>,
    /// It exists while it has any.
    rows: u32,
    /// Never empty, and in the order of their steps.
    states: Vec<State>,
}

/// How a member is from some step on.
#[derive(Clone, Copy)]
struct State {
    step: StepId,
    exists: bool,
    handle: Option<u64>,
}

impl Member {
    pub fn first_step(&self) -> StepId {
        self.states[0].step
    }

    fn state(&self, step: StepId) -> Option<State> {
        self.states[..self.states.partition_point(|it| it.step <= step)].last().copied()
    }

    pub fn exists(&self, step: StepId) -> bool {
        self.state(step).is_some_and(|it| it.exists)
    }

    pub fn handle(&self, step: StepId) -> Option<u64> {
        self.state(step).filter(|it| it.exists)?.handle
    }

    /// The first step after `step` in which it may come or go.
    pub fn next_step(&self, step: StepId) -> Option<StepId> {
        Some(self.states.get(self.states.partition_point(|it| it.step <= step))?.step)
    }

    /// The first and the last frame of each stretch in which it exists, and its handle there.
    fn stretches(
        &self,
        steps: Steps<'_>,
    ) -> impl DoubleEndedIterator<Item = (u64, u64, Option<u64>)> {
        self.states.iter().enumerate().filter(|(_, it)| it.exists).filter_map(
            move |(index, state)| {
                let first = steps.frame_from(state.step)?;
                let end = self.states.get(index + 1).and_then(|it| steps.frame_from(it.step));
                let last = end.map_or(Some(steps.last), |end| end.checked_sub(1))?;
                (first <= last).then_some((first, last, state.handle))
            },
        )
    }

    /// The first and the last frame that have it.
    pub fn lifetime(&self, steps: Steps<'_>) -> Option<RangeInclusive<u64>> {
        let mut stretches = self.stretches(steps);
        let (first, last, _) = stretches.next()?;
        Some(first..=stretches.next_back().map_or(last, |it| it.1))
    }

    /// Counts a row that comes or goes.
    pub fn count_row(&mut self, step: StepId, comes: bool) {
        self.rows = if comes { self.rows + 1 } else { self.rows - 1 };
        let exists = self.rows > 0;
        if self.last().exists != exists {
            self.state_at(step).exists = exists;
        }
    }

    fn last(&self) -> State {
        self.states[self.states.len() - 1]
    }

    fn state_at(&mut self, step: StepId) -> &mut State {
        if self.last().step < step {
            self.states.reserve_exact(1 + self.states.len() / 2);
            self.states.push(State { step, ..self.last() });
        }
        let last = self.states.len() - 1;
        &mut self.states[last]
    }
}

#[derive(Default)]
pub(super) struct Entities {
    /// In the order of their ids, and so of their first steps.
    members: Vec<Member>,
    next_id: u64,
    by_key: HashMap<(GroupId, u32), Entity>,
    /// By key, those of the last step. An entity becomes a member only with its first component.
    handles: HashMap<(GroupId, u32), u64>,
    /// Those that have had a handle, on any branch.
    holders: HashMap<(GroupId, u64), Vec<Entity>>,
    /// The steps in which one that is no member has a handle of those, as it can after a load.
    taken: HashMap<(GroupId, u64), Vec<Range<StepId>>>,
}

impl Entities {
    pub fn all(&self) -> &[Member] {
        &self.members
    }

    fn position(&self, id: Entity) -> Option<usize> {
        // Until some are discarded, it is its own number.
        let own = usize::try_from(id.0)
            .ok()
            .filter(|&it| self.members.get(it).is_some_and(|it| it.id == id));
        own.or_else(|| self.members.binary_search_by_key(&id, |it| it.id).ok())
    }

    pub fn get(&self, id: Entity) -> Option<&Member> {
        self.members.get(self.position(id)?)
    }

    pub fn get_mut(&mut self, id: Entity) -> Option<&mut Member> {
        self.position(id).map(|position| &mut self.members[position])
    }

    pub fn of_key(&self, group: GroupId, key: u32) -> Option<Entity> {
        self.by_key.get(&(group, key)).copied()
    }

    /// The entity with this key, which may be new.
    pub fn add(&mut self, group: GroupId, key: u32, step: StepId) -> Entity {
        if let Some(id) = self.of_key(group, key) {
            return id;
        }
        let (id, handle) = (Entity(self.next_id), self.handles.get(&(group, key)).copied());
        let states = alloc::vec![State { step, exists: false, handle }];
        self.members.push(Member {
            id,
            group,
            key,
            name: None,
            places: Vec::new(),
            rows: 0,
            states,
        });
        self.by_key.insert((group, key), id);
        self.next_id += 1;
        if let Some(handle) = handle {
            self.give_up((group, handle), step);
            self.add_holder((group, handle), id);
        }
        id
    }

    pub fn set_handle(&mut self, (group, key): (GroupId, u32), handle: u64, step: StepId) {
        let old = self.handles.insert((group, key), handle);
        if old != Some(handle) && self.of_key(group, key).is_none() {
            old.into_iter().for_each(|old| self.give_up((group, old), step));
            if self.holders.contains_key(&(group, handle)) {
                self.taken.entry((group, handle)).or_default().push(step..StepId::MAX);
            }
        }
        let member = self.of_key(group, key).and_then(|id| self.get_mut(id));
        if let Some(member) = member.filter(|it| it.last().handle != Some(handle)) {
            member.state_at(step).handle = Some(handle);
            let id = member.id;
            self.add_holder((group, handle), id);
        }
    }

    pub fn forget_handle(&mut self, (group, key): (GroupId, u32), step: StepId) {
        let handle =
            self.handles.remove(&(group, key)).filter(|_| self.of_key(group, key).is_none());
        handle.into_iter().for_each(|handle| self.give_up((group, handle), step));
    }

    /// Notes that a handle is no longer [taken](Self::taken).
    fn give_up(&mut self, handle: (GroupId, u64), step: StepId) {
        let last = self.taken.get_mut(&handle).and_then(|steps| steps.last_mut());
        last.into_iter().for_each(|last| last.end = last.end.min(step));
    }

    pub fn add_holder(&mut self, handle: (GroupId, u64), id: Entity) {
        let holders = self.holders.entry(handle).or_insert_with(|| Vec::with_capacity(1));
        holders.extend(Some(id).filter(|id| holders.last() != Some(id)));
    }

    /// The entity that was the last to have a handle, in the frames of a line up to that of `step`.
    pub fn holder(&self, handle: (GroupId, u64), step: StepId, steps: Steps<'_>) -> Option<Entity> {
        if self.taken.get(&handle).is_some_and(|all| all.iter().any(|it| it.contains(&step))) {
            return None;
        }
        let last_frame = |member: &Member| {
            // The actors of a clip have theirs in no frame.
            let mut own = member.stretches(steps).filter(|it| it.2.is_none_or(|it| it == handle.1));
            own.rfind(|it| steps.of(it.0) <= step).map(|it| (it.0, member.id))
        };
        Some(self.holders.get(&handle)?.iter().filter_map(|&id| last_frame(self.get(id)?)).max()?.1)
    }

    /// Forgets those that are gone by `step` and have not come back. `free` gets their places.
    pub fn discard_before(&mut self, step: StepId, mut free: impl FnMut(Place)) {
        self.members.retain_mut(|member| {
            let past = member.states.partition_point(|it| it.step <= step);
            let is_kept = member.last().exists || past < member.states.len();
            if is_kept && past > 1 {
                // Its first step stays, as the members are in the order of those.
                let first_step = member.first_step();
                member.states.drain(..past - 1);
                member.states[0].step = first_step;
            } else if !is_kept {
                self.by_key.remove(&(member.group, member.key));
                member.places.iter().copied().for_each(&mut free);
            }
            is_kept
        });
        let mut holders = core::mem::take(&mut self.holders);
        holders.retain(|&(_, handle), holders| {
            let had_it = |member: &Member| member.states.iter().any(|it| it.handle == Some(handle));
            holders.retain(|&id| self.get(id).is_some_and(had_it));
            !holders.is_empty()
        });
        self.holders = holders;
        self.taken.retain(|_, all| {
            all.retain(|it| it.end > step);
            !all.is_empty()
        });
    }
}
