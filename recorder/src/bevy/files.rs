//! Saving and loading the history of an app.

use alloc::string::String;
use core::ops::RangeBounds;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

use bevy_ecs::prelude::*;

use super::adapter::Clip;
use super::driver;
use super::history::Controller;
use super::playback::{BUSY, Playback};
use super::ticking::follow_fixed_time;
use crate::file::{Error, Metadata, Report, Stream};

/// With the feature `file`. Each is as the method of [`PlaybackController`](crate::PlaybackController)
/// that has its name, and has the same errors. They act at once, before any request that is still
/// queued. A file ends with the last fixed tick.
#[allow(clippy::missing_errors_doc)]
impl Playback {
    fn controller_mut(&mut self) -> Result<&mut Controller, Error> {
        Ok(self.controller.as_deref_mut().ok_or(BUSY)?)
    }

    /// Sets what the start of each file says, and the name by which those of another game are refused.
    pub fn set_metadata(&mut self, metadata: Metadata) -> Result<(), Error> {
        self.controller_mut().map(|it| it.set_metadata(metadata))
    }

    /// Names an entity without [`Rewind`](super::Rewind), such as the root of a level, so that handles
    /// to it survive a load. See [`WorldRecorder::name_outsider`](crate::world::WorldRecorder::name_outsider).
    pub fn name_outsider(&mut self, entity: Entity, name: impl Into<String>) -> Result<(), Error> {
        let (history, name) = (self.controller_mut()?.recorder_mut(), name.into());
        history.outsiders.insert(name.clone(), entity);
        history.entities.name_outsider(entity, name);
        Ok(())
    }

    /// Finds out whether all that is registered can be saved.
    pub fn check_saveable(&mut self) -> Result<(), Error> {
        self.controller_mut()?.check_saveable()
    }

    /// Writes the whole history.
    pub fn save(&mut self, file: impl Write) -> Result<(), Error> {
        self.controller_mut()?.save(file)
    }

    /// Writes some `frames`.
    pub fn save_span(
        &mut self,
        file: impl Write,
        frames: impl RangeBounds<u64>,
    ) -> Result<(), Error> {
        self.controller_mut()?.save_span(file, frames)
    }

    /// Replaces the file at `path`, at once or not at all.
    pub fn save_to_path(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.controller_mut()?.save_to_path(path)
    }

    /// Writes the history so far, and keeps the file up to date.
    pub fn stream<W: Write>(&mut self, file: W) -> Result<Stream<W>, Error> {
        self.controller_mut()?.stream(file)
    }

    /// Like [`stream`](Self::stream), to the file at `path`.
    pub fn stream_to_path(&mut self, path: impl AsRef<Path>) -> Result<Stream<File>, Error> {
        self.controller_mut()?.stream_to_path(path)
    }

    /// Adds nothing more to the stream.
    pub fn end_stream(&mut self) -> Result<(), Error> {
        self.controller_mut().map(Controller::end_stream)
    }

    /// Replaces the history by that of a file, and pauses where that was saved. Call it from an
    /// exclusive system or a command. Each entity that it makes [comes bare](super::CameBackBare).
    ///
    /// ```
    /// use bevy_app::{App, FixedMain};
    /// use bevy_transform::components::Transform;
    /// use recorder::bevy::{Playback, Rewind, RewindAppExt, RewindPlugin};
    ///
    /// let [mut today, mut tomorrow] = [(); 2].map(|()| App::new());
    /// for app in [&mut today, &mut tomorrow] {
    ///     app.add_plugins(RewindPlugin::default()).rewind_component::<Transform>();
    /// }
    /// let (world, mut file) = (today.world_mut(), Vec::new());
    /// world.spawn((Transform::from_xyz(7.0, 0.0, 0.0), Rewind));
    /// world.run_schedule(FixedMain);
    /// world.resource_mut::<Playback>().save(&mut file)?;
    ///
    /// let world = tomorrow.world_mut();
    /// Playback::load(world, &file[..])?;
    /// assert_eq!(world.query::<&Transform>().single(world).unwrap().translation.x, 7.0);
    /// # Ok::<(), recorder::file::Error>(())
    /// ```
    pub fn load(world: &mut World, file: impl Read) -> Result<Report, Error> {
        load_by(world, |controller, world| controller.load(world, file))
    }

    /// Like [`load`](Self::load), for a stream, which a crash may have cut short.
    pub fn recover(world: &mut World, file: impl Read + Seek) -> Result<Report, Error> {
        load_by(world, |controller, world| controller.recover(world, file))
    }

    /// Reads a clip that [`Clip::save`] has written. `game` is only for its name.
    pub fn load_clip(
        world: &World,
        file: impl Read,
        game: &Metadata,
    ) -> Result<(Clip, Report), Error> {
        let playback = world.get_resource::<Self>().ok_or(driver::NO_PLUGIN)?;
        let entities = &playback.controller.as_ref().ok_or(BUSY)?.recorder().entities;
        #[cfg(feature = "bevy-sprite-020")]
        if let Some(assets) = world.get_resource::<bevy_asset::AssetServer>() {
            return entities.load_clip_with(file, game, assets.clone());
        }
        entities.load_clip(file, game)
    }

    /// As [`PlaybackController::inspect`](crate::PlaybackController::inspect). The resources are the components of one
    /// more entity.
    #[cfg(feature = "inspect")]
    pub fn inspect(&mut self) -> Result<&crate::inspect::Recording, Error> {
        self.controller_mut()?.inspect()
    }

    /// As [`PlaybackController::stop_inspecting`](crate::PlaybackController::stop_inspecting).
    #[cfg(feature = "inspect")]
    pub fn stop_inspecting(&mut self) -> Result<(), Error> {
        self.controller_mut().map(Controller::stop_inspecting)
    }
}

fn load_by(
    world: &mut World,
    load: impl FnOnce(&mut Controller, &mut World) -> Result<Report, Error>,
) -> Result<Report, Error> {
    // The game may yet set its rate, so the next tick takes the duration again.
    let duration = driver::playback(world)?.duration;
    follow_fixed_time(world)?;
    driver::playback(world)?.duration = duration;
    let report = driver::with_controller(world, |controller, world| {
        #[cfg(feature = "bevy-sprite-020")]
        {
            controller.recorder_mut().assets = world.get_resource().cloned();
        }
        driver::restoring(controller, world, |controller, world| Ok(load(controller, world)))
    })??;
    let mut playback = driver::playback(world)?;
    (playback.spent, playback.is_held, playback.pauses_later) = (0.0, false, false);
    playback.loads += 1;
    playback.restarts += 1;
    Ok(report)
}
