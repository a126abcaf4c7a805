//! Playing clips on entities while the game records on.
//!
//! Where a ghost is in its clip follows from the frame number alone, and what the clip writes is
//! recorded like any other change. So ghosts rewind with no state of their own.

#[cfg(feature = "file")]
pub(super) mod file;

use alloc::vec::Vec;

use super::adapter::Adapter;
use super::clip::Clip;
use super::directory::Mapping;
use super::history::{History, Serial};
use super::mirror::Mirror;
use crate::buffer::{Buffer, Room, append};
use crate::frame_log::FrameLog;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::schema::Scratch;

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

    pub(super) const fn first_frame(self) -> Option<u64> {
        self.first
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

/// The clips that play, and those that a rewind could make play on.
pub(super) struct Ghosts<A: Adapter> {
    playing: Vec<Playing<A>>,
    /// Under the first frame in which each wrote nothing, and with the bytes that it counts as.
    ended: FrameLog<(Playing<A>, usize)>,
    ended_bytes: usize,
    /// The next of `ended` to weigh again, as the game may have dropped its own copy of the clip.
    next_to_weigh: usize,
    /// The clips that a determinism check starts again, with their ghosts. The first frame goes to
    /// those entities of the repeat, which then substitute for the recorded ghosts.
    repeated: Vec<(Clip<A>, Play, Vec<A::Entity>)>,
    /// Only kept for their memory.
    handles: Vec<(A::Entity, bool)>,
    cast: Mapping<A::Entity>,
    scratch: Scratch,
    /// Counts the changes to `playing` and `ended`, so that a file can tell when to look at them.
    version: u32,
}

/// One call of `play_clip`.
struct Playing<A: Adapter> {
    /// The version that it began with.
    #[cfg_attr(not(feature = "file"), allow(dead_code))]
    number: u32,
    clip: Clip<A>,
    play: Play,
    /// The first frame that it writes. `None` while no frame has been numbered.
    start: Option<u64>,
    /// By actor.
    ghosts: Vec<Ghost<A::Entity>>,
}

struct Ghost<E> {
    id: EntityId,
    serial: Option<Serial>,
    /// The handle that it started with, which dangles once its id has gone to another entity.
    first_handle: E,
    /// The first frame in which it no longer plays.
    stop: Option<u64>,
}

/// The history, and the mirror of the world that the ghosts are in.
type Both<'a, A> = (&'a History<<A as Adapter>::Entity>, &'a Mirror<A>);

impl<E: Copy + Eq> Ghost<E> {
    fn is_known(&self, history: &History<E>) -> bool {
        history.lives().serial(self.id) == self.serial
    }

    fn plays_in<A: Adapter<Entity = E>>(&self, (history, mirror): Both<'_, A>, frame: u64) -> bool {
        self.is_known(history)
            && mirror.entry(self.id).is_alive
            && self.stop.is_none_or(|it| frame < it)
    }
}

impl<A: Adapter> Playing<A> {
    /// The frame of the clip that `frame` gets, if any ghost is there to get it.
    fn clip_frame(&self, both: Both<'_, A>, frame: u64) -> Option<u64> {
        let elapsed = self.start.map_or(Some(0), |start| frame.checked_sub(start))?;
        let has_ghost = self.ghosts.iter().any(|ghost| ghost.plays_in(both, frame));
        self.play.frame(self.clip.frames().into_inner(), elapsed).filter(|_| has_ghost)
    }

    fn bytes(&self) -> usize {
        self.ghosts.bytes() + self.clip.share_of_bytes()
    }
}

impl<A: Adapter> Ghosts<A> {
    pub fn new() -> Self {
        Self {
            playing: Vec::new(),
            ended: FrameLog::new(),
            ended_bytes: 0,
            next_to_weigh: 0,
            repeated: Vec::new(),
            handles: Vec::new(),
            cast: Mapping::default(),
            scratch: Scratch::default(),
            version: 0,
        }
    }

    /// Plays `clip` from the next frame on, in place of anything that `ghosts` were playing.
    pub fn play(
        &mut self,
        (history, mirror): Both<'_, A>,
        clip: &Clip<A>,
        ghosts: &[EntityId],
        play: Play,
    ) {
        ghosts.iter().for_each(|&id| self.stop(history, id));
        let ghost = |&id| Ghost {
            id,
            serial: history.lives().serial(id),
            first_handle: mirror.handle(id),
            stop: None,
        };
        let (start, ghosts) = (history.next_frame(), ghosts.iter().map(ghost).collect());
        let number = self.note_change();
        append(&mut self.playing, Playing { number, clip: clip.clone(), play, start, ghosts });
    }

    const fn note_change(&mut self) -> u32 {
        self.version = self.version.wrapping_add(1);
        self.version
    }

    /// Like [`Self::play`], during a determinism check.
    pub fn repeat(&mut self, clip: &Clip<A>, ghosts: &[A::Entity], play: Play) {
        self.repeated.push((clip.clone(), play, ghosts.into()));
    }

    /// Stops whatever plays on an entity, from the next frame on.
    pub fn stop(&mut self, history: &History<A::Entity>, id: EntityId) {
        self.note_change();
        let ghosts = self.playing.iter_mut().flat_map(|playing| &mut playing.ghosts);
        for ghost in ghosts.filter(|ghost| ghost.id == id) {
            ghost.stop.get_or_insert(history.next_frame().unwrap_or(0));
        }
    }

    /// Those that may write `frame`.
    fn in_frame<'a>(
        playing: &'a [Playing<A>],
        ended: &'a FrameLog<(Playing<A>, usize)>,
        frame: u64,
    ) -> impl Iterator<Item = &'a Playing<A>> {
        ended.between(frame, u64::MAX).map(|(_, (playing, _))| playing).chain(playing)
    }

    /// Whether a clip will write to an entity in the frame after the cursor.
    pub fn is_playing(&self, both: Both<'_, A>, id: EntityId) -> bool {
        let frame = both.0.next_frame().unwrap_or(0);
        Self::in_frame(&self.playing, &self.ended, frame).any(|playing| {
            playing.clip_frame(both, frame).is_some()
                && playing.ghosts.iter().any(|ghost| ghost.id == id && ghost.plays_in(both, frame))
        })
    }

    /// Writes what the clips have for `frame`. A repeat leaves out the immune ghosts, which have
    /// had that frame already and will not be restored.
    pub fn show(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        (frame, is_repeat): (u64, bool),
    ) {
        let Self { cast, scratch, .. } = self;
        for playing in Self::in_frame(&self.playing, &self.ended, frame) {
            let Some(clip_frame) = playing.clip_frame((history, mirror), frame) else { continue };
            self.handles.clear();
            self.handles.extend(playing.ghosts.iter().map(|ghost| {
                let handle = if ghost.is_known(history) {
                    mirror.handle(ghost.id)
                } else {
                    ghost.first_handle
                };
                let is_written = ghost.plays_in((history, mirror), frame);
                (handle, is_written && !(is_repeat && mirror.entry(ghost.id).is_immune))
            }));
            playing.clip.show(&mut mirror.live(world), clip_frame, &self.handles, (cast, scratch));
            self.handles.iter().for_each(|&(ghost, _)| mirror.mark_changed(history, ghost));
        }
        for (clip, play, ghosts) in self.repeated.drain(..) {
            let Some(clip_frame) = play.frame(clip.frames().into_inner(), 0) else { continue };
            let is_immune =
                |handle| mirror.living(handle).is_some_and(|id| mirror.entry(id).is_immune);
            let ghosts: Vec<_> =
                ghosts.into_iter().map(|handle| (handle, !is_immune(handle))).collect();
            clip.show(&mut mirror.live(world), clip_frame, &ghosts, (cast, scratch));
            ghosts.iter().for_each(|&(ghost, _)| mirror.mark_changed(history, ghost));
        }
    }

    /// Notes that `frame` has been recorded. The clips that it had nothing of have ended.
    pub fn record(&mut self, both: Both<'_, A>, frame: u64) {
        let count = self.playing.len();
        self.playing.iter_mut().for_each(|playing| _ = playing.start.get_or_insert(frame));
        for playing in self.playing.extract_if(.., |it| it.clip_frame(both, frame).is_none()) {
            let bytes = playing.bytes();
            self.ended_bytes += bytes;
            self.ended.push(frame, (playing, bytes));
        }
        if self.playing.len() != count {
            self.note_change();
        }
        self.next_to_weigh = (self.next_to_weigh + 1) % self.ended.len().max(1);
        if let Some((_, (playing, bytes))) = self.ended.get_mut(self.next_to_weigh) {
            let old = core::mem::replace(bytes, playing.bytes());
            self.ended_bytes = self.ended_bytes + *bytes - old;
        }
    }

    /// Takes back [`Self::record`] for the frames after `newest`. What the game has asked for since
    /// still holds.
    pub fn undo_record(&mut self, newest: Option<u64>) {
        self.note_change();
        while let Some((_, (playing, bytes))) = self.ended.pop_after(newest) {
            self.ended_bytes -= bytes;
            append(&mut self.playing, playing);
        }
    }

    /// Goes back to how things were when `frame` was recorded.
    pub fn truncate_after(&mut self, both: Both<'_, A>, frame: u64) {
        self.undo_record(Some(frame));
        self.playing.retain(|playing| playing.start.is_some_and(|start| start <= frame));
        let ghosts = self.playing.iter_mut().flat_map(|playing| &mut playing.ghosts);
        ghosts.for_each(|ghost| ghost.stop = ghost.stop.filter(|&stop| stop <= frame));
        // A ghost that had died can live on from here, if it was brought back and made immune.
        for index in (0..self.ended.len()).rev() {
            let plays =
                |(_, (it, _)): (u64, &(Playing<A>, _))| it.clip_frame(both, frame + 1).is_some();
            if self.ended.get(index).is_some_and(plays)
                && let Some((_, (playing, bytes))) = self.ended.remove(index)
            {
                self.ended_bytes -= bytes;
                append(&mut self.playing, playing);
            }
        }
    }

    pub fn discard_before(&mut self, frame: u64) {
        while let Some((_, (_, bytes))) = self.ended.pop_through(frame) {
            self.note_change();
            self.ended_bytes -= bytes;
        }
    }

    pub fn shrink(&mut self) {
        self.ended.fit(Room::Least);
    }

    pub fn clear(&mut self) {
        self.playing.clear();
        self.ended.clear();
        self.repeated.clear();
        self.ended_bytes = 0;
    }

    pub fn footprint(&self) -> Footprint {
        let room = self.playing.bytes() + self.handles.bytes() + self.cast.known.allocation_size();
        Footprint { fixed: room, history: self.ended_bytes, spare: 0 }
            + self.ended.footprint()
            + self.scratch.footprint()
    }
}
