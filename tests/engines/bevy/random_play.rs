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
    for seed in 0..36 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let plugin = RewindPlugin::default();
        let plugin = if seed % 3 == 0 { plugin } else { plugin.with_branches() };
        let plugin = if seed % 5 < 3 { plugin } else { plugin.with_despawn_copies() };
        let mut lines = BTreeMap::new();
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
            lines.insert(game.playback().branch().unwrap(), frames.clone());
            for _ in 0..4 {
                let branches: Vec<_> =
                    game.playback().branches().map(|it| (it.id, it.last)).collect();
                let (branch, last) = rng.choice(branches).unwrap();
                let frame = rng.u64(*game.playback().range().unwrap().start()..=last);
                if Ok(branch) == game.playback().branch() {
                    game.seek(frame);
                } else {
                    game.control(|it, commands| it.switch(commands, branch, frame)).unwrap();
                    frames.clone_from(&lines[&branch]);
                }
                assert_eq!(snapshot(&mut game), frames[frame as usize], "seed {seed}");
                act(&mut game, &mut rng);
            }
            game.resume();
            frames.truncate(game.playback().frame() as usize + 1);
            assert_eq!(Some(&snapshot(&mut game)), frames.last(), "seed {seed}");
            let others =
                game.playback().branches().filter(|it| Ok(it.id) != game.playback().branch());
            let doomed = others.map(|it| it.id).nth(rng.usize(..6));
            if let Some(branch) = doomed {
                game.control(|it, commands| it.drop_branch(commands, branch)).unwrap();
            }
        }
        assert_eq!(game.take::<PlaybackFailed>(), []);
    }
}
