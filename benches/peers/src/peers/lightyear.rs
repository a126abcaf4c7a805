//! lightyear's `HistoryBuffer`, one per entity and component, without its networking. Nothing here
//! handles spawns or despawns, so it sits out the game scene.

use bevy_019::ecs;
use bevy_019::ecs::component::Mutable;
use bevy_019::prelude::*;
use lightyear_core::history_buffer::HistoryBuffer;
use lightyear_core::tick::Tick;

use super::{Entrant, Peer};
use crate::scene::{Motion, Pose, Scene, WINDOW};
use crate::worlds::on_bevy_019::{Playing, Stage};
use crate::worlds::{Play, component};

/// When old values leave a buffer.
#[derive(Clone, Copy)]
pub enum Eviction {
    /// In every tick, from every buffer, as in lightyear_prediction's `update_prediction_history`.
    Always,
    /// Only when a buffer is written: what a game that uses the buffer by itself could do.
    OnChange,
}

struct Lightyear(Playing, Eviction);

#[derive(Default)]
struct History<T>(HistoryBuffer<T>);

component!(ecs; History<Pose>, History<Motion>);

pub fn new(scene: Scene, eviction: Eviction) -> Entrant {
    matches!(scene, Scene::Bodies(_)).then_some(())?;
    let mut app = App::new();
    app.register_required_components::<Pose, History<Pose>>();
    app.register_required_components::<Motion, History<Motion>>();
    Some(Box::new(Lightyear(Playing::new(scene, Stage(app)), eviction)))
}

fn oldest(frame: u32) -> Tick {
    Tick(frame.saturating_sub(WINDOW - 1))
}

fn record_all<T: Component + Copy>(In(frame): In<u32>, mut all: Query<(Ref<T>, &mut History<T>)>)
where
    History<T>: Component<Mutability = Mutable>,
{
    for (value, mut history) in &mut all {
        if value.is_changed() {
            history.0.add_update(Tick(frame), *value);
        }
        history.0.clear_until_tick(oldest(frame));
    }
}

fn record_changed<T: Component + Copy>(
    In(frame): In<u32>,
    mut changed: Query<(&T, &mut History<T>), Changed<T>>,
) where
    History<T>: Component<Mutability = Mutable>,
{
    for (value, mut history) in &mut changed {
        // Evicting first keeps the buffer from outgrowing the window.
        history.0.clear_until_tick(oldest(frame));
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
    fn world(&mut self) -> &mut dyn Play {
        &mut self.0
    }

    fn record(&mut self, frame: u32) {
        let world = self.0.stage.0.world_mut();
        if let Eviction::Always = self.1 {
            world.run_system_cached_with(record_all::<Pose>, frame).unwrap();
            world.run_system_cached_with(record_all::<Motion>, frame).unwrap();
        } else {
            world.run_system_cached_with(record_changed::<Pose>, frame).unwrap();
            world.run_system_cached_with(record_changed::<Motion>, frame).unwrap();
        }
    }

    fn step_back(&mut self, frame: u32) {
        let world = self.0.stage.0.world_mut();
        world.run_system_cached_with(restore::<Pose>, frame).unwrap();
        world.run_system_cached_with(restore::<Motion>, frame).unwrap();
    }
}
