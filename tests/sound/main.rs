//! The audio tape.

mod example;
#[cfg(feature = "kira")]
mod on_kira;
mod rig;
mod signals;
mod tape;
