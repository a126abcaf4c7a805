//! Commands on single entities.

use bevy_ecs::prelude::*;

use super::driver;
use super::markers::is_in_time;
use super::playback::Stage;

/// Adds to [`EntityCommands`]. Both commands pass over an entity that is gone when they run.
pub trait RewindCommandsExt: sealed::Sealed {
    /// Despawns the entity and its descendants so that a rewind brings them back whole: under
    /// their own ids, and with the components that are not registered. They are `Disabled` until
    /// no frame can reach them, and only then despawned.
    ///
    /// ```
    /// use bevy_app::{App, FixedMain};
    /// use bevy_ecs::prelude::*;
    /// use recorder::bevy::{Rewind, RewindCommandsExt, RewindPlugin};
    ///
    /// let mut app = App::new();
    /// let world = app.add_plugins(RewindPlugin::default()).world_mut();
    /// let vase = world.spawn((Name::new("vase"), Rewind)).id();
    /// world.run_schedule(FixedMain);
    ///
    /// world.commands().entity(vase).despawn_rewindable();
    /// world.flush();
    /// assert!(world.query::<&Name>().get(world, vase).is_err());
    /// ```
    fn despawn_rewindable(&mut self);

    /// Says that the entity jumps in the frame being simulated, so that playback does not blend
    /// it. In playback there is no such frame, and this does nothing.
    fn mark_teleport(&mut self) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy_ecs::system::EntityCommands<'_> {}
}

impl RewindCommandsExt for EntityCommands<'_> {
    fn despawn_rewindable(&mut self) {
        let entity = self.id();
        self.commands().queue(move |world: &mut World| {
            // It would have to wait for the end of the restore, and could then not be undone.
            let stage = driver::playback(world).ok().and_then(|it| it.restore);
            if stage == Some(Stage::Writing) && is_in_time(world, entity) {
                return;
            }
            driver::run(world, move |controller, world| {
                let mode = controller.status().mode();
                controller.recorder_mut().despawn(world, entity, mode);
                Ok(())
            });
        });
    }

    fn mark_teleport(&mut self) -> &mut Self {
        let entity = self.id();
        self.commands().queue(move |world: &mut World| {
            driver::run(world, move |controller, world| {
                // Either error means that there is no jump to record.
                controller.recorder_mut().entities.mark_teleport(world, entity).ok();
                Ok(())
            });
        });
        self
    }
}
