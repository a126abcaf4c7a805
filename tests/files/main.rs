//! Saving, streaming and loading. `tests/world/mixed` mixes these with every other feature.

mod bad_files;
mod disk;
mod forged;
mod format_1;
mod ghosts;
mod patches;
mod streams;
mod values;
mod worlds;

use recorder::file::{Error, Report};
use recorder::{PlaybackController, Recordable, Recorder};

/// A file with one frame for each of `values`.
fn save<T: Recordable>(values: impl IntoIterator<Item = T>) -> Vec<u8> {
    let (mut playback, mut file) = (PlaybackController::new(Recorder::new()), Vec::new());
    values.into_iter().for_each(|mut value| playback.update(&mut value).unwrap());
    playback.save(&mut file).unwrap();
    file
}

/// Every frame of a file, as a game whose value is `value` sees it.
fn load<T: Recordable + Clone>(file: &[u8], mut value: T) -> Result<(Vec<T>, Report), Error> {
    let mut playback = PlaybackController::new(Recorder::new());
    let report = playback.load(&mut value, file)?;
    let frames = report.frames.clone().map(|frame| {
        playback.seek(&mut value, frame).unwrap();
        value.clone()
    });
    Ok((frames.collect(), report))
}
