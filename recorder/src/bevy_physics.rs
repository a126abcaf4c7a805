//! What the plugins for avian and bevy_rapier have in common.

use alloc::vec::Vec;

use bevy_app::prelude::*;
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, NodeId, ScheduleGraph, ScheduleLabel};
use bevy_ecs::system::SystemParam;

use crate::Error;
use crate::bevy::{Immune, Playback, PlaybackFailed, Rewind, is_recording};

pub type InTime = (With<Rewind>, Without<Immune>);
pub type OutsideTime = Or<(With<Immune>, Without<Rewind>)>;

pub fn is_in_time(entity: EntityRef) -> bool {
    entity.contains::<Rewind>() && !entity.contains::<Immune>()
}

#[derive(SystemParam)]
pub struct Lineage<'w, 's> {
    parents: Query<'w, 's, &'static ChildOf>,
    in_time: Query<'w, 's, (), InTime>,
}

impl Lineage<'_, '_> {
    /// Whether a restore can move an entity, or one above it.
    pub fn moves_in_time(&self, entity: Entity) -> bool {
        let mut line = core::iter::once(entity).chain(self.parents.iter_ancestors(entity));
        line.any(|it| self.in_time.contains(it))
    }
}

/// A frame that is recorded while this holds is that of a pause.
pub fn is_playback(world: &World) -> bool {
    world.get_resource::<Playback>().is_some_and(Playback::is_playback)
}

/// Whether the engine steps in this tick: in live play, and in playback for what moves outside time.
pub fn is_step_due(world: &mut World, has_movers: impl FnOnce(&mut World) -> bool) -> bool {
    match is_playback(world) {
        true => has_movers(world),
        false => world.run_system_cached(is_recording).unwrap_or(true),
    }
}

/// The velocities that recalled bodies had before the step.
#[derive(Resource)]
struct OwnVelocities<V>(Vec<(Entity, V)>);

/// Has recalled bodies move through each step as they seem to, so that they push and carry. Outside it
/// they have the velocity `V` of their past, with which they may be let go at any time.
pub fn drive_recalled<V: Component<Mutability = Mutable> + Copy>(
    app: &mut App,
    schedule: InternedScheduleLabel,
    (first, last): (impl SystemSet, impl SystemSet),
    scale: fn(&mut V, f32),
) {
    let drive = move |world: &mut World| {
        let playback = world.get_resource::<Playback>().filter(|it| !it.is_playback());
        for (body, speed) in playback.into_iter().flat_map(Playback::recalled).collect::<Vec<_>>() {
            let Some(mut velocity) = world.get_mut::<V>(body) else { continue };
            let own = *velocity;
            scale(&mut velocity, speed as f32);
            world.resource_mut::<OwnVelocities<V>>().0.push((body, own));
        }
    };
    let release = |mut own: ResMut<OwnVelocities<V>>, mut velocities: Query<&mut V>| {
        for (body, own) in own.0.drain(..) {
            velocities.get_mut(body).into_iter().for_each(|mut velocity| *velocity = own);
        }
    };
    app.insert_resource(OwnVelocities::<V>(Vec::new()))
        .add_systems(schedule, (drive.before(first), release.after(last)).ambiguous_with_all());
}

/// The schedule of a fixed tick in which `set` has members. Another can name it, to order the game's own.
pub fn fixed_schedule_with(app: &App, set: impl SystemSet) -> Option<InternedScheduleLabel> {
    let has_members = |graph: &ScheduleGraph| {
        let set = graph.system_sets.get_key(set.intern()).map(NodeId::Set);
        set.is_some_and(|set| graph.hierarchy().graph().neighbors(set).next().is_some())
    };
    [FixedPostUpdate.intern(), FixedUpdate.intern(), FixedPreUpdate.intern()]
        .into_iter()
        .find(|&label| app.get_schedule(label).is_some_and(|it| has_members(it.graph())))
}

/// Reports the reason that `check` gives, once the game's logger and readers are there.
pub fn check_at_startup(
    app: &mut App,
    check: impl Fn(&World) -> Result<(), &'static str> + Send + Sync + 'static,
) {
    app.add_message::<PlaybackFailed>().add_systems(Startup, move |world: &mut World| {
        if let Err(reason) = check(world) {
            PlaybackFailed::report(world, Error::Refused(reason));
        }
    });
}

/// Defines `is_same_shape` for the `shape` module of an engine's parry, whose shapes have no `==`. A
/// repeat of a spawn makes its shape again, so their address is not enough for the determinism check.
/// It has to be for meshes, which would take too long.
macro_rules! compare_shapes {
    ($shape:ident) => {
        fn is_same_shape(a: &$shape::SharedShape, b: &$shape::SharedShape) -> bool {
            let is_simple = |it: &$shape::SharedShape| {
                it.is_convex() && it.shape_type() != $shape::ShapeType::Custom
            };
            let text = |it: &$shape::SharedShape| alloc::format!("{:?}", it.as_typed_shape());
            if alloc::sync::Arc::ptr_eq(&a.0, &b.0) {
                true
            } else if let Some((a, b)) = a.as_compound().zip(b.as_compound()) {
                let mut parts = a.shapes().iter().zip(b.shapes());
                a.shapes().len() == b.shapes().len()
                    && parts.all(|(a, b)| a.0 == b.0 && is_same_shape(&a.1, &b.1))
            } else {
                is_simple(a)
                    && is_simple(b)
                    && a.compute_local_aabb() == b.compute_local_aabb()
                    && text(a) == text(b)
            }
        }
    };
}
pub(crate) use compare_shapes;

/// Implements `Recordable` for an engine's types, each with its schema.
macro_rules! recordable {
    ($($T:ty => $schema:expr;)*) => {$(
        impl crate::Recordable for $T {
            #[inline]
            fn schema() -> impl crate::schema::Schema<Self> {
                $schema
            }
        }
    )*};
}
pub(crate) use recordable;

/// An opaque schema, which is saved through serde if there is that feature.
macro_rules! with_serde {
    ($schema:expr) => {{
        let schema = $schema;
        #[cfg(feature = "serde")]
        let schema = crate::schema::Schema::<Self>::saved_with_serde(schema);
        schema
    }};
}
pub(crate) use with_serde;
