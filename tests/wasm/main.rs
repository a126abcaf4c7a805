//! `run.mjs` runs this. A failed check traps.

#[path = "../files/format_1/checks.rs"]
mod checks;
#[path = "../files/format_1/game.rs"]
mod game;

fn main() {
    checks::history();
    checks::stream();
    checks::branches();
    checks::clip();
}
