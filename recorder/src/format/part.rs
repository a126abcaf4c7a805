//! What a timeline is made of, as far as files go.

use alloc::boxed::Box;
use core::any::{Any, TypeId};
use core::fmt;
use core::ops::RangeInclusive;

use super::catalog::Catalog;
use super::error::{Error, Result};
use super::input::Input;
use super::output::Output;
use crate::branch::{Branch, BranchEdit};
use crate::memory::Footprint;

/// What a part remembers of one file that it is written to.
pub(crate) type Saver = Box<dyn Any + Send + Sync>;

/// How a part comes by its frames.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Walk {
    /// It moves its history to each.
    Past,
    /// Each has just been recorded, or resumed from. The history watches what changes in between.
    Live,
}

/// A history that can be written frame by frame, and replaced by one that has been read.
pub(crate) trait Part {
    /// Parts of one scope and kind keep their order while a stream is written.
    fn kind(&self) -> TypeId;

    fn saver(&self, catalog: &mut Catalog) -> Result<Saver>;

    /// Writes what has changed since its last step. A step without a frame has only notes.
    fn save(&mut self, saver: &mut Saver, output: &mut Output, walk: Walk) -> Result;

    /// Goes back to where it was before a walk through the past. If it `goes_live`, it watches from
    /// then on.
    fn end_walk(&mut self, _saver: &mut Saver, _goes_live: bool) {}

    fn stop_watching(&mut self) {}

    /// An empty history beside this one. Its tables are those of [`Self::saver`].
    fn loader(&self, catalog: &mut Catalog) -> Result<Box<dyn Loader>>;

    /// Takes over what its loader has read. It has just been cleared.
    fn adopt(&mut self, _loader: Box<dyn Loader>) {}

    /// Whether it can only be given its frames one by one, and so has to [`fill`](Self::fill) each branch.
    fn needs_filling(&self) -> bool {
        false
    }

    /// Takes the frames after its newest from its loader, which is on the same branch.
    fn fill(&mut self, _loader: &mut dyn Loader, _frames: RangeInclusive<u64>) {}
}

/// A history that is being read. The game's own stays as it is until the whole file has proved sound.
pub(crate) trait Loader: Any {
    /// Adds the frame after its newest.
    fn read(&mut self, input: &mut Input) -> Result;

    /// Reads the notes, after the last step.
    fn finish(&mut self, _: &mut Input, _: Kept<'_>) -> Result {
        Ok(())
    }

    fn truncate_after(&mut self, frame: u64);

    fn branch(&mut self, edit: BranchEdit);

    fn discard_before(&mut self, frame: u64);

    fn footprint(&self) -> Footprint;
}

/// The branches that a load ends with.
#[derive(Clone, Copy)]
pub(crate) struct Kept<'a> {
    pub current: Branch,
    /// The one that the game was on. That is the same, unless a window or a budget has lost it.
    pub noted: Branch,
    pub has: &'a dyn Fn(Branch) -> bool,
}

type Visit<'a> = &'a mut dyn FnMut(&'static str, &mut dyn Part) -> Result;

/// What a [`Timeline`](crate::Timeline) lists its parts to, in
/// [`file_parts`](crate::Timeline::file_parts). One that wraps others passes this on to them.
pub struct Parts<'a> {
    visit: Visit<'a>,
    scope: &'static str,
    result: Result,
    context: Option<Box<dyn Any>>,
    wants_context: bool,
    passes_over_refusals: bool,
}

impl<'a> Parts<'a> {
    fn new(visit: Visit<'a>) -> Self {
        let (context, wants_context, passes_over_refusals) = (None, false, false);
        Self { visit, scope: "", result: Ok(()), context, wants_context, passes_over_refusals }
    }
}

impl Parts<'_> {
    /// Calls `visit` with each part that `list` lists, up to the first error.
    pub(crate) fn visit(list: &mut dyn FnMut(&mut Parts<'_>), visit: Visit<'_>) -> Result {
        Self::visit_if(false, list, visit)
    }

    /// Like [`Self::visit`]. If it `passes_over_refusals`, those are no error.
    pub(crate) fn visit_if(
        passes_over_refusals: bool,
        list: &mut dyn FnMut(&mut Parts<'_>),
        visit: Visit<'_>,
    ) -> Result {
        let mut parts = Parts { passes_over_refusals, ..Parts::new(visit) };
        list(&mut parts);
        parts.result
    }

    /// The context that `list` provides.
    pub(crate) fn context(list: &mut dyn FnMut(&mut Parts<'_>)) -> Option<Box<dyn Any>> {
        let visit = &mut |_, _: &mut dyn Part| Ok(());
        let mut parts = Parts { wants_context: true, ..Parts::new(visit) };
        list(&mut parts);
        parts.context
    }

    pub(crate) fn add(&mut self, part: &mut dyn Part) {
        if self.result.is_ok() {
            self.result = (self.visit)(self.scope, part);
        }
    }

    /// Saves what `list` lists under `name`, apart from all else. Two worlds, or two values of one
    /// type, are otherwise told apart by their order.
    ///
    /// If `name` starts with `_`, its lone values are bookkeeping: no [`Report`](crate::file::Report) names them, and
    /// the debugger does not show them.
    pub fn scope(&mut self, name: &'static str, list: impl FnOnce(&mut Self)) {
        let outer = core::mem::replace(&mut self.scope, name);
        list(self);
        self.scope = outer;
    }

    /// Makes every save and load fail with [`Error::Unsaveable`], for the timeline `name`.
    pub fn refuse(&mut self, name: &str, reason: &str) {
        if self.result.is_ok() && !self.passes_over_refusals {
            self.result = Err(Error::unsaveable(name, reason));
        }
    }

    /// Gives a clone of `context` to the functions of [`saved_as`](crate::schema::Schema::saved_as)
    /// during a load. That can be an asset server, to turn paths into handles.
    pub fn provide(&mut self, context: &(impl Any + Clone)) {
        if self.wants_context {
            self.context = Some(Box::new(context.clone()));
        }
    }
}

impl fmt::Debug for Parts<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parts").field("scope", &self.scope).finish_non_exhaustive()
    }
}
