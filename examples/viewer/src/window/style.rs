//! The colours of the window.

use eframe::egui::{Color32, Context, CornerRadius, Frame, Margin, Stroke, Theme, Ui, vec2};

/// Gives egui's light and dark themes the viewer's colours.
pub fn set_style(context: &Context) {
    let dark =
        [0x17182e, 0x0d0e1e, 0x2b2d52, 0x3d4072, 0xc3c5e0, 0xf3ecdc, 0x34508f, 0xff5c7a, 0xffd24a];
    let light =
        [0xf4f2ee, 0xffffff, 0xe4e1dc, 0xd3d0cc, 0x3a3850, 0x14132a, 0xc4dcf7, 0xc22445, 0x8a5c00];
    for (theme, colors) in [(Theme::Dark, dark), (Theme::Light, light)] {
        let [ground, well, button, hovered, text, strong, selected, error, warning] = colors
            .map(|rgb: u32| Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8));
        context.style_mut_of(theme, |style| {
            (style.spacing.button_padding, style.spacing.interact_size.y) = (vec2(8.0, 3.0), 22.0);
            style.spacing.item_spacing = vec2(6.0, 5.0);
            let visuals = &mut style.visuals;
            (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
                (ground, ground, well);
            (visuals.error_fg_color, visuals.warn_fg_color) = (error, warning);
            (visuals.selection.bg_fill, visuals.selection.stroke.color) = (selected, strong);
            visuals.window_stroke = Stroke::new(1.0, hovered);
            let widgets = &mut visuals.widgets;
            for (widget, fill, color) in [
                (&mut widgets.noninteractive, ground, text),
                (&mut widgets.inactive, button, text),
                (&mut widgets.hovered, hovered, strong),
                (&mut widgets.active, hovered, strong),
                (&mut widgets.open, hovered, strong),
            ] {
                (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, color);
                (widget.corner_radius, widget.bg_stroke.color) = (CornerRadius::same(4), hovered);
            }
        });
    }
}

pub(crate) fn bar(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().extreme_bg_color).inner_margin(Margin::symmetric(8, 6))
}
