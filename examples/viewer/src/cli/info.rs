//! The command `info`.

use std::io::Write;
use std::path::PathBuf;

use super::input::{Failure, Outcome};
use super::safe::for_terminal;

#[derive(clap::Args)]
pub(super) struct Info {
    /// A history, a stream or a clip. `-` is the standard input.
    file: PathBuf,
}

impl Info {
    pub fn run(self, out: &mut impl Write, outcome: &mut Outcome) -> Result<(), Failure> {
        let summary = outcome.read_summary(&self.file)?;
        let (metadata, (first, last)) =
            (summary.metadata(), summary.range().unwrap_or(0..=0).into_inner());
        let mut print = |what: &str, text: &str| writeln!(out, "{what:<10}{}", for_terminal(text));
        print("game", if metadata.game().is_empty() { "(no name)" } else { metadata.game() })?;
        print("content", if metadata.is_clip() { "clip" } else { "history" })?;
        print("bytes", &summary.file_bytes().to_string())?;
        print("frames", &format!("{first} to {last}"))?;
        for (name, bytes) in metadata.entries() {
            let text = metadata.text(name).filter(|text| text.len() <= 200).map(String::from);
            print(
                "entry",
                &format!("{name}: {}", text.unwrap_or_else(|| format!("{} bytes", bytes.len()))),
            )?;
        }
        for branch in summary.branches() {
            let name = branch.name.map(|name| format!(" {name:?}")).unwrap_or_default();
            let fork = branch
                .fork
                .map(|(from, frame)| format!("from frame {frame} of branch {from} "))
                .unwrap_or_default();
            let mark = if branch.id == summary.branch() { " (current)" } else { "" };
            print("branch", &format!("{}{name}: {fork}to frame {}{mark}", branch.id, branch.last))?;
        }
        for (name, branch, frame) in summary.bookmarks() {
            print("bookmark", &format!("{name:?}: frame {frame} of branch {branch}"))?;
        }
        for ty in summary.types() {
            print(
                if ty.is_event { "event" } else { "component" },
                &format!("{}: {} bytes", ty.name, ty.file_bytes),
            )?;
        }
        Ok(())
    }
}
