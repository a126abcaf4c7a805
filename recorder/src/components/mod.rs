//! Ready-made components, built with the derive like any of a game's own.
//!
//! They are plain data with no engine behind them. Vectors are arrays, which every maths crate
//! converts from and into. None owns heap memory, so recording them never allocates.

mod animator;
mod appearance;
mod audio;
mod body;
mod lerp;
mod transform;

pub use animator::{Animation, Animator, CrossFade, Layer};
pub use appearance::{Light, Material};
pub use audio::AudioSource;
pub use body::{BodyType, RigidBody2, RigidBody3};
pub use transform::{Transform2, Transform3};
