//! Copies of what some entities did, which outlive the history.

#[cfg(feature = "file")]
pub(super) mod file;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::ops::RangeInclusive;

use super::adapter::Adapter;
use super::component::{Component, Live, NewValue};
use super::directory::Mapping;
use super::history::{Column, History};
use crate::buffer::Buffer;
use crate::handles::Handles;
use crate::index::EntityId;
use crate::schema::{Cache, Scratch};
use crate::values::Excerpt;

/// What some entities, its *actors*, did over a span of frames. Play it on others with
/// [`WorldRecorder::play_clip`](crate::world::WorldRecorder::play_clip).
///
/// It is a copy, so it outlives truncation, eviction and `clear`. Cloning it is cheap. It counts
/// towards a budget only once it has ended, while a rewind could still make it play on.
pub struct Clip<A: Adapter> {
    frames: RangeInclusive<u64>,
    actors: Vec<A::Entity>,
    /// Each handle that an actor had in those frames, and the actor.
    names: Vec<(A::Entity, usize)>,
    /// The actor of each part.
    parts: Vec<(usize, Arc<Part<A>>)>,
    /// If it is from another world, what the handles of all but its actors become.
    dangling: Option<A::Entity>,
}

impl<A: Adapter> Clip<A> {
    /// Copies the frames `first..=last` of `actors`, each of which is given with its id.
    pub(super) fn cut(
        history: &History<A::Entity>,
        components: &[&Arc<dyn Component<A>>],
        actors: &[(A::Entity, EntityId)],
        (first, last): (u64, u64),
    ) -> Self {
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        let ids: Vec<_> = actors.iter().map(|(_, id)| *id).collect();
        for (actor, &id) in ids.iter().enumerate() {
            let own = history.names().over(history.lives(), id, first, last);
            names.extend(own.into_iter().map(|name| (name, actor)));
        }
        history.read(&ids, 0..components.len(), first..=last, &mut |column, cursors| {
            for (actor, cursor) in cursors.into_iter().enumerate() {
                let excerpt =
                    cursor.map(|it| Excerpt::of_cursor(history.columns()[column].ty(), it));
                let part =
                    excerpt.map(|it| Part { excerpt: it, component: components[column].clone() });
                parts.extend(part.map(|part| (actor, Arc::new(part))));
            }
        });
        parts.sort_by_key(|(actor, _)| *actor);
        let actors = actors.iter().map(|it| it.0).collect();
        Self { frames: first..=last, actors, names, parts, dangling: None }
    }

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
        self.parts.retain(|(_, part)| keep(part.excerpt.ty().id));
        self
    }

    /// Shows `frame` on `ghosts`, which has the handle of each actor's ghost, and whether it is
    /// to be written. The rest is room to work in.
    pub(super) fn show(
        &self,
        live: &mut Live<'_, A>,
        frame: u64,
        ghosts: &[(A::Entity, bool)],
        (cast, scratch): (&mut Mapping<A::Entity>, &mut Scratch),
    ) {
        cast.clear();
        cast.otherwise = self.dangling;
        cast.known.extend(self.names.iter().map(|&(name, actor)| (name, ghosts[actor].0)));
        for (actor, part) in &self.parts {
            if let (handle, true) = ghosts[*actor]
                && live.adapter.contains(live.world, handle)
            {
                part.apply(live, handle, frame, (&cast.handles(), scratch));
            }
        }
        scratch.finish();
        live.adapter.flush(live.world);
    }

    /// Its heap memory, with that of each part split between the clips that share it.
    pub(super) fn share_of_bytes(&self) -> usize {
        let bytes = |part: &Part<A>| size_of::<(Part<A>, [usize; 2])>() + part.excerpt.bytes();
        let parts = self.parts.iter().map(|(_, part)| bytes(part) / Arc::strong_count(part));
        self.actors.bytes() + self.names.bytes() + self.parts.bytes() + parts.sum::<usize>()
    }
}

impl<A: Adapter> Clone for Clip<A> {
    fn clone(&self) -> Self {
        Self {
            frames: self.frames(),
            actors: self.actors.clone(),
            names: self.names.clone(),
            parts: self.parts.clone(),
            dangling: self.dangling,
        }
    }
}

impl<A: Adapter> fmt::Debug for Clip<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clip = f.debug_struct("Clip");
        clip.field("frames", &self.frames).field("actors", &self.actors).finish_non_exhaustive()
    }
}

/// One component of one entity, over some frames.
pub(super) struct Part<A: Adapter> {
    excerpt: Excerpt,
    component: Arc<dyn Component<A>>,
}

impl<A: Adapter> Part<A> {
    /// The component as an entity in the world has it, or does not, as frame 0.
    pub fn of_entity(
        (column, component): (&Column, Arc<dyn Component<A>>),
        live: &Live<'_, A>,
        entity: A::Entity,
    ) -> Self {
        let mut excerpt = Excerpt::of_value(column.ty(), None);
        component.get(live, entity, &mut |it| excerpt = Excerpt::of_value(column.ty(), Some(it)));
        Self { excerpt, component }
    }

    /// Gives `entity` the component as it is at `frame`, with `handles` updated.
    pub fn apply(
        &self,
        live: &mut Live<'_, A>,
        entity: A::Entity,
        frame: u64,
        (handles, scratch): (&Handles<'_>, &mut Scratch),
    ) {
        let Some(words) = self.excerpt.words_at(frame) else { return };
        let (ty, mut cache) = (self.excerpt.ty(), Cache::default());
        let (reader, handles) = (&mut self.excerpt.reader(&mut cache), ty.relevant(handles));
        match (words, self.component.get(live, entity, &mut |_| ())) {
            (Some(words), true) => {
                self.component.modify(live, entity, &mut |value| match handles {
                    Some(handles) => ty.load_mapped((words, reader), handles, (value, 0), scratch),
                    None => value.load(0, 1, words, reader) != 0,
                })
            }
            (Some(words), false) => {
                let value = NewValue { words, reader, handles, hook: None };
                self.component.insert(live, entity, value);
            }
            (None, true) => self.component.remove(live, entity),
            (None, false) => {}
        }
    }
}
