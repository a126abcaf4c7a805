//! The history of any number of values of one type, whichever that is.
//!
//! A [`ValueType`] has the shapes of the type, and its schema behind an interface. [`Values`] is a
//! track and a heap for it, and takes the game's values as slices. It records them through a
//! [`Scan`], writes a [`Moment`] back to them, and is read through a [`Cursor`]. An
//! [`Excerpt`] is a copy of what a cursor has read.

mod cursor;
mod excerpt;
mod scan;
mod store;
mod value_type;

pub(crate) use cursor::Cursor;
pub(crate) use excerpt::Excerpt;
pub(crate) use scan::Scan;
pub(crate) use store::Values;
pub(crate) use store::playback::Moment;
pub(crate) use value_type::ValueType;
