//! What hiding means for each component type.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use bevy_ecs::archetype::ArchetypeId;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use hashbrown::HashSet;

use crate::bevy::relations::{Relations, Undo};
use crate::bevy_shared::edit;

type Hide = Arc<dyn Fn(&mut EntityWorldMut) -> Undo + Send + Sync>;

#[derive(Resource, Default)]
pub struct Rules {
    /// In the order in which they are applied. They are undone in the opposite one.
    all: Vec<(ComponentId, Hide)>,
    /// Those that have been searched for relationships of which the plugin does not know.
    searched: HashSet<ArchetypeId>,
    warned_of: HashSet<ComponentId>,
}

impl Rules {
    pub fn add<T: Component, S: Send + Sync + 'static>(
        world: &mut World,
        hide: fn(&mut EntityWorldMut) -> S,
        show: fn(&mut EntityWorldMut, S),
    ) {
        let id = world.register_component::<T>();
        let hide: Hide = Arc::new(move |entity| {
            let state = hide(entity);
            Box::new(move |entity| show(entity, state))
        });
        world.get_resource_or_init::<Self>().all.push((id, hide));
    }

    pub fn covers(world: &World, id: ComponentId) -> bool {
        world.get_resource::<Self>().is_some_and(|rules| rules.all.iter().any(|it| it.0 == id))
    }

    /// Applies those that concern `entity`, and returns how to undo each.
    pub(super) fn apply(world: &mut World, entity: Entity) -> Vec<Undo> {
        let (mut undo, mut next) = (Vec::new(), 0);
        // A rule may change which components the entity has.
        while let Some((rules, has)) =
            world.get_resource::<Self>().zip(world.get_entity(entity).ok())
            && let Some(skipped) = rules.all[next..].iter().position(|it| has.contains_id(it.0))
        {
            let hide = rules.all[next + skipped].1.clone();
            next += skipped + 1;
            edit(world, entity, |entity| undo.push(hide(entity)));
        }
        undo
    }

    /// Bevy gives safe code no way into a relationship without its type.
    pub(super) fn warn_of_unknown_relationships(world: &mut World, entity: Entity) {
        let Ok(archetype) = world.get_entity(entity).map(|it| it.archetype().id()) else { return };
        if !world.get_resource_or_init::<Self>().searched.insert(archetype) {
            return;
        }
        let sources: Vec<_> = world.archetypes()[archetype]
            .iter_components()
            .filter_map(|id| Relations::unknown_source(world, id))
            .collect();
        for source in sources {
            let mut rules = world.resource_mut::<Self>();
            if rules.all.iter().all(|it| it.0 != source)
                && rules.warned_of.insert(source)
                && let Some(name) = world.components().get_name(source)
            {
                log::warn!(
                    "an entity that is kept for a rewind is still in the relationship `{name}`: \
                     call `app.rewind_relationship::<{}>()`",
                    name.shortname()
                );
            }
        }
    }
}
