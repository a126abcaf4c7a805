//! Seeded random games that mix every feature, checked against a naive model.
//!
//! `RECORDER_MIXED_GAMES=100000 cargo test --release --test world mixed` plays more of them, from the seed
//! in `RECORDER_MIXED_FIRST`.

/// Calls a method of the controller that takes the game's state.
macro_rules! call {
    ($game:ident.$method:ident($($argument:expr),*)) => {{
        $game.mark_changes();
        let result = $game.playback.$method((&mut $game.world, &mut $game.party), $($argument),*);
        $game.marked = $game.marked.take().map(|_| look_at(&$game.world));
        result
    }};
}

mod branches;
mod cast;
mod files;
mod inspecting;
mod model;
mod moves;
mod recalls;
mod refusals;
mod rollbacks;
mod views;

use std::collections::BTreeSet;
use std::rc::Rc;

use cast::{Badge, Cast, Friends, Medal, Motor, Name, Pack, Pose, look_at};
use fastrand::Rng;
use files::Disk;
use hecs::World;
use model::{Frame, Ghosts, Line, Model, Moment};
use recalls::Recall;
use recorder::file::Stream;
use recorder::hecs::WorldRecorder;
use recorder::world::Play;
use recorder::{Branch, Direction, Error, Load, PlaybackController, Recorder};
use views::Cinema;

const LARGE_BUDGET: usize = 400_000;

struct Game {
    rng: Rng,
    world: World,
    party: Friends,
    playback: PlaybackController<(WorldRecorder, Recorder<Friends>)>,
    model: Model,
    /// About how many entities there are.
    crowd: u32,
    names: u32,
    window: Option<u64>,
    budget: Option<usize>,
    tracks_medals: bool,
    /// What the next frame will have.
    teleports: BTreeSet<Name>,
    ghosts: Ghosts,
    recall: Option<Recall>,
    /// Those whose immunity has changed since the last update or seek.
    toggled: BTreeSet<Name>,
    /// In a game that marks its changes, the world as the recorder last left it.
    marked: Option<Cast>,
    marks_despawns: bool,
    stream: Option<(Stream<Disk>, Disk)>,
    keeps_branches: bool,
    /// The branch of the latest live play, and the one before that.
    played_on: Branch,
    rewound_from: Option<Branch>,
    cinema: Cinema,
}

impl Game {
    fn new(seed: u64) -> Self {
        let world = WorldRecorder::new().track::<Name>().track::<Pose>().track::<Pack>();
        let mut world = world.track::<Friends>().track::<Motor>();
        let marks = seed % 3 == 2;
        if marks {
            world = world.with_marked_changes::<Pose>().with_marked_changes::<Friends>();
            world = world.with_marked_changes::<Motor>().with_still_marker::<Badge>();
        }
        let marks_despawns = seed % 4 == 3;
        if marks_despawns {
            world = world.without_direct_despawns();
        }
        let recorders = (world, Recorder::new());
        let mut rng = Rng::with_seed(seed);
        let mut game = Self {
            world: World::new(),
            party: Friends::default(),
            playback: PlaybackController::new(recorders).starting_at(rng.u64(..1 << 40)),
            model: Model::default(),
            crowd: [4, 12, 40][rng.usize(..3)],
            names: 0,
            window: None,
            budget: None,
            tracks_medals: false,
            teleports: BTreeSet::new(),
            ghosts: Ghosts::new(),
            toggled: BTreeSet::new(),
            marked: marks.then(Cast::new),
            marks_despawns,
            stream: None,
            recall: None,
            keeps_branches: seed % 7 < 5,
            played_on: Branch::default(),
            rewound_from: None,
            cinema: Cinema::default(),
            rng,
        };
        if game.keeps_branches {
            game.playback.keep_branches().unwrap();
        }
        if seed % 5 < 2 {
            game.start_stream();
        }
        game.configure();
        game.record();
        game
    }

    fn mark_changes(&mut self) {
        let Some(before) = &self.marked else { return };
        for (name, actor) in look_at(&self.world) {
            if before.get(&name).is_some_and(|before| *before != actor) {
                self.playback.recorder_mut().0.mark_changed(actor.handle);
            }
        }
    }

    fn configure(&mut self) {
        match self.rng.u8(..5) {
            0 | 1 => {
                let window = [1, 2, 7, 40, 1000][self.rng.usize(..5)];
                self.playback.set_window(window).unwrap();
                self.window = Some(window);
            }
            2 => self.set_budget([LARGE_BUDGET, usize::MAX][self.rng.clone().usize(..2)]),
            3 if self.window.is_some_and(|frames| frames < 100) => {
                call!(self.reserve(Load::new(self.rng.usize(..50)))).unwrap();
            }
            _ => {
                self.playback.recorder_mut().0.start_tracking::<Medal>();
                self.tracks_medals = true;
            }
        }
    }

    fn set_budget(&mut self, bytes: usize) {
        match self.playback.set_budget(bytes) {
            Ok(()) => self.budget = Some(bytes),
            Err(error) => assert!(matches!(error, Error::BudgetTooSmall { .. })),
        }
    }

    fn next_frame(&self) -> u64 {
        self.model.range().map_or(self.playback.frame(), |range| range.end() + 1)
    }

    fn record(&mut self) {
        let updated = call!(self.update());
        self.follow_update(updated);
    }

    fn follow_update(&mut self, updated: Result<(), Error>) {
        let (frame, kept) = (self.next_frame(), self.model.range());
        if let Err(error) = updated {
            assert!(matches!(error, Error::BudgetTooSmall { .. }), "{error}");
            assert_eq!(self.playback.range(), kept);
            self.set_budget(usize::MAX);
            call!(self.update()).unwrap();
        }
        self.played_on = self.playback.branch();
        let checksum = self.playback.checksum().unwrap();
        self.note_frame(frame, (look_at(&self.world), self.party.clone()), checksum);

        let range = self.playback.range().unwrap();
        let oldest = kept.map_or(frame, |range| *range.start());
        let oldest = self.window.map_or(oldest, |it| oldest.max((frame + 1).saturating_sub(it)));
        assert!(range == (oldest..=frame) || self.budget.is_some() && *range.start() > oldest);
        self.model.discard_before(*range.start());
        self.check_branches();
    }

    /// Adds a frame that has been recorded to the model.
    fn note_frame(&mut self, number: u64, (cast, party): (Cast, Friends), checksum: u64) {
        for (name, (poses, start)) in &self.ghosts {
            let pose = poses[(number - start) as usize % poses.len()];
            assert!(cast.get(name).is_none_or(|it| it.pose == pose), "the ghost {name:?}");
        }
        self.check_recall(&cast);
        self.model.note_immunity(&cast);
        self.toggled.clear();
        let (ghosts, recall) = (self.ghosts.clone(), self.recall.clone());
        let (teleports, tracks_medals) = (std::mem::take(&mut self.teleports), self.tracks_medals);
        let frame = Frame { cast, party, teleports, ghosts, recall, tracks_medals, checksum };
        self.model.line.frames.insert(number, Rc::new(frame));
    }

    /// Checks a call that shows a frame.
    fn travel(&mut self, call: impl FnOnce(&mut Self) -> Result<(), Error>) {
        self.travel_from(None, call);
    }

    /// The same, if the call has `left` another branch.
    fn travel_from(
        &mut self,
        left: Option<&Line>,
        call: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) {
        let (before, from) = (look_at(&self.world), self.playback.frame());
        call(self).unwrap();
        let (after, frame) = (look_at(&self.world), self.playback.frame());
        let fraction = self.playback.position().fract() as f32;
        let moment = Moment { frame, fraction, is_paused: self.playback.is_playback() };
        self.model.assert_shown(moment, &before, &after);
        let shown = &self.model.line.frames[&frame];
        assert_eq!(self.party, shown.follow(&shown.party, Some(&self.party), &after));
        self.toggled.clear();
        self.teleports.clear();

        if self.rng.u8(..4) == 0 {
            assert_eq!(self.playback.checksum(), Ok(shown.checksum));
        }

        let line = &self.model.line;
        let turn = left.and_then(|left| left.fork(line)).map_or(from, |fork| fork.min(from));
        let ways = [(left.unwrap_or(line), from, turn), (line, turn, frame)];
        let crossed = ways.into_iter().flat_map(|(line, from, to)| {
            let is_crossed = |(at, _): &&(u64, u32)| (from.min(to) + 1..=from.max(to)).contains(at);
            let direction = if to < from { Direction::Backward } else { Direction::Forward };
            let mut all: Vec<_> =
                line.events.iter().filter(is_crossed).map(|&it| (it, direction)).collect();
            if to < from {
                all.reverse();
            }
            all
        });
        let notices = self.playback.take_crossed().map(|it| ((it.frame, it.event), it.direction));
        assert_eq!(notices.collect::<Vec<_>>(), crossed.collect::<Vec<_>>());
    }

    fn some_frame(&mut self) -> u64 {
        let (first, last) = self.model.range().unwrap().into_inner();
        let reach = [3, 3, 20, u64::MAX][self.rng.usize(..4)];
        self.rng.u64(last.saturating_sub(reach).max(first)..=last)
    }

    fn scrub(&mut self) {
        let (frame, speed) = (self.some_frame(), f64::from(self.rng.i8(-10..=6)) / 4.0);
        match (self.rng.u8(..8), self.model.bookmark_on_line()) {
            (0, Some(frame)) => {
                self.travel(|game| call!(game.seek_bookmark("here")));
                assert_eq!(self.playback.frame(), frame);
            }
            (..4, _) => self.travel(|game| call!(game.seek(frame))),
            _ => self.travel(|game| call!(game.play(speed)).and_then(|()| call!(game.update()))),
        }
    }

    fn resume(&mut self) {
        let left = self.playback.branch();
        self.travel(|game| call!(game.resume()));
        self.leave_future(left, self.playback.frame());
        self.check_line();
    }

    fn check_line(&mut self) {
        assert_eq!(self.playback.range(), self.model.range());
        let events = self.playback.events().map(|(frame, number)| (frame, *number));
        assert_eq!(events.collect::<Vec<_>>(), self.model.line.events);
        let bookmark = self.playback.bookmarks().next().map(|(_, frame)| frame);
        assert_eq!(bookmark, self.model.bookmark_on_line());
        self.check_branches();
    }

    /// Reads the past of one entity, and may have another act it out.
    fn read(&mut self) {
        let (a, b, ghost) = (self.some_frame(), self.some_frame(), self.pick());
        let Some((name, entity)) = self.pick().filter(|it| self.model.is_member_on_line(it.0))
        else {
            return;
        };
        let (span, recorder) = (a.min(b)..=a.max(b), &self.playback.recorder().0);
        let actor = |at| self.model.line.frames[&at].cast.get(&name).filter(|it| !it.is_immune);
        let packs = span.clone().filter_map(|at| Some((at, actor(at)?.pack.clone()?)));
        assert!(recorder.trail(entity, span.clone()).unwrap().eq(packs), "the trail of {name:?}");
        assert_eq!(recorder.get(entity, a), Ok(actor(a).and_then(|it| it.pose)));

        let poses: Rc<[_]> = span.clone().map(|at| actor(at)?.pose).collect();
        let clip = recorder.clip(&[entity], span).unwrap().only::<Pose>();
        if let Some((name, ghost)) = ghost.filter(|_| !self.playback.is_playback()) {
            let (start, recorder) = (self.next_frame(), &mut self.playback.recorder_mut().0);
            self.recall.take_if(|it| it.name == name);
            if poses.iter().any(Option::is_some) {
                recorder.play_clip(&mut self.world, &clip, &[ghost], Play::looped()).unwrap();
                self.ghosts.insert(name, (poses, start));
            } else {
                recorder.stop_clip(&self.world, ghost).unwrap();
                self.ghosts.remove(&name);
            }
        }
    }

    /// Simulates some frames, which must repeat, and repeats them wrongly, which must leave no trace.
    fn check_determinism(&mut self) {
        self.record();
        let (start, names, frames) = (self.playback.frame(), self.names, self.rng.u64(1..9));
        // One that a recall brings back can get another handle in a repeat, and keeps that.
        let recalled = self.recall.as_ref().map(|it| it.name);
        let skews = 0..=u32::from(recalled.is_none());
        let handle = |world: &World| recalled.and_then(|it| Some(look_at(world).get(&it)?.handle));
        let first_handle = handle(&self.world);
        for _ in 0..frames {
            let name = self.new_name();
            moves::simulate(&mut self.world, &mut self.playback.recorder_mut().0, name);
            self.record();
        }
        let is_kept =
            self.model.line.frames.contains_key(&start) && handle(&self.world) == first_handle;
        for skew in skews.filter(|_| is_kept) {
            self.travel(|game| {
                let found =
                    call!(game.check_determinism(frames, |(world, _), playback, frame| {
                        let name = Name(names + (frame - start) as u32 + skew);
                        moves::simulate(world, &mut playback.recorder_mut().0, name);
                    }))?;
                assert!(skew > 0 || found.is_none(), "{found:?}");
                Ok(())
            });
        }
    }

    fn resume_and_clear(&mut self) {
        call!(self.resume_and_clear()).unwrap();
        (self.model, self.ghosts, self.recall, self.teleports, self.rewound_from) =
            Default::default();
        self.configure();
        self.record();
    }

    fn act(&mut self) {
        match (self.rng.u16(..400), self.playback.is_playback()) {
            (..160, _) => self.make_a_move(),
            (160..172, _) => self.check_view(),
            (172..180, _) => self.switch(),
            (180, _) => self.drop_branch(),
            (181..183, _) => self.cancel_rewind(),
            (183..194, true) => self.commit(),
            (183..188, false) => self.roll_back(),
            (188..194, false) => self.steer_recall(),
            (194..197, _) => self.check_save(),
            (197..200, _) => self.check_stream(),
            (200..215, _) => self.read(),
            (215..218, _) => self.configure(),
            (218..221, _) => {
                self.playback.bookmark("here").unwrap();
                self.model.set_bookmark(self.playback.frame());
            }
            (221, _) => self.resume_and_clear(),
            (235..255, true) if self.budget == Some(LARGE_BUDGET) => self.overflow_commit(),
            (222..235, _) | (235..350, true) => self.scrub(),
            (_, true) => self.resume(),
            (235..245, _) => {
                let number = self.new_name().0;
                self.playback.emit(number).unwrap();
                self.model.line.events.push((self.next_frame(), number));
            }
            (245..250, _) => self.check_determinism(),
            (250..265, _) if self.budget == Some(LARGE_BUDGET) => self.overflow(),
            (265..268, _) if self.budget == Some(LARGE_BUDGET) => self.rewind_a_crowd(),
            _ => self.record(),
        }
    }
}

#[test]
fn games_that_mix_every_feature_follow_the_rules_of_time() {
    let games = std::env::var("RECORDER_MIXED_GAMES").map_or(60, |games| games.parse().unwrap());
    let first = std::env::var("RECORDER_MIXED_FIRST").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + games {
        println!("seed {seed}");
        let mut game = Game::new(seed);
        for act in 0..1000 {
            game.act();
            if seed % 2 == 1 && act % 25 == 24 {
                game.check_inspection();
            }
        }
    }
}
