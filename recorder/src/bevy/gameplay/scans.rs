//! Reaching the change ticks of each recorded type.

use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::component::{ComponentId, ComponentMutability, StorageType};
use bevy_ecs::prelude::*;
use bevy_utils::prelude::ShortName;

use super::names::free_name;
use crate::bevy::adapter::{Trackable, Writer};
use crate::bevy::hiding::Hidden;
use crate::bevy::markers::{Immune, Rewind};
use crate::bevy::reach::query_with_disabled;
use crate::bevy_shared::edit;

/// Some entities, with the ticks at which their component was added, and last changed.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub entities: &'a [Entity],
    pub added: &'a [Tick],
    pub changed: &'a [Tick],
    /// Whether they are those of one table, and not all holders of the type.
    pub is_table: bool,
}

/// Room for the [`Column`] of a type whose holders are not side by side.
pub type Gathered = (Vec<Entity>, Vec<Tick>, Vec<Tick>);

type Run = Box<dyn FnMut(&World, &mut Gathered, &mut dyn FnMut(Column<'_>)) + Send + Sync>;

pub struct Scan {
    pub id: ComponentId,
    /// It comes from the name of the type, and is the same in another run.
    pub name: u32,
    /// Goes through the holders that are in time.
    pub run: Run,
    /// Inserts a copy, which is the only way to change an immutable component. `None` for a mutable one.
    pub replace: Option<fn(&mut World, Entity)>,
}

/// One for each type whose changes are recorded. Only ever appended to.
#[derive(Resource, Default)]
pub struct Scans(pub Vec<Scan>);

type InTime = (With<Rewind>, Without<Immune>, Without<Hidden>);

impl Scans {
    pub fn add_component<T: Trackable>(world: &mut World) {
        let mut query = query_with_disabled::<(Entity, Ref<'static, T>), InTime>(world);
        Self::add::<T>(
            world,
            Box::new(move |world, gathered, visit| {
                if T::STORAGE_TYPE == StorageType::Table {
                    for (entities, it) in query.contiguous_iter(world).into_iter().flatten() {
                        let (added, changed) = (it.added_ticks_slice(), it.changed_ticks_slice());
                        visit(Column { entities, added, changed, is_table: true });
                    }
                } else {
                    let holders = query.iter(world);
                    gathered.extend(holders.map(|(id, it)| (id, it.added(), it.last_changed())));
                    let (entities, added, changed) = gathered;
                    visit(Column { entities, added, changed, is_table: false });
                    entities.clear();
                    added.clear();
                    changed.clear();
                }
            }),
        );
    }

    pub fn add_resource<R: Resource + Trackable>(world: &mut World) {
        Self::add::<R>(
            world,
            Box::new(|world, _, visit| {
                if let Some((entity, ticks)) =
                    world.resource_entity::<R>().zip(world.get_resource_change_ticks::<R>())
                {
                    let (added, changed) = (&[ticks.added], &[ticks.changed]);
                    visit(Column { entities: &[entity], added, changed, is_table: false });
                }
            }),
        );
    }

    fn add<T: Trackable>(world: &mut World, run: Run) {
        let id = world.register_component::<T>();
        let mut scans = world.get_resource_or_init::<Self>();
        if scans.find(id).is_none() {
            let replace = |world: &mut World, entity| {
                if let Some(copy) = world.get::<T>(entity).and_then(T::Mutability::copy) {
                    edit(world, entity, |entity| _ = entity.insert(copy));
                }
            };
            let replace = (!T::Mutability::MUTABLE).then_some(replace as fn(&mut World, Entity));
            let is_taken = |name| scans.0.iter().any(|it| it.name == name);
            let name = free_name(&ShortName::of::<T>().to_string(), is_taken);
            scans.0.push(Scan { id, name, run, replace });
        }
    }

    pub fn find(&self, id: ComponentId) -> Option<&Scan> {
        self.0.iter().find(|scan| scan.id == id)
    }
}
