//! Plots of numeric fields, along the frames of the timeline.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;

use egui::epaint::{PathShape, Tessellator};
use egui::{
    Align2, Mesh, Pos2, Rangef, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

use super::axis::{Axis, Scale};
use super::curve::{self, Curve, Extremes};
use super::paint::{self, Font, Icon, ROW};
use super::shown::{Request, Setting, Shown};
use super::timeline::MARGIN;
use crate::inspect::{Entity, Value, join};

pub(super) const HEIGHT: f32 = 76.0;
/// A line may be this far above or below a value. egui copies its triangles in every frame, so they are to be few.
const SLACK: f32 = 0.3;

#[derive(Default)]
pub(super) struct Plots {
    all: Vec<Plot>,
}

struct Plot {
    entity: Entity,
    path: String,
    /// Empty until a frame has had the field.
    curves: Vec<Curve>,
    drawing: Option<Drawing>,
}

struct Drawing {
    mesh: Arc<Mesh>,
    extremes: Extremes,
    /// What it was made for.
    key: Setting,
}

/// The paths within a value that one plot shows: itself if it is a number, or the numbers of a short vector.
pub(super) fn numbers(value: &Value) -> Vec<String> {
    match value {
        _ if value.as_f64().is_some() => alloc::vec![String::new()],
        Value::Struct(fields) if fields.len() == 1 => {
            numbers(&fields[0].1).iter().map(|it| join(&fields[0].0, it)).collect()
        }
        _ if value.part_count() > 4 || value.parts().any(|(_, it)| it.as_f64().is_none()) => {
            Vec::new()
        }
        _ => value.parts().map(|(name, _)| name.into()).collect(),
    }
}

impl Plots {
    pub const fn len(&self) -> usize {
        self.all.len()
    }

    pub fn has(&self, entity: Entity, path: &str) -> bool {
        self.all.iter().any(|it| it.entity == entity && it.path == path)
    }

    pub fn set(&mut self, entity: Entity, path: &str, is_plotted: bool) {
        match is_plotted {
            true if self.has(entity, path) => {}
            true => {
                self.all.push(Plot { entity, path: path.into(), curves: Vec::new(), drawing: None })
            }
            false => self.all.retain(|it| it.entity != entity || it.path != path),
        }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        shown: &Shown<'_>,
        axis: &mut Axis,
        height: f32,
    ) -> Option<Request> {
        let mut request = None;
        self.all.retain_mut(|plot| {
            let size = vec2(ui.available_width(), height);
            let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
            response
                .widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, plot.describe(shown)));
            if !ui.is_rect_visible(rect) {
                return true;
            }
            let scale = axis.scale(rect.x_range().shrink(MARGIN));
            plot.paint(ui, shown, (scale, rect));
            axis.steer(ui, &response, scale);
            let is_held = response.clicked() || ui.input(|it| it.pointer.primary_down());
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| is_held) {
                request = shown.seek(scale.frame(pointer.x));
            }
            let corner = Rect::from_min_size(
                pos2(rect.right() - ROW - 2.0, rect.top() + 2.0),
                vec2(ROW, ROW),
            );
            !(response.contains_pointer()
                && Icon::Close.button(ui, corner, &shown.colors, false, ["Remove this plot", ""]))
        });
        request
    }
}

fn number(value: f64) -> String {
    match value.abs() {
        size if size != 0.0 && !(1e-3..1e9).contains(&size) => format!("{value:.2e}"),
        _ => format!("{}", (value * 1e3).round() / 1e3 + 0.0),
    }
}

/// Of some points from left to right, those that a line needs to pass within [`SLACK`] of all.
fn corners(points: &[Pos2]) -> Vec<Pos2> {
    let Some(&(mut corner)) = points.first() else { return Vec::new() };
    // The slopes of the lines from `corner` that are near all points since.
    let (mut corners, mut slopes) = (alloc::vec![corner], Rangef::EVERYTHING);
    for (&last, &point) in points.iter().zip(&points[1..]) {
        let slope = |corner: Pos2, shift| (point.y + shift - corner.y) / (point.x - corner.x);
        if !slopes.contains(slope(corner, 0.0)) {
            (corner, slopes) = (last, Rangef::EVERYTHING);
            corners.push(corner);
        }
        slopes = slopes.intersection(Rangef::new(slope(corner, -SLACK), slope(corner, SLACK)));
    }
    corners.extend(points[1..].last());
    corners
}

impl Plot {
    fn describe(&self, shown: &Shown<'_>) -> String {
        let [least, most] = self.drawing.as_ref().map_or(curve::NONE, |it| it.extremes);
        let span = if least <= most {
            format!("{} to {}", number(least), number(most))
        } else {
            shown
                .frame
                .get(self.entity, &self.path)
                .err()
                .map_or("no number".into(), |it| it.to_string())
        };
        format!("{}  {}:  {span}", shown.label(self.entity), paint::brief(&self.path))
    }

    fn paint(&mut self, ui: &Ui, shown: &Shown<'_>, (scale, rect): (Scale, Rect)) {
        let (colors, painter) = (&shown.colors, &ui.painter_at(rect));
        let key = Setting::of(shown, scale, rect);
        if self.drawing.as_ref().is_none_or(|it| it.key != key || self.curves.is_empty()) {
            self.follow(shown);
            let (mesh, extremes) =
                self.draw(ui, shown, scale, Rangef::new(rect.top() + 21.0, rect.bottom() - 6.0));
            self.drawing = Some(Drawing { mesh: Arc::new(mesh), extremes, key });
        }
        painter.rect_filled(rect, 5.0, colors.well);
        self.drawing.iter().for_each(|it| paint::large_mesh(painter, it.mesh.clone()));
        painter.vline(scale.x(shown.clock.frame), rect.y_range(), Stroke::new(1.5, colors.now));

        let at = |x: f32| (pos2(x, rect.top() + 11.0), Align2::LEFT_CENTER);
        let title = (self.describe(shown), (Font::Small, colors.weak));
        let mut x =
            paint::text(painter, at(rect.left() + MARGIN), title.0, title.1, rect.width() * 0.5)
                .right()
                + 14.0;
        for (index, curve) in self.curves.iter().enumerate() {
            let value = curve.before(curve.index(shown.clock.frame)).map_or("-".into(), number);
            let name = curve.path[self.path.len()..].rsplit('.').next().unwrap_or_default();
            let words = if name.is_empty() { value } else { format!("{name} {value}") };
            x = (paint::text(
                painter,
                at(x),
                words,
                (Font::Code, colors.series(index)),
                rect.right() - ROW - x,
            )
            .right()
                + 12.0)
                .max(x + 96.0);
        }
    }

    fn follow(&mut self, shown: &Shown<'_>) {
        if self.curves.is_empty() {
            let born =
                shown.line.lifetime(self.entity).and_then(|it| shown.line.frame(*it.start()).ok());
            let value = [Some(shown.frame), born]
                .into_iter()
                .find_map(|it| it?.get(self.entity, &self.path).ok()?);
            let parts = value.iter().flat_map(numbers);
            let path = |part: String| {
                if part.is_empty() { self.path.clone() } else { join(&self.path, &part) }
            };
            self.curves = parts.map(path).map(Curve::new).collect();
        }
        self.curves.iter_mut().for_each(|curve| curve.follow(shown, self.entity));
    }

    /// A line through the last value of each column of pixels. A column whose values differ is a bar over them all, so that no spike is lost.
    fn draw(&self, ui: &Ui, shown: &Shown<'_>, scale: Scale, ys: Rangef) -> (Mesh, Extremes) {
        let (left, right) =
            (scale.x(shown.first).max(scale.xs.min), scale.x(shown.last).min(scale.xs.max));
        let frame_at = |x: f32| match x < right {
            true => (scale.position(x) as u64).clamp(shown.first, shown.last),
            false => scale.frame(right + 0.5).clamp(shown.first, shown.last),
        };
        let seen = |curve: &Curve| {
            curve.index(frame_at(left)).saturating_sub(1)..curve.index(frame_at(right))
        };
        let extremes =
            self.curves.iter().map(|it| it.extremes(seen(it))).fold(curve::NONE, curve::merge);
        let y = |value: f64| match extremes[1] / 2.0 - extremes[0] / 2.0 {
            0.0 => ys.center(),
            half => ys.max - ((value / 2.0 - extremes[0] / 2.0) / half) as f32 * ys.span(),
        };
        let options = ui.ctx().tessellation_options(|it| *it);
        let mut tessellator = Tessellator::new(ui.pixels_per_point(), options, [1; 2], Vec::new());
        let mut mesh = Mesh::default();
        for (index, curve) in self.curves.iter().enumerate().filter(|_| left <= right) {
            let (color, mut points, mut start) =
                (shown.colors.series(index), Vec::<Pos2>::new(), seen(curve).start);
            let mut finish = |points: &mut Vec<Pos2>, mesh: &mut Mesh| {
                tessellator.tessellate_path(
                    &PathShape::line(corners(points), Stroke::new(1.3, color)),
                    mesh,
                );
                points.clear();
            };
            // Where there are many values to a pixel, wider columns show as much for half the work.
            let width = if seen(curve).len() as f32 > 8.0 * (right - left) { 2.0 } else { 1.0 };
            for x in (0..=((right - left) / width).ceil() as u32)
                .map(|column| left + column as f32 * width)
            {
                let end = curve.index(frame_at(x)).max(start);
                let (held, own) =
                    (curve.before(start), curve.extremes(core::mem::replace(&mut start, end)..end));
                let last = curve.before(end).map(y);
                if own[0] <= own[1]
                    && (y(own[0]) - y(own[1]) > 1.0 || last.is_none() || held.is_none())
                {
                    let ([least, most], half) =
                        (curve::merge(own, [held.unwrap_or(own[0]); 2]), width / 2.0 + 0.1);
                    mesh.add_colored_rect(
                        Rect::from_min_max(
                            pos2(x - half, y(most) - 0.6),
                            pos2(x + half, y(least) + 0.6),
                        ),
                        color,
                    );
                    if let [_, .., end] = points[..] {
                        points.push(pos2(x, end.y));
                        finish(&mut points, &mut mesh);
                    }
                    points.clear();
                }
                match last {
                    Some(y) => points.push(pos2(x, y)),
                    None => finish(&mut points, &mut mesh),
                }
            }
            finish(&mut points, &mut mesh);
        }
        (mesh, extremes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_through_the_corners_is_near_every_point() {
        let mut dice = fastrand::Rng::with_seed(1);
        for (len, stride) in [(0, 1.0), (1, 1.0), (2, 1.0), (500, 0.0), (500, 0.5), (500, 30.0)] {
            let mut y = 0.0;
            let mut walk = |x: u16| {
                y += (dice.f32() - 0.5) * stride;
                pos2(x.into(), y)
            };
            let points: Vec<_> = (0..len).map(&mut walk).collect();
            let corners = corners(&points);
            assert_eq!((corners.first(), corners.last()), (points.first(), points.last()));
            assert!(stride > 0.5 || len < 3 || corners.len() < points.len() / 3);
            for (a, b) in corners.iter().zip(corners.iter().skip(1)) {
                for point in &points[a.x as usize..=b.x as usize] {
                    let y = a.y + (b.y - a.y) * (point.x - a.x) / (b.x - a.x);
                    assert!((point.y - y).abs() <= SLACK + 1e-3, "{point} is far from {y}");
                }
            }
        }
    }
}
