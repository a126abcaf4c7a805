//! One value in each frame, to and from a file: that of a [`Recorder`], or of a game's own timeline.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::{Any, TypeId};
use core::ops::RangeInclusive;

use super::{ROW, Recorder};
use crate::branch::BranchEdit;
use crate::format::{
    Catalog, FileType, Input, Loader, Output, Part, Parts, Result, Role, Saver, TableId, Walk,
};
use crate::memory::Footprint;
use crate::retention::Retention;
use crate::schema::Recordable;
use crate::timeline::Timeline;
use crate::track::RowSet;
use crate::values::Values;

/// The key of the one row.
const KEY: u32 = 0;

#[derive(Clone, Copy)]
struct Tables {
    value: TableId,
    /// It has a row in the frames that the value jumps to.
    teleports: TableId,
}

impl Tables {
    fn new(catalog: &mut Catalog, ty: Arc<FileType>) -> Result<Self> {
        let group = catalog.add_group("value", ty.name());
        let teleports =
            catalog.add_own::<()>(&group, &alloc::format!("teleports of {}", ty.name()))?;
        let role = if catalog.scope.starts_with('_') { Role::Own } else { Role::Value };
        Ok(Self { value: catalog.add(&group, role, ty)?, teleports })
    }
}

struct ValueSaver {
    tables: Tables,
    is_bound: bool,
    /// During a walk: the frame that the history was at, and the watch that it had.
    left: Option<u64>,
    watch: Option<RowSet>,
}

struct ValueLoader<T> {
    tables: Tables,
    recorder: Recorder<T>,
}

impl<T: 'static> Recorder<T> {
    fn save_frame(&mut self, saver: &mut ValueSaver, output: &mut Output, frame: u64) -> Result {
        let Tables { value, teleports } = saver.tables;
        output.declare(value);
        if !self.range().is_some_and(|range| range.contains(&frame)) {
            if core::mem::take(&mut saver.is_bound) {
                output.remove(value, KEY);
            }
            return Ok(());
        }
        self.values.seek(frame, 0.0);
        // A recorder that was cleared has changed its row behind the watch.
        if !core::mem::replace(&mut saver.is_bound, true) || output.is_cut {
            self.values.bind((value, output), KEY, ROW);
        }
        output.set_passing(teleports, self.teleports.at(frame).take(1).map(|it| (KEY, it)))?;
        self.values.save(value, output)
    }

    fn empty_twin(&self, retention: Retention) -> Self {
        let mut twin = Self::of_values(self.lender.clone(), Values::new(self.values.ty().clone()));
        twin.configure(retention);
        twin
    }

    /// Gives a loaded history that has no value `value` in all frames.
    pub(super) fn cover(&mut self, value: &T, range: RangeInclusive<u64>) {
        if self.range.is_none() {
            self.append(*range.start(), value);
            if range.start() < range.end() {
                self.append(*range.end(), value);
            }
        }
    }
}

impl<T: 'static> Part for Recorder<T> {
    fn kind(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn saver(&self, catalog: &mut Catalog) -> Result<Saver> {
        let tables = Tables::new(catalog, self.values.ty().for_files()?)?;
        Ok(Box::new(ValueSaver { tables, is_bound: false, left: None, watch: None }))
    }

    fn save(&mut self, saver: &mut Saver, output: &mut Output, walk: Walk) -> Result {
        let (Some(saver), Some(frame)) = (saver.downcast_mut::<ValueSaver>(), output.step.frame)
        else {
            return Ok(());
        };
        if walk == Walk::Past && saver.left.is_none() {
            (saver.left, saver.watch) =
                (Some(self.values.track().frame()), self.values.watch().take());
        }
        self.save_frame(saver, output, frame)
    }

    fn end_walk(&mut self, saver: &mut Saver, goes_live: bool) {
        let Some(ValueSaver { left: Some(frame), watch, .. }) = saver.downcast_mut() else {
            return;
        };
        self.values.seek(*frame, 0.0);
        self.values.reach_lists();
        match goes_live {
            true => RowSet::merge(self.values.watch(), watch.take()),
            false => *self.values.watch() = watch.take(),
        }
    }

    fn stop_watching(&mut self) {
        *self.values.watch() = None;
    }

    fn loader(&self, catalog: &mut Catalog) -> Result<Box<dyn Loader>> {
        let tables = Tables::new(catalog, self.values.ty().for_files()?)?;
        Ok(Box::new(ValueLoader { tables, recorder: self.empty_twin(catalog.retention) }))
    }

    fn adopt(&mut self, loader: Box<dyn Loader>) {
        if let Ok(loader) = (loader as Box<dyn Any>).downcast::<ValueLoader<T>>() {
            *self = loader.recorder;
        }
    }
}

impl<T: 'static> Loader for ValueLoader<T> {
    fn read(&mut self, Input { tables, importer, frame, first, .. }: &mut Input) -> Result {
        let (Recorder { values, range, teleports, .. }, frame) = (&mut self.recorder, *frame);
        let Some(rows) = tables.get(self.tables.value) else { return Ok(()) };
        let written = rows.written().next();
        // A value that comes late has been the same in the earlier frames.
        let start = (range.is_none() && *first < frame).then_some(*first);
        for frame in start.into_iter().chain([frame]) {
            if range.is_some() || written.is_some() {
                values.begin(frame);
                written.map_or(Ok(()), |row| values.load(rows, &[(row, ROW)], importer))?;
                values.commit(frame);
                *range = Some(range.as_ref().map_or(frame, |range| *range.start())..=frame);
            }
        }
        if tables.get(self.tables.teleports).is_some_and(|it| !it.file.came.is_empty()) {
            teleports.push(frame, ());
        }
        Ok(())
    }

    fn truncate_after(&mut self, frame: u64) {
        self.recorder.truncate_after(frame);
    }

    fn branch(&mut self, edit: BranchEdit) {
        self.recorder.edit_branch(edit);
    }

    fn discard_before(&mut self, frame: u64) {
        self.recorder.discard_before(frame);
    }

    fn footprint(&self) -> Footprint {
        self.recorder.footprint()
    }
}

/// The values that a timeline of the game's keeps in its own way.
struct OwnValues<'a, S, T> {
    timeline: &'a mut S,
    get: fn(&S, u64) -> T,
    set: fn(&mut S, u64, T),
}

impl Parts<'_> {
    /// Lists a value that `timeline` has in each frame, under `name`. A save calls `get` with each
    /// frame. A load clears the timeline, and then calls `set` with each frame of each branch in order, unless the
    /// file is from before the value was added.
    ///
    /// ```
    /// # use recorder::{Footprint, FrameRecordContainer, PlaybackController, Playhead, Timeline};
    /// #[derive(Default)]
    /// struct Scores(FrameRecordContainer<u32>);
    ///
    /// impl Timeline for Scores {
    ///     fn file_parts(&mut self, parts: &mut recorder::file::Parts<'_>) {
    ///         let get = |it: &Self, frame| it.0.get(frame).copied().unwrap_or(0);
    ///         parts.value("scores", self, get, |it, frame, score| _ = it.0.set(frame, score));
    ///     }
    ///     // ..
    /// #   type State<'a> = &'a mut u32;
    /// #   fn record(&mut self, score: &mut &mut u32, frame: u64) { self.0.set(frame, **score); }
    /// #   fn restore(&mut self, score: &mut &mut u32, at: Playhead<'_>) { **score = *self.0.get(at.frame).unwrap(); }
    /// #   fn truncate_after(&mut self, frame: u64) { self.0.truncate_after(frame); }
    /// #   fn discard_before(&mut self, frame: u64) { self.0.discard_before(frame); }
    /// #   fn clear(&mut self) { self.0.clear(); }
    /// #   fn footprint(&self) -> Footprint { Footprint::history(12 * self.0.len()) }
    /// }
    ///
    /// let (mut playback, mut file) = (PlaybackController::new(Scores::default()), Vec::new());
    /// (5..10).try_for_each(|mut score| playback.update(&mut score))?;
    /// playback.save(&mut file)?;
    ///
    /// let mut score = 0;
    /// PlaybackController::new(Scores::default()).load(&mut score, &file[..])?;
    /// assert_eq!(score, 9);
    /// # Ok::<(), recorder::file::Error>(())
    /// ```
    pub fn value<S, T: Recordable>(
        &mut self,
        name: &'static str,
        timeline: &mut S,
        get: fn(&S, u64) -> T,
        set: fn(&mut S, u64, T),
    ) {
        self.scope(name, |parts| parts.add(&mut OwnValues { timeline, get, set }));
    }
}

impl<S, T: Recordable> Part for OwnValues<'_, S, T> {
    fn kind(&self) -> TypeId {
        TypeId::of::<fn() -> T>()
    }

    fn saver(&self, catalog: &mut Catalog) -> Result<Saver> {
        Ok(Box::new(Tables::new(catalog, FileType::of::<T>()?)?))
    }

    fn save(&mut self, saver: &mut Saver, output: &mut Output, _: Walk) -> Result {
        let (Some(&Tables { value, .. }), Some(frame)) = (saver.downcast_ref(), output.step.frame)
        else {
            return Ok(());
        };
        output.set(value, (KEY, ROW.0), &(self.get)(self.timeline, frame))
    }

    fn loader(&self, catalog: &mut Catalog) -> Result<Box<dyn Loader>> {
        Recorder::<T>::new().loader(catalog)
    }

    fn needs_filling(&self) -> bool {
        true
    }

    fn fill(&mut self, loader: &mut dyn Loader, frames: RangeInclusive<u64>) {
        let loader = (loader as &mut dyn Any).downcast_mut::<ValueLoader<T>>();
        let Some(Recorder { values, range: Some(_), .. }) = loader.map(|it| &mut it.recorder)
        else {
            return;
        };
        for frame in frames {
            values.seek(frame, 0.0);
            values.reach_lists();
            values.get(ROW).into_iter().for_each(|value| (self.set)(self.timeline, frame, value));
        }
    }
}
