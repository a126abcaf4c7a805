//! The text of a path. Names can hold any character, so a path is matched against them, and never split.

use alloc::string::String;

/// What follows the field `name` at the start of `path`.
pub(super) fn after_field<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(name).or_else(|| path.strip_prefix('.')?.strip_prefix(name))?;
    (rest.is_empty() || rest.starts_with(['.', '['])).then_some(rest)
}

/// The one of `fields` that `path` starts with, and what follows it.
pub(super) fn find_field<'a, 'b, T>(
    path: &'a str,
    fields: impl Iterator<Item = (&'b str, T)>,
) -> Option<(T, &'a str)> {
    let matches = fields.filter_map(|(name, field)| Some((field, after_field(path, name)?)));
    matches.min_by_key(|(_, rest)| rest.len())
}

/// The index that `path` starts with, and what follows it. A file has a vector as an array, so its `.x` is one too.
pub(super) fn split_index(path: &str) -> Option<(usize, &str)> {
    if let Some(axis) = path.strip_prefix('.') {
        return find_field(axis, ["x", "y", "z", "w"].into_iter().zip(0..));
    }
    let (digits, rest) = path.strip_prefix('[')?.split_once(']')?;
    Some((digits.parse().ok()?, rest))
}

/// The path of one of the [parts](super::Value::parts) of the value at `whole`.
pub(crate) fn join(whole: &str, part: &str) -> String {
    [whole, if whole.is_empty() || part.starts_with('[') { "" } else { "." }, part].concat()
}
