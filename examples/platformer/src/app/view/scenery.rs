//! What never moves: the hall behind the room, the rock and the spikes.

use macroquad::prelude::*;
use platformer::{Area, COLUMNS, Game, ROWS, Rng, Terrain};

use super::canvas::{ROOM, arch, fill, glow};
use super::palette::{DANGER, IRON, MASONRY, MOSS, NIGHT, PAPER, ROCK, ROCK_FACE, SKY, WALL, mix};

pub fn draw_backdrop(game: &Game) {
    draw_rectangle(0.0, 0.0, ROOM.x, ROOM.y, WALL);
    let mut rng = Rng::new(3);
    for _ in 0..110 {
        let row = rng.between(0.0, 2.0 * ROOM.y).floor();
        let x = rng.between(0.0, ROOM.x - 2.0).floor() + row % 2.0 / 2.0;
        draw_rectangle(x, row / 2.0, 0.94, 0.44, mix(WALL, MASONRY, rng.between(0.2, 0.8)));
    }
    for x in [3.5, 11.0, 23.0] {
        draw_window(vec2(x, 7.0), &mut rng);
    }
    draw_clock(vec2(16.5, 8.4), game.seconds());
    for _ in 0..40 {
        let (x, y) = (rng.between(1.0, ROOM.x - 1.0), rng.between(0.0, ROOM.y));
        let drift = game.seconds() * rng.between(0.15, 0.5);
        let (x, y) = (x + 0.4 * (2.0 * drift + y).sin(), (y - drift).rem_euclid(ROOM.y));
        draw_poly(x, y, 4, 0.035, 0.0, PAPER.with_alpha(0.3));
    }
}

fn draw_window(foot: Vec2, rng: &mut Rng) {
    arch(foot - vec2(0.0, 0.2), 2.4, 4.6, MASONRY);
    arch(foot, 2.0, 4.2, mix(NIGHT, SKY, 0.5));
    glow(foot + vec2(0.0, 1.2), 1.3, SKY.with_alpha(0.6));
    for _ in 0..9 {
        let star = foot + vec2(rng.between(-0.85, 0.85), rng.between(0.8, 3.5));
        draw_poly(star.x, star.y, 4, rng.between(0.025, 0.06), 0.0, PAPER);
    }
    draw_rectangle(foot.x - 0.05, foot.y, 0.1, 4.2, MASONRY);
    draw_rectangle(foot.x - 1.0, foot.y + 2.6, 2.0, 0.1, MASONRY);
}

/// Shows the playhead, so it runs backward with the game.
fn draw_clock(center: Vec2, seconds: f32) {
    let trim = mix(MASONRY, IRON, 0.2);
    draw_poly(center.x, center.y, 48, 3.0, 0.0, MASONRY);
    draw_poly(center.x, center.y, 48, 2.75, 0.0, mix(WALL, NIGHT, 0.25));
    let ray = |turns: f32, from: f32, to: f32, width: f32| {
        let direction = Vec2::from_angle((0.25 - turns) * std::f32::consts::TAU);
        let (from, to) = (center + direction * from, center + direction * to);
        draw_line(from.x, from.y, to.x, to.y, width, trim);
    };
    (0..12_u8).for_each(|hour| ray(f32::from(hour) / 12.0, 2.2, 2.55, 0.12));
    ray(seconds / 12.0, -0.4, 2.1, 0.09);
    ray(seconds / 144.0 + 0.8, -0.3, 1.4, 0.18);
    draw_poly(center.x, center.y, 16, 0.2, 0.0, trim);
}

pub fn draw_terrain(terrain: &Terrain) {
    terrain.rock().for_each(|strip| fill(strip, ROCK));
    let mut rng = Rng::new(4);
    for (x, y) in (0..COLUMNS as i32).flat_map(|x| (0..ROWS as i32).map(move |y| (x, y))) {
        let is_open = |dx, dy| !terrain.is_rock(x + dx, y + dy);
        if is_open(0, 0) {
            continue;
        }
        let corner = vec2(x as f32, y as f32);
        let is_exposed = (-1..=1).any(|dx| (-1..=1).any(|dy| is_open(dx, dy)));
        let shade = if is_exposed { rng.between(0.6, 1.0) } else { rng.between(0.0, 0.2) };
        let color = mix(ROCK, ROCK_FACE, shade);
        draw_rectangle(corner.x + 0.03, corner.y + 0.03, 0.94, 0.94, color);
        // A rim tells rock from the wall behind it.
        let rim = mix(ROCK_FACE, IRON, 0.5);
        for (dx, offset) in [(-1, 0.0), (1, 0.93)] {
            if is_open(dx, 0) {
                draw_rectangle(corner.x + offset, corner.y, 0.07, 1.0, rim);
            }
        }
        if is_open(0, -1) {
            draw_rectangle(corner.x, corner.y, 1.0, 0.07, rim);
        }
        if is_open(0, 1) {
            for tuft in 0..4_u8 {
                let depth = rng.between(0.1, 0.26);
                let x = corner.x + f32::from(tuft) / 4.0;
                draw_rectangle(x, corner.y + 1.0 - depth, 0.25, depth, MOSS);
            }
        }
    }
}

pub fn draw_spikes(row: Area) {
    for index in 0..(2.0 * row.size[0]) as u8 {
        let left = Vec2::from(row.min()) + vec2(f32::from(index) / 2.0, 0.0);
        let tip = left + vec2(0.25, 0.7);
        draw_triangle(left, left + vec2(0.5, 0.0), tip, mix(DANGER, NIGHT, 0.5));
        draw_triangle(left, left + vec2(0.25, 0.0), tip, mix(DANGER, NIGHT, 0.15));
    }
}
