// Included once for each dimension, beside its own `engine` and `dim`.

mod colliders;
mod easing;
mod events;
mod graphs;
mod notes;
mod owners;
mod plugins;
mod snapshot;
mod stepping;
mod timeline;
mod types;

pub use plugins::{ExactPlugin, MotionPlugin};
