//! A history that can be asked, and how it follows a running game.

use core::fmt;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::line::Line;
use super::lines::StepId;
use super::store::{Store, Use};
use super::summary::{Summary, TypeInfo};
use super::value::{Entity, Value};
use crate::branch::Branch;
use crate::error::Error;
use crate::format::untyped::Declaration;
use crate::format::{self, Metadata, Role, Step};
use crate::heap::to_bytes;
use crate::prefetch::AT_ONCE;

/// A read-only copy of a history, which needs none of the game's types. Get one from
/// [`PlaybackController::inspect`](crate::PlaybackController::inspect) or [`Recording::read`], and see the
/// [module](super) for an example.
pub struct Recording {
    pub(super) summary: Summary,
    pub(super) store: Store,
    #[cfg_attr(not(feature = "egui-036"), expect(dead_code, reason = "only the panel asks"))]
    identity: usize,
    /// What only earlier steps need has been freed.
    compacted: StepId,
    /// The step that is being added, and whether that adds a frame.
    adding: (StepId, bool),
}

impl Recording {
    pub(crate) fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (identity, (summary, store)) =
            (COUNT.fetch_add(1, Ordering::Relaxed), Default::default());
        Self { summary, store, identity, compacted: 0, adding: (0, false) }
    }

    /// Its frames, branches, bookmarks and types.
    #[must_use]
    pub const fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The frames of the branch that the game is on.
    #[must_use]
    pub fn line(&self) -> Line<'_> {
        Line { store: &self.store, steps: self.summary.lines.steps(self.summary.branch()) }
    }

    /// The frames of one of its [branches](Summary::branches).
    ///
    /// # Errors
    /// [`Error::UnknownBranch`].
    pub fn line_of(&self, branch: Branch) -> Result<Line<'_>, Error> {
        let steps = self.summary.lines.steps(branch).filter(|_| self.summary.has(branch));
        Ok(Line { store: &self.store, steps: Some(steps.ok_or(Error::UnknownBranch)?) })
    }

    /// The last name that an entity had: the text in a component that is called `Name`, or in a field `name` of any other.
    #[must_use]
    pub fn name(&self, entity: Entity) -> Option<&str> {
        self.store.entities.get(entity)?.name.as_deref()
    }

    /// No other recording of this process has the same.
    #[cfg(feature = "egui-036")]
    pub(crate) const fn identity(&self) -> usize {
        self.identity
    }

    pub(crate) fn set_metadata(&mut self, metadata: &Metadata) {
        self.summary.metadata.clone_from(metadata);
    }

    /// Adds a step of a running game.
    pub(crate) fn add(&mut self, step: &Step) -> format::Result {
        step.declared.iter().for_each(|declaration| self.declare(declaration));
        self.begin_step(step.frame, step.line)?;
        for (table, changes) in (0..).zip(&step.tables).filter(|(_, it)| !it.is_empty()) {
            changes.went.iter().for_each(|&key| self.remove(table, key));
            changes.bound.iter().for_each(|&bound| self.bind(table, bound));
            let width = self.store.tables[table as usize].ty.description.width();
            let (mut tails, mut start) = (changes.tails.iter().peekable(), 0);
            for (position, &source) in changes.sources.iter().enumerate() {
                self.ask_ahead(table, &changes.sources, position);
                let tail = tails.next_if(|it| it.0 == source).map(|&(_, end)| {
                    to_bytes(&changes.tail_words[core::mem::replace(&mut start, end)..end])
                });
                self.write(
                    (table, source),
                    &changes.words[position * width..][..width],
                    tail.as_deref(),
                );
            }
        }
        self.end_step();
        Ok(())
    }

    pub(super) fn declare(&mut self, declaration: &Declaration) {
        self.store.declare(declaration);
        if let Some(table) = self.store.tables.last().filter(|_| declaration.role != Role::Own) {
            let (name, is_event) = ((*table.ty.name).into(), table.usage == Use::Events);
            self.summary.types.push(TypeInfo { name, is_event, file_bytes: 0 });
        }
    }

    pub(super) fn begin_step(&mut self, frame: Option<u64>, line: format::Line) -> format::Result {
        let step = self.summary.lines.next_step();
        self.adding = (step, frame.map_or(Ok(false), |frame| self.summary.add_step(frame, line))?);
        Ok(())
    }

    pub(super) fn remove(&mut self, table: u32, key: u32) {
        self.store.remove(self.adding.0, table, key);
    }

    pub(super) fn bind(&mut self, table: u32, key_and_source: (u32, u32)) {
        self.store.bind(self.adding.0, table, key_and_source);
    }

    pub(super) fn write(
        &mut self,
        (number, source): (u32, u32),
        words: &[u32],
        tail: Option<&[u8]>,
    ) {
        let table = &self.store.tables[number as usize];
        if table.usage != Use::Notes {
            return self.store.write(self.adding, (number, source), words, tail);
        }
        let value =
            table.ty.read((words, tail.unwrap_or_default()), "", &|_, bits| Value::Handle(bits));
        value.into_iter().for_each(|value| self.summary.set_note(&table.ty.name, &value));
    }

    /// Called before the row at `position` among `sources` is written.
    #[inline]
    pub(super) fn ask_ahead(&self, table: u32, sources: &[u32], position: usize) {
        if position.is_multiple_of(AT_ONCE) {
            self.store
                .ask_for_writing(table, &sources[position..sources.len().min(position + AT_ONCE)]);
        }
    }

    pub(super) fn end_step(&mut self) {
        self.store.sort_events(self.adding.0);
    }

    /// Follows the window or budget of a running game.
    pub(crate) fn discard_before(&mut self, frame: u64) {
        let (branch, lines) = (self.summary.branch(), &mut self.summary.lines);
        lines.discard_before(frame, branch);
        let Some(oldest) = lines.steps(branch).map(|steps| steps.of(steps.first)) else { return };
        // It goes through every log, so it waits until a third of the steps can go.
        if oldest.saturating_sub(self.compacted) > 64.max((lines.next_step() - oldest) / 2) {
            self.compacted = oldest;
            self.summary.compact();
            self.store.discard_before(oldest);
        }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("summary", &self.summary).finish_non_exhaustive()
    }
}
