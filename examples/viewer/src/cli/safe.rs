//! Text from a file stays text, whatever shows it.

use std::fmt::Write;

/// Whether a terminal may act on it, or it can make a line read as another.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escaped(text: &str, escape: impl Fn(&mut String, char)) -> String {
    let mut safe = String::with_capacity(text.len());
    text.chars().for_each(|it| if is_active(it) { escape(&mut safe, it) } else { safe.push(it) });
    safe
}

/// One line, with escapes as Rust writes them.
pub(super) fn for_terminal(text: &str) -> String {
    escaped(text, |safe, character| safe.extend(character.escape_default()))
}

/// Likewise, and with an apostrophe before what a spreadsheet would take for a formula.
pub(super) fn for_spreadsheet(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    [if is_formula { "'" } else { "" }, &for_terminal(text)].concat()
}

/// A JSON string that reads back as `text`.
pub(super) fn for_json(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    escaped(&json, |safe, character| _ = write!(safe, "\\u{:04x}", u32::from(character)))
}
