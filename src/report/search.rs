//! What `find` has found, for a person or as JSON.

use std::fmt::{Display, Formatter, Result};

use cpss_study::{Finding, Job, Point, Search, Strategy};
use serde_json::{Value, json};

use super::json::{FORMAT, VERSION};
use super::sweep::points_json;
use super::text::assurance;

const LISTED_VALUES: usize = 8;

pub struct Conclusion<'a> {
    /// With one axis, in the order of the search.
    pub job: &'a Job,
    pub query: &'a str,
    pub is_largest: bool,
    pub strategy: Strategy,
    pub search: &'a Search,
    pub tested: Vec<Point>,
}

impl Conclusion<'_> {
    fn found(&self) -> Option<String> {
        self.search.found().map(|candidate| self.job.values_at(candidate).concat())
    }

    fn doubtful(&self) -> Vec<String> {
        self.search.doubtful().into_iter().flat_map(|candidate| self.job.values_at(candidate)).collect()
    }

    pub fn to_json(&self) -> Value {
        json!({
            "format": FORMAT,
            "version": VERSION,
            "model": self.job.file.display().to_string(),
            "param": self.job.axes[0].param,
            "query": self.query,
            "found": self.found(),
            "doubtful": self.doubtful(),
            "assumes_monotone": self.strategy == Strategy::Bisect,
            "seed": self.job.settings.seed,
            "confidence": self.job.settings.confidence,
            "points": points_json(&self.job.file, self.job.settings, &self.tested),
        })
    }
}

impl Display for Conclusion<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let (param, query, doubtful) = (&self.job.axes[0].param, self.query, self.doubtful());
        let (extreme, beyond) = if self.is_largest { ("largest", "falls") } else { ("smallest", "rises") };
        let holds = if doubtful.is_empty() { "holds" } else { "is shown to hold" };
        match self.found() {
            Some(value) => writeln!(f, "the {extreme} {param} for which `{query}` {holds} is {value}"),
            None => writeln!(f, "`{query}` {holds} for none of these values of {param}"),
        }?;
        let was_skipped = |value: &String| self.tested.iter().all(|point| !point.values.contains(value));
        let has_skipped = self.strategy == Strategy::Bisect && doubtful.iter().any(was_skipped);
        let reason = if has_skipped { "too close to call, or untested," } else { "too close to call" };
        match &doubtful[..] {
            [] => {}
            [first, .., last] if doubtful.len() > LISTED_VALUES => {
                writeln!(f, "it is {reason} at {} values from {first} to {last}", doubtful.len())?
            }
            _ => writeln!(f, "it is {reason} at {}", doubtful.join(", "))?,
        }
        if self.strategy == Strategy::Bisect {
            writeln!(f, "this assumes that `{query}`, once it holds, goes on holding as {param} {beyond}")?;
        }
        let mut findings = self.tested.iter().flat_map(|point| &point.findings);
        if findings.any(|(_, finding)| matches!(finding, Finding::Estimated(_))) {
            writeln!(f, "for the whole search: {}", assurance(self.job.settings))?;
        }
        Ok(())
    }
}
