//! Writing a file as the game is played.

use std::io::{self, Cursor, Write};
use std::time::Duration;

use recorder::file::Error;
use recorder::{PlaybackController, Recorder};

use crate::load;

const FRAME: Duration = Duration::from_micros(16_667);

#[test]
fn a_finished_stream_has_what_rewinds_and_clears_have_left() {
    let mut playback = PlaybackController::new(Recorder::new());
    (0..9).for_each(|mut x| playback.update(&mut x).unwrap());
    let (stream, mut x) = (playback.stream(Vec::new()).unwrap(), 0);
    playback.resume_and_clear(&mut x).unwrap();
    (10..15).for_each(|mut x| playback.update(&mut x).unwrap());
    let first = *playback.range().unwrap().start();
    playback.seek(&mut x, first + 1).unwrap();
    playback.resume(&mut x).unwrap();
    playback.update(&mut 20).unwrap();
    assert_eq!(load(&stream.finish().unwrap(), 0).unwrap().0, [10, 11, 20]);
    playback.update(&mut 21).unwrap();
}

#[test]
fn a_frame_is_in_the_file_within_three_seconds() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut playback) =
        (directory.path().join("a"), PlaybackController::new(Recorder::new()));
    let mut stream = playback.stream_to_path(&path).unwrap();
    for frame in 0..1000_u64 {
        playback.update(&mut [frame.pow(3); 50]).unwrap();
        stream.write(FRAME).unwrap();
        if frame >= 182 && frame % 7 == 0 {
            let (mut later, mut value) = (PlaybackController::new(Recorder::new()), [0_u64; 50]);
            let report = later.recover(&mut value, std::fs::File::open(&path).unwrap()).unwrap();
            let last = *report.frames.end();
            assert!(frame - last <= 182 && value == [last.pow(3); 50], "{last} of {frame}");
        }
    }
}

#[test]
fn recovery_keeps_what_is_before_any_damage() {
    let mut playback = PlaybackController::new(Recorder::new());
    let mut stream = playback.stream(Vec::new()).unwrap();
    for mut x in 0..30_u64 {
        playback.update(&mut x).unwrap();
        (x % 10 == 9).then(|| stream.flush().unwrap());
    }
    let file = stream.finish().unwrap();
    let mut ends = Vec::new();
    for len in 0..file.len() {
        let mut corrupt = file.clone();
        corrupt[len] ^= 4;
        let [cut, corrupt] = [&file[..len], &corrupt].map(|file| {
            let (mut later, mut x) = (PlaybackController::new(Recorder::new()), u64::MAX);
            let report = later.recover(&mut x, Cursor::new(file)).ok()?;
            assert!(
                report.frames == (0..=x) && report.to_string().contains("later ones are missing")
            );
            Some(x)
        });
        assert_eq!(cut, corrupt);
        ends.push(cut);
    }
    ends.dedup();
    assert_eq!(ends, [None, Some(9), Some(19), Some(29)]);
}

/// Has room for so many bytes.
struct SmallDisk<'a>(&'a mut Vec<u8>, usize);

impl Write for SmallDisk<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match bytes.len().min(self.1 - self.0.len()) {
            0 if !bytes.is_empty() => Err(io::ErrorKind::StorageFull.into()),
            len => self.0.write(&bytes[..len]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn the_game_plays_on_when_its_stream_fails() {
    let (mut playback, mut file) = (PlaybackController::new(Recorder::new()), Vec::new());
    let mut stream = playback.stream(SmallDisk(&mut file, 2000)).unwrap();
    let errors = (0..5000_u64).filter_map(|x| {
        playback.update(&mut x.pow(5)).unwrap();
        stream.write(FRAME).err()
    });
    let errors: Vec<_> = errors.collect();
    assert!(matches!(&errors[0], Error::Io(it) if it.kind() == io::ErrorKind::StorageFull));
    drop(stream);

    let mut x = 0_u64;
    let report = playback.recover(&mut x, Cursor::new(file)).unwrap();
    assert!(
        x > 0 && x == report.frames.end().pow(5) && matches!(report.damage, Some(Error::CutShort))
    );
}

#[test]
fn a_stream_that_nothing_writes_gives_up() {
    let mut playback = PlaybackController::new(Recorder::new()).with_window(2).unwrap();
    let mut stream = playback.stream(Vec::new()).unwrap();
    (0..140_u32).for_each(|x| playback.update(&mut vec![x; 1 << 18]).unwrap());
    assert!(matches!(stream.flush(), Err(Error::FellBehind)));
}

#[test]
fn a_stream_knows_the_branch_that_is_left_when_the_one_that_was_played_last_is_dropped() {
    let new = || PlaybackController::new(Recorder::new()).with_branches().unwrap();
    let (mut playback, mut score) = (new(), 0);
    let stream = playback.stream(Vec::new()).unwrap();
    (0..4).try_for_each(|mut score| playback.update(&mut score)).unwrap();
    let first_try = playback.branch();
    playback.seek(&mut score, 1).unwrap();
    (10..20).try_for_each(|mut score| playback.commit(&mut score)).unwrap();
    let second_try = playback.branch();
    playback.switch(&mut score, first_try, 3).unwrap();
    playback.drop_branch(second_try).unwrap();

    let report = new().load(&mut score, &stream.finish().unwrap()[..]).unwrap();
    assert_eq!((report.frames, score), (0..=3, 3));
}
