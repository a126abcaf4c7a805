// Included once for each dimension, beside its own `engine`.

mod context;
mod events;
mod plugin;
mod timeline;
mod types;

pub use plugin::MotionPlugin;
