//! Recording a state so that it can be saved.

use core::any::{Any, TypeId, type_name};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_state::state::FreelyMutableState;
use bevy_state::state_scoped::{DisableOnEnter, DisableOnExit, EnableOnEnter, EnableOnExit};

use super::pending::{self, Pending};
use crate::bevy::adapter::Trackable;
use crate::bevy::register::{RewindAppExt, track};
use crate::bevy_shared::keeps_frames_in;
use crate::file::Parts;
use crate::schema::{Schema, opaque, via};
use crate::{Footprint, MemoryReport, Playhead, Recordable, Recorder, Timeline};

/// A `NextState`.
#[derive(Recordable)]
enum Next<S: Recordable> {
    Unchanged,
    Pending(S),
    PendingIfDifferent(S),
}

fn record_scope<T: Trackable, S: States + Recordable>(
    app: &mut App,
    state: fn(&T) -> S,
    scope: fn(S) -> T,
) {
    app.rewind_component_with(via(state, scope).step());
    track(app, |history| history.unclipped.push(TypeId::of::<T>()));
}

/// With its scopes, as a loaded entity has only what is recorded.
fn record_current<S: States + Recordable>(app: &mut App) -> &mut App {
    // The other scopes hold closures.
    record_scope(app, |it: &DespawnOnExit<S>| it.0.clone(), DespawnOnExit);
    record_scope(app, |it: &DespawnOnEnter<S>| it.0.clone(), DespawnOnEnter);
    record_scope(app, |it: &DisableOnExit<S>| it.0.clone(), DisableOnExit);
    record_scope(app, |it: &DisableOnEnter<S>| it.0.clone(), DisableOnEnter);
    record_scope(app, |it: &EnableOnExit<S>| it.0.clone(), EnableOnExit);
    record_scope(app, |it: &EnableOnEnter<S>| it.0.clone(), EnableOnEnter);
    app.rewind_resource_with(via(|it: &State<S>| it.get().clone(), State::new).step())
}

pub fn record<S: FreelyMutableState + Recordable>(app: &mut App) {
    let previous = opaque().saved_as(|it: &PreviousState<S>| Ok(it.get().clone()), make_previous);
    record_current::<S>(app).rewind_resource_with(previous);
    let mut timeline = Pending::<S>::new();
    timeline.file_parts = |it, parts| parts.value("next state", it, get_next, set_next);
    pending::add(app, timeline);
}

pub fn record_computed<S: States + Recordable>(app: &mut App) {
    let previous = Previous::<S>(Recorder::with_schema(opaque()));
    record_current::<S>(app).rewind_timeline(previous, |world| Some(world));
}

fn get_next<S: FreelyMutableState + Recordable>(pending: &Pending<S>, frame: u64) -> Next<S> {
    match pending.frames.at(frame).next().cloned().unwrap_or_default() {
        NextState::Unchanged => Next::Unchanged,
        NextState::Pending(state) => Next::Pending(state),
        NextState::PendingIfDifferent(state) => Next::PendingIfDifferent(state),
    }
}

fn set_next<S: FreelyMutableState + Recordable>(
    pending: &mut Pending<S>,
    frame: u64,
    next: Next<S>,
) {
    match next {
        Next::Unchanged => {}
        Next::Pending(state) => pending.frames.push(frame, NextState::Pending(state)),
        Next::PendingIfDifferent(it) => {
            pending.frames.push(frame, NextState::PendingIfDifferent(it))
        }
    }
}

/// Only a transition makes one, so this runs one in a world of its own.
fn make_previous<S: FreelyMutableState>(
    state: S,
    _: &dyn Any,
) -> Result<PreviousState<S>, alloc::string::String> {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    S::register_state(&mut schedule);
    world.init_resource::<Messages<StateTransitionEvent<S>>>();
    world.insert_resource(State::new(state.clone()));
    world.insert_resource(NextState::Pending(state));
    schedule.run(&mut world);
    world.remove_resource().ok_or_else(|| "Bevy has made no `PreviousState` of it".into())
}

/// The `PreviousState` of a computed state, which no file has.
struct Previous<S: States>(Recorder<Option<PreviousState<S>>>);

impl<S: States> Timeline for Previous<S> {
    type State<'a> = &'a mut World;

    fn record(&mut self, world: &mut &mut World, frame: u64) {
        Timeline::record(&mut self.0, &mut &mut world.get_resource().cloned(), frame);
    }

    fn restore(&mut self, world: &mut &mut World, playhead: Playhead<'_>) {
        match self.0.get(playhead.frame).ok().flatten() {
            recorded if recorded.as_ref() == world.get_resource() => {}
            Some(recorded) => world.insert_resource(recorded),
            None => _ = world.remove_resource::<PreviousState<S>>(),
        }
    }

    keeps_frames_in!(0);

    fn file_parts(&mut self, _: &mut Parts<'_>) {}

    fn footprint(&self) -> Footprint {
        self.0.footprint()
    }

    fn report(&self, report: &mut MemoryReport) {
        report.push(type_name::<PreviousState<S>>(), self.footprint().total());
    }
}
