//! Real files, written by processes that are killed or run out of room.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use recorder::file::Error;
use recorder::{PlaybackController, Recorder};

use crate::{load, save};

/// Tells a test that it is the child, and where to write.
const PATH: &str = "RECORDER_TEST_FILE";

/// Runs `test` in a process of its own, after the shell's `commands`.
fn child(test: &str, path: &Path, commands: &str) -> Child {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!("{commands} exec \"$0\" --exact disk::{test} --nocapture"));
    shell.arg(std::env::current_exe().unwrap()).env(PATH, path);
    shell.stdout(Stdio::piped()).spawn().unwrap()
}

/// Kills `child` once it has printed `count` numbers, and returns the last that it got to print.
fn kill_after(mut child: Child, count: usize) -> u64 {
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut numbers = lines.filter_map(|line| line.unwrap().parse().ok());
    let seen = numbers.nth(count - 1).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    numbers.last().unwrap_or(seen)
}

fn noise(seed: u64) -> [u64; 100] {
    let mut rng = fastrand::Rng::with_seed(seed);
    std::array::from_fn(|index| if index == 0 { seed } else { rng.u64(..) })
}

/// Whether the game of the next test goes back ten frames before this tick.
const fn rewinds(tick: u64) -> bool {
    tick % 50 == 49
}

#[test]
fn a_killed_game_loses_less_than_five_seconds() {
    let (mut playback, mut value) = (PlaybackController::new(Recorder::new()), noise(0));
    if let Some(path) = std::env::var_os(PATH) {
        let mut stream = playback.stream_to_path(path).unwrap();
        for tick in 0.. {
            if rewinds(tick) {
                playback.seek(&mut value, playback.frame() - 10).unwrap();
                playback.resume(&mut value).unwrap();
            }
            playback.update(&mut noise(tick)).unwrap();
            stream.write(Duration::from_secs(1) / 60).unwrap();
            println!("{tick}");
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("game");
    for ticks in (200..2000).step_by(173) {
        let last =
            kill_after(child("a_killed_game_loses_less_than_five_seconds", &path, ""), ticks);
        let report = playback.recover(&mut value, File::open(&path).unwrap()).unwrap();
        assert!(matches!(report.damage, Some(Error::CutShort)) && value[0] + 300 > last);
        let mut kept = Vec::new();
        for tick in 0..=value[0] {
            kept.truncate(kept.len() - if rewinds(tick) { 10 } else { 0 });
            kept.push(tick);
        }
        assert_eq!(report.frames, 0..=kept.len() as u64 - 1);
        for (frame, tick) in (0..).zip(kept) {
            playback.seek(&mut value, frame).unwrap();
            assert_eq!(value, noise(tick));
        }
    }
}

#[test]
fn a_game_that_is_killed_while_it_saves_leaves_a_whole_file() {
    if let Some(path) = std::env::var_os(PATH) {
        let mut playback = PlaybackController::new(Recorder::new()).with_window(200).unwrap();
        for tick in 0.. {
            playback.update(&mut noise(tick)).unwrap();
            if tick >= 200 {
                playback.save_to_path(&path).unwrap();
                println!("{tick}");
            }
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("game");
    for saves in 1..8 {
        let test = "a_game_that_is_killed_while_it_saves_leaves_a_whole_file";
        let last = kill_after(child(test, &path, ""), saves);
        let (frames, _) = load(&fs::read(&path).unwrap(), noise(0)).unwrap();
        assert!([noise(last), noise(last + 1)].contains(&frames[199]));
    }
}

#[test]
fn a_save_without_room_leaves_the_old_file_and_nothing_else() {
    if let Some(path) = std::env::var_os(PATH) {
        let mut playback = PlaybackController::new(Recorder::new());
        (0..200).for_each(|tick| playback.update(&mut noise(tick)).unwrap());
        assert!(matches!(playback.save_to_path(&path), Err(Error::Io(_))));
        assert!(matches!(playback.stream_to_path(&path), Err(Error::Io(_))));
        return;
    }
    let directory = tempfile::tempdir().unwrap();
    let (path, old) = (directory.path().join("game"), save([noise(1)]));
    fs::write(&path, &old).unwrap();
    let test = "a_save_without_room_leaves_the_old_file_and_nothing_else";
    let output = child(test, &path, "trap '' XFSZ; ulimit -f 20;").wait_with_output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("1 passed"));
    assert!(fs::read(&path).unwrap() == old && fs::read_dir(&directory).unwrap().count() == 1);
}

#[test]
fn a_stream_spares_an_older_file_until_it_has_a_frame_and_is_not_saved_over() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("autosave.rec");
    fs::write(&path, save([1, 2, 3])).unwrap();
    let frames_on_disk = || load(&fs::read(&path).unwrap(), 0).unwrap().0;

    let (mut playback, mut score) = (PlaybackController::new(Recorder::new()), 0);
    let stream = playback.stream_to_path(&path).unwrap();
    assert!(!stream.has_ended());
    playback.recover(&mut score, fs::File::open(&path).unwrap()).unwrap();
    assert!(stream.has_ended() && stream.finish().is_ok());
    assert_eq!(
        (frames_on_disk(), fs::read_dir(folder.path()).unwrap().count()),
        (vec![1, 2, 3], 1)
    );

    playback.clear();
    let stream = playback.stream_to_path(&path).unwrap();
    playback.update(&mut 7).unwrap();
    assert!(playback.save_to_path(&path).unwrap_err().to_string().contains("`end_stream`"));
    playback.update(&mut 8).unwrap();
    stream.finish().unwrap();
    assert_eq!(frames_on_disk(), [7, 8]);
    playback.save_to_path(&path).unwrap();
}
