//! What is outside time, and has to outlast a restart all the same.

use hecs::{Entity, World};
use recorder::Recordable;
use recorder::components::Transform2;
use recorder::hecs::Immune;

use super::components::{Key, Platform};
use super::ghosts::GhostFile;
use super::physics::Body;

/// A copy that is recorded with each frame, as a load leaves immune entities alone. Only a load reads
/// it, in the newest frame.
#[derive(Recordable, Default)]
pub struct Timeless {
    /// In the order in which the room has spawned them.
    things: Vec<Thing>,
    pub(super) ghosts: Vec<GhostFile>,
}

#[derive(Recordable)]
struct Thing {
    transform: Transform2,
    key: Option<Key>,
    /// Its body is in time, and so has another handle after a load.
    platform: Option<(Platform, Body)>,
}

type Parts<'a> =
    (Entity, &'a mut Transform2, Option<&'a mut Key>, Option<(&'a mut Platform, &'a mut Body)>);

fn immune(world: &mut World) -> Vec<Parts<'_>> {
    let mut things: Vec<_> = world.query_mut::<Parts<'_>>().with::<&Immune>().into_iter().collect();
    things.sort_unstable_by_key(|(entity, ..)| entity.id());
    things
}

impl Timeless {
    pub(super) fn copy_from(&mut self, world: &mut World, ghosts: &[GhostFile]) {
        self.things.clear();
        self.things.extend(immune(world).into_iter().map(|(_, transform, key, platform)| Thing {
            transform: *transform,
            key: key.copied(),
            platform: platform.map(|(platform, body)| (*platform, *body)),
        }));
        ghosts.clone_into(&mut self.ghosts);
    }

    pub(super) fn write_to(&self, world: &mut World) {
        for ((_, transform, key, platform), thing) in immune(world).into_iter().zip(&self.things) {
            *transform = thing.transform;
            key.zip(thing.key).into_iter().for_each(|(key, saved)| *key = saved);
            if let Some(((platform, body), saved)) = platform.zip(thing.platform) {
                (*platform, *body) = saved;
            }
        }
    }
}
