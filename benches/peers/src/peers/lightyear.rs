//! lightyear's `HistoryBuffer`, one per entity and component, with systems of our own. They touch
//! only the buffers of components that changed, and do not handle spawns or despawns.

use bevy_019::ecs::component::Mutable;
use bevy_019::prelude::*;
use lightyear_core::history_buffer::HistoryBuffer;
use lightyear_core::tick::Tick;

use super::{Peer, bevy_access};
use crate::scene::{Motion, Pose, Scene, WINDOW, component};

pub struct Lightyear {
    app: App,
    ids: Vec<Entity>,
}

#[derive(Default)]
struct History<T>(HistoryBuffer<T>);

component!(bevy_019::ecs, History<Pose>);
component!(bevy_019::ecs, History<Motion>);

fn record<T: Component + Copy>(
    In(frame): In<u32>,
    mut changed: Query<(&T, &mut History<T>), Changed<T>>,
) where
    History<T>: Component<Mutability = Mutable>,
{
    for (value, mut history) in &mut changed {
        // Evicting first keeps the buffer from outgrowing the window.
        history.0.clear_until_tick(Tick(frame.saturating_sub(WINDOW - 1)));
        history.0.add_update(Tick(frame), *value);
    }
}

fn restore<T: Component<Mutability = Mutable> + Copy + PartialEq>(
    In(frame): In<u32>,
    mut all: Query<(&mut T, &History<T>)>,
) where
    History<T>: Component,
{
    for (mut value, history) in &mut all {
        value.set_if_neq(*history.0.get(Tick(frame)).unwrap());
    }
}

impl Peer for Lightyear {
    const NAME: &str = "lightyear 0.30 HistoryBuffer";
    const ECS: &str = "Bevy 0.19";

    bevy_access!();

    fn new(scene: Scene) -> Self {
        let mut app = App::new();
        let histories = <(History<Pose>, History<Motion>)>::default;
        let spawn = |body| app.world_mut().spawn((body, histories())).id();
        Self { ids: scene.bodies(0).map(spawn).collect(), app }
    }

    fn record(&mut self, frame: u32) {
        self.app.world_mut().run_system_cached_with(record::<Pose>, frame).unwrap();
        self.app.world_mut().run_system_cached_with(record::<Motion>, frame).unwrap();
    }

    fn step_back(&mut self, frame: u32) {
        self.app.world_mut().run_system_cached_with(restore::<Pose>, frame).unwrap();
        self.app.world_mut().run_system_cached_with(restore::<Motion>, frame).unwrap();
    }
}
