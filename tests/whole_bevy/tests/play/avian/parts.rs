//! What the random games need of avian.

use bevy::ecs::system::SystemParam;

use super::engine::collider_tree::ColliderTrees;
pub use super::scenes::*;

pub type Speed = LinearVelocity;
pub type Pose = Position;

pub const GAMES: &str = "0..100";
pub const HAS_EXACT: bool = true;
pub const REPORTS: CollisionEventsEnabled = CollisionEventsEnabled;
pub const FIRST_SET: PhysicsSystems = PhysicsSystems::First;
pub const LAST_SET: PhysicsSystems = PhysicsSystems::Last;

pub fn kick(speed: &mut Speed) {
    speed.0 += xy(1.0, 3.0);
}

pub fn join(commands: &mut Commands, a: Entity, b: Entity) {
    commands.spawn(DistanceJoint::new(a, b).with_limits(0.5, 3.0));
}

pub fn colliders_in_engine(game: &mut Game) -> usize {
    game.world().resource::<ColliderTrees>().iter_trees().map(|tree| tree.proxies.len()).sum()
}

#[derive(SystemParam)]
pub struct Joints<'w, 's>(Query<'w, 's, (Entity, &'static DistanceJoint)>);

impl Joints<'_, '_> {
    /// Each with its bodies.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, [Entity; 2])> {
        self.0.iter().map(|(entity, it)| (entity, [it.body1, it.body2]))
    }
}

#[derive(SystemParam)]
pub struct CollisionEvents<'w, 's> {
    starts: MessageReader<'w, 's, CollisionStart>,
    ends: MessageReader<'w, 's, CollisionEnd>,
}

impl CollisionEvents<'_, '_> {
    pub fn starts_and_ends(&mut self) -> [Vec<[Entity; 2]>; 2] {
        [
            self.starts.read().map(|it| [it.collider1, it.collider2]).collect(),
            self.ends.read().map(|it| [it.collider1, it.collider2]).collect(),
        ]
    }
}

#[derive(SystemParam)]
pub struct Contacts<'w>(Collisions<'w>);

impl Contacts<'_> {
    pub fn pairs(&self) -> Vec<[Entity; 2]> {
        self.0.iter().map(|it| [it.collider1, it.collider2]).collect()
    }
}
