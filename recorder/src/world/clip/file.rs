//! A clip as a file: a table for each type, with a row for each actor that has it.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use std::io::{Read, Write};
use std::path::Path;

use hashbrown::HashMap;
use recorder_derive::Recordable;

use super::{Clip, Part};
use crate::format::{
    Catalog, Error, FileWriter, Input, Metadata, Output, Reading, Report, Result, Role, Sink,
    TableId, ensure,
};
use crate::handles::Handles;
use crate::replacement::Replacement;
use crate::schema::Cache;
use crate::values::{Excerpt, ValueType};
use crate::world::adapter::Adapter;
use crate::world::component::Component;
use crate::world::file::{read_handle, saved_handles};

const GROUP: &str = "world";

#[derive(Recordable)]
struct Cast {
    /// The handle of each actor. Its position here is its key.
    actors: Vec<u64>,
    /// Each handle that an actor had, with the key of that.
    names: Vec<(u64, u32)>,
    /// Whether the clip has been loaded into another world before.
    is_foreign: bool,
}

impl<A: Adapter> Clip<A> {
    /// Writes it as a file of its own, which
    /// [`load_clip`](crate::world::WorldRecorder::load_clip) reads.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::file::Metadata;
    /// use recorder::hecs::WorldRecorder;
    ///
    /// let mut world = hecs::World::new();
    /// let car = world.spawn((0.0_f32,));
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<f32>());
    /// (0..90).try_for_each(|_| playback.update(&mut world))?;
    ///
    /// let mut file = Vec::new();
    /// let lap = playback.recorder().clip(&[car], 30..)?;
    /// lap.save(&mut file, &Metadata::default().with("driver", "Ada"))?;
    ///
    /// let next_day = WorldRecorder::new().track::<f32>();
    /// let (ghost, report) = next_day.load_clip(&file[..], &Metadata::default())?;
    /// assert_eq!((ghost.frames(), report.metadata.text("driver")), (30..=89, Some("Ada")));
    /// # Ok::<(), recorder::file::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unsaveable`], [`Error::TooLarge`] and [`Error::Io`].
    pub fn save(
        &self,
        mut file: impl Write,
        metadata: &Metadata,
    ) -> core::result::Result<(), Error> {
        let (to_bits, mut output) = (saved_handles::<A>()?.to_bits, Output::default());
        let (cast, mut tables) = (output.catalog.add_own::<Cast>(GROUP, "cast")?, HashMap::new());
        for ty in self.parts.iter().map(|(_, part)| part.excerpt.ty()) {
            if !tables.contains_key(&ty.id) {
                tables.insert(ty.id, output.catalog.add(GROUP, Role::Component, ty.for_files()?)?);
            }
        }
        let actors = self.actors.iter().copied().map(to_bits).collect();
        let names = self.names.iter().map(|&(name, actor)| (to_bits(name), actor as u32)).collect();
        output.set(cast, (0, 0), &Cast { actors, names, is_foreign: self.dangling.is_some() })?;

        let header = metadata.header(true, Some(self.frames().into_inner()))?;
        let mut writer = FileWriter::start(&mut file, &header)?;
        let (mut written, mut cache) = (alloc::vec![None; self.parts.len()], Cache::default());
        for frame in self.frames() {
            (output.step.frame, output.step.is_first) =
                (Some(frame), frame == *self.frames.start());
            for ((actor, part), written) in self.parts.iter().zip(&mut written) {
                let (table, key) = (tables[&part.excerpt.ty().id], *actor as u32);
                let Some(words) = part.excerpt.words_at(frame) else { continue };
                output.declare(table);
                match (core::mem::replace(written, words), words) {
                    (old, new) if old == new => {}
                    (_, None) => output.remove(table, key),
                    (_, Some(words)) => {
                        output.bind(table, key, key);
                        output.write(table, key, words, part.excerpt.reader(&mut cache).heap)?;
                    }
                }
            }
            writer.add(&mut file, &output.step)?;
            output.step.clear();
        }
        writer.finish(&mut file)
    }

    /// Like [`save`](Self::save), to the file at `path`, which it replaces at once or not at all.
    ///
    /// # Errors
    /// As for `save`.
    pub fn save_to_path(
        &self,
        path: impl AsRef<Path>,
        metadata: &Metadata,
    ) -> core::result::Result<(), Error> {
        let mut replacement = Replacement::of(path.as_ref())?;
        self.save(replacement.file(), metadata)?;
        Ok(replacement.commit()?)
    }

    /// Shows `handles` each that its values hold.
    pub(in crate::world) fn visit(&self, handles: &Handles<'_>) {
        self.parts.iter().for_each(|(_, part)| part.excerpt.visit(handles));
    }

    /// Each handle that an actor had.
    pub(in crate::world) fn names(&self) -> impl Iterator<Item = A::Entity> {
        self.names.iter().map(|it| it.0)
    }

    /// Reads a clip of some of `types`. It `is_foreign` if its other handles mean nothing in this world.
    #[allow(private_interfaces)]
    pub(crate) fn load(
        (file, own): (&mut dyn Read, &Metadata),
        types: &[ClipType<A>],
        (context, is_foreign): (&mut alloc::boxed::Box<dyn Any>, bool),
    ) -> Result<(Self, Report)> {
        let (handles, mut input, mut catalog) =
            (saved_handles::<A>()?, Input::default(), Catalog::default());
        let cast = catalog.add_own::<Cast>(GROUP, "cast")?;
        let tables = types
            .iter()
            .map(|(ty, _)| Ok((catalog.add(GROUP, Role::Component, ty.for_files()?)?, None)));
        let mut sink = ClipSink {
            tables: tables.collect::<Result<_>>()?,
            types,
            excerpts: HashMap::new(),
            newest: None,
        };
        input.tables.catalog = catalog;
        core::mem::swap(&mut input.importer.context, context);
        let report = Reading::default().run((file, own, true), &mut input, &mut sink);
        core::mem::swap(&mut input.importer.context, context);
        let mut report = report?;
        // A clip has only the types that its actors had.
        report.filled.retain(|path| path.contains('.'));

        let cast: Cast = input.only(cast)?.ok_or(Error::Corrupt("a clip has no cast"))?;
        let mut keys = cast.names.iter().map(|it| it.1).chain(sink.excerpts.keys().map(|it| it.0));
        ensure(keys.all(|key| (key as usize) < cast.actors.len()), "a clip has no such actor")?;
        let mut excerpts: Vec<_> = sink.excerpts.into_iter().collect();
        excerpts.sort_unstable_by_key(|(key, _)| *key);
        let parts = excerpts.into_iter().map(|((actor, column), excerpt)| {
            (
                actor as usize,
                Arc::new(Part { excerpt: excerpt.finished(), component: types[column].1.clone() }),
            )
        });
        let names = cast
            .names
            .iter()
            .map(|&(bits, actor)| Ok((read_handle(&handles, bits)?, actor as usize)));
        let clip = Self {
            frames: report.frames.clone(),
            actors: cast
                .actors
                .iter()
                .map(|&bits| read_handle(&handles, bits))
                .collect::<Result<_>>()?,
            names: names.collect::<Result<_>>()?,
            parts: parts.collect(),
            dangling: (is_foreign || cast.is_foreign).then(handles.dangling),
        };
        Ok((clip, report))
    }
}

/// A tracked type, and the way to its components.
pub(crate) type ClipType<A> = (Arc<ValueType>, Arc<dyn Component<A>>);

struct ClipSink<'a, A: Adapter> {
    types: &'a [ClipType<A>],
    /// By type, its table and the first frame that has that.
    tables: Vec<(TableId, Option<u64>)>,
    /// By actor and type.
    excerpts: HashMap<(u32, usize), Excerpt>,
    newest: Option<u64>,
}

const GOES_BACK: &str = "a clip goes back in time";

impl<A: Adapter> Sink for ClipSink<'_, A> {
    fn restart(&mut self) -> Result {
        Err(Error::Corrupt(GOES_BACK))
    }

    fn read(
        &mut self,
        Input { tables, importer, frame, is_whole, .. }: &mut Input,
    ) -> Result<bool> {
        ensure(self.newest.replace(*frame).is_none() || !*is_whole, GOES_BACK)?;
        for (column, (table, since)) in self.tables.iter_mut().enumerate() {
            let (Some(rows), ty) = (tables.get(*table), &self.types[column].0) else { continue };
            let since = *since.get_or_insert(*frame);
            let went = rows.file.went.iter().map(|&(_, key)| (key, None));
            for (actor, row) in
                went.chain(rows.written().map(|row| (rows.file.key(row), Some(row))))
            {
                let excerpt = self.excerpts.entry((actor, column)).or_insert_with(|| {
                    let mut excerpt = Excerpt::new(ty.clone());
                    excerpt.push(since, &mut |_, _| false);
                    excerpt
                });
                let mut value = row.map(|row| rows.import(row, importer)).transpose()?;
                excerpt.push(*frame, &mut |new, writer| {
                    writer.is_fresh = true;
                    let convert = |(words, reader): &mut (&[u32], _)| {
                        ty.converter.convert((words, reader), None, (new, writer))
                    };
                    value.as_mut().map(convert).is_some()
                });
            }
        }
        Ok(true)
    }
}
