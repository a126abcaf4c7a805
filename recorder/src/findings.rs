//! What a determinism check finds.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;

/// The first difference between a recorded run and its repeat.
///
/// See [`PlaybackController::check_determinism`](crate::PlaybackController::check_determinism).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// The first frame that differs.
    pub frame: u64,
    /// The entity, as `Debug` prints its handle. `None` for a value outside a world.
    pub entity: Option<String>,
    /// The [`type_name`](core::any::type_name) of the component or value. Empty if the entity
    /// exists in only one of the runs.
    pub component: &'static str,
    /// The path to the field, such as `pose.position[1]`. Empty for a whole component.
    pub field: String,
    /// The value in the recorded run.
    pub recorded: String,
    /// The value in the repeat.
    pub repeated: String,
    /// Whether the two could not be compared, and so may or may not differ. That is so for an
    /// `always` field without `PartialEq`, and for an opaque value that is not equal to itself.
    pub is_uncompared: bool,
    /// The hash tables that came back in another order than they had, each as a type and a field.
    /// If the game iterates over one, that may be the cause. See
    /// [`keep_order`](crate::schema::Schema::keep_order).
    pub reordered: Vec<String>,
}

impl Divergence {
    /// A difference in a whole component or value. Set `entity` and `field` to narrow it down.
    pub fn new(
        frame: u64,
        component: &'static str,
        recorded: impl fmt::Display,
        repeated: impl fmt::Display,
    ) -> Self {
        Self {
            frame,
            entity: None,
            component,
            field: String::new(),
            recorded: recorded.to_string(),
            repeated: repeated.to_string(),
            is_uncompared: false,
            reordered: Vec::new(),
        }
    }

    /// An entity, or one of its components, that only one of the runs has.
    pub(crate) fn of_presence(
        frame: u64,
        component: &'static str,
        entity: Option<String>,
        is_in_repeat: bool,
    ) -> Self {
        let [recorded, repeated] =
            [!is_in_repeat, is_in_repeat].map(|it| if it { "present" } else { "absent" });
        Self { entity, ..Self::new(frame, component, recorded, repeated) }
    }

    pub(crate) fn uncompared(frame: u64, component: &'static str, field: String) -> Self {
        let unknown = Self::new(frame, component, "a value that cannot be compared", "another");
        Self { field, is_uncompared: true, ..unknown }
    }
}

impl fmt::Display for Divergence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "frame {}", self.frame)?;
        if let Some(entity) = &self.entity {
            write!(f, ", entity {entity}")?;
        }
        if !self.component.is_empty() {
            write!(f, ", {}", self.component)?;
        }
        if !self.field.is_empty() {
            write!(f, ", field {}", self.field)?;
        }
        if self.is_uncompared {
            return f.write_str(": cannot be compared; give it a `PartialEq` or a `compare`");
        }
        write!(f, ": recorded {}, repeated {}", self.recorded, self.repeated)?;
        if !self.reordered.is_empty() {
            let tables = self.reordered.join("`, `");
            write!(
                f,
                "; the rewind changed the iteration order of `{tables}`, which `#[record(keep_order)]` keeps"
            )?;
        }
        Ok(())
    }
}

impl core::error::Error for Divergence {}

/// All that a determinism check found, and all that it could not see. `Display` lists it.
///
/// Get one from
/// [`PlaybackController::determinism_report`](crate::PlaybackController::determinism_report).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeterminismReport {
    /// The first difference.
    pub divergence: Option<Divergence>,
    /// The first sight of each field that [could not be compared](Divergence::is_uncompared).
    pub uncompared: Vec<Divergence>,
    /// The names of the timelines that take no part in the check, and of the component types that
    /// were not tracked yet in some of its frames.
    pub skipped: Vec<&'static str>,
    /// The component types that recorded entities have, and that are not tracked.
    pub untracked: Vec<UntrackedType>,
    /// What is found for [`Divergence::reordered`] on the way.
    pub(crate) reordered: Vec<String>,
}

/// A component type that is on a recorded entity, and is not tracked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UntrackedType {
    /// Its id, if it is a type of Rust's.
    pub id: Option<TypeId>,
    /// Its name, where the ECS has names. hecs has none.
    pub name: Option<String>,
    /// The first entity that has it, as `Debug` prints its handle.
    pub entity: String,
}

impl UntrackedType {
    /// Whether it is `T`.
    #[must_use]
    pub fn is<T: 'static>(&self) -> bool {
        self.id == Some(TypeId::of::<T>())
    }
}

impl fmt::Display for DeterminismReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.divergence {
            Some(divergence) => write!(f, "{divergence}")?,
            None => f.write_str("no difference")?,
        }
        self.uncompared.iter().try_for_each(|field| write!(f, "\n{field}"))?;
        self.skipped.iter().try_for_each(|name| write!(f, "\nnot compared: {name}"))?;
        self.untracked.iter().try_for_each(|UntrackedType { id, name, entity }| match (name, id) {
            (Some(name), _) => write!(f, "\nnot tracked: {name}, on entity {entity}"),
            (None, Some(id)) => write!(f, "\nnot tracked: {id:?}, on entity {entity}"),
            (None, None) => write!(f, "\nnot tracked: a type without a name, on entity {entity}"),
        })
    }
}
