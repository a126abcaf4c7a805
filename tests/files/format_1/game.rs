//! The game whose files `history.rec`, `stream.rec`, `branches.rec` and `clip.rec` are. It uses all that format 1 has.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use hecs::{Entity, World};
use recorder::components::{BodyType, Light, Material, Transform2, Transform3};
use recorder::file::{Metadata, Parts};
use recorder::hecs::{Immune, WorldRecorder};
use recorder::schema::{Schema, opaque};
use recorder::world::Play;
use recorder::{
    BranchEdit, Footprint, FrameRecordContainer, PlaybackController, Playhead, Recordable,
    Recorder, Timeline,
};
use serde::{Deserialize, Serialize};

#[derive(Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Id(pub u32);

#[derive(Recordable, Clone, Debug, PartialEq)]
pub struct Place(pub [f32; 2]);

#[derive(Recordable, Clone, Debug, PartialEq)]
pub struct Numbers {
    flag: bool,
    letter: char,
    small: (u8, i8, u16, i16),
    sizes: (usize, isize),
    wide: (u64, i64, u128, i128),
    precise: f64,
    time: Duration,
    flags: [bool; 40],
    cells: [u32; 70],
    ready_made: (Transform2, Transform3, Light, Material, BodyType),
}

#[derive(Recordable, Clone, Debug, PartialEq)]
pub enum Mood {
    Calm,
    Angry(String),
    Torn { moods: Vec<Mood>, outcome: Result<u8, ()> },
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Spell {
    words: String,
    cost: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
struct Celsius(i32);

#[derive(Recordable, Clone, Debug, PartialEq)]
#[record(name = "Bag")]
pub struct Luggage {
    log: Vec<u16>,
    items: Vec<(u8, Option<String>)>,
    counts: BTreeMap<String, u16>,
    seen: HashSet<u8>,
    boxed: Box<i32>,
    label: &'static str,
    spell: Spell,
    #[record(with = opaque().saved_as(|it: &Celsius| Ok(it.0), |it, _| Ok(Celsius(it))))]
    warmth: Celsius,
    #[record(skip)]
    times_drawn: u8,
}

#[derive(Recordable, Clone, Debug, PartialEq)]
pub struct Route(Arc<[u16]>);

#[derive(Recordable, Clone, Debug, PartialEq)]
pub struct Marker;

#[derive(Recordable, Clone, Debug, PartialEq)]
pub struct Targets(pub Vec<Entity>);

#[derive(Recordable, Clone, Debug, PartialEq)]
pub struct Shout(pub String);

#[derive(Default)]
pub struct Tides(FrameRecordContainer<u32>);

impl Timeline for Tides {
    type State<'a> = &'a mut u32;

    fn record(&mut self, tide: &mut &mut u32, frame: u64) {
        self.0.set(frame, **tide);
    }
    fn restore(&mut self, tide: &mut &mut u32, at: Playhead<'_>) {
        **tide = self.0.get(at.frame).copied().unwrap_or(0);
    }
    fn truncate_after(&mut self, frame: u64) {
        self.0.truncate_after(frame);
    }
    fn discard_before(&mut self, frame: u64) {
        self.0.discard_before(frame);
    }
    fn clear(&mut self) {
        self.0.clear();
    }
    fn footprint(&self) -> Footprint {
        Footprint::history(12 * self.0.len())
    }
    fn branch(&mut self, edit: BranchEdit) -> Result<(), recorder::Error> {
        self.0.branch(edit);
        Ok(())
    }
    fn file_parts(&mut self, parts: &mut Parts<'_>) {
        let get = |it: &Self, frame| it.0.get(frame).copied().unwrap_or(0);
        parts.value("tides", self, get, |it, frame, tide| _ = it.0.set(frame, tide));
    }
}

pub type Playback = PlaybackController<(WorldRecorder, Recorder<f32>, Recorder<f32>, Tides)>;
pub type State<'a> = (&'a mut World, &'a mut f32, &'a mut f32, &'a mut u32);

pub struct Game {
    pub world: World,
    pub values: (f32, f32, u32),
    pub playback: Playback,
    camera: Entity,
}

const CAMERA: u32 = 1_000;
const GHOST: u32 = 50;

impl Game {
    pub fn new() -> Self {
        let entities = WorldRecorder::new().track::<Id>().track::<Place>().track::<Numbers>();
        let entities = entities.track::<Mood>().track::<Luggage>().track::<Route>();
        let mut entities = entities.track::<Marker>().track::<Targets>();
        let mut world = World::new();
        let camera = world.spawn(());
        entities.name_outsider(camera, "camera");
        let mut playback =
            Playback::new((entities, Recorder::new(), Recorder::new(), Tides::default()));
        playback.set_metadata(Self::metadata());
        playback.register_events::<Shout>();
        Self { world, values: (0.0, 0.0, 0), playback, camera }
    }

    pub fn metadata() -> Metadata {
        Metadata::new("Sample").with("version", "1.0").with("thumbnail", [0xff, 0, 7])
    }

    pub fn with<R>(&mut self, call: impl FnOnce(&mut Playback, State<'_>) -> R) -> R {
        let (score, clock, tide) = &mut self.values;
        call(&mut self.playback, (&mut self.world, score, clock, tide))
    }

    pub fn find(&self, id: u32) -> Option<Entity> {
        self.world.query::<(Entity, &Id)>().iter().find(|it| it.1.0 == id).map(|it| it.0)
    }

    /// Plays the frames up to `last`. Each `take` is another future.
    pub fn play(&mut self, last: u32, take: u32) {
        for frame in self.playback.range().map_or(0, |it| *it.end() as u32 + 1)..=last {
            self.move_all(frame + take);
            self.follow_script(frame);
            self.with(|playback, state| playback.update(state)).unwrap();
        }
    }

    fn move_all(&mut self, time: u32) {
        self.values = (self.values.0 + 10.0, (time / 4) as f32, time % 7);
        let moving = self.world.query_mut::<(&Id, &mut Place)>().without::<&Immune>();
        for (&Id(id), Place([x, y])) in
            moving.into_iter().filter(|it| !(time + it.0.0).is_multiple_of(5))
        {
            (*x, *y) = (*x + 0.25, (time * time + id) as f32 / 8.0);
        }
        for numbers in self.world.query_mut::<&mut Numbers>() {
            (numbers.flag, numbers.small.1) = (!numbers.flag, -(time as i8));
            numbers.flags[time as usize % 40] ^= true;
            numbers.cells[time as usize * 13 % 70] += time;
            numbers.time += Duration::from_millis(450);
        }
        for luggage in self.world.query_mut::<&mut Luggage>() {
            luggage.log.insert(time as usize * 7 % luggage.log.len(), time as u16);
            luggage.log.remove(0);
            luggage.items.push((time as u8, time.is_multiple_of(2).then(|| format!("é{time}"))));
            *luggage.counts.entry(format!("kind {}", time % 3)).or_default() += 1;
            (luggage.spell.cost, luggage.warmth.0) = (Some(time as u16 / 9), -(time as i32) / 11);
        }
    }

    fn follow_script(&mut self, frame: u32) {
        let [hero, pet, key, ghost] = [0, 1, 2, GHOST].map(|id| self.find(id));
        let [hero, pet, key, ghost] =
            [hero, pet, key, ghost].map(|it| it.unwrap_or(Entity::DANGLING));
        let (world, (entities, score, ..)) = (&mut self.world, self.playback.recorder_mut());
        match frame {
            0 => spawn_first(world, self.camera),
            8 => world.insert(pet, (Mood::Angry("rain".into()), Marker)).unwrap(),
            12 => world.insert_one(key, Immune).unwrap(),
            18 => _ = world.remove_one::<Immune>(key).unwrap(),
            20 => {
                let lap = entities.clip(&[pet], 5..15).unwrap().without::<Id>();
                let ghost = world.spawn((Id(GHOST),));
                entities.play_clip(world, &lap, &[ghost], Play::looped().reversed()).unwrap();
            }
            25 => {
                entities.mark_teleport(world, hero).unwrap();
                score.mark_teleport();
                self.values.0 = -1000.0;
                world.insert_one(hero, Place([500.0, 500.0])).unwrap();
            }
            30 => _ = world.remove_one::<Marker>(pet).unwrap(),
            33 => {
                let moods = vec![Mood::Calm, Mood::Torn { moods: Vec::new(), outcome: Err(()) }];
                world.insert_one(hero, Mood::Torn { moods, outcome: Ok(3) }).unwrap();
            }
            40 => world.despawn(pet).unwrap(),
            44 => _ = world.spawn((Id(7), Place([-0.0, f32::MAX]), Targets(vec![hero, ghost]))),
            _ => {}
        }
        if frame % 10 == 9 {
            for word in ["hey", "ho"] {
                self.playback.emit(Shout(format!("{word} {frame}"))).unwrap();
            }
        } else if frame % 16 == 15 {
            self.playback.bookmark(format!("door {frame}")).unwrap();
        }
    }

    /// All that is in time, with ids in place of handles.
    pub fn look(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let id_of = |&entity: &Entity| match entity == self.camera {
            true => Some(CAMERA),
            false => self.world.get::<&Id>(entity).ok().map(|it| it.0),
        };
        let mut all: Vec<_> = (self
            .world
            .iter()
            .filter(|it| !it.has::<Immune>() && it.has::<Id>()))
        .map(|it| {
            fn get<T: hecs::Component + Clone>(entity: hecs::EntityRef<'_>) -> Option<T> {
                entity.get::<&T>().as_deref().cloned()
            }
            let place = get::<Place>(it).map(|it| it.0.map(f32::to_bits));
            let targets = get::<Targets>(it).map(|it| it.0.iter().map(id_of).collect::<Vec<_>>());
            let rest = (get::<Numbers>(it), get::<Mood>(it), get::<Luggage>(it), get::<Route>(it));
            ((id_of(&it.entity()), place), targets, get::<Marker>(it), rest)
        })
        .collect();
        all.sort_by_key(|it| it.0);
        (self.values, all)
    }
}

fn spawn_first(world: &mut World, camera: Entity) {
    let numbers = Numbers {
        flag: true,
        letter: '⏪',
        small: (u8::MAX, 0, u16::MAX, i16::MIN),
        sizes: (4_000_000_000, -2_000_000_000),
        wide: (u64::MAX, i64::MIN, u128::MAX - 1, i128::MIN + 1),
        precise: 0.1,
        time: Duration::ZERO,
        flags: [false; 40],
        cells: [1; 70],
        ready_made: (
            Transform2::default(),
            Transform3::default(),
            Light::default(),
            Material::default(),
            BodyType::default(),
        ),
    };
    let luggage = Luggage {
        log: (0..200).collect(),
        items: Vec::new(),
        counts: BTreeMap::new(),
        seen: [3, 1, 4].into(),
        boxed: Box::new(-5),
        label: "fragile",
        spell: Spell { words: "tempus".into(), cost: None },
        warmth: Celsius(0),
        times_drawn: 0,
    };
    let (start, route) = (Place([0.0; 2]), Route((0..60).collect()));
    let hero = world.spawn((Id(0), start.clone(), numbers, luggage, route.clone()));
    world.spawn((Id(1), start.clone(), Mood::Calm, route, Targets(vec![hero, camera])));
    (2..6).for_each(|id| _ = world.spawn((Id(id), start.clone())));
}
