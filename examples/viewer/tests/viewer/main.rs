//! The panel and the window through egui_kittest, and the command line as a process. `tests/browser` in the
//! repository's root has the web page.

mod commands;
mod panel;
mod window;

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};

/// Lets a click take effect, and the next frame show that.
#[track_caller]
fn click<S>(harness: &mut Harness<'_, S>, label: &str) {
    harness.get_by_label(label).click();
    harness.run_steps(3);
}

fn labels<S>(harness: &Harness<'_, S>, part: &str) -> Vec<String> {
    let nodes = harness.query_all_by_label_contains(part);
    nodes.filter_map(|it| it.accesskit_node().label().or_else(|| it.value())).collect()
}
