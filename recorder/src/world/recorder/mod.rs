//! The world recorder: what a game calls on it. `timeline` has what its controller does.

mod clips;
#[cfg(feature = "file")]
mod file;
mod recall;
mod timeline;
mod viewing;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::fmt;
use core::ops::{Bound, RangeBounds};

use super::adapter::{Access, Adapter, Departure};
use super::check::Check;
use super::component::Component;
use super::ghosts::Ghosts;
use super::history::History;
use super::mirror::{Marker, Mirror};
use super::rooms::LoadMeter;
use super::view::Identity;
use crate::buffer::append;
use crate::error::Error;
use crate::schema::{Converter, Recordable, Schema, TypedSchema};
use crate::slack::Slack;
use crate::status::Mode;
use crate::values::ValueType;

/// The history of a world: the values of the tracked component types, and who had them.
///
/// Give it to a [`PlaybackController`](crate::PlaybackController), and reach it again through
/// [`recorder_mut`](crate::PlaybackController::recorder_mut). An entity that is immune, or has no
/// tracked component now or in the history, is never touched. Nor are the untracked components of
/// a living entity.
///
/// ```
/// use recorder::PlaybackController;
/// use recorder::hecs::WorldRecorder;
///
/// struct Texture;
///
/// let mut world = hecs::World::new();
/// let mut playback = PlaybackController::new(WorldRecorder::new().track::<f32>());
/// let crate_ = world.spawn((1.5_f32, Texture));
/// playback.update(&mut world)?;
///
/// playback.recorder_mut().despawn(&mut world, crate_)?;
/// playback.update(&mut world)?;
///
/// playback.seek(&mut world, 0)?;
/// assert!(world.satisfies::<(&f32, &Texture)>(crate_));
/// # Ok::<(), recorder::Error>(())
/// ```
pub struct WorldRecorder<A: Adapter> {
    history: History<A::Entity>,
    mirror: Mirror<A>,
    check: Check<A>,
    ghosts: Ghosts<A>,
    /// As its controller last said.
    mode: Mode,
    /// What the game has asked of the frame being simulated.
    despawns: Vec<A::Entity>,
    teleports: Vec<A::Entity>,
    /// The types whose changes the game marks.
    marked_types: Vec<TypeId>,
    load: LoadMeter,
    slack: Slack,
    identity: Identity,
}

impl<A: Adapter + Default> WorldRecorder<A> {
    /// A recorder that tracks nothing yet.
    #[must_use]
    pub fn new() -> Self {
        Self::with_adapter(A::default())
    }
}

impl<A: Adapter> WorldRecorder<A> {
    /// Like [`new`](Self::new), for an adapter that has to be set up.
    #[inline(never)]
    pub fn with_adapter(adapter: A) -> Self {
        Self {
            history: History::new(),
            mirror: Mirror::new(adapter),
            check: Check::new(),
            ghosts: Ghosts::new(),
            mode: Mode::Recording,
            despawns: Vec::new(),
            teleports: Vec::new(),
            marked_types: Vec::new(),
            load: LoadMeter::default(),
            slack: Slack::default(),
            identity: Identity::default(),
        }
    }

    /// Records components of type `T`. Tracking a type again changes nothing.
    #[must_use]
    pub fn track<T: Recordable>(self) -> Self
    where
        A: Access<T>,
    {
        self.track_with(T::schema())
    }

    /// Like [`track`](Self::track), for a type that is not `Recordable`. See
    /// [`schema`](crate::schema).
    #[must_use]
    pub fn track_with<T: 'static>(mut self, schema: impl Schema<T>) -> Self
    where
        A: Access<T>,
    {
        self.start_tracking_with(schema);
        self
    }

    /// Like [`track`](Self::track), for a recorder that is in use. Seeking to a frame from before
    /// then leaves components of this type as they are.
    pub fn start_tracking<T: Recordable>(&mut self)
    where
        A: Access<T>,
    {
        self.start_tracking_with(T::schema());
    }

    /// Like [`track_with`](Self::track_with), for a recorder that is in use.
    pub fn start_tracking_with<T: 'static>(&mut self, schema: impl Schema<T>)
    where
        A: Access<T>,
    {
        let schema = Arc::new(TypedSchema::new(schema));
        let has_fixed_storage = <A as Access<T>>::HAS_FIXED_STORAGE;
        self.add_type(
            (TypeId::of::<T>(), type_name::<T>()),
            schema.clone(),
            (schema, has_fixed_storage),
        );
    }

    #[inline(never)]
    fn add_type(
        &mut self,
        (id, name): (TypeId, &'static str),
        converter: Arc<dyn Converter>,
        (component, has_fixed_storage): (Arc<dyn Component<A>>, bool),
    ) {
        if self.history.columns().iter().all(|column| column.ty().id != id) {
            self.history.add_column(ValueType::new(id, name, converter));
            self.mirror.add_link(component, has_fixed_storage);
            self.load.forget_room();
            self.follow_promises();
        }
    }

    /// Promises to [mark](Self::mark_changed) each entity on which the game changes a `T`. The others
    /// are then neither read by a recording nor written by a seek. For a type that never changes,
    /// there is nothing more to do.
    ///
    /// This is for an ECS without change ticks, such as hecs. Spawns, inserts of a component that the
    /// entity did not have at the last update, and removals need no mark.
    ///
    /// A debug build still compares everything, and
    /// refuses to go on with [`Error::UnmarkedChange`]. In a release build, an unmarked change is
    /// missed.
    ///
    /// ```
    /// use recorder::hecs::WorldRecorder;
    /// use recorder::PlaybackController;
    ///
    /// let mut world = hecs::World::new();
    /// let doors: Vec<_> = world.spawn_batch([(false,); 1000]).collect();
    /// let recorder = WorldRecorder::new().track::<bool>().with_marked_changes::<bool>();
    /// let mut playback = PlaybackController::new(recorder);
    /// playback.update(&mut world)?;
    ///
    /// *world.get::<&mut bool>(doors[7]).unwrap() = true;
    /// playback.recorder_mut().mark_changed(doors[7]);
    /// playback.update(&mut world)?; // Reads one door.
    ///
    /// assert_eq!(playback.recorder().get(doors[7], 1)?, Some(true));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    #[must_use]
    pub fn with_marked_changes<T: 'static>(mut self) -> Self {
        self.marked_types.push(TypeId::of::<T>());
        self.follow_promises();
        self
    }

    /// Like [`with_marked_changes`](Self::with_marked_changes), for every tracked type of the entities
    /// that have an `M`, such as scenery. `M` need not be tracked, and can come and go. It counts
    /// only where the adapter has it in a [column](super::Storage::Column).
    #[must_use]
    pub fn with_still_marker<M>(mut self) -> Self
    where
        A: Access<M>,
    {
        let has = |adapter: &A, world: &A::World, entity| {
            adapter.get(world, entity, |_: &M| ()).is_some()
        };
        self.mirror.add_still_marker(Marker { storage: <A as Access<M>>::storage, has });
        self.follow_promises();
        self
    }

    /// Promises that every entity, even an untracked or immune one, is despawned through this
    /// recorder, as by [`despawn`](Self::despawn). On hecs, an update then need not look at each handle,
    /// which is most of its work once changes are [marked](Self::with_marked_changes).
    ///
    /// A debug build refuses to go on after any other despawn, with [`Error::DirectDespawn`], until
    /// that entity is given to `despawn_later`. A release build may take the next entity with its
    /// index for it.
    #[must_use]
    pub fn without_direct_despawns(mut self) -> Self {
        self.mirror.expect_all_despawns();
        self
    }

    fn follow_promises(&mut self) {
        self.mirror.follow_promises(&mut self.history, &self.marked_types);
    }

    /// Says that the game has changed `entity` since the last update or seek, or is about to. See
    /// [`with_marked_changes`](Self::with_marked_changes). It does no harm to mark too much, or an
    /// entity that is gone.
    #[inline]
    pub fn mark_changed(&mut self, entity: A::Entity) {
        self.mirror.mark_changed(&mut self.history, entity);
    }

    /// Despawns an entity so that a rewind brings it back whole. One that is despawned directly
    /// comes back with only its tracked components.
    ///
    /// What is kept for it is dropped once no frame can reach it.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if it is not in the world, and [`Error::WrongWorld`].
    #[inline(never)]
    pub fn despawn(&mut self, world: &mut A::World, entity: A::Entity) -> Result<(), Error> {
        self.check_exists(world, entity)?;
        match self.mirror.living(entity) {
            Some(id) => {
                let may_return = !self.check.is_substitute(id);
                self.mirror.despawn(&mut self.history, world, id, may_return);
            }
            None => {
                self.adapter_mut().despawn(world, Departure { entity, key: None, recorded: &[] })
            }
        }
        self.adapter_mut().flush(world);
        Ok(())
    }

    /// Like [`despawn`](Self::despawn), but done by the next update, so it works inside a query.
    /// An entity that is gone by then is passed over. In playback, that update also brings back
    /// an entity that the frame shown has.
    pub fn despawn_later(&mut self, entity: A::Entity) {
        append(&mut self.despawns, entity);
    }

    /// Takes the entities that have come back *bare* since the last call: with only their tracked
    /// components, because they were despawned directly. The game can then give them the rest.
    ///
    /// ```
    /// use recorder::PlaybackController;
    /// use recorder::hecs::WorldRecorder;
    ///
    /// struct Texture;
    ///
    /// let mut world = hecs::World::new();
    /// let mut playback = PlaybackController::new(WorldRecorder::new().track::<f32>());
    /// let brick = world.spawn((1.5_f32, Texture));
    /// playback.update(&mut world)?;
    /// world.despawn(brick).unwrap();
    ///
    /// playback.seek(&mut world, 0)?;
    /// for entity in playback.recorder_mut().take_bare() {
    ///     world.insert_one(entity, Texture).unwrap();
    /// }
    /// assert!(world.satisfies::<(&f32, &Texture)>(brick));
    /// # Ok::<(), recorder::Error>(())
    /// ```
    pub fn take_bare(&mut self) -> impl Iterator<Item = A::Entity> {
        self.mirror.take_bare()
    }

    /// Says that `entity` jumps in the frame being simulated, so that playback does not blend it.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] and [`Error::InPlayback`].
    pub fn mark_teleport(&mut self, world: &A::World, entity: A::Entity) -> Result<(), Error> {
        self.check_exists(world, entity)?;
        if self.is_recording()? {
            append(&mut self.teleports, entity);
        }
        Ok(())
    }

    /// The handle that the recorded entity once called `handle` has now, or `None` if it is not in
    /// the world.
    ///
    /// That differs from `handle` only if the entity could not come back under it. Recorded fields
    /// follow by themselves; this is for handles that the game keeps elsewhere.
    ///
    /// A cleared world can issue a handle twice. It then means the recorded entity that has it now,
    /// or else the one that had it in the frame shown.
    #[must_use]
    pub fn current_handle(&self, handle: A::Entity) -> Option<A::Entity> {
        let id = self.mirror.find(&self.history, handle)?;
        self.mirror.entry(id).is_alive.then(|| self.mirror.handle(id))
    }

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
        let ((first, last), column) = (self.history.span(&frames)?, self.history.column_of::<T>()?);
        let needed = if frames.start_bound() == Bound::Unbounded { last } else { first };
        if !self.history.columns()[column].covers(needed) {
            return Err(Error::NotRecorded { component: type_name::<T>(), frame: needed });
        }
        let id = self.mirror.find(&self.history, entity).ok_or(Error::UnknownEntity)?;
        let mut cursor = None;
        let mut keep = |_, mut cursors: Vec<_>| cursor = cursors.pop().flatten();
        self.history.read(&[id], column..column + 1, first..=last, &mut keep);
        Ok(cursor.into_iter().flat_map(|cursor| {
            cursor.span().filter_map(move |frame| Some((frame, cursor.get(frame)?)))
        }))
    }

    /// The adapter.
    pub const fn adapter(&self) -> &A {
        self.mirror.adapter()
    }

    /// The adapter, for what it offers beyond the [`Adapter`] trait.
    pub const fn adapter_mut(&mut self) -> &mut A {
        self.mirror.adapter_mut()
    }

    fn check_exists(&self, world: &A::World, entity: A::Entity) -> Result<(), Error> {
        self.mirror.check_world(world)?;
        if self.adapter().contains(world, entity) { Ok(()) } else { Err(Error::UnknownEntity) }
    }

    /// Whether the frame being simulated is new, and not a repeat by the determinism check.
    fn is_recording(&self) -> Result<bool, Error> {
        match self.mode {
            Mode::Playback => Err(Error::InPlayback),
            mode => Ok(mode == Mode::Recording),
        }
    }
}

impl<A: Adapter + Default> Default for WorldRecorder<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Adapter> fmt::Debug for WorldRecorder<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tracked: Vec<_> =
            self.history.columns().iter().map(|column| column.ty().name).collect();
        f.debug_struct("WorldRecorder")
            .field("tracked", &tracked)
            .field("range", &self.history.range())
            .finish_non_exhaustive()
    }
}
