//! From steps to the bytes of a file.

use std::io::Write;

use super::error::Result;
use super::records::{Record, RecordWriter};
use super::series::Payload;
use super::tables::{ChunkWriter, Step};

pub(crate) struct FileWriter {
    records: RecordWriter,
    chunk: ChunkWriter,
    /// A chunk that has ended, and is not yet written.
    ended: Option<Payload>,
}

impl FileWriter {
    pub fn start(to: &mut dyn Write, header: &[u8]) -> Result<Self> {
        let mut records = RecordWriter::start(to)?;
        records.write(to, Record::Header, header)?;
        Ok(Self { records, chunk: ChunkWriter::default(), ended: None })
    }

    /// Adds a step, and ends the chunk if that is full.
    pub fn add(&mut self, to: &mut dyn Write, step: &Step) -> Result {
        if step.is_first {
            self.end_chunk(to)?;
        }
        self.chunk.add(step)?;
        if self.fullness() >= 1.0 { self.end_chunk(to) } else { Ok(()) }
    }

    /// That of the open chunk, from 0 to 1.
    pub fn fullness(&self) -> f64 {
        self.chunk.fullness()
    }

    /// Whether there are steps in a chunk that has not ended.
    pub const fn has_open_chunk(&self) -> bool {
        !self.chunk.is_empty()
    }

    /// Writes the chunk that ended before, if that is still to do.
    pub fn end_chunk(&mut self, to: &mut dyn Write) -> Result {
        if self.has_open_chunk() {
            self.compress(to, usize::MAX)?;
            self.ended = Some(self.chunk.finish());
        }
        Ok(())
    }

    /// The pieces of the chunk that has ended that are yet to compress.
    pub fn pieces(&self) -> usize {
        self.ended.as_ref().map_or(0, Payload::pieces)
    }

    /// Compresses up to `pieces` of those, and writes the chunk after the last.
    pub fn compress(&mut self, to: &mut dyn Write, pieces: usize) -> Result {
        if let Some(payload) =
            self.ended.as_mut().map(|it| it.compress(pieces)).transpose()?.flatten()
        {
            self.records.write(to, Record::Chunk, payload)?;
            self.ended = None;
        }
        Ok(())
    }

    /// Writes all steps so far.
    pub fn flush(&mut self, to: &mut dyn Write) -> Result {
        self.end_chunk(to)?;
        self.compress(to, usize::MAX)
    }

    pub fn finish(&mut self, to: &mut dyn Write) -> Result {
        self.flush(to)?;
        self.records.write(to, Record::End, &[])
    }
}
