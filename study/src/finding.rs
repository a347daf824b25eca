//! The answer to one query, by whichever method.

use cpss_compiler::model::{Query, QueryKind};
use cpss_exact::Computed;
use cpss_runtime::stats::{Interval, Verdict};
use cpss_runtime::{Answer, Estimate, Settings};
use serde::{Deserialize, Serialize};

/// The answer to one query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    /// By simulation.
    Estimated(Answer),
    /// By `--exact`.
    Computed(Computed),
    /// Of a `verify` query.
    Verified(cpss_exact::Verdict),
}

/// What a row of a table, or a point of a curve, shows of a finding.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// The probability or the mean, if there is one.
    pub estimate: Option<f64>,
    /// A confidence interval, or the bounds of an exact value.
    pub interval: Option<Interval>,
    /// For a simulated mean: whether the interval rests on a normal approximation.
    pub is_approximate: Option<bool>,
    /// For a simulated answer.
    pub runs: Option<u64>,
    /// For a threshold and for `verify`, where `TooClose` stands for undecided.
    pub verdict: Option<Verdict>,
}

impl Finding {
    /// Whether it could be an answer to that query, which one from a file need not be.
    pub fn fits(&self, query: &Query) -> bool {
        match (self, &query.kind) {
            (Finding::Verified(_), kind) => matches!(kind, QueryKind::Verify(_)),
            (_, QueryKind::Verify(_)) => false,
            (Finding::Computed(computed), _) => Settings::PRECISIONS.contains(&computed.error),
            (Finding::Estimated(answer), kind) => matches!(
                (&answer.estimate, kind),
                (Estimate::Probability { .. }, QueryKind::Probability { threshold: None, .. })
                    | (Estimate::Threshold { .. }, QueryKind::Probability { threshold: Some(_), .. })
                    | (Estimate::Mean { .. }, QueryKind::Expectation { .. })
            ),
        }
    }

    /// `query` is the one that this answers.
    pub fn summary(&self, query: &Query) -> Summary {
        match self {
            Finding::Estimated(Answer { estimate, runs, .. }) => {
                let rest = Summary { runs: Some(*runs), ..Summary::default() };
                match *estimate {
                    Estimate::Probability { value, interval, .. } => {
                        Summary { estimate: value, interval: Some(interval), ..rest }
                    }
                    Estimate::Threshold { value, verdict, .. } => {
                        Summary { estimate: value, verdict: Some(verdict), ..rest }
                    }
                    Estimate::Mean { value, interval, range } => {
                        Summary { estimate: value, interval, is_approximate: Some(range.is_none()), ..rest }
                    }
                }
            }
            Finding::Computed(computed) => {
                let [low, high] = computed.interval(query);
                let (interval, verdict) = (Some(Interval { low, high }), computed.verdict(query));
                Summary { estimate: Some(computed.value), interval, verdict, ..Summary::default() }
            }
            Finding::Verified(verified) => {
                let verdict = match verified {
                    cpss_exact::Verdict::Known { holds: true, .. } => Verdict::Holds,
                    cpss_exact::Verdict::Known { holds: false, .. } => Verdict::Fails,
                    cpss_exact::Verdict::Unknown(_) => Verdict::TooClose,
                };
                Summary { verdict: Some(verdict), ..Summary::default() }
            }
        }
    }
}
