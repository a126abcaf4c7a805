//! Files that were altered, checksums and all. `fuzz/` looks for more.

mod seal;
mod uses;

use crate::format_1::checks::{BRANCHES, CLIP, HISTORY, STREAM};
use crate::format_1::game;

fn accepting_uses(bytes: &[u8]) -> usize {
    let file = seal::seal(bytes);
    uses::USES.iter().filter_map(|it| it(&file)).count()
}

#[test]
fn sealing_a_sound_file_changes_nothing_and_every_use_is_reached() {
    assert!(seal::seal(HISTORY) == HISTORY && seal::seal(CLIP) == CLIP);
    assert_eq!([HISTORY, STREAM, BRANCHES, CLIP].map(accepting_uses), [6, 6, 6, 2]);
}

#[test]
fn an_altered_file_is_refused_or_works() {
    let mut random = fastrand::Rng::with_seed(1);
    let accepted = (0..150).filter(|round| {
        let mut file = [HISTORY, STREAM, BRANCHES, CLIP][round % 4].to_vec();
        let at = random.usize(..file.len());
        file[at] ^= 1 << random.u8(..8);
        accepting_uses(&file) > 0
    });
    assert!((20..130).contains(&accepted.count()));
}
