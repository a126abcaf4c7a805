//! The order of a target's sources, which their links alone do not give.
//!
//! It is recorded on the sources, because their target need not be in time.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::world::WorldId;

use super::access::RelationAccess;
use crate::Recordable;
use crate::bevy::markers::{Immune, Rewind, is_in_time};
use crate::bevy_shared::edit;
use crate::schema::{Schema, via};
use crate::world::{Access, Adapter, Clip, WorldRecorder};

/// An entity's position among the sources of its target.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub struct SiblingIndex<R>(u32, PhantomData<R>);

impl<R: Component> Recordable for SiblingIndex<R> {
    fn schema() -> impl Schema<Self> {
        via(|index: &Self| index.0, |index| Self(index, PhantomData))
    }
}

/// One for each relationship that has an order. `A` is the adapter of the entities.
pub struct Orders<A: Adapter>(Vec<(TypeId, Box<dyn Order<A>>)>);

impl<A: Adapter> Default for Orders<A> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<A: Adapter> Orders<A> {
    /// Takes the place of any other access to the same relationship.
    pub fn add<R: RelationAccess>(&mut self, entities: &mut WorldRecorder<A>)
    where
        A: Access<SiblingIndex<R::Link>>,
    {
        let id = TypeId::of::<R::Link>();
        self.0.retain(|known| known.0 != id);
        if R::has_order() {
            entities.start_tracking::<SiblingIndex<R::Link>>();
            let siblings = Siblings::<R> { query: None, targets: Vec::new(), sources: Vec::new() };
            self.0.push((id, Box::new(siblings)));
        }
    }

    /// Makes the indices say where the sources are.
    pub fn number(&mut self, world: &mut World) {
        self.0.iter_mut().for_each(|(_, order)| order.number(world));
    }

    /// Puts the sources where their indices say. Those outside time fill the gaps, in order.
    pub fn sort(&mut self, world: &mut World) {
        self.0.iter_mut().for_each(|(_, order)| order.sort(world));
    }

    pub fn without_indices(&self, clip: Clip<A>) -> Clip<A> {
        self.0.iter().fold(clip, |clip, (_, order)| order.without_index(clip))
    }
}

trait Order<A: Adapter>: Send + Sync {
    fn number(&mut self, world: &mut World);
    fn sort(&mut self, world: &mut World);
    fn without_index(&self, clip: Clip<A>) -> Clip<A>;
}

type InTime = (With<Rewind>, Without<Immune>, Allow<Disabled>);
type Sources<R> = QueryState<(Entity, &'static R, Option<&'static SiblingIndex<R>>), InTime>;

struct Siblings<R: RelationAccess> {
    /// Bevy panics if a query is used on another world than its own.
    query: Option<(WorldId, Sources<R::Link>)>,
    /// Those whose sources are not where their indices say.
    targets: Vec<Entity>,
    sources: Vec<Entity>,
}

impl<R: RelationAccess> Siblings<R> {
    fn find_mismatches(&mut self, world: &mut World) {
        self.targets.clear();
        self.query.take_if(|(id, _)| *id != world.id());
        let (_, query) = self.query.get_or_insert_with(|| (world.id(), QueryState::new(world)));
        // Siblings are mostly neighbours in their table, and then share one pass through their list.
        let (world, mut last) = (&*world, None);
        query.iter(world).for_each(|(source, link, index)| {
            let Some(target) = R::target_by(world, source, link) else { return };
            let mut there = || {
                let index = index?.0 as usize;
                last.take_if(|&mut (known, passed, _)| known != target || passed > index);
                let (_, passed, rest) =
                    last.get_or_insert_with(|| (target, 0, R::sources(world, target)));
                rest.nth(index - core::mem::replace(passed, index + 1))
            };
            if self.targets.last() != Some(&target) && there() != Some(source) {
                self.targets.push(target);
            }
        });
        self.targets.sort_unstable();
        self.targets.dedup();
    }

    fn index(world: &World, source: Entity) -> Option<u32> {
        world.get::<SiblingIndex<R::Link>>(source).map(|index| index.0)
    }
}

impl<R: RelationAccess, A: Adapter> Order<A> for Siblings<R> {
    fn number(&mut self, world: &mut World) {
        self.find_mismatches(world);
        for &target in &self.targets {
            self.sources.clear();
            self.sources.extend(R::sources(world, target));
            for (&source, index) in self.sources.iter().zip(0..) {
                if is_in_time(world, source) && Self::index(world, source) != Some(index) {
                    let index = SiblingIndex::<R::Link>(index, PhantomData);
                    edit(world, source, |source| _ = source.insert(index));
                }
            }
        }
    }

    fn sort(&mut self, world: &mut World) {
        self.find_mismatches(world);
        for &target in &self.targets {
            let index = |source| Self::index(world, source).filter(|_| is_in_time(world, source));
            let mut numbered: Vec<_> =
                R::sources(world, target).filter_map(|it| Some((index(it)?, it))).collect();
            numbered.sort_by_key(|&(index, _)| index);
            let mut others = R::sources(world, target).filter(|&it| index(it).is_none());

            self.sources.clear();
            for (index, source) in numbered {
                let gap = (index as usize).saturating_sub(self.sources.len());
                self.sources.extend(others.by_ref().take(gap).chain([source]));
            }
            self.sources.extend(others);
            if !R::sources(world, target).eq(self.sources.iter().copied()) {
                R::reorder(world, target, &self.sources);
            }
        }
    }

    fn without_index(&self, clip: Clip<A>) -> Clip<A> {
        clip.without::<SiblingIndex<R::Link>>()
    }
}
