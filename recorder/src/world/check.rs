//! The world's part in a determinism check: comparing a repeated frame with the recorded one, and
//! leaving no trace of the repeat.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::adapter::Adapter;
use super::clip::{Part, Workroom};
use super::history::{History, State};
use super::id_set::IdSet;
use super::mirror::{Goal, Mirror};
use super::tables::Entry;
use crate::findings::{Divergence, UntrackedType};
use crate::index::EntityId;
use crate::timeline::Playhead;

pub(super) struct Check<A: Adapter> {
    /// The frame that the game last resumed from, and so that a repeat starts from.
    start: u64,
    /// An entity that the repeat spawns is a *substitute* for the one that the recorded run did,
    /// and has its id meanwhile. This has the handle and the entry of the recorded one.
    substituted: HashMap<EntityId, (A::Entity, Entry)>,
    /// Those that have died in the repeat. One that was dead before has a last handle that no value has.
    died: IdSet,
    /// The entities that were immune in the frame shown and are not now. No frame could bring back
    /// what they were before the check, so it leaves them out and keeps their components here.
    spared: Vec<(EntityId, Option<Vec<Part<A>>>)>,
}

impl<A: Adapter> Check<A> {
    pub fn new() -> Self {
        Self { start: 0, substituted: HashMap::new(), died: IdSet::default(), spared: Vec::new() }
    }

    pub const fn set_start(&mut self, frame: u64) {
        self.start = frame;
    }

    pub fn is_substitute(&self, id: EntityId) -> bool {
        !self.substituted.is_empty() && self.substituted.contains_key(&id)
    }

    /// Called before the world is rewound for the repeat, which can be more than once.
    pub fn begin(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        playhead: &Playhead<'_>,
    ) {
        mirror.take_census(history, world);
        mirror.set_in_check(true);
        self.died.clear();
        note_untracked((history, mirror), world, mirror.tables().all_ids(), playhead);
        let lives = history.lives();
        for id in lives.ids().filter(|&id| lives.serial(id).is_some()) {
            let entry = mirror.entry(id);
            if history.state(id) == State::Immune && !entry.is_immune && !entry.is_spared {
                let components: Vec<_> = mirror.components().cloned().collect();
                let (handle, live) = (mirror.handle(id), mirror.live(world));
                let types = history.columns().iter().zip(components);
                let parts = types.map(|of| Part::of_entity(of, &live, handle));
                self.spared.push((id, entry.is_alive.then(|| parts.collect())));
                mirror.edit_entry(id, |entry| entry.is_spared = true);
            }
        }
    }

    /// The first difference between the world and the playhead's frame.
    pub fn compare(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        playhead: Playhead<'_>,
    ) -> Option<Divergence> {
        mirror.take_census(history, world);
        let is_repeat = playhead.frame > history.cursor();
        let has_died = |&&id: &&_| !mirror.entry(id).is_alive && history.state(id) != State::Absent;
        mirror.changed().iter().filter(has_died).for_each(|&id| self.died.insert(id));
        mirror.seek(history, world, playhead);
        let (mut missing, mut extra) = self.unmatched((history, mirror), world, is_repeat);
        if is_repeat && !missing.is_empty() {
            self.substitute((history, mirror), &mut missing, &mut extra);
            mirror.take_census(history, world);
        }
        mirror.update_mapping(history);
        mirror.map_the_dead(history, self.died.as_slice());
        note_untracked((history, mirror), world, mirror.changed().iter().copied(), &playhead);
        for column in history.columns().iter().filter(|column| !column.is_active()) {
            playhead.note_skipped(column.ty().name);
        }

        let missing = missing.first().map(|&id| (history.names().get(id), false));
        if let Some((name, exists)) = missing.or(extra.first().map(|&id| (mirror.handle(id), true)))
        {
            return Some(Divergence::of_presence(
                playhead.frame,
                "",
                Some(format!("{name:?}")),
                exists,
            ));
        }
        let living: Vec<_> = mirror.tables().all_ids().collect();
        living.into_iter().find_map(|id| match mirror.goal(history, world, id) {
            Goal::Present => mirror.compare(history, world, id, playhead),
            _ => None,
        })
    }

    /// The entities that only the history has in this frame, and those that only the world has.
    /// Both are in the order in which they were first seen.
    fn unmatched(
        &self,
        (history, mirror): (&History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        is_repeat: bool,
    ) -> (Vec<EntityId>, Vec<EntityId>) {
        let (lives, mut changed) = (history.lives(), mirror.changed().to_vec());
        lives.sort_by_serial(&mut changed);
        let (mut missing, mut extra) = (Vec::new(), Vec::new());
        for id in changed {
            // Until it has a tracked component, nothing tells a repeated spawn from any other.
            let must_wait =
                is_repeat && history.state(id) == State::Untracked && self.is_open(history, id);
            match (mirror.goal(history, world, id), mirror.entry(id).is_alive) {
                (Goal::Present, false) if !must_wait => missing.push(id),
                (Goal::Absent, true) => extra.push(id),
                _ => {}
            }
        }
        (missing, extra)
    }

    /// Whether the repeat has to spawn an entity, and has not yet.
    fn is_open(&self, history: &History<A::Entity>, id: EntityId) -> bool {
        history.lives().born(id) > Some(self.start) && !self.is_substitute(id)
    }

    /// Pairs each entity that the repeat has spawned with one that the recorded run did: the one
    /// with the same handle, or else the next in order. Leaves the others in the lists.
    fn substitute(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        missing: &mut Vec<EntityId>,
        extra: &mut Vec<EntityId>,
    ) {
        let new = extra.iter().copied().filter(|&id| history.lives().born(id).is_none());
        let mut in_order = new.collect::<Vec<_>>().into_iter();
        let mut by_handle: HashMap<_, _> =
            in_order.clone().map(|id| (mirror.handle(id), id)).collect();
        for needs_same_handle in [true, false] {
            missing.retain(|&id| {
                let spawned = match self.is_open(history, id) {
                    false => None,
                    true if needs_same_handle => by_handle.remove(&history.names().get(id)),
                    true => in_order.find(|&it| mirror.entry(it).is_alive),
                };
                let Some(spawned) = spawned else { return true };
                self.substituted.insert(id, (mirror.handle(id), mirror.entry(id)));
                mirror.substitute(history, id, spawned);
                false
            });
        }
        extra.retain(|&id| mirror.entry(id).is_alive);
    }

    /// Destroys the substitutes, so that the entities of the recorded run can come back.
    pub fn dismiss_substitutes(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
    ) {
        if self.substituted.is_empty() {
            return;
        }
        mirror.take_census(history, world);
        let mut ids: Vec<_> = self.substituted.keys().copied().collect();
        history.lives().sort_by_serial(&mut ids);
        for (id, (handle, entry)) in ids.iter().filter_map(|id| self.substituted.remove_entry(id)) {
            if mirror.entry(id).is_alive {
                mirror.despawn(history, world, id, false);
            }
            mirror.end_substitution(id, handle, entry);
        }
        mirror.adapter_mut().flush(world);
    }

    /// Puts the spared entities back as they were. Called once the world shows its frame again.
    pub fn finish(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
    ) {
        mirror.set_in_check(false);
        self.died = IdSet::default();
        if self.spared.is_empty() {
            return;
        }
        for (id, parts) in core::mem::take(&mut self.spared) {
            if parts.is_some() && !mirror.entry(id).is_alive && mirror.entry(id).is_kept {
                mirror.put_back(history, world, id);
            }
            for part in
                parts.iter().flatten().filter(|_| mirror.entry(id).is_alive).collect::<Vec<_>>()
            {
                let handle = mirror.handle(id);
                part.apply(&mut mirror.live(world), handle, (0, 0.0), &mut Workroom::default());
            }
            mirror.edit_entry(id, |entry| entry.is_spared = false);
            if !history.lives().is_member(id) {
                mirror.let_go(history, id);
            }
        }
        mirror.adapter_mut().flush(world);
        mirror.take_census(history, world);
    }

    pub fn clear(&mut self) {
        *self = Self::new();
    }
}

/// Notes the component types that the members among `ids` have, and that have no column.
fn note_untracked<A: Adapter>(
    (history, mirror): (&History<A::Entity>, &Mirror<A>),
    world: &A::World,
    ids: impl Iterator<Item = EntityId>,
    playhead: &Playhead<'_>,
) {
    let Some(mut report) = playhead.report.map(|report| report.borrow_mut()) else { return };
    for id in ids {
        let (entry, handle) = (mirror.entry(id), mirror.handle(id));
        if !entry.is_alive || entry.is_immune || !history.lives().is_member(id) {
            continue;
        }
        mirror.adapter().component_types(world, handle, |id, name| {
            let name = || name.map(ToString::to_string);
            let is_known = |it: &UntrackedType| it.id == id && (id.is_some() || it.name == name());
            let is_tracked = history.columns().iter().any(|column| Some(column.ty().id) == id);
            if !is_tracked && !report.untracked.iter().any(is_known) {
                report.untracked.push(UntrackedType {
                    id,
                    name: name(),
                    entity: format!("{handle:?}"),
                });
            }
        });
    }
}
