//! Lights. The render world keeps one until its component is removed.

use bevy_app::App;
use bevy_color::Color;
use bevy_ecs::prelude::*;
use bevy_light::cluster::ClusteredDecal;
use bevy_light::{
    AmbientLight, DirectionalLight, FogVolume, GlobalAmbientLight, PointLight, RectLight, SpotLight,
};
use bevy_reflect::structs::GetField;

use super::camera::put_back;
use super::fields::record_fields;
use crate::Recordable;
use crate::bevy::register::RewindAppExt;
use crate::schema::{Schema, via};

pub fn register(app: &mut App) {
    fn add<T: Component + Clone>(app: &mut App) {
        app.copy_on_despawn::<T>().while_hidden::<T, _>(|it| it.take::<T>(), put_back);
    }
    add::<PointLight>(app);
    add::<SpotLight>(app);
    add::<DirectionalLight>(app);
    add::<RectLight>(app);
    add::<ClusteredDecal>(app);
    add::<FogVolume>(app);
}

record_fields! {
    RectLight { color: Color, intensity: f32, range: f32, width: f32, height: f32 }
    AmbientLight { color: Color, brightness: f32, affects_lightmapped_meshes: bool }
    GlobalAmbientLight { color: Color, brightness: f32, affects_lightmapped_meshes: bool }
}

/// As `record_fields`, with one more field that only a feature of Bevy's adds, and so only
/// reflection can reach.
macro_rules! record_with_soft_shadows {
    ($($T:ident { $($field:ident: $F:ty,)* ..$soft:ident: $Soft:ty })*) => {$(
        const _: () = {
            #[derive(Recordable)]
            struct Fields {
                $($field: $F,)*
                $soft: $Soft,
            }

            impl Recordable for $T {
                fn schema() -> impl Schema<Self> {
                    let split = |it: &Self| Fields {
                        $($field: it.$field,)*
                        $soft: it.get_field(stringify!($soft)).copied().unwrap_or_default(),
                    };
                    via(split, |fields: Fields| {
                        #[allow(clippy::needless_update, reason = "it is needed with that feature")]
                        let mut light = Self { $($field: fields.$field,)* ..Self::default() };
                        light.get_field_mut(stringify!($soft)).into_iter().for_each(|it| *it = fields.$soft);
                        light
                    })
                }
            }
        };
    )*};
}

record_with_soft_shadows! {
    PointLight {
        color: Color, intensity: f32, range: f32, radius: f32, shadow_maps_enabled: bool, contact_shadows_enabled: bool,
        affects_lightmapped_mesh_diffuse: bool, shadow_depth_bias: f32, shadow_normal_bias: f32,
        shadow_map_near_z: f32,
        ..soft_shadows_enabled: bool
    }
    SpotLight {
        color: Color, intensity: f32, range: f32, radius: f32, shadow_maps_enabled: bool, contact_shadows_enabled: bool,
        affects_lightmapped_mesh_diffuse: bool, shadow_depth_bias: f32, shadow_normal_bias: f32,
        shadow_map_near_z: f32, outer_angle: f32, inner_angle: f32,
        ..soft_shadows_enabled: bool
    }
    DirectionalLight {
        color: Color, illuminance: f32, shadow_maps_enabled: bool, contact_shadows_enabled: bool,
        affects_lightmapped_mesh_diffuse: bool, shadow_depth_bias: f32, shadow_normal_bias: f32,
        ..soft_shadow_size: Option<f32>
    }
}
