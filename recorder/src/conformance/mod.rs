//! A test suite for [`Adapter`](crate::world::Adapter)s: implement [`Fixture`], and call [`check`]
//! and [`check_timelines`] from a test.

mod failure;
mod fixture;
mod game;
mod random;
mod scenarios;
mod snapshot;
mod timelines;

use alloc::format;
use core::ops::Range;

pub use failure::{Failure, Rule};
pub use fixture::Fixture;
use game::{Game, History};
use random::Player;

/// Checks the rules of time on the fixture's world, in scripted scenes and then in seeded random
/// play against full snapshots. Every run does the same.
///
/// ```
/// use hecs::{Entity, World};
/// use recorder::conformance::{self, Fixture};
/// use recorder::hecs::{HecsAdapter, Immune, WorldRecorder};
/// use recorder::Recordable;
///
/// struct Hecs;
///
/// impl Fixture for Hecs {
///     type Adapter = HecsAdapter;
///
///     fn create() -> (World, WorldRecorder) {
///         (World::new(), WorldRecorder::new())
///     }
///     fn track<T: Recordable + Clone>(_: &mut World, recorder: &mut WorldRecorder) {
///         recorder.start_tracking::<T>();
///     }
///     fn entities(world: &mut World) -> Vec<Entity> {
///         world.query_mut::<Entity>().into_iter().collect()
///     }
///     fn spawn(world: &mut World) -> Entity {
///         world.spawn(())
///     }
///     fn despawn(world: &mut World, entity: Entity) {
///         world.despawn(entity).unwrap();
///     }
///     fn get<T: Recordable + Clone>(world: &World, entity: Entity) -> Option<T> {
///         world.get::<&T>(entity).ok().map(|it| T::clone(&it))
///     }
///     fn set<T: Recordable + Clone>(world: &mut World, entity: Entity, value: Option<T>) {
///         match value {
///             Some(value) => world.insert_one(entity, value).unwrap(),
///             None => drop(world.remove_one::<T>(entity)),
///         }
///     }
///     fn set_immune(world: &mut World, entity: Entity, is_immune: bool) {
///         match is_immune {
///             true => world.insert_one(entity, Immune).unwrap(),
///             false => drop(world.remove_one::<Immune>(entity)),
///         }
///     }
/// }
///
/// assert_eq!(conformance::check::<Hecs>(), Ok(()));
/// assert_eq!(conformance::check_timelines::<Hecs>(), Ok(()));
/// ```
///
/// # Errors
/// The first rule that is broken. A panic in the adapter or the fixture is not caught.
pub fn check<F: Fixture>() -> Result<(), Failure> {
    for history in [History::Ring, History::PackedWindow] {
        for (name, scenario) in scenarios::all::<F>() {
            Game::new(format!("{name} ({history:?})"), history).and_then(scenario)?;
        }
    }
    // The long runs are to fill several packed blocks.
    let runs = [
        (History::Ring, 0..12, 50),
        (History::PackedWindow, 12..24, 50),
        (History::Unbounded, 24..36, 20),
        (History::Unbounded, 36..38, 300),
    ];
    play_all::<F>("random play", runs, random::play)
}

/// Checks the same rules through branches, commits, rollbacks and recalls, and in the second world of a
/// [`View`](crate::world::View), against a tree of full snapshots. See [`check`] for an example.
///
/// # Errors
/// As for `check`.
pub fn check_timelines<F: Fixture<Adapter: Default>>() -> Result<(), Failure> {
    let runs = [
        (History::Ring, 0..8, 12),
        (History::PackedWindow, 8..16, 12),
        (History::Unbounded, 16..24, 12),
        (History::Unbounded, 24..26, 150),
    ];
    play_all::<F>("timelines", runs, |game, seed, longest_run| {
        timelines::play(Player::new(game, seed), longest_run)
    })?;
    let game = Game::<F>::new("a view of crowds".into(), History::Unbounded)?;
    timelines::view_crowds(Player::new(game, 0))
}

/// Plays a new game for each seed. A run also has a kind of history, and the most frames to record in one go.
fn play_all<F: Fixture>(
    name: &str,
    runs: [(History, Range<u64>, u64); 4],
    play: impl Fn(Game<F>, u64, u64) -> Result<(), Failure>,
) -> Result<(), Failure> {
    for (history, seeds, longest_run) in runs {
        for seed in seeds {
            play(
                Game::new(format!("{name}, seed {seed} ({history:?})"), history)?,
                seed,
                longest_run,
            )?;
        }
    }
    Ok(())
}
