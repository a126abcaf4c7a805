//! Files of games whose types are not here.

use std::fs;

use recorder::file::Error;
use recorder::inspect::{Recording, Summary, Value};

use crate::Game;

fn has_unreadable(value: &Value) -> bool {
    matches!(value, Value::Opaque(_)) || value.parts().any(|(_, part)| has_unreadable(part))
}

fn count_links(value: &Value) -> usize {
    usize::from(matches!(value, Value::Entity(_)))
        + value.parts().map(|(_, it)| count_links(it)).sum::<usize>()
}

#[test]
fn every_sample_of_format_1_can_be_read_to_its_last_field() {
    let paths = fs::read_dir("tests/files/format_1").unwrap().map(|it| it.unwrap().path());
    let paths: Vec<_> = paths.filter(|it| it.extension().is_some_and(|it| it == "rec")).collect();
    assert!(paths.len() >= 14);
    for path in paths {
        let file = fs::read(&path).unwrap();
        let (recording, summary) =
            (Recording::read(&file[..]).unwrap(), Summary::read(&file[..]).unwrap());
        assert!(
            summary.branches().eq(recording.summary().branches())
                && summary.bookmarks().eq(recording.summary().bookmarks())
        );
        assert_eq!(
            (summary.types(), summary.file_bytes()),
            (recording.summary().types(), file.len() as u64)
        );
        let (line, mut links) = (recording.line(), 0);
        for entity in line.entities() {
            for value in line.series(entity, "", ..).unwrap().filter_map(|it| it.1) {
                assert!(!has_unreadable(&value), "{value} in {path:?}");
                links += count_links(&value);
            }
        }
        let has_handles = ["history", "clip", "rapier2d", "bevy_hierarchy"]
            .iter()
            .any(|it| path.file_stem().unwrap() == *it);
        assert!(links > 0 || !has_handles, "{path:?}");
        assert_eq!(
            line.first_difference(Recording::read(&file[..]).unwrap().line()),
            Ok(None),
            "{path:?}"
        );
    }
}

#[test]
fn what_a_crash_has_left_opens_and_says_so() {
    let mut game = Game::new();
    game.spawn("hero");
    let mut stream = game.playback.stream(Vec::new()).unwrap();
    for _ in 0..3 {
        game.play(10);
        stream.flush().unwrap();
    }
    let (file, mut lasts) = (stream.finish().unwrap(), Vec::new());
    for len in 0..=file.len() {
        match [
            Recording::read(&file[..len]).map(|it| it.line().range()),
            Summary::read(&file[..len]).map(|it| it.range()),
        ] {
            [Ok(range), Ok(skimmed)] if range == skimmed => lasts.push(*range.unwrap().end()),
            [Err(Error::CutShort), Err(Error::CutShort)] => assert!(lasts.is_empty()),
            other => panic!("{other:?} after {len} bytes"),
        }
        let damage =
            Summary::read(&file[..len]).map(|it| matches!(it.damage(), Some(Error::CutShort)));
        assert!(damage.is_err() || damage.is_ok_and(|it| it == (len < file.len())));
    }
    lasts.dedup();
    assert_eq!(lasts, [9, 19, 29]);

    let mut altered = file.clone();
    altered[file.len() - 30] ^= 1;
    let recording = Recording::read(&altered[..]).unwrap();
    assert!(
        matches!(recording.summary().damage(), Some(Error::Corrupt(_)))
            && recording.line().range() == Some(0..=19)
    );
    assert!(matches!(Recording::read(&b"GIF89a, and so on and so on"[..]), Err(Error::NotOurs)));
}
