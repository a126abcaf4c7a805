//! Text. All glyphs are made at the start, in a few sizes: macroquad keeps each size that it has ever drawn,
//! and making room for a new one deletes a texture that the frame still needs.

use std::cell::RefCell;

use macroquad::miniquad::window::dpi_scale;
use macroquad::prelude::*;

use super::canvas::{SCREEN, scale};

/// In the pixels of the display. A line takes the next larger, and is scaled down.
const SIZES: [f32; 7] = [12.0, 16.0, 20.0, 26.0, 34.0, 46.0, 64.0];
/// The height of the font for each unit of a line's size.
const EM: f32 = 0.8;

thread_local! {
    /// With the density of the display that it is for.
    static FONT: RefCell<Option<(Font, f32)>> = const { RefCell::new(None) };
}

/// The size that macroquad takes for one of [`SIZES`].
fn logical(pixels: f32) -> u16 {
    (pixels / dpi_scale()).ceil() as u16
}

/// Called before anything is drawn in a frame.
pub fn prepare() -> Result<(), macroquad::Error> {
    if FONT.with_borrow(|font| font.as_ref().is_none_or(|(_, density)| *density != dpi_scale())) {
        let font = load_ttf_font_from_bytes(epaint_default_fonts::UBUNTU_LIGHT)?;
        let all: String = (' '..='~').collect();
        SIZES
            .into_iter()
            .for_each(|pixels| _ = measure_text(&all, Some(&font), logical(pixels), 1.0));
        FONT.set(Some((font, dpi_scale())));
    }
    Ok(())
}

fn with_font<T>(line: &str, size: f32, work: impl FnOnce(&str, TextParams<'_>) -> T) -> T {
    let wanted = size * EM * scale() * dpi_scale();
    let font_size =
        logical(SIZES.into_iter().find(|&it| it >= wanted - 0.5).unwrap_or(SIZES[SIZES.len() - 1]));
    let line = line.replace(|it: char| !(' '..='~').contains(&it), "?");
    FONT.with_borrow(|font| {
        let (font, font_scale) = (font.as_ref().map(|it| &it.0), size * EM / f32::from(font_size));
        work(&line, TextParams { font, font_size, font_scale, ..TextParams::default() })
    })
}

pub fn text_width(line: &str, size: f32) -> f32 {
    with_font(line, size, |line, it| measure_text(line, it.font, it.font_size, it.font_scale).width)
}

/// Returns the x at which the text ends.
pub fn text(line: &str, x: f32, baseline: f32, size: f32, color: Color) -> f32 {
    with_font(line, size, |line, params| {
        let params = TextParams { color, ..params };
        // The font is thin. A second strike makes it bold.
        draw_text_ex(line, x.round() + size / 40.0, baseline, params.clone());
        x + draw_text_ex(line, x.round(), baseline, params).width
    })
}

pub fn centered_text(line: &str, baseline: f32, size: f32, color: Color) {
    text(line, (SCREEN.x - text_width(line, size)) / 2.0, baseline, size, color);
}
