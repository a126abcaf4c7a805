//! The window: the library's panel under a bar that opens files.

pub(crate) mod opening;
mod style;
#[cfg(target_arch = "wasm32")]
pub(crate) mod web;

#[cfg(not(target_arch = "wasm32"))]
mod desktop;

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};

use eframe::egui::{self, Align, Context, Layout, ProgressBar, RichText, Theme, Ui};
use recorder::egui::Panel;
use recorder::inspect::Recording;

#[cfg(not(target_arch = "wasm32"))]
use desktop as platform;
pub use opening::Source;
use opening::{Arrival, Loading, Opened, Place};
pub use style::set_style;
#[cfg(target_arch = "wasm32")]
use web as platform;

/// The viewer's window or page.
pub struct Viewer {
    panel: Panel,
    /// The one that is shown, and the one that it is compared with.
    files: [Option<Opened>; 2],
    loading: Option<Loading>,
    waiting: VecDeque<Arrival>,
    /// A browser gives the bytes of a file only later.
    arrivals: (Sender<Arrival>, Receiver<Arrival>),
    /// Why the last file was not opened.
    failure: Option<String>,
    title: String,
}

impl Viewer {
    /// One that opens a file and compares it with a second. With none, it opens the sample.
    pub fn new(sources: impl IntoIterator<Item = Source>) -> Self {
        let mut waiting: VecDeque<_> =
            [Place::Shown, Place::Other].into_iter().zip(sources).collect();
        waiting.extend(waiting.is_empty().then(|| (Place::Shown, Source::sample())));
        let (panel, files, loading, failure, title) = Default::default();
        Self { panel, files, loading, waiting, arrivals: mpsc::channel(), failure, title }
    }

    /// Does one frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let dropped = ui.input_mut(|it| std::mem::take(&mut it.raw.dropped_files));
        platform::read_dropped(
            ui.ctx(),
            [Place::Shown, Place::Other].into_iter().zip(dropped).collect(),
            &self.arrivals.0,
        );
        self.load(ui.ctx());
        egui::Panel::top("bar").frame(style::bar(ui)).show_separator_line(false).show(ui, |ui| {
            ui.horizontal(|ui| self.show_bar(ui));
            self.show_notices(ui);
        });
        egui::CentralPanel::default().show(ui, |ui| match &self.files {
            _ if ui.input(|it| !it.raw.hovered_files.is_empty()) => invite(ui),
            [Some(shown), Some(other)] => {
                self.panel.show_comparison(ui, &shown.recording, &other.recording)
            }
            [Some(shown), None] => self.panel.show_recording(ui, &shown.recording),
            [None, _] if self.loading.is_none() => invite(ui),
            [None, _] => {}
        });
        let title = self.title();
        if title != self.title {
            platform::set_title(ui.ctx(), &title);
            self.title = title;
        }
    }

    fn load(&mut self, context: &Context) {
        self.waiting.extend(self.arrivals.1.try_iter());
        if self.loading.is_none() {
            self.loading =
                self.waiting.pop_front().map(|(place, source)| Loading::start(place, source));
        }
        let Some(loading) = &mut self.loading else { return };
        context.request_repaint();
        let is_done = !loading.read_for_a_moment();
        let Some(loading) = self.loading.take_if(|_| is_done) else { return };
        self.failure = None;
        match (loading.place, loading.finish()) {
            (Place::Other, Ok(opened)) if self.files[0].is_some() => self.files[1] = Some(opened),
            (_, Ok(opened)) => {
                self.panel = panel_for(&opened.recording, opened.is_sample);
                self.files = [Some(opened), None];
            }
            (_, Err(reason)) => {
                // What came with it would be compared with an older file.
                self.waiting.clear();
                self.failure = Some(reason);
            }
        }
    }

    fn title(&self) -> String {
        let subject = match (&self.loading, &self.failure, &self.files) {
            (Some(loading), ..) => format!("Opening {}", loading.name),
            (_, Some(failure), _) => failure.clone(),
            (_, _, [Some(shown), Some(other)]) => format!("{} against {}", shown.name, other.name),
            (_, _, [Some(shown), None]) => shown.name.clone(),
            (_, _, [None, _]) => "No file".into(),
        };
        format!("{subject} - recorder viewer")
    }

    fn show_bar(&mut self, ui: &mut Ui) {
        let is_asked = ui.input_mut(|it| it.consume_key(egui::Modifiers::COMMAND, egui::Key::O));
        if ui.button("Open…").on_hover_text("Or drop a file here  (Ctrl+O)").clicked() || is_asked
        {
            platform::pick(ui.ctx(), Place::Shown, &self.arrivals.0);
        }
        match &mut self.files {
            [_, other @ Some(_)] => _ = other.take_if(|_| ui.button("Stop comparing").clicked()),
            [Some(_), None] if ui.button("Compare…").clicked() => {
                platform::pick(ui.ctx(), Place::Other, &self.arrivals.0)
            }
            _ => {}
        }
        if !self.files[0].as_ref().is_some_and(|it| it.is_sample) && ui.button("Sample").clicked() {
            self.waiting.push_back((Place::Shown, Source::sample()));
            ui.ctx().request_repaint();
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            let (name, theme) = if ui.visuals().dark_mode {
                ("Light", Theme::Light)
            } else {
                ("Dark", Theme::Dark)
            };
            if ui.button(name).clicked() {
                ui.ctx().set_theme(theme);
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                for (opened, word) in self.files.iter().flatten().zip(["", "against "]) {
                    let name = RichText::new(format!("{word}{}", opened.name)).strong();
                    ui.add(egui::Label::new(name).truncate()).on_hover_ui(|ui| opened.describe(ui));
                }
                if self.files[1].is_none() && self.files[0].as_ref().is_some_and(|it| it.is_sample)
                {
                    ui.add(
                        egui::Label::new(RichText::new("Drop a file of your own here.").weak())
                            .truncate(),
                    );
                }
            });
        });
    }

    fn show_notices(&mut self, ui: &mut Ui) {
        if let Some(loading) = &self.loading {
            let (share, words) = (loading.share(), format!("Opening {}", loading.name));
            let bar = |ui: &mut Ui| {
                (ui.button("Cancel").clicked(), ui.add(ProgressBar::new(share).text(words))).0
            };
            if ui.horizontal(bar).inner {
                (self.loading, self.waiting) = Default::default();
            }
        }
        if let Some(failure) = &self.failure {
            let row = |ui: &mut Ui| {
                (
                    ui.button("Dismiss").clicked(),
                    ui.colored_label(ui.visuals().error_fg_color, failure),
                )
                    .0
            };
            if ui.horizontal_wrapped(row).inner {
                self.failure = None;
            }
        }
        for Opened { name, recording, .. } in self.files.iter().flatten() {
            if let Some((damage, range)) =
                recording.summary().damage().zip(recording.summary().range())
            {
                let words = format!("{name}: {damage}. It is sound up to frame {}.", range.end());
                ui.colored_label(ui.visuals().warn_fg_color, words);
            }
        }
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}

fn invite(ui: &mut Ui) {
    ui.centered_and_justified(|ui| ui.heading("Drop a file to open it, or two to compare them"));
}

/// A panel that has something selected, so that it shows what it can do.
fn panel_for(recording: &Recording, is_sample: bool) -> Panel {
    let (mut panel, line) = (Panel::new(), recording.line());
    let named = |name| line.by_name(name).filter(|_| is_sample);
    if let Some((bee, hive)) = named("bee 3").zip(named("hive")) {
        panel.plot(hive, "Hive.honey");
        panel.plot(bee, "Position");
    }
    named("bee 3").or(line.entities().next()).into_iter().for_each(|entity| panel.select(entity));
    panel
}
