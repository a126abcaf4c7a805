//! The entities from above, by a field that is a position.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::RangeInclusive;

use egui::epaint::Vertex;
use egui::{
    Align2, Color32, ComboBox, Mesh, Painter, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2,
    WidgetInfo, WidgetType, pos2, vec2,
};

use super::axis::{round_up, take_wheel};
use super::entity_list::{EntityList, GROUP};
use super::paint::{self, Font};
use super::shown::Shown;
use crate::inspect::{Cursor, Entity, Point, Probe, Spot, Value, join, point};

/// The frames of the selected entity's trail, and of any other.
const TRAILS: [u64; 2] = [240, 30];
/// More trails than this would hide one another.
const MOST_TRAILS: usize = 40;
/// Up to this many are drawn as discs, and more as specks.
const MOST_DISCS: usize = 200;

#[derive(Default)]
pub(super) struct Map {
    path: Option<String>,
    /// The fields that look like positions.
    choices: Vec<String>,
    /// How many types were in use when it last looked for those.
    looked: usize,
    list: EntityList<Spot>,
    /// Whether the second coordinate on the screen is z. `None` until it is guessed.
    shows_z: Option<bool>,
    is_flipped: bool,
    /// All that it has had to show. Unless the user moves the view, that only grows.
    bounds: Option<Rect>,
    is_moved: bool,
    spare: Cursor,
    /// Only kept for its memory.
    dots: Vec<Dot>,
}

struct Dot {
    entity: Entity,
    point: Point,
    has_moved: bool,
}

fn add_choices(choices: &mut Vec<String>, path: String, value: &Value, depth: usize) {
    if point(value).is_some() {
        choices.push(path);
    } else if depth < 3 && choices.len() < 100 {
        value
            .fields()
            .iter()
            .for_each(|(name, part)| add_choices(choices, join(&path, name), part, depth + 1));
    }
}

fn looks_like_position(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or(path).to_lowercase();
    name == "at" || ["pos", "translation", "location", "place"].iter().any(|it| name.contains(it))
}

impl Map {
    pub fn set_path(&mut self, path: String) {
        *self = Self {
            path: Some(path),
            choices: core::mem::take(&mut self.choices),
            looked: self.looked,
            ..Self::default()
        };
    }

    /// Returns the entity that the user picks.
    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>) -> Option<Entity> {
        if self.looked != shown.frame.used_type_count() {
            self.find_choices(shown);
        }
        ui.horizontal(|ui| self.show_controls(ui, shown));
        let Some(path) = self.path.clone() else {
            paint::hint(
                ui,
                &shown.colors,
                "No field has two or three numbers, as a position does.",
            );
            return None;
        };
        let probe = &Probe::new(shown.frame, &path);
        self.find_dots(shown, probe);
        let (rect, response) = ui.allocate_exact_size(
            ui.available_size().max(Vec2::splat(20.0)),
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| {
            WidgetInfo::labeled(
                WidgetType::Image,
                true,
                format!("Map of {} entities", self.dots.len()),
            )
        });
        let painter = &ui.painter_at(rect);
        painter.rect_filled(rect, 5.0, shown.colors.well);
        let own = shown
            .selected
            .and_then(|it| Some((it, self.list.get(it)?)))
            .map(|it| probe.trail(it, last_frames(shown, TRAILS[0]), &mut self.spare))
            .unwrap_or_default();
        let (bounds, scale) = self.steer(ui, &response, &own)?;
        let (flat, middle, center) = (self.flat(), rect.center(), bounds.center());
        let place = move |point| middle + (flat(point) - center) * scale;
        paint_grid(painter, shown, rect, (center, scale));
        self.paint_trails(painter, shown, (probe, &own), &place);
        self.paint_dots(painter, shown, &place);

        let pointer = response.hover_pos()?;
        let distance = |dot: &&Dot| place(dot.point).distance_sq(pointer) as u32;
        let near = self.dots.iter().min_by_key(distance).filter(|it| distance(it) < 144)?;
        label(painter, shown, near.entity, place(near.point), shown.colors.strong);
        response.clicked().then_some(near.entity)
    }

    fn find_choices(&mut self, shown: &Shown<'_>) {
        self.choices.clear();
        for (name, value) in shown.frame.samples() {
            add_choices(&mut self.choices, name.into(), &value, 0);
        }
        self.looked = shown.frame.used_type_count();
        let guess = self.choices.iter().find(|it| looks_like_position(it)).or(self.choices.first());
        self.path = self.path.take().or(guess.cloned());
    }

    fn show_controls(&mut self, ui: &mut Ui, shown: &Shown<'_>) {
        let (mut picked, width) = (None, (ui.available_width() - 150.0).clamp(60.0, 240.0));
        let choice = ComboBox::from_id_salt("position").width(width).truncate();
        let menu = choice
            .selected_text(paint::brief(self.path.as_deref().unwrap_or("Position")))
            .show_ui(ui, |ui| {
                let mut is_clicked = |it: &&String| {
                    ui.selectable_label(self.path.as_ref() == Some(it), paint::brief(it)).clicked()
                };
                picked = self.choices.iter().filter(|it| is_clicked(it)).last().cloned();
            });
        if menu.response.clicked() {
            self.find_choices(shown);
        }
        picked.into_iter().for_each(|path| self.set_path(path));
        let mut shows_z = self.shows_z == Some(true);
        let is_turned = ui
            .toggle_value(&mut shows_z, "x, z")
            .on_hover_text("For a game in which y is the height")
            .changed();
        let is_flipped =
            ui.toggle_value(&mut self.is_flipped, "Flip").on_hover_text("Upside down").changed();
        self.shows_z = if is_turned { Some(shows_z) } else { self.shows_z };
        if is_turned || is_flipped || (self.is_moved && ui.button("Fit").clicked()) {
            (self.bounds, self.is_moved) = (None, false);
        }
    }

    fn find_dots(&mut self, shown: &Shown<'_>, probe: &Probe<'_>) {
        self.list.follow(shown, |entity| probe.fits(entity));
        let (frame, recent) =
            (shown.clock.frame, shown.step(*last_frames(shown, TRAILS[1]).start()));
        self.dots.clear();
        for group in self.list.groups_near(frame) {
            let stale =
                group.iter_mut().filter(|it| it.is_near(frame) && !probe.is_current(&it.own));
            let mut spots = Vec::with_capacity(GROUP);
            spots.extend(stale.map(|it| (it.entity, &mut it.own)));
            probe.refresh(&mut spots, &mut self.spare);
            for entry in group.iter_mut().filter(|it| it.is_near(frame)) {
                match entry.own.point {
                    Some(point) => self.dots.push(Dot {
                        entity: entry.entity,
                        point,
                        has_moved: Some(entry.own.since()) > recent,
                    }),
                    None => _ = entry.learn_lifetime(shown),
                }
            }
        }
        if self.shows_z.is_none() && !self.dots.is_empty() {
            let spread = |axis: usize| {
                let coordinates = self.dots.iter().map(|it| it.point[axis]);
                coordinates.clone().fold(f32::MIN, f32::max) - coordinates.fold(f32::MAX, f32::min)
            };
            self.shows_z = Some(spread(2) > spread(1));
        }
    }

    /// What gives a point in the directions of the screen. y points up, and z down.
    fn flat(&self) -> impl Fn(Point) -> Pos2 + use<> {
        let down = if self.is_flipped { -1.0 } else { 1.0 };
        let [of_y, of_z] = if self.shows_z == Some(true) { [0.0, down] } else { [-down, 0.0] };
        move |[x, y, z]| pos2(x, y * of_y + z * of_z)
    }

    /// What is to be seen, and the points on the screen for each unit.
    fn steer(&mut self, ui: &Ui, response: &Response, trail: &[Point]) -> Option<(Rect, f32)> {
        if !self.is_moved {
            let (mut bounds, flat) = (self.bounds.unwrap_or(Rect::NOTHING), self.flat());
            self.dots.iter().map(|dot| &dot.point).chain(trail).for_each(|&point| {
                // Asking is much quicker than extending.
                if !bounds.contains(flat(point)) {
                    bounds.extend_with(flat(point));
                }
            });
            self.bounds = Some(bounds).filter(Rect::is_finite);
        }
        let (bounds, room) =
            (self.bounds?, (response.rect.size() - Vec2::splat(40.0)).max(Vec2::splat(1.0)));
        let size = if bounds.size() == Vec2::ZERO { Vec2::splat(1.0) } else { bounds.size() };
        let scale = (room / size).min_elem().clamp(1e-30, 1e30);
        let factor = if response.hovered() { take_wheel(ui).0 } else { 1.0 };
        if factor != 1.0 || response.drag_delta() != Vec2::ZERO {
            let pointer = response.hover_pos().map_or(Vec2::ZERO, |it| it - response.rect.center());
            let center =
                bounds.center() + (pointer * (1.0 - 1.0 / factor) - response.drag_delta()) / scale;
            (self.bounds, self.is_moved) =
                (Some(Rect::from_center_size(center, size / factor)), true);
        }
        Some((bounds, scale))
    }

    fn paint_trails(
        &self,
        painter: &Painter,
        shown: &Shown<'_>,
        (probe, own): (&Probe<'_>, &[Point]),
        place: &impl Fn(Point) -> Pos2,
    ) {
        let paint = |trail: &[Point], stroke: Stroke| {
            let mut points: Vec<_> = trail
                .iter()
                .map(|&it| place(it).clamp(Pos2::new(-1e6, -1e6), Pos2::new(1e6, 1e6)))
                .collect();
            points.dedup_by(|next, last| last.distance_sq(*next) < 4.0);
            painter.line(points, stroke);
        };
        let moving =
            self.dots.iter().filter(|it| it.has_moved && Some(it.entity) != shown.selected);
        let seen = moving.filter(|it| painter.clip_rect().contains(place(it.point)));
        // Trails for only some of a crowd would mislead.
        if seen.clone().nth(MOST_TRAILS).is_none() {
            let stroke = Stroke::new(1.2, shown.colors.past.gamma_multiply(0.4));
            let spare = &mut Cursor::default();
            for spot in seen.filter_map(|dot| Some((dot.entity, self.list.get(dot.entity)?))) {
                paint(&probe.trail(spot, last_frames(shown, TRAILS[1]), spare), stroke);
            }
        }
        paint(own, Stroke::new(1.8, shown.colors.now.gamma_multiply(0.8)));
    }

    fn paint_dots(&self, painter: &Painter, shown: &Shown<'_>, place: &impl Fn(Point) -> Pos2) {
        let (colors, seen) = (&shown.colors, painter.clip_rect());
        let shades = [colors.well.lerp_to_gamma(colors.text, 0.5), colors.past];
        let dots = self.dots.iter().map(|dot| (place(dot.point), usize::from(dot.has_moved)));
        let dots = dots.filter(|dot| seen.contains(dot.0));
        if self.dots.len() <= MOST_DISCS {
            dots.for_each(|(at, kind)| _ = painter.circle_filled(at, 3.5, shades[kind]));
        } else {
            // At this size a triangle looks like any other shape, and it is the cheapest.
            let corners = [1.6, 2.2]
                .map(|size| [vec2(-1.0, 0.6), vec2(0.0, -1.1), vec2(1.0, 0.6)].map(|it| it * size));
            let mut specks = Vec::with_capacity(self.dots.len());
            specks.extend(dots.map(|(at, kind)| {
                let corner =
                    |index: usize| Vertex::untextured(at + corners[kind][index], shades[kind]);
                [corner(0), corner(1), corner(2)]
            }));
            let vertices = specks.into_flattened();
            let indices = (0..vertices.len() as u32).collect();
            paint::large_mesh(painter, Mesh { vertices, indices, ..Mesh::default() });
        }
        let selected = shown
            .selected
            .and_then(|entity| self.dots.binary_search_by_key(&entity, |it| it.entity).ok());
        if let Some(dot) =
            selected.map(|it| &self.dots[it]).filter(|it| seen.contains(place(it.point)))
        {
            painter.circle(place(dot.point), 5.0, colors.now, Stroke::new(2.0, colors.well));
            label(painter, shown, dot.entity, place(dot.point), colors.now);
        }
    }
}

fn last_frames(shown: &Shown<'_>, count: u64) -> RangeInclusive<u64> {
    shown.clock.frame.saturating_sub(count).max(shown.first)..=shown.clock.frame
}

fn label(painter: &Painter, shown: &Shown<'_>, entity: Entity, at: Pos2, color: Color32) {
    let side = if at.x > painter.clip_rect().right() - 120.0 {
        (-8.0, Align2::RIGHT_BOTTOM)
    } else {
        (8.0, Align2::LEFT_BOTTOM)
    };
    paint::text(
        painter,
        (at + vec2(side.0, -4.0), side.1),
        shown.label(entity),
        (Font::Small, color),
        160.0,
    );
}

fn paint_grid(painter: &Painter, shown: &Shown<'_>, rect: Rect, (center, scale): (Pos2, f32)) {
    let gap = round_up(50.0 / f64::from(scale)) as f32;
    let stroke = Stroke::new(1.0, shown.colors.grid.gamma_multiply(0.6));
    for axis in 0..2 {
        let start = rect.min[axis]
            + (rect.size()[axis] / 2.0 - center[axis] * scale).rem_euclid(gap * scale);
        for at in (0..=(rect.size()[axis] / 50.0) as u16)
            .map(|line| (start + f32::from(line) * gap * scale).round())
        {
            match axis {
                _ if at.is_nan() || at >= rect.max[axis] => break,
                0 => painter.vline(at, rect.y_range(), stroke),
                _ => painter.hline(rect.x_range(), at, stroke),
            };
        }
    }
    let at = (rect.left_bottom() + vec2(8.0, -5.0), Align2::LEFT_BOTTOM);
    paint::text(painter, at, format!("squares of {gap}"), (Font::Small, shown.colors.weak), 160.0);
}
