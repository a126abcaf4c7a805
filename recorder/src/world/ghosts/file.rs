//! The clips that play, as the notes of a file.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::LazyCell;
use core::ops::RangeInclusive;

use hashbrown::HashMap;
use recorder_derive::Recordable;

use super::recall::Recall;
use super::{EXTRA, Ghost, Ghosts, Play, Playing};
use crate::branch::Branch;
use crate::format::{Catalog, Error, Input, Kept, Metadata, Output, Result, TableId, ensure};
use crate::world::adapter::Adapter;
use crate::world::clip::Clip;
use crate::world::clip::file::ClipType;
use crate::world::file::{HistoryLoader, HistorySaver, saved_handles};

/// The first three have a row for a call of `play_clip` or `recall`, under one key.
#[derive(Clone, Copy)]
pub struct GhostTables {
    /// Each is the bytes of a file.
    clips: TableId,
    recalls: TableId,
    /// Only those of the current branch.
    plays: TableId,
    other_plays: TableId,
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
    /// The actors that stand for named outsiders, if it has been loaded before.
    #[record(missing)]
    outsiders: Vec<(u32, String)>,
}

/// All plays of the other branches, each with its branch and its key.
type OtherPlays = Vec<(u64, u32, SavedPlay)>;

pub struct GhostSaver {
    tables: GhostTables,
    /// That of the ghosts, if the file has all that they are.
    version: Option<u32>,
    /// By number, what the file has.
    saved: HashMap<u32, Saved>,
    other_plays: OtherPlays,
    free_sources: Vec<u32>,
    sources: u32,
}

struct Saved {
    source: u32,
    is_recall: bool,
    /// `None` if only other branches have it.
    play: Option<SavedPlay>,
}

impl GhostTables {
    pub fn new(catalog: &mut Catalog, group: &str) -> Result<Self> {
        Ok(Self {
            clips: catalog.add_own::<Vec<u8>>(group, "clips")?,
            plays: catalog.add_own::<SavedPlay>(group, "plays")?,
            recalls: catalog.add_own::<Recall>(group, "recalls")?,
            other_plays: catalog.add_own::<OtherPlays>(group, "other plays")?,
        })
    }
}

impl GhostSaver {
    pub fn new(tables: GhostTables) -> Self {
        let (saved, other_plays, free_sources) = Default::default();
        Self { tables, version: None, saved, other_plays, free_sources, sources: 0 }
    }

    /// Writes what is the same for a play on every branch.
    fn add<A: Adapter>(&mut self, output: &mut Output, playing: &Playing<A>) -> Result<Saved> {
        let source = self.free_sources.pop().unwrap_or(self.sources);
        self.sources = self.sources.max(source + 1);
        let (mut file, row) = (Vec::new(), (playing.number, source));
        playing.clip.save(&mut file, &Metadata::default())?;
        output.set(self.tables.clips, row, &file)?;
        playing
            .recall
            .iter()
            .try_for_each(|recall| output.set(self.tables.recalls, row, recall))?;
        Ok(Saved { source, is_recall: playing.recall.is_some(), play: None })
    }
}

impl<A: Adapter> Playing<A> {
    fn saved(&self, end: Option<u64>, entities: &HistorySaver<A::Entity>) -> Option<SavedPlay> {
        let Play { is_looped, is_reversed, first } = self.play;
        let ghosts =
            self.ghosts.iter().map(|it| (entities.key(it.id, it.serial), it.stop)).collect();
        let outsiders = self.outsiders.clone();
        Some(SavedPlay {
            is_looped,
            is_reversed,
            first,
            start: self.start?,
            end,
            ghosts,
            outsiders,
        })
    }
}

impl<A: Adapter> Ghosts<A> {
    /// Writes what has changed of those that matter to `frames`, and `with_others` of other branches.
    pub fn save(
        &self,
        (saver, entities): (&mut GhostSaver, &HistorySaver<A::Entity>),
        output: &mut Output,
        (frames, with_others): (RangeInclusive<u64>, bool),
    ) -> Result {
        if saver.version.replace(self.version) == Some(self.version) {
            return Ok(());
        }
        let own = self.all().filter(|(_, end)| end.is_none_or(|end| end > *frames.start()));
        let others = self.futures.iter().filter(|_| with_others);
        let others = others
            .flat_map(|(branch, all)| all.iter().map(move |it| (Some(branch), (&it.0, it.1))));
        let (mut gone, mut other_plays) = (core::mem::take(&mut saver.saved), Vec::new());
        for (branch, (playing, end)) in own.map(|it| (None, it)).chain(others) {
            // One that is yet to start may have ghosts that no frame has had.
            let has_started = |it: &SavedPlay| branch.is_some() || it.start <= *frames.end();
            let Some(play) = playing.saved(end, entities).filter(has_started) else {
                saver.version = None;
                continue;
            };
            let key = playing.number;
            let known = saver.saved.remove(&key);
            let is_first = known.is_none();
            let mut saved = known
                .or_else(|| gone.remove(&key))
                .map_or_else(|| saver.add(output, playing), Ok)?;
            if let Some(branch) = branch {
                other_plays.push((branch.0, key, play));
                if is_first && saved.play.take().is_some() {
                    output.remove(saver.tables.plays, key);
                }
            } else if saved.play.as_ref() != Some(&play) {
                output.set(saver.tables.plays, (key, saved.source), saved.play.insert(play))?;
            }
            saver.saved.insert(key, saved);
        }
        for (key, Saved { source, is_recall, play }) in gone {
            let GhostTables { clips, recalls, plays, .. } = saver.tables;
            let tables = [Some(clips), is_recall.then_some(recalls), play.map(|_| plays)];
            tables.into_iter().flatten().for_each(|table| output.remove(table, key));
            saver.free_sources.push(source);
        }
        if other_plays != saver.other_plays {
            output.set(saver.tables.other_plays, (0, 0), &other_plays)?;
            saver.other_plays = other_plays;
        }
        Ok(())
    }

    /// Those that the last step has.
    pub fn load(
        (tables, entities): (GhostTables, &HistoryLoader<A::Entity>),
        input: &mut Input,
        types: &[ClipType<A>],
        kept: Kept<'_>,
    ) -> Result<Self> {
        let mut plays: OtherPlays = input.only(tables.other_plays)?.unwrap_or_default();
        let Input { tables: file, importer, .. } = input;
        let by_key = |table| {
            let rows = file.get(table).into_iter();
            rows.flat_map(|rows| rows.file.rows().map(move |row| (rows.file.key(row), (rows, row))))
        };
        for (key, (rows, row)) in by_key(tables.plays) {
            plays.push((kept.noted.0, key, rows.get(row, importer)?));
        }
        let first = entities.history.range().map_or(0, |range| *range.start());
        plays.retain(|(branch, _, it)| {
            (kept.has)(Branch(*branch)) && it.end.is_none_or(|end| end > first)
        });
        plays.sort_by_key(|&(_, key, _)| key);

        let [clips, recalls] =
            [tables.clips, tables.recalls].map(|it| by_key(it).collect::<HashMap<_, _>>());
        let (mut ghosts, mut loaded) = (Self::new(), HashMap::<_, Clip<A>>::new());
        let by_name = LazyCell::new(|| entities.by_name());
        let (mut by_branch, mut last_key) = (BTreeMap::<_, Vec<_>>::new(), None);
        for (branch, key, play) in plays {
            let &(rows, row) = clips.get(&key).ok_or(Error::Corrupt("a play has no clip"))?;
            if !loaded.contains_key(rows.file.tail(row)) {
                let bytes: Vec<u8> = rows.get(row, importer)?;
                let file = (&mut &bytes[..] as _, &Metadata::default());
                match Clip::load(file, types, (&mut importer.context, false)) {
                    // The patch has dropped every type that it had.
                    Err(Error::OtherGame { .. }) => continue,
                    clip => loaded.insert(rows.file.tail(row), clip?.0),
                };
            }
            let recall =
                recalls.get(&key).map(|(rows, row)| rows.get(*row, importer)).transpose()?;
            if last_key.replace(key) != Some(key) {
                ghosts.note_change();
            }
            let (clip, end) = (loaded[rows.file.tail(row)].clone(), play.end);
            let mut playing = Playing::load((ghosts.version, clip, recall), play, entities)?;
            if playing.clip.dangling.is_none() {
                playing.add_extras(entities, &by_name)?;
            }
            by_branch.entry(Branch(branch)).or_default().push((playing, end));
        }
        let own = by_branch.remove(&kept.current).into_iter().flatten();
        own.for_each(|(playing, end)| ghosts.add(playing, end));
        by_branch.into_iter().for_each(|(branch, all)| ghosts.set_aside(branch, all));
        Ok(ghosts)
    }
}

impl<A: Adapter> Playing<A> {
    fn load(
        (number, clip, recall): (u32, Clip<A>, Option<Recall>),
        SavedPlay { is_looped, is_reversed, first, start, ghosts, outsiders, .. }: SavedPlay,
        entities: &HistoryLoader<A::Entity>,
    ) -> Result<Self> {
        let is_sound =
            |it: &Recall| (it.from + it.speed).is_finite() && it.pasts.len() == ghosts.len();
        let fits = ghosts.len() == clip.actors().len()
            && first.is_none_or(|it| clip.frames().contains(&it))
            && outsiders.iter().all(|it| ghosts.get(it.0 as usize).is_some_and(|it| it.1 == EXTRA))
            && recall.as_ref().is_none_or(is_sound);
        ensure(fits, "a play does not fit its clip")?;
        let first_handle = (saved_handles::<A>()?.dangling)();
        let ghost = |(key, stop): (Option<u32>, _)| {
            Ghost::loaded(entities, key.and_then(|key| entities.id(key)), first_handle, stop)
        };
        let (play, ghosts) =
            (Play { is_looped, is_reversed, first }, ghosts.into_iter().map(ghost).collect());
        Ok(Self { number, clip, play, outsiders, recall, start: Some(start), ghosts })
    }
}
