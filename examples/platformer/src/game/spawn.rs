//! Turns a room's data into entities and bodies.

use hecs::{EntityBuilder, World};
use rapier2d::prelude::{PhysicsWorld, RigidBodyBuilder};
use recorder::components::{AudioSource, Light, Transform2};
use recorder::hecs::Immune;

use super::components::{
    Gate, Icicle, Key, Lamp, Lever, Name, Pane, Platform, Route, Size, Solid, Switch,
};
use super::rooms::{Prop, Room};
use super::scene::Scene;
use super::{Area, Rng, machines, physics, player};

pub fn scene(room: Room) -> Scene {
    let (mut world, mut physics) = (World::new(), physics::world(&room.terrain));
    let player = player::spawn(&mut world, &mut physics, room.start);
    for &(at, prop) in &room.props {
        world.spawn(assemble(&mut physics, at, prop).build());
    }
    let doorway = Area::standing_at(room.exit, [2.0; 2]);
    world.spawn((
        Name("exit".into()),
        Transform2::at(doorway.center),
        light([0.3, 1.0, 0.6], 1.5, 6.0),
    ));
    world.spawn((
        Name("music".into()),
        AudioSource { pitch: room.music_pitch, ..AudioSource::new("waltz") },
    ));
    Scene {
        room,
        world,
        physics,
        rng: Rng::new(0),
        timeless: Default::default(),
        player,
        events: Vec::new(),
    }
}

fn light(color: [f32; 3], intensity: f32, range: f32) -> Light {
    Light { color, intensity, range, enabled: true }
}

fn name_of(prop: Prop) -> &'static str {
    match prop {
        Prop::Lamp { .. } => "lamp",
        Prop::Key => "key",
        Prop::Glass { .. } => "glass",
        Prop::Icicle { .. } => "icicle",
        Prop::Platform { .. } => "platform",
        Prop::Gate(_) => "gate",
        Prop::Lever => "lever",
        Prop::Switch(_) => "switch",
    }
}

fn area_of(prop: Prop, at: [f32; 2]) -> Area {
    let hanging = |size: [f32; 2]| Area::standing_at(at, size).shifted([0.0, -size[1]]);
    match prop {
        Prop::Lamp { .. } | Prop::Key => Area { center: at, size: [0.9; 2] },
        Prop::Glass { size, .. } => Area::standing_at(at, size),
        Prop::Icicle { .. } => hanging([0.4, 1.1]),
        Prop::Platform { .. } => hanging([2.8, 0.5]),
        Prop::Gate(_) => Area::standing_at(at, [0.8, 3.0]),
        Prop::Lever => Area::standing_at(at, [0.8, 1.0]),
        Prop::Switch(_) => Area::standing_at(at, [1.4, 0.3]),
    }
}

fn assemble(physics: &mut PhysicsWorld, at: [f32; 2], prop: Prop) -> EntityBuilder {
    let area = area_of(prop, at);
    let mut solid = |body| (Solid, physics::insert_box(physics, body, area));
    let kinematic = RigidBodyBuilder::kinematic_velocity_based();
    let golden = (Immune, light([1.0, 0.75, 0.25], 1.2, 5.0));

    let mut entity = EntityBuilder::new();
    entity.add_bundle((Name(name_of(prop).into()), Transform2::at(area.center), Size(area.size)));
    match prop {
        Prop::Lamp { flickers } => entity.add(Lamp { flickers }).add(light(
            [1.0, 0.66, 0.3],
            machines::LAMP_INTENSITY,
            10.0,
        )),
        Prop::Glass { strength, .. } => {
            entity.add(Pane { strength }).add_bundle(solid(RigidBodyBuilder::fixed()))
        }
        Prop::Icicle { growth } => entity.add(Icicle { home: area.center[1], growth, speed: 0.0 }),
        Prop::Platform { to, period, wire, immune } => {
            if immune {
                entity.add_bundle(golden);
            }
            let route = Route { from: area.center, to: area_of(prop, to).center, period };
            entity.add_bundle((Platform::default(), route, wire)).add_bundle(solid(kinematic))
        }
        Prop::Gate(wire) => {
            entity.add_bundle((Gate { doorway: area }, wire)).add_bundle(solid(kinematic))
        }
        Prop::Key => entity.add(Key::default()).add_bundle(golden),
        Prop::Lever => entity.add(Lever::default()),
        Prop::Switch(index) => entity.add(Switch { index, is_held: false }),
    };
    entity
}
