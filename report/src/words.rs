//! Numbers and names as a person reads them.

use cpss_compiler::explain::significant;

/// To three significant digits.
pub fn brief(value: f64) -> String {
    significant(value, 3)
}

/// A share as a percentage, without the noise of binary fractions.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e11).round() / 1e9)
}

/// Such as `1 run` or `9,704 runs`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

/// At most `most` letters, and none that XML cannot hold, so that a saved figure can be opened.
pub fn clipped(text: &str, most: usize) -> String {
    let text = cpss_maps::printable(text);
    if text.chars().count() <= most { text } else { text.chars().take(most - 1).chain(['…']).collect() }
}
