//! A panic in the game's code, at each point at which the library calls it.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use recorder::hecs::WorldRecorder;
use recorder::{Error, Mode, Recordable, Recorder};

use crate::game::{Game, X, games};

thread_local! {
    /// The number of calls of the game's code that are still to go well.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
}

fn burn() {
    if FUSE.replace(FUSE.get().and_then(|calls| calls.checked_sub(1))) == Some(0) {
        // Unlike `panic!`, this prints nothing.
        resume_unwind(Box::new(()));
    }
}

#[derive(Debug)]
struct Fragile(u16);

impl Clone for Fragile {
    fn clone(&self) -> Self {
        burn();
        Self(self.0)
    }
}

impl PartialEq for Fragile {
    fn eq(&self, other: &Self) -> bool {
        burn();
        self.0 == other.0
    }
}

#[derive(Recordable, Debug, PartialEq)]
#[record(on_pause = |_: &mut Self| burn(), on_resume = |_: &mut Self| burn())]
struct Vase(u16, Vec<Fragile>);

fn vase(number: u16) -> Vase {
    Vase(number, vec![Fragile(number), Fragile(number + 1)])
}

/// Runs `action` with a panic at the given call, and tells whether it came to that.
fn is_interrupted(calls: u32, action: impl FnOnce()) -> bool {
    FUSE.set(Some(calls));
    let result = catch_unwind(AssertUnwindSafe(action));
    FUSE.set(None);
    result.map_err(|panic| assert!(panic.is::<()>(), "the library has panicked")).is_err()
}

fn play(game: &mut Game) {
    let vases = [1, 2, 3].map(|number| game.world.spawn((X(0.0), vase(number))));
    game.update();
    game.set(vases[0], vase(4));
    game.world.despawn(vases[1]).unwrap();
    game.world.despawn(vases[2]).unwrap();
    game.update();
    game.playback.check_determinism(&mut game.world, 1, |_, _, _| burn()).unwrap();
    game.seek(0);
    assert_eq!(vases.map(|it| game.world.get::<&Vase>(it).unwrap().0), [1, 2, 3]);
    game.resume();
}

#[test]
fn a_controller_refuses_to_go_on_until_it_is_cleared() {
    for calls in 0.. {
        for mut game in games(9, || WorldRecorder::new().track::<X>().track::<Vase>()) {
            if !is_interrupted(calls, || play(&mut game)) {
                return assert!(calls > 20);
            }
            assert_eq!(game.playback.status().mode(), Mode::Interrupted);
            assert_eq!(game.playback.update(&mut game.world), Err(Error::Interrupted));
            assert_eq!(game.playback.resume(&mut game.world), Err(Error::Interrupted));
            assert_eq!(game.playback.emit(0), Err(Error::Interrupted));

            game.playback.clear();
            assert_eq!(game.world.iter().count(), game.world.len() as usize);
            play(&mut game);
            assert_eq!(game.world.iter().count(), game.world.len() as usize);
        }
    }
}

#[test]
fn a_lone_recorder_loses_only_the_frame_that_it_was_recording() {
    for calls in 0.. {
        let mut history = Recorder::new();
        history.push(&vase(0)).unwrap();
        if !is_interrupted(calls, || _ = history.push(&vase(1))) {
            return assert!(calls > 2);
        }
        history.push(&vase(2)).unwrap();
        assert_eq!([0, 1].map(|frame| history.get(frame).unwrap()), [vase(0), vase(2)]);
    }
}
