//! How the frame differs from the one before, from a pinned one, or from that of another recording.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use egui::{RichText, Ui};

use super::paint::{self, Font};
use super::shown::{Shown, Wishes};
use crate::branch::Branch;
use crate::error::Error;
use crate::inspect::{Difference, Entity, Frame, StepId};

/// It looks for this many differences at a time.
const PAGE: usize = 100;

type Parting = Result<Option<(u64, Difference)>, Error>;

#[derive(Default)]
pub(super) struct Changes {
    pinned: Option<(Branch, u64)>,
    /// Where the two recordings first differ, and the last steps of the lines that this is for.
    parting: Option<(Parting, [Option<StepId>; 2])>,
    pages: usize,
    rows: Vec<Row>,
    /// The steps that `rows` are for, and whether the first is of another recording.
    compared: Option<(Option<StepId>, StepId, bool)>,
}

struct Row {
    entity: Option<Entity>,
    what: String,
    /// An event has only the second.
    values: [Option<String>; 2],
}

impl Changes {
    /// The first frame in which the two recordings differ.
    pub fn first_difference(&mut self, shown: &Shown<'_>) -> Option<u64> {
        let other = shown.other?.line();
        let ends = [
            shown.step(shown.last),
            other.range().and_then(|it| other.frame(*it.end()).ok()).map(Frame::step),
        ];
        let kept = self.parting.take().filter(|it| it.1 == ends);
        let (parting, _) =
            self.parting.insert(kept.unwrap_or_else(|| (shown.line.first_difference(other), ends)));
        Some(parting.as_ref().ok()?.as_ref()?.0)
    }

    pub fn show(&mut self, ui: &mut Ui, shown: &Shown<'_>, wishes: &mut Wishes) {
        ui.horizontal_wrapped(|ui| self.show_controls(ui, shown, wishes));
        let is_across = shown.other.is_some() && self.pinned.is_none();
        let base = match (self.pinned, shown.other) {
            (Some((branch, frame)), _) => {
                shown.recording.line_of(branch).and_then(|it| it.frame(frame)).ok()
            }
            (None, Some(other)) => other.line().frame(shown.clock.frame).ok(),
            (None, None) => shown.frame_before(),
        };
        let compared = Some((base.map(Frame::step), shown.frame.step(), is_across));
        if core::mem::replace(&mut self.compared, compared) != compared {
            self.find_rows(shown, base, is_across);
        }
        if self.rows.is_empty() {
            let words = if base.is_some() {
                "Nothing differs."
            } else {
                "There is no frame to compare this one with."
            };
            return paint::hint(ui, &shown.colors, words);
        }
        let (colors, most) = (&shown.colors, PAGE * (1 + self.pages));
        paint::rows(ui, "changes", (self.rows.len(), None), |ui, index, rect| {
            let (Row { entity, what, values: [old, new] }, id) =
                (&self.rows[index], ui.id().with(index));
            if index == most {
                if paint::pick(ui, (rect, id), colors, false, || "More".into()).clicked() {
                    (self.pages, self.compared) = (2 * self.pages + 1, None);
                }
                paint::cell(
                    ui,
                    rect,
                    rect.left() + 4.0..rect.right(),
                    "More",
                    (Font::Body, colors.past),
                );
                return;
            }
            let label = || {
                [Some(what), old.as_ref(), new.as_ref()]
                    .into_iter()
                    .flatten()
                    .map(|it| &**it)
                    .collect::<Vec<_>>()
                    .join("  ")
            };
            let response = paint::pick(ui, (rect, id), colors, false, label);
            let (column, end) =
                (rect.left() + (rect.width() * 0.45).min(320.0), rect.right() - 10.0);
            let color = if old.is_none() {
                colors.good
            } else if *entity == shown.selected {
                colors.strong
            } else {
                colors.text
            };
            paint::cell(ui, rect, rect.left() + 4.0..column - 8.0, &**what, (Font::Body, color));
            let middle = old.as_ref().map_or(column, |_| (column + end) / 2.0);
            old.iter().for_each(|it| {
                _ = paint::cell(ui, rect, column..middle - 8.0, &**it, (Font::Code, colors.weak))
            });
            new.iter().for_each(|it| {
                _ = paint::cell(ui, rect, middle..end, &**it, (Font::Code, colors.changed))
            });
            paint::tip(&response, label);
            if response.clicked() {
                wishes.entity = *entity;
            }
        });
    }

    fn show_controls(&mut self, ui: &mut Ui, shown: &Shown<'_>, wishes: &mut Wishes) {
        let colors = &shown.colors;
        match (self.pinned, self.parting.as_ref().filter(|_| shown.other.is_some())) {
            (Some((branch, frame)), _) => {
                let place = if branch == shown.clock.branch {
                    String::new()
                } else {
                    format!(" of branch {branch}")
                };
                ui.label(format!("Since frame {frame}{place}"));
            }
            (None, None) => _ = ui.label("Since the frame before"),
            (None, Some((Ok(None), _))) => {
                _ = ui.colored_label(colors.good, "The two agree in every frame that both have")
            }
            (None, Some((Err(_), _))) => {
                _ = ui.colored_label(colors.bad, "The two have no frame in common")
            }
            (None, Some((Ok(Some((frame, difference))), _))) => {
                if ui
                    .button(
                        RichText::new(format!("First difference: frame {frame}")).color(colors.bad),
                    )
                    .clicked()
                {
                    (wishes.time, wishes.entity) = (shown.seek(*frame), difference.entities[0]);
                }
            }
        }
        let pin = ui.button(if self.pinned.is_some() { "Unpin" } else { "Pin this frame" });
        if pin.on_hover_text("Compare any frame, of any branch, with a pinned one").clicked() {
            self.pinned = self.pinned.xor(Some((shown.clock.branch, shown.clock.frame)));
        }
    }

    fn find_rows(&mut self, shown: &Shown<'_>, base: Option<Frame<'_>>, is_across: bool) {
        let own = shown.line.events(shown.clock.frame..=shown.clock.frame).into_iter().flatten();
        let events =
            own.filter(|_| !is_across && self.pinned.is_none()).map(|(_, name, value)| Row {
                entity: None,
                what: paint::brief(name),
                values: [None, Some(paint::brief(value))],
            });
        // The shown recording is the first of two, and so names the entities.
        let differences = base.into_iter().flat_map(|base| {
            if is_across { shown.frame.diff(base) } else { base.diff(shown.frame) }
        });
        let rows = differences.map(|Difference { entities, path, values }| {
            let entity = if is_across { entities[0] } else { entities[0].or(entities[1]) };
            let owner = entity
                .map(|it| shown.label(it))
                .or(entities[1].map(|it| format!("{it} of the second")));
            let word = |value: Option<_>| Some(value.map_or("absent".into(), paint::brief));
            Row {
                entity,
                what: paint::brief(format_args!("{}  {path}", owner.as_deref().unwrap_or("event"))),
                values: values.map(word),
            }
        });
        self.rows = events.chain(rows).take(PAGE * (1 + self.pages) + 1).collect();
    }
}
