//! How to turn the values of a file into those of a type.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::description::{Description, NodeId};
use super::file_type::FileType;
use super::numbers::NumberType;
use crate::format::error::join;
use crate::index::ShapeId;

/// The position of an action in its plan. That of the whole value is the first.
pub(super) type ActionId = usize;

pub(crate) struct Plan {
    pub(super) from: Arc<Description>,
    pub(super) to: Arc<FileType>,
    pub(super) actions: Vec<Action>,
}

/// What to do for one part of a value.
#[derive(Clone)]
pub(super) enum Action {
    /// These many bits mean the same in both, whatever they are.
    Copy(usize),
    Number(NumberType, NumberType),
    /// By the variant of the node. `None` for one that the type no longer has.
    Variants(NodeId, Vec<Option<Arm>>),
    /// From an array, list or map to any of those, or from anything to a box.
    Elements {
        from: Option<NodeId>,
        to: ShapeId,
        each: ActionId,
    },
    Text,
    /// Takes the value out of a box.
    Unbox(ActionId),
    /// Takes the value out of a wrapper, in which it is at this position.
    Unwrap(usize, ActionId),
    /// Puts the value in a wrapper or `Some`, as the one field of an arm.
    Wrap(Arm),
    /// Loads the shape that this migration of a shape's takes, or else its proxy, and converts that.
    Convert {
        to: ShapeId,
        migration: Option<usize>,
        first: ActionId,
    },
    /// One of the two is serde's, and only the value can tell whether they fit.
    #[cfg(feature = "serde")]
    Cbor(NodeId, ShapeId),
    /// There is no way. Only a type that holds itself can come to need this.
    Fail,
}

/// The way to one variant.
#[derive(Clone, Default)]
pub(super) struct Arm {
    /// The tag to write, and its bits.
    pub tag: (u32, usize),
    pub moves: Vec<Move>,
    /// The fields that the file lacks. A skipped one has no path, as no patch is the cause.
    pub filled: Vec<(usize, ShapeId, Option<String>)>,
    pub dropped: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Move {
    pub path: String,
    pub from: usize,
    pub to: usize,
    pub action: ActionId,
}

impl Plan {
    pub fn target(&self) -> &FileType {
        &self.to
    }

    /// Whether a row of the file is a row of the history as it is.
    pub fn is_copy(&self) -> bool {
        matches!(self.actions[0], Action::Copy(_))
    }

    /// Adds the paths of the fields that it drops, and of those that it fills in.
    pub fn report(&self, dropped: &mut Vec<String>, filled: &mut Vec<String>) {
        let mut is_seen = alloc::vec![false; self.actions.len()];
        let mut left = alloc::collections::VecDeque::from([(0, String::from(self.to.name()))]);
        while let Some((id, path)) = left.pop_front() {
            let arms: Vec<&Arm> = match &self.actions[id] {
                _ if core::mem::replace(&mut is_seen[id], true) => continue,
                Action::Variants(_, arms) => arms.iter().flatten().collect(),
                Action::Wrap(arm) => alloc::vec![arm],
                &(Action::Elements { each: inner, .. }
                | Action::Unbox(inner)
                | Action::Unwrap(_, inner)
                | Action::Convert { first: inner, .. }) => {
                    left.push_back((inner, path));
                    continue;
                }
                _ => continue,
            };
            for arm in arms {
                dropped.extend(arm.dropped.iter().map(|field| join(&path, field)));
                filled.extend(arm.filled.iter().filter_map(|it| Some(join(&path, it.2.as_ref()?))));
                left.extend(arm.moves.iter().map(|it| (it.action, join(&path, &it.path))));
            }
        }
    }
}
