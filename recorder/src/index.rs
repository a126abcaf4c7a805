//! Types for the kinds of index, so that one cannot be used as another.

/// Any of them, for a container that serves several.
pub(crate) trait Index: Copy {
    fn from_usize(index: usize) -> Self;
    fn to_usize(self) -> usize;
}

macro_rules! indices {
    ($($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub(crate) u32);

        impl $name {
            #[inline]
            pub(crate) const fn new(index: usize) -> Self {
                debug_assert!(index < u32::MAX as usize);
                Self(index as u32)
            }

            #[inline]
            pub(crate) const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index for $name {
            #[inline]
            fn from_usize(index: usize) -> Self {
                Self::new(index)
            }

            #[inline]
            fn to_usize(self) -> usize {
                self.index()
            }
        }
    )*};
}

indices! {
    /// An entity of a history, whatever handle it has. It is used again for another once no frame
    /// can reach this one.
    EntityId
    /// Where a history keeps what it knows of an entity while that lives. It then passes to another.
    Slot
    /// One value of a track. The log names it by this, so it stays the same for life.
    Row
    /// Where a row is in the memory of its track. It moves, to follow the order of the world.
    Place
    /// One of the [`Shapes`](crate::shape::Shapes) of a type.
    ShapeId
}
