//! The plugin's system sets.

use bevy_ecs::schedule::SystemSet;

/// The plugin's systems, to order others against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RewindSystems {
    /// In `FixedFirst`. Records frame 0, so gameplay in that schedule belongs after it.
    Begin,
    /// In `FixedLast`. Records or restores a frame, so gameplay in that schedule belongs before it.
    Update,
    /// In `RunFixedMainLoop`, after the ticks. In playback, moves the playhead by the time since
    /// the last of them, or by real time while `Time<Virtual>` is paused.
    BetweenTicks,
}
