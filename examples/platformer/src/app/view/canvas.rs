//! The two coordinate systems, and the shapes that macroquad lacks.

use std::f32::consts::TAU;

use macroquad::prelude::*;
use platformer::{Area, COLUMNS, ROWS};

/// The interface is laid out for this size, and scaled to fit the window.
pub const SCREEN: Vec2 = vec2(1280.0, 720.0);
pub const ROOM: Vec2 = vec2(COLUMNS as f32, ROWS as f32);
/// The side of a tile on [`SCREEN`].
pub const TILE: f32 = SCREEN.x / ROOM.x;

pub fn scale() -> f32 {
    (screen_width() / SCREEN.x).min(screen_height() / SCREEN.y)
}

/// Units of [`SCREEN`], with y down.
pub fn screen_camera() -> Camera2D {
    let zoom = 2.0 * scale() / vec2(screen_width(), screen_height());
    Camera2D { target: SCREEN / 2.0, zoom, ..Camera2D::default() }
}

/// Tiles, with y up.
pub fn room_camera() -> Camera2D {
    Camera2D {
        target: vec2(ROOM.x / 2.0, ROOM.y - SCREEN.y / TILE / 2.0),
        zoom: screen_camera().zoom * vec2(TILE, -TILE),
        ..Camera2D::default()
    }
}

pub fn fill(area: Area, color: Color) {
    let ([x, y], [width, height]) = (area.min(), area.size);
    draw_rectangle(x, y, width, height, color);
}

/// A line with round ends.
pub fn stroke(from: Vec2, to: Vec2, width: f32, color: Color) {
    draw_line(from.x, from.y, to.x, to.y, width, color);
    for end in [from, to] {
        draw_poly(end.x, end.y, 10, width / 2.0, 0.0, color);
    }
}

/// A rectangle with a half circle on top.
pub fn arch(foot: Vec2, width: f32, height: f32, color: Color) {
    let (radius, spring) = (width / 2.0, foot + Vec2::Y * (height - width / 2.0));
    draw_rectangle(foot.x - radius, foot.y, width, height - radius, color);
    let rim = |step: u8| spring + radius * Vec2::from_angle(f32::from(step) * TAU / 24.0);
    (0..12).for_each(|step| draw_triangle(spring, rim(step), rim(step + 1), color));
}

/// A disc that fades to nothing at its rim.
pub fn glow(center: Vec2, radius: f32, color: Color) {
    const SIDES: u16 = 20;
    let vertex = |at: Vec2, color| Vertex::new2(at.extend(0.0), Vec2::ZERO, color);
    let rim = (0..SIDES).map(|side| {
        let direction = Vec2::from_angle(f32::from(side) * TAU / f32::from(SIDES));
        vertex(center + radius * direction, color.with_alpha(0.0))
    });
    draw_mesh(&Mesh {
        vertices: rim.chain([vertex(center, color)]).collect(),
        indices: (0..SIDES).flat_map(|side| [SIDES, side, (side + 1) % SIDES]).collect(),
        texture: None,
    });
}
