//! Collision events that are neither lost nor invented.
//!
//! avian reports how the contacts of a step differ from those that it had. After its graphs were
//! made again, those are not the ones of which the game was told. So for that step its messages
//! are replaced, by the difference from what the game knows.

use alloc::vec::Vec;
use core::mem::swap;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use hashbrown::HashSet;

use super::engine::collision::contact_types::{ContactEdgeFlags, ContactId};
use super::engine::collision::narrow_phase::NarrowPhaseSystems;
use super::engine::prelude::*;
use super::stepping::moves_outside_time;
use crate::Recordable;
use crate::bevy::{Playback, RewindAppExt};
use crate::schema::{Schema, via};

/// Two colliders that touch, and have events.
#[derive(Recordable, Clone, Copy, PartialEq)]
pub struct Touch {
    colliders: [Entity; 2],
    bodies: [Option<Entity>; 2],
}

macro_rules! events {
    ($($Event:ident),*) => {$(
        impl From<&$Event> for Touch {
            fn from(it: &$Event) -> Self {
                Self { colliders: [it.collider1, it.collider2], bodies: [it.body1, it.body2] }
            }
        }

        impl From<Touch> for $Event {
            fn from(Touch { colliders: [collider1, collider2], bodies: [body1, body2] }: Touch) -> Self {
                Self { collider1, collider2, body1, body2 }
            }
        }

        impl Recordable for $Event {
            fn schema() -> impl Schema<Self> {
                via(|event: &Self| Touch::from(event), Self::from)
            }
        }
    )*};
}

events!(CollisionStart, CollisionEnd);

impl Touch {
    fn key(&self) -> [Entity; 2] {
        let [a, b] = self.colliders;
        [a.min(b), a.max(b)]
    }

    fn is_outside_time(&self, world: &World) -> bool {
        self.bodies.into_iter().flatten().any(|body| moves_outside_time(world, body))
    }
}

fn touches(world: &World) -> impl Iterator<Item = Touch> {
    let edges =
        world.get_resource::<ContactGraph>().into_iter().flat_map(|it| it.edges.all_edge_weights());
    edges
        .filter(|it| {
            it.flags.contains(ContactEdgeFlags::TOUCHING | ContactEdgeFlags::CONTACT_EVENTS)
        })
        .map(|it| Touch { colliders: [it.collider1, it.collider2], bodies: [it.body1, it.body2] })
}

#[derive(Resource, Default)]
pub struct Events {
    /// The touches of which the game knows, while they are not avian's.
    known: Option<Vec<Touch>>,
    /// Reads the ends that a removal has reported since a restore began.
    ends: MessageCursor<CollisionEnd>,
    /// These change places with the world's while the narrow phase runs.
    diverted: (Messages<CollisionStart>, Messages<CollisionEnd>),
    is_diverting: bool,
    /// The contacts that would report their removal, though the game does not know of them.
    muted: Vec<ContactId>,
}

fn set_reporting(contacts: &mut ContactGraph, id: ContactId, is_on: bool) {
    if let Some(edge) = contacts.get_edge_mut_by_id(id) {
        edge.flags.set(ContactEdgeFlags::CONTACT_EVENTS, is_on);
    }
}

pub fn add(app: &mut App) {
    let systems =
        (divert.in_set(NarrowPhaseSystems::First), report.in_set(NarrowPhaseSystems::Last));
    app.init_resource::<Events>().add_systems(PhysicsSchedule, systems.ambiguous_with_all());
    app.add_observer(end_known_touches)
        .rewind_unread::<CollisionStart>()
        .rewind_unread::<CollisionEnd>();
}

fn with_events(world: &mut World, work: impl FnOnce(&mut Events, &mut World)) {
    if world.contains_resource::<Messages<CollisionStart>>()
        && world.contains_resource::<Messages<CollisionEnd>>()
    {
        world.try_resource_scope(|world, mut events: Mut<Events>| work(&mut events, world));
    }
}

impl Events {
    fn swap(&mut self, world: &mut World) {
        swap(&mut self.diverted.0, &mut world.resource_mut());
        swap(&mut self.diverted.1, &mut world.resource_mut());
        self.is_diverting ^= true;
    }

    fn unmute(&mut self, world: &mut World) {
        let Some(mut contacts) = world.get_resource_mut::<ContactGraph>() else { return };
        for id in self.muted.drain(..) {
            set_reporting(&mut contacts, id, true);
        }
    }

    fn new_ends(&mut self, world: &World) -> Vec<Touch> {
        self.ends.read(world.resource()).map(Touch::from).collect()
    }
}

/// Appends the touches of which the game has been told.
pub fn list_known(world: &World, list: &mut Vec<Touch>) {
    match world.get_resource::<Events>().and_then(|events| events.known.as_ref()) {
        Some(known) => list.extend(known),
        None => list.extend(touches(world)),
    }
}

pub fn before_restore(world: &mut World) {
    with_events(world, |events, world| events.ends.clear(world.resource()));
}

/// Takes back the ends that a restore has caused by removing colliders.
pub fn after_restore(world: &mut World) {
    with_events(world, |events, world| {
        let mut caused = events.new_ends(world);
        if !caused.is_empty() {
            caused.retain(|touch| touch.is_outside_time(world));
            world.resource_mut::<Messages<CollisionEnd>>().clear();
            world.write_message_batch(caused.into_iter().map(CollisionEnd::from));
            events.ends.clear(world.resource());
        }
    });
}

/// Until the next step, the end of a removed collider's contacts comes from what the game knows.
pub fn mute_contacts(world: &mut World) {
    with_events(world, |events, world| {
        let Some(mut contacts) = world.get_resource_mut::<ContactGraph>() else { return };
        let edges = contacts
            .edges
            .all_edge_weights()
            .filter(|it| it.flags.contains(ContactEdgeFlags::CONTACT_EVENTS));
        events.muted = edges.map(|it| it.id).collect();
        for &id in &events.muted {
            set_reporting(&mut contacts, id, false);
        }
    });
}

fn end_known_touches(
    removal: On<Remove<ColliderMarker>>,
    mut events: ResMut<Events>,
    mut ends: MessageWriter<CollisionEnd>,
) {
    let known = events
        .known
        .iter_mut()
        .flat_map(|all| all.extract_if(.., |it| it.colliders.contains(&removal.entity)));
    known.for_each(|touch| _ = ends.write(touch.into()));
}

/// Called before the contacts are emptied.
pub fn remember_touches(world: &mut World) {
    with_events(world, |events, world| {
        events.known.get_or_insert_with(|| touches(world).collect());
        events.muted.clear();
    });
}

/// Drops the events of the abandoned future. `recorded` is `None` if avian has its contacts back.
pub fn resume(world: &mut World, recorded: Option<&[Touch]>) {
    with_events(world, |events, world| {
        let outside =
            events.known.take().into_iter().flatten().filter(|it| it.is_outside_time(world));
        events.known = recorded.map(|it| {
            it.iter().copied().filter(|it| !it.is_outside_time(world)).chain(outside).collect()
        });
        world.resource_mut::<Messages<CollisionStart>>().clear();
        world.resource_mut::<Messages<CollisionEnd>>().clear();
    });
}

fn divert(world: &mut World) {
    let is_playback = world.get_resource::<Playback>().is_some_and(Playback::is_playback);
    if is_playback || world.get_resource::<Events>().is_some_and(|it| it.known.is_some()) {
        with_events(world, |events, world| {
            events.swap(world);
            events.unmute(world);
        });
    }
}

fn report(world: &mut World) {
    if !world.get_resource::<Events>().is_some_and(|it| it.is_diverting) {
        return;
    }
    with_events(world, |events, world| {
        events.swap(world);
        let mut starts: Vec<_> = events.diverted.0.drain().map(|it| Touch::from(&it)).collect();
        let mut ends: Vec<_> = events.diverted.1.drain().map(|it| Touch::from(&it)).collect();
        let playback = world.get_resource::<Playback>();
        let is_playback = playback.is_some_and(Playback::is_playback);
        // That step is taken back.
        if playback.is_some_and(Playback::is_restoring) {
            return;
        }
        if let Some(known) = events.known.take() {
            let present: Vec<_> = touches(world).collect();
            (starts, ends) = (without(&present, &known), without(&known, &present));
            world.run_system_cached(list_colliding_entities).ok();
        }
        if is_playback {
            starts.retain(|touch| touch.is_outside_time(world));
            ends.retain(|touch| touch.is_outside_time(world));
        }
        world.write_message_batch(starts.into_iter().map(CollisionStart::from));
        world.write_message_batch(ends.into_iter().map(CollisionEnd::from));
    });
}

/// avian only adds and removes entries as it sends events.
fn list_colliding_entities(
    holders: Query<(Entity, &mut CollidingEntities)>,
    contacts: Res<ContactGraph>,
) {
    for (holder, mut listed) in holders {
        let touching = contacts
            .contact_edges_with(holder)
            .filter(|it| it.flags.contains(ContactEdgeFlags::TOUCHING));
        let others =
            touching.map(|it| if it.collider1 == holder { it.collider2 } else { it.collider1 });
        listed.set_if_neq(CollidingEntities(others.collect()));
    }
}

fn without(touches: &[Touch], others: &[Touch]) -> Vec<Touch> {
    let others: HashSet<_> = others.iter().map(Touch::key).collect();
    touches.iter().copied().filter(|touch| !others.contains(&touch.key())).collect()
}
