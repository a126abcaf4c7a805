//! Copies of what some entities did, which outlive the history.

#[cfg(feature = "file")]
pub(super) mod file;

use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::hash::Hash;
use core::ops::RangeInclusive;

use super::adapter::Adapter;
use super::component::{Component, Live, NewValue, Recipients};
use super::history::{Column, History};
use super::mapping::Mapping;
use super::mirror::Mirror;
use super::naming::Naming;
use crate::buffer::Buffer;
use crate::heap::Heap;
use crate::index::EntityId;
use crate::memory::Footprint;
use crate::schema::{Between, Cache, Scratch};
use crate::shape::Blender;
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
    pub(super) dangling: Option<A::Entity>,
}

impl<A: Adapter> Clip<A> {
    /// Copies the frames `first..=last` of `actors`, each of which is given with its id. With a `naming`,
    /// the handles in its values go through that.
    pub(super) fn cut(
        (history, mirror): (&History<A::Entity>, &Mirror<A>),
        actors: &[(A::Entity, EntityId)],
        (first, last): (u64, u64),
        naming: Option<&Naming<'_, A>>,
    ) -> Self {
        let (mut names, mut parts) = (Vec::new(), Vec::new());
        let ids: Vec<_> = actors.iter().map(|(_, id)| *id).collect();
        for (actor, &id) in ids.iter().enumerate() {
            let own = match naming {
                Some(naming) => naming.names_of(id, last),
                None => history.names().over(history.lives(), id, first, last),
            };
            names.extend(own.into_iter().map(|name| (name, actor)));
        }
        let components: Vec<_> = mirror.components().collect();
        let handles = |frame| naming.map(|it| it.of_frame(frame)).unwrap_or_default();
        history.read(&ids, 0..components.len(), first..=last, &mut |column, cursors| {
            for (actor, cursor) in cursors.into_iter().enumerate() {
                let excerpt = cursor
                    .map(|it| Excerpt::of_cursor(history.columns()[column].ty(), it, &handles));
                let part =
                    excerpt.map(|it| Part { excerpt: it, component: components[column].clone() });
                parts.extend(part.map(|part| (actor, Arc::new(part))));
            }
        });
        parts.sort_by_key(|(actor, _)| *actor);
        let actors = actors.iter().map(|it| it.0).collect();
        Self { frames: first..=last, actors, names, parts, dangling: None }
    }

    /// Adds actors that have no component, and are only named by the others.
    pub(super) fn add_extras(&mut self, names: impl Iterator<Item = A::Entity>) {
        for name in names {
            self.names.push((name, self.actors.len()));
            self.actors.push(name);
        }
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

    /// How much later its last frame is than its first.
    pub(super) fn len(&self) -> u64 {
        self.frames.end() - self.frames.start()
    }

    fn parts_of(&self, actor: usize) -> impl Iterator<Item = &Excerpt> {
        let later = self.parts[self.parts.partition_point(|(it, _)| *it < actor)..].iter();
        later.take_while(move |(it, _)| *it == actor).map(|(_, part)| &part.excerpt)
    }

    /// Whether an actor has any component in `frame`.
    pub(super) fn has(&self, actor: usize, frame: u64) -> bool {
        self.parts_of(actor).any(|part| part.words_at(frame).flatten().is_some())
    }

    /// Whether an actor has a type in any frame.
    pub(super) fn has_type(&self, actor: usize, id: TypeId) -> bool {
        self.parts_of(actor).any(|part| part.ty().id == id)
    }

    /// Shows `frame` on the ghosts of `room`.
    pub(super) fn show(&self, live: &mut Live<'_, A>, frame: u64, room: &mut Workroom<A::Entity>) {
        let names = self.names.iter().map(|&(name, actor)| (name, room.ghosts[actor].0));
        room.cast.clear();
        room.cast.otherwise = self.dangling;
        // Of several actors with one name, those that lead nowhere give way.
        let is_news = |&(name, ghost): &_| ghost != self.dangling.unwrap_or(name);
        room.cast.known.extend(names.filter(is_news));
        for (actor, part) in &self.parts {
            if let (handle, Some(fraction)) = room.ghosts[*actor]
                && live.adapter.contains(live.world, handle)
            {
                part.apply(live, handle, (frame, fraction), room);
            }
        }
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

/// What showing a clip needs. All but the first is only kept for its memory.
pub(super) struct Workroom<E> {
    /// By actor: the handle of its ghost, and if that is to be written, how far towards the next frame.
    pub ghosts: Vec<(E, Option<f32>)>,
    cast: Mapping<E>,
    scratch: Scratch,
    blenders: BTreeMap<TypeId, Blender>,
    blend_heap: Heap,
}

impl<E> Default for Workroom<E> {
    fn default() -> Self {
        let (ghosts, cast, scratch, blenders) = Default::default();
        Self { ghosts, cast, scratch, blenders, blend_heap: Heap::new() }
    }
}

impl<E: Eq + Hash> Workroom<E> {
    pub fn footprint(&self) -> Footprint {
        let blenders: usize = self.blenders.values().map(|it| size_of_val(it) + it.bytes()).sum();
        let lists = self.ghosts.bytes() + self.cast.known.allocation_size();
        Footprint::spare(lists + blenders + self.blend_heap.footprint().total())
            + self.scratch.footprint()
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

    /// Gives `entity` the component as it is at a fraction of the way from `frame` to the next, with its
    /// handles updated.
    pub fn apply(
        &self,
        live: &mut Live<'_, A>,
        entity: A::Entity,
        (frame, fraction): (u64, f32),
        Workroom { cast, scratch, blenders, blend_heap, .. }: &mut Workroom<A::Entity>,
    ) {
        let Some(mut words) = self.excerpt.words_at(frame) else { return };
        let (ty, mut cache, handles) = (self.excerpt.ty(), Cache::default(), cast.handles());
        let (reader, handles) = (&mut self.excerpt.reader(&mut cache), ty.relevant(&handles));
        let next = (fraction > 0.0 && ty.blends).then(|| self.excerpt.words_at(frame + 1));
        if let Some(frames) = words.zip(next.flatten().flatten()).filter(|(now, next)| now != next)
        {
            let blender = blenders.entry(ty.id).or_default();
            blender.grow(&ty.shapes, ty.root, 1);
            let (blended, targets) =
                blender.blend((&ty.shapes, ty.root), frames.into(), 1, fraction);
            (words, reader.between) =
                (Some(blended), Some(Between { targets, fraction, heap: blend_heap }));
        }
        let Some(words) = words else {
            if self.component.get(live, entity, &mut |_| ()) {
                self.component.remove(live, entity);
            }
            return;
        };
        let mut has_it = false;
        self.component.modify(live, entity, &mut |value| {
            has_it = true;
            match handles {
                Some(handles) => {
                    ty.load_mapped((words, reader), handles, (value, 0, 1), scratch) != 0
                }
                None => value.load(0, 1, words, reader) != 0,
            }
        });
        if !has_it {
            self.component.insert(
                live,
                Recipients::One(entity),
                NewValue { words, reader, handles, hook: None },
            );
        }
    }
}
