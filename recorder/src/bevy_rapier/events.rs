//! Collision events that are neither lost nor invented.
//!
//! rapier's events go to a buffer of their own. They add up to what touches in rapier, and those
//! that are passed on add up to what the game knows. A rewind parts the two, and the next step then
//! reports the difference.

use alloc::vec::Vec;
use core::mem::swap;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use bevy_platform::hash::FixedHasher;
use bevy_reflect::tuple_struct::GetTupleStructField;
use indexmap::IndexMap;

use super::context::moves_outside_time;
use super::engine::prelude::*;
use super::engine::rapier::geometry::CollisionEventFlags;
use crate::bevy_physics::is_playback;

/// For each pair, the event that began it.
type Touches = IndexMap<[Entity; 2], CollisionEvent, FixedHasher>;

#[derive(Resource, Default)]
pub struct Events {
    actual: Touches,
    known: Touches,
    have_parted: bool,
    diverted: Messages<CollisionEvent>,
}

fn pair(event: &CollisionEvent) -> [Entity; 2] {
    let (CollisionEvent::Started(a, b, _) | CollisionEvent::Stopped(a, b, _)) = *event;
    [a.min(b), a.max(b)]
}

fn add_up(touches: &mut Touches, event: &CollisionEvent) {
    match event {
        CollisionEvent::Started(..) => touches.insert(pair(event), *event),
        CollisionEvent::Stopped(..) => touches.swap_remove(&pair(event)),
    };
}

fn is_outside_time(world: &World, event: &CollisionEvent) -> bool {
    pair(event).into_iter().any(|collider| moves_outside_time(world, collider))
}

fn end_of(world: &World, start: &CollisionEvent) -> CollisionEvent {
    let (CollisionEvent::Started(a, b, mut flags) | CollisionEvent::Stopped(a, b, mut flags)) =
        *start;
    flags.set(
        CollisionEventFlags::REMOVED,
        [a, b].iter().any(|&it| world.get::<RapierColliderHandle>(it).is_none()),
    );
    CollisionEvent::Stopped(a, b, flags)
}

pub fn divert(mut events: ResMut<Events>, mut messages: ResMut<Messages<CollisionEvent>>) {
    swap(&mut events.diverted, &mut messages);
}

pub fn report(world: &mut World) {
    world.try_resource_scope(|world, events: Mut<Events>| {
        let Events { actual, known, have_parted, diverted } = events.into_inner();
        swap(diverted, &mut *world.get_resource_mut()?);
        let mut passed: Vec<_> = diverted.drain().inspect(|event| add_up(actual, event)).collect();
        let is_playback = is_playback(world);
        if core::mem::replace(have_parted, is_playback) || is_playback {
            let ends =
                known.iter().filter(|it| !actual.contains_key(it.0)).map(|it| end_of(world, it.1));
            let starts = actual.iter().filter(|it| !known.contains_key(it.0)).map(|it| *it.1);
            passed = ends
                .chain(starts)
                .filter(|it| !is_playback || is_outside_time(world, it))
                .collect();
        }
        passed.iter().for_each(|event| add_up(known, event));
        world.write_message_batch(passed)
    });
}

pub fn list_known(world: &World, list: &mut Vec<CollisionEvent>) {
    list.clear();
    list.extend(world.get_resource::<Events>().into_iter().flat_map(|it| it.known.values()));
}

/// Makes `recorded` what the game knows of the colliders in time, also in `CollidingEntities`.
pub fn restore_known(world: &mut World, recorded: &[CollisionEvent]) {
    world.try_resource_scope(|world, mut events: Mut<Events>| {
        events.known.retain(|_, start| is_outside_time(world, start));
        recorded
            .iter()
            .filter(|it| !is_outside_time(world, it))
            .for_each(|it| add_up(&mut events.known, it));
        events.have_parted = true;
    });
    world.run_system_cached(list_colliding_entities).ok();
}

fn list_colliding_entities(events: Res<Events>, mut holders: Query<&mut CollidingEntities>) {
    // bevy_rapier lets only reflection write it.
    fn set(holder: Mut<'_, CollidingEntities>) -> Option<&mut HashSet<Entity>> {
        holder.into_inner().get_field_mut(0)
    }
    holders.iter_mut().filter(|it| !it.is_empty()).filter_map(set).for_each(HashSet::clear);
    for (holder, other) in events.known.keys().flat_map(|&[a, b]| [(a, b), (b, a)]) {
        holders.get_mut(holder).ok().and_then(set).map(|set| set.insert(other));
    }
}
