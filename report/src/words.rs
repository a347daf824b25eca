//! Numbers and names as a person reads them.

use cpss_compiler::explain::significant;

/// To three significant digits.
pub fn brief(value: f64) -> String {
    significant(value, 3)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// At most `most` letters, and none that XML cannot hold, so that a saved figure can be opened.
pub fn clipped(text: &str, most: usize) -> String {
    let is_illegal = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_illegal, " ");
    if text.chars().count() <= most { text } else { text.chars().take(most - 1).chain(['…']).collect() }
}
