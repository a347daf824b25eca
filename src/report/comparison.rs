//! The differences between two designs, for a person or as JSON.

use std::fmt::{Display, Formatter, Result};
use std::path::Path;

use cpss_compiler::explain::rounded;
use cpss_runtime::Settings;
use cpss_study::{Difference, Higher};
use serde_json::{Value, json};

use super::counted;
use super::json::{FORMAT, VERSION, params_json};
use super::text::{assurance, warranted_decimals, with_interval};

pub struct Comparison<'a> {
    pub designs: [Design<'a>; 2],
    pub settings: Settings,
    pub differences: Vec<Difference>,
}

pub struct Design<'a> {
    pub file: &'a Path,
    /// What is replaced in this design only.
    pub changes: &'a [(String, String)],
    pub params: &'a [(String, String)],
}

fn letter(higher: Higher) -> &'static str {
    match higher {
        Higher::First => "A",
        Higher::Second => "B",
    }
}

impl Display for Comparison<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (letter, Design { file, changes, .. }) in ["A", "B"].into_iter().zip(&self.designs) {
            let changes: Vec<String> = changes.iter().map(|(name, value)| format!("{name}={value}")).collect();
            writeln!(
                f,
                "{letter} is {}{}{}",
                file.display(),
                if changes.is_empty() { "" } else { " with " },
                changes.join(", ")
            )?;
        }
        let width = self.differences.iter().map(|difference| difference.query.chars().count()).max().unwrap_or(0);
        for difference in &self.differences {
            for (index, line) in lines(difference).iter().enumerate() {
                writeln!(f, "{:width$}  {line}", if index == 0 { difference.query.as_str() } else { "" })?;
            }
        }
        if self.differences.iter().any(|difference| difference.runs.is_some()) {
            writeln!(f, "{}", assurance(self.settings))?;
        }
        Ok(())
    }
}

fn lines(difference: &Difference) -> Vec<String> {
    let verdict =
        difference.higher().map_or("too close to call".to_owned(), |higher| format!("{} is higher", letter(higher)));
    let approximate = if difference.is_approximate { " (approximate)" } else { "" };
    let headline = match (difference.estimate(), difference.interval) {
        (Some(estimate), Some(interval)) => {
            format!("{verdict}: B - A = {}{approximate}", with_interval(estimate, interval))
        }
        _ => "undecided".to_owned(),
    };
    let decimals = difference.interval.and_then(warranted_decimals);
    let [first, second] = difference.estimates.map(|estimate| match (estimate, decimals) {
        (Some(estimate), Some(decimals)) => format!("{estimate:.decimals$}"),
        (Some(estimate), None) => rounded(estimate),
        (None, _) => "undecided".to_owned(),
    });
    let runs = match difference.runs {
        Some([first, second]) if first == second => format!("  {} each", counted(first, "run")),
        Some([first, second]) => format!("  {} and {}", counted(first, "run"), counted(second, "run")),
        None => String::new(),
    };
    let mut lines = vec![headline, format!("A {first}, B {second}{runs}")];
    if difference.undecided > 0 {
        lines.push(format!("{} reached the step limit undecided", counted(difference.undecided, "run")));
    }
    lines
}

impl Comparison<'_> {
    pub fn to_json(&self) -> Value {
        let design = |design: &Design| json!({ "model": design.file.display().to_string(), "params": params_json(design.params) });
        let entry = |difference: &Difference| {
            json!({
                "name": difference.query,
                "higher": difference.higher().map(letter),
                "difference": difference.estimate(),
                "interval": difference.interval.map(|ends| [ends.low, ends.high]),
                "approximate": difference.is_approximate,
                "estimates": difference.estimates,
                "runs": difference.runs,
                "undecided": difference.undecided,
            })
        };
        json!({
            "format": FORMAT,
            "version": VERSION,
            "designs": self.designs.each_ref().map(design),
            "seed": self.settings.seed,
            "confidence": self.settings.confidence,
            "queries": self.differences.iter().map(entry).collect::<Vec<_>>(),
        })
    }
}
