//! Values, between the words of a history and those of a file.
//!
//! In a file, a value is a row, and a *tail* with all that its references lead to. A `description`
//! says what is where. A `file_type` is a type of the game's, with its description. `export` writes
//! tails, and `unpacked` finds the way around one. A `plan` leads from a description to a type that
//! may have changed since, and `import` follows it to a `target`. Where one side is serde's and the
//! other is not, `to_cbor` and `from_cbor` go between them.

mod description;
mod export;
mod file_type;
#[cfg(feature = "serde")]
mod from_cbor;
mod import;
mod names;
mod numbers;
mod plan;
mod planner;
mod target;
#[cfg(feature = "serde")]
mod to_cbor;
mod unpacked;

pub(crate) use description::Description;
pub(crate) use export::Exporter;
pub(crate) use file_type::FileType;
pub(crate) use import::Importer;
pub(crate) use names::blurred;
#[cfg(feature = "egui-036")]
pub(crate) use names::short_name;
pub(crate) use plan::Plan;
pub(crate) use planner::make_plan;
#[cfg(feature = "inspect")]
pub(crate) use {
    description::{Form, NodeId, stride},
    unpacked::{Unpacked, variant_of},
};
