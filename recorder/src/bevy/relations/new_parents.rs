//! A `Transform` is relative to the parent, so it cannot be blended across a change of that.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use crate::bevy::markers::{Rewind, is_in_time};
use crate::world::{Adapter, WorldRecorder};

/// The entities with `Rewind` whose `ChildOf` has been inserted or removed since the last frame.
#[derive(Resource, Default)]
pub struct NewParents(EntityHashSet);

impl NewParents {
    pub fn note(&mut self, entity: Entity) {
        self.0.insert(entity);
    }

    /// Marks a teleport for each whose parent is not that of the frame `newest`.
    pub fn mark<A: Adapter<World = World, Entity = Entity>>(
        world: &mut World,
        entities: &mut WorldRecorder<A>,
        newest: Option<u64>,
    ) {
        let Some(mut noted) = world.get_resource_mut::<Self>().filter(|it| !it.0.is_empty()) else {
            return;
        };
        let mut noted = core::mem::take(&mut noted.0);
        for (entity, frame) in noted.drain().filter_map(|it| Some((it, newest?))) {
            if is_in_time(world, entity) && matches!(entities.get(entity, frame), Ok(Some(Rewind)))
            {
                let before = entities.get::<ChildOf>(entity, frame).ok().flatten();
                let before = before.map(|ChildOf(it)| entities.current_handle(it).unwrap_or(it));
                if before != world.get(entity).map(ChildOf::parent) {
                    // An error only says that there is no jump to record.
                    entities.mark_teleport(world, entity).ok();
                }
            }
        }
        world.resource_mut::<Self>().0 = noted;
    }
}
