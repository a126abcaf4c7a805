//! The command `diff`.

use std::io::Write;
use std::path::PathBuf;

use recorder::inspect::{Difference, Line, Recording};

use super::input::{self, Failure, Outcome};
use super::safe::for_terminal;

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("second").required(true).multiple(true).args(["other", "other_branch", "frames"])))]
#[command(
    override_usage = "viewer diff FILE OTHER [OPTIONS]\n       viewer diff FILE --other-branch BRANCH [OPTIONS]\n       viewer diff FILE --frames FIRST SECOND [OPTIONS]"
)]
pub(super) struct Diff {
    /// The first side. `-` is the standard input.
    file: PathBuf,
    /// The second side, if that is another file.
    other: Option<PathBuf>,
    /// The first side's branch, by number or name. The default is the current one.
    #[arg(long)]
    branch: Option<String>,
    /// The second side's branch. Within one file, the default is the first side's.
    #[arg(long, value_name = "BRANCH")]
    other_branch: Option<String>,
    /// Compare these two frames, one of each side.
    #[arg(long, num_args = 2, value_names = ["FIRST", "SECOND"], action = clap::ArgAction::Set)]
    frames: Option<Vec<u64>>,
}

impl Diff {
    pub fn run(self, out: &mut impl Write, outcome: &mut Outcome) -> Result<(), Failure> {
        let first = outcome.read(&self.file)?;
        let second = self.other.as_deref().map(|path| outcome.read(path)).transpose()?;
        let other_branch =
            self.other_branch.as_deref().or(self.branch.as_deref().filter(|_| second.is_none()));
        let recordings = [&first, second.as_ref().unwrap_or(&first)];
        let [game, other_game] = recordings.map(|it| it.summary().metadata().game());
        if game != other_game {
            input::warn(&format!("the files are of two games, {game:?} and {other_game:?}"));
        }
        let lines = [
            input::line(recordings[0], self.branch.as_deref())?,
            input::line(recordings[1], other_branch)?,
        ];
        let frames = match self.frames.as_deref() {
            Some(&[first, second]) => [first, second],
            _ => match find_parting(lines, out, outcome)? {
                Some(frame) => [frame; 2],
                None => return Ok(()),
            },
        };
        for difference in lines[0].frame(frames[0])?.diff(lines[1].frame(frames[1])?) {
            outcome.differs = true;
            writeln!(
                out,
                "{}",
                for_terminal(&format!("{}{difference}", name(recordings, &difference)))
            )?;
        }
        if !outcome.differs {
            writeln!(out, "no difference")?;
        }
        Ok(())
    }
}

/// Says where two lines first differ, and returns that frame if both have it.
fn find_parting(
    lines: [Line<'_>; 2],
    out: &mut impl Write,
    outcome: &mut Outcome,
) -> Result<Option<u64>, Failure> {
    let [(first, last), (other_first, other_last)] =
        lines.map(|it| it.range().unwrap_or(0..=0).into_inner());
    let (start, end) = (first.max(other_first), last.min(other_last));
    let parting =
        if start <= end { lines[0].first_difference(lines[1])?.map(|it| it.0) } else { None };
    let is_same_span = (first, last) == (other_first, other_last);
    outcome.differs = parting.is_some() || !(is_same_span || outcome.is_damaged);
    match parting {
        Some(frame) => writeln!(out, "first difference in frame {frame}")?,
        None if start <= end => writeln!(out, "no difference in frames {start} to {end}")?,
        None => writeln!(out, "no frame in common")?,
    }
    if parting.is_none() && !is_same_span {
        writeln!(
            out,
            "the first has frames {first} to {last}, and the second {other_first} to {other_last}"
        )?;
    }
    Ok(parting)
}

fn name(recordings: [&Recording; 2], difference: &Difference) -> String {
    let name = recordings
        .into_iter()
        .zip(difference.entities)
        .find_map(|(recording, entity)| recording.name(entity?));
    name.map(|name| format!("{name} ")).unwrap_or_default()
}
