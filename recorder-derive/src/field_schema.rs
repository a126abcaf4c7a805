//! The expression for the schema of one field.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, PathArguments, Type, TypePath};

use crate::attr::{Setting, Settings};
use crate::bounds;
use crate::model::{Field, Model};

const LONGEST_TUPLE: usize = 12;

pub fn of_field(model: &Model<'_>, Field { ty, settings, .. }: &Field<'_>) -> TokenStream {
    let probe = probe(model, ty);
    let base = if let Some(make) = settings.value("default") {
        quote_spanned!(make.span()=> #probe.skip(|| #make))
    } else if settings.get("default").is_some() {
        quote_spanned!(ty.span()=> #probe.skip(<#ty as ::core::default::Default>::default))
    } else if settings.get("skip").is_some() {
        quote_spanned!(ty.span()=> #probe.skip_and_keep())
    } else if settings.get("always").is_some() {
        quote_spanned!(ty.span()=> #probe.always())
    } else if let Some(same) = settings.value("compare") {
        quote_spanned!(ty.span()=> #probe.compared(#same))
    } else if let Some(schema) = settings.value("with") {
        quote_spanned!(schema.span()=> #probe.with(#schema))
    } else {
        of_type(model, ty)
    };
    adjusted(model, quote!(#ty), base, settings)
}

/// Applies the settings that are methods of `Schema`.
pub fn adjusted(
    model: &Model<'_>,
    ty: TokenStream,
    mut schema: TokenStream,
    settings: &Settings,
) -> TokenStream {
    let krate = &model.crate_path;
    let methods = ["size", "handles", "tolerance", "blend", "resume_only", "on_pause", "on_resume"];
    for Setting { name, value } in methods.into_iter().filter_map(|name| settings.get(name)) {
        let keyword = match value {
            Some(Expr::Path(path)) if name == "blend" => path.path.get_ident(),
            _ => None,
        };
        let span = name.span();
        let (method, argument) = match keyword.map(|word| (word, word.to_string())) {
            Some((step, word)) if word == "step" => (step, None),
            Some((function, word)) if ["angle", "degrees", "quaternion"].contains(&&*word) => {
                (name, Some(quote_spanned!(function.span()=> #krate::schema::blend::#function)))
            }
            _ => (name, value.as_ref().map(|value| quote!(#value))),
        };
        schema = quote_spanned!(span=> #krate::schema::Schema::<#ty>::#method(#schema, #argument));
    }
    schema
}

fn probe(model: &Model<'_>, ty: &Type) -> TokenStream {
    let krate = &model.crate_path;
    quote_spanned!(ty.span()=> #krate::__private::Probe::<#ty>::new())
}

/// Takes containers apart, so that a known type stays known beside an opaque one.
fn of_type(model: &Model<'_>, ty: &Type) -> TokenStream {
    let (krate, probe) = (&model.crate_path, probe(model, ty));
    let of = |ty| of_type(model, ty);
    let elements = match ty {
        Type::Group(group) => return of(&group.elem),
        Type::Paren(parenthesized) => return of(&parenthesized.elem),
        Type::Array(array) => vec![of(&array.elem)],
        Type::Tuple(tuple) if (1..=LONGEST_TUPLE).contains(&tuple.elems.len()) => {
            let elements = tuple.elems.iter().map(of);
            vec![quote!((#(#elements,)*))]
        }
        Type::Path(path) if bounds::is_parameter(model.generics, path) => {
            let leaf = quote_spanned!(ty.span()=> #probe.leaf());
            let is_known = bounds::is_declared_recordable(model, path);
            return if is_known { leaf } else { quote!(#krate::__private::generic::<#ty>(#leaf)) };
        }
        Type::Path(path) => element_types(path).into_iter().map(of).collect(),
        _ => Vec::new(),
    };
    match &elements[..] {
        [element] => quote_spanned!(ty.span()=> #probe.one(#element)),
        [key, value] => quote_spanned!(ty.span()=> #probe.two(#key, #value)),
        _ => quote_spanned!(ty.span()=> #probe.leaf()),
    }
}

/// The element types of what looks like a container of std.
fn element_types(path: &TypePath) -> Vec<&Type> {
    let Some(last) = path.path.segments.last() else { return Vec::new() };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return Vec::new() };
    let count = match &*last.ident.to_string() {
        "Option" | "Vec" | "VecDeque" | "LinkedList" | "Box" | "BTreeSet" | "HashSet" => 1,
        "Result" | "BTreeMap" | "HashMap" => 2,
        _ => 0,
    };
    let types = arguments.args.iter().take(count).map(|argument| match argument {
        GenericArgument::Type(Type::Slice(slice)) => Some(&*slice.elem),
        GenericArgument::Type(ty) if !is_unsized(ty) => Some(ty),
        _ => None,
    });
    types.collect::<Option<Vec<_>>>().filter(|types| types.len() == count).unwrap_or_default()
}

fn is_unsized(ty: &Type) -> bool {
    match ty {
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            ["str", "Path", "OsStr", "CStr"].iter().any(|name| last.ident == name)
        }),
        other => matches!(other, Type::TraitObject(_)),
    }
}
