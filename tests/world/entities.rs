//! Entities through time in hecs: each test is a fault that other rewind systems have had.

use crate::game::{X, games, tracking_x};
use std::sync::Arc;

use hecs::{Entity, World};
use recorder::components::{Animation, Animator, BodyType, RigidBody2};
use recorder::hecs::{Immune, WorldRecorder};
use recorder::{Error, PlaybackController, Recordable};

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Health(u32);

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Target(Entity);

/// Neither tracked nor `Clone`.
struct Texture(#[expect(dead_code)] Arc<()>);

struct Game {
    world: World,
    playback: PlaybackController<WorldRecorder>,
    texture: Arc<()>,
}

impl Game {
    fn with_window(frames: u64) -> Self {
        let recorder = WorldRecorder::new().track::<Health>().track::<Target>();
        let playback = PlaybackController::new(recorder.track::<RigidBody2>().track::<Animator>());
        Self {
            world: World::new(),
            playback: playback.with_window(frames).unwrap(),
            texture: Arc::new(()),
        }
    }

    fn new() -> Self {
        Self::with_window(1_000)
    }

    fn update(&mut self, times: usize) {
        (0..times).for_each(|_| self.playback.update(&mut self.world).unwrap());
    }

    fn seek(&mut self, frame: u64) {
        self.playback.seek(&mut self.world, frame).unwrap();
    }

    fn resume_from(&mut self, frame: u64) {
        self.seek(frame);
        self.playback.resume(&mut self.world).unwrap();
    }

    fn get<T: hecs::Component + Copy>(&self, entity: Entity) -> Option<T> {
        self.world.get::<&T>(entity).ok().map(|component| *component)
    }

    fn spawn_textured(&mut self, health: u32) -> Entity {
        self.world.spawn((Health(health), Texture(self.texture.clone())))
    }

    fn has_texture(&self, entity: Entity) -> bool {
        self.world.satisfies::<&Texture>(entity)
    }

    fn textures(&self) -> usize {
        Arc::strong_count(&self.texture) - 1
    }
}

#[test]
fn despawned_through_the_recorder_it_returns_whole_and_otherwise_with_what_is_tracked() {
    let mut game = Game::new();
    let [kept, deferred, direct] = [1, 2, 3].map(|health| game.spawn_textured(health));
    game.update(1);
    game.playback.recorder_mut().despawn(&mut game.world, kept).unwrap();
    game.world.despawn(direct).unwrap();
    for (entity, _) in game.world.query_mut::<(Entity, &Health)>() {
        game.playback.recorder_mut().despawn_later(entity);
        game.playback.recorder_mut().despawn_later(entity);
    }
    assert_eq!(
        game.playback.recorder_mut().despawn(&mut game.world, kept),
        Err(Error::UnknownEntity)
    );
    game.update(1);
    assert!(game.world.is_empty());

    game.seek(0);
    let seen = [kept, deferred, direct]
        .map(|it| (game.get::<Health>(it).unwrap().0, game.has_texture(it)));
    assert_eq!(seen, [(1, true), (2, true), (3, false)]);
}

#[test]
fn scrubbing_past_a_spawn_keeps_the_entity_until_no_frame_can_reach_it() {
    let mut game = Game::with_window(10);
    game.update(1);
    let entity = game.spawn_textured(1);
    game.update(1);
    game.seek(0);
    assert!(game.world.is_empty());
    game.seek(1);
    assert!(game.has_texture(entity));
    game.resume_from(0);
    assert_eq!(game.textures(), 0, "dropped with the future");

    let entity = game.spawn_textured(2);
    game.update(1);
    game.playback.recorder_mut().despawn(&mut game.world, entity).unwrap();
    game.update(9);
    assert_eq!(game.textures(), 1);
    game.update(1);
    assert_eq!(game.textures(), 0, "dropped with the past");
}

#[test]
fn a_held_handle_resolves_after_its_slot_was_reused() {
    for is_occupant_tracked in [true, false] {
        let mut game = Game::new();
        let prey = game.world.spawn((Health(7),));
        let hunter = game.world.spawn((Target(prey),));
        game.update(1);
        game.world.despawn(prey).unwrap();
        let occupant = if is_occupant_tracked {
            game.world.spawn((Health(1),))
        } else {
            game.world.spawn((5_u8,))
        };
        assert_eq!(occupant.id(), prey.id());
        game.update(1);

        // And again once the new handle is in the history.
        for _ in 0..2 {
            game.seek(0);
            let Target(found) = game.get(hunter).unwrap();
            assert_eq!(game.get(found), Some(Health(7)));
            assert_eq!(game.playback.recorder().current_handle(prey), Some(found));
            assert_eq!(found == prey, is_occupant_tracked);
            assert_eq!(game.get::<u8>(occupant), (!is_occupant_tracked).then_some(5));
            game.resume_from(0);
            game.update(2);
        }
    }
}

#[test]
fn before_its_first_tracked_component_an_entity_only_loses_that() {
    let mut game = Game::new();
    game.update(3);
    let entity = game.world.spawn((Texture(game.texture.clone()),));
    game.update(7);
    game.world.insert_one(entity, Health(1)).unwrap();
    game.update(1);

    for (frame, exists, health) in
        [(5, true, None), (2, false, None), (3, true, None), (10, true, Some(Health(1)))]
    {
        game.seek(frame);
        assert_eq!((game.has_texture(entity), game.get(entity)), (exists, health), "at {frame}");
    }
}

#[test]
fn repeated_spawns_get_the_same_handles() {
    let mut game = Game::new();
    let first = [0, 1, 2].map(|health| game.world.spawn((Health(health),)));
    game.world.despawn(first[1]).unwrap();
    game.update(1);
    let future = |game: &mut Game| {
        let early = [(); 4].map(|()| game.world.spawn((Health(9),)));
        game.update(1);
        [first[0], early[2]].into_iter().for_each(|it| game.world.despawn(it).unwrap());
        let late = [(); 4].map(|()| game.world.spawn((Health(9),)));
        game.update(1);
        game.resume_from(0);
        (early, late)
    };
    let original = future(&mut game);
    assert_eq!([future(&mut game), future(&mut game)], [original; 2]);
}

#[test]
fn a_value_older_than_the_window_is_still_restored() {
    let mut game = Game::with_window(100);
    let entity =
        game.world.spawn((Health(5), Animator::<_, 1, 0>::new([Animation::once("set", 1.0)])));
    game.update(1_000);
    for frame in 900..1_000 {
        game.world.despawn(entity).unwrap();
        game.seek(frame);
        assert_eq!(game.get(entity), Some(Health(5)));
        assert_eq!(game.get::<Animator>(entity).unwrap().layers[0].animation.state, "set");
    }
}

#[test]
fn what_did_not_change_is_not_written() {
    /// Equal to all others, so only a write changes the mark.
    #[derive(Clone)]
    struct Marked(u8);
    impl PartialEq for Marked {
        fn eq(&self, _: &Self) -> bool {
            true
        }
    }
    #[derive(Recordable)]
    struct Sign(Marked, u8);

    let mut game = Game::new();
    game.playback.recorder_mut().start_tracking::<Sign>();
    let signs = [(); 2].map(|()| game.world.spawn((Sign(Marked(0), 0),)));
    game.update(5);
    for (sign, number) in signs.into_iter().zip([0, 1]) {
        game.world.insert_one(sign, Sign(Marked(9), number)).unwrap();
    }
    game.update(5);
    game.seek(0);
    let seen = signs.map(|it| game.world.get::<&Sign>(it).map(|sign| (sign.0.0, sign.1)).unwrap());
    assert_eq!(seen, [(9, 0); 2]);
}

#[test]
fn holding_a_frame_keeps_momentum_and_body_types() {
    let mut game = Game::new();
    let body = |body_type, speed| RigidBody2 {
        body_type,
        linear_velocity: [speed, 0.0],
        angular_velocity: -speed,
        grounded: speed > 1.0,
    };
    let types = [BodyType::Dynamic, BodyType::Kinematic];
    let entities = types.map(|_| game.world.spawn(()));
    for speed in [1.0, 2.0, 3.0] {
        entities
            .into_iter()
            .zip(types)
            .for_each(|(it, kind)| game.world.insert_one(it, body(kind, speed)).unwrap());
        game.update(1);
    }
    game.world.despawn(entities[0]).unwrap();
    game.update(1);

    game.seek(0);
    game.update(100);
    assert_eq!(entities.map(|it| game.get(it)), [Some(body(BodyType::Kinematic, 0.0)); 2]);
    game.playback.resume(&mut game.world).unwrap();
    assert_eq!(entities.map(|it| game.get(it)), types.map(|kind| Some(body(kind, 1.0))));
}

#[test]
fn a_cross_fade_resumed_in_the_middle_ends_as_it_would_have() {
    let mut game = Game::new();
    let mut animator: Animator = Animator::new([Animation::looping("walk", 0.3)]);
    animator.layers[0].cross_fade(Animation::once("jump", 1.0), 0.25);
    let entity = game.world.spawn((animator,));
    let play = |game: &mut Game, frames| -> Vec<Animator> {
        let frame = |_| {
            game.world.get::<&mut Animator>(entity).unwrap().advance(1.0 / 60.0);
            game.update(1);
            game.get(entity).unwrap()
        };
        (0..frames).map(frame).collect()
    };
    let original = play(&mut game, 30);
    assert!(original[7].layers[0].fade.is_some() && original[29].layers[0].fade.is_none());
    game.resume_from(7);
    assert_eq!(play(&mut game, 22), original[8..]);
}

#[test]
fn a_menu_that_gets_a_future_handle_is_unharmed() {
    let mut game = Game::new();
    let hunter = game.world.spawn((Health(1),));
    game.update(1);
    let passing = game.world.spawn((Health(2),));
    game.update(1);
    game.world.despawn(passing).unwrap();
    let future = game.spawn_textured(3);
    game.world.insert_one(hunter, Target(future)).unwrap();
    game.update(1);

    game.seek(1);
    game.seek(0);
    let menu = game.world.spawn(("menu",));
    assert_eq!(menu, future, "the scenario needs hecs to issue the handle again");
    game.seek(2);
    let Target(found) = game.get(hunter).unwrap();
    assert_eq!((game.get(found), game.has_texture(found)), (Some(Health(3)), true));
    assert_eq!((game.get(menu), game.get::<Health>(menu)), (Some("menu"), None));
    assert_eq!(game.playback.recorder().current_handle(future), Some(found));
}

#[test]
fn a_new_level_has_no_trace_of_the_old_and_reuses_its_memory() {
    let mut game = Game::new();
    let level = |game: &mut Game, health| {
        let entities = [(); 100].map(|()| game.spawn_textured(health));
        game.update(1);
        game.playback.recorder_mut().despawn(&mut game.world, entities[0]).unwrap();
        game.update(1);
        game.seek(0);
        assert!(entities.iter().all(|&it| game.get(it) == Some(Health(health))));
        assert_eq!((game.world.len(), game.playback.range()), (100, Some(0..=1)));
        game.seek(1);
        game.world.clear();
        game.playback.clear();
        assert_eq!((game.textures(), game.playback.is_playback()), (0, false));
        (entities, game.playback.memory_used())
    };
    assert_eq!(level(&mut game, 1), level(&mut game, 2));
}

#[test]
fn query_order_is_as_it_was_on_resume() {
    let mut game = Game::new();
    let entities = [0, 1, 2, 3, 4].map(|health| game.spawn_textured(health));
    let order = |game: &mut Game| {
        game.world.query_mut::<&Health>().into_iter().map(|it| it.0).collect::<Vec<_>>()
    };
    game.update(1);
    game.playback.recorder_mut().despawn(&mut game.world, entities[1]).unwrap();
    game.update(1);
    assert_eq!(order(&mut game), [0, 4, 2, 3]);
    game.resume_from(0);
    assert_eq!(order(&mut game), [0, 1, 2, 3, 4]);
}

#[test]
fn immune_and_untracked_entities_are_never_touched() {
    let mut game = Game::with_window(5);
    let once_tracked = game.world.spawn((Health(1),));
    let gone = game.world.spawn(("gone",));
    game.update(1);
    game.world.remove_one::<Health>(once_tracked).unwrap();
    game.update(5);
    [once_tracked, gone].into_iter().for_each(|it| game.world.despawn(it).unwrap());
    let (camera, label) = (game.world.spawn((Health(2), Immune)), game.world.spawn(("label",)));
    game.update(1);

    game.seek(2);
    assert_eq!(
        (game.world.len(), game.get(camera), game.get(label)),
        (2, Some(Health(2)), Some("label"))
    );
}

#[test]
fn a_whole_world_comes_back_after_a_clear() {
    let mut game = Game::new();
    let entities: Vec<_> =
        game.world.spawn_batch((0..100_000).map(|health| (Health(health),))).collect();
    game.update(1);
    game.world.clear();
    game.update(1);
    game.resume_from(0);
    assert!(entities.iter().zip(0..).all(|(&it, health)| game.get(it) == Some(Health(health))));
    assert_eq!(game.world.spawn(()).id(), 100_000);
}

#[test]
fn an_entity_that_lives_on_after_its_death_keeps_both_lives_apart_from_a_newcomer() {
    for mut game in games(50, tracking_x) {
        let phoenix = game.walker([1, 2]);
        game.playback.recorder_mut().despawn(&mut game.world, phoenix).unwrap();
        game.update();
        let newcomer = game.walker([30, 40]);
        game.seek(1);
        game.world.insert_one(phoenix, recorder::hecs::Immune).unwrap();
        game.seek(4);
        game.resume();
        game.world.remove_one::<recorder::hecs::Immune>(phoenix).unwrap();
        game.set(phoenix, X(5.0));
        game.update();

        let trail = |game: &crate::game::Game, entity| -> Vec<_> {
            let trail = game.playback.recorder().trail::<X>(entity, ..).unwrap();
            trail.map(|(frame, x)| (frame, x.0)).collect()
        };
        for (frame, xs) in
            [(5, vec![5.0, 40.0]), (3, vec![30.0]), (0, vec![1.0]), (5, vec![5.0, 40.0])]
        {
            game.seek(frame);
            let mut shown: Vec<_> = game.world.query_mut::<&X>().into_iter().map(|x| x.0).collect();
            shown.sort_by(f32::total_cmp);
            assert_eq!(shown, xs, "frame {frame}");
        }
        let newcomer = game
            .world
            .query_mut::<(hecs::Entity, &X)>()
            .into_iter()
            .find(|it| it.1.0 == 40.0)
            .map_or(newcomer, |it| it.0);
        assert_eq!(trail(&game, newcomer), [(3, 30.0), (4, 40.0), (5, 40.0)]);
        assert_eq!(trail(&game, phoenix), [(0, 1.0), (1, 2.0), (5, 5.0)]);
    }
}

#[test]
fn more_types_than_one_word_of_bits_come_and_go() {
    #[derive(recorder::Recordable)]
    struct Numbered<const N: u8>(u8);

    let mut game = games(9, tracking_x).into_iter().next().unwrap();
    let entity = game.walker([0, 1]);
    macro_rules! each {
        ($($n:literal)*) => {
            $(game.playback.recorder_mut().start_tracking::<Numbered<$n>>();)*
            game.update();
            $(game.world.insert_one(entity, Numbered::<$n>($n)).unwrap();)*
        };
    }
    each!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33);
    game.update();
    game.world.despawn(entity).unwrap();
    game.update();
    for (frame, types) in [(3, 34), (2, 1), (3, 34), (0, 34)] {
        game.seek(frame);
        assert_eq!(game.world.entity(entity).unwrap().len(), types, "frame {frame}");
    }
    assert_eq!(game.playback.recorder().get::<Numbered<33>>(entity, 3).unwrap().unwrap().0, 33);
}

#[test]
fn the_game_is_told_once_of_each_entity_that_came_back_bare_and_only_while_it_is_there() {
    let mut game = Game::new();
    game.update(1);
    let [first, kept, last] = [1, 2, 3].map(|health| game.spawn_textured(health));
    game.update(1);
    game.playback.recorder_mut().despawn(&mut game.world, kept).unwrap();
    [first, last].into_iter().for_each(|entity| game.world.despawn(entity).unwrap());
    game.update(1);
    let take = |game: &mut Game, count| -> Vec<_> {
        game.playback.recorder_mut().take_bare().take(count).collect()
    };

    game.seek(1);
    game.seek(0);
    assert_eq!(take(&mut game, 9), []);
    game.seek(1);
    assert_eq!([1, 9, 9].map(|count| take(&mut game, count)), [vec![first], vec![last], vec![]]);

    game.world.insert_one(first, Texture(game.texture.clone())).unwrap();
    game.seek(2);
    game.seek(1);
    assert!(game.has_texture(first));
    assert_eq!(take(&mut game, 9), []);
}
