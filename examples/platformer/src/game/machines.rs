//! Switches, levers and the key, the gates and platforms that they drive, and the lamps.

use std::f32::consts::TAU;

use hecs::{Entity, World};
use rapier2d::prelude::Vector;
use recorder::components::{Light, Transform2};
use recorder::hecs::Immune;

use super::components::{Figure, Gate, Key, Lamp, Lever, Platform, Route, Size, Switch, Wire};
use super::physics::{self, Body};
use super::scene::Scene;
use super::{Area, DELTA, Event, EventKind, player};

pub const LAMP_INTENSITY: f32 = 2.0;
const GATE_SPEED: f32 = 9.0;
const KEY_REACH: f32 = 3.5;

impl Wire {
    /// Whether its condition holds.
    pub fn is_on(self, world: &World) -> bool {
        let mut switches = world.query::<&Switch>();
        match self {
            Self::Always => true,
            Self::KeyAtHand => is_key_at_a_gate(world),
            Self::Lever => world.query::<&Lever>().iter().any(|lever| lever.is_pulled),
            Self::NotLever => !Self::Lever.is_on(world),
            Self::Switch(index) => switches.iter().any(|it| it.index == index && it.is_held),
            Self::AllSwitches => switches.iter().all(|switch| switch.is_held),
        }
    }
}

fn is_key_at_a_gate(world: &World) -> bool {
    world.query::<(&Key, &Transform2)>().iter().any(|(key, transform)| {
        let reach = Area { center: transform.translation, size: [2.0 * KEY_REACH; 2] };
        key.is_taken && world.query::<&Gate>().iter().any(|gate| gate.doorway.overlaps(reach))
    })
}

pub fn update(scene: &mut Scene) {
    press_switches(scene);
    touch_levers_and_keys(scene);
    move_gates(scene);
    move_platforms(scene, |_, _| true);
    flicker_lamps(scene);
}

/// No seek touches an immune entity, but it is the game that keeps it moving during playback.
pub fn move_immune_platforms(scene: &mut Scene) {
    move_platforms(scene, |world, entity| world.satisfies::<&Immune>(entity));
}

pub fn carry_key(scene: &mut Scene) {
    let above_player = scene.player_area().shifted([0.0, 1.25]).center;
    for (key, transform) in scene.world.query_mut::<(&Key, &mut Transform2)>() {
        if key.is_taken {
            let place = Vector::from(transform.translation).lerp(above_player.into(), 0.2);
            transform.translation = place.into();
        }
    }
}

fn press_switches(scene: &mut Scene) {
    // Ghosts have figures too, which is all that it takes for them to hold a switch.
    let mut figures = scene.world.query::<&Transform2>().with::<&Figure>();
    for (switch, transform, size) in &mut scene.world.query::<(&mut Switch, &Transform2, &Size)>() {
        let is_held = figures.iter().any(|it| player::SIZE.at(it).overlaps(size.at(transform)));
        if is_held && !switch.is_held {
            scene.events.push(Event { kind: EventKind::Click, at: transform.translation });
        }
        switch.is_held = is_held;
    }
}

fn touch_levers_and_keys(scene: &mut Scene) {
    let player = scene.player_area();
    let mut touch = |is_touched: &mut bool, area: Area, kind| {
        if !*is_touched && area.overlaps(player) {
            *is_touched = true;
            scene.events.push(Event { kind, at: area.center });
        }
    };
    for (lever, transform, size) in scene.world.query_mut::<(&mut Lever, &Transform2, &Size)>() {
        touch(&mut lever.is_pulled, size.at(transform), EventKind::Click);
    }
    for (key, transform, size) in scene.world.query_mut::<(&mut Key, &Transform2, &Size)>() {
        touch(&mut key.is_taken, size.at(transform), EventKind::Pickup);
    }
}

fn move_gates(scene: &mut Scene) {
    let (player, world) = (scene.player_area(), &scene.world);
    for (entity, gate, wire, &body) in &mut world.query::<(Entity, &Gate, &Wire, &Body)>() {
        // A gate never shuts on the player. One who only leans on it is not in its way.
        let threshold =
            Area { size: [gate.doorway.size[0] - 0.3, gate.doorway.size[1]], ..gate.doorway };
        let is_open = wire.is_on(world) || threshold.overlaps(player);
        let [x, shut] = gate.doorway.center;
        let goal = if is_open { shut - gate.doorway.size[1] - 0.05 } else { shut };
        let Ok(mut transform) = world.get::<&mut Transform2>(entity) else { continue };
        let y = transform.translation[1];
        let y = goal.clamp(y - GATE_SPEED * DELTA, y + GATE_SPEED * DELTA);
        physics::drive(&mut scene.physics, body, &mut transform, [x, y]);
    }
}

fn move_platforms(scene: &mut Scene, is_chosen: impl Fn(&World, Entity) -> bool) {
    let world = &scene.world;
    let mut platforms = world.query::<(Entity, &mut Platform, &Route, &Wire, &Body)>();
    for (entity, platform, route, wire, &body) in &mut platforms {
        if is_chosen(world, entity) && (platform.travelled > 0 || wire.is_on(world)) {
            platform.travelled += 1;
            let turns = platform.travelled as f32 * DELTA / route.period;
            let goal =
                Vector::from(route.from).lerp(route.to.into(), 0.5 - 0.5 * (turns * TAU).cos());
            let Ok(mut transform) = world.get::<&mut Transform2>(entity) else { continue };
            physics::drive(&mut scene.physics, body, &mut transform, goal.into());
        }
    }
}

fn flicker_lamps(scene: &mut Scene) {
    for (lamp, light) in scene.world.query_mut::<(&Lamp, &mut Light)>() {
        if lamp.flickers {
            // Rare dips that recover, rather than a strobe.
            let dips = scene.rng.between(0.0, 1.0) < 0.025;
            light.intensity += (LAMP_INTENSITY - light.intensity) * 0.1;
            light.intensity *= if dips { scene.rng.between(0.2, 0.6) } else { 1.0 };
        }
    }
}
