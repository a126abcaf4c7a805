//! The list of entities, with its search.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use egui::{Align2, Mesh, Rect, TextEdit, Ui, pos2, vec2};

use super::entity_list::EntityList;
use super::paint::{self, Font};
use super::shown::Shown;
use crate::inspect::{Entity, StepId};

#[derive(Default)]
pub(super) struct Entities {
    search: String,
    list: EntityList<()>,
    is_only_present: bool,
    /// Those of the list that a frame has, and the step of that.
    present: (Vec<Entity>, Option<StepId>),
    /// The selection that it has last scrolled to.
    revealed: Option<Entity>,
}

/// Whether each of `words` is its number, or in its name or that of one of its components.
fn matches(shown: &Shown<'_>, entity: Entity, words: &[String]) -> bool {
    words.iter().all(|word| {
        let mut names = shown
            .recording
            .name(entity)
            .or(shown.frame.scope_of(entity))
            .into_iter()
            .chain(shown.frame.types_of(entity));
        let has_word = |name: &str| match name.is_ascii() {
            true => name
                .as_bytes()
                .windows(word.len())
                .any(|it| it.eq_ignore_ascii_case(word.as_bytes())),
            false => name.to_lowercase().contains(word),
        };
        word.trim_start_matches('#').parse() == Ok(entity.number()) || names.any(has_word)
    })
}

impl Entities {
    /// Returns the one that the user picks. `step` is by how many rows a key moves the selection.
    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>, step: isize) -> Option<Entity> {
        ui.horizontal(|ui| {
            let width = (ui.available_width() - 52.0).max(40.0);
            let field = TextEdit::singleline(&mut self.search).hint_text("Search names and types");
            if ui.add(field.desired_width(width - 8.0)).changed() {
                self.list = EntityList::default();
            }
            ui.toggle_value(&mut self.is_only_present, "Now")
                .on_hover_text("Only those of this frame");
        });
        self.follow(shown);
        let count =
            if self.is_only_present { self.present.0.len() } else { self.list.entries.len() };
        if count == 0 {
            paint::hint(ui, &shown.colors, "No entity matches.");
            return None;
        }
        let entity_at = |index: usize| match self.is_only_present {
            true => self.present.0[index],
            false => self.list.entries[index].entity,
        };
        let position = shown.selected.and_then(|entity| match self.is_only_present {
            true => self.present.0.binary_search(&entity).ok(),
            false => self.list.position(entity).ok(),
        });
        let stepped = position.map_or(0, |it| it.saturating_add_signed(step).min(count - 1));
        let mut picked = (step != 0).then(|| entity_at(stepped));
        let reveal = position.filter(|_| self.revealed != shown.selected);
        let (mut bars, seen) = (Mesh::default(), ui.available_rect_before_wrap());
        paint::rows(ui, "entities", (count, reveal), |ui, index, row| {
            if show_row(ui, shown, (entity_at(index), row), &mut bars) {
                picked = Some(entity_at(index));
            }
        });
        ui.painter_at(seen).add(bars);
        self.revealed = shown.selected;
        picked
    }

    fn follow(&mut self, shown: &Shown<'_>) {
        let words: Vec<_> = self.search.split_whitespace().map(str::to_lowercase).collect();
        if self.list.follow(shown, |entity| matches(shown, entity, &words)) {
            self.present.1 = None;
        }
        let step = shown.frame.step();
        if self.is_only_present && self.present.1.replace(step) != Some(step) {
            self.present.0.clear();
            for entry in self.list.near(shown.clock.frame) {
                match shown.frame.has(entry.entity) {
                    true => self.present.0.push(entry.entity),
                    false => _ = entry.learn_lifetime(shown),
                }
            }
        }
    }
}

/// Adds its lifetime to `bars`, and tells whether it is clicked.
fn show_row(ui: &Ui, shown: &Shown<'_>, (entity, row): (Entity, Rect), bars: &mut Mesh) -> bool {
    let (colors, is_here) = (&shown.colors, shown.frame.has(entity));
    let is_selected = shown.selected == Some(entity);
    let response =
        paint::pick(ui, (row, ui.id().with(entity)), colors, is_selected, || shown.label(entity));
    let width = (row.width() * 0.24).min(120.0).round();
    let corner = pos2(row.right() - width - 12.0, row.center().y - 2.0).round();
    let bar = Rect::from_min_size(corner, vec2(width, 4.0));

    let at = (pos2(row.left() + 4.0, row.center().y), Align2::LEFT_CENTER);
    let number =
        paint::text(ui.painter(), at, entity.to_string(), (Font::Small, colors.weak), 60.0);
    let (name, color) = match shown.recording.name(entity) {
        Some(name) => (name.into(), colors.strong),
        None => (types_of(shown, entity), colors.text),
    };
    let xs = (number.right() + 6.0).max(row.left() + 34.0)..bar.left() - 6.0;
    paint::cell(
        ui,
        row,
        xs,
        name,
        (Font::Body, color.gamma_multiply(if is_here { 1.0 } else { 0.45 })),
    );

    let Some((first, last)) = shown.line.lifetime(entity).map(|it| it.into_inner()) else {
        return false;
    };
    let frames = (shown.last - shown.first).max(1) as f32;
    let [start, end] =
        [first, last].map(|it| bar.left() + (it - shown.first) as f32 / frames * width);
    let lived = bar.with_min_x(start.min(bar.right() - 2.0)).with_max_x(end.max(start + 2.0));
    bars.add_colored_rect(bar, colors.text.gamma_multiply(0.1));
    bars.add_colored_rect(lived, colors.past.gamma_multiply(if is_here { 0.85 } else { 0.35 }));
    paint::tip(&response, || format!("{}, frames {first} to {last}", shown.label(entity)));
    response.clicked()
}

/// The type that was tracked last tends to tell the most, and goes first.
fn types_of(shown: &Shown<'_>, entity: Entity) -> String {
    let mut types: Vec<_> =
        shown.frame.types_of(entity).chain(shown.frame.scope_of(entity)).collect();
    types.reverse();
    types[..types.len().min(4)].join(", ")
}
