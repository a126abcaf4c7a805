//! A user of the derive with no `std`, no prelude, strict lints and a renamed dependency.

#![no_std]
#![no_implicit_prelude]
#![deny(clippy::pedantic, clippy::nursery, unused_qualifications)]

extern crate alloc;

/// Has a field for each way that the derive expands.
#[derive(::rewind::Recordable)]
#[record(crate = ::rewind, on_pause = |_| ())]
pub enum Ship<T> {
    /// Has no fields.
    Docked,
    /// Has them all.
    Flying {
        /// Generic, in a collection.
        cargo: alloc::vec::Vec<(T, f32)>,
        /// Adjusted.
        #[record(tolerance = 0.01, blend = angle)]
        heading: f32,
        /// Skipped.
        #[record(skip, default)]
        cache: u8,
    },
}

#[test]
fn it_records() {
    let mut history = ::rewind::Recorder::new();
    let flying = Ship::Flying { cargo: alloc::vec![(1_u8, 2.0)], heading: 3.0, cache: 4 };
    history.push(&flying).unwrap();
    history.push(&Ship::Docked).unwrap();
    ::core::assert!(::core::matches!(
        history.get(0).unwrap(),
        Ship::Flying { heading: 3.0, cache: 0, .. }
    ));
}
