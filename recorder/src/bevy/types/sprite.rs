//! Sprites.

use bevy_app::App;
use bevy_asset::Handle;
use bevy_color::Color;
use bevy_image::{Image, TextureAtlas, TextureAtlasLayout};
use bevy_math::{Rect, Vec2};
use bevy_sprite::{Anchor, Sprite, SpriteAlphaMode, SpriteImageMode};

use super::fields::record_fields;
use crate::Recordable;
use crate::bevy::register::RewindAppExt;
use crate::schema::{Schema, via};

pub fn register(app: &mut App) {
    app.copy_on_despawn::<Sprite>().copy_on_despawn::<Anchor>();
}

record_fields! {
    TextureAtlas { layout: Handle<TextureAtlasLayout>, index: usize }
    Sprite {
        image: Handle<Image>,
        texture_atlas: Option<TextureAtlas>,
        color: Color,
        flip_x: bool,
        flip_y: bool,
        custom_size: Option<Vec2>,
        // Half way between two cells of a sheet is no picture.
        #[record(blend = step)]
        rect: Option<Rect>,
        image_mode: SpriteImageMode,
        alpha_mode: SpriteAlphaMode,
    }
}

impl Recordable for Anchor {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|anchor: &Self| anchor.0, Self)
    }
}
