//! The colours, and the few widgets that the parts share. Rows are painted, which spares egui
//! a widget for each word.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::ops::Range;

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align2, Color32, FontId, Id, Painter, Pos2, Rect, Response, RichText, ScrollArea, Sense, Shape,
    Stroke, Ui, Visuals, WidgetInfo, WidgetType, pos2, vec2,
};

pub(super) const ROW: f32 = 20.0;

#[derive(Clone, Copy)]
pub(super) struct Colors {
    pub text: Color32,
    pub strong: Color32,
    pub weak: Color32,
    /// Behind what is drawn, and the lines on that.
    pub well: Color32,
    pub grid: Color32,
    pub past: Color32,
    pub now: Color32,
    pub changed: Color32,
    pub bad: Color32,
    pub good: Color32,
    series: [Color32; 4],
}

impl Colors {
    pub fn of(visuals: &Visuals) -> Self {
        let [past, now, changed, bad, good, violet] = match visuals.dark_mode {
            true => [0x62b6ff, 0xf08a4b, 0xffd24a, 0xff5c7a, 0x7df0a8, 0xc5a8ff],
            false => [0x1c6fd0, 0xd9600f, 0x9a6700, 0xd12a4e, 0x16884a, 0x7a4fd6],
        }
        .map(|rgb: u32| Color32::from_rgb((rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8));
        let (text, well) = (visuals.text_color(), visuals.extreme_bg_color);
        let (weak, grid) = (well.lerp_to_gamma(text, 0.72), well.lerp_to_gamma(text, 0.16));
        let (strong, series) = (visuals.strong_text_color(), [past, good, violet, changed]);
        Self { text, strong, weak, well, grid, past, now, changed, bad, good, series }
    }

    pub const fn series(&self, index: usize) -> Color32 {
        self.series[index % self.series.len()]
    }
}

#[derive(Clone, Copy)]
pub(super) enum Font {
    Body,
    Small,
    Code,
}

/// One line, cut to `width`. Returns where it is.
pub(super) fn text(
    painter: &Painter,
    (at, align): (Pos2, Align2),
    text: impl Into<String>,
    (font, color): (Font, Color32),
    width: f32,
) -> Rect {
    let font = match font {
        Font::Body => FontId::proportional(13.0),
        Font::Small => FontId::proportional(11.0),
        Font::Code => FontId::monospace(11.5),
    };
    // One colour for all, so that a line which only changes its own is not laid out again.
    let mut job = LayoutJob::simple_singleline(text.into(), font, Color32::PLACEHOLDER);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0).floor());
    let galley = painter.layout_job(job);
    let rect = align.anchor_size(at, galley.size());
    painter.galley(rect.min, galley, color);
    rect
}

/// Text in the middle of a row's height, from `x` up to `end`. Returns where it ends.
pub(super) fn cell(
    ui: &Ui,
    row: Rect,
    Range { start, end }: Range<f32>,
    words: impl Into<String>,
    style: (Font, Color32),
) -> f32 {
    if end - start < 12.0 {
        return start;
    }
    text(
        ui.painter(),
        (pos2(start, row.center().y), Align2::LEFT_CENTER),
        words,
        style,
        end - start,
    )
    .right()
}

/// Adds a large mesh. egui joins all shapes that have one clip rectangle, and would copy the mesh again to
/// make room for the next.
pub(super) fn large_mesh(painter: &Painter, mesh: impl Into<Shape>) {
    painter.with_clip_rect(painter.clip_rect().shrink(0.01)).add(mesh);
}

/// The start of what may be very long.
pub(super) fn brief(value: impl fmt::Display) -> String {
    struct Limited(String);
    impl Write for Limited {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            self.0.extend(part.chars().take(200));
            if self.0.len() < 160 { Ok(()) } else { Err(fmt::Error) }
        }
    }
    let mut limited = Limited(String::new());
    if write!(limited, "{value}").is_err() {
        limited.0.push('…');
    }
    limited.0
}

pub(super) fn bytes(count: u64) -> String {
    match count as f64 {
        count if count < 1e3 => format!("{count} B"),
        count if count < 1e6 => format!("{:.1} kB", count / 1e3),
        count => format!("{:.1} MB", count / 1e6),
    }
}

/// What a part says in place of its contents.
pub(super) fn hint(ui: &mut Ui, colors: &Colors, words: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(words).color(colors.weak));
}

/// Calls `show` for those of `count` rows that can be seen. With `reveal`, it scrolls to that row.
pub(super) fn rows(
    ui: &mut Ui,
    salt: &str,
    (count, reveal): (usize, Option<usize>),
    mut show: impl FnMut(&mut Ui, usize, Rect),
) {
    ScrollArea::vertical().id_salt(salt).auto_shrink(false).min_scrolled_height(0.0).show_viewport(
        ui,
        |ui, seen| {
            ui.set_height(count as f32 * ROW);
            let (corner, size) = (ui.max_rect().min, vec2(ui.max_rect().width(), ROW));
            let rect =
                |index: usize| Rect::from_min_size(corner + vec2(0.0, index as f32 * ROW), size);
            reveal.into_iter().for_each(|index| ui.scroll_to_rect(rect(index), None));
            let visible =
                (seen.top() / ROW) as usize..count.min((seen.bottom() / ROW).ceil() as usize);
            visible.for_each(|index| show(ui, index, rect(index)));
        },
    );
}

/// Makes a row one that can be picked, and paints its ground.
pub(super) fn pick(
    ui: &Ui,
    (row, id): (Rect, Id),
    colors: &Colors,
    is_picked: bool,
    label: impl Fn() -> String,
) -> Response {
    let response = ui.interact(row, id, Sense::CLICK);
    response.widget_info(|| {
        WidgetInfo::selected(WidgetType::SelectableLabel, true, is_picked, label())
    });
    if is_picked || response.contains_pointer() {
        let ground = if is_picked {
            colors.past.gamma_multiply(0.22)
        } else {
            colors.text.gamma_multiply(0.08)
        };
        ui.painter().rect_filled(row, 3.0, ground);
    }
    response
}

/// Shows some words while the pointer rests on a widget.
pub(super) fn tip(response: &Response, words: impl FnOnce() -> String) {
    if response.hovered() {
        response.clone().on_hover_ui(|ui| _ = ui.label(words()));
    }
}

#[derive(Clone, Copy)]
pub(super) enum Icon {
    First,
    Previous,
    Backward,
    Pause,
    Forward,
    Next,
    Last,
    Plot,
    Place,
    Close,
    Whole,
    Open,
    Shut,
}

impl Icon {
    /// Drawn, so that it needs no font.
    pub fn paint(self, painter: &Painter, rect: Rect, color: Color32) {
        let place = |(x, y): (f32, f32)| rect.center() + vec2(x, y) * rect.height() / 22.0;
        let points = |all: &[(f32, f32)]| all.iter().copied().map(place).collect::<Vec<_>>();
        let fill = |all: &[(f32, f32)]| {
            _ = painter.add(Shape::convex_polygon(points(all), color, Stroke::NONE))
        };
        let line = |all: &[(f32, f32)]| _ = painter.line(points(all), Stroke::new(1.5, color));
        let arrow = |back: f32, tip: f32| {
            let up = if tip > back { -5.0 } else { 5.0 };
            fill(&[(back, up), (tip, 0.0), (back, -up)]);
        };
        let bar = |x: f32, width: f32| {
            painter.rect_filled(
                Rect::from_two_pos(place((x, -5.0)), place((x + width, 5.0))),
                0.0,
                color,
            );
        };
        let side =
            if matches!(self, Self::First | Self::Previous | Self::Backward) { -1.0 } else { 1.0 };
        match self {
            Self::First | Self::Last => {
                arrow(-5.0 * side, 3.0 * side);
                bar(3.0 * side, 2.0 * side);
            }
            Self::Previous | Self::Next => {
                line(&[(-2.0 * side, -4.5), (2.5 * side, 0.0), (-2.0 * side, 4.5)])
            }
            Self::Backward | Self::Forward => arrow(-4.0 * side, 5.0 * side),
            Self::Pause => [-4.0, 1.0].into_iter().for_each(|x| bar(x, 3.0)),
            Self::Plot => line(&[(-6.0, 4.0), (-2.0, -3.0), (2.0, 2.0), (6.0, -5.0)]),
            Self::Place => {
                painter.circle_stroke(rect.center(), rect.height() / 4.2, Stroke::new(1.2, color));
                painter.circle_filled(rect.center(), 1.8, color);
            }
            Self::Close => [-4.0, 4.0].into_iter().for_each(|y| line(&[(-4.0, y), (4.0, -y)])),
            Self::Whole => [-1.0, 1.0]
                .into_iter()
                .for_each(|side| line(&[(3.0 * side, -4.0), (7.0 * side, 0.0), (3.0 * side, 4.0)])),
            Self::Open => fill(&[(-4.0, -2.0), (4.0, -2.0), (0.0, 3.0)]),
            Self::Shut => fill(&[(-2.0, -4.0), (3.0, 0.0), (-2.0, 4.0)]),
        }
    }

    /// A button at `rect`. Tells whether it is clicked.
    pub fn button(
        self,
        ui: &Ui,
        rect: Rect,
        colors: &Colors,
        is_on: bool,
        [name, key]: [&str; 2],
    ) -> bool {
        let response = ui.interact(rect, ui.id().with((name, rect.top() as i32)), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, true, is_on, name));
        if is_on || response.hovered() {
            let ground = if is_on {
                colors.past.gamma_multiply(0.25)
            } else {
                colors.text.gamma_multiply(0.15)
            };
            ui.painter().rect_filled(rect, 4.0, ground);
        }
        self.paint(ui.painter(), rect, if is_on { colors.past } else { colors.text });
        tip(&response, || if key.is_empty() { name.into() } else { format!("{name}  ({key})") });
        response.clicked()
    }
}
