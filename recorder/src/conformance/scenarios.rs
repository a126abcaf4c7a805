//! Short scenes, so that a broken adapter fails in one that is easy to follow. The game checks
//! the whole world after each seek, step and resume; a scene adds only what is special to it.

use alloc::sync::Arc;
use alloc::vec;

use super::failure::Rule;
use super::fixture::Fixture;
use super::game::{Game, Outcome, WINDOW};
use super::snapshot::{Body, Flag, Targets};
use crate::Error;

type Scenario<F> = fn(Game<F>) -> Outcome;

pub(super) fn all<F: Fixture>() -> [(&'static str, Scenario<F>); 12] {
    [
        ("scrubbing to both ends", scrubbing),
        ("inserts and removals", inserts_and_removals),
        ("spawns and despawns", spawns_and_despawns),
        ("meddling while paused", meddling),
        ("a first tracked component that comes late", late_tracking),
        ("calls that fail", failed_calls),
        ("a slot taken by a bystander", taken_slot),
        ("immunity that comes and goes", immunity),
        ("a despawn through the recorder", kept_entity),
        ("spawns repeated after a resume", repeated_spawns),
        ("idling past the window", idling),
        ("a new level", new_level),
    ]
}

fn scrubbing<F: Fixture>(mut game: Game<F>) -> Outcome {
    let (entity, _) = game.spawn();
    for seed in 0..10 {
        game.set_body(entity, seed);
        game.record()?;
    }
    for (speed, frame) in [(0, 9), (-4, 5), (-4, 1), (-4, 0), (7, 7), (7, 9), (-5, 4)] {
        game.step(speed, frame)?;
    }
    game.resume()?;
    game.set_body(entity, 100);
    game.record()?;
    game.seek(4)?;
    game.seek(5)
}

fn inserts_and_removals<F: Fixture>(mut game: Game<F>) -> Outcome {
    let (entity, name) = game.spawn();
    game.add_sprite(entity, name);
    game.record()?;
    F::set(&mut game.world, entity, Some(Flag));
    game.record()?;
    F::set(&mut game.world, entity, None::<Body>);
    game.record()?;
    [1, 0, 2, 0].into_iter().try_for_each(|frame| game.seek(frame))
}

fn spawns_and_despawns<F: Fixture>(mut game: Game<F>) -> Outcome {
    let (first, name) = game.spawn();
    game.record()?;
    game.spawn();
    game.record()?;
    game.despawn_directly(first, name);
    game.record()?;
    [1, 0, 2, 0, 1].into_iter().try_for_each(|frame| game.seek(frame))
}

fn meddling<F: Fixture>(mut game: Game<F>) -> Outcome {
    let [(changed, _), (despawned, name)] = [game.spawn(), game.spawn()];
    game.record()?;
    game.spawn();
    game.record()?;
    game.seek(0)?;
    // The bystander may get the very handle of the actor from the future.
    game.spawn_bystander(false);
    game.spawn();
    game.set_body(changed, 100);
    F::set(&mut game.world, changed, Some(Flag));
    game.despawn_directly(despawned, name);
    game.step(0, 0)?;
    game.seek(1)?;
    game.set_body(changed, 200);
    game.resume()
}

fn late_tracking<F: Fixture>(mut game: Game<F>) -> Outcome {
    let late = game.spawn_bystander(false);
    game.record()?;
    game.set_body(late, 1);
    game.record()?;
    game.seek(0)
}

fn failed_calls<F: Fixture>(mut game: Game<F>) -> Outcome {
    let [(entity, name), (gone, gone_name)] = [game.spawn(), game.spawn()];
    game.record()?;
    game.despawn(gone, gone_name)?;
    game.set_body(entity, 100);

    let again = game.playback.recorder_mut().despawn(&mut game.world, gone);
    game.expect(Rule::Control, "a second despawn", again, Err(Error::UnknownEntity))?;
    let (seek, error) =
        (game.playback.seek(&mut game.world, 1), Error::OutOfRange { frame: 1, range: 0..=0 });
    game.expect(Rule::Control, "a seek past the end", seek, Err(error))?;
    let body = game.snapshot().actors.remove(&name).and_then(|actor| actor.body);
    let (found, expected) = ((game.playback.is_playback(), body), Some(Body::new(100).bits()));
    game.expect(Rule::Control, "the game after a failed seek", found, (false, expected))
}

fn taken_slot<F: Fixture>(mut game: Game<F>) -> Outcome {
    let [(hunter, _), (prey, name)] = [game.spawn(), game.spawn()];
    F::set(&mut game.world, hunter, Some(Targets(vec![prey])));
    game.record()?;
    F::set(&mut game.world, hunter, Some(Targets(vec![hunter])));
    game.despawn_directly(prey, name);
    game.spawn_bystander(false);
    game.record()?;
    game.seek(0)?;
    let (told, actual) = (game.playback.recorder().current_handle(prey), game.handle(name));
    game.expect(Rule::Handles, "`current_handle`", told, actual)?;
    game.resume()?;
    game.record()?;
    game.seek(0)?;
    game.seek(1)
}

fn immunity<F: Fixture>(mut game: Game<F>) -> Outcome {
    let (entity, name) = game.spawn();
    for seed in 0..6 {
        if seed == 2 || seed == 4 {
            game.toggle_immunity(entity, name);
        }
        game.set_body(entity, seed);
        game.record()?;
    }
    game.spawn_bystander(true);
    [3, 1, 2, 4].into_iter().try_for_each(|frame| game.seek(frame))?;
    game.toggle_immunity(entity, name);
    game.seek(0)?;
    game.toggle_immunity(entity, name);
    game.resume()
}

fn kept_entity<F: Fixture>(mut game: Game<F>) -> Outcome {
    game.record()?;
    let (entity, name) = game.spawn();
    game.add_sprite(entity, name);
    game.record()?;
    game.despawn(entity, name)?;
    game.record()?;
    for away in [0, 2] {
        game.seek(1)?;
        let handle = game.handle(name).filter(|_| F::KEEPS_HANDLES).unwrap_or(entity);
        game.expect(Rule::Handles, "the handle of a revived entity", handle, entity)?;
        game.seek(away)?;
    }
    game.resume()?;
    (0..WINDOW).try_for_each(|_| game.record())?;
    expect_no_sprites(&game)
}

fn repeated_spawns<F: Fixture>(mut game: Game<F>) -> Outcome {
    let [(first, name), _] = [game.spawn(), game.spawn()];
    game.despawn_directly(first, name);
    game.record()?;
    let originals = [game.spawn(), game.spawn()];
    originals.iter().for_each(|&(entity, name)| game.add_sprite(entity, name));
    game.record()?;
    game.seek(0)?;
    game.resume()?;
    for (original, _) in originals.into_iter().filter(|_| F::REPEATS_HANDLES) {
        let (repeated, _) = game.spawn();
        game.expect(Rule::Handles, "the handle of a repeated spawn", repeated, original)?;
    }
    game.record()?;
    expect_no_sprites(&game)
}

fn idling<F: Fixture>(mut game: Game<F>) -> Outcome {
    let (entity, _) = game.spawn();
    (0..4 * WINDOW).try_for_each(|_| game.record())?;
    let settled = game.playback.memory_used();
    (0..4 * WINDOW).try_for_each(|_| game.record())?;
    let growth = game.playback.memory_used().saturating_sub(settled);
    game.expect(Rule::Memory, "the bytes that idle frames took", growth, 0)?;
    let window = 7 * WINDOW..=8 * WINDOW - 1;
    game.expect(Rule::Control, "the range", game.playback.range(), Some(window))?;
    game.set_body(entity, 100);
    game.seek(7 * WINDOW)
}

fn new_level<F: Fixture>(mut game: Game<F>) -> Outcome {
    let (entity, name) = game.spawn();
    game.add_sprite(entity, name);
    game.record()?;
    game.despawn(entity, name)?;
    game.playback.clear();
    game.frames.clear();
    let (entity, name) = game.spawn();
    game.record()?;
    expect_no_sprites(&game)?;
    game.despawn_directly(entity, name);
    game.seek(0)
}

fn expect_no_sprites<F: Fixture>(game: &Game<F>) -> Outcome {
    let kept = Arc::strong_count(&game.texture) - 1;
    game.expect(Rule::Memory, "the entities kept that no frame can reach", kept, 0)
}
