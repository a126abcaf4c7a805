//! The implementation of `Recordable`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use crate::model::Model;
use crate::{bounds, codec, field_schema};

pub fn implementation(model: &Model<'_>) -> TokenStream {
    let (generics, name) = (bounds::generics(model), codec::name());
    let fields = model.fields().enumerate();
    let fields = fields.map(|(number, field)| field_schema::of_field(model, field, number));
    let schema = quote!(#name(#(#fields),*));
    let own = &parse_quote!(Self);
    let schema = model.variants.iter().enumerate().fold(schema, |schema, (tag, variant)| {
        field_schema::for_files(model, own, schema, (&variant.settings, quote!(Variant(#tag))))
    });
    let schema = field_schema::adjusted(model, own, schema, &model.settings);
    let schema = field_schema::for_files(model, own, schema, (&model.settings, quote!(Type)));
    let (codec, recordable) = (codec::definition(model), wrap(model, generics, &schema));
    quote! {
        const _: () = {
            #codec
            #recordable
        };
    }
}

/// An implementation for a type with mistakes, so that its uses add no errors to those.
pub fn placeholder(model: &Model<'_>) -> TokenStream {
    let krate = &model.crate_path;
    let body = quote!(#krate::schema::via(|_: &Self| (), |()| ::core::unreachable!()));
    wrap(model, model.generics.clone(), &body)
}

fn wrap(model: &Model<'_>, mut generics: syn::Generics, body: &TokenStream) -> TokenStream {
    let (krate, name) = (&model.crate_path, model.name);
    // With the lifetime, this is not checked until the type is used. A field that breaks it has an
    // error of its own.
    let is_shareable =
        parse_quote!(for<'__any> Self: ::core::marker::Send + ::core::marker::Sync + 'static);
    generics.make_where_clause().predicates.push(is_shareable);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::Recordable for #name #type_generics #where_clause {
            #[inline]
            #[allow(deprecated)]
            fn schema() -> impl #krate::schema::Schema<Self> {
                #body
            }
        }
    }
}
