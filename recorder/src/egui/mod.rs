//! A time-travel debugger as an egui [`Panel`]: a timeline, entities and their values, plots and a map.
//!
//! ```
//! use recorder::egui::Panel;
//! use recorder::{PlaybackController, Recorder};
//!
//! let (mut playback, mut height) = (PlaybackController::new(Recorder::new()), 10.0_f32);
//! let mut panel = Panel::new();
//! # let context = egui::Context::default();
//! for _ in 0..3 {
//!     if !playback.is_playback() {
//!         height -= 0.1;
//!     }
//!     playback.update(&mut height)?;
//!     # let mut output = context.run_ui(Default::default(), |ui| {
//!     egui::Window::new("History").show(ui.ctx(), |ui| panel.show(ui, &mut playback, &mut height));
//!     # });
//!     # output.textures_delta.clear();
//! }
//! assert_eq!(playback.range(), Some(0..=2));
//! # Ok::<(), recorder::Error>(())
//! ```

mod axis;
#[cfg(feature = "bevy-020")]
mod bevy;
mod changes;
mod curve;
mod entities;
mod entity_list;
mod map;
mod paint;
mod panel;
mod player;
mod plots;
mod reports;
mod shown;
mod timeline;
mod transport;
mod values;
mod views;

pub use panel::Panel;
