//! Turns the keyboard and the mouse into the game's `Input`.

use macroquad::prelude::*;
use platformer::{Game, Input, Time};

use super::view::timeline;

const SPEEDS: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const NORMAL_SPEED: usize = 2;

const LEFT: [KeyCode; 2] = [KeyCode::Left, KeyCode::A];
const RIGHT: [KeyCode; 2] = [KeyCode::Right, KeyCode::D];
const JUMP: [KeyCode; 3] = [KeyCode::Space, KeyCode::Up, KeyCode::W];
const REWIND: [KeyCode; 3] = [KeyCode::R, KeyCode::LeftShift, KeyCode::RightShift];

/// With one of these, a key is the system's.
const MODIFIERS: [KeyCode; 6] = [
    KeyCode::LeftControl,
    KeyCode::RightControl,
    KeyCode::LeftAlt,
    KeyCode::RightAlt,
    KeyCode::LeftSuper,
    KeyCode::RightSuper,
];

pub struct Controls {
    input: Input,
    /// A tap that no tick has seen yet. On a fast screen, many frames run no tick.
    has_tapped_jump: bool,
    speed: usize,
    is_paused: bool,
    is_dragging: bool,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            input: Input::default(),
            has_tapped_jump: false,
            speed: NORMAL_SPEED,
            is_paused: false,
            is_dragging: false,
        }
    }
}

impl Controls {
    pub fn paused() -> Self {
        Self { is_paused: true, ..Self::default() }
    }

    /// Call it once per drawn frame.
    pub fn poll(&mut self, game: &Game) {
        if is_key_pressed(KeyCode::Q) {
            self.speed = self.speed.saturating_sub(1);
        }
        if is_key_pressed(KeyCode::E) {
            self.speed = (self.speed + 1).min(SPEEDS.len() - 1);
        }
        self.has_tapped_jump |= any_pressed(&JUMP);
        self.input = Input {
            run: i8::from(any_down(&RIGHT)) - i8::from(any_down(&LEFT)),
            jump: any_down(&JUMP),
            time: self.poll_time(game),
        };
    }

    /// The input for one tick.
    pub fn take_input(&mut self) -> Input {
        let jump = self.input.jump | std::mem::take(&mut self.has_tapped_jump);
        Input { jump, ..self.input }
    }

    /// How fast the rewind and forward keys move time.
    pub fn speed(&self) -> f64 {
        SPEEDS[self.speed]
    }

    /// Whether time stands still until the player says otherwise.
    pub fn is_waiting(&self) -> bool {
        self.input.time == Time::Play(0.0)
    }

    fn poll_time(&mut self, game: &Game) -> Time {
        let grabs_bar = is_mouse_button_pressed(MouseButton::Left) && timeline::is_under_mouse();
        self.is_dragging = grabs_bar || self.is_dragging && is_mouse_button_down(MouseButton::Left);

        // Resuming discards the future, so after looking around in it, that takes a key press.
        self.is_paused ^= is_key_pressed(KeyCode::P);
        self.is_paused &= !(any_pressed(&LEFT) || any_pressed(&RIGHT) || any_pressed(&JUMP));
        let goes_forward = is_key_down(KeyCode::F) && game.has_future();
        self.is_paused |= self.is_dragging || goes_forward;

        if self.is_dragging {
            Time::Seek(timeline::frame_under_mouse(game))
        } else if goes_forward {
            Time::Play(self.speed())
        } else if any_down(&REWIND) {
            Time::Play(-self.speed())
        } else if self.is_paused {
            Time::Play(0.0)
        } else {
            Time::Live
        }
    }
}

/// The room to start afresh, if a key asks for one.
pub fn chosen_room(current: usize) -> Option<usize> {
    let numbered =
        [KeyCode::Key1, KeyCode::Key2, KeyCode::Key3].into_iter().position(is_key_pressed);
    numbered
        .or(is_key_pressed(KeyCode::Backspace).then_some(current))
        .filter(|_| !any_down(&MODIFIERS))
}

/// Whether the player asks to go forward where nothing is recorded.
pub fn wants_missing_future(game: &Game) -> bool {
    is_key_pressed(KeyCode::F) && !game.playback().is_playback()
}

pub fn wants_download() -> bool {
    is_key_pressed(KeyCode::H) && !any_down(&MODIFIERS)
}

pub fn accepts_offer() -> bool {
    any_pressed(&[KeyCode::Enter, KeyCode::KpEnter])
}

fn any_down(keys: &[KeyCode]) -> bool {
    keys.iter().copied().any(is_key_down)
}

fn any_pressed(keys: &[KeyCode]) -> bool {
    keys.iter().copied().any(is_key_pressed)
}
