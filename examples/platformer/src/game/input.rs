//! What the player asks for in one tick.

/// The state of the controls.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    /// -1 for left, 1 for right, or 0.
    pub run: i8,
    /// Whether jump is down. Holding it jumps higher.
    pub jump: bool,
    /// What time should do.
    pub time: Time,
}

/// What time should do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Time {
    /// Play on from the playhead, unless the player is dead there.
    #[default]
    Live,
    /// Move the playhead at this speed: -1 rewinds and 0 pauses.
    Play(f64),
    /// Hold the playhead on this recorded frame.
    Seek(u64),
}
