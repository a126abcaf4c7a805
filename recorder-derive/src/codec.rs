//! The codec of a struct or enum: a struct of its fields' codecs, whose every method makes one call
//! for each field.

use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Index, Member};

use crate::model::Model;

/// The name of the struct, which is local to the derive's output.
pub fn name() -> Ident {
    format_ident!("__Codec")
}

/// A variant, ready to be pasted into each method.
struct Arm {
    tag: Literal,
    path: TokenStream,
    /// Binds each field.
    pattern: TokenStream,
    fields: Vec<Part>,
}

struct Part {
    member: Member,
    binding: Ident,
    /// Its position among the fields of all variants.
    index: Index,
}

impl Arm {
    /// A call of `method` on the codec of each field.
    fn calls(&self, method: &str, context: &TokenStream) -> Vec<TokenStream> {
        let method = format_ident!("{method}");
        let call = |Part { binding, index, .. }: &Part| quote!(self.#index.#method(#binding, __words, __at + __offsets[#index], #context));
        self.fields.iter().map(call).collect()
    }
}

fn arms(model: &Model<'_>) -> Vec<Arm> {
    let (name, mut indices) = (model.name, 0..);
    let arms = model.variants.iter().zip(0..).map(|(variant, tag)| {
        let fields = variant.fields.iter().zip(&mut indices).map(|(field, index)| Part {
            member: field.member.clone(),
            binding: format_ident!("__field{index}", span = Span::mixed_site()),
            index: Index::from(index),
        });
        let fields: Vec<_> = fields.collect();
        let path = variant.name.map_or_else(|| quote!(#name), |variant| quote!(#name::#variant));
        let bindings = fields.iter().map(|Part { member, binding, .. }| quote!(#member: #binding));
        let pattern = quote!(#path { #(#bindings),* });
        Arm { tag: Literal::u32_suffixed(tag), path, pattern, fields }
    });
    arms.collect()
}

pub fn definition(model: &Model<'_>) -> TokenStream {
    let (krate, name, user_name) = (&model.crate_path, name(), model.name);
    let private = quote!(#krate::__private);
    let (_, type_generics, where_clause) = model.generics.split_for_impl();
    let ty = quote!(#user_name #type_generics);
    let outside = |tokens: &dyn ToTokens| replace_self(tokens.to_token_stream(), &ty);

    let codecs: Vec<_> = (0..model.fields().count()).map(|i| format_ident!("__C{i}")).collect();
    let mut generics = model.generics.clone();
    generics.params.extend(codecs.iter().map(|it| -> syn::GenericParam { syn::parse_quote!(#it) }));
    let generics = outside(&generics.split_for_impl().0);
    let predicates = where_clause.iter().flat_map(|clause| &clause.predicates);
    let predicates = predicates.chain(model.bounds.iter().flatten()).map(|it| outside(it));
    let field_types = model.fields().map(|field| outside(field.ty));

    let arms = arms(model);
    let sizes = arms.iter().map(|arm| {
        let codecs = arm.fields.iter().map(|part| &codecs[part.index.index as usize]);
        quote!(&[#(#codecs::BITS),*])
    });
    let (count, offsets) = (codecs.len(), quote!(<Self as #private::Codec<#ty>>::POSITIONS));
    let (names, indices) = (names(model), (0..count).map(Index::from));
    let Methods { differs, store, load, build, visit, heap_bytes } =
        methods(&arms, count, &private);
    let (reader, writer) = (quote!(&mut #private::Reader<'_>), quote!(&mut #private::Writer<'_>));
    let (usize, u32) = (quote!(::core::primitive::usize), quote!(::core::primitive::u32));
    let bool = quote!(::core::primitive::bool);
    quote! {
        struct #name<#(#codecs),*>(#(#codecs),*);

        #[automatically_derived]
        #[allow(unused_variables, unreachable_patterns, non_shorthand_field_patterns, deprecated)]
        impl #generics #private::Codec<#ty> for #name<#(#codecs),*>
        where
            #(#predicates,)*
            #(#codecs: #private::Codec<#field_types>,)*
        {
            const POSITIONS: &'static [#usize] =
                &#private::positions::<{ #count + 1 }>(&[#(#sizes),*]);
            const BITS: #usize = #offsets[#count];
            const USES_HEAP: #bool = false #(|| #codecs::USES_HEAP)*;
            const IS_PLAIN: #bool = true #(&& #codecs::IS_PLAIN)*;

            fn describe(&self, __shapes: &mut #private::Shapes) -> #private::ShapeId {
                let __fields = [#(self.#indices.describe(__shapes)),*];
                __shapes.add_variants(&[#(#names),*], &__fields, #offsets)
            }

            #[inline]
            fn differs(&self, __value: &#ty, __words: &[#u32], __at: #usize, __reader: #reader) -> #u32 {
                let __offsets = #offsets;
                #differs
            }

            #[inline]
            fn store(&self, __value: &#ty, __words: &mut [#u32], __at: #usize, __writer: #writer) {
                let __offsets = #offsets;
                #store
            }

            #[inline]
            fn load(&self, __value: &mut #ty, __words: &[#u32], __at: #usize, __reader: #reader) -> #bool {
                let __offsets = #offsets;
                #load
            }

            #[inline]
            fn build(&self, __words: &[#u32], __at: #usize, __reader: #reader) -> #ty {
                let __offsets = #offsets;
                #build
            }

            #[inline]
            fn visit(&self, __value: &mut #ty, __visit: &mut #private::Visit<'_>) {
                #visit
            }

            fn heap_bytes(&self, __value: &#ty) -> #usize {
                #heap_bytes
            }
        }
    }
}

/// The name of each variant, with those of its fields.
fn names(model: &Model<'_>) -> impl Iterator<Item = TokenStream> {
    model.variants.iter().map(|variant| {
        let name = variant.name.map(|name| name.unraw().to_string()).unwrap_or_default();
        let fields = variant.fields.iter().map(|field| match &field.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        });
        quote!((#name, &[#(#fields),*]))
    })
}

struct Methods {
    differs: TokenStream,
    store: TokenStream,
    load: TokenStream,
    build: TokenStream,
    visit: TokenStream,
    heap_bytes: TokenStream,
}

fn methods(arms: &[Arm], fields: usize, private: &TokenStream) -> Methods {
    let tag_bits = arms.len().next_power_of_two().trailing_zeros() as usize;
    let each = |body: &dyn Fn(&Arm) -> TokenStream| arms.iter().map(body).collect::<Vec<_>>();
    let joined = |method, nothing: TokenStream| {
        each(&|arm| match &arm.calls(method, &quote!(__reader))[..] {
            [] => nothing.clone(),
            calls => quote!(#(#calls)|*),
        })
    };
    let (differs, loads) = (joined("differs", quote!(0)), joined("load", quote!(false)));
    let stores = each(&|arm| {
        let calls = arm.calls("store", &quote!(__writer));
        quote!({ #(#calls;)* })
    });
    let builds = each(&|Arm { path, fields, .. }| {
        let fields = fields.iter().map(|Part { member, index, .. }| {
            quote!(#member: self.#index.build(__words, __at + __offsets[#index], __reader))
        });
        quote!(#path { #(#fields),* })
    });
    let visits = each(&|arm| {
        let calls = arm.fields.iter();
        let calls =
            calls.map(|Part { binding, index, .. }| quote!(self.#index.visit(#binding, __visit)));
        quote!({ #(#calls;)* })
    });
    let sizes = each(&|arm| {
        let sizes = arm
            .fields
            .iter()
            .map(|Part { binding, index, .. }| quote!(self.#index.heap_bytes(#binding)));
        quote!(0 #(+ #sizes)*)
    });
    let (patterns, paths) = (each(&|arm| arm.pattern.clone()), each(&|arm| arm.path.clone()));
    let by_variant = |bodies: &[TokenStream]| quote!(match __value { #(#patterns => #bodies,)* });
    let (store, visit, heap_bytes) = (by_variant(&stores), by_variant(&visits), by_variant(&sizes));
    if let [build] = &builds[..] {
        let (differs, load) = (by_variant(&differs), by_variant(&loads));
        return Methods { differs, store, load, build: build.clone(), visit, heap_bytes };
    }

    let tags: Vec<_> = arms.iter().map(|arm| &arm.tag).collect();
    let tag = quote!(match __value { #(#paths { .. } => #tags,)* });
    let stored = quote!(#private::read(__words, __at, #tag_bits));
    let (last, others) = builds.split_last().expect("an enum has a variant");
    // An enum without fields is a number, and needs no branch.
    let (differs, store) = if fields == 0 {
        (quote!(#stored ^ #tag), quote!(#private::write(__words, __at, #tag_bits, #tag)))
    } else {
        let store = quote! {
            let __outer = __writer.enter_variant((__words, __at), __offsets[#fields], (#tag, #tag_bits));
            #store
            __writer.leave_variant(__outer);
        };
        (quote!(match (__value, #stored) { #((#patterns, #tags) => #differs,)* _ => 1 }), store)
    };
    let load = quote! {
        match (&mut *__value, #stored) {
            #((#patterns, #tags) => #loads,)*
            _ if !__reader.may_write() => false,
            _ => {
                *__value = self.build(__words, __at, __reader);
                true
            }
        }
    };
    let build = quote!(match #stored { #(#tags => #others,)* _ => #last });
    Methods { differs, store, load, build, visit, heap_bytes }
}

/// Spells out `Self`, which in the codec's implementation would mean the codec.
fn replace_self(tokens: TokenStream, ty: &TokenStream) -> TokenStream {
    let (mut tokens, mut output) = (tokens.into_iter().peekable(), TokenStream::new());
    while let Some(token) = tokens.next() {
        output.extend(match token {
            TokenTree::Ident(name) if name == "Self" => match tokens.peek() {
                Some(TokenTree::Punct(colon)) if colon.as_char() == ':' && is_joint(colon) => {
                    quote!(<#ty>)
                }
                _ => ty.clone(),
            },
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), replace_self(group.stream(), ty)).into_token_stream()
            }
            other => other.into_token_stream(),
        });
    }
    output
}

fn is_joint(punctuation: &proc_macro2::Punct) -> bool {
    punctuation.spacing() == proc_macro2::Spacing::Joint
}
