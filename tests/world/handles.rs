//! Entities that come back under a new handle, and the fields that follow them.

use std::any::{Any, TypeId};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use hecs::{Entity, World};
use indexmap::IndexMap;
use recorder::hecs::WorldRecorder;
use recorder::{
    Footprint, HandleMap, Handles, PlaybackController, Playhead, Recordable, Recorder, Timeline,
};

use smallvec::SmallVec;

use crate::game::{X, games, tracking_x};

/// Despawns `entity`, and has one that is not tracked take its place.
fn displace(world: &mut World, entity: Entity) {
    world.despawn(entity).unwrap();
    assert_eq!(world.spawn(("bystander",)).id(), entity.id());
}

/// The value that a seek makes of one that holds the handle of a displaced entity, and the one
/// that it should.
fn followed<T: Recordable>(holding: impl Fn(Entity) -> T) -> [T; 2] {
    let mut world = World::new();
    let entity = world.spawn((X(0.0),));
    let mut playback = PlaybackController::new((Recorder::new(), tracking_x()));
    let mut value = holding(entity);
    playback.update((&mut value, &mut world)).unwrap();
    displace(&mut world, entity);
    playback.seek((&mut value, &mut world), 0).unwrap();
    let today = playback.recorder().1.current_handle(entity).unwrap();
    assert_ne!(today, entity);
    [value, holding(today)]
}

#[test]
fn a_handle_follows_at_any_depth() {
    let [shown, expected] = followed(|it| {
        let inner = vec![vec![Some(Box::new(vec![BTreeMap::from([(it, vec![it])])]))]];
        vec![vec![vec![vec![inner]]]]
    });
    assert_eq!(shown, expected);
}

#[test]
fn a_handle_follows_in_the_collections_of_other_crates_and_behind_an_arc() {
    #[derive(Recordable, Debug, PartialEq)]
    struct Squad {
        near: SmallVec<[Entity; 2]>,
        ranks: IndexMap<Entity, Option<Entity>>,
        shared: Arc<Vec<Entity>>,
        slice: Arc<[Entity]>,
        #[record(keep_order)]
        seen: HashSet<Entity>,
    }

    let [shown, expected] = followed(|it| Squad {
        near: SmallVec::from_elem(it, 3),
        ranks: IndexMap::from([(it, None), (Entity::DANGLING, Some(it))]),
        shared: Arc::new(vec![it]),
        slice: Arc::new([it]),
        seen: HashSet::from([it]),
    });
    assert_eq!(shown, expected);
    assert!(shown.ranks.keys().eq(expected.ranks.keys()));
}

#[test]
fn a_handle_follows_in_a_type_that_contains_itself_many_times() {
    #[derive(Recordable, Debug, PartialEq)]
    enum Plan {
        Attack(Entity),
        Wait,
        Choose([Box<Self>; 3], Box<Self>, Box<Self>, Box<Self>, Box<Self>, Box<Self>, Vec<Self>),
    }
    let wait = || Box::new(Plan::Wait);
    let around = |it, _| {
        Plan::Choose([(); 3].map(|()| wait()), wait(), wait(), wait(), wait(), wait(), vec![it])
    };
    let [shown, expected] = followed(|it| (0..40).fold(Plan::Attack(it), around));
    assert_eq!(shown, expected);
}

/// A timeline whose every restore gives the ticket 1 the number 2.
struct Office;

#[derive(Clone, Debug, PartialEq)]
struct Ticket(u8);

impl HandleMap for Office {
    fn maps(&self, handle_type: TypeId) -> bool {
        handle_type == TypeId::of::<Ticket>()
    }
    fn map(&self, value: &mut dyn Any) {
        value
            .downcast_mut()
            .filter(|it| **it == Ticket(1))
            .into_iter()
            .for_each(|it| *it = Ticket(2));
    }
}

impl Timeline for Office {
    type State<'a> = ();

    fn record(&mut self, (): &mut (), _: u64) {}
    fn restore(&mut self, (): &mut (), _: Playhead<'_>) {}
    fn truncate_after(&mut self, _: u64) {}
    fn discard_before(&mut self, _: u64) {}
    fn clear(&mut self) {}
    fn footprint(&self) -> Footprint {
        Footprint::default()
    }
    fn handles(&self) -> Handles<'_> {
        Handles::new(self)
    }
}

#[test]
fn the_handles_of_every_timeline_in_nested_tuples_reach_events_and_values() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Served(Entity, Ticket);

    let mut world = World::new();
    let guest = world.spawn((X(0.0),));
    let mut playback = PlaybackController::new(((tracking_x(), Office), Recorder::new()));
    let mut last = Served(guest, Ticket(1));
    playback.update(((&mut world, ()), &mut last)).unwrap();
    playback.emit(last.clone()).unwrap();
    displace(&mut world, guest);
    playback.update(((&mut world, ()), &mut last)).unwrap();

    playback.seek(((&mut world, ()), &mut last), 0).unwrap();
    let expected = Served(playback.recorder().0.0.current_handle(guest).unwrap(), Ticket(2));
    assert_eq!(playback.take_crossed::<Served>().next().unwrap().event, expected);
    assert_eq!(last, expected);
}

#[test]
fn a_new_handle_in_one_world_leaves_the_equal_handle_of_another_alone() {
    let recorder = || tracking_x().track::<Entity>();
    let mut playback = PlaybackController::new((recorder(), recorder(), recorder()));
    let mut worlds = [(); 3].map(|()| World::new());
    let [(target, turret), ..] = worlds.each_mut().map(|world| {
        let target = world.spawn((X(0.0),));
        (target, world.spawn((target,)))
    });
    playback.update(worlds.each_mut().into()).unwrap();
    displace(&mut worlds[1], target);
    playback.seek(worlds.each_mut().into(), 0).unwrap();
    let today = playback.recorder().1.current_handle(target).unwrap();
    assert_eq!(worlds.map(|it| *it.get::<&Entity>(turret).unwrap()), [target, today, target]);
}

#[test]
fn a_handle_follows_an_entity_that_came_back_before_it_was_ever_tracked() {
    for mut game in games(9, || WorldRecorder::new().track::<X>().track::<Entity>()) {
        let door = game.world.spawn(());
        let lever = game.world.spawn((door,));
        game.update();
        game.walk(door, [1]);
        displace(&mut game.world, door);
        game.seek(0);
        game.resume();
        let door = game.get::<Entity>(lever);
        game.walk(door, [2]);
        game.seek(0);
        assert_eq!((game.get::<Entity>(lever), game.world.contains(door)), (door, true));
    }
}

#[test]
fn a_handle_that_was_issued_twice_means_the_entity_that_has_it_in_the_frame_shown() {
    for mut game in games(50, tracking_x) {
        let first = game.walker([1]);
        game.world.clear();
        game.update();
        let second = game.walker([20]);
        assert_eq!(first, second);
        displace(&mut game.world, second);
        game.update();

        for (frame, x) in [(0, 1.0), (2, 20.0), (0, 1.0)] {
            game.seek(frame);
            let recorder = game.playback.recorder();
            assert_eq!(recorder.current_handle(first).map(|it| game.x(it)), Some(x));
            assert_eq!(recorder.get(first, frame), Ok(Some(X(x))));
        }
    }
}

#[test]
fn a_new_handle_in_a_cleared_world_is_none_that_a_frame_knows() {
    for mut game in games(50, tracking_x) {
        let [first, second] = [1, 2].map(|x| game.walker([x]));
        displace(&mut game.world, first);
        game.update();
        game.world.clear();
        game.update();
        let bystander = game.world.spawn(("bystander",));
        displace(&mut game.world, bystander);

        game.seek(0);
        let today = game.playback.recorder().current_handle(first).unwrap();
        assert!(today != first && today != second);
        game.seek(1);
        assert_eq!([game.x(today), game.x(second)], [1.0, 2.0]);
    }
}

#[test]
fn after_despawn_all_each_entity_comes_back_with_its_own_untracked_parts() {
    for mut game in games(9, tracking_x) {
        let hero = game.world.spawn((X(1.0), "hero"));
        game.update();
        game.playback.recorder_mut().despawn_all(&mut game.world);
        let camera = game.world.spawn((X(2.0), "camera"));
        game.update();
        for (frame, entity, label) in [(0, hero, "hero"), (1, camera, "camera")] {
            game.seek(frame);
            assert_eq!((game.world.len(), game.get::<&str>(entity)), (1, label));
        }
    }
}

#[test]
fn the_free_ids_of_hecs_stay_exactly_those_that_are_not_alive() {
    let [mut game, _] = games(9, tracking_x);
    let crowd: Vec<_> = game.world.spawn_batch((0..9).map(|_| (X(0.0),))).collect();
    game.update();
    crowd[2..].iter().for_each(|&it| game.world.despawn(it).unwrap());
    displace(&mut game.world, crowd[0]);
    game.walker([1]);
    for frame in [0, 1, 0] {
        game.seek(frame);
        let all = game.world.iter().map(|it| it.entity()).chain(game.world.freelist());
        let mut ids: Vec<_> = all.map(Entity::id).collect();
        ids.sort_unstable();
        assert!(ids.iter().copied().eq(0..ids.len() as u32), "{ids:?}");
    }
}
