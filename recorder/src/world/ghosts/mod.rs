//! Playing clips on entities while the game records on.
//!
//! Where a ghost is in its clip follows from the frame number alone, and what the clip writes is
//! recorded like any other change. So ghosts rewind with no state of their own. A `recall` is a clip too,
//! and `recalling` has what is done for those alone.

#[cfg(feature = "file")]
mod extras;
#[cfg(feature = "file")]
pub(super) mod file;
mod recall;
mod recalling;

use alloc::string::String;
use alloc::vec::Vec;

use recall::Recall;

use super::adapter::Adapter;
use super::clip::{Clip, Workroom};
use super::history::{History, Serial, State};
use super::mirror::Mirror;
use crate::branch::{Branch, BranchEdit, Shelf};
use crate::buffer::{Buffer, Room, append};
use crate::frame_log::FrameLog;
use crate::index::EntityId;
use crate::memory::Footprint;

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
    /// A copy of all that each other branch has, with their ends. So none depends on another.
    futures: Shelf<Vec<(Playing<A>, Option<u64>)>>,
    room: Workroom<A::Entity>,
    /// Counts the changes to `playing` and `ended`, so that a file can tell when to look at them.
    version: u32,
}

/// One call of `play_clip` or `recall`.
struct Playing<A: Adapter> {
    /// The version that it began with.
    number: u32,
    clip: Clip<A>,
    play: Play,
    /// In one from a file, the [extras](EXTRA) that stand for named outsiders.
    outsiders: Vec<(u32, String)>,
    /// With this, `play` means nothing.
    recall: Option<Recall>,
    /// The first frame that it writes. `None` while no frame has been numbered.
    start: Option<u64>,
    /// By actor.
    ghosts: Vec<Ghost<A::Entity>>,
}

#[derive(Clone)]
struct Ghost<E> {
    id: EntityId,
    serial: Option<Serial>,
    /// The handle that it started with, which dangles once its id has gone to another entity.
    first_handle: E,
    /// The first frame in which it no longer plays.
    stop: Option<u64>,
}

/// The `stop` of a ghost that never plays. A recall has one for each other entity that its members name, as that can get
/// another handle while the recall lasts. So has any clip that was playing in a file.
const EXTRA: Option<u64> = Some(0);

/// The history, and the mirror of the world that the ghosts are in.
type Both<'a, A> = (&'a History<<A as Adapter>::Entity>, &'a Mirror<A>);

impl<E: Copy + Eq> Ghost<E> {
    fn new<A: Adapter<Entity = E>>((history, mirror): Both<'_, A>, id: EntityId) -> Self {
        Self { id, serial: history.lives().serial(id), first_handle: mirror.handle(id), stop: None }
    }

    fn plays_in(&self, history: &History<E>, frame: u64) -> bool {
        self.is_known(history) && self.stop.is_none_or(|stop| frame < stop)
    }

    fn is_known(&self, history: &History<E>) -> bool {
        history.lives().serial(self.id) == self.serial
    }

    fn handle<A: Adapter<Entity = E>>(&self, (history, mirror): Both<'_, A>) -> E {
        if self.is_known(history) { mirror.handle(self.id) } else { self.first_handle }
    }
}

impl<A: Adapter> Playing<A> {
    /// Whether one of its ghosts takes part in `frame`. The dead do in a recall.
    fn writes(&self, ghost: &Ghost<A::Entity>, (history, mirror): Both<'_, A>, frame: u64) -> bool {
        ghost.plays_in(history, frame) && (self.recall.is_some() || mirror.entry(ghost.id).is_alive)
    }

    /// The frame of the clip that `frame` gets, if any ghost is there to get it. For a recall, any.
    fn clip_frame(&self, both: Both<'_, A>, frame: u64) -> Option<u64> {
        let elapsed = self.start.map_or(Some(0), |start| frame.checked_sub(start))?;
        let shown = match &self.recall {
            Some(recall) => (!recall.has_ended(elapsed, self.clip.len())).then_some(0),
            None => self.play.frame(self.clip.frames().into_inner(), elapsed),
        };
        shown.filter(|_| self.ghosts.iter().any(|ghost| self.writes(ghost, both, frame)))
    }

    /// Shows a frame of the clip on the ghosts of `room`.
    #[cfg_attr(not(feature = "file"), allow(unused_variables))]
    fn show(
        &self,
        (history, mirror): (&History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        frame: u64,
        room: &mut Workroom<A::Entity>,
    ) {
        #[cfg(feature = "file")]
        self.place_extras((history, mirror), world, room);
        self.clip.show(&mut mirror.live(world), frame, room);
    }

    fn bytes(&self) -> usize {
        self.ghosts.bytes()
            + self.outsiders.bytes()
            + self.clip.share_of_bytes()
            + self.recall.as_ref().map_or(0, Recall::bytes)
    }
}

impl<A: Adapter> Clone for Playing<A> {
    fn clone(&self) -> Self {
        let (clip, recall, ghosts) = (self.clip.clone(), self.recall.clone(), self.ghosts.clone());
        Self { clip, recall, ghosts, outsiders: self.outsiders.clone(), ..*self }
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
            futures: Shelf::new(),
            room: Workroom::default(),
            version: 0,
        }
    }

    /// Plays `clip` from the next frame on, in place of anything that `ghosts` were playing.
    pub fn play(&mut self, both: Both<'_, A>, clip: &Clip<A>, ghosts: &[EntityId], play: Play) {
        self.start(both, (clip.clone(), play, None), ghosts);
    }

    fn start(
        &mut self,
        both @ (history, _): Both<'_, A>,
        (clip, play, recall): (Clip<A>, Play, Option<Recall>),
        ghosts: &[EntityId],
    ) -> &mut Playing<A> {
        ghosts.iter().for_each(|&id| self.stop(history, id));
        let ghosts = ghosts.iter().map(|&id| Ghost::new(both, id)).collect();
        let (start, number, index) = (history.next_frame(), self.note_change(), self.playing.len());
        append(
            &mut self.playing,
            Playing { number, clip, play, outsiders: Vec::new(), recall, start, ghosts },
        );
        &mut self.playing[index]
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

    /// What will write to an entity in the frame after the cursor.
    fn playing_on(&self, both: Both<'_, A>, id: EntityId) -> Option<&Playing<A>> {
        let frame = both.0.next_frame().unwrap_or(0);
        Self::in_frame(&self.playing, &self.ended, frame).find(|playing| {
            playing.ghosts.iter().any(|ghost| ghost.id == id && playing.writes(ghost, both, frame))
                && playing.clip_frame(both, frame).is_some()
        })
    }

    /// Whether a clip will write to an entity in the frame after the cursor.
    pub fn is_playing(&self, both: Both<'_, A>, id: EntityId) -> bool {
        self.playing_on(both, id).is_some_and(|playing| playing.recall.is_none())
    }

    /// Writes what the clips have for `frame`, and adds to `teleports` those that a recall makes jump. A
    /// repeat leaves out the immune ghosts, which have had that frame already and will not be restored.
    pub fn show(
        &mut self,
        (history, mirror): (&mut History<A::Entity>, &mut Mirror<A>),
        world: &mut A::World,
        (frame, is_repeat): (u64, bool),
        teleports: &mut Vec<A::Entity>,
    ) {
        let returns = self.settle_members((history, mirror), world, frame);
        let room = &mut self.room;
        for playing in Self::in_frame(&self.playing, &self.ended, frame) {
            let Some(clip_frame) = playing.clip_frame((history, mirror), frame) else { continue };
            if playing.recall.is_some() {
                playing.show_recall((history, mirror), world, frame, (room, teleports));
            } else {
                room.ghosts.clear();
                room.ghosts.extend(playing.ghosts.iter().map(|ghost| {
                    let is_written = playing.writes(ghost, (history, mirror), frame)
                        && !(is_repeat && mirror.entry(ghost.id).is_immune);
                    (ghost.handle((history, mirror)), is_written.then_some(0.0))
                }));
                playing.show((history, mirror), world, clip_frame, room);
            }
            room.ghosts.iter().for_each(|&(ghost, _)| mirror.mark_changed(history, ghost));
        }
        if !returns.is_empty() {
            mirror.follow_returns(history, world, returns.into_iter());
        }
        for (clip, play, ghosts) in self.repeated.drain(..) {
            let Some(clip_frame) = play.frame(clip.frames().into_inner(), 0) else { continue };
            let is_immune =
                |handle| mirror.living(handle).is_some_and(|id| mirror.entry(id).is_immune);
            room.ghosts.clear();
            room.ghosts.extend(ghosts.into_iter().map(|it| (it, (!is_immune(it)).then_some(0.0))));
            clip.show(&mut mirror.live(world), clip_frame, room);
            room.ghosts.iter().for_each(|&(ghost, _)| mirror.mark_changed(history, ghost));
        }
    }

    /// Notes that `frame` has been recorded. The clips that it had nothing of have ended.
    pub fn record(&mut self, (history, mirror): (&mut History<A::Entity>, &Mirror<A>), frame: u64) {
        // A window can pass the last frame in which a member had a component, before its recall gets there.
        let recalls = self.playing.iter().filter(|playing| playing.recall.is_some());
        for ghost in recalls.flat_map(|playing| &playing.ghosts) {
            let is_member = ghost.plays_in(history, frame) && history.lives().is_member(ghost.id);
            if is_member && history.state(ghost.id) != State::Tracked {
                history.lives_mut().hold(ghost.id);
            }
        }
        let (both, count) = ((&*history, mirror), self.playing.len());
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

    /// One more than the highest id of any that plays.
    pub fn ids_needed(&self) -> usize {
        let ghosts = self.playing.iter().flat_map(|playing| &playing.ghosts);
        ghosts.map(|ghost| ghost.id.index() + 1).max().unwrap_or(0)
    }

    /// Goes back to how things were when `frame` was recorded.
    pub fn truncate_after(&mut self, both: Both<'_, A>, frame: u64) {
        self.go_back(frame);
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

    fn go_back(&mut self, frame: u64) {
        self.undo_record(Some(frame));
        self.playing.retain(|playing| playing.start.is_some_and(|start| start <= frame));
        let ghosts = self.playing.iter_mut().flat_map(|playing| &mut playing.ghosts);
        ghosts.for_each(|ghost| ghost.stop = ghost.stop.filter(|&stop| stop <= frame));
    }

    /// Those of the line, each with its end if it has one.
    fn all(&self) -> impl Iterator<Item = (&Playing<A>, Option<u64>)> {
        let ended = self.ended.iter().map(|(end, (playing, _))| (playing, Some(end)));
        ended.chain(self.playing.iter().map(|playing| (playing, None)))
    }

    fn add(&mut self, playing: Playing<A>, end: Option<u64>) {
        let (Some(end), bytes) = (end, playing.bytes()) else { return self.playing.push(playing) };
        self.ended.push(end, (playing, bytes));
        self.ended_bytes += bytes;
    }

    fn set_aside(&mut self, branch: Branch, all: Vec<(Playing<A>, Option<u64>)>) {
        if !all.is_empty() {
            let bytes = all.bytes() + all.iter().map(|(it, _)| it.bytes()).sum::<usize>();
            self.futures.put(branch, all, bytes);
        }
    }

    /// `first` is the first frame of the history.
    pub fn branch(&mut self, edit: BranchEdit, first: u64) {
        self.note_change();
        match edit {
            BranchEdit::Keep { branch, frame } => {
                self.set_aside(branch, self.all().map(|(it, end)| (it.clone(), end)).collect());
                self.go_back(frame);
            }
            BranchEdit::Rejoin { branch, .. } => {
                self.clear_line();
                let all = self.futures.take(branch).into_iter().flatten();
                all.for_each(|(playing, end)| self.add(playing, end));
                self.discard_before(first);
            }
            BranchEdit::Drop { branch } => _ = self.futures.take(branch),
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
        self.room = Workroom::default();
    }

    pub fn clear(&mut self) {
        self.clear_line();
        self.repeated.clear();
        self.futures.clear();
    }

    fn clear_line(&mut self) {
        self.playing.clear();
        self.ended.clear();
        self.ended_bytes = 0;
    }

    pub fn footprint(&self) -> Footprint {
        Footprint { fixed: self.playing.bytes(), history: self.ended_bytes, spare: 0 }
            + self.ended.footprint()
            + self.futures.footprint()
            + self.room.footprint()
    }
}
