//! The world recorder's methods for a view.

use super::WorldRecorder;
use crate::error::Error;
use crate::world::adapter::Adapter;
use crate::world::view::View;

impl<A: Adapter> WorldRecorder<A> {
    /// Moves `view` to `position`, in frames of the current branch, and makes `world` show that. Between two
    /// frames it is blended. The recorded world and its playhead stay as they are.
    ///
    /// `world` is the view's own, and the same in each call. A step costs about what one of a rewind does.
    /// After a switch, or once the frame that it showed has been replaced, the next can be a seek from the game's playhead.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`], [`Error::OutOfRange`], and [`Error::InvalidPosition`] if `position` is negative
    /// or not finite. [`Error::WrongWorld`] for the view of another recorder, for the recorded world and, where
    /// worlds can be told apart, for another than the last. [`Error::Interrupted`] for a view in which
    /// the game's code has panicked. [`Error::Refused`] if a tracked type holds handles, and the adapter has no
    /// [`SAVED_HANDLES`](Adapter::SAVED_HANDLES).
    #[inline(never)]
    pub fn show(
        &mut self,
        view: &mut View<A>,
        world: &mut A::World,
        position: f64,
    ) -> Result<(), Error> {
        view.show((&mut self.history, &self.mirror, &self.identity), world, position)
    }

    /// The double that a recorded entity, living or dead, has in the world of `view`, if it is there.
    #[must_use]
    pub fn double_of(&self, view: &View<A>, entity: A::Entity) -> Option<A::Entity> {
        view.handle((&self.history, &self.identity), self.mirror.find(&self.history, entity)?)
    }

    /// The handle in the recorded world of the entity that has this `double`, unless it is gone from there.
    #[must_use]
    pub fn original_of(&self, view: &View<A>, double: A::Entity) -> Option<A::Entity> {
        let id = view.id((&self.history, &self.identity), double)?;
        self.mirror.entry(id).is_alive.then(|| self.mirror.handle(id))
    }
}
