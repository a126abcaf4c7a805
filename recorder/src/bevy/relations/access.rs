//! Two ways to reach the sources of a relationship's target.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::any::{TypeId, type_name};
use core::marker::PhantomData;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityMapper};
use bevy_ecs::prelude::*;
use bevy_ecs::relationship::{Relationship, RelationshipSourceCollection, RelationshipTarget};
use bevy_ecs::world::DeferredWorld;

use crate::bevy_shared::edit;

pub trait RelationAccess: 'static {
    /// The component on the source.
    type Link: Component;

    fn target_of(world: &World, source: Entity) -> Option<Entity> {
        Self::target_by(world, source, world.get(source)?)
    }

    /// The same, for a source whose link is at hand.
    fn target_by(world: &World, source: Entity, link: &Self::Link) -> Option<Entity>;
    fn sources(world: &World, target: Entity) -> impl Iterator<Item = Entity>;
    /// `order` has the same entities as [`sources`](Self::sources).
    fn reorder(world: &mut World, target: Entity, order: &[Entity]);
    fn has_order() -> bool;
}

/// Through the target's own list.
pub struct Listed<R>(PhantomData<R>);

impl<R: Relationship> RelationAccess for Listed<R> {
    type Link = R;

    fn target_by(_: &World, _: Entity, link: &R) -> Option<Entity> {
        Some(link.get())
    }

    fn sources(world: &World, target: Entity) -> impl Iterator<Item = Entity> {
        world.get::<R::RelationshipTarget>(target).into_iter().flat_map(|list| list.iter())
    }

    fn reorder(world: &mut World, target: Entity, order: &[Entity]) {
        if let Some(mut list) = world.get_mut::<R::RelationshipTarget>(target) {
            list.collection_mut_risky().clear();
            list.collection_mut_risky().extend_from_iter(order.iter().copied());
        }
    }

    fn has_order() -> bool {
        let without = [
            TypeId::of::<Entity>(),
            TypeId::of::<EntityHashSet>(),
            TypeId::of::<BTreeSet<Entity>>(),
        ];
        !without
            .contains(&TypeId::of::<<R::RelationshipTarget as RelationshipTarget>::Collection>())
    }
}

/// For a relationship that was registered as any component is, so that its traits are out of reach.
/// Observers keep a copy of the lists, in the order of insertion.
#[derive(Resource)]
pub struct Observed<R> {
    sources: EntityHashMap<Vec<Entity>>,
    targets: EntityHashMap<Entity>,
    copy: fn(&R) -> Option<R>,
    has_warned: bool,
}

impl<R: Component> Observed<R> {
    pub fn start(world: &mut World, copy: fn(&R) -> Option<R>) {
        world.insert_resource(Self {
            sources: EntityHashMap::new(),
            targets: EntityHashMap::new(),
            copy,
            has_warned: false,
        });
        let present = world.iter_entities().filter(EntityRef::contains::<R>).map(|it| it.id());
        for source in present.collect::<Vec<_>>() {
            Self::link(world.into(), source);
        }
        world.add_observer(|it: On<Insert<R>>, world: DeferredWorld| Self::link(world, it.entity));
        world.add_observer(|it: On<Discard<R>>, mut all: ResMut<Self>| all.unlink(it.entity));
    }

    fn link(mut world: DeferredWorld, source: Entity) {
        let copy = world.get::<R>(source).and_then(world.resource::<Self>().copy);
        let mut found = Found::default();
        copy.into_iter().for_each(|mut copy| R::map_entities(&mut copy, &mut found));
        let mut all = world.resource_mut::<Self>();
        if let Found { count: 1, last: Some(target) } = found {
            all.targets.insert(source, target);
            all.sources.entry(target).or_default().push(source);
        } else if !core::mem::replace(&mut all.has_warned, true) {
            log::warn!(
                "the target of `{}` cannot be told from its other entities: register it with \
                 `rewind_relationship`",
                type_name::<R>()
            );
        }
    }

    fn unlink(&mut self, source: Entity) {
        let Some(target) = self.targets.remove(&source) else { return };
        let list = self.sources.entry(target).or_default();
        // A list is usually emptied from its end.
        list.as_slice().iter().rposition(|&it| it == source).map(|index| list.remove(index));
        if list.is_empty() {
            self.sources.remove(&target);
        }
    }
}

/// The entities in a component.
#[derive(Default)]
struct Found {
    count: usize,
    last: Option<Entity>,
}

impl EntityMapper for Found {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        (self.count, self.last) = (self.count + 1, Some(entity));
        entity
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

impl<R: Component> RelationAccess for Observed<R> {
    type Link = R;

    fn target_by(world: &World, source: Entity, _: &R) -> Option<Entity> {
        world.get_resource::<Self>()?.targets.get(&source).copied()
    }

    fn sources(world: &World, target: Entity) -> impl Iterator<Item = Entity> {
        let list = world.get_resource::<Self>().and_then(|all| all.sources.get(&target));
        list.map_or(&[][..], Vec::as_slice).iter().copied()
    }

    fn reorder(world: &mut World, target: Entity, order: &[Entity]) {
        // Inserting a link again moves its source to the end, so a start that is in order can stay.
        let mut present = Self::sources(world, target);
        let in_order = order.iter().take_while(|&&it| present.any(|there| there == it)).count();
        drop(present);
        let Some(copy) = world.get_resource::<Self>().map(|all| all.copy) else { return };
        for &source in &order[in_order..] {
            edit(world, source, |it| _ = it.get::<R>().and_then(copy).map(|link| it.insert(link)));
        }
    }

    fn has_order() -> bool {
        true
    }
}
