//! The buttons and keys that move time.

use alloc::format;
use alloc::string::String;

use egui::{Align2, Button, ComboBox, DragValue, Key, Modifiers, Rect, RichText, Sense, Ui, vec2};

use super::axis::Axis;
use super::paint::{self, Font, Icon};
use super::shown::{Request, Shown};
use crate::branch::BranchInfo;

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 16.0];

pub(super) struct Transport {
    /// How fast it plays, in either direction.
    speed: f64,
}

impl Default for Transport {
    fn default() -> Self {
        Self { speed: 1.0 }
    }
}

pub(super) fn branch_name(branch: &BranchInfo<'_>) -> String {
    branch.name.map_or_else(|| format!("branch {}", branch.id), paint::brief)
}

impl Transport {
    fn play(&self, direction: f64) -> Option<Request> {
        Some(Request::Play(direction * self.speed))
    }

    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>) -> Option<Request> {
        let (clock, mut request) = (shown.clock, None);
        let is = |test: fn(f64) -> bool| clock.speed.is_some_and(test);
        let buttons = [
            (Icon::First, ["First frame", "Home"], false, shown.seek(shown.first)),
            (
                Icon::Previous,
                ["Step back", "Left"],
                false,
                shown.seek(clock.frame.saturating_sub(1)),
            ),
            (Icon::Backward, ["Play backward", "J"], is(|it| it < 0.0), self.play(-1.0)),
            (Icon::Pause, ["Pause", "K or Space"], is(|it| it == 0.0), self.play(0.0)),
            (Icon::Forward, ["Play", "L or Space"], is(|it| it > 0.0), self.play(1.0)),
            (
                Icon::Next,
                ["Step forward", "Right"],
                false,
                shown.seek(clock.frame.saturating_add(1)),
            ),
            (Icon::Last, ["Last frame", "End"], false, shown.seek(shown.last)),
        ];
        ui.horizontal_wrapped(|ui| {
            let (_, all) = ui.allocate_space(vec2(26.0 * buttons.len() as f32, 24.0));
            for (index, (icon, name, is_on, wanted)) in buttons.into_iter().enumerate() {
                let rect =
                    Rect::from_min_size(all.min + vec2(26.0 * index as f32, 0.0), vec2(25.0, 24.0));
                if icon.button(ui, rect, &shown.colors, is_on, name) {
                    request = wanted;
                }
            }
            // A combo box goes to the next row only if it says how wide it is.
            request =
                ui.allocate_ui(vec2(60.0, 22.0), |ui| self.show_speed(ui, shown)).inner.or(request);
            request = show_frame(ui, shown).or(request);
            if shown.recording.summary().branches().nth(1).is_some() {
                request = ui
                    .allocate_ui(vec2(130.0, 22.0), |ui| show_branches(ui, shown))
                    .inner
                    .or(request);
            }
            if clock.is_game {
                request = show_resume(ui, shown).or(request);
            }
        });
        request
    }

    fn show_speed(&mut self, ui: &mut Ui, shown: &Shown<'_>) -> Option<Request> {
        let old = self.speed;
        ComboBox::from_id_salt("speed").width(56.0).selected_text(format!("{old}×")).show_ui(
            ui,
            |ui| {
                SPEEDS
                    .into_iter()
                    .for_each(|it| _ = ui.selectable_value(&mut self.speed, it, format!("{it}×")));
            },
        );
        shown
            .clock
            .speed
            .filter(|&it| it != 0.0 && self.speed != old)
            .and_then(|it| self.play(it.signum()))
    }

    pub fn take_keys(&self, ui: &Ui, shown: &Shown<'_>, axis: &mut Axis) -> Option<Request> {
        let (clock, mut request) = (shown.clock, None);
        ui.input_mut(|input| {
            let mut frame = clock.frame;
            // Shift goes first, as a key also matches without it.
            for (modifiers, frames) in [(Modifiers::SHIFT, 10), (Modifiers::NONE, 1)] {
                let mut count = |key| input.count_and_consume_key(modifiers, key) as i64;
                let steps = count(Key::ArrowRight) + count(Key::Period)
                    - count(Key::ArrowLeft)
                    - count(Key::Comma);
                frame = frame.saturating_add_signed(steps * frames);
                request =
                    request.filter(|_| steps == 0).or(shown.seek(frame).filter(|_| steps != 0));
            }
            let mut takes = |key| input.consume_key(Modifiers::NONE, key);
            let toggled = self.play(if clock.speed == Some(0.0) { 1.0 } else { 0.0 });
            let keys = [
                (Key::Space, toggled),
                (Key::J, self.play(-1.0)),
                (Key::K, self.play(0.0)),
                (Key::L, self.play(1.0)),
                (Key::Home, shown.seek(shown.first)),
                (Key::End, shown.seek(shown.last)),
                (Key::Enter, clock.is_game.then_some(Request::Resume)),
            ];
            for (_, wanted) in
                keys.into_iter().filter(|&(key, wanted)| wanted.is_some() && takes(key))
            {
                request = wanted;
            }
            for (key, factor) in
                [(Key::Plus, 2.0), (Key::Equals, 2.0), (Key::Minus, 0.5), (Key::Num0, 0.0)]
            {
                match takes(key) {
                    true if factor == 0.0 => axis.show_all(),
                    true => axis.zoom(factor, clock.frame as f64),
                    false => {}
                }
            }
        });
        request
    }
}

fn show_frame(ui: &mut Ui, shown: &Shown<'_>) -> Option<Request> {
    let mut frame = shown.clock.frame;
    let field =
        DragValue::new(&mut frame).range(shown.first..=shown.last).clamp_existing_to_range(false);
    let field = field.prefix("frame ").suffix(format!(" of {}", shown.last));
    let is_changed = ui.add(field.speed(0.25).update_while_editing(false)).changed();
    shown.seek(frame).filter(|_| is_changed && frame != shown.clock.frame)
}

fn show_branches(ui: &mut Ui, shown: &Shown<'_>) -> Option<Request> {
    let (summary, mut request) = (shown.recording.summary(), None);
    let current = summary.branches().find(|it| it.id == shown.clock.branch)?;
    ComboBox::from_id_salt("branch")
        .width(130.0)
        .truncate()
        .selected_text(branch_name(&current))
        .show_ui(ui, |ui| {
            for branch in summary.branches() {
                if ui.selectable_label(branch.id == current.id, branch_name(&branch)).clicked() {
                    request = Some(Request::Seek(branch.id, shown.clock.frame.min(branch.last)));
                }
            }
        });
    request
}

fn show_resume(ui: &mut Ui, shown: &Shown<'_>) -> Option<Request> {
    // The same for both, so that a pause moves nothing under the pointer.
    let size = vec2(80.0, 22.0);
    if shown.clock.speed.is_some() {
        let button =
            ui.add_sized(size, Button::new(RichText::new("Resume").color(shown.colors.now)));
        return button
            .on_hover_text("Play on from this frame  (Enter)")
            .clicked()
            .then_some(Request::Resume);
    }
    let (rect, _) = ui.allocate_exact_size(size, Sense::hover());
    ui.painter().circle_filled(rect.left_center() + vec2(8.0, 0.0), 4.0, shown.colors.now);
    let at = (rect.left_center() + vec2(17.0, 0.0), Align2::LEFT_CENTER);
    paint::text(ui.painter(), at, "recording", (Font::Body, shown.colors.now), 70.0);
    None
}
