//! A small game, so that there is something to look at: bees gather nectar, until a wasp comes.

use std::f32::consts::TAU;

use hecs::{Entity, World};
use recorder::file::{self, Metadata};
use recorder::hecs::WorldRecorder;
use recorder::{Error, PlaybackController, Recordable, Recorder};

const TICK: f32 = 1.0 / 60.0;
const WASP_FRAME: u64 = 700;

#[derive(Recordable, Clone)]
struct Name(String);

#[derive(Recordable, Clone, Copy, Default)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Recordable, Clone, Copy)]
struct Flight {
    #[record(blend = angle)]
    heading: f32,
    speed: f32,
}

#[derive(Recordable, Clone, Copy)]
enum Plan {
    Visit { flower: Entity },
    Drink { flower: Entity },
    GoHome,
    Flee { from: Entity, ticks: u8 },
}

#[derive(Recordable, Clone)]
struct Bee {
    plan: Plan,
    nectar: f32,
    trips: u16,
    visited: Vec<Entity>,
}

#[derive(Recordable, Clone, Copy)]
struct Wasp {
    prey: Option<Entity>,
    rest: u8,
}

#[derive(Recordable, Clone, Copy)]
struct Flower {
    nectar: f32,
}

#[derive(Recordable, Clone, Copy, Default)]
struct Hive {
    honey: f32,
    hatched: u16,
}

#[derive(Recordable, Clone)]
struct Delivered {
    bee: Entity,
    nectar: f32,
}

#[derive(Recordable, Clone)]
struct Caught {
    bee: Entity,
}

/// The seed of all random numbers.
#[derive(Recordable)]
pub struct Dice(u64);

impl Dice {
    fn roll(&mut self) -> f32 {
        let mut rng = fastrand::Rng::with_seed(self.0);
        let number = rng.f32();
        self.0 = rng.get_seed();
        number
    }
}

/// The game, and its history.
pub struct Meadow {
    /// Its entities.
    pub world: World,
    /// Its random numbers.
    pub dice: Dice,
    /// It records both.
    pub playback: PlaybackController<(WorldRecorder, Recorder<Dice>)>,
    /// The direction that the wasp comes from.
    wind: f32,
}

impl Meadow {
    /// A meadow that has recorded its first frame.
    ///
    /// # Errors
    /// Those of the controller.
    pub fn new() -> Result<Self, Error> {
        let recorder = WorldRecorder::new().track::<Name>().track::<Position>().track::<Flight>();
        let recorder = recorder.track::<Bee>().track::<Wasp>().track::<Flower>().track::<Hive>();
        let playback = PlaybackController::new((recorder, Recorder::new())).with_branches()?;
        let mut meadow = Self { world: World::new(), dice: Dice(7), playback, wind: 0.3 };
        meadow.world.spawn((Name("hive".into()), Position::default(), Hive::default()));
        let names = ["clover", "poppy", "thistle", "lavender", "borage", "aster", "sage"];
        for (index, name) in (0_u8..).zip(names) {
            let (sin, cos) = (f32::from(index) * TAU / 7.0).sin_cos();
            let reach = 7.0 + 6.0 * meadow.dice.roll();
            let place = Position { x: 1.6 * reach * cos, y: 0.8 * reach * sin };
            meadow.world.spawn((Name(name.into()), place, Flower { nectar: 2.0 }));
        }
        (0..10).for_each(|_| meadow.hatch());
        meadow.playback.update((&mut meadow.world, &mut meadow.dice))?;
        Ok(meadow)
    }

    /// Lets one tick pass, of the game or of playback.
    ///
    /// # Errors
    /// Those of the controller.
    pub fn tick(&mut self) -> Result<(), Error> {
        if !self.playback.is_playback() {
            self.simulate()?;
        }
        self.playback.update((&mut self.world, &mut self.dice))
    }

    fn simulate(&mut self) -> Result<(), Error> {
        if self.playback.frame() == WASP_FRAME {
            let place = Position { x: 22.0 * self.wind.cos(), y: 11.0 * self.wind.sin() };
            let flight = Flight { heading: self.wind + TAU / 2.0, speed: 0.0 };
            self.world.spawn((Name("wasp".into()), place, flight, Wasp { prey: None, rest: 0 }));
        }
        for flower in self.world.query_mut::<&mut Flower>() {
            flower.nectar = (flower.nectar + 0.25 * TICK).min(2.0);
        }
        self.all::<Bee>().into_iter().try_for_each(|bee| self.gather(bee))?;
        self.all::<Wasp>().into_iter().try_for_each(|wasp| self.hunt(wasp))?;
        if let Some(hive) =
            self.world.query_mut::<&mut Hive>().into_iter().find(|it| it.honey > 5.0)
        {
            hive.honey -= 4.0;
            self.hatch();
        }
        Ok(())
    }

    fn all<T: hecs::Component>(&mut self) -> Vec<Entity> {
        self.world.query_mut::<Entity>().with::<&T>().into_iter().collect()
    }

    fn edit<T: hecs::Component, R>(
        &mut self,
        entity: Entity,
        edit: impl FnOnce(&mut T) -> R,
    ) -> Option<R> {
        self.world.query_one_mut::<&mut T>(entity).ok().map(edit)
    }

    fn place(&self, entity: Entity) -> Position {
        self.world.get::<&Position>(entity).map(|it| *it).unwrap_or_default()
    }

    fn distance(&self, a: Entity, b: Entity) -> f32 {
        let [a, b] = [a, b].map(|it| self.place(it));
        (a.x - b.x).hypot(a.y - b.y)
    }

    fn pick_flower(&mut self) -> Plan {
        let flowers = self.all::<Flower>();
        Plan::Visit { flower: flowers[(self.dice.roll() * flowers.len() as f32) as usize] }
    }

    fn hatch(&mut self) {
        let hive = self.all::<Hive>()[0];
        let number = self.edit(hive, |it: &mut Hive| (it.hatched += 1, it.hatched).1).unwrap_or(0);
        let bee = Bee { plan: self.pick_flower(), nectar: 0.0, trips: 0, visited: Vec::new() };
        let flight = Flight { heading: TAU * self.dice.roll(), speed: 0.0 };
        self.world.spawn((Name(format!("bee {number}")), Position::default(), flight, bee));
    }

    /// Steers for `goal`, or with a negative speed away from it. Tells whether it is there.
    fn fly(&mut self, entity: Entity, goal: Entity, speed: f32) -> bool {
        let (to, wobble) = (self.place(goal), self.dice.roll() - 0.5);
        if let Ok((at, flight)) = self.world.query_one_mut::<(&mut Position, &mut Flight)>(entity) {
            let wanted = ((to.y - at.y) * speed).atan2((to.x - at.x) * speed);
            let turn = (wanted - flight.heading + TAU / 2.0).rem_euclid(TAU) - TAU / 2.0;
            flight.heading += 0.045 * turn + 0.25 * wobble;
            flight.speed += 0.06 * (speed.abs() - flight.speed);
            at.x += flight.speed * flight.heading.cos() * TICK;
            at.y += flight.speed * flight.heading.sin() * TICK;
        }
        self.distance(entity, goal) < 1.0
    }

    fn gather(&mut self, entity: Entity) -> Result<(), Error> {
        let Some(mut bee) = self.edit(entity, |it: &mut Bee| it.clone()) else { return Ok(()) };
        if let Some(wasp) =
            self.all::<Wasp>().into_iter().find(|&it| self.distance(entity, it) < 2.5)
        {
            bee.plan = Plan::Flee { from: wasp, ticks: 30 };
        }
        let hive = self.all::<Hive>()[0];
        bee.plan = match bee.plan {
            Plan::Visit { flower } if self.fly(entity, flower, 6.0) => {
                bee.visited.push(flower);
                Plan::Drink { flower }
            }
            Plan::Drink { .. } if bee.nectar >= 1.0 => Plan::GoHome,
            Plan::Drink { flower } => {
                self.fly(entity, flower, 0.5);
                let sip = self
                    .edit(flower, |it: &mut Flower| (it.nectar > 0.02).then(|| it.nectar -= 0.02));
                bee.nectar += sip.flatten().map_or(0.0, |()| 0.02);
                if sip.flatten().is_some() { bee.plan } else { self.pick_flower() }
            }
            Plan::GoHome if self.fly(entity, hive, 4.5) => {
                let nectar = std::mem::take(&mut bee.nectar);
                self.edit(hive, |it: &mut Hive| it.honey += nectar);
                self.playback.emit(Delivered { bee: entity, nectar })?;
                bee.trips += 1;
                self.pick_flower()
            }
            Plan::Flee { ticks: 0, .. } => self.pick_flower(),
            Plan::Flee { from, ticks } => {
                self.fly(entity, from, -7.0);
                Plan::Flee { from, ticks: ticks - 1 }
            }
            plan @ (Plan::Visit { .. } | Plan::GoHome) => plan,
        };
        self.edit(entity, |it: &mut Bee| *it = bee);
        Ok(())
    }

    fn hunt(&mut self, entity: Entity) -> Result<(), Error> {
        let Some(Wasp { mut prey, mut rest }) = self.edit(entity, |it: &mut Wasp| *it) else {
            return Ok(());
        };
        rest = rest.saturating_sub(1);
        if prey.is_none() && rest == 0 {
            let bees = self.all::<Bee>().into_iter();
            prey =
                bees.min_by(|&a, &b| self.distance(entity, a).total_cmp(&self.distance(entity, b)));
        }
        if let Some(bee) = prey.take_if(|&mut bee| self.fly(entity, bee, 8.0)) {
            self.playback.emit(Caught { bee })?;
            self.playback.recorder_mut().0.despawn(&mut self.world, bee)?;
            rest = 150;
        }
        self.edit(entity, |it: &mut Wasp| *it = Wasp { prey, rest });
        Ok(())
    }

    fn play_until(&mut self, frame: u64) -> Result<(), Error> {
        (self.playback.frame()..frame).try_for_each(|_| self.tick())
    }

    fn branch_off(&mut self, frame: u64, name: &str) -> Result<(), Error> {
        self.playback.seek((&mut self.world, &mut self.dice), frame)?;
        self.playback.resume((&mut self.world, &mut self.dice))?;
        self.playback.name_branch(self.playback.branch(), name)
    }
}

/// A file of half a minute in the meadow, with three branches and some bookmarks.
///
/// # Errors
/// Those of the controller.
pub fn file() -> Result<Vec<u8>, file::Error> {
    let mut meadow = Meadow::new()?;
    meadow.playback.name_branch(meadow.playback.branch(), "east wind")?;
    meadow.play_until(240)?;
    meadow.playback.bookmark("first honey")?;
    meadow.play_until(1300)?;
    meadow.branch_off(520, "north wind")?;
    meadow.wind = 1.7;
    meadow.play_until(WASP_FRAME + 1)?;
    meadow.playback.bookmark("the wasp comes")?;
    meadow.play_until(1500)?;
    meadow.branch_off(1000, "another throw")?;
    meadow.dice = Dice(11);
    meadow.play_until(1800)?;
    meadow.playback.seek((&mut meadow.world, &mut meadow.dice), 1130)?;

    let mut file = Vec::new();
    meadow.playback.set_metadata(Metadata::new("Meadow").with("version", "1.0"));
    meadow.playback.save(&mut file).map(|()| file)
}
