//! A second world with a playhead of its own.

use hecs::{Entity, World};
use recorder::hecs::View;
use recorder::{Error, PlaybackController, Recordable};

use super::game::*;

fn show(game: &mut Game, view: &mut View, world: &mut World, position: f64) -> Vec<f32> {
    game.playback.recorder_mut().show(view, world, position).unwrap();
    let mut all: Vec<_> = world.query_mut::<&X>().into_iter().map(|x| x.0).collect();
    all.sort_by(f32::total_cmp);
    all
}

#[test]
fn a_view_shows_the_dead_and_leaves_the_game_as_it_would_be_without_it() {
    for (mut game, mut twin) in games(30, tracking_x).into_iter().zip(games(30, tracking_x)) {
        let [victim, _] = [&mut game, &mut twin].map(|game| {
            let victim = game.walker(0..10);
            game.world.despawn(victim).unwrap();
            victim
        });
        let (mut view, mut replay) = (View::new(), World::new());
        for tick in 0..12 {
            let born = [&mut game, &mut twin].map(|game| game.walker([100]));
            assert_eq!((born[0], game.playback.checksum()), (born[1], twin.playback.checksum()));
            let position = 0.75 * f64::from(tick);
            assert_eq!(show(&mut game, &mut view, &mut replay, position), [position as f32]);
            let (recorder, bare) = (game.playback.recorder(), view.take_bare().collect::<Vec<_>>());
            let double = recorder.double_of(&view, victim).unwrap();
            assert_eq!(
                (bare.len(), recorder.original_of(&view, double)),
                ((tick == 0).into(), None)
            );
        }
        assert_eq!(show(&mut game, &mut view, &mut replay, 11.0), [100.0; 2]);
        assert_eq!(game.playback.recorder().double_of(&view, victim), None);
    }
}

#[test]
fn two_views_follow_a_long_packed_history_as_it_grows() {
    let mut game = Game { world: World::new(), playback: PlaybackController::new(tracking_x()) };
    let (runner, mut rng) = (game.walker([0]), fastrand::Rng::with_seed(1));
    let mut views = [(); 2].map(|()| (View::new(), World::new()));
    for frame in (1..6_000).step_by(7) {
        game.walk(runner, frame..frame + 7);
        let [near, far] = [frame, rng.u16(..frame + 7)];
        for ((view, world), shown) in views.iter_mut().zip([near, far]) {
            assert_eq!(show(&mut game, view, world, shown.into()), [f32::from(shown)]);
        }
    }
}

#[test]
fn a_double_gets_types_from_both_words_of_presence() {
    macro_rules! tracking_arrays {
        ($($len:literal)*) => { tracking_x()$(.track::<[u8; $len]>())* };
    }
    let recorder = tracking_arrays!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33
    );
    let mut game = Game { world: World::new(), playback: PlaybackController::new(recorder) };
    game.world.spawn((X(1.0), [2_u8; 31], [3_u8; 33]));
    game.playback.update(&mut game.world).unwrap();

    let (mut view, mut replay) = (View::new(), World::new());
    assert_eq!(show(&mut game, &mut view, &mut replay, 0.0), [1.0]);
    let double = replay.entity(view.take_bare().next().unwrap()).unwrap();
    assert_eq!(double.len(), 3);
    assert_eq!(*double.get::<&[u8; 31]>().unwrap(), [2; 31]);
    assert_eq!(*double.get::<&[u8; 33]>().unwrap(), [3; 33]);
}

#[test]
fn each_of_a_crowd_of_doubles_gets_its_own_values_and_handles_and_its_hook_once() {
    #[derive(Recordable, Clone, PartialEq, Debug)]
    #[record(on_pause = |it: &mut Self| it.pauses += 1)]
    struct Soldier {
        leader: Entity,
        diary: Vec<u32>,
        #[record(skip)]
        number: u32,
        #[record(skip, default)]
        pauses: u8,
    }
    #[derive(Recordable)]
    struct Veteran;

    for mut game in games(30, || tracking_x().track::<Soldier>().track::<Veteran>()) {
        let mut army = vec![game.world.spawn((X(0.0),))];
        for number in 1..1_000 {
            let (leader, diary) = (army[number as usize / 2], vec![number; 100]);
            army.push(game.world.spawn((X(0.0), Soldier { leader, diary, number, pauses: 0 })));
        }
        army.iter().step_by(3).for_each(|&it| game.set(it, Veteran));
        for frame in 0..12 {
            for (x, soldier) in game.world.query_mut::<(&mut X, &mut Soldier)>() {
                x.0 = (soldier.number + frame) as f32;
                soldier.diary.push(frame);
            }
            game.update();
        }

        // The game's own entities there have the handles of the first few.
        let (mut view, mut replay) = (View::new(), World::from_iter([(); 10]));
        for position in [2.5, 3.0] {
            show(&mut game, &mut view, &mut replay, position);
            let double = |it| game.playback.recorder().double_of(&view, it).unwrap();
            for number in 1..1_000 {
                let diary = [number; 100].into_iter().chain(0..=position as u32).collect();
                let leader = double(army[number as usize / 2]);
                let found = replay.entity(double(army[number as usize])).unwrap();
                let soldier = Soldier { leader, diary, number, pauses: 1 };
                assert_eq!(*found.get::<&Soldier>().unwrap(), soldier);
                assert_eq!(*found.get::<&X>().unwrap(), X(number as f32 + position as f32));
                assert_eq!(found.has::<Veteran>(), number % 3 == 0);
            }
        }
        assert_eq!((replay.len(), view.take_bare().count()), (1_010, 1_000));
    }
}

#[test]
fn misuse_is_a_typed_error_that_changes_nothing() {
    let [mut game, mut other] = games(5, tracking_x);
    let (mut view, mut replay) = (View::new(), World::new());
    assert_eq!(
        game.playback.recorder_mut().show(&mut view, &mut replay, 0.0),
        Err(Error::NothingRecorded)
    );
    let [runner, _] = [&mut game, &mut other].map(|game| game.walker(0..10));
    show(&mut game, &mut view, &mut replay, 6.0);

    let mut refusal = |game: &mut Game, at| {
        game.playback.recorder_mut().show(&mut view, &mut replay, at).unwrap_err()
    };
    assert_eq!(refusal(&mut game, 4.5), Error::OutOfRange { frame: 4, range: 5..=9 });
    assert_eq!(refusal(&mut game, 9.5), Error::OutOfRange { frame: 10, range: 5..=9 });
    for position in [f64::NAN, f64::INFINITY, -1.0] {
        assert!(matches!(refusal(&mut game, position), Error::InvalidPosition(_)));
    }
    assert_eq!(refusal(&mut other, 7.0), Error::WrongWorld);
    for view in [&mut view, &mut View::new()] {
        assert_eq!(
            game.playback.recorder_mut().show(view, &mut game.world, 7.0),
            Err(Error::WrongWorld)
        );
    }
    assert_eq!((game.world.len(), game.x(runner)), (1, 9.0));
    assert_eq!(other.playback.recorder().double_of(&view, runner), None);
    assert_eq!(
        (view.position(), replay.query_mut::<&X>().into_iter().next()),
        (Some(6.0), Some(&X(6.0)))
    );
}

#[test]
fn a_view_from_before_a_type_was_tracked_finds_what_a_rollback_has_made_of_it() {
    for mut game in games(30, tracking_x) {
        let rock = game.walker(0..5);
        game.playback.recorder_mut().start_tracking::<u32>();
        for number in 5..12_u32 {
            game.set(rock, number);
            game.update();
        }
        let (mut view, mut replay) = (View::new(), World::new());
        show(&mut game, &mut view, &mut replay, 2.0);
        let rolled_back = game.playback.roll_back(&mut game.world, 7, |world, _, frame| {
            world.insert_one(rock, 100 * frame as u32).unwrap();
        });
        rolled_back.unwrap();
        for (position, expected) in [(6.0, 6), (9.0, 900)] {
            show(&mut game, &mut view, &mut replay, position);
            assert!(replay.query_mut::<&u32>().into_iter().eq([&expected]));
        }
    }
}
