//! The values that one param takes, as `--vary` writes them.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::str::FromStr;

use anyhow::{Context, Result, bail, ensure};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

pub(crate) const MAX_POINTS: usize = 100_000;

/// A varied param. It is parsed from `NAME=VALUES`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Its name.
    pub param: String,
    /// As `--set` takes them. There is at least one.
    pub values: Vec<String>,
    /// What this was read from, which can be far shorter than the values.
    pub(crate) text: String,
}

impl FromStr for Axis {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Axis> {
        let (param, list) = text.split_once('=').context("write NAME=VALUES, as in `UAVS=4..12` or `LOSS=0.1,0.5`")?;
        let mut values = Vec::new();
        for item in items(list)? {
            ensure!(!item.is_empty(), "a value is missing; an empty string is written `\"\"`");
            let is_whole = |text: &str| text.trim().parse::<u64>().is_ok();
            if let Some((first, last)) = item.split_once('-').filter(|(first, last)| is_whole(first) && is_whole(last))
            {
                bail!(
                    "a range is written `{first}..{last}`; for a difference or a text, write `({item})` or `\"{item}\"`"
                );
            }
            values.extend(range(item)?.unwrap_or_else(|| vec![item.to_owned()]));
            ensure!(values.len() <= MAX_POINTS, "that is more than {MAX_POINTS} values");
        }
        let mut seen = HashSet::new();
        if let Some(repeated) = values.iter().find(|value| !seen.insert(*value)) {
            bail!("`{repeated}` is there twice");
        }
        Ok(Axis { param: param.trim().to_owned(), values, text: text.to_owned() })
    }
}

impl Axis {
    /// Puts numbers in rising order. Other values stay as they were listed.
    pub fn sort(&mut self) -> Result<()> {
        if self.values.iter().any(|value| quotient(value).is_some()) {
            if let Some(other) = self.values.iter().find(|value| quotient(value).is_none()) {
                bail!("cannot tell where `{other}` stands among the other values; write it as a number");
            }
            self.values.sort_by(|one, other| quotient(one).partial_cmp(&quotient(other)).unwrap_or(Ordering::Equal));
        }
        Ok(())
    }
}

/// A value without the quotes that made it one string.
pub fn unquoted(value: &str) -> &str {
    let inside = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or(value)
}

/// Splits at the commas that are outside strings and brackets. As in a model, a string has no escapes.
fn items(list: &str) -> Result<Vec<&str>> {
    let (mut is_quoted, mut depth) = (false, 0usize);
    let is_separator = |letter| {
        match letter {
            '"' => is_quoted = !is_quoted,
            '(' | '[' | '{' if !is_quoted => depth += 1,
            ')' | ']' | '}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ',' && !is_quoted && depth == 0
    };
    let items = list.split(is_separator).map(str::trim).collect();
    ensure!(!is_quoted && depth == 0, "a {} is not closed", if is_quoted { "quote" } else { "bracket" });
    Ok(items)
}

/// In decimal, so that ten steps of 0.1 make exactly 1.
fn number(text: &str) -> Option<Decimal> {
    Decimal::from_str_exact(text.trim()).or_else(|_| Decimal::from_scientific(text.trim())).ok()
}

/// A number, or a fraction such as `1/3`.
fn quotient(text: &str) -> Option<f64> {
    let real = |text: &str| text.trim().replace('_', "").parse::<f64>().ok();
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(real(above)? / real(below)?).filter(|value| value.is_finite())
}

/// Nothing if the item does not start as a range does, which a path such as `../city.csv` does not.
fn range(item: &str) -> Result<Option<Vec<String>>> {
    let Some((Some(first), rest)) = item.split_once("..").map(|(first, rest)| (number(first), rest)) else {
        return Ok(None);
    };
    let malformed = || format!("`{item}` is no range; write FIRST..LAST or FIRST..LAST:STEP, as in `0..1:0.25`");
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let last = number(last).filter(|_| !last.starts_with('.')).with_context(malformed)?;
    let has_fractions = first.scale() > 0 || last.scale() > 0;
    ensure!(step.is_some() || !has_fractions, "a range of reals needs a step, as in `{item}:0.1`");
    let step = step.map_or(Some(Decimal::ONE), number).with_context(malformed)?;
    ensure!(step > Decimal::ZERO, "the step of `{item}` must be above 0");
    ensure!(first <= last, "`{item}` is empty; put the smaller end first");
    let values = std::iter::successors(Some(first), |value| value.checked_add(step)).take_while(|value| *value <= last);
    Ok(Some(values.take(MAX_POINTS + 1).map(|value| value.normalize().to_string()).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(list: &str) -> Vec<String> {
        format!("X={list}").parse::<Axis>().unwrap().values
    }

    #[test]
    fn ranges_include_both_ends_and_do_not_drift() {
        assert_eq!(values("-1..2"), ["-1", "0", "1", "2"]);
        assert_eq!(values("1..8:3, 20"), ["1", "4", "7", "20"]);
        assert_eq!(values("0..0.3:0.1"), ["0", "0.1", "0.2", "0.3"]);
        assert_eq!(values("-0.1..0.1:1e-1"), ["-0.1", "0", "0.1"]);
        assert_eq!(values("0..100:0.01")[5807], "58.07");
    }

    #[test]
    fn commas_in_strings_and_brackets_do_not_separate() {
        assert_eq!(values(r#""a,(b",[1, 2],../c.csv,it's"#), [r#""a,(b""#, "[1, 2]", "../c.csv", "it's"]);
    }

    #[test]
    fn fractions_sort_among_numbers() {
        let sorted = |list: &str| {
            let mut axis: Axis = format!("X={list}").parse().unwrap();
            axis.sort().ok().map(|()| axis.values.join(" "))
        };
        assert_eq!(sorted("0.95,9/10,0.1").unwrap(), "0.1 9/10 0.95");
        assert_eq!(sorted("2e-30,1e40,1e-30").unwrap(), "1e-30 2e-30 1e40");
        assert_eq!(sorted("Slow,Fast").unwrap(), "Slow Fast");
        assert_eq!(sorted("9,2*3"), None);
    }

    #[test]
    fn mistakes_are_named() {
        for (list, complaint) in [
            ("", "missing"),
            ("1,,2", "missing"),
            ("1..3,2", "twice"),
            ("4..", "no range"),
            ("4-12", "`4..12`"),
            ("4..=6", "no range"),
            ("0...5", "no range"),
            ("1..3:x", "no range"),
            ("0.1..0.5", "needs a step"),
            ("1..3:0", "above 0"),
            ("3..1", "empty"),
            ("1..99999999999", "more than"),
            ("\"a,b", "quote"),
            ("[1,2", "bracket"),
        ] {
            let error = format!("X={list}").parse::<Axis>().unwrap_err().to_string();
            assert!(error.contains(complaint), "{list}: {error}");
        }
    }
}
