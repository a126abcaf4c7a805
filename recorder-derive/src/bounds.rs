//! The where-clause of the implementation.

use syn::visit::{self, Visit};
use syn::{Generics, Type, TypeParamBound, TypePath, WherePredicate, parse_quote};

use crate::model::Model;

/// The generics of the type, with only the bounds that its fields need.
pub fn generics(model: &Model<'_>) -> Generics {
    let mut generics = model.generics.clone();
    if model.generics.params.is_empty() {
        return generics;
    }
    let predicates = &mut generics.make_where_clause().predicates;
    let shareable = quote::quote!(::core::marker::Send + ::core::marker::Sync + 'static);
    for syn::TypeParam { ident, .. } in model.generics.type_params() {
        predicates.push(parse_quote!(#ident: #shareable));
    }
    predicates.extend(model.bounds.clone().unwrap_or_else(|| inferred(model)));
    generics
}

fn inferred(model: &Model<'_>) -> Vec<WherePredicate> {
    let krate = &model.crate_path;
    let shareable = quote::quote!(::core::marker::Send + ::core::marker::Sync + 'static);
    let copyable = quote::quote!(::core::clone::Clone + #shareable);
    let mut predicates = Vec::new();
    for field in model.fields() {
        let (ty, parameters) = (field.ty, parameters_in(model.generics, field.ty));
        let has = |name| field.settings.get(name).is_some();
        if !parameters.is_empty() && has("missing") && field.settings.value("missing").is_none() {
            predicates.push(parse_quote!(#ty: ::core::default::Default));
        }
        if parameters.is_empty() || has("with") || field.settings.value("default").is_some() {
            continue;
        }
        if has("default") {
            predicates.push(parse_quote!(#ty: ::core::default::Default));
        } else if has("skip") || has("always") || has("compare") {
            predicates.push(parse_quote!(#ty: #copyable));
        } else {
            let unbounded = parameters.iter().filter(|path| !is_declared_recordable(model, path));
            predicates.extend(unbounded.map(|path| -> WherePredicate {
                parse_quote!(#path: #copyable + ::core::cmp::PartialEq)
            }));
        }
        if has("tolerance") {
            predicates.push(parse_quote!(#ty: #krate::schema::Tolerant));
        }
    }
    predicates
}

/// Whether `path` is a type parameter, or an associated type of one.
pub fn is_parameter(generics: &Generics, path: &TypePath) -> bool {
    match &path.qself {
        Some(qself) => !parameters_in(generics, &qself.ty).is_empty(),
        None => path.path.segments.first().is_some_and(|first| {
            path.path.leading_colon.is_none()
                && generics.type_params().any(|parameter| parameter.ident == first.ident)
        }),
    }
}

fn parameters_in<'a>(generics: &'a Generics, ty: &'a Type) -> Vec<&'a TypePath> {
    struct Finder<'a>(&'a Generics, Vec<&'a TypePath>);

    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_type_path(&mut self, path: &'a TypePath) {
            if is_parameter(self.0, path) {
                self.1.push(path);
            } else if path.path.segments.last().is_none_or(|last| last.ident != "PhantomData") {
                visit::visit_type_path(self, path);
            }
        }
    }

    let mut finder = Finder(generics, Vec::new());
    finder.visit_type(ty);
    finder.1
}

/// Whether the user has bounded the parameter `path` by `Recordable`.
pub fn is_declared_recordable(model: &Model<'_>, path: &TypePath) -> bool {
    let is_recordable = |bound: &TypeParamBound| {
        matches!(bound, TypeParamBound::Trait(bound)
            if bound.path.segments.last().is_some_and(|last| last.ident == "Recordable"))
    };
    let inline =
        model.generics.type_params().filter(|parameter| path.path.is_ident(&parameter.ident));
    let clause = model.generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let spelling = quote::quote!(#path).to_string();
    let in_clause =
        clause.chain(model.bounds.iter().flatten()).filter_map(|predicate| match predicate {
            WherePredicate::Type(predicate) => {
                let bounded = &predicate.bounded_ty;
                (quote::quote!(#bounded).to_string() == spelling).then_some(&predicate.bounds)
            }
            _ => None,
        });
    inline.map(|parameter| &parameter.bounds).chain(in_clause).flatten().any(is_recordable)
}
