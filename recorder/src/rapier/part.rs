//! One handle type for bodies, colliders and joints, so that each has a life of its own.

use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::fmt;

use super::engine::{ColliderHandle, ImpulseJointHandle, RigidBodyHandle};
use crate::schema::{Schema, via};
use crate::world::SavedHandles;
use crate::{Handles, Recordable};

/// From the highest bits down: the kind, the index and the generation. So parts sort with each
/// after those that it is attached to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Part(u64);

pub enum Handle {
    Body(RigidBodyHandle),
    Collider(ColliderHandle),
    Joint(ImpulseJointHandle),
}

const INDEX_MASK: u32 = u32::MAX >> 2;

impl Part {
    pub const KINDS: usize = 3;
    pub const SAVED: SavedHandles<Self> = SavedHandles::new(
        |part| part.0,
        |bits| Some(Self(bits)).filter(|part| part.kind() < Self::KINDS),
        || RigidBodyHandle::invalid().into(),
    );

    pub const fn kind(self) -> usize {
        (self.0 >> 62) as usize
    }

    pub const fn index(self) -> u32 {
        (self.0 >> 32) as u32 & INDEX_MASK
    }

    /// Like `==`, but with no early exit, and so in vectors. From frame to frame they are mostly the same.
    pub fn are_same(a: &[Self], b: &[Self]) -> bool {
        a.len() == b.len() && a.iter().zip(b).fold(0, |bits, (a, b)| bits | (a.0 ^ b.0)) == 0
    }

    pub fn handle(self) -> Handle {
        match self.kind() {
            0 => Handle::Body(self.typed()),
            1 => Handle::Collider(self.typed()),
            _ => Handle::Joint(self.typed()),
        }
    }

    /// The handle of a part whose kind is known.
    pub fn typed<H: Typed>(self) -> H {
        let is_invalid = self.index() == INDEX_MASK;
        H::from_raw(if is_invalid { u32::MAX } else { self.index() }, self.0 as u32)
    }
}

/// One of rapier's handle types.
pub trait Typed: Copy + Into<Part> + 'static {
    fn from_raw(index: u32, generation: u32) -> Self;
}

macro_rules! handle_types {
    ($($H:ident $kind:literal $meaning:literal),*) => {
        $(
            impl From<$H> for Part {
                fn from(handle: $H) -> Self {
                    let (index, generation) = handle.into_raw_parts();
                    Self($kind << 62 | u64::from(index & INDEX_MASK) << 32 | u64::from(generation))
                }
            }

            impl Recordable for $H {
                #[inline]
                fn schema() -> impl Schema<Self> {
                    let bits = via(|it: &Self| Part::from(*it).0, |bits| Part(bits).typed());
                    bits.meaning($meaning).handles(|handle, handles| handles.visit(handle))
                }
            }

            impl Typed for $H {
                fn from_raw(index: u32, generation: u32) -> Self {
                    Self::from_raw_parts(index, generation)
                }
            }
        )*

        pub fn holds_handles(id: TypeId) -> bool {
            $([TypeId::of::<$H>(), TypeId::of::<Option<$H>>(), TypeId::of::<Vec<$H>>()]
                .contains(&id))||*
        }

        /// Updates rapier's handles in `value`, from `parts`, which knows them as [`Part`]s.
        pub fn map_handles(value: &mut dyn Any, parts: Handles<'_>) {
            $(map::<$H>(value, parts);)*
        }
    };
}

handle_types!(
    RigidBodyHandle 0 "rapier body handle",
    ColliderHandle 1 "rapier collider handle",
    ImpulseJointHandle 2 "rapier joint handle"
);

fn map<H: Typed>(value: &mut dyn Any, parts: Handles<'_>) {
    let handles: &mut [H] = if value.is::<H>() {
        value.downcast_mut().map(core::slice::from_mut).unwrap_or_default()
    } else if value.is::<Option<H>>() {
        value.downcast_mut().map(Option::as_mut_slice).unwrap_or_default()
    } else {
        value.downcast_mut::<Vec<H>>().map(Vec::as_mut_slice).unwrap_or_default()
    };
    for handle in handles {
        let mut part: Part = (*handle).into();
        parts.visit(&mut part);
        *handle = part.typed();
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.handle() {
            Handle::Body(handle) => handle.fmt(f),
            Handle::Collider(handle) => handle.fmt(f),
            Handle::Joint(handle) => handle.fmt(f),
        }
    }
}
