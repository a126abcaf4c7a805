//! Transitions and pauses, which a pause menu has together.
//!
//! All that a transition does must be in the tail, or a restore would undo it. So it always runs in
//! live play: a pause is interrupted for it, and one that it asks for begins when it has ended.

use core::mem::take;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_state::state::StateTransitionSystems as Step;
use bevy_time::{Time, Virtual};

use crate::bevy::driver;
use crate::bevy::notices::Restore;
use crate::bevy::playback::Playback;

#[derive(Resource, Default)]
struct Clock {
    was_running: bool,
    is_stopped_by_transition: bool,
}

pub fn add<S: States>(app: &mut App) {
    if !app.world().contains_resource::<Clock>() {
        app.init_resource::<Clock>().add_observer(restart_clock);
        app.add_systems(StateTransition, end.after(Step::EnterSchedules));
        super::scopes::add_once(app);
    }
    let has_changed = resource_exists::<Messages<StateTransitionEvent<S>>>
        .and_then(on_message::<StateTransitionEvent<S>>);
    let begin =
        begin.run_if(has_changed).after(Step::DependentTransitions).before(Step::ExitSchedules);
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

fn begin(
    playback: Option<ResMut<Playback>>,
    time: Option<Res<Time<Virtual>>>,
    mut clock: ResMut<Clock>,
) {
    playback.into_iter().for_each(|mut playback| playback.is_in_transition = true);
    clock.was_running = time.is_some_and(|time| !time.is_paused());
}

fn end(world: &mut World) {
    let is_stopped = world.get_resource::<Time<Virtual>>().is_some_and(|time| time.is_paused());
    let Ok(mut playback) = driver::playback(world) else { return };
    let (has_run, pauses) =
        (take(&mut playback.is_in_transition), take(&mut playback.pauses_later));
    let mut clock = world.resource_mut::<Clock>();
    if !is_stopped || (has_run && clock.was_running) {
        clock.is_stopped_by_transition = is_stopped;
    }
    if pauses {
        driver::run(world, |it, world| driver::pause(it, world, |it, world| it.pause(world)));
    }
}

/// A game-over screen stops `Time<Virtual>` in `OnEnter`, and its `OnExit` does not run for a rewind.
fn restart_clock(
    event: On<Restore>,
    mut clock: ResMut<Clock>,
    time: Option<ResMut<Time<Virtual>>>,
) {
    if let (Restore::Ends { has_discarded: true }, Some(mut time)) = (*event, time)
        && take(&mut clock.is_stopped_by_transition)
    {
        time.unpause();
    }
}
