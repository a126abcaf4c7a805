//! Looks into the files of `recorder`, of any game: in a window, in a browser or on the command line.

#[cfg(not(target_arch = "wasm32"))]
pub mod cli;
pub mod sample;
mod window;

#[cfg(target_arch = "wasm32")]
pub use window::web::start;
pub use window::{Source, Viewer};
