//! The implementation of `Recordable`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Member, parse_quote};

use crate::model::{Model, Variant};
use crate::{bounds, field_schema};

pub fn implementation(model: &Model<'_>) -> TokenStream {
    let krate = &model.crate_path;
    let names = model.variants.iter().map(|v| v.name.unwrap_or(model.name).unraw().to_string());
    let (paths, tags) = (model.variants.iter().map(path), 0_u32..);
    let variants: Vec<_> =
        model.variants.iter().zip(0..).map(|(it, tag)| variant(model, it, tag)).collect();
    let (count, variants) = (variants.len(), paired(&variants));
    let schema = quote! {
        #krate::__private::composite::<Self, #count>(
            &[#(#names),*],
            |__value| match *__value { #(#paths { .. } => #tags,)* },
            #variants,
        )
    };
    let schema = field_schema::adjusted(model, quote!(Self), schema, &model.settings);
    let body = quote! {
        use #krate::__private::{ProbeAny as _, ProbeDebug as _, ProbeRecordable as _};
        #schema
    };
    wrap(model, &bounds::generics(model), &body)
}

/// An implementation for a type with mistakes, so that its uses add no errors to those.
pub fn placeholder(model: &Model<'_>) -> TokenStream {
    let krate = &model.crate_path;
    let mut generics = model.generics.clone();
    let is_shareable =
        parse_quote!(for<'__any> Self: ::core::marker::Send + ::core::marker::Sync + 'static);
    generics.make_where_clause().predicates.push(is_shareable);
    let body = quote!(#krate::schema::via(|_: &Self| (), |()| ::core::unreachable!()));
    wrap(model, &generics, &body)
}

fn wrap(model: &Model<'_>, generics: &syn::Generics, body: &TokenStream) -> TokenStream {
    let (krate, name) = (&model.crate_path, model.name);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::Recordable for #name #type_generics #where_clause {
            #[inline(always)]
            #[allow(unused_imports, unreachable_patterns, deprecated)]
            fn schema() -> impl #krate::schema::Schema<Self> {
                #body
            }
        }
    }
}

fn path(variant: &Variant<'_>) -> TokenStream {
    variant.name.map_or_else(|| quote!(Self), |name| quote!(Self::#name))
}

fn variant(model: &Model<'_>, variant: &Variant<'_>, tag: u32) -> TokenStream {
    let (krate, path) = (&model.crate_path, path(variant));
    if variant.fields.is_empty() {
        let fields = quote!(#krate::__private::no_fields::<Self>());
        return quote!(#krate::__private::variant(#tag, #fields, |()| #path {}));
    }
    let fields = variant.fields.iter().map(|field| {
        let member = &field.member;
        let name = match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        };
        let name = variant.name.map_or_else(|| name.clone(), |it| format!("{}.{name}", it.unraw()));
        let access = quote! {
            match __value {
                #path { #member: __field, .. } => ::core::option::Option::Some(__field),
                _ => ::core::option::Option::None,
            }
        };
        let schema = field_schema::of_field(model, field);
        // A field that cannot be recorded is then reported once, and at its type.
        let span = Span::call_site().located_at(field.ty.span());
        quote_spanned!(span=> #krate::__private::field(#name, |__value: &Self| #access, |__value| #access, #schema))
    });
    let fields = paired(&fields.collect::<Vec<_>>());
    let bindings =
        (0..variant.fields.len()).map(|i| format_ident!("__{i}", span = Span::mixed_site()));
    let bindings: Vec<_> = bindings.map(|binding| quote!(#binding)).collect();
    let (pattern, members) = (paired(&bindings), variant.fields.iter().map(|field| &field.member));
    quote!(#krate::__private::variant(#tag, #fields, |#pattern| #path { #(#members: #bindings),* }))
}

/// Nests a list that is not empty as a balanced tree of pairs.
fn paired(items: &[TokenStream]) -> TokenStream {
    if let [only] = items {
        return only.clone();
    }
    let (left, right) = items.split_at(items.len() / 2);
    let (left, right) = (paired(left), paired(right));
    quote!((#left, #right))
}
