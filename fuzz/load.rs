//! Any bytes, under right checksums, are refused or give a history that works.

#![no_main]

#[allow(dead_code)]
#[path = "../tests/files/format_1/game.rs"]
mod game;
#[path = "../tests/files/forged/seal.rs"]
mod seal;
#[path = "../tests/files/forged/uses.rs"]
mod uses;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // This byte is part of a checksum, so the fuzzer is free to choose by it.
    let choice = bytes.get(12).map_or(0, |&it| usize::from(it));
    uses::USES[choice % uses::USES.len()](&seal::seal(bytes));
});
