//! Letting each [`Remote`] in the world follow the playhead.

use bevy_ecs::component::{Mutable, StorageType};
use bevy_ecs::prelude::*;

use super::playback::Playback;
use crate::tape::{Cue, Remote};

impl Component for Remote {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Mutable;
}

impl Message for Cue {}

pub(super) fn send_playhead(world: &mut World) {
    if world.component_id::<Remote>().is_some() {
        // An error only says that the game has removed the plugin's resources.
        world.run_system_cached(follow).ok();
    }
}

fn follow(playback: Res<Playback>, remotes: Query<&mut Remote>, mut cues: MessageWriter<Cue>) {
    let Some(controller) = &playback.controller else { return };
    // Every tape gives the same cue.
    let cue = remotes.into_iter().fold(None, |cue, mut remote| remote.follow(controller).or(cue));
    cues.write_batch(cue);
}
