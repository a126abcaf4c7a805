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

/// Plays, forks and switches at random, and streams from some point on. Each value is that of one frame.
fn branching_game(seed: u64) -> (PlaybackController<Recorder<u32>>, Vec<u8>) {
    let (mut rng, mut stream) = (fastrand::Rng::with_seed(seed), None);
    let mut playback = PlaybackController::new(Recorder::new()).with_branches().unwrap();
    let (mut values, mut value, start) = (1.., 0, rng.usize(..6));
    for round in 0..6 {
        playback.resume(&mut value).unwrap();
        let frames = rng.usize(usize::from(round == 0)..20);
        values.by_ref().take(frames).for_each(|mut it| playback.update(&mut it).unwrap());
        stream = stream.or_else(|| (round == start).then(|| playback.stream(Vec::new()).unwrap()));
        let (branch, last) =
            rng.choice(playback.branches().map(|it| (it.id, it.last)).collect::<Vec<_>>()).unwrap();
        let frame = if rng.bool() { last } else { rng.u64(..=last) };
        playback.switch(&mut value, branch, frame).unwrap();
    }
    if rng.bool() {
        playback.resume(&mut value).unwrap();
        playback.update(&mut 0).unwrap();
    }
    playback.end_stream();
    (playback, stream.unwrap().finish().unwrap())
}

#[test]
fn any_loader_ends_up_on_the_branch_that_the_game_was_on_or_says_that_it_did_not() {
    for seed in 0..150 {
        let (game, file) = branching_game(seed);
        let last = *game.range().unwrap().end();
        for (has_branches, window, recovers) in
            (0..8).map(|it| (it & 1 > 0, (it & 2 > 0).then_some(8), it & 4 > 0))
        {
            let case = format!("seed {seed}: {has_branches}, {window:?}, {recovers}");
            let (mut playback, mut value) = (PlaybackController::new(Recorder::new()), 0_u32);
            has_branches.then(|| playback.keep_branches().unwrap());
            window.into_iter().for_each(|frames| playback.set_window(frames).unwrap());
            let report = match recovers {
                true => playback.recover(&mut value, Cursor::new(&file)),
                false => playback.load(&mut value, &file[..]),
            };
            if report.unwrap().dropped == ["the current branch"] {
                assert!(window.is_some() && !recovers, "{case}");
                continue;
            }
            let range = playback.range().unwrap();
            assert_eq!((playback.branch(), *range.end()), (game.branch(), last), "{case}");
            assert!(window.is_some() || *range.start() == 0, "{case}: {range:?}");
            let is_full = window.is_none_or(|it| *range.start() == (last + 1).saturating_sub(it));
            assert!(is_full || !recovers || playback.branches().count() > 1, "{case}: {range:?}");
            assert_eq!(playback.frame(), game.frame().max(*range.start()), "{case}");
            for frame in range {
                assert_eq!(playback.recorder().get(frame), game.recorder().get(frame), "{case}");
            }
        }
    }
}

#[test]
fn recovering_fills_a_window_from_a_branch_that_it_had_dropped() {
    let mut playback = PlaybackController::new(Recorder::new()).with_branches().unwrap();
    let (stream, first) = (playback.stream(Vec::new()).unwrap(), playback.branch());
    (0..50).for_each(|mut x| playback.update(&mut x).unwrap());
    playback.seek(&mut 0, 10).unwrap();
    (111..150).for_each(|mut x| playback.commit(&mut x).unwrap());
    playback.switch(&mut 0, first, 49).unwrap();
    playback.commit(&mut 50).unwrap();

    let mut playback = PlaybackController::new(Recorder::new()).with_window(20).unwrap();
    let report = playback.recover(&mut 0, Cursor::new(stream.finish().unwrap())).unwrap();
    assert_eq!((playback.range(), report.dropped), (Some(31..=50), vec!["branches".into()]));
    assert_eq!(playback.recorder().get(31), Ok(31));
}

#[test]
fn a_step_of_notes_does_not_hide_that_the_next_is_on_another_branch() {
    let mut playback = PlaybackController::new(Recorder::new()).with_branches().unwrap();
    let (main, mut value) = (playback.branch(), vec![0_u32]);
    (1..3).for_each(|it| playback.update(&mut vec![it]).unwrap());
    playback.seek(&mut value, 0).unwrap();
    playback.commit(&mut vec![3]).unwrap();
    let side = playback.branch();
    playback.switch(&mut value, main, 1).unwrap();
    playback.resume(&mut value).unwrap();

    let stream = playback.stream(Vec::new()).unwrap();
    playback.drop_branch(side).unwrap();
    playback.update(&mut vec![4]).unwrap();
    playback.load(&mut value, &stream.finish().unwrap()[..]).unwrap();
    assert_eq!(value, [4]);
}
