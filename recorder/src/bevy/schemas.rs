//! The Bevy types that are recorded as they are.

use bevy_ecs::entity::Entity;
use bevy_ecs::hierarchy::ChildOf;
use bevy_transform::components::Transform;
use glam_033::{Quat, Vec3};

use crate::Recordable;
use crate::schema::{Schema, via};

impl Recordable for Entity {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(|id: &Self| id.to_bits(), |bits| Self::try_from_bits(bits).unwrap_or(Self::PLACEHOLDER))
            .step()
            .handles(|id, handles| handles.visit(id))
    }
}

impl Recordable for ChildOf {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(Self::parent, Self)
    }
}

/// Gives the fields their names in reports and divergences.
#[derive(Recordable)]
struct TransformFields {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

impl Recordable for Transform {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(
            |&Self { translation, rotation, scale }: &Self| TransformFields {
                translation,
                rotation,
                scale,
            },
            |TransformFields { translation, rotation, scale }| Self {
                translation,
                rotation,
                scale,
            },
        )
    }
}
