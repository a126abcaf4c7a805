//! Some entities go through their past while the world records on.

use hecs::Entity;
use recorder::hecs::Immune;
use recorder::{Error, Recordable};

use super::game::*;

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Owner(Entity);

impl Game {
    /// Records some frames in which the game moves everything on, and returns where `entity` is in each.
    fn follow(&mut self, entity: Entity, frames: usize) -> Vec<f32> {
        let frame = |_| {
            self.world.query_mut::<&mut X>().into_iter().for_each(|x| x.0 += 100.0);
            self.update();
            self.x(entity)
        };
        (0..frames).map(frame).collect()
    }
}

#[test]
fn a_recall_runs_at_any_speed_and_lets_go_at_its_end() {
    for (speed, expected) in [
        (-1.0, [5.0, 4.0, 3.0, 2.0, 102.0]),
        (-1.5, [4.5, 3.0, 2.0, 102.0, 202.0]),
        (0.0, [6.0; 5]),
        (0.25, [2.0, 2.25, 2.5, 2.75, 3.0]),
    ] {
        for mut game in games(20, tracking_x) {
            let rock = game.walker(0..10);
            game.playback.recorder_mut().recall(&[rock], 2..=6, speed).unwrap();
            assert_eq!(game.follow(rock, 5), expected, "at speed {speed}");
        }
    }
}

#[test]
fn a_forward_recall_that_is_steered_at_once_still_starts_on_its_first_frame() {
    for mut game in games(20, tracking_x) {
        let rock = game.walker(0..10);
        game.playback.recorder_mut().recall(&[rock], 2..=6, 0.25).unwrap();
        for speed in [2, 0, 1] {
            game.playback.recorder_mut().set_recall_speed(rock, speed).unwrap();
        }
        assert_eq!(game.follow(rock, 3), [2.0, 3.0, 4.0]);
    }
}

#[test]
fn the_dead_of_a_group_come_back_whole_and_the_newborn_go() {
    for mut game in games(8, || tracking_x().track::<Owner>()) {
        let vase = game.walker(0..4);
        game.set(vase, "untracked");
        let [lid, collector] = [(); 2].map(|()| game.world.spawn((Owner(vase),)));
        game.walk(vase, [4]);
        for gone in [lid, vase] {
            game.playback.recorder_mut().despawn(&mut game.world, gone).unwrap();
        }
        let shard = game.walker(50..53);
        // These take the places of the dead, and the window passes their deaths.
        let strangers = [(); 2].map(|()| game.world.spawn((X(-1.0),)));
        game.playback.recorder_mut().recall(&[vase, lid, shard], 4.., -0.125).unwrap();
        (0..30).for_each(|_| game.update());

        let recorder = game.playback.recorder();
        let [vase, lid] = [vase, lid].map(|it| recorder.current_handle(it).unwrap());
        assert_eq!(game.get::<Owner>(collector), Owner(vase));
        assert_eq!((game.x(vase), game.get(vase), game.get(lid)), (4.0, "untracked", Owner(vase)));
        assert_eq!(
            (recorder.current_handle(shard), strangers.map(|it| game.x(it))),
            (None, [-1.0; 2])
        );
    }
}

#[test]
fn a_rewind_undoes_a_recall_and_a_resume_from_within_it_goes_on() {
    for mut game in games(50, tracking_x) {
        let rock = game.walker(0..10);
        game.playback.recorder_mut().recall(&[rock], .., -1).unwrap();
        game.follow(rock, 2);
        game.playback.recorder_mut().set_recall_speed(rock, -2).unwrap();
        assert_eq!(game.follow(rock, 2), [5.0, 3.0]);
        game.playback.recorder_mut().end_recall(rock).unwrap();
        assert_eq!(game.follow(rock, 1), [103.0]);

        for (frame, is_recalled, next) in [(12, true, 3.0), (11, true, 6.0), (9, false, 109.0)] {
            game.seek(frame);
            game.resume();
            assert_eq!(game.playback.recorder().is_recalled(rock), is_recalled);
            assert_eq!(game.follow(rock, 1), [next]);
        }
    }
}

#[test]
fn a_member_is_left_alone_from_the_update_that_finds_it_immune_until_one_that_does_not() {
    for mut game in games(3, tracking_x) {
        let rock = game.walker(0..10);
        game.playback.recorder_mut().recall(&[rock], 8..=8, 0).unwrap();
        game.set(rock, Immune);
        // That is longer than the window.
        assert_eq!(game.follow(rock, 5), [109.0, 209.0, 309.0, 409.0, 509.0]);
        assert!(!game.playback.recorder().is_recalled(rock));
        game.world.remove_one::<Immune>(rock).unwrap();
        assert_eq!(game.follow(rock, 1), [8.0]);
    }
}

#[test]
fn a_member_follows_one_that_it_names_to_a_new_handle() {
    for (mut game, was_immune) in
        games(20, || tracking_x().track::<Owner>()).into_iter().zip([false, true])
    {
        let master = game.world.spawn((X(7.0),));
        was_immune.then(|| game.set(master, Immune));
        let dog = game.world.spawn((Owner(master),));
        game.walk(dog, 0..5);
        game.playback.recorder_mut().recall(&[dog], .., -0.25).unwrap();
        game.world.remove_one::<Immune>(master).ok();
        game.update();

        game.world.despawn(master).unwrap();
        game.world.spawn(("untracked, so that it keeps the place",));
        game.update();
        game.seek(5);
        game.resume();
        game.update();
        let Owner(owner) = game.get(dog);
        assert!(owner != master && game.x(owner) == 7.0);
    }
}

#[test]
fn a_member_knows_itself_after_a_rewind_has_brought_it_back_under_another_handle() {
    for mut game in games(20, || tracking_x().track::<Owner>()) {
        let cat = game.world.spawn(());
        game.set(cat, Owner(cat));
        game.walk(cat, 0..3);
        game.world.despawn(cat).unwrap();
        game.world.spawn(("untracked, so that it keeps the place",));
        game.update();
        [0, 3].into_iter().for_each(|frame| game.seek(frame));
        game.resume();

        game.playback.recorder_mut().recall(&[cat], ..3, 0).unwrap();
        for _ in 0..2 {
            game.update();
            let cat = game.playback.recorder().current_handle(cat).unwrap();
            assert_eq!(game.get::<Owner>(cat), Owner(cat));
        }
    }
}

#[test]
fn a_check_takes_no_offence_at_the_name_of_a_member_that_was_dead_before_it() {
    for mut game in games(20, || tracking_x().track::<Owner>()) {
        let victim = game.walker(0..3);
        game.world.spawn((Owner(victim),));
        game.update();
        game.world.despawn(victim).unwrap();
        let squatter = game.world.spawn((Immune,));
        game.walk(squatter, 0..4);
        // It comes back under another handle, and goes again.
        [1, 7].into_iter().for_each(|frame| game.seek(frame));
        game.resume();
        game.playback.recorder_mut().recall(&[victim], 5..=7, 0).unwrap();
        (0..3).for_each(|_| game.update());
        assert_eq!(game.playback.check_determinism(&mut game.world, 2, |_, _, _| ()), Ok(None));
    }
}

#[test]
fn a_dead_member_still_comes_back_after_a_resume_at_the_first_frame() {
    for mut game in games(5, tracking_x) {
        let vase = game.walker(0..3);
        game.world.despawn(vase).unwrap();
        game.update();
        game.playback.recorder_mut().recall(&[vase], .., 0).unwrap();
        (0..20).for_each(|_| game.update());
        game.seek(*game.playback.range().unwrap().start());
        game.resume();
        game.playback.recorder_mut().set_recall_speed(vase, -1).unwrap();
        assert_eq!(game.follow(vase, 2), [2.0, 1.0]);
    }
}

#[test]
fn a_return_does_not_make_the_world_issue_a_handle_again() {
    for mut game in games(20, tracking_x) {
        let vase = game.walker(0..2);
        game.world.despawn(vase).unwrap();
        let shard = game.walker(50..52);
        game.playback.recorder_mut().recall(&[vase, shard], 1..=1, -1).unwrap();
        game.update();
        let whole = game.playback.recorder().current_handle(vase).unwrap();
        game.world.despawn(whole).unwrap();
        let coin = game.walker(70..72);
        assert!(coin != shard && coin.id() == shard.id());
        assert_eq!(game.playback.recorder().get(shard, 3), Ok(Some(X(51.0))));
    }
}

#[test]
fn a_handle_means_the_entity_of_the_current_branch() {
    for mut game in games(20, tracking_x) {
        game.playback.keep_branches().unwrap();
        game.update();
        let (vase, first) = (game.walker(1..2), game.playback.branch());
        game.world.despawn(vase).unwrap();
        game.walker(50..51);
        // On each other branch the handle is another's, and on one that loses it too.
        for is_recalled in [true, false] {
            game.seek(0);
            game.resume();
            let other = game.walker(90..91);
            assert_eq!(other, vase);
            if is_recalled {
                game.world.despawn(other).unwrap();
                game.walker(60..61);
                game.playback.recorder_mut().recall(&[other], 1..=1, -1).unwrap();
                game.update();
            }
        }
        game.playback.switch(&mut game.world, first, 2).unwrap();
        game.resume();
        game.playback.recorder_mut().recall(&[vase], 1..=1, -1).unwrap();
        game.update();
        let recorder = game.playback.recorder();
        assert_eq!(recorder.get(vase, 1), Ok(Some(X(1.0))));
        assert_eq!(recorder.current_handle(vase).map(|it| game.x(it)), Some(1.0));
    }
}

#[test]
fn misuse_is_a_typed_error_that_changes_nothing() {
    for mut game in games(5, tracking_x) {
        let rock = game.walker(0..10);
        let newborn = game.world.spawn((X(0.0),));
        let recorder = game.playback.recorder_mut();
        assert_eq!(
            recorder.recall(&[rock], 2.., -1),
            Err(Error::OutOfRange { frame: 2, range: 5..=9 })
        );
        assert_eq!(
            recorder.recall(&[rock], ..=10, -1),
            Err(Error::OutOfRange { frame: 10, range: 5..=9 })
        );
        assert_eq!(recorder.recall(&[rock], 7..7, -1), Err(Error::EmptySpan));
        assert_eq!(recorder.recall(&[rock, newborn], .., -1), Err(Error::UnknownEntity));
        assert!(matches!(recorder.recall(&[rock], .., f64::NAN), Err(Error::InvalidSpeed(_))));
        assert_eq!(recorder.set_recall_speed(rock, 1), Err(Error::NotRecalled));
        assert_eq!(recorder.end_recall(rock), Err(Error::NotRecalled));
        game.playback.pause(&mut game.world).unwrap();
        assert_eq!(game.playback.recorder_mut().recall(&[rock], .., -1), Err(Error::InPlayback));
        game.resume();
        assert_eq!(game.follow(rock, 1), [109.0]);
    }
}
