//! A value as a tree that needs no type.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::fmt;
use core::time::Duration;

use super::path;

/// An entity of one [`Recording`](super::Recording), whichever handles it has had. They are numbered as they
/// first appear, and displayed as `#7`. In any other recording, even of the same history, it is another entity or none. A game
/// gets another after [`stop_inspecting`](crate::PlaybackController::stop_inspecting), a clear or a load.
///
/// The values of [`Recorder`](crate::Recorder)s are the components of one more entity, and so are Bevy's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub(super) u64);

impl Entity {
    /// The number that it is displayed with.
    #[must_use]
    pub const fn number(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// A recorded value, or a part of one. Floats are equal if their bits are. `Display` writes it on one line,
/// and a box or a `Some` is what it holds.
///
/// ```
/// use recorder::inspect::Value;
///
/// let at = Value::List(vec![Value::F32(1.5), Value::F32(-2.0)]);
/// let body = Value::Struct(vec![("at".into(), at), ("is_awake".into(), Value::Bool(true))]);
/// assert_eq!(body.to_string(), "{ at: [1.5, -2.0], is_awake: true }");
/// assert_eq!(body.get("at[1]").and_then(Value::as_f64), Some(-2.0));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An integer of any size. A `u128` that does not fit is a list of its halves, the low one first.
    Integer(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A `Duration`.
    Duration(Duration),
    /// Any kind of string.
    Text(String),
    /// A handle to this entity, which may have died since.
    Entity(Entity),
    /// The bits of a handle that leads to no recorded entity.
    Handle(u64),
    /// The fields of a struct, by name. Those of a tuple are named `0`, `1` and so on.
    Struct(Vec<(Arc<str>, Value)>),
    /// The name and the fields of the variant of an enum. A `None` is one too.
    Variant(Arc<str>, Vec<(Arc<str>, Value)>),
    /// An array or a list.
    List(Vec<Value>),
    /// The entries of a map, sorted by key. Those of a set have an empty struct as their value.
    Map(Vec<(Value, Value)>),
    /// What cannot be looked into: a field that no file can keep, with the name of its type, or bits that
    /// are no value. A change in it is not seen.
    Opaque(Arc<str>),
}

impl Value {
    /// The part at a [path](super#paths), from this value on.
    #[must_use]
    pub fn get(&self, path: &str) -> Option<&Self> {
        if path.is_empty() {
            return Some(self);
        }
        let (part, rest) = match self {
            Self::List(elements) => {
                let (index, rest) = path::split_index(path)?;
                (elements.get(index)?, rest)
            }
            Self::Map(_) => {
                self.parts().find_map(|(key, part)| Some((part, path.strip_prefix(&*key)?)))?
            }
            _ => path::find_field(path, self.fields().iter().map(|(name, it)| (&**name, it)))?,
        };
        part.get(rest)
    }

    /// Its fields, elements or entries, each with its name in a path: `speed`, `[3]` or `["key"]`.
    pub fn parts(&self) -> impl Iterator<Item = (Cow<'_, str>, &Self)> {
        (0..self.part_count()).filter_map(|index| self.part(index))
    }

    pub(crate) fn part_count(&self) -> usize {
        match self {
            Self::List(elements) => elements.len(),
            Self::Map(entries) => entries.len(),
            _ => self.fields().len(),
        }
    }

    pub(crate) fn part(&self, index: usize) -> Option<(Cow<'_, str>, &Self)> {
        match self {
            Self::List(elements) => Some((format!("[{index}]").into(), elements.get(index)?)),
            Self::Map(entries) => {
                entries.get(index).map(|(key, it)| (format!("[{key}]").into(), it))
            }
            _ => self.fields().get(index).map(|(name, it)| (Cow::Borrowed(&**name), it)),
        }
    }

    /// The number that it is, or that its only field is. A `bool` is 0 or 1, and a `Duration` its seconds.
    #[must_use]
    pub fn as_f64(&self) -> Option<f64> {
        match *self.inner() {
            Self::Bool(it) => Some(it.into()),
            Self::Integer(it) => Some(it as f64),
            Self::F32(it) => Some(it.into()),
            Self::F64(it) => Some(it),
            Self::Duration(it) => Some(it.as_secs_f64()),
            _ => None,
        }
    }

    /// What is inside any structs that have only one field.
    pub(crate) fn inner(&self) -> &Self {
        match self {
            Self::Struct(fields) if fields.len() == 1 => fields[0].1.inner(),
            _ => self,
        }
    }

    pub(crate) fn fields(&self) -> &[(Arc<str>, Self)] {
        if let Self::Struct(fields) | Self::Variant(_, fields) = self { fields } else { &[] }
    }

    /// Whether its fields, if it has any, have numbers for names.
    pub(crate) fn is_tuple(&self) -> bool {
        self.fields().first().is_none_or(|(name, _)| &**name == "0")
    }

    /// A file keeps no order of entries, so this makes equal maps alike.
    pub(super) fn sorted_map(mut entries: Vec<(Self, Self)>) -> Self {
        entries.sort_by(order_of_entries);
        Self::Map(entries)
    }

    /// A total order, in which only equal values tie.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        fn all<T>(a: &[T], b: &[T], order: impl Fn(&T, &T) -> Ordering) -> Ordering {
            let mut orders = a.iter().zip(b).map(|(a, b)| order(a, b));
            orders.find(|it| it.is_ne()).unwrap_or(a.len().cmp(&b.len()))
        }
        let fields = || {
            all(self.fields(), other.fields(), |a, b| a.0.cmp(&b.0).then_with(|| a.1.order(&b.1)))
        };
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Char(a), Self::Char(b)) => a.cmp(b),
            (Self::Integer(a), Self::Integer(b)) => a.cmp(b),
            (Self::F32(a), Self::F32(b)) => a.total_cmp(b),
            (Self::F64(a), Self::F64(b)) => a.total_cmp(b),
            (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Entity(a), Self::Entity(b)) => a.cmp(b),
            (Self::Handle(a), Self::Handle(b)) => a.cmp(b),
            (Self::Struct(_), Self::Struct(_)) => fields(),
            (Self::Variant(a, _), Self::Variant(b, _)) => a.cmp(b).then_with(fields),
            (Self::List(a), Self::List(b)) => all(a, b, Self::order),
            (Self::Map(a), Self::Map(b)) => all(a, b, order_of_entries),
            (Self::Opaque(a), Self::Opaque(b)) => a.cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }

    const fn rank(&self) -> u8 {
        match self {
            Self::Bool(_) => 0,
            Self::Char(_) => 1,
            Self::Integer(_) => 2,
            Self::F32(_) => 3,
            Self::F64(_) => 4,
            Self::Duration(_) => 5,
            Self::Text(_) => 6,
            Self::Entity(_) => 7,
            Self::Handle(_) => 8,
            Self::Struct(_) => 9,
            Self::Variant(..) => 10,
            Self::List(_) => 11,
            Self::Map(_) => 12,
            Self::Opaque(_) => 13,
        }
    }
}

fn order_of_entries(a: &(Value, Value), b: &(Value, Value)) -> Ordering {
    a.0.order(&b.0).then_with(|| a.1.order(&b.1))
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.order(other).is_eq()
    }
}

impl Eq for Value {}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(it) => write!(f, "{it}"),
            Self::Char(it) => write!(f, "{it:?}"),
            Self::Integer(it) => write!(f, "{it}"),
            // Otherwise two that differ would read the same.
            Self::F32(it) if it.is_nan() && *self != Self::F32(f32::NAN) => {
                write!(f, "NaN({:#x})", it.to_bits())
            }
            Self::F64(it) if it.is_nan() && *self != Self::F64(f64::NAN) => {
                write!(f, "NaN({:#x})", it.to_bits())
            }
            Self::F32(it) => write!(f, "{it:?}"),
            Self::F64(it) => write!(f, "{it:?}"),
            Self::Duration(it) => write!(f, "{it:?}"),
            Self::Text(it) => write!(f, "{it:?}"),
            Self::Entity(it) => write!(f, "{it}"),
            Self::Handle(bits) => write!(f, "handle {bits:#x}"),
            Self::Variant(name, fields) if fields.is_empty() => f.write_str(name),
            Self::Struct(_) => write_fields(f, "", self),
            Self::Variant(name, _) => write_fields(f, name, self),
            Self::List(elements) => write_all(f, ["[", "]"], elements, |f, it| it.fmt(f)),
            Self::Map(entries) => {
                write_all(f, ["{", "}"], entries, |f, (key, value)| match value {
                    Self::Struct(fields) if fields.is_empty() => key.fmt(f),
                    _ => write!(f, "{key}: {value}"),
                })
            }
            Self::Opaque(name) => write!(f, "<{name}>"),
        }
    }
}

fn write_fields(f: &mut fmt::Formatter<'_>, name: &str, value: &Value) -> fmt::Result {
    f.write_str(name)?;
    let fields = value.fields();
    if value.is_tuple() {
        return write_all(f, ["(", ")"], fields, |f, (_, value)| write!(f, "{value}"));
    }
    let open = if name.is_empty() { "{ " } else { " { " };
    write_all(f, [open, " }"], fields, |f, (name, value)| write!(f, "{name}: {value}"))
}

fn write_all<T>(
    f: &mut fmt::Formatter<'_>,
    [open, close]: [&str; 2],
    items: &[T],
    write: impl Fn(&mut fmt::Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.iter().enumerate() {
        f.write_str(if index == 0 { "" } else { ", " })?;
        write(f, item)?;
    }
    f.write_str(close)
}
