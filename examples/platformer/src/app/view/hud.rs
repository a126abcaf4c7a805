//! The words on screen: the room's hint, the controls, and the notices.

use macroquad::prelude::*;
use platformer::rooms::ROOMS;
use platformer::{Game, TICK_RATE};

use super::canvas::{ROOM, SCREEN, TILE, centered_text, text, text_width};
use super::palette::{COAT, DANGER, IRON, MASONRY, NIGHT, PAPER};
use crate::app::Offer;

const CONTROLS: [(&str, &str); 9] = [
    ("A D", "move"),
    ("Space", "jump"),
    ("R", "hold to rewind"),
    ("F", "forward"),
    ("Q E", "speed"),
    ("P", "pause"),
    ("Mouse", "drag the bar"),
    ("Bksp", "restart"),
    ("1-3", "room"),
];

pub fn draw(game: &Game, room_index: usize) {
    let room = game.room();
    draw_rectangle(0.0, 0.0, SCREEN.x, 70.0, NIGHT);
    let title = format!("{}/{}  {}", room_index + 1, ROOMS.len(), room.name);
    centered_text(&title, 28.0, 32.0, COAT);
    centered_text(room.hint, 57.0, 26.0, PAPER);

    draw_rectangle(0.0, ROOM.y * TILE, SCREEN.x, SCREEN.y - ROOM.y * TILE, NIGHT);
    draw_controls();
    if game.is_player_dead() {
        let notice = "Time stands still. Hold R to take that back.";
        let width = text_width(notice, 32.0) + 48.0;
        draw_rectangle((SCREEN.x - width) / 2.0, 116.0, width, 52.0, NIGHT.with_alpha(0.85));
        centered_text(notice, 150.0, 32.0, DANGER);
    }
}

fn draw_controls() {
    const SIZE: f32 = 20.0;
    const BASELINE: f32 = 702.0;
    let mut x = 40.0;
    for (key, action) in CONTROLS {
        draw_rectangle(x, BASELINE - 17.0, text_width(key, SIZE) + 12.0, 24.0, MASONRY);
        x = text(key, x + 6.0, BASELINE, SIZE, PAPER);
        x = text(action, x + 13.0, BASELINE, SIZE, IRON) + 22.0;
    }
}

/// Asks a player who has a save, over the room that it has.
pub fn offer(offer: &Offer, game: &Game) {
    let newest = game.playback().range().map_or(0, |frames| *frames.end());
    let seconds = newest / u64::from(TICK_RATE);
    let (title, detail, keys) = match offer {
        Offer::Continue => (
            "Continue?",
            format!(
                "{}, with {}:{:02} to rewind through",
                game.room().name,
                seconds / 60,
                seconds % 60
            ),
            "Enter continues, paused. Backspace restarts the room, and 1 the game.",
        ),
        Offer::StartOver(reason) => (
            "Your save cannot be loaded",
            reason.chars().take(90).collect(),
            "Backspace starts over, and replaces it.",
        ),
    };
    draw_rectangle(0.0, 230.0, SCREEN.x, 190.0, NIGHT.with_alpha(0.92));
    centered_text(title, 290.0, 32.0, COAT);
    centered_text(&detail, 335.0, 26.0, PAPER);
    centered_text(keys, 380.0, 26.0, IRON);
}

/// Darkens everything between rooms, and after the last one shows the ending.
pub fn curtain(opacity: f32, is_ending: bool) {
    if opacity > 0.0 {
        draw_rectangle(0.0, 0.0, SCREEN.x, SCREEN.y, NIGHT.with_alpha(opacity));
    }
    if is_ending {
        centered_text("SECOND THOUGHTS", 310.0, 80.0, COAT.with_alpha(opacity));
        centered_text(
            "All four of you made that look easy.",
            370.0,
            32.0,
            PAPER.with_alpha(opacity),
        );
        centered_text(
            "Press 1, 2 or 3 to play a room again.",
            420.0,
            26.0,
            IRON.with_alpha(opacity),
        );
    }
}
