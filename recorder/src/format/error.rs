use alloc::string::String;
use core::fmt;
use std::io;

/// Why a file was not saved or loaded. A load that fails has changed nothing.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The file is not one of this library's.
    NotOurs,
    /// The file is from a later version of the library.
    #[non_exhaustive]
    NewerFormat {
        /// The number of its format.
        format: u32,
    },
    /// The file ends too early, as after a crash. It can be
    /// [recovered](crate::PlaybackController::recover).
    CutShort,
    /// The file has been altered, and this is how that shows.
    Corrupt(&'static str),
    /// The file has another game's name, or none of this game's types.
    #[non_exhaustive]
    OtherGame {
        /// The name that it has, which may be empty.
        name: String,
    },
    /// The file is a clip where a history was expected, or the reverse.
    #[non_exhaustive]
    WrongContent {
        /// Whether it is a clip.
        is_clip: bool,
    },
    /// A file or a value is beyond this limit of the format.
    TooLarge(&'static str),
    /// A type has changed since the file was saved, in a way that nothing bridges.
    #[non_exhaustive]
    Incompatible {
        /// The name of the type.
        type_name: String,
        /// The path to the field. Empty for the whole type.
        field: String,
        /// What differs, and the fix.
        reason: String,
    },
    /// A type or a timeline cannot be saved.
    #[non_exhaustive]
    Unsaveable {
        /// Its name.
        type_name: String,
        /// The path to the field. Empty for the whole type.
        field: String,
        /// Why not, and the fix.
        reason: String,
    },
    /// A [`Stream`](crate::file::Stream) was left unwritten for so long that it gave up.
    FellBehind,
    /// The controller has refused the call.
    Playback(crate::error::Error),
    /// Reading or writing has failed.
    Io(io::Error),
}

pub(crate) type Result<T = ()> = core::result::Result<T, Error>;

impl Error {
    pub(crate) fn unsaveable(type_name: &str, reason: impl Into<String>) -> Self {
        Self::Unsaveable {
            type_name: type_name.into(),
            field: String::new(),
            reason: reason.into(),
        }
    }

    pub(crate) fn incompatible(reason: impl Into<String>) -> Self {
        Self::Incompatible { type_name: String::new(), field: String::new(), reason: reason.into() }
    }

    /// The same error, as seen from the value that has the part `name`.
    pub(crate) fn within(mut self, name: &str) -> Self {
        if let Self::Incompatible { field, .. } | Self::Unsaveable { field, .. } = &mut self {
            *field = join(name, field);
        }
        self
    }

    pub(crate) fn of_type(mut self, name: &str) -> Self {
        if let Self::Incompatible { type_name, .. } | Self::Unsaveable { type_name, .. } = &mut self
        {
            *type_name = name.into();
        }
        self
    }
}

/// Two parts of a path, either of which may be empty.
pub(crate) fn join(outer: &str, inner: &str) -> String {
    [outer, if outer.is_empty() || inner.is_empty() { "" } else { "." }, inner].concat()
}

/// Refuses a file that breaks a rule of the format.
pub(crate) const fn ensure(holds: bool, otherwise: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::Corrupt(otherwise)) }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotOurs => f.write_str("this is not a saved history or clip"),
            Self::NewerFormat { format } => {
                write!(f, "the file has format {format}, and needs a later version of the game")
            }
            Self::CutShort => f.write_str("the file is cut short"),
            Self::Corrupt(sign) => write!(f, "the file is corrupt: {sign}"),
            Self::OtherGame { name } if name.is_empty() => {
                f.write_str("the file is from another game: none of its types is tracked")
            }
            Self::OtherGame { name } => write!(f, "the file is from another game, {name:?}"),
            Self::WrongContent { is_clip: true } => {
                f.write_str("the file is a clip, not a history")
            }
            Self::WrongContent { .. } => f.write_str("the file is a history, not a clip"),
            Self::TooLarge(limit) => write!(f, "this is more than a file may have: {limit}"),
            Self::Incompatible { type_name, field, reason } => {
                write!(f, "cannot load `{}`: {reason}", join(type_name, field))
            }
            Self::Unsaveable { type_name, field, reason } => {
                write!(f, "cannot save `{}`: {reason}", join(type_name, field))
            }
            Self::FellBehind => {
                f.write_str("nothing writes the stream; call `write` in each frame, or `run`")
            }
            Self::Playback(error) => error.fmt(f),
            Self::Io(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        if let Self::Io(error) = self { error.source() } else { None }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<crate::error::Error> for Error {
    fn from(error: crate::error::Error) -> Self {
        Self::Playback(error)
    }
}
