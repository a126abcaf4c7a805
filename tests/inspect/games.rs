//! The questions, on a running game.

use recorder::Error;
use recorder::inspect::{Recording, Value};

use crate::{Game, Hit, Target, named};

#[test]
fn a_game_and_its_file_give_the_same_answers() {
    let mut game = Game::new();
    let (rat, hero) = (game.spawn("rat"), game.spawn("hero"));
    game.world.insert_one(hero, Target(Some(rat))).unwrap();
    game.world.spawn(("not tracked",));
    game.play(10);
    assert_eq!(game.playback.inspect().unwrap().summary().range(), Some(0..=9));
    game.body(hero).health = 4;
    game.playback.emit(Hit(5)).unwrap();
    game.play(10);
    game.world.despawn(rat).unwrap();
    game.play(10);

    let file = game.saved();
    for recording in [game.playback.inspect().unwrap(), &file] {
        let (line, [hero, rat]) =
            (recording.line(), ["hero", "rat"].map(|it| named(recording, it)));
        assert_eq!([hero, rat].map(|it| line.lifetime(it)), [Some(0..=29), Some(0..=19)]);
        assert!(
            line.frame(19).unwrap().entities().eq([rat, hero])
                && line.frame(20).unwrap().entities().eq([hero])
        );
        let whole = line.frame(25).unwrap().get(hero, "").unwrap().unwrap();
        assert_eq!(
            whole.to_string(),
            r#"{ Name: ("hero"), Body: { at: [26.0, 0.0], health: 4 }, Target: (#0) }"#
        );
        assert_eq!(
            [9, 10, 29].map(|it| line.last_change(hero, "Body.health", it).unwrap()),
            [None, Some(10), Some(10)]
        );
        assert_eq!(
            [9, 10].map(|it| line.next_change(hero, "Body.health", it).unwrap()),
            [Some(10), None]
        );
        assert_eq!(line.next_change(rat, "Name", 0), Ok(Some(20)), "to go is a change");
        let events: Vec<_> = line
            .events(..)
            .unwrap()
            .map(|(frame, name, it)| format!("{frame} {name}{it}"))
            .collect();
        assert_eq!(events, ["10 Hit(5)"]);
    }
}

#[test]
fn an_entity_that_comes_back_under_another_handle_is_the_same() {
    let mut game = Game::new();
    let (rat, hero) = (game.spawn("rat"), game.spawn("hero"));
    game.world.insert_one(hero, Target(Some(rat))).unwrap();
    game.world.spawn(("not tracked",));
    game.play(5);
    game.playback.inspect().unwrap();
    game.world.despawn(rat).unwrap();
    assert_eq!(game.world.spawn((0_u8,)).id(), rat.id());
    game.play(5);
    game.resume_from(2);
    game.play(3);

    let revived = game.world.get::<&Target>(hero).unwrap().0.unwrap();
    assert_ne!(revived, rat);
    let recording = game.playback.inspect().unwrap();
    let (line, [hero, entity]) = (recording.line(), ["hero", "rat"].map(|it| named(recording, it)));
    assert_eq!(line.frame(5).unwrap().by_handle(revived.to_bits()), Some(entity));
    assert_eq!(
        [1, 5].map(|it| line.frame(it).unwrap().handle_of(entity)),
        [rat, revived].map(|it| Some(it.to_bits().get()))
    );
    assert!(line.series(hero, "Target.0", ..).unwrap().eq([(0, Some(Value::Entity(entity)))]));
    assert!(line.frame(0).unwrap().diff(line.frame(5).unwrap()).all(|it| it.path == "Body.at[0]"));
}

#[test]
fn a_wrong_question_is_an_error_that_names_the_cause() {
    let mut game = Game::new();
    assert_eq!(
        game.playback.inspect().unwrap().line().frame(0).err(),
        Some(Error::NothingRecorded)
    );
    game.spawn("hero");
    game.play(3);
    let mut crowd = Game::new();
    (0..5).for_each(|_| _ = crowd.spawn("rat"));
    crowd.playback.keep_branches().unwrap();
    crowd.play(3);
    crowd.resume_from(1);
    let stranger = crowd.saved().line().entities().last().unwrap();

    let recording = game.playback.inspect().unwrap();
    let (line, hero) = (recording.line(), named(recording, "hero"));
    assert_eq!(line.frame(3).err(), Some(Error::OutOfRange { frame: 3, range: 0..=2 }));
    assert_eq!(recording.line_of(crowd.playback.branch()).err(), Some(Error::UnknownBranch));
    assert_eq!(line.frame(0).unwrap().get(stranger, ""), Err(Error::UnknownEntity));
    assert_eq!(line.series(hero, "", 2..2).err(), Some(Error::EmptySpan));
    for path in [
        "Bod",
        "Body.helth",
        "Body.at[2]",
        "Body.at.0",
        "Body.at.z",
        "Body.health.0",
        "Body.",
        "Body.at[0]x",
        ".",
    ] {
        assert_eq!(line.frame(0).unwrap().get(hero, path), Err(Error::UnknownField(path.into())));
        assert_eq!(line.next_change(hero, path, 0), Err(Error::UnknownField(path.into())));
    }
    assert_eq!(
        line.frame(0).unwrap().get(hero, "Target.0"),
        Ok(None),
        "it is tracked, and he has none"
    );
}

#[test]
fn in_a_window_the_copy_stays_small_and_right() {
    let mut game = Game::new();
    game.playback.set_window(50).unwrap();
    let (hero, mut bullet) = (game.spawn("hero"), game.spawn("bullet"));
    let mut play = |game: &mut Game, frames| {
        for frame in 0..frames {
            game.world.despawn(bullet).unwrap();
            bullet = game.spawn("bullet");
            game.playback.emit(Hit(1)).unwrap();
            game.play(1);
            if frame % 7 == 6 {
                game.resume_from(game.playback.frame());
            }
            game.playback.inspect().unwrap();
        }
    };
    let [_, early, late] = [1000, 1000, 8000]
        .map(|it| allocation_counter::measure(|| play(&mut game, it)).bytes_current);
    assert!(early + late < 60_000, "it has grown by {early} and {late} bytes");

    let (range, x) = (game.playback.range().unwrap(), game.body(hero).at[0]);
    let recording: &Recording = game.playback.inspect().unwrap();
    let line = recording.line();
    assert_eq!(
        (line.range(), line.entities().count(), line.events(..).unwrap().count()),
        (Some(range.clone()), 51, 50)
    );
    let first = line.frame(*range.start()).unwrap().get(named(recording, "hero"), "Body.at[0]");
    assert_eq!(first, Ok(Some(Value::F32(x - 49.0))));
}

#[test]
fn a_clear_or_a_load_starts_another_recording() {
    let mut game = Game::new();
    game.spawn("hero");
    game.play(5);
    let file = game.file();
    game.playback.inspect().unwrap();
    game.playback.clear();
    assert_eq!(game.playback.inspect().unwrap().line().range(), None);
    game.play(2);
    assert_eq!(game.playback.inspect().unwrap().line().range(), game.playback.range());
    game.playback.load(&mut game.world, &file[..]).unwrap();
    assert_eq!(
        game.playback
            .inspect()
            .unwrap()
            .line()
            .first_difference(Recording::read(&file[..]).unwrap().line()),
        Ok(None)
    );
}

#[test]
fn a_handle_leads_to_the_dead_also_if_a_resume_has_replaced_the_frame_of_their_birth() {
    let mut game = Game::new();
    let hero = game.spawn("hero");
    game.play(1);
    let rat = game.spawn("rat");
    game.world.insert_one(hero, Target(Some(rat))).unwrap();
    game.play(1);
    game.playback.inspect().unwrap();
    game.resume_from(1);
    game.world.despawn(rat).unwrap();
    game.play(1);

    let recording = game.playback.inspect().unwrap();
    let target = recording.line().frame(2).unwrap().get(named(recording, "hero"), "Target.0");
    assert_eq!(target, Ok(Some(Value::Entity(named(recording, "rat")))));
}

#[test]
fn a_handle_leads_to_no_loaded_entity_once_an_outsider_has_it() {
    let start = || {
        let recorder = recorder::hecs::WorldRecorder::new().track::<Target>();
        (hecs::World::new(), recorder::PlaybackController::new(recorder))
    };
    let ((mut world, mut playback), mut file) = (start(), Vec::new());
    let orc = world.spawn(());
    world.insert_one(orc, Target(Some(orc))).unwrap();
    playback.update(&mut world).unwrap();
    playback.save(&mut file).unwrap();

    let (mut world, mut playback) = start();
    let camera = world.spawn(());
    assert_eq!(camera, orc);
    playback.load(&mut world, &file[..]).unwrap();
    playback.resume(&mut world).unwrap();
    playback.update(&mut world).unwrap();
    let line = playback.inspect().unwrap().line();
    let holder = |frame| line.frame(frame).unwrap().by_handle(camera.to_bits());
    assert!(holder(0).is_some() && holder(1).is_none());
}
