//! The rock and the spikes. They never change, so nothing here is recorded.

use super::Area;

/// The width of a room in tiles.
pub const COLUMNS: usize = 32;
/// The height of a room in tiles.
pub const ROWS: usize = 15;

/// A room's tiles, top row first: `#` is rock and `^` is spikes.
#[derive(Clone, Copy, Debug)]
pub struct Terrain(pub [&'static str; ROWS]);

impl Terrain {
    /// Whether the tile is rock, as is everything outside the room.
    pub fn is_rock(&self, x: i32, y: i32) -> bool {
        self.tile(x, y).is_none_or(|tile| tile == b'#')
    }

    /// The deadly part of each row of spikes.
    pub fn spikes(&self) -> impl Iterator<Item = Area> {
        self.runs(b'^').map(|run| Area::standing_at(run.foot(), [run.size[0], 0.5]))
    }

    /// The rock in horizontal strips, so that floors have no seams to trip on.
    pub fn rock(&self) -> impl Iterator<Item = Area> {
        self.runs(b'#')
    }

    fn tile(&self, x: i32, y: i32) -> Option<u8> {
        let row = self.0.get(usize::try_from(ROWS as i32 - 1 - y).ok()?)?;
        row.as_bytes().get(usize::try_from(x).ok()?).copied()
    }

    fn runs(&self, tile: u8) -> impl Iterator<Item = Area> {
        self.0.iter().rev().zip(0_u8..).flat_map(move |(row, y)| {
            let mut end = 0.0;
            row.as_bytes().chunk_by(u8::eq).filter_map(move |run| {
                let width = run.len() as f32;
                end += width;
                let foot = [end - width / 2.0, f32::from(y)];
                (run[0] == tile).then(|| Area::standing_at(foot, [width, 1.0]))
            })
        })
    }
}
