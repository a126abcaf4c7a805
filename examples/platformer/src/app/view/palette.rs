//! The colours. Gold is kept for what is outside time, and red for what kills.

use macroquad::prelude::Color;

pub const NIGHT: Color = Color::from_hex(0x0b0c1a);
pub const SKY: Color = Color::from_hex(0x4a63ad);
pub const WALL: Color = Color::from_hex(0x2b2d52);
pub const MASONRY: Color = Color::from_hex(0x383a66);
pub const ROCK: Color = Color::from_hex(0x1a1a30);
pub const ROCK_FACE: Color = Color::from_hex(0x4b4870);
pub const IRON: Color = Color::from_hex(0x8a8db5);
pub const MOSS: Color = Color::from_hex(0x4fae9b);
pub const PAPER: Color = Color::from_hex(0xf3ecdc);
pub const COAT: Color = Color::from_hex(0xf08a4b);
pub const GLASS: Color = Color::from_hex(0x8fe3f5);
pub const DANGER: Color = Color::from_hex(0xff5c7a);
pub const GOLD: Color = Color::from_hex(0xffd24a);
pub const GO: Color = Color::from_hex(0x7df0a8);
pub const GHOST: Color = Color::from_hex(0xc5a8ff);
pub const REWIND: Color = Color::from_hex(0x62b6ff);

pub fn mix(from: Color, to: Color, share: f32) -> Color {
    Color::from_vec(from.to_vec().lerp(to.to_vec(), share))
}
