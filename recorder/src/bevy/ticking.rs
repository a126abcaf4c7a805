//! When time moves: at the end of each fixed tick, and in playback also between ticks.

use core::mem::take;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Real, Time, Virtual};

use super::driver::{playback, restoring, run};
use super::history::Controller;
use super::notices::PlaybackFailed;
use super::tape::send_playhead;
use crate::{Error, FixedTimestep, Mode};

/// Takes on the rate of `Time<Fixed>`, which a game may set at any time before its first tick.
pub(super) fn follow_fixed_time(world: &mut World) -> Result<(), Error> {
    let tick = world.get_resource::<Time<Fixed>>().copied().unwrap_or_default().timestep();
    let timestep = FixedTimestep::new(tick.as_secs_f64().recip())?;
    let resource = playback(world)?.into_inner();
    resource.timestep = Some(timestep);
    let Some(controller) = &mut resource.controller else { return Ok(()) };
    let Some(duration) = resource.duration.take() else { return Ok(()) };
    // A span of n ticks has n + 1 frames.
    controller.set_window(timestep.frames(duration.as_secs_f64()).map_or(u64::MAX, |n| n + 1))
}

fn record(controller: &mut Controller, world: &mut World) -> Result<(), Error> {
    controller.recorder().check_timelines(world)?;
    controller.update(world)
}

pub(super) fn begin_tick(world: &mut World) {
    let Ok(mut resource) = playback(world) else { return };
    if resource.is_repeating() {
        return;
    }
    resource.is_in_tick = true;
    let is_first = resource.range().is_none();
    if let Err(error) = follow_fixed_time(world) {
        PlaybackFailed::report(world, error);
    } else if is_first {
        // Frame 0 is the world before any tick, so that frame n is the world after n ticks.
        run(world, record);
    }
}

pub(super) fn end_tick(world: &mut World) {
    let Ok(mut resource) = playback(world) else { return };
    if resource.is_repeating() {
        return;
    }
    // A tick in which time resumed has been simulated in part at most, and is no frame.
    let is_whole = !take(&mut resource.is_resuming);
    // Commands are applied by now, so any that are still counted were dropped.
    (resource.is_in_tick, resource.requests) = (false, 0);
    let spent = take(&mut resource.spent);
    run(world, move |controller, world| match controller.is_playback() {
        true => restoring(controller, world, |controller, world| finish(controller, world, spent)),
        false if is_whole => record(controller, world),
        false => Ok(()),
    });
    send_playhead(world);
}

/// Moves the playhead by the rest of a tick, and restores the world even if it has not moved.
fn finish(controller: &mut Controller, world: &mut World, spent: f64) -> Result<(), Error> {
    if spent == 0.0 { controller.update(world) } else { controller.advance(world, 1.0 - spent) }
}

/// Moves the playhead by the time that no fixed tick has accounted for.
pub(super) fn between_ticks(world: &mut World) {
    if playback(world).is_ok_and(|it| it.mode() == Mode::Playback) {
        match real_ticks_while_stopped(world) {
            Some(ticks) => advance_by_real_time(world, ticks),
            None => advance_by_overstep(world),
        }
    }
    send_playhead(world);
}

/// The length of this display frame in ticks, if the game's clock is stopped and so gives none.
fn real_ticks_while_stopped(world: &World) -> Option<f64> {
    let clock =
        world.get_resource::<Time<Virtual>>().filter(|it| it.effective_speed_f64() == 0.0)?;
    let delta = world.get_resource::<Time<Real>>()?.delta().min(clock.max_delta());
    Some(delta.div_duration_f64(world.get_resource::<Time<Fixed>>()?.timestep()))
}

fn advance_by_real_time(world: &mut World, mut ticks: f64) {
    // The tape takes a move of more than a tick for a seek.
    while ticks > 0.0 {
        advance(world, ticks.min(1.0));
        send_playhead(world);
        ticks -= 1.0;
    }
}

fn advance_by_overstep(world: &mut World) {
    let overstep = world.get_resource::<Time<Fixed>>().map_or(0.0, Time::overstep_fraction_f64);
    let Ok(resource) = playback(world) else { return };
    let (share, before) = (overstep.min(1.0) - resource.spent, resource.status.clone());
    if resource.is_blending && share > 0.0 {
        advance(world, share);
        // A playhead that stands still leaves the whole tick to its end, which always restores.
        if let Some(mut resource) = playback(world).ok().filter(|it| it.status != before) {
            resource.spent += share;
        }
    }
}

fn advance(world: &mut World, ticks: f64) {
    run(world, move |controller, world| {
        restoring(controller, world, |controller, world| controller.advance(world, ticks))
    });
}
