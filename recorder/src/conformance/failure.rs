//! What the suite reports.

use alloc::string::String;
use core::fmt;

/// A promise to the game that an adapter has to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// Frames, the playhead and the window are as documented. Calls fail only when they should,
    /// and then change nothing.
    Control,
    /// After a restore, the tracked entities are those of the frame.
    Existence,
    /// After a restore, each entity has the tracked component types that it had in the frame.
    Components,
    /// After a restore, tracked values equal those of the frame, bit for bit.
    Values,
    /// Recorded handles lead to the same entity as they did, and entities get the handles that
    /// the fixture promises.
    Handles,
    /// An entity with no tracked component is never touched.
    Bystanders,
    /// An entity that is immune, or was in the frame, is left as it is.
    Immunity,
    /// An entity keeps its untracked components while it lives, and also through a despawn if
    /// the fixture promises that.
    UntrackedComponents,
    /// If the adapter arranges, a resume brings back the order of the frame.
    Order,
    /// Idle frames cost no memory, and what no frame can reach is dropped.
    Memory,
}

/// A broken [`Rule`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The rule.
    pub rule: Rule,
    /// The scene or the seed, and the kind of history.
    pub scenario: String,
    /// The frame under the playhead.
    pub frame: u64,
    /// What was expected, and what was found.
    pub detail: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rule, scenario, frame, detail } = self;
        write!(f, "rule {rule:?} is broken in {scenario}, at frame {frame}: {detail}")
    }
}

impl core::error::Error for Failure {}
