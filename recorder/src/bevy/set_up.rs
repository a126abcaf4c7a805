//! Warnings at start-up of a plugin that is missing. They are no errors, since a test may run the
//! fixed schedules by hand, and a game may keep all its bodies outside time.

use alloc::format;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use super::hiding::Rules;

/// The physics engines, each with the feature for its plugin.
const ENGINES: [(&str, &str); 4] = [
    ("avian2d", "avian2d-08"),
    ("avian3d", "avian3d-08"),
    ("bevy_rapier2d", "bevy-rapier2d-037"),
    ("bevy_rapier3d", "bevy-rapier3d-037"),
];

pub fn warn_of_missing_plugins(world: &mut World) {
    if !world.contains_resource::<Time<Fixed>>() {
        log::warn!("`RewindPlugin` records in fixed ticks, and the app has none: add `TimePlugin`");
    }
    // They are known by name, as the game may lack the feature too.
    for (engine, feature) in ENGINES {
        let path = format!("{engine}::");
        let types =
            || world.components().iter_registered().filter(|it| it.1.name().starts_with(&path));
        if types().next().is_some() && !types().any(|it| Rules::covers(world, it.0)) {
            log::warn!(
                "{engine} is not rewound, and a body with `Rewind` can crash it: add \
                 `recorder::{engine}::MotionPlugin`, of the feature `{feature}`"
            );
        }
    }
}
