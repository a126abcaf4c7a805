//! The scenes on each ECS.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A scene that is being played.
pub trait Play {
    /// Simulates up to `frame`, which is the next.
    fn advance(&mut self, frame: u32);

    /// Prepares to go on from a frame that has been restored.
    fn follow_restore(&mut self);

    /// A number that depends on every tracked value, and not on the order of entities.
    fn digest(&mut self) -> u64;
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Defines `Playing` in a module that has `Entity`, `Stage` and `game`.
macro_rules! playing {
    () => {
        use crate::scene::{Bodies, Motion, Pose, Scene};

        pub struct Playing {
            pub stage: Stage,
            /// The bodies that the last frame changed.
            pub changed: Vec<Entity>,
            script: Script,
        }

        enum Script {
            Bodies(Bodies, Vec<Entity>),
            Game(game::Game),
        }

        impl Playing {
            pub fn new(scene: Scene, mut stage: Stage) -> Self {
                let script = match scene {
                    Scene::Bodies(bodies) => {
                        let spawn = |entity| stage.spawn(bodies.body(entity, 0), 0);
                        Script::Bodies(bodies, (0..bodies.entities).map(spawn).collect())
                    }
                    Scene::Game => Script::Game(game::Game::new(&mut stage)),
                };
                Self { stage, changed: Vec::new(), script }
            }
        }

        impl crate::worlds::Play for Playing {
            fn advance(&mut self, frame: u32) {
                self.changed.clear();
                match &mut self.script {
                    Script::Game(game) => game.tick(&mut self.stage),
                    Script::Bodies(bodies, ids) => {
                        for entity in bodies.changing(frame) {
                            let (pose, motion) = bodies.body(entity, frame);
                            self.stage.edit(ids[entity], |it| *it = pose);
                            self.stage.edit(ids[entity], |it| *it = motion);
                            self.changed.push(ids[entity]);
                        }
                    }
                }
            }

            fn follow_restore(&mut self) {
                if let Script::Game(game) = &mut self.script {
                    game.find_bullets(&mut self.stage);
                }
            }

            fn digest(&mut self) -> u64 {
                let (stage, mut sum) = (&mut self.stage, 0_u64);
                let mut add = |hash| sum = sum.wrapping_add(hash);
                if let Script::Bodies(_, ids) = &self.script {
                    for &id in ids {
                        let (pose, motion) = (*stage.get::<Pose>(id), *stage.get::<Motion>(id));
                        let vectors = [pose.position, motion.linear, motion.angular];
                        let bits = vectors.map(|it| it.map(f32::to_bits));
                        add(crate::worlds::hash((id, bits, pose.rotation.map(f32::to_bits))));
                    }
                }
                // A bullet can come back under another handle.
                game::each_type!(game, T => stage.each(|it: &T| add(crate::worlds::hash(format!("{it:?}")))));
                sum
            }
        }
    };
}

/// Defines what `playing` needs for one version of Bevy, whose ECS the module knows as `ecs`.
macro_rules! bevy_stage {
    () => {
        use ecs::component::Mutable;
        use ecs::prelude::*;

        pub struct Stage(pub App);

        struct Tag<const BIT: u8>;

        crate::worlds::component!(ecs; Pose, Motion, Tag<0>, Tag<1>, Tag<2>);
        crate::worlds::component!(ecs; game::Position, game::Velocity, game::Heading, game::Health);
        crate::worlds::component!(ecs; game::Fuse, game::Sprite, game::Plan, game::Target);
        crate::worlds::component!(ecs; game::Name, game::Bag, game::Team, game::Burning);

        impl Stage {
            fn spawn(&mut self, components: impl Bundle, tags: usize) -> Entity {
                let mut entity = self.0.world_mut().spawn(components);
                (tags & 1 != 0).then(|| entity.insert(Tag::<0>));
                (tags & 2 != 0).then(|| entity.insert(Tag::<1>));
                (tags & 4 != 0).then(|| entity.insert(Tag::<2>));
                entity.id()
            }

            fn despawn(&mut self, entity: Entity) {
                self.0.world_mut().despawn(entity);
            }

            fn all<T: Component>(&mut self) -> Vec<Entity> {
                let world = self.0.world_mut();
                world.query_filtered::<Entity, With<T>>().iter(world).collect()
            }

            fn get<T: Component>(&mut self, entity: Entity) -> &T {
                self.0.world().get(entity).unwrap()
            }

            fn edit<T>(&mut self, entity: Entity, edit: impl FnOnce(&mut T))
            where
                T: Component<Mutability = Mutable>,
            {
                edit(&mut self.0.world_mut().get_mut(entity).unwrap());
            }

            fn insert(&mut self, entity: Entity, component: impl Component) {
                self.0.world_mut().entity_mut(entity).insert(component);
            }

            fn remove<T: Component>(&mut self, entity: Entity) {
                self.0.world_mut().entity_mut(entity).remove::<T>();
            }

            fn each<T: Component>(&mut self, visit: impl FnMut(&T)) {
                let world = self.0.world_mut();
                world.query::<&T>().iter(world).for_each(visit);
            }
        }
    };
}

/// Bevy's derive cannot serve two versions in one package.
macro_rules! component {
    ($ecs:ident; $($T:ty),*) => {$(
        impl $ecs::component::Component for $T {
            const STORAGE_TYPE: $ecs::component::StorageType = $ecs::component::StorageType::Table;
            type Mutability = $ecs::component::Mutable;
        }
    )*};
}
pub(crate) use component;

pub mod on_bevy_019;
pub mod on_bevy_020;
pub mod on_hecs;
