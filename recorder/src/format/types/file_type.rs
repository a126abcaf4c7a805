//! A type of the game's, with what its schema says about files.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::type_name;

use hashbrown::HashMap;

use super::description::{self, Description, Form, Node, NodeId};
use super::names::{short_name, type_names};
use crate::format::error::{Error, Result, join};
use crate::index::ShapeId;
use crate::schema::{Converter, Named, Proxy, Recordable, SaveRule, TypedSchema};
use crate::shape::{Field, Kind, ListForm, Opaque, Rule, Shapes, Variant, layout};

pub(crate) struct FileType {
    /// Its name, and then its aliases.
    pub names: Vec<String>,
    /// That in Rust.
    own_name: String,
    pub converter: Arc<dyn Converter>,
    pub description: Arc<Description>,
    pub(super) shapes: FileShapes,
    pub(super) root: ShapeId,
    /// Otherwise it can only be inspected, and its description leaves out what is opaque.
    is_saveable: bool,
}

/// Shapes that have their save rules. Their bits are where those of a history are.
pub(super) struct FileShapes(pub Shapes);

/// How an opaque value is saved.
pub(super) enum Way<'a> {
    Proxy(&'a Proxy),
    #[cfg(feature = "serde")]
    Serde(&'a crate::schema::Serde),
}

/// The variant or field, and its names in files, of which the first is the one to write.
pub(super) type WithNames<'a, T> = (&'a T, Vec<&'static str>);

impl FileType {
    pub fn new(full_name: &str, converter: Arc<dyn Converter>) -> Result<Arc<Self>> {
        let mut shapes = Shapes::for_files();
        let root = converter.describe(&mut shapes);
        let shapes = FileShapes(shapes);
        let rules = shapes.0.save_rules.iter().flatten().filter_map(|rule| rule.downcast_ref());
        let names = type_names(full_name, rules);
        let nodes = Describer::nodes_of(&shapes, root, Checks::All);
        let is_saveable = nodes.is_ok();
        let nodes = nodes.or_else(|_| Describer::nodes_of(&shapes, root, Checks::None))?;
        let (own_name, description) = (short_name(full_name), Arc::new(Description::new(nodes)?));
        Ok(Arc::new(Self { names, own_name, converter, description, shapes, root, is_saveable }))
    }

    pub fn check_saveable(&self) -> Result {
        if self.is_saveable {
            return Ok(());
        }
        let nodes = Describer::nodes_of(&self.shapes, self.root, Checks::All);
        nodes.map(drop).map_err(|error| error.of_type(&self.own_name))
    }

    pub fn of<T: Recordable>() -> Result<Arc<Self>> {
        Self::new(type_name::<T>(), Arc::new(TypedSchema::new(T::schema())))
    }

    pub fn name(&self) -> &str {
        &self.names[0]
    }

    /// The words of a row in a history.
    pub fn width(&self) -> usize {
        layout::row_words(self.shapes.0[self.root].bits)
    }
}

impl FileShapes {
    /// What a shape is, under its rules.
    pub fn kind(&self, mut shape: ShapeId) -> &Kind {
        while let Kind::Ruled(_, inner) = self.0[shape].kind {
            shape = inner;
        }
        &self.0[shape].kind
    }

    pub fn bits(&self, shape: ShapeId) -> usize {
        self.0[shape].bits
    }

    /// Outermost first.
    pub fn rules(&self, mut shape: ShapeId) -> impl Iterator<Item = &SaveRule> {
        let rules = core::iter::from_fn(move || {
            let Kind::Ruled(rule, inner) = self.0[shape].kind else { return None };
            shape = inner;
            Some(rule)
        });
        rules.filter_map(|rule| match rule {
            Rule::Saved(position) => self.0.save_rules.as_ref()?[position as usize].downcast_ref(),
            _ => None,
        })
    }

    pub fn meaning(&self, shape: ShapeId) -> &'static str {
        let is_box =
            matches!(self.kind(shape), Kind::Opaque(_) | Kind::List { form: ListForm::Boxed, .. });
        let meaning = self.rules(shape).find_map(|rule| match *rule {
            SaveRule::Meaning(meaning) if !is_box => Some(meaning),
            _ => None,
        });
        meaning.unwrap_or_default()
    }

    /// Whether a field has a `name`, and not only the one that it has in Rust.
    pub fn is_named(&self, field: &Field) -> bool {
        !self.names(field.shape, Named::Field, "")[0].is_empty()
    }

    fn names(&self, shape: ShapeId, of: Named, own: &'static str) -> Vec<&'static str> {
        let name = self.rules(shape).find_map(|rule| match *rule {
            SaveRule::Name(name) if name.what == of => Some(name.text),
            _ => None,
        });
        let aliases = self.rules(shape).filter_map(|rule| match *rule {
            SaveRule::Alias(alias) if alias.what == of => Some(alias.text),
            _ => None,
        });
        [name.unwrap_or(own)].into_iter().chain(aliases).collect()
    }

    /// The `variants` that `shape` has.
    pub fn variants<'a>(
        &self,
        shape: ShapeId,
        variants: &'a [Variant],
    ) -> Vec<WithNames<'a, Variant>> {
        let named =
            |(tag, it): (_, &'a Variant)| (it, self.names(shape, Named::Variant(tag), it.name));
        variants.iter().enumerate().map(named).collect()
    }

    /// The fields of a variant that are not skipped.
    pub fn fields<'a>(&self, variant: &'a Variant) -> Vec<WithNames<'a, Field>> {
        let saved =
            variant.fields.iter().filter(|it| !matches!(self.kind(it.shape), Kind::Skipped(_)));
        let own = |field: &Field| if field.name.is_empty() { "0" } else { field.name };
        saved.map(|it| (it, self.names(it.shape, Named::Field, own(it)))).collect()
    }

    /// The fields of a variant that are skipped, and need a value all the same.
    pub fn kept<'a>(&self, variant: &'a Variant) -> impl Iterator<Item = &'a Field> {
        variant.fields.iter().filter(|it| matches!(self.kind(it.shape), Kind::Skipped(Some(_))))
    }

    /// What stores the value of a field that a file lacks.
    pub fn filler(&self, shape: ShapeId) -> Option<&crate::schema::Filler> {
        self.rules(shape)
            .find_map(|it| if let SaveRule::Missing(it) = it { Some(it) } else { None })
    }

    /// For the `opaque` that `shape` is.
    pub fn way(&self, shape: ShapeId, opaque: &Opaque) -> Result<Way<'_>> {
        let way = self.rules(shape).find_map(|rule| match rule {
            SaveRule::Proxy(proxy) if proxy.id == opaque.id => Some(Way::Proxy(proxy)),
            #[cfg(feature = "serde")]
            SaveRule::Serde(serde) if serde.id == opaque.id => Some(Way::Serde(serde)),
            _ => None,
        });
        way.ok_or_else(|| {
            let serde = if cfg!(feature = "serde") { "" } else { ", with the feature `serde`" };
            let reason = format!(
                "`{}` is opaque; derive `Recordable` for it, or `Serialize` and `Deserialize`{serde}. \
                 A schema of your own needs `saved_as` or `saved_with_serde`, and a type parameter \
                 needs one of those bounds",
                short_name(opaque.name)
            );
            Error::unsaveable("", reason)
        })
    }
}

/// The name of a field in a path, as in `Jump.height`. What an `Option` holds has none.
pub(super) fn path_of(variant: &Variant, field: &Field) -> String {
    if field.name.is_empty() { String::new() } else { join(variant.name, field.name) }
}

struct Describer<'a> {
    shapes: &'a FileShapes,
    nodes: Vec<Node>,
    known: HashMap<ShapeId, NodeId>,
    checks: Checks,
}

/// What a describer refuses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Checks {
    None,
    /// All that cannot be saved.
    Form,
    /// Also a migration that no file could ask for.
    All,
}

impl Describer<'_> {
    fn nodes_of(shapes: &FileShapes, root: ShapeId, checks: Checks) -> Result<Vec<Node>> {
        let (nodes, known) = Default::default();
        let mut describer = Describer { shapes, nodes, known, checks };
        describer.describe(root).map(|_| describer.nodes)
    }

    /// Refuses a migration from the present form, unless an old name tells which files need it. Only
    /// the outermost type has a name in a file.
    fn check_migrations(&self, shape: ShapeId, is_root: bool) -> Result {
        let form_of = |shape| Self::nodes_of(self.shapes, shape, Checks::Form).ok();
        for rule in self.shapes.rules(shape).filter(|_| self.checks == Checks::All) {
            let &SaveRule::Migration(what, ref old) = rule else { continue };
            let has_alias = self.shapes.names(shape, what, "").len() > 1;
            if !(has_alias && (is_root || what == Named::Field))
                && form_of(old.from).is_some_and(|old| Some(old) == form_of(shape))
            {
                let reason = "its `migrate` takes the form that it has now, so no file tells whether \
                              to run it; rename the field, and give that `alias` and `migrate`";
                return Err(Error::unsaveable("", reason));
            }
        }
        Ok(())
    }

    fn describe(&mut self, shape: ShapeId) -> Result<NodeId> {
        let (id, shapes) = (self.nodes.len(), self.shapes);
        if let Some(&known) = self.known.get(&shape) {
            return Ok(known);
        }
        self.known.insert(shape, id);
        self.check_migrations(shape, id == 0)?;
        let (bits, meaning) = (shapes.bits(shape), shapes.meaning(shape).into());
        self.nodes.push(Node { bits, meaning, form: Form::Text });
        self.nodes[id].form = match *shapes.kind(shape) {
            Kind::Number(number) => Form::Number(number),
            Kind::Variants(ref variants) => {
                let variants = shapes.variants(shape, variants);
                self.check_names(&variants, "variants")?;
                let described =
                    variants.iter().map(|(it, names)| self.describe_variant(it, names[0]));
                Form::Variants(described.collect::<Result<_>>()?)
            }
            Kind::Array { element, len } => Form::Array { element: self.describe(element)?, len },
            Kind::List { form: ListForm::Text, .. } => Form::Text,
            Kind::List { element, form: ListForm::Boxed } => Form::Boxed(self.describe(element)?),
            Kind::List { element, form } => {
                Form::List { element: self.describe(element)?, is_map: form != ListForm::Sequence }
            }
            Kind::Opaque(ref opaque) => match shapes.way(shape, opaque) {
                Ok(Way::Proxy(proxy)) => Form::Boxed(self.describe(proxy.import.from)?),
                #[cfg(feature = "serde")]
                Ok(Way::Serde(_)) => Form::Cbor,
                Err(_) if self.checks == Checks::None => {
                    self.nodes[id].meaning = short_name(opaque.name);
                    Form::Cbor
                }
                Err(error) => return Err(error),
            },
            Kind::Skipped(_) | Kind::Ruled(..) => {
                Form::Variants(alloc::vec![description::Variant {
                    name: "".into(),
                    fields: Vec::new()
                }])
            }
        };
        Ok(id)
    }

    fn check_names<T>(&self, parts: &[WithNames<'_, T>], what: &str) -> Result {
        let mut names: Vec<_> = parts.iter().map(|(_, names)| names[0]).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1] && self.checks != Checks::None) {
            Some(pair) => Err(Error::unsaveable(
                "",
                format!("two {what} have the `name` {:?}; change one", pair[0]),
            )),
            None => Ok(()),
        }
    }

    fn describe_variant(&mut self, variant: &Variant, name: &str) -> Result<description::Variant> {
        let fields = self.shapes.fields(variant);
        self.check_names(&fields, "fields")?;
        if let Some(field) =
            self.shapes.kept(variant).find(|it| self.shapes.filler(it.shape).is_none())
            && self.checks != Checks::None
        {
            return Err(lacks_default().within(&path_of(variant, field)));
        }
        let fields = fields.into_iter().map(|(field, names)| {
            let node =
                self.describe(field.shape).map_err(|it| it.within(&path_of(variant, field)))?;
            Ok(description::Field { name: names[0].into(), at: field.at, node })
        });
        Ok(description::Variant { name: name.into(), fields: fields.collect::<Result<_>>()? })
    }
}

pub(super) fn lacks_default() -> Error {
    let reason = "a skipped field is not saved, and this one has no `Default` for a load to give it; \
                  add `missing = ..` beside `skip`";
    Error::unsaveable("", reason)
}
