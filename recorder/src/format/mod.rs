//! The file format, which `docs/format.md` specifies. It knows no history and no world.
//!
//! ```text
//!  a Part --> Output --> Step --> Encoder --> series --> FileWriter --> records
//!  a Loader <-- Input <-- Plan <-- Decoder <-- series <-------------------'
//! ```
//!
//! A file is a list of steps, each of which says how some `tables` differ from the step before. So
//! neither side ever goes back: a rewind is only a step with an earlier frame number. Each `part` of a
//! timeline enters its tables in a `catalog`, writes them to an `output` and reads them from an
//! `input`. `types` has the way between a value and a row.

mod catalog;
mod error;
mod input;
mod limits;
mod metadata;
mod output;
mod part;
mod reading;
mod records;
mod report;
mod series;
mod tables;
mod types;
#[cfg(feature = "inspect")]
pub(crate) mod untyped;
mod wire;
mod writer;

pub(crate) use catalog::{Catalog, TableId};
pub use error::Error;
pub(crate) use error::{Result, ensure};
pub(crate) use input::{Input, Rows};
pub(crate) use limits::KEYS;
pub use metadata::Metadata;
pub(crate) use output::Output;
pub use part::Parts;
pub(crate) use part::{Kept, Loader, Part, Saver, Walk};
pub(crate) use reading::{Reading, Sink};
pub use report::Report;
pub(crate) use tables::{Line, Role, Step};
#[cfg(feature = "egui-036")]
pub(crate) use types::short_name;
pub(crate) use types::{FileType, Importer};
pub(crate) use writer::FileWriter;
