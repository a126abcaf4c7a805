//! Cutting the relationships between a hidden family and the rest of the world.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::family::Family;
use super::marker::Hidden;
use crate::bevy::markers::is_in_time;
use crate::bevy::relations::{Cut, Relations};
use crate::bevy_shared::edit;

/// Cuts every link between `member` and an entity outside its family. Returns those that no
/// restore would put back.
pub(super) fn cut(
    world: &mut World,
    member: Entity,
    family: &Family,
    sources: &mut Vec<Entity>,
) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for index in 0..Relations::of(world).len() {
        let relation = Relations::of(world)[index];
        (relation.list_sources)(world, member, sources);
        let outward = (relation.target_of)(world, member).map(|target| (member, target));
        for (source, target) in sources.drain(..).map(|source| (source, member)).chain(outward) {
            if !family.has(source) || !family.has(target) {
                let is_kept = !relation.is_recorded || !is_in_time(world, source);
                edit(world, source, |entity| {
                    let (undo, id) = ((relation.take)(entity, is_kept), relation.source);
                    cuts.extend(undo.map(|undo| Cut { source, target, id, undo }));
                });
            }
        }
    }
    cuts
}

/// Puts a link back. If an end is still hidden, that holds on to it instead.
pub(super) fn mend(world: &mut World, cut: Cut) {
    let hidden_end =
        [cut.source, cut.target].into_iter().find(|&it| world.get::<Hidden>(it).is_some());
    if let Some(mut hidden) = hidden_end.and_then(|end| world.get_mut::<Hidden>(end)) {
        hidden.cuts.push(cut);
    } else if world.get_entity(cut.target).is_ok() {
        edit(world, cut.source, |source| {
            // The game may have given it another target meanwhile.
            if !source.contains_id(cut.id) {
                (cut.undo)(source);
            }
        });
    }
}
