//! How each component of an archetype can be copied.

use alloc::sync::Arc;
use core::any::TypeId;

use bevy_ecs::archetype::ArchetypeId;
use bevy_ecs::component::{ComponentCloneBehavior, ComponentId, ComponentInfo};
use bevy_ecs::lifecycle::{ADD, DESPAWN, DISCARD, INSERT, REMOVE};
use bevy_ecs::observer::{CachedObservers, ObservedBy};
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::RelationshipAccessor;
use hashbrown::{HashMap, HashSet};

use super::value::Value;
use crate::bevy::markers::Rewind;
use crate::bevy::relations::Relations;

pub type CopyFn = fn(EntityRef) -> Option<Value>;

#[derive(Clone, Copy)]
pub enum Way {
    Typed(CopyFn),
    #[cfg(feature = "bevy-reflect-020")]
    Reflected(TypeId),
    Twin,
    /// The list of a linked relationship. Its hooks fill it again.
    Descendants,
    Lost,
}

/// Without the components that need no copy.
pub type Plan = Arc<[(ComponentId, Way)]>;

#[derive(Default)]
pub struct Plans {
    is_copying: bool,
    recorded: HashSet<ComponentId>,
    /// `None` for a type that is to be left out.
    typed: HashMap<ComponentId, Option<CopyFn>>,
    /// The flag tells whether the entity is in time, so that its registered types are restored.
    made: HashMap<(ArchetypeId, bool), Plan>,
    /// How many types had observers when those were made.
    observed: usize,
}

impl Plans {
    pub const fn is_copying(&self) -> bool {
        self.is_copying
    }

    pub fn start_copying(&mut self) {
        self.is_copying = true;
        self.made.clear();
    }

    pub fn note_recorded(&mut self, id: ComponentId) {
        self.recorded.insert(id);
        self.made.clear();
    }

    pub fn set(&mut self, id: ComponentId, copy: Option<CopyFn>) {
        self.typed.insert(id, copy);
        self.made.clear();
    }

    /// A type that has gained an observer can no longer have twins.
    pub fn follow_observers(&mut self, world: &World) {
        let observed = lifecycle_observers(world).map(|it| it.component_observers().len()).sum();
        if core::mem::replace(&mut self.observed, observed) != observed {
            self.made.clear();
        }
    }

    pub fn of(&mut self, world: &World, archetype: ArchetypeId, is_in_time: bool) -> Plan {
        if let Some(plan) = self.made.get(&(archetype, is_in_time)) {
            return plan.clone();
        }
        let ids = || world.archetypes()[archetype].iter_components();
        let info = |id| world.components().get_info(id);
        let is_required = |id| {
            ids().filter_map(info).any(|it| it.required_components().iter_ids().any(|it| it == id))
        };
        // A marker that another component requires comes back with that.
        let follows = |id| info(id).is_some_and(|it| it.layout().size() == 0) && is_required(id);
        let plan: Plan = ids()
            .filter(|id| !is_in_time || !self.recorded.contains(id))
            .filter_map(|id| Some((id, self.way(world, id)?)))
            .filter(|&(id, way)| !matches!(way, Way::Lost) || !follows(id))
            .collect();
        self.made.insert((archetype, is_in_time), plan.clone());
        plan
    }

    fn way(&self, world: &World, id: ComponentId) -> Option<Way> {
        let info = world.components().get_info(id)?;
        match (self.typed.get(&id), info.relationship_accessor()) {
            (Some(None), _) => return None,
            (Some(&Some(copy)), _) if self.is_copying => return Some(Way::Typed(copy)),
            (_, Some(list @ RelationshipAccessor::RelationshipTarget { relationship, .. })) => {
                let way = if Relations::knows(world, *relationship) {
                    Way::Descendants
                } else {
                    Way::Lost
                };
                return list.linked_spawn().then_some(way);
            }
            // Its observers watch the twin too, and so outlive it.
            _ if is_observer_list(world, id) => {
                return Some(if self.is_copying { Way::Twin } else { Way::Lost });
            }
            // Bevy itself would leave it out of a clone, as it does what its hooks derive.
            (_, None) if matches!(info.clone_behavior(), ComponentCloneBehavior::Ignore) => {
                return None;
            }
            _ if !self.is_copying => return Some(Way::Lost),
            _ => {}
        }
        #[cfg(feature = "bevy-reflect-020")]
        if let Some(ty) = info.type_id().filter(|&ty| super::reflected::can_copy(world, ty)) {
            return Some(Way::Reflected(ty));
        }
        Some(if can_have_twin(world, id, info) { Way::Twin } else { Way::Lost })
    }
}

pub fn is_observer_list(world: &World, id: ComponentId) -> bool {
    world.component_id::<ObservedBy>() == Some(id)
}

fn lifecycle_observers(world: &World) -> impl Iterator<Item = &CachedObservers> {
    let events = [ADD, INSERT, DISCARD, REMOVE, DESPAWN];
    events.into_iter().filter_map(|event| world.observers().try_get_observers(event))
}

/// Only if the game cannot notice. Bevy's own hooks do no harm on a disabled entity.
fn can_have_twin(world: &World, id: ComponentId, info: &ComponentInfo) -> bool {
    let is_harmless = |id| {
        world.components().get_info(id).is_some_and(|info| {
            info.name().starts_with("bevy_")
                || info.type_id() == Some(TypeId::of::<Rewind>())
                || is_unwatched(world, id, info)
        })
    };
    matches!(info.clone_behavior(), ComponentCloneBehavior::Custom(_))
        && is_unwatched(world, id, info)
        && info.required_components().iter_ids().all(is_harmless)
}

fn is_unwatched(world: &World, id: ComponentId, info: &ComponentInfo) -> bool {
    // A hook can be set only where there is none, which is the one way to ask.
    let mut hooks = info.hooks().clone();
    let has_none = hooks
        .try_on_add(|_, _| ())
        .and_then(|it| it.try_on_insert(|_, _| ()))
        .and_then(|it| it.try_on_discard(|_, _| ()))
        .and_then(|it| it.try_on_remove(|_, _| ()))
        .and_then(|it| it.try_on_despawn(|_, _| ()))
        .is_some();
    has_none && lifecycle_observers(world).all(|it| !it.component_observers().contains_key(&id))
}
