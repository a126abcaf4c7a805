//! The derive macro of the `recorder` crate. Use it from there.

mod attr;
mod bounds;
mod codec;
mod errors;
mod expand;
mod field_schema;
mod model;

use errors::Errors;
use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a struct or enum `Recordable`, with change detection field by field.
#[proc_macro_derive(Recordable, attributes(record))]
pub fn derive_recordable(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = Errors::default();
    let model = model::Model::read(&input, &mut errors);
    if errors.0.is_empty() {
        return expand::implementation(&model).into();
    }
    let mut output = expand::placeholder(&model);
    output.extend(errors.0.into_iter().map(syn::Error::into_compile_error));
    output.into()
}
