//! What the commands share: opening a file, naming a branch, and how they end.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use recorder::inspect::{Line, Recording, Summary};

use super::safe;
use crate::window::opening::explain;

pub(super) enum Failure {
    Said(String),
    /// Whoever reads the output has had enough.
    ClosedPipe,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Said(format!("cannot write the output: {error}")),
        }
    }
}

impl From<recorder::Error> for Failure {
    fn from(error: recorder::Error) -> Self {
        Self::Said(error.to_string())
    }
}

/// What a command has found. That holds even if its output is cut off.
#[derive(Default)]
pub(super) struct Outcome {
    pub differs: bool,
    pub is_damaged: bool,
}

impl Outcome {
    pub fn code(&self) -> u8 {
        if self.differs { 1 } else { 3 * u8::from(self.is_damaged) }
    }

    pub fn read_summary(&mut self, path: &Path) -> Result<Summary, Failure> {
        read(path, Summary::read).inspect(|summary| self.note_damage(path, summary))
    }

    pub fn read(&mut self, path: &Path) -> Result<Recording, Failure> {
        read(path, Recording::read).inspect(|recording| self.note_damage(path, recording.summary()))
    }

    fn note_damage(&mut self, path: &Path, summary: &Summary) {
        if let Some((damage, range)) = summary.damage().zip(summary.range()) {
            warn(&format!("{}: {damage}; it is sound up to frame {}", path.display(), range.end()));
            self.is_damaged = true;
        }
    }
}

pub(super) fn warn(message: &str) {
    // There is nowhere else to say that this has failed.
    _ = writeln!(io::stderr(), "viewer: {}", safe::for_terminal(message));
}

fn read<T>(
    path: &Path,
    read: fn(Box<dyn Read>) -> Result<T, recorder::file::Error>,
) -> Result<T, Failure> {
    let file: io::Result<Box<dyn Read>> = match path.to_str() {
        Some("-") => Ok(Box::new(io::stdin().lock())),
        _ => File::open(path).map(|file| Box::new(BufReader::new(file)) as _),
    };
    let done = file.map_err(Into::into).and_then(read);
    done.map_err(|error| Failure::Said(format!("{}: {}", path.display(), explain(&error))))
}

/// The branch with this number or name, or else the current one.
pub(super) fn line<'a>(
    recording: &'a Recording,
    branch: Option<&str>,
) -> Result<Line<'a>, Failure> {
    let Some(wanted) = branch else { return Ok(recording.line()) };
    let branches = || recording.summary().branches();
    let numbered = branches().find(|it| it.id.to_string() == wanted);
    let named: Vec<_> = branches().filter(|it| it.name == Some(wanted)).collect();
    match (numbered, &named[..]) {
        (Some(branch), _) | (None, &[branch]) => Ok(recording.line_of(branch.id)?),
        (None, []) => {
            Err(Failure::Said(format!("there is no branch {wanted:?}; `info` lists them")))
        }
        (None, _) => Err(Failure::Said(format!(
            "several branches are named {wanted:?}; give the number of one"
        ))),
    }
}
