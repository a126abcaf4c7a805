//! Particles that rewind without being recorded: each is a function of an event's age.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use platformer::{Event, EventKind, Game, Rng, TICK_RATE};

use super::canvas::glow;
use super::palette::{DANGER, GHOST, GLASS, GO, GOLD, IRON};

const LIFE_SECONDS: f32 = 0.6;

pub fn color_of(kind: EventKind) -> Color {
    match kind {
        EventKind::Jump | EventKind::Land => IRON,
        EventKind::Shatter => GLASS,
        EventKind::Crash | EventKind::Death => DANGER,
        EventKind::Pickup => GOLD,
        EventKind::Click | EventKind::Escape => GO,
        EventKind::Haunt => GHOST,
    }
}

pub fn draw(game: &Game) {
    for (frame, event) in game.playback().events::<Event>().rev() {
        let age = game.seconds() - frame as f32 / TICK_RATE as f32;
        if age > LIFE_SECONDS {
            break;
        } else if age >= 0.0 {
            draw_burst(event, age, Rng::new(frame));
        }
    }
}

fn draw_burst(event: &Event, age: f32, mut rng: Rng) {
    let (count, speed) = match event.kind {
        EventKind::Jump | EventKind::Land => (6, 2.0),
        EventKind::Crash | EventKind::Click => (12, 4.0),
        _ => (26, 7.0),
    };
    let (origin, life) = (Vec2::from(event.at), 1.0 - age / LIFE_SECONDS);
    let color = color_of(event.kind);
    glow(origin, 0.4 * speed, color.with_alpha(0.5 * life.powi(3)));
    for _ in 0..count {
        let direction = Vec2::from_angle(rng.between(0.0, TAU)) + vec2(0.0, 0.6);
        let at =
            origin + direction * rng.between(0.3, 1.0) * speed * age - Vec2::Y * speed * age * age;
        draw_poly(at.x, at.y, 4, 0.11 * life, 400.0 * age, color);
    }
}
