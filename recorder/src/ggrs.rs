//! Rollback netcode, with [ggrs](https://docs.rs/ggrs) for the network.
//!
//! ggrs asks a game to save, load and advance. [`answer`] does that with a controller's history, so the game
//! needs no snapshot of its own. Give the controller a window of at least ggrs's prediction window plus 2.
//!
//! ```
//! use ggrs::{Config, PredictRepeatLast, SessionBuilder};
//! use recorder::{PlaybackController, Recorder};
//!
//! struct Net;
//!
//! impl Config for Net {
//!     type Input = i8;
//!     type InputPredictor = PredictRepeatLast;
//!     type State = u64; // A frame of the history.
//!     type Address = ();
//! }
//!
//! let mut session = SessionBuilder::<Net>::new().with_num_players(1)?.start_synctest_session()?;
//! let (mut playback, mut x) = (PlaybackController::new(Recorder::new()).with_window(10)?, 0);
//! for _ in 0..100 {
//!     session.add_local_input(0, 2)?;
//!     recorder::ggrs::answer(session.advance_frame()?, &mut playback, &mut x, |x, _, inputs| {
//!         **x += i32::from(inputs[0].0);
//!     })?;
//! }
//! assert_eq!((x, playback.frame()), (200, 100));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use ggrs::{Config, GgrsRequest, InputStatus};

use crate::controller::PlaybackController;
use crate::error::Error;
use crate::timeline::Timeline;

const OUT_OF_STEP: Error =
    Error::Refused("ggrs and the history are on different frames; let `answer` make every update");

/// Answers the requests of one call of `advance_frame`, and records each frame.
///
/// `step` simulates one frame with the inputs of all players. A load and the frames that follow it are a
/// [`roll_back`](PlaybackController::roll_back), which tells which events have changed. A save holds only the
/// number of the frame, and its [`checksum`](PlaybackController::checksum), for ggrs's sync test and its
/// detection of desyncs. An empty history starts with `state` as it is.
///
/// # Errors
/// Those of `roll_back`, `checksum` and [`update`](PlaybackController::update), such as
/// [`Error::OutOfRange`] for a window that is too short. The session cannot go on after one.
pub fn answer<'a, R: Timeline, T: Config<State = u64>>(
    requests: impl IntoIterator<Item = GgrsRequest<T>>,
    playback: &mut PlaybackController<R>,
    mut state: R::State<'a>,
    mut step: impl FnMut(&mut R::State<'a>, &mut PlaybackController<R>, &[(T::Input, InputStatus)]),
) -> Result<(), Error> {
    // A game that knows the type of its state can lend that again, and so needs only the public methods.
    if playback.is_playback() {
        return Err(Error::InPlayback);
    } else if playback.range().is_none() {
        playback.update_state(&mut state)?;
    }
    let mut requests = requests.into_iter();
    while let Some(request) = after_saves(&mut requests, playback)? {
        match request {
            GgrsRequest::LoadGameState { cell, .. } => {
                let frame = cell.load().ok_or(OUT_OF_STEP)?;
                playback.roll_back_state(&mut state, frame, |state, playback, _| {
                    match after_saves(&mut requests, playback)? {
                        Some(GgrsRequest::AdvanceFrame { inputs }) => {
                            step(state, playback, &inputs)
                        }
                        _ => return Err(OUT_OF_STEP),
                    }
                    Ok(())
                })?;
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                step(&mut state, playback, &inputs);
                playback.update_state(&mut state)?;
            }
            GgrsRequest::SaveGameState { .. } => {}
        }
    }
    Ok(())
}

/// Answers the saves that come next, and returns the request after those.
fn after_saves<T: Config<State = u64>>(
    requests: &mut impl Iterator<Item = GgrsRequest<T>>,
    playback: &mut PlaybackController<impl Timeline>,
) -> Result<Option<GgrsRequest<T>>, Error> {
    for request in requests {
        let GgrsRequest::SaveGameState { cell, frame } = request else { return Ok(Some(request)) };
        cell.save(frame, Some(playback.frame()), Some(playback.checksum()?.into()));
    }
    Ok(None)
}
