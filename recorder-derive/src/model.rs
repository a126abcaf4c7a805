//! The type being derived for. A struct is read as an enum with one variant.

use proc_macro2::Ident;
use syn::{Data, DeriveInput, Fields, Generics, Member, Path, Type, WherePredicate};

use crate::attr::Settings;
use crate::errors::Errors;

pub struct Model<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub settings: Settings,
    pub crate_path: Path,
    pub bounds: Option<Vec<WherePredicate>>,
    pub variants: Vec<Variant<'a>>,
}

pub struct Variant<'a> {
    /// `None` in a struct.
    pub name: Option<&'a Ident>,
    pub fields: Vec<Field<'a>>,
    pub settings: Settings,
}

pub struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub settings: Settings,
}

impl<'a> Model<'a> {
    pub fn read(input: &'a DeriveInput, errors: &mut Errors) -> Self {
        let settings = Settings::of_type(&input.attrs, errors);
        for lifetime in input.generics.lifetimes() {
            let fix = "own the data, or borrow it for `'static`";
            errors.at(lifetime, format!("a history outlives any borrow; {fix}"));
        }
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::read(None, &data.fields, errors)],
            Data::Enum(data) => {
                if data.variants.is_empty() {
                    errors.at(&input.ident, "this enum has no value to record; add a variant");
                }
                let read = |variant: &'a syn::Variant| Variant {
                    settings: Settings::of_variant(&variant.attrs, errors),
                    ..Variant::read(Some(&variant.ident), &variant.fields, errors)
                };
                data.variants.iter().map(read).collect()
            }
            Data::Union(data) => {
                let fix = "use an enum, or implement `Recordable` by hand";
                errors.at(
                    data.union_token,
                    format!("a union does not say which field it holds; {fix}"),
                );
                Vec::new()
            }
        };
        Self {
            name: &input.ident,
            generics: &input.generics,
            crate_path: settings.crate_path(errors),
            bounds: settings.bounds(errors),
            settings,
            variants,
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }
}

impl<'a> Variant<'a> {
    fn read(name: Option<&'a Ident>, fields: &'a Fields, errors: &mut Errors) -> Self {
        let read = |(member, field): (Member, &'a syn::Field)| Field {
            member,
            ty: &field.ty,
            settings: Settings::of_field(&field.attrs, errors),
        };
        let fields = fields.members().zip(fields).map(read).collect();
        Self { name, fields, settings: Settings::default() }
    }
}
