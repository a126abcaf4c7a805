//! What the game does to its world, in live play and while paused.

use fastrand::Rng;
use hecs::{Entity, World};
use recorder::hecs::{Immune, WorldRecorder};

use super::Game;
use super::cast::{Badge, Friends, Item, Medal, Motor, Name, Pack, Pose, look_at};

fn item(rng: &mut Rng) -> Item {
    match rng.u8(..3) {
        0 => Item::Coin,
        1 => Item::Note("é".repeat(rng.usize(..4))),
        _ => Item::Chest(Box::new(item(rng)), rng.bool().then(|| rng.i64(..))),
    }
}

fn edit_pack(pack: &mut Pack, rng: &mut Rng) {
    let (key, position) = (rng.u8(..4), rng.usize(..=pack.queue.len()));
    match rng.u8(..8) {
        0 => pack.title.push(rng.char(..)),
        1 => _ = pack.title.pop(),
        2 => pack.queue.extend((0..rng.u16(..400)).map(|_| rng.u16(..3))),
        3 => _ = pack.queue.drain(..position),
        4 => pack.queue.insert(position, rng.u16(..)),
        5 => _ = pack.pockets.remove(&key),
        6 => _ = pack.pockets.get_mut(&key).and_then(Vec::pop),
        _ => pack.pockets.entry(key).or_default().insert(0, item(rng)),
    }
}

/// A tick that depends on nothing but the world and `name`, which is new.
pub fn simulate(world: &mut World, recorder: &mut WorldRecorder, name: Name) {
    for pose in world.query_mut::<&mut Pose>().without::<&Immune>() {
        (pose.x, pose.steps) = ((pose.x + 3.0) % 64.0, pose.steps + 1);
    }
    let mortals = world.query_mut::<(&Name, Entity)>().without::<&Immune>();
    match (name.0 % 4, mortals.into_iter().min()) {
        (0, Some((_, oldest))) => recorder.despawn_later(oldest),
        (1, _) => _ = world.spawn((name, Badge(name), Medal(1))),
        _ => {}
    }
}

impl Game {
    pub fn new_name(&mut self) -> Name {
        self.names += 1;
        Name(self.names)
    }

    pub fn pick(&mut self) -> Option<(Name, Entity)> {
        self.rng.choice(look_at(&self.world)).map(|(name, actor)| (name, actor.handle))
    }

    fn friends(&mut self) -> Friends {
        Friends((0..self.rng.u8(..3)).filter_map(|_| Some(self.pick()?.1)).collect())
    }

    fn spawn(&mut self) {
        let name = self.new_name();
        match self.rng.u8(..4) {
            0 => self.world.spawn((Badge(name),)),
            1 => self.world.spawn((Badge(name), name)),
            _ => self.world.spawn((name,)),
        };
    }

    pub fn make_a_move(&mut self) {
        let picked = self.pick().filter(|_| self.rng.u32(..self.crowd) < 3 * self.world.len());
        let Some((name, entity)) = picked else { return self.spawn() };
        let (friends, is_paused) = (self.friends(), self.playback.is_playback());
        let Self { world, rng, .. } = self;
        let (has_badge, is_immune) =
            (world.satisfies::<&Badge>(entity), world.satisfies::<&Immune>(entity));
        // A despawn goes by the immunity that the recorder last saw, which more calls update than
        // the model knows of.
        let is_settled = !self.toggled.contains(&name);
        let pose = Pose { x: rng.u8(..).into(), steps: rng.u64(..9), flags: [rng.bool(); 3] };
        match rng.u8(..20) {
            0..=2 => world.insert_one(entity, pose).unwrap(),
            3..=6 => {
                let mut pack = world.remove_one(entity).unwrap_or_default();
                edit_pack(&mut pack, rng);
                world.insert_one(entity, pack).unwrap();
            }
            7 => world.insert_one(entity, friends).unwrap(),
            8 => self.party = friends,
            9 if !is_paused => world.insert_one(entity, Motor { speed: rng.u8(..) }).unwrap(),
            10 => world.insert_one(entity, Medal(rng.u8(..))).unwrap(),
            11 => match rng.u8(..4) {
                0 => _ = world.remove_one::<Pose>(entity),
                1 => _ = world.remove_one::<Pack>(entity),
                2 => _ = world.remove_one::<Motor>(entity),
                _ => _ = world.remove_one::<Medal>(entity),
            },
            12 if has_badge => _ = world.remove_one::<Name>(entity),
            13 if is_immune || rng.u8(..3) == 0 => {
                self.toggled.insert(name);
                if world.remove_one::<Immune>(entity).is_err() {
                    world.insert_one(entity, Immune).unwrap();
                }
            }
            14 if is_settled && !has_badge && !self.marks_despawns => {
                world.despawn(entity).unwrap()
            }
            15 if is_settled => self.playback.recorder_mut().0.despawn(world, entity).unwrap(),
            16 if !is_paused => {
                self.playback.recorder_mut().0.mark_teleport(world, entity).unwrap();
                self.teleports.insert(name);
            }
            17..=19 if world.len() < self.crowd => self.spawn(),
            _ => {}
        }
    }
}
