//! What is recorded. This is all the set-up that rewinding takes.

use recorder::components::{AudioSource, Light, Transform2};
use recorder::hecs::WorldRecorder;
use recorder::rapier2d::MotionRecorder;
use recorder::{Error, PlaybackController, Recorder};

use super::Rng;
use super::components::{Figure, Icicle, Lever, Platform, Player, Switch};

/// One controller keeps the entities, the rigid bodies and the random numbers in step.
pub type Playback = PlaybackController<(WorldRecorder, MotionRecorder, Recorder<Rng>)>;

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
    PlaybackController::new((entities, MotionRecorder::new(), Recorder::new()))
        .with_budget(BUDGET_BYTES)
}
