// Included once for each dimension, beside its own `engine`.

mod context;
mod events;
mod markers;
mod plugin;
mod queries;
mod sleepers;
mod timeline;
mod types;

pub use plugin::MotionPlugin;
