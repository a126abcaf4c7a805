//! Recording a struct of another crate field by field.

/// Implements `Recordable` for a struct with these public fields, through one of its own that has
/// the same. Each may have `#[record]` attributes.
macro_rules! record_fields {
    ($($T:ident { $($(#[$attribute:meta])* $field:ident: $F:ty),* $(,)? })*) => {$(
        const _: () = {
            use crate::schema::{Schema, via};

            #[derive(crate::Recordable)]
            struct Fields {
                $($(#[$attribute])* $field: $F,)*
            }

            impl crate::Recordable for $T {
                #[inline]
                fn schema() -> impl Schema<Self> {
                    via(
                        |it: &Self| Fields { $($field: Clone::clone(&it.$field),)* },
                        |Fields { $($field,)* }| Self { $($field,)* },
                    )
                }
            }
        };
    )*};
}

pub(super) use record_fields;
