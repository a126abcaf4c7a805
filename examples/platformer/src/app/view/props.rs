//! The things in a room.

use hecs::{Entity, World};
use macroquad::prelude::*;
use platformer::components::{Gate, Icicle, Key, Lamp, Lever, Pane, Route, Shard, Size, Switch};
use platformer::{Area, Game, Wire};
use recorder::components::{Light, Transform2};
use recorder::hecs::Immune;

use super::canvas::{ROOM, arch, fill, glow, stroke};
use super::palette::{COAT, DANGER, GLASS, GO, GOLD, IRON, NIGHT, PAPER, ROCK_FACE, mix};
use super::scenery::draw_spikes;

/// Calls `draw` with the box and the `T` of each entity that has one.
fn each<T: hecs::Component>(world: &World, mut draw: impl FnMut(Entity, Area, &T)) {
    for (entity, transform, size, it) in &mut world.query::<(Entity, &Transform2, &Size, &T)>() {
        draw(entity, size.at(transform), it);
    }
}

/// What the rock may cover, and the lamps light.
pub fn draw_machinery(game: &Game) {
    let world = game.world();
    each::<Route>(world, |_, _, route| {
        stroke(route.from.into(), route.to.into(), 0.08, NIGHT.with_alpha(0.7));
    });
    each::<Lamp>(world, |_, lamp, _| {
        let [x, y] = lamp.center;
        draw_line(x, y, x, ROOM.y, 0.05, NIGHT);
    });
    each::<Gate>(world, |_, gate, _| {
        let ([x, y], [width, height]) = (gate.min(), gate.size);
        fill(gate, NIGHT.with_alpha(0.6));
        for bar in [0.0, 0.42, 0.84] {
            draw_rectangle(x + bar * width, y, 0.16 * width, height, IRON);
        }
        for rail in [0.1, 0.47, 0.84] {
            draw_rectangle(x - 0.05, y + rail * height, width + 0.1, 0.16, IRON);
        }
    });
    arch(game.room().exit.into(), 1.8, 2.7, IRON);
}

/// What shines by itself.
pub fn draw_luminous(game: &Game) {
    let world = game.world();
    game.room().terrain.spikes().for_each(draw_spikes);
    draw_exit(game.room().exit.into(), game.seconds());
    for (transform, light, _) in &mut world.query::<(&Transform2, &Light, &Lamp)>() {
        draw_lamp(transform.translation.into(), light);
    }
    for (gate, wire) in &mut world.query::<(&Gate, &Wire)>() {
        draw_gate_lights(game, gate, *wire);
    }
    each::<Route>(world, |entity, area, _| draw_platform(area, world.satisfies::<&Immune>(entity)));
    for (transform, shard) in &mut world.query::<(&Transform2, &Shard)>() {
        draw_shard(transform, shard);
    }
    each::<Switch>(world, |_, area, switch| draw_switch(area, switch.is_held));
    each::<Lever>(world, |_, area, lever| draw_lever(area.foot().into(), lever.is_pulled));
    each::<Icicle>(world, |_, area, icicle| draw_icicle(area, icicle));
    each::<Key>(world, |_, area, _| draw_key(area.center.into()));
    each::<Pane>(world, |_, area, _| draw_pane(area));
}

fn draw_exit(foot: Vec2, seconds: f32) {
    glow(foot + Vec2::Y * 1.2, 1.9, GO.with_alpha(0.3));
    for ring in [0.0, 1.0, 2.0, 3.0] {
        let color =
            mix(GO, PAPER, ring / 3.0).with_alpha(0.45 + 0.1 * (3.0 * seconds + ring).sin());
        arch(foot, 1.5 - 0.3 * ring, 2.55 - 0.22 * ring, color);
    }
}

fn draw_lamp(at: Vec2, light: &Light) {
    let [red, green, blue] = light.color;
    let (color, power) = (Color::new(red, green, blue, 1.0), (light.intensity / 2.0).min(1.0));
    glow(at, 1.7, color.with_alpha(0.4 * power));
    draw_circle(at.x, at.y, 0.19, mix(ROCK_FACE, PAPER, power));
    draw_triangle(at + vec2(-0.45, 0.05), at + vec2(0.45, 0.05), at + vec2(0.0, 0.45), NIGHT);
}

/// One light over the gate for each thing that it waits for.
fn draw_gate_lights(game: &Game, gate: &Gate, wire: Wire) {
    let top = Vec2::from(gate.doorway.foot()) + Vec2::Y * (gate.doorway.size[1] + 0.5);
    let wires =
        if wire == Wire::AllSwitches { (0..3).map(Wire::Switch).collect() } else { vec![wire] };
    for (index, &wire) in wires.iter().enumerate() {
        let at = top + Vec2::Y * 0.42 * index as f32;
        let off = if wire == Wire::KeyAtHand { GOLD } else { COAT };
        let color = if wire.is_on(game.world()) { GO } else { off };
        draw_circle(at.x, at.y, 0.2, NIGHT);
        glow(at, 0.45, color.with_alpha(0.5));
        draw_circle(at.x, at.y, 0.13, color);
    }
}

fn draw_platform(area: Area, is_immune: bool) {
    let ([x, y], [width, height]) = (area.min(), area.size);
    let color = if is_immune { GOLD } else { IRON };
    if is_immune {
        glow(area.center.into(), 2.2, GOLD.with_alpha(0.25));
    }
    fill(area, mix(color, NIGHT, 0.45));
    draw_rectangle(x, y + height - 0.14, width, 0.14, color);
    for rivet in [0.12, 0.5, 0.88] {
        draw_poly(x + rivet * width, y + 0.18, 4, 0.1, 0.0, color);
    }
}

fn draw_switch(area: Area, is_held: bool) {
    let (color, height) = if is_held { (GO, 0.12) } else { (COAT, 0.28) };
    glow(area.foot().into(), 1.1, color.with_alpha(0.35));
    fill(Area::standing_at(area.foot(), [area.size[0] - 0.2, height]), color);
    fill(Area::standing_at(area.foot(), [area.size[0] + 0.2, 0.07]), IRON);
}

fn draw_lever(foot: Vec2, is_pulled: bool) {
    let knob = foot + vec2(if is_pulled { -0.6 } else { 0.6 }, 0.9);
    stroke(foot + Vec2::Y * 0.1, knob, 0.12, IRON);
    draw_circle(knob.x, knob.y, 0.2, if is_pulled { GO } else { COAT });
    arch(foot, 0.7, 0.38, IRON);
}

fn draw_icicle(area: Area, icicle: &Icicle) {
    // It trembles as a warning.
    let shake =
        if (0.8..1.0).contains(&icicle.growth) { (icicle.growth * 150.0).sin() } else { 0.0 };
    let root = Vec2::from(area.center) + vec2(0.05 * shake, area.size[1] / 2.0);
    let size = Vec2::from(area.size) * (icicle.growth * 1.5).min(1.0);
    let (side, tip) = (vec2(0.7 * size.x, 0.0), root - Vec2::Y * size.y);
    glow(root.lerp(tip, 0.4), size.y, DANGER.with_alpha(0.25));
    draw_triangle(root - side, root + side, tip, DANGER);
    draw_triangle(root - side, root, tip, mix(DANGER, PAPER, 0.5));
}

fn draw_key(at: Vec2) {
    glow(at, 1.0, GOLD.with_alpha(0.4));
    draw_poly_lines(at.x - 0.25, at.y, 14, 0.12, 0.0, 0.1, GOLD);
    stroke(at - vec2(0.08, 0.0), at + vec2(0.45, 0.0), 0.1, GOLD);
    for tooth in [0.24, 0.43] {
        stroke(at + vec2(tooth, 0.0), at + vec2(tooth, -0.17), 0.09, GOLD);
    }
}

fn draw_pane(area: Area) {
    let ([x, y], [width, height]) = (area.min(), area.size);
    fill(area, GLASS.with_alpha(0.45));
    draw_rectangle_lines(x, y, width, height, 0.1, GLASS);
    let along = if width > height { Vec2::X } else { Vec2::Y };
    for offset in [-1.2, -0.95, 0.9] {
        let at = Vec2::from(area.center) + along * offset;
        stroke(at - 0.22, at + 0.22, 0.05, PAPER.with_alpha(0.7));
    }
}

fn draw_shard(transform: &Transform2, shard: &Shard) {
    let turn = Vec2::from_angle(transform.rotation);
    let [a, b, c] =
        shard.corners.map(|it| Vec2::from(transform.translation) + turn.rotate(it.into()));
    let glint = (1.5 * transform.rotation).sin().powi(4);
    draw_triangle(a, b, c, mix(GLASS, WHITE, glint).with_alpha(0.45 + 0.4 * glint));
    draw_triangle_lines(a, b, c, 0.03, GLASS);
}
