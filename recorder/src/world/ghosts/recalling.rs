//! Starting, steering and showing recalls.

use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashSet;

use super::recall::{Gap, Past, Recall};
use super::{Both, EXTRA, Ghost, Ghosts, Play, Playing};
use crate::buffer::append;
use crate::index::EntityId;
use crate::world::adapter::Adapter;
use crate::world::clip::{Clip, Workroom};
use crate::world::history::History;
use crate::world::mirror::Mirror;
use crate::world::naming::Naming;

impl<A: Adapter> Ghosts<A> {
    /// Recalls `members` over the frames of `span`, from the next frame on.
    pub fn recall(
        &mut self,
        both: Both<'_, A>,
        members: &[EntityId],
        span: (u64, u64),
        speed: f64,
    ) {
        let (history, mirror) = both;
        let actors: Vec<_> = members.iter().map(|&id| (mirror.handle(id), id)).collect();
        let naming = Naming::new(history, mirror, span.0);
        let mut clip = Clip::cut(both, &actors, span, Some(&naming));
        let own: HashSet<_> = members.iter().filter_map(|&id| naming.name(id)).collect();
        let mut extras = naming.into_named();
        extras.retain(|(name, _)| !own.contains(name));
        clip.add_extras(extras.iter().map(|(name, _)| *name));

        let pasts = members.iter().map(|&id| Past::of(history, id, span));
        let pasts = Arc::new(pasts.chain(extras.iter().map(|_| Past::default())).collect());
        let recall = Recall::new(speed, span.1 - span.0, pasts);
        let playing = self.start(both, (clip, Play::once(), Some(recall)), members);
        let extra = |(name, id)| Ghost { first_handle: name, stop: EXTRA, ..Ghost::new(both, id) };
        playing.ghosts.extend(extras.into_iter().map(extra));
    }

    /// The recall that will write to an entity in the next frame.
    fn recall_of(&self, both: Both<'_, A>, id: EntityId) -> Option<&Playing<A>> {
        self.playing_on(both, id).filter(|playing| playing.recall.is_some())
    }

    pub fn is_recalled(&self, both: Both<'_, A>, id: EntityId) -> bool {
        self.recall_of(both, id).is_some()
    }

    /// The members that the next frame has in a recall, each with the speed of that.
    pub fn recalled<'a>(&'a self, both: Both<'a, A>) -> impl Iterator<Item = (EntityId, f64)> {
        let frame = both.0.next_frame().unwrap_or(0);
        let all = Self::in_frame(&self.playing, &self.ended, frame);
        let recalls = all.filter_map(move |playing| {
            let speed = playing.recall.as_ref()?.speed;
            playing.clip_frame(both, frame).map(|_| (playing, speed))
        });
        recalls.flat_map(move |(playing, speed)| {
            let members = playing.ghosts.iter().filter(move |it| playing.writes(it, both, frame));
            members.map(move |ghost| (ghost.id, speed))
        })
    }

    /// Ends the recall of an entity's group, and with a `speed`, starts another where that was.
    pub fn steer_recall(
        &mut self,
        both: Both<'_, A>,
        id: EntityId,
        speed: Option<f64>,
    ) -> Option<()> {
        let (frame, playing) = (both.0.next_frame()?, self.recall_of(both, id)?);
        let recall = playing.recall.as_ref().filter(|it| Some(it.speed) != speed)?;
        let elapsed = frame - playing.start?;
        let next = speed.map(|speed| Playing {
            start: Some(frame),
            recall: Some(recall.steered(speed, elapsed, playing.clip.len())),
            ..playing.clone()
        });
        let (old, number) = (playing.number, self.note_change());
        let ended = self.playing.iter_mut().filter(|it| it.number == old);
        ended.flat_map(|it| &mut it.ghosts).for_each(|it| _ = it.stop.get_or_insert(frame));
        append(&mut self.playing, Playing { number, ..next? });
        Some(())
    }

    /// Takes away the members of all recalls that `frame` does not have, and brings back those that it has. That comes before
    /// any value, as a member can name one of another group. Returns what [`Mirror::bring_back`] does.
    pub(super) fn settle_members(
        &self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        frame: u64,
    ) -> Vec<(A::Entity, A::Entity)> {
        let look = |history: &mut History<_>, mirror: &mut Mirror<A>, world: &mut A::World| {
            if self.members((history, mirror), frame).any(|(id, _)| mirror.needs_census(world, id))
            {
                mirror.take_census(history, world);
            }
        };
        look(history, mirror, world);
        // All go before any comes, as one can take others along.
        let leaving = self.members_if((history, mirror), frame, |id, gap| {
            gap == Some(Gap::Absent) && mirror.is_in_time(history, id)
        });
        leaving.iter().for_each(|&id| mirror.take_away(history, world, id));
        if !leaving.is_empty() {
            look(history, mirror, world);
        }
        let coming = self.members_if((history, mirror), frame, |id, gap| {
            is_moved(gap) && mirror.may_return(history, id)
        });
        mirror.bring_back(history, world, &coming)
    }

    /// The members of all recalls in `frame`, each with the gap that its past has there, if any.
    fn members<'a>(
        &'a self,
        both: Both<'a, A>,
        frame: u64,
    ) -> impl Iterator<Item = (EntityId, Option<Gap>)> {
        let all = Self::in_frame(&self.playing, &self.ended, frame);
        let recalls =
            all.filter(move |it| it.recall.is_some() && it.clip_frame(both, frame).is_some());
        recalls.flat_map(move |playing| {
            let actors = playing.actors(playing.position(frame + 1).0);
            actors
                .filter(move |(it, ..)| it.plays_in(both.0, frame))
                .map(|(it, _, gap)| (it.id, gap))
        })
    }

    fn members_if(
        &self,
        both: Both<'_, A>,
        frame: u64,
        is_wanted: impl Fn(EntityId, Option<Gap>) -> bool,
    ) -> Vec<EntityId> {
        let wanted = self.members(both, frame).filter(|&(id, gap)| is_wanted(id, gap));
        let mut ids: Vec<_> = wanted.map(|(id, _)| id).collect();
        both.0.lives().sort_by_serial(&mut ids);
        // Only a forged file has one twice.
        ids.dedup();
        ids
    }
}

/// Whether a member is there and in time, where its past has this gap or none.
const fn is_moved(gap: Option<Gap>) -> bool {
    matches!(gap, None | Some(Gap::Untracked))
}

impl<A: Adapter> Playing<A> {
    /// Where a recall is before `frame`: at a frame of its clip, and some way towards the next.
    fn position(&self, frame: u64) -> (u64, f32) {
        let position = self.recall.as_ref().zip(self.start);
        let position =
            position.map_or(0.0, |(it, start)| it.position(frame - start, self.clip.len()));
        (self.clip.frames().start() + position as u64, libm::fmod(position, 1.0) as f32)
    }

    /// The ghosts of a recall, each with its past, and with the gap there if `shown` is in one.
    fn actors(&self, shown: u64) -> impl Iterator<Item = (&Ghost<A::Entity>, &Past, Option<Gap>)> {
        let pasts = self.recall.iter().flat_map(|recall| recall.pasts.iter());
        self.ghosts.iter().zip(pasts).enumerate().map(move |(actor, (ghost, past))| {
            (ghost, past, (!self.clip.has(actor, shown)).then(|| past.gap(shown)))
        })
    }

    /// Gives the [settled](Ghosts::settle_members) members what `frame` has for them, and adds those that jump to `teleports`.
    pub(super) fn show_recall(
        &self,
        (history, mirror): (&History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        frame: u64,
        (room, teleports): (&mut Workroom<A::Entity>, &mut Vec<A::Entity>),
    ) {
        let [(last_shown, _), (shown, fraction)] = [frame, frame + 1].map(|it| self.position(it));
        room.ghosts.clear();
        for (actor, (ghost, past, gap)) in self.actors(shown).enumerate() {
            // The last handle of a dead one can be from a future that was abandoned.
            let is_dead = ghost.is_known(history) && !mirror.entry(ghost.id).is_alive;
            let handle = if is_dead {
                history.names().get(ghost.id)
            } else {
                ghost.handle((history, mirror))
            };
            let is_moved = ghost.plays_in(history, frame)
                && is_moved(gap)
                && mirror.is_in_time(history, ghost.id);
            let fraction = if past.jumps_between(shown, shown + 1) { 0.0 } else { fraction };
            room.ghosts.push((handle, is_moved.then_some(fraction.min(1.0_f32.next_down()))));
            if !is_moved {
                continue;
            } else if past.jumps_between(last_shown, shown) {
                append(teleports, handle);
            }
            // A clip leaves alone the types that its actor never had.
            for (index, column) in history.columns().iter().enumerate() {
                if column.covers(shown) && !self.clip.has_type(actor, column.ty().id) {
                    mirror.remove_any(world, handle, index);
                }
            }
        }
        self.show((history, mirror), world, shown, room);
    }
}
