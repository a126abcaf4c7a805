//! How the entities of a Bevy world are listed, taken away and put in order.

use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt::{self, Display};

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::storage::SparseSetIndex;

use super::arranging::arrange;
use super::columns::Columns;
use super::tables::WantedTables;
use super::ticks::Clock;
use crate::Footprint;
use crate::bevy::copies::Copies;
use crate::bevy::hiding::{Hidden, HiddenEntities};
use crate::bevy::markers::{Immune, Rewind, is_in_time};
use crate::bevy::relations::Relations;
use crate::world::{Adapter, Census, Departure, Key, Revival, SavedHandles};

/// Connects a Bevy [`World`] to a [`WorldRecorder`](crate::world::WorldRecorder). It records the
/// entities that have [`Rewind`] and not [`Immune`].
///
/// An `App` uses it through [`RewindPlugin`](crate::bevy::RewindPlugin), which adds resources, sibling
/// order and the despawning of marked descendants. It also works on a bare world:
///
/// ```
/// use bevy_ecs::world::World;
/// use bevy_transform::components::Transform;
/// use recorder::PlaybackController;
/// use recorder::bevy::{BevyAdapter, Rewind};
/// use recorder::world::WorldRecorder;
///
/// let mut world = World::new();
/// let recorder = WorldRecorder::<BevyAdapter>::new().track::<Transform>();
/// let mut playback = PlaybackController::new(recorder);
/// let ball = world.spawn((Transform::IDENTITY, Rewind)).id();
/// playback.update(&mut world)?;
/// world.entity_mut(ball).remove::<Transform>();
/// playback.update(&mut world)?;
///
/// playback.seek(&mut world, 0)?;
/// assert_eq!(world.get::<Transform>(ball), Some(&Transform::IDENTITY));
/// # Ok::<(), recorder::Error>(())
/// ```
#[derive(Default)]
pub struct BevyAdapter {
    pub(super) columns: Columns,
    pub(super) clock: Clock,
    pub(super) wanted: WantedTables,
    hiding: HiddenEntities,
    homes: Vec<u32>,
    pub(crate) copies: Copies,
    /// Whether the next entity to go is hidden first, even if it is not to be kept.
    pub(crate) hides_next: bool,
}

impl BevyAdapter {
    /// Whether writing an immutable component may have run hooks or observers, since the last call.
    pub(crate) fn take_has_run_hooks(&mut self) -> bool {
        core::mem::take(&mut self.columns.has_run_hooks)
    }
}

/// What some entities of a Bevy world did, to play on others.
pub type Clip = crate::world::Clip<BevyAdapter>;

impl Adapter for BevyAdapter {
    type World = World;
    type Entity = Entity;

    const ARRANGES: bool = true;
    const CASCADES: bool = true;
    const SAVED_HANDLES: Option<SavedHandles<Entity>> =
        Some(SavedHandles::new(Entity::to_bits, Entity::try_from_bits, || Entity::PLACEHOLDER));

    fn entities(&mut self, world: &mut World, census: &mut Census<'_, Entity>) {
        self.flush(world);
        let (rewind, immune) = (world.component_id::<Rewind>(), world.component_id::<Immune>());
        let unlisted = [world.component_id::<Hidden>(), world.component_id::<IsResource>()];
        for (index, table) in world.storages().tables.iter().enumerate() {
            let has = |id: Option<ComponentId>| id.is_some_and(|id| table.has_column(id));
            if !table.is_empty() && !unlisted.into_iter().any(has) {
                census.table(index, has(immune) || !has(rewind), table.entities().iter().copied());
            }
        }
    }

    fn contains(&self, world: &World, entity: Entity) -> bool {
        let is_listed = |it: EntityRef| !it.contains::<Hidden>() && !it.contains::<IsResource>();
        world.get_entity(entity).is_ok_and(is_listed)
    }

    fn is_immune(&self, world: &World, entity: Entity) -> Option<bool> {
        Some(!is_in_time(world, entity))
    }

    fn despawn(&mut self, world: &mut World, departure: Departure<'_, Entity>) {
        Relations::know_hierarchy(world);
        // Even an entity with only recorded components is kept: nothing else preserves its id.
        if core::mem::take(&mut self.hides_next) || departure.key.is_some() {
            return self.hiding.hide(world, departure.entity, departure.key);
        }
        Copies::without_copy(world, departure.entity, |world| {
            self.hiding.destroy(world, departure.entity);
        });
    }

    fn revive(&mut self, world: &mut World, revivals: &mut [Revival<Entity>]) {
        for revival in revivals {
            if let Some(kept) = self.hiding.unhide(world, revival.key) {
                revival.entity = kept;
            } else {
                let entity = world.spawn(Rewind).id();
                self.copies.revive(world, revival, entity);
            }
        }
    }

    fn respawned(&self, each: impl FnMut(Entity, Entity)) {
        self.copies.respawned(each);
    }

    fn forget(&mut self, key: Key) {
        self.hiding.forget(key);
    }

    fn flush(&mut self, world: &mut World) {
        self.columns.flush(world);
        self.hiding.sweep(world);
        self.copies.flush(world);
        world.flush();
    }

    fn arrange(&mut self, world: &mut World, index: usize, order: &[Entity]) {
        arrange(world, index, order, &mut self.homes);
    }

    fn reserve(&mut self, _: &mut World, entities: usize) {
        self.hiding.reserve(entities);
        self.clock.reserve(entities);
        self.homes.reserve(entities.saturating_sub(self.homes.len()));
    }

    fn shrink(&mut self) {
        self.hiding.shrink();
        self.clock.shrink();
        self.homes = Vec::new();
    }

    fn discard_pending(&mut self) {
        self.columns.reset();
    }

    fn world_id(&self, world: &World) -> Option<u64> {
        Some(world.id().sparse_set_index() as u64)
    }

    fn component_types(
        &self,
        world: &World,
        entity: Entity,
        mut list: impl FnMut(Option<TypeId>, Option<&dyn Display>),
    ) {
        let Ok(entity) = world.get_entity(entity) else { return };
        let infos =
            entity.archetype().iter_components().filter_map(|id| world.components().get_info(id));
        // Bevy keeps `Children` in step with `ChildOf`.
        for info in infos.filter(|info| info.type_id() != Some(TypeId::of::<Children>())) {
            // Without its `debug` feature, Bevy has a notice in angle brackets for every name.
            let name = info.name();
            list(info.type_id(), Some(&name as &dyn Display).filter(|_| !name.starts_with('<')));
        }
    }

    fn footprint(&self) -> Footprint {
        let mut own = Footprint::fixed(self.wanted.bytes());
        own.spare = self.clock.bytes() + self.homes.capacity() * size_of::<u32>();
        own + self.hiding.footprint() + self.copies.footprint()
    }
}

impl fmt::Debug for BevyAdapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BevyAdapter").finish_non_exhaustive()
    }
}
