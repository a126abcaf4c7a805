//! The expression for the codec of one field.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, GenericArgument, PathArguments, Type, TypePath};

use crate::attr::{Setting, Settings};
use crate::bounds;
use crate::model::{Field, Model};

const LONGEST_TUPLE: usize = 12;

/// `number` is the field's position among those of all variants.
pub fn of_field(model: &Model<'_>, field: &Field<'_>, number: usize) -> TokenStream {
    let Field { ty, settings, .. } = field;
    let (probe, span) = (probe(model, ty), place_of(ty));
    let base = if let Some(make) = settings.value("default") {
        quote_spanned!(place_of(make)=> #probe.made(|| #make))
    } else if settings.get("default").is_some() {
        quote_spanned!(span=> #probe.made(|| <#ty as ::core::default::Default>::default()))
    } else if settings.get("skip").is_some() {
        quote_spanned!(span=> #probe.kept(#number, #probe.equality()))
    } else if settings.get("always").is_some() {
        quote_spanned!(span=> #probe.saved(#probe.always(#probe.equality())))
    } else if let Some(same) = settings.value("compare") {
        let same = forwarded(&probe, "compare", same, 2);
        quote_spanned!(span=> #probe.saved(#probe.compared(#same)))
    } else if let Some(schema) = settings.value("with") {
        quote_spanned!(place_of(schema)=> #probe.with(#schema).schema())
    } else {
        of_type(model, ty, false)
    };
    for_files(model, ty, adjusted(model, ty, base, settings), (settings, quote!(Field)))
}

/// Applies the settings for files. `what` is the variant of `Named` that their names are for.
pub fn for_files(
    model: &Model<'_>,
    ty: &Type,
    schema: TokenStream,
    (settings, what): (&Settings, TokenStream),
) -> TokenStream {
    let (krate, probe) = (&model.crate_path, probe(model, ty));
    let private = quote!(#krate::__private);
    settings.iter().fold(schema, |schema, Setting { name, value }| {
        match (&*name.to_string(), value) {
            ("name", _) => quote!(#private::named::<#ty>(#schema, #private::Named::#what, #value)),
            ("alias", _) => {
                quote!(#private::aliased::<#ty>(#schema, #private::Named::#what, #value))
            }
            ("missing", Some(value)) => quote!(#private::missing::<#ty, _>(|| #schema, || #value)),
            ("missing", None) => {
                let default =
                    quote_spanned!(place_of(ty)=> <#ty as ::core::default::Default>::default());
                quote!(#private::missing::<#ty, _>(|| #schema, || #default))
            }
            ("migrate", Some(function)) => {
                quote_spanned!(place_of(function)=> #probe.migrated(|| #schema, #private::Named::#what, #function))
            }
            _ => schema,
        }
    })
}

/// Applies the settings that are methods of `Schema`.
pub fn adjusted(
    model: &Model<'_>,
    ty: &Type,
    mut schema: TokenStream,
    settings: &Settings,
) -> TokenStream {
    let (krate, probe) = (&model.crate_path, probe(model, ty));
    let methods = [
        "keep_order",
        "size",
        "handles",
        "tolerance",
        "blend",
        "resume_only",
        "on_pause",
        "on_resume",
    ];
    for Setting { name, value } in methods.into_iter().filter_map(|name| settings.get(name)) {
        let call = |method: &Ident, argument: Option<TokenStream>| quote!(#krate::schema::Schema::<#ty>::#method(#schema, #argument));
        let with =
            |kind, function, arity| call(name, Some(forwarded(&probe, kind, function, arity)));
        schema = match (&*name.to_string(), value) {
            ("keep_order", _) => {
                let kept = call(name, None);
                quote!(#probe.saved(#kept))
            }
            (_, None) => call(name, None),
            ("tolerance", Some(limit)) => {
                quote_spanned!(place_of(ty)=> #probe.tolerance(#schema, #probe.limit(#limit)))
            }
            ("blend", Some(function)) => match keyword(function) {
                Some(step) if step == "step" => call(step, None),
                Some(way) => {
                    let way = format_ident!("{way}", span = place_of(way));
                    quote_spanned!(place_of(ty)=> #probe.#way(#schema))
                }
                None => with("blend", function, 3),
            },
            ("size", Some(function)) => with("size", function, 1),
            ("handles", Some(function)) => with("handles", function, 2),
            (_, Some(function)) => with("hook", function, 1),
        };
    }
    schema
}

/// The name of a built-in way to blend.
fn keyword(value: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = value else { return None };
    let is_built_in =
        |word: &&Ident| ["step", "angle", "degrees", "quaternion"].iter().any(|it| *word == it);
    path.path.get_ident().filter(is_built_in)
}

/// A closure that calls the game's function through the probe's method for its `kind`.
fn forwarded(probe: &TokenStream, kind: &str, function: &Expr, arity: usize) -> TokenStream {
    let span = Span::mixed_site().located_at(function.span());
    let method = format_ident!("call_{kind}", span = span);
    let arguments: Vec<_> = (0..arity).map(|i| format_ident!("argument{i}", span = span)).collect();
    quote!(|#(#arguments),*| #probe.#method(#function, #(#arguments),*))
}

/// The span for code that belongs to `tokens`, so that its errors are reported there.
fn place_of(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

fn probe(model: &Model<'_>, ty: &Type) -> TokenStream {
    // An error is reported where its expression starts, which is to be at the field.
    let krate = model.crate_path.to_token_stream().into_iter().map(|mut token| {
        token.set_span(token.span().located_at(place_of(ty)));
        token
    });
    quote_spanned!(place_of(ty)=> #(#krate)*::__private::probe::<#ty>())
}

/// Takes containers apart, so that a known type stays known beside an opaque one. A type can recur
/// only where it `is_on_heap`.
fn of_type(model: &Model<'_>, ty: &Type, is_on_heap: bool) -> TokenStream {
    let (krate, probe, span) = (&model.crate_path, probe(model, ty), place_of(ty));
    let of = |ty| of_type(model, ty, is_on_heap);
    let whole = match is_on_heap {
        true => quote_spanned!(span=> #probe.element()),
        false => quote_spanned!(span=> #probe.leaf()),
    };
    let parts = match ty {
        Type::Group(group) => return of(&group.elem),
        Type::Paren(parenthesized) => return of(&parenthesized.elem),
        Type::Array(array) => vec![of(&array.elem)],
        Type::Tuple(tuple) if (1..=LONGEST_TUPLE).contains(&tuple.elems.len()) => {
            let elements = tuple.elems.iter().map(of);
            vec![quote!((#(#elements,)*))]
        }
        Type::Path(path) if bounds::is_parameter(model.generics, path) => {
            let is_known = bounds::is_declared_recordable(model, path);
            return if is_known {
                whole
            } else {
                quote!(#krate::__private::generic::<#ty>(#whole))
            };
        }
        Type::Path(path) => {
            let name = path.path.segments.last().map(|last| &last.ident);
            if name.is_some_and(|name| name == "Arc") {
                return quote_spanned!(span=> #probe.shared(#probe.equality(), #probe.printer()));
            }
            let is_inline =
                name.is_some_and(|name| name == "Option" || name == "Result" || name == "Reverse");
            let of = |ty| of_type(model, ty, is_on_heap || !is_inline);
            element_types(path).into_iter().map(of).collect()
        }
        _ => Vec::new(),
    };
    match &parts[..] {
        [element] => quote_spanned!(span=> #probe.one(#element)),
        [key, value] => quote_spanned!(span=> #probe.two(#key, #value)),
        _ => whole,
    }
}

/// The element types of what looks like a known container.
fn element_types(path: &TypePath) -> Vec<&Type> {
    let Some(last) = path.path.segments.last() else { return Vec::new() };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else { return Vec::new() };
    let count = match &*last.ident.to_string() {
        "Option" | "Vec" | "VecDeque" | "LinkedList" | "Box" | "BTreeSet" | "HashSet" => 1,
        "BinaryHeap" | "Reverse" | "SmallVec" | "IndexSet" => 1,
        "Result" | "BTreeMap" | "HashMap" | "IndexMap" => 2,
        _ => 0,
    };
    let types = arguments.args.iter().take(count).map(|argument| match argument {
        GenericArgument::Type(Type::Slice(slice)) => Some(&*slice.elem),
        GenericArgument::Type(Type::Array(array)) if last.ident == "SmallVec" => Some(&*array.elem),
        GenericArgument::Type(_) if last.ident == "SmallVec" => None,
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
