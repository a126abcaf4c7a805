//! How files and the title work in a window.

use std::sync::mpsc::Sender;

use eframe::egui::{Context, DroppedFileHandle, ViewportCommand};

use super::opening::{Arrival, Place, Source};

pub(super) fn pick(context: &Context, place: Place, arrivals: &Sender<Arrival>) {
    if let Some(path) = rfd::FileDialog::new().pick_file() {
        _ = arrivals.send((place, Source::of_path(&path)));
        context.request_repaint();
    }
}

pub(super) fn read_dropped(
    _: &Context,
    files: Vec<(Place, DroppedFileHandle)>,
    arrivals: &Sender<Arrival>,
) {
    files
        .into_iter()
        .for_each(|(place, file)| _ = arrivals.send((place, Source::of_path(file.path()))));
}

pub(super) fn set_title(context: &Context, title: &str) {
    context.send_viewport_cmd(ViewportCommand::Title(title.replace(char::is_control, " ")));
}
