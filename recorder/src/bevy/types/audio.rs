//! Sounds. A sink plays on its own thread, whatever becomes of its entity.

use bevy_app::App;
use bevy_audio::{AudioPlayer, AudioSink, AudioSinkPlayback, PlaybackSettings, SpatialAudioSink};
use bevy_ecs::prelude::*;

use crate::bevy::register::RewindAppExt;

pub fn register(app: &mut App) {
    app.copy_on_despawn::<AudioPlayer>().copy_on_despawn::<PlaybackSettings>();
    silence::<AudioSink>(app);
    silence::<SpatialAudioSink>(app);
}

/// After a plain `despawn`, Bevy makes another sink.
fn silence<T: Component + AudioSinkPlayback>(app: &mut App) {
    app.skip_on_despawn::<T>().while_hidden::<T, _>(
        |it| it.get::<T>().filter(|sink| !sink.is_paused()).map(T::pause).is_some(),
        |it, was_playing| it.get::<T>().filter(|_| was_playing).into_iter().for_each(T::play),
    );
}
