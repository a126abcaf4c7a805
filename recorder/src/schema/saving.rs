//! What a schema says about files alone. It changes nothing of how a value is recorded.

#![cfg_attr(not(feature = "file"), allow(dead_code))]

use alloc::boxed::Box;
use alloc::string::String;
use core::any::{Any, TypeId, type_name};
use core::borrow::Borrow;

use super::codec::{Codec, delegate};
use super::context::Writer;
use crate::index::ShapeId;
use crate::items::new_items;
use crate::shape::layout::WORD;
use crate::shape::{Rule, Shapes};

/// The words of a row, and a position in them.
type Part<'a> = (&'a mut [u32], usize);

/// Why a function of a schema's could not save or load a value.
type Outcome = Result<(), String>;

/// Stores the value that a field has if a file lacks it.
pub(crate) type Filler = Box<dyn Fn(Part<'_>, &mut Writer<'_>) + Send + Sync>;

pub(crate) enum SaveRule {
    Name(Label),
    Alias(Label),
    Missing(Filler),
    Meaning(&'static str),
    /// On a type or on a field.
    Migration(Named, Conversion),
    /// These two are for an opaque type, whose id they have.
    Proxy(Proxy),
    #[cfg(feature = "serde")]
    Serde(Serde),
}

#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub what: Named,
    pub text: &'static str,
    /// The `type_name` of the type that the schema is for.
    pub owner: &'static str,
}

/// What a name is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Named {
    /// The type that the schema is for.
    Type,
    /// The field that has the schema.
    Field,
    /// The variant at this position.
    Variant(usize),
}

/// Builds a value of another shape, and stores what it becomes. Both are in the writer's heap. The
/// last argument is the context of the load.
pub(crate) struct Conversion {
    pub from: ShapeId,
    #[allow(clippy::type_complexity)]
    pub run: Box<dyn Fn(&[u32], Part<'_>, &mut Writer<'_>, &dyn Any) -> Outcome + Send + Sync>,
}

/// A known type that stands for an opaque one in files.
pub(crate) struct Proxy {
    pub id: TypeId,
    pub import: Conversion,
    #[allow(clippy::type_complexity)]
    pub export: Box<dyn Fn(&dyn Any, &mut [u32], &mut Writer<'_>) -> Outcome + Send + Sync>,
    /// If equal values are to share their memory, stores a clone of one.
    pub share: Option<fn(&dyn Any, Part<'_>, &mut Writer<'_>)>,
}

#[cfg(feature = "serde")]
pub(crate) struct Serde {
    pub id: TypeId,
    pub encode: fn(&dyn Any, &mut alloc::vec::Vec<u8>) -> Result<(), String>,
    pub decode: fn(&[u8], Part<'_>, &mut Writer<'_>) -> Result<(), String>,
}

/// A codec, and what makes its rule.
pub(super) struct Saved<S, F>(pub S, pub F);

impl<T, S: Codec<T>, F> Codec<T> for Saved<S, F>
where
    F: Fn(&mut Shapes) -> Option<SaveRule> + Send + Sync + 'static,
{
    const BITS: usize = S::BITS;
    const USES_HEAP: bool = S::USES_HEAP;
    const IS_PLAIN: bool = S::IS_PLAIN;

    delegate!(differs first_differing store load build build_boxed visit inspect heap_bytes);

    fn describe(&self, shapes: &mut Shapes) -> ShapeId {
        let inner = self.0.describe(shapes);
        if cfg!(feature = "file")
            && shapes.save_rules.is_some()
            && let Some(rule) = self.1(shapes)
            && let Some(rules) = &mut shapes.save_rules
        {
            let position = rules.len() as u32;
            rules.push(Box::new(rule));
            return shapes.add_ruled(Rule::Saved(position), inner);
        }
        inner
    }

    #[inline]
    fn as_bytes<'a>(&self, values: &'a [T]) -> Option<&'a [u8]> {
        self.0.as_bytes(values)
    }
}

/// `codec` under the rule that `make` gives.
#[inline]
pub(super) fn ruled<T, S: Codec<T>, F>(codec: S, make: F) -> Saved<S, F>
where
    F: Fn(&mut Shapes) -> Option<SaveRule> + Send + Sync + 'static,
{
    Saved(codec, make)
}

/// For `name`.
#[inline]
pub fn named<T>(codec: impl Codec<T>, what: Named, text: &'static str) -> impl Codec<T> {
    ruled(codec, move |_| Some(SaveRule::Name(Label { what, text, owner: type_name::<T>() })))
}

/// For `alias`.
#[inline]
pub fn aliased<T>(codec: impl Codec<T>, what: Named, text: &'static str) -> impl Codec<T> {
    ruled(codec, move |_| Some(SaveRule::Alias(Label { what, text, owner: type_name::<T>() })))
}

/// A function that a rule can keep a copy of.
pub trait Maker<T>: Fn() -> T + Copy + Send + Sync + 'static {}

impl<T, F: Fn() -> T + Copy + Send + Sync + 'static> Maker<T> for F {}

/// For `missing`. The rule outlives the codec, and so makes one of its own.
#[inline]
pub fn missing<T, S: Codec<T>>(codec: impl Maker<S>, value: impl Maker<T>) -> impl Codec<T> {
    ruled(codec(), move |_| {
        let store = move |(words, at): Part<'_>, writer: &mut Writer<'_>| {
            codec().store(&value(), words, at, writer);
        };
        Some(SaveRule::Missing(Box::new(store)))
    })
}

/// For `migrate`, from a type whose codec `old` makes.
#[inline]
pub(super) fn migrated<T, S: Codec<T>, Old, O: Codec<Old>>(
    (codec, old): (impl Maker<S>, impl Maker<O>),
    what: Named,
    migrate: impl Fn(Old) -> T + Copy + Send + Sync + 'static,
) -> impl Codec<T> {
    ruled(codec(), move |shapes| {
        Some(SaveRule::Migration(
            what,
            Conversion {
                from: old().describe(shapes),
                run: Box::new(move |from, (words, at), writer, _| {
                    let value = migrate(old().build(from, 0, &mut writer.reader()));
                    codec().store(&value, words, at, writer);
                    Ok(())
                }),
            },
        ))
    })
}

fn store_opaque<T: Send + Sync + 'static>(
    value: T,
    (words, at): Part<'_>,
    writer: &mut Writer<'_>,
) {
    words[at / WORD] = writer.heap.add_value(writer.owner(at), (value, 0), new_items::<T>);
}

const OTHER_TYPE: &str = "its value is not of the type of its schema";

impl Proxy {
    /// `export` stores the opaque `T` as `codec` would a `P`, from which `import` makes it again.
    pub(super) fn new<T: Send + Sync + 'static, P>(
        shapes: &mut Shapes,
        (codec, export): (
            impl Codec<P>,
            impl Fn(&T, &mut [u32], &mut Writer<'_>) -> Outcome + Send + Sync + 'static,
        ),
        import: impl Fn(P, &dyn Any) -> Result<T, String> + Send + Sync + 'static,
    ) -> Self {
        let import = Conversion {
            from: codec.describe(shapes),
            run: Box::new(move |proxy, to, writer, context| {
                let value = import(codec.build(proxy, 0, &mut writer.reader()), context)?;
                store_opaque(value, to, writer);
                Ok(())
            }),
        };
        let export =
            Box::new(move |value: &dyn Any, words: &mut [u32], writer: &mut Writer<'_>| {
                export(value.downcast_ref().ok_or(OTHER_TYPE)?, words, writer)
            });
        Self { id: TypeId::of::<T>(), import, export, share: None }
    }

    /// Makes equal values share their memory, as clones of a `T` do.
    pub(super) fn shared<T: Clone + Send + Sync + 'static>(self) -> Self {
        let share: fn(&dyn Any, Part<'_>, &mut Writer<'_>) = |value, to, writer| {
            if let Some(value) = value.downcast_ref::<T>() {
                store_opaque(value.clone(), to, writer);
            }
        };
        Self { share: Some(share), ..self }
    }
}

/// A type that is saved through serde. Without that feature, there is none.
#[allow(private_interfaces)]
pub trait HasSerde: Send + Sync + Sized + 'static {
    /// For an opaque `T` that is one of these, or holds one.
    fn rule<T: Borrow<Self> + From<Self> + Send + Sync + 'static>(
        _: &mut Shapes,
    ) -> Option<SaveRule>;
}

#[cfg(feature = "serde")]
#[allow(private_interfaces)]
impl<S: serde::Serialize + serde::de::DeserializeOwned + Send + Sync + 'static> HasSerde for S {
    fn rule<T: Borrow<S> + From<S> + Send + Sync + 'static>(_: &mut Shapes) -> Option<SaveRule> {
        use alloc::string::ToString;
        Some(SaveRule::Serde(Serde {
            id: TypeId::of::<T>(),
            encode: |value, bytes| {
                let value: &S = value.downcast_ref::<T>().ok_or(OTHER_TYPE)?.borrow();
                ciborium::into_writer(value, bytes).map_err(|error| match error {
                    ciborium::ser::Error::Value(reason) => reason,
                    other => other.to_string(),
                })
            },
            decode: |bytes, to, writer| {
                let value: S = ciborium::from_reader(bytes).map_err(|error| match error {
                    ciborium::de::Error::Semantic(_, reason) => reason,
                    _ => "it is not CBOR".to_string(),
                })?;
                store_opaque(T::from(value), to, writer);
                Ok(())
            },
        }))
    }
}
