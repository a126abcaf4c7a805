//! Saving a room as it is played, and picking it up again.

use std::error::Error;
use std::io::Cursor;

use hecs::Entity;
use recorder::file::Metadata;

use super::components::Player;
use super::ghosts::Ghosts;
use super::rooms::ROOMS;
use super::{Game, Playback};

impl Game {
    /// The controller, made ready to save or stream this room.
    pub fn saver(&mut self) -> &mut Playback {
        self.playback.set_metadata(Metadata::new("Second Thoughts").with("room", self.room().name));
        &mut self.playback
    }

    /// The game of a file, which a crash may have cut short, and the number of its room. It is paused
    /// where the file ends.
    ///
    /// # Errors
    /// Those of a bad file, and one for a room that there is not.
    pub fn recover(file: &[u8]) -> Result<(Self, usize), Box<dyn Error>> {
        let metadata = Metadata::read(file)?;
        let room = ROOMS.iter().position(|room| Some(room().name) == metadata.text("room"));
        let room = room.ok_or("the game has no such room")?;
        let mut game = Self::new(ROOMS[room]())?;
        game.saver();

        let Self { scene, playback, ghosts, .. } = &mut game;
        let newest = *playback.recover(scene.state(), Cursor::new(file))?.frames.end();
        let playhead = playback.frame();
        playback.seek(scene.state(), newest)?;
        scene.timeless.write_to(&mut scene.world);
        *ghosts = Ghosts::load(scene.timeless.ghosts.clone(), playback)?;
        playback.seek(scene.state(), playhead)?;
        let player = scene.world.query_mut::<Entity>().with::<&Player>().into_iter().next();
        scene.player = player.ok_or("the file has no player")?;
        Ok((game, room))
    }
}
