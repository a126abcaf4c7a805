//! What every part of the panel is given, and what it can ask for.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use egui::{Color32, Rect};

use super::axis::Scale;
use super::paint::Colors;
use crate::branch::Branch;
use crate::inspect::{Entity, Frame, Line, Recording, StepId};

/// Where time is, and what it does.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub branch: Branch,
    pub frame: u64,
    /// `None` while a game records.
    pub speed: Option<f64>,
    /// Whether there is a game, which can resume.
    pub is_game: bool,
}

/// What the user wants of time. The last in a frame of the panel counts.
#[derive(Clone, Copy)]
pub(super) enum Request {
    /// It also pauses.
    Seek(Branch, u64),
    Play(f64),
    Resume,
}

#[derive(Clone, Copy)]
pub(super) struct Shown<'a> {
    pub recording: &'a Recording,
    /// The one that it is compared with.
    pub other: Option<&'a Recording>,
    pub clock: Clock,
    pub line: Line<'a>,
    pub first: u64,
    pub last: u64,
    pub frame: Frame<'a>,
    pub selected: Option<Entity>,
    pub colors: Colors,
}

/// What the parts have been asked for in this frame of the panel.
#[derive(Default)]
pub(super) struct Wishes {
    pub time: Option<Request>,
    pub entity: Option<Entity>,
    /// A field of the selected entity to plot, or to plot no longer.
    pub plot: Option<String>,
    pub map: Option<String>,
}

impl<'a> Shown<'a> {
    pub fn frame_before(&self) -> Option<Frame<'a>> {
        self.line.frame(self.clock.frame.checked_sub(1)?).ok()
    }

    pub fn seek(&self, frame: u64) -> Option<Request> {
        Some(Request::Seek(self.clock.branch, frame.clamp(self.first, self.last)))
    }

    /// The step of a frame, if the line has that.
    pub fn step(&self, frame: u64) -> Option<StepId> {
        self.line.frame(frame).ok().map(Frame::step)
    }

    /// An entity in a few words.
    pub fn label(&self, entity: Entity) -> String {
        match self.recording.name(entity).or(self.frame.scope_of(entity)) {
            Some(name) => format!("{name} {entity}"),
            None => format!("{entity}"),
        }
    }
}

/// All that a drawing of the line along the timeline depends on. The playhead is no part of that.
#[derive(PartialEq)]
pub(super) struct Setting(Scale, Rect, u64, Option<StepId>, Color32);

impl Setting {
    pub fn of(shown: &Shown<'_>, scale: Scale, rect: Rect) -> Self {
        Self(scale, rect, shown.first, shown.step(shown.last), shown.colors.past)
    }
}

/// Some frames of the line that a cache was made from. They tell how much of it holds after a resume or a switch.
#[derive(Default)]
pub(super) struct Marks(Vec<(u64, StepId)>);

impl Marks {
    /// Whether the line ends as it did.
    pub fn is_current(&self, shown: &Shown<'_>) -> bool {
        self.0
            .first()
            .is_some_and(|&(frame, step)| frame == shown.last && shown.step(frame) == Some(step))
    }

    /// Moves on to the line that is shown. Returns a frame up to which that is the old one, its step, and whether that was the last.
    pub fn follow(&mut self, shown: &Shown<'_>) -> Option<(u64, StepId, bool)> {
        let position = self.0.iter().position(|&(frame, step)| shown.step(frame) == Some(step));
        let common = position.map(|it| (self.0[it].0, self.0[it].1, it == 0));
        let frames = [0, 1 << 4, 1 << 8, 1 << 12, 1 << 16]
            .into_iter()
            .filter_map(|it| shown.last.checked_sub(it));
        self.0.clear();
        self.0.extend(frames.filter_map(|frame| Some((frame, shown.step(frame)?))));
        common
    }
}
