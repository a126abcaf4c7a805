//! Breaking glass. Nothing mends it: a rewind takes the shards away and brings the pane back.

use hecs::Entity;
use rapier2d::prelude::*;
use recorder::Error;
use recorder::components::Transform2;

use super::components::{Name, Pane, Shard, Size};
use super::physics::{Body, SHARD_GROUPS};
use super::scene::Scene;
use super::{Area, DELTA, Event, EventKind, Playback, Rng};

/// A pane is cut into cells of about this size, and each cell into two triangles.
const CELL: f32 = 0.42;

/// Runs before the physics step, so that the player goes through at full speed.
pub fn shatter_on_impact(scene: &mut Scene, playback: &mut Playback) -> Result<(), Error> {
    let Ok(player) = scene.world.get::<&Body>(scene.player).map(|body| *body) else {
        return Ok(());
    };
    let velocity = scene.physics.bodies[player.0].linvel();
    let Some((entity, body, pane)) = struck_pane(scene, velocity) else { return Ok(()) };

    // Through the recorders, so that the pane comes back whole and under the same handles.
    let (entities, bodies, ..) = playback.recorder_mut();
    entities.despawn(&mut scene.world, entity)?;
    bodies.remove_body(&mut scene.physics, body.0)?;

    let impact = Vector::from(scene.player_area().center);
    for triangle in cut(pane, &mut scene.rng) {
        spawn_shard(scene, triangle, impact, velocity);
    }
    scene.events.push(Event { kind: EventKind::Shatter, at: impact.into() });
    Ok(())
}

fn struck_pane(scene: &Scene, velocity: Vector) -> Option<(Entity, Body, Area)> {
    let next = scene.player_area().shifted((velocity * DELTA).into());
    let mut panes = scene.world.query::<(Entity, &Pane, &Body, &Transform2, &Size)>();
    panes.iter().find_map(|(entity, pane, &body, transform, size)| {
        let area = size.at(transform);
        let impact = if area.size[0] > area.size[1] { -velocity.y } else { velocity.x.abs() };
        (impact > pane.strength && area.overlaps(next)).then_some((entity, body, area))
    })
}

/// Triangles that tile `pane` exactly.
fn cut(pane: Area, rng: &mut Rng) -> Vec<[Vector; 3]> {
    let [columns, rows] = pane.size.map(|side| (side / CELL).ceil() as usize);
    let cell = Vector::from(pane.size) / Vector::new(columns as f32, rows as f32);
    let mut jittered = |line: usize, last: usize| {
        line as f32 + if line == 0 || line == last { 0.0 } else { rng.between(-0.25, 0.25) }
    };
    let mut grid = Vec::new();
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let place = Vector::new(jittered(column, columns), jittered(row, rows));
        grid.push(Vector::from(pane.min()) + place * cell);
    }

    let mut triangles = Vec::new();
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        let corner = |(up, right)| grid[(row + up) * (columns + 1) + column + right];
        let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)].map(corner);
        let leans_right = rng.between(0.0, 1.0) < 0.5;
        triangles.extend(if leans_right { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] });
    }
    triangles
}

fn spawn_shard(scene: &mut Scene, triangle: [Vector; 3], impact: Vector, blow: Vector) {
    let center = triangle.iter().sum::<Vector>() / 3.0;
    let corners = triangle.map(|corner| corner - center);
    let rng = &mut scene.rng;
    let scatter = Vector::new(rng.between(-2.0, 2.0), rng.between(0.0, 6.0));
    let outward = (center - impact).normalize_or_zero() * 2.5;
    let body = RigidBodyBuilder::dynamic()
        .translation(center)
        .linvel(blow * rng.between(-0.2, 0.9) + outward + scatter)
        .angvel(rng.between(-12.0, 12.0))
        // Lighter than life, so that there is time to watch.
        .gravity_scale(0.4);
    // A little small, so that neighbours do not start out jammed.
    let [a, b, c] = corners.map(|corner| corner * 0.85);
    let shape = ColliderBuilder::triangle(a, b, c).restitution(0.4).collision_groups(SHARD_GROUPS);
    scene.world.spawn((
        Name("shard".into()),
        Shard { corners: corners.map(Vector::into) },
        Transform2::at(center.into()),
        Body(scene.physics.insert(body, shape).0),
    ));
}
