//! Rolling back some frames of the game, without the time of its own simulation.

use crate::measure::{SAMPLES, WARM_UP, median, milliseconds};
use crate::peers::Entrant;
use crate::worlds::Play;

pub const DEPTH: u32 = 8;

/// The median time of a rollback that follows each frame, in milliseconds.
pub fn measure(entrant: Entrant) -> f64 {
    let (mut peer, mut times) = (entrant.expect("it can play the game"), Vec::new());
    peer.record(0);
    for frame in 1..=WARM_UP + 2 * SAMPLES {
        peer.world().advance(frame);
        peer.record(frame);
        if frame > WARM_UP {
            let (mut simulation, mut frames) = (0.0, frame - DEPTH + 1..=frame);
            let mut simulate = |world: &mut dyn Play, next| {
                assert_eq!(frames.next(), Some(next), "every peer repeats the same frames");
                simulation += milliseconds(|| {
                    (next == frame - DEPTH + 1).then(|| world.follow_restore());
                    world.advance(next);
                });
            };
            let time = milliseconds(|| peer.roll_back(frame - DEPTH, frame, &mut simulate));
            assert!(frames.is_empty());
            times.push(time - simulation);
        }
    }
    median(times.split_off(SAMPLES as usize))
}
