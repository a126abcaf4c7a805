//! The determinism check and the rollback, with the game's own systems as their step.

use alloc::boxed::Box;
use core::mem::{replace, swap, take};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use super::driver;
use super::gameplay::Changes;
use super::history::{Controller, History};
use super::notices::Restore;
use super::playback::{BUSY, Playback, Stage};
use crate::{DeterminismReport, Divergence, Error};

impl Playback {
    /// Rewinds `frames` frames, simulates them again with `step`, and returns the first difference
    /// from what was recorded. A difference means that something which affects the game is not
    /// registered. Call it from a test, or from an exclusive system outside the fixed schedules.
    ///
    /// `step` gets the frame that it is to produce, sets that frame's input, and runs the gameplay
    /// schedules, with `FixedPostUpdate` for avian. Meanwhile `Time` is the fixed clock,
    /// [`is_recording`](super::is_recording) holds, and requests to control time are ignored.
    /// Afterwards the history and what it records are as they were; anything else keeps what `step`
    /// did to it.
    ///
    /// ```
    /// use bevy_app::prelude::*;
    /// use bevy_ecs::prelude::*;
    /// use recorder::Recordable;
    /// use recorder::bevy::{Playback, RewindAppExt, RewindPlugin};
    ///
    /// #[derive(Resource, Recordable, Default)]
    /// struct Height(u32);
    ///
    /// // Nothing records a `Local`.
    /// fn climb(mut height: ResMut<Height>, mut speed: Local<u32>) {
    ///     *speed += 1;
    ///     height.0 += *speed;
    /// }
    ///
    /// let mut app = App::new();
    /// app.add_plugins(RewindPlugin::default()).add_systems(FixedUpdate, climb);
    /// let world = app.init_resource::<Height>().rewind_resource::<Height>().world_mut();
    /// (0..20).for_each(|_| world.run_schedule(bevy_app::FixedMain));
    ///
    /// let step = |world: &mut World, _frame| world.run_schedule(FixedUpdate);
    /// let divergence = Playback::check_determinism(world, 5, step)?.unwrap();
    /// assert_eq!((divergence.frame, &*divergence.recorded), (16, "136"));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`PlaybackController::check_determinism`](crate::PlaybackController::check_determinism),
    /// and [`Error::Refused`] within a fixed tick or another check.
    pub fn check_determinism(
        world: &mut World,
        frames: u64,
        step: impl FnMut(&mut World, u64),
    ) -> Result<Option<Divergence>, Error> {
        let report = Self::determinism_report(world, frames, step)?;
        Ok(report.divergence.or(report.uncompared.into_iter().next()))
    }

    /// Like [`check_determinism`](Self::check_determinism), and also lists what the check could not
    /// see, such as the components that are not registered. Those have names with Bevy's `debug`
    /// feature.
    ///
    /// # Errors
    /// As for `check_determinism`.
    pub fn determinism_report(
        world: &mut World,
        frames: u64,
        mut step: impl FnMut(&mut World, u64),
    ) -> Result<DeterminismReport, Error> {
        on_fixed_time(world, |controller, world| {
            driver::restoring(controller, world, |controller, world| {
                controller.determinism_report(world, frames, |world, controller, frame| {
                    lend(world, controller, |world| {
                        world.trigger(Restore::Ends { has_discarded: false });
                        simulate(world, frame, &mut step);
                        world.trigger(Restore::Begins { was_live: false });
                        world.flush();
                    });
                    driver::enter(world, Stage::Writing);
                })
            })
        })
    }

    /// Goes back to `frame`, the last that was right, and has `step` simulate each later one again, as
    /// [`PlaybackController::roll_back`](crate::PlaybackController::roll_back) says. `step` and the place to
    /// call it from are as for [`check_determinism`](Self::check_determinism). The messages that were cancelled
    /// and those that are new then come as [`Crossing`](crate::Crossing)s.
    ///
    /// # Errors
    /// As there, and [`Error::Refused`] within a fixed tick, a check or another rollback.
    pub fn roll_back(
        world: &mut World,
        frame: u64,
        mut step: impl FnMut(&mut World, u64),
    ) -> Result<(), Error> {
        on_fixed_time(world, |controller, world| {
            driver::begin_restore(controller, world)?;
            let (mut is_restoring, mut was_waiting) = (true, false);
            let result = controller.roll_back(world, frame, |world, controller, frame| {
                if take(&mut is_restoring) {
                    driver::end_restore(controller, world, true);
                }
                // The schedules of a step start anew, whatever is running around it.
                was_waiting |= driver::playback(world).is_ok_and(|mut it| take(&mut it.is_waiting));
                lend(world, controller, |world| {
                    Changes::as_tick(world, |world| simulate(world, frame, &mut step));
                });
            });
            if is_restoring {
                driver::end_restore(controller, world, result.is_ok());
            }
            driver::playback(world)?.is_waiting |= was_waiting;
            result
        })
    }

    /// A number that is the same for two games whose current frames have the same registered components and
    /// resources, as [`PlaybackController::checksum`](crate::PlaybackController::checksum) says.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`], and [`Error::Refused`] during a restore.
    pub fn checksum(&mut self) -> Result<u64, Error> {
        self.controller.as_mut().ok_or(BUSY)?.checksum()
    }
}

/// Runs `job` with the fixed clock as `Time`.
fn on_fixed_time<R>(
    world: &mut World,
    job: impl FnOnce(&mut Controller, &mut World) -> Result<R, Error>,
) -> Result<R, Error> {
    world.flush();
    let resource = driver::playback(world)?;
    if resource.is_in_tick || resource.is_repeating() {
        return Err(Error::Refused("frames cannot be simulated again from within a fixed tick"));
    }
    driver::with_controller(world, |controller, world| {
        let fixed = world.get_resource::<Time<Fixed>>().map(Time::as_generic);
        let outer = fixed.and_then(|fixed| replace_time(world, fixed));
        let result = catch_unwind(AssertUnwindSafe(|| job(controller, world)));
        outer.and_then(|outer| replace_time(world, outer));
        forget_requests(&mut *driver::playback(world)?);
        result.unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// Whatever observers have asked for meanwhile belongs to the repeat.
fn forget_requests(resource: &mut Playback) {
    resource.postponed.clear();
    (resource.requests, resource.is_resuming) = (0, false);
}

fn replace_time(world: &mut World, time: Time) -> Option<Time> {
    world.get_resource_mut::<Time>().map(|mut current| replace(&mut *current, time))
}

fn simulate(world: &mut World, frame: u64, step: &mut impl FnMut(&mut World, u64)) {
    world.flush();
    step(world, frame);
    world.flush();
    // This collects its messages.
    driver::with_controller(world, |_, _| Ok(())).ok();
}

/// Runs `work` with the controller back in the world, so that its systems can despawn and read the
/// past. The caller holds an empty one meanwhile.
fn lend(
    world: &mut World,
    controller: &mut Controller,
    work: impl FnOnce(&mut World),
) -> Option<()> {
    let mut resource = driver::playback(world).ok()?;
    forget_requests(&mut resource);
    resource.status = controller.status().clone();
    resource.restore = None;
    let new = || Box::new(Controller::new(History::default()));
    let mut lent = resource.stand_in.take().unwrap_or_else(new);
    swap(&mut *lent, controller);
    resource.controller = Some(lent);

    let worked = catch_unwind(AssertUnwindSafe(|| work(world)));
    let mut resource = driver::playback(world).ok()?;
    let mut lent = resource.controller.take()?;
    swap(&mut *lent, controller);
    resource.stand_in = Some(lent);
    worked.map_err(|panic| resume_unwind(panic)).ok()
}
