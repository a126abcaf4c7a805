//! Keeping the named outsiders out of what a load replaces.

use alloc::vec::Vec;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::family::Family;
use super::kept::show;
use crate::bevy::markers::{Immune, Rewind, is_marked};
use crate::bevy::reach::query_with_disabled;
use crate::bevy::relations::Relations;
use crate::bevy_shared::edit;

/// Cuts each of `entities` from the family of any entity in time, so that it outlives that. One that was
/// hidden with its family is shown.
pub fn spare(world: &mut World, entities: &EntityHashSet) {
    let mut in_time = query_with_disabled::<Entity, (With<Rewind>, Without<Immune>)>(world);
    let (mut family, mut links) = (Family::default(), Vec::new());
    for root in in_time.iter(world).take_while(|_| !entities.is_empty()) {
        family.gather(world, root, |it| !is_marked(world, it) && !entities.contains(&it));
        for relation in Relations::of(world).iter().filter(|it| it.is_linked(world)) {
            let is_tied = |&&it: &&Entity| {
                !is_marked(world, it)
                    && (relation.target_of)(world, it).is_some_and(|to| family.has(to))
            };
            links.extend(entities.iter().filter(is_tied).map(|&it| (it, relation.take)));
        }
    }
    for (entity, take) in links {
        edit(world, entity, |it| _ = take(it, false));
        show(world, entity, &mut family);
    }
}
