//! Where the memory goes, and what a determinism check has found.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use egui::{Align2, RichText, ScrollArea, Ui, pos2};

use super::paint::{self, Font};
use super::shown::{Request, Shown};
use crate::findings::DeterminismReport;
use crate::format::short_name;
use crate::memory::MemoryReport;

/// A name, its bytes, and whether it is a field of the one before.
type Share = (String, u64, bool);

fn shares_of_game(report: &MemoryReport) -> Vec<Share> {
    let mut shares = Vec::new();
    for part in report.parts.iter().filter(|it| it.bytes > 0) {
        shares.push((short_name(part.name), part.bytes as u64, false));
        let fields = part.fields.iter().filter(|it| !it.name.is_empty());
        shares.extend(fields.map(|it| {
            (
                format!("{}{}", it.name, if it.opaque { " (opaque)" } else { "" }),
                it.bytes as u64,
                true,
            )
        }));
    }
    shares
}

fn shares_of_file(shown: &Shown<'_>) -> Vec<Share> {
    let summary = shown.recording.summary();
    let mut shares: Vec<_> =
        summary.types().iter().map(|it| (paint::brief(&it.name), it.file_bytes, false)).collect();
    let rest = summary.file_bytes().saturating_sub(shares.iter().map(|it| it.1).sum());
    shares.push(("entities, notes and metadata".into(), rest, false));
    shares.sort_by_key(|it| core::cmp::Reverse(it.1));
    shares
}

/// Without the report of a game, it shows that of the file.
pub(super) fn show_memory(ui: &mut Ui, shown: &Shown<'_>, report: Option<&MemoryReport>) {
    let (colors, shares) =
        (&shown.colors, report.map_or_else(|| shares_of_file(shown), shares_of_game));
    let total: u64 = shares.iter().filter(|it| !it.2).map(|it| it.1).sum();
    if total == 0 {
        return paint::hint(ui, colors, "Only a file or a running game has a size.");
    }
    let (place, frames) = (
        if report.is_some() { "history" } else { "file" },
        (shown.last - shown.first).saturating_add(1),
    );
    ui.label(format!(
        "The {place} has {}: {} for each frame.",
        paint::bytes(total),
        paint::bytes(total / frames)
    ));
    let most = shares.iter().map(|it| it.1).max().unwrap_or(total);
    paint::rows(ui, "memory", (shares.len(), None), |ui, index, rect| {
        let (name, bytes, is_field) = &shares[index];
        paint::pick(ui, (rect, ui.id().with(index)), colors, false, || {
            format!("{name}: {}", paint::bytes(*bytes))
        });
        let (column, end) = (rect.left() + (rect.width() * 0.42).min(260.0), rect.right() - 12.0);
        let (indent, color) = if *is_field { (18.0, colors.weak) } else { (4.0, colors.text) };
        paint::cell(ui, rect, rect.left() + indent..column - 4.0, &**name, (Font::Body, color));
        let at = (pos2(column + 62.0, rect.center().y), Align2::RIGHT_CENTER);
        paint::text(ui.painter(), at, paint::bytes(*bytes), (Font::Code, color), 70.0);
        let (start, share) = (column + 72.0, *bytes as f32 / most as f32);
        let bar = rect
            .shrink(if *is_field { 7.0 } else { 5.0 })
            .with_min_x(start)
            .with_max_x(start + ((end - start) * share).max(1.0));
        ui.painter().rect_filled(
            bar,
            2.0,
            colors.past.gamma_multiply(if *is_field { 0.4 } else { 0.85 }),
        );
    });
}

pub(super) fn show_determinism(
    ui: &mut Ui,
    shown: &Shown<'_>,
    report: Option<&DeterminismReport>,
) -> Option<Request> {
    let (colors, mut request) = (&shown.colors, None);
    let Some(report) = report else {
        paint::hint(
            ui,
            colors,
            "No check has been run. Give the result of `determinism_report` to `Panel::set_determinism`.",
        );
        return None;
    };
    ScrollArea::vertical().id_salt("determinism").auto_shrink(false).show(ui, |ui| {
        let text = report.to_string();
        let mut lines = text.lines().map(short_name);
        match (&report.divergence, lines.next().unwrap_or_default()) {
            (None, _) => {
                _ = ui.colored_label(colors.good, "The repeat was the same as the recording.")
            }
            (Some(divergence), line) => {
                let button = RichText::new(format!(
                    "The repeat first differs in frame {}",
                    divergence.frame
                ));
                request = shown
                    .seek(divergence.frame)
                    .filter(|_| ui.button(button.color(colors.bad)).clicked());
                ui.label(line);
            }
        }
        lines.for_each(|line| _ = ui.colored_label(colors.changed, line));
    });
    request
}
