//! The panel on the Bevy plugin.

use bevy_ecs::system::Commands;
use egui::Ui;

use super::panel::Panel;
use super::shown::{Clock, Request};
use crate::bevy::Playback;

impl Panel {
    /// As [`show`](Self::show), for the Bevy plugin. Under bevy_egui, call it from a system of
    /// `EguiPrimaryContextPass` that keeps the panel as a `Local`.
    pub fn show_bevy(&mut self, ui: &mut Ui, playback: &mut Playback, commands: &mut Commands) {
        let (branch, speed) = (
            playback.branch().unwrap_or_default(),
            playback.is_playback().then(|| playback.speed()),
        );
        let clock = Clock { branch, frame: playback.frame(), speed, is_game: true };
        self.report_memory(ui, || playback.memory_report());
        let Some(request) = self.show_game(ui, playback.inspect(), clock) else { return };
        self.note(match request {
            Request::Seek(branch, frame) => {
                playback.pause(commands).and_then(|()| match branch == clock.branch {
                    true => playback.seek(commands, frame),
                    false => playback.switch(commands, branch, frame),
                })
            }
            Request::Play(speed) => playback.play(commands, speed),
            Request::Resume => {
                playback.resume(commands);
                Ok(())
            }
        });
    }
}
