//! Putting the rows of a table in order. Bevy has no call for that, but one that leaves and comes back changes places
//! with the last.

use alloc::vec::Vec;

use bevy_ecs::prelude::*;

use super::tables::table;
use crate::bevy_shared::edit;

/// Added and removed to swap an entity with the last of its table.
#[derive(Component)]
struct Moving;

/// `homes` is only kept for its memory.
pub(super) fn arrange(world: &mut World, index: usize, order: &[Entity], homes: &mut Vec<u32>) {
    let rows = table(world, index).map_or(&[][..], |table| table.entities());
    if rows.len() != order.len() {
        return;
    }
    // By row, where its entity belongs.
    homes.clear();
    homes.extend(0..rows.len() as u32);
    for (home, &entity) in order.iter().enumerate().filter(|&(home, it)| rows[home] != *it) {
        let row = world.get_entity(entity).map(|it| it.location().table_row.index());
        let Some(row) = row.ok().filter(|&row| rows.get(row) == Some(&entity)) else { return };
        homes[row] = home as u32;
    }

    let last = homes.len().saturating_sub(1);
    for first in 0..last {
        // Each swap after the first takes an entity home, and brings the next of its cycle.
        let mut row = first;
        while homes[row] as usize != row {
            if let Some(entity) = table(world, index).and_then(|it| it.entities().get(row).copied())
            {
                edit(world, entity, |entity| _ = entity.insert(Moving));
                edit(world, entity, |entity| _ = entity.remove::<Moving>());
            }
            homes.swap(row, last);
            row = homes[last] as usize;
        }
    }
}
