//! Reading the history without touching the world.

use alloc::sync::Arc;
use core::any::type_name;
use core::ops::{Bound, RangeBounds};

use super::{Adapter, WorldRecorder};
use crate::Error;
use crate::container::inclusive;
use crate::schema::Codec;

impl<A: Adapter> WorldRecorder<A> {
    /// The component that `entity` had at `frame`. `None` if it had none, did not exist, or was
    /// immune. Entity handles in it are those of that frame.
    ///
    /// For many frames, [`trail`](Self::trail) is far faster.
    ///
    /// # Errors
    /// As for [`trail`](Self::trail).
    pub fn get<T: 'static>(&self, entity: A::Entity, frame: u64) -> Result<Option<T>, Error> {
        Ok(self.trail(entity, frame..=frame)?.next().map(|(_, value)| value))
    }

    /// The component of `entity` in each of `frames` in which it had one. An open end of `frames`
    /// is that end of the history. It decodes only what is stored next to this entity.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    ///
    /// let mut world = hecs::World::new();
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<i32>());
    /// let runner = world.spawn((0,));
    /// for x in 0..100 {
    ///     *world.get::<&mut i32>(runner).unwrap() = 2 * x;
    ///     playback.update(&mut world)?;
    /// }
    ///
    /// let trail: Vec<_> = playback.recorder().trail::<i32>(runner, 97..)?.collect();
    /// assert_eq!(trail, [(97, 194), (98, 196), (99, 198)]);
    /// # Ok::<(), recorder::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NothingRecorded`], [`Error::EmptySpan`], [`Error::OutOfRange`],
    /// [`Error::NotTracked`], [`Error::NotRecorded`] for frames from before `T` was tracked, and
    /// [`Error::UnknownEntity`] for an entity that no update has seen or no frame can reach.
    pub fn trail<T: 'static>(
        &self,
        entity: A::Entity,
        frames: impl RangeBounds<u64>,
    ) -> Result<impl DoubleEndedIterator<Item = (u64, T)>, Error> {
        let (first, last) = self.span(&frames)?;
        let tracked = self.columns.iter().find_map(|column| {
            Some((column, column.component.schema().downcast_ref::<Arc<dyn Codec<T>>>()?))
        });
        let (column, schema) = tracked.ok_or(Error::NotTracked(type_name::<T>()))?;
        let needed = if frames.start_bound() == Bound::Unbounded { last } else { first };
        if column.since.is_none_or(|since| needed < since) {
            return Err(Error::NotRecorded { component: column.name, frame: needed });
        }
        let slot = self.recorded_slot(entity).ok_or(Error::UnknownEntity)?;
        Ok(column.past(slot, first, last).into_iter().flat_map(move |(row, past)| {
            (past.first..=last).filter_map(move |frame| {
                Some((frame, schema.build(column.values.source(row, past.at(frame)?))?))
            })
        }))
    }

    /// The first and last frame of `frames`, which must be in the history.
    pub(super) fn span(&self, frames: &impl RangeBounds<u64>) -> Result<(u64, u64), Error> {
        let range = self.range.as_ref().ok_or(Error::NothingRecorded)?;
        let (start, end) = inclusive(frames).ok_or(Error::EmptySpan)?;
        let first = if frames.start_bound() == Bound::Unbounded { *range.start() } else { start };
        let last = if frames.end_bound() == Bound::Unbounded { *range.end() } else { end };
        Error::check_frame(first, self.range.clone())?;
        Error::check_frame(last, self.range.clone())?;
        Ok((first, last))
    }
}
