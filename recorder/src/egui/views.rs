//! How the parts share the panel's room, and the selection that they have in common.

use egui::{Key, Modifiers, Rect, ScrollArea, Stroke, Ui, UiBuilder, pos2};

use super::axis::Axis;
use super::changes::Changes;
use super::entities::Entities;
use super::map::Map;
use super::paint;
use super::plots::{self, Plots};
use super::reports;
use super::shown::{Request, Shown, Wishes};
use super::timeline::Timeline;
use super::transport::Transport;
use super::values::Values;
use crate::findings::DeterminismReport;
use crate::inspect::Entity;
use crate::memory::MemoryReport;

/// From this width on, the entities and the values are beside the tabs.
const WIDE: f32 = 760.0;
/// From this height on, the plots are under the timeline.
const TALL: f32 = 540.0;
const GAP: f32 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tab {
    Entities,
    Values,
    Plots,
    Map,
    Changes,
    Memory,
    Determinism,
}

/// What only a game has.
#[derive(Default)]
pub(super) struct Reports {
    pub memory: Option<MemoryReport>,
    pub determinism: Option<DeterminismReport>,
}

/// All that holds for one recording.
#[derive(Default)]
pub(super) struct Views {
    pub selected: Option<Entity>,
    /// `None` until the user picks one.
    pub tab: Option<Tab>,
    pub plots: Plots,
    axis: Axis,
    transport: Transport,
    timeline: Timeline,
    entities: Entities,
    values: Values,
    map: Map,
    changes: Changes,
}

impl Views {
    /// For the next recording that the panel is given.
    pub fn after(old: &Self) -> Self {
        Self { tab: old.tab, ..Self::default() }
    }

    /// Called when there is another recording to compare with.
    pub fn compare_anew(&mut self) {
        (self.changes, self.tab) = Default::default();
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        shown: &Shown<'_>,
        reports: &Reports,
        has_keys: bool,
    ) -> Option<Request> {
        let (size, mut wishes, mut step) = (ui.available_size(), Wishes::default(), 0);
        let last =
            shown.recording.summary().branches().map(|it| it.last).fold(shown.last, u64::max);
        self.axis.follow([shown.first, last], shown.clock.frame);
        if has_keys {
            wishes.time = self
                .transport
                .take_keys(ui, shown, &mut self.axis)
                .or(self.values.take_keys(ui, shown));
            let count =
                |key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)) as isize;
            step = count(Key::ArrowDown) - count(Key::ArrowUp);
        }
        let divergence =
            reports.determinism.as_ref().and_then(|it| Some(it.divergence.as_ref()?.frame));
        let fault = self.changes.first_difference(shown).or(divergence);
        wishes.time = self.transport.show(ui, shown).or(wishes.time);
        wishes.time = self.timeline.show(ui, shown, &mut self.axis, fault).or(wishes.time);
        let (is_wide, is_tall) = (size.x >= WIDE, size.y >= TALL);
        if is_tall && self.plots.len() > 0 {
            self.show_plots(ui, shown, (size.y * 0.36, plots::HEIGHT), &mut wishes);
        }

        ui.add_space(4.0);
        let mut rest = ui.available_rect_before_wrap();
        rest.set_height(rest.height().max(3.0 * paint::ROW));
        if is_wide {
            for (tab, share, most) in [(Tab::Entities, 0.22, 320.0), (Tab::Values, 0.31, 460.0)] {
                let (own, others) =
                    rest.split_left_right_at_x((rest.left() + (size.x * share).min(most)).round());
                self.show_tab(&mut child(ui, own, tab), tab, (shown, reports), step, &mut wishes);
                let ends = [own.top(), own.bottom()].map(|y| pos2(own.right() + GAP / 2.0, y));
                ui.painter()
                    .line_segment(ends, Stroke::new(1.0, shown.colors.text.gamma_multiply(0.12)));
                rest = others.with_min_x(others.left() + GAP);
            }
        }
        let has_tab = |tab: &Tab| match tab {
            Tab::Entities | Tab::Values => !is_wide,
            Tab::Plots => !is_tall,
            Tab::Determinism => shown.clock.is_game || reports.determinism.is_some(),
            Tab::Map | Tab::Changes | Tab::Memory => true,
        };
        let tabs = [
            Tab::Entities,
            Tab::Values,
            Tab::Plots,
            Tab::Map,
            Tab::Changes,
            Tab::Memory,
            Tab::Determinism,
        ];
        let wanted = [self.tab, shown.other.map(|_| Tab::Changes), Some(Tab::Entities)];
        let current = wanted.into_iter().flatten().find(has_tab).unwrap_or(Tab::Map);
        let mut tabbed = child(ui, rest, Tab::Map);
        tabbed.horizontal_wrapped(|ui| {
            for tab in tabs.into_iter().filter(has_tab) {
                if ui.selectable_label(tab == current, alloc::format!("{tab:?}")).clicked() {
                    self.tab = Some(tab);
                }
            }
        });
        self.show_tab(&mut tabbed, current, (shown, reports), step, &mut wishes);
        ui.advance_cursor_after_rect(rest.with_min_x(ui.max_rect().left()));
        self.grant(ui, wishes, (current, step))
    }

    fn show_plots(
        &mut self,
        ui: &mut Ui,
        shown: &Shown<'_>,
        (room, height): (f32, f32),
        wishes: &mut Wishes,
    ) {
        ScrollArea::vertical().id_salt("plots").max_height(room).auto_shrink([false, true]).show(
            ui,
            |ui| {
                wishes.time = self.plots.show(ui, shown, &mut self.axis, height).or(wishes.time);
            },
        );
    }

    fn show_tab(
        &mut self,
        ui: &mut Ui,
        tab: Tab,
        (shown, reports): (&Shown<'_>, &Reports),
        step: isize,
        wishes: &mut Wishes,
    ) {
        match tab {
            Tab::Entities => wishes.entity = self.entities.show(ui, shown, step).or(wishes.entity),
            Tab::Values => {
                let is_plotted =
                    |path: &str| shown.selected.is_some_and(|it| self.plots.has(it, path));
                self.values.show(ui, shown, &is_plotted, wishes);
            }
            Tab::Plots if self.plots.len() == 0 => {
                paint::hint(
                    ui,
                    &shown.colors,
                    "Point at a number among the values, and press its plot button.",
                );
            }
            Tab::Plots => {
                let (room, gap) = (ui.available_height(), ui.spacing().item_spacing.y);
                let height = (room / self.plots.len() as f32 - gap)
                    .clamp(plots::HEIGHT, 3.0 * plots::HEIGHT);
                self.show_plots(ui, shown, (room, height), wishes);
            }
            Tab::Map => wishes.entity = self.map.show(ui, shown).or(wishes.entity),
            Tab::Changes => self.changes.show(ui, shown, wishes),
            Tab::Memory => reports::show_memory(ui, shown, reports.memory.as_ref()),
            Tab::Determinism => {
                wishes.time = reports::show_determinism(ui, shown, reports.determinism.as_ref())
                    .or(wishes.time);
            }
        }
    }

    /// `step` is by how many rows a key has moved the selection.
    fn grant(&mut self, ui: &Ui, wishes: Wishes, (tab, step): (Tab, isize)) -> Option<Request> {
        let Wishes { time, entity, plot, map } = wishes;
        if time.is_some() || entity.is_some() || plot.is_some() || map.is_some() {
            ui.ctx().request_repaint();
        }
        if let Some((entity, path)) = self.selected.zip(plot) {
            let is_new = !self.plots.has(entity, &path);
            self.plots.set(entity, &path, is_new);
            if is_new && ui.max_rect().height() < TALL {
                self.tab = Some(Tab::Plots);
            }
        }
        if let Some(path) = map {
            self.map.set_path(path);
            self.tab = Some(Tab::Map);
        }
        if entity.is_some() && tab == Tab::Entities && step == 0 {
            self.tab = Some(Tab::Values);
        }
        self.selected = entity.or(self.selected);
        time
    }
}

/// What does not fit is cut off, and makes the panel no larger.
fn child(ui: &mut Ui, rect: Rect, salt: Tab) -> Ui {
    let mut child = ui.new_child(UiBuilder::new().max_rect(rect).id_salt(salt as u8));
    child.shrink_clip_rect(rect.expand(2.0));
    child
}
