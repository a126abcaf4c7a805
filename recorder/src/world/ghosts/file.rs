//! The clips that play, as the notes of a file.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use hashbrown::HashMap;
use recorder_derive::Recordable;

use super::{Ghost, Ghosts, Play, Playing};
use crate::format::{Catalog, Error, Input, Metadata, Output, Result, TableId, ensure};
use crate::index::EntityId;
use crate::world::adapter::Adapter;
use crate::world::clip::Clip;
use crate::world::clip::file::ClipType;
use crate::world::file::{HistoryLoader, HistorySaver, saved_handles};
use crate::world::history::Serial;

/// Both have a row for each call of `play_clip`, under one key.
#[derive(Clone, Copy)]
pub struct GhostTables {
    /// Each is the bytes of a file.
    clips: TableId,
    plays: TableId,
}

#[derive(Recordable, PartialEq)]
struct SavedPlay {
    is_looped: bool,
    is_reversed: bool,
    /// The frame of the clip that it starts with, if the game has said.
    first: Option<u64>,
    /// The first frame that it writes, and the first after that in which it writes nothing.
    start: u64,
    end: Option<u64>,
    /// By actor: the key of its ghost, and the first frame in which that no longer plays.
    ghosts: Vec<(Option<u32>, Option<u64>)>,
}

pub struct GhostSaver {
    tables: GhostTables,
    /// That of the ghosts, if the file has all that they are.
    version: Option<u32>,
    /// By number, what the file has, and its source.
    saved: HashMap<u32, (SavedPlay, u32)>,
    free_sources: Vec<u32>,
}

impl GhostTables {
    pub fn new(catalog: &mut Catalog, group: &str) -> Result<Self> {
        let clips = catalog.add_own::<Vec<u8>>(group, "clips")?;
        Ok(Self { clips, plays: catalog.add_own::<SavedPlay>(group, "plays")? })
    }
}

impl GhostSaver {
    pub fn new(tables: GhostTables) -> Self {
        Self { tables, version: None, saved: HashMap::new(), free_sources: Vec::new() }
    }
}

impl<A: Adapter> Ghosts<A> {
    /// Writes what has changed of those that matter to `frames`.
    pub fn save(
        &self,
        (saver, entities): (&mut GhostSaver, &HistorySaver<A::Entity>),
        output: &mut Output,
        frames: RangeInclusive<u64>,
    ) -> Result {
        if saver.version.replace(self.version) == Some(self.version) {
            return Ok(());
        }
        let ended =
            self.ended.between(*frames.start(), u64::MAX).map(|(end, (it, _))| (it, Some(end)));
        let mut gone = core::mem::take(&mut saver.saved);
        for (playing, end) in ended.chain(self.playing.iter().map(|it| (it, None))) {
            // One that is yet to start may have ghosts that no frame has had.
            let Some(start) = playing.start.filter(|start| start <= frames.end()) else {
                saver.version = None;
                continue;
            };
            let Play { is_looped, is_reversed, first } = playing.play;
            let ghosts =
                playing.ghosts.iter().map(|it| (entities.key(it.id, it.serial), it.stop)).collect();
            let play = SavedPlay { is_looped, is_reversed, first, start, end, ghosts };
            let (key, old) = (playing.number, gone.remove(&playing.number));
            let count = (saver.saved.len() + gone.len()) as u32;
            let source =
                old.as_ref().map(|it| it.1).or_else(|| saver.free_sources.pop()).unwrap_or(count);
            if old.is_none() {
                let mut file = Vec::new();
                playing.clip.save(&mut file, &Metadata::default())?;
                output.set(saver.tables.clips, (key, source), &file)?;
            }
            if old.is_none_or(|(old, _)| old != play) {
                output.set(saver.tables.plays, (key, source), &play)?;
            }
            saver.saved.insert(key, (play, source));
        }
        for (key, (_, source)) in gone {
            [saver.tables.clips, saver.tables.plays]
                .into_iter()
                .for_each(|it| output.remove(it, key));
            saver.free_sources.push(source);
        }
        Ok(())
    }

    /// Those that the last step has. `is_foreign` is as for [`Clip::load`].
    pub fn load(
        (tables, entities): (GhostTables, &HistoryLoader<A::Entity>),
        Input { tables: file, importer, .. }: &mut Input,
        (types, is_foreign): (&[ClipType<A>], bool),
    ) -> Result<Self> {
        let (mut ghosts, first_handle) = (Self::new(), (saved_handles::<A>()?.dangling)());
        let (Some(plays), Some(clips)) = (file.get(tables.plays), file.get(tables.clips)) else {
            return Ok(ghosts);
        };
        let files: HashMap<_, _> =
            clips.file.rows().map(|row| (clips.file.key(row), row)).collect();
        let (mut loaded, mut rows) =
            (HashMap::<_, Clip<A>>::new(), plays.file.rows().collect::<Vec<_>>());
        rows.sort_unstable_by_key(|&row| plays.file.key(row));
        for row in rows {
            let SavedPlay { is_looped, is_reversed, first, start, end, ghosts: saved } =
                plays.get(row, importer)?;
            if end.zip(entities.history.range()).is_some_and(|(end, range)| end <= *range.start()) {
                continue;
            }
            let row =
                *files.get(&plays.file.key(row)).ok_or(Error::Corrupt("a play has no clip"))?;
            if !loaded.contains_key(clips.file.tail(row)) {
                let bytes: Vec<u8> = clips.get(row, importer)?;
                let clip = Clip::load(
                    (&mut &bytes[..], &Metadata::default()),
                    types,
                    (&mut importer.context, is_foreign),
                );
                match clip {
                    // The patch has dropped every type that it had.
                    Err(Error::OtherGame { .. }) => continue,
                    clip => loaded.insert(clips.file.tail(row), clip?.0),
                };
            }
            let clip = loaded[clips.file.tail(row)].clone();
            let fits = saved.len() == clip.actors().len()
                && first.is_none_or(|it| clip.frames().contains(&it));
            ensure(fits, "a play does not fit its clip")?;
            let ghost = |(key, stop): (Option<u32>, _)| {
                let id = key.and_then(|key| entities.id(key));
                let serial =
                    id.map_or(Some(Serial::NOBODY), |id| entities.history.lives().serial(id));
                Ghost { id: id.unwrap_or(EntityId(u32::MAX)), serial, first_handle, stop }
            };
            let (play, number) = (Play { is_looped, is_reversed, first }, ghosts.note_change());
            let playing = Playing {
                number,
                clip,
                play,
                start: Some(start),
                ghosts: saved.into_iter().map(ghost).collect(),
            };
            match (end, playing.bytes()) {
                (Some(end), bytes) => {
                    ghosts.ended.push(end, (playing, bytes));
                    ghosts.ended_bytes += bytes;
                }
                (None, _) => ghosts.playing.push(playing),
            }
        }
        Ok(ghosts)
    }
}
