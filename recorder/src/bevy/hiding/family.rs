//! The entities that a despawn takes along.

use alloc::vec::Vec;
use core::ops::Deref;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::marker::expose;
use crate::bevy::markers::is_marked;
use crate::bevy::relations::Relations;
use crate::bevy_shared::edit;

/// An entity and its descendants through `ChildOf` and the other linked relationships, parents
/// first.
#[derive(Default)]
pub struct Family {
    members: Vec<Entity>,
    /// All but the first, so that an entity without descendants costs no hashing.
    descendants: EntityHashSet,
    /// Only kept for its memory.
    sources: Vec<Entity>,
}

impl Family {
    /// Lists `root` and the descendants that `follows` leads to.
    pub fn gather(&mut self, world: &World, root: Entity, mut follows: impl FnMut(Entity) -> bool) {
        self.members.clear();
        self.members.push(root);
        if !self.descendants.is_empty() {
            self.descendants.clear();
        }
        let mut next = 0;
        while let Some(&parent) = self.members.get(next) {
            for relation in Relations::of(world).iter().filter(|it| it.is_linked(world)) {
                (relation.list_sources)(world, parent, &mut self.sources);
            }
            let is_new = |&it: &Entity| it != root && follows(it) && self.descendants.insert(it);
            self.members.extend(self.sources.drain(..).filter(is_new));
            next += 1;
        }
    }

    /// Lists `root` and those that share its life, as they have no marker of their own.
    pub fn gather_unmarked(&mut self, world: &World, root: Entity) {
        self.gather(world, root, |descendant| !is_marked(world, descendant));
    }

    pub fn has(&self, entity: Entity) -> bool {
        self.members.first() == Some(&entity) || self.descendants.contains(&entity)
    }

    pub fn bytes(&self) -> usize {
        let lists = self.members.capacity() + self.sources.capacity();
        (lists + self.descendants.capacity()) * size_of::<Entity>()
    }
}

impl Deref for Family {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.members
    }
}

/// Despawns an entity and its descendants for good, but for those that are marked.
pub fn destroy(world: &mut World, root: Entity, family: &mut Family) {
    family.gather_unmarked(world, root);
    for index in 0..family.len() {
        let member = family[index];
        for relation in 0..Relations::of(world).len() {
            let relation = Relations::of(world)[relation];
            if relation.is_linked(world) {
                (relation.list_sources)(world, member, &mut family.sources);
            }
            while let Some(source) = family.sources.pop() {
                if !family.has(source) {
                    edit(world, source, |source| _ = (relation.take)(source, false));
                }
            }
        }
        // The observers that clean up after an entity, Bevy's own too, do not see a disabled one.
        edit(world, member, expose);
    }
    // An error only says that it is gone already.
    world.try_despawn(root).ok();
}
