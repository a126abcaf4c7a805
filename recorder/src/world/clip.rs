//! Copies of what some entities did, which outlive the history.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::ops::{RangeBounds, RangeInclusive};

use super::component::{Past, Stage};
use super::renames::Mapping;
use super::{Access, Adapter, WorldRecorder};
use crate::schema::{Codec, Feature, Mode, Sink, Source, Stores};
use crate::values::{Values, layout_of};
use crate::{Error, FrameRecordContainer, Handles};

/// What some entities, its *actors*, did over a span of frames. Play it on others with
/// [`WorldRecorder::play_clip`].
///
/// It is a copy, so it outlives truncation, eviction and `clear`, and is not counted in the
/// budget. Cloning it is cheap.
pub struct Clip<A: Adapter> {
    frames: RangeInclusive<u64>,
    pub(super) actors: Vec<A::Entity>,
    /// Each handle that an actor had in those frames, and the actor.
    names: Vec<(A::Entity, usize)>,
    /// The actor and the type of each part.
    parts: Vec<(usize, TypeId, Arc<dyn Part<A>>)>,
}

impl<A: Adapter> Clip<A> {
    /// The frames that it was cut from.
    #[must_use]
    pub fn frames(&self) -> RangeInclusive<u64> {
        self.frames.clone()
    }

    /// The entities that it was cut from.
    #[must_use]
    pub fn actors(&self) -> &[A::Entity] {
        &self.actors
    }

    /// Leaves out components of type `T`, such as the marker that makes an entity the player.
    #[must_use]
    pub fn without<T: 'static>(self) -> Self {
        self.filter(|id| id != TypeId::of::<T>())
    }

    /// Leaves out all components but those of type `T`. For several, use [`filter`](Self::filter).
    #[must_use]
    pub fn only<T: 'static>(self) -> Self {
        self.filter(|id| id == TypeId::of::<T>())
    }

    /// Leaves out the component types for which `keep` is false.
    #[must_use]
    pub fn filter(mut self, mut keep: impl FnMut(TypeId) -> bool) -> Self {
        self.parts.retain(|(_, id, _)| keep(*id));
        self
    }

    /// Makes `cast` map the handles of each actor to that of its ghost.
    pub(super) fn cast(&self, cast: &mut Mapping<A::Entity>, ghost: impl Fn(usize) -> A::Entity) {
        cast.0.clear();
        cast.0.extend(self.names.iter().map(|&(name, actor)| (name, ghost(actor))));
    }

    /// Shows `frame` on the ghost of each actor that has one.
    pub(super) fn perform(
        &self,
        stage: &mut Stage<'_, A>,
        frame: u64,
        cast: &Mapping<A::Entity>,
        ghost: impl Fn(usize) -> Option<A::Entity>,
    ) {
        for (actor, _, part) in &self.parts {
            if let Some(ghost) = ghost(*actor).filter(|&it| stage.adapter.contains(stage.world, it))
            {
                part.perform(stage, ghost, frame, &cast.handles());
            }
        }
        stage.adapter.flush(stage.world);
    }
}

impl<A: Adapter> Clone for Clip<A> {
    fn clone(&self) -> Self {
        Self {
            frames: self.frames(),
            actors: self.actors.clone(),
            names: self.names.clone(),
            parts: self.parts.clone(),
        }
    }
}

impl<A: Adapter> fmt::Debug for Clip<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clip = f.debug_struct("Clip");
        clip.field("frames", &self.frames).field("actors", &self.actors).finish_non_exhaustive()
    }
}

impl<A: Adapter> WorldRecorder<A> {
    /// Copies the tracked components of `actors` over `frames`. An open end of `frames` is that
    /// end of the history. To keep the future that a resume will discard, cut it before resuming.
    ///
    /// # Errors
    /// [`Error::NothingRecorded`], [`Error::EmptySpan`], [`Error::OutOfRange`] and
    /// [`Error::UnknownEntity`].
    pub fn clip(
        &self,
        actors: &[A::Entity],
        frames: impl RangeBounds<u64>,
    ) -> Result<Clip<A>, Error> {
        let (first, last) = self.span(&frames)?;
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        for (actor, &entity) in actors.iter().enumerate() {
            let slot = self.recorded_slot(entity).ok_or(Error::UnknownEntity)?;
            names.extend(self.renames.names(&self.roster, slot, first, last).map(|it| (it, actor)));
            for column in &self.columns {
                if let Some((row, past)) = column.past(slot, first, last)
                    && (first..=last).any(|frame| past.at(frame).is_some())
                {
                    parts.push((
                        actor,
                        column.id,
                        column.component.cut(&column.values, row, &past),
                    ));
                }
            }
        }
        Ok(Clip { frames: first..=last, actors: actors.to_vec(), names, parts })
    }
}

/// One component of one actor.
pub(super) trait Part<A: Adapter>: Send + Sync {
    /// Gives `ghost` the component as the actor had it at `frame`.
    fn perform(&self, stage: &mut Stage<'_, A>, ghost: A::Entity, frame: u64, cast: &Handles<'_>);
}

struct Recording<T> {
    schema: Arc<dyn Codec<T>>,
    /// Where in `words` each value is. `None` while the component is absent.
    starts: FrameRecordContainer<Option<usize>>,
    words: Vec<u32>,
    stores: Stores,
}

pub(super) fn cut<A: Access<T>, T: 'static>(
    schema: &Arc<dyn Codec<T>>,
    values: &Values,
    row: u32,
    past: &Past,
) -> Arc<dyn Part<A>> {
    let (mut starts, mut words) = (FrameRecordContainer::new(), Vec::new());
    let (mut stores, mut latest) = (layout_of(&**schema).stores, alloc::vec![0; schema.width()]);
    let changes = |&frame: &u64| past.presence.changes_at(frame) || past.words.changes_at(frame);
    for frame in (past.first..=past.last).filter(changes) {
        let value = past.at(frame).and_then(|words| schema.build(values.source(row, words)));
        starts.set(frame, value.is_some().then_some(words.len()));
        if let Some(value) = value {
            let is_fresh = words.is_empty();
            schema.keep(&value, 0, 0, &mut stores);
            schema.store(
                &value,
                Sink { words: &mut latest, lane: 0, stores: &mut stores, is_fresh, heap: None },
            );
            words.extend_from_slice(&latest);
        }
    }
    words.shrink_to_fit();
    Arc::new(Recording { schema: schema.clone(), starts, words, stores })
}

impl<A: Access<T>, T: 'static> Part<A> for Recording<T> {
    fn perform(&self, stage: &mut Stage<'_, A>, ghost: A::Entity, frame: u64, cast: &Handles<'_>) {
        let (schema, Stage { adapter, world }) = (&*self.schema, stage);
        let Some(start) = self.starts.get(frame) else { return };
        let has_it = adapter.get(world, ghost, |_| ()).is_some();
        let Some(start) = *start else {
            if has_it {
                adapter.remove(world, ghost);
            }
            return;
        };
        let stored = Source { words: &self.words[start..], lane: 0, row: 0, stores: &self.stores };
        if has_it && !schema.has(Feature::Handle(cast), 0) {
            return adapter.modify(world, ghost, |value| schema.load(value, stored, Mode::Resume));
        }
        let Some(mut built) = schema.build(stored) else { return };
        schema.map_handles(&mut built, cast);
        if has_it {
            adapter.modify(world, ghost, |value| schema.assign(value, &mut built, Mode::Resume));
        } else {
            adapter.insert(world, ghost, built);
        }
    }
}
