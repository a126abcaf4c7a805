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

#[test]
fn crowds_that_move_between_tables_are_restored_and_blended_in_every_frame() {
    struct Tag<const N: u8>;

    let plain = || WorldRecorder::new().track::<Spot>();
    let games = [games(80, plain), games(80, || plain().with_marked_changes::<Spot>())];
    for (seed, mut game) in (0..).zip(games.into_iter().flatten()) {
        let mut rng = Rng::with_seed(seed);
        let crowd: Vec<_> = game.world.spawn_batch((0..1_500).map(|_| (Spot([0.0; 3]),))).collect();
        let mut frames: Vec<Vec<Spot>> = Vec::new();
        for round in 0..150 {
            for &entity in &crowd {
                match rng.u8(..60) {
                    0 => game.set(entity, Tag::<0>),
                    1 => game.set(entity, Tag::<1>),
                    2 => _ = game.world.remove::<(Tag<0>, Tag<1>)>(entity),
                    3..20 => game.set(entity, Spot([f32::from(rng.u8(..)); 3])),
                    _ => continue,
                }
                game.playback.recorder_mut().mark_changed(entity);
            }
            game.update();
            frames.push(crowd.iter().map(|&it| game.get(it)).collect());
            if round % 10 == 9 {
                let frame = frames.len() - rng.usize(2..8);
                game.seek(frame as u64);
                game.playback.set_speed(0.5).unwrap();
                game.update();
                for (at, &entity) in crowd.iter().enumerate() {
                    let x = frames[frame][at].0[0].midpoint(frames[frame + 1][at].0[0]);
                    assert_eq!(game.get::<Spot>(entity), Spot([x; 3]), "{seed}, {round}");
                }
                game.seek(frame as u64);
                assert!(crowd.iter().map(|&it| game.get::<Spot>(it)).eq(frames[frame].clone()));
                game.playback.resume(&mut game.world).unwrap();
                frames.truncate(frame + 1);
            }
        }
    }
}
