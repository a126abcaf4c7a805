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
        let own: HashSet<_> = members.iter().map(|&id| history.names().get(id)).collect();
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
}

impl<E: Copy + Eq> Ghost<E> {
    /// By which the values of the world may know it: its name, and its last handle.
    fn handles_if_dead<A: Adapter<Entity = E>>(
        &self,
        (history, mirror): Both<'_, A>,
    ) -> Option<[E; 2]> {
        let is_dead = self.is_known(history) && !mirror.entry(self.id).is_alive;
        is_dead.then(|| [history.names().get(self.id), mirror.handle(self.id)])
    }
}

impl<A: Adapter> Playing<A> {
    /// Gives the members what `frame` has for them, and adds those that jump to `teleports`.
    pub(super) fn show_recall(
        &self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        frame: u64,
        (room, teleports): (&mut Workroom<A::Entity>, &mut Vec<A::Entity>),
    ) {
        let (Some(recall), Some(start)) = (&self.recall, self.start) else { return };
        let [(last_shown, _), (shown, fraction)] =
            [frame - start, frame - start + 1].map(|frames| {
                let position = recall.position(frames, self.clip.len());
                (self.clip.frames().start() + position as u64, libm::fmod(position, 1.0) as f32)
            });
        let gap_of = |actor, past: &Past| (!self.clip.has(actor, shown)).then(|| past.gap(shown));
        if self
            .ghosts
            .iter()
            .any(|it| it.plays_in(history, frame) && mirror.needs_census(world, it.id))
        {
            mirror.take_census(history, world);
        }
        // All go before any comes, which may then have its old handle.
        for (actor, (ghost, past)) in self.ghosts.iter().zip(&*recall.pasts).enumerate() {
            if gap_of(actor, past) == Some(Gap::Absent)
                && self.writes(ghost, (history, mirror), frame)
            {
                mirror.take_away(history, world, ghost.id);
            }
        }
        room.ghosts.clear();
        let mut returns = Vec::new();
        for (actor, (ghost, past)) in self.ghosts.iter().zip(&*recall.pasts).enumerate() {
            let dead = ghost.handles_if_dead((history, mirror));
            let is_moved = self.writes(ghost, (history, mirror), frame)
                && !matches!(gap_of(actor, past), Some(Gap::Immune | Gap::Absent))
                && mirror.bring_back(history, world, ghost.id);
            let handle = ghost.handle((history, mirror));
            let old = dead.into_iter().flatten().filter(|&old| is_moved && old != handle);
            returns.extend(old.map(|old| (old, handle)));
            let handle = dead.filter(|_| !is_moved).map_or(handle, |[name, _]| name);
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
        self.clip.show(&mut mirror.live(world), shown, room);
        if !returns.is_empty() {
            mirror.follow_returns(history, world, returns.into_iter());
        }
    }
}
