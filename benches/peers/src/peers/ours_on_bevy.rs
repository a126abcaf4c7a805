//! This library on Bevy. Its times include running the whole fixed schedule.

use std::mem::swap;

use bevy_app::{App, FixedMain};
use bevy_ecs::component::{ComponentCloneBehavior, Mutable, StorageType};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{ScheduleConfigs, ScheduleLabel};
use bevy_ecs::system::ScheduleSystem;
use recorder::bevy::{Playback, Rewind, RewindAppExt, RewindPlugin, is_recording};

use super::{Entrant, Peer, Simulate};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::Play;
use crate::worlds::on_bevy_020::{self, game};

/// What a Bevy game has, and the scene of the game lacks.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Gameplay,
    Hierarchy,
    Copies,
    Twins,
}

pub const EXTRAS: [(&str, &[Extra]); 6] = [
    ("nothing", &[]),
    ("48 gameplay systems", &[Extra::Gameplay]),
    ("a parent for every 100 pieces of scenery", &[Extra::Hierarchy]),
    ("`with_despawn_copies`", &[Extra::Copies]),
    ("that, and on each entity a component that is only `Clone`", &[Extra::Copies, Extra::Twins]),
    ("all of these", &[Extra::Gameplay, Extra::Hierarchy, Extra::Copies, Extra::Twins]),
];

#[derive(Clone, Default)]
struct Tint(#[expect(dead_code, reason = "it is only cloned")] [f32; 4]);

impl Component for Tint {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Mutable;

    fn clone_behavior() -> ComponentCloneBehavior {
        ComponentCloneBehavior::clone::<Self>()
    }
}

/// The second world changes places with that of the game, to lend it out.
struct OnBevy(WithGameplay, World);

/// Its systems run before the scene's own simulation, and so have seen none of a frame's changes.
struct WithGameplay(on_bevy_020::Playing);

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Gameplay;

impl WithGameplay {
    fn world(&mut self) -> &mut World {
        self.0.stage.0.world_mut()
    }
}

impl Play for WithGameplay {
    fn advance(&mut self, frame: u32) {
        self.world().try_run_schedule(Gameplay).ok();
        self.0.advance(frame);
    }

    fn follow_restore(&mut self) {
        self.0.follow_restore();
    }

    fn digest(&mut self) -> u64 {
        self.0.digest()
    }
}

pub fn packed(scene: Scene) -> Entrant {
    new(scene, RewindPlugin::default(), &[])
}

pub fn window(scene: Scene, extras: &[Extra]) -> Entrant {
    let plugin = RewindPlugin::default().with_window(WINDOW.into()).unwrap();
    let copies = extras.contains(&Extra::Copies);
    new(scene, if copies { plugin.with_despawn_copies() } else { plugin }, extras)
}

fn new(scene: Scene, plugin: RewindPlugin, extras: &[Extra]) -> Entrant {
    let mut app = App::new();
    app.add_plugins(plugin);
    match scene {
        Scene::Game => game::each_type!(game, T => _ = app.rewind_component::<T>()),
        Scene::Bodies(_) => _ = app.rewind_component::<Pose>().rewind_component::<Motion>(),
    }
    app.register_required_components::<Pose, Rewind>();
    app.register_required_components::<game::Position, Rewind>();
    if extras.contains(&Extra::Gameplay) {
        app.add_systems(Gameplay, gameplay().run_if(is_recording));
    }
    if extras.contains(&Extra::Twins) {
        app.register_required_components::<game::Position, Tint>();
    }
    let mut playing = WithGameplay(on_bevy_020::Playing::new(scene, on_bevy_020::Stage(app)));
    if extras.contains(&Extra::Hierarchy) {
        group_scenery(playing.world());
    }
    Some(Box::new(OnBevy(playing, World::new())))
}

/// A chain with four systems for each type. They do nothing, as only their access matters.
fn gameplay() -> ScheduleConfigs<ScheduleSystem> {
    let mut systems = Vec::new();
    for _ in 0..4 {
        game::each_type!(game, T => systems.push((|_: Query<&mut T>, _: Commands| ()).into_configs()));
    }
    systems.into_iter().reduce(|first, second| (first, second).chain()).unwrap()
}

fn group_scenery(world: &mut World) {
    let mut scenery =
        world.query_filtered::<Entity, (With<game::Position>, Without<game::Velocity>)>();
    for children in scenery.iter(world).collect::<Vec<_>>().chunks(100) {
        world.spawn(Rewind).add_children(children);
    }
}

fn rewind(mut playback: ResMut<Playback>, mut commands: Commands) {
    playback.play(&mut commands, -1).unwrap();
}

impl Peer for OnBevy {
    fn world(&mut self) -> &mut dyn Play {
        &mut self.0
    }

    fn record(&mut self, _: u32) {
        self.0.world().run_schedule(FixedMain);
    }

    fn step_back(&mut self, _: u32) {
        self.0.world().run_system_cached(rewind).unwrap();
        self.0.world().run_schedule(FixedMain);
    }

    fn roll_back(&mut self, frame: u32, _: u32, simulate: Simulate<'_>) {
        let Self(playing, world) = self;
        swap(playing.world(), world);
        // The plugin's frame 0 is the world before the first tick, so its numbers are one ahead.
        let rolled_back = Playback::roll_back(world, u64::from(frame) + 1, |world, next| {
            // That Bevy has to build it again is our doing, and no part of the simulation.
            world.try_schedule_scope(Gameplay, |world, it| it.initialize(world).unwrap()).ok();
            swap(playing.world(), world);
            simulate(playing, next as u32 - 1);
            swap(playing.world(), world);
        });
        rolled_back.unwrap();
        swap(playing.world(), world);
    }
}
