//! Which body a collider belongs to. avian follows the hierarchy only as that grows, and a restore also takes
//! parents and bodies away. So those are followed here, in live play too, or a repeat would differ from it.

use alloc::vec::Vec;
use core::iter::once;

use bevy_app::App;
use bevy_ecs::prelude::*;

use super::engine::dynamics::rigid_body::mass_properties::components::RecomputeMassProperties;
use super::engine::prelude::*;

/// The colliders that may have lost the way to their body.
#[derive(Resource, Default)]
struct Loosened(Vec<Entity>);

pub fn add(app: &mut App) {
    app.init_resource::<Loosened>().add_observer(weigh_former_body);
    app.add_observer(|it: On<Discard<ChildOf>>, mut family: Family| family.loosen(it.entity));
    app.add_observer(|it: On<Remove<RigidBody>>, mut family: Family| family.loosen(it.entity));
}

/// Gives each of those to the nearest body at or above it, or to none.
pub fn follow(world: &mut World) {
    if world.get_resource::<Loosened>().is_some_and(|it| !it.0.is_empty()) {
        world.run_system_cached(attach).ok();
    }
}

#[derive(bevy_ecs::system::SystemParam)]
struct Family<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
    colliders: Query<'w, 's, Option<&'static ColliderOf>, With<Collider>>,
    loosened: Option<ResMut<'w, Loosened>>,
}

impl Family<'_, '_> {
    /// A collider that the game has given to a body elsewhere stays with that.
    fn loosen(&mut self, top: Entity) {
        let Self { parents, children, colliders, loosened: Some(loosened) } = self else { return };
        let is_above = |body| body == top || parents.iter_ancestors(top).any(|it| it == body);
        let is_loosened =
            |&it: &Entity| matches!(colliders.get(it), Ok(Some(owner)) if is_above(owner.body));
        loosened.0.extend(once(top).chain(children.iter_descendants(top)).filter(is_loosened));
    }
}

fn attach(mut family: Family, bodies: Query<(), With<RigidBody>>, mut commands: Commands) {
    for collider in family.loosened.iter_mut().flat_map(|it| it.0.drain(..)) {
        let Ok(owner) = family.colliders.get(collider) else { continue };
        let mut line = once(collider).chain(family.parents.iter_ancestors(collider));
        match line.find(|&it| bodies.contains(it)) {
            nearest if nearest == owner.map(|it| it.body) => {}
            Some(body) => _ = commands.entity(collider).try_insert(ColliderOf { body }),
            None => _ = commands.entity(collider).try_remove::<(ColliderOf, ColliderTransform)>(),
        }
    }
}

/// avian leaves a body the mass of a collider that has moved to another. A restore would so leave it that of
/// an abandoned future, and a repeat would not have that of the first time.
fn weigh_former_body(
    event: On<Discard<ColliderOf>>,
    colliders: Query<&ColliderOf>,
    mut commands: Commands,
) {
    if let Ok(owner) = colliders.get(event.entity)
        && let Ok(mut body) = commands.get_entity(owner.body)
    {
        body.try_insert(RecomputeMassProperties);
    }
}
