//! The platformer without a window: a [`Game`] takes one [`Input`] per tick.
//!
//! ```
//! use platformer::{Game, Input, Time, rooms};
//!
//! let mut game = Game::new(rooms::the_drop())?;
//! let start = game.player_area();
//! for _ in 0..20 {
//!     game.tick(Input { run: 1, ..Input::default() })?;
//! }
//! assert_ne!(game.player_area(), start);
//!
//! game.tick(Input { time: Time::Seek(0), ..Input::default() })?;
//! assert_eq!(game.player_area(), start);
//! # Ok::<(), recorder::Error>(())
//! ```

mod game;

pub use game::*;
