//! What gameplay sees after a resume.

use std::time::Duration;

use bevy_ecs::schedule::ScheduleLabel;
use bevy_time::DelayedCommandsExt;

use super::game::*;

#[derive(Component, Recordable, Clone)]
struct Poisoned;

/// Not registered.
#[derive(Component)]
struct Enemy;

#[derive(Message, Recordable, Clone, Debug, PartialEq)]
struct Hit(Entity, u32);

/// What the systems have seen, in order. It rewinds with the game.
#[derive(Resource, Recordable, Clone, Debug, Default, PartialEq)]
struct Seen(Vec<(u64, String)>);

type AnyAdded = Or<(Added<Poisoned>, Added<Enemy>, Added<Stunned>, Added<Team>)>;
type AnyChanged = Or<(Changed<Health>, Changed<Stunned>, Changed<Team>)>;
type Note<'w> = (Res<'w, Playback>, ResMut<'w, Seen>);

fn note((playback, seen): &mut Note, what: &str, values: impl Iterator<Item = u32>) {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    if !values.is_empty() {
        seen.0.push((playback.frame(), format!("{what} {values:?}")));
    }
}

fn watch_changes(
    mut seen: Note,
    added: Query<&Health, AnyAdded>,
    changed: Query<&Health, AnyChanged>,
    moved: Query<&Health, Changed<Transform>>,
    score: Res<Score>,
) {
    note(&mut seen, "added", added.iter().map(|it| it.0));
    note(&mut seen, "changed", changed.iter().map(|it| it.0));
    note(&mut seen, "moved", moved.iter().map(|it| it.0));
    note(&mut seen, "score", score.is_changed().then_some(score.0).into_iter());
}

fn watch_messages(
    mut seen: Note,
    mut hits: MessageReader<Hit>,
    mut cured: MessageReader<Removed<Poisoned>>,
    all: Query<&Health>,
) {
    note(&mut seen, "hit", hits.read().map(|hit| hit.1 + all.get(hit.0).map_or(0, |it| it.0)));
    note(&mut seen, "cured", cured.read().map(|_| 1));
}

/// Does the same in each frame whenever that is played.
fn act<const SALT: u64>(
    playback: Res<Playback>,
    mut all: Query<(Entity, &mut Health, &mut Transform)>,
    (mut score, mut hits): (ResMut<Score>, MessageWriter<Hit>),
    mut commands: Commands,
) {
    let mut random = fastrand::Rng::with_seed(playback.frame() * 2 + SALT);
    let mut all: Vec<_> = all.iter_mut().collect();
    all.sort_by_key(|it| it.1.0);
    for (entity, health, transform) in &mut all {
        match random.u32(..40) {
            0 => health.set_changed(),
            1 => _ = commands.entity(*entity).insert(Poisoned),
            2 | 3 => _ = commands.entity(*entity).remove::<(Poisoned, Stunned, Team)>(),
            4 => _ = commands.entity(*entity).insert(Stunned(1)),
            5 => _ = commands.entity(*entity).insert(Team(1)),
            6 | 7 => _ = hits.write(Hit(*entity, 1_000)),
            8 if SALT == 0 => commands.entity(*entity).despawn_rewindable(),
            8 => commands.entity(*entity).despawn(),
            9 if SALT == 1 => score.0 += 1,
            10.. if SALT == 1 => transform.translation.x += 1.0,
            _ => {}
        }
    }
    if random.bool() {
        commands.spawn((Health((playback.frame() * 2 + SALT) as u32), at(0.0), Enemy, Rewind));
    }
}

/// Enough for the changes of a table, and of a sparse set, to be kept as masks. Play then thins it out.
fn spawn_crowds(playback: Res<Playback>, mut commands: Commands) {
    if playback.frame() % 40 == 5 {
        for health in (0..200).map(|it| Health(1_000 * playback.frame() as u32 + it)) {
            commands.spawn((health, at(0.0), Stunned(0), Team(0), Enemy, Rewind));
        }
    }
}

fn busy_game(display: impl ScheduleLabel) -> Game {
    let on_score = |mut seen: Note| note(&mut seen, "condition", [0].into_iter());
    let watchers =
        move || (watch_changes, watch_messages, on_score.run_if(resource_changed::<Score>)).chain();
    let mut game = Game::with(RewindPlugin::default().with_despawn_copies());
    game.app
        .insert_resource(Score(0))
        .init_resource::<Seen>()
        .rewind_resource::<Seen>()
        .rewind_component::<Poisoned>()
        .rewind_message::<Hit>()
        .rewind_removals::<Poisoned>()
        .add_observer(|it: On<CameBackBare>, mut commands: Commands| {
            _ = commands.entity(it.entity).insert(Enemy)
        })
        .add_systems(
            FixedUpdate,
            (watchers(), act::<0>, spawn_crowds, watchers(), act::<1>).chain().run_if(is_recording),
        )
        .add_systems(display, watchers().run_if(is_recording));
    game
}

#[test]
fn from_any_frame_every_system_sees_what_it_saw_the_first_time() {
    for display in [FixedPostUpdate.intern(), FixedPreUpdate.intern(), PreUpdate.intern()] {
        let mut game = busy_game(display);
        game.run(60);
        let first_time = game.world().resource::<Seen>().clone();
        assert!(first_time.0.len() > 200);
        let mut random = fastrand::Rng::with_seed(1);
        for frame in (0..60).rev() {
            game.seek(frame);
            game.run(random.u32(..4));
            game.resume();
            game.run(60 - frame as u32);
            let again = &game.world().resource::<Seen>().0;
            let difference = first_time.0.iter().zip(again).find(|(first, again)| first != again);
            assert_eq!(
                (difference, again.len()),
                (None, first_time.0.len()),
                "{display:?} from {frame}"
            );
        }
    }
}

#[test]
fn a_pause_loses_no_change_and_no_message_and_the_determinism_check_agrees() {
    let [mut paused, mut steady] = [0; 2].map(|_| busy_game(FixedPostUpdate));
    for frame in 1..40 {
        paused.run(1);
        if frame > 3 {
            let step = |world: &mut World, _| {
                world.run_schedule(FixedUpdate);
                world.run_schedule(FixedPostUpdate);
            };
            assert_eq!(Playback::check_determinism(paused.world(), 3, step), Ok(None));
        }
        paused.pause();
        paused.run(frame % 4);
        paused.resume();
    }
    steady.run(39);
    assert_eq!(paused.world().resource::<Seen>(), steady.world().resource::<Seen>());
}

#[test]
fn the_changes_of_a_crowd_are_seen_again_but_for_one_that_has_become_immune() {
    const STIRS: [u64; 4] = [3, 4, 30, 31];
    fn is_stirred(health: u32, frame: u64) -> bool {
        !(u64::from(health) + frame).is_multiple_of(3)
    }
    fn stir(playback: Res<Playback>, mut all: Query<&mut Health>) {
        if STIRS.contains(&playback.frame()) {
            let some = all.iter_mut().filter(|it| is_stirred(it.0, playback.frame()));
            some.for_each(|mut health| health.set_changed());
        }
    }
    let sum = |changed: Query<&Health, Changed<Health>>, mut score: ResMut<Score>| {
        score.0 = changed.iter().map(|it| it.0).sum();
    };
    let mut game = Game::new();
    game.app.insert_resource(Score(0));
    game.app.add_systems(FixedUpdate, (sum, stir).chain().run_if(is_recording));
    let crowd: Vec<_> = (0..300).map(|health| game.spawn(Health(health))).collect();
    game.run(35);
    game.set(crowd[299], Immune);
    game.run(5);
    for stirred in STIRS.into_iter().rev() {
        game.seek(stirred + 1);
        game.resume();
        game.run(1);
        let expected = (0..299).filter(|&it| is_stirred(it, stirred)).sum();
        assert_eq!(game.world().resource::<Score>(), &Score(expected), "{stirred}");
    }
}

#[test]
fn a_resume_in_the_middle_of_a_schedule_does_not_let_the_rest_of_it_see_the_restore() {
    fn retry(mut playback: ResMut<Playback>, mut commands: Commands, mut is_done: Local<bool>) {
        if playback.frame() == 6 && !std::mem::replace(&mut *is_done, true) {
            playback.seek(&mut commands, 3).unwrap();
            playback.resume(&mut commands);
        }
    }
    fn poison(mut victims: Query<&mut Health, Added<Poisoned>>) {
        victims.iter_mut().for_each(|mut health| health.0 -= 10);
    }
    for schedule in [Update.intern(), PreUpdate.intern(), FixedUpdate.intern(), FixedFirst.intern()]
    {
        let mut game = Game::new();
        game.app.rewind_component::<Poisoned>();
        let systems = (
            retry.before(RewindSystems::Begin),
            poison.after(RewindSystems::Begin).run_if(is_recording),
        );
        game.app.add_systems(schedule, systems.chain());
        let hero = game.spawn((Health(100), Poisoned));
        game.run(4);
        game.world().entity_mut(hero).remove::<Poisoned>();
        game.run(8);
        assert!(game.get::<Poisoned>(hero).is_some());
        assert_eq!(game.get(hero), Some(&Health(90)), "{schedule:?}");
    }
}

#[test]
fn systems_that_do_not_stop_see_each_restore_and_no_spawn_or_message_twice() {
    #[derive(Resource, Default, Debug, PartialEq)]
    struct Drawn(usize, usize, usize);

    let mut game = Game::new();
    let draw = |changed: Query<(), Changed<Health>>,
                new: Query<(), Added<Health>>,
                mut hits: MessageReader<Hit>,
                mut it: ResMut<Drawn>| {
        *it = Drawn(changed.count(), it.1 + new.count(), it.2 + hits.read().count());
    };
    let set_up =
        |new: Query<(), Added<Health>>, mut hits: MessageReader<Hit>, mut score: ResMut<Score>| {
            score.0 += (new.count() + 10 * hits.read().count()) as u32;
        };
    let spawn = |playback: Res<Playback>, mut commands: Commands| {
        if playback.frame() == 1 {
            let enemy = commands.spawn((Health(1), Rewind)).id();
            commands.write_message(Hit(enemy, 0));
        }
    };
    game.app.init_resource::<Drawn>().insert_resource(Score(0)).rewind_unread::<Hit>();
    game.app
        .add_systems(Update, draw)
        .add_systems(FixedUpdate, (set_up, spawn).chain().run_if(is_recording));
    game.run(3);
    let enemy = game.all::<Health>()[0];
    game.set(enemy, Health(2));
    game.run(3);
    game.seek(2);
    game.resume();
    game.run(1);
    assert_eq!(
        (game.world().resource::<Score>().0, game.world().resource()),
        (11, &Drawn(1, 1, 1))
    );
}

#[test]
fn what_changes_outside_time_during_a_rewind_is_still_seen() {
    #[derive(Resource)]
    struct Difficulty;

    let mut game = Game::new();
    let count =
        |new: Query<(), Added<Enemy>>, difficulty: Res<Difficulty>, mut score: ResMut<Score>| {
            score.0 += new.count() as u32 + 10 * u32::from(difficulty.is_changed());
        };
    game.app.insert_resource(Difficulty).insert_resource(Score(0));
    game.app.add_systems(FixedUpdate, count.run_if(is_recording));
    game.run(5);
    game.seek(3);
    game.app.insert_resource(Difficulty).world_mut().spawn((Enemy, Immune));
    game.run(3);
    game.resume();
    game.run(3);
    assert_eq!(game.world().resource::<Score>().0, 21);
}

#[test]
fn a_delayed_command_waits_through_a_rewind_or_goes_with_its_future() {
    let play = |resume_from: Option<u64>, rolls_back_to: Option<u64>| {
        let mut game = Game::new();
        let [bomb, victim] = [1, 2].map(|health| game.spawn(Health(health)));
        let queue = move |playback: Res<Playback>,
                          mut commands: Commands,
                          mut is_done: Local<bool>| {
            if playback.frame() == 2 {
                commands
                    .delayed()
                    .duration(Duration::from_millis(200))
                    .entity(bomb)
                    .despawn_rewindable();
            } else if playback.frame() == 6 && !std::mem::replace(&mut *is_done, true) {
                commands.delayed().duration(Duration::from_millis(200)).entity(victim).despawn();
            }
        };
        game.app.add_systems(FixedUpdate, queue.run_if(is_recording));
        game.run(9);
        if let Some(frame) = resume_from {
            game.seek(frame);
            game.run(50);
            game.resume();
        }
        if let Some(frame) = rolls_back_to {
            Playback::roll_back(game.world(), frame, |it, _| it.run_schedule(FixedUpdate)).unwrap();
        }
        let explosion = (0..30).map(|_| (game.run(1), game.is_visible(bomb))).find(|it| !it.1);
        game.run(30);
        (explosion.unwrap().0, game.is_visible(victim), game)
    };
    let (explosion, lives, _) = play(None, None);
    assert_eq!([1, 4, 8].map(|frame| play(None, Some(frame)).0), [explosion; 3]);
    let (again, lives_again, mut game) = play(Some(4), None);
    assert_eq!((again, lives, lives_again, take_warnings()), (explosion, false, true, vec![]));

    game.seek(5);
    game.resume();
    assert!(take_warnings()[0].contains("recorded `Timer`"));
}

#[test]
fn repeating_the_change_of_an_immutable_component_has_no_other_effect() {
    type Lists<'w, 's> = Query<'w, 's, (&'static Health, Ref<'static, Children>)>;
    type Linked = Or<(Changed<ChildOf>, Added<Team>)>;
    fn watch_links(mut seen: Note, links: Query<&Health, Linked>) {
        note(&mut seen, "linked", links.iter().map(|it| it.0));
    }
    fn watch_lists(mut seen: Note, lists: Lists, all: Query<&Health>) {
        let all_of = |is_news: fn(&Ref<Children>) -> bool| {
            lists.iter().filter(move |it| is_news(&it.1)).map(|it| it.0.0)
        };
        note(&mut seen, "new list", all_of(|it| it.is_added()));
        note(&mut seen, "changed list", all_of(|it| it.is_changed()));
        // In the order of the query.
        let order = all.iter().fold(0_u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it.0));
        note(&mut seen, "order", [order].into_iter());
    }
    fn spawn(playback: Res<Playback>, mut commands: Commands) {
        let first = 100 * playback.frame() as u32;
        for children in [1, 1, 2] {
            let parent = commands.spawn((Health(first + children), Rewind)).id();
            for child in 0..children {
                commands.spawn((Health(first + 10 + child), Team(0), ChildOf(parent), Rewind));
            }
        }
    }

    let mut game = Game::new();
    game.app
        .insert_resource(Score(0))
        .init_resource::<Seen>()
        .rewind_resource::<Seen>()
        .add_observer(|_: On<Insert<Team>>, mut score: ResMut<Score>, mut commands: Commands| {
            score.0 += 1;
            commands.spawn((Health(score.0), Rewind));
        })
        .add_systems(FixedUpdate, (watch_links, spawn, watch_lists).chain().run_if(is_recording));
    let outcome = |game: &mut Game| {
        (game.world().resource::<Seen>().clone(), game.world().resource::<Score>().0)
    };
    game.run(4);
    let first_time = outcome(&mut game);
    assert_eq!(first_time.1, 16);
    for frame in [3, 1, 2] {
        game.seek(frame);
        game.resume();
        while game.run(1) < 4 {}
        assert_eq!(outcome(&mut game), first_time, "from frame {frame}");
    }
}

#[test]
fn a_check_knows_the_handles_of_those_that_have_died_in_it() {
    let mut game = Game::new();
    // Each enemy lives for a tick, and the missile that was aimed at it flies on.
    let play = |enemies: Query<Entity, With<Health>>, mut commands: Commands| {
        enemies.iter().for_each(|enemy| commands.entity(enemy).despawn());
        let enemy = commands.spawn((Health(1), Rewind)).id();
        commands.spawn((Target(enemy), Rewind));
    };
    game.app.add_systems(FixedUpdate, play.run_if(is_recording));
    game.run(6);
    let step = |world: &mut World, _| world.run_schedule(FixedUpdate);
    assert_eq!(Playback::check_determinism(game.world(), 4, step), Ok(None));
}
