//! Timers and stopwatches.

use core::time::Duration;

use bevy_time::{Stopwatch, Timer, TimerMode};

use crate::Recordable;
use crate::schema::{Schema, via};

#[derive(Recordable)]
struct Watch {
    elapsed: Duration,
    is_paused: bool,
}

#[derive(Recordable)]
struct Countdown {
    elapsed: Duration,
    duration: Duration,
    is_paused: bool,
    is_repeating: bool,
    is_finished: bool,
    times_finished: u32,
}

/// One that has started again in between keeps its time.
fn between(from: Duration, to: Duration, fraction: f32) -> Duration {
    from.saturating_add(to.saturating_sub(from).mul_f64(fraction.clamp(0.0, 1.0).into()))
}

impl Recordable for Stopwatch {
    #[inline]
    fn schema() -> impl Schema<Self> {
        let build = |Watch { elapsed, is_paused }| {
            let mut watch = Self::new();
            watch.set_elapsed(elapsed);
            is_paused.then(|| watch.pause());
            watch
        };
        via(|it: &Self| Watch { elapsed: it.elapsed(), is_paused: it.is_paused() }, build).blend(
            |from: &Self, to: &Self, fraction| {
                let mut watch = from.clone();
                watch.set_elapsed(between(from.elapsed(), to.elapsed(), fraction));
                watch
            },
        )
    }
}

impl From<&Timer> for Countdown {
    fn from(timer: &Timer) -> Self {
        Self {
            elapsed: timer.elapsed(),
            duration: timer.duration(),
            is_paused: timer.is_paused(),
            is_repeating: timer.mode() == TimerMode::Repeating,
            is_finished: timer.is_finished(),
            times_finished: timer.times_finished_this_tick(),
        }
    }
}

impl Countdown {
    fn into_timer(self) -> Timer {
        // Only a tick sets whether and how often it has finished, and the count wraps to 0.
        let mut timer = Timer::new(Duration::from_nanos(1), TimerMode::Repeating);
        if self.is_finished {
            timer.tick(Duration::from_nanos(u64::from(self.times_finished) + (1 << u32::BITS)));
        }
        timer.set_mode(if self.is_repeating { TimerMode::Repeating } else { TimerMode::Once });
        timer.set_duration(self.duration);
        timer.set_elapsed(self.elapsed);
        self.is_paused.then(|| timer.pause());
        timer
    }
}

impl Recordable for Timer {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|it: &Self| Countdown::from(it), Countdown::into_timer).blend(
            |from: &Self, to: &Self, fraction| {
                let mut timer = from.clone();
                timer.set_elapsed(between(from.elapsed(), to.elapsed(), fraction));
                timer
            },
        )
    }
}
