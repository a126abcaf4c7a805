//! One step of a file as it is captured: copies of what may have changed, and nothing worked out.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::branch::Branch;
use crate::format::types::Description;

/// What the rows of a table are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// One of the library's own types.
    Own,
    Value,
    Component,
    Event,
}

impl Role {
    pub const ALL: [Self; 4] = [Self::Own, Self::Value, Self::Component, Self::Event];
}

pub(crate) struct Declaration {
    /// The recorder that it belongs to.
    pub group: String,
    pub role: Role,
    pub name: String,
    pub description: Arc<Description>,
}

impl Declaration {
    /// Whether it is one of the controller's own tables.
    pub fn is_note(&self) -> bool {
        self.group.is_empty() && self.role == Role::Own
    }
}

/// The branch that a step's frame is on.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Line {
    pub branch: Branch,
    /// The same, unless the step begins `branch`. It then repeats the frame of this one that it forks from.
    pub source: Branch,
    /// Whether the game is on another branch.
    pub is_aside: bool,
}

impl Line {
    pub const fn of(branch: Branch) -> Self {
        Self { branch, source: branch, is_aside: false }
    }

    /// That of the frames that follow it.
    pub const fn continued(self) -> Self {
        Self { source: self.branch, ..self }
    }
}

#[derive(Default)]
pub(crate) struct Step {
    /// `None` if only notes change.
    pub frame: Option<u64>,
    pub line: Line,
    /// Whether it starts a new history, which has no tables yet.
    pub is_first: bool,
    /// The tables that it adds.
    pub declared: Vec<Declaration>,
    /// By table.
    pub tables: Vec<Changes>,
}

/// A row has a *key*, which the file keeps, and a *source*, by which the history finds it cheaply.
#[derive(Default)]
pub(crate) struct Changes {
    /// The keys that have no row any more.
    pub went: Vec<u32>,
    /// The keys that have come, or may have another source now. Each is also among `sources`.
    pub bound: Vec<(u32, u32)>,
    /// The rows that may have changed, each once. One that no key is bound to is passed over.
    pub sources: Vec<u32>,
    pub words: Vec<u32>,
    /// The source of each tail that may have changed, and where in `tail_words` that ends.
    pub tails: Vec<(u32, usize)>,
    pub tail_words: Vec<u32>,
}

impl Changes {
    pub const fn is_empty(&self) -> bool {
        self.went.is_empty() && self.sources.is_empty()
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        let Self { went, bound, sources, words, tails, tail_words } = self;
        [went, sources, words, tail_words].into_iter().for_each(Vec::clear);
        bound.clear();
        tails.clear();
    }
}

impl Step {
    /// About its memory.
    pub fn bytes(&self) -> usize {
        let words = |it: &Changes| it.words.len() + it.sources.len() + it.tail_words.len();
        size_of::<Self>()
            + size_of_val(&*self.tables)
            + size_of::<u32>() * self.tables.iter().map(words).sum::<usize>()
    }

    /// Keeps the memory for another step.
    pub fn clear(&mut self) {
        self.declared.clear();
        self.tables.iter_mut().for_each(Changes::clear);
    }
}
