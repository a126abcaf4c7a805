//! Entities, their hierarchy and their transforms.

use alloc::string::String;

use bevy_app::App;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform, TransformTreeChanged};
use glam_033::{Quat, Vec3};

use super::fields::record_fields;
use crate::Recordable;
use crate::bevy::register::RewindAppExt;
use crate::schema::{Schema, opaque, via};

pub fn register(app: &mut App) {
    app.copy_on_despawn::<ChildOf>().copy_on_despawn::<Disabled>();
    app.copy_on_despawn::<Name>().copy_on_despawn::<Transform>();
    app.skip_on_despawn::<GlobalTransform>().skip_on_despawn::<TransformTreeChanged>();
}

impl Recordable for Entity {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|id: &Self| id.to_bits(), |bits| Self::try_from_bits(bits).unwrap_or(Self::PLACEHOLDER))
            .step()
            .meaning("bevy handle")
            .handles(|id, handles| handles.visit(id))
    }
}

impl Recordable for ChildOf {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(Self::parent, Self)
    }
}

record_fields! {
    Transform { translation: Vec3, rotation: Quat, scale: Vec3 }
}

impl Recordable for Name {
    fn schema() -> impl Schema<Self> {
        let saved =
            opaque().saved_as(|name: &Self| Ok(String::from(name)), |name, _| Ok(Self::new(name)));
        saved.size(|name: &Self| name.len())
    }
}

impl Recordable for Disabled {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|_: &Self| (), |()| Self)
    }
}
