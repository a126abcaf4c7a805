//! Running the controller against the world that holds it.
//!
//! Only the controller leaves the world for that. [`Playback`] stays, so that the observers that a
//! restore triggers can still ask for it.

use alloc::boxed::Box;
use core::mem::take;

use bevy_ecs::error::warn;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use super::history::History;
use super::playback::{Playback, Status};
use crate::world::Adapter;
use crate::{Error, FixedTimestep, PlaybackController};

pub(super) type Controller = PlaybackController<History>;

/// A job that arrived while the controller was in use.
pub(super) type Postponed = Box<dyn FnOnce(&mut World) + Send + Sync>;

pub(super) const BUSY: Error = Error::Refused("the history is being recorded or restored");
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
    let mut home = playback(world)?;
    let mut controller = home.controller.take().ok_or(BUSY)?;
    let mut relays = take(&mut home.relays);
    relays.iter_mut().for_each(|relay| relay.collect(&mut controller, world));

    // A determinism check runs the game's systems, whose messages need the relays.
    playback(world)?.relays = relays;
    let result = job(&mut controller, world);
    controller.recorder_mut().entities.adapter_mut().flush(world);
    let relays = take(&mut playback(world)?.relays);
    relays.iter().for_each(|relay| relay.announce(&mut controller, world));

    let mut home = playback(world)?;
    if home.requests == 0 && !home.is_repeating {
        home.status = Status::of(&controller);
        home.is_resuming &= home.is_in_tick;
    }
    (home.controller, home.relays) = (Some(controller), relays);
    for job in take(&mut home.postponed) {
        job(world);
    }
    result
}

/// Runs `job` now or as soon as the controller is free, and reports its error.
pub(super) fn run(
    world: &mut World,
    job: impl FnOnce(&mut Controller, &mut World) -> Result<(), Error> + Send + Sync + 'static,
) {
    if let Ok(mut home) = playback(world)
        && home.controller.is_none()
    {
        home.postponed.push(Box::new(|world| run(world, job)));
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
    let home = playback(world)?.into_inner();
    home.timestep = Some(timestep);
    if let Some(duration) = home.duration.take_if(|_| home.controller.is_some()) {
        // A span of n ticks has n + 1 frames.
        let frames = timestep.frames(duration.as_secs_f64()).map_or(u64::MAX, |ticks| ticks + 1);
        let windowed = home.controller.take().map(|controller| controller.with_window(frames));
        home.controller = windowed.transpose()?.map(Box::new);
    }
    Ok(())
}

pub(super) fn begin_tick(world: &mut World) {
    let Ok(mut home) = playback(world) else { return };
    if home.is_repeating {
        return;
    }
    home.is_in_tick = true;
    let is_first = home.status.range.is_none();
    if let Err(error) = follow_fixed_time(world) {
        run(world, |_, _| Err(error));
    } else if is_first {
        // Frame 0 is the world before any tick, so that frame n is the world after n ticks.
        run(world, |controller, world| controller.update(world));
    }
}

pub(super) fn end_tick(world: &mut World) {
    let Ok(mut home) = playback(world) else { return };
    if home.is_repeating {
        return;
    }
    // A tick in which time resumed has been simulated in part at most, and is no frame.
    let is_whole = !take(&mut home.is_resuming);
    // Commands are applied by now, so any that are still counted were dropped.
    (home.is_in_tick, home.requests) = (false, 0);
    run(world, move |controller, world| {
        if is_whole || controller.is_playback() { controller.update(world) } else { Ok(()) }
    });
}
