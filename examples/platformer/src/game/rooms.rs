//! The three rooms, as plain data.

use super::{Terrain, Wire};

/// Everything that a [`Game`](super::Game) starts from.
#[derive(Clone, Debug)]
pub struct Room {
    /// The title.
    pub name: &'static str,
    /// What to tell the player.
    pub hint: &'static str,
    /// The tiles.
    pub terrain: Terrain,
    /// Where the player's feet start.
    pub start: [f32; 2],
    /// The foot of the way out.
    pub exit: [f32; 2],
    /// Everything else, each with its place.
    pub props: Vec<([f32; 2], Prop)>,
    /// Whether a rewind from a switch leaves a ghost.
    pub leaves_ghosts: bool,
    /// The playback rate of the music.
    pub music_pitch: f32,
}

/// A thing in a room. Its place is its foot, unless it hangs or floats.
#[derive(Clone, Copy, Debug)]
pub enum Prop {
    /// A hanging light.
    Lamp {
        /// Whether it is faulty.
        flickers: bool,
    },
    /// A pane of glass.
    Glass {
        /// The width and the height.
        size: [f32; 2],
        /// The fastest impact that it survives.
        strength: f32,
    },
    /// Hangs, falls and grows again.
    Icicle {
        /// How grown it starts, from 0 to 1.
        growth: f32,
    },
    /// Shuttles to and fro. Its place is the middle of its top.
    Platform {
        /// The other end of its path.
        to: [f32; 2],
        /// The seconds that a round trip takes.
        period: f32,
        /// What sets it off.
        wire: Wire,
        /// Whether it is outside time.
        immune: bool,
    },
    /// Sinks into the floor while its wire is on.
    Gate(Wire),
    /// Floats until it is taken, and is outside time.
    Key,
    /// Is pulled by a touch, for good.
    Lever,
    /// Is on while someone stands on it.
    Switch(u8),
}

/// The rooms in the order of play.
pub const ROOMS: [fn() -> Room; 3] = [the_drop, the_ferry, the_crowd];

const LAMP: Prop = Prop::Lamp { flickers: false };
const FAULTY_LAMP: Prop = Prop::Lamp { flickers: true };
const WINDOW: Prop = Prop::Glass { size: [0.8, 4.0], strength: 0.5 };

/// Needs a rewind: there is no other way out of the pit that holds the key.
pub fn the_drop() -> Room {
    Room {
        name: "THE DROP",
        hint: "Run or jump through glass to get the key. Stuck? Hold R: gold things ignore time.",
        terrain: Terrain([
            "################################",
            "################################",
            "##...#####.......####.....######",
            "#.....###..................#####",
            "#.....#....................##..#",
            "#..........................#...#",
            "#..............................#",
            "#..............................#",
            "#..............................#",
            "###########.......###....#######",
            "###########.......###....#######",
            "###########^^^^^^^###....#######",
            "#####################....#######",
            "#####################....#######",
            "################################",
        ]),
        start: [2.5, 6.0],
        exit: [29.7, 6.0],
        props: vec![
            ([3.5, 10.5], LAMP),
            ([14.5, 10.0], FAULTY_LAMP),
            ([23.0, 10.0], LAMP),
            ([6.5, 6.0], WINDOW),
            ([9.5, 12.0], Prop::Icicle { growth: 0.2 }),
            ([19.5, 12.0], Prop::Icicle { growth: 0.7 }),
            (
                [12.6, 6.0],
                Prop::Platform { to: [16.4, 6.0], period: 4.0, wire: Wire::Always, immune: false },
            ),
            ([23.0, 5.2], Prop::Glass { size: [4.0, 0.8], strength: 8.0 }),
            ([23.0, 1.9], Prop::Key),
            ([27.5, 6.0], Prop::Gate(Wire::KeyAtHand)),
        ],
        leaves_ghosts: false,
        music_pitch: 1.0,
    }
}

/// Needs an immune object: the lever that starts the ferry also shuts the way out.
pub fn the_ferry() -> Room {
    Room {
        name: "THE FERRY",
        hint: "The lever starts the ferry, but shuts the gate. Only one of the two obeys time.",
        terrain: Terrain([
            "################################",
            "################################",
            "#.........###....######...######",
            "#..........#...............#####",
            "#..........................#####",
            "#..........................#####",
            "#####......................#####",
            "#####......................##..#",
            "#####......................#...#",
            "#####..........................#",
            "#####..........................#",
            "#####..........................#",
            "#####...######...........#######",
            "#####^^^######^^^^^^^^^^^#######",
            "################################",
        ]),
        start: [11.5, 3.0],
        exit: [29.7, 3.0],
        props: vec![
            ([8.8, 9.5], FAULTY_LAMP),
            ([14.5, 7.0], LAMP),
            ([24.5, 7.5], LAMP),
            (
                [6.5, 3.0],
                Prop::Platform { to: [6.5, 9.0], period: 5.0, wire: Wire::Always, immune: false },
            ),
            ([3.9, 9.0], WINDOW),
            ([1.9, 9.0], Prop::Lever),
            (
                [23.4, 3.0],
                Prop::Platform { to: [15.6, 3.0], period: 7.0, wire: Wire::Lever, immune: true },
            ),
            ([19.5, 12.0], Prop::Icicle { growth: 0.0 }),
            ([27.5, 3.0], Prop::Gate(Wire::NotLever)),
        ],
        leaves_ghosts: false,
        music_pitch: 0.891,
    }
}

/// Needs three ghosts: the last gate opens only while all three switches are held.
pub fn the_crowd() -> Room {
    Room {
        name: "THE CROWD",
        hint: "Stand on a switch, then rewind. Your ghost retraces your steps and holds it for you.",
        terrain: Terrain([
            "################################",
            "################################",
            "##.....#####....##.............#",
            "#.......###....................#",
            "#.......###....................#",
            "#.......##.....................#",
            "#........#..............########",
            "#........#.................#...#",
            "#..............................#",
            "#..............................#",
            "#..............................#",
            "############...#####...#########",
            "############...#####^^^#########",
            "############...#################",
            "################################",
        ]),
        start: [6.0, 4.0],
        exit: [29.7, 4.0],
        props: vec![
            ([4.5, 8.5], LAMP),
            ([13.5, 7.5], FAULTY_LAMP),
            ([19.0, 9.5], LAMP),
            ([29.5, 11.8], LAMP),
            ([2.5, 4.0], Prop::Switch(0)),
            ([9.5, 4.0], Prop::Gate(Wire::Switch(0))),
            ([13.5, 1.0], Prop::Switch(1)),
            ([17.5, 12.0], Prop::Icicle { growth: 0.4 }),
            (
                [21.5, 4.0],
                Prop::Platform {
                    to: [21.5, 9.0],
                    period: 4.5,
                    wire: Wire::Switch(1),
                    immune: false,
                },
            ),
            ([26.2, 13.0], Prop::Icicle { growth: 0.0 }),
            ([27.5, 9.0], WINDOW),
            ([29.5, 9.0], Prop::Switch(2)),
            ([27.5, 4.0], Prop::Gate(Wire::AllSwitches)),
        ],
        leaves_ghosts: true,
        music_pitch: 1.122,
    }
}
