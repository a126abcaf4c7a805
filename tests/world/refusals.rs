//! Calls that are refused, and that must then have changed nothing.

use hecs::{Entity, World};
use recorder::hecs::{HecsAdapter, Immune, WorldRecorder};
use recorder::world::{self, Access, Adapter, Census, Departure, Play, Revival, Storage};
use recorder::{Error, Load, PlaybackController, Recorder, Timeline};

use crate::game::{Game, X, games, tracking_x};

const BUDGET: usize = 250_000;

fn under_budget(window: u64) -> Game {
    let playback = PlaybackController::new(tracking_x().track::<String>());
    let playback = playback.with_window(window).unwrap().with_budget(BUDGET).unwrap();
    Game { world: World::new(), playback }
}

fn overflow(game: &mut Game, entity: Entity) {
    game.set(entity, "a".repeat(BUDGET));
    assert!(matches!(game.playback.update(&mut game.world), Err(Error::BudgetTooSmall { .. })));
}

#[test]
fn a_move_that_does_not_fit_leaves_redo_alone_and_can_be_committed_with_more_room() {
    for keeps_branches in [false, true] {
        let mut game = under_budget(50);
        keeps_branches.then(|| game.playback.keep_branches().unwrap());
        let pawn = game.walker(0..5);
        game.playback.bookmark("end").unwrap();
        let make_move = |game: &mut Game| {
            game.seek(1);
            game.set(pawn, "a".repeat(BUDGET));
            game.playback.commit_with(&mut game.world, |_, playback| playback.emit("moved"))
        };
        assert!(matches!(make_move(&mut game), Err(Error::BudgetTooSmall { .. })));
        assert_eq!((game.playback.range(), game.playback.is_playback()), (Some(0..=4), true));
        assert_eq!(
            (game.playback.events::<&str>().count(), game.playback.branches().count()),
            (0, 1)
        );
        game.playback.seek_bookmark(&mut game.world, "end").unwrap();
        assert!(game.x(pawn) == 4.0 && game.world.get::<&String>(pawn).is_err());

        game.playback.set_budget(8 * BUDGET).unwrap();
        make_move(&mut game).unwrap();
        assert!(game.playback.events().eq([(2, &"moved")]));
        assert_eq!(game.playback.branches().count(), 1 + usize::from(keeps_branches));
    }
}

#[test]
fn a_rollback_reaches_the_present_whatever_its_frames_need() {
    let mut game = under_budget(50);
    let pawn = game.walker(0..6);
    let roll_back = |game: &mut Game, large: [u64; 2]| {
        let step = |world: &mut &mut World, _: &mut _, frame: u64| {
            let text = "a".repeat(if large.contains(&frame) { BUDGET } else { 0 });
            world.insert(pawn, (X(-(frame as f32)), text)).unwrap();
        };
        game.playback.roll_back(&mut game.world, 2, step).unwrap();
        assert_eq!((game.playback.frame(), game.x(pawn)), (5, -5.0));
    };
    roll_back(&mut game, [4, 5]);
    assert!(matches!(game.playback.update(&mut game.world), Err(Error::BudgetTooSmall { .. })));
    assert_eq!(game.playback.range(), Some(0..=5));

    roll_back(&mut game, [3, 3]);
    assert!(game.playback.memory_used() <= BUDGET);
    assert_eq!(game.playback.range(), Some(4..=5));
    game.seek(4);
    assert_eq!(game.x(pawn), -4.0);
}

#[test]
fn what_was_asked_of_a_refused_frame_holds_for_the_next() {
    let mut game = under_budget(50);
    let [starting, stopping] = [(); 2].map(|()| game.world.spawn((X(0.0),)));
    let actor = game.walker([10, 20, 30]);
    let clip = game.playback.recorder().clip(&[actor], ..).unwrap();
    let Game { world, playback } = &mut game;
    playback.recorder_mut().play_clip(world, &clip, &[stopping], Play::looped()).unwrap();
    playback.update(world).unwrap();

    playback.recorder_mut().play_clip(world, &clip, &[starting], Play::looped()).unwrap();
    playback.recorder_mut().stop_clip(world, stopping).unwrap();
    playback.recorder_mut().mark_teleport(world, actor).unwrap();
    overflow(&mut game, actor);
    game.set(actor, String::new());
    game.walk(actor, [90, 90]);
    assert_eq!((game.x(starting), game.x(stopping)), (20.0, 10.0));
    game.seek(3);
    game.step(0.5);
    assert_eq!(game.x(actor), 30.0);
}

#[test]
fn a_refused_frame_is_undone_for_an_entity_with_the_id_of_an_immune_one() {
    let mut game = under_budget(2);
    let camera = game.walker([1]);
    game.set(camera, Immune);
    game.walk(camera, [2, 3, 4]);
    game.world.despawn(camera).unwrap();
    game.update();
    let sign = game.world.spawn(());
    game.update();
    overflow(&mut game, sign);
    game.seek(game.playback.frame());
    assert!(game.world.entity(sign).unwrap().is_empty());
}

#[test]
fn a_world_recorder_that_was_edited_behind_its_controller_is_refused_until_a_clear() {
    let edits: [fn(&mut WorldRecorder); 4] = [
        Timeline::clear,
        |recorder| recorder.truncate_after(2),
        |recorder| recorder.discard_before(2),
        |recorder| *recorder = tracking_x(),
    ];
    for (edit, mut game) in edits.into_iter().flat_map(|it| games(9, tracking_x).map(|g| (it, g))) {
        let walker = game.walker(0..5);
        edit(game.playback.recorder_mut());
        assert!(matches!(game.playback.seek(&mut game.world, 3), Err(Error::Refused(_))));
        assert!(matches!(game.playback.update(&mut game.world), Err(Error::Refused(_))));
        assert_eq!((game.x(walker), game.playback.is_playback()), (4.0, false));
        game.playback.clear();
        game.walk(walker, [7, 8]);
        game.seek(0);
        assert_eq!(game.x(walker), 7.0);
    }
}

#[test]
fn a_reservation_that_the_process_cannot_have_is_an_error() {
    let [mut game, _] = games(1 << 20, tracking_x);
    let before = game.playback.memory_used();
    for entities in [1 << 28, usize::MAX] {
        let result = game.playback.reserve(&mut game.world, Load::new(entities));
        assert_eq!(result, Err(Error::ReservationTooLarge));
    }
    let result = game.playback.try_reserve_events::<u64>(usize::MAX / 9);
    assert_eq!(result, Err(Error::ReservationTooLarge));
    game.playback.reserve_events::<u64>(usize::MAX);
    assert_eq!(game.playback.memory_used(), before);

    let mut lone = Recorder::<[u64; 4096]>::new().with_window(1 << 30).unwrap();
    assert_eq!(lone.reserve(), Err(Error::ReservationTooLarge));
}

#[test]
fn a_teleport_is_refused_while_paused_and_does_not_wait_for_the_resume() {
    let (mut playback, mut x) = (PlaybackController::new(Recorder::new()), 0.0_f32);
    playback.update(&mut x).unwrap();
    playback.pause(&mut x).unwrap();
    assert_eq!(playback.recorder_mut().try_mark_teleport(), Err(Error::InPlayback));
    playback.recorder_mut().mark_teleport();
    playback.resume(&mut x).unwrap();
    playback.update(&mut 4.0).unwrap();
    playback.play(&mut x, -0.5).unwrap();
    playback.update(&mut x).unwrap();
    assert_eq!(x, 2.0);
}

/// Says that its components are in columns, and gives none.
#[derive(Default)]
struct Boastful(HecsAdapter);

impl Adapter for Boastful {
    type World = World;
    type Entity = Entity;

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, Entity>) {
        self.0.entities(world, census);
    }
    fn contains(&self, world: &World, entity: Entity) -> bool {
        world.contains(entity)
    }
    fn despawn(&mut self, _: &mut World, _: Departure<'_, Entity>) {}
    fn revive(&mut self, _: &mut World, _: &mut [Revival<Entity>]) {}
}

impl<T: hecs::Component> Access<T> for Boastful {
    fn get<R>(&self, world: &World, entity: Entity, read: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.get(world, entity, read)
    }
    fn modify(&mut self, _: &mut World, _: Entity, _: impl FnOnce(&mut T) -> bool) {}
    fn insert(&mut self, _: &mut World, _: Entity, _: T) {}
    fn remove(&mut self, _: &mut World, _: Entity) {}
    fn storage(&self, _: &World, _: usize) -> Storage {
        Storage::Column
    }
}

#[test]
fn an_adapter_that_does_not_give_its_columns_is_refused() {
    let mut playback =
        PlaybackController::new(world::WorldRecorder::<Boastful>::new().track::<X>());
    let mut world = World::new();
    playback.update(&mut world).unwrap();
    world.spawn((X(1.0),));
    for _ in 0..2 {
        assert_eq!(
            playback.update(&mut world),
            Err(Error::MissingColumn(std::any::type_name::<X>()))
        );
        assert_eq!(playback.range(), Some(0..=0));
    }
}

#[test]
fn a_view_of_handles_is_refused_where_none_leads_nowhere() {
    let recorder = world::WorldRecorder::<Boastful>::new().track::<X>();
    let (mut playback, mut view) = (PlaybackController::new(recorder), world::View::new());
    let [mut world, mut replay] = Default::default();
    playback.update(&mut world).unwrap();
    assert_eq!(playback.recorder_mut().show(&mut view, &mut replay, 0.0), Ok(()));

    playback.recorder_mut().start_tracking::<Option<Entity>>();
    playback.update(&mut world).unwrap();
    let error = playback.recorder_mut().show(&mut view, &mut replay, 1.0).unwrap_err();
    assert!(error.to_string().contains("SAVED_HANDLES"), "{error}");
    assert_eq!(view.position(), Some(0.0));
}

/// Like those of the first release, this adapter does not say how its handles are saved.
#[test]
fn an_inspector_makes_up_no_handles() {
    let recorder = world::WorldRecorder::<Boastful>::new().track::<()>();
    let (mut playback, mut world) = (PlaybackController::new(recorder), World::new());
    let [first, _] = [(); 2].map(|it| world.spawn((it,)));
    playback.update(&mut world).unwrap();
    world.despawn(first).unwrap();
    playback.update(&mut world).unwrap();

    let line = playback.inspect().unwrap().line();
    let frame = line.frame(0).unwrap();
    assert_eq!(frame.entities().map(|it| frame.handle_of(it)).collect::<Vec<_>>(), [None, None]);
    assert_eq!(frame.by_handle(0_u64), None);
    assert_eq!(line.frame(1).unwrap().entities().count(), 1);
}
