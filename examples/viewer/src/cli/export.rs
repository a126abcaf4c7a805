//! The command `export`.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::io::{self, Write};
use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use recorder::inspect::{Entity, Line, Recording, Value};

use super::input::{self, Failure, Outcome};
use super::safe;

#[derive(clap::Args)]
pub(super) struct Export {
    /// A history, a stream or a clip. `-` is the standard input.
    file: PathBuf,
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    /// Only this entity, by number or name. It can be given several times.
    #[arg(long)]
    entity: Vec<String>,
    /// Only this component or part of one, such as `Body` or `Body.position[1]`. It can be given several times.
    #[arg(long, value_name = "PATH")]
    field: Vec<String>,
    /// Only these frames, as in Rust: `7`, `10..20`, `10..=19`, `10..` or `..20`.
    #[arg(long, value_name = "SPAN", value_parser = parse_span)]
    frames: Option<RangeInclusive<u64>>,
    /// The branch, by number or name. The default is the current one.
    #[arg(long)]
    branch: Option<String>,
    /// Print each value in every frame. The default is its first frame, each change, and an empty value when it goes.
    #[arg(long)]
    every_frame: bool,
    /// Print the events instead. Their place in the frame is in the column of the entity, and `--field` picks among their parts.
    #[arg(long, conflicts_with_all = ["entity", "every_frame"])]
    events: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Csv,
    Jsonl,
}

fn parse_span(text: &str) -> Result<RangeInclusive<u64>, String> {
    let number =
        |text: &str| text.trim().parse::<u64>().map_err(|_| format!("{text:?} is no frame number"));
    let Some((start, end)) = text.split_once("..") else { return number(text).map(|it| it..=it) };
    let first = if start.trim().is_empty() { 0 } else { number(start)? };
    let last = match end.strip_prefix('=') {
        Some(end) => Some(number(end)?),
        None if end.trim().is_empty() => Some(u64::MAX),
        None => number(end)?.checked_sub(1),
    };
    last.map(|last| first..=last)
        .filter(|span| !span.is_empty())
        .ok_or("the span has no frame".into())
}

/// One field of one entity, on its way through the frames.
struct Follower<'a, I: Iterator> {
    entity: Entity,
    path: &'a str,
    series: Peekable<I>,
    leaves: Vec<(String, Value)>,
}

impl Export {
    pub fn run(self, out: &mut impl Write, outcome: &mut Outcome) -> Result<(), Failure> {
        let recording = outcome.read(&self.file)?;
        let line = input::line(&recording, self.branch.as_deref())?;
        let (first, last) = self.span(line)?;
        if self.events {
            return self.print_events(line, first..=last, out);
        }
        let paths = self.paths();
        let mut unused = paths.clone();
        let (mut followers, mut due) = (Vec::new(), BinaryHeap::new());
        for (entity, path) in self
            .entities(&recording, line)?
            .into_iter()
            .flat_map(|it| paths.iter().map(move |&path| (it, path)))
        {
            let mut series =
                line.series(entity, path, first..=last)?.skip_while(|it| it.1.is_none()).peekable();
            if let Some(&(frame, _)) = series.peek() {
                unused.retain(|&it| it != path);
                due.push(Reverse((frame, followers.len())));
                followers.push(Follower { entity, path, series, leaves: Vec::new() });
            }
        }
        unused.iter().for_each(|path| {
            input::warn(&format!("none of those entities has a value at `{path}` in those frames"))
        });
        let mut rows = Rows::start(self.format, out)?;
        while let Some(Reverse((frame, index))) = due.pop() {
            let Follower { entity, path, series, leaves } = &mut followers[index];
            let mut print = |path: &str, value: Option<&Value>| {
                rows.print(frame, (entity.number(), recording.name(*entity)), path, value)
            };
            if let Some((_, value)) = series.next_if(|it| it.0 == frame) {
                let old = std::mem::take(leaves);
                value.iter().for_each(|value| add_leaves(leaves, (*path).into(), value));
                if !self.every_frame {
                    print_changes(&old, leaves, &mut print)?;
                }
            }
            let mut next = series.peek().map(|it| it.0);
            if self.every_frame && !leaves.is_empty() {
                leaves.iter().try_for_each(|(path, value)| print(path, Some(value)))?;
                next = (frame < last).then(|| frame + 1);
            }
            due.extend(next.map(|frame| Reverse((frame, index))));
        }
        Ok(rows.finish()?)
    }

    fn print_events(
        &self,
        line: Line<'_>,
        frames: RangeInclusive<u64>,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let (mut rows, paths) = (Rows::start(self.format, out)?, self.paths());
        let (mut leaves, mut place) = (Vec::new(), (None, 0));
        for (frame, name, event) in line.events(frames)? {
            place = (Some(frame), if place.0 == Some(frame) { place.1 + 1 } else { 0 });
            add_leaves(&mut leaves, name.into(), &event);
            for (path, value) in
                leaves.drain(..).filter(|(path, _)| paths.iter().any(|it| is_within(path, it)))
            {
                rows.print(frame, (place.1, Some(name)), &path, Some(&value))?;
            }
        }
        Ok(rows.finish()?)
    }

    /// The wanted fields, without any that an earlier or a larger one covers.
    fn paths(&self) -> Vec<&str> {
        let mut paths = Vec::<&str>::new();
        for path in &self.field {
            if !paths.iter().any(|it| is_within(path, it)) {
                paths.retain(|it| !is_within(it, path));
                paths.push(path);
            }
        }
        if paths.is_empty() { vec![""] } else { paths }
    }

    /// Those of the wanted frames that the line has.
    fn span(&self, line: Line<'_>) -> Result<(u64, u64), Failure> {
        let (first, last) = line.range().unwrap_or(0..=0).into_inner();
        let (start, end) = self.frames.clone().map_or((first, last), RangeInclusive::into_inner);
        let span = Some((start.max(first), end.min(last))).filter(|(start, end)| start <= end);
        span.ok_or_else(|| {
            Failure::Said(format!("the file has none of those frames, but {first} to {last}"))
        })
    }

    fn entities(&self, recording: &Recording, line: Line<'_>) -> Result<Vec<Entity>, Failure> {
        let is = |entity: Entity, wanted: &String| {
            wanted.strip_prefix('#').unwrap_or(wanted).parse() == Ok(entity.number())
                || recording.name(entity) == Some(wanted)
        };
        let is_wanted = |&entity: &Entity| {
            self.entity.is_empty() || self.entity.iter().any(|it| is(entity, it))
        };
        let entities: Vec<_> = line.entities().filter(is_wanted).collect();
        match self.entity.iter().find(|wanted| !entities.iter().any(|&it| is(it, wanted))) {
            Some(unknown) => Err(Failure::Said(format!(
                "the branch has no entity with the number or name {unknown:?}"
            ))),
            None => Ok(entities),
        }
    }
}

fn is_within(path: &str, whole: &str) -> bool {
    path.strip_prefix(whole)
        .is_some_and(|rest| whole.is_empty() || rest.is_empty() || rest.starts_with(['.', '[']))
}

/// Adds the parts that have no parts, and the name of each variant.
fn add_leaves(leaves: &mut Vec<(String, Value)>, path: String, value: &Value) {
    match value {
        Value::Variant(name, _) => {
            leaves.push((path.clone(), Value::Variant(name.clone(), Vec::new())))
        }
        _ if value.parts().next().is_none() && !path.is_empty() => {
            leaves.push((path.clone(), value.clone()))
        }
        _ => {}
    }
    for (name, part) in value.parts() {
        let dot = if path.is_empty() || name.starts_with('[') { "" } else { "." };
        add_leaves(leaves, [&path, dot, &name].concat(), part);
    }
}

fn print_changes(
    old: &[(String, Value)],
    new: &[(String, Value)],
    print: &mut impl FnMut(&str, Option<&Value>) -> io::Result<()>,
) -> io::Result<()> {
    let mut left: HashMap<_, _> = old.iter().map(|(path, value)| (path, value)).collect();
    for (path, value) in new.iter().filter(|(path, value)| left.remove(path) != Some(value)) {
        print(path, Some(value))?;
    }
    old.iter()
        .filter(|(path, _)| left.contains_key(path))
        .try_for_each(|(path, _)| print(path, None))
}

enum Rows<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Jsonl(W),
}

/// A leaf as it is written in both formats, or else as text.
enum Cell {
    Plain(String),
    Text(String),
}

impl Cell {
    fn of(value: &Value) -> Self {
        match value {
            Value::Text(text) => Self::Text(text.clone()),
            Value::Char(character) => Self::Text(character.to_string()),
            Value::Duration(duration) => {
                Self::Plain(format!("{}.{:09}", duration.as_secs(), duration.subsec_nanos()))
            }
            _ if value.as_f64().is_some_and(f64::is_finite) => Self::Plain(value.to_string()),
            _ => Self::Text(value.to_string()),
        }
    }
}

impl<W: Write> Rows<W> {
    fn start(format: Format, out: W) -> io::Result<Self> {
        let Format::Csv = format else { return Ok(Self::Jsonl(out)) };
        // In quotes, text stays one cell also where a spreadsheet splits at semicolons.
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
        writer.write_record(["frame", "entity", "name", "field", "value"]).map_err(cause)?;
        Ok(Self::Csv(Box::new(writer)))
    }

    fn print(
        &mut self,
        frame: u64,
        (entity, name): (u64, Option<&str>),
        path: &str,
        value: Option<&Value>,
    ) -> io::Result<()> {
        let cell = |escape: fn(&str) -> String| match Cell::of(value?) {
            Cell::Plain(plain) => Some(plain),
            Cell::Text(text) => Some(escape(&text)),
        };
        match self {
            Self::Csv(writer) => {
                let [name, path] = [name.unwrap_or_default(), path].map(safe::for_spreadsheet);
                let value = cell(safe::for_spreadsheet).unwrap_or_default();
                writer
                    .write_record([frame.to_string(), entity.to_string(), name, path, value])
                    .map_err(cause)
            }
            Self::Jsonl(out) => {
                let [name, value] = [name.map(safe::for_json), cell(safe::for_json)]
                    .map(|it| it.unwrap_or("null".into()));
                let field = safe::for_json(path);
                writeln!(
                    out,
                    r#"{{"frame":{frame},"entity":{entity},"name":{name},"field":{field},"value":{value}}}"#
                )
            }
        }
    }

    fn finish(self) -> io::Result<()> {
        if let Self::Csv(mut writer) = self { writer.flush() } else { Ok(()) }
    }
}

/// Its own conversion would hide that a pipe has closed.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
