//! Drawing. It only reads the game, and keeps no state that would need rewinding.

mod canvas;
mod figure;
mod hud;
mod letters;
mod lighting;
mod palette;
mod props;
mod scenery;
mod sparks;
pub mod timeline;

use macroquad::prelude::*;
use platformer::Game;

use super::controls::Controls;
use canvas::ROOM;
pub use hud::{curtain, notice, offer};
use lighting::Lighting;

pub struct View {
    lighting: Lighting,
    /// Eases between 0 in live play and 1 in playback.
    tint: f32,
}

impl View {
    pub fn new() -> Result<Self, macroquad::Error> {
        Ok(Self { lighting: Lighting::new()?, tint: 0.0 })
    }

    pub fn draw(
        &mut self,
        game: &Game,
        controls: &Controls,
        room_index: usize,
    ) -> Result<(), macroquad::Error> {
        letters::prepare()?;
        let goal = f32::from(game.playback().is_playback());
        self.tint += (goal - self.tint) * (12.0 * get_frame_time()).min(1.0);

        clear_background(palette::NIGHT);
        set_camera(&canvas::room_camera());
        scenery::draw_backdrop(game);
        props::draw_machinery(game);
        scenery::draw_terrain(&game.room().terrain);
        self.lighting.draw(game, self.tint);
        self.draw_tape_lines(game);

        // What matters to the player comes after the lighting, so that it shows in any corner.
        props::draw_luminous(game);
        figure::draw_all(game, self.tint);
        sparks::draw(game);

        set_camera(&canvas::screen_camera());
        hud::draw(game, room_index);
        timeline::draw(game, controls.speed());
        Ok(())
    }

    /// Bands that roll with the playhead, as on a video tape.
    fn draw_tape_lines(&self, game: &Game) {
        let color = palette::REWIND.with_alpha(0.05 * self.tint);
        for band in 0..5_u8 {
            let band = f32::from(band);
            let y = (band * 3.7 - game.seconds() * (4.0 + band)).rem_euclid(ROOM.y - 0.5);
            draw_rectangle(0.0, y, ROOM.x, 0.06 + 0.08 * band, color);
        }
    }
}
