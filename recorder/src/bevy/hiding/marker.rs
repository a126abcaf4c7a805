//! The component of a hidden entity.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;

use crate::bevy::relations::{Cut, Undo};

/// On an entity that has left the game and is kept for a rewind. It is `Disabled` too, except at
/// the moment when it is despawned for good.
///
/// A removal observer can ask for this to tell that late despawn from a death:
///
/// ```
/// use bevy_ecs::prelude::*;
/// use recorder::bevy::{Hidden, Playback};
///
/// # #[derive(Component)] struct Enemy;
/// # #[derive(Resource)] struct Kills(u32);
/// fn count(
///     removed: On<Remove<Enemy>>,
///     hidden: Query<(), With<Hidden>>,
///     playback: Res<Playback>,
///     mut kills: ResMut<Kills>,
/// ) {
///     if !playback.is_restoring() && !hidden.contains(removed.entity) {
///         kills.0 += 1;
///     }
/// }
/// # World::new().add_observer(count);
/// ```
#[derive(Component)]
pub struct Hidden {
    /// Whether the game wants it disabled, as far as it is concerned.
    pub(super) is_disabled: bool,
    /// False while the plugin itself adds or removes `Disabled`.
    pub(super) is_watched: bool,
    pub(super) undo: Vec<Undo>,
    pub(super) cuts: Vec<Cut>,
}

impl Hidden {
    pub(crate) const fn new(is_disabled: bool) -> Self {
        Self { is_disabled, is_watched: false, undo: Vec::new(), cuts: Vec::new() }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let values = self.undo.iter().chain(self.cuts.iter().map(|cut| &cut.undo));
        values.map(|undo| size_of_val(Box::as_ref(undo))).sum::<usize>()
            + self.undo.capacity() * size_of::<Undo>()
            + self.cuts.capacity() * size_of::<Cut>()
    }
}

impl fmt::Debug for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hidden").finish_non_exhaustive()
    }
}

type AllHidden<'w, 's> = Query<'w, 's, &'static mut Hidden, Allow<Disabled>>;

/// What the game does with `Disabled` on a hidden entity takes effect when that is back.
pub fn keep_hidden_disabled(app: &mut App) {
    app.add_observer(|event: On<Insert<Disabled>>, mut all: AllHidden| {
        if let Some(mut hidden) = all.get_mut(event.entity).ok().filter(|it| it.is_watched) {
            hidden.is_disabled = true;
        }
    });
    app.add_observer(|event: On<Remove<Disabled>>, mut all: AllHidden, mut commands: Commands| {
        if let Some(mut hidden) = all.get_mut(event.entity).ok().filter(|it| it.is_watched) {
            (hidden.is_disabled, hidden.is_watched) = (false, false);
            commands.entity(event.entity).queue_silenced(|mut it: EntityWorldMut| disable(&mut it));
        }
    });
}

/// Lets queries see a hidden entity, until it is despawned or [disabled](disable) again.
pub fn expose(entity: &mut EntityWorldMut) {
    if entity.contains::<Hidden>() {
        watch(entity, false);
        entity.remove::<Disabled>();
    }
}

pub fn disable(entity: &mut EntityWorldMut) {
    if entity.contains::<Hidden>() {
        entity.insert_if_new(Disabled);
        watch(entity, true);
    }
}

pub(super) fn watch(entity: &mut EntityWorldMut, is_watched: bool) {
    if let Some(mut hidden) = entity.is_spawned().then(|| entity.get_mut::<Hidden>()).flatten() {
        hidden.is_watched = is_watched;
    }
}
