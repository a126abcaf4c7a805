//! Steering hecs' handle allocator.
//!
//! `spawn_at` destroys whatever has the id, and scans the whole freelist. So entities are revived
//! by moving the handles that are wanted to the end of the freelist, and spawning as usual.
//!
//! Invariant: every list that hecs is given has each id that is not alive exactly once, as its docs
//! ask. So the world stays sound wherever a panic leaves it.

use alloc::vec::Vec;

use hashbrown::HashMap;
use hecs::{Entity, World};

use crate::world::Revival;

#[derive(Default)]
pub(super) struct Freelist {
    /// The world's freelist. It hands out the last first.
    entries: Vec<Entity>,
    /// By id, whether it is free and not yet given away.
    is_free: Vec<bool>,
    /// The ids that were first used to revive an entity under a new handle.
    own_ids: Vec<u32>,
    /// How often one of those has been used again.
    reuses: u32,
    /// The most ids that the world has had in this history. `World::clear` counts them anew.
    most_ids: usize,
    /// Whether any frame has a state of this world's. If not, one that is restored is from a file.
    has_saved: bool,
}

/// hecs counts generations up from 1, and from each of these.
const fn unused_generation(number: u32) -> u32 {
    1 << 31 | number.wrapping_mul(1 << 10)
}

fn handle(id: usize, generation: u32) -> Entity {
    Entity::from_bits(u64::from(generation) << 32 | id as u64).unwrap_or(Entity::DANGLING)
}

fn first_generation(id: usize) -> Entity {
    handle(id, 1)
}

/// The number of ids that the world has ever used.
fn id_count(world: &World) -> usize {
    world.len() as usize + world.freelist().len()
}

impl Freelist {
    /// Notes the ids that a frame may come to know.
    pub fn watch(&mut self, world: &World) {
        self.most_ids = self.most_ids.max(id_count(world));
    }

    /// Forgets the ids of a history that has been cleared.
    pub fn clear(&mut self) {
        self.own_ids.clear();
        (self.most_ids, self.has_saved) = (0, false);
    }

    fn read(&mut self, world: &World) {
        self.entries.clear();
        self.entries.extend(world.freelist());
        self.is_free.clear();
        self.is_free.resize(id_count(world), false);
        self.entries.iter().for_each(|entry| self.is_free[entry.id() as usize] = true);
    }

    /// Makes sure that there are `ids` ids. After `World::clear` or a load, a frame can know more than
    /// the world does.
    fn extend_to(&mut self, ids: usize) {
        for id in self.is_free.len()..ids {
            self.entries.push(first_generation(id));
            self.is_free.push(true);
        }
    }

    /// The ids that it makes on the word of a frame, which may be from a file.
    fn most_believed(&self) -> usize {
        self.most_ids.max(1 << 21)
    }

    /// Takes the id of `handle`, if that is free.
    fn take(&mut self, handle: Entity) -> bool {
        let id = handle.id() as usize;
        self.extend_to(if id < self.most_believed() { id + 1 } else { 0 });
        self.is_free.get_mut(id).is_some_and(core::mem::take)
    }

    /// Has each that is recalled ask for the next handle, as any spawn does, unless it was the last to have its id.
    /// Its old handle would take the generations of that id back, and hecs would count through them again.
    fn keep_generations(&self, revivals: &mut [Revival<Entity>]) {
        let mut free: HashMap<_, _> =
            self.entries.iter().map(|it| (it.id(), it.to_bits().get())).collect();
        let mut homeless = Vec::new();
        for Revival { recorded, .. } in revivals.iter_mut().filter(|it| it.is_recalled) {
            match free.get(&recorded.id()) == Some(&recorded.to_bits().get().wrapping_add(1 << 32))
            {
                true => _ = free.remove(&recorded.id()),
                false => homeless.push(recorded),
            }
        }
        let next = self.entries.iter().rev().copied().filter(|it| free.contains_key(&it.id()));
        let next = next.chain((self.is_free.len()..).map(first_generation));
        homeless.into_iter().zip(next).for_each(|(recorded, next)| *recorded = next);
    }

    /// Picks a handle for each revival, and makes those the next that `world` spawns: first those
    /// that are `early`, and then the others.
    pub fn choose_handles(
        &mut self,
        world: &mut World,
        revivals: &mut [Revival<Entity>],
        early: impl Fn(&Revival<Entity>) -> bool,
    ) {
        self.read(world);
        if revivals.iter().any(|it| it.is_recalled) {
            self.keep_generations(revivals);
        }
        for revival in &mut *revivals {
            if self.take(revival.recorded) {
                revival.entity = revival.recorded;
            } else if revival.entity == revival.recorded {
                revival.entity = Entity::DANGLING;
            }
        }
        // The handle that it got last time will do.
        for revival in revivals.iter_mut().filter(|it| it.entity != it.recorded) {
            if revival.entity != Entity::DANGLING && !self.take(revival.entity) {
                revival.entity = Entity::DANGLING;
            }
        }
        let mut next_own = 0;
        for revival in revivals.iter_mut().filter(|it| it.entity == Entity::DANGLING) {
            revival.entity = self.new_handle(&mut next_own);
        }
        self.entries.retain(|entry| self.is_free[entry.id() as usize]);
        for is_early in [false, true] {
            let chosen = revivals.iter().rev().filter(|it| early(it) == is_early);
            self.entries.extend(chosen.map(|revival| revival.entity));
        }
        world.set_freelist(&self.entries);
    }

    /// Takes a handle that no frame knows. Another free id could be one that an earlier frame needs,
    /// so it is a new id, or one of those from `own_ids[*next_own]` on.
    fn new_handle(&mut self, next_own: &mut usize) -> Entity {
        while let Some(&id) = self.own_ids.get(*next_own) {
            *next_own += 1;
            if self.take(first_generation(id as usize)) {
                self.reuses = self.reuses.wrapping_add(1);
                return handle(id as usize, unused_generation(self.reuses));
            }
        }
        let new = first_generation(self.is_free.len().max(self.most_ids));
        self.extend_to(new.id() as usize + 1);
        self.take(new);
        self.own_ids.push(new.id());
        *next_own = self.own_ids.len();
        new
    }

    pub fn save(&mut self, world: &World, state: &mut Vec<u64>) {
        self.has_saved = true;
        state.push(id_count(world) as u64);
        state.extend(world.freelist().map(|entry| entry.to_bits().get()));
    }

    pub fn restore(&mut self, world: &mut World, state: &[u64]) {
        let [ids_then, saved @ ..] = state else { return };
        let ids_then = (*ids_then).min(self.most_believed() as u64) as usize;
        self.read(world);
        self.extend_to(ids_then);
        let saved = saved.iter().filter_map(|&bits| Entity::from_bits(bits));
        let (ids_now, others) = (self.is_free.len(), self.entries.len());
        // hecs cannot forget ids, so those first used in the abandoned future go to the far end,
        // as new and in the order in which they would have been made.
        for entry in (ids_then..ids_now).rev().map(first_generation).chain(saved) {
            if self.is_free.get_mut(entry.id() as usize).is_some_and(core::mem::take) {
                self.entries.push(entry);
            }
        }
        if !self.has_saved {
            // The other free ids were in use where the file was saved, and its values can name them. The sum
            // sets this load apart from those that the file has been through.
            let sum = state.iter().fold(0, |sum, word| (word >> 32 ^ word).wrapping_add(sum));
            self.reuses = self.reuses.wrapping_add(sum as u32).wrapping_add(1);
            for entry in &mut self.entries[..others] {
                *entry = handle(entry.id() as usize, unused_generation(self.reuses));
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

    pub fn reserve(&mut self, entities: usize) {
        self.entries.reserve((2 * entities).saturating_sub(self.entries.len()));
        self.is_free.reserve(entities.saturating_sub(self.is_free.len()));
    }

    /// Makes room in the world's own freelist, which only grows by being used. So this lists the
    /// ids that the world would make next as free, which changes no handle.
    pub fn reserve_in(&mut self, world: &mut World, entities: usize) {
        self.entries.clear();
        self.entries.extend((id_count(world)..entities).rev().map(first_generation));
        self.entries.extend(world.freelist());
        world.set_freelist(&self.entries);
    }

    pub fn shrink(&mut self) {
        (self.entries, self.is_free) = Default::default();
    }

    pub const fn bytes(&self) -> usize {
        let ids = self.own_ids.capacity() * size_of::<u32>();
        self.entries.capacity() * size_of::<Entity>() + self.is_free.capacity() + ids
    }
}
