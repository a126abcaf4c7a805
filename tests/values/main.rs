//! Single values: the derive, its attributes, and the recorder of one value.

mod attributes;
mod container;
mod derive;
#[cfg(feature = "glam")]
mod glam;
mod lone_recorder;
mod tiles;
mod timestep;
