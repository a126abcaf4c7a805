//! All that a game may do with a file. The fuzzer runs this too.

use std::collections::BTreeMap;
use std::io::Cursor;

use recorder::hecs::WorldRecorder;
use recorder::inspect::{Recording, Summary};
use recorder::world::Play;
use recorder::{PlaybackController, Recordable};

use super::game::Game;

/// A few bytes can stand for more frames, or a larger one, than a machine holds.
const BUDGET: usize = 32 << 20;

pub type Use = fn(&[u8]) -> Option<()>;

/// Each panics if it goes wrong, and gives `None` if the file is refused.
pub const USES: [Use; 7] = [
    |file| history(file, None, false),
    |file| history(file, Some(7), false),
    |file| history(file, None, true),
    |file| history(file, Some(35), true),
    clip,
    after_a_patch,
    inspect,
];

fn history(file: &[u8], window: Option<u64>, has_branches: bool) -> Option<()> {
    let mut game = Game::new();
    game.playback.set_budget(BUDGET).unwrap();
    window.inspect(|&frames| game.playback.set_window(frames).unwrap());
    has_branches.then(|| game.playback.keep_branches().unwrap());
    game.play(1, 0);
    let before = game.look();
    if game.with(|playback, state| playback.recover(state, Cursor::new(file))).is_err() {
        assert_eq!((game.look(), game.playback.range()), (before, Some(0..=1)));
        return None;
    }

    let ends: Vec<_> = game.playback.branches().map(|it| (it.id, it.last)).take(20).collect();
    for (branch, last) in ends {
        game.with(|playback, state| playback.switch(state, branch, last)).unwrap();
    }
    let (first, last) = game.playback.range().unwrap().into_inner();
    let middle = first + (last - first) / 2;
    game.with(|playback, state| {
        let (world, score, clock, tide) = state;
        for frame in [last, first, middle] {
            playback.seek((world, score, clock, tide), frame).unwrap();
            for speed in [0.5, -1.5] {
                playback.play((world, score, clock, tide), speed).unwrap();
                playback.update((world, score, clock, tide)).unwrap();
            }
        }
        playback.resume((world, score, clock, tide)).unwrap();
        (0..3).try_for_each(|_| playback.update((world, score, clock, tide))).ok()
    })?;

    let (mut again, mut copy) = (Vec::new(), Game::new());
    game.playback.save(&mut again).unwrap();
    copy.with(|playback, state| playback.load(state, &again[..])).unwrap();
    assert_eq!(copy.playback.range(), game.playback.range());
    Some(())
}

fn clip(file: &[u8]) -> Option<()> {
    let mut game = Game::new();
    let entities = &mut game.playback.recorder_mut().0;
    let (clip, _) = entities.load_clip(file, &Game::metadata()).ok()?;
    let ghosts: Vec<_> = (0..clip.actors().len()).map(|_| game.world.spawn(())).collect();
    entities.play_clip(&mut game.world, &clip, &ghosts, Play::looped()).ok()?;
    (0..25).for_each(|_| game.with(|playback, state| playback.update(state)).unwrap());
    Some(())
}

/// Each of these has to be converted.
fn after_a_patch(file: &[u8]) -> Option<()> {
    #[derive(Recordable)]
    #[record(alias = "Place")]
    struct Spot([f64; 2]);

    #[derive(Recordable)]
    enum Mood {
        Torn {
            outcome: Result<u32, ()>,
            moods: Vec<Mood>,
        },
        #[record(alias = "Angry")]
        Cross(String),
        Calm,
    }

    #[derive(Recordable)]
    struct Bag {
        counts: BTreeMap<String, u64>,
        #[record(migrate = |log: Vec<u16>| log.len())]
        log: usize,
        items: Vec<(i16, Option<String>)>,
        #[record(missing)]
        coins: Vec<u8>,
    }

    let entities = WorldRecorder::new().track::<Spot>().track::<Mood>().track::<Bag>();
    let (mut playback, mut world) = (PlaybackController::new(entities), hecs::World::new());
    playback.set_budget(BUDGET).unwrap();
    playback.recover(&mut world, Cursor::new(file)).ok()?;
    playback.seek(&mut world, *playback.range().unwrap().start()).unwrap();
    Some(())
}

fn inspect(file: &[u8]) -> Option<()> {
    let summary = Summary::read(file).ok();
    let recording = Recording::read(file).ok()?;
    assert!(summary.unwrap().branches().eq(recording.summary().branches()));
    let current = recording.line();
    for branch in recording.summary().branches().take(5) {
        let line = recording.line_of(branch.id).unwrap();
        let (first, last) = line.range().unwrap().into_inner();
        let [start, end] = [first, last].map(|it| line.frame(it).unwrap());
        for entity in line.entities().take(20) {
            for (number, value) in line.series(entity, "", ..).unwrap().take(8) {
                assert_eq!(line.frame(number).unwrap().get(entity, "").unwrap(), value);
                // Names that are alike make a path mean something else, so any answer will do.
                for (name, part) in value.iter().flat_map(|it| it.parts()) {
                    part.parts()
                        .take(4)
                        .for_each(|(field, _)| _ = end.get(entity, &format!("{name}.{field}")));
                }
            }
            line.last_change(entity, "", last).unwrap();
        }
        start.diff(end).take(100).for_each(|it| _ = it.to_string());
        line.events(..).unwrap().take(100).for_each(drop);
        line.first_difference(current).unwrap();
    }
    current.first_difference(Recording::read(file).unwrap().line()).unwrap();
    Some(())
}
