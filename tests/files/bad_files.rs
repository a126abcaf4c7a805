//! Files that must be refused, each for its own reason, and without harm to the game.

use std::io::Cursor;

use hecs::World;
use recorder::file::{Error, Metadata};
use recorder::hecs::WorldRecorder;
use recorder::{PlaybackController, Recorder};

use crate::worlds::{Height, controller, heights};
use crate::{load, save};

fn sound_file() -> Vec<u8> {
    let (mut world, mut playback) = (World::new(), controller());
    playback.set_metadata(Metadata::new("Climb").with("thumbnail", [0xff, 0, 7]));
    for frame in 0..40_u8 {
        world.spawn((Height(frame.into()),));
        playback.update(&mut world).unwrap();
    }
    let mut file = Vec::new();
    playback.save(&mut file).unwrap();
    file
}

/// The error for each file, none of which may change a game that is in the middle of a rewind.
fn refusals(files: impl IntoIterator<Item = Vec<u8>>) -> Vec<Error> {
    let (mut world, mut playback) = (World::new(), controller());
    playback.set_metadata(Metadata::new("Climb"));
    for height in [1.0, 2.0, 3.0] {
        world.spawn((Height(height),));
        playback.update(&mut world).unwrap();
    }
    playback.seek(&mut world, 1).unwrap();
    let errors =
        files.into_iter().map(|it| playback.load(&mut world, &it[..]).unwrap_err()).collect();
    assert_eq!((playback.frame(), heights(&mut world)), (1, vec![1.0, 2.0]));
    playback.seek(&mut world, 2).unwrap();
    assert_eq!((playback.range(), heights(&mut world)), (Some(0..=2), vec![1.0, 2.0, 3.0]));
    errors
}

#[test]
fn every_changed_bit_is_noticed() {
    let file = sound_file();
    let flipped = (0..file.len() * 8).map(|bit| {
        let mut file = file.clone();
        file[bit / 8] ^= 1 << (bit % 8);
        file
    });
    let errors = refusals(flipped.chain([[&file[..], &[0]].concat()]));
    let (signature, rest) = errors.split_at(64);
    assert!(signature.iter().all(|it| matches!(it, Error::NotOurs)));
    assert!(rest.iter().all(|it| matches!(it, Error::Corrupt(_))));
}

#[test]
fn a_file_that_ends_anywhere_is_cut_short() {
    let file = sound_file();
    let errors = refusals((0..file.len()).map(|len| file[..len].to_vec()));
    assert!(errors.iter().all(|it| matches!(it, Error::CutShort)));
}

#[test]
fn other_formats_and_other_games_have_errors_of_their_own() {
    let mut newer = b"\x89REC\r\n\x1a\n\x02\0\0\0".to_vec();
    newer.extend(crc32fast::hash(&newer).to_le_bytes());
    let (mut named, mut playback) = (Vec::new(), PlaybackController::new(Recorder::new()));
    playback.set_metadata(Metadata::new("Dive"));
    playback.update(&mut 0).unwrap();
    playback.save(&mut named).unwrap();

    let errors = refusals([b"{}".to_vec(), newer, named, save([1.5])]);
    assert!(matches!(errors[..2], [Error::NotOurs, Error::NewerFormat { format: 2, .. }]));
    assert!(matches!(&errors[2], Error::OtherGame { name, .. } if name == "Dive"));
    assert!(matches!(&errors[3], Error::OtherGame { name, .. } if name.is_empty()));
}

#[test]
fn metadata_is_read_from_the_start_of_a_file_alone() {
    let mut file = Cursor::new(sound_file());
    let metadata = Metadata::read(&mut file).unwrap();
    assert_eq!((metadata.game(), metadata.frames()), ("Climb", Some(0..=39)));
    assert_eq!(
        (metadata.get("thumbnail"), metadata.text("thumbnail")),
        (Some(&[0xff, 0, 7][..]), None)
    );
    assert!(file.position() < 64 && !metadata.is_clip());
    assert!(metadata.entries().eq([("thumbnail", &[0xff, 0, 7][..])]));

    let mut world = World::new();
    assert_eq!(controller().recover(&mut world, file).unwrap().frames, 0..=39);
}

#[test]
fn a_file_of_this_game_with_none_of_its_types_is_refused() {
    let (mut file, mut playback) = (Vec::new(), PlaybackController::new(Recorder::new()));
    playback.set_metadata(Metadata::new("Climb"));
    playback.update(&mut 0_u8).unwrap();
    playback.save(&mut file).unwrap();
    let error = refusals([file]).remove(0).to_string();
    assert!(error.starts_with("cannot load `u8`") && error.contains("`alias = ..`"), "{error}");
}

#[test]
fn a_length_is_checked_before_anything_is_allocated_for_it() {
    let mut file = sound_file()[..12].to_vec();
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&file);
    file.extend(checksum.clone().finalize().to_le_bytes());
    for (len, is_allowed) in [(1_u32 << 24, true), (u32::MAX, false)] {
        let (head, mut checksum) = ([&[1][..], &len.to_le_bytes()].concat(), checksum.clone());
        checksum.update(&head);
        let file = [&file[..], &head, &checksum.finalize().to_le_bytes()].concat();
        let memory = allocation_counter::measure(|| match Metadata::read(&file[..]) {
            Err(Error::CutShort) => assert!(is_allowed),
            other => assert!(matches!(other, Err(Error::TooLarge(_))) && !is_allowed),
        });
        assert!(memory.bytes_max < 1000);
    }
}

#[test]
fn a_file_that_compresses_very_well_is_within_the_limit_of_expansion() {
    let zeros = vec![0_u8; 4_000_000];
    assert!(load(&save([zeros.clone()]), Vec::<u8>::new()).unwrap().0 == [zeros]);
    assert_eq!(load(&save(vec![1_u8; 100_000]), 0_u8).unwrap().0.len(), 100_000);
}

#[test]
fn a_budget_that_no_frame_fits_refuses_the_file() {
    let recorder = WorldRecorder::new().track::<Height>();
    let (mut world, mut playback) = (World::new(), PlaybackController::new(recorder));
    playback.set_budget(playback.memory_used() + 100).unwrap();
    let error = playback.load(&mut world, &sound_file()[..]).unwrap_err();
    assert!(matches!(error, Error::Playback(recorder::Error::BudgetTooSmall { .. })));
    assert_eq!((world.len(), playback.range()), (0, None));
}
