//! Rewinding Bevy's states.
//!
//! A restore writes `State<S>` as any resource, so no transition runs. `scopes` puts in time what a
//! transition despawns or disables, `pending` records a transition that is yet to run, `transitions`
//! lets one run during a pause, and `saved` has what a file needs.

mod pending;
#[cfg(feature = "file")]
mod saved;
mod scopes;
mod transitions;

use bevy_app::{App, Startup};
use bevy_ecs::prelude::*;
use bevy_state::prelude::*;
use bevy_state::state::{FreelyMutableState, setup_state_transitions_in_world};

use super::notices::PlaybackFailed;
use super::register::{RewindAppExt, track};
use crate::schema::{opaque, via};
use crate::{Error, Recordable};

/// Adds to [`App`], with the feature `bevy-state-020`.
pub trait RewindStateExt: RewindAppExt {
    /// Records the state or sub-state `S`, and what is scoped to it. A rewind runs no transition:
    /// the state, and the entities that a transition has despawned, spawned or disabled, are simply
    /// as they were.
    ///
    /// An entity with `DespawnOnExit<S>` or one of its kind is given [`Rewind`](super::Rewind).
    ///
    /// ```
    /// use bevy_app::{App, FixedMain};
    /// use bevy_ecs::prelude::*;
    /// use bevy_ecs::system::RunSystemOnce;
    /// use bevy_state::app::StatesPlugin;
    /// use bevy_state::prelude::*;
    /// use recorder::bevy::{Playback, RewindPlugin, RewindStateExt};
    ///
    /// #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
    /// enum Life {
    ///     #[default]
    ///     Playing,
    ///     Dead,
    /// }
    ///
    /// let mut app = App::new();
    /// app.add_plugins((StatesPlugin, RewindPlugin::default()));
    /// let world = app.init_state::<Life>().rewind_state::<Life>().world_mut();
    /// world.spawn((Name::new("hero"), DespawnOnExit(Life::Playing)));
    /// world.run_schedule(FixedMain);
    /// world.resource_mut::<NextState<Life>>().set(Life::Dead);
    /// world.run_schedule(StateTransition);
    ///
    /// let go_back = |mut it: ResMut<Playback>, mut commands: Commands| it.seek(&mut commands, 1).unwrap();
    /// world.run_system_once(go_back).unwrap();
    /// assert_eq!(*world.resource::<State<Life>>(), Life::Playing);
    /// assert_eq!(world.query::<&Name>().single(world).unwrap().as_str(), "hero");
    /// ```
    fn rewind_state<S: FreelyMutableState>(&mut self) -> &mut Self;

    /// Like [`rewind_state`](Self::rewind_state), for a state that is computed from rewound ones.
    fn rewind_computed_state<S: ComputedStates>(&mut self) -> &mut Self;

    /// In place of [`rewind_state`](Self::rewind_state), for an app that [saves](super::Playback::save).
    #[cfg(feature = "file")]
    fn rewind_saved_state<S: FreelyMutableState + Recordable>(&mut self) -> &mut Self;

    /// Likewise, in place of [`rewind_computed_state`](Self::rewind_computed_state). Bevy offers no way
    /// to make its `PreviousState`, so a loaded frame has none.
    #[cfg(feature = "file")]
    fn rewind_saved_computed_state<S: ComputedStates + Recordable>(&mut self) -> &mut Self;
}

#[derive(Recordable)]
struct Current<S>(S);

#[derive(Resource)]
struct IsRewound<S>(core::marker::PhantomData<S>);

/// Does what every rewound state needs, and `record`, unless that has been done.
fn add<S: States>(app: &mut App, record: impl FnOnce(&mut App)) -> &mut App {
    if !app.world().contains_resource::<IsRewound<S>>() {
        // It would not order its sets in a schedule that it finds.
        setup_state_transitions_in_world(app.world_mut());
        app.insert_resource(IsRewound::<S>(core::marker::PhantomData));
        app.add_systems(Startup, check_set_up::<S>);
        scopes::add::<S>(app);
        transitions::add::<S>(app);
        record(app);
    }
    app
}

/// Records a state of which only `Clone` and `Eq` are known.
fn record_unsaved<S: States>(app: &mut App, fix: &'static str) {
    let current = via(|it: &State<S>| Current(it.get().clone()), |Current(it)| State::new(it));
    app.rewind_resource_with(current).rewind_resource_with::<PreviousState<S>>(opaque());
    track(app, move |history| history.unsaveable.push((core::any::type_name::<S>(), fix)));
}

fn check_set_up<S: States>(world: &mut World) {
    if !world.contains_resource::<Messages<StateTransitionEvent<S>>>() {
        let error =
            Error::Refused("a state is to be rewound that the app lacks: call `init_state`");
        PlaybackFailed::report(world, error);
    }
}

impl RewindStateExt for App {
    fn rewind_state<S: FreelyMutableState>(&mut self) -> &mut Self {
        add::<S>(self, |app| {
            record_unsaved::<S>(app, "derive `Recordable` for it, and use `rewind_saved_state`");
            pending::add(app, pending::Pending::<S>::new());
        })
    }

    fn rewind_computed_state<S: ComputedStates>(&mut self) -> &mut Self {
        let fix = "derive `Recordable` for it, and use `rewind_saved_computed_state`";
        add::<S>(self, |app| record_unsaved::<S>(app, fix))
    }

    #[cfg(feature = "file")]
    fn rewind_saved_state<S: FreelyMutableState + Recordable>(&mut self) -> &mut Self {
        add::<S>(self, saved::record::<S>)
    }

    #[cfg(feature = "file")]
    fn rewind_saved_computed_state<S: ComputedStates + Recordable>(&mut self) -> &mut Self {
        add::<S>(self, saved::record_computed::<S>)
    }
}
