//! Seeing a plain `despawn`: copying what can be, and naming what cannot.

use alloc::vec::Vec;
use core::mem::take;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use hashbrown::HashSet;

use super::plan::{CopyFn, Plans, Way};
use super::twins::{Twin, Twins};
use super::value::Value;
use crate::bevy::hiding::{Family, Hidden};
use crate::bevy::markers::{Immune, Rewind};
use crate::bevy::reach::component_bytes;

/// What is left of an entity and of its descendants that have no marker, parents first.
pub(super) struct Remains {
    pub members: Vec<Member>,
    pub is_whole: bool,
    pub bytes: usize,
}

pub(super) struct Member {
    pub entity: Entity,
    pub values: Vec<Value>,
    pub twins: Vec<Twin>,
}

#[derive(Resource, Default)]
pub struct Copier {
    pub(super) plans: Plans,
    pub(super) twins: Twins,
    /// Those that the adapter is yet to collect.
    pub(super) remains: Vec<Remains>,
    /// One that the recorder is despawning, because no frame has it.
    pub(super) unwanted: Option<Entity>,
    warned_of: HashSet<ComponentId>,
    /// Only kept for its memory.
    family: Family,
}

impl Copier {
    pub fn watch(world: &mut World, is_copying: bool) {
        let mut copier = world.get_resource_or_init::<Self>();
        if is_copying {
            copier.plans.start_copying();
        }
        world.add_observer(|event: On<Despawn<Rewind>>, mut world: DeferredWorld| {
            let Some(mut copier) = world.get_resource_mut().map(|mut it| take::<Self>(&mut it))
            else {
                return;
            };
            copier.see_despawn(&world, event.entity);
            *world.resource_mut() = copier;
        });
    }

    pub fn note_recorded<T: Component>(world: &mut World) {
        let id = world.register_component::<T>();
        world.get_resource_or_init::<Self>().plans.note_recorded(id);
    }

    /// `None` leaves the type out.
    pub fn set<T: Component>(world: &mut World, copy: Option<CopyFn>) {
        let id = world.register_component::<T>();
        world.get_resource_or_init::<Self>().plans.set(id, copy);
    }

    fn see_despawn(&mut self, world: &World, root: Entity) {
        let Ok(entity) = world.get_entity(root) else { return };
        let may_return = !entity.contains::<Hidden>()
            && !entity.contains::<Immune>()
            && self.unwanted != Some(root);
        let mut family = take(&mut self.family);
        if self.plans.is_copying() {
            family.gather_unmarked(world, root);
            if may_return {
                let remains = self.copy_family(world, &family);
                self.remains.push(remains);
            }
            family.iter().for_each(|&member| self.twins.release_those_of(member));
        } else if may_return {
            for &(id, way) in self.plans.of(world, entity.archetype().id(), true).iter() {
                let mut has_descendants = || {
                    family.gather_unmarked(world, root);
                    family.len() > 1
                };
                if !self.warned_of.contains(&id) && (matches!(way, Way::Lost) || has_descendants())
                {
                    self.warn(world, id);
                }
            }
        }
        self.family = family;
    }

    fn copy_family(&mut self, world: &World, family: &Family) -> Remains {
        let mut remains =
            Remains { members: Vec::new(), is_whole: true, bytes: size_of::<Remains>() };
        for entity in family.iter().filter_map(|&it| world.get_entity(it).ok()) {
            let mut member = Member { entity: entity.id(), values: Vec::new(), twins: Vec::new() };
            let is_root = remains.members.is_empty();
            for &(id, way) in self.plans.of(world, entity.archetype().id(), is_root).iter() {
                let value = match way {
                    Way::Typed(copy) => copy(entity),
                    #[cfg(feature = "bevy-reflect-020")]
                    Way::Reflected(ty) => super::reflected::copy(world, entity, ty),
                    Way::Twin => {
                        // If there is none, the component is newer than any frame.
                        member.twins.extend(self.twins.take(member.entity, id));
                        continue;
                    }
                    Way::Descendants => continue,
                    Way::Lost => None,
                };
                if value.is_none() {
                    remains.is_whole = false;
                    self.warn(world, id);
                }
                member.values.extend(value);
            }
            remains.bytes += component_bytes(world, member.entity)
                + size_of::<Member>()
                + member.values.capacity() * size_of::<Value>();
            remains.members.push(member);
        }
        remains
    }

    fn warn(&mut self, world: &World, id: ComponentId) {
        let Some(name) = world.components().get_name(id).filter(|_| self.warned_of.insert(id))
        else {
            return;
        };
        let fix = match self.plans.is_copying() {
            true => "make it `Clone` and call `copy_on_despawn`, or observe `CameBackBare`",
            false => "call `with_despawn_copies()` on `RewindPlugin`",
        };
        log::warn!(
            "a rewind cannot bring back `{name}` after a plain `despawn`: use `despawn_rewindable`, \
             or {fix}"
        );
    }
}
