//! What is recorded. This is all the set-up that rewinding and saving take.

use recorder::components::{AudioSource, Light, Transform2};
use recorder::hecs::WorldRecorder;
use recorder::rapier2d::MotionRecorder;
use recorder::{Error, PlaybackController, Recorder};

use super::components::*;
use super::physics::Body;
use super::timeless::Timeless;
use super::{Event, Rng};

/// One controller keeps the entities, the rigid bodies and the random numbers in step.
pub type Playback =
    PlaybackController<(WorldRecorder, MotionRecorder, Recorder<Rng>, Recorder<Timeless>)>;

/// Beyond this, the oldest frames go.
const BUDGET_BYTES: usize = 32_000_000;

pub fn controller() -> Result<Playback, Error> {
    let entities = WorldRecorder::new()
        .track::<Transform2>()
        .track::<Figure>()
        .track::<Light>()
        .track::<AudioSource>()
        .track::<Player>()
        .track::<Icicle>()
        .track::<Platform>()
        .track::<Switch>()
        .track::<Lever>();
    // These never change.
    let entities = entities.track::<Body>().track::<Size>().track::<Solid>().track::<Lamp>();
    let entities = entities.track::<Pane>().track::<Shard>().track::<Ghost>();
    let entities = entities.track::<Wire>().track::<Route>().track::<Gate>().track::<Name>();
    let mut playback = PlaybackController::new((
        entities,
        MotionRecorder::new(),
        Recorder::new(),
        Recorder::new(),
    ));
    playback.register_events::<Event>();
    playback.with_budget(BUDGET_BYTES)
}
