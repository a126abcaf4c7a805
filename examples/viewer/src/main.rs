//! The viewer's program.

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    viewer::cli::run()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    viewer::start();
}
