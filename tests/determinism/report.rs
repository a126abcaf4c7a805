//! What the check could not see, and what it must leave alone.

use recorder::hecs::Immune;
use recorder::world::Play;
use recorder::{
    Divergence, Footprint, PlaybackController, Playhead, Recordable, Recorder, Timeline,
};

use crate::game::{X, games, tracking_x};

#[test]
fn a_field_that_is_recorded_always_is_compared_if_it_can_be_and_named_if_not() {
    #[derive(Clone)]
    struct Script;

    #[derive(Recordable)]
    struct Brain {
        #[record(always)]
        script: Script,
        #[record(always)]
        mood: u32,
    }

    let mut brain = Brain { script: Script, mood: 0 };
    let mut playback = PlaybackController::new(Recorder::new());
    (0..3).for_each(|_| playback.update(&mut brain).unwrap());

    let unsure = playback.check_determinism(&mut brain, 2, |_, _, _| ()).unwrap().unwrap();
    assert_eq!((unsure.is_uncompared, &*unsure.field), (true, "script"));
    let report = playback.determinism_report(&mut brain, 2, |it, _, _| it.mood = 5).unwrap();
    let found = report.divergence.unwrap();
    assert_eq!((found.is_uncompared, &*found.field, &*found.repeated), (false, "mood", "5"));
    assert_eq!(report.uncompared, [unsure]);
}

struct Blind;

impl Timeline for Blind {
    type State<'a> = ();

    fn record(&mut self, (): &mut (), _: u64) {}
    fn restore(&mut self, (): &mut (), _: Playhead<'_>) {}
    fn truncate_after(&mut self, _: u64) {}
    fn discard_before(&mut self, _: u64) {}
    fn clear(&mut self) {}
    fn footprint(&self) -> Footprint {
        Footprint::default()
    }
}

#[test]
fn the_report_lists_what_took_no_part_and_what_is_not_tracked() {
    let mut world = hecs::World::new();
    let player = world.spawn((X(0.0), 1_u8, 1_u16));
    world.spawn((X(0.0), Immune, 1_u32));
    world.spawn((1_u64,));
    let mut playback = PlaybackController::new((tracking_x(), Blind));
    (0..2).for_each(|_| playback.update((&mut world, ())).unwrap());
    playback.recorder_mut().0.start_tracking::<u16>();
    playback.update((&mut world, ())).unwrap();

    let report = playback.determinism_report((&mut world, ()), 2, |_, _, _| ()).unwrap();
    assert_eq!(report.divergence, None);
    assert_eq!(report.skipped, ["u16", std::any::type_name::<Blind>()]);
    let [untracked] = &report.untracked[..] else { panic!("{report}") };
    assert!(untracked.is::<u8>() && untracked.entity == format!("{player:?}"));
}

#[test]
fn an_immune_ghost_is_not_played_on_again() {
    for mut game in games(20, tracking_x) {
        let (ghost, actor) = (game.world.spawn((Immune,)), game.walker(0..4));
        let clip = game.playback.recorder().clip(&[actor], ..).unwrap();
        let recorder = game.playback.recorder_mut();
        recorder.play_clip(&mut game.world, &clip, &[ghost], Play::once()).unwrap();
        game.walk(actor, [7; 4]);
        let found = game.playback.check_determinism(&mut game.world, 4, |_, _, _| ()).unwrap();
        assert_eq!((found.unwrap().frame, game.x(ghost)), (4, 3.0));
    }
}

#[test]
fn a_repeated_spawn_does_not_take_the_name_of_the_entity_whose_handle_it_gets() {
    for mut game in games(20, tracking_x) {
        game.update();
        let [first, second] = [game.walker([1]), game.walker([2])];
        [second, first].into_iter().for_each(|it| game.world.despawn(it).unwrap());
        game.world.spawn(("bystander",));
        game.update();
        game.seek(1);
        let spawn = |world: &mut &mut hecs::World, _: &mut _, _| _ = world.spawn((X(1.0),));
        assert_eq!(game.playback.check_determinism(&mut game.world, 1, spawn), Ok(None));
        assert_eq!(game.playback.recorder().get(second, 2), Ok(Some(X(2.0))));
    }
}

#[test]
fn what_a_timeline_of_the_games_own_cannot_compare_hides_no_other_difference() {
    struct Unsure;

    impl Timeline for Unsure {
        type State<'a> = ();

        fn record(&mut self, (): &mut (), _: u64) {}
        fn restore(&mut self, (): &mut (), _: Playhead<'_>) {}
        fn truncate_after(&mut self, _: u64) {}
        fn discard_before(&mut self, _: u64) {}
        fn clear(&mut self) {}
        fn footprint(&self) -> Footprint {
            Footprint::default()
        }
        fn compare(&mut self, (): &mut (), playhead: Playhead<'_>) -> Option<Divergence> {
            let mut unsure = Divergence::new(playhead.frame, "script", "", "");
            unsure.is_uncompared = true;
            Some(unsure)
        }
    }

    let (mut playback, mut x) = (PlaybackController::new((Unsure, Recorder::new())), 0);
    (0..3).for_each(|_| playback.update(((), &mut x)).unwrap());
    let report = playback.determinism_report(((), &mut x), 2, |(_, x), _, _| **x = 1).unwrap();
    assert_eq!(report.divergence.unwrap().component, "i32");
    assert_eq!(report.uncompared[0].component, "script");
}

#[test]
fn the_order_of_a_hash_table_is_named_as_a_cause_unless_it_is_kept() {
    use std::collections::HashSet;
    use std::hash::{BuildHasherDefault, DefaultHasher};

    type Table = HashSet<u32, BuildHasherDefault<DefaultHasher>>;

    #[derive(Recordable, Default)]
    struct Loose {
        waiting: Table,
    }

    #[derive(Recordable, Default)]
    struct Kept(#[record(keep_order)] Table);

    /// The table grows and shrinks after the frame whose first key matters.
    fn check<T: Recordable + Default>(table: fn(&mut T) -> &mut Table) -> Option<Divergence> {
        let step = |value: &mut T, frame| match (table(value), frame) {
            (table, 0) => table.extend(0..20),
            (table, 1) => _ = table.iter().next().copied().map(|first| table.remove(&first)),
            (table, 2) => table.extend(20..5_000),
            (table, _) => table.retain(|&key| key < 20),
        };
        let (mut playback, mut value) = (PlaybackController::new(Recorder::new()), T::default());
        for frame in 0..4 {
            step(&mut value, frame);
            playback.update(&mut value).unwrap();
        }
        playback.check_determinism(&mut value, 3, |value, _, frame| step(value, frame)).unwrap()
    }

    let found = check(|it: &mut Loose| &mut it.waiting).unwrap();
    assert!(found.reordered[0].ends_with("Loose.waiting"), "{found}");
    assert!(found.to_string().ends_with("which `#[record(keep_order)]` keeps"));
    assert_eq!(check(|it: &mut Kept| &mut it.0), None);
}
