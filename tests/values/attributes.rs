//! What each `#[record(..)]` attribute does.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use recorder::hecs::WorldRecorder;
use recorder::{Handles, PlaybackController, Recordable, Recorder, schema};

fn recording<T: Recordable>(world: &mut World) -> PlaybackController<WorldRecorder> {
    let mut playback = PlaybackController::new(WorldRecorder::new().track::<T>());
    playback.update(world).unwrap();
    playback
}

#[test]
fn skipped_fields_are_left_alone_and_revive_as_they_last_were_or_as_stated() {
    #[derive(Debug, Default, PartialEq)]
    struct NotClone(u8);
    #[derive(Recordable, Debug, PartialEq)]
    struct Unit {
        health: u8,
        #[record(skip)]
        cache: u8,
        #[record(skip, default)]
        handle: NotClone,
        #[record(skip, default = NotClone(42))]
        stated: NotClone,
    }
    let unit = |health, cache, handle, stated| Unit {
        health,
        cache,
        handle: NotClone(handle),
        stated: NotClone(stated),
    };

    let mut world = World::new();
    let entity = world.spawn((unit(1, 1, 1, 1),));
    let mut playback = recording::<Unit>(&mut world);
    world.insert_one(entity, unit(2, 2, 2, 2)).unwrap();
    playback.update(&mut world).unwrap();
    playback.seek(&mut world, 0).unwrap();
    assert_eq!(*world.get::<&Unit>(entity).unwrap(), unit(1, 2, 2, 2));

    world.despawn(entity).unwrap();
    playback.seek(&mut world, 0).unwrap();
    assert_eq!(*world.get::<&Unit>(entity).unwrap(), unit(1, 2, 0, 42));

    let mut history = Recorder::new();
    history.push(&unit(1, 1, 1, 1)).unwrap();
    assert!(!history.differs(&unit(1, 9, 9, 9)));
}

#[test]
fn skipped_fields_of_elements_are_left_alone_too() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Item(u8, #[record(skip)] u8);

    let mut history = Recorder::new();
    history.push(&(vec![Item(1, 1), Item(2, 2)], BTreeMap::from([(0, Item(3, 3))]))).unwrap();
    let mut now = (vec![Item(9, 9)], BTreeMap::from([(0, Item(8, 8)), (1, Item(7, 7))]));
    history.restore(0, &mut now).unwrap();
    assert_eq!(now, (vec![Item(1, 9), Item(2, 2)], BTreeMap::from([(0, Item(3, 8))])));
}

#[test]
fn a_tolerance_ignores_jitter_but_not_slow_drift() {
    #[derive(Recordable)]
    struct Buoy(#[record(tolerance = 0.25)] [f32; 2]);

    let mut history = Recorder::new();
    let drift = |frame: u8| Buoy([0.125, 0.125 + f32::from(frame) * 0.1]);
    let stored: Vec<_> = (0..8).filter(|&frame| history.push(&drift(frame)).unwrap()).collect();
    assert_eq!(stored, [0, 3, 6]);
    let mut buoy = drift(1);
    history.restore(2, &mut buoy).unwrap();
    assert_eq!(buoy.0, drift(0).0, "exactly the stored value, though the old one was near it");
}

#[test]
fn a_tolerance_does_not_swallow_a_first_value() {
    #[derive(Recordable)]
    struct Speck(#[record(tolerance = 1.0)] f32);

    let mut world = World::new();
    let mut playback = recording::<Speck>(&mut world);
    let speck = world.spawn((Speck(0.5),));
    playback.update(&mut world).unwrap();
    assert_eq!(playback.recorder().get::<Speck>(speck, 1).unwrap().unwrap().0, 0.5);
}

#[test]
fn custom_comparisons_decide_what_is_a_change() {
    #[derive(Clone)]
    struct Versioned(u8, &'static str);
    #[derive(Recordable)]
    struct Document {
        #[record(compare = |a: &Versioned, b: &Versioned| a.0 == b.0)]
        text: Versioned,
        #[record(compare = same_parity)]
        count: u8,
    }
    fn same_parity(a: &u8, b: &u8) -> bool {
        a % 2 == b % 2
    }

    let mut history = Recorder::new();
    let mut push =
        |version, text, count| history.push(&Document { text: Versioned(version, text), count });
    let changes = [push(0, "a", 2), push(0, "b", 4), push(1, "c", 4), push(1, "c", 5)];
    assert_eq!(changes.map(Result::unwrap), [true, false, true, true]);
    let second = history.get(2).unwrap();
    assert_eq!((second.text.1, second.count), ("c", 2));
}

#[test]
fn foreign_fields_take_always_or_a_schema() {
    use std::net::Ipv4Addr;

    #[derive(Recordable)]
    struct Reader(#[record(always)] std::str::Chars<'static>);
    #[derive(Recordable)]
    struct Peer(#[record(with = schema::via(Ipv4Addr::octets, Ipv4Addr::from))] Ipv4Addr);

    let mut history = Recorder::new();
    let value = (Reader("ab".chars()), Peer(Ipv4Addr::LOCALHOST));
    assert_eq!([history.push(&value), history.push(&value)], [Ok(true), Ok(true)]);
    let (reader, peer) = history.get(0).unwrap();
    assert_eq!((reader.0.as_str(), peer.0), ("ab", Ipv4Addr::LOCALHOST));
}

#[test]
fn hooks_run_once_and_resume_only_fields_wait_for_the_resume() {
    #[derive(Recordable, Clone, Debug, PartialEq)]
    #[record(on_pause = |it: &mut Self| it.log.push(0), on_resume = Self::resumed)]
    struct Engine {
        #[record(resume_only)]
        gear: u8,
        #[record(skip)]
        log: Vec<u8>,
    }
    impl Engine {
        fn resumed(&mut self) {
            self.log.push(self.gear);
        }
    }
    #[derive(Recordable)]
    struct Car(Engine);

    let (mut world, mut lone) = (World::new(), Car(Engine { gear: 1, log: vec![] }));
    let car = world.spawn((Car(lone.0.clone()),));
    let mut playback =
        PlaybackController::new((WorldRecorder::new().track::<Car>(), Recorder::new()));
    playback.update((&mut world, &mut lone)).unwrap();
    (lone.0.gear, world.get::<&mut Car>(car).unwrap().0.gear) = (2, 2);
    playback.update((&mut world, &mut lone)).unwrap();

    playback.seek((&mut world, &mut lone), 0).unwrap();
    playback.pause((&mut world, &mut lone)).unwrap();
    playback.update((&mut world, &mut lone)).unwrap();
    assert_eq!(lone.0, Engine { gear: 2, log: vec![0] });
    assert_eq!(world.get::<&Car>(car).unwrap().0, lone.0);

    playback.resume((&mut world, &mut lone)).unwrap();
    assert_eq!(lone.0, Engine { gear: 1, log: vec![0, 1] });
    assert_eq!(world.get::<&Car>(car).unwrap().0, lone.0);
}

#[test]
fn handles_are_found_wherever_they_are_held() {
    type Alias = Vec<Entity>;
    #[derive(Clone, Debug, PartialEq)]
    struct Sealed(Entity);
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Nested<T>(T);
    #[derive(Recordable, Clone, Debug, PartialEq)]
    struct Holder {
        plain: (Entity, [Option<Entity>; 2], Nested<Entity>),
        collections: (Alias, std::collections::HashSet<Entity>, BTreeMap<Entity, Box<Entity>>),
        #[record(handles = |it: &mut Sealed, handles: &Handles<'_>| handles.visit(&mut it.0))]
        sealed: Sealed,
    }
    let holder = |it: Entity| Holder {
        plain: (it, [None, Some(it)], Nested(it)),
        collections: (vec![it], [it].into(), [(it, it.into())].into()),
        sealed: Sealed(it),
    };

    let mut world = World::new();
    let target = world.spawn((0_u8,));
    let (owner, mut outside) = (world.spawn((holder(target),)), holder(target));
    let tracked = WorldRecorder::new().track::<u8>().track::<Holder>();
    let mut playback = PlaybackController::new((Recorder::new(), tracked));
    playback.update((&mut outside, &mut world)).unwrap();
    world.despawn(target).unwrap();
    world.spawn(("takes the slot",));
    playback.seek((&mut outside, &mut world), 0).unwrap();

    let moved = playback.recorder().1.current_handle(target).unwrap();
    assert_ne!(moved, target);
    assert_eq!(*world.get::<&Holder>(owner).unwrap(), holder(moved));
    assert_eq!(outside, holder(moved));
}
