//! The components of the selected entity, as a tree.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use egui::{
    CursorIcon, Key, Modifiers, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType, pos2, vec2,
};
use hashbrown::{HashMap, HashSet};

use super::paint::{self, Font, Icon, ROW};
use super::plots::numbers;
use super::shown::{Request, Shown, Wishes};
use crate::inspect::{Cursor, Entity, Kept, StepId, Value, join, point};

/// Of a long list, this many parts are shown at a time, and as many of the others that have just changed.
const PAGE: usize = 50;

#[derive(Default)]
pub(super) struct Values {
    entity: Option<Entity>,
    /// Each component in this frame, and in the one before if it has been written since.
    components: Vec<(String, [Kept; 2])>,
    /// The paths that the user has opened or shut.
    toggled: HashSet<String>,
    /// How many more pages the user has asked for.
    pages: HashMap<String, usize>,
    /// The path that the keys for changes go by. Empty for the whole entity.
    field: String,
    spare: Cursor,
}

struct Row<'a> {
    depth: usize,
    name: String,
    path: String,
    kind: Kind<'a>,
    is_changed: bool,
}

enum Kind<'a> {
    Leaf(&'a Value),
    /// Whether it is open.
    Parent(&'a Value, bool),
    /// How many parts of the value at the path are left out.
    More(usize),
}

impl Values {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        shown: &Shown<'_>,
        is_plotted: &dyn Fn(&str) -> bool,
        wishes: &mut Wishes,
    ) {
        let Some(entity) = shown.selected else {
            return paint::hint(ui, &shown.colors, "Pick an entity to see its values.");
        };
        let (_, head) = ui.allocate_space(vec2(ui.available_width(), ROW));
        let end = show_jumps(ui, shown, head, (entity, ""), wishes);
        let x = paint::cell(
            ui,
            head,
            head.left() + 4.0..end,
            shown.label(entity),
            (Font::Body, shown.colors.strong),
        );
        if let Some((first, last)) = shown.line.lifetime(entity).map(|it| it.into_inner()) {
            paint::cell(
                ui,
                head,
                x + 8.0..end,
                format!("frames {first} to {last}"),
                (Font::Small, shown.colors.weak),
            );
        }
        if !shown.frame.has(entity) {
            return paint::hint(
                ui,
                &shown.colors,
                "It is not in this frame, or is immune to time.",
            );
        }
        let before = self.read(shown, entity);
        let mut rows = Vec::new();
        for (name, [now, then]) in &self.components {
            let then = before.filter(|&step| step < now.since()).map(|_| then.value.as_ref());
            now.value.iter().for_each(|now| self.add_rows(&mut rows, (0, "", name), now, then));
        }
        let mut clicked = None;
        paint::rows(ui, "values", (rows.len(), None), |ui, index, rect| {
            let row = &rows[index];
            if self.show_row(ui, shown, (row, rect), is_plotted, wishes) {
                clicked = Some((row.path.clone(), matches!(row.kind, Kind::More(_))));
            }
        });
        match clicked {
            Some((path, true)) => *self.pages.entry(path).or_default() += 4,
            Some((path, false)) => {
                if !self.toggled.remove(&path) {
                    self.toggled.insert(path.clone());
                }
                self.field = path;
            }
            None => {}
        }
    }

    /// `[` and `]` go to the changes of the field that was last clicked, if the entity has it.
    pub fn take_keys(&self, ui: &Ui, shown: &Shown<'_>) -> Option<Request> {
        let keys = [Key::OpenBracket, Key::CloseBracket];
        let side = keys
            .into_iter()
            .position(|key| ui.input_mut(|it| it.consume_key(Modifiers::NONE, key)))?;
        let has_field = self.entity == shown.selected;
        jump(shown, (shown.selected?, if has_field { &self.field } else { "" }), side == 1)
    }

    /// Returns the step of the frame before.
    fn read(&mut self, shown: &Shown<'_>, entity: Entity) -> Option<StepId> {
        let types = || shown.frame.types_of(entity);
        if self.entity.replace(entity) != Some(entity) || self.components.len() != types().count() {
            self.components = types().map(|name| (name.into(), Default::default())).collect();
            if !shown.frame.get(entity, &self.field).is_ok_and(|it| it.is_some()) {
                self.field.clear();
            }
        }
        let before = shown.frame_before();
        for (name, [now, then]) in &mut self.components {
            shown.frame.refresh((entity, name), (now, &mut self.spare));
            if let Some(before) = before.filter(|it| it.step() < now.since()) {
                before.refresh((entity, name), (then, &mut self.spare));
            }
        }
        before.map(|it| it.step())
    }

    /// `then` is `None` for what is known to be as it was.
    fn add_rows<'a>(
        &self,
        rows: &mut Vec<Row<'a>>,
        (depth, whole, name): (usize, &str, &str),
        value: &'a Value,
        then: Option<Option<&Value>>,
    ) {
        let (path, count, then) =
            (join(whole, name), value.part_count(), then.filter(|&it| it != Some(value)));
        let starts_open = !value.is_tuple() && depth < 3 && (depth == 0 || point(value).is_none());
        let is_open = count > 0 && starts_open != self.toggled.contains(&path);
        let kind = if count == 0 { Kind::Leaf(value) } else { Kind::Parent(value, is_open) };
        rows.push(Row {
            depth,
            name: paint::brief(name),
            path: path.clone(),
            kind,
            is_changed: then.is_some(),
        });
        if !is_open {
            return;
        }
        let (paged, mut shown) = (PAGE * (1 + self.pages.get(&path).unwrap_or(&0)), 0);
        for index in 0..if then.is_some() { count } else { count.min(paged) } {
            let old = then.map(|it| it.and_then(|it| it.counterpart(value, index)));
            let is_shown = index < paged
                || (shown < paged + PAGE && old != Some(value.counterpart(value, index)));
            if let Some((name, part)) =
                Some(index).filter(|_| is_shown).and_then(|it| value.part(it))
            {
                self.add_rows(rows, (depth + 1, &path, &name), part, old);
                shown += 1;
            }
        }
        if shown < count {
            rows.push(Row {
                depth: depth + 1,
                name: String::new(),
                path,
                kind: Kind::More(count - shown),
                is_changed: false,
            });
        }
    }

    /// Tells whether it is clicked.
    fn show_row(
        &self,
        ui: &Ui,
        shown: &Shown<'_>,
        (row, rect): (&Row<'_>, Rect),
        is_plotted: &dyn Fn(&str) -> bool,
        wishes: &mut Wishes,
    ) -> bool {
        let (colors, left) = (&shown.colors, rect.left() + 18.0 + 12.0 * row.depth.min(12) as f32);
        let (value, is_open) = match row.kind {
            Kind::Leaf(value) => (value, false),
            Kind::Parent(value, is_open) => (value, is_open),
            Kind::More(count) => {
                let words = format!("{count} more");
                let response =
                    paint::pick(ui, (rect, ui.id().with((&row.path, 0))), colors, false, || {
                        words.clone()
                    });
                paint::cell(ui, rect, left..rect.right(), words, (Font::Body, colors.past));
                return response.clicked();
            }
        };
        let (id, is_picked) = (ui.id().with(&row.path), self.field == row.path);
        let mark = if row.is_changed { " (changed)" } else { "" };
        let response = paint::pick(ui, (rect, id), colors, is_picked, || {
            format!("{}: {}{mark}", row.path, paint::brief(value))
        });
        if row.is_changed {
            let marker = Rect::from_min_size(rect.min + vec2(0.0, 3.0), vec2(2.5, ROW - 6.0));
            ui.painter().rect_filled(marker, 1.0, colors.changed);
        }
        if let Kind::Parent(..) = row.kind {
            let icon = if is_open { Icon::Open } else { Icon::Shut };
            icon.paint(
                ui.painter(),
                Rect::from_center_size(pos2(left - 8.0, rect.center().y), vec2(ROW, ROW)),
                colors.weak,
            );
        }
        let mut end = rect.right() - 10.0;
        if let Some(entity) = shown.selected.filter(|_| response.contains_pointer() || is_picked) {
            end = show_jumps(ui, shown, rect.with_max_x(end), (entity, &row.path), wishes);
            let mut button = |icon: Icon, name, is_on| {
                end -= ROW;
                icon.button(
                    ui,
                    rect.with_min_x(end).with_max_x(end + ROW),
                    colors,
                    is_on,
                    [name, ""],
                )
                .then(|| row.path.clone())
            };
            if !numbers(value).is_empty() {
                wishes.plot =
                    wishes.plot.take().or(button(Icon::Plot, "Plot", is_plotted(&row.path)));
            }
            if point(value).is_some() {
                wishes.map = wishes.map.take().or(button(Icon::Place, "Show on the map", false));
            }
        }
        let column = rect.left() + (rect.width() * 0.42).min(190.0);
        let style = (Font::Body, if row.depth == 0 { colors.strong } else { colors.text });
        let name_end = if is_open { end } else { (column - 6.0).max(left + 60.0).min(end) };
        let xs = column.max(paint::cell(ui, rect, left..name_end, &*row.name, style) + 8.0)..end;
        let color = if row.is_changed { colors.changed } else { colors.text };
        match value.inner() {
            &Value::Entity(target) => {
                let link = rect.with_min_x(xs.start).with_max_x(paint::cell(
                    ui,
                    rect,
                    xs,
                    shown.label(target),
                    (Font::Body, colors.past),
                ));
                ui.painter().hline(
                    link.x_range(),
                    link.bottom() - 3.0,
                    Stroke::new(1.0, colors.past.gamma_multiply(0.5)),
                );
                let response = ui
                    .interact(link, id.with("link"), Sense::CLICK)
                    .on_hover_cursor(CursorIcon::PointingHand);
                response.widget_info(|| {
                    WidgetInfo::labeled(
                        WidgetType::Link,
                        true,
                        format!("Go to {}", shown.label(target)),
                    )
                });
                wishes.entity = wishes.entity.or(response.clicked().then_some(target));
            }
            Value::Variant(name, _) if is_open => {
                _ = paint::cell(ui, rect, xs, &**name, (Font::Code, color))
            }
            Value::List(_) | Value::Map(_) if is_open => {
                paint::cell(
                    ui,
                    rect,
                    xs,
                    format!("{} in all", value.inner().part_count()),
                    (Font::Small, colors.weak),
                );
            }
            Value::Struct(fields) if is_open || fields.is_empty() => {}
            inner => {
                _ = paint::cell(
                    ui,
                    rect,
                    xs,
                    paint::brief(if value.is_tuple() { inner } else { value }),
                    (Font::Code, color),
                )
            }
        }
        // About as many letters as fit.
        if !is_open && response.hovered() && paint::brief(value).len() as f32 > (end - column) / 7.0
        {
            paint::tip(&response, || paint::brief(value));
        }
        response.clicked()
    }
}

/// Two buttons at the end of a row. Returns where they start.
fn show_jumps(
    ui: &Ui,
    shown: &Shown<'_>,
    row: Rect,
    field: (Entity, &str),
    wishes: &mut Wishes,
) -> f32 {
    let names = match field.1 {
        "" => [["Previous change", "["], ["Next change", "]"]],
        _ => [["Previous change of this field", "["], ["Next change of this field", "]"]],
    };
    let start = row.right() - 2.0 * ROW;
    for (side, icon) in [Icon::Previous, Icon::Next].into_iter().enumerate() {
        let rect = Rect::from_min_size(pos2(start + side as f32 * ROW, row.top()), vec2(ROW, ROW));
        if icon.button(ui, rect, &shown.colors, false, names[side]) {
            wishes.time = jump(shown, field, side == 1);
        }
    }
    start
}

fn jump(shown: &Shown<'_>, (entity, path): (Entity, &str), is_forward: bool) -> Option<Request> {
    let change = match is_forward {
        true => shown.line.next_change(entity, path, shown.clock.frame),
        false => shown.line.last_change(entity, path, shown.clock.frame.checked_sub(1)?),
    };
    shown.seek(change.ok()??)
}
