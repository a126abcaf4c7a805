//! Numbers that stand for systems and types, and are the same in another run.

use alloc::format;
use alloc::string::String;

use bevy_app::FixedUpdate;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_utils::prelude::ShortName;

use crate::Recordable;

/// Those of a system.
#[derive(Recordable, Clone, Copy, PartialEq)]
pub struct Names {
    /// With its modules, so it stays when a patch adds a namesake in another.
    pub full: u32,
    /// Without them, so it stays when a patch moves the system.
    pub short: u32,
}

impl Names {
    pub fn new(
        schedule: InternedScheduleLabel,
        [full, short]: [&str; 2],
        taken: impl IntoIterator<Item = Self> + Clone,
    ) -> Self {
        // The order in which schedules are built varies, so it must not settle who of two namesakes is who.
        let place =
            if schedule == FixedUpdate.intern() { String::new() } else { format!("{schedule:?} ") };
        let free = |name: String, of: fn(Self) -> u32| {
            free_name(&name, |hash| taken.clone().into_iter().any(|it| of(it) == hash))
        };
        Self {
            full: free(format!("{place}{full}"), |it| it.full),
            short: free(format!("{place}{}", ShortName(short)), |it| it.short),
        }
    }

    /// Whether this is a system whose short name, if it had no namesake, would be that of `lone`.
    pub const fn is_namesake_of(self, lone: Self) -> bool {
        const MOST_NAMESAKES: u32 = 256;
        self.short.wrapping_sub(lone.short) < MOST_NAMESAKES
    }

    /// Which of the systems that a file has `saved` this is. It is one of those of this run, which are `all`.
    pub fn among(self, saved: &[Self], all: &[Self]) -> Option<usize> {
        let has_moved = |old: &Self| all.iter().all(|it| it.full != old.full);
        let moved = || saved.iter().position(|it| it.short == self.short && has_moved(it));
        saved.iter().position(|it| it.full == self.full).or_else(moved)
    }
}

/// One that comes from `name`, and is not taken. Files have it, so it is FNV-1a, and not a hash that may change.
pub fn free_name(name: &str, is_taken: impl Fn(u32) -> bool) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let mut hash = name.bytes().fold(0x811c_9dc5, step);
    while is_taken(hash) {
        hash = hash.wrapping_add(1);
    }
    hash
}
