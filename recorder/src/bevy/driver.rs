//! Running the controller against the world that holds it.
//!
//! Only the controller leaves the world for that. [`Playback`] stays, so that the observers that a
//! restore triggers can still ask for it.

use alloc::boxed::Box;
use core::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bevy_ecs::error::warn;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use super::history::Controller;
use super::playback::{BUSY, Playback};
use crate::world::Adapter;
use crate::{Error, FixedTimestep, Mode};

const NO_PLUGIN: Error = Error::Refused("the app has no `RewindPlugin`");

/// A message, also logged as a warning, for an error that had no caller to return to: a frame that
/// could not be recorded, or a request that turned out to be invalid when its command ran.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlaybackFailed {
    /// What went wrong.
    pub error: Error,
}

pub(super) fn playback(world: &mut World) -> Result<Mut<'_, Playback>, Error> {
    world.get_resource_mut().ok_or(NO_PLUGIN)
}

/// Lends the controller to `job`, and passes messages on before and after.
pub(super) fn with_controller<R>(
    world: &mut World,
    job: impl FnOnce(&mut Controller, &mut World) -> Result<R, Error>,
) -> Result<R, Error> {
    let mut resource = playback(world)?;
    let mut controller = resource.controller.take().ok_or(BUSY)?;
    let mut relays = take(&mut resource.relays);
    relays.iter_mut().for_each(|relay| relay.collect(&mut controller, world));

    // A determinism check runs the game's systems, whose messages need the relays.
    playback(world)?.relays = relays;
    let result = catch_unwind(AssertUnwindSafe(|| {
        let result = job(&mut controller, world);
        controller.recorder_mut().entities.adapter_mut().flush(world);
        result
    }));
    let relays = take(&mut playback(world)?.relays);
    relays.iter().for_each(|relay| relay.announce(&mut controller, world));

    // The controller goes back after a panic too, so that the game can clear it.
    let mut resource = playback(world)?;
    if resource.requests == 0 || result.is_err() {
        resource.status = controller.status().clone();
        resource.is_resuming &= resource.is_in_tick;
    }
    (resource.controller, resource.relays) = (Some(controller), relays);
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
        world.write_message(PlaybackFailed { error: error.clone() });
        world.commands().queue_handled(|_: &mut World| Err::<(), _>(error), warn);
        world.flush();
    }
}

/// Takes on the rate of `Time<Fixed>`, which a game may set at any time before its first tick.
pub(super) fn follow_fixed_time(world: &mut World) -> Result<(), Error> {
    let tick = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep();
    let timestep = FixedTimestep::new(tick.as_secs_f64().recip())?;
    let resource = playback(world)?.into_inner();
    resource.timestep = Some(timestep);
    if let Some(duration) = resource.duration.take_if(|_| resource.controller.is_some()) {
        // A span of n ticks has n + 1 frames.
        let frames = timestep.frames(duration.as_secs_f64()).map_or(u64::MAX, |ticks| ticks + 1);
        let windowed = resource.controller.take().map(|controller| controller.with_window(frames));
        resource.controller = windowed.transpose()?.map(Box::new);
    }
    Ok(())
}

pub(super) fn begin_tick(world: &mut World) {
    let Ok(mut resource) = playback(world) else { return };
    if resource.mode() == Mode::Repeating {
        return;
    }
    resource.is_in_tick = true;
    let is_first = resource.range().is_none();
    if let Err(error) = follow_fixed_time(world) {
        run(world, |_, _| Err(error));
    } else if is_first {
        // Frame 0 is the world before any tick, so that frame n is the world after n ticks.
        run(world, |controller, world| controller.update(world));
    }
}

pub(super) fn end_tick(world: &mut World) {
    let Ok(mut resource) = playback(world) else { return };
    if resource.mode() == Mode::Repeating {
        return;
    }
    // A tick in which time resumed has been simulated in part at most, and is no frame.
    let is_whole = !take(&mut resource.is_resuming);
    // Commands are applied by now, so any that are still counted were dropped.
    (resource.is_in_tick, resource.requests) = (false, 0);
    run(world, move |controller, world| {
        if is_whole || controller.is_playback() { controller.update(world) } else { Ok(()) }
    });
}
