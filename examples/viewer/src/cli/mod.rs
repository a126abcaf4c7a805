//! The command line.

mod diff;
mod export;
mod info;
mod input;
mod safe;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use eframe::egui::ViewportBuilder;

use crate::window::{Source, Viewer, set_style};
use input::{Failure, Outcome};

const EXIT_CODES: &str = "\
Exit codes:
  0  done; for diff, no difference
  1  diff has found a difference, or that two whole files have other frames
  2  a wrong argument, or a file that cannot be read or written
  3  a file is cut short or corrupt, and only its sound frames were used; for diff, those agree";

/// Looks into the files of recorder, of any game. Without a command, it opens a window.
#[derive(Parser)]
#[command(name = "viewer", version, after_help = EXIT_CODES, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// The file to show. Without one, it shows a sample.
    file: Option<PathBuf>,
    /// A file to compare it with.
    other: Option<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Prints a file's game, frames, branches, bookmarks and types, and checks its checksums.
    #[command(after_help = EXIT_CODES)]
    Info(info::Info),
    /// Prints where two files or two branches first differ, or how two frames do.
    #[command(after_help = EXIT_CODES)]
    Diff(diff::Diff),
    /// Prints values as CSV or JSON Lines, one for each line: frame, entity, name, field, value.
    #[command(after_help = EXIT_CODES)]
    Export(export::Export),
}

/// Does what the arguments of the process ask for.
pub fn run() -> ExitCode {
    let (Arguments { file, other, command }, mut outcome) =
        (Arguments::parse(), Outcome::default());
    let out = &mut BufWriter::new(io::stdout().lock());
    let done = match command {
        Some(Command::Info(info)) => info.run(out, &mut outcome),
        Some(Command::Diff(diff)) => diff.run(out, &mut outcome),
        Some(Command::Export(export)) => export.run(out, &mut outcome),
        None => open_window([file, other]),
    };
    match done.and_then(|()| Ok(out.flush()?)) {
        Ok(()) | Err(Failure::ClosedPipe) => ExitCode::from(outcome.code()),
        Err(Failure::Said(reason)) => {
            input::warn(&reason);
            ExitCode::from(2)
        }
    }
}

fn open_window(paths: [Option<PathBuf>; 2]) -> Result<(), Failure> {
    let viewport = ViewportBuilder::default()
        .with_inner_size([1280.0, 800.0])
        .with_min_inner_size([360.0, 320.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let create: eframe::AppCreator<'_> = Box::new(|creation| {
        set_style(&creation.egui_ctx);
        Ok(Box::new(Viewer::new(paths.iter().flatten().map(|path| Source::of_path(path)))))
    });
    eframe::run_native("recorder viewer", options, create).map_err(|error| {
        Failure::Said(format!("cannot open a window: {error}; see --help for what needs none"))
    })
}
