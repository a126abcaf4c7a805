//! Some steps of a file: which frames they are, the tables that they add, and the series of all.

use alloc::collections::{BTreeMap, VecDeque};
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::decoder::Decoder;
use super::encoder::Encoder;
use super::step::{Declaration, Line, Role, Step};
use crate::branch::Branch;
use crate::format::error::{Error, Result, ensure};
use crate::format::limits::{self, Allowance};
use crate::format::series::Payload;
use crate::format::types::Description;
use crate::format::wire::{Wire, put_name, put_number};

/// A reader holds a whole chunk, and so this bounds its memory, unless one step has more.
const MOST_ITEMS: usize = 1 << 19;

/// The flags of a chunk.
const IS_FIRST: u8 = 1;
const HAS_BRANCHES: u8 = 2;

/// Steps that follow one another: consecutive frames, or only notes.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub first_frame: Option<u64>,
    pub len: usize,
    /// That of its first step.
    pub line: Line,
}

impl Run {
    pub fn frame(self, offset: usize) -> Option<u64> {
        Some(self.first_frame? + offset as u64)
    }

    pub fn line_at(self, offset: usize) -> Line {
        if offset == 0 { self.line } else { self.line.continued() }
    }

    pub fn has_branches(&self) -> bool {
        self.line != Line::default()
    }

    fn read_line(wire: &mut Wire<'_>) -> Result<Line> {
        let (branch, source, is_aside) =
            (Branch(wire.number()?), Branch(wire.number()?), wire.byte()?);
        ensure(is_aside <= 1 && branch.0 < 1 << 63, "a run of steps makes no sense")?;
        Ok(Line { branch, source, is_aside: is_aside == 1 })
    }

    /// Whether a chunk starts a new history, and its runs.
    pub fn read_all(wire: &mut Wire<'_>, allowance: &mut Allowance) -> Result<(bool, Vec<Self>)> {
        let flags = wire.byte()?;
        let runs = wire.list(|wire| {
            let (first_frame, len) =
                (wire.number()?.checked_sub(1), allowance.spend(wire.number()?)?);
            let end = first_frame.unwrap_or(0).checked_add(len as u64);
            ensure(len > 0 && end.is_some(), "a run of steps makes no sense")?;
            let has_line = flags & HAS_BRANCHES != 0 && first_frame.is_some();
            let line = if has_line { Self::read_line(wire)? } else { Line::default() };
            Ok(Self { first_frame, len, line })
        })?;
        ensure(flags <= IS_FIRST | HAS_BRANCHES && !runs.is_empty(), "a chunk has no steps")?;
        Ok((flags & IS_FIRST != 0, runs))
    }
}

#[derive(Default)]
pub(crate) struct ChunkWriter {
    tables: Vec<Encoder>,
    is_first: bool,
    runs: Vec<Run>,
    steps: u32,
    declarations: (usize, Vec<u8>),
    items: usize,
    /// Those of the earlier chunks of this history.
    earlier_items: usize,
}

impl ChunkWriter {
    pub const fn is_empty(&self) -> bool {
        self.steps == 0
    }

    /// It is full from 1 on. A chunk predicts by what was best in the last, so the first few are short.
    pub fn fullness(&self) -> f64 {
        self.items as f64 / MOST_ITEMS.min(4096 + 3 * self.earlier_items) as f64
    }

    /// A step that is the first of a history has to be the first of a chunk.
    pub fn add(&mut self, step: &Step) -> Result {
        if step.is_first {
            debug_assert!(self.is_empty());
            *self = Self { is_first: true, ..Self::default() };
        }
        let line = step.frame.map(|_| step.line).unwrap_or_default();
        let goes_on =
            |last: &&mut Run| (last.frame(last.len), last.line.continued()) == (step.frame, line);
        match self.runs.last_mut().filter(goes_on) {
            Some(last) => last.len += 1,
            None => self.runs.push(Run { first_frame: step.frame, len: 1, line }),
        }
        for Declaration { group, role, name, description } in &step.declared {
            let (count, bytes) = &mut self.declarations;
            *count += 1;
            put_number(bytes, self.steps);
            put_name(bytes, group)?;
            bytes.push(*role as u8);
            put_name(bytes, name)?;
            description.write(bytes)?;
            self.tables.push(Encoder::new(description.width(), description.has_tails()));
            limits::TABLES.check(self.tables.len())?;
        }
        for (table, changes) in self.tables.iter_mut().zip(&step.tables) {
            if !changes.is_empty() {
                self.items -= table.items();
                table.add(self.steps, changes);
                self.items += table.items();
            }
        }
        (self.steps, self.items) = (self.steps + 1, self.items + 1);
        Ok(())
    }

    /// Ends a chunk that is not empty.
    pub fn finish(&mut self) -> Payload {
        let mut payload = Payload::default();
        payload.count(core::mem::take(&mut self.steps) as usize);
        let bytes = payload.plain();
        let has_branches = self.runs.iter().any(Run::has_branches);
        let is_first = core::mem::take(&mut self.is_first);
        bytes.push(u8::from(is_first) * IS_FIRST + u8::from(has_branches) * HAS_BRANCHES);
        put_number(bytes, self.runs.len());
        for Run { first_frame, len, line } in self.runs.drain(..) {
            put_number(bytes, first_frame.map_or(0, |frame| frame + 1));
            put_number(bytes, len);
            if has_branches && first_frame.is_some() {
                put_number(bytes, line.branch.0);
                put_number(bytes, line.source.0);
                bytes.push(line.is_aside.into());
            }
        }
        let (count, declarations) = core::mem::take(&mut self.declarations);
        put_number(bytes, count);
        bytes.extend_from_slice(&declarations);
        put_number(bytes, self.tables.iter().filter(|table| !table.is_empty()).count());
        for (number, table) in self.tables.iter_mut().enumerate().filter(|it| !it.1.is_empty()) {
            put_number(payload.plain(), number);
            table.finish_chunk(&mut payload);
        }
        debug_assert_eq!(payload.items(), self.items);
        self.earlier_items = MOST_ITEMS.min(self.earlier_items + core::mem::take(&mut self.items));
        payload
    }
}

#[derive(Default)]
pub(crate) struct ChunkReader {
    /// Whether it decodes only the notes of the controller.
    pub skims: bool,
    /// Some at the end may be declared only by a later step of this chunk.
    tables: Vec<Decoder>,
    /// The positions of those steps.
    undeclared: VecDeque<usize>,
    /// The tables that this chunk changes.
    busy: Vec<usize>,
    allowance: Allowance,
    position: usize,
    /// Whether tables that are not busy list rows too.
    has_listed_all: bool,
    has_begun: bool,
    /// The last frame of each branch.
    lasts: BTreeMap<Branch, u64>,
}

impl ChunkReader {
    /// The tables that the steps so far have declared.
    pub fn tables(&self) -> &[Decoder] {
        &self.tables[..self.tables.len() - self.undeclared.len()]
    }

    /// The numbers of the tables that this chunk changes.
    #[cfg(feature = "inspect")]
    pub fn busy(&self) -> &[usize] {
        &self.busy
    }

    /// Reads a chunk. Returns whether it starts a new history, and its runs. Each step of those is
    /// then to be [done](Self::step).
    pub fn start(&mut self, payload: &[u8]) -> Result<(bool, Vec<Run>)> {
        let (wire, mut allowance) = (&mut Wire(payload), Allowance::of_chunk(payload.len()));
        let (is_first, runs) = Run::read_all(wire, &mut allowance)?;
        if is_first {
            *self = Self { skims: self.skims, has_begun: true, ..Self::default() };
        }
        ensure(self.has_begun, "its first chunk starts no history")?;
        runs.iter().try_for_each(|&run| self.follow(run))?;
        let known = self.tables.len();
        self.read_declarations(wire, runs.iter().map(|run| run.len).sum())?;
        self.busy.drain(..).for_each(|number| self.tables[number].list_none());
        let mut last = None;
        for _ in 0..wire.number()? {
            let number = wire.up_to(limits::TABLES)?;
            let is_next = last.replace(number) < Some(number) && number < self.tables.len();
            ensure(is_next, "a chunk names a table that there is not")?;
            let first = number.checked_sub(known).map_or(0, |new| self.undeclared[new]);
            let (table, left) = (&mut self.tables[number], wire.0.len());
            if self.skims && !table.declaration.is_note() {
                table.skip_chunk(wire, &mut allowance)?;
            } else {
                table.start_chunk((wire, &mut allowance), first)?;
                self.busy.push(number);
            }
            table.file_bytes += (left - wire.0.len()) as u64;
        }
        ensure(wire.0.iter().all(|&byte| byte == 0), "a chunk goes on after its end")?;
        (self.allowance, self.position) = (allowance, 0);
        Ok((is_first, runs))
    }

    /// Checks that a run goes on from a frame that there is.
    fn follow(&mut self, run: Run) -> Result {
        let (Some(first), Line { branch, source, is_aside }) = (run.first_frame, run.line) else {
            return Ok(());
        };
        let follows = match self.lasts.get(&source) {
            Some(&last) if branch == source => first <= last + 1,
            Some(&last) => first <= last && !self.lasts.contains_key(&branch),
            None => self.lasts.is_empty() && branch == source && !is_aside,
        };
        self.lasts.insert(branch, first + (run.len as u64 - 1));
        ensure(follows, "frames are missing")
    }

    fn read_declarations(&mut self, wire: &mut Wire<'_>, steps: usize) -> Result {
        for _ in 0..wire.number()? {
            limits::TABLES.check(self.tables.len() + 1)?;
            let position = wire.up_to(limits::CHUNK)?;
            let is_next = self.undeclared.back() <= Some(&position) && position < steps;
            ensure(is_next, "a table is declared by no step")?;
            let (group, role) = (wire.name()?.into(), Role::ALL.get(usize::from(wire.byte()?)));
            let role = *role.ok_or(Error::Corrupt("a table has an unknown role"))?;
            let (name, description) = (wire.name()?.into(), Arc::new(Description::read(wire)?));
            self.tables.push(Decoder::new(Declaration { group, role, name, description }));
            self.undeclared.push_back(position);
        }
        Ok(())
    }

    pub fn step(&mut self) -> Result {
        while self.undeclared.front() == Some(&self.position) {
            self.undeclared.pop_front();
        }
        if core::mem::take(&mut self.has_listed_all) {
            self.tables.iter_mut().for_each(Decoder::list_none);
        }
        for &number in &self.busy {
            self.tables[number].step(self.position, &mut self.allowance)?;
        }
        self.position += 1;
        Ok(())
    }

    /// Makes the last step one in which every row came.
    pub fn list_all(&mut self) {
        self.tables.iter_mut().for_each(Decoder::list_all);
        self.has_listed_all = true;
    }

    /// Called after the last step of a chunk.
    pub fn finish(&mut self) -> Result {
        self.busy.iter().try_for_each(|&number| self.tables[number].finish_chunk())
    }
}
