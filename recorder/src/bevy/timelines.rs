//! The timelines that an app has beside its entities and resources, each behind one interface.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::any::Any;
use core::ops::RangeInclusive;

use bevy_ecs::world::World;

#[cfg(feature = "file")]
use crate::file::Parts;
use crate::{
    Branch, BranchEdit, Divergence, Error, Footprint, Load, MemoryReport, Playhead, Retention,
    Timeline,
};

/// Finds the state of a timeline.
pub(super) type Find<S> = fn(&mut World) -> Option<&mut S>;

/// A call of a [`Timeline`] that takes its state.
#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    Prepare(u64),
    Record(u64),
    Pause,
    At(Playhead<'a>, Purpose),
    Reserve(usize, Load),
    /// With the first frame and the last.
    #[cfg(feature = "file")]
    Loaded(u64, u64),
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Restore,
    Resume,
    Compare,
}

/// A call of a [`Timeline`] that does not.
#[derive(Clone, Copy)]
pub(super) enum Edit {
    UndoRecord(Option<u64>),
    TruncateAfter(u64),
    DiscardBefore(u64),
    Clear,
    Configure(Retention),
}

impl Edit {
    pub fn apply(self, timeline: &mut impl Timeline) {
        match self {
            Self::UndoRecord(newest) => timeline.undo_record(newest),
            Self::TruncateAfter(frame) => timeline.truncate_after(frame),
            Self::DiscardBefore(frame) => timeline.discard_before(frame),
            Self::Clear => timeline.clear(),
            Self::Configure(retention) => timeline.configure(retention),
        }
    }
}

/// One that restores and compares nothing, and resumes only when all else has. A commit passes it over: what the
/// game has changed cannot be told from what was restored.
pub(super) trait LastTimeline:
    for<'a> Timeline<State<'a> = &'a mut World> + Send + Sync + 'static
{
    /// Called before anything resumes. Tells whether the world has to be restored again.
    fn begin_resume(&mut self, world: &mut World, playhead: Playhead<'_>) -> bool;
}

type BeginResume = fn(&mut Timelines, &mut World, Playhead<'_>) -> Option<bool>;

/// In the order in which they were added.
#[derive(Default)]
pub(super) struct Timelines {
    all: Vec<Box<dyn AnyTimeline>>,
    /// If there is a [`LastTimeline`], which stays at the end.
    begin_resume: Option<BeginResume>,
    /// For those that are yet to be added.
    retention: Retention,
}

impl Timelines {
    pub fn add<T, S: 'static>(&mut self, mut timeline: T, find: Find<S>)
    where
        T: for<'a> Timeline<State<'a> = &'a mut S> + Send + Sync + 'static,
    {
        timeline.clear();
        timeline.configure(self.retention);
        self.all.insert(
            self.ordinary(),
            Box::new(Added { timeline, find, since: None, late: BTreeMap::new() }),
        );
    }

    pub fn add_last<T: LastTimeline>(&mut self, timeline: T) {
        debug_assert!(self.begin_resume.is_none());
        self.add(timeline, |world| Some(world));
        self.begin_resume =
            Some(|all, world, at| Some(all.get_mut::<T>()?.begin_resume(world, at)));
    }

    /// How many come before the [`LastTimeline`].
    fn ordinary(&self) -> usize {
        self.all.len() - usize::from(self.begin_resume.is_some())
    }

    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.all.iter().find_map(|it| it.as_any().downcast_ref())
    }

    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        self.all.iter_mut().find_map(|it| it.as_any_mut().downcast_mut())
    }

    pub fn check(&self, world: &mut World) -> Result<(), Error> {
        self.all.iter().try_for_each(|it| it.check(world))
    }

    pub fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        self.all.iter().try_for_each(|it| it.verify_history(range.clone()))
    }

    pub fn call(&mut self, world: &mut World, call: Call<'_>) {
        self.all.iter_mut().for_each(|it| _ = it.call(world, call));
    }

    /// Gives each but the last one the handles of those before it, and returns the first difference.
    pub fn call_at(
        &mut self,
        world: &mut World,
        playhead: Playhead<'_>,
        purpose: Purpose,
    ) -> Option<Divergence> {
        let mut first = None;
        for index in 0..self.ordinary() {
            let (earlier, rest) = self.all.split_at_mut(index);
            with_handles(earlier, playhead, &mut |playhead| {
                let found = rest[0].call(world, Call::At(playhead, purpose));
                first = first.take().or(found);
            });
        }
        first
    }

    /// See [`LastTimeline::begin_resume`].
    pub fn begin_resume(&mut self, world: &mut World, playhead: Playhead<'_>) -> bool {
        self.begin_resume.and_then(|begin| begin(self, world, playhead)) == Some(true)
    }

    pub fn resume_last(&mut self, world: &mut World, playhead: Playhead<'_>) {
        let ordinary = self.ordinary();
        let last = self.all.iter_mut().skip(ordinary);
        last.for_each(|timeline| _ = timeline.call(world, Call::At(playhead, Purpose::Resume)));
    }

    pub fn has_handles(&self) -> bool {
        self.all.iter().any(|it| !it.after(&Playhead::at(0)).handles.is_empty())
    }

    /// Calls `then` with a playhead that also carries the handles of all these.
    pub fn with_handles(&self, playhead: Playhead<'_>, then: &mut dyn FnMut(Playhead<'_>)) {
        with_handles(&self.all, playhead, then);
    }

    pub fn edit(&mut self, edit: Edit) {
        if let Edit::Configure(retention) = edit {
            self.retention = retention;
        }
        self.all.iter_mut().for_each(|it| it.edit(edit));
    }

    pub fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.all.iter_mut().try_for_each(|it| it.branch(edit))
    }

    pub fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        self.all.iter().map(|it| it.bytes_to_reserve(frames, load)).fold(0, usize::saturating_add)
    }

    pub fn footprint(&self) -> Footprint {
        self.all.iter().map(|it| it.footprint()).sum()
    }

    pub fn report(&self, report: &mut MemoryReport) {
        self.all.iter().for_each(|it| it.report(report));
    }

    #[cfg(feature = "file")]
    pub fn file_parts(&mut self, parts: &mut Parts<'_>) {
        self.all.iter_mut().for_each(|it| it.file_parts(parts));
    }
}

fn with_handles(
    timelines: &[Box<dyn AnyTimeline>],
    playhead: Playhead<'_>,
    then: &mut dyn FnMut(Playhead<'_>),
) {
    let Some((first, rest)) = timelines.split_first() else { return then(playhead) };
    with_handles(rest, first.after(&playhead), then);
}

trait AnyTimeline: Send + Sync {
    fn check(&self, world: &mut World) -> Result<(), Error>;
    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error>;
    fn call(&mut self, world: &mut World, call: Call<'_>) -> Option<Divergence>;
    fn edit(&mut self, edit: Edit);
    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error>;
    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize;
    fn footprint(&self) -> Footprint;
    fn report(&self, report: &mut MemoryReport);
    fn after<'a>(&'a self, playhead: &'a Playhead<'a>) -> Playhead<'a>;
    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut Parts<'_>);
    fn as_any(&self) -> &dyn Any;
    fn as_any_mut(&mut self) -> &mut dyn Any;
}

struct Added<T, S> {
    timeline: T,
    find: Find<S>,
    /// The first frame that it recorded. It may have been added to a history that has earlier ones,
    /// for which it shows this one.
    since: Option<u64>,
    /// That of each other branch which has it only after its fork.
    late: BTreeMap<Branch, u64>,
}

impl<T, S: 'static> AnyTimeline for Added<T, S>
where
    T: for<'a> Timeline<State<'a> = &'a mut S> + Send + Sync + 'static,
{
    fn check(&self, world: &mut World) -> Result<(), Error> {
        let missing = Error::Refused("the world lacks the state of a timeline that was added");
        self.timeline.check(&(self.find)(world).ok_or(missing)?)
    }

    fn verify_history(&self, range: Option<RangeInclusive<u64>>) -> Result<(), Error> {
        let own = self.since.zip(range).map(|(since, all)| since.max(*all.start())..=*all.end());
        self.timeline.verify_history(own)
    }

    fn call(&mut self, world: &mut World, call: Call<'_>) -> Option<Divergence> {
        let (timeline, state) = (&mut self.timeline, &mut (self.find)(world)?);
        match call {
            Call::Prepare(frame) => timeline.prepare(state, frame),
            Call::Record(frame) => {
                self.since.get_or_insert(frame);
                timeline.record(state, frame);
            }
            Call::At(playhead, Purpose::Restore) => {
                timeline.restore(state, not_before(playhead, self.since?))
            }
            Call::Pause => self.since.map(|_| timeline.pause(state))?,
            Call::At(playhead, Purpose::Resume) => {
                timeline.resume(state, not_before(playhead, self.since?))
            }
            Call::At(playhead, Purpose::Compare) => {
                self.since.filter(|&since| since <= playhead.frame)?;
                return timeline.compare(state, playhead);
            }
            Call::Reserve(frames, load) => timeline.reserve(state, frames, load),
            #[cfg(feature = "file")]
            Call::Loaded(first, last) => {
                self.since = Some(first);
                timeline.loaded(state, first..=last);
            }
        }
        None
    }

    fn edit(&mut self, edit: Edit) {
        let newest = match edit {
            Edit::UndoRecord(newest) => newest,
            Edit::TruncateAfter(_) if self.since.is_none() && !self.late.is_empty() => return,
            Edit::TruncateAfter(frame) => Some(frame),
            Edit::Clear => None,
            Edit::DiscardBefore(frame) if self.since.is_none_or(|since| frame < since) => return,
            Edit::DiscardBefore(_) | Edit::Configure(_) => return edit.apply(&mut self.timeline),
        };
        self.since = self.since.filter(|&since| Some(since) <= newest);
        let own = match (self.since, edit) {
            (Some(_), _) => edit,
            (None, Edit::UndoRecord(_)) => Edit::UndoRecord(None),
            (None, _) => Edit::Clear,
        };
        if self.since.is_none() {
            self.late.clear();
        }
        own.apply(&mut self.timeline);
    }

    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.timeline.branch(edit)?;
        match edit {
            BranchEdit::Keep { branch, frame } => {
                self.late.extend(self.since.take_if(|since| *since > frame).map(|it| (branch, it)));
            }
            BranchEdit::Rejoin { branch, last } => {
                // A world recorder cannot set its first frame aside, and then has none.
                let is_back =
                    |&since: &u64| self.timeline.verify_history(Some(since..=last)).is_ok();
                self.since = self.since.or(self.late.remove(&branch).filter(is_back));
            }
            BranchEdit::Drop { branch } => _ = self.late.remove(&branch),
        }
        Ok(())
    }

    fn bytes_to_reserve(&self, frames: usize, load: Load) -> usize {
        self.timeline.bytes_to_reserve(frames, load)
    }

    fn footprint(&self) -> Footprint {
        self.timeline.footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        self.timeline.report(report);
    }

    fn after<'a>(&'a self, playhead: &'a Playhead<'a>) -> Playhead<'a> {
        playhead.after(&self.timeline)
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut Parts<'_>) {
        self.timeline.file_parts(parts);
    }

    fn as_any(&self) -> &dyn Any {
        &self.timeline
    }

    fn as_any_mut(&mut self) -> &mut dyn Any {
        &mut self.timeline
    }
}

fn not_before(mut playhead: Playhead<'_>, first: u64) -> Playhead<'_> {
    if playhead.frame < first {
        (playhead.frame, playhead.fraction) = (first, 0.0);
    }
    playhead
}
