//! Seeded random play on a hecs world, checked against naive full snapshots.

use std::collections::BTreeMap;

use fastrand::Rng;
use hecs::{Entity, World};
use recorder::hecs::{Immune, WorldRecorder};
use recorder::{PlaybackController, Recordable};

/// Tells the model who an entity is, whatever its handle.
#[derive(Recordable, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Name(u32);

#[derive(Recordable, Clone, Debug, PartialEq)]
struct Stats {
    position: [f32; 2],
    flags: [u8; 5],
    label: String,
}

#[derive(Recordable, Clone, Debug, PartialEq)]
enum Mood {
    Idle,
    Counting(u64),
    Chasing { targets: Vec<Entity>, first: Option<Entity> },
}

/// Only numbers, which takes another path through recording.
#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
struct Age(u64, [u16; 3]);

/// Not tracked.
struct Sprite;

/// What the model knows of an entity. A handle counts by whom it resolves to.
#[derive(Clone, Debug, PartialEq)]
struct Seen {
    stats: Option<([u32; 2], [u8; 5], String)>,
    age: Age,
    mood: Option<(u64, Vec<Option<Name>>)>,
}

#[derive(Clone)]
struct Snapshot {
    entities: BTreeMap<Name, Seen>,
    /// In query order.
    handles: Vec<(Entity, Name)>,
    next_handles: Vec<Entity>,
}

fn snapshot(world: &World) -> Snapshot {
    let name_of = |entity: &Entity| world.get::<&Name>(*entity).ok().map(|name| *name);
    let mut query =
        world.query::<(Entity, &Name, &Age, Option<&Stats>, Option<&Mood>)>().without::<&Immune>();
    let mut snapshot = Snapshot {
        entities: BTreeMap::new(),
        handles: Vec::new(),
        next_handles: world.freelist().collect(),
    };
    for (entity, &name, &age, stats, mood) in &mut query {
        let stats = stats.map(|it| (it.position.map(f32::to_bits), it.flags, it.label.clone()));
        let mood = mood.map(|mood| match mood {
            Mood::Idle => (0, vec![]),
            Mood::Counting(count) => (count | 1, vec![]),
            Mood::Chasing { targets, first } => {
                (2, targets.iter().chain(first).map(name_of).collect())
            }
        });
        assert!(
            snapshot.entities.insert(name, Seen { stats, age, mood }).is_none(),
            "two of {name:?}"
        );
        snapshot.handles.push((entity, name));
    }
    snapshot
}

struct Game {
    rng: Rng,
    world: World,
    playback: PlaybackController<WorldRecorder>,
    frames: Vec<Snapshot>,
    next_name: u32,
    /// With these, there are also entities and components that the recorder must not touch.
    bystanders: Option<Vec<Entity>>,
}

impl Game {
    fn pick(&mut self) -> Option<Entity> {
        let mut query = self.world.query::<Entity>().with::<&Name>().without::<&Immune>();
        self.rng.choice(query.iter().collect::<Vec<_>>())
    }

    fn stats(&mut self) -> Stats {
        let position =
            [f32::from_bits(self.rng.u32(..)), [0.0, -0.0, f32::NAN][self.rng.usize(..3)]];
        Stats { position, flags: [self.rng.u8(..); 5], label: "x".repeat(self.rng.usize(..3)) }
    }

    fn mood(&mut self) -> Mood {
        match self.rng.u8(..3) {
            0 => Mood::Idle,
            1 => Mood::Counting(self.rng.u64(..)),
            _ => Mood::Chasing { targets: self.pick().into_iter().collect(), first: self.pick() },
        }
    }

    fn despawn(&mut self, entity: Entity) {
        // A dangling handle may come to mean anything, in hecs as in the model.
        for mood in self.world.query_mut::<&mut Mood>() {
            if let Mood::Chasing { targets, first } = mood {
                targets.retain(|&target| target != entity);
                first.take_if(|first| *first == entity);
            }
        }
        if self.world.satisfies::<&Sprite>(entity) || self.rng.bool() {
            self.playback.recorder_mut().despawn(&mut self.world, entity).unwrap();
        } else {
            self.world.despawn(entity).unwrap();
        }
    }

    fn act(&mut self) {
        let (stats, mood, picked) = (self.stats(), self.mood(), self.pick());
        match (self.rng.u8(..12), picked) {
            (0 | 1, _) if self.world.len() < 80 => {
                self.next_name += 1;
                let entity = self.world.spawn((Name(self.next_name), Age(0, [0; 3]), stats));
                if self.bystanders.is_some() && self.next_name.is_multiple_of(3) {
                    self.world.insert_one(entity, Sprite).unwrap();
                }
            }
            (2, Some(entity)) => self.despawn(entity),
            (3, Some(entity)) => self.world.insert_one(entity, stats).unwrap(),
            (4 | 5, Some(entity)) => self.world.insert_one(entity, mood).unwrap(),
            (6, Some(entity)) => drop(self.world.remove_one::<Stats>(entity)),
            (7, Some(entity)) => drop(self.world.remove_one::<Mood>(entity)),
            (9, _) => {
                let resting = self.rng.u8(..);
                for age in self.world.query_mut::<&mut Age>() {
                    age.0 += u64::from(self.rng.u8(..) > resting);
                }
            }
            (8, _) => self.act_as_bystander(stats),
            _ => {
                for stats in self.world.query_mut::<&mut Stats>().into_iter().step_by(2) {
                    stats.position[0] += 0.25;
                }
            }
        }
    }

    fn act_as_bystander(&mut self, stats: Stats) {
        let Some(bystanders) = &mut self.bystanders else { return };
        match self.rng.u8(..4) {
            0 => bystanders.push(self.world.spawn((Sprite,))),
            1 => bystanders.push(self.world.spawn((Sprite, Immune, stats))),
            _ => bystanders.pop().into_iter().for_each(|it| self.world.despawn(it).unwrap()),
        }
    }

    fn check(&self) {
        let (now, then) = (snapshot(&self.world), &self.frames[self.playback.frame() as usize]);
        assert_eq!(now.entities, then.entities, "at frame {}", self.playback.frame());
        for &(handle, name) in &now.handles {
            let has_sprite = self.bystanders.is_some() && name.0.is_multiple_of(3);
            assert_eq!(self.world.satisfies::<&Sprite>(handle), has_sprite);
            assert!(self.bystanders.is_some() || then.handles.contains(&(handle, name)));
        }
        for &bystander in self.bystanders.iter().flatten() {
            assert!(self.world.satisfies::<&Sprite>(bystander));
            assert!(!self.world.satisfies::<&Name>(bystander));
        }
    }

    fn check_the_past(&mut self) {
        let range = self.playback.range().unwrap();
        let from = self.rng.u64(range.clone());
        let to = (from + self.rng.u64(..600)).min(*range.end());
        let Some(entity) = self.pick() else { return };
        let name = *self.world.get::<&Name>(entity).unwrap();
        let trail = self.playback.recorder().trail::<Stats>(entity, from..=to).unwrap();
        let read: Vec<_> = trail
            .map(|(at, it)| (at, (it.position.map(f32::to_bits), it.flags, it.label)))
            .collect();
        let stats_at =
            |at: u64| Some((at, self.frames[at as usize].entities.get(&name)?.stats.clone()?));
        assert_eq!(read, (from..=to).filter_map(stats_at).collect::<Vec<_>>());
    }

    fn record(&mut self, frames: usize) {
        for _ in 0..frames {
            (0..self.rng.usize(..4)).for_each(|_| self.act());
            self.playback.update(&mut self.world).unwrap();
            self.frames.push(snapshot(&self.world));
            assert_eq!(self.playback.frame() as usize + 1, self.frames.len());
        }
    }

    fn scrub(&mut self) {
        self.playback.pause(&mut self.world).unwrap();
        for _ in 0..self.rng.usize(1..12) {
            if self.rng.u8(..3) == 0 {
                (0..3).for_each(|_| self.act());
            }
            if self.rng.bool() {
                let frame = self.rng.u64(self.playback.range().unwrap());
                self.playback.seek(&mut self.world, frame).unwrap();
            } else {
                self.playback.set_speed(self.rng.i8(-3..=3)).unwrap();
                self.playback.update(&mut self.world).unwrap();
            }
            self.check();
            self.check_the_past();
        }
    }

    fn resume(&mut self) {
        let range = self.playback.range().unwrap();
        let nearby = range.end().saturating_sub(self.rng.u64(..150)).max(*range.start());
        if self.rng.u8(..5) > 0 {
            self.playback.seek(&mut self.world, nearby).unwrap();
        }
        self.act();
        self.playback.resume(&mut self.world).unwrap();
        self.frames.truncate(self.playback.frame() as usize + 1);
        self.check();
        if self.bystanders.is_none() {
            let (now, then) = (snapshot(&self.world), self.frames.last().unwrap());
            assert_eq!(now.handles, then.handles, "query order");
            assert!(now.next_handles.ends_with(&then.next_handles), "future handles");
        }
    }
}

/// Tells whether any game lost its first frame.
fn play(seeds: std::ops::Range<u64>, longest_run: usize, bound: fn(Playback) -> Playback) -> bool {
    let mut has_evicted = false;
    for seed in seeds {
        println!("seed {seed}");
        let recorder =
            WorldRecorder::new().track::<Name>().track::<Age>().track::<Stats>().track::<Mood>();
        let mut game = Game {
            rng: Rng::with_seed(seed),
            world: World::new(),
            playback: bound(PlaybackController::new(recorder)),
            frames: Vec::new(),
            next_name: 0,
            bystanders: (seed % 2 == 1).then(Vec::new),
        };
        for _ in 0..7 {
            let frames = game.rng.usize(1..longest_run);
            game.record(frames);
            game.check_the_past();
            game.scrub();
            game.resume();
        }
        has_evicted |= *game.playback.range().unwrap().start() > 0;
    }
    has_evicted
}

type Playback = PlaybackController<WorldRecorder>;

#[test]
fn short_play_matches_snapshots() {
    assert!(!play(0..60, 30, |playback| playback));
}

#[test]
fn play_in_a_window_matches_snapshots() {
    assert!(play(100..160, 60, |playback| playback.with_window(25).unwrap()));
}

#[test]
fn play_in_a_window_of_one_matches_snapshots() {
    assert!(play(200..210, 20, |playback| playback.with_window(1).unwrap()));
}

#[test]
fn play_across_packed_blocks_matches_snapshots() {
    assert!(!play(300..302, 700, |playback| playback));
}

#[test]
fn play_in_a_budget_matches_snapshots() {
    assert!(play(400..402, 700, |playback| playback.with_budget(230_000).unwrap()));
}

#[test]
fn play_in_a_packed_window_matches_snapshots() {
    assert!(play(500..502, 600, |playback| {
        playback.with_window(600).unwrap().with_budget(1 << 30).unwrap()
    }));
}
