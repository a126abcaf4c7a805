//! Frames that do not fit the budget, and crowds whose memory it gets back.

use hecs::Entity;
use recorder::Error;

use super::cast::{Motor, Pack, look_at};
use super::{Game, LARGE_BUDGET};

impl Game {
    /// Spawns one that is too large, and then a crowd.
    fn spawn_too_much(&mut self) -> (Entity, Vec<Entity>) {
        let (name, title) = (self.new_name(), "x".repeat(LARGE_BUDGET));
        let giant = self.world.spawn((name, Pack { title, ..Pack::default() }));
        let crowd = (0..[0, 3, 40, 300][self.rng.usize(..4)]).map(|_| {
            let name = self.new_name();
            match self.rng.u8(..3) {
                0 => self.world.spawn((name,)),
                1 => self.world.spawn((name, Pack::default())),
                _ => self.world.spawn((name, Motor { speed: 0 })),
            }
        });
        (giant, crowd.collect())
    }

    /// A few of the crowd may stay.
    fn dismiss(&mut self, (giant, mut crowd): (Entity, Vec<Entity>)) {
        self.rng.shuffle(&mut crowd);
        for entity in crowd.into_iter().skip(self.rng.usize(..3)).chain([giant]) {
            self.playback.recorder_mut().0.despawn(&mut self.world, entity).unwrap();
        }
    }

    /// Has an update refused, which must lose nothing of what the game has asked of it.
    pub fn overflow(&mut self) {
        let spawned = self.spawn_too_much();
        for _ in 0..self.rng.u8(1..3) {
            assert!(matches!(call!(self.update()), Err(Error::BudgetTooSmall { .. })));
            assert_eq!(self.playback.range(), self.model.range());
        }
        if self.rng.bool() { self.dismiss(spawned) } else { self.scrub() }
    }

    /// Records a crowd, and goes back to before it, so that its memory can be freed.
    pub fn rewind_a_crowd(&mut self) {
        let (before, (giant, _)) = (self.playback.frame(), self.spawn_too_much());
        self.playback.recorder_mut().0.despawn(&mut self.world, giant).unwrap();
        (0..self.rng.u8(1..3)).for_each(|_| self.record());
        if self.model.line.frames.contains_key(&before) {
            self.travel(|game| call!(game.seek(before)));
            self.resume();
        }
    }

    /// Has a commit refused, which must leave every frame and branch.
    pub fn overflow_commit(&mut self) {
        if self.playback.frame() == self.model.line.last() {
            return;
        }
        let spawned = self.spawn_too_much();
        let before = (self.playback.status().clone(), self.playback.branch());
        let committed = call!(self.commit_with(|_, playback| playback.emit(0_u32)));
        assert!(matches!(committed, Err(Error::BudgetTooSmall { .. })));
        assert_eq!((self.playback.status().clone(), self.playback.branch()), before);
        self.dismiss(spawned);
        self.check_line();
    }
}
