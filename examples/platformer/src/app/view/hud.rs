//! The words on screen: the room's hint, the controls, and the notices.

use macroquad::prelude::*;
use platformer::components::Switch;
use platformer::rooms::ROOMS;
use platformer::{Game, TICK_RATE};
use recorder::components::Transform2;

use super::canvas::{ROOM, SCREEN, TILE, room_camera, screen_camera};
use super::letters::{centered_text, text, text_width};
use super::palette::{COAT, DANGER, GHOST, IRON, MASONRY, NIGHT, PAPER, REWIND};
use crate::app::Offer;
use crate::app::controls::Controls;

const CONTROLS: [(&str, &str); 10] = [
    ("A D", "move"),
    ("Space", "jump"),
    ("R", "hold to rewind"),
    ("P", "pause"),
    ("F", "forward, if paused"),
    ("Q E", "speed"),
    ("Mouse", "drag the bar"),
    ("Bksp", "restart"),
    ("1-3", "room"),
    ("H", "history"),
];

pub fn draw(game: &Game, room_index: usize) {
    let room = game.room();
    draw_rectangle(0.0, 0.0, SCREEN.x, 70.0, NIGHT);
    let title = format!("{}/{}  {}", room_index + 1, ROOMS.len(), room.name);
    centered_text(&title, 28.0, 32.0, COAT);
    centered_text(room.hint, 57.0, 26.0, PAPER);

    draw_rectangle(0.0, ROOM.y * TILE, SCREEN.x, SCREEN.y - ROOM.y * TILE, NIGHT);
    draw_controls();
    draw_countdowns(game);
}

/// Over the switch of each ghost that is still to come.
fn draw_countdowns(game: &Game) {
    for (ghost, start) in game.coming_ghosts() {
        let mut switches = game.world().query::<(&Switch, &Transform2)>();
        let Some((_, place)) = switches.iter().find(|(it, _)| it.index == ghost.switch) else {
            continue;
        };
        let at = screen_camera().screen_to_world(
            room_camera().world_to_screen(Vec2::from(place.translation) + Vec2::Y),
        );
        let words = format!(
            "ghost in {:.1} s",
            (start - game.playback().frame()) as f32 / TICK_RATE as f32
        );
        text(
            &words,
            (at.x - text_width("ghost in 0.0 s", 20.0) / 2.0).max(44.0),
            at.y,
            20.0,
            GHOST,
        );
    }
}

/// Says why time stands still and how to go on, unless there are other `words`.
pub fn notice(game: &Game, controls: &Controls, words: Option<&str>) {
    let (words, color) = match words {
        Some(words) => (words, PAPER),
        None if game.is_player_dead() => ("Time stands still. Hold R to take that back.", DANGER),
        None if controls.is_waiting() && !game.has_escaped() => {
            ("Paused. R and F move time. Move, jump or press P to play on.", REWIND)
        }
        None => return,
    };
    let size = 28.0 * ((SCREEN.x - 80.0) / text_width(words, 28.0)).min(1.0);
    let width = text_width(words, size) + 48.0;
    draw_rectangle((SCREEN.x - width) / 2.0, 116.0, width, 48.0, NIGHT.with_alpha(0.85));
    centered_text(words, 148.0, size, color);
}

fn draw_controls() {
    const SIZE: f32 = 18.0;
    const BASELINE: f32 = 702.0;
    let mut x = 40.0;
    for (key, action) in CONTROLS {
        draw_rectangle(x, BASELINE - 17.0, text_width(key, SIZE) + 12.0, 24.0, MASONRY);
        x = text(key, x + 6.0, BASELINE, SIZE, PAPER);
        x = text(action, x + 13.0, BASELINE, SIZE, IRON) + 18.0;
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
        centered_text("SECOND THOUGHTS", 290.0, 72.0, COAT.with_alpha(opacity));
        centered_text(
            "All four of you made that look easy.",
            350.0,
            32.0,
            PAPER.with_alpha(opacity),
        );
        let credit = "Made with recorder: time rewind for Rust games.";
        centered_text(credit, 420.0, 32.0, REWIND.with_alpha(opacity));
        let keys = "Press 1, 2 or 3 to play a room again, or H to get this room's history.";
        centered_text(keys, 480.0, 26.0, IRON.with_alpha(opacity));
    }
}
