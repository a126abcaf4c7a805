//! What allocates nothing, as a full window does: proved with a counting allocator.

use std::collections::VecDeque;

use hecs::{Entity, World};
use recorder::components::{Animation, Animator, RigidBody2, Transform2};
use recorder::hecs::{View, WorldRecorder};
use recorder::{Load, PlaybackController, Recordable, Recorder};

const WINDOW: u64 = 60;

fn allocations(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}

fn animate(animator: &mut Animator, frame: u64) {
    if frame.is_multiple_of(7) {
        let state = ["idle", "run", "jump"][frame as usize % 3];
        animator.layers[0].cross_fade(Animation::looping(state, 0.4), 0.05);
    }
    animator.advance(1.0 / 60.0);
}

/// Not tracked.
struct Sprite;

type Actor = (Transform2, RigidBody2, Animator);
type Debris = (Transform2, Sprite);

struct Game {
    world: World,
    playback: PlaybackController<WorldRecorder>,
    /// The entities replaced per frame.
    churn: usize,
    doomed: Vec<Entity>,
    rng: fastrand::Rng,
}

fn actor() -> Actor {
    (Transform2::default(), RigidBody2::default(), Animator::new([Animation::looping("idle", 1.0)]))
}

impl Game {
    fn new(churn: usize) -> Self {
        let mut game = Self::packed(churn);
        game.playback.set_window(WINDOW).unwrap();
        game
    }

    fn packed(churn: usize) -> Self {
        let recorder =
            WorldRecorder::new().track::<Transform2>().track::<RigidBody2>().track::<Animator>();
        let playback = PlaybackController::new(recorder);
        let mut world: World = (0..150).map(|_| actor()).collect();
        // What hecs needs for the game's own spawns and queries.
        world.reserve::<Debris>(500);
        world.reserve::<Actor>(50);
        let mut game = Self {
            world,
            playback,
            churn,
            doomed: Vec::with_capacity(999),
            rng: fastrand::Rng::with_seed(1),
        };
        game.simulate();
        game
    }

    fn simulate(&mut self) {
        let frame = self.playback.frame();
        for (transform, animator) in
            self.world.query_mut::<(&mut Transform2, Option<&mut Animator>)>()
        {
            transform.translation[0] += self.rng.f32();
            animator.into_iter().for_each(|animator| animate(animator, frame));
        }
        self.doomed.extend(self.world.query_mut::<Entity>().with::<&Animator>());
        self.rng.shuffle(&mut self.doomed);
        for entity in self.doomed.drain(..).take(self.churn) {
            self.world.despawn(entity).unwrap();
            self.world.spawn(actor());
        }
    }

    fn record(&mut self, frames: u64) {
        for _ in 0..frames {
            self.simulate();
            self.playback.update(&mut self.world).unwrap();
        }
    }

    fn rewind(&mut self, speed: f64, updates: u64) {
        self.playback.play(&mut self.world, speed).unwrap();
        (0..updates).for_each(|_| self.playback.update(&mut self.world).unwrap());
    }

    fn resume(&mut self) {
        self.playback.resume(&mut self.world).unwrap();
    }

    /// Has `other` simulate the last frames again, so that they come out differently.
    fn roll_back(&mut self, other: &mut Self) {
        let frame = self.playback.frame() - 8;
        let rolled_back = self.playback.roll_back(&mut self.world, frame, |world, playback, _| {
            std::mem::swap(&mut other.world, world);
            other.simulate();
            std::mem::swap(&mut other.world, world);
            playback.emit(other.rng.u8(..2)).unwrap();
        });
        rolled_back.and(self.playback.checksum()).unwrap();
        self.playback.take_crossed::<u8>().for_each(drop);
    }
}

#[test]
fn a_full_window_records_and_steps_back_without_allocating() {
    for churn in [0, 3] {
        let mut game = Game::new(churn);
        game.record(WINDOW);
        let held = game.playback.memory_used();
        assert_eq!(allocations(|| game.record(10 * WINDOW)), 0, "recording, churn {churn}");
        assert_eq!(allocations(|| game.rewind(-1.0, WINDOW)), 0, "stepping back, churn {churn}");
        assert_eq!(allocations(|| game.rewind(0.3, WINDOW)), 0, "blending, churn {churn}");
        assert_eq!(game.playback.memory_used(), held);
    }
}

#[test]
fn rewinding_and_resuming_reuses_memory() {
    let mut game = Game::new(3);
    game.record(WINDOW);
    let mut round = |frames| {
        game.rewind(-1.0, frames);
        game.resume();
        game.record(frames + 5);
    };
    // To restore query order, hecs gets one more archetype, once.
    round(WINDOW / 2);
    assert_eq!(allocations(|| (1..WINDOW).step_by(3).for_each(round)), 0);
}

#[test]
fn rolling_back_in_every_frame_allocates_nothing_once_warm() {
    let mut game = Game::new(3);
    game.record(WINDOW);
    let mut other = Game::new(3);
    let mut round = |_| {
        game.record(1);
        game.roll_back(&mut other);
    };
    (0..2 * WINDOW).for_each(&mut round);
    assert_eq!(allocations(|| (0..5 * WINDOW).for_each(round)), 0);
}

#[test]
fn a_rollback_needs_no_room_for_the_slots_that_it_frees() {
    let mut game = Game::new(3);
    // hecs has a list of its own for what is despawned.
    let spare: Vec<_> = (0..3 * WINDOW).map(|_| game.world.spawn(())).collect();
    spare.iter().for_each(|&entity| game.world.despawn(entity).unwrap());
    spare.iter().for_each(|_| _ = game.world.spawn(()));
    game.record(2 * WINDOW);
    for victims in [1, 100] {
        let Game { playback, world, doomed, .. } = &mut game;
        let frame = playback.frame() - 1;
        let bomb = |world: &mut &mut World, _: &mut _, _| {
            doomed
                .extend(world.query_mut::<Entity>().with::<&Animator>().into_iter().take(victims));
            doomed.drain(..).for_each(|entity| world.despawn(entity).unwrap());
        };
        let count = allocations(|| playback.roll_back(world, frame, bomb).unwrap());
        assert!(victims == 1 || count == 0, "{count}");
    }
}

#[test]
fn a_packed_history_grows_in_its_updates_and_not_in_its_rollbacks() {
    let (mut game, mut other) = (Game::packed(3), Game::packed(3));
    game.record(WINDOW);
    // A few blocks end on the way.
    for round in 0..1_500 {
        game.record(1);
        let count = allocations(|| game.roll_back(&mut other));
        assert!(round < 2 * WINDOW || count == 0, "{count} in round {round}");
    }
}

#[test]
fn a_kill_cam_does_not_start_again_after_a_rollback_of_later_frames() {
    for new in [Game::new, Game::packed] {
        let (mut game, mut other) = (new(0), new(0));
        let (mut view, mut replay) = (View::new(), World::new());
        game.record(WINDOW);
        for round in 0..3 * WINDOW {
            game.record(1);
            let count = allocations(|| {
                game.roll_back(&mut other);
                let position = game.playback.frame() as f64 - 20.5;
                game.playback.recorder_mut().show(&mut view, &mut replay, position).unwrap();
            });
            assert!(round < 2 * WINDOW || count == 0, "{count} in round {round}");
        }
    }
}

#[test]
fn a_rollback_into_frames_that_a_view_has_had_packed_allocates_nothing() {
    let (mut game, mut other) = (Game::packed(0), Game::packed(0));
    let (mut view, mut replay) = (View::new(), World::new());
    game.record(WINDOW);
    for round in 0..3 * WINDOW {
        game.record(1);
        let position = game.playback.frame() as f64 - 3.0;
        game.playback.recorder_mut().show(&mut view, &mut replay, position).unwrap();
        let count = allocations(|| game.roll_back(&mut other));
        assert!(round < 2 * WINDOW || count == 0, "{count} in round {round}");
    }
}

#[test]
fn a_rollback_of_a_packed_value_that_changes_in_other_frames_allocates_nothing() {
    let (mut playback, mut grid) = (PlaybackController::new(Recorder::new()), [0_u32; 200]);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut step = |grid: &mut [u32; 200]| {
        let changing = if rng.u8(..4) == 0 { 0 } else { rng.usize(150..200) };
        grid[..changing].fill_with(|| rng.u32(..1_000));
    };
    for frame in 0..3_000_u64 {
        step(&mut grid);
        playback.update(&mut grid).unwrap();
        let count = allocations(|| {
            playback.roll_back(&mut grid, frame.saturating_sub(8), |it, _, _| step(it)).unwrap();
        });
        assert!(frame < 2 * WINDOW || count == 0, "{count} in frame {frame}");
    }
}

#[test]
fn a_reservation_holds_from_the_first_frame_and_through_the_first_explosion() {
    let mut game = Game::new(1);
    game.playback.reserve(&mut game.world, Load::new(800)).unwrap();
    game.playback.recorder_mut().adapter_mut().reserve_despawned::<Debris>(500);
    let mut debris = VecDeque::with_capacity(500);
    let play = || {
        game.record(20);
        debris.extend((0..500).map(|_| game.world.spawn((Transform2::default(), Sprite))));
        game.record(20);
        debris.drain(..).for_each(|piece| game.playback.recorder_mut().despawn_later(piece));
        game.record(30);
        game.rewind(-1.0, WINDOW);
    };
    assert_eq!(allocations(play), 0);
}

#[test]
fn a_lone_recorder_is_a_ring_too() {
    // The long window spans more frames than the container keeps in one run by default.
    for (window, is_reserved) in [(WINDOW, false), (WINDOW, true), (1, false), (5_000, false)] {
        let mut history = Recorder::new().with_window(window).unwrap();
        let (_, _, mut animator) = actor();
        let mut record = |history: &mut Recorder<Animator>, frames| {
            for frame in 0..frames {
                animate(&mut animator, frame);
                history.push(&animator).unwrap();
            }
        };
        if is_reserved {
            history.reserve().unwrap()
        } else {
            record(&mut history, window)
        }
        let play = || {
            for _ in 0..3 {
                record(&mut history, 3 * window);
                while history.pop(&mut actor().2).is_some() {}
            }
        };
        assert_eq!(allocations(play), 0, "window {window}");
    }
}

#[test]
fn strings_and_vectors_reuse_the_memory_of_discarded_values() {
    #[derive(Recordable)]
    struct Log(String, Vec<f32>);

    let (mut history, mut log) =
        (Recorder::new().with_window(WINDOW).unwrap(), Log("a".repeat(20), vec![0.0; 9]));
    let mut record = |frames| {
        for frame in 0..frames {
            log.0.replace_range(..1, ["a", "b"][frame as usize % 2]);
            log.1[0] += 1.0;
            history.push(&log).unwrap();
        }
    };
    record(WINDOW + 2);
    assert_eq!(allocations(|| record(5 * WINDOW)), 0);
}

#[test]
fn playing_through_a_packed_history_allocates_nothing() {
    let mut playback = PlaybackController::new(WorldRecorder::new().track::<Transform2>());
    let mut world: World = (0..100).map(|_| (Transform2::default(),)).collect();
    for _ in 0..1_200 {
        world.query_mut::<&mut Transform2>().into_iter().for_each(|it| it.rotation += 0.1);
        playback.update(&mut world).unwrap();
    }
    playback.play(&mut world, -0.75).unwrap();
    assert_eq!(allocations(|| (0..1_600).for_each(|_| playback.update(&mut world).unwrap())), 0);
    assert_eq!(playback.frame(), 0);
}
