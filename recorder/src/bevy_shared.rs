//! What the Bevy plugin and the physics plugins would each write for themselves.

use bevy_ecs::prelude::*;

use crate::{Branch, BranchEdit};

/// Hooks and observers can despawn an entity at any change, so each change looks it up afresh.
pub fn edit(world: &mut World, entity: Entity, change: impl FnOnce(&mut EntityWorldMut)) {
    if let Ok(mut entity) = world.get_entity_mut(entity) {
        change(&mut entity);
    }
}

/// For a timeline that leaves the world alone while that shows its frame, which it knows by number. After a
/// switch, the same number is another frame. A save visits other branches too, but comes back.
#[derive(Default)]
#[allow(dead_code, reason = "only some features use it")]
pub struct ShownBranch {
    left: Option<Branch>,
}

#[allow(dead_code, reason = "only some features use it")]
impl ShownBranch {
    pub fn follow(&mut self, edit: BranchEdit) {
        match edit {
            BranchEdit::Keep { branch, .. } => _ = self.left.get_or_insert(branch),
            BranchEdit::Rejoin { branch, .. } => _ = self.left.take_if(|left| *left == branch),
            BranchEdit::Drop { .. } => {}
        }
    }

    /// Notes that a frame is being recorded or restored, and tells whether the last was of another branch.
    pub const fn has_changed(&mut self) -> bool {
        self.left.take().is_some()
    }
}

/// The methods of a `Timeline` that has all its frames in the `Recorder` in `$field`. They are about
/// the engine and not the game, so the determinism check has nothing to compare. `$shown` is a [`ShownBranch`].
macro_rules! keeps_frames_in {
    ($field:tt $(, $shown:tt)?) => {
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
            $(self.$shown.follow(edit);)?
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
