//! Choosing what is simulated while time is paused.

use bevy_ecs::prelude::*;
use bevy_ecs::query::{IterQueryData, QueryData, QueryFilter};
use bevy_ecs::system::SystemParam;

use super::markers::{Immune, Rewind};
use super::playback::Playback;

/// The run condition for gameplay: true unless time is paused or playing back.
#[must_use]
pub fn is_recording(playback: Res<Playback>) -> bool {
    playback.is_live()
}

/// A query over the entities that are to be simulated now: all while recording, and only those
/// outside time while paused. A system that uses it needs no [`is_recording`].
///
/// It reads [`Playback`], so a system cannot have both it and `ResMut<Playback>`.
///
/// ```
/// use bevy_app::{App, FixedMain, FixedUpdate};
/// use bevy_ecs::prelude::*;
/// use bevy_ecs::system::RunSystemOnce;
/// use recorder::bevy::{Immune, LiveQuery, Playback, Rewind, RewindPlugin};
///
/// #[derive(Component)]
/// struct Age(u32);
///
/// fn age(mut ages: LiveQuery<&mut Age>) {
///     ages.iter_mut().for_each(|mut age| age.0 += 1);
/// }
///
/// fn pause(mut playback: ResMut<Playback>, mut commands: Commands) {
///     playback.pause(&mut commands).unwrap();
/// }
///
/// let mut app = App::new();
/// let world = app.add_plugins(RewindPlugin::default()).add_systems(FixedUpdate, age).world_mut();
/// let ids = [world.spawn((Age(0), Rewind)).id(), world.spawn((Age(0), Rewind, Immune)).id()];
/// world.run_schedule(FixedMain);
/// world.run_system_once(pause).unwrap();
/// world.run_schedule(FixedMain);
/// assert_eq!(ids.map(|id| world.get::<Age>(id).unwrap().0), [1, 2]);
/// ```
#[derive(SystemParam)]
pub struct LiveQuery<'w, 's, D: QueryData + 'static, F: QueryFilter + 'static = ()> {
    playback: Res<'w, Playback>,
    query: Query<'w, 's, (D, Has<Rewind>, Has<Immune>), F>,
}

impl<'s, D: IterQueryData, F: QueryFilter> LiveQuery<'_, 's, D, F> {
    /// Goes through the entities that are to be simulated.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = D::Item<'_, 's>> {
        let is_live = self.playback.is_live();
        self.query.iter_mut().filter_map(move |(item, is_marked, is_immune)| {
            (is_live || is_immune || !is_marked).then_some(item)
        })
    }
}

impl<D: QueryData, F: QueryFilter> core::fmt::Debug for LiveQuery<'_, '_, D, F> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("LiveQuery").finish_non_exhaustive()
    }
}
