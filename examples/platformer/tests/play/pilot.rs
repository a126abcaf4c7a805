//! Plays a room by goals, such as "run to there", and keeps the inputs that this took.

use platformer::components::{Icicle, Route};
use platformer::rooms::Room;
use platformer::{Game, Input, TICK_RATE, Time};
use recorder::components::Transform2;

pub const IDLE: Input = Input { run: 0, jump: false, time: Time::Live };
pub const RIGHT: Input = Input { run: 1, ..IDLE };
pub const JUMP: Input = Input { jump: true, ..IDLE };
pub const PAUSE: Input = Input { time: Time::Play(0.0), ..IDLE };
pub const REWIND: Input = Input { time: Time::Play(-1.0), ..IDLE };

pub struct Pilot {
    pub game: Game,
    pub inputs: Vec<Input>,
}

impl Pilot {
    pub fn new(room: Room) -> Self {
        Self { game: Game::new(room).unwrap(), inputs: Vec::new() }
    }

    pub fn hold(&mut self, input: Input, ticks: usize) {
        for _ in 0..ticks {
            self.game.tick(input).unwrap();
            self.inputs.push(input);
        }
    }

    #[track_caller]
    pub fn hold_until(&mut self, input: Input, is_done: impl Fn(&Game) -> bool) {
        for _ in 0..30 * TICK_RATE {
            if is_done(&self.game) {
                return;
            }
            self.hold(input, 1);
        }
        panic!("stuck at {:?}, dead: {}", feet(&self.game), self.game.is_player_dead());
    }

    #[track_caller]
    pub fn run_to(&mut self, x: f32) {
        self.head_for(x, false);
    }

    #[track_caller]
    pub fn leap_to(&mut self, x: f32) {
        self.head_for(x, true);
    }

    #[track_caller]
    pub fn rewind_to(&mut self, frame: u64) {
        self.hold_until(REWIND, |game| game.playback().frame() <= frame);
    }

    /// Waits until the icicle nearest to `x` has only just crashed.
    #[track_caller]
    pub fn await_crash(&mut self, x: f32) {
        self.hold_until(IDLE, |game| {
            let mut icicles = game.world().query::<(&Icicle, &Transform2)>();
            icicles.iter().any(|(it, at)| (at.translation[0] - x).abs() < 1.0 && it.growth < 0.1)
        });
    }

    #[track_caller]
    fn head_for(&mut self, x: f32, jump: bool) {
        let run = if x > feet(&self.game)[0] { 1 } else { -1 };
        let has_arrived = |game: &Game| (feet(game)[0] - x) * f32::from(run) >= 0.0;
        self.hold_until(Input { run, jump, ..IDLE }, has_arrived);
    }
}

pub fn feet(game: &Game) -> [f32; 2] {
    game.player_area().foot()
}

/// The middle of the room's rightmost platform.
pub fn last_platform(game: &Game) -> [f32; 2] {
    platforms(game).into_iter().max_by(|a, b| a[0].total_cmp(&b[0])).unwrap()
}

/// The middle of the room's leftmost platform.
pub fn first_platform(game: &Game) -> [f32; 2] {
    platforms(game).into_iter().min_by(|a, b| a[0].total_cmp(&b[0])).unwrap()
}

fn platforms(game: &Game) -> Vec<[f32; 2]> {
    game.world().query::<&Transform2>().with::<&Route>().iter().map(|it| it.translation).collect()
}

pub fn count<T: hecs::Component>(game: &Game) -> usize {
    game.world().query::<&T>().iter().count()
}
