//! Following a plan, for one value.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use hashbrown::HashMap;

use super::description::{Form, NodeId, stride};
use super::file_type::Way;
use super::numbers::Value;
use super::plan::{Action, ActionId, Arm, Plan};
use super::planner::lacks_variant;
use super::target::{Place, Target, Writes};
use super::unpacked::{Unpacked, variant_of};
use crate::format::error::{Error, Result};
use crate::format::limits;
use crate::index::ShapeId;
use crate::schema::{Proxy, Reader, SaveRule, Scratch, Writer};
use crate::shape::Kind;
use crate::shape::layout::{self, WORD};

pub(crate) struct Importer {
    /// For the functions that load opaque values.
    pub context: Box<dyn Any>,
    unpacked: Unpacked,
    scratch: Scratch,
    shared: Shared,
}

/// The latest values behind an `Arc`, so that equal ones share their memory again.
#[derive(Default)]
struct Shared {
    /// By the address of the action that loads it, and what the file has of it: its word in `values`.
    known: HashMap<usize, HashMap<Vec<u8>, u32>>,
    values: Scratch,
    bytes: usize,
}

/// Beyond this, [`Shared`] starts anew.
const MOST_SHARED_BYTES: usize = 1 << 18;

struct Import<'a> {
    plan: &'a Plan,
    /// The row and the tail.
    saved: (&'a [u32], &'a [u8]),
    /// Only if the type has tails.
    unpacked: &'a Unpacked,
    words: &'a [u32],
    target: Target<'a>,
    shared: &'a mut Shared,
}

impl Default for Importer {
    fn default() -> Self {
        let (unpacked, scratch, shared) = Default::default();
        Self { context: Box::new(()), unpacked, scratch, shared }
    }
}

impl Importer {
    /// Turns a row and its tail into a row of the plan's type.
    pub fn import(&mut self, plan: &Plan, saved: (&[u32], &[u8])) -> Result<(&[u32], Reader<'_>)> {
        let Self { unpacked, shared, .. } = self;
        if plan.from.has_tails() {
            unpacked.start(&plan.from, saved.0, saved.1)?;
        }
        let words = if plan.from.has_tails() { unpacked.words() } else { saved.0 };
        let (row, writer) = self.scratch.start(plan.to.width());
        let fuel = words.len().saturating_mul(limits::ELEMENTS.most).saturating_add(1 << 16);
        let target = Target { shapes: &plan.to.shapes, writer, context: &*self.context, fuel };
        let done = Import { plan, saved, unpacked, words, target, shared }.run(0, 0, (row, 0), 0);
        done.map_err(|error| error.of_type(plan.to.name()))?;
        Ok((&self.scratch.words, Reader::new(&self.scratch.heap, &mut self.scratch.cache)))
    }

    /// Called before the plans that it has followed are dropped.
    pub fn forget_plans(&mut self) {
        self.shared = Shared::default();
    }
}

impl<'a> Writes<'a> for Import<'a> {
    fn target(&mut self) -> &mut Target<'a> {
        &mut self.target
    }
}

impl<'a> Import<'a> {
    fn run(
        &mut self,
        action: ActionId,
        from: usize,
        (words, at): Place<'_>,
        depth: usize,
    ) -> Result {
        // A part can take two actions, as when it goes from one box to another.
        limits::DEPTH.check(depth / 2)?;
        let (plan, depth) = (self.plan, depth + 1);
        match plan.actions[action] {
            Action::Copy(bits) => layout::copy((self.words, from), (words, at), bits),
            Action::Number(old, new) => {
                Value::read(old, (self.words, from))?.write(new, (words, at))?
            }
            Action::Variants(node, ref arms) => {
                let Form::Variants(variants) = &plan.from[node].form else { return Ok(()) };
                let (tag, variant) = variant_of(variants, (self.words, from))?;
                let arm = arms[tag].as_ref().ok_or_else(|| lacks_variant(&variant.name))?;
                self.run_arm(arm, from, (words, at), depth)?;
            }
            Action::Wrap(ref arm) => self.run_arm(arm, from, (words, at), depth)?,
            Action::Elements { from: node, to, each } => {
                self.run_elements((node, to, each), from, (words, at), depth)?;
            }
            Action::Text => {
                let text = str::from_utf8(self.unpacked.bytes(from, self.saved));
                self.write_text(
                    text.map_err(|_| Error::Corrupt("a text is not UTF-8"))?,
                    (words, at),
                )?;
            }
            Action::Unbox(inner) => self.unbox(inner, from, (words, at), depth)?,
            Action::Unwrap(offset, inner) => self.run(inner, from + offset, (words, at), depth)?,
            Action::Convert { to, migration, first } => {
                let conversion = match migration.and_then(|it| plan.to.shapes.rules(to).nth(it)) {
                    Some(SaveRule::Migration(_, conversion)) => Some(conversion),
                    _ => self.proxy(to).map(|proxy| &proxy.import),
                };
                let conversion = conversion.ok_or_else(no_way)?;
                self.convert(conversion, (words, at), |this, to| this.run(first, from, to, depth))?;
            }
            #[cfg(feature = "serde")]
            Action::Cbor(node, to) => {
                let (description, unpacked, saved) = (&*plan.from, self.unpacked, self.saved);
                let fuel = self.target.fuel;
                let mut source = super::to_cbor::Source {
                    description,
                    words: self.words,
                    unpacked,
                    saved,
                    fuel,
                };
                let cbor = source.bytes(node, from)?;
                self.target.fuel = source.fuel;
                super::from_cbor::write_bytes(&mut self.target, &cbor, to, (words, at))?;
            }
            Action::Fail => return Err(no_way()),
        }
        Ok(())
    }

    fn run_arm(&mut self, arm: &Arm, from: usize, (words, at): Place<'_>, depth: usize) -> Result {
        layout::copy((&[arm.tag.0], 0), (words, at), arm.tag.1);
        for &(offset, shape, _) in &arm.filled {
            self.fill(shape, (words, at + offset));
        }
        arm.moves.iter().try_for_each(|it| {
            let done = self.run(it.action, from + it.from, (words, at + it.to), depth);
            done.map_err(|error| error.within(&it.path))
        })
    }

    fn run_elements(
        &mut self,
        (node, to, each): (Option<NodeId>, ShapeId, ActionId),
        from: usize,
        place: Place<'_>,
        depth: usize,
    ) -> Result {
        let (plan, shapes) = (self.plan, self.target.shapes);
        let (len, start, bits, is_list) = match node.map(|node| &plan.from[node].form) {
            Some(&Form::Array { element, len }) => (len, from, plan.from[element].bits, false),
            Some(&Form::List { element, .. }) => {
                let (contents, start) = self.unpacked.contents(from);
                (contents.len, start, plan.from[element].bits, true)
            }
            _ => (1, from, 0, false),
        };
        if let (Action::Copy(own @ 1..), &Kind::List { element, .. }) =
            (&plan.actions[each], shapes.kind(to))
            && is_list
            && [bits, shapes.bits(element)] == [*own; 2]
        {
            let saved = &self.words[start / WORD..][..layout::words(len * stride(bits))];
            return self.write_list((len, bits), place, |_, words| {
                words[..saved.len()].copy_from_slice(saved);
                Ok(())
            });
        }
        self.write_elements((to, len), place, |this, index, place| {
            let offset = if is_list { index * stride(bits) } else { layout::element(bits, index) };
            this.run(each, start + offset, place, depth)
        })
    }

    fn proxy(&self, shape: ShapeId) -> Option<&'a Proxy> {
        let shapes = self.target.shapes;
        let Kind::Opaque(opaque) = shapes.kind(shape) else { return None };
        if let Ok(Way::Proxy(proxy)) = shapes.way(shape, opaque) { Some(proxy) } else { None }
    }

    fn unbox(
        &mut self,
        inner: ActionId,
        from: usize,
        (words, at): Place<'_>,
        depth: usize,
    ) -> Result {
        let (action, start) = (&self.plan.actions[inner], self.unpacked.contents(from).1);
        let proxy = if let Action::Convert { to, .. } = *action { self.proxy(to) } else { None };
        let Some(&Proxy { id, share: Some(share), .. }) = proxy else {
            return self.run(inner, start, (words, at), depth);
        };
        let (address, saved) =
            (core::ptr::from_ref(action).addr(), self.unpacked.spelling(from, self.saved));
        let Shared { known, values, .. } = &*self.shared;
        let word = known.get(&address).and_then(|known| known.get(saved));
        if let Some(value) = word.and_then(|&word| values.heap.any_value(id, word)) {
            share(value, (words, at), &mut self.target.writer);
            return Ok(());
        }
        self.run(inner, start, (words, at), depth)?;
        if self.shared.bytes > MOST_SHARED_BYTES {
            *self.shared = Shared::default();
        }
        if let Some(value) = self.target.writer.heap.any_value(id, words[at / WORD]) {
            let (Shared { known, values, bytes }, mut word) = (&mut *self.shared, [0]);
            share(
                value,
                (&mut word, 0),
                &mut Writer::new(&mut values.heap, &mut values.cache, true),
            );
            known.entry(address).or_default().insert(saved.into(), word[0]);
            // A large value is the one most worth sharing, and must not push out the others.
            *bytes += 64 + saved.len().min(MOST_SHARED_BYTES / 16);
        }
        Ok(())
    }
}

fn no_way() -> Error {
    Error::incompatible("it holds itself in another way than it did; add `migrate = ..`")
}
