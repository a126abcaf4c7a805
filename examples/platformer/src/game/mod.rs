//! One room in play, and the tick that either simulates it or moves through its history.

mod area;
pub mod components;
mod event;
mod flight;
mod ghosts;
mod glass;
mod hazards;
mod history;
mod input;
mod machines;
mod physics;
mod player;
mod rng;
pub mod rooms;
mod saves;
mod scene;
mod spawn;
mod terrain;
mod timeless;

use hecs::World;
use recorder::Error;
use recorder::components::{AudioSource, Transform2};

pub use area::Area;
pub use components::Wire;
use components::{Figure, Ghost, Player};
pub use event::{Event, EventKind};
use flight::Flight;
use ghosts::Ghosts;
pub use history::Playback;
pub use input::{Input, Time};
pub use rng::Rng;
use rooms::Room;
use scene::Scene;
pub use terrain::{COLUMNS, ROWS, Terrain};

/// Ticks per second.
pub const TICK_RATE: u32 = 60;
const DELTA: f32 = 1.0 / TICK_RATE as f32;

/// One room in play.
pub struct Game {
    scene: Scene,
    playback: Playback,
    ghosts: Ghosts,
    flight: Flight,
    has_escaped: bool,
}

impl Game {
    /// Sets up `room` and records it as frame 0.
    ///
    /// # Errors
    /// Those of the controller.
    pub fn new(room: Room) -> Result<Self, Error> {
        let mut scene = spawn::scene(room);
        let mut playback = history::controller()?;
        scene.timeless.copy_from(&mut scene.world, &[]);
        playback.update(scene.state())?;
        Ok(Self {
            scene,
            playback,
            ghosts: Ghosts::default(),
            flight: Flight::default(),
            has_escaped: false,
        })
    }

    /// Lets one tick of real time pass.
    ///
    /// # Errors
    /// Those of the controller, as for a seek to a frame that is not recorded.
    pub fn tick(&mut self, input: Input) -> Result<(), Error> {
        self.scene.events.clear();
        self.steer_time(input.time)?;
        if self.playback.is_playback() {
            machines::move_immune_platforms(&mut self.scene);
        } else {
            self.simulate(input)?;
            self.scene.timeless.copy_from(&mut self.scene.world, &self.ghosts.files);
        }
        self.playback.update(self.scene.state())?;
        // The key is immune, so it follows the player whichever way time runs.
        machines::carry_key(&mut self.scene);
        // Notices wait until they are taken, and nothing here has to be undone by hand.
        self.playback.take_crossed::<Event>().for_each(drop);
        Ok(())
    }

    fn steer_time(&mut self, time: Time) -> Result<(), Error> {
        match time {
            Time::Play(speed) => self.playback.play(self.scene.state(), speed),
            Time::Seek(frame) => {
                self.playback.pause(self.scene.state())?;
                self.playback.seek(self.scene.state(), frame)
            }
            Time::Live if self.is_player_dead() => self.playback.pause(self.scene.state()),
            Time::Live if self.playback.is_playback() => {
                self.ghosts.keep_future(&self.scene, &self.playback)?;
                self.flight = Flight::of_future(&self.scene, &self.playback)?;
                self.playback.resume(self.scene.state())
            }
            Time::Live => Ok(()),
        }
    }

    /// An ordinary game step. Only despawns, teleports and events need to tell the recorder.
    fn simulate(&mut self, input: Input) -> Result<(), Error> {
        let Self { scene, playback, ghosts, flight, .. } = self;
        ghosts.summon(scene, playback)?;
        machines::update(scene);
        player::control(scene, flight.steer(input));
        glass::shatter_on_impact(scene, playback)?;
        physics::step(scene);
        hazards::update(scene, playback)?;
        for music in scene.world.query_mut::<&mut AudioSource>() {
            music.advance(DELTA);
        }

        let exit = Area::standing_at(scene.room.exit, [0.4, 2.0]);
        if !self.has_escaped && scene.player_area().overlaps(exit) {
            self.has_escaped = true;
            scene.events.push(Event { kind: EventKind::Escape, at: exit.center });
        }
        scene.events.iter().try_for_each(|&event| playback.emit(event))
    }
}

/// What drawing and sound need to know.
impl Game {
    /// The room as it was set up.
    pub fn room(&self) -> &Room {
        &self.scene.room
    }

    /// The entities, as they are at the playhead.
    pub fn world(&self) -> &World {
        &self.scene.world
    }

    /// The controller.
    pub fn playback(&self) -> &Playback {
        &self.playback
    }

    /// The time at the playhead.
    pub fn seconds(&self) -> f32 {
        (self.playback.position() / f64::from(TICK_RATE)) as f32
    }

    /// What happened in the last tick. Nothing does in playback.
    pub fn fresh_events(&self) -> &[Event] {
        &self.scene.events
    }

    /// Where the player is.
    pub fn player_area(&self) -> Area {
        self.scene.player_area()
    }

    /// Whether the player is dead at the playhead.
    pub fn is_player_dead(&self) -> bool {
        self.world().get::<&Player>(self.scene.player).is_ok_and(|player| player.is_dead)
    }

    /// Whether the player has reached the exit.
    pub fn has_escaped(&self) -> bool {
        self.has_escaped
    }

    /// Whether there are frames after the playhead.
    pub fn has_future(&self) -> bool {
        self.playback.range().is_some_and(|range| self.playback.frame() < *range.end())
    }

    /// The ghosts that a rewind has gone back before, each with the frame in which it returns.
    pub fn coming_ghosts(&self) -> impl Iterator<Item = (Ghost, u64)> {
        self.ghosts.coming(self.playback.frame())
    }

    /// The music, as it is at the playhead.
    pub fn music(&self) -> Option<AudioSource> {
        self.world().query::<&AudioSource>().iter().next().copied()
    }

    /// Glimpses of the player in the half second after the playhead, read from the history.
    pub fn afterimages(&self) -> Vec<(Transform2, Figure)> {
        let (recorder, player) = (&self.playback.recorder().0, self.scene.player);
        let (now, newest) =
            (self.playback.frame(), self.playback.range().map_or(0, |it| *it.end()));
        let frames = now..=newest.min(now + 30);
        let places = recorder.trail(player, frames.clone()).into_iter().flatten();
        let figures = recorder.trail(player, frames).into_iter().flatten();
        let glimpses = places.zip(figures).map(|((_, place), (_, figure))| (place, figure));
        glimpses.step_by(5).skip(1).collect()
    }
}
