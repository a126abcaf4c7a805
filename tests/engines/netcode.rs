//! ggrs, on a hecs game with spawns and rapier.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use ggrs::{
    Config, DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, Message, NonBlockingSocket,
    P2PSession, PlayerType, PredictRepeatLast, SessionBuilder, SessionState,
};
use hecs::{Entity, World};
use rapier2d::prelude::*;
use recorder::hecs::WorldRecorder;
use recorder::rapier2d::ExactRecorder;
use recorder::{Direction, Error, PlaybackController, Recordable};

const PREDICTION: usize = 8;

struct Net;

impl Config for Net {
    type Input = u8;
    type InputPredictor = PredictRepeatLast;
    type State = u64;
    type Address = usize;
}

#[derive(Recordable)]
struct Player(usize, RigidBodyHandle);

#[derive(Recordable)]
struct Grenade {
    body: RigidBodyHandle,
    fuse: u8,
    thrower: Entity,
}

#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Bang(usize);

type Playback = PlaybackController<(ExactRecorder, WorldRecorder)>;

/// The checksum of each frame, and what was heard.
type Course = (Vec<u64>, Vec<((u64, Bang), i32)>);

struct Game {
    physics: PhysicsWorld,
    world: World,
    playback: Playback,
    /// How often the player has heard each, less those that were taken back.
    heard: BTreeMap<(u64, Bang), i32>,
    /// By frame, as it was last simulated.
    checksums: BTreeMap<u64, u64>,
    repeats: u32,
}

fn simulate(physics: &mut PhysicsWorld, world: &mut World, inputs: [u8; 2]) -> Vec<Bang> {
    let mut thrown = Vec::new();
    for (thrower, &Player(index, body)) in world.query_mut::<(Entity, &Player)>() {
        let push = [0.0, 0.3, -0.3, 0.0][usize::from(inputs[index])];
        physics.bodies[body].apply_impulse(Vector::X * push, true);
        if inputs[index] == 3 {
            let grenade = RigidBodyBuilder::dynamic()
                .translation(physics.bodies[body].translation() + Vector::Y);
            let (body, _) = physics.insert(grenade, ColliderBuilder::ball(0.3));
            thrown.push((Grenade { body, fuse: 25, thrower },));
        }
    }
    thrown.into_iter().for_each(|grenade| _ = world.spawn(grenade));
    physics.step();
    world.query_mut::<&mut Grenade>().into_iter().for_each(|it| it.fuse -= 1);
    let grenades = world.query_mut::<(Entity, &Grenade)>().into_iter();
    let spent: Vec<_> = grenades
        .filter(|it| it.1.fuse == 0)
        .map(|(entity, it)| (entity, it.body, it.thrower))
        .collect();
    let explode = |(entity, body, thrower)| {
        physics.remove_body(body);
        world.despawn(entity).unwrap();
        Bang(world.get::<&Player>(thrower).unwrap().0)
    };
    spent.into_iter().map(explode).collect()
}

fn input(player: usize, frame: i32) -> u8 {
    fastrand::Rng::with_seed(frame as u64 / 3 * 2 + player as u64).u8(..4)
}

impl Game {
    fn new(entities: WorldRecorder, window: usize) -> Self {
        let (mut physics, mut world) = (PhysicsWorld::new(), World::new());
        physics.insert(RigidBodyBuilder::fixed(), ColliderBuilder::cuboid(500.0, 0.5));
        for index in 0..2 {
            let body =
                RigidBodyBuilder::dynamic().translation(Vector::new(1.5 * index as f32, 1.0));
            world
                .spawn((Player(index, physics.insert(body, ColliderBuilder::cuboid(0.5, 0.5)).0),));
        }
        let playback =
            Playback::new((ExactRecorder::new(), entities)).with_window(window as u64).unwrap();
        Self {
            physics,
            world,
            playback,
            heard: BTreeMap::new(),
            checksums: BTreeMap::new(),
            repeats: 0,
        }
    }

    fn sound() -> Self {
        Self::new(WorldRecorder::new().track::<Player>().track::<Grenade>(), PREDICTION + 2)
    }

    fn answer(&mut self, requests: Vec<GgrsRequest<Net>>) -> Result<(), Error> {
        let state = (&mut self.physics, &mut self.world);
        recorder::ggrs::answer(
            requests,
            &mut self.playback,
            state,
            |(physics, world), playback, inputs| {
                self.checksums.insert(playback.frame(), playback.checksum().unwrap());
                self.repeats += u32::from(playback.is_rolling_back());
                for bang in simulate(physics, world, [inputs[0].0, inputs[1].0]) {
                    playback.emit(bang).unwrap();
                    if !playback.is_rolling_back() {
                        *self.heard.entry((playback.frame() + 1, bang)).or_default() += 1;
                    }
                }
            },
        )?;
        for notice in self.playback.take_crossed() {
            let change = if notice.direction == Direction::Forward { 1 } else { -1 };
            *self.heard.entry((notice.frame, notice.event)).or_default() += change;
        }
        self.heard.retain(|_, count| *count != 0);
        Ok(())
    }

    fn sync_test(
        &mut self,
        distance: usize,
        frames: i32,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let mut session =
            SessionBuilder::<Net>::new().with_check_distance(distance).start_synctest_session()?;
        for frame in 0..frames {
            (0..2).try_for_each(|player| session.add_local_input(player, input(player, frame)))?;
            self.answer(session.advance_frame()?)?;
        }
        Ok(())
    }

    /// What it knows of the frames before `end`.
    fn before(&self, end: u64) -> Course {
        let heard = self.heard.range(..(end, Bang(0))).map(|(bang, count)| (*bang, *count));
        (self.checksums.range(..end).map(|it| *it.1).collect(), heard.collect())
    }

    /// The same for a game that never rolls back.
    fn truth(end: u64) -> Course {
        let mut game = Self::sound();
        game.sync_test(0, end as i32).unwrap();
        assert!(game.repeats == 0 && game.heard.len() > 20);
        game.before(end)
    }
}

#[test]
fn the_sync_test_passes_a_sound_game() {
    let mut game = Game::sound();
    game.sync_test(PREDICTION - 1, 300).unwrap();
    assert!(game.repeats > 2_000);
    assert_eq!(game.before(300), Game::truth(300));
}

#[test]
fn the_sync_test_finds_state_that_is_not_recorded() {
    let mut session =
        SessionBuilder::<Net>::new().with_num_players(1).unwrap().start_synctest_session().unwrap();
    let (mut playback, mut score, mut hidden) =
        (PlaybackController::new(recorder::Recorder::new()), 0, 0);
    let error = (0..10).find_map(|_| {
        session.add_local_input(0, 0).unwrap();
        let step =
            |score: &mut &mut u32, _: &mut _, _: &_| (**score, hidden) = (hidden, hidden + 1);
        session
            .advance_frame()
            .map(|it| recorder::ggrs::answer(it, &mut playback, &mut score, step).unwrap())
            .err()
    });
    assert!(matches!(error, Some(GgrsError::MismatchedChecksum { .. })));
}

#[test]
fn a_window_that_is_too_short_is_an_error() {
    let error = Game::new(WorldRecorder::new(), 3).sync_test(5, 20).unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(Error::OutOfRange { .. })), "{error}");
}

#[derive(Default)]
struct Link {
    now: u32,
    is_lossy: bool,
    /// Each with the time of its arrival, and its address.
    packets: Vec<(u32, usize, Message)>,
}

struct Socket(usize, Rc<RefCell<Link>>, fastrand::Rng);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let Link { now, is_lossy, packets } = &mut *self.1.borrow_mut();
        if !*is_lossy || self.2.u8(..4) > 0 {
            packets.push((*now + self.2.u32(1..7), *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let Link { now, packets, .. } = &mut *self.1.borrow_mut();
        let arrived = packets.extract_if(.., |(time, to, _)| time <= now && *to == self.0);
        arrived.map(|(.., message)| (1 - self.0, message)).collect()
    }
}

fn connect(
    own: usize,
    link: &Rc<RefCell<Link>>,
    is_sparse: bool,
) -> Result<P2PSession<Net>, GgrsError> {
    SessionBuilder::new()
        .with_max_prediction_window(PREDICTION)
        .with_sparse_saving_mode(is_sparse)
        .with_desync_detection_mode(DesyncDetection::On { interval: 5 })
        .with_disconnect_timeout(Duration::from_secs(3_600))
        .add_player(PlayerType::Local, own)?
        .add_player(PlayerType::Remote(1 - own), 1 - own)?
        .start_p2p_session(Socket(own, link.clone(), fastrand::Rng::with_seed(own as u64)))
}

#[test]
fn two_peers_agree_over_a_link_that_delays_reorders_and_drops_packets() {
    const FRAMES: i32 = 400;
    for is_sparse in [false, true] {
        let link = Rc::<RefCell<Link>>::default();
        let mut peers = [0, 1].map(|own| (connect(own, &link, is_sparse).unwrap(), Game::sound()));
        while peers.iter().any(|(session, _)| session.confirmed_frame() < FRAMES + 20) {
            // ggrs would repeat a lost handshake only after some real time.
            let is_running = peers.iter().all(|it| it.0.current_state() == SessionState::Running);
            link.borrow_mut().is_lossy = is_running;
            link.borrow_mut().now += 1;
            for (own, (session, game)) in peers.iter_mut().enumerate() {
                session.poll_remote_clients();
                assert!(!session.events().any(|it| matches!(it, GgrsEvent::DesyncDetected { .. })));
                if is_running {
                    session.add_local_input(own, input(own, session.current_frame())).unwrap();
                    game.answer(session.advance_frame().unwrap()).unwrap();
                }
            }
        }
        for (_, game) in &peers {
            assert!(game.repeats > 200, "{}", game.repeats);
            assert_eq!(game.before(FRAMES as u64), Game::truth(FRAMES as u64));
        }
    }
}
