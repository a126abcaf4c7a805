//! A game that checks the world against its snapshots after every step through time.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt::Debug;

use super::failure::{Failure, Rule};
use super::fixture::{Entity, Fixture, World};
use super::snapshot::{self, Body, Flag, Name, Snapshot, Sprite, Targets};
use crate::world::{Adapter, WorldRecorder};
use crate::{Error, PlaybackController};

pub(super) const WINDOW: u64 = 32;

pub(super) type Outcome<T = ()> = Result<T, Failure>;
pub(super) type Playback<F> = PlaybackController<WorldRecorder<<F as Fixture>::Adapter>>;

#[derive(Clone, Copy, Debug)]
pub(super) enum History {
    Ring,
    PackedWindow,
    Unbounded,
}

pub(super) struct Game<F: Fixture> {
    pub world: World<F>,
    pub playback: Playback<F>,
    pub frames: Vec<Snapshot<Entity<F>>>,
    immune: Vec<Name>,
    /// Those who were immune when the recorder last looked.
    seen_immune: Vec<Name>,
    /// Shared by all sprites.
    pub texture: Arc<()>,
    scenario: String,
    /// The entities that the world started with.
    scenery: Vec<Entity<F>>,
    /// Each with the owner of its sprite, and whether it is an outsider, which also has a body.
    bystanders: Vec<(Entity<F>, Name, bool)>,
    /// The actors that must have their sprite whenever they exist.
    whole: BTreeSet<Name>,
    last_name: u32,
    last_serial: u32,
}

/// A new world, and a recorder that tracks the suite's types.
pub(super) fn create<F: Fixture>() -> (World<F>, WorldRecorder<F::Adapter>) {
    let (mut world, mut recorder) = F::create();
    F::track::<Name>(&mut world, &mut recorder);
    F::track::<Body>(&mut world, &mut recorder);
    F::track::<Flag>(&mut world, &mut recorder);
    F::track::<Targets<Entity<F>>>(&mut world, &mut recorder);
    (world, recorder)
}

impl<F: Fixture> Game<F> {
    pub fn new(scenario: String, history: History) -> Outcome<Self> {
        let (mut world, recorder) = create::<F>();
        let playback = PlaybackController::new(recorder);
        let playback = match history {
            History::Ring => playback.with_window(WINDOW),
            History::PackedWindow => {
                playback.with_window(WINDOW).and_then(|it| it.with_budget(1 << 30))
            }
            History::Unbounded => Ok(playback),
        };
        Ok(Self {
            playback: playback.map_err(|error| refusal(&scenario, 0, &error))?,
            scenery: F::entities(&mut world),
            world,
            frames: Vec::new(),
            immune: Vec::new(),
            seen_immune: Vec::new(),
            texture: Arc::new(()),
            scenario,
            bystanders: Vec::new(),
            whole: BTreeSet::new(),
            last_name: 0,
            last_serial: 0,
        })
    }

    pub fn expect<T: PartialEq + Debug>(
        &self,
        rule: Rule,
        what: impl core::fmt::Display,
        found: T,
        expected: T,
    ) -> Outcome {
        if found == expected {
            return Ok(());
        }
        let detail = format!("{what}: expected {expected:?}, found {found:?}");
        Err(Failure { rule, scenario: self.scenario.clone(), frame: self.playback.frame(), detail })
    }

    /// Makes a call that has to succeed.
    pub fn call<T>(
        &mut self,
        call: impl FnOnce(&mut Playback<F>, &mut World<F>) -> Result<T, Error>,
    ) -> Outcome<T> {
        call(&mut self.playback, &mut self.world)
            .map_err(|error| refusal(&self.scenario, self.playback.frame(), &error))
    }

    pub fn snapshot(&mut self) -> Snapshot<Entity<F>> {
        Snapshot {
            serial: self.next_serial(),
            ..snapshot::take::<F>(&mut self.world, &self.immune)
        }
    }

    pub const fn next_serial(&mut self) -> u32 {
        self.last_serial += 1;
        self.last_serial
    }

    pub fn handle(&mut self, name: Name) -> Option<Entity<F>> {
        self.snapshot().actors.get(&name).map(|actor| actor.handle)
    }

    pub const fn next_name(&mut self) -> Name {
        self.last_name += 1;
        Name(self.last_name)
    }

    pub fn add_sprite(&mut self, entity: Entity<F>, owner: Name) {
        F::set(&mut self.world, entity, Some(Sprite { owner, _texture: self.texture.clone() }));
        self.whole.insert(owner);
    }

    pub fn set_body(&mut self, entity: Entity<F>, seed: u32) {
        F::set(&mut self.world, entity, Some(Body::new(seed)));
    }

    pub fn spawn(&mut self) -> (Entity<F>, Name) {
        let (entity, name) = (F::spawn(&mut self.world), self.next_name());
        F::set(&mut self.world, entity, Some(name));
        self.set_body(entity, name.0);
        (entity, name)
    }

    pub fn spawn_bystander(&mut self, is_outsider: bool) -> Entity<F> {
        let spawn = if is_outsider { F::spawn_outsider } else { F::spawn };
        let (entity, name) = (spawn(&mut self.world), self.next_name());
        self.add_sprite(entity, name);
        if is_outsider {
            self.set_body(entity, name.0);
        }
        self.bystanders.push((entity, name, is_outsider));
        entity
    }

    pub fn despawn_bystander(&mut self) {
        if let Some((entity, ..)) = self.bystanders.pop() {
            F::despawn(&mut self.world, entity);
        }
    }

    pub fn despawn_directly(&mut self, entity: Entity<F>, name: Name) {
        self.whole.remove(&name);
        F::despawn(&mut self.world, entity);
    }

    pub fn despawn(&mut self, entity: Entity<F>, name: Name) -> Outcome {
        self.whole.retain(|&whole| F::KEEPS_COMPONENTS || whole != name);
        self.call(|playback, world| playback.recorder_mut().despawn(world, entity))?;
        let is_there = F::entities(&mut self.world).contains(&entity);
        self.expect(Rule::Existence, "a despawned entity is in the world", is_there, false)
    }

    pub fn toggle_immunity(&mut self, entity: Entity<F>, name: Name) {
        let was_immune = self.immune.contains(&name);
        self.immune.retain(|&other| other != name);
        self.immune.extend((!was_immune).then_some(name));
        F::set_immune(&mut self.world, entity, !was_immune);
    }

    /// Whether a rewind would undo its despawn. The recorder goes by what it last saw.
    pub fn would_return(&self, name: Name) -> bool {
        !self.immune.contains(&name) && !self.seen_immune.contains(&name)
    }

    pub fn record(&mut self) -> Outcome {
        let before = self.snapshot();
        for &snapshot::Actor { handle, is_immune, .. } in before.actors.values() {
            let said = self.playback.recorder().adapter().is_immune(&self.world, handle);
            self.expect(Rule::Immunity, "`is_immune`", said.unwrap_or(is_immune), is_immune)?;
        }
        self.call(|playback, world| playback.update(world))?;
        let frame = self.frames.len() as u64;
        self.frames.push(before);
        self.seen_immune.clone_from(&self.immune);
        self.expect(Rule::Control, "the new frame", self.playback.frame(), frame)
    }

    pub fn seek(&mut self, frame: u64) -> Outcome {
        self.restore(frame, |playback, world| playback.seek(world, frame))
    }

    /// One update at `speed`, which must end on `frame`.
    pub fn step(&mut self, speed: i32, frame: u64) -> Outcome {
        self.restore(frame, |playback, world| {
            playback.play(world, speed)?;
            playback.update(world)
        })
    }

    pub fn resume(&mut self) -> Outcome {
        let frame = self.playback.frame();
        self.restore(frame, |playback, world| playback.resume(world))?;
        self.frames.truncate(frame as usize + 1);
        let last = self.playback.range().map(|range| *range.end());
        self.expect(Rule::Control, "the last frame after a resume", last, Some(frame))
    }

    /// Checks that the newest frame is the current one, and that the world has it.
    pub fn check_unchanged(&mut self) -> Outcome {
        self.restore(self.frames.len() as u64 - 1, |_, _| Ok(()))
    }

    /// Makes a call that has to show `frame`.
    pub fn restore(
        &mut self,
        frame: u64,
        call: impl FnOnce(&mut Playback<F>, &mut World<F>) -> Result<(), Error>,
    ) -> Outcome {
        let before = self.snapshot();
        self.call(call)?;
        self.seen_immune.clone_from(&self.immune);
        self.expect(Rule::Control, "the playhead", self.playback.frame(), frame)?;
        let now = self.snapshot();
        self.check_bystanders(&now)?;
        self.check_actors(&before, &now, &self.frames[frame as usize])?;
        self.check_sprites(&now)
    }

    fn check_bystanders(&self, now: &Snapshot<Entity<F>>) -> Outcome {
        for &(entity, name, is_outsider) in &self.bystanders {
            let rule = if is_outsider { Rule::Immunity } else { Rule::Bystanders };
            let is_there = now.others.contains(&entity);
            self.expect(rule, format_args!("{entity:?} is unharmed"), is_there, true)?;
            let owner = F::get::<Sprite>(&self.world, entity).map(|sprite| sprite.owner);
            let found = (owner, F::get(&self.world, entity).map(Body::bits));
            let expected = (Some(name), is_outsider.then(|| Body::new(name.0).bits()));
            self.expect(rule, format_args!("the components of {entity:?}"), found, expected)?;
        }
        Ok(())
    }

    pub fn check_actors(
        &self,
        before: &Snapshot<Entity<F>>,
        now: &Snapshot<Entity<F>>,
        then: &Snapshot<Entity<F>>,
    ) -> Outcome {
        self.expect(Rule::Existence, "the number of actors", now.order.len(), now.actors.len())?;
        for name in [before, now, then].iter().flat_map(|snapshot| snapshot.actors.keys()) {
            let [before, found, then] = [before, now, then].map(|it| it.actors.get(name));
            let is_left_alone = before.into_iter().chain(then).any(|actor| actor.is_immune);
            let expected = if is_left_alone { before } else { then };
            let or = |rule| if is_left_alone { Rule::Immunity } else { rule };
            let what = format_args!("{name:?} exists");
            self.expect(or(Rule::Existence), what, found.is_some(), expected.is_some())?;
            let Some((found, expected)) = found.zip(expected) else { continue };
            let what = format_args!("the component types of {name:?}");
            self.expect(or(Rule::Components), what, found.shape(), expected.shape())?;
            let what = format_args!("the body of {name:?}");
            self.expect(or(Rule::Values), what, &found.body, &expected.body)?;
            let what = format_args!("the targets of {name:?}");
            self.expect(or(Rule::Handles), what, &found.targets, &expected.targets)?;
        }
        let strays = now.others.len().saturating_sub(self.scenery.len() + self.bystanders.len());
        self.expect(Rule::Existence, "the number of entities that nobody spawned", strays, 0)
    }

    /// Notes that the recorder has taken away all other actors.
    pub fn forget_sprites_but_of(&mut self, now: &Snapshot<Entity<F>>) {
        self.whole.retain(|name| F::KEEPS_COMPONENTS || now.actors.contains_key(name));
    }

    fn check_sprites(&mut self, now: &Snapshot<Entity<F>>) -> Outcome {
        self.forget_sprites_but_of(now);
        for (&name, actor) in &now.actors {
            let owner = F::get::<Sprite>(&self.world, actor.handle).map(|sprite| sprite.owner);
            let expected = (owner.is_some() || self.whole.contains(&name)).then_some(name);
            self.expect(Rule::UntrackedComponents, "the owner of a sprite", owner, expected)?;
        }
        Ok(())
    }
}

fn refusal(scenario: &str, frame: u64, error: &Error) -> Failure {
    let detail = format!("a call failed: {error}");
    Failure { rule: Rule::Control, scenario: scenario.into(), frame, detail }
}
