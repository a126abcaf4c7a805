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
mod immune;
pub(crate) mod precompiled;
mod spawning;

pub use adapter::HecsAdapter;
use hecs::{Entity, World};
pub use immune::Immune;

use crate::Recordable;
use crate::schema::{self, Schema};

/// The history of a hecs world.
pub type WorldRecorder = crate::world::WorldRecorder<HecsAdapter>;

/// What some entities of a hecs world did, to play on others.
pub type Clip = crate::world::Clip<HecsAdapter>;

/// A second playhead in the history of a hecs world.
pub type View = crate::world::View<HecsAdapter>;

impl WorldRecorder {
    /// [Despawns](Self::despawn) every entity, immune ones too. Use it in place of `World::clear`
    /// when the history is to go on: after that, hecs issues the same handles again, and a new
    /// entity is taken for the old one that had its handle.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    ///
    /// let mut world = hecs::World::new();
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<i32>());
    /// let hero = world.spawn((1, "hero"));
    /// playback.update(&mut world)?;
    ///
    /// playback.recorder_mut().despawn_all(&mut world);
    /// world.spawn((2, "camera"));
    /// playback.update(&mut world)?;
    ///
    /// playback.seek(&mut world, 0)?;
    /// assert_eq!(*world.get::<&&str>(hero).unwrap(), "hero");
    /// # Ok::<(), recorder::Error>(())
    /// ```
    pub fn despawn_all(&mut self, world: &mut World) {
        world.flush();
        let entities: alloc::vec::Vec<_> = world.iter().map(|it| it.entity()).collect();
        // Each is in the world, so this cannot fail.
        entities.into_iter().rev().for_each(|entity| _ = self.despawn(world, entity));
    }
}

impl Recordable for Entity {
    #[inline]
    fn schema() -> impl Schema<Self> {
        let from_bits = |bits| Self::from_bits(bits).unwrap_or(Self::DANGLING);
        schema::via(|entity: &Self| entity.to_bits().get(), from_bits)
            .meaning("hecs handle")
            .handles(|entity, handles| handles.visit(entity))
    }
}
