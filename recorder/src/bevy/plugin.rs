//! The plugin and its settings.

use core::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;

use super::copies::Copier;
use super::gameplay::{Changes, Delayed, Scans};
use super::hiding::keep_hidden_disabled;
use super::history::{Controller, History};
use super::markers::Rewind;
use super::notices::PlaybackFailed;
use super::playback::Playback;
use super::register::{Early, RewindAppExt, track};
use super::relations::{Listed, NewParents, Relations};
use super::set_up::warn_of_missing_plugins;
use super::sets::RewindSystems;
use super::ticking::{begin_tick, between_ticks, end_tick};
use super::types::register_own_types;
use crate::Error;
use crate::tape::Cue;

/// Records a frame, or moves the playhead, at the end of every fixed tick. By default it keeps
/// every frame, packed.
///
/// ```
/// use bevy_app::{App, FixedMain};
/// use recorder::bevy::{Playback, RewindPlugin};
///
/// let mut app = App::new();
/// app.add_plugins(RewindPlugin::default().with_window(60)?);
/// (0..100).for_each(|_| app.world_mut().run_schedule(FixedMain));
/// assert_eq!(app.world().resource::<Playback>().range(), Some(41..=100));
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RewindPlugin {
    window: Option<u64>,
    duration: Option<Duration>,
    budget: Option<usize>,
    ramp: u32,
    blending: bool,
    copies: bool,
    branches: bool,
}

impl Default for RewindPlugin {
    fn default() -> Self {
        Self {
            window: None,
            duration: None,
            budget: None,
            ramp: 0,
            blending: true,
            copies: false,
            branches: false,
        }
    }
}

impl RewindPlugin {
    /// Keeps exactly the last `frames` frames.
    ///
    /// # Errors
    /// [`Error::EmptyWindow`] if `frames` is 0.
    pub fn with_window(self, frames: u64) -> Result<Self, Error> {
        Self { window: Some(frames), duration: None, ..self }.checked()
    }

    /// Keeps enough frames to go back by `duration`, at the rate that `Time<Fixed>` has in the
    /// first tick.
    #[must_use]
    pub const fn with_duration(self, duration: Duration) -> Self {
        Self { window: None, duration: Some(duration), ..self }
    }

    /// Holds at most `bytes` of heap memory, by packing the history and discarding its oldest
    /// frames.
    ///
    /// # Errors
    /// [`Error::BudgetTooSmall`] if not even an empty history fits. If a frame turns out not to
    /// fit, [`PlaybackFailed`] carries the same error.
    pub fn with_budget(self, bytes: usize) -> Result<Self, Error> {
        Self { budget: Some(bytes), ..self }.checked()
    }

    /// Spreads each change of speed evenly over `ticks` fixed ticks. The default, 0, is at once.
    #[must_use]
    pub const fn with_ramp(self, ticks: u32) -> Self {
        Self { ramp: ticks, ..self }
    }

    /// Whether a playhead between two frames shows a blend of them, which is the default, or the
    /// earlier one.
    #[must_use]
    pub const fn with_blending(self, blending: bool) -> Self {
        Self { blending, ..self }
    }

    /// Makes a plain `despawn`, which Bevy and other crates also call, safe to rewind: the entity
    /// comes back with a copy of each component that Bevy can clone and with its observers, and so
    /// do its descendants.
    ///
    /// ```
    /// use bevy_app::{App, FixedMain};
    /// use bevy_ecs::prelude::*;
    /// use bevy_ecs::system::RunSystemOnce;
    /// use recorder::bevy::{Playback, Rewind, RewindPlugin};
    ///
    /// #[derive(Component, Clone)]
    /// struct Coins(u32);
    ///
    /// let mut app = App::new();
    /// let world = app.add_plugins(RewindPlugin::default().with_despawn_copies()).world_mut();
    /// let brick = world.spawn((Coins(3), Rewind)).id();
    /// world.run_schedule(FixedMain);
    /// world.despawn(brick);
    ///
    /// let go_back = |mut it: ResMut<Playback>, mut commands: Commands| it.seek(&mut commands, 0).unwrap();
    /// world.run_system_once(go_back).unwrap();
    /// assert_eq!(world.query::<&Coins>().single(world).unwrap().0, 3);
    /// ```
    #[must_use]
    pub const fn with_despawn_copies(self) -> Self {
        Self { copies: true, ..self }
    }

    /// Keeps each future that a resume would discard, as
    /// [`PlaybackController::with_branches`](crate::PlaybackController::with_branches) says. Its entities stay
    /// hidden meanwhile. A timeline of the game's own has to [take part](crate::Timeline::branch).
    #[must_use]
    pub const fn with_branches(self) -> Self {
        Self { branches: true, ..self }
    }

    fn checked(self) -> Result<Self, Error> {
        self.controller().map(|_| self)
    }

    fn controller(&self) -> Result<Controller, Error> {
        let controller = Controller::new(History::new());
        let controller = if self.branches { controller.with_branches()? } else { controller };
        let controller = self.budget.into_iter().try_fold(controller, Controller::with_budget)?;
        let controller = self.window.into_iter().try_fold(controller, Controller::with_window)?;
        Ok(controller.with_ramp(self.ramp).with_blending(self.blending))
    }
}

impl Plugin for RewindPlugin {
    fn build(&self, app: &mut App) {
        // Each setting that can fail was tried on the same controller when it was made.
        let Ok(controller) = self.controller() else { return };
        let mut playback = Playback::new(controller, self.duration, self.blending);
        for register in app.world_mut().remove_resource::<Early>().unwrap_or_default().0 {
            register(&mut playback);
        }
        Relations::add::<Listed<ChildOf>>(app.world_mut(), true);
        keep_hidden_disabled(app);
        note_new_parents(app);
        Copier::watch(app.world_mut(), self.copies);
        app.insert_resource(playback)
            .add_message::<PlaybackFailed>()
            .add_message::<Cue>()
            .add_systems(FixedFirst, begin_tick.in_set(RewindSystems::Begin))
            .add_systems(FixedLast, end_tick.in_set(RewindSystems::Update))
            .add_systems(RunFixedMainLoop, between_ticks.in_set(RewindSystems::BetweenTicks))
            .configure_sets(
                RunFixedMainLoop,
                RewindSystems::BetweenTicks
                    .after(RunFixedMainLoopSystems::FixedMainLoop)
                    .before(RunFixedMainLoopSystems::AfterFixedMainLoop),
            )
            .add_systems(Startup, warn_of_missing_plugins);
        register_own_types(app.rewind_component::<Rewind>().rewind_component::<ChildOf>());

        Scans::add_component::<Children>(app.world_mut());
        Changes::add_systems(app);
        let delayed = Delayed::new(app.world_mut());
        app.rewind_timeline(delayed, |world| Some(world));
        // Last of all, so that gameplay does not see what any other timeline restores.
        track(app, |history| history.timelines.add_last(Changes::default()));
    }
}

fn note_new_parents(app: &mut App) {
    type Noting<'w, 's> =
        (Option<Res<'w, Playback>>, Query<'w, 's, (), With<Rewind>>, ResMut<'w, NewParents>);

    fn note(entity: Entity, (playback, marked, mut noted): Noting) {
        if playback.is_some_and(|it| !it.is_restoring()) && marked.contains(entity) {
            noted.note(entity);
        }
    }
    app.init_resource::<NewParents>()
        .add_observer(|it: On<Insert<ChildOf>>, noting: Noting| note(it.entity, noting))
        .add_observer(|it: On<Remove<ChildOf>>, noting: Noting| note(it.entity, noting));
}
