//! Files as the first release of format 1 wrote them. They never change, and every release loads them.
//! Those of the engines are here too, and are loaded by the tests of each.

pub mod checks;
pub mod game;

#[test]
fn a_saved_span_loads() {
    checks::history();
}

#[test]
fn a_stream_that_is_cut_short_loads() {
    checks::stream();
}

#[test]
fn a_clip_loads() {
    checks::clip();
}

#[test]
fn a_stream_with_branches_and_a_recall_loads() {
    checks::branches();
}
