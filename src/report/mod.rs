//! The answers of `cpss run`, for a person or as JSON.

mod json;
mod space;
mod text;
mod trace;

use std::path::Path;

use cpss_compiler::model::{Query, QueryKind};
use cpss_runtime::stats::Verdict;
use cpss_runtime::{Answer, Estimate, Settings};
pub use space::SpaceSummary;
pub use text::counted;
pub use trace::trace_lines;

use crate::Status;

pub struct Report<'a> {
    pub file: &'a Path,
    pub params: &'a [(String, String)],
    pub settings: Settings,
    pub findings: Vec<(&'a Query, Finding)>,
}

pub enum Finding {
    Estimated(Answer),
    Computed(Computed),
    Verified(cpss_exact::Verdict),
}

/// The truth lies within `error` of `value`.
#[derive(Clone, Copy)]
pub struct Computed {
    pub value: f64,
    pub error: f64,
    pub states: usize,
}

impl Computed {
    /// For a query with a threshold.
    fn verdict(self, query: &Query) -> Option<Verdict> {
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

    fn interval(self, query: &Query) -> [f64; 2] {
        let ends = [self.value - self.error, self.value + self.error];
        if let QueryKind::Probability { .. } = query.kind { ends.map(|end| end.clamp(0.0, 1.0)) } else { ends }
    }
}

impl Report<'_> {
    pub fn status(&self) -> Status {
        let is_shown = |(query, finding): &(&Query, Finding)| match finding {
            Finding::Estimated(Answer { partial: true, .. }) => false,
            Finding::Estimated(Answer { estimate: Estimate::Threshold { verdict, .. }, .. }) => {
                *verdict == Verdict::Holds
            }
            Finding::Estimated(Answer {
                estimate: Estimate::Probability { value, .. } | Estimate::Mean { value, .. },
                ..
            }) => value.is_some(),
            Finding::Computed(computed) => computed.verdict(query).is_none_or(|verdict| verdict == Verdict::Holds),
            Finding::Verified(verdict) => matches!(verdict, cpss_exact::Verdict::Known { holds: true, .. }),
        };
        if self.findings.iter().all(is_shown) { Status::Fine } else { Status::NotShown }
    }

    fn estimates(&self) -> impl Iterator<Item = &Answer> {
        self.findings
            .iter()
            .filter_map(|(_, finding)| if let Finding::Estimated(answer) = finding { Some(answer) } else { None })
    }

    fn is_partial(&self) -> bool {
        self.estimates().any(|answer| answer.partial)
    }
}
