//! Answers, for a person or as JSON or CSV.

mod comparison;
mod csv;
mod json;
mod repair;
mod search;
mod space;
mod sweep;
mod text;
mod trace;

use std::path::Path;

use cpss_compiler::model::{Query, QueryKind};
use cpss_exact::Computed;
pub use cpss_report::counted;
use cpss_runtime::stats::Verdict;
use cpss_runtime::{Answer, Estimate, Settings};
use cpss_study::{Finding, Point, QueryFingerprint};

pub use self::comparison::{Comparison, Design};
pub use self::csv::Columns;
pub use self::json::read_saved;
pub use self::repair::{Effects, RepairReport};
pub use self::search::Conclusion;
pub use self::space::SpaceSummary;
pub use self::sweep::{Table, sweep_json};
pub use self::text::{assurance, finding_lines};
pub use self::trace::trace_lines;
use crate::Status;

pub struct Report<'a> {
    pub file: &'a Path,
    pub params: &'a [(String, String)],
    pub settings: Settings,
    pub findings: &'a [(Query, Finding)],
    pub fingerprints: &'a [QueryFingerprint],
    /// Some findings may then be partial, or missing.
    pub is_interrupted: bool,
}

impl<'a> Report<'a> {
    pub fn of(file: &'a Path, settings: Settings, point: &'a Point) -> Report<'a> {
        Report {
            file,
            params: &point.params,
            settings,
            findings: &point.findings,
            fingerprints: &point.fingerprints,
            is_interrupted: false,
        }
    }

    pub fn status(&self) -> Status {
        let is_shown = |(query, finding): &(Query, Finding)| match finding {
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
        if !self.is_interrupted && self.findings.iter().all(is_shown) { Status::Fine } else { Status::NotShown }
    }
}

/// Whether its answer is true or false.
pub fn has_verdict(query: &Query) -> bool {
    matches!(query.kind, QueryKind::Verify(_) | QueryKind::Probability { threshold: Some(_), .. })
}
