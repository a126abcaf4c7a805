//! Finding the rows that were written since a column was last read, by Bevy's change ticks.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{MAX_CHANGE_AGE, Tick};
use bevy_ecs::prelude::*;
use fearless_simd::{Level, dispatch};

use crate::bevy::ages::{CHUNK, mask_of, rows};

/// Carries the tick of the last read. Bevy alters a tick before it is old enough to wrap around,
/// which is the only way to notice a pause that long.
#[derive(Resource, Default)]
struct LastRead;

/// The world's change tick, extended to 64 bits.
#[derive(Default)]
pub(super) struct Clock {
    tick: Tick,
    now: u64,
    /// The chunks of a column in which any row has changed, each with its mask, and those rows.
    busy: Vec<[u32; 2]>,
    changed: Vec<u32>,
}

impl Clock {
    /// Starts a read, and returns its time. Any later write gets a later tick, even in this system.
    pub fn advance(&mut self, world: &mut World) -> u64 {
        let tick = world.increment_change_tick();
        let mut last_read = world.get_resource_or_init::<LastRead>();
        let is_intact = last_read.last_changed() == self.tick;
        last_read.set_last_changed(tick);
        let elapsed = if is_intact { tick.get().wrapping_sub(self.tick.get()) } else { u32::MAX };
        (self.tick, self.now) = (tick, self.now + u64::from(elapsed));
        self.now
    }

    /// The positions of the ticks that are later than the read at `then`. `None` if that is too
    /// long ago to tell, or if they are so many that going through all rows is faster.
    pub fn changed_since(&mut self, then: u64, ticks: &[Tick]) -> Option<&[u32]> {
        let age = u32::try_from(self.now - then).ok().filter(|&age| age < MAX_CHANGE_AGE)?;
        let (busy, now, mut total) = (&mut self.busy, self.tick, 0);
        busy.clear();
        dispatch!(Level::new(), simd => {
            for (chunk, some) in ticks.chunks(CHUNK).enumerate() {
                if let mask @ 1.. = mask_of(simd, some, now, 0..age) {
                    total += mask.count_ones() as usize;
                    if total > CHUNK.max(ticks.len() / 3) {
                        return None;
                    }
                    busy.push([chunk as u32, mask]);
                }
            }
            Some(())
        })?;
        self.changed.clear();
        for &[chunk, mask] in &self.busy {
            self.changed.extend(rows(chunk as usize, mask).map(|row| row as u32));
        }
        Some(&self.changed)
    }

    pub fn reserve(&mut self, entities: usize) {
        self.changed.clear();
        self.busy.clear();
        self.busy.reserve(entities.div_ceil(CHUNK));
        self.changed.reserve(CHUNK.max(entities / 3));
    }

    pub fn shrink(&mut self) {
        (self.busy, self.changed) = Default::default();
    }

    pub fn bytes(&self) -> usize {
        (2 * self.busy.capacity() + self.changed.capacity()) * size_of::<u32>()
    }
}

// A world's tick cannot be set from outside, and counting up to the wrap takes too long.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_on_both_sides_of_the_wrap_are_found() {
        let mut ticks = [Tick::new(u32::MAX - 4); 70];
        (ticks[1], ticks[40], ticks[69]) = (Tick::new(u32::MAX), Tick::new(0), Tick::new(5));
        let mut clock = Clock { tick: Tick::new(5), now: 110, ..Clock::default() };
        assert_eq!(clock.changed_since(100, &ticks), Some(&[1, 40, 69][..]));
    }

    #[test]
    fn ticks_are_not_trusted_once_bevy_has_clamped_the_last_read() {
        let (mut world, mut clock) = (World::new(), Clock::default());
        let then = clock.advance(&mut world);
        clock.advance(&mut world);
        assert_eq!(clock.changed_since(then, &[]), Some(&[][..]));

        world.resource_mut::<LastRead>().set_last_changed(Tick::new(u32::MAX / 4));
        clock.advance(&mut world);
        assert_eq!(clock.changed_since(then, &[]), None);
    }
}
