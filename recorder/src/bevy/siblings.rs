//! The order of children, which `ChildOf` alone does not give.
//!
//! It is recorded on the children, because their parent need not be in time.

use alloc::vec::Vec;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::relationship::RelationshipTarget;
use bevy_ecs::world::WorldId;

use super::edit::edit;
use super::markers::{Immune, Rewind};
use crate::Recordable;

/// An entity's position in its parent's `Children`.
#[derive(Component, Recordable, Clone, Copy, PartialEq)]
pub(super) struct SiblingIndex(u32);

type InTime = (With<Rewind>, Without<Immune>, Allow<Disabled>);
type Child = (Entity, &'static ChildOf, Option<&'static SiblingIndex>);

#[derive(Default)]
pub(super) struct Siblings {
    world: Option<WorldId>,
    query: Option<QueryState<Child, InTime>>,
    /// The parents whose children are not where their indices say.
    parents: Vec<Entity>,
    children: Vec<Entity>,
}

fn in_time(world: &World, entity: Entity) -> Option<EntityRef<'_>> {
    world.get_entity(entity).ok().filter(|it| it.contains::<Rewind>() && !it.contains::<Immune>())
}

impl Siblings {
    fn find_mismatches(&mut self, world: &mut World) {
        self.parents.clear();
        // Bevy panics if a query is used on another world than its own.
        if self.world.replace(world.id()) != Some(world.id()) {
            self.query = None;
        }
        let query = self.query.get_or_insert_with(|| QueryState::new(world));
        for (child, &ChildOf(parent), index) in query.iter(world) {
            let there = || world.get::<Children>(parent)?.get(index?.0 as usize).copied();
            if self.parents.last() != Some(&parent) && there() != Some(child) {
                self.parents.push(parent);
            }
        }
        self.parents.sort_unstable();
        self.parents.dedup();
    }

    /// Makes the indices say where the children are.
    pub fn number(&mut self, world: &mut World) {
        self.find_mismatches(world);
        for &parent in &self.parents {
            self.children.clear();
            self.children.extend(world.get::<Children>(parent).into_iter().flatten());
            for (&child, index) in self.children.iter().zip((0..).map(SiblingIndex)) {
                if in_time(world, child).is_some_and(|child| child.get() != Some(&index)) {
                    edit(world, child, |child| _ = child.insert(index));
                }
            }
        }
    }

    /// Puts the children where their indices say. Those outside time fill the gaps, in order.
    pub fn sort(&mut self, world: &mut World) {
        self.find_mismatches(world);
        for &parent in &self.parents {
            let Some(children) = world.get::<Children>(parent) else { continue };
            let index = |child| Some(in_time(world, child)?.get::<SiblingIndex>()?.0 as usize);
            let mut numbered: Vec<_> =
                children.iter().filter_map(|child| Some((index(child)?, child))).collect();
            numbered.sort_by_key(|&(index, _)| index);
            let mut others = children.iter().filter(|&child| index(child).is_none());

            self.children.clear();
            for (index, child) in numbered {
                let gap = index.saturating_sub(self.children.len());
                self.children.extend(others.by_ref().take(gap).chain([child]));
            }
            self.children.extend(others);
            if self.children != **children {
                let places: EntityHashMap<u32> = self.children.iter().copied().zip(0..).collect();
                if let Some(mut children) = world.get_mut::<Children>(parent) {
                    children.sort_by_cached_key(|child| places.get(child).copied());
                }
            }
        }
    }
}
