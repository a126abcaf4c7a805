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

/// Implements `Recordable` for an enum with these variants, likewise. Each field is a name, or else its
/// position, and a variable.
#[cfg(feature = "bevy-sprite-020")]
macro_rules! record_variants {
    ($($T:ident { $($Variant:ident { $($field:tt $name:ident: $F:ty),* }),* $(,)? })*) => {$(
        const _: () = {
            use crate::schema::{Schema, via};

            #[derive(crate::Recordable)]
            enum Variants {
                $($Variant { $($name: $F),* },)*
            }

            impl crate::Recordable for $T {
                #[inline]
                fn schema() -> impl Schema<Self> {
                    via(
                        |it: &Self| match Clone::clone(it) {
                            $(Self::$Variant { $($field: $name),* } => Variants::$Variant { $($name),* },)*
                        },
                        |it| match it {
                            $(Variants::$Variant { $($name),* } => Self::$Variant { $($field: $name),* },)*
                        },
                    )
                    .step()
                }
            }
        };
    )*};
}

pub(super) use record_fields;
#[cfg(feature = "bevy-sprite-020")]
pub(super) use record_variants;
