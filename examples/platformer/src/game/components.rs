//! The game's own components.
//!
//! They are tracked in `history.rs`. A rewind would need that only for those that change, but so a
//! loaded entity comes whole, and what never changes is stored once.

use recorder::Recordable;
use recorder::components::{Animator, Transform2};

use super::Area;

/// What a debugger calls an entity.
#[derive(Recordable, Clone, Debug)]
pub struct Name(pub String);

/// The width and the height of an entity.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Size(pub [f32; 2]);

impl Size {
    /// The box that the entity fills.
    pub fn at(self, transform: &Transform2) -> Area {
        Area { center: transform.translation, size: self.0 }
    }
}

/// Can be stood on.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Solid;

/// The character under control. Its momentum is in its rigid body.
#[derive(Recordable, Clone, Copy, Debug, Default)]
pub struct Player {
    /// Whether time is frozen until a rewind.
    pub is_dead: bool,
    /// Ticks since it stood on something.
    pub airborne: u8,
    /// Ticks for which a press of jump is still remembered.
    pub jump_wish: u8,
    /// Whether jump was down in the last tick.
    pub held_jump: bool,
    /// The direction that was held then.
    #[record(missing)]
    pub held_run: i8,
}

/// What a character is doing, as a state of its animator.
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gait {
    /// Standing.
    Idle,
    /// Running.
    Run,
    /// On the way up.
    Rise,
    /// On the way down.
    Fall,
}

/// The animation of the player or of a ghost.
pub type Figure = Animator<Gait>;

/// Replays an abandoned future of the player.
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ghost {
    /// The switch on which it ends.
    pub switch: u8,
    /// Tells it from earlier ghosts of that switch.
    pub serial: u32,
}

/// Unbroken glass.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Pane {
    /// The fastest impact that it survives.
    pub strength: f32,
}

/// A triangle of glass.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Shard {
    /// The corners, around the entity's place.
    pub corners: [[f32; 2]; 3],
}

/// A falling hazard.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Icicle {
    /// The height at which it hangs.
    pub home: f32,
    /// It falls when this reaches 1.
    pub growth: f32,
    /// How fast it is falling.
    pub speed: f32,
}

/// A condition that drives a gate or a platform.
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    /// Always on.
    Always,
    /// The player has brought the key close.
    KeyAtHand,
    /// The lever has been pulled.
    Lever,
    /// The lever has not been pulled.
    NotLever,
    /// That switch is held.
    Switch(u8),
    /// Every switch is held.
    AllSwitches,
}

/// The route of a moving platform.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Route {
    /// Where its middle starts.
    pub from: [f32; 2],
    /// Where it turns.
    pub to: [f32; 2],
    /// The seconds that a round trip takes.
    pub period: f32,
}

/// A moving platform. Once its wire has been on, it never stops.
#[derive(Recordable, Clone, Copy, Debug, Default)]
pub struct Platform {
    /// Ticks since it set off.
    pub travelled: u32,
}

/// A barrier that sinks into the floor.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Gate {
    /// What it fills when shut.
    pub doorway: Area,
}

/// A plate in the floor.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Switch {
    /// Its number in the room.
    pub index: u8,
    /// Whether someone stands on it.
    pub is_held: bool,
}

/// A lever.
#[derive(Recordable, Clone, Copy, Debug, Default)]
pub struct Lever {
    /// Whether the player has touched it.
    pub is_pulled: bool,
}

/// A key. It is immune, so there is no point in tracking it.
#[derive(Recordable, Clone, Copy, Debug, Default)]
pub struct Key {
    /// Whether it follows the player.
    pub is_taken: bool,
}

/// A lamp, which also has a `Light`.
#[derive(Recordable, Clone, Copy, Debug)]
pub struct Lamp {
    /// Whether it is faulty.
    pub flickers: bool,
}
