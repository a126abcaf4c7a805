//! Visibility, meshes and cameras.
//!
//! Bevy draws what its queries have found in this frame, and that leaves a disabled entity out. The
//! rules here are for what the render world retains until it is told otherwise.

use alloc::vec::Vec;

use bevy_app::prelude::*;
use bevy_camera::Camera;
use bevy_camera::visibility::{
    InheritedVisibility, NoCpuCulling, ViewVisibility, Visibility, VisibilityClass,
};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_mesh::{Mesh2d, Mesh3d};

use crate::Recordable;
use crate::bevy::hiding::{Hidden, disable, expose};
use crate::bevy::register::RewindAppExt;
use crate::bevy_shared::edit;
use crate::schema::{Schema, via};

pub fn register(app: &mut App) {
    app.copy_on_despawn::<Visibility>().copy_on_despawn::<Mesh2d>().copy_on_despawn::<Mesh3d>();
    app.skip_on_despawn::<InheritedVisibility>().skip_on_despawn::<ViewVisibility>();
    // This is what takes a UI node off the screen.
    app.remove_while_hidden::<InheritedVisibility>();
    app.while_hidden::<NoCpuCulling, _>(|it| it.take::<Mesh3d>(), put_back);
    app.while_hidden::<Camera, _>(
        |it| set_active(it.insert(Leaving), false),
        |it, was| _ = set_active(it, was),
    );
    app.add_systems(Last, expose_leaving).add_systems(First, disable_leaving);
}

/// Inserts a component whose hook lists it as a thing to draw, as it had before.
pub fn put_back<T: Component>(entity: &mut EntityWorldMut, component: Option<T>) {
    let classes = entity.get::<VisibilityClass>().cloned();
    component.map(|component| entity.insert(component));
    classes.filter(|_| entity.is_spawned()).map(|classes| entity.insert(classes));
}

fn set_active(entity: &mut EntityWorldMut, is_active: bool) -> bool {
    entity
        .get_mut::<Camera>()
        .is_some_and(|mut it| core::mem::replace(&mut it.is_active, is_active))
}

/// On a hidden camera, which goes on rendering until the render world has seen it inactive. So it is
/// enabled once, from the end of one frame to the start of the next.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
struct Leaving;

type LeavingOnes = (With<Leaving>, Allow<Disabled>);

fn expose_leaving(world: &mut World, leaving: &mut QueryState<Entity, LeavingOnes>) {
    for camera in leaving.iter(world).collect::<Vec<_>>() {
        edit(world, camera, expose);
    }
}

fn disable_leaving(
    world: &mut World,
    leaving: &mut QueryState<(Entity, Has<Hidden>, Has<Disabled>), LeavingOnes>,
) {
    let seen =
        leaving.iter(world).filter(|&(_, is_hidden, is_disabled)| !is_hidden || !is_disabled);
    for (camera, ..) in seen.collect::<Vec<_>>() {
        edit(world, camera, |camera| disable(camera.remove::<Leaving>()));
    }
}

#[derive(Recordable)]
enum Shown {
    Inherited,
    Hidden,
    Visible,
}

impl Recordable for Visibility {
    #[inline]
    fn schema() -> impl Schema<Self> {
        via(
            |it: &Self| match it {
                Self::Inherited => Shown::Inherited,
                Self::Hidden => Shown::Hidden,
                Self::Visible => Shown::Visible,
            },
            |it| match it {
                Shown::Inherited => Self::Inherited,
                Shown::Hidden => Self::Hidden,
                Shown::Visible => Self::Visible,
            },
        )
    }
}
