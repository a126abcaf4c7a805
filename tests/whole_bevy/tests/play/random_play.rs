//! Seeded games that mix spawns, both despawns, joints, relationships, states, rewinds and branches.
//! Each engine gives its `parts`.

use std::collections::{BTreeMap, BTreeSet};

use bevy::ecs::schedule::SingleThreadedExecutor;

use super::parts::*;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum Round {
    #[default]
    Calm,
    Storm,
}

#[derive(Component, Recordable, Clone)]
#[relationship(relationship_target = Followers)]
struct Follows(Entity);

#[derive(Component)]
#[relationship_target(relationship = Follows, linked_spawn)]
struct Followers(Vec<Entity>);

/// What gameplay has gathered from events alone. `Health` is the name of a body or collider.
#[derive(Resource, Recordable, Clone, Debug, Default, PartialEq)]
struct Told {
    touching: BTreeSet<[u32; 2]>,
    /// The names of the bodies, in the order in which they were `Added`.
    added: Vec<u32>,
    events: u32,
}

/// An end can be for a collider that is gone, so names outlive their entities.
#[derive(Resource, Default)]
struct Names(bevy::ecs::entity::EntityHashMap<u32>);

impl Names {
    fn of(&self, pair: [Entity; 2]) -> [u32; 2] {
        let [a, b] = pair.map(|it| self.0[&it]);
        [a.min(b), a.max(b)]
    }
}

#[derive(Resource)]
struct Rules {
    seed: u64,
    has_plain_despawns: bool,
    /// Where the engine has found its contacts anew, and so has those of the coming step.
    inexact_frame: Option<u64>,
}

fn listen(
    mut events: CollisionEvents,
    new: Query<&Health, Added<RigidBody>>,
    (names, mut told): (Res<Names>, ResMut<Told>),
) {
    let [starts, ends] = events.starts_and_ends();
    let mut started: Vec<_> = starts.into_iter().map(|it| names.of(it)).collect();
    for ended in ends.into_iter().map(|it| names.of(it)) {
        let fleeting = started.iter().position(|&it| it == ended && !told.touching.contains(&it));
        assert!(
            fleeting.map(|at| started.remove(at)).is_some() || told.touching.remove(&ended),
            "invented end {ended:?}"
        );
        told.events += 1;
    }
    for pair in started {
        assert!(told.touching.insert(pair), "invented start {pair:?}");
    }
    let mut new: Vec<_> = new.iter().map(|it| it.0).filter(|&name| name > 0).collect();
    new.sort_unstable();
    assert!(new.iter().all(|name| !told.added.contains(name)));
    told.added.extend(new);
}

fn has_own_contacts(playback: Res<Playback>, rules: Res<Rules>) -> bool {
    rules.inexact_frame != Some(playback.frame())
}

fn none_is_lost(
    playback: Res<Playback>,
    told: Res<Told>,
    names: Res<Names>,
    contacts: Contacts,
    bodies: Query<&Health, With<Rewind>>,
) {
    let pairs = contacts.pairs().into_iter().map(|it| names.of(it));
    assert_eq!(told.touching, pairs.collect(), "in {}", playback.frame());
    assert!(bodies.iter().all(|name| told.added.contains(&name.0)));
}

/// Does the same in each frame whenever that is played.
fn act<const SALT: u32>(
    (playback, rules, round): (Res<Playback>, Res<Rules>, Res<State<Round>>),
    mut bodies: Query<(Entity, &Health, &mut Transform, &mut Speed), With<Rewind>>,
    joints: Joints,
    mut next: ResMut<NextState<Round>>,
    mut commands: Commands,
) {
    let name = (playback.frame() as u32 * 2 + SALT + 1) * 2;
    let mut random = fastrand::Rng::with_seed(rules.seed << 32 | u64::from(name));
    let mut all: Vec<_> = bodies.iter().map(|it| (it.1.0, it.0)).collect();
    all.sort_unstable();
    let mut pick = || all.get(random.usize(..all.len().max(1))).map(|it| it.1);
    let (one, other, spot) = (pick(), pick(), place(random.f32() * 3.0, 0.6 + random.f32() * 2.0));
    let is_plain = rules.has_plain_despawns && random.bool();
    let remove = |mut entity: EntityCommands| {
        if is_plain { entity.despawn() } else { entity.despawn_rewindable() }
    };
    match (random.u32(..36), one, other.filter(|&it| Some(it) != one)) {
        (0..7, ..) => {
            let shape = if random.bool() { ball(0.4) } else { block(0.8, 0.6) };
            let mut body = commands.spawn((
                (RigidBody::Dynamic, Speed::default()),
                shape,
                spot,
                REPORTS,
                Health(name),
                Rewind,
            ));
            match (random.u32(..6), one) {
                (0, _) => body.with_child((ball(0.3), at(0.5), REPORTS, Health(name + 1))),
                (1, _) => body.insert(DespawnOnExit(*round.get())),
                (2, Some(leader)) => body.insert(Follows(leader)),
                _ => &mut body,
            };
        }
        (7 | 8, Some(body), _) => remove(commands.entity(body)),
        (9 | 10, Some(a), Some(b)) if joints.iter().all(|it| ![a, b].contains(&it.1[0])) => {
            join(&mut commands, a, b);
        }
        (11, Some(body), _) => {
            joints.iter().filter(|it| it.1[0] == body).for_each(|it| remove(commands.entity(it.0)))
        }
        (12, Some(body), _) => bodies.get_mut(body).unwrap().2.translation = spot.translation,
        (13, Some(body), _) => kick(&mut bodies.get_mut(body).unwrap().3),
        (14, ..) if SALT == 0 => {
            next.set(if *round == Round::Calm { Round::Storm } else { Round::Calm })
        }
        _ => {}
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Scene {
    bodies: Vec<(u32, String, Vec<Option<u32>>)>,
    joints: Vec<[Option<u32>; 2]>,
    round: Round,
    told: Told,
}

impl Scene {
    fn assert_is(&self, expected: &Self, what: &str) {
        let bodies = self.bodies.iter().zip(&expected.bodies);
        bodies.for_each(|(body, expected)| assert_eq!(body, expected, "{what}"));
        assert_eq!(self, expected, "{what}");
    }
}

fn scene(
    bodies: Query<
        (&Health, &Transform, &Pose, &Speed, Option<&Followers>, Option<&Children>),
        With<Collider>,
    >,
    (names, joints): (Query<&Health>, Joints),
    (round, told): (Res<State<Round>>, Res<Told>),
) -> Scene {
    let name = |entity| names.get(entity).ok().map(|it| it.0);
    let mut bodies: Vec<_> = bodies
        .iter()
        .map(|(own, transform, position, velocity, followers, children)| {
            let related = followers
                .into_iter()
                .flat_map(|it| it.iter())
                .chain(children.into_iter().flat_map(|it| it.iter()));
            (own.0, format!("{transform:?} {position:?} {velocity:?}"), related.map(name).collect())
        })
        .collect();
    let mut joints: Vec<_> = joints.iter().map(|it| it.1.map(name)).collect();
    bodies.sort_unstable();
    joints.sort_unstable();
    Scene { bodies, joints, round: *round.get(), told: told.clone() }
}

/// Returns how many events gameplay was told of.
fn play(seed: u64) -> u32 {
    let is_exact = HAS_EXACT && seed.is_multiple_of(2);
    let has_plain_despawns = ![0, 2, 4].contains(&(seed % 8));
    let plugin = if seed.is_multiple_of(3) {
        RewindPlugin::default().with_window(40).unwrap()
    } else {
        default()
    };
    let mut game = physics(is_exact, if seed % 7 < 4 { plugin.with_branches() } else { plugin });
    game.app.init_state::<Round>().rewind_state::<Round>().rewind_relationship::<Follows>();
    game.app.rewind_component::<Health>().init_resource::<Told>().rewind_resource::<Told>();
    game.app.copy_on_despawn::<Health>().init_resource::<Names>().insert_resource(Rules {
        seed,
        has_plain_despawns,
        inexact_frame: None,
    });
    game.app.add_systems(
        FixedUpdate,
        (listen, none_is_lost.run_if(has_own_contacts), act::<0>)
            .chain()
            .before(FIRST_SET)
            .run_if(is_recording),
    );
    game.app.add_systems(FixedPostUpdate, act::<1>.after(LAST_SET).run_if(is_recording));

    game.app.add_observer(
        |it: On<Insert<Health>>, all: Query<&Health>, mut names: ResMut<Names>| {
            names.0.extend(all.get(it.entity).map(|name| (it.entity, name.0)));
        },
    );
    // That is several times as quick in a debug build.
    if seed % 20 > 1 {
        let mut schedules = game.world().resource_mut::<Schedules>();
        schedules.iter_mut().for_each(|(_, it)| _ = it.set_executor(SingleThreadedExecutor::new()));
    }
    let ground = game.all::<Health>()[0];
    game.set(ground, Health(0));

    let mut random = fastrand::Rng::with_seed(seed);
    let look = |game: &mut Game| game.world().run_system_cached(scene).unwrap();
    let (mut frames, mut lines) = (vec![look(&mut game)], BTreeMap::new());
    for _ in 0..5 {
        for _ in 0..random.u32(1..24) {
            let (frame, now) = (game.run(1) as usize, look(&mut game));
            if frame < frames.len() && is_exact && !has_plain_despawns {
                now.assert_is(
                    &frames[frame],
                    &format!("seed {seed}: the future differs in frame {frame}"),
                );
            } else {
                frames.truncate(frame);
                frames.push(now);
            }
        }
        lines.insert(game.playback().branch().unwrap(), frames.clone());
        for _ in 0..random.u32(1..4) {
            let others =
                game.playback().branches().filter(|it| Ok(it.id) != game.playback().branch());
            let other = others.map(|it| (it.id, it.last)).nth(random.usize(..3));
            match random.u32(..4) {
                1.. if let Some((branch, last)) = other => {
                    let frame = random.u64(*game.playback().range().unwrap().start()..=last);
                    game.control(|it, commands| it.switch(commands, branch, frame)).unwrap();
                    frames.clone_from(&lines[&branch]);
                }
                0 => game.pause(),
                1 => game.play(-f64::from(random.u32(1..4))),
                _ => game.seek(random.u64(game.playback().range().unwrap())),
            }
            let frame = game.run(random.u32(..4)) as usize;
            if frame > 0 && game.playback().range().unwrap().end() != &(frame as u64) {
                look(&mut game).assert_is(
                    &frames[frame],
                    &format!("seed {seed}: frame {frame} is shown wrongly"),
                );
            }
        }
        game.resume();
        let frame = (!is_exact || has_plain_despawns).then(|| game.playback().frame());
        game.world().resource_mut::<Rules>().inexact_frame = frame;
    }
    assert_eq!(colliders_in_engine(&mut game), game.all::<Collider>().len());
    assert_eq!(game.take::<PlaybackFailed>(), []);
    let unexpected =
        take_warnings().into_iter().find(|it| !it.contains("cannot repeat") || !has_plain_despawns);
    assert_eq!(unexpected, None, "seed {seed}");
    game.world().resource::<Told>().events
}

#[test]
fn every_frame_is_shown_as_it_was_and_no_event_is_lost_or_invented() {
    // `GAMES=0..1000` plays more.
    let games = std::env::var("GAMES").unwrap_or(GAMES.into());
    let (first, end) = games.split_once("..").unwrap();
    let (mut events, mut failed) = (0, Vec::new());
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        match std::panic::catch_unwind(|| play(seed)) {
            Ok(count) => events += count,
            Err(_) => failed.push(seed),
        }
    }
    assert_eq!(failed, [0; 0]);
    assert!(events > 0);
}
