use alloc::string::String;
use core::fmt;
use core::ops::RangeInclusive;

/// Why a call was refused. A call that returns an error has changed nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// The frame is not in the history.
    OutOfRange {
        /// The frame that was asked for.
        frame: u64,
        /// The frames that the history holds.
        range: RangeInclusive<u64>,
    },
    /// The history does not reach as far back from the playhead as was asked for.
    HistoryTooShort {
        /// The number of frames that was asked for.
        frames: u64,
        /// The number of frames before the playhead.
        available: u64,
    },
    /// The history holds no frame yet.
    NothingRecorded,
    /// A frame was recorded that is earlier than the newest one.
    EarlierFrame {
        /// The frame that was given.
        frame: u64,
        /// The newest frame of the history.
        newest: u64,
    },
    /// The frame counter cannot count any further.
    FrameLimit,
    /// A speed was NaN or infinite.
    InvalidSpeed(f64),
    /// A rate was not a positive, finite number.
    InvalidRate(f64),
    /// A time in seconds was negative, NaN or too large to count in frames.
    InvalidTime(f64),
    /// A window of 0 frames was asked for.
    EmptyWindow,
    /// Memory can only be reserved for a window, and none is set.
    NoWindow,
    /// A reservation is larger than the process can have.
    ReservationTooLarge,
    /// The budget cannot hold even one frame.
    BudgetTooSmall {
        /// The budget, in bytes.
        budget: usize,
        /// The bytes that one frame takes.
        needed: usize,
    },
    /// The call belongs to live play, and time is paused.
    InPlayback,
    /// The call would move time or edit the history during a determinism check, a rollback or a commit.
    Repeating,
    /// The game has changed since the last recorded frame, and the call would lose the change.
    UnrecordedChanges,
    /// A span of frames holds no frame.
    EmptySpan,
    /// The entity is not in the world, or for a call that needs its past, in no recorded frame.
    UnknownEntity,
    /// No bookmark has this name. Its frame may have been discarded.
    UnknownBookmark(String),
    /// The component type, named here, is not tracked.
    NotTracked(&'static str),
    /// The frame is from before the component type was tracked.
    NotRecorded {
        /// The name of the component type.
        component: &'static str,
        /// The frame that was asked for.
        frame: u64,
    },
    /// A clip was played on a different number of entities than it was cut from.
    CastMismatch {
        /// The number of entities in the clip.
        actors: usize,
        /// The number of entities to play it on.
        ghosts: usize,
    },
    /// Something was made immune to time in a recorder that can only restore everything at once.
    ImmunityUnsupported,
    /// A [`Timeline`](crate::Timeline), a view or a plugin refused its state, its set-up or the moment of a
    /// call, for this reason.
    Refused(&'static str),
    /// A panic cut an earlier call short, and the history may be half written. It can only be
    /// [cleared](crate::PlaybackController::clear).
    Interrupted,
    /// The world is not the one that was recorded. Any call that takes a world can return this, if
    /// its ECS tells worlds apart. Bevy does, and hecs does not. A [view](crate::world::View) needs a world of its own.
    WrongWorld,
    /// An adapter says that the component type, named here, is in a
    /// [column](crate::world::Storage::Column), and does not give that column.
    MissingColumn(&'static str),
    /// The game has changed a value that it promised to [mark](crate::world::WorldRecorder::mark_changed),
    /// and has not marked it. Only a debug build looks for this.
    UnmarkedChange {
        /// The name of the component type.
        component: &'static str,
        /// The path to the field. Empty for a whole component.
        field: String,
        /// The entity, as `Debug` prints its handle.
        entity: String,
    },
    /// The game has despawned an entity directly, against its
    /// [promise](crate::world::WorldRecorder::without_direct_despawns). Only a debug build looks for this.
    DirectDespawn {
        /// The entity, as `Debug` prints its handle.
        entity: String,
    },
    /// There is no such branch. It may have been dropped, or have gone with the frame that it forked from.
    UnknownBranch,
    /// The branch that the game is on cannot be dropped.
    CurrentBranch,
    /// No rewind can be [cancelled](crate::PlaybackController::cancel_rewind): there has been none since the
    /// last was, or the future that it left is gone.
    NothingToCancel,
    /// A position in frames was negative, NaN or infinite.
    InvalidPosition(f64),
    /// The entity is in no [recall](crate::world::WorldRecorder::recall).
    NotRecalled,
    /// No recorded type has a field with this path.
    UnknownField(String),
    /// The call needs a method that a [`Timeline`](crate::Timeline) does not implement.
    NotImplemented {
        /// The name of its type.
        timeline: &'static str,
        /// The name of the method.
        method: &'static str,
    },
}

impl Error {
    /// Checks that a recorder has the frames that its controller expects.
    pub(crate) fn check_range(
        held: Option<RangeInclusive<u64>>,
        expected: Option<RangeInclusive<u64>>,
    ) -> Result<(), Self> {
        let reason =
            "the history of a recorder was edited behind its controller; clear the controller";
        if held == expected { Ok(()) } else { Err(Self::Refused(reason)) }
    }

    /// Checks that `frame` is one of the frames that a history holds.
    pub(crate) fn check_frame(frame: u64, range: Option<RangeInclusive<u64>>) -> Result<(), Self> {
        match range {
            None => Err(Self::NothingRecorded),
            Some(range) if range.contains(&frame) => Ok(()),
            Some(range) => Err(Self::OutOfRange { frame, range }),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OutOfRange { frame, range } => {
                write!(f, "frame {frame} is outside the recorded range {range:?}")
            }
            Self::HistoryTooShort { frames, available } => {
                write!(f, "cannot go back {frames} frames: the history holds {available}")
            }
            Self::NothingRecorded => f.write_str("nothing has been recorded yet"),
            Self::EarlierFrame { frame, newest } => write!(
                f,
                "cannot record frame {frame} after frame {newest}; truncate the history first"
            ),
            Self::FrameLimit => f.write_str("the frame counter is at its limit"),
            Self::InvalidSpeed(speed) => write!(f, "a speed must be finite, not {speed}"),
            Self::InvalidRate(rate) => write!(f, "a rate must be positive and finite, not {rate}"),
            Self::InvalidTime(seconds) => {
                write!(f, "{seconds} seconds cannot be counted in frames")
            }
            Self::EmptyWindow => f.write_str("a window must hold at least one frame"),
            Self::NoWindow => f.write_str("set a window before reserving memory for it"),
            Self::ReservationTooLarge => {
                f.write_str("the window and load are too large to reserve memory for")
            }
            Self::BudgetTooSmall { budget, needed } => write!(
                f,
                "the budget of {budget} bytes is too small: one frame takes {needed} bytes"
            ),
            Self::InPlayback => f.write_str("time is paused; resume first"),
            Self::Repeating => f.write_str(
                "the closure of a determinism check, a rollback or a commit may only simulate",
            ),
            Self::UnrecordedChanges => {
                f.write_str("the game has changed since the last recorded frame; update first")
            }
            Self::EmptySpan => f.write_str("the span holds no frame"),
            Self::UnknownEntity => {
                f.write_str("the entity is not in the world, or no recorded frame has it yet")
            }
            Self::UnknownBookmark(name) => write!(f, "there is no bookmark named {name:?}"),
            Self::UnknownField(path) => write!(f, "no recorded type has the field `{path}`"),
            Self::NotTracked(component) => write!(f, "`{component}` is not tracked"),
            Self::NotRecorded { component, frame } => {
                write!(f, "`{component}` was not tracked yet at frame {frame}")
            }
            Self::CastMismatch { actors, ghosts } => {
                write!(f, "a clip of {actors} entities cannot play on {ghosts}")
            }
            Self::ImmunityUnsupported => f.write_str(
                "this recorder restores its whole state at once, so no part of it can be immune",
            ),
            Self::Refused(reason) => f.write_str(reason),
            Self::Interrupted => f.write_str("a panic has interrupted the history; clear it"),
            Self::WrongWorld => {
                f.write_str("the world or the view belongs to another history; to record a new world, clear first")
            }
            Self::UnmarkedChange { component, field, entity } => {
                let dot = if field.is_empty() { "" } else { "." };
                write!(
                    f,
                    "`{component}{dot}{field}` of entity {entity} changed; call `mark_changed`"
                )
            }
            Self::DirectDespawn { entity } => {
                write!(f, "entity {entity} was despawned directly; give it to `despawn_later`")
            }
            Self::UnknownBranch => f.write_str("there is no such branch; it may have been dropped"),
            Self::CurrentBranch => {
                f.write_str("the current branch cannot be dropped; switch to another first")
            }
            Self::NothingToCancel => f.write_str("there is no rewind whose future is still kept"),
            Self::InvalidPosition(position) => write!(f, "no frame is at position {position}"),
            Self::NotRecalled => f.write_str("the entity is not being recalled"),
            Self::NotImplemented { timeline, method } => {
                write!(f, "`{timeline}` does not implement `Timeline::{method}`")
            }
            Self::MissingColumn(component) => write!(
                f,
                "the adapter says that `{component}` is in a column, and so must implement \
                 `read_column`, and `modify_slices` or `modify_column`"
            ),
        }
    }
}

impl core::error::Error for Error {}
