//! What the Bevy plugin and the physics plugins would each write for themselves.

use bevy_ecs::prelude::*;

/// Hooks and observers can despawn an entity at any change, so each change looks it up afresh.
pub fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}

/// The methods of a `Timeline` that has all its frames in the `Recorder` in `$field`. They are about
/// the engine and not the game, so the determinism check has nothing to compare.
macro_rules! keeps_frames_in {
    ($field:tt) => {
        fn compare(
            &mut self,
            _: &mut Self::State<'_>,
            _: crate::Playhead<'_>,
        ) -> Option<crate::Divergence> {
            None
        }

        fn truncate_after(&mut self, frame: u64) {
            self.$field.truncate_after(frame);
        }

        fn branch(&mut self, edit: crate::BranchEdit) -> Result<(), crate::Error> {
            self.$field.branch(edit)
        }

        fn discard_before(&mut self, frame: u64) {
            self.$field.discard_before(frame);
        }

        fn clear(&mut self) {
            self.$field.clear();
        }

        fn configure(&mut self, retention: crate::Retention) {
            self.$field.configure(retention);
        }
    };
}
pub(crate) use keeps_frames_in;
