//! Finding the rows that were written since a column was last read, by Bevy's change ticks.

use alloc::vec::Vec;

use bevy_ecs::change_detection::{MAX_CHANGE_AGE, Tick};
use bevy_ecs::prelude::*;

/// Carries the tick of the last read. Bevy alters a tick before it is old enough to wrap around,
/// which is the only way to notice a pause that long.
#[derive(Resource, Default)]
struct LastRead;

/// The world's change tick, extended to 64 bits.
#[derive(Default)]
pub(super) struct Clock {
    tick: Tick,
    now: u64,
    /// The chunks of a column in which any row has changed, and those rows.
    busy: Vec<u32>,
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
        const LANES: usize = u32::BITS as usize;
        let age = u32::try_from(self.now - then).ok().filter(|&age| age < MAX_CHANGE_AGE)?;
        let now = self.tick.get();
        let is_new = |tick: &Tick| now.wrapping_sub(tick.get()) < age;
        let (chunks, rest) = ticks.as_chunks::<LANES>();
        // Most columns have all changed, or not at all. Counting tells both sooner than listing does.
        let count = |chunk: &[Tick]| chunk.iter().map(|tick| u32::from(is_new(tick))).sum::<u32>();
        let mut total = 0;
        self.busy.clear();
        for (index, chunk) in chunks.iter().enumerate() {
            if let found @ 1.. = count(chunk) {
                total += found as usize;
                if total > ticks.len() / 3 {
                    return None;
                }
                self.busy.push(index as u32);
            }
        }
        self.changed.clear();
        for &index in &self.busy {
            let lanes = chunks[index as usize].iter().zip(0..);
            let mut mask =
                lanes.fold(0, |mask, (tick, lane)| mask | u32::from(is_new(tick)) << lane);
            while mask != 0 {
                self.changed.push(index * u32::BITS + mask.trailing_zeros());
                mask &= mask - 1;
            }
        }
        let rest = rest.iter().zip((chunks.len() * LANES) as u32..);
        self.changed.extend(rest.filter(|(tick, _)| is_new(tick)).map(|(_, position)| position));
        Some(&self.changed)
    }

    pub fn reserve(&mut self, entities: usize) {
        self.changed.clear();
        self.busy.clear();
        self.busy.reserve(entities / u32::BITS as usize);
        self.changed.reserve(entities / 3 + 2 * u32::BITS as usize);
    }

    pub fn bytes(&self) -> usize {
        (self.busy.capacity() + self.changed.capacity()) * size_of::<u32>()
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
