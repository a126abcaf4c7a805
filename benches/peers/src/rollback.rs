//! Rolling back some frames of the game, without the time of its own simulation.

use crate::measure::{SAMPLES, WARM_UP, median, milliseconds};
use crate::peers::{Entrant, Peer};
use crate::worlds::Play;

pub const DEPTH: u32 = 8;

/// The frames that one peer plays before the next has its turn.
const TURN: u32 = 10;

/// For each, the median time of a rollback that follows each frame, in milliseconds. They take turns,
/// so that all meet the same noise.
pub fn measure<const N: usize>(entrants: [Entrant; N]) -> [f64; N] {
    let mut runs = entrants.map(|it| (it.expect("it can play the game"), Vec::new()));
    runs.iter_mut().for_each(|(peer, _)| peer.record(0));
    for first in (1..=WARM_UP + 2 * SAMPLES).step_by(TURN as usize) {
        for (peer, times) in &mut runs {
            for frame in first..first + TURN {
                peer.world().advance(frame);
                peer.record(frame);
                times.extend((frame > WARM_UP).then(|| roll_back(&mut **peer, frame)));
            }
        }
    }
    runs.map(|(_, mut times)| median(times.split_off(times.len() - SAMPLES as usize)))
}

fn roll_back(peer: &mut dyn Peer, frame: u32) -> f64 {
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
    time - simulation
}
