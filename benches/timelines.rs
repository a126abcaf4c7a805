//! Branches, a recall, a view and a rollback, in the scene of the `game` benchmark.

#[path = "support/game.rs"]
mod game;
#[expect(dead_code, reason = "no ring is the baseline here")]
#[path = "support/hecs_stage.rs"]
mod hecs_stage;
mod support;

use game::{Game, Name};
use hecs::{Entity, World};
use hecs_stage::Stage;
use recorder::hecs::View;
use support::{Playback, Times, milliseconds, print_figure, print_ratio, section, with_heap};

const SECOND: u64 = 60;
/// Long enough for the bullets to reach their number, and for a window to fill.
const WARM_UP: u64 = 8 * SECOND;
const WINDOW: u64 = 5 * SECOND;
/// How long a recall lasts.
const RECALL: u64 = 2 * SECOND;
/// How many frames behind the game a kill-cam is.
const REPLAY: f64 = 180.0;

struct Run {
    stage: Stage,
    game: Game,
    playback: Playback,
}

impl Run {
    /// A game that has been going for a while, and has no history yet.
    fn unrecorded(window: Option<u64>) -> Self {
        let mut stage = Stage::default();
        let mut game = Game::new(&mut stage);
        (0..3 * SECOND).for_each(|_| game.tick(&mut stage));
        let mut playback = hecs_stage::controller().with_branches().unwrap();
        window.into_iter().for_each(|frames| playback.set_window(frames).unwrap());
        Self { stage, game, playback }
    }

    fn new(window: Option<u64>) -> Self {
        let mut run = Self::unrecorded(window);
        run.play(WARM_UP);
        run
    }

    /// Simulates a frame, and returns how long recording it takes.
    fn tick(&mut self) -> f64 {
        self.game.tick(&mut self.stage);
        milliseconds(|| self.playback.update(&mut self.stage.0).unwrap())
    }

    fn play(&mut self, frames: u64) {
        (0..frames).for_each(|_| _ = self.tick());
    }

    fn seek(&mut self, frame: u64) -> f64 {
        milliseconds(|| self.playback.seek(&mut self.stage.0, frame).unwrap())
    }

    fn resume_at(&mut self, frame: u64) {
        self.seek(frame);
        self.playback.resume(&mut self.stage.0).unwrap();
        self.game.find_bullets(&mut self.stage);
    }
}

fn memory_of_branches() {
    // Each second is followed by a rewind of this many frames.
    let [line, fan, stairs] = [0, SECOND, SECOND / 2].map(|rewind| {
        let mut run = Run::new(None);
        let play = || {
            for _ in 0..100 {
                run.play(SECOND);
                run.resume_at(run.playback.frame() - rewind);
            }
        };
        with_heap(play).1
    });
    print_figure("100 seconds in a line", line / 1e6, "MB");
    print_figure("100 branches of a second, from one frame", fan / line, "x that");
    print_figure("each from the middle of the last", stairs / line, "x that");
}

fn switching(window: Option<u64>) {
    let mut run = Run::new(window);
    let (fork, first) = (run.playback.frame(), run.playback.branch());
    run.play(SECOND);
    run.resume_at(fork);
    run.play(SECOND);
    let (second, end) = (run.playback.branch(), fork + SECOND);
    let (mut seeks, mut switches) = (Times::default(), Times::default());
    for _ in 0..25 {
        [fork - SECOND, end].into_iter().for_each(|frame| seeks.push(run.seek(frame)));
        for branch in [first, second] {
            switches
                .push(milliseconds(|| run.playback.switch(&mut run.stage.0, branch, end).unwrap()));
        }
    }
    print_ratio(
        "a switch, 60 frames back and 60 on",
        switches.median(),
        seeks.median(),
        "a seek of 120",
    );
}

fn recall(window: Option<u64>) {
    let (mut run, mut starts) = (Run::new(window), Times::default());
    let units: Vec<_> = run.stage.all::<Name>();
    let [mut without, mut with, mut firsts] = [(); 3].map(|()| Times::default());
    for &unit in &units[..20] {
        (0..RECALL).for_each(|_| without.push(run.tick()));
        let recorder = run.playback.recorder_mut();
        starts.push(milliseconds(|| recorder.recall(&[unit], .., -1).unwrap()));
        // The start has read the whole history, and so pushed the world out of the cache.
        let first = run.tick();
        [&mut firsts, &mut with].into_iter().for_each(|times| times.push(first));
        (1..RECALL).for_each(|_| with.push(run.tick()));
        run.playback.recorder_mut().end_recall(unit).unwrap();
    }
    print_ratio("an update with a recall", with.median(), without.median(), "one without");
    print_ratio("the first of those", firsts.median(), without.median(), "one without");
    print_ratio(
        "its start, over the whole history",
        starts.median(),
        without.median(),
        "an update",
    );
}

fn kill_cam(window: Option<u64>) {
    let [mut first_frames, mut frames, mut blends, mut steps] = [(); 4].map(|()| Times::default());
    let [mut presents, mut starts, mut restarts] = [(); 3].map(|()| Times::default());
    let show = |run: &mut Run, (view, world): &mut (View, World), ago: f64| {
        let position = run.playback.frame() as f64 - ago;
        milliseconds(|| run.playback.recorder_mut().show(view, world, position).unwrap())
    };
    for _ in 0..7 {
        let (mut run, mut camera) = (Run::unrecorded(window), Default::default());
        first_frames.push(run.tick());
        run.play(WARM_UP);
        presents.push(show(&mut run, &mut Default::default(), 0.0));
        starts.push(show(&mut run, &mut camera, REPLAY));
        for tick in 0..2 * SECOND {
            run.tick();
            match tick.checked_sub(SECOND) {
                None => frames.push(show(&mut run, &mut camera, REPLAY)),
                Some(slow) => blends.push(show(&mut run, &mut camera, REPLAY + 0.7 * slow as f64)),
            }
        }
        run.play(10 * SECOND);
        restarts.push(show(&mut run, &mut camera, REPLAY));
        (0..SECOND).for_each(|_| steps.push(run.seek(run.playback.frame() - 1)));
    }
    print_ratio("a kill-cam frame", frames.median(), steps.median(), "a step back");
    print_ratio("the same in slow motion", blends.median(), steps.median(), "a step back");
    for (what, times) in [
        ("a new view of the present", presents),
        ("a new view of 3 s ago", starts),
        ("an old view of 3 s ago, 10 s later", restarts),
    ] {
        print_ratio(what, times.median(), first_frames.median(), "the first frame");
    }
}

fn rollback(window: Option<u64>) {
    let mut run = Run::new(window);
    let ([mut updates, mut rollbacks, mut checksums], mut allocations) = (Default::default(), 0);
    for round in 0..2 * WINDOW {
        Times::push(&mut updates, run.tick());
        let Run { stage, game, playback } = &mut run;
        let (mut world, start) = (std::mem::take(&mut stage.0), playback.frame() - 8);
        let (mut time, mut own_time, mut own_allocations) = (0.0, 0.0, 0);
        let mut step = |world: &mut &mut World, _: &mut Playback, frame| {
            let simulate = || {
                std::mem::swap(&mut stage.0, world);
                (frame == start + 1).then(|| game.find_bullets(stage));
                game.tick(stage);
                std::mem::swap(&mut stage.0, world);
            };
            own_time += milliseconds(|| {
                own_allocations += allocation_counter::measure(simulate).count_total
            });
        };
        let counted = allocation_counter::measure(|| {
            time = milliseconds(|| playback.roll_back(&mut world, start, &mut step).unwrap());
        });
        stage.0 = world;
        Times::push(&mut checksums, milliseconds(|| _ = playback.checksum().unwrap()));
        if round >= WINDOW {
            Times::push(&mut rollbacks, time - own_time);
            allocations += counted.count_total - own_allocations;
        }
    }
    print_ratio("a rollback of 8 frames", rollbacks.median(), updates.median(), "an update");
    print_figure(&format!("the allocations of {WINDOW}, once warm"), allocations as f64, "");
    print_ratio("a checksum", checksums.median(), updates.median(), "an update");
}

fn main() {
    if section("memory of branches, packed") {
        memory_of_branches();
    }
    for (history, window) in [("window", Some(WINDOW)), ("packed", None)] {
        let parts = [
            ("switch", switching as fn(_)),
            ("recall", recall),
            ("view", kill_cam),
            ("rollback", rollback),
        ];
        for (name, part) in parts {
            section(&format!("{name}, {history}")).then(|| part(window));
        }
    }
}
