//! Falling icicles, and dying.

use hecs::Entity;
use recorder::Error;
use recorder::components::Transform2;

use super::components::{Icicle, Player, Size};
use super::scene::Scene;
use super::{DELTA, Event, EventKind, Playback};

const GROWING_SECONDS: f32 = 1.8;
const ICICLE_GRAVITY: f32 = 24.0;

pub fn update(scene: &mut Scene, playback: &mut Playback) -> Result<(), Error> {
    for icicle in drop_icicles(scene) {
        // Otherwise slow motion would show it halfway between the floor and the ceiling.
        playback.recorder_mut().0.mark_teleport(&scene.world, icicle)?;
    }
    if is_player_hit(scene) {
        scene.events.push(Event { kind: EventKind::Death, at: scene.player_area().center });
        for player in scene.world.query_mut::<&mut Player>() {
            player.is_dead = true;
        }
    }
    Ok(())
}

/// Returns those that have crashed, and are back on the ceiling.
fn drop_icicles(scene: &mut Scene) -> Vec<Entity> {
    let mut crashed = Vec::new();
    let icicles = scene.world.query_mut::<(Entity, &mut Icicle, &mut Transform2, &Size)>();
    for (entity, icicle, transform, size) in icicles {
        if icicle.growth < 1.0 {
            icicle.growth += DELTA / GROWING_SECONDS;
            continue;
        }
        icicle.speed += ICICLE_GRAVITY * DELTA;
        transform.translation[1] -= icicle.speed * DELTA;
        let [x, y] = size.at(transform).foot();
        if scene.room.terrain.is_rock(x as i32, y as i32) {
            scene.events.push(Event { kind: EventKind::Crash, at: [x, y.ceil()] });
            (icicle.growth, icicle.speed, transform.translation[1]) = (0.0, 0.0, icicle.home);
            crashed.push(entity);
        }
    }
    crashed
}

fn is_player_hit(scene: &Scene) -> bool {
    let mut icicles = scene.world.query::<(&Icicle, &Transform2, &Size)>();
    let falling = icicles.iter().filter(|(icicle, ..)| icicle.speed > 0.0);
    let falling = falling.map(|(_, transform, size)| size.at(transform));
    let player = scene.player_area();
    falling.chain(scene.room.terrain.spikes()).any(|hazard| hazard.overlaps(player))
}
