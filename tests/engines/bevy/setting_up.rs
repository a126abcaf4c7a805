//! A system on `Added` sets up each entity once, across resumes, loads and patches.

use bevy_app::FixedMainScheduleOrder;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};

use super::continuing::{InMenu, save};
use super::game::*;

/// It has not run yet.
fn game(add: impl FnOnce(&mut App) -> &mut App) -> Game {
    let mut app = App::new();
    app.add_plugins((TimePlugin, RewindPlugin::default()))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .rewind_component::<Health>();
    add(&mut app);
    Game { app }
}

fn set_up<T: Component>(units: Query<&mut Health, Added<T>>) {
    units.into_iter().for_each(|mut it| it.0 += 100);
}

fn healths(game: &mut Game) -> Vec<u32> {
    game.all::<Health>().into_iter().map(|it| game.get::<Health>(it).unwrap().0).collect()
}

/// The healths in `second`, once it has started with a load of `first`.
fn continued(mut first: Game, mut second: Game) -> Vec<u32> {
    let file = save(&mut first);
    let load = move |mut playback: ResMut<Playback>, mut commands: Commands| {
        let file = file.clone();
        commands.queue(move |world: &mut World| _ = Playback::load(world, &file[..]).unwrap());
        playback.resume(&mut commands);
    };
    second.app.add_systems(PostStartup, load);
    second.run(4);
    healths(&mut second)
}

fn played(mut game: Game) -> Game {
    game.spawn(Health(1));
    game.run(5);
    assert_eq!(healths(&mut game), [101]);
    game
}

#[test]
fn a_load_at_start_up_builds_each_schedule_with_gameplay_and_no_other() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Own(u8);

    struct Ready;

    impl FromWorld for Ready {
        fn from_world(world: &mut World) -> Self {
            assert!(world.contains_resource::<Score>(), "its schedule was built");
            Self
        }
    }

    for label in [FixedUpdate.intern(), Update.intern(), RunFixedMainLoop.intern(), Own(0).intern()]
    {
        let [mut first, second] = [(); 2].map(|()| {
            game(|app| {
                let mut order = app.world_mut().resource_mut::<FixedMainScheduleOrder>();
                order.insert_after(FixedUpdate, Own(0));
                app.add_systems(Own(1), (|_: Local<Ready>| ()).run_if(is_recording));
                app.add_systems(label, set_up::<Health>.run_if(is_recording))
            })
        });
        // The second game lacks it, and so looks in vain.
        first.app.add_systems(FixedUpdate, healths_are_read.run_if(is_recording));
        first.run(1);
        first.world().insert_resource(Score(0));
        first.world().run_schedule(Own(1));
        first.run(20);
        assert_eq!(continued(played(first), second), [101], "{label:?}");
    }

    fn healths_are_read(_: Query<&Health>) {}
}

#[test]
fn a_patch_can_move_a_system_or_add_a_namesake() {
    mod heroes {
        use super::*;

        pub fn equip(units: Query<&mut Health, Added<Health>>) {
            set_up(units);
        }
    }

    mod doors {
        use super::*;

        pub fn equip(units: Query<&mut Health, Added<Health>>) {
            units.into_iter().for_each(|mut it| it.0 += 20);
        }
    }

    let first =
        || played(game(|it| it.add_systems(FixedUpdate, heroes::equip.run_if(is_recording))));
    let moved = game(|it| it.add_systems(FixedUpdate, doors::equip.run_if(is_recording)));
    let both = (doors::equip.run_if(is_recording), heroes::equip.run_if(is_recording));
    let both = game(|it| it.add_systems(FixedUpdate, both));
    assert_eq!([continued(first(), moved), continued(first(), both)], [[101], [121]]);
}

#[test]
fn a_renamed_type_is_added_with_its_entity() {
    #[derive(Component, Recordable)]
    struct Hero;

    #[derive(Component, Recordable)]
    #[record(alias = "Hero")]
    struct Knight;

    fn with<T: Component<Mutability = bevy_ecs::component::Mutable> + Recordable>() -> Game {
        let system = IntoSystem::into_system(set_up::<T>).with_name("set_up");
        game(|it| it.rewind_component::<T>().add_systems(FixedUpdate, system.run_if(is_recording)))
    }

    let mut first = with::<Hero>();
    first.run(3);
    let spawn = |mut commands: Commands| _ = commands.spawn((Health(1), Hero, Rewind));
    first.app.add_systems(FixedPostUpdate, spawn);
    first.run(1);
    assert_eq!(continued(first, with::<Knight>()), [101]);
}

#[test]
fn what_an_entity_had_before_it_got_its_marker_is_not_added_again() {
    fn mark(units: Query<Entity, Added<Health>>, mut commands: Commands) {
        units.iter().for_each(|it| _ = commands.entity(it).insert(Rewind));
    }

    let systems = || (set_up::<Health>, mark).chain().run_if(is_recording);
    let [mut first, second] = [(); 2].map(|()| game(|it| it.add_systems(FixedUpdate, systems())));
    first.run(3);
    first.world().spawn(Health(1));
    first.run(1);
    assert_eq!(continued(first, second), [101]);
}

#[test]
fn a_patch_can_add_a_condition_or_a_system_with_the_same_conditions() {
    fn heal(units: Query<&mut Health>) {
        units.into_iter().for_each(|mut it| it.0 += 100);
    }
    fn jingle() {}
    fn show() {}

    let with_patch = |patch: u8| {
        let heal = if patch == 1 { heal.run_if(|| true) } else { heal.into_configs() };
        let heal = heal.run_if(is_recording).run_if(resource_changed::<Score>);
        let heal = if patch == 2 { heal.run_if(|| true) } else { heal };
        game(|app| {
            if patch == 3 {
                app.add_systems(
                    FixedUpdate,
                    jingle.run_if(is_recording).run_if(resource_changed::<Score>),
                );
            }
            let show = show.run_if(is_recording).run_if(resource_changed::<Score>);
            app.rewind_resource::<Score>().insert_resource(Score(0));
            app.add_systems(FixedUpdate, (show, heal))
        })
    };
    for patch in 0..4 {
        assert_eq!(continued(played(with_patch(0)), with_patch(patch)), [101], "{patch}");
    }
}

#[test]
fn a_message_reaches_its_reader_when_a_patch_adds_a_namesake() {
    #[derive(Message, Recordable, Clone)]
    struct Hit;

    fn on_hit(mut hits: MessageReader<Hit>, mut units: Query<&mut Health>) {
        hits.read().for_each(|_| units.iter_mut().for_each(|mut it| it.0 += 100));
    }

    let [mut first, second] = [false, true].map(|is_patched| {
        game(|app| {
            if is_patched {
                fn on_hit(_: MessageReader<Hit>) {}
                app.add_systems(FixedUpdate, on_hit.run_if(is_recording));
            }
            app.rewind_unread::<Hit>().add_systems(FixedUpdate, on_hit.run_if(is_recording))
        })
    });
    first.spawn(Health(1));
    first.run(3);
    first.app.add_systems(FixedPostUpdate, |mut hits: MessageWriter<Hit>| _ = hits.write(Hit));
    first.run(1);
    assert_eq!((healths(&mut first), continued(first, second)), (vec![1], vec![101]));
}

#[test]
fn a_type_that_a_patch_registers_is_added_with_its_entity() {
    #[derive(Component, Recordable, Default)]
    struct Brain;

    #[derive(Component, Recordable)]
    #[require(Brain)]
    struct Enemy;

    let [mut first, mut second] = [(); 2].map(|()| {
        game(|it| {
            it.rewind_component::<Enemy>()
                .add_systems(FixedUpdate, set_up::<Brain>.run_if(is_recording))
        })
    });
    second.app.rewind_component::<Brain>();
    first.run(3);
    first
        .app
        .add_systems(FixedPostUpdate, |mut it: Commands| _ = it.spawn((Health(1), Enemy, Rewind)));
    first.run(1);
    assert_eq!(continued(first, second), [101]);
}

/// It runs now and then, as that of a state does.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct Fight;

fn with_fight() -> Game {
    game(|it| it.add_systems(Fight, set_up::<Health>.run_if(is_recording)))
}

fn long_after_a_fight() -> Game {
    let mut game = with_fight();
    game.spawn(Health(1));
    game.run(2);
    game.world().run_schedule(Fight);
    game.run(30);
    game
}

fn load_and_resume(game: &mut Game, saved: &mut Game) {
    game.run(2);
    Playback::load(game.world(), &save(saved)[..]).unwrap();
    game.resume();
}

fn healths_after_a_fight(mut game: Game) -> Vec<u32> {
    game.world().run_schedule(Fight);
    let mut healths = healths(&mut game);
    healths.sort_unstable();
    healths
}

#[test]
fn a_late_schedule_sees_a_spawn_from_between_a_load_and_a_rewind() {
    let mut game = with_fight();
    load_and_resume(&mut game, &mut long_after_a_fight());
    game.run(2);
    game.spawn(Health(2));
    let frame = game.run(4);
    game.seek(frame - 1);
    game.resume();
    game.run(2);
    assert_eq!(healths_after_a_fight(game), [101, 102]);
}

#[test]
fn a_patch_can_add_a_namesake_to_a_late_schedule() {
    fn set_up<T: Component>(units: Query<&mut Health, Added<T>>) {
        units.into_iter().for_each(|mut it| it.0 += 20);
    }
    let (new, old) = (set_up::<Health>, self::set_up::<Health>);
    let mut game =
        game(|it| it.add_systems(Fight, (new.run_if(is_recording), old.run_if(is_recording))));
    load_and_resume(&mut game, &mut long_after_a_fight());
    game.run(2);
    assert_eq!(healths_after_a_fight(game), [121]);
}

#[test]
fn a_schedule_that_first_runs_long_after_a_load_sets_up_nothing_again() {
    let mut last = long_after_a_fight();
    // Only the third game runs it, and each rewinds first.
    for _ in 0..2 {
        let mut next = with_fight();
        load_and_resume(&mut next, &mut last);
        let frame = next.run(30);
        next.seek(frame - 2);
        next.resume();
        next.run(2);
        last = next;
    }
    last.spawn(Health(2));
    assert_eq!(healths_after_a_fight(last), [101, 102]);
}

fn with_menu() -> Game {
    let system = set_up::<Health>.run_if(is_recording).run_if(not(resource_exists::<InMenu>));
    game(|it| it.add_systems(FixedUpdate, system))
}

fn leave_menu_after(ticks: u32, game: &mut Game) {
    game.world().insert_resource(InMenu);
    game.resume();
    game.run(ticks);
    game.world().remove_resource::<InMenu>();
    game.run(3);
}

#[test]
fn an_addition_waits_for_a_system_that_skips_ticks_after_a_resume() {
    for ticks in [0, 1, 40] {
        let mut game = with_menu();
        game.run(3);
        game.world().insert_resource(InMenu);
        game.spawn(Health(1));
        let frame = game.run(1);
        game.world().remove_resource::<InMenu>();
        game.run(2);
        game.seek(frame);
        leave_menu_after(ticks, &mut game);
        assert_eq!(healths(&mut game), [101], "{ticks}");
    }
}

#[test]
fn an_addition_waits_through_a_second_resume_at_any_distance() {
    for ticks in [3, 15, 16, 17, 18, 19, 40] {
        let mut game = with_menu();
        game.run(3);
        game.world().insert_resource(InMenu);
        game.spawn(Health(1));
        let frame = game.run(3);
        game.seek(frame - 1);
        game.resume();
        let frame = game.run(ticks);
        game.seek(frame - 1);
        leave_menu_after(0, &mut game);
        assert_eq!(healths(&mut game), [101], "{ticks}");
    }
}

#[test]
fn a_waiting_addition_is_not_shown_to_the_display_after_a_frame_of_many_ticks() {
    let mut game = with_menu();
    let count =
        |new: Query<(), Added<Health>>, mut seen: ResMut<Score>| seen.0 += new.count() as u32;
    game.app.insert_resource(Score(0)).add_systems(Update, count);
    game.run(3);
    game.world().insert_resource(InMenu);
    game.spawn(Health(1));
    let frame = game.run(3);
    game.seek(frame - 1);
    game.run(1);
    game.world().insert_resource(TimeUpdateStrategy::FixedTimesteps(20));
    game.world().resource_mut::<Time<Fixed>>().set_timestep_hz(128.0);
    game.resume();
    game.run(3);
    assert_eq!(game.world().resource::<Score>(), &Score(1));
}

#[test]
fn an_outsider_is_added_to_a_system_that_first_runs_some_ticks_after_a_load() {
    let file = save(&mut played(with_menu()));
    for ticks in [0, 2] {
        let mut game = with_menu();
        let outsider = game.world().spawn(Health(2)).id();
        game.world().insert_resource(InMenu);
        game.run(30);
        Playback::load(game.world(), &file[..]).unwrap();
        leave_menu_after(ticks, &mut game);
        assert_eq!(game.get(outsider), Some(&Health(102)), "{ticks}");
    }
}

#[test]
fn an_outsider_is_still_added_after_a_second_load_or_a_rewind() {
    let file = save(&mut played(with_menu()));
    for ticks in [0, 3, 30] {
        let mut game = with_menu();
        let outsider = game.world().spawn(Health(2)).id();
        game.world().insert_resource(InMenu);
        game.run(3);
        Playback::load(game.world(), &file[..]).unwrap();
        game.resume();
        match (ticks, game.run(ticks)) {
            (0, _) => _ = Playback::load(game.world(), &file[..]).unwrap(),
            (_, frame) => game.seek(frame - 1),
        }
        leave_menu_after(0, &mut game);
        assert_eq!(game.get(outsider), Some(&Health(102)), "{ticks}");
    }
}

#[test]
fn a_namesake_that_never_ran_does_not_hide_one_that_did() {
    #[derive(Component, Default)]
    struct Brain;
    #[derive(Component, Recordable)]
    #[require(Brain)]
    struct Enemy;
    mod boss {
        #[allow(clippy::extra_unused_type_parameters, reason = "it is part of the name")]
        pub fn set_up<T>() {}
    }
    let [mut first, second] = [(); 2].map(|()| {
        game(|it| {
            it.rewind_component::<Enemy>()
                .add_systems(
                    FixedUpdate,
                    boss::set_up::<Brain>.run_if(is_recording).run_if(|| false),
                )
                .add_systems(FixedUpdate, set_up::<Brain>.run_if(is_recording))
        })
    });
    first.run(3);
    let spawn = |mut commands: Commands| _ = commands.spawn((Health(1), Enemy, Rewind));
    first.app.add_systems(FixedPostUpdate, spawn);
    first.run(1);
    assert_eq!(continued(first, second), [101]);
}

#[test]
fn an_outsider_is_set_up_once_by_each_system_though_one_waits_through_resumes() {
    let mut game = with_menu();
    let at_once =
        |all: Query<&mut Health, Added<Health>>| all.into_iter().for_each(|mut it| it.0 += 10);
    game.app.add_systems(FixedUpdate, at_once.run_if(is_recording).before(set_up::<Health>));
    game.run(3);
    game.world().insert_resource(InMenu);
    let outsider = game.world().spawn(Health(1)).id();
    for _ in 0..2 {
        let frame = game.run(3);
        game.seek(frame - 1);
        game.resume();
    }
    game.world().remove_resource::<InMenu>();
    game.run(3);
    assert_eq!(game.get(outsider), Some(&Health(111)));
}
