//! What the game scene does to a hecs world.

use hecs::{Bundle, Component, Entity, EntityBuilder, World};
use recorder::PlaybackController;
use recorder::hecs::WorldRecorder;

use super::game;

#[derive(Default)]
pub struct Stage(pub World);

struct Tag<const BIT: u8>;

/// It tracks all types of the game.
pub fn controller() -> PlaybackController<WorldRecorder> {
    let mut recorder = WorldRecorder::new();
    game::each_type!(game, T => recorder.start_tracking::<T>());
    PlaybackController::new(recorder)
}

impl Stage {
    pub fn spawn(&mut self, components: impl Bundle, tags: usize) -> Entity {
        let mut builder = EntityBuilder::new();
        builder.add_bundle(components);
        (tags & 1 != 0).then(|| builder.add(Tag::<0>));
        (tags & 2 != 0).then(|| builder.add(Tag::<1>));
        (tags & 4 != 0).then(|| builder.add(Tag::<2>));
        self.0.spawn(builder.build())
    }

    pub fn despawn(&mut self, entity: Entity) {
        self.0.despawn(entity).unwrap();
    }

    pub fn all<T: Component>(&mut self) -> Vec<Entity> {
        self.0.query_mut::<Entity>().with::<&T>().into_iter().collect()
    }

    pub fn get<T: Component>(&mut self, entity: Entity) -> &T {
        self.0.query_one_mut::<&T>(entity).unwrap()
    }

    pub fn edit<T: Component>(&mut self, entity: Entity, edit: impl FnOnce(&mut T)) {
        edit(self.0.query_one_mut::<&mut T>(entity).unwrap());
    }

    pub fn insert(&mut self, entity: Entity, component: impl Component) {
        self.0.insert_one(entity, component).unwrap();
    }

    pub fn remove<T: Component>(&mut self, entity: Entity) {
        _ = self.0.remove_one::<T>(entity);
    }
}

/// The obvious rewind for one type: each of its columns, cloned into a ring.
pub struct ColumnRing<T>(Vec<Vec<Vec<T>>>);

pub trait Ring {
    fn save(&mut self, world: &World, frame: usize);

    /// Clones the values back, as far as the columns reach. It undoes no spawn or despawn.
    fn load(&self, world: &World, frame: usize);
}

impl<T: Component + Clone> ColumnRing<T> {
    pub fn boxed(frames: usize) -> Box<dyn Ring> {
        Box::new(Self(vec![Vec::new(); frames]))
    }
}

impl<T: Component + Clone> Ring for ColumnRing<T> {
    fn save(&mut self, world: &World, frame: usize) {
        let frames = self.0.len();
        let columns = &mut self.0[frame % frames];
        columns.resize(world.archetypes().len(), Vec::new());
        for (saved, archetype) in columns.iter_mut().zip(world.archetypes()) {
            if let Some(column) = archetype.get::<&T>() {
                column[..].clone_into(saved);
            }
        }
        std::hint::black_box(columns);
    }

    fn load(&self, world: &World, frame: usize) {
        for (saved, archetype) in self.0[frame % self.0.len()].iter().zip(world.archetypes()) {
            if let Some(mut column) = archetype.get::<&mut T>() {
                let len = saved.len().min(column.len());
                column[..len].clone_from_slice(&saved[..len]);
            }
        }
    }
}
