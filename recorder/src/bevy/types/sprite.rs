//! Sprites.

use bevy_app::App;
use bevy_asset::Handle;
use bevy_color::Color;
use bevy_image::{Image, TextureAtlas, TextureAtlasLayout};
use bevy_math::{Rect, Vec2};
use bevy_sprite::{
    Anchor, BorderRect, SliceScaleMode, Sprite, SpriteAlphaMode, SpriteImageMode,
    SpriteScalingMode, TextureSlicer,
};

use super::fields::{record_fields, record_variants};
use crate::Recordable;
use crate::bevy::register::RewindAppExt;
use crate::schema::{Schema, via};

pub fn register(app: &mut App) {
    app.copy_on_despawn::<Sprite>().copy_on_despawn::<Anchor>();
}

record_variants! {
    SpriteAlphaMode { Opaque {}, Mask { 0 threshold: f32 }, Blend {} }
    SliceScaleMode { Stretch {}, Tile { stretch_value stretch: f32 } }
    SpriteScalingMode { FillCenter {}, FillStart {}, FillEnd {}, FitCenter {}, FitStart {}, FitEnd {} }
    SpriteImageMode {
        Auto {},
        Scale { 0 mode: SpriteScalingMode },
        Sliced { 0 slicer: TextureSlicer },
        Tiled { tile_x x: bool, tile_y y: bool, stretch_value stretch: f32 },
    }
}

record_fields! {
    BorderRect { min_inset: Vec2, max_inset: Vec2 }
    TextureSlicer {
        border: BorderRect,
        center_scale_mode: SliceScaleMode,
        sides_scale_mode: SliceScaleMode,
        max_corner_scale: f32,
    }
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
