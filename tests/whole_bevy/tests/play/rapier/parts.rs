//! What the random games need of bevy_rapier.

use std::collections::HashMap;

use bevy::ecs::system::SystemParam;

use super::adapter::MotionPlugin;
use super::engine::plugin::systems::{init_colliders, sync_removals};
pub use super::engine::prelude::*;
use super::engine::rapier::geometry::ColliderHandle;
pub use super::{block, xy};
pub use crate::headless::*;

pub type Speed = Velocity;
pub type Pose = Transform;

pub const GAMES: &str = "0..40";
pub const HAS_EXACT: bool = false;
pub const REPORTS: ActiveEvents = ActiveEvents::COLLISION_EVENTS;
pub const FIRST_SET: PhysicsSet = PhysicsSet::SyncBackend;
pub const LAST_SET: PhysicsSet = PhysicsSet::Writeback;

pub fn place(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

pub fn ball(radius: f32) -> Collider {
    Collider::ball(radius)
}

pub fn rapier() -> RapierPhysicsPlugin {
    RapierPhysicsPlugin::default()
}

/// A contact outlives its collider until the next step.
#[derive(Resource, Default)]
pub struct Owners(HashMap<ColliderHandle, Entity>);

fn note_owner(
    it: On<Insert<RapierColliderHandle>>,
    handles: Query<&RapierColliderHandle>,
    mut owners: ResMut<Owners>,
) {
    owners.0.extend(handles.get(it.entity).map(|handle| (handle.0, it.entity)));
}

/// With ground whose top is at height 0.
pub fn physics(_is_exact: bool, plugin: RewindPlugin) -> Game {
    let mut game = bare_game(move |app: &mut App| {
        app.insert_resource(TimestepMode::Fixed { dt: 0.02, substeps: 1 });
        let plugin = plugin.clone().with_despawn_copies();
        app.add_plugins((rapier().in_fixed_schedule(), plugin, MotionPlugin::default()));
    });
    game.app.init_resource::<Owners>().add_observer(note_owner);
    game.world().spawn((block(100.0, 2.0), place(0.0, -1.0), Health(0)));
    game
}

pub fn kick(speed: &mut Speed) {
    speed.linear += xy(1.0, 3.0);
}

pub fn join(commands: &mut Commands, a: Entity, b: Entity) {
    commands.spawn((ImpulseJoint::new(a, RopeJointBuilder::new(3.0)), ChildOf(b), Rewind));
}

pub fn colliders_in_engine(game: &mut Game) -> usize {
    // It would learn of the last tick's spawns and despawns in the next.
    game.world().run_system_cached(sync_removals).unwrap();
    game.world().run_system_cached(init_colliders).unwrap();
    let context = game.all::<RapierContextColliders>()[0];
    game.world().get::<RapierContextColliders>(context).unwrap().colliders.len()
}

#[derive(SystemParam)]
pub struct Joints<'w, 's>(Query<'w, 's, (Entity, &'static ImpulseJoint, &'static ChildOf)>);

impl Joints<'_, '_> {
    /// Each with its bodies.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, [Entity; 2])> {
        self.0.iter().map(|(entity, joint, own)| (entity, [joint.parent, own.parent()]))
    }
}

#[derive(SystemParam)]
pub struct CollisionEvents<'w, 's>(MessageReader<'w, 's, CollisionEvent>);

impl CollisionEvents<'_, '_> {
    pub fn starts_and_ends(&mut self) -> [Vec<[Entity; 2]>; 2] {
        let [mut starts, mut ends] = [Vec::new(), Vec::new()];
        for event in self.0.read() {
            match *event {
                CollisionEvent::Started(a, b, _) => starts.push([a, b]),
                CollisionEvent::Stopped(a, b, _) => ends.push([a, b]),
            }
        }
        [starts, ends]
    }
}

#[derive(SystemParam)]
pub struct Contacts<'w, 's>(ReadRapierContext<'w, 's>, Res<'w, Owners>);

impl Contacts<'_, '_> {
    pub fn pairs(&self) -> Vec<[Entity; 2]> {
        let context = self.0.single().unwrap();
        let all = context.simulation.narrow_phase.contact_pairs();
        let touching = all.filter(|it| it.has_any_active_contact());
        touching.map(|it| [it.collider1, it.collider2].map(|it| self.1.0[&it])).collect()
    }
}
