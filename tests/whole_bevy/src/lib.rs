//! Runs the code of the manual's Bevy pages as doctests. Checking this also checks `recorder`, with
//! whichever of its features are named.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Bevy;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy-physics.md")]
struct Physics;
