//! The relationships that the plugin can follow and cut.

use alloc::boxed::Box;
use alloc::vec::Vec;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipAccessor;

use super::access::{Listed, RelationAccess};

/// Gives an entity back what was taken from it.
pub type Undo = Box<dyn FnOnce(&mut EntityWorldMut) + Send + Sync>;

/// A link that was taken off its source.
pub struct Cut {
    pub source: Entity,
    pub target: Entity,
    pub id: ComponentId,
    pub undo: Undo,
}

#[derive(Clone, Copy)]
pub struct Relation {
    /// The component on the source.
    pub source: ComponentId,
    /// Whether a restore gives the link back to a source that is in time.
    pub is_recorded: bool,
    pub target_of: fn(&World, Entity) -> Option<Entity>,
    /// Appends them.
    pub list_sources: fn(&World, Entity, &mut Vec<Entity>),
    /// Removes the link, and keeps it if told to.
    pub take: fn(&mut EntityWorldMut, bool) -> Option<Undo>,
}

impl Relation {
    /// Whether the sources are despawned with their target. Bevy knows once there has been one.
    pub fn is_linked(&self, world: &World) -> bool {
        accessor(world, self.source).is_some_and(RelationshipAccessor::linked_spawn)
    }
}

#[derive(Resource, Default)]
pub struct Relations(Vec<Relation>);

impl Relations {
    pub fn of(world: &World) -> &[Relation] {
        world.get_resource::<Self>().map_or(&[], |all| &all.0)
    }

    /// A world without the plugin knows its hierarchy, though it may not record it.
    pub fn know_hierarchy(world: &mut World) {
        if !world.contains_resource::<Self>() {
            Self::add::<Listed<ChildOf>>(world, false);
        }
    }

    /// Takes the place of any other access to the same relationship.
    pub fn add<A: RelationAccess>(world: &mut World, is_recorded: bool) {
        let source = world.register_component::<A::Link>();
        let relation = Relation {
            source,
            is_recorded,
            target_of: A::target_of,
            list_sources: |world, target, list| list.extend(A::sources(world, target)),
            take: |entity, is_kept| {
                let link = entity.take::<A::Link>().filter(|_| is_kept)?;
                Some(Box::new(|entity| _ = entity.insert(link)))
            },
        };
        let all = &mut world.get_resource_or_init::<Self>().into_inner().0;
        all.retain(|known| known.source != source);
        all.push(relation);
    }

    /// If `id` is either end of a relationship, the component on its source.
    fn source_of(world: &World, id: ComponentId) -> Option<ComponentId> {
        match accessor(world, id)? {
            RelationshipAccessor::Relationship { .. } => Some(id),
            RelationshipAccessor::RelationshipTarget { relationship, .. } => Some(*relationship),
        }
    }

    /// Whether `id` is the component on a target that takes its sources along when it is despawned.
    pub fn is_linked_list(world: &World, id: ComponentId) -> bool {
        let is_list = |it: &&_| matches!(it, RelationshipAccessor::RelationshipTarget { .. });
        accessor(world, id).filter(is_list).is_some_and(RelationshipAccessor::linked_spawn)
    }

    pub fn unknown_source(world: &World, id: ComponentId) -> Option<ComponentId> {
        Self::source_of(world, id).filter(|&id| !Self::knows(world, id))
    }

    pub fn knows(world: &World, source: ComponentId) -> bool {
        Self::of(world).iter().any(|it| it.source == source)
    }
}

fn accessor(world: &World, id: ComponentId) -> Option<&RelationshipAccessor> {
    world.components().get_info(id)?.relationship_accessor()
}
