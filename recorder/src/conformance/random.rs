//! Seeded random play.

use alloc::vec::Vec;

use super::failure::Rule;
use super::fixture::{Entity, Fixture};
use super::game::{Game, Outcome};
use super::snapshot::{Body, Flag, Name, Snapshot, Targets};
use crate::world::Adapter;

const MOST_ACTORS: usize = 24;

pub(super) struct Player<F: Fixture> {
    pub game: Game<F>,
    state: u64,
    /// Whether there are bystanders, immune entities and untracked components. They do not rewind,
    /// so with them neither handles nor the order need repeat.
    is_crowded: bool,
    has_immunity: bool,
}

pub(super) fn play<F: Fixture>(game: Game<F>, seed: u64, longest_run: u64) -> Outcome {
    let mut player = Player { has_immunity: seed % 2 == 1, ..Player::new(game, seed) };
    for _ in 0..6 {
        for _ in 0..=player.below(longest_run) {
            player.act_a_little()?;
            player.game.record()?;
        }
        for _ in 0..=player.below(10) {
            player.scrub()?;
        }
        player.resume()?;
    }
    Ok(())
}

/// Those who may become immune, or be recalled, hold no handles and are nobody's target, since either could dangle.
pub(super) const fn stands_alone(name: Name) -> bool {
    name.0.is_multiple_of(4)
}

impl<F: Fixture> Player<F> {
    /// One that makes nobody immune.
    pub const fn new(game: Game<F>, seed: u64) -> Self {
        Self { game, state: seed, is_crowded: seed % 2 == 1, has_immunity: false }
    }

    pub const fn below(&mut self, bound: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.state >> 32) * bound) >> 32
    }

    fn pick(&mut self, now: &Snapshot<Entity<F>>) -> Option<(Entity<F>, Name)> {
        let (&name, actor) = now.actors.iter().nth(self.below(now.actors.len() as u64) as usize)?;
        Some((actor.handle, name))
    }

    pub fn act_a_little(&mut self) -> Outcome {
        (0..self.below(4)).try_for_each(|_| self.act())
    }

    fn act(&mut self) -> Outcome {
        let now = self.game.snapshot();
        let (choice, seed) = (self.below(14), self.below(1 << 32) as u32);
        let targets = [self.pick(&now), self.pick(&now)].into_iter().flatten();
        let (picked, game) = (self.pick(&now), &mut self.game);
        match (choice, picked) {
            (0..=2, _) if now.actors.len() < MOST_ACTORS => {
                let (entity, name) = game.spawn();
                if self.is_crowded && name.0.is_multiple_of(3) {
                    game.add_sprite(entity, name);
                }
            }
            (3 | 4, Some((entity, name))) if game.would_return(name) => {
                for hunter in now.actors.values().filter(|actor| actor.targets.is_some()) {
                    let mut targets = F::get::<Targets<Entity<F>>>(&game.world, hunter.handle);
                    targets.iter_mut().for_each(|it| it.0.retain(|&target| target != entity));
                    F::set(&mut game.world, hunter.handle, targets);
                }
                if choice == 3 {
                    game.despawn(entity, name)?;
                } else {
                    game.despawn_directly(entity, name);
                }
            }
            (5, Some((entity, _))) => F::set(&mut game.world, entity, None::<Body>),
            (6, Some((entity, _))) => {
                F::set(&mut game.world, entity, seed.is_multiple_of(2).then_some(Flag));
            }
            (7 | 8, Some((entity, name))) if !stands_alone(name) => {
                let targets = targets.filter(|&(_, name)| !stands_alone(name));
                let targets = Targets(targets.map(|(target, _)| target).collect::<Vec<_>>());
                F::set(&mut game.world, entity, (!seed.is_multiple_of(4)).then_some(targets));
            }
            (7..=9, Some((entity, name))) if self.has_immunity && stands_alone(name) => {
                game.toggle_immunity(entity, name);
            }
            (10, _) if self.is_crowded => match seed % 5 {
                kind @ (0 | 1) => _ = game.spawn_bystander(kind == 1),
                _ => game.despawn_bystander(),
            },
            (_, Some((entity, _))) => game.set_body(entity, seed),
            (_, None) => {}
        }
        Ok(())
    }

    pub fn scrub(&mut self) -> Outcome {
        let (first, last) = self.game.playback.range().map_or((0, 0), |it| it.into_inner());
        if self.below(3) == 0 {
            self.act_a_little()?;
        }
        if self.below(2) == 0 {
            let frame = first + self.below(last - first + 1);
            self.game.seek(frame)
        } else {
            let speed = self.below(7) as i32 - 3;
            let frame = self.game.playback.frame().saturating_add_signed(speed.into());
            self.game.step(speed, frame.clamp(first, last))
        }
    }

    pub fn resume(&mut self) -> Outcome {
        self.act_a_little()?;
        self.game.resume()?;
        let (now, game) = (self.game.snapshot(), &self.game);
        let Some(then) = game.frames.last().filter(|_| !self.is_crowded) else { return Ok(()) };
        if F::Adapter::ARRANGES {
            game.expect(Rule::Order, "the query order", &now.order, &then.order)?;
        }
        if F::REPEATS_HANDLES {
            let [found, expected] = [&now, then]
                .map(|it| it.actors.values().map(|actor| actor.handle).collect::<Vec<_>>());
            game.expect(Rule::Handles, "the handles", found, expected)?;
        }
        Ok(())
    }
}
