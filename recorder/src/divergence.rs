use alloc::string::{String, ToString};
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
        }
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
        write!(f, ": recorded {}, repeated {}", self.recorded, self.repeated)
    }
}

impl core::error::Error for Divergence {}
