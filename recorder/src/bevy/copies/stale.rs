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
use crate::bevy::relations::Relations;

/// Is given an entity, and a type of its that has twins.
type Doubt<'a> = &'a mut dyn FnMut(EntityRef, ComponentId);

/// The entities in time and their descendants, as the last search found them.
#[derive(Default)]
pub struct Search {
    /// By archetype.
    archetypes: Vec<Known>,
    /// The room in all lists of `kin`.
    relatives: usize,
    last: Tick,
    /// These two are only kept for their memory.
    family: Family,
    ids: Vec<Watched>,
}

#[derive(Default)]
struct Known {
    /// Plans are dropped all at once, so a new one here means new ones for the descendants too.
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
    watched: Option<Watched>,
}

#[derive(Clone, Copy)]
enum Watched {
    Twinned(ComponentId),
    /// One that says who is in the family.
    List(ComponentId),
}

pub fn has_data(world: &World, id: ComponentId) -> bool {
    world.components().get_info(id).is_some_and(|info| info.layout().size() > 0)
}

/// The types of an archetype whose changes matter.
fn watched(world: &World, archetype: &Archetype, plan: &Plan) -> impl Iterator<Item = Watched> {
    let twins = plan.iter().filter(|&&(id, way)| matches!(way, Way::Twin) && has_data(world, id));
    let lists = archetype.iter_components().filter(|&id| Relations::is_linked_list(world, id));
    twins.map(|&(id, _)| Watched::Twinned(id)).chain(lists.map(Watched::List))
}

impl Search {
    /// Tells `doubt` of each component that has changed, or was elsewhere in the last search.
    pub fn run(&mut self, world: &World, plans: &mut Plans, now: Tick, doubt: Doubt<'_>) {
        let has =
            |archetype: &Archetype, id: Option<_>| id.is_some_and(|id| archetype.contains(id));
        let rewind = world.component_id::<Rewind>();
        let outside = [world.component_id::<Immune>(), world.component_id::<Hidden>()];
        let mut archetypes = core::mem::take(&mut self.archetypes);
        archetypes.resize_with(world.archetypes().len(), Known::default);
        for (archetype, known) in world.archetypes().iter().zip(&mut archetypes) {
            known.entities.truncate(archetype.len() as usize);
            let is_in_time =
                || has(archetype, rewind) && !outside.iter().any(|&id| has(archetype, id));
            if !archetype.is_empty() && is_in_time() {
                self.search((world, plans), (archetype, known), now, doubt);
            }
        }
        (self.archetypes, self.last) = (archetypes, now);
    }

    fn search(
        &mut self,
        (world, plans): (&World, &mut Plans),
        (archetype, known): (&Archetype, &mut Known),
        now: Tick,
        doubt: Doubt<'_>,
    ) {
        let plan = plans.of(world, archetype.id(), true);
        if known.plan.replace(plan.clone()).is_none_or(|last| !Arc::ptr_eq(&last, &plan)) {
            known.entities.clear();
        }
        self.ids.clear();
        self.ids.extend(watched(world, archetype, &plan));
        let has_kin = self.ids.iter().any(|it| matches!(it, Watched::List(_)));
        if !has_kin && !plan.iter().any(|(_, way)| matches!(way, Way::Twin)) {
            return;
        }
        known.entities.resize(archetype.len() as usize, Entity::PLACEHOLDER);
        let rows = if has_kin { known.kin.len().max(known.entities.len()) } else { 0 };
        self.relatives -= known.kin.iter().skip(rows).map(Vec::capacity).sum::<usize>();
        known.kin.resize_with(rows, Vec::new);

        let last = self.last;
        // Tells whether the family is the same.
        let check = |entity: EntityRef, watched, doubt: Doubt<'_>| {
            let rests =
                |id| entity.get_change_ticks_by_id(id).is_some_and(|it| !it.is_changed(last, now));
            match watched {
                Watched::List(id) => rests(id),
                Watched::Twinned(id) => {
                    if !rests(id) {
                        doubt(entity, id);
                    }
                    true
                }
            }
        };
        for (row, root) in archetype.entities().iter().map(|it| it.id()).enumerate() {
            let kin = known.kin.get_mut(row);
            let is_known = core::mem::replace(&mut known.entities[row], root) == root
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
        self.relatives -= kin.capacity();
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
                    watched(world, entity.archetype(), &plan)
                        .map(|it| Relative { watched: Some(it), ..relative }),
                );
            }
            kin.extend((kin.len() == first).then_some(relative));
            is_member
        });
        self.relatives += kin.capacity();
    }

    pub fn bytes(&self) -> usize {
        let of_one = |known: &Known| {
            known.entities.capacity() * size_of::<Entity>()
                + known.kin.capacity() * size_of::<Vec<Relative>>()
        };
        self.archetypes.capacity() * size_of::<Known>()
            + self.relatives * size_of::<Relative>()
            + self.archetypes.iter().map(of_one).sum::<usize>()
    }
}

fn doubt_all(entity: EntityRef, plan: &Plan, doubt: Doubt<'_>) {
    plan.iter().filter(|(_, way)| matches!(way, Way::Twin)).for_each(|&(id, _)| doubt(entity, id));
}
