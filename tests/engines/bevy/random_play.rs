//! Seeded random play, checked against a snapshot of each frame.

use std::collections::BTreeMap;

use super::game::*;

/// Names an entity whatever its id.
#[derive(Component, Recordable, Clone, Copy)]
struct Serial(u32);

type Unit = (Option<Health>, Option<Team>, Option<Stunned>, Vec<u32>);

fn snapshot(game: &mut Game) -> BTreeMap<u32, Unit> {
    let units = game.all::<Serial>().into_iter();
    let serial = |unit| game.get::<Serial>(unit).unwrap().0;
    let state = |unit| {
        let children = game.children(unit).into_iter().map(serial).collect();
        (game.get(unit).copied(), game.get(unit).copied(), game.get(unit).copied(), children)
    };
    units.map(|unit| (serial(unit), state(unit))).collect()
}

fn act(game: &mut Game, rng: &mut fastrand::Rng) {
    let units = game.all::<Serial>();
    let (value, action) = (rng.u32(..), rng.u32(..13));
    let (Some(&unit), Some(&other), 3..) = (rng.choice(&units), rng.choice(&units), action) else {
        game.spawn((Serial(value), Health(0)));
        return;
    };
    let serial = |unit| game.get::<Serial>(unit).unwrap().0;
    // Parents have lower serials, so there is no cycle.
    let may_adopt = serial(other) < serial(unit);
    match action {
        3 => game.set(unit, Team(value)),
        4 => game.set(unit, Stunned(value)),
        5 => _ = game.world().entity_mut(unit).remove::<(Team, Stunned, ChildOf)>(),
        6 => game.despawn(unit),
        7 => _ = game.world().despawn(unit),
        8..=11 if may_adopt => _ = game.world().entity_mut(other).insert_child(0, unit),
        _ => game.world().get_mut::<Health>(unit).unwrap().0 = value,
    }
}

#[test]
fn every_seek_shows_the_frame_as_it_was() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let plugin = RewindPlugin::default();
        let mut game =
            Game::with(if seed % 2 == 0 { plugin } else { plugin.with_window(12).unwrap() });
        game.app.rewind_component::<Serial>();
        let mut frames = vec![BTreeMap::new(); game.run(1) as usize + 1];
        for _ in 0..15 {
            for _ in 0..10 {
                (0..4).for_each(|_| act(&mut game, &mut rng));
                game.run(1);
                frames.push(snapshot(&mut game));
            }
            for _ in 0..4 {
                let frame = rng.u64(game.playback().range().unwrap());
                game.seek(frame);
                assert_eq!(snapshot(&mut game), frames[frame as usize], "seed {seed}");
                act(&mut game, &mut rng);
            }
            game.resume();
            frames.truncate(game.playback().frame() as usize + 1);
            assert_eq!(Some(&snapshot(&mut game)), frames.last(), "seed {seed}");
        }
        assert_eq!(game.take::<PlaybackFailed>(), []);
    }
}
