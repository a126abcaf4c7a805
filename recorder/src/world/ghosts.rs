//! Playing clips on entities while the game records on.
//!
//! Where a ghost is in its clip follows from the frame number alone, and what the clip writes is
//! recorded like any other change. So ghosts rewind with no state of their own.

use alloc::vec::Vec;

use super::component::Stage;
use super::renames::Mapping;
use super::roster::{NEVER, Roster, Slot};
use super::{Adapter, Clip, WorldRecorder};
use crate::Error;

/// How a [`Clip`] is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Play {
    is_looped: bool,
    is_reversed: bool,
    first: Option<u64>,
}

impl Play {
    /// To the end, after which the ghosts stay as they are.
    #[must_use]
    pub const fn once() -> Self {
        Self { is_looped: false, is_reversed: false, first: None }
    }

    /// Over and over.
    #[must_use]
    pub const fn looped() -> Self {
        Self { is_looped: true, ..Self::once() }
    }

    /// Backward, from the last frame.
    #[must_use]
    pub const fn reversed(self) -> Self {
        Self { is_reversed: true, ..self }
    }

    /// From `frame`, which is one of the clip's [`frames`](Clip::frames).
    #[must_use]
    pub const fn starting_at(self, frame: u64) -> Self {
        Self { first: Some(frame), ..self }
    }

    /// The frame of a clip of `first..=last` to show after `elapsed` frames.
    fn frame(self, (first, last): (u64, u64), elapsed: u64) -> Option<u64> {
        let skipped =
            self.first.map_or(0, |at| if self.is_reversed { last - at } else { at - first });
        let (played, len) = (skipped.saturating_add(elapsed), last - first + 1);
        let offset = (self.is_looped || played < len).then_some(played % len)?;
        Some(if self.is_reversed { last - offset } else { first + offset })
    }
}

pub(super) struct Ghosts<A: Adapter> {
    performances: Vec<Performance<A>>,
    rehearsals: Vec<Rehearsal<A>>,
    cast: Mapping<A::Entity>,
}

/// A clip that the determinism check starts again. Its first frame goes to the entities of the
/// repeat, which then stand in for the ghosts of the recorded performance.
struct Rehearsal<A: Adapter> {
    clip: Clip<A>,
    play: Play,
    ghosts: Vec<A::Entity>,
}

struct Performance<A: Adapter> {
    clip: Clip<A>,
    play: Play,
    /// The first frame that it writes. `NEVER` while no frame has been numbered yet.
    start: u64,
    /// By actor.
    ghosts: Vec<Ghost<A::Entity>>,
}

struct Ghost<E> {
    /// The handle that it started with.
    handle: E,
    slot: u32,
    serial: u64,
    /// The first frame in which it no longer plays.
    stop: u64,
}

impl<E: Copy> Ghost<E> {
    /// Its handle, which dangles once its slot has gone to another entity.
    fn handle(&self, roster: &Roster<E>) -> E {
        let slot = &roster[self.slot];
        if slot.serial == self.serial { slot.handle } else { self.handle }
    }

    fn playing_as(&self, roster: &Roster<E>, frame: u64) -> Option<E> {
        let slot = &roster[self.slot];
        (slot.serial == self.serial && slot.is_alive && frame < self.stop).then_some(slot.handle)
    }
}

impl<A: Adapter> Performance<A> {
    fn clip_frame(&self, frame: u64) -> Option<u64> {
        let elapsed = if self.start == NEVER { 0 } else { frame.checked_sub(self.start)? };
        self.play.frame(self.clip.frames().into_inner(), elapsed)
    }
}

impl<A: Adapter> Ghosts<A> {
    pub fn new() -> Self {
        Self {
            performances: Vec::new(),
            rehearsals: Vec::new(),
            cast: Mapping(hashbrown::HashMap::new()),
        }
    }

    pub fn perform(&mut self, mut stage: Stage<'_, A>, roster: &Roster<A::Entity>, frame: u64) {
        for performance in &mut self.performances {
            performance.start = if performance.start == NEVER { frame } else { performance.start };
            let Some(clip_frame) = performance.clip_frame(frame) else { continue };
            let Performance { clip, ghosts, .. } = performance;
            clip.cast(&mut self.cast, |actor| ghosts[actor].handle(roster));
            let ghost = |actor: usize| ghosts[actor].playing_as(roster, frame);
            clip.perform(&mut stage, clip_frame, &self.cast, ghost);
        }
        for Rehearsal { clip, play, ghosts } in self.rehearsals.drain(..) {
            let Some(clip_frame) = play.frame(clip.frames().into_inner(), 0) else { continue };
            clip.cast(&mut self.cast, |actor| ghosts[actor]);
            clip.perform(&mut stage, clip_frame, &self.cast, |actor| Some(ghosts[actor]));
        }
    }

    /// Stops whatever plays on `slot` from `frame` on.
    fn stop(&mut self, slot: u32, frame: u64) {
        let ghosts = self.performances.iter_mut().flat_map(|performance| &mut performance.ghosts);
        ghosts
            .filter(|ghost| ghost.slot == slot)
            .for_each(|ghost| ghost.stop = ghost.stop.min(frame));
    }

    pub fn truncate_after(&mut self, frame: u64) {
        self.performances.retain(|performance| performance.start <= frame);
        let ghosts = self.performances.iter_mut().flat_map(|performance| &mut performance.ghosts);
        ghosts.filter(|ghost| ghost.stop > frame).for_each(|ghost| ghost.stop = NEVER);
    }

    pub fn discard_before(&mut self, roster: &Roster<A::Entity>, frame: u64) {
        let may_play =
            |ghost: &Ghost<_>| ghost.stop > frame && roster[ghost.slot].serial == ghost.serial;
        self.performances.retain(|performance| {
            let has_ended = performance.start <= frame && performance.clip_frame(frame).is_none();
            !has_ended && performance.ghosts.iter().any(may_play)
        });
    }

    pub fn clear(&mut self) {
        self.performances.clear();
    }
}

impl<A: Adapter> WorldRecorder<A> {
    /// Plays `clip` on `ghosts`, one for each of its actors, in place of anything that they were
    /// playing. From the next update on, each gets the components that its actor had, before the
    /// frame is recorded. Handles of actors become those of their ghosts.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    /// use recorder::world::Play;
    ///
    /// let mut world = hecs::World::new();
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<i32>());
    /// let player = world.spawn((0,));
    /// for x in 0..10 {
    ///     *world.get::<&mut i32>(player).unwrap() = x;
    ///     playback.update(&mut world)?;
    /// }
    ///
    /// // Go back, and let a ghost do what the player was about to.
    /// playback.seek(&mut world, 4)?;
    /// let future = playback.recorder().clip(&[player], 5..)?;
    /// playback.resume(&mut world)?;
    /// let ghost = world.spawn(());
    /// playback.recorder_mut().play_clip(&mut world, &future, &[ghost], Play::once())?;
    ///
    /// playback.update(&mut world)?;
    /// playback.update(&mut world)?;
    /// assert_eq!(*world.get::<&i32>(ghost).unwrap(), 6);
    /// assert_eq!(*world.get::<&i32>(player).unwrap(), 4);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::InPlayback`], [`Error::CastMismatch`], [`Error::UnknownEntity`], and
    /// [`Error::OutOfRange`] for a starting frame that the clip does not have.
    pub fn play_clip(
        &mut self,
        world: &mut A::World,
        clip: &Clip<A>,
        ghosts: &[A::Entity],
        play: Play,
    ) -> Result<(), Error> {
        let is_live = self.is_live()?;
        if ghosts.len() != clip.actors.len() {
            return Err(Error::CastMismatch { actors: clip.actors.len(), ghosts: ghosts.len() });
        }
        play.first.map_or(Ok(()), |frame| Error::check_frame(frame, Some(clip.frames())))?;
        ghosts.iter().try_for_each(|&ghost| self.check_exists(world, ghost))?;
        if is_live {
            self.take_census(world);
            let slots = ghosts.iter().map(|&ghost| self.roster.living(ghost));
            let slots: Vec<u32> = slots.collect::<Option<_>>().ok_or(Error::UnknownEntity)?;
            slots.iter().for_each(|&slot| self.ghosts.stop(slot, self.next_frame()));
            let ghost = |slot| {
                let Slot { handle, serial, .. } = self.roster[slot];
                Ghost { handle, slot, serial, stop: NEVER }
            };
            let ghosts = slots.into_iter().map(ghost).collect();
            self.ghosts.performances.push(Performance {
                clip: clip.clone(),
                play,
                start: if self.range.is_some() { self.next_frame() } else { NEVER },
                ghosts,
            });
        } else {
            self.ghosts.rehearsals.push(Rehearsal {
                clip: clip.clone(),
                play,
                ghosts: ghosts.into(),
            });
        }
        Ok(())
    }

    /// Stops any clip that is playing on `ghost`, which stays as it is.
    ///
    /// # Errors
    /// [`Error::InPlayback`] and [`Error::UnknownEntity`].
    pub fn stop_clip(&mut self, world: &A::World, ghost: A::Entity) -> Result<(), Error> {
        self.check_exists(world, ghost)?;
        if let (true, Some(slot)) = (self.is_live()?, self.roster.living(ghost)) {
            self.ghosts.stop(slot, self.next_frame());
        }
        Ok(())
    }

    /// Whether a clip will write to `ghost` in the frame after the current one.
    #[must_use]
    pub fn is_playing_clip(&self, ghost: A::Entity) -> bool {
        let frame = self.next_frame();
        self.ghosts.performances.iter().any(|performance| {
            let mut ghosts = performance.ghosts.iter();
            performance.clip_frame(frame).is_some()
                && ghosts.any(|it| it.playing_as(&self.roster, frame) == Some(ghost))
        })
    }

    fn next_frame(&self) -> u64 {
        self.range.as_ref().map_or(0, |_| self.shown + 1)
    }
}
