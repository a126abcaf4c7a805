//! The library's panel under bevy_egui. F1 opens and closes it.

use bevy::input::common_conditions::input_toggle_active;
use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiGlobalSettings, EguiPlugin, EguiPrimaryContextPass, egui};
use recorder::bevy::Playback;
use recorder::egui::Panel;

pub fn plugin(app: &mut App) {
    // The game has two cameras, and says which draws the panel.
    app.insert_resource(EguiGlobalSettings { auto_create_primary_context: false, ..default() })
        .add_plugins(EguiPlugin::default())
        .add_systems(EguiPrimaryContextPass, show.run_if(input_toggle_active(false, KeyCode::F1)));
}

fn show(
    mut contexts: EguiContexts,
    mut panel: Local<Panel>,
    mut playback: ResMut<Playback>,
    mut commands: Commands,
) -> Result {
    let window = egui::Window::new("History").default_size([900.0, 380.0]);
    window.show(contexts.ctx_mut()?, |ui| panel.show_bevy(ui, &mut playback, &mut commands));
    Ok(())
}
