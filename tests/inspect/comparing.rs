//! Where two recordings, or two branches, part.

use recorder::Error;
use recorder::inspect::Recording;

use crate::{Game, Hit, Target};

fn parting(first: &Recording, second: &Recording) -> Option<String> {
    let (frame, difference) = first.line().first_difference(second.line()).unwrap()?;
    let frames = [first, second].map(|it| it.line().frame(frame).unwrap());
    assert_eq!(frames[0].diff(frames[1]).next().as_ref(), Some(&difference));
    Some(format!("{frame}: {difference}"))
}

type Twist = fn(&mut Game, [hecs::Entity; 2]);

/// `twist` is done before frame 20. With `strangers`, all handles are others.
fn game(strangers: u8, twist: Twist) -> Game {
    let mut game = Game::new();
    (0..strangers).for_each(|it| _ = game.world.spawn((it,)));
    let hero = game.spawn("hero");
    game.play(10);
    let rat = game.spawn("rat");
    game.world.insert_one(hero, Target(Some(rat))).unwrap();
    game.playback.emit(Hit(1)).unwrap();
    game.play(10);
    twist(&mut game, [hero, rat]);
    game.play(5);
    // An earlier entity differs too, but only later.
    game.body(hero).at[1] =
        game.world.query_mut::<&crate::Body>().into_iter().map(|it| f32::from(it.health)).sum();
    game.play(5);
    game
}

#[test]
fn two_runs_part_at_the_first_field_that_differs_whatever_their_handles() {
    let twists: [(Twist, Option<&str>); 6] = [
        (|_, _| (), None),
        (|game, [_, rat]| game.body(rat).health = 8, Some("20: #1 Body.health: 9 -> 8")),
        (
            |game, [hero, _]| game.world.insert_one(hero, Target(Some(hero))).unwrap(),
            Some("20: #0 Target.0: #1 -> #0"),
        ),
        (
            |game, [hero, _]| _ = game.world.remove_one::<Target>(hero),
            Some("20: #0 Target: (#1) -> absent"),
        ),
        (
            |game, _| _ = game.world.spawn((Target(None),)),
            Some("20: #2: absent -> { Target: (None) }"),
        ),
        (|game, _| game.playback.emit(Hit(2)).unwrap(), Some("20: event Hit[0]: absent -> (2)")),
    ];
    let plain = game(0, |_, _| ()).saved();
    for (twist, expected) in twists {
        assert_eq!(
            parting(&plain, game(3, twist).playback.inspect().unwrap()).as_deref(),
            expected
        );
    }
}

#[test]
fn only_the_frames_that_both_have_are_compared() {
    let mut game = game(0, |game, [_, rat]| game.world.despawn(rat).unwrap());
    let [early, middle, late] = [0..=8, 5..=22, 21..=29].map(|frames| {
        let mut file = Vec::new();
        game.playback.save_span(&mut file, frames).unwrap();
        Recording::read(&file[..]).unwrap()
    });
    assert_eq!(
        [parting(&early, &middle), parting(&late, &middle), parting(&game.saved(), &late)],
        [None, None, None]
    );
    assert!(matches!(early.line().first_difference(late.line()), Err(Error::OutOfRange { .. })));
}

#[test]
fn branches_share_their_entities_and_part_after_their_fork() {
    let mut game = Game::new();
    game.playback.keep_branches().unwrap();
    let (hero, old) = (game.spawn("hero"), game.playback.branch());
    game.play(10);
    game.spawn("rat");
    game.play(10);
    game.resume_from(4);
    game.play(2);
    game.body(hero).health = 1;
    game.play(10);

    let recording = game.saved();
    let (old, new) = (recording.line_of(old).unwrap(), recording.line());
    assert_eq!((old.entities().count(), new.entities().count()), (2, 1));
    assert_eq!(old.first_difference(new).unwrap().unwrap().0, 7);
    let paths: Vec<_> =
        old.frame(19).unwrap().diff(new.frame(7).unwrap()).map(|it| it.path).collect();
    assert_eq!(paths, ["Body.at[0]", "Body.health", ""]);
}

#[test]
fn a_handle_to_one_that_died_before_both_start_is_no_difference() {
    let [first, second] = [0, 3].map(|strangers| {
        let (mut game, mut file) =
            (game(strangers, |game, [_, rat]| game.world.despawn(rat).unwrap()), Vec::new());
        game.playback.save_span(&mut file, 22..).unwrap();
        Recording::read(&file[..]).unwrap()
    });
    assert_eq!(parting(&first, &second), None);
}

#[test]
fn one_more_spawn_is_the_only_difference_of_its_frame() {
    let [first, second] = [&["orc", "bat"][..], &["elf", "orc", "bat"]].map(|names| {
        let mut game = Game::new();
        names.iter().for_each(|name| _ = game.spawn(name));
        game.play(1);
        game.saved()
    });
    let [first, second] = [&first, &second].map(|it| it.line().frame(0).unwrap());
    let differences: Vec<_> = first.diff(second).map(|it| it.to_string()).collect();
    assert_eq!(
        differences,
        [r#"#0: absent -> { Name: ("elf"), Body: { at: [1.0, 0.0], health: 9 } }"#]
    );
}
