//! What rapier keeps in its pipeline, which cannot be cloned.

use core::mem::{replace, swap};

use super::engine::*;

/// Stands in for methods that only rapier's `parallel` feature adds. Those come first if they exist.
#[allow(dead_code)]
trait WithoutThreads {
    fn thread_pool(&self) {}
    fn set_thread_pool(&mut self, (): ()) {}
}

impl WithoutThreads for PhysicsPipeline {}

/// Drops its caches, and keeps its settings.
#[allow(clippy::unit_arg)]
pub fn renew_pipeline(world: &mut PhysicsWorld) {
    let old = replace(&mut world.physics_pipeline, PhysicsPipeline::new());
    world.physics_pipeline.counters = old.counters;
    world.physics_pipeline.set_thread_pool(old.thread_pool());
}

fn has_tree(world: &PhysicsWorld) -> bool {
    !world.query_pipeline().bvh.is_empty()
}

/// Whether the pipeline may have the broad phase's tree.
pub fn lacks_tree(world: &PhysicsWorld) -> bool {
    !has_tree(world) && !world.colliders.is_empty()
}

/// A step with `dt = 0` can return while the pipeline has the broad phase's tree out for tuning.
/// Any next step hands it back, so this makes one in an empty world.
pub fn take_back_tree(world: &mut PhysicsWorld) {
    if !lacks_tree(world) {
        return;
    }
    let mut empty = PhysicsWorld::new();
    (empty.integration_parameters.dt, empty.broad_phase) = (0.0, world.broad_phase.clone());
    let counters = world.physics_pipeline.counters;
    swap(&mut empty.physics_pipeline, &mut world.physics_pipeline);
    empty.step();
    swap(&mut empty.physics_pipeline, &mut world.physics_pipeline);
    world.physics_pipeline.counters = counters;
    renew_pipeline(world);
    if has_tree(&empty) {
        world.broad_phase = empty.broad_phase;
    }
}
