//! Commits, branches, recalls, views and rollbacks.

use recorder::{Branch, Crossing, Direction};

use super::game::*;

#[derive(Message, Recordable, Clone, Debug, PartialEq)]
struct Step(u32);

fn branching() -> Game {
    let mut game = Game::with(RewindPlugin::default().with_branches());
    game.app.rewind_message::<Step>();
    game
}

fn switch(game: &mut Game, branch: Branch, frame: u64) -> Result<(), Error> {
    game.control(|playback, commands| playback.switch(commands, branch, frame))
}

fn despawn(game: &mut Game, entity: Entity, is_plain: bool) {
    if is_plain { _ = game.world().despawn(entity) } else { game.despawn(entity) }
}

fn crossed(game: &mut Game) -> Vec<(u32, Direction)> {
    game.take::<Crossing<Step>>().into_iter().map(|it| (it.event.0, it.direction)).collect()
}

#[test]
fn a_turn_based_game_commits_its_moves_and_stays_paused() {
    let mut game = branching();
    let pawn = game.spawn(Health(0));
    let start = game.run(1);
    game.pause();
    let make_move = |game: &mut Game, to| {
        game.control(|playback, commands| {
            commands.entity(pawn).insert(Health(to));
            commands.write_message(Step(to));
            playback.commit(commands);
            playback.pause(commands).unwrap();
        });
        game.run(2)
    };
    assert_eq!([1, 2, 3].map(|to| make_move(&mut game, to) - start), [1, 2, 3]);
    let first_try = game.playback().branch().unwrap();
    game.seek(start + 1);
    assert_eq!(make_move(&mut game, 20), start + 2);
    assert_eq!(game.get(pawn), Some(&Health(20)));
    let steps: Vec<_> =
        game.playback().messages::<Step>().map(|(at, it)| (at - start, it.0)).collect();
    assert_eq!(steps, [(1, 1), (2, 20)]);

    crossed(&mut game);
    switch(&mut game, first_try, start + 2).unwrap();
    assert_eq!(game.get(pawn), Some(&Health(2)));
    assert_eq!(crossed(&mut game), [(20, Direction::Backward), (2, Direction::Forward)]);
    assert_eq!(game.take::<PlaybackFailed>(), []);
}

#[test]
fn a_move_that_does_not_fit_the_budget_leaves_redo_alone() {
    let mut game = Game::with(RewindPlugin::default().with_budget(200_000).unwrap());
    game.app.rewind_message::<Step>().add_systems(FixedUpdate, walk);
    let runner = game.spawn(at(0.0));
    let end = game.run(10);
    let make_move = |game: &mut Game, crowd| {
        game.seek(4);
        game.control(|playback, commands| {
            commands.entity(runner).insert(at(-1.0));
            commands.spawn_batch((0..crowd).map(|_| (at(0.0), Rewind)));
            commands.write_message(Step(crowd));
            playback.commit(commands);
        });
        game.take::<PlaybackFailed>().pop().map(|it| it.error)
    };
    assert!(matches!(make_move(&mut game, 5_000), Some(Error::BudgetTooSmall { .. })));
    assert!(game.playback().is_playback());
    game.seek(end);
    assert_eq!((game.x(runner), game.playback().messages::<Step>().count()), (end as f32, 0));

    game.control(|playback, _| playback.set_budget(20_000_000)).unwrap();
    assert_eq!(make_move(&mut game, 1), None);
    assert!(game.playback().messages().eq([(5, &Step(1))]));
    game.seek(5);
    assert_eq!((game.x(runner), game.playback().range()), (-1.0, Some(0..=5)));
}

#[test]
fn a_rewind_is_cancelled_before_or_after_its_resume() {
    let mut game = branching();
    game.app.add_systems(FixedUpdate, walk).insert_resource(Score(0));
    let runner = game.spawn(at(0.0));
    game.run(10);
    let pet = game.spawn((Health(1), Sprite("cat"), ChildOf(runner)));
    game.world().insert_resource(Score(5));
    let mut end = game.run(10);
    for has_resumed in [false, true] {
        game.seek(4);
        if has_resumed {
            game.resume();
            game.run(3);
        }
        game.control(Playback::cancel_rewind);
        assert_eq!((game.get(pet), game.children(runner)), (Some(&Sprite("cat")), vec![pet]));
        end += 1;
        assert_eq!((game.run(1), game.x(runner)), (end, end as f32));
        assert_eq!(game.world().resource::<Score>(), &Score(5));
    }
    game.control(Playback::cancel_rewind);
    assert_eq!(
        game.take::<PlaybackFailed>().pop().map(|it| it.error),
        Some(Error::NothingToCancel)
    );
    assert_eq!(game.run(1), end + 1);
}

#[test]
fn misuse_is_refused_at_once() {
    let mut game = branching();
    game.run(10);
    let old = game.playback().branch().unwrap();
    game.seek(5);
    game.resume();
    let new = game.playback().branch().unwrap();
    let drop =
        |game: &mut Game, branch| game.control(|it, commands| it.drop_branch(commands, branch));
    assert_eq!(switch(&mut game, old, 11), Err(Error::OutOfRange { frame: 11, range: 0..=10 }));
    assert_eq!(
        [new, old, old].map(|it| drop(&mut game, it)),
        [Err(Error::CurrentBranch), Ok(()), Err(Error::UnknownBranch)]
    );
    assert_eq!(switch(&mut game, old, 1), Err(Error::UnknownBranch));
    assert_eq!((game.run(1), game.take::<PlaybackFailed>()), (6, vec![]));
}

#[test]
fn a_recalled_child_has_its_parent_only_if_that_comes_back_too() {
    for (is_plain, parent_returns) in [(false, false), (true, false), (false, true), (true, true)] {
        let mut game = Game::new();
        let knight = game.spawn(Health(1));
        let sword = game.spawn((Health(7), ChildOf(knight)));
        game.run(3);
        despawn(&mut game, knight, is_plain);
        game.run(1);
        // Each is a group of its own, and the child's is the first.
        for member in [sword].into_iter().chain(parent_returns.then_some(knight)) {
            game.control(|it, commands| it.recall(commands, &[member], 2..=2, -1)).unwrap();
        }
        game.run(1);
        let [knight, sword] = [knight, sword].map(|it| game.playback().current_entity(it));
        assert_eq!(knight.is_some(), parent_returns);
        assert_eq!(game.get(sword.unwrap()).map(ChildOf::parent), knight);
    }
}

#[test]
fn a_recall_brings_a_family_back_while_the_rest_walks_on() {
    for is_plain in [false, true] {
        let mut game = Game::with(RewindPlugin::default().with_despawn_copies());
        game.app.add_systems(FixedUpdate, walk);
        let [knight, walker] = [(); 2].map(|()| game.spawn(at(0.0)));
        let sword = game.spawn((Health(7), Target(knight), ChildOf(knight)));
        game.run(10);
        despawn(&mut game, knight, is_plain);
        game.run(5);
        game.control(|it, commands| it.recall(commands, &[knight, sword], 2.., -1)).unwrap();
        game.run(9);
        let [knight, sword] = [knight, sword].map(|it| game.playback().current_entity(it).unwrap());
        assert_eq!(
            (game.x(knight), game.x(walker), game.children(knight)),
            (6.0, 24.0, vec![sword])
        );
        assert_eq!(game.get(sword), Some(&Target(knight)));
        game.control(|it, commands| it.end_recall(commands, sword)).unwrap();
        game.run(1);
        assert!(game.x(knight) == 7.0 && !game.playback().is_recalled(knight));
        game.seek(13);
        assert_eq!(game.all::<Target>(), []);
    }
}

#[test]
fn a_second_world_shows_the_past_with_its_hierarchy() {
    let mut game = Game::new();
    game.app.add_systems(FixedUpdate, walk);
    let knight = game.spawn(at(0.0));
    let sword = game.spawn((Team(1), Stunned(2), Target(knight), ChildOf(knight)));
    game.run(10);
    game.despawn(knight);
    let (mut view, mut replay) = (View::new(), World::new());
    let camera = replay.spawn(at(-1.0)).id();
    for position in [2.5, 8.0, 3.25] {
        game.run(1);
        game.world().resource_mut::<Playback>().show(&mut view, &mut replay, position).unwrap();
        let [knight, sword] =
            [knight, sword].map(|it| game.playback().double_of(&view, it).unwrap());
        assert_eq!(replay.get(knight), Some(&at(position as f32)));
        let found = replay.entity(sword).components::<(&Team, &Stunned, &Target, &ChildOf)>();
        assert_eq!(found, (&Team(1), &Stunned(2), &Target(knight), &ChildOf(knight)));
    }
    assert_eq!((view.take_bare().count(), game.is_visible(knight)), (2, false));
    game.world().resource_mut::<Playback>().show(&mut view, &mut replay, 12.0).unwrap();
    assert!(replay.query::<(Entity, &Transform)>().iter(&replay).eq([(camera, &at(-1.0))]));

    let refusals = game.world().resource_scope(|live, mut playback: Mut<Playback>| {
        [
            playback.show(&mut View::new(), live, 1.0),
            playback.show(&mut view, &mut World::new(), 1.0),
        ]
    });
    assert_eq!(refusals, [Err(Error::WrongWorld), Err(Error::WrongWorld)]);
}

#[derive(Resource)]
struct Inputs([u32; 12]);

fn obey(
    (playback, inputs, mut score): (Res<Playback>, Res<Inputs>, ResMut<Score>),
    (new, mut steps): (Query<&Health, Added<Health>>, MessageWriter<Step>),
    mut commands: Commands,
) {
    score.0 += new.iter().map(|it| it.0).sum::<u32>();
    if let input @ 1.. = inputs.0[playback.frame() as usize + 1] {
        commands.spawn((Health(input), Rewind));
        steps.write(Step(input));
    }
}

#[test]
fn a_rollback_runs_the_games_systems_and_ends_where_the_right_inputs_lead() {
    let (predicted, right) =
        ([0, 0, 1, 0, 2, 0, 3, 0, 0, 0, 0, 0], [0, 0, 1, 0, 2, 40, 0, 0, 0, 0, 0, 0]);
    let [mut game, mut truth] = [predicted, right].map(|inputs| {
        let mut game = branching();
        game.app.insert_resource(Inputs(inputs)).insert_resource(Score(0));
        game.app.add_systems(FixedUpdate, obey.run_if(is_recording));
        game.run(8);
        game
    });
    let checksum = |game: &mut Game| game.world().resource_mut::<Playback>().checksum().unwrap();
    assert_ne!(checksum(&mut game), checksum(&mut truth));
    game.world().insert_resource(Inputs(right));
    Playback::roll_back(game.world(), 2, |world, _| world.run_schedule(FixedUpdate)).unwrap();
    assert_eq!(crossed(&mut game), [(3, Direction::Backward), (40, Direction::Forward)]);
    assert_eq!([&mut game, &mut truth].map(|it| it.run(2)), [10; 2]);
    assert_eq!(
        (checksum(&mut game), game.playback().branches().count()),
        (checksum(&mut truth), 1)
    );
    assert_eq!(game.world().resource::<Score>(), &Score(43));
}

#[test]
fn a_rollback_that_revives_under_new_handles_allocates_nothing_once_warm() {
    const SHOTS: usize = 20;
    for plugin in [RewindPlugin::default().with_window(12).unwrap(), RewindPlugin::default()] {
        let mut game = Game::with(plugin);
        let mut shots = game.world().query::<(Entity, &Health)>();
        let mut simulate = |world: &mut World, frame: u64| {
            let spent = shots.iter(world).filter(|(_, born)| u64::from(born.0) + 10 <= frame);
            spent
                .map(|it| it.0)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| _ = world.despawn(it));
            world.spawn_batch([(); SHOTS].map(|()| (Health(frame as u32), Rewind)));
        };
        for round in 0..700 {
            let frame = game.playback().frame() + 1;
            simulate(game.world(), frame);
            game.run(1);
            let mut own = 0;
            let step = |world: &mut World, frame| {
                own += allocation_counter::measure(|| simulate(world, frame)).count_total;
            };
            let roll_back = || Playback::roll_back(game.world(), frame.max(9) - 8, step).unwrap();
            let allocations = allocation_counter::measure(roll_back).count_total - own;
            assert!(round < 60 || allocations == 0, "{allocations} in round {round}");
        }
        assert_eq!(game.all::<Health>().len(), 10 * SHOTS);
    }
}

#[test]
fn a_rollback_allocates_nothing_of_its_own_once_warm() {
    for plugin in [RewindPlugin::default().with_window(12).unwrap(), RewindPlugin::default()] {
        let mut game = Game::with(plugin);
        let units: Vec<_> = (0..100).map(|_| game.spawn(Health(0))).collect();
        let simulate = |world: &mut World, frame: u64| {
            units.iter().for_each(|&unit| world.get_mut::<Health>(unit).unwrap().0 = frame as u32);
        };
        for round in 0..700 {
            let frame = game.run(if round == 0 { 20 } else { 1 });
            let roll_back = || Playback::roll_back(game.world(), frame - 8, simulate).unwrap();
            let allocations = allocation_counter::measure(roll_back).count_total;
            assert_eq!(game.get(units[0]), Some(&Health(frame as u32)));
            assert!(round < 30 || allocations == 0, "{allocations} in round {round}");
        }
    }
}
