//! What both plugins record of a frame beside its components.

use alloc::vec::Vec;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_time::Time;
use bevy_transform::components::GlobalTransform;

use super::engine::prelude::*;
use super::engine::schedule::LastPhysicsTick;
use super::events::{Touch, list_known};
use super::graphs;
use super::owners::{Stray, list_strays};
use super::stepping::moves_outside_time;
use crate::Recordable;

#[derive(Recordable, Default)]
pub struct Notes {
    pub touches: Vec<Touch>,
    /// Each entry of a `CollidingEntities`, after its holder. That may be outside time, as a wall is.
    colliding: Vec<[Entity; 2]>,
    pub sleepers: Vec<Entity>,
    pub edits: Vec<Edit>,
    /// Whether `Time<Physics>` is paused, and its speed.
    clock: Option<(bool, f64)>,
    #[record(missing)]
    pub strays: Vec<Stray>,
}

/// What the game has written since the step. avian tells by change ticks whether `Position` or
/// `Transform` is meant, and whom to wake.
#[derive(Recordable, Clone, Copy, PartialEq)]
pub struct Edit {
    entity: Entity,
    position: bool,
    rotation: bool,
    /// A velocity, or the timer that a force resets.
    wakes: bool,
}

type Poses<'w, 's> = Query<'w, 's, (Entity, Ref<'static, Position>, Ref<'static, Rotation>)>;
type Sleepers<'w, 's> = Query<
    'w,
    's,
    (Entity, Ref<'static, LinearVelocity>, Ref<'static, AngularVelocity>, Ref<'static, SleepTimer>),
    With<Sleeping>,
>;

impl Notes {
    pub fn take(&mut self, world: &mut World) {
        let clock = world.get_resource::<Time<Physics>>();
        self.clock = clock.map(|it| (it.is_paused(), it.relative_speed_f64()));
        self.touches.clear();
        list_known(world, &mut self.touches);
        list_strays(world, &mut self.strays);
        world.run_system_cached_with(Self::look_at_entities, self).ok();
    }

    fn look_at_entities(
        InMut(notes): InMut<Self>,
        (holders, poses, sleepers): (Query<(Entity, &CollidingEntities)>, Poses, Sleepers),
        (last_step, now): (Res<LastPhysicsTick>, SystemChangeTick),
    ) {
        notes.colliding.clear();
        notes.colliding.extend(
            holders.iter().flat_map(|(holder, all)| all.iter().map(move |&it| [holder, it])),
        );
        notes.sleepers.clear();
        notes.edits.clear();
        let is_new = |tick: Tick| tick.is_newer_than(last_step.0, now.this_run());
        poses.iter().for_each(|(entity, at, turn)| {
            let (position, rotation) = (is_new(at.last_changed()), is_new(turn.last_changed()));
            if (position || rotation) && !is_new(at.added()) {
                notes.edits.push(Edit { entity, position, rotation, wakes: false });
            }
        });
        for (entity, linear, angular, timer) in &sleepers {
            notes.sleepers.push(entity);
            if [linear.last_changed(), angular.last_changed(), timer.last_changed()]
                .into_iter()
                .any(is_new)
            {
                notes.edits.push(Edit { entity, position: false, rotation: false, wakes: true });
            }
        }
    }

    /// A game-over screen pauses it in `OnEnter`, and its `OnExit` does not run for a rewind.
    pub fn set_clock(&self, world: &mut World) {
        if let Some((mut clock, (is_paused, speed))) =
            world.get_resource_mut::<Time<Physics>>().zip(self.clock)
        {
            if is_paused {
                clock.pause()
            } else {
                clock.unpause()
            }
            clock.set_relative_speed_f64(speed);
        }
    }

    pub fn show_colliding_entities(&self, world: &mut World) {
        let is_outside = |world: &World, collider| {
            world.get::<ColliderOf>(collider).is_some_and(|it| moves_outside_time(world, it.body))
        };
        let holders = graphs::all::<With<CollidingEntities>>(world);
        let mut wanted: EntityHashMap<_> =
            holders.iter().map(|&it| (it, CollidingEntities::default())).collect();
        let present = holders.iter().flat_map(|&it| {
            world
                .get::<CollidingEntities>(it)
                .into_iter()
                .flat_map(move |all| all.iter().map(move |&other| [it, other]))
        });
        let has_outside = |pair: &[Entity; 2]| pair.iter().any(|&it| is_outside(world, it));
        for [holder, other] in self
            .colliding
            .iter()
            .copied()
            .filter(|it| !has_outside(it))
            .chain(present.filter(has_outside))
        {
            wanted.get_mut(&holder).map(|all| all.insert(other));
        }
        for (holder, all) in wanted {
            world.get_mut::<CollidingEntities>(holder).map(|mut it| it.set_if_neq(all));
        }
    }
}

/// Makes avian take all that a resume has written for the result of its last step, but for `edits`.
pub fn mark_edits(world: &mut World, edits: &[Edit]) {
    let now = world.increment_change_tick();
    world.insert_resource(LastPhysicsTick(now));
    for &Edit { entity, position, rotation, wakes } in edits {
        world
            .get_mut::<Position>(entity)
            .filter(|_| position)
            .iter_mut()
            .for_each(|it| it.set_changed());
        world
            .get_mut::<Rotation>(entity)
            .filter(|_| rotation)
            .iter_mut()
            .for_each(|it| it.set_changed());
        world
            .get_mut::<SleepTimer>(entity)
            .filter(|_| wakes)
            .iter_mut()
            .for_each(|it| it.set_changed());
    }
    // Where the game had written `Transform`, it differs from `Position`.
    let mark = |all: Query<&mut GlobalTransform, With<Position>>| {
        all.into_iter().for_each(|mut it| it.set_changed())
    };
    world.run_system_cached(mark).ok();
}
