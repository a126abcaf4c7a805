//! The plugin beside the `bevy` crate, its usual plugins, and the physics and audio crates.

#![allow(clippy::duplicate_mod, reason = "2D and 3D are tested from the same files")]
#![allow(clippy::type_complexity, reason = "systems have long parameters")]

#[allow(dead_code, unused_imports)]
#[path = "../../../engines/bevy/game.rs"]
mod game;
#[path = "../../../engines/bevy/warnings.rs"]
mod warnings;

mod animation;
mod copies;
mod headless;
mod hiding;
mod types;

#[path = "avian"]
mod avian_2d {
    use {avian2d as engine, recorder::avian2d as adapter};

    const SAMPLE: &[u8] = include_bytes!("../../../files/format_1/avian2d.rec");

    pub const fn xy(x: f32, y: f32) -> bevy::math::Vec2 {
        bevy::math::Vec2::new(x, y)
    }

    pub fn block(width: f32, height: f32) -> engine::prelude::Collider {
        engine::prelude::Collider::rectangle(width, height)
    }

    pub fn ball(radius: f32) -> engine::prelude::Collider {
        engine::prelude::Collider::circle(radius)
    }

    mod colliders;
    mod files;
    mod parts;
    mod playback;
    #[path = "../random_play.rs"]
    mod random_play;
    mod scenes;
}

#[path = "avian"]
mod avian_3d {
    use {avian3d as engine, recorder::avian3d as adapter};

    const SAMPLE: &[u8] = include_bytes!("../../../files/format_1/avian3d.rec");

    pub const fn xy(x: f32, y: f32) -> bevy::math::Vec3 {
        bevy::math::Vec3::new(x, y, 0.0)
    }

    pub fn block(width: f32, height: f32) -> engine::prelude::Collider {
        engine::prelude::Collider::cuboid(width, height, width)
    }

    pub fn ball(radius: f32) -> engine::prelude::Collider {
        engine::prelude::Collider::sphere(radius)
    }

    mod colliders;
    mod files;
    mod parts;
    mod playback;
    #[path = "../random_play.rs"]
    mod random_play;
    mod scenes;
}

#[path = "rapier"]
mod rapier_2d {
    use {bevy_rapier2d as engine, recorder::bevy_rapier2d as adapter};

    pub use crate::avian_2d::xy;

    const SAMPLE: &[u8] = include_bytes!("../../../files/format_1/bevy_rapier2d.rec");

    pub fn block(width: f32, height: f32) -> engine::prelude::Collider {
        engine::prelude::Collider::cuboid(width / 2.0, height / 2.0)
    }

    mod parts;
    mod playback;
    mod queries;
    #[path = "../random_play.rs"]
    mod random_play;
}

#[path = "rapier"]
mod rapier_3d {
    use {bevy_rapier3d as engine, recorder::bevy_rapier3d as adapter};

    pub use crate::avian_3d::xy;

    const SAMPLE: &[u8] = include_bytes!("../../../files/format_1/bevy_rapier3d.rec");

    pub fn block(width: f32, height: f32) -> engine::prelude::Collider {
        engine::prelude::Collider::cuboid(width / 2.0, height / 2.0, width / 2.0)
    }

    mod parts;
    mod playback;
    mod queries;
    #[path = "../random_play.rs"]
    mod random_play;
}
