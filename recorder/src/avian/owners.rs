//! Which body a collider belongs to.
//!
//! As a rule that is the nearest at or above it. But avian follows the hierarchy only as that grows, and a game can
//! name any body. So a frame lists its *strays*, and a restore gives every other collider to its nearest body.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::iter::once;

use bevy_app::App;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::engine::dynamics::rigid_body::mass_properties::components::RecomputeMassProperties;
use super::engine::prelude::*;
use crate::bevy_physics::Lineage;

/// A collider, and the body that it belongs to.
pub type Stray = (Entity, Option<Entity>);

/// Invariant: every stray is among these.
#[derive(Resource, Default)]
struct Doubtful(BTreeSet<Entity>);

pub fn add(app: &mut App) {
    app.init_resource::<Doubtful>()
        .add_observer(|it: On<Insert<ColliderOf>>, mut all: ResMut<Doubtful>| {
            _ = all.0.insert(it.entity)
        })
        .add_observer(leave_body)
        .add_observer(|it: On<Discard<ChildOf>>, family: Family, commands: Commands| {
            family.cut(it.entity, commands)
        })
        .add_observer(|it: On<Remove<RigidBody>>, family: Family, commands: Commands| {
            family.cut(it.entity, commands)
        });
}

pub fn list_strays(world: &mut World, strays: &mut Vec<Stray>) {
    strays.clear();
    if world.get_resource::<Doubtful>().is_some_and(|it| !it.0.is_empty()) {
        world.run_system_cached_with(list, strays).ok();
    }
}

/// Tells whether any collider has another body now.
pub fn restore(world: &mut World, strays: &[Stray]) -> bool {
    world.run_system_cached_with(attach, strays).unwrap_or(false)
}

#[derive(SystemParam)]
struct Family<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    children: Query<'w, 's, &'static Children>,
    bodies: Query<'w, 's, (), With<RigidBody>>,
    colliders: Query<'w, 's, Option<&'static ColliderOf>, With<Collider>>,
    doubtful: ResMut<'w, Doubtful>,
}

impl Family<'_, '_> {
    /// For an entity that loses its parent or body. The bodies above have the mass of all below, whomever that belongs to.
    fn cut(mut self, top: Entity, mut commands: Commands) {
        let all = once(top).chain(self.children.iter_descendants(top));
        let mut colliders = all.filter(|&it| self.colliders.contains(it)).peekable();
        if colliders.peek().is_some() {
            self.doubtful.0.extend(colliders);
            for body in self.parents.iter_ancestors(top).filter(|&it| self.bodies.contains(it)) {
                commands.entity(body).try_insert(RecomputeMassProperties);
            }
        }
    }

    /// The body that a collider belongs to, and its nearest.
    fn bodies_of(&self, collider: Entity) -> Option<[Option<Entity>; 2]> {
        let owner = self.colliders.get(collider).ok()?.map(|it| it.body);
        let mut line = once(collider).chain(self.parents.iter_ancestors(collider));
        Some([owner, line.find(|&it| self.bodies.contains(it))])
    }
}

fn list(InMut(strays): InMut<Vec<Stray>>, mut family: Family, lineage: Lineage) {
    let mut doubtful = core::mem::take(&mut family.doubtful.0);
    doubtful.retain(|&collider| {
        let stray = family.bodies_of(collider).filter(|[owner, nearest]| owner != nearest);
        strays.extend(
            stray.filter(|_| lineage.moves_in_time(collider)).map(|[owner, _]| (collider, owner)),
        );
        stray.is_some()
    });
    family.doubtful.0 = doubtful;
}

fn attach(
    InRef(strays): InRef<[Stray]>,
    mut family: Family,
    lineage: Lineage,
    mut commands: Commands,
) -> bool {
    let strays: EntityHashMap<_> = strays.iter().copied().collect();
    let (mut doubtful, mut has_changed) = (core::mem::take(&mut family.doubtful.0), false);
    doubtful.extend(strays.keys());
    doubtful.retain(|&collider| {
        let Some([owner, nearest]) = family.bodies_of(collider) else { return false };
        let wanted = match strays.get(&collider) {
            _ if !lineage.moves_in_time(collider) => owner,
            Some(body) => body.filter(|&it| family.bodies.contains(it)),
            None => nearest,
        };
        match wanted {
            _ if wanted == owner => {}
            Some(body) => _ = commands.entity(collider).try_insert(ColliderOf { body }),
            None => _ = commands.entity(collider).try_remove::<(ColliderOf, ColliderTransform)>(),
        }
        has_changed |= wanted != owner;
        wanted != nearest
    });
    family.doubtful.0 = doubtful;
    has_changed
}

/// avian leaves a body the mass of a collider that has moved to another. A restore would so leave it that of
/// an abandoned future, and a repeat would not have that of the first time.
fn leave_body(
    event: On<Discard<ColliderOf>>,
    colliders: Query<&ColliderOf>,
    mut doubtful: ResMut<Doubtful>,
    mut commands: Commands,
) {
    doubtful.0.insert(event.entity);
    if let Ok(owner) = colliders.get(event.entity)
        && let Ok(mut body) = commands.get_entity(owner.body)
    {
        body.try_insert(RecomputeMassProperties);
    }
}
