//! Steering hecs' handle allocator.
//!
//! `spawn_at` destroys whatever has the id, and scans the whole freelist. So entities are revived
//! by setting the freelist to the one handle that is wanted, and spawning as usual.

use alloc::vec::Vec;

use hecs::{DynamicBundle, Entity, World};

use crate::world::Revival;

#[derive(Default)]
pub(super) struct Freelist {
    /// The world's freelist. It hands out the last first.
    entries: Vec<Entity>,
    /// By id, whether it is free and not yet given away.
    is_free: Vec<bool>,
    is_taken_over: bool,
}

fn first_generation(id: usize) -> Entity {
    Entity::from_bits(1 << 32 | id as u64).unwrap_or(Entity::DANGLING)
}

/// The number of ids that the world has ever used.
fn id_count(world: &World) -> usize {
    world.len() as usize + world.freelist().len()
}

impl Freelist {
    fn read(&mut self, world: &World) {
        self.entries.clear();
        self.entries.extend(world.freelist());
        self.is_free.clear();
        self.is_free.resize(id_count(world), false);
        self.entries.iter().for_each(|entry| self.is_free[entry.id() as usize] = true);
    }

    /// Takes the id of `handle`, if that is free.
    fn take(&mut self, handle: Entity) -> bool {
        // After `World::clear`, a recorded id can be past all that are in use.
        for id in self.is_free.len()..=handle.id() as usize {
            self.entries.push(first_generation(id));
            self.is_free.push(true);
        }
        core::mem::take(&mut self.is_free[handle.id() as usize])
    }

    /// Picks a handle for each revival. Until [`Self::hand_back`], entities must be spawned
    /// through [`spawn_as`], and none despawned.
    pub fn take_over(&mut self, world: &mut World, revivals: &mut [Revival<Entity>]) {
        self.read(world);
        self.is_taken_over = true;
        for revival in &mut *revivals {
            if self.take(revival.recorded) {
                revival.entity = revival.recorded;
            } else if revival.entity == revival.recorded {
                revival.entity = Entity::DANGLING;
            }
        }
        for revival in revivals.iter_mut().filter(|it| it.entity != it.recorded) {
            // The handle that it got last time will do. Failing that, an unused id cannot be one
            // that any frame knows.
            if revival.entity == Entity::DANGLING || !self.take(revival.entity) {
                revival.entity = first_generation(self.is_free.len());
                self.take(revival.entity);
            }
        }
    }

    pub fn hand_back(&mut self, world: &mut World) {
        if core::mem::take(&mut self.is_taken_over) {
            self.entries.retain(|entry| self.is_free[entry.id() as usize]);
            world.set_freelist(&self.entries);
        }
    }

    pub fn save(world: &World, state: &mut Vec<u64>) {
        state.push(id_count(world) as u64);
        state.extend(world.freelist().map(|entry| entry.to_bits().get()));
    }

    pub fn restore(&mut self, world: &mut World, state: &[u64]) {
        let [ids_then, saved @ ..] = state else { return };
        let ids_then = *ids_then as usize;
        self.read(world);
        let saved = saved.iter().filter_map(|&bits| Entity::from_bits(bits));
        let (ids_now, others) = (self.is_free.len(), self.entries.len());
        // hecs cannot forget ids, so those first used in the abandoned future go to the far end,
        // as new and in the order in which they would have been made.
        for entry in (ids_then..ids_now).rev().map(first_generation).chain(saved) {
            if self.is_free.get_mut(entry.id() as usize).is_some_and(core::mem::take) {
                self.entries.push(entry);
            }
        }
        // Beyond even those stay the ids that untracked entities have freed since.
        let mut position = 0;
        self.entries.retain(|entry| {
            position += 1;
            position > others || self.is_free[entry.id() as usize]
        });
        world.set_freelist(&self.entries);
    }

    pub fn reserve(&mut self, world: &mut World, entities: usize) {
        self.read(world);
        self.entries.reserve((2 * entities).saturating_sub(self.entries.len()));
        self.is_free.reserve(entities.saturating_sub(self.is_free.len()));
        if self.entries.is_empty() {
            // The next new id. Listing it as free changes no handle.
            self.entries.push(first_generation(id_count(world)));
        }
        // Despawning fills the world's own freelist, which can only be grown by setting a long one.
        let len = self.entries.len();
        self.entries.resize(entities.max(len), self.entries[0]);
        world.set_freelist(&self.entries);
        world.set_freelist(&self.entries[..len]);
    }

    pub const fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entity>() + self.is_free.capacity()
    }
}

/// Spawns under a handle that [`Freelist::take_over`] picked.
pub(super) fn spawn_as(world: &mut World, handle: Entity, components: impl DynamicBundle) {
    world.set_freelist(&[handle]);
    world.spawn(components);
}
