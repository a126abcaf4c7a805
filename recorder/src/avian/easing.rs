//! avian's interpolation, which moves `Transform` between ticks. In playback the playhead does that.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use bevy_transform_interpolation::prelude::{RotationExtrapolation, TranslationExtrapolation};
use bevy_transform_interpolation::{RotationEasingState, ScaleEasingState, TranslationEasingState};

use crate::bevy::{Immune, Restore, Rewind, RewindAppExt};

type InTime = (With<Rewind>, Without<Immune>);

pub fn add(app: &mut App) {
    app.add_observer(stop_easing).skip_on_despawn::<TranslationEasingState>();
    app.skip_on_despawn::<RotationEasingState>().skip_on_despawn::<ScaleEasingState>();
}

type Translations<'w, 's> = Query<
    'w,
    's,
    (&'static mut Transform, &'static mut TranslationEasingState, Has<TranslationExtrapolation>),
    InTime,
>;
type Rotations<'w, 's> = Query<
    'w,
    's,
    (&'static mut Transform, &'static mut RotationEasingState, Has<RotationExtrapolation>),
    InTime,
>;
type Scales<'w, 's> =
    Query<'w, 's, (&'static mut Transform, &'static mut ScaleEasingState), InTime>;

/// A pause has to find the pose of the last tick, as the next tick would have.
fn stop_easing(event: On<Restore>, mut eased: ParamSet<(Translations, Rotations, Scales)>) {
    let was_live = matches!(*event, Restore::Begins { was_live: true, .. });
    for (mut transform, mut easing, runs_ahead) in eased.p0() {
        let TranslationEasingState { start, end } = core::mem::take(&mut *easing);
        if let (true, Some(translation)) = (was_live, if runs_ahead { start } else { end }) {
            transform.translation = translation;
        }
    }
    for (mut transform, mut easing, runs_ahead) in eased.p1() {
        let RotationEasingState { start, end } = core::mem::take(&mut *easing);
        if let (true, Some(rotation)) = (was_live, if runs_ahead { start } else { end }) {
            transform.rotation = rotation;
        }
    }
    for (mut transform, mut easing) in eased.p2() {
        if let (true, Some(scale)) = (was_live, core::mem::take(&mut *easing).end) {
            transform.scale = scale;
        }
    }
}
