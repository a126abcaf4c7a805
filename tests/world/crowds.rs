//! Tables of thousands, which are written in other ways where all, some or none of their values change.

use fastrand::Rng;
use hecs::Entity;
use recorder::Recordable;
use recorder::hecs::{Immune, WorldRecorder};

use crate::game::{Game, games};

const FRAMES: usize = 12;

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Spot([f32; 3]);

/// Records bands of entities that move to different degrees. Returns, by frame, the spot of each
/// that was in time.
fn play(game: &mut Game, crowd: &[Entity], rng: &mut Rng) -> Vec<Vec<Option<Spot>>> {
    let frame = |_| {
        let (mut one_in, lanes, has_immune) = (1, rng.usize(1..=3), rng.bool());
        let step = |&entity: &Entity| {
            if rng.u16(..700) == 0 {
                one_in = rng.choice([1, 1, 3, 50, u16::MAX]).unwrap();
            }
            let mut spot = game.get::<Spot>(entity);
            if rng.u16(..one_in) == 0 {
                spot.0[..lanes].fill_with(|| rng.f32());
                game.set(entity, spot);
                game.playback.recorder_mut().mark_changed(entity);
            }
            let is_immune = has_immune && rng.u16(..1_000) == 0;
            is_immune.then(|| game.set(entity, Immune));
            (!is_immune).then_some(spot)
        };
        let spots = crowd.iter().map(step).collect();
        game.update();
        crowd.iter().for_each(|&entity| _ = game.world.remove_one::<Immune>(entity));
        spots
    };
    let frames = (0..FRAMES).map(frame).collect();
    game.update();
    frames
}

#[test]
fn a_seek_writes_all_that_changed_and_passes_over_those_who_were_immune() {
    let plain = || WorldRecorder::new().track::<Spot>();
    let games = [games(20, plain), games(20, || plain().with_marked_changes::<Spot>())];
    for (seed, mut game) in (0..).zip(games.into_iter().flatten()) {
        let mut rng = Rng::with_seed(seed);
        let crowd: Vec<_> = game.world.spawn_batch((0..4_000).map(|_| (Spot([0.0; 3]),))).collect();
        game.update();
        let frames = play(&mut game, &crowd, &mut rng);

        let mut expected: Vec<Spot> = crowd.iter().map(|&it| game.get(it)).collect();
        let jumps = std::iter::repeat_with(|| rng.usize(..FRAMES)).take(FRAMES);
        for frame in (0..FRAMES).rev().chain(jumps) {
            game.seek(1 + frame as u64);
            for ((&entity, expected), recorded) in
                crowd.iter().zip(&mut expected).zip(&frames[frame])
            {
                *expected = recorded.unwrap_or(*expected);
                assert_eq!(game.get::<Spot>(entity), *expected, "seed {seed}, frame {frame}");
            }
        }
    }
}
