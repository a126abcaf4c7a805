//! Matching a description to a type, by names.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::description::{self, Description, Form, NodeId};
use super::file_type::{FileShapes, FileType, Way, WithNames, lacks_default, path_of};
use super::numbers;
use super::plan::{Action, ActionId, Arm, Move, Plan};
use crate::format::error::{Error, Result, join};
use crate::format::limits;
use crate::index::ShapeId;
use crate::schema::{Named, SaveRule};
use crate::shape::{Kind, ListForm, Number, Variant, layout};

/// Of several ways to load a part, the first with the best fit is taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Same,
    Converted,
    /// A field is filled in, a variant is gone, or only the values can tell.
    Partial,
    /// A field is dropped.
    Lossy,
}

/// What the file knows only by an alias, if anything.
type Renamed = Option<Named>;

type Found<T = Action> = Result<(T, Fit)>;

struct Planner<'a> {
    from: &'a Description,
    to: &'a FileShapes,
    actions: Vec<Action>,
    /// A pair that is still being planned is taken to be the same, so that a type can hold itself.
    known: HashMap<(NodeId, ShapeId, Renamed), Found<ActionId>>,
    depth: usize,
}

pub(crate) fn make_plan(
    (name, from): (&str, &Arc<Description>),
    to: &Arc<FileType>,
) -> Result<Plan> {
    let (actions, known) = Default::default();
    let mut planner = Planner { from, to: &to.shapes, actions, known, depth: 0 };
    let renamed = (name != to.name()).then_some(Named::Type);
    planner.plan_renamed(0, to.root, renamed).map_err(|error| error.of_type(to.name()))?;
    Ok(Plan { from: from.clone(), to: to.clone(), actions: planner.actions })
}

/// The better of two ways, or else the first error. The second is not tried if it cannot be better.
fn best(first: Found, second: impl FnOnce() -> Found) -> Found {
    match first {
        Ok((_, Fit::Same)) => first,
        Ok((_, fit)) => second().ok().filter(|(_, other)| *other < fit).map_or(first, Ok),
        Err(error) => second().map_err(|_| error),
    }
}

/// For each of `parts`, the position among `saved` that has its name, or else one of its aliases.
fn match_names<T>(parts: &[WithNames<'_, T>], saved: &[&str]) -> Vec<Option<usize>> {
    let mut free: HashMap<_, _> = saved.iter().copied().zip(0..).collect();
    let mut found: Vec<_> = parts.iter().map(|(_, names)| free.remove(names[0])).collect();
    for (found, (_, names)) in found.iter_mut().zip(parts) {
        *found = found.or_else(|| names.iter().find_map(|alias| free.remove(alias)));
    }
    found
}

/// Whether a struct with only this field is no more than a wrapper of it. A set has only keys.
fn is_wrapped(field: &str) -> bool {
    matches!(field, "0" | "key")
}

fn copy_of(error: &Error) -> Error {
    match error {
        Error::Incompatible { field, reason, .. } => Error::incompatible(reason).within(field),
        Error::Unsaveable { field, reason, .. } => Error::unsaveable("", reason).within(field),
        _ => limits::DEPTH.exceeded(),
    }
}

impl Planner<'_> {
    fn plan(&mut self, from: NodeId, to: ShapeId) -> Found<ActionId> {
        self.plan_renamed(from, to, None)
    }

    fn plan_renamed(&mut self, from: NodeId, to: ShapeId, renamed: Renamed) -> Found<ActionId> {
        let (key, id) = ((from, to, renamed), self.actions.len());
        if let Some(known) = self.known.get(&key) {
            return known.as_ref().copied().map_err(copy_of);
        }
        self.depth = limits::DEPTH.check(self.depth + 1)?;
        self.actions.push(Action::Fail);
        self.known.insert(key, Ok((id, Fit::Same)));
        let found = self.plan_or_migrate(from, to, renamed);
        self.depth -= 1;
        let found = found.map(|(action, fit)| {
            self.actions[id] = action;
            (id, fit)
        });
        self.known.insert(key, found.as_ref().copied().map_err(copy_of));
        found
    }

    fn plan_or_migrate(&mut self, from: NodeId, to: ShapeId, renamed: Renamed) -> Found {
        let (shapes, mut migrated) = (self.to, Err(self.mismatch(from, to)));
        let direct = self.plan_directly(from, to);
        let is_current = matches!(direct, Ok((_, Fit::Same)));
        for (position, rule) in shapes.rules(to).enumerate() {
            if let &SaveRule::Migration(what, ref old) = rule
                && (!is_current || renamed == Some(what))
            {
                migrated = best(migrated, || self.convert(from, to, (old.from, Some(position))));
            }
        }
        match (&direct, &migrated) {
            (Ok((_, Fit::Same)), Ok((_, Fit::Same))) => migrated,
            (Ok((_, own)), Ok((_, other))) if own == other => Err(Error::incompatible(
                "what was saved is as near to its present form as to that of a `migrate`; add one \
                 that takes exactly the saved form",
            )),
            _ => best(direct, || migrated),
        }
    }

    fn convert(
        &mut self,
        from: NodeId,
        to: ShapeId,
        (through, migration): (ShapeId, Option<usize>),
    ) -> Found {
        let (first, fit) = self.plan(from, through)?;
        Ok((Action::Convert { to, migration, first }, fit))
    }

    fn plan_directly(&mut self, from: NodeId, to: ShapeId) -> Found {
        let (form, kind) = (&self.from[from].form, self.to.kind(to));
        let found = match (form, kind) {
            (&Form::Boxed(inner), _) => {
                return self.plan(inner, to).map(|(inner, fit)| (Action::Unbox(inner), fit));
            }
            (_, Kind::Opaque(opaque)) => {
                return match self.to.way(to, opaque)? {
                    Way::Proxy(proxy) => self.convert(from, to, (proxy.import.from, None)),
                    #[cfg(feature = "serde")]
                    Way::Serde(_) => {
                        let fit = if matches!(form, Form::Cbor) { Fit::Same } else { Fit::Partial };
                        Ok((Action::Cbor(from, to), fit))
                    }
                };
            }
            #[cfg(feature = "serde")]
            (Form::Cbor, _) => return Ok((Action::Cbor(from, to), Fit::Partial)),
            (_, &Kind::List { element, form: ListForm::Boxed }) => {
                let (each, fit) = self.plan(from, element)?;
                return Ok((Action::Elements { from: None, to, each }, fit));
            }
            _ if self.from[from].meaning != self.to.meaning(to) => Err(self.mismatch(from, to)),
            (&Form::Number(old), &Kind::Number(new)) if numbers::are_related(old, new) => {
                let (old, new) = ((old, self.from[from].bits), (new, self.to.bits(to)));
                let is_copy = old == new && old.0 != Number::Char;
                let action = if is_copy { Action::Copy(old.1) } else { Action::Number(old, new) };
                Ok((action, if old == new { Fit::Same } else { Fit::Converted }))
            }
            (Form::Text, Kind::List { form: ListForm::Text, .. }) => Ok((Action::Text, Fit::Same)),
            (_, Kind::List { form: ListForm::Text, .. }) => Err(self.mismatch(from, to)),
            (
                &(Form::Array { element: old, .. } | Form::List { element: old, .. }),
                &(Kind::Array { element: new, .. } | Kind::List { element: new, .. }),
            ) => self.plan_elements((from, old), (to, new)),
            (Form::Variants(old), Kind::Variants(new)) => {
                self.plan_variants((from, old), (to, new))
            }
            (_, Kind::Skipped(None)) if form.fields().is_some_and(<[_]>::is_empty) => {
                Ok((Action::Copy(0), Fit::Same))
            }
            _ => Err(self.mismatch(from, to)),
        };
        let found = best(found, || self.unwrap(from, to));
        best(found, || self.wrap(from, to))
    }

    fn plan_elements(
        &mut self,
        (from, old): (NodeId, NodeId),
        (to, new): (ShapeId, ShapeId),
    ) -> Found {
        let (each, fit) = self.plan(old, new)?;
        if matches!(self.to.kind(to), Kind::List { form: ListForm::Map { .. }, .. }) {
            self.check_keys(old, new)?;
        }
        let (lens, bits) = match (&self.from[from].form, self.to.kind(to)) {
            (&Form::Array { len: old, .. }, &Kind::Array { len: new, .. }) => {
                ([old, new], self.to.bits(to))
            }
            (Form::List { is_map, .. }, Kind::List { form, .. })
                if *is_map || *form == ListForm::Sequence =>
            {
                return Ok((Action::Elements { from: Some(from), to, each }, fit));
            }
            // A set would lose what a list has twice.
            (_, Kind::List { form: ListForm::Map { .. }, .. }) => {
                return Err(self.mismatch(from, to));
            }
            _ => {
                return Ok((
                    Action::Elements { from: Some(from), to, each },
                    fit.max(Fit::Converted),
                ));
            }
        };
        let sizes = [self.from[old].bits, self.to.bits(new)];
        match self.actions[each] {
            _ if lens[0] != lens[1] => Err(self.mismatch(from, to)),
            Action::Copy(own) if sizes == [own; 2] && self.from[from].bits == bits => {
                Ok((Action::Copy(bits), fit))
            }
            _ => Ok((Action::Elements { from: Some(from), to, each }, fit)),
        }
    }

    /// Refuses the entries of a map if two of their keys could become one.
    fn check_keys(&mut self, from: NodeId, to: ShapeId) -> Result {
        let (Some([old, ..]), Kind::Variants(new)) =
            (self.from[from].form.fields(), self.to.kind(to))
        else {
            return Ok(());
        };
        match new[0].fields.first().map(|new| self.plan(old.node, new.shape)) {
            Some(Ok((_, Fit::Lossy))) => Err(Error::incompatible(
                "its keys have lost a field, so two of them could now be one; add `migrate = ..`",
            )),
            _ => Ok(()),
        }
    }

    fn plan_variants(
        &mut self,
        (from, old): (NodeId, &[description::Variant]),
        (to, new): (ShapeId, &[Variant]),
    ) -> Found {
        let (named, saved) = (self.to.variants(to, new), old.iter().map(|it| &*it.name));
        let (mut arms, mut fit) = (alloc::vec![None; old.len()], Fit::Same);
        for (tag, found) in match_names(&named, &saved.collect::<Vec<_>>()).into_iter().enumerate()
        {
            let Some(found) = found else { continue };
            let (arm, own) = self.plan_arm(&old[found], (new, tag))?;
            (arms[found], fit) = (Some(arm), fit.max(own));
        }
        let is_copy = |arm: &Arm| {
            let stays =
                |it: &Move| it.from == it.to && matches!(self.actions[it.action], Action::Copy(_));
            arm.filled.is_empty() && arm.moves.iter().all(stays)
        };
        match &arms[..] {
            [Some(arm)]
                if new.len() == 1
                    && fit == Fit::Same
                    && is_copy(arm)
                    && self.from[from].bits == self.to.bits(to) =>
            {
                Ok((Action::Copy(self.to.bits(to)), fit))
            }
            all if all.iter().all(Option::is_none) => Err(self.mismatch(from, to)),
            all if all.iter().any(Option::is_none) => {
                Ok((Action::Variants(from, arms), fit.max(Fit::Partial)))
            }
            _ => Ok((Action::Variants(from, arms), fit)),
        }
    }

    fn plan_arm(
        &mut self,
        old: &description::Variant,
        (variants, tag): (&[Variant], usize),
    ) -> Found<Arm> {
        let (new, saved) = (&variants[tag], old.fields.iter().map(|it| &*it.name));
        let (fields, mut arm, mut fit) =
            (self.to.fields(new), self.new_arm(variants, tag)?, Fit::Same);
        let found = match_names(&fields, &saved.collect::<Vec<_>>());
        for (&(field, ref names), &found) in fields.iter().zip(&found) {
            let path = path_of(new, field);
            if let Some(saved) = found.map(|found| &old.fields[found]) {
                let renamed = (saved.name != names[0]).then_some(Named::Field);
                let planned = self.plan_renamed(saved.node, field.shape, renamed);
                let (action, own) = planned.map_err(|it| it.within(&path))?;
                arm.moves.push(Move { path, from: saved.at, to: field.at, action });
                fit = fit.max(own);
            } else if self.to.filler(field.shape).is_some() {
                arm.filled.push((field.at, field.shape, Some(path)));
                fit = fit.max(Fit::Partial);
            } else {
                return Err(lacks_field().within(&path));
            }
        }
        let dropped = old.fields.iter().enumerate().filter(|(at, _)| !found.contains(&Some(*at)));
        let is_position = |name: &str| name.parse::<usize>().is_ok();
        if dropped.clone().any(|(_, field)| is_position(&field.name))
            && fields.iter().any(|(field, names)| is_position(names[0]) && !self.to.is_named(field))
        {
            let reason = "it has lost a field, and those of a tuple have no names to tell which; give \
                          each that is left its old position, as in `name = \"1\"`, or add `migrate = ..`";
            return Err(Error::incompatible(reason).within(new.name));
        }
        arm.dropped.extend(dropped.map(|(_, field)| join(&old.name, &field.name)));
        let fit = if arm.dropped.is_empty() { fit } else { Fit::Lossy };
        Ok((arm, fit))
    }

    /// An arm that has only the tag and the skipped fields.
    fn new_arm(&self, variants: &[Variant], tag: usize) -> Result<Arm> {
        let filled = self.to.kept(&variants[tag]).map(|field| {
            let filler = self.to.filler(field.shape).map(|_| (field.at, field.shape, None));
            filler.ok_or_else(|| lacks_default().within(&path_of(&variants[tag], field)))
        });
        let tag = (tag as u32, layout::tag_bits(variants.len()));
        Ok(Arm { tag, filled: filled.collect::<Result<_>>()?, ..Arm::default() })
    }

    fn unwrap(&mut self, from: NodeId, to: ShapeId) -> Found {
        match self.from[from].form.fields() {
            Some([field]) if is_wrapped(&field.name) && self.from[from].meaning.is_empty() => {
                let (inner, fit) = self.plan(field.node, to)?;
                Ok((Action::Unwrap(field.at, inner), fit.max(Fit::Converted)))
            }
            _ => Err(self.mismatch(from, to)),
        }
    }

    fn wrap(&mut self, from: NodeId, to: ShapeId) -> Found {
        let (variants, tag) = match self.to.kind(to) {
            Kind::Variants(variants) if variants[0].name.is_empty() => (variants, 0),
            Kind::Variants(variants) if is_option(variants) => (variants, 1),
            _ => return Err(self.mismatch(from, to)),
        };
        match &self.to.fields(&variants[tag])[..] {
            [(field, names)] if is_wrapped(names[0]) && self.to.meaning(to).is_empty() => {
                let (action, fit) = self.plan(from, field.shape)?;
                let moves =
                    alloc::vec![Move { path: String::new(), from: 0, to: field.at, action }];
                Ok((
                    Action::Wrap(Arm { moves, ..self.new_arm(variants, tag)? }),
                    fit.max(Fit::Converted),
                ))
            }
            _ => Err(self.mismatch(from, to)),
        }
    }

    fn mismatch(&self, from: NodeId, to: ShapeId) -> Error {
        let of_variants =
            |names: &mut dyn Iterator<Item = &str>| match names.take(8).collect::<Vec<_>>()[..] {
                [""] => "a struct".into(),
                ref names => format!("an enum with {names:?}"),
            };
        let (old_meaning, new_meaning) = (&self.from[from].meaning, self.to.meaning(to));
        let old = match self.from[from].form {
            _ if !old_meaning.is_empty() => format!("`{old_meaning}`"),
            Form::Number(number) => format!("`{}`", numbers::name((number, self.from[from].bits))),
            Form::Variants(ref variants) => of_variants(&mut variants.iter().map(|it| &*it.name)),
            Form::Array { len, .. } => format!("an array of {len}"),
            Form::List { is_map: true, .. } => "a map or set".into(),
            Form::List { .. } | Form::Boxed(_) => "a list".into(),
            Form::Text => "a text".into(),
            Form::Cbor => "serde's, which needs the feature `serde`,".into(),
        };
        let new = match *self.to.kind(to) {
            _ if !new_meaning.is_empty() => format!("`{new_meaning}`"),
            Kind::Number(number) => format!("`{}`", numbers::name((number, self.to.bits(to)))),
            Kind::Variants(ref variants) => of_variants(&mut variants.iter().map(|it| it.name)),
            Kind::Array { len, .. } => format!("an array of {len}"),
            Kind::List { form: ListForm::Text, .. } => "a text".into(),
            Kind::List { form: ListForm::Map { .. }, .. } => "a map or set".into(),
            Kind::List { .. } => "a list".into(),
            _ => "`()`".into(),
        };
        Error::incompatible(format!("it was saved as {old} and is now {new}; add `migrate = ..`"))
    }
}

pub(super) fn is_option(variants: &[Variant]) -> bool {
    variants.iter().map(|it| it.name).eq(["None", "Some"])
}

pub(super) fn lacks_field() -> Error {
    Error::incompatible(
        "the file lacks this field; add `missing = ..`, or `alias = ..` for its old name",
    )
}

pub(super) fn lacks_variant(name: &str) -> Error {
    Error::incompatible(format!(
        "the file has the variant `{name}`; add `alias = ..` or `migrate = ..`"
    ))
}
