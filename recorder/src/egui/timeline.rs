//! The ruler, with the bookmarks, the events and a lane for each branch.

use alloc::format;
use alloc::string::ToString;
use alloc::sync::Arc;
use alloc::vec::Vec;

use egui::{
    Align2, Mesh, Painter, PointerButton, Pos2, Rect, Response, Sense, Shape, Stroke, Ui,
    WidgetInfo, pos2, vec2,
};

use super::axis::{Axis, Scale, round_up};
use super::paint::{self, Font, Icon, ROW};
use super::shown::{Request, Setting, Shown};
use super::transport::branch_name;
use crate::branch::{Branch, BranchInfo};

/// From the top: where the bookmarks, the events and the lanes start.
const BOOKMARKS: f32 = 17.0;
const EVENTS: f32 = 33.0;
const LANES: f32 = 45.0;
/// The other branches can be picked from the list beside the buttons.
const MOST_LANES: usize = 16;
/// Room at both sides, so that the first and the last frame can be hit.
pub(super) const MARGIN: f32 = 10.0;

#[derive(Default)]
pub(super) struct Timeline {
    /// The branch that a drag stays on.
    dragged: Option<Branch>,
    /// The marks of the events, and what they were drawn for.
    events: Option<(Arc<Mesh>, Setting)>,
}

struct Lane<'a> {
    branch: BranchInfo<'a>,
    y: f32,
    /// The last of its own frames that the current branch has.
    shared: Option<u64>,
}

/// The newest branches and the current one, with their distances from the top.
fn lanes<'a>(shown: &Shown<'a>) -> (Vec<Lane<'a>>, f32) {
    let branches = shown.recording.summary().branches();
    let mut lanes: Vec<_> = branches.map(|branch| Lane { branch, y: 0.0, shared: None }).collect();
    let mut way = Some((shown.clock.branch, shown.last));
    for lane in lanes.iter_mut().rev() {
        if let Some((_, last)) = way.filter(|it| it.0 == lane.branch.id) {
            (lane.shared, way) = (Some(last), lane.branch.fork);
        }
    }
    let oldest = lanes.get(lanes.len().saturating_sub(MOST_LANES)).map(|it| it.branch.id);
    lanes.retain(|it| Some(it.branch.id) >= oldest || it.branch.id == shown.clock.branch);
    let height = (64.0 / lanes.len() as f32).clamp(5.0, 15.0).floor();
    lanes
        .iter_mut()
        .enumerate()
        .for_each(|(index, lane)| lane.y = LANES + (index as f32 + 0.5) * height);
    (lanes, height)
}

impl Timeline {
    /// `fault` is a frame in which two runs part.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        shown: &Shown<'_>,
        axis: &mut Axis,
        fault: Option<u64>,
    ) -> Option<Request> {
        let (mut lanes, lane_height) = lanes(shown);
        let size = vec2(ui.available_width(), LANES + lanes.len() as f32 * lane_height + 5.0);
        let (rect, response) = ui.allocate_exact_size(size, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, shown.clock.frame as f64, "Timeline"));
        lanes.iter_mut().for_each(|lane| lane.y += rect.top());
        axis.steer(ui, &response, axis.scale(rect.x_range().shrink(MARGIN)));
        let (scale, painter) = (axis.scale(rect.x_range().shrink(MARGIN)), &ui.painter_at(rect));

        painter.rect_filled(rect, 5.0, shown.colors.well);
        if let Some(lifetime) = shown.selected.and_then(|it| shown.line.lifetime(it)) {
            let xs = scale.x(*lifetime.start())..=scale.x(*lifetime.end()) + 1.0;
            let band = Rect::from_x_y_ranges(xs, rect.top() + BOOKMARKS..=rect.bottom());
            painter.rect_filled(band, 0.0, shown.colors.past.gamma_multiply(0.06));
        }
        paint_ruler(painter, shown, (scale, rect));
        paint_lanes(painter, shown, scale, (&lanes, lane_height));
        self.paint_events(painter, shown, (scale, rect));
        paint_bookmarks(painter, shown, (scale, rect), &lanes);
        if let Some(frame) = fault {
            painter.vline(scale.x(frame), rect.y_range(), Stroke::new(2.0, shown.colors.bad));
        }
        let (x, top) = (scale.x(shown.clock.frame), rect.top());
        painter.vline(x, rect.y_range(), Stroke::new(1.5, shown.colors.now));
        let head = alloc::vec![pos2(x - 5.0, top), pos2(x + 5.0, top), pos2(x, top + 7.0)];
        painter.add(Shape::convex_polygon(head, shown.colors.now, Stroke::NONE));

        let corner = Rect::from_min_size(rect.right_top() + vec2(-ROW - 2.0, 2.0), vec2(ROW, ROW));
        if axis.is_zoomed()
            && Icon::Whole.button(ui, corner, &shown.colors, true, ["Show all frames", "0"])
        {
            axis.show_all();
        }

        let request = self.scrub(ui, &response, shown, scale, (&lanes, lane_height));
        if let Some(pointer) = response.hover_pos().filter(|_| self.dragged.is_none()) {
            response.on_hover_ui_at_pointer(|ui| {
                describe(ui, shown, aim(shown, scale, pointer - vec2(0.0, top)))
            });
        }
        request
    }

    fn scrub(
        &mut self,
        ui: &Ui,
        response: &Response,
        shown: &Shown<'_>,
        scale: Scale,
        (lanes, height): (&[Lane<'_>], f32),
    ) -> Option<Request> {
        let is_held =
            response.is_pointer_button_down_on() && ui.input(|it| it.pointer.primary_down());
        let is_used = is_held || response.clicked_by(PointerButton::Primary);
        let (dragged, pointer) =
            (self.dragged.take(), response.interact_pointer_pos().filter(|_| is_used)?);
        let is_other = |lane: &&Lane<'_>| {
            (lane.y - pointer.y).abs() <= height / 2.0
                && lane.shared < Some(scale.frame(pointer.x).min(lane.branch.last))
        };
        let branch = dragged
            .or(lanes.iter().find(is_other).map(|it| it.branch.id))
            .unwrap_or(shown.clock.branch);
        self.dragged = Some(branch).filter(|_| is_held);
        // A drag does not stick to the marks that it passes.
        let frame = match response.dragged() && ui.input(|it| it.pointer.is_decidedly_dragging()) {
            true => scale.frame(pointer.x),
            false => aim(shown, scale, pointer - vec2(0.0, response.rect.top())),
        };
        let (first, last) = shown.recording.line_of(branch).ok()?.range()?.into_inner();
        Some(Request::Seek(branch, frame.clamp(first, last)))
    }

    fn paint_events(&mut self, painter: &Painter, shown: &Shown<'_>, (scale, rect): (Scale, Rect)) {
        let key = Setting::of(shown, scale, rect);
        let (mesh, _) = match self.events.take().filter(|it| it.1 == key) {
            Some(kept) => self.events.insert(kept),
            None => {
                let (mut mesh, mut next) = (Mesh::default(), Some(scale.start as u64));
                while let Some(frame) = next.and_then(|it| shown.line.next_with_events(it))
                    && let x = scale.x(frame.number())
                    && x < rect.right()
                {
                    let mark = Rect::from_min_size(
                        pos2(x.round() - 1.0, rect.top() + EVENTS),
                        vec2(2.0, 9.0),
                    );
                    mesh.add_colored_rect(mark, shown.colors.series(frame.first_event_type() + 1));
                    // Those that would be under this mark are passed over.
                    next = frame.number().checked_add(1).map(|it| it.max(scale.frame(x + 3.0)));
                }
                self.events.insert((Arc::new(mesh), key))
            }
        };
        painter.add(mesh.clone());
    }
}

/// The frame under the pointer, whose height is from the top. A bookmark or an event that is near takes its place.
fn aim(shown: &Shown<'_>, scale: Scale, pointer: Pos2) -> u64 {
    let (frame, near) =
        (scale.frame(pointer.x), scale.frame(pointer.x - 5.0)..=scale.frame(pointer.x + 5.0));
    let mark = if (BOOKMARKS..EVENTS).contains(&pointer.y) {
        let bookmarks =
            shown.recording.summary().bookmarks().filter(|it| is_on_line(shown, it.1, it.2));
        bookmarks.map(|it| it.2).min_by_key(|it| it.abs_diff(frame))
    } else if (EVENTS..LANES).contains(&pointer.y) {
        let next = |from| Some(shown.line.next_with_events(from)?.number());
        [next(frame), next(*near.start())].into_iter().flatten().min_by_key(|it| it.abs_diff(frame))
    } else {
        None
    };
    mark.filter(|it| near.contains(it)).unwrap_or(frame)
}

fn is_on_line(shown: &Shown<'_>, branch: Branch, frame: u64) -> bool {
    let own = || Some(shown.recording.line_of(branch).ok()?.frame(frame).ok()?.step());
    branch == shown.clock.branch || own() == shown.step(frame)
}

fn describe(ui: &mut Ui, shown: &Shown<'_>, frame: u64) {
    ui.set_max_width(360.0);
    ui.strong(format!("frame {frame}"));
    let bookmarks = shown
        .recording
        .summary()
        .bookmarks()
        .filter(|it| it.2 == frame && is_on_line(shown, it.1, frame));
    bookmarks
        .take(8)
        .for_each(|(name, ..)| _ = ui.colored_label(shown.colors.changed, paint::brief(name)));
    for (_, name, value) in shown.line.events(frame..=frame).into_iter().flatten().take(8) {
        ui.monospace(paint::brief(format_args!("{name} {value}")));
    }
}

fn paint_ruler(painter: &Painter, shown: &Shown<'_>, (scale, rect): (Scale, Rect)) {
    let gap = round_up((scale.len * 90.0 / f64::from(scale.xs.span())).max(1.0));
    let first = (scale.start / gap).floor();
    for frame in
        (0..=(scale.len / gap) as u32 + 1).map(|tick| ((first + f64::from(tick)) * gap) as u64)
    {
        let x = scale.x(frame).round();
        painter.vline(x, rect.y_range(), Stroke::new(1.0, shown.colors.grid));
        let at = (pos2(x + 5.0, rect.top() + 2.0), Align2::LEFT_TOP);
        if x + 30.0 < rect.right() {
            paint::text(painter, at, frame.to_string(), (Font::Small, shown.colors.weak), 85.0);
        }
    }
}

fn paint_lanes(
    painter: &Painter,
    shown: &Shown<'_>,
    scale: Scale,
    (lanes, height): (&[Lane<'_>], f32),
) {
    let (colors, half) = (&shown.colors, (height * 0.27).round().max(1.5));
    let aside = colors.well.lerp_to_gamma(colors.text, 0.32);
    for Lane { branch, y, shared } in lanes {
        let start = scale.x(branch.fork.map_or(shown.first, |it| it.1));
        let bar = |last| {
            Rect::from_x_y_ranges(start..=scale.x(last).max(start + 2.0), y - half..=y + half)
        };
        if let Some(parent) =
            branch.fork.and_then(|(parent, _)| lanes.iter().find(|it| it.branch.id == parent))
        {
            painter.vline(
                start,
                parent.y..=*y,
                Stroke::new(2.0, if shared.is_some() { colors.past } else { aside }),
            );
        }
        painter.rect_filled(bar(branch.last), half, aside);
        shared.iter().for_each(|&last| _ = painter.rect_filled(bar(last), half, colors.past));
        if lanes.len() > 1 && height >= 10.0 {
            let (end, style) = (scale.x(branch.last), (Font::Small, colors.weak));
            let at = match end + 90.0 < scale.xs.max {
                true => (pos2(end + 6.0, *y), Align2::LEFT_CENTER),
                false => (pos2(start - 6.0, *y), Align2::RIGHT_CENTER),
            };
            if at.0.x > scale.xs.min + 40.0 || at.1 == Align2::LEFT_CENTER {
                paint::text(painter, at, branch_name(branch), style, 160.0);
            }
        }
    }
}

fn paint_bookmarks(
    painter: &Painter,
    shown: &Shown<'_>,
    (scale, rect): (Scale, Rect),
    lanes: &[Lane<'_>],
) {
    let (color, mut own) = (shown.colors.changed, Vec::new());
    let diamond = |at: Pos2| {
        let corners =
            [(0.0, -4.5), (4.0, 0.0), (0.0, 4.5), (-4.0, 0.0)].map(|(x, y)| at + vec2(x, y));
        painter.add(Shape::convex_polygon(corners.into(), color, Stroke::NONE));
    };
    for (name, branch, frame) in shown.recording.summary().bookmarks() {
        match scale.x(frame) {
            x if !rect.x_range().contains(x) => {}
            x if is_on_line(shown, branch, frame) => own.push((x, name)),
            x => lanes
                .iter()
                .filter(|it| it.branch.id == branch)
                .for_each(|it| diamond(pos2(x, it.y))),
        }
    }
    own.sort_by(|a, b| a.0.total_cmp(&b.0));
    own.dedup_by(|next, last| next.0 - last.0 < 3.0);
    for (index, &(x, name)) in own.iter().enumerate() {
        let (at, end) = (
            pos2(x, rect.top() + BOOKMARKS + 7.0),
            own.get(index + 1).map_or(rect.right(), |it| it.0 - 6.0),
        );
        diamond(at);
        if end - x > 40.0 {
            let at = (at + vec2(7.0, 0.0), Align2::LEFT_CENTER);
            paint::text(
                painter,
                at,
                paint::brief(name),
                (Font::Small, color),
                (end - x - 7.0).min(200.0),
            );
        }
    }
}
