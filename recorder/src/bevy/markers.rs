//! The components that say which entities rewind.

use bevy_ecs::prelude::*;

use crate::Recordable;

/// Puts an entity in time: its registered components are recorded, and a seek restores them.
///
/// An entity without it is treated as [`Immune`], except that it leaves and comes back together
/// with its parent. So the children that only draw an entity need no marker, if they are spawned
/// with it. No rewind takes away one that is added later.
#[derive(Component, Recordable, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rewind;

/// Takes an entity out of time, even if it has [`Rewind`]: it is not recorded, and no seek touches
/// it.
///
/// It can be added and removed during play. Seeking to a frame at which an entity was immune leaves
/// it as it is, and one that is despawned stays gone if the last tick or seek found it immune.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Immune;

/// Whether an entity has a life of its own, and so does not share its parent's.
pub(super) fn is_marked(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|it| it.contains::<Rewind>() || it.contains::<Immune>())
}

pub(super) fn is_in_time(world: &World, entity: Entity) -> bool {
    world.get_entity(entity).is_ok_and(|it| it.contains::<Rewind>() && !it.contains::<Immune>())
}
