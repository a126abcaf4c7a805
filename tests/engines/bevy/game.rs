//! A headless app that runs one fixed tick per update.

pub use bevy_app::prelude::*;
pub use bevy_ecs::entity_disabling::Disabled;
pub use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
pub use bevy_transform::prelude::*;
pub use recorder::bevy::*;
pub use recorder::{Error, Recordable};

pub use super::warnings::take_warnings;

#[derive(Component, Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Health(pub u32);

#[derive(Component, Recordable, Clone, Copy, Debug, PartialEq)]
pub struct Target(pub Entity);

#[derive(Component, Recordable, Clone, Copy, Debug, PartialEq)]
#[component(immutable)]
pub struct Team(pub u32);

#[derive(Component, Recordable, Clone, Copy, Debug, PartialEq)]
#[component(storage = "SparseSet")]
pub struct Stunned(pub u32);

#[derive(Resource, Recordable, Debug, PartialEq)]
pub struct Score(pub u32);

/// Neither registered nor `Clone`.
#[derive(Component, Debug, PartialEq)]
pub struct Sprite(pub &'static str);

pub struct Game {
    pub app: App,
}

pub fn at(x: f32) -> Transform {
    Transform::from_xyz(x, 0.0, 0.0)
}

pub fn walk(mut transforms: LiveQuery<&mut Transform>) {
    transforms.iter_mut().for_each(|mut transform| transform.translation.x += 1.0);
}

impl Game {
    pub fn new() -> Self {
        Self::with(RewindPlugin::default())
    }

    pub fn with(plugin: RewindPlugin) -> Self {
        take_warnings();
        let mut app = App::new();
        app.rewind_component::<Transform>()
            .add_plugins((TimePlugin, TransformPlugin, plugin))
            .insert_resource(Time::<Fixed>::from_hz(50.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
            .rewind_component::<Health>()
            .rewind_component::<Target>()
            .rewind_component::<Team>()
            .rewind_component::<Stunned>()
            .rewind_resource::<Score>();
        // The first update only starts the clock.
        app.update();
        Self { app }
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    pub fn playback(&self) -> &Playback {
        self.app.world().resource()
    }

    /// Returns the frame that it ends on.
    pub fn run(&mut self, ticks: u32) -> u64 {
        (0..ticks).for_each(|_| self.app.update());
        self.playback().frame()
    }

    /// Does what a system with these two parameters would.
    pub fn control<R>(&mut self, system: impl FnOnce(&mut Playback, &mut Commands) -> R) -> R {
        let mut queue = CommandQueue::default();
        let result = self.world().resource_scope(|world, mut playback: Mut<Playback>| {
            system(&mut playback, &mut Commands::new(&mut queue, world))
        });
        queue.apply(self.world());
        result
    }

    pub fn seek(&mut self, frame: u64) {
        self.control(|playback, commands| playback.seek(commands, frame)).unwrap();
    }

    pub fn play(&mut self, speed: f64) {
        self.control(|playback, commands| playback.play(commands, speed)).unwrap();
    }

    pub fn pause(&mut self) {
        self.control(Playback::pause).unwrap();
    }

    pub fn resume(&mut self) {
        self.control(Playback::resume);
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn((bundle, Rewind)).id()
    }

    pub fn set(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world().entity_mut(entity).insert(bundle);
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.control(|_, commands| commands.entity(entity).despawn_rewindable());
    }

    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.app.world().get(entity)
    }

    pub fn x(&self, entity: Entity) -> f32 {
        self.get::<Transform>(entity).unwrap().translation.x
    }

    pub fn exists(&self, entity: Entity) -> bool {
        self.app.world().get_entity(entity).is_ok()
    }

    pub fn is_visible(&self, entity: Entity) -> bool {
        self.exists(entity) && self.get::<Disabled>(entity).is_none()
    }

    pub fn children(&self, parent: Entity) -> Vec<Entity> {
        self.get::<Children>(parent).map_or(Vec::new(), |children| children.to_vec())
    }

    /// In query order.
    pub fn all<T: Component>(&mut self) -> Vec<Entity> {
        self.world().query_filtered::<Entity, With<T>>().iter(self.app.world()).collect()
    }

    pub fn take<M: Message>(&mut self) -> Vec<M> {
        self.world().resource_mut::<Messages<M>>().drain().collect()
    }
}
