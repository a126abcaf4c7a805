//! The main loop's body: controls in, ticks, then sound and pictures out.

#[cfg(target_arch = "wasm32")]
mod browser;
mod controls;
mod sound;
mod storage;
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
const NOTICE_TIME: Duration = Duration::from_secs(5);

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
    /// What is asked of a player who has a save. Until the answer, no time passes and that stays.
    offer: Option<Offer>,
    save: Option<storage::Save>,
    /// What the game has to say, and for how much longer.
    notice: Option<(String, Duration)>,
}

pub enum Offer {
    /// The game is that of the save.
    Continue,
    /// With the reason why it cannot be loaded.
    StartOver(String),
}

impl App {
    pub fn new() -> Result<Self, Box<dyn Error>> {
        let ((game, room), offer) = match storage::read().map(|file| Game::recover(&file)) {
            Some(Ok(saved)) => (saved, Some(Offer::Continue)),
            failure => {
                let reason = failure.and_then(Result::err).map(|error| error.to_string());
                ((Game::new(ROOMS[0]())?, 0), reason.map(Offer::StartOver))
            }
        };
        let mut app = Self {
            game,
            room,
            fade: if offer.is_some() { 0 } else { FADE_TICKS },
            timestep: FixedTimestep::new(TICK_RATE)?,
            controls: Controls::default(),
            view: View::new()?,
            sound: None,
            has_tried_sound: false,
            offer,
            save: None,
            notice: None,
        };
        if app.offer.is_none() {
            app.start_saving();
        }
        Ok(app)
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
        if matches!(self.offer, Some(Offer::Continue)) && controls::accepts_offer() {
            self.controls = Controls::paused();
            self.start_saving();
        }
        self.controls.poll(&self.game);
        let elapsed = Duration::try_from_secs_f32(get_frame_time()).unwrap_or_default();
        self.update_notice(elapsed);
        for _ in 0..self.timestep.advance(elapsed) {
            if self.offer.is_none() {
                self.tick()?;
            }
        }
        if let Some(Err(error)) = self.save.as_mut().map(|save| save.write(elapsed)) {
            warn!("The game is no longer saved: {}", error);
            self.save = None;
        }
        if let Some(sound) = &mut self.sound {
            sound.feed_output();
        }
        #[cfg(target_arch = "wasm32")]
        {
            let ([x, y], playback) = (self.game.player_area().center, self.game.playback());
            let has_notice = self.notice.is_some();
            browser::publish_state(
                x,
                y,
                playback.position(),
                playback.is_playback(),
                self.room as u32,
                has_notice,
            );
        }
        Ok(())
    }

    pub fn draw(&mut self) -> Result<(), macroquad::Error> {
        self.view.draw(&self.game, &self.controls, self.room)?;
        view::curtain(self.fade as f32 / FADE_TICKS as f32, self.is_finished());
        match (&self.offer, &self.notice) {
            (Some(offer), _) => view::offer(offer, &self.game),
            (None, notice) => {
                view::notice(&self.game, &self.controls, notice.as_ref().map(|it| &*it.0))
            }
        }
        Ok(())
    }

    fn update_notice(&mut self, elapsed: Duration) {
        self.notice =
            self.notice.take().and_then(|(words, left)| Some((words, left.checked_sub(elapsed)?)));
        if controls::wants_missing_future(&self.game) {
            let words = "Nothing lies ahead. To keep what you rewind, press P first.";
            self.notice = Some((words.into(), NOTICE_TIME));
        }
        if controls::wants_download() {
            let words = match storage::download(
                self.game.saver(),
                &format!("second-thoughts-room-{}", self.room + 1),
            ) {
                Ok(place) => {
                    format!("This room's history is in {place}. Open it in recorder's viewer.")
                }
                Err(error) => format!("The history is not saved: {error}"),
            };
            self.notice = Some((words, NOTICE_TIME));
        }
    }

    /// Replaces the save by this room.
    fn start_saving(&mut self) {
        (self.offer, self.save) = (None, None);
        let save = storage::start(self.game.saver());
        self.save = save.inspect_err(|error| warn!("The game is not saved: {}", error)).ok();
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
        self.start_saving();
        Ok(())
    }
}
