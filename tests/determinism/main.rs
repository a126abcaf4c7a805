//! The determinism check: what it catches, and that it leaves the game as it found it.

#[path = "../world/game.rs"]
mod game;
mod renamed;
mod report;

use game::{Game, X, games, tracking_x};
use hecs::{Entity, World};
use recorder::components::RigidBody2;
use recorder::hecs::WorldRecorder;
use recorder::world::Play;
use recorder::{Divergence, Error, PlaybackController, Recordable, Recorder};

type Step<'a> = &'a dyn Fn(&mut World, &mut WorldRecorder, u64);

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Bullet {
    position: [f32; 2],
    after: Option<Entity>,
}

/// Not tracked.
struct Sprite(u64);

fn run(game: &mut Game, frames: u64, step: Step<'_>) {
    for _ in 0..frames {
        let frame = game.playback.range().map_or(0, |range| range.end() + 1);
        step(&mut game.world, game.playback.recorder_mut(), frame);
        game.update();
    }
}

fn check(game: &mut Game, frames: u64, step: Step<'_>) -> Result<Option<Divergence>, Error> {
    game.playback.check_determinism(&mut game.world, frames, |world, it, at| {
        step(world, it.recorder_mut(), at)
    })
}

fn idle(_: &mut World, _: &mut WorldRecorder, _: u64) {}

/// Spawns, despawns in every way, and depends on the query order.
fn shoot(world: &mut World, recorder: &mut WorldRecorder, frame: u64) {
    let mut spent = Vec::new();
    for (rank, (entity, bullet)) in
        world.query_mut::<(Entity, &mut Bullet)>().into_iter().enumerate()
    {
        bullet.position[1] += 1.0 + rank as f32 / 4.0;
        spent.extend((bullet.position[1] > 9.0).then_some(entity));
    }
    for entity in spent {
        match (world.satisfies::<&Sprite>(entity), frame % 2) {
            (false, _) => world.despawn(entity).unwrap(),
            (true, 0) => recorder.despawn(world, entity).unwrap(),
            (true, _) => recorder.despawn_later(entity),
        }
    }
    let (position, body) =
        ([frame as f32, 0.0], RigidBody2 { angular_velocity: 1.0, ..RigidBody2::default() });
    let first = world.spawn((Bullet { position, after: None }, body, Sprite(frame)));
    if frame.is_multiple_of(3) {
        world.spawn((Bullet { position, after: Some(first) },));
    }
}

fn shooters() -> [Game; 2] {
    games(40, || tracking_x().track::<Bullet>().track::<RigidBody2>())
}

/// Everything about the game, in query order.
fn describe(game: &mut Game) -> String {
    let query =
        game.world.query_mut::<(Entity, Option<&Bullet>, Option<&RigidBody2>, Option<&Sprite>)>();
    let entities: Vec<_> =
        query.into_iter().map(|(e, b, r, s)| (e, b, r, s.map(|s| s.0))).collect();
    format!("{entities:?} {:?}", game.playback)
}

#[test]
fn a_sound_game_passes_and_goes_on_as_if_it_had_not_been_checked() {
    for (mut checked, mut twin) in shooters().into_iter().zip(shooters()) {
        for frames in [1, 5, 17, 39, 39] {
            [&mut checked, &mut twin].into_iter().for_each(|game| run(game, 23, &shoot));
            assert_eq!(check(&mut checked, frames, &shoot), Ok(None));
            assert_eq!(describe(&mut checked), describe(&mut twin));
        }
    }
}

#[test]
fn a_check_while_paused_keeps_the_playhead_the_speed_and_the_future() {
    for mut game in shooters() {
        run(&mut game, 30, &shoot);
        game.playback.emit(7_u8).unwrap();
        run(&mut game, 5, &shoot);
        let newest = describe(&mut game);
        game.step(-2.5);
        let sorted = |game: &mut Game| {
            let query = game.world.query_mut::<(Entity, &Bullet, Option<&RigidBody2>)>();
            let mut all: Vec<_> = query.into_iter().map(|it| format!("{it:?}")).collect();
            all.sort();
            (all, format!("{:?}", game.playback))
        };
        let before = sorted(&mut game);
        assert_eq!(check(&mut game, 20, &shoot), Ok(None));
        assert_eq!(sorted(&mut game), before);
        assert_eq!(game.playback.take_crossed::<u8>().count(), 0);
        game.seek(34);
        game.resume();
        assert_eq!(describe(&mut game), newest);
    }
}

#[test]
fn a_spawn_or_despawn_that_differs_is_reported_and_undone() {
    let extra: Step<'_> = &|world, recorder, frame| {
        shoot(world, recorder, frame);
        (frame == 24).then(|| world.spawn((X(0.0),)));
    };
    let missing: Step<'_> = &|world, recorder, frame| {
        shoot(world, recorder, frame);
        let victim = world.query_mut::<Entity>().into_iter().next().filter(|_| frame == 24);
        victim.into_iter().for_each(|victim| recorder.despawn_later(victim));
    };
    for mut game in shooters() {
        run(&mut game, 30, &shoot);
        let before = describe(&mut game);
        for (step, values) in [(extra, ("absent", "present")), (missing, ("present", "absent"))] {
            let found = check(&mut game, 15, step).unwrap().unwrap();
            assert_eq!((found.frame, (&*found.recorded, &*found.repeated)), (24, values));
            assert_eq!(describe(&mut game), before);
        }
    }
}

#[test]
fn an_untracked_component_is_caught_at_the_first_field_that_it_affects() {
    struct Fuse(u8);
    let burn: Step<'_> = &|world, _, _| {
        for (bullet, Fuse(left)) in world.query_mut::<(&mut Bullet, &mut Fuse)>() {
            *left = left.saturating_sub(1);
            bullet.position[1] += if *left == 0 { 2.5 } else { 0.0 };
        }
    };
    for mut game in shooters() {
        let bullet = Bullet { position: [0.0; 2], after: None };
        let [_, rocket] = [game.world.spawn((bullet,)), game.world.spawn((bullet, Fuse(8)))];
        run(&mut game, 10, burn);
        let found = check(&mut game, 5, burn).unwrap().unwrap();
        let place = format!("frame 5, entity {rocket:?}, determinism::Bullet, field position[1]");
        assert_eq!(found.to_string(), format!("{place}: recorded 0.0, repeated 2.5"));
    }
}

#[test]
fn a_random_generator_is_caught_until_it_is_tracked() -> Result<(), Error> {
    fn roll(total: &mut u32, seed: &mut u64) {
        let mut rng = fastrand::Rng::with_seed(*seed);
        *total += rng.u32(..1000);
        *seed = rng.get_seed();
    }
    let (mut total, mut seed) = (0, 1);
    let mut sound = PlaybackController::new((Recorder::new(), Recorder::new()));
    let mut forgetful = PlaybackController::new(Recorder::new());
    for _ in 0..20 {
        roll(&mut total, &mut seed);
        sound.update((&mut total, &mut seed))?;
        forgetful.update(&mut total)?;
    }
    let found = sound.check_determinism((&mut total, &mut seed), 9, |it, _, _| roll(it.0, it.1))?;
    assert_eq!(found, None);
    let found = forgetful.check_determinism(&mut total, 9, |total, _, _| roll(total, &mut seed))?;
    assert_eq!(found.map(|it| (it.frame, it.component, it.entity)), Some((11, "u32", None)));
    Ok(())
}

#[test]
fn a_bad_span_or_an_unrecorded_change_is_refused_and_changes_nothing() {
    let [mut game, _] = games(5, tracking_x);
    assert_eq!(check(&mut game, 1, &idle), Err(Error::NothingRecorded));
    let walker = game.walker(0..10);
    assert_eq!(check(&mut game, 0, &idle), Err(Error::EmptySpan));
    assert_eq!(check(&mut game, 5, &idle), Err(Error::HistoryTooShort { frames: 5, available: 4 }));
    game.set(walker, X(50.0));
    assert_eq!(check(&mut game, 2, &idle), Err(Error::UnrecordedChanges));
    assert_eq!((game.x(walker), game.playback.is_playback()), (50.0, false));
}

#[test]
fn a_despawn_or_teleport_that_waits_for_the_update_is_an_unrecorded_change() {
    let [mut game, _] = games(5, tracking_x);
    let walker = game.walker([0; 3]);
    game.playback.recorder_mut().mark_teleport(&game.world, walker).unwrap();
    assert_eq!(check(&mut game, 2, &idle), Err(Error::UnrecordedChanges));
    game.update();
    game.playback.recorder_mut().despawn_later(walker);
    assert_eq!(check(&mut game, 2, &idle), Err(Error::UnrecordedChanges));
    assert!(game.world.contains(walker));
    game.update();
    assert!(!game.world.contains(walker));
}

#[test]
fn a_clip_that_is_about_to_start_sits_the_check_out() {
    let [mut game, _] = games(20, tracking_x);
    let actor = game.walker([1, 2, 3, 3, 3, 3]);
    let clip = game.playback.recorder().clip(&[actor], ..).unwrap();
    game.playback.recorder_mut().play_clip(&mut game.world, &clip, &[actor], Play::once()).unwrap();
    assert_eq!(check(&mut game, 3, &idle), Ok(None));
    game.update();
    assert_eq!(game.x(actor), 1.0);
}

#[test]
fn a_ghost_that_the_step_spawns_repeats() {
    for mut game in games(20, tracking_x) {
        let actor = game.walker([0, 1, 2, 3, 3, 3]);
        let clip = game.playback.recorder().clip(&[actor], ..4).unwrap();
        let summon: Step<'_> = &|world, recorder, frame| {
            if frame == 6 {
                let ghost = world.spawn((Sprite(0),));
                recorder.play_clip(world, &clip, &[ghost], Play::looped()).unwrap();
            }
        };
        run(&mut game, 6, summon);
        assert_eq!(check(&mut game, 8, summon), Ok(None));
        game.update();
        let ghosts = game.world.query_mut::<&X>().with::<&Sprite>();
        assert!(ghosts.into_iter().eq([&X(2.0)]));
        assert_eq!(game.world.len(), 2);
    }
}

#[test]
fn the_games_own_step_can_emit_but_not_move_time() -> Result<(), Error> {
    fn step(count: &mut u64, playback: &mut PlaybackController<Recorder<u64>>) {
        assert!(!playback.is_playback());
        *count += playback.frame();
        playback.emit(*count).unwrap();
        playback.bookmark("latest").unwrap();
    }
    let (mut playback, mut count) = (PlaybackController::new(Recorder::new()), 0);
    playback.update(&mut count)?;
    for _ in 0..10 {
        step(&mut count, &mut playback);
        playback.update(&mut count)?;
    }
    playback.seek(&mut count, 8)?;

    let found = playback.check_determinism(&mut count, 5, |count, playback, _| {
        step(count, playback);
        assert_eq!(playback.update(count), Err(Error::Repeating));
        assert_eq!(playback.seek(count, 0), Err(Error::Repeating));
        playback.clear();
    })?;
    assert_eq!(found, None);
    assert_eq!((playback.is_playback(), playback.frame(), count), (true, 8, 28));
    assert_eq!(playback.events::<u64>().count(), 10);
    assert!(playback.bookmarks().eq([("latest", 9)]));
    Ok(())
}
