//! Bevy, ggrs, and both rapier modes. rapier's tests run in 2D and, with the `rapier3d` feature, in 3D.

#![allow(clippy::duplicate_mod, reason = "2D and 3D are tested from the same files")]

#[cfg(feature = "bevy")]
mod bevy;
#[cfg(feature = "ggrs")]
mod netcode;

#[path = "rapier"]
mod in_2d {
    use {rapier2d::prelude as engine, recorder::rapier2d as adapter};

    const SAMPLE: &[u8] = include_bytes!("../files/format_1/rapier2d.rec");

    fn spin(speed: f32) -> f32 {
        speed
    }

    fn turning_bits(body: &engine::RigidBody) -> Vec<u32> {
        [body.rotation().re, body.rotation().im, body.angvel()].map(f32::to_bits).into()
    }

    mod events;
    mod exact;
    mod files;
    mod immunity;
    mod lives;
    mod motion;
    mod scenes;
    mod timelines;
}

#[cfg(feature = "rapier3d")]
#[path = "rapier"]
mod in_3d {
    use {rapier3d::prelude as engine, recorder::rapier3d as adapter};

    const SAMPLE: &[u8] = include_bytes!("../files/format_1/rapier3d.rec");

    fn spin(speed: f32) -> engine::Vector {
        engine::Vector::Z * speed
    }

    fn turning_bits(body: &engine::RigidBody) -> Vec<u32> {
        let numbers = body.rotation().to_array().into_iter().chain(body.angvel().to_array());
        numbers.map(f32::to_bits).collect()
    }

    mod events;
    mod exact;
    mod files;
    mod immunity;
    mod lives;
    mod motion;
    mod scenes;
    #[cfg(feature = "rapier3d-parallel")]
    mod threads;
    mod timelines;
}
