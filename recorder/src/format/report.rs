use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;

use super::error::Error;
use super::metadata::Metadata;

/// What a load has found. `Display` tells what was not loaded as it was saved.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// What the game that saved the file said of it.
    pub metadata: Metadata,
    /// The frames that were read. A window or a budget keeps only the newest of them.
    pub frames: RangeInclusive<u64>,
    /// The types and fields, such as `Hero.mana`, that the file has and the game has not. It also says
    /// if `branches` were not loaded, or not even `the current branch`.
    pub dropped: Vec<String>,
    /// Those that the game has and the file has not. Such a field has its `missing` value. Such a type
    /// has no past: a lone value stays as it is, and no loaded entity has such a component.
    pub filled: Vec<String>,
    /// Why a [recovering](crate::PlaybackController::recover) load stopped early. All that was
    /// played after `frames` is missing.
    pub damage: Option<Error>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "read frames {:?}", self.frames)?;
        for (what, paths) in [("dropped", &self.dropped), ("filled in", &self.filled)] {
            if !paths.is_empty() {
                write!(f, "; {what} {}", paths.join(", "))?;
            }
        }
        match &self.damage {
            Some(Error::CutShort) => {
                f.write_str("; any later ones are missing, as the file is cut short")
            }
            Some(damage) => write!(f, "; any later ones are missing, as {damage}"),
            None => Ok(()),
        }
    }
}
