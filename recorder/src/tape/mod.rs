//! Sound that rewinds: a tape that records the mix and follows the playhead.
//!
//! [`Tape`] belongs to the audio thread and [`Remote`] to the game's. One thread may also own both.
//! It needs no audio engine; the feature `kira-012` makes it an effect for kira.

mod deck;
mod error;
mod filter;
mod head;
mod mailbox;
mod marks;
mod player;
mod reel;
mod remote;
mod sample;
mod settings;

pub use deck::Tape;
pub use error::TapeError;
pub use remote::{Cue, Remote};
pub use settings::TapeSettings;
