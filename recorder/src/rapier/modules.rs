// Included once for each dimension, beside its own `engine` and `dim`.

mod adapter;
mod adjustments;
mod blueprints;
mod body;
mod driving;
mod exact;
mod hiding;
mod immunity;
mod motion;
mod part;
mod physics;
mod pipeline;
mod recalling;
#[cfg(feature = "serde")]
mod settings;
mod settle;
mod snapshot;
mod touches;
mod weight;

pub use exact::ExactRecorder;
pub use motion::MotionRecorder;
pub use physics::{Loose, Physics, Sets, Whole};
