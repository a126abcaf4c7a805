//! Counting memory: the cheap figure that the budget uses, and the report for people.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::{fmt, iter, ops};

/// The heap memory that a [`Timeline`](crate::Timeline) holds. Footprints can be added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Footprint {
    /// Bytes that are needed even if only the newest frame is kept.
    pub fixed: usize,
    /// Bytes that discarding all older frames would free.
    pub history: usize,
    /// Bytes that discarded frames have left for new ones to reuse.
    pub spare: usize,
}

impl Footprint {
    /// Memory that is needed even if only the newest frame is kept.
    #[must_use]
    pub const fn fixed(bytes: usize) -> Self {
        Self { fixed: bytes, history: 0, spare: 0 }
    }

    /// Memory that discarding older frames frees.
    #[must_use]
    pub const fn history(bytes: usize) -> Self {
        Self { fixed: 0, history: bytes, spare: 0 }
    }

    pub(crate) const fn spare(bytes: usize) -> Self {
        Self { fixed: 0, history: 0, spare: bytes }
    }

    /// All bytes held.
    #[must_use]
    pub const fn total(self) -> usize {
        self.fixed + self.history + self.spare
    }

    /// A buffer of `bytes` that never shrinks, with room for `capacity` items. Of those, `fixed`
    /// serve the newest frame and `history` older ones.
    pub(crate) fn shared(bytes: usize, capacity: usize, fixed: usize, history: usize) -> Self {
        // Buffers grow in eighths. Counting that slack as used keeps a growth step in the budget.
        let share = |items: usize| {
            let items = (items + items / 8).min(capacity) as u128;
            (bytes as u128 * items / capacity.max(1) as u128) as usize
        };
        let used = share(fixed + history);
        Self { fixed: share(fixed), history: used - share(fixed), spare: bytes - used }
    }
}

impl ops::Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            history: self.history + other.history,
            spare: self.spare + other.spare,
        }
    }
}

impl iter::Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(footprints: I) -> Self {
        footprints.fold(Self::default(), ops::Add::add)
    }
}

/// Where the memory of a history goes. `Display` prints it as a table.
///
/// Get one from [`PlaybackController::memory_report`](crate::PlaybackController::memory_report).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryReport {
    /// Each component type, event type and piece of bookkeeping. A controller lists the largest
    /// first, and the fields of each likewise.
    pub parts: Vec<PartMemory>,
}

/// The memory of one component type, or of another part of a history.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PartMemory {
    /// For a component or event, its [`type_name`](core::any::type_name).
    pub name: &'static str,
    /// All bytes of this part, those of its fields included.
    pub bytes: usize,
    /// The share of each field.
    pub fields: Vec<FieldMemory>,
}

/// The memory of one field of a component type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldMemory {
    /// The path to the field, such as `pose.position`. Empty for a type without fields.
    pub name: String,
    /// Its bytes, the heap memory behind it included.
    pub bytes: usize,
    /// Whether it is, or holds, a type that the library cannot see into. Such a type is neither
    /// packed nor blended, and heap memory behind it is counted only with `#[record(size = ..)]`.
    pub opaque: bool,
}

impl MemoryReport {
    /// All bytes held.
    #[must_use]
    pub fn total(&self) -> usize {
        self.parts.iter().map(|part| part.bytes).sum()
    }

    /// The part for the component or event type `T`.
    #[must_use]
    pub fn part<T>(&self) -> Option<&PartMemory> {
        self.parts.iter().find(|part| part.name == core::any::type_name::<T>())
    }

    pub(crate) fn sort(&mut self) {
        self.parts.sort_by_key(|part| Reverse(part.bytes));
        self.parts.iter_mut().for_each(|part| part.fields.sort_by_key(|it| Reverse(it.bytes)));
    }

    /// Adds a part that has no fields.
    pub fn push(&mut self, name: &'static str, bytes: usize) {
        self.parts.push(PartMemory { name, bytes, fields: Vec::new() });
    }
}

impl PartMemory {
    /// The field with this path.
    #[must_use]
    pub fn field(&self, name: &str) -> Option<&FieldMemory> {
        self.fields.iter().find(|field| field.name == name)
    }
}

impl fmt::Display for MemoryReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total();
        let percent = |bytes: usize| 100.0 * bytes as f64 / total.max(1) as f64;
        let flag = |opaque: bool| if opaque { " (opaque)" } else { "" };
        for PartMemory { name, bytes, fields } in &self.parts {
            let opaque = flag(fields.iter().any(|field| field.name.is_empty() && field.opaque));
            writeln!(f, "{bytes:>12} B {:5.1}%  {name}{opaque}", percent(*bytes))?;
            for field in fields.iter().filter(|field| !field.name.is_empty()) {
                let FieldMemory { name, bytes, opaque } = field;
                writeln!(f, "{bytes:>12} B {:5.1}%    .{name}{}", percent(*bytes), flag(*opaque))?;
            }
        }
        write!(f, "{total:>12} B in total")
    }
}
