//! Reading a file between the frames of the window.

use std::io::{self, Cursor, Read};
use std::time::Duration;

use eframe::egui::Ui;
use recorder::file::Error;
use recorder::inspect::{Reader, Recording};
use web_time::Instant;

use crate::sample;

/// How long a frame of the window reads.
const MOMENT: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub(crate) enum Place {
    Shown,
    /// It is compared with the one that is shown.
    Other,
}

/// A file, and where it is to go.
pub(crate) type Arrival = (Place, Source);

/// A file that is to be opened.
pub struct Source {
    name: String,
    /// With its length, or 0 if that is unknown.
    file: Result<(Box<dyn Read>, u64), Error>,
    is_sample: bool,
}

impl Source {
    /// A file that has been read, or the reason why it has not.
    pub fn of_bytes(name: impl Into<String>, bytes: Result<Vec<u8>, Error>) -> Self {
        let file = bytes
            .map(|bytes| (bytes.len() as u64, bytes))
            .map(|(len, bytes)| (Box::new(Cursor::new(bytes)) as _, len));
        Self { name: name.into(), file, is_sample: false }
    }

    /// A file on disk.
    pub fn of_path(path: &std::path::Path) -> Self {
        let open = || -> io::Result<_> {
            let file = std::fs::File::open(path)?;
            let len = file.metadata()?.len();
            Ok((Box::new(io::BufReader::new(file)) as _, len))
        };
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into();
        Self { name, file: open().map_err(Error::Io), is_sample: false }
    }

    pub(crate) fn sample() -> Self {
        Self { is_sample: true, ..Self::of_bytes("The sample", sample::file()) }
    }
}

pub(crate) struct Loading {
    pub place: Place,
    pub name: String,
    reader: Result<Reader<Box<dyn Read>>, Error>,
    len: u64,
    is_sample: bool,
}

impl Loading {
    pub fn start(place: Place, Source { name, file, is_sample }: Source) -> Self {
        let len = file.as_ref().map_or(0, |it| it.1);
        Self { place, name, reader: file.and_then(|(file, _)| Reader::new(file)), len, is_sample }
    }

    /// Tells whether there is more.
    pub fn read_for_a_moment(&mut self) -> bool {
        let (Ok(reader), start) = (&mut self.reader, Instant::now()) else { return false };
        while reader.read_some() {
            if start.elapsed() >= MOMENT {
                return true;
            }
        }
        false
    }

    pub fn share(&self) -> f32 {
        self.reader
            .as_ref()
            .map_or(1.0, |it| it.bytes_read() as f32 / self.len.max(it.bytes_read()) as f32)
    }

    pub fn finish(self) -> Result<Opened, String> {
        match self.reader.and_then(Reader::finish) {
            Ok(recording) => Ok(Opened { name: self.name, recording, is_sample: self.is_sample }),
            Err(error) => Err(format!("Cannot open {}: {}", self.name, explain(&error))),
        }
    }
}

/// The library speaks to a game, which this is not.
pub(crate) fn explain(error: &Error) -> String {
    match error {
        Error::NewerFormat { format, .. } => {
            format!("the file has format {format}, and needs a later version of the viewer")
        }
        Error::CutShort => "the file is cut short before its first frame".into(),
        _ => error.to_string(),
    }
}

pub(crate) struct Opened {
    pub name: String,
    pub recording: Recording,
    pub is_sample: bool,
}

impl Opened {
    /// What its game has said of it.
    pub fn describe(&self, ui: &mut Ui) {
        let metadata = self.recording.summary().metadata();
        let game =
            if metadata.game().is_empty() { "a game without a name" } else { metadata.game() };
        ui.label(format!("A {} of {game}", if metadata.is_clip() { "clip" } else { "history" }));
        for (name, bytes) in metadata.entries().take(20) {
            match metadata.text(name).filter(|text| text.len() < 200) {
                Some(text) => ui.label(format!("{name}: {text}")),
                None => ui.label(format!("{name}: {} bytes", bytes.len())),
            };
        }
    }
}
