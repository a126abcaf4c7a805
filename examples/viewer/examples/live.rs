//! The panel on a running game: the meadow of the viewer's sample. The lines that end in `// debugger` are all that it takes.

use std::time::Duration;

use eframe::egui::{self, Ui};
use recorder::FixedTimestep;
use recorder::egui::Panel;
use viewer::sample::Meadow;

struct Game {
    meadow: Meadow,
    timestep: FixedTimestep,
    panel: Panel, // debugger
}

impl eframe::App for Game {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let elapsed = Duration::from_secs_f32(ui.input(|it| it.stable_dt));
        let ticked = (0..self.timestep.advance(elapsed)).try_for_each(|_| self.meadow.tick());
        egui::CentralPanel::default().show(ui, |ui| {
            ticked.err().into_iter().for_each(|error| _ = ui.label(error.to_string()));
            let Meadow { playback, world, dice, .. } = &mut self.meadow;
            self.panel.show(ui, playback, (world, dice)); // debugger
        });
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let game =
        Game { meadow: Meadow::new()?, timestep: FixedTimestep::new(60)?, panel: Panel::new() };
    Ok(eframe::run_native("Meadow", Default::default(), Box::new(|_| Ok(Box::new(game))))?)
}
