//! The timeline of `NextState`. It is written only on a resume, or Bevy would act on it.

use core::any::type_name;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_state::state::{FreelyMutableState, StateTransitionSystems};

use super::transitions::interrupt_pause;
use crate::bevy::notices::Restore;
use crate::bevy::playback::Playback;
use crate::bevy::register::RewindAppExt;
use crate::bevy_shared::ShownBranch;
use crate::{
    BranchEdit, Divergence, Error, Footprint, FrameLog, MemoryReport, Mode, Playhead, Timeline,
};

pub struct Pending<S: FreelyMutableState> {
    pub frames: FrameLog<NextState<S>>,
    newest: u64,
    /// Whether the world has one from before the pause, and so from the future once time moves.
    is_from_play: bool,
    shown: ShownBranch,
    #[cfg(feature = "file")]
    pub file_parts: fn(&mut Self, &mut crate::file::Parts<'_>),
}

impl<S: FreelyMutableState> Pending<S> {
    pub fn new() -> Self {
        Self {
            frames: FrameLog::new(),
            newest: 0,
            is_from_play: false,
            shown: ShownBranch::default(),
            #[cfg(feature = "file")]
            file_parts: |_, _| {},
        }
    }
}

/// During a restore, the `NextState` as it would be without the observers that this triggers.
#[derive(Resource)]
struct Undisturbed<S: FreelyMutableState>(Option<NextState<S>>);

/// Has `edit` change the `NextState`, after taking back what observers have done to it.
fn undisturbed<S: FreelyMutableState>(world: &mut World, edit: impl FnOnce(&mut World)) {
    let Some(held) = world.resource_mut::<Undisturbed<S>>().0.take() else { return edit(world) };
    if pending::<S>(world).is_some() {
        world.insert_resource(held);
    }
    edit(world);
    hold::<S>(world);
}

fn hold<S: FreelyMutableState>(world: &mut World) {
    world.resource_mut::<Undisturbed<S>>().0 = world.get_resource().cloned();
}

pub fn add<S: FreelyMutableState>(app: &mut App, pending: Pending<S>) {
    app.insert_resource(Undisturbed::<S>(None));
    app.add_observer(
        |event: On<Restore>, next: Option<Res<NextState<S>>>, mut held: ResMut<Undisturbed<S>>| {
            held.0 = next.as_deref().filter(|_| matches!(*event, Restore::Begins { .. })).cloned();
        },
    );
    app.rewind_timeline(pending, |world| Some(world));
    app.add_systems(
        StateTransition,
        screen::<S>.before(StateTransitionSystems::DependentTransitions),
    );
}

fn pending<S: FreelyMutableState>(world: &World) -> Option<&NextState<S>> {
    world.get_resource().filter(|next| !matches!(next, NextState::Unchanged))
}

fn reset<S: FreelyMutableState>(world: &mut World) {
    world.get_resource_mut::<NextState<S>>().iter_mut().for_each(|next| next.reset());
}

/// In playback, the state is that of the frame shown.
fn screen<S: FreelyMutableState>(world: &mut World, mut has_warned: Local<bool>) {
    let is_playback = world.get_resource::<Playback>().is_some_and(Playback::is_playback);
    if !is_playback || pending::<S>(world).is_none() || interrupt_pause(world) {
        return;
    }
    reset::<S>(world);
    let timeline = world.resource_mut::<Playback>().into_inner().timeline_mut::<Pending<S>>();
    let is_recorded = timeline.is_some_and(|it| core::mem::take(&mut it.is_from_play));
    if !is_recorded && !core::mem::replace(&mut *has_warned, true) {
        log::warn!(
            "the state `{}` is being rewound, and cannot be set: resume first, or run the system \
             that sets it only if `is_recording`",
            type_name::<S>()
        );
    }
}

impl<S: FreelyMutableState> Timeline for Pending<S> {
    type State<'a> = &'a mut World;

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        pending::<S>(world).into_iter().for_each(|next| self.frames.push(frame, next.clone()));
        self.newest = frame;
        self.shown.has_changed();
    }

    fn pause(&mut self, world: &mut &mut World) {
        self.is_from_play = pending::<S>(world).is_some();
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        let has_it = playhead.frame == self.newest && self.frames.at(self.newest).next().is_some();
        undisturbed::<S>(world, |world| {
            if (self.shown.has_changed() || !has_it) && core::mem::take(&mut self.is_from_play) {
                reset::<S>(world);
            }
        });
    }

    fn resume(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        undisturbed::<S>(world, |world| {
            // One that the game has set along with the resume comes first.
            if pending::<S>(world).is_none() || playhead.mode == Mode::Repeating {
                world.insert_resource(
                    self.frames.at(playhead.frame).next().cloned().unwrap_or_default(),
                );
            }
        });
    }

    fn compare(&mut self, _: &mut &mut World, _: Playhead<'_>) -> Option<Divergence> {
        None
    }

    fn truncate_after(&mut self, frame: u64) {
        self.frames.truncate_after(frame);
        self.newest = frame;
    }

    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        if let BranchEdit::Keep { frame: newest, .. } | BranchEdit::Rejoin { last: newest, .. } =
            edit
        {
            self.newest = newest;
        }
        self.shown.follow(edit);
        self.frames.branch(edit);
        Ok(())
    }

    fn discard_before(&mut self, frame: u64) {
        frame.checked_sub(1).into_iter().for_each(|last| self.frames.discard_through(last));
    }

    fn clear(&mut self) {
        self.frames.clear();
    }

    #[cfg(feature = "file")]
    fn file_parts(&mut self, parts: &mut crate::file::Parts<'_>) {
        (self.file_parts)(self, parts);
    }

    #[cfg(feature = "file")]
    fn loaded(&mut self, world: &mut &mut World, range: core::ops::RangeInclusive<u64>) {
        undisturbed::<S>(world, reset::<S>);
        self.newest = *range.end();
    }

    fn footprint(&self) -> Footprint {
        self.frames.footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push(type_name::<NextState<S>>(), self.footprint().total());
    }
}
