//! The results as bar charts: a row of panels for each scene, and a column for each measure.

use crate::measure::{Figures, Row};
use crate::scene::SCENES;
use crate::table::rounded;

const MARGIN: usize = 20;
const LABELS: usize = 280;
const PANEL: usize = 200;
/// Leaves room in a panel for the figure after the longest bar.
const LONGEST_BAR: f64 = 140.0;
const LINE: usize = 24;

type Measure = (&'static str, fn(&Figures) -> f64);

const MEASURES: [Measure; 3] = [
    ("record, ms", |it| it.record_ms),
    ("step back, ms", |it| it.step_back_ms),
    ("memory, MB", |it| it.megabytes),
];

fn text(x: usize, y: usize, class: &str, content: &str) -> String {
    format!("<text x='{x}' y='{y}' class='{class}'>{content}</text>\n")
}

/// `top` is the baseline of the heading, and moves on to that of the next.
fn panels(rows: &[Row], scene: usize, next_top: &mut usize) -> String {
    let (top, name) = (*next_top, SCENES[scene].name());
    let mut svg = text(MARGIN, top, "heading", &format!("{name}: {}", SCENES[scene].description()));
    let entrants = rows.iter().filter_map(|row| Some((row, row.figures[scene]?)));
    let lines = || entrants.clone().zip((top + 2 * LINE..).step_by(LINE));
    *next_top += (lines().count() + 3) * LINE;
    let class = |row: &Row| if row.is_ours() { "ours" } else { "theirs" };
    for ((row, _), y) in lines() {
        svg += &text(MARGIN, y, class(row), &format!("{} ({})", row.name, row.ecs));
    }
    for ((title, value), x) in MEASURES.into_iter().zip((MARGIN + LABELS..).step_by(PANEL)) {
        svg += &text(x, top + LINE, "note", title);
        let most = entrants.clone().map(|(_, figures)| value(&figures)).fold(0.0, f64::max);
        for ((row, figures), y) in lines() {
            let (value, class) = (value(&figures), class(row));
            let (width, above) = ((value / most * LONGEST_BAR).max(1.0), y - 13);
            svg += &format!(
                "<rect x='{x}' y='{above}' width='{width:.1}' height='16' class='{class}'/>\n"
            );
            svg += &text(x + width as usize + 6, y, class, &rounded(value));
        }
    }
    svg
}

pub fn svg(rows: &[Row]) -> String {
    let mut top = 32;
    let all: String = (0..SCENES.len()).map(|scene| panels(rows, scene, &mut top)).collect();
    let (width, height) = (MARGIN + LABELS + MEASURES.len() * PANEL, top + MARGIN);
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' \
         viewBox='0 0 {width} {height}' font-family='Helvetica, Arial, sans-serif' font-size='13'>\n\
         <title>Time per frame and memory of recorder and its peers</title>\n\
         <style>text{{fill:#24292f}} .heading{{font-size:15px;font-weight:bold}} \
         .note{{fill:#57606a}} text.ours{{fill:#0b5cad;font-weight:bold}} \
         rect.ours{{fill:#0b5cad}} rect.theirs{{fill:#afb8c1}}</style>\n\
         <rect width='{width}' height='{height}' fill='#fff'/>\n"
    );

    let note = "Shorter is better. Times are per frame. Each panel has its own linear scale.";
    svg + &all + &text(MARGIN, height - MARGIN, "note", note) + "</svg>\n"
}
