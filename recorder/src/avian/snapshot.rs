//! A copy of all that avian remembers from one step to the next.

use alloc::boxed::Box;
use alloc::vec::Vec;

use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::dim::for_joints;
use super::engine::collider_tree::{
    ColliderTree, ColliderTreeProxy, ColliderTreeProxyKey, ColliderTrees, MovedProxies,
};
use super::engine::collision::collider::{ColliderAabbMargin, EnlargedAabb};
use super::engine::collision::contact_types::{ContactEdge, ContactPoint};
use super::engine::collision::narrow_phase::{ContactStatusChange, ContactStatusChangeQueue};
use super::engine::dynamics::integrator::VelocityIntegrationData;
use super::engine::dynamics::joints::joint_graph::{JointComponentId, JointGraph, JointGraphEdge};
use super::engine::dynamics::rigid_body::body_size_metrics::BodySizeMetrics;
use super::engine::dynamics::rigid_body::forces::AccumulatedLocalAcceleration;
use super::engine::dynamics::rigid_body::mass_properties::components::RecomputeMassProperties;
use super::engine::dynamics::solver::constraint_graph::ConstraintGraph;
use super::engine::dynamics::solver::islands::{BodyIslandNode, PhysicsIsland, PhysicsIslands};
use super::engine::dynamics::solver::solver_body::{SolverBodies, SolverBodyIndex};
use super::engine::dynamics::solver::xpbd::XpbdVelocityProjection;
use super::engine::dynamics::solver::xpbd::joints::*;
use super::engine::prelude::*;
use super::graphs;
use crate::bevy_shared::edit;

pub struct Snapshot {
    /// The bodies, colliders and joints, sorted.
    members: Vec<Entity>,
    contacts: ContactGraph,
    constraints: ConstraintGraph,
    status_changes: Vec<ContactStatusChange>,
    islands: Option<PhysicsIslands>,
    joints: JointGraph,
    trees: ColliderTrees,
    moved: MovedProxies,
    solver_bodies: Vec<Entity>,
    columns: Vec<Box<dyn Column>>,
}

trait Column: Send + Sync {
    /// Inserts and removes the component, so that its holders are those of the snapshot.
    fn reshape(&self, world: &mut World);
    fn write(&self, world: &mut World, is_change: bool);
    fn bytes(&self) -> usize;
}

struct Values<T> {
    all: Vec<(Entity, T)>,
    copy: fn(&T) -> T,
    /// Whether it comes and goes without the game's doing.
    is_transient: bool,
}

fn column<T: Component<Mutability = Mutable>>(
    world: &mut World,
    copy: fn(&T) -> T,
    is_transient: bool,
) -> Box<dyn Column> {
    let read = |In(copy): In<fn(&T) -> T>, all: Query<(Entity, &T)>| {
        let mut values = Vec::with_capacity(all.iter().len());
        all.iter().for_each(|(entity, value)| values.push((entity, copy(value))));
        values
    };
    Box::new(Values {
        all: world.run_system_cached_with(read, copy).unwrap_or_default(),
        copy,
        is_transient,
    })
}

impl<T: Component<Mutability = Mutable>> Column for Values<T> {
    fn reshape(&self, world: &mut World) {
        if self.is_transient {
            let holders: EntityHashSet = self.all.iter().map(|it| it.0).collect();
            for entity in
                graphs::all::<With<T>>(world).into_iter().filter(|it| !holders.contains(it))
            {
                edit(world, entity, |it| _ = it.remove::<T>());
            }
            for (entity, value) in &self.all {
                edit(world, *entity, |it| _ = it.insert_if_new((self.copy)(value)));
            }
        }
    }

    fn write(&self, world: &mut World, is_change: bool) {
        for (entity, value) in &self.all {
            let Some(mut component) = world.get_mut::<T>(*entity) else { continue };
            *component.bypass_change_detection() = (self.copy)(value);
            is_change.then(|| component.set_changed());
        }
    }

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.all.capacity() * size_of::<(Entity, T)>()
    }
}

fn members(world: &mut World) -> Vec<Entity> {
    let mut all =
        graphs::all::<Or<(With<RigidBody>, With<Collider>, With<JointComponentId>)>>(world);
    all.sort_unstable();
    all
}

fn columns(world: &mut World) -> Vec<Box<dyn Column>> {
    let mut all = Vec::new();
    macro_rules! clone {
        ($is_transient:literal: $($T:ty),*) => { $(all.push(column::<$T>(world, Clone::clone, $is_transient));)* };
    }
    macro_rules! joint {
        ($Joint:ident, $Data:ident) => {
            clone!(false: $Data);
        };
    }
    clone!(true: Sleeping, XpbdVelocityProjection);
    clone!(false: Position, Rotation, Collider, ColliderTransform, ColliderAabb, EnlargedAabb, ColliderAabbMargin,
        ColliderTreeProxyKey, RigidBodyColliders, BodyIslandNode, SolverBodyIndex, SleepTimer, BodySizeMetrics,
        AccumulatedLocalAcceleration, ComputedMass, ComputedAngularInertia, ComputedCenterOfMass, JointForces);
    for_joints!(joint);
    all.push(column(
        world,
        |it: &VelocityIntegrationData| VelocityIntegrationData { ..*it },
        false,
    ));
    all.push(column(world, |_| RecomputeMassProperties, true));
    all
}

impl Snapshot {
    pub fn of(world: &mut World) -> Option<Self> {
        // Each step makes the constraints again from their handles, and they are most of the graph.
        let colors = &mut world.get_resource_mut::<ConstraintGraph>()?.into_inner().colors;
        colors.iter_mut().for_each(|color| color.contact_constraints.clear());
        Some(Self {
            members: members(world),
            columns: columns(world),
            contacts: world.get_resource().cloned()?,
            constraints: world.get_resource().cloned()?,
            status_changes: world.get_resource::<ContactStatusChangeQueue>()?.0.clone(),
            islands: world.get_resource().cloned(),
            joints: world.get_resource().cloned()?,
            trees: world.get_resource().cloned()?,
            moved: world.get_resource().cloned()?,
            solver_bodies: world.get_resource::<SolverBodies>()?.entities().to_vec(),
        })
    }

    /// avian's graphs hold entities where nothing can change them.
    pub fn fits(&self, world: &mut World) -> bool {
        self.members == members(world)
    }

    pub fn restore(&self, world: &mut World) {
        // Hooks run for what is reshaped, and can do no harm to empty graphs.
        graphs::empty(world);
        self.columns.iter().for_each(|column| column.reshape(world));
        world.flush();
        // avian then derives again what it had yet to, for a body that was newer than the last step.
        self.write(world, true);
    }

    /// For a world that has the components of the snapshot.
    pub fn write(&self, world: &mut World, is_change: bool) {
        self.columns.iter().for_each(|column| column.write(world, is_change));
        let mut solver_bodies = SolverBodies::new();
        for &body in &self.solver_bodies {
            solver_bodies.push(body, Default::default(), Default::default());
        }
        world.insert_resource(solver_bodies);
        world.insert_resource(self.contacts.clone());
        world.insert_resource(self.constraints.clone());
        world.insert_resource(ContactStatusChangeQueue(self.status_changes.clone()));
        self.islands.iter().for_each(|islands| world.insert_resource(islands.clone()));
        world.insert_resource(self.joints.clone());
        world.insert_resource(self.trees.clone());
        world.insert_resource(self.moved.clone());
    }

    /// An estimate, as avian hides its tables. The numbers are the bytes of their entries.
    pub fn bytes(&self) -> usize {
        let pairs = || self.contacts.active_pairs().iter().chain(self.contacts.sleeping_pairs());
        let manifold = |it: &ContactManifold| {
            let is_inline = size_of_val(&it.points) > size_of::<Vec<ContactPoint>>();
            size_of::<ContactManifold>() + if is_inline { 0 } else { size_of_val(&it.points[..]) }
        };
        let pair = size_of::<ContactPair>() + size_of::<ContactEdge>() + 192;
        let tree = |it: &ColliderTree| {
            size_of_val(&it.bvh.nodes[..])
                + it.bvh.nodes.len() * 8
                + it.proxies.len() * (size_of::<ColliderTreeProxy>() + 16)
        };
        size_of::<Self>()
            + pairs()
                .map(|it| pair + it.manifolds.iter().map(manifold).sum::<usize>())
                .sum::<usize>()
            + self
                .constraints
                .colors
                .iter()
                .map(|it| size_of_val(it) + self.members.len() / 4)
                .sum::<usize>()
            + self.trees.iter_trees().map(tree).sum::<usize>()
            + self.islands.as_ref().map_or(0, |it| it.len()) * size_of::<PhysicsIsland>()
            + self.joints.graph().edge_count() * (size_of::<JointGraphEdge>() + 96)
            + self.members.len() * 96
            + self.columns.iter().map(|column| column.bytes()).sum::<usize>()
    }
}
