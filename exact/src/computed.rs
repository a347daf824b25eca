//! A probability or a mean with the bound on its error.

use cpss_compiler::model::{Query, QueryKind};
use cpss_runtime::stats::Verdict;
use serde::{Deserialize, Serialize};

/// The truth lies within `error` of `value`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Computed {
    /// The probability or the mean.
    pub value: f64,
    /// What was asked for, or else the least power of ten that doubles allow.
    pub error: f64,
    /// How many states the model has.
    pub states: usize,
}

impl Computed {
    /// For a query with a threshold.
    pub fn verdict(self, query: &Query) -> Option<Verdict> {
        let QueryKind::Probability { threshold: Some(threshold), .. } = &query.kind else { return None };
        let [low, high] = self
            .interval(query)
            .map(|end| if threshold.at_least { end >= threshold.probability } else { end <= threshold.probability });
        Some(match (low, high) {
            (true, true) => Verdict::Holds,
            (false, false) => Verdict::Fails,
            _ => Verdict::TooClose,
        })
    }

    /// Where the truth lies.
    pub fn interval(self, query: &Query) -> [f64; 2] {
        let ends = [self.value - self.error, self.value + self.error];
        if let QueryKind::Probability { .. } = query.kind { ends.map(|end| end.clamp(0.0, 1.0)) } else { ends }
    }
}
