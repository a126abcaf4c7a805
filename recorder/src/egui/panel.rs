//! The panel, and what it does to a game or a recording.

use alloc::string::{String, ToString};
use core::fmt;

use egui::{Align, Layout, Rect, Ui, UiBuilder, vec2};

use super::paint::{self, Colors};
use super::player::Player;
use super::shown::{Clock, Request, Shown};
use super::views::{Reports, Tab, Views};
use crate::controller::PlaybackController;
use crate::error::Error;
use crate::findings::DeterminismReport;
use crate::format;
use crate::inspect::{Entity, Recording};
use crate::memory::MemoryReport;
use crate::timeline::Timeline;

/// A memory report goes through all of a history, so it is made no more often than this.
const REPORT_SECONDS: f64 = 0.5;

/// A debugger for a running game or a [`Recording`]. Keep it from frame to frame, and show it in any `Ui`, which it fills.
///
/// | key | |
/// |---|---|
/// | Space; J, K, L | play or pause; play backward, pause, play |
/// | Left, Right; with Shift | step a frame; ten |
/// | Home, End | go to the first frame, or the last |
/// | `[`, `]` | go to the previous or next change of the selected entity, or of the field that was last clicked |
/// | Up, Down | select another entity |
/// | `+`, `-`, `0`; the wheel | zoom the timeline and the plots |
/// | Enter | resume the game |
///
/// Beside a game, it takes keys only while the pointer is over it.
#[derive(Default)]
pub struct Panel {
    /// Those of the recordings that `views` are for.
    identities: Option<(usize, Option<usize>)>,
    views: Views,
    player: Option<Player>,
    reports: Reports,
    reported_at: f64,
    /// Why the game has refused the last request.
    refusal: Option<String>,
    /// The speed that the user has last asked of the game, for as long as that has it.
    held_speed: Option<f64>,
}

impl Panel {
    /// One with nothing selected.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows the history of a game, and moves its playhead as the user asks. `state` is as for
    /// [`update`](PlaybackController::update). Any error is shown in the panel.
    ///
    /// It [inspects](PlaybackController::inspect) the history, which costs time and memory until
    /// [`stop_inspecting`](PlaybackController::stop_inspecting) is called.
    pub fn show<R: Timeline>(
        &mut self,
        ui: &mut Ui,
        playback: &mut PlaybackController<R>,
        state: R::State<'_>,
    ) {
        let speed = playback.is_playback().then(|| playback.speed());
        let clock =
            Clock { branch: playback.branch(), frame: playback.frame(), speed, is_game: true };
        self.report_memory(ui, || playback.memory_report());
        let Some(request) = self.show_game(ui, playback.inspect(), clock) else { return };
        self.note(match request {
            Request::Seek(branch, frame) if branch == clock.branch => {
                playback.seek(state, frame).and_then(|()| playback.set_speed(0))
            }
            Request::Seek(branch, frame) => {
                playback.switch(state, branch, frame).and_then(|()| playback.set_speed(0))
            }
            Request::Play(speed) => playback.play(state, speed),
            Request::Resume => playback.resume(state),
        });
    }

    /// Whether the user has paused the game here, and the game has not resumed or changed the speed since. One that calls
    /// `resume` in each tick in which its rewind key is up must not do so then.
    #[must_use]
    pub const fn is_holding(&self) -> bool {
        self.held_speed.is_some()
    }

    /// Shows a recording, with a playhead of the panel's own. That plays 60 frames in a second.
    pub fn show_recording(&mut self, ui: &mut Ui, recording: &Recording) {
        self.show_alone(ui, recording, None);
    }

    /// Shows a recording, and how each of its frames differs from that of `other`.
    pub fn show_comparison(&mut self, ui: &mut Ui, recording: &Recording, other: &Recording) {
        self.show_alone(ui, recording, Some(other));
    }

    /// Selects an entity. [`Frame::by_handle`](crate::inspect::Frame::by_handle) gives the one that has a handle.
    pub const fn select(&mut self, entity: Entity) {
        self.views.selected = Some(entity);
    }

    /// The entity that is selected. [`Frame::handle_of`](crate::inspect::Frame::handle_of) gives its handle, to mark it in the game.
    #[must_use]
    pub const fn selected(&self) -> Option<Entity> {
        self.views.selected
    }

    /// Adds a plot of the number, or the short vector, at a [path](crate::inspect#paths).
    pub fn plot(&mut self, entity: Entity, path: &str) {
        self.views.plots.set(entity, path, true);
    }

    /// Shows what a [determinism check](PlaybackController::determinism_report) has found.
    pub fn set_determinism(&mut self, report: DeterminismReport) {
        (self.reports.determinism, self.views.tab) = (Some(report), Some(Tab::Determinism));
    }

    pub(super) fn report_memory(&mut self, ui: &Ui, report: impl FnOnce() -> MemoryReport) {
        let now = ui.input(|it| it.time);
        let is_old =
            self.reports.memory.is_none() || (now - self.reported_at).abs() >= REPORT_SECONDS;
        if self.views.tab == Some(Tab::Memory) && is_old {
            (self.reports.memory, self.reported_at) = (Some(report()), now);
        }
    }

    pub(super) fn show_game(
        &mut self,
        ui: &mut Ui,
        recording: Result<&Recording, format::Error>,
        clock: Clock,
    ) -> Option<Request> {
        if let Some(reason) =
            recording.as_ref().err().map(ToString::to_string).as_ref().or(self.refusal.as_ref())
        {
            ui.colored_label(ui.visuals().error_fg_color, reason);
        }
        let recording = recording.ok()?;
        self.follow(recording, None);
        let has_keys = ui.rect_contains_pointer(ui.max_rect());
        let request = self.show_frame(ui, (recording, None), clock, has_keys);
        self.held_speed = match request {
            Some(Request::Seek(..)) => Some(0.0),
            Some(Request::Play(speed)) => Some(speed),
            Some(Request::Resume) => None,
            None => self.held_speed.filter(|_| self.held_speed == clock.speed),
        };
        request
    }

    pub(super) fn note(&mut self, outcome: Result<(), Error>) {
        self.refusal = outcome.err().map(|error| error.to_string());
    }

    fn show_alone(&mut self, ui: &mut Ui, recording: &Recording, other: Option<&Recording>) {
        self.follow(recording, other);
        self.reports.memory = None;
        let mut player = self.player.take().unwrap_or_else(|| Player::new(recording));
        let clock = player.advance(recording, ui.input(|it| it.stable_dt.min(0.1)));
        let request = self.show_frame(ui, (recording, other), clock, true);
        request.into_iter().for_each(|request| player.obey(recording, request));
        self.player = Some(player);
    }

    /// Entities and steps mean nothing in another recording.
    fn follow(&mut self, recording: &Recording, other: Option<&Recording>) {
        let identities = (recording.identity(), other.map(Recording::identity));
        match self.identities.replace(identities) {
            Some((old, _)) if old != identities.0 => {
                (self.views, self.player) = (Views::after(&self.views), None);
                self.reports.determinism = None;
            }
            Some((_, old)) if old != identities.1 => self.views.compare_anew(),
            _ => {}
        }
    }

    fn show_frame(
        &mut self,
        ui: &mut Ui,
        (recording, other): (&Recording, Option<&Recording>),
        mut clock: Clock,
        has_keys: bool,
    ) -> Option<Request> {
        let colors = Colors::of(ui.visuals());
        let line = recording.line_of(clock.branch).unwrap_or(recording.line());
        let Some((first, last)) = line.range().map(|it| it.into_inner()) else {
            paint::hint(ui, &colors, "Nothing is recorded yet.");
            return None;
        };
        clock.frame = clock.frame.clamp(first, last);
        let (frame, selected) = (line.frame(clock.frame).ok()?, self.views.selected);
        if clock.speed != Some(0.0) {
            ui.ctx().request_repaint();
        }
        let shown = Shown { recording, other, clock, line, first, last, frame, selected, colors };
        let has_keys = has_keys && !ui.ctx().egui_wants_keyboard_input();
        // A window that sizes itself to its contents offers very little, and a scroll area without end.
        let size = ui.available_size().clamp(vec2(240.0, 200.0), vec2(8192.0, 4096.0));
        let builder = UiBuilder::new().max_rect(Rect::from_min_size(ui.cursor().min, size));
        let builder = builder.layout(Layout::top_down(Align::Min)).id_salt("recorder");
        ui.scope_builder(builder, |ui| self.views.show(ui, &shown, &self.reports, has_keys)).inner
    }
}

impl fmt::Debug for Panel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Panel").field("selected", &self.views.selected).finish_non_exhaustive()
    }
}
