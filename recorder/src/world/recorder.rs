//! The world recorder, and what a game calls on it during live play.

use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::ops::RangeInclusive;

use super::allocator::AllocatorHistory;
use super::column::Column;
use super::component::Stage;
use super::ghosts::Ghosts;
use super::lives::Lives;
use super::renames::Renames;
use super::roster::Roster;
use super::{Access, Adapter, Census, Departure, Key, Revival};
use crate::schema::{Known, Schema};
use crate::{Error, Recordable, Retention};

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
    pub(super) adapter: A,
    pub(super) columns: Vec<Column<A>>,
    pub(super) roster: Roster<A::Entity>,
    pub(super) lives: Lives,
    pub(super) renames: Renames<A::Entity>,
    pub(super) allocator: AllocatorHistory,
    pub(super) ghosts: Ghosts<A>,
    pub(super) retention: Retention,
    pub(super) range: Option<RangeInclusive<u64>>,
    /// The frame that the histories are at.
    pub(super) shown: u64,
    pub(super) is_paused: bool,
    /// The number of slots that there is room for, once a window has filled.
    pub(super) held: Option<usize>,
    /// The types that every frame has recorded.
    pub(super) recorded_types: Vec<TypeId>,
    pub(super) deferred_despawns: Vec<A::Entity>,
    /// The frame that a slot jumped to, in order, and the entities that jump to the next.
    pub(super) teleports: VecDeque<(u64, u32)>,
    pub(super) next_teleports: Vec<A::Entity>,
    /// During a determinism check: the frame that it started from, and each slot that a repeated
    /// spawn stands in for, with its own handle.
    pub(super) repeats_from: u64,
    pub(super) stand_ins: hashbrown::HashMap<u32, A::Entity>,
    /// Only kept for their memory.
    pub(super) revivals: Vec<Revival<A::Entity>>,
    pub(super) order: Vec<(u64, A::Entity)>,
    pub(super) entities: Vec<A::Entity>,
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
    pub fn with_adapter(adapter: A) -> Self {
        Self {
            adapter,
            columns: Vec::new(),
            roster: Roster::new(),
            lives: Lives::new(),
            renames: Renames::new(),
            allocator: AllocatorHistory::new(),
            ghosts: Ghosts::new(),
            retention: Retention::default(),
            range: None,
            shown: 0,
            is_paused: false,
            held: None,
            recorded_types: Vec::new(),
            deferred_despawns: Vec::new(),
            teleports: VecDeque::new(),
            next_teleports: Vec::new(),
            repeats_from: 0,
            stand_ins: hashbrown::HashMap::new(),
            revivals: Vec::new(),
            order: Vec::new(),
            entities: Vec::new(),
        }
    }

    /// Records components of type `T`. Tracking a type again changes nothing.
    #[must_use]
    pub fn track<T: Recordable>(self) -> Self
    where
        A: Access<T>,
    {
        self.track_with(Known::<T>::NEW)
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
        self.start_tracking_with(Known::<T>::NEW);
    }

    /// Like [`track_with`](Self::track_with), for a recorder that is in use.
    pub fn start_tracking_with<T: 'static>(&mut self, schema: impl Schema<T>)
    where
        A: Access<T>,
    {
        if self.columns.iter().all(|column| column.id != TypeId::of::<T>()) {
            let mut column = Column::new(schema);
            column.configure(self.retention);
            self.columns.push(column);
            self.recorded_types.reserve(self.columns.len());
            self.held = None;
        }
    }

    /// Despawns an entity so that a rewind brings it back whole. One that is despawned directly
    /// comes back with only its tracked components.
    ///
    /// What is kept for it is dropped once no frame can reach it.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] if it is not in the world.
    pub fn despawn(&mut self, world: &mut A::World, entity: A::Entity) -> Result<(), Error> {
        self.check_exists(world, entity)?;
        match self.roster.living(entity) {
            Some(slot) => self.retire(world, slot),
            None => self.adapter.despawn(world, Departure { entity, key: None, recorded: &[] }),
        }
        self.adapter.flush(world);
        Ok(())
    }

    /// Like [`despawn`](Self::despawn), but done by the next update, so it works inside a query.
    /// An entity that is gone by then is passed over. In playback, that update also brings back
    /// an entity that the frame shown has.
    pub fn despawn_later(&mut self, entity: A::Entity) {
        self.deferred_despawns.push(entity);
    }

    /// Says that `entity` jumps in the frame being simulated, so that playback does not blend it.
    ///
    /// # Errors
    /// [`Error::UnknownEntity`] and [`Error::InPlayback`].
    pub fn mark_teleport(&mut self, world: &A::World, entity: A::Entity) -> Result<(), Error> {
        self.check_exists(world, entity)?;
        if self.is_live()? {
            self.next_teleports.push(entity);
        }
        Ok(())
    }

    /// The handle that the recorded entity once called `handle` has now, or `None` if it is not in
    /// the world.
    ///
    /// That differs from `handle` only if the entity could not come back under it. Recorded fields
    /// follow by themselves; this is for handles that the game keeps elsewhere.
    #[must_use]
    pub fn current_handle(&self, handle: A::Entity) -> Option<A::Entity> {
        let slot = &self.roster[self.recorded_slot(handle)?];
        slot.is_alive.then_some(slot.handle)
    }

    /// The adapter.
    pub const fn adapter(&self) -> &A {
        &self.adapter
    }

    /// The adapter, for what it offers beyond the [`Adapter`] trait.
    pub const fn adapter_mut(&mut self) -> &mut A {
        &mut self.adapter
    }

    /// The slot that `handle` means. Where several have had it, a member comes first.
    pub(super) fn recorded_slot(&self, handle: A::Entity) -> Option<u32> {
        let latest = self.roster.latest(handle);
        let is_member = |&slot: &u32| self.roster[slot].is_member();
        latest.filter(is_member).or_else(|| self.roster.former(handle)).or(latest)
    }

    pub(super) fn check_exists(&self, world: &A::World, entity: A::Entity) -> Result<(), Error> {
        if self.adapter.contains(world, entity) { Ok(()) } else { Err(Error::UnknownEntity) }
    }

    /// Whether the frame being simulated is new, and not a repeat by the determinism check.
    pub(super) fn is_live(&self) -> Result<bool, Error> {
        if self.is_paused {
            return Err(Error::InPlayback);
        }
        Ok(self.range.as_ref().is_none_or(|range| self.shown == *range.end()))
    }

    pub(super) fn run_deferred_despawns(&mut self, world: &mut A::World) {
        let mut deferred = core::mem::take(&mut self.deferred_despawns);
        for entity in deferred.drain(..) {
            // An error only says that it is gone already.
            self.despawn(world, entity).ok();
        }
        self.deferred_despawns = deferred;
    }

    /// Takes a living slot's entity out of the world.
    pub(super) fn retire(&mut self, world: &mut A::World, index: u32) {
        let slot = &mut self.roster[index];
        let entity = slot.handle;
        let may_return =
            slot.is_member() && !slot.is_immune && !self.stand_ins.contains_key(&index);
        if may_return {
            slot.is_kept = true;
            let stage = Stage { adapter: &mut self.adapter, world };
            self.columns.iter_mut().for_each(|column| column.keep(&stage, index, entity));
        }
        let key = may_return.then_some(Key(index));
        self.adapter.despawn(world, Departure { entity, key, recorded: &self.recorded_types });
        self.roster.unseat(index);
        if !self.roster[index].is_member() {
            self.roster.release(index);
        }
    }

    /// Looks at the world. Returns the number of untracked entities that have gone.
    pub(super) fn take_census(&mut self, world: &mut A::World) -> usize {
        let untracked =
            Census::take(&mut self.roster, |census| self.adapter.entities(world, census));
        let stage = Stage { adapter: &mut self.adapter, world };
        self.columns.iter_mut().for_each(|column| column.survey(&stage, &mut self.roster));
        untracked
    }
}

impl<A: Adapter + Default> Default for WorldRecorder<A> {
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Adapter> fmt::Debug for WorldRecorder<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tracked: Vec<_> = self.columns.iter().map(|column| column.name).collect();
        f.debug_struct("WorldRecorder")
            .field("tracked", &tracked)
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}
