//! How the suite plays the part of a game.

use alloc::vec::Vec;

use crate::Recordable;
use crate::world::{Adapter, WorldRecorder};

pub(super) type World<F> = <<F as Fixture>::Adapter as Adapter>::World;
pub(super) type Entity<F> = <<F as Fixture>::Adapter as Adapter>::Entity;

/// Does to a world what a game would. It must not go through the adapter, whose mistakes would
/// then hide themselves. See [`check`](super::check) for an example.
///
/// The suite has component types of its own, which the methods get as `T`. Where components must
/// implement a trait of the ECS, store each `T` in a wrapper that does, and track that:
///
/// ```
/// #[derive(recorder::Recordable)] // and the ECS's `Component`
/// struct Wrapped<T: recorder::Recordable>(T);
/// ```
pub trait Fixture {
    /// The adapter under test.
    type Adapter: Adapter;

    /// Whether an entity that the recorder takes away comes back with its untracked components.
    const KEEPS_COMPONENTS: bool = false;

    /// Whether an entity that the recorder takes away comes back under its old handle, unless an
    /// untouchable entity is in the way.
    const KEEPS_HANDLES: bool = false;

    /// Whether, where all entities are tracked, each comes back under its old handle however it
    /// left, and spawns after a resume get the handles that they got the first time.
    const REPEATS_HANDLES: bool = false;

    /// A new world, and a recorder for it that tracks nothing. The suite ignores the entities
    /// that the world starts with.
    fn create() -> (World<Self>, WorldRecorder<Self::Adapter>);

    /// Starts tracking `T`, or its wrapper.
    fn track<T: Recordable + Clone>(
        world: &mut World<Self>,
        recorder: &mut WorldRecorder<Self::Adapter>,
    );

    /// The entities that a query of the game would find, in that order. A disabled one is not
    /// among them.
    fn entities(world: &mut World<Self>) -> Vec<Entity<Self>>;

    /// Spawns an entity with no components, other than a marker by which it opts in.
    fn spawn(world: &mut World<Self>) -> Entity<Self>;

    /// Spawns an entity that is never recorded, whatever its components. Where entities opt in,
    /// override this to leave out the marker.
    fn spawn_outsider(world: &mut World<Self>) -> Entity<Self> {
        let entity = Self::spawn(world);
        Self::set_immune(world, entity, true);
        entity
    }

    /// Despawns a living entity without telling the recorder.
    fn despawn(world: &mut World<Self>, entity: Entity<Self>);

    /// The `T` of a living entity.
    fn get<T: Recordable + Clone>(world: &World<Self>, entity: Entity<Self>) -> Option<T>;

    /// Inserts or overwrites the `T` of a living entity. `None` removes it, if it is there.
    fn set<T: Recordable + Clone>(world: &mut World<Self>, entity: Entity<Self>, value: Option<T>);

    /// Puts a living entity outside time, or back in.
    fn set_immune(world: &mut World<Self>, entity: Entity<Self>, is_immune: bool);
}
