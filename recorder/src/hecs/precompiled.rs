//! The recorder's generic code for hecs, compiled once.

use super::WorldRecorder;
use crate::Timeline;

/// Never called. Naming these has them compiled with this crate, and a game then links to them where it
/// would compile them again in each build. So they are also optimized if the game's dependencies are.
#[inline(never)]
#[must_use]
pub fn precompiled() -> impl Sized {
    macro_rules! addresses {
        ($($method:ident)*) => { [$(WorldRecorder::$method as *const ()),*] };
    }
    let start = WorldRecorder::start_tracking::<bool> as *const ();
    (
        start,
        addresses!(
            with_adapter despawn check prepare record undo_record restore pause resume compare truncate_after
            branch checksum discard_before clear reserve footprint report show
        ),
    )
}
