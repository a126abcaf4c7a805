//! The bar that shows the recorded range, its events and its memory, and can be dragged.

use macroquad::prelude::*;
use platformer::{Event, EventKind, Game, TICK_RATE};

use super::canvas::{SCREEN, screen_camera};
use super::letters::{text, text_width};
use super::palette::{COAT, GHOST, IRON, MASONRY, PAPER, REWIND, ROCK};
use super::sparks::color_of;

const BAR: Rect = Rect { x: 40.0, y: 646.0, w: SCREEN.x - 80.0, h: 12.0 };
const LABEL_BASELINE: f32 = 627.0;
const LABEL_SIZE: f32 = 22.0;
/// A short history fills only part of the bar, so that it can be seen to grow.
const LEAST_FRAMES_SHOWN: u64 = 20 * TICK_RATE as u64;

/// The recorded frames, and how they are laid along the bar.
struct Scale {
    first: u64,
    last: u64,
    frame_width: f32,
}

impl Scale {
    fn of(game: &Game) -> Self {
        let (first, last) = game.playback().range().unwrap_or(0..=0).into_inner();
        let end = game.coming_ghosts().map(|(_, start)| start).fold(last, u64::max);
        Self { first, last, frame_width: BAR.w / (end - first).max(LEAST_FRAMES_SHOWN) as f32 }
    }

    fn x(&self, frame: u64) -> f32 {
        BAR.x + (frame - self.first) as f32 * self.frame_width
    }
}

fn mouse() -> Vec2 {
    screen_camera().screen_to_world(mouse_position().into())
}

pub fn is_under_mouse() -> bool {
    (mouse() - BAR.center()).abs().cmple(BAR.size() / 2.0 + 16.0).all()
}

pub fn frame_under_mouse(game: &Game) -> u64 {
    let scale = Scale::of(game);
    (scale.first + ((mouse().x - BAR.x) / scale.frame_width) as u64).min(scale.last)
}

/// What to call an event that is worth a mark.
fn label(kind: EventKind) -> Option<&'static str> {
    match kind {
        EventKind::Shatter => Some("glass"),
        EventKind::Death => Some("death"),
        EventKind::Pickup => Some("key"),
        EventKind::Click => Some("click"),
        EventKind::Haunt => Some("ghost"),
        EventKind::Jump | EventKind::Land | EventKind::Crash | EventKind::Escape => None,
    }
}

pub fn draw(game: &Game, chosen_speed: f64) {
    let (playback, scale) = (game.playback(), Scale::of(game));
    let color = if playback.is_playback() { REWIND } else { COAT };
    let playhead = scale.x(playback.frame());
    for (end, color) in [(BAR.right(), ROCK), (scale.x(scale.last), MASONRY), (playhead, color)] {
        draw_rectangle(BAR.x, BAR.y, end - BAR.x, BAR.h, color);
    }

    let mut labelled_up_to = 0.0;
    for (frame, event) in playback.events::<Event>() {
        let Some(label) = label(event.kind) else { continue };
        let (x, color) = (scale.x(frame), color_of(event.kind));
        draw_poly(x, BAR.y - 6.0, 4, 6.0, 0.0, color);
        let left = x - text_width(label, 16.0) / 2.0;
        if left > labelled_up_to {
            labelled_up_to = text(label, left, BAR.bottom() + 14.0, 16.0, color) + 6.0;
        }
    }
    // Its event goes with the future, but the ghost will come all the same.
    for (_, start) in game.coming_ghosts() {
        draw_poly_lines(scale.x(start), BAR.y - 6.0, 4, 5.0, 0.0, 1.5, GHOST);
    }
    draw_circle(playhead, BAR.center().y, if is_under_mouse() { 11.0 } else { 9.0 }, PAPER);
    draw_labels(game, &scale, chosen_speed, color);
}

fn draw_labels(game: &Game, scale: &Scale, chosen_speed: f64, color: Color) {
    let playback = game.playback();
    let mode = match playback.speed() {
        _ if !playback.is_playback() => "RECORDING",
        speed if speed < 0.0 => "<< REWIND",
        speed if speed > 0.0 => "FORWARD >>",
        _ => "PAUSED",
    };
    text(mode, BAR.x, LABEL_BASELINE, LABEL_SIZE, color);
    let now = format!("{:.1} s   rewind speed {chosen_speed}x", game.seconds());
    text(&now, BAR.x + 140.0, LABEL_BASELINE, LABEL_SIZE, PAPER);

    let [first, last] = [scale.first, scale.last].map(|frame| frame as f32 / TICK_RATE as f32);
    let kilobytes = playback.memory_used() / 1000;
    let history = format!("recorded {first:.1} to {last:.1} s in {kilobytes} kB");
    let x = BAR.right() - text_width(&history, LABEL_SIZE);
    text(&history, x, LABEL_BASELINE, LABEL_SIZE, IRON);
}
