//! One fixture for each kind of world.

pub mod broken;
#[cfg(feature = "bevy")]
pub mod on_bevy;
pub mod on_hecs;
#[cfg(feature = "shipyard")]
pub mod on_shipyard;
pub mod on_slot_map;
