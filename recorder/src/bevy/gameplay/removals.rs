//! Removals as messages, which can be recorded.

use core::fmt;
use core::marker::PhantomData;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;

use crate::Recordable;
use crate::bevy::hiding::Hidden;
use crate::bevy::playback::Playback;
use crate::schema::{Schema, via};

/// A message that the game has removed a `T`, or despawned its entity in either way. See
/// [`rewind_removals`](crate::bevy::RewindAppExt::rewind_removals).
#[derive(Message)]
pub struct Removed<T: Component> {
    /// The entity that had it.
    pub entity: Entity,
    component: PhantomData<T>,
}

impl<T: Component> Removed<T> {
    const fn of(entity: Entity) -> Self {
        Self { entity, component: PhantomData }
    }
}

impl<T: Component> Clone for Removed<T> {
    fn clone(&self) -> Self {
        Self::of(self.entity)
    }
}

impl<T: Component> fmt::Debug for Removed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Removed").field(&self.entity).finish()
    }
}

impl<T: Component> Recordable for Removed<T> {
    fn schema() -> impl Schema<Self> {
        via(|removed: &Self| removed.entity, Self::of)
    }
}

type Having<'w, 's, T> = Query<'w, 's, (), (With<T>, Allow<Disabled>)>;

pub fn announce_removals<T: Component>(world: &mut World) {
    let is_game = |playback: Option<Res<Playback>>| playback.is_none_or(|it| !it.is_restoring());
    world.add_observer(
        move |it: On<Remove<T>>,
              hidden: Having<Hidden>,
              playback: Option<Res<Playback>>,
              mut removals: MessageWriter<Removed<T>>| {
            if is_game(playback) && !hidden.contains(it.entity) {
                removals.write(Removed::of(it.entity));
            }
        },
    );
    world.add_observer(
        move |it: On<Add<Hidden>>,
              holders: Having<T>,
              playback: Option<Res<Playback>>,
              mut removals: MessageWriter<Removed<T>>| {
            if is_game(playback) && holders.contains(it.entity) {
                removals.write(Removed::of(it.entity));
            }
        },
    );
}
