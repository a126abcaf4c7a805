//! The names of types in files.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::schema::{Named, SaveRule};

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A name from `type_name`, without what differs between builds: modules and lifetimes.
pub(crate) fn short_name(full: &str) -> String {
    let (mut short, full) = (String::new(), full.replace("'_, ", "").replace("'_ ", ""));
    for part in full.replace("<'_>", "").replace("{{closure}}::", "").split("::") {
        short.truncate(short.trim_end_matches(is_in_word).len());
        short.push_str(part);
    }
    short
}

/// The name in files of the type with this `type_name`, and then its aliases. `rules` are those of all
/// its parts, inner ones first, of which its type arguments may have names of their own.
pub(super) fn type_names<'a>(full: &str, rules: impl Iterator<Item = &'a SaveRule>) -> Vec<String> {
    // By the path of a type, without its arguments.
    let mut choices = BTreeMap::<_, Vec<_>>::new();
    for rule in rules {
        let (SaveRule::Name(label) | SaveRule::Alias(label)) = rule else { continue };
        let path = label.owner.split('<').next().unwrap_or_default();
        if label.what == Named::Type {
            let names = choices.entry(path).or_insert_with(|| alloc::vec![path]);
            match rule {
                SaveRule::Name(_) => names[0] = label.text,
                _ if names.contains(&label.text) => {}
                _ => names.push(label.text),
            }
        }
    }
    let mut names = alloc::vec![String::new()];
    for (word, rest) in words(full, |it| is_in_word(it) || ":{}".contains(it)) {
        let own = choices.get(word).map_or(core::slice::from_ref(&word), Vec::as_slice);
        let longer = |name: String| own.iter().map(move |it| [&*name, it, rest].concat());
        names = names.into_iter().flat_map(longer).collect();
    }
    // A name with arguments of its own stands for the whole type.
    let own = choices.get(full.split('<').next().unwrap_or_default()).into_iter().flatten();
    let whole = |name: &String| own.clone().find(|it| it.contains('<') && name.starts_with(**it));
    names
        .iter()
        .map(|name| whole(name).map_or_else(|| short_name(name), |it| (*it).into()))
        .collect()
}

/// Each word of a name, with the character after it.
fn words(name: &str, is_in_word: fn(char) -> bool) -> impl Iterator<Item = (&str, &str)> {
    let parts = name.split_inclusive(move |it| !is_in_word(it));
    parts.map(move |part| part.split_at(part.trim_end_matches(|it| !is_in_word(it)).len()))
}

/// A name in which all types of numbers are alike.
pub(crate) fn blurred(name: &str) -> String {
    let is_number = |word: &str| {
        let size = word.strip_prefix(['u', 'i', 'f']);
        size.is_some_and(|size| ["8", "16", "32", "64", "size"].contains(&size))
    };
    words(name, is_in_word)
        .flat_map(|(word, rest)| [if is_number(word) { "#" } else { word }, rest])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_lose_their_modules_and_lifetimes() {
        for (full, short) in [
            ("game::play::{{closure}}::Hero", "Hero"),
            ("alloc::vec::Vec<(game::Ünit, [u8; 4])>", "Vec<(Ünit, [u8; 4])>"),
            (
                "a::Pair<alloc::borrow::Cow<'_, str>, &'_ str, a::View<'_>>",
                "Pair<Cow<str>, &str, View>",
            ),
        ] {
            assert_eq!(short_name(full), short);
        }
        assert_eq!(blurred("Vec<(u8, [f32; 32], i8n)>"), "Vec<(#, [#; 32], i8n)>");
    }
}
