//! One-off happenings, for sounds, sparks and the marks on the timeline.

use recorder::Recordable;

/// Something that happened, and where.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Event {
    /// What happened.
    pub kind: EventKind,
    /// The place.
    pub at: [f32; 2],
}

/// What can happen.
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// The player jumped.
    Jump,
    /// The player landed.
    Land,
    /// A pane broke.
    Shatter,
    /// An icicle hit the ground.
    Crash,
    /// The player died.
    Death,
    /// The player took the key.
    Pickup,
    /// A lever or a switch came on.
    Click,
    /// A ghost appeared.
    Haunt,
    /// The player reached the exit.
    Escape,
}
