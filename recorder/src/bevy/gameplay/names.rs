//! Numbers that stand for systems and types, and are the same in another run.

/// One that comes from `name`, and is not taken. Files have it, so it is FNV-1a, and not a hash that may change.
pub fn free_name(name: &str, is_taken: impl Fn(u32) -> bool) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let mut hash = name.bytes().fold(0x811c_9dc5, step);
    while is_taken(hash) {
        hash = hash.wrapping_add(1);
    }
    hash
}
