//! Bevy's own types: how each is recorded, copied and hidden. A file is one of Bevy's crates.

mod core;

use bevy_app::App;

pub(super) fn register_own_types(app: &mut App) {
    core::register(app);
}
