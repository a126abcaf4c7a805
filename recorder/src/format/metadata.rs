use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;
use std::io::Read;

use super::error::{Error, Result, ensure};
use super::limits;
use super::records::RecordReader;
use super::wire::{Wire, put_bytes, put_name, put_number};

/// What a game says of its file: its own name, and entries such as a version or a thumbnail. It is at
/// the start of the file, so a menu can show it without loading the rest.
///
/// ```
/// use recorder::file::Metadata;
/// use recorder::{PlaybackController, Recorder};
///
/// let mut playback = PlaybackController::new(Recorder::new());
/// playback.set_metadata(Metadata::new("Hourglass").with("version", "1.2"));
/// (0..60).try_for_each(|mut x| playback.update(&mut x))?;
/// let mut file = Vec::new();
/// playback.save(&mut file)?;
///
/// let metadata = Metadata::read(&file[..])?;
/// assert_eq!((metadata.text("version"), metadata.frames()), (Some("1.2"), Some(0..=59)));
/// # Ok::<(), recorder::file::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    game: String,
    entries: BTreeMap<String, Vec<u8>>,
    frames: Option<RangeInclusive<u64>>,
    is_clip: bool,
}

impl Metadata {
    /// For the game of this name. A game with a name refuses a file that has another.
    #[must_use]
    pub fn new(game: impl Into<String>) -> Self {
        Self { game: game.into(), ..Self::default() }
    }

    /// Adds an entry, or replaces the one of this name.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Vec<u8>>) -> Self {
        self.entries.insert(name.into(), value.into());
        self
    }

    /// Reads the start of a file, and no more.
    ///
    /// # Errors
    /// [`Error::Io`], and those of a bad file, as far as its start shows them.
    pub fn read(mut file: impl Read) -> core::result::Result<Self, Error> {
        Self::of_records(&mut RecordReader::start(&mut file as &mut dyn Read)?)
    }

    /// The name of the game, which may be empty.
    #[must_use]
    pub fn game(&self) -> &str {
        &self.game
    }

    /// The entry of this name.
    #[must_use]
    pub fn get(&self, name: &str) -> Option<&[u8]> {
        self.entries.get(name).map(Vec::as_slice)
    }

    /// The entry of this name, if it is UTF-8.
    #[must_use]
    pub fn text(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.get(name)?).ok()
    }

    /// All entries, in the order of their names.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.entries.iter().map(|(name, value)| (&**name, &**value))
    }

    /// Whether the file that this was read from is a clip, and not a history.
    #[must_use]
    pub const fn is_clip(&self) -> bool {
        self.is_clip
    }

    /// The frames of the file that this was read from. The start of a stream does not know them.
    #[must_use]
    pub fn frames(&self) -> Option<RangeInclusive<u64>> {
        self.frames.clone()
    }

    /// Refuses a file with this metadata unless it is what `own` is for. Tells whether both name
    /// the same game.
    pub(crate) fn check(&self, own: &Self, is_clip: bool) -> Result<bool> {
        let are_named = !self.game.is_empty() && !own.game.is_empty();
        if are_named && self.game != own.game {
            return Err(Error::OtherGame { name: self.game.clone() });
        } else if self.is_clip != is_clip {
            return Err(Error::WrongContent { is_clip: self.is_clip });
        }
        Ok(are_named)
    }

    pub(crate) fn header(&self, is_clip: bool, frames: Option<(u64, u64)>) -> Result<Vec<u8>> {
        let mut bytes = alloc::vec![is_clip.into(), frames.is_some().into()];
        frames
            .iter()
            .flat_map(|&(first, last)| [first, last])
            .for_each(|it| put_number(&mut bytes, it));
        put_name(&mut bytes, &self.game)?;
        put_number(&mut bytes, self.entries.len());
        for (name, value) in &self.entries {
            put_name(&mut bytes, name)?;
            put_bytes(&mut bytes, value);
        }
        limits::HEADER.check(bytes.len())?;
        Ok(bytes)
    }

    pub(crate) fn of_records(records: &mut RecordReader<impl Read>) -> Result<Self> {
        let mut wire = Wire(records.next()?.1);
        let (is_clip, has_frames) = (wire.byte()?, wire.byte()?);
        let frames = if has_frames == 1 { Some(wire.number()?..=wire.number()?) } else { None };
        let game = wire.name()?.into();
        let entries = wire.list(|wire| Ok((wire.name()?.into(), wire.bytes()?.into())))?;
        let is_sound =
            is_clip.max(has_frames) <= 1 && frames.as_ref().is_none_or(|it| !it.is_empty());
        ensure(is_sound && wire.0.is_empty(), "its header makes no sense")?;
        Ok(Self { game, entries: entries.into_iter().collect(), frames, is_clip: is_clip == 1 })
    }
}

impl fmt::Debug for Metadata {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut metadata = f.debug_struct("Metadata");
        metadata.field("game", &self.game).field("frames", &self.frames);
        metadata.field("entries", &self.entries.keys()).finish()
    }
}
