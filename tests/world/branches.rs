//! Commits and branches. The mixed test has them among all other features.

use hecs::World;
use recorder::world::Play;
use recorder::{
    Branch, BranchEdit, Direction, Error, Footprint, FrameRecordContainer, PlaybackController,
    Playhead, Recorder, Timeline,
};

use super::game::*;

fn branching(window: u64) -> [Game; 2] {
    games(window, tracking_x).map(|mut game| {
        game.playback.keep_branches().unwrap();
        game
    })
}

impl Game {
    /// Resumes from `frame`, and returns the branch that is left.
    fn fork(&mut self, frame: u64) -> Branch {
        let left = self.playback.branch();
        self.seek(frame);
        self.resume();
        left
    }

    fn switch(&mut self, branch: Branch, frame: u64) {
        self.playback.switch(&mut self.world, branch, frame).unwrap();
    }

    fn branches(&self) -> Vec<Branch> {
        self.playback.branches().map(|it| it.id).collect()
    }
}

#[test]
fn redo_outlives_an_illegal_move_and_a_commit_keeps_a_legal_one() {
    for mut game in games(20, tracking_x) {
        let pawn = game.walker(0..5);
        game.seek(2);
        game.set(pawn, X(-1.0));
        game.seek(3);
        assert_eq!((game.x(pawn), game.playback.range()), (3.0, Some(0..=4)));

        game.set(pawn, X(30.0));
        let queen = game.world.spawn((X(8.0),));
        game.playback.commit(&mut game.world).unwrap();
        assert_eq!((game.playback.range(), game.playback.is_playback()), (Some(0..=4), false));
        game.seek(3);
        assert!(game.x(pawn) == 3.0 && !game.world.contains(queen));
        game.seek(4);
        assert_eq!([pawn, queen].map(|it| game.x(it)), [30.0, 8.0]);
    }
}

#[test]
fn a_commit_leaves_entities_in_the_order_that_the_move_has_left() {
    let order =
        |game: &mut Game| game.world.query_mut::<&X>().into_iter().map(|x| x.0).collect::<Vec<_>>();
    for mut game in games(20, tracking_x) {
        let pawns = [0.0, 1.0, 2.0, 3.0].map(|x| game.world.spawn((X(x),)));
        (0..3).for_each(|_| game.update());
        game.seek(1);
        game.world.despawn(pawns[0]).unwrap();
        game.playback.commit(&mut game.world).unwrap();
        assert_eq!(order(&mut game), [3.0, 1.0, 2.0]);
    }
}

#[test]
fn entities_events_bookmarks_and_ghosts_follow_a_switch() {
    for mut game in branching(50) {
        let hero = game.walker(0..5);
        let (clip, ghost) =
            (game.playback.recorder().clip(&[hero], ..).unwrap(), game.world.spawn(()));
        let recorder = game.playback.recorder_mut();
        recorder.play_clip(&mut game.world, &clip, &[ghost], Play::looped()).unwrap();
        game.playback.emit("haunted").unwrap();
        game.walk(hero, 5..8);
        game.playback.bookmark("crypt").unwrap();
        let haunted = game.fork(4);
        game.playback.emit("alone").unwrap();
        let dog = game.walker(70..75);
        game.playback.take_crossed::<&str>().for_each(drop);

        game.playback.seek_bookmark(&mut game.world, "crypt").unwrap();
        assert_eq!((game.playback.branch(), game.playback.frame()), (haunted, 7));
        let crossed: Vec<_> =
            game.playback.take_crossed().map(|it| (it.event, it.direction)).collect();
        assert_eq!(crossed, [("alone", Direction::Backward), ("haunted", Direction::Forward)]);
        assert_eq!(game.playback.recorder().current_handle(dog).filter(|&it| it != ghost), None);
        game.resume();
        game.update();
        assert_eq!((game.playback.branch(), game.x(hero), game.x(ghost)), (haunted, 7.0, 3.0));
    }
}

#[test]
fn branches_tell_their_names_and_forks_whichever_is_current() {
    for mut game in branching(50) {
        let hero = game.walker(0..10);
        let a = game.fork(3);
        game.walk(hero, 20..28);
        let b = game.fork(6);
        game.walk(hero, [40]);
        let c = game.playback.branch();
        game.playback.name_branch(b, "the long way").unwrap();
        for current in [c, a, b] {
            game.switch(current, 0);
            let listed: Vec<_> =
                game.playback.branches().map(|it| (it.id, it.name, it.fork, it.last)).collect();
            let middle = (b, Some("the long way"), Some((a, 3)), 11);
            assert_eq!(listed, [(a, None, None, 9), middle, (c, None, Some((b, 6)), 7)]);
        }
        game.switch(a, 9);
        game.playback.drop_branch(b).unwrap();
        assert_eq!(game.playback.branches().last().unwrap().fork, Some((a, 3)));
        game.switch(c, 6);
        assert_eq!(game.x(hero), 22.0);
    }
}

#[test]
fn cancelling_goes_to_where_live_play_stopped_even_after_a_switch() {
    for mut game in branching(50) {
        let hero = game.walker(0..10);
        let main = game.fork(3);
        game.walk(hero, 20..30);
        let stopped = (game.playback.branch(), 13);
        for resumes in [false, true] {
            game.switch(main, 7);
            resumes.then(|| game.resume());
            game.playback.cancel_rewind(&mut game.world).unwrap();
            assert_eq!(
                ((game.playback.branch(), game.playback.frame()), game.x(hero)),
                (stopped, 29.0)
            );
        }
        assert_eq!(game.playback.cancel_rewind(&mut game.world), Err(Error::NothingToCancel));
    }
}

#[test]
fn the_closure_of_a_commit_cannot_move_time_and_its_error_leaves_a_whole_frame() {
    let [mut game, _] = games(20, tracking_x);
    game.walker(0..5);
    game.seek(2);
    let committed = game.playback.commit_with(&mut game.world, |world, playback| {
        playback.emit("moved")?;
        playback.seek(world, 0)
    });
    assert_eq!((committed, game.playback.range()), (Err(Error::Repeating), Some(0..=3)));
    assert!(game.playback.events().eq([(3, &"moved")]));
}

#[test]
fn misuse_is_a_typed_error_that_changes_nothing() {
    for mut game in branching(50) {
        assert_eq!(game.playback.cancel_rewind(&mut game.world), Err(Error::NothingRecorded));
        let hero = game.walker(0..10);
        assert_eq!(game.playback.cancel_rewind(&mut game.world), Err(Error::NothingToCancel));
        let dropped = game.fork(5);
        game.walk(hero, 20..23);
        let kept = game.fork(6);
        game.playback.drop_branch(dropped).unwrap();
        game.set(hero, X(-1.0));

        let Game { playback, world } = &mut game;
        assert_eq!(playback.switch(world, dropped, 5), Err(Error::UnknownBranch));
        assert_eq!(playback.name_branch(dropped, "gone"), Err(Error::UnknownBranch));
        assert_eq!(playback.drop_branch(dropped), Err(Error::UnknownBranch));
        assert_eq!(playback.drop_branch(playback.branch()), Err(Error::CurrentBranch));
        assert_eq!(
            playback.switch(world, kept, 9),
            Err(Error::OutOfRange { frame: 9, range: 0..=8 })
        );
        assert_eq!((playback.is_playback(), playback.range()), (false, Some(0..=6)));
        assert_eq!((game.x(hero), game.branches().len()), (-1.0, 2));

        game.playback.clear();
        game.update();
        for old in [dropped, kept] {
            assert_eq!(game.playback.switch(&mut game.world, old, 0), Err(Error::UnknownBranch));
        }
    }
}

#[test]
fn a_branch_goes_when_the_window_passes_its_fork() {
    for mut game in branching(10) {
        let hero = game.walker(0..8);
        let left = game.fork(5);
        game.walk(hero, 0..9);
        assert_eq!((game.playback.range(), game.branches()[0]), (Some(5..=14), left));
        game.update();
        assert_eq!(game.branches(), [game.playback.branch()]);
    }
}

fn shake(game: &mut Game, rng: &mut fastrand::Rng, frames: u64) {
    for _ in 0..frames {
        game.world.query_mut::<&mut X>().into_iter().for_each(|x| x.0 = rng.f32());
        game.update();
    }
}

fn crowd(playback: PlaybackController<recorder::hecs::WorldRecorder>) -> Game {
    Game {
        world: (0..200).map(|_| (X(0.0),)).collect(),
        playback: playback.with_branches().unwrap(),
    }
}

#[test]
fn a_budget_drops_the_least_recently_visited_branch_before_any_frame() {
    const BUDGET: usize = 1_000_000;
    let mut game = crowd(PlaybackController::new(tracking_x()).with_budget(BUDGET).unwrap());
    let (mut rng, mut expected) = (fastrand::Rng::with_seed(1), Vec::new());
    shake(&mut game, &mut rng, 10);
    let favourite = game.playback.branch();
    for _ in 0..30 {
        shake(&mut game, &mut rng, 100);
        assert!(game.playback.memory_used() <= BUDGET);
        expected.push(game.playback.branch());
        game.switch(favourite, 9);
        game.resume();
    }
    let others = &game.branches()[1..game.branches().len() - 1];
    assert!((3..20).contains(&others.len()) && expected.ends_with(others), "{others:?}");
    assert_eq!(game.playback.range(), Some(0..=9));

    // The one that was left last goes only with its fork.
    shake(&mut game, &mut rng, 3_000);
    assert!(game.playback.memory_used() <= BUDGET && game.branches().len() == 1);
}

#[test]
fn long_branches_of_a_packed_history_are_exact_at_every_frame() {
    let mut game = crowd(PlaybackController::new(tracking_x()));
    let look = |world: &mut World| {
        world.query_mut::<&X>().into_iter().map(|x| u64::from(x.0.to_bits())).sum::<u64>()
    };
    let (mut rng, mut line, mut lines) = (fastrand::Rng::with_seed(2), Vec::new(), Vec::new());
    for _ in 0..12 {
        for _ in 0..rng.u32(1..900) {
            shake(&mut game, &mut rng, 1);
            line.push(look(&mut game.world));
        }
        lines.push((game.playback.branch(), line));
        let (branch, base) = &lines[rng.usize(..lines.len())];
        line = base[..rng.usize(1..base.len())].to_vec();
        game.switch(*branch, line.len() as u64 - 1);
        game.resume();
    }
    for (branch, line) in &lines {
        let jumps = (0..20).map(|_| rng.usize(..line.len()));
        for frame in jumps.chain((0..line.len()).rev()) {
            game.switch(*branch, frame as u64);
            assert_eq!(look(&mut game.world), line[frame], "frame {frame} of {branch:?}");
        }
    }
    let before = game.playback.memory_used();
    game.switch(lines[0].0, 0);
    game.branches()[1..].iter().for_each(|&branch| game.playback.drop_branch(branch).unwrap());
    assert!(game.playback.memory_used() < before / 2);
}

/// It can branch if `BRANCHES`.
#[derive(Default)]
struct Scores<const BRANCHES: bool>(FrameRecordContainer<u32>);

impl<const BRANCHES: bool> Timeline for Scores<BRANCHES> {
    type State<'a> = &'a mut u32;

    fn record(&mut self, score: &mut &mut u32, frame: u64) {
        self.0.set(frame, **score);
    }
    fn restore(&mut self, score: &mut &mut u32, playhead: Playhead<'_>) {
        **score = self.0.get(playhead.frame).copied().unwrap_or(0);
    }
    fn truncate_after(&mut self, frame: u64) {
        self.0.truncate_after(frame);
    }
    fn discard_before(&mut self, frame: u64) {
        self.0.discard_before(frame);
    }
    fn clear(&mut self) {
        self.0.clear();
    }
    fn footprint(&self) -> Footprint {
        Footprint::history(12 * self.0.len())
    }
    fn branch(&mut self, edit: BranchEdit) -> Result<(), Error> {
        self.0.branch(edit);
        if BRANCHES { Ok(()) } else { Err(Error::Refused("no")) }
    }
    fn file_parts(&mut self, parts: &mut recorder::file::Parts<'_>) {
        let get = |it: &Self, frame| it.0.get(frame).copied().unwrap_or(0);
        parts.value("score", self, get, |it, frame, score| _ = it.0.set(frame, score));
    }
}

#[test]
fn a_hand_written_timeline_branches_through_a_file_or_says_that_it_cannot() {
    let refusing = PlaybackController::new((Recorder::<u32>::new(), Scores::<false>::default()));
    assert_eq!(refusing.with_branches().err(), Some(Error::Refused("no")));

    let new = || PlaybackController::new(Scores::<true>::default()).with_branches().unwrap();
    let (mut playback, mut score, mut file) = (new(), 0, Vec::new());
    for (fork, mut scores) in [(2, 0..6), (4, 10..14), (1, 20..22)] {
        scores.try_for_each(|mut score| playback.update(&mut score)).unwrap();
        playback.seek(&mut score, fork).unwrap();
        playback.resume(&mut score).unwrap();
    }
    playback.save(&mut file).unwrap();
    let mut loaded = new();
    loaded.load(&mut score, &*file).unwrap();
    assert!(loaded.branches().eq(playback.branches()));
    let lines =
        [&[0, 1, 2, 3, 4, 5][..], &[0, 1, 2, 10, 11, 12, 13], &[0, 1, 2, 10, 11, 20, 21], &[0, 1]];
    for (branch, line) in playback.branches().zip(lines) {
        let read = |frame| loaded.switch(&mut score, branch.id, frame).map(|()| score).unwrap();
        assert_eq!((0..=branch.last).map(read).collect::<Vec<_>>(), line);
    }
    assert!(matches!(loaded.checksum(), Err(Error::NotImplemented { method: "checksum", .. })));
}
