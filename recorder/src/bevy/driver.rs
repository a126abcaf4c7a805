//! Running the controller against the world that holds it.
//!
//! Only the controller leaves the world for that. [`Playback`] stays, so that the observers that a
//! restore triggers can still ask for it.

use alloc::boxed::Box;
use core::mem::{replace, take};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bevy_ecs::prelude::*;

use super::history::Controller;
use super::messages::Relay;
use super::notices::{PlaybackFailed, Restore};
use super::playback::{BUSY, Playback, Stage};
use crate::Error;
use crate::world::Adapter;

pub(super) const NO_PLUGIN: Error =
    Error::Refused("the app has no `RewindPlugin`: add `RewindPlugin::default()`");

pub(super) fn playback(world: &mut World) -> Result<Mut<'_, Playback>, Error> {
    world.get_resource_mut().ok_or(NO_PLUGIN)
}

/// The relays stay in the world between calls, as a determinism check runs systems that need them.
fn for_each_relay(world: &mut World, mut action: impl FnMut(&mut dyn Relay, &mut World)) {
    let mut relays = playback(world).map(|mut it| take(&mut it.relays)).unwrap_or_default();
    relays.iter_mut().for_each(|relay| action(&mut **relay, world));
    if let Ok(mut resource) = playback(world) {
        resource.relays = relays;
    }
}

/// Lends the controller to `job`, and passes messages on before and after.
pub(super) fn with_controller<R>(
    world: &mut World,
    job: impl FnOnce(&mut Controller, &mut World) -> Result<R, Error>,
) -> Result<R, Error> {
    let mut controller = playback(world)?.controller.take().ok_or(BUSY)?;
    for_each_relay(world, |relay, world| relay.collect(&mut controller, world));
    let result = catch_unwind(AssertUnwindSafe(|| {
        let result = job(&mut controller, world);
        controller.recorder_mut().entities.adapter_mut().flush(world);
        result
    }));
    for_each_relay(world, |relay, world| relay.announce(&mut controller, world));

    // The controller goes back after a panic too, so that the game can clear it.
    let mut resource = playback(world)?;
    if resource.requests == 0 || result.is_err() {
        resource.status = controller.status().clone();
        resource.is_resuming &= resource.is_in_tick;
    }
    (resource.controller, resource.restore) = (Some(controller), None);
    let postponed = take(&mut resource.postponed);
    let result = result.unwrap_or_else(|panic| resume_unwind(panic));
    postponed.into_iter().for_each(|job| job(world));
    result
}

/// Runs `job` now or as soon as the controller is free, and reports its error.
pub(super) fn run(
    world: &mut World,
    job: impl FnOnce(&mut Controller, &mut World) -> Result<(), Error> + Send + Sync + 'static,
) {
    if let Ok(mut resource) = playback(world)
        && resource.controller.is_none()
    {
        resource.postponed.push(Box::new(|world| run(world, job)));
    } else if let Err(error) = with_controller(world, job) {
        PlaybackFailed::report(world, error);
    }
}

/// Runs a part of a job that may restore the world. Observers see playback until the job ends.
pub(super) fn restoring<R>(
    controller: &mut Controller,
    world: &mut World,
    work: impl FnOnce(&mut Controller, &mut World) -> Result<R, Error>,
) -> Result<R, Error> {
    begin_restore(controller, world)?;
    let has_moved = controller.is_playback() && !controller.recorder().shows_tail;
    let branch = controller.branch();
    let result = work(controller, world);
    end_restore(
        controller,
        world,
        (has_moved || branch != controller.branch()) && !controller.is_playback(),
    );
    result
}

pub(super) fn begin_restore(controller: &Controller, world: &mut World) -> Result<(), Error> {
    controller.recorder().check_timelines(world)?;
    enter(world, Stage::Beginning);
    world.trigger(Restore::Begins { was_live: !controller.is_playback() });
    world.flush();
    enter(world, Stage::Writing);
    Ok(())
}

pub(super) fn enter(world: &mut World, stage: Stage) {
    playback(world).iter_mut().for_each(|it| it.restore = Some(stage));
}

pub(super) fn end_restore(controller: &mut Controller, world: &mut World, has_discarded: bool) {
    controller.recorder_mut().entities.adapter_mut().flush(world);
    enter(world, Stage::Ending);
    world.trigger(Restore::Ends { has_discarded });
    world.flush();
}

/// Stops live play by `stop`, and keeps what the game has done since the last tick.
pub(super) fn pause(
    controller: &mut Controller,
    world: &mut World,
    stop: impl FnOnce(&mut Controller, &mut World) -> Result<(), Error>,
) -> Result<(), Error> {
    // Half a tick cannot be kept, because the whole of it is simulated after the resume.
    controller.recorder_mut().wants_tail = !playback(world)?.is_in_tick;
    let result = restoring(controller, world, stop);
    controller.recorder_mut().wants_tail = false;
    result
}

/// Has `go` show a frame, and not the tail.
pub(super) fn travel(
    controller: &mut Controller,
    world: &mut World,
    go: impl FnOnce(&mut Controller, &mut World) -> Result<(), Error>,
) -> Result<(), Error> {
    restoring(controller, world, |controller, world| {
        let was_shown = replace(&mut controller.recorder_mut().shows_tail, false);
        go(controller, world).inspect_err(|_| controller.recorder_mut().shows_tail = was_shown)
    })?;
    playback(world).map(|mut resource| resource.spent = 0.0)
}

pub(super) fn resume(controller: &mut Controller, world: &mut World) -> Result<(), Error> {
    // A resume discards the messages that are later than its frame, those of the tail among them.
    if controller.recorder().shows_tail {
        for_each_relay(world, |relay, _| relay.hold_unrecorded(controller));
    }
    let result = restoring(controller, world, |controller, world| controller.resume(world));
    for_each_relay(world, |relay, _| relay.release(controller));
    playback(world)?.spent = 0.0;
    result
}

pub(super) fn commit(controller: &mut Controller, world: &mut World) -> Result<(), Error> {
    if !controller.is_playback() {
        controller.recorder().check_timelines(world)?;
        return controller.commit(world);
    }
    let has_moved = !controller.recorder().shows_tail;
    if !has_moved {
        for_each_relay(world, |relay, _| relay.hold_unrecorded(controller));
    }
    begin_restore(controller, world)?;
    let mut is_restoring = true;
    let result = controller.commit_with(world, |world, controller| {
        end_restore(controller, world, take(&mut is_restoring) && has_moved);
        for_each_relay(world, |relay, _| {
            relay.release(controller);
            relay.release_refused(controller);
        });
        let mut resource = playback(world)?;
        (resource.restore, resource.spent) = (None, 0.0);
        Ok(())
    });
    if is_restoring {
        end_restore(controller, world, false);
        for_each_relay(world, |relay, _| relay.release(controller));
    }
    result
}
