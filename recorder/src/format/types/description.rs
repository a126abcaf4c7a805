//! A type as a file describes it.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Index;

use crate::format::error::{Error, Result, ensure};
use crate::format::limits;
use crate::format::wire::{Wire, put_name, put_number};
use crate::shape::Number;
use crate::shape::layout::{self, WORD};

/// The position of a node in its description. The whole type is the first.
pub(crate) type NodeId = usize;

/// Invariant: each part lies within its whole, beside the others, and a part of up to 32 bits within
/// one word. No node holds itself but through a reference.
#[derive(PartialEq)]
pub(crate) struct Description {
    nodes: Vec<Node>,
    /// By node, whether it has a reference in its own bits.
    has_references: Vec<bool>,
}

#[derive(PartialEq)]
pub(crate) struct Node {
    pub bits: usize,
    /// Empty for most. See [`Schema::meaning`](crate::schema::Schema::meaning).
    pub meaning: String,
    pub form: Form,
}

#[derive(PartialEq)]
pub(crate) enum Form {
    Number(Number),
    /// A struct is one variant without a name.
    Variants(Vec<Variant>),
    Array {
        element: NodeId,
        len: usize,
    },
    /// The others are references.
    List {
        element: NodeId,
        is_map: bool,
    },
    Boxed(NodeId),
    Text,
    Cbor,
}

#[derive(PartialEq)]
pub(crate) struct Variant {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(PartialEq)]
pub(crate) struct Field {
    pub name: String,
    pub at: usize,
    pub node: NodeId,
}

const NUMBERS: [Number; 5] =
    [Number::Bool, Number::Char, Number::Unsigned, Number::Signed, Number::Float];
const VARIANTS: u8 = 5;
const ARRAY: u8 = 6;
const LIST: u8 = 7;
const MAP: u8 = 8;
const BOXED: u8 = 9;
const TEXT: u8 = 10;
const CBOR: u8 = 11;

/// The bits that an element takes in a tail. It takes some even if it has none, so that the length of
/// a tail bounds the work of loading it.
pub(crate) const fn stride(bits: usize) -> usize {
    if bits == 0 { 8 } else { layout::list_bits(bits) }
}

impl Form {
    /// The fields of a struct or tuple.
    pub fn fields(&self) -> Option<&[Field]> {
        match self {
            Self::Variants(variants) if variants[0].name.is_empty() => Some(&variants[0].fields),
            _ => None,
        }
    }
}

impl Description {
    pub(super) fn new(nodes: Vec<Node>) -> Result<Self> {
        ensure(limits::NODES.check(nodes.len())? > 0, "a type has no part")?;
        let mut known = alloc::vec![None; nodes.len()];
        (0..nodes.len()).try_for_each(|node| check(&nodes, node, &mut known, 0).map(drop))?;
        Ok(Self { nodes, has_references: known.iter().map(|it| *it == Some(true)).collect() })
    }

    /// The words of a row.
    pub fn width(&self) -> usize {
        layout::words(self[0].bits)
    }

    pub fn has_tails(&self) -> bool {
        self.has_references(0)
    }

    #[cfg(feature = "inspect")]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub(super) fn has_references(&self, node: NodeId) -> bool {
        self.has_references[node]
    }

    pub fn write(&self, bytes: &mut Vec<u8>) -> Result {
        put_number(bytes, self.nodes.len());
        for Node { bits, meaning, form } in &self.nodes {
            let (code, numbers): (_, &[usize]) = match *form {
                Form::Number(number) => {
                    (NUMBERS.iter().take_while(|&&it| it != number).count() as u8, &[])
                }
                Form::Variants(ref variants) => (VARIANTS, &[variants.len()]),
                Form::Array { element, len } => (ARRAY, &[element, len]),
                Form::List { element, is_map } => (if is_map { MAP } else { LIST }, &[element]),
                Form::Boxed(element) => (BOXED, &[element]),
                Form::Text => (TEXT, &[]),
                Form::Cbor => (CBOR, &[]),
            };
            put_number(bytes, *bits);
            put_name(bytes, meaning)?;
            bytes.push(code);
            numbers.iter().for_each(|&number| put_number(bytes, number));
            let Form::Variants(variants) = form else { continue };
            for Variant { name, fields } in variants {
                put_name(bytes, name)?;
                put_number(bytes, fields.len());
                for Field { name, at, node } in fields {
                    put_name(bytes, name)?;
                    put_number(bytes, *at);
                    put_number(bytes, *node);
                }
            }
        }
        Ok(())
    }

    pub fn read(wire: &mut Wire<'_>) -> Result<Self> {
        let field = |wire: &mut Wire<'_>| {
            let (name, at) = (wire.name()?.into(), wire.up_to(limits::BITS)?);
            Ok(Field { name, at, node: wire.up_to(limits::NODES)? })
        };
        let variant = |wire: &mut Wire<'_>| {
            Ok(Variant { name: wire.name()?.into(), fields: wire.list(field)? })
        };
        let nodes = (0..wire.up_to(limits::NODES)?).map(|_| {
            let (bits, meaning) = (wire.up_to(limits::BITS)?, wire.name()?.into());
            let form = match wire.byte()? {
                code @ ..VARIANTS => Form::Number(NUMBERS[usize::from(code)]),
                VARIANTS => Form::Variants(wire.list(variant)?),
                ARRAY => Form::Array {
                    element: wire.up_to(limits::NODES)?,
                    len: wire.up_to(limits::BITS)?,
                },
                code @ (LIST | MAP) => {
                    Form::List { element: wire.up_to(limits::NODES)?, is_map: code == MAP }
                }
                BOXED => Form::Boxed(wire.up_to(limits::NODES)?),
                TEXT => Form::Text,
                CBOR => Form::Cbor,
                _ => return Err(Error::Corrupt("a type has a part of an unknown kind")),
            };
            Ok(Node { bits, meaning, form })
        });
        Self::new(nodes.collect::<Result<_>>()?)
    }
}

/// Checks the invariant for a node, and tells whether it has references. One that holds itself turns
/// out to be too deep.
fn check(nodes: &[Node], id: NodeId, known: &mut [Option<bool>], depth: usize) -> Result<bool> {
    const MISPLACED: &str = "the parts of a type do not fit together";
    limits::DEPTH.check(depth)?;
    let &Node { bits, ref form, .. } = nodes.get(id).ok_or(Error::Corrupt(MISPLACED))?;
    if let Some(has_references) = known[id] {
        return Ok(has_references);
    }
    let is_reference = |element: NodeId| ensure(bits >= WORD && element < nodes.len(), MISPLACED);
    ensure(limits::BITS.check(bits)? <= WORD || bits.is_multiple_of(WORD), MISPLACED)?;
    let has_references = match *form {
        Form::Number(number) => {
            let sizes: &[usize] = match number {
                Number::Bool => &[1],
                Number::Char => &[32],
                Number::Unsigned | Number::Signed => &[8, 16, 32, 64],
                Number::Float => &[32, 64],
            };
            ensure(sizes.contains(&bits), MISPLACED).map(|()| false)?
        }
        Form::Variants(ref variants) => {
            ensure(!variants.is_empty(), MISPLACED)?;
            let mut has_references = false;
            for Variant { name, fields } in variants {
                let mut end = layout::tag_bits(variants.len());
                for &Field { at, node, .. } in fields {
                    has_references |= check(nodes, node, known, depth + 1)?;
                    let own = nodes[node].bits;
                    ensure(at >= end && at % WORD + own <= own.max(WORD), MISPLACED)?;
                    end = at + own;
                }
                ensure(end <= bits && (variants.len() == 1 || !name.is_empty()), MISPLACED)?;
            }
            has_references
        }
        Form::Array { element, len } => {
            let has_references = check(nodes, element, known, depth + 1)?;
            let own = nodes[element].bits;
            ensure(
                own.saturating_mul(len) <= bits && layout::elements(own, len) <= bits,
                MISPLACED,
            )?;
            has_references && len > 0
        }
        Form::List { element, .. } | Form::Boxed(element) => {
            is_reference(element).map(|()| true)?
        }
        Form::Text | Form::Cbor => is_reference(0).map(|()| true)?,
    };
    known[id] = Some(has_references);
    Ok(has_references)
}

impl Index<NodeId> for Description {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}
