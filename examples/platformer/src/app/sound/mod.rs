//! Sound: a kira mix that goes through the tape.

mod synth;
#[cfg(target_arch = "wasm32")]
mod web_backend;

use std::collections::HashMap;
use std::error::Error;

use kira::sound::static_sound::{StaticSoundData, StaticSoundHandle};
use kira::{AudioManager, AudioManagerSettings, Decibels, Tween};
use platformer::{EventKind, Game};
use recorder::FixedTimestep;
use recorder::kira::TapeBuilder;
use recorder::tape::{Remote, TapeSettings};

#[cfg(not(target_arch = "wasm32"))]
type Backend = kira::DefaultBackend;
#[cfg(target_arch = "wasm32")]
type Backend = web_backend::WebBackend;

pub struct Sound {
    manager: AudioManager<Backend>,
    tape: Remote,
    music: StaticSoundData,
    effects: HashMap<EventKind, StaticSoundData>,
    playing_music: Option<StaticSoundHandle>,
    playing_effects: Vec<StaticSoundHandle>,
}

impl Sound {
    /// Whether there is an output to open. A browser allows one only after a click or a key.
    pub fn is_available() -> bool {
        #[cfg(target_arch = "wasm32")]
        return super::browser::audio_sample_rate() > 0;
        #[cfg(not(target_arch = "wasm32"))]
        cfg!(feature = "sound")
    }

    pub fn open(timestep: &FixedTimestep) -> Result<Self, Box<dyn Error>> {
        let mut settings = AudioManagerSettings::<Backend>::default();
        let tape = TapeBuilder::new(TapeSettings::new(timestep))?;
        let tape = settings.main_track_builder.add_effect(tape);
        Ok(Self {
            manager: AudioManager::new(settings).map_err(|error| format!("{error:?}"))?,
            tape,
            music: synth::music().loop_region(..),
            effects: HashMap::new(),
            playing_music: None,
            playing_effects: Vec::new(),
        })
    }

    /// Call it after each tick. Nothing here plays backward: the tape does that to the whole mix.
    pub fn follow(&mut self, game: &Game) {
        if self.tape.follow(game.playback()).is_some() {
            // Whatever still sounds belongs to a future that has just been discarded.
            for mut sound in self.playing_effects.drain(..).chain(self.playing_music.take()) {
                sound.stop(Tween::default());
            }
        }
        if self.playing_music.is_none() {
            self.playing_music = self.start_music(game);
        }
        self.playing_effects.retain(|effect| effect.state().is_advancing());
        for event in game.fresh_events() {
            let data = self.effects.entry(event.kind).or_insert_with(|| synth::effect(event.kind));
            // If the mixer is full, one more effect will not be missed.
            self.playing_effects.extend(self.manager.play(data.clone()).ok());
        }
    }

    /// Call it once per drawn frame. The desktop has an audio thread, and needs nothing.
    pub fn feed_output(&mut self) {
        #[cfg(target_arch = "wasm32")]
        self.manager.backend_mut().render_ahead();
    }

    /// The recorded `AudioSource` knows where the music was in this frame.
    fn start_music(&mut self, game: &Game) -> Option<StaticSoundHandle> {
        let source = game.music().filter(|source| source.playing)?;
        let music = (self.music)
            .start_position(source.position % self.music.duration().as_secs_f64())
            .playback_rate(f64::from(source.pitch))
            .volume(Decibels(20.0 * source.volume.log10()))
            .fade_in_tween(Tween::default());
        self.manager.play(music).ok()
    }
}
