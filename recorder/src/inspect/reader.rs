//! From a file to a recording.

use core::fmt;
use std::io::Read;

use super::recording::Recording;
use super::summary::Summary;
use crate::format::untyped::{ChunkReader, Record, RecordReader};
use crate::format::{Error, Metadata, Role};

/// Reads a file a little at a time, so that a window can show progress. [`Recording::read`] does it at once.
///
/// ```
/// use recorder::inspect::Reader;
/// use recorder::{PlaybackController, Recorder};
///
/// let mut playback = PlaybackController::new(Recorder::new());
/// (0..60).try_for_each(|mut x| playback.update(&mut x))?;
/// let mut file = Vec::new();
/// playback.save(&mut file)?;
///
/// let mut reader = Reader::new(&file[..])?;
/// while reader.read_some() {
///     assert!(reader.bytes_read() <= file.len() as u64);
/// }
/// assert_eq!(reader.finish()?.summary().range(), Some(0..=59));
/// # Ok::<(), recorder::file::Error>(())
/// ```
pub struct Reader<R> {
    records: RecordReader<R>,
    chunks: ChunkReader,
    metadata: Metadata,
    recording: Recording,
    /// `None` while there is more.
    outcome: Option<Outcome>,
}

enum Outcome {
    Whole,
    /// The chunks before it are sound.
    Damaged(Error),
    Refused(Error),
}

impl<R: Read> Reader<R> {
    /// Reads the start of a history or a clip.
    ///
    /// # Errors
    /// [`Error::Io`], and those of a bad file, as far as its start shows them.
    pub fn new(file: R) -> Result<Self, Error> {
        let mut records = RecordReader::start(file)?;
        let (metadata, chunks) = (Metadata::of_records(&mut records)?, ChunkReader::default());
        Ok(Self { records, chunks, metadata, recording: Recording::new(), outcome: None })
    }

    /// Reads the next part, and tells whether there is more. An error ends it, and [`finish`](Self::finish) returns that.
    pub fn read_some(&mut self) -> bool {
        if self.outcome.is_none() {
            self.outcome = match self.records.next() {
                Ok((Record::Chunk, payload)) => {
                    read_chunk(&mut self.chunks, payload, &mut self.recording)
                        .err()
                        .map(Outcome::Refused)
                }
                Ok(_) => Some(Outcome::Whole),
                Err(damage @ (Error::CutShort | Error::Corrupt(_))) => {
                    Some(Outcome::Damaged(damage))
                }
                Err(error) => Some(Outcome::Refused(error)),
            };
        }
        self.outcome.is_none()
    }

    /// How much of the file it has read.
    #[must_use]
    pub const fn bytes_read(&self) -> u64 {
        self.records.bytes_read()
    }

    /// Reads the rest.
    ///
    /// # Errors
    /// Those of [`Recording::read`].
    pub fn finish(mut self) -> Result<Recording, Error> {
        while self.read_some() {}
        let summary = &mut self.recording.summary;
        (summary.metadata, summary.file_bytes) = (self.metadata, self.records.bytes_read());
        summary.damage = match self.outcome {
            Some(Outcome::Refused(error)) => return Err(error),
            Some(Outcome::Damaged(damage)) => Some(damage),
            Some(Outcome::Whole) | None => None,
        };
        if summary.range().is_none() {
            return Err(summary
                .damage
                .take()
                .unwrap_or(crate::error::Error::NothingRecorded.into()));
        }
        let tables = self.chunks.tables().iter().filter(|it| it.declaration.role != Role::Own);
        summary
            .types
            .iter_mut()
            .zip(tables)
            .for_each(|(ty, table)| ty.file_bytes = table.file_bytes);
        Ok(self.recording)
    }
}

fn read_chunk(
    chunks: &mut ChunkReader,
    payload: &[u8],
    recording: &mut Recording,
) -> Result<(), Error> {
    let (is_first, runs) = chunks.start(payload)?;
    if is_first {
        *recording = Recording::new();
    }
    for run in runs {
        for offset in 0..run.len {
            chunks.step()?;
            let tables = chunks.tables();
            tables[recording.store.tables.len()..]
                .iter()
                .for_each(|it| recording.declare(&it.declaration));
            recording.begin_step(run.frame(offset), run.line_at(offset))?;
            for (number, table) in
                chunks.busy().iter().filter_map(|&it| Some((it as u32, tables.get(it)?)))
            {
                table.went.iter().for_each(|&(_, key)| recording.remove(number, key));
                table.came.iter().for_each(|&row| recording.bind(number, (table.key(row), row)));
                let has_tails = table.declaration.description.has_tails();
                for rows in [&table.came, &table.changed] {
                    for (position, &row) in rows.iter().enumerate() {
                        recording.ask_ahead(number, rows, position);
                        recording.write(
                            (number, row),
                            table.words(row),
                            has_tails.then(|| table.tail(row)),
                        );
                    }
                }
            }
            recording.end_step();
        }
    }
    chunks.finish()
}

impl Recording {
    /// Reads a saved history, a stream or a clip, of any game. Of one that is cut short or altered it keeps
    /// the frames before the [damage](Summary::damage).
    ///
    /// # Errors
    /// [`Error::Io`], [`Error::NotOurs`], [`Error::NewerFormat`] and [`Error::TooLarge`]. [`Error::CutShort`] or
    /// [`Error::Corrupt`] if no frame is sound, and [`Error::Playback`] if the file has none.
    pub fn read(file: impl Read) -> Result<Self, Error> {
        Reader::new(file)?.finish()
    }
}

impl Summary {
    /// Goes through a file and checks its checksums, but unpacks no value.
    ///
    /// # Errors
    /// Those of [`Recording::read`].
    pub fn read(file: impl Read) -> Result<Self, Error> {
        let mut reader = Reader::new(file)?;
        reader.chunks.skims = true;
        Ok(reader.finish()?.summary)
    }
}

impl<R> fmt::Debug for Reader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("metadata", &self.metadata).finish_non_exhaustive()
    }
}
