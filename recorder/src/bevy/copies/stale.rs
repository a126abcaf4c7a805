//! Finding the components that may need a new twin, without looking up any twin of those that rest.
//!
//! Bevy gives no slice of ticks for a type that is known only by its id, so each is read by itself.

use alloc::sync::Arc;
use alloc::vec::Vec;

use bevy_ecs::archetype::{Archetype, ArchetypeId};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;

use super::plan::{Plan, Plans, Way};
use crate::bevy::hiding::{Family, Hidden};
use crate::bevy::markers::{Immune, Rewind, is_marked};

/// Is given an entity, and a type of its that has twins.
type Doubt<'a> = &'a mut dyn FnMut(EntityRef, ComponentId);

/// The entities in time and their descendants, as the last search found them.
#[derive(Default)]
pub struct Search {
    /// By archetype.
    rosters: Vec<Roster>,
    last: Tick,
    /// These two are only kept for their memory.
    family: Family,
    ids: Vec<(ComponentId, Way)>,
}

#[derive(Default)]
struct Roster {
    /// New plans are made all at once, so this also stands for those of the descendants.
    plan: Option<Plan>,
    entities: Vec<Entity>,
    /// By row, if they have descendants. Those past the last are kept for their memory.
    kin: Vec<Vec<Relative>>,
}

/// A descendant, once for each type to watch. A child with a marker is here too, as it may lose that.
#[derive(Clone, Copy)]
struct Relative {
    entity: Entity,
    archetype: ArchetypeId,
    watched: Option<(ComponentId, Way)>,
}

pub fn has_data(world: &World, id: ComponentId) -> bool {
    world.components().get_info(id).is_some_and(|info| info.layout().size() > 0)
}

/// The types whose changes matter: to a twin, or to who is in the family.
fn watched(world: &World, plan: &Plan) -> impl Iterator<Item = (ComponentId, Way)> {
    plan.iter().copied().filter(move |&(id, way)| match way {
        Way::Twin => has_data(world, id),
        _ => matches!(way, Way::Descendants),
    })
}

impl Search {
    /// Tells `doubt` of each component that has changed, or was elsewhere in the last search.
    pub fn run(&mut self, world: &World, plans: &mut Plans, now: Tick, doubt: Doubt<'_>) {
        let has =
            |archetype: &Archetype, id: Option<_>| id.is_some_and(|id| archetype.contains(id));
        let rewind = world.component_id::<Rewind>();
        let outside = [world.component_id::<Immune>(), world.component_id::<Hidden>()];
        let mut rosters = core::mem::take(&mut self.rosters);
        rosters.resize_with(world.archetypes().len(), Roster::default);
        for (archetype, roster) in world.archetypes().iter().zip(&mut rosters) {
            let len = archetype.len() as usize;
            roster.entities.truncate(len);
            if roster.entities.capacity() > 4 * len + 64 {
                *roster = Roster::default();
            }
            let is_in_time =
                || has(archetype, rewind) && !outside.iter().any(|&id| has(archetype, id));
            if !archetype.is_empty() && is_in_time() {
                self.search((world, plans), (archetype, roster), now, doubt);
            }
        }
        (self.rosters, self.last) = (rosters, now);
    }

    fn search(
        &mut self,
        (world, plans): (&World, &mut Plans),
        (archetype, roster): (&Archetype, &mut Roster),
        now: Tick,
        doubt: Doubt<'_>,
    ) {
        let plan = plans.of(world, archetype.id(), true);
        if roster.plan.replace(plan.clone()).is_none_or(|last| !Arc::ptr_eq(&last, &plan)) {
            roster.entities.clear();
        }
        let has_kin = plan.iter().any(|(_, way)| matches!(way, Way::Descendants));
        if !has_kin && !plan.iter().any(|(_, way)| matches!(way, Way::Twin)) {
            return;
        }
        roster.entities.resize(archetype.len() as usize, Entity::PLACEHOLDER);
        let rows = if has_kin { roster.kin.len().max(roster.entities.len()) } else { 0 };
        roster.kin.resize_with(rows, Vec::new);
        self.ids.clear();
        self.ids.extend(watched(world, &plan));

        let last = self.last;
        // Tells whether the family is the same.
        let check = |entity: EntityRef, (id, way), doubt: Doubt<'_>| {
            let rests =
                entity.get_change_ticks_by_id(id).is_some_and(|it| !it.is_changed(last, now));
            if !rests && matches!(way, Way::Twin) {
                doubt(entity, id);
            }
            rests || matches!(way, Way::Twin)
        };
        for (row, root) in archetype.entities().iter().map(|it| it.id()).enumerate() {
            let kin = roster.kin.get_mut(row);
            let is_known = core::mem::replace(&mut roster.entities[row], root) == root
                && self.ids.iter().all(|&it| check(world.entity(root), it, doubt))
                && kin.iter().flat_map(|kin| kin.iter()).all(|relative| {
                    world.get_entity(relative.entity).is_ok_and(|entity| {
                        entity.location().archetype_id == relative.archetype
                            && relative.watched.is_none_or(|it| check(entity, it, doubt))
                    })
                });
            if !is_known {
                doubt_all(world.entity(root), &plan, doubt);
                kin.into_iter().for_each(|kin| self.list_kin((world, plans), root, kin, doubt));
            }
        }
    }

    fn list_kin(
        &mut self,
        (world, plans): (&World, &mut Plans),
        root: Entity,
        kin: &mut Vec<Relative>,
        doubt: Doubt<'_>,
    ) {
        kin.clear();
        self.family.gather(world, root, |descendant| {
            let Ok(entity) = world.get_entity(descendant) else { return false };
            let archetype = entity.location().archetype_id;
            let (first, relative) =
                (kin.len(), Relative { entity: descendant, archetype, watched: None });
            let is_member = !is_marked(world, descendant);
            if is_member {
                let plan = plans.of(world, archetype, false);
                doubt_all(entity, &plan, doubt);
                kin.extend(
                    watched(world, &plan).map(|it| Relative { watched: Some(it), ..relative }),
                );
            }
            kin.extend((kin.len() == first).then_some(relative));
            is_member
        });
    }

    pub fn bytes(&self) -> usize {
        let of_roster = |roster: &Roster| {
            let relatives = roster.kin.iter().map(Vec::capacity).sum::<usize>();
            roster.entities.capacity() * size_of::<Entity>()
                + roster.kin.capacity() * size_of::<Vec<Relative>>()
                + relatives * size_of::<Relative>()
        };
        self.rosters.capacity() * size_of::<Roster>()
            + self.rosters.iter().map(of_roster).sum::<usize>()
    }
}

fn doubt_all(entity: EntityRef, plan: &Plan, doubt: Doubt<'_>) {
    plan.iter().filter(|(_, way)| matches!(way, Way::Twin)).for_each(|&(id, _)| doubt(entity, id));
}
