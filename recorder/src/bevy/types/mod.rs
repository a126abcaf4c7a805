//! Bevy's own types: how each is recorded, copied and hidden. A file is one of Bevy's crates.

#[cfg(feature = "bevy-animation-020")]
mod animation;
#[cfg(feature = "bevy-sprite-020")]
mod asset;
#[cfg(feature = "bevy-audio-020")]
mod audio;
#[cfg(feature = "bevy-camera-020")]
mod camera;
#[cfg(feature = "bevy-color-020")]
mod color;
mod ecs;
mod fields;
#[cfg(feature = "bevy-light-020")]
mod light;
mod math;
#[cfg(feature = "bevy-sprite-020")]
mod sprite;
mod time;

use bevy_app::App;

pub(super) fn register_own_types(app: &mut App) {
    ecs::register(app);
    #[cfg(feature = "bevy-animation-020")]
    animation::register(app);
    #[cfg(feature = "bevy-audio-020")]
    audio::register(app);
    #[cfg(feature = "bevy-camera-020")]
    camera::register(app);
    #[cfg(feature = "bevy-light-020")]
    light::register(app);
    #[cfg(feature = "bevy-sprite-020")]
    sprite::register(app);
}
