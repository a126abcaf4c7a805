//! A scene shaped like a game: much scenery, units that change their minds now and then, and bullets
//! that come and go. It has twelve small component types, with enums, handles, text and lists.
//!
//! It names no ECS. The module that includes it provides `Entity` and `Stage`.

use fastrand::Rng;
use recorder::Recordable;

use super::{Entity, Stage};

const SCENERY: usize = 12_000;
const UNITS: usize = 3_000;
const SHOTS_PER_TICK: usize = 50;
const TICK: f32 = 1.0 / 60.0;

macro_rules! components {
    ($($item:item)*) => { $(
        #[derive(Recordable, Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "snapshots", derive(serde::Serialize))]
        $item
    )* };
}

components! {
    pub struct Position([f32; 2]);
    pub struct Velocity([f32; 2]);
    pub struct Heading(f32);
    pub struct Health { now: i32, most: i32 }
    pub struct Fuse(u16);
    pub struct Sprite { index: u8, clock: f32, is_flipped: bool }
    pub enum Plan { Rest, Walk { to: [f32; 2] }, Follow(Entity), Recover(u8) }
    pub struct Target(Option<Entity>);
    pub struct Name(String);
    pub struct Bag(Vec<u16>);
    pub struct Team(u8);
    pub struct Burning(u8);
}

/// Runs `$action` with `$T` as each of the tracked types.
macro_rules! each_type {
    ($game:ident, $T:ident => $action:expr) => {
        $game::each_type!($game, $T => $action;
            Position Velocity Heading Health Fuse Sprite Plan Target Name Bag Team Burning)
    };
    ($game:ident, $T:ident => $action:expr; $($name:ident)*) => {
        { $({ type $T = $game::$name; $action; })* }
    };
}

pub(crate) use each_type;

#[derive(Clone)]
pub struct Game {
    units: Vec<Entity>,
    bullets: Vec<Entity>,
    rng: Rng,
}

impl Game {
    pub fn new(stage: &mut Stage) -> Self {
        let mut game = Self { units: Vec::new(), bullets: Vec::new(), rng: Rng::with_seed(1) };
        // Three bits of untracked tags spread each kind over eight archetypes.
        for index in 0..SCENERY {
            let position = Position(game.vector(500.0));
            stage.spawn((position, Heading(0.0), Health { now: 5, most: 5 }), index % 8);
        }
        for index in 0..UNITS {
            let unit = (
                Position(game.vector(500.0)),
                Velocity([0.0; 2]),
                Heading(0.0),
                Health { now: 80, most: 80 },
                Sprite { index: 0, clock: 0.0, is_flipped: false },
                Plan::Rest,
                Target(None),
                Name(format!("soldier {index}")),
                Bag(vec![3, 7]),
                Team(index as u8 % 4),
            );
            game.units.push(stage.spawn(unit, index % 8));
        }
        game
    }

    /// Follows a restore of the world. The game then takes another course than the first time.
    #[allow(dead_code, reason = "not every benchmark goes on after one")]
    pub fn find_bullets(&mut self, stage: &mut Stage) {
        self.bullets = stage.all::<Fuse>();
    }

    fn vector(&mut self, reach: f32) -> [f32; 2] {
        [(); 2].map(|()| (2.0 * self.rng.f32() - 1.0) * reach)
    }

    pub fn tick(&mut self, stage: &mut Stage) {
        (0..UNITS / 50).for_each(|_| self.think(stage));
        for _ in 0..SHOTS_PER_TICK {
            let (position, velocity) = (Position(self.vector(500.0)), Velocity(self.vector(30.0)));
            let fuse = Fuse(self.rng.u16(40..160));
            self.bullets.push(stage.spawn((position, velocity, fuse, Team(0)), 0));
        }
        for &unit in &self.units {
            if let Some([x, _]) = travel(stage, unit) {
                stage.edit(unit, |sprite: &mut Sprite| {
                    let clock = (sprite.clock + TICK).fract();
                    *sprite = Sprite { index: (8.0 * clock) as u8, clock, is_flipped: x < 0.0 };
                });
            }
        }
        self.bullets.retain(|&bullet| {
            travel(stage, bullet);
            stage.edit(bullet, |fuse: &mut Fuse| fuse.0 -= 1);
            let flies_on = stage.get::<Fuse>(bullet).0 > 0;
            if !flies_on {
                stage.despawn(bullet);
            }
            flies_on
        });
    }

    fn think(&mut self, stage: &mut Stage) {
        let [unit, other] = [(); 2].map(|()| self.units[self.rng.usize(..UNITS)]);
        let (plan, speed) = match self.rng.u8(..4) {
            0 => (Plan::Rest, 0.0),
            1 => (Plan::Recover(20), 0.0),
            2 => (Plan::Follow(other), 4.0),
            _ => (Plan::Walk { to: self.vector(500.0) }, 4.0),
        };
        let velocity = if speed > 0.0 { self.vector(speed) } else { [0.0; 2] };
        stage.edit(unit, |it: &mut Plan| *it = plan);
        stage.edit(unit, |it: &mut Velocity| it.0 = velocity);
        stage.edit(unit, |it: &mut Heading| it.0 = 6.0 * self.rng.f32());
        stage.edit(unit, |it: &mut Target| it.0 = Some(other));
        stage.edit(unit, |it: &mut Health| it.now -= 1);
        match self.rng.u8(..60) {
            0..3 => stage.edit(unit, |it: &mut Bag| it.0[0] += 1),
            3..13 => stage.insert(unit, Burning(30)),
            13..23 => stage.remove::<Burning>(unit),
            _ => {}
        }
    }
}

/// Moves an entity that has speed, and returns its velocity.
fn travel(stage: &mut Stage, entity: Entity) -> Option<[f32; 2]> {
    let velocity = Some(stage.get::<Velocity>(entity).0).filter(|it| *it != [0.0; 2])?;
    stage.edit(entity, |Position([x, y]): &mut Position| {
        (*x, *y) = (*x + velocity[0] * TICK, *y + velocity[1] * TICK);
    });
    Some(velocity)
}
