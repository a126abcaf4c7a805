//! Each sample is loaded, and compared with the same game played today. This runs in wasm too.

use std::io::Cursor;

use recorder::file::{Error, Report};
use recorder::world::Play;

use super::game::{Game, Id, Shout, Targets};

pub const HISTORY: &[u8] = include_bytes!("history.rec");
pub const STREAM: &[u8] = include_bytes!("stream.rec");
pub const BRANCHES: &[u8] = include_bytes!("branches.rec");
pub const CLIP: &[u8] = include_bytes!("clip.rec");

/// `history.rec` has its frames from 3 on.
pub fn played_for_history() -> Game {
    let mut game = Game::new();
    game.play(59, 0);
    game.with(|playback, state| playback.play(state, -2.5)).unwrap();
    game.with(|playback, state| playback.update(state)).unwrap();
    game
}

/// `stream.rec` is all of this, cut short in its end.
pub fn play_for_stream(game: &mut Game) {
    game.play(4, 0);
    game.world
        .query_mut::<(hecs::Entity, &Id)>()
        .into_iter()
        .map(|it| it.0)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|it| game.world.despawn(it).unwrap());
    game.playback.clear();
    game.play(47, 0);
    for (frame, last, take) in [(35, 38, 1), (22, 55, 2)] {
        game.with(|playback, state| playback.seek(state, frame)).unwrap();
        game.with(|playback, state| playback.resume(state)).unwrap();
        game.play(last, take);
    }
    game.with(|playback, state| playback.seek(state, 50)).unwrap();
}

/// `branches.rec` is a stream that `start` begins, when there are some branches already.
pub fn played_for_branches(start: impl FnOnce(&mut Game)) -> Game {
    let mut game = Game::new();
    let fork = |game: &mut Game, branch, frame| {
        game.with(|playback, state| playback.switch(state, branch, frame)).unwrap();
        game.with(|playback, state| playback.resume(state)).unwrap();
        game.playback.branch()
    };
    game.playback.keep_branches().unwrap();
    game.play(47, 0);
    let first = game.playback.branch();
    game.playback.name_branch(first, "first").unwrap();
    let dropped = fork(&mut game, first, 35);
    game.play(42, 1);
    fork(&mut game, dropped, 38);
    game.play(41, 2);
    let haunted = fork(&mut game, first, 22);
    start(&mut game);

    game.play(28, 3);
    let members = [3, 4].map(|id| game.find(id).unwrap());
    game.playback.recorder_mut().0.recall(&members, 10.., -0.75).unwrap();
    game.play(55, 3);
    game.playback.drop_branch(dropped).unwrap();
    fork(&mut game, first, 45);
    game.play(50, 4);
    game.with(|playback, state| playback.switch(state, haunted, 52)).unwrap();
    game
}

fn assert_same(mut loaded: Game, report: &Report, mut played: Game) {
    assert_eq!((report.metadata.text("version"), report.metadata.game()), (Some("1.0"), "Sample"));
    assert_eq!((report.dropped.len(), report.filled.len()), (0, 0));
    let notes = |Game { playback, .. }: &Game| {
        let events = playback.events::<Shout>().map(|(frame, it)| (frame, it.0.clone()));
        let bookmarks = playback.bookmarks().map(|(name, frame)| (frame, name.to_string()));
        (playback.position(), events.chain(bookmarks).collect::<Vec<_>>())
    };
    assert_eq!((notes(&loaded), loaded.look()), (notes(&played), played.look()));

    let mut both = |what: &str, act: &dyn Fn(&mut Game)| {
        act(&mut loaded);
        act(&mut played);
        assert_eq!(loaded.look(), played.look(), "{what}");
    };
    for frame in report.frames.clone() {
        both(&format!("frame {frame}"), &|game| {
            game.with(|playback, state| playback.seek(state, frame)).unwrap();
        });
        both(&format!("half a frame after {frame}"), &|game| {
            game.with(|playback, state| playback.play(state, 0.5)).unwrap();
            game.with(|playback, state| playback.update(state)).unwrap();
        });
    }
    both("playing on, with the ghost and any recall", &|game| {
        game.with(|playback, state| playback.seek(state, 32)).unwrap();
        game.with(|playback, state| playback.resume(state)).unwrap();
        game.play(70, 3);
    });
}

pub fn history() {
    let mut game = Game::new();
    let report = game.with(|playback, state| playback.load(state, HISTORY)).unwrap();
    assert_eq!((&report.frames, report.metadata.frames()), (&(3..=59), Some(3..=59)));
    assert_same(game, &report, played_for_history());
}

pub fn stream() {
    let [mut game, mut played] = [(); 2].map(|()| Game::new());
    let report = game.with(|playback, state| playback.recover(state, Cursor::new(STREAM))).unwrap();
    assert!(report.frames == (0..=55) && matches!(report.damage, Some(Error::CutShort)));
    play_for_stream(&mut played);
    assert_same(game, &report, played);
}

pub fn branches() {
    let load = || {
        let mut game = Game::new();
        game.playback.keep_branches().unwrap();
        let report = game.with(|playback, state| playback.load(state, BRANCHES)).unwrap();
        (game, report, played_for_branches(|_| ()))
    };
    let (game, report, played) = load();
    assert!(game.playback.branches().eq(played.playback.branches()));
    let branches: Vec<_> = played.playback.branches().map(|it| (it.id, it.last)).collect();
    assert_eq!((branches.len(), &report.frames), (4, &(0..=55)));
    assert_same(game, &report, played);

    for (branch, last) in branches {
        let (mut game, mut report, mut played) = load();
        for game in [&mut game, &mut played] {
            game.with(|playback, state| playback.switch(state, branch, last)).unwrap();
        }
        report.frames = 0..=last;
        assert_same(game, &report, played);
    }
}

/// `clip.rec` is the hero and its pet, from frame 30 to 49.
pub fn clip() {
    let mut played = played_for_history();
    played.with(|playback, state| playback.seek(state, 30)).unwrap();
    let (actors, entities) =
        ([0, 1].map(|id| played.find(id).unwrap()), &played.playback.recorder().0);
    let (loaded, _) = entities.load_clip(CLIP, &Game::metadata()).unwrap();
    let [(loaded, targets), (played, _)] =
        [loaded, entities.clip(&actors, 30..50).unwrap()].map(|clip| {
            let mut game = Game::new();
            let ghosts = [(); 2].map(|()| game.world.spawn(()));
            let entities = &mut game.playback.recorder_mut().0;
            entities.play_clip(&mut game.world, &clip, &ghosts, Play::once()).unwrap();
            let (mut looks, mut targets) = (Vec::new(), Vec::new());
            for _ in clip.frames() {
                game.with(|playback, state| playback.update(state)).unwrap();
                if let Ok(Targets(all)) = game.world.remove_one(ghosts[1]) {
                    targets.push((all[0] == ghosts[0], game.world.contains(all[1])));
                }
                looks.push(game.look());
            }
            (looks, targets)
        });
    assert!(loaded.len() == 20 && loaded == played);
    // The camera is no actor, so a file cannot say which entity it is.
    assert_eq!(targets, [(true, false); 10]);
}
