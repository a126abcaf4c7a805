//! Going through a file, and feeding the frames that count to a sink.

use alloc::vec::Vec;
use std::io::{Read, Seek};

use super::error::{Error, Result};
use super::input::Input;
use super::limits::Allowance;
use super::metadata::Metadata;
use super::records::{Record, RecordReader};
use super::report::Report;
use super::tables::{Line, Run};
use super::wire::Wire;
use crate::branch::Branch;

pub(crate) trait Sink {
    /// Forgets every frame.
    fn restart(&mut self) -> Result;

    /// Takes a frame that is at most one later than the last of its branch. It replaces that frame and all
    /// later. Tells whether it has read the tables.
    fn read(&mut self, input: &mut Input) -> Result<bool>;
}

/// What is known of a file before it is read.
#[derive(Default)]
pub(crate) struct Reading {
    /// If it has been surveyed, then for each of its sound chunks, the earliest frame that a later one
    /// writes. Frames from there on need not be loaded, and so take no older ones out of a window.
    replaced_from: Option<Vec<u64>>,
    /// The chunk that starts its last history.
    first_chunk: usize,
    damage: Option<Error>,
    /// A branch to read as if it were the only one, and for each run, the first frame that it lacks.
    only: Option<(Branch, Vec<u64>)>,
}

/// With branches, a frame can be needed even though a later step goes back before it.
fn has_branches(runs: &[Run]) -> bool {
    runs.iter().any(Run::has_branches)
}

fn earliest(runs: &[Run]) -> u64 {
    runs.iter().filter_map(|run| run.first_frame).min().unwrap_or(u64::MAX)
}

/// Replaces each frame by the least of those after it, and of `last`.
fn look_ahead(frames: &mut [u64], mut last: u64) {
    for frame in frames.iter_mut().rev() {
        (*frame, last) = (last, last.min(*frame));
    }
}

/// For each run, the first frame from which `branch` does not end up with its steps.
fn ends_on(mut branch: Branch, runs: &[Run]) -> Vec<u64> {
    let (mut ends, mut end) = (alloc::vec![0; runs.len()], u64::MAX);
    for (run, own_end) in runs.iter().zip(&mut ends).rev() {
        if let Some(first) = run.first_frame.filter(|_| run.line.branch == branch) {
            (*own_end, end, branch) = (end, end.min(first), run.line.source);
        }
    }
    ends
}

impl Reading {
    /// Finds how much of a file is sound, and goes back to its start. With `only`, no other branch is to be read.
    pub fn survey(file: &mut (impl Read + Seek), only: Option<Branch>) -> Result<Self> {
        let (mut reading, mut frames, mut is_branched) = (Self::default(), Vec::new(), false);
        let mut all_runs = Vec::new();
        file.rewind()?;
        let mut records = RecordReader::start(file as &mut dyn Read)?;
        records.next()?;
        reading.damage = loop {
            match records.next() {
                Ok((Record::Chunk, payload)) => {
                    let (is_first, runs) =
                        Run::read_all(&mut Wire(payload), &mut Allowance::of_chunk(payload.len()))?;
                    reading.first_chunk = if is_first { frames.len() } else { reading.first_chunk };
                    frames.push(earliest(&runs));
                    is_branched = (is_branched && !is_first) || has_branches(&runs);
                    all_runs.truncate(if is_first { 0 } else { usize::MAX });
                    all_runs.extend(runs.into_iter().filter(|_| only.is_some()));
                }
                Ok(_) => break None,
                Err(damage @ (Error::CutShort | Error::Corrupt(_))) => break Some(damage),
                Err(error) => return Err(error),
            }
        };
        file.rewind()?;
        if is_branched {
            frames.fill(u64::MAX);
        }
        look_ahead(&mut frames, u64::MAX);
        let only = only.map(|branch| (branch, ends_on(branch, &all_runs)));
        Ok(Self { replaced_from: Some(frames), only, ..reading })
    }

    /// Reads a file of the game that has the metadata `own`. `input` is left at the last step.
    pub fn run(
        self,
        (file, own, is_clip): (&mut dyn Read, &Metadata, bool),
        input: &mut Input,
        sink: &mut dyn Sink,
    ) -> Result<Report> {
        let mut records = RecordReader::start(file)?;
        let metadata = Metadata::of_records(&mut records)?;
        let (is_own_game, mut is_checked) = (metadata.check(own, is_clip)?, false);
        input.is_stream = metadata.frames().is_none();
        let (only, mut own_ends) = self.only.map(|(it, ends)| (it, ends.into_iter())).unzip();
        // The frames so far, and whether the sink has had the last step.
        let (mut frames, mut is_in_step) = (None::<(u64, u64)>, false);
        for chunk in 0..self.replaced_from.as_ref().map_or(usize::MAX, Vec::len) {
            let (Record::Chunk, payload) = records.next()? else { break };
            if chunk < self.first_chunk {
                continue;
            }
            let (is_first, runs) = input.tables.chunks.start(payload)?;
            if is_first {
                input.restart();
                frames.take().map_or(Ok(()), |_| sink.restart())?;
            }
            let mut ends: Vec<_> = runs.chunks(1).map(earliest).collect();
            if has_branches(&runs) {
                ends.fill(u64::MAX);
            }
            look_ahead(&mut ends, self.replaced_from.as_ref().map_or(u64::MAX, |it| it[chunk]));
            for (run, end) in runs.into_iter().zip(ends) {
                let end = own_ends.as_mut().and_then(Iterator::next).unwrap_or(end);
                for offset in 0..run.len {
                    input.tables.chunks.step()?;
                    input.tables.match_new()?;
                    if !core::mem::replace(&mut is_checked, true) {
                        input.tables.check_game(metadata.game(), is_own_game)?;
                    }
                    let Some(frame) = run.frame(offset).filter(|&frame| frame < end) else {
                        is_in_step = false;
                        continue;
                    };
                    let line = only.map_or(run.line_at(offset), Line::of);
                    let follows = core::mem::replace(&mut input.line, line).branch == line.branch
                        && frames.is_some_and(|(_, newest)| frame == newest + 1);
                    (input.frame, input.is_whole) = (frame, !(is_in_step && follows));
                    if input.is_whole {
                        input.tables.chunks.list_all();
                    }
                    is_in_step = sink.read(input)?;
                    frames = Some((frames.map_or(frame, |it| it.0.min(frame)), frame));
                }
            }
            input.tables.chunks.finish()?;
        }
        let Some((first, last)) = frames else {
            return Err(self.damage.unwrap_or(crate::error::Error::NothingRecorded.into()));
        };
        let [dropped, filled] = input.tables.differences();
        Ok(Report { metadata, frames: first..=last, dropped, filled, damage: self.damage })
    }
}
