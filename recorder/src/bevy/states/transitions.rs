//! Transitions and pauses, which a pause menu has together.
//!
//! All that a transition does must be in the tail, or a restore would undo it. So it always runs in
//! live play: a pause is interrupted for it, and one that it asks for begins when it has ended.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem::take;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_state::prelude::*;
use bevy_state::state::StateTransitionSystems as Step;
use bevy_time::{Time, Virtual};

use crate::bevy::driver;
use crate::bevy::notices::Restore;
use crate::bevy::playback::Playback;

/// Whether one state is still as a transition has left it.
type Holds = Box<dyn Fn(&World) -> bool + Send + Sync>;

#[derive(Resource, Default)]
struct Clock {
    was_running: bool,
    /// Of the transition under way.
    entered: Vec<Holds>,
    /// Of the transition that has stopped the clock, if one has.
    stopped_in: Vec<Holds>,
    /// The count of restarts then, and the frame.
    stopped_at: (u64, u64),
}

pub fn add<S: States>(app: &mut App) {
    if !app.world().contains_resource::<Clock>() {
        app.init_resource::<Clock>().add_observer(restart_clock);
        app.add_systems(StateTransition, end.after(Step::EnterSchedules));
        super::scopes::add_once(app);
    }
    let has_changed = resource_exists::<Messages<StateTransitionEvent<S>>>
        .and_then(on_message::<StateTransitionEvent<S>>);
    let begin = begin::<S>
        .run_if(has_changed)
        .after(Step::DependentTransitions)
        .before(Step::ExitSchedules);
    app.add_systems(StateTransition, begin);
}

/// Resumes until the transitions have run, if time has stood still since the pause.
pub fn interrupt_pause(world: &mut World) -> bool {
    let is_still =
        world.get_resource::<Playback>().is_some_and(|it| it.shows_tail() && it.speed() == 0.0);
    if is_still {
        driver::run(world, driver::resume);
        world.resource_mut::<Playback>().pauses_later = true;
    }
    is_still
}

fn begin<S: States>(
    playback: Option<ResMut<Playback>>,
    state: Option<Res<State<S>>>,
    time: Option<Res<Time<Virtual>>>,
    mut clock: ResMut<Clock>,
) {
    playback.into_iter().for_each(|mut playback| playback.is_in_transition = true);
    clock.was_running = time.is_some_and(|time| !time.is_paused());
    let entered = state.map(|it| it.get().clone());
    clock
        .entered
        .push(Box::new(move |world| world.get_resource().map(State::get) == entered.as_ref()));
}

fn end(world: &mut World) {
    let is_stopped = world.get_resource::<Time<Virtual>>().is_some_and(|time| time.is_paused());
    let entered = take(&mut world.resource_mut::<Clock>().entered);
    let Ok(mut playback) = driver::playback(world) else { return };
    let (has_run, pauses) =
        (take(&mut playback.is_in_transition), take(&mut playback.pauses_later));
    let now = (playback.restarts, playback.frame());
    let mut clock = world.resource_mut::<Clock>();
    if !is_stopped {
        clock.stopped_in.clear();
    } else if has_run && clock.was_running {
        (clock.stopped_in, clock.stopped_at) = (entered, now);
    }
    if pauses {
        driver::run(world, |it, world| driver::pause(it, world, |it, world| it.pause(world)));
    }
}

/// A game-over screen stops `Time<Virtual>` in `OnEnter`, and its `OnExit` does not run for a rewind.
fn restart_clock(event: On<Restore>, mut world: DeferredWorld) {
    let Clock { stopped_in, stopped_at: (restarts, frame), .. } = world.resource::<Clock>();
    let is_earlier = world
        .get_resource::<Playback>()
        .is_some_and(|it| it.restarts == *restarts && it.frame() < *frame);
    let is_undone = || stopped_in.iter().any(|holds| is_earlier || !holds(&world));
    if matches!(*event, Restore::Ends { has_discarded: true }) && is_undone() {
        world.resource_mut::<Clock>().stopped_in.clear();
        world.get_resource_mut::<Time<Virtual>>().iter_mut().for_each(|time| time.unpause());
    }
}
