//! The frames that the timeline and the plots span, and how the user zooms them.

use egui::{PointerButton, Rangef, Response, Ui, Vec2};

/// Fewer frames than this are never all that is shown.
const LEAST_FRAMES: f64 = 8.0;

#[derive(Default)]
pub(super) struct Axis {
    /// The frames of all branches.
    whole: [f64; 2],
    /// The start and the length, unless it shows them all.
    zoom: Option<[f64; 2]>,
    playhead: u64,
}

/// An axis, laid along some width.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Scale {
    pub start: f64,
    pub len: f64,
    pub xs: Rangef,
}

impl Scale {
    /// Far outside the width, it is only somewhere outside.
    pub fn x(self, frame: u64) -> f32 {
        self.xs.min
            + ((frame as f64 - self.start) / self.len).clamp(-1.0, 2.0) as f32 * self.xs.span()
    }

    pub fn position(self, x: f32) -> f64 {
        self.start + f64::from((x - self.xs.min) / self.xs.span()) * self.len
    }

    /// The nearest frame.
    pub fn frame(self, x: f32) -> u64 {
        self.position(x).round() as u64
    }
}

impl Axis {
    /// Keeps the playhead in sight when that moves.
    pub fn follow(&mut self, [first, last]: [u64; 2], playhead: u64) {
        self.whole = [first as f64, ((last - first) as f64).max(LEAST_FRAMES)];
        let has_moved = core::mem::replace(&mut self.playhead, playhead) != playhead;
        if let Some([start, len]) = self.zoom {
            let playhead = playhead as f64;
            self.set(if has_moved { start.max(playhead - len).min(playhead) } else { start }, len);
        }
    }

    pub fn scale(&self, xs: Rangef) -> Scale {
        let [start, len] = self.zoom.unwrap_or(self.whole);
        Scale { start, len, xs: Rangef::new(xs.min, xs.max.max(xs.min + 1.0)) }
    }

    pub const fn is_zoomed(&self) -> bool {
        self.zoom.is_some()
    }

    pub const fn show_all(&mut self) {
        self.zoom = None;
    }

    fn set(&mut self, start: f64, len: f64) {
        let [first, all] = self.whole;
        self.zoom = (len < all).then(|| [start.min(first + all - len).max(first), len]);
    }

    /// `fixed` stays where it is.
    pub fn zoom(&mut self, factor: f64, fixed: f64) {
        let [start, len] = self.zoom.unwrap_or(self.whole);
        let new = (len / factor).max(LEAST_FRAMES);
        self.set(fixed - (fixed - start) * new / len, new);
    }

    /// The wheel or a pinch zooms. A drag with another button than the first pans, and so does scrolling sideways.
    pub fn steer(&mut self, ui: &Ui, response: &Response, scale: Scale) {
        let mut pan =
            if response.dragged_by(PointerButton::Primary) { 0.0 } else { response.drag_delta().x };
        if let Some(pointer) = response.hover_pos() {
            let (factor, scroll) = take_wheel(ui);
            pan += scroll.x;
            self.zoom(factor.into(), scale.position(pointer.x));
        }
        if let Some([start, len]) = self.zoom {
            self.set(start - f64::from(pan / scale.xs.span()) * len, len);
        }
    }
}

/// By how much the wheel and a pinch zoom, and the scrolling, which nothing else then gets.
pub(super) fn take_wheel(ui: &Ui) -> (f32, Vec2) {
    ui.input_mut(|input| {
        let scroll = core::mem::take(&mut input.smooth_scroll_delta);
        (input.zoom_delta() * (scroll.y / 150.0).exp(), scroll)
    })
}

/// The next of 1, 2, 5, 10, 20 and so on, or of their tenths.
pub(super) fn round_up(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= least).unwrap_or(10.0) * power
}
