//! The panel on the Bevy plugin.

use bevy_ecs::system::Commands;
use egui::Ui;

use super::panel::Panel;
use super::shown::{Clock, Request};
use crate::bevy::Playback;

impl Panel {
    /// As [`show`](Self::show), for the Bevy plugin. With bevy_egui:
    ///
    /// ```ignore
    /// app.add_systems(EguiPrimaryContextPass, debugger);
    ///
    /// fn debugger(mut contexts: EguiContexts, mut panel: Local<Panel>, mut playback: ResMut<Playback>, mut commands: Commands) -> Result {
    ///     egui::Window::new("History").show(contexts.ctx_mut()?, |ui| panel.show_bevy(ui, &mut playback, &mut commands));
    ///     Ok(())
    /// }
    /// ```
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
