//! Rewinding a [hecs](https://docs.rs/hecs) world.
//!
//! ```
//! use recorder::PlaybackController;
//! use recorder::components::Transform2;
//! use recorder::hecs::{Immune, WorldRecorder};
//!
//! let mut world = hecs::World::new();
//! let player = world.spawn((Transform2::default(),));
//! let camera = world.spawn((Transform2::default(), Immune));
//! let mut playback = PlaybackController::new(WorldRecorder::new().track::<Transform2>());
//! playback.update(&mut world)?;
//!
//! for transform in world.query_mut::<&mut Transform2>() {
//!     transform.translation = [5.0, 0.0];
//! }
//! playback.update(&mut world)?;
//!
//! playback.seek(&mut world, 0)?;
//! assert_eq!(world.get::<&Transform2>(player).unwrap().translation, [0.0, 0.0]);
//! assert_eq!(world.get::<&Transform2>(camera).unwrap().translation, [5.0, 0.0]);
//! # Ok::<(), recorder::Error>(())
//! ```

mod adapter;
mod freelist;

pub use adapter::HecsAdapter;
use hecs::Entity;

use crate::Recordable;
use crate::schema::{self, Schema};

/// The history of a hecs world.
pub type WorldRecorder = crate::world::WorldRecorder<HecsAdapter>;

/// What some entities of a hecs world did, to play on others.
pub type Clip = crate::world::Clip<HecsAdapter>;

/// Puts an entity outside time: it is not recorded, and no seek touches it.
///
/// Give it to the camera and the UI, or add and remove it during play. Seeking to a frame at which
/// an entity was immune leaves it as it is, and one that is despawned while immune stays gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Immune;

impl Recordable for Entity {
    #[inline(always)]
    fn schema() -> impl Schema<Self> {
        let from_bits = |bits| Self::from_bits(bits).unwrap_or(Self::DANGLING);
        schema::via(|entity: &Self| entity.to_bits().get(), from_bits)
            .handles(|entity, handles| handles.visit(entity))
    }
}
