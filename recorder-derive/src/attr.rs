//! Reading `#[record(..)]` attributes, and checking that they make sense together.

use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Expr, ExprLit, ExprUnary, Lit, Path, Token, UnOp, WherePredicate, parse_quote,
};

use crate::errors::Errors;

/// One `name` or `name = value`.
pub struct Setting {
    pub name: Ident,
    pub value: Option<Expr>,
}

impl Parse for Setting {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?;
        let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse()).transpose()?;
        if !input.is_empty() && !input.peek(Token![,]) {
            return Err(input.error("expected `,` or `= value`"));
        }
        Ok(Self { name, value })
    }
}

#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    /// An expression, of which this is an example.
    Value(&'static str),
    /// A function, of which this is the signature.
    Function(&'static str),
    OptionalValue,
    /// A string literal.
    Text,
}

type Known = &'static [(&'static str, Takes)];

const BLEND: Takes = Takes::Function("fn(&T, &T, f32) -> T");
const NAME: (&str, Takes) = ("name", Takes::Text);
const ALIAS: (&str, Takes) = ("alias", Takes::Text);
const MIGRATE: (&str, Takes) = ("migrate", Takes::Function("fn(Old) -> T"));
const ON_TYPES: Known = &[
    ("on_pause", Takes::Function("fn(&mut Self)")),
    ("on_resume", Takes::Function("fn(&mut Self)")),
    ("blend", BLEND),
    NAME,
    ALIAS,
    MIGRATE,
    ("bound", Takes::Value("\"T: Recordable\"")),
    ("crate", Takes::Value("my_name_for_recorder")),
];
const ON_FIELDS: Known = &[
    ("skip", Takes::Nothing),
    ("default", Takes::OptionalValue),
    ("resume_only", Takes::Nothing),
    ("tolerance", Takes::Value("0.001")),
    ("compare", Takes::Function("fn(&T, &T) -> bool")),
    ("always", Takes::Nothing),
    ("keep_order", Takes::Nothing),
    ("blend", BLEND),
    ("size", Takes::Function("fn(&T) -> usize")),
    ("handles", Takes::Function("fn(&mut T, &recorder::Handles)")),
    ("with", Takes::Value("recorder::schema::opaque()")),
    NAME,
    ALIAS,
    ("missing", Takes::OptionalValue),
    MIGRATE,
];
const ON_VARIANTS: Known = &[NAME, ALIAS];

/// The settings of one type, variant or field. Each is known, and only `alias` and `migrate` repeat.
#[derive(Default)]
pub struct Settings(Vec<Setting>);

impl Settings {
    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.name == name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Setting> {
        self.0.iter()
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.value.as_ref()
    }

    fn read(attributes: &[Attribute], known: Known, elsewhere: Known, errors: &mut Errors) -> Self {
        let mut settings = Self::default();
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("record")) {
            match attribute.parse_args_with(Punctuated::<Setting, Token![,]>::parse_terminated) {
                Err(error) => errors.0.push(error),
                Ok(list) => {
                    for setting in list {
                        match settings.check(&setting, known, elsewhere) {
                            Ok(()) => settings.0.push(setting),
                            Err(error) => errors.0.push(error),
                        }
                    }
                }
            }
        }
        settings
    }

    fn check(&self, setting: &Setting, known: Known, elsewhere: Known) -> syn::Result<()> {
        let Setting { name, value } = setting;
        let find = |list: Known| list.iter().find(|(known, _)| name == known);
        let fail = |message: String| Err(syn::Error::new_spanned(name, message));
        let Some((_, takes)) = find(known) else {
            let is_on_field = known.iter().any(|(known, _)| *known == "skip");
            let names: Vec<_> = known.iter().map(|(name, _)| format!("`{name}`")).collect();
            return fail(match find(elsewhere) {
                _ if elsewhere.is_empty() => {
                    "a variant takes only `name` and `alias`; move this to a field or the enum"
                        .into()
                }
                Some(_) if is_on_field => format!("`{name}` belongs on the type; move it there"),
                Some(_) => format!("`{name}` belongs on a field; move it there"),
                None => format!("unknown attribute `{name}`; use one of {}", names.join(", ")),
            });
        };
        if self.get(&name.to_string()).is_some() && name != "alias" && name != "migrate" {
            return fail(format!("`{name}` is given twice; remove one"));
        }
        match (takes, value) {
            (Takes::Nothing, Some(value)) => Err(syn::Error::new_spanned(
                value,
                format!("`{name}` takes no value; write `#[record({name})]`"),
            )),
            (Takes::Value(example), None) => {
                fail(format!("`{name}` needs a value, as in `{name} = {example}`"))
            }
            (Takes::Function(signature), None) => {
                fail(format!("`{name}` needs a function: `{name} = path`, to a `{signature}`"))
            }
            (Takes::Function(signature), Some(Expr::Lit(literal))) => Err(syn::Error::new_spanned(
                literal,
                format!("`{name}` takes a `{signature}`; write its path, without quotes"),
            )),
            (Takes::Text, Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })))
                if !text.value().is_empty() =>
            {
                Ok(())
            }
            (Takes::Text, _) => {
                fail(format!("`{name}` needs a name in quotes: `{name} = \"Hero\"`"))
            }
            _ => Ok(()),
        }
    }

    pub fn of_variant(attributes: &[Attribute], errors: &mut Errors) -> Self {
        Self::read(attributes, ON_VARIANTS, &[], errors)
    }

    pub fn of_type(attributes: &[Attribute], errors: &mut Errors) -> Self {
        Self::read(attributes, ON_TYPES, ON_FIELDS, errors)
    }

    pub fn of_field(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let settings = Self::read(attributes, ON_FIELDS, ON_TYPES, errors);
        let among = |names: &'static [&str]| {
            settings
                .0
                .iter()
                .map(|setting| &setting.name)
                .filter(|name| names.iter().any(|n| *name == n))
        };
        if settings.get("skip").is_some() {
            for Setting { name, .. } in &settings.0 {
                if name == "missing" && settings.get("default").is_some() {
                    errors
                        .at(name, "`default` also gives its value after a load; remove `missing`");
                } else if name != "skip" && name != "default" && name != "missing" {
                    errors.at(
                        name,
                        format!("a skipped field is not recorded; remove `{name}` or `skip`"),
                    );
                }
            }
        } else {
            for name in among(&["default"]) {
                errors
                    .at(name, "`default` is for a skipped field; write `#[record(skip, default)]`");
            }
            let mut comparisons = among(&["tolerance", "compare", "always", "keep_order", "with"]);
            if let (Some(first), Some(second)) = (comparisons.next(), comparisons.next()) {
                errors.at(
                    second,
                    format!("`{first}` already says when this field has changed; keep only one"),
                );
            }
            if let (Some(_), Some(blend)) = (settings.get("resume_only"), settings.get("blend")) {
                errors
                    .at(&blend.name, "playback never writes a `resume_only` field; remove `blend`");
            }
        }
        if let Some(tolerance) =
            settings.value("tolerance").filter(|value| !could_be_tolerance(value))
        {
            errors.at(tolerance, "a tolerance is a number that is not negative, such as `0.001`");
        }
        settings
    }

    /// The path to the `recorder` crate.
    pub fn crate_path(&self, errors: &mut Errors) -> Path {
        let path = match self.value("crate") {
            None => return parse_quote!(::recorder),
            Some(Expr::Path(path)) => Ok(path.path.clone()),
            Some(Expr::Lit(ExprLit { lit: Lit::Str(text), .. })) => text.parse(),
            Some(other) => {
                Err(syn::Error::new_spanned(other, "expected the path to the `recorder` crate"))
            }
        };
        path.unwrap_or_else(|error| {
            errors.0.push(error);
            parse_quote!(::recorder)
        })
    }

    /// The bounds that replace the inferred ones.
    pub fn bounds(&self, errors: &mut Errors) -> Option<Vec<WherePredicate>> {
        let bounds = match self.value("bound")? {
            Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
                text.parse_with(Punctuated::<WherePredicate, Token![,]>::parse_terminated)
            }
            other => Err(syn::Error::new_spanned(
                other,
                "put the bounds in quotes: `bound = \"T: Recordable\"`",
            )),
        };
        bounds.map(|bounds| bounds.into_iter().collect()).map_err(|error| errors.0.push(error)).ok()
    }
}

fn could_be_tolerance(value: &Expr) -> bool {
    match value {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Float(_) | Lit::Int(_)),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), .. }) => false,
        _ => true,
    }
}
