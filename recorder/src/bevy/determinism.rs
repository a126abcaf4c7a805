//! The determinism check, with the game's own systems as its step.

use alloc::boxed::Box;
use core::mem::{replace, swap};

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use super::driver::{self, Controller};
use super::history::History;
use super::playback::Playback;
use crate::{Divergence, Error};

impl Playback {
    /// Rewinds `frames` frames, simulates them again with `step`, and returns the first difference
    /// from what was recorded. A difference means that something which affects the game is not
    /// registered. Call it from a test, or from an exclusive system outside the fixed schedules.
    ///
    /// `step` gets the frame that it is to produce, sets that frame's input, and runs the gameplay
    /// schedule. Meanwhile `Time` is the fixed clock, [`is_recording`](super::is_recording) holds,
    /// and requests to control time are ignored. Afterwards the history and what it records are as
    /// they were; anything else keeps what `step` did to it.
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
        mut step: impl FnMut(&mut World, u64),
    ) -> Result<Option<Divergence>, Error> {
        world.flush();
        let home = driver::playback(world)?;
        if home.is_in_tick || home.is_repeating {
            return Err(Error::Refused("a determinism check cannot start within a fixed tick"));
        }
        driver::with_controller(world, |controller, world| {
            let fixed = world.get_resource::<Time<Fixed>>().map(Time::as_generic);
            let outer = fixed.and_then(|fixed| replace_time(world, fixed));
            driver::playback(world)?.is_repeating = true;
            let divergence =
                controller.check_determinism(world, frames, |world, controller, frame| {
                    repeat(world, controller, frame, &mut step);
                });
            outer.and_then(|outer| replace_time(world, outer));
            let mut home = driver::playback(world)?;
            home.is_repeating = false;
            // Whatever observers asked for during the check belongs to the repeat.
            home.postponed.clear();
            divergence
        })
    }
}

fn replace_time(world: &mut World, time: Time) -> Option<Time> {
    world.get_resource_mut::<Time>().map(|mut current| replace(&mut *current, time))
}

/// Runs `step` with `history` lent to a stand-in controller, through which its systems can despawn
/// and read the past. Their messages go to that one too, and so are not recorded twice.
fn repeat(
    world: &mut World,
    controller: &mut Controller,
    frame: u64,
    step: &mut impl FnMut(&mut World, u64),
) -> Option<()> {
    let mut stand_in = Box::new(Controller::new(History::default()));
    let mut home = driver::playback(world).ok()?;
    swap(&mut *stand_in, controller);
    home.controller = Some(stand_in);
    home.postponed.clear();
    home.status.is_playback = false;
    home.status.place(frame - 1);

    step(world, frame);
    world.flush();
    driver::with_controller(world, |_, _| Ok(())).ok()?;

    let mut home = driver::playback(world).ok()?;
    swap(&mut *home.controller.take()?, controller);
    Some(())
}
