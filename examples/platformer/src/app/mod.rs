//! The main loop's body: controls in, ticks, then sound and pictures out.

#[cfg(target_arch = "wasm32")]
mod browser;
mod controls;
mod sound;
mod view;

use std::error::Error;
use std::time::Duration;

use macroquad::prelude::{get_frame_time, warn};
use platformer::rooms::ROOMS;
use platformer::{Game, Input, TICK_RATE};
use recorder::FixedTimestep;

use controls::Controls;
use sound::Sound;
use view::View;

/// How long the picture takes to fade between rooms.
const FADE_TICKS: u32 = 45;

pub struct App {
    game: Game,
    room: usize,
    /// Counts up once the player is through the exit, and down again in the next room.
    fade: u32,
    timestep: FixedTimestep,
    controls: Controls,
    view: View,
    sound: Option<Sound>,
    has_tried_sound: bool,
}

impl App {
    pub fn new() -> Result<Self, Box<dyn Error>> {
        Ok(Self {
            game: Game::new(ROOMS[0]())?,
            room: 0,
            fade: FADE_TICKS,
            timestep: FixedTimestep::new(TICK_RATE)?,
            controls: Controls::default(),
            view: View::new()?,
            sound: None,
            has_tried_sound: false,
        })
    }

    pub fn update(&mut self) -> Result<(), recorder::Error> {
        if !self.has_tried_sound && Sound::is_available() {
            self.has_tried_sound = true;
            let sound = Sound::open(&self.timestep);
            self.sound = sound.inspect_err(|error| warn!("No sound: {}", error)).ok();
        }
        if let Some(room) = controls::chosen_room(self.room) {
            self.enter(room)?;
        }
        self.controls.poll(&self.game);
        let elapsed = Duration::try_from_secs_f32(get_frame_time()).unwrap_or_default();
        for _ in 0..self.timestep.advance(elapsed) {
            self.tick()?;
        }
        if let Some(sound) = &mut self.sound {
            sound.feed_output();
        }
        #[cfg(target_arch = "wasm32")]
        {
            let ([x, y], playback) = (self.game.player_area().center, self.game.playback());
            browser::publish_state(x, y, playback.position(), playback.is_playback());
        }
        Ok(())
    }

    pub fn draw(&mut self) {
        self.view.draw(&self.game, &self.controls, self.room);
        view::curtain(self.fade as f32 / FADE_TICKS as f32, self.is_finished());
    }

    fn tick(&mut self) -> Result<(), recorder::Error> {
        let input = self.controls.take_input();
        self.game.tick(if self.game.has_escaped() { Input::default() } else { input })?;
        if let Some(sound) = &mut self.sound {
            sound.follow(&self.game);
        }
        if !self.game.has_escaped() {
            self.fade = self.fade.saturating_sub(2);
        } else if self.fade < FADE_TICKS {
            self.fade += 1;
        } else if !self.is_finished() {
            self.enter(self.room + 1)?;
        }
        Ok(())
    }

    fn is_finished(&self) -> bool {
        self.game.has_escaped() && self.room + 1 == ROOMS.len()
    }

    fn enter(&mut self, room: usize) -> Result<(), recorder::Error> {
        (self.game, self.room, self.fade) = (Game::new(ROOMS[room]())?, room, FADE_TICKS);
        self.controls = Controls::default();
        Ok(())
    }
}
