//! Series of numbers and of bytes, compressed in pieces that can be worked on one at a time.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use std::io;

use pco::errors::PcoResult;
use pco::wrapped::{FileCompressor, FileDecompressor};
use pco::{ChunkConfig, DeltaSpec, ModeSpec};

use super::error::{Error, Result, ensure};
use super::limits::{self, Allowance};
use super::wire::{Wire, put_bytes, put_number};

const PIECE: usize = 1 << 16;

/// A shorter piece is no smaller through pco or deflate.
const SHORT: usize = 24;

/// The payload of a chunk, of which some series may be yet to compress.
#[derive(Default)]
pub(crate) struct Payload {
    done: Vec<u8>,
    waiting: VecDeque<Piece>,
    /// What it expands to.
    items: usize,
}

enum Piece {
    Plain(Vec<u8>),
    Numbers(Vec<u32>),
    Bytes(Vec<u8>),
}

impl Payload {
    pub const fn items(&self) -> usize {
        self.items
    }

    /// Counts items that no series has.
    pub const fn count(&mut self, items: usize) {
        self.items = self.items.saturating_add(items);
    }

    /// Where to append what is not compressed.
    pub fn plain(&mut self) -> &mut Vec<u8> {
        if !matches!(self.waiting.back(), None | Some(Piece::Plain(_))) {
            self.waiting.push_back(Piece::Plain(Vec::new()));
        }
        match self.waiting.back_mut() {
            Some(Piece::Plain(bytes)) => bytes,
            _ => &mut self.done,
        }
    }

    /// Takes the contents of `numbers`.
    pub fn add_numbers(&mut self, numbers: &mut Vec<u32>) {
        self.add(numbers, Piece::Numbers);
    }

    pub fn add_bytes(&mut self, bytes: &mut Vec<u8>) {
        self.add(bytes, Piece::Bytes);
    }

    fn add<T: Clone>(&mut self, items: &mut Vec<T>, piece: fn(Vec<T>) -> Piece) {
        put_number(self.plain(), items.len());
        self.count(items.len());
        self.waiting.extend(items.chunks(PIECE).map(|items| piece(items.into())));
        items.clear();
        items.shrink_to(4 * PIECE);
    }

    /// The number of pieces that are yet to compress.
    pub fn pieces(&self) -> usize {
        self.waiting.len()
    }

    /// Compresses up to `pieces` pieces, and returns the payload once there is none left.
    pub fn compress(&mut self, pieces: usize) -> Result<Option<&[u8]>> {
        for piece in self.waiting.drain(..pieces.min(self.waiting.len())) {
            match piece {
                Piece::Plain(bytes) => self.done.extend_from_slice(&bytes),
                Piece::Numbers(numbers) => put_numbers(&mut self.done, &numbers)?,
                Piece::Bytes(bytes) if bytes.len() < SHORT => {
                    self.done.push(0);
                    self.done.extend_from_slice(&bytes);
                }
                Piece::Bytes(bytes) => {
                    put_bytes(&mut self.done, &miniz_oxide::deflate::compress_to_vec(&bytes, 3));
                }
            }
        }
        if !self.waiting.is_empty() {
            return Ok(None);
        }
        let least = limits::CHUNK.check(self.items)?.div_ceil(limits::EXPANSION);
        self.done.resize(self.done.len().max(least), 0);
        Ok(Some(&self.done))
    }
}

fn put_numbers(bytes: &mut Vec<u8>, numbers: &[u32]) -> Result {
    if numbers.len() < SHORT {
        bytes.push(0);
        numbers.iter().for_each(|&number| put_number(bytes, number));
    } else {
        put_bytes(bytes, &compress(numbers).map_err(io::Error::other)?);
    }
    Ok(())
}

/// The numbers are residuals already, so pco has only to code them by their frequency.
fn compress(numbers: &[u32]) -> PcoResult<Vec<u8>> {
    let config = ChunkConfig::default().with_mode_spec(ModeSpec::Classic);
    let config = config.with_delta_spec(DeltaSpec::NoOp).with_compression_level(6);
    let file = FileCompressor::default();
    let mut chunk = file.chunk_compressor(numbers, &config)?;
    let bytes = chunk.write_meta(file.write_header(Vec::new())?)?;
    chunk.write_page(0, bytes)
}

fn decompress(bytes: &[u8], numbers: &mut [u32]) -> Option<()> {
    // pco's other modes and deltas allocate what their own metadata asks for.
    let (file, chunk @ [0, ..]) = FileDecompressor::new(bytes).ok()? else { return None };
    let (mut chunk, page) = file.chunk_decompressor::<u32, _>(chunk).ok()?;
    let progress = chunk.page_decompressor(page, numbers.len()).ok()?.read(numbers).ok()?;
    progress.finished.then_some(())
}

/// Passes over a series of words, or else of bytes.
pub(crate) fn skip(wire: &mut Wire<'_>, allowance: &mut Allowance, has_words: bool) -> Result {
    let len = allowance.spend(wire.number()?)?;
    for len in (0..len).step_by(PIECE).map(|start| PIECE.min(len - start)) {
        match (wire.bytes()?.is_empty(), has_words) {
            (true, true) => (0..len).try_for_each(|_| wire.number().map(drop))?,
            (true, false) => _ = wire.take(len)?,
            (false, _) => {}
        }
    }
    Ok(())
}

/// A series that has been read, and how much of it is used.
#[derive(Default)]
pub(crate) struct Series<T> {
    items: Vec<T>,
    used: usize,
}

impl<T: Copy + Default> Series<T> {
    fn read_with(
        &mut self,
        (wire, allowance): (&mut Wire<'_>, &mut Allowance),
        mut read: impl FnMut(&mut Wire<'_>, &[u8], &mut [T]) -> Result,
    ) -> Result {
        *self =
            Self { items: alloc::vec![T::default(); allowance.spend(wire.number()?)?], used: 0 };
        self.items.chunks_mut(PIECE).try_for_each(|piece| {
            let compressed = wire.bytes()?;
            read(wire, compressed, piece)
        })
    }

    pub const fn left(&self) -> usize {
        self.items.len() - self.used
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Result<&[T]> {
        ensure(len <= self.left(), "a series is too short")?;
        self.used += len;
        Ok(&self.items[self.used - len..self.used])
    }

    #[inline]
    pub fn next(&mut self) -> Result<T> {
        Ok(self.take(1)?[0])
    }
}

impl Series<u32> {
    pub fn read(&mut self, wire: &mut Wire<'_>, allowance: &mut Allowance) -> Result {
        self.read_with((wire, allowance), |wire, compressed, numbers| {
            if !compressed.is_empty() {
                return decompress(compressed, numbers)
                    .ok_or(Error::Corrupt("pco refuses a series"));
            }
            numbers.iter_mut().try_for_each(|number| {
                let read = wire.number()?.try_into();
                *number = read.map_err(|_| Error::Corrupt("a number has more than 32 bits"))?;
                Ok(())
            })
        })
    }
}

impl Series<u8> {
    pub fn read(&mut self, wire: &mut Wire<'_>, allowance: &mut Allowance) -> Result {
        self.read_with((wire, allowance), |wire, compressed, bytes| {
            if compressed.is_empty() {
                bytes.copy_from_slice(wire.take(bytes.len())?);
                return Ok(());
            }
            let from = core::iter::once(compressed);
            let len =
                miniz_oxide::inflate::decompress_slice_iter_to_slice(bytes, from, false, true);
            ensure(len == Ok(bytes.len()), "a series of bytes does not inflate")
        })
    }
}
