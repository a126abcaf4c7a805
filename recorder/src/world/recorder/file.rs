//! A world recorder as a part of a file.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use std::io::Read;

use super::WorldRecorder;
use crate::branch::BranchEdit;
use crate::format::{
    Catalog, Error, Input, Kept, Loader, Metadata, Output, Part, Report, Result, Saver, Walk,
};
use crate::memory::Footprint;
use crate::world::adapter::Adapter;
use crate::world::clip::Clip;
use crate::world::clip::file::ClipType;
use crate::world::file::{HistoryLoader, HistorySaver, saved_handles};
use crate::world::ghosts::Ghosts;
use crate::world::ghosts::file::{GhostSaver, GhostTables};
use crate::world::history::Watches;

struct WorldSaver<E> {
    history: HistorySaver<E>,
    ghosts: GhostSaver,
    /// The first frame that was written, and the last on the branch of the game.
    frames: Option<(u64, u64)>,
}

struct WorldLoader<A: Adapter> {
    history: HistoryLoader<A::Entity>,
    types: Vec<ClipType<A>>,
    ghost_tables: GhostTables,
    ghosts: Ghosts<A>,
    /// Entities of the game that are to make way.
    replaced: Vec<A::Entity>,
}

impl<A: Adapter> WorldRecorder<A> {
    /// Names an entity that is outside time, such as the camera, so that handles to it survive a
    /// load: they then lead to the entity that has this name in the loading game. A loaded handle to
    /// any other such entity leads nowhere.
    pub fn name_outsider(&mut self, entity: A::Entity, name: impl Into<String>) {
        let (name, outsiders) = (name.into(), &mut self.mirror.loaded.outsiders);
        outsiders.retain(|(known, _)| *known != name);
        outsiders.push((name, entity));
    }

    /// Reads a clip that [`Clip::save`] has written, into the types that are tracked here. `game` is
    /// only for its name, as in [`set_metadata`](crate::PlaybackController::set_metadata). Handles in
    /// the clip that are not those of its actors lead nowhere.
    ///
    /// # Errors
    /// As for [`load`](crate::PlaybackController::load).
    pub fn load_clip(
        &self,
        file: impl Read,
        game: &Metadata,
    ) -> core::result::Result<(Clip<A>, Report), Error> {
        self.load_clip_with(file, game, ())
    }

    /// Like [`load_clip`](Self::load_clip), with a context for the functions of
    /// [`saved_as`](crate::schema::Schema::saved_as).
    ///
    /// # Errors
    /// As for `load_clip`.
    pub fn load_clip_with(
        &self,
        mut file: impl Read,
        game: &Metadata,
        context: impl Any,
    ) -> core::result::Result<(Clip<A>, Report), Error> {
        Clip::load((&mut file, game), &self.clip_types(), (&mut (Box::new(context) as _), true))
    }

    fn clip_types(&self) -> Vec<ClipType<A>> {
        let types = self.history.columns().iter().map(|column| column.ty().clone());
        types.zip(self.mirror.components().cloned()).collect()
    }
}

impl<A: Adapter> Part for WorldRecorder<A> {
    fn kind(&self) -> TypeId {
        TypeId::of::<Self>()
    }

    fn saver(&self, catalog: &mut Catalog) -> Result<Saver> {
        let handles = match saved_handles::<A>() {
            Ok(handles) => Some(handles.to_bits),
            Err(_) if catalog.is_lenient => None,
            Err(error) => return Err(error),
        };
        let history = HistorySaver::new(catalog, &self.history, handles)?;
        let ghosts = GhostSaver::new(GhostTables::new(catalog, history.group())?);
        Ok(Box::new(WorldSaver { history, ghosts, frames: None }))
    }

    fn save(&mut self, saver: &mut Saver, output: &mut Output, walk: Walk) -> Result {
        let Some(WorldSaver { history, ghosts, frames }) = saver.downcast_mut() else {
            return Ok(());
        };
        if let Some(frame) = output.step.frame {
            history.save((&mut self.history, &self.mirror), output, (frame, walk))?;
            if !output.step.line.is_aside {
                *frames = Some((frames.map_or(frame, |(first, _)| first), frame));
            }
        }
        if output.catalog.is_lenient {
            return Ok(());
        }
        // A walk has met every ghost only at its end, which is a step of notes.
        match frames.filter(|_| walk == Walk::Live || output.step.frame.is_none()) {
            Some((first, last)) => {
                // A switch can have made the line longer since the last step.
                let newest = self.history.range().filter(|_| walk == Walk::Live);
                let last = newest.map_or(last, |range| *range.end());
                self.ghosts.save((ghosts, history), output, (first..=last, output.has_branches))
            }
            None => Ok(()),
        }
    }

    fn end_walk(&mut self, saver: &mut Saver, goes_live: bool) {
        if let Some(WorldSaver { history, .. }) = saver.downcast_mut() {
            history.end_walk(&mut self.history, goes_live);
        }
    }

    fn stop_watching(&mut self) {
        self.history.swap_watches(&mut Watches::default());
    }

    fn loader(&self, catalog: &mut Catalog) -> Result<Box<dyn Loader>> {
        let history = HistoryLoader::new(catalog, &self.history, saved_handles::<A>()?)?;
        let ghost_tables = GhostTables::new(catalog, history.group())?;
        let is_ghost = |id| self.ghosts.is_playing((&self.history, &self.mirror), id);
        Ok(Box::new(WorldLoader {
            replaced: self.mirror.replaceable(&self.history, is_ghost),
            history,
            types: self.clip_types(),
            ghost_tables,
            ghosts: Ghosts::new(),
        }))
    }

    fn adopt(&mut self, loader: Box<dyn Loader>) {
        let Ok(loader) = (loader as Box<dyn Any>).downcast::<WorldLoader<A>>() else { return };
        let WorldLoader { history: mut loader, ghosts, replaced, .. } = *loader;
        self.despawns.extend(replaced);
        let (is_immune, loaded) = (loader.take_immunity(), &mut self.mirror.loaded);
        (self.history, self.ghosts, loaded.saved_outsiders) =
            (loader.history, ghosts, loader.outsiders);
        loaded.last = self.history.range().map(|range| *range.end());
        loaded.has_allocator = self.history.allocator_len().is_some();
        self.mirror.adopt(&mut self.history, &is_immune);
        self.load = Default::default();
        self.follow_promises();
    }
}

impl<A: Adapter> Loader for WorldLoader<A> {
    fn read(&mut self, input: &mut Input) -> Result {
        self.history.read(input)
    }

    fn finish(&mut self, input: &mut Input, kept: Kept<'_>) -> Result {
        self.history.go_to_end();
        self.ghosts = Ghosts::load((self.ghost_tables, &self.history), input, &self.types, kept)?;
        Ok(())
    }

    fn truncate_after(&mut self, frame: u64) {
        self.history.truncate_after(frame);
    }

    fn branch(&mut self, edit: BranchEdit) {
        self.history.branch(edit);
    }

    fn discard_before(&mut self, frame: u64) {
        self.history.discard_before(frame);
    }

    fn footprint(&self) -> Footprint {
        self.history.footprint()
    }
}
