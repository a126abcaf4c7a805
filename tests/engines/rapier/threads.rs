//! What is particular to rapier's `parallel` feature, which the 3D tests have and the 2D ones lack.

use std::sync::Arc;

use recorder::PlaybackController;

use super::adapter::ExactRecorder;
use super::scenes::*;

#[test]
fn a_thread_pool_outlives_a_rewind() {
    let mut world = pile(8);
    world.configure_thread_pool(2).unwrap();
    let pool = world.thread_pool().unwrap();
    let mut playback = PlaybackController::new(ExactRecorder::new());
    for _ in 0..5 {
        world.step();
        playback.update(&mut world).unwrap();
    }
    playback.seek(&mut world, 1).unwrap();
    playback.resume(&mut world).unwrap();
    assert!(world.thread_pool().is_some_and(|kept| Arc::ptr_eq(&kept, &pool)));
}
