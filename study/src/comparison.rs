//! The difference that a change of design makes to one query.

use std::f64::consts::SQRT_2;

use cpss_runtime::Settings;
use cpss_runtime::stats::{Interval, difference_of_probabilities};

use crate::{Finding, Point};

/// How the answer to one query differs between two designs.
#[derive(Clone, Debug)]
pub struct Difference {
    /// Its name.
    pub query: String,
    /// Of each design.
    pub estimates: [Option<f64>; 2],
    /// Of the second less the first. There is none if either was given up.
    pub interval: Option<Interval>,
    /// Whether the interval rests on a normal approximation.
    pub is_approximate: bool,
    /// Of each design, if they were simulated.
    pub runs: Option<[u64; 2]>,
    /// The runs of both designs that reached the step limit.
    pub undecided: u64,
}

/// The design with the higher answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Higher {
    /// Design A.
    First,
    /// Design B.
    Second,
}

/// What to simulate each design with. Their seeds differ, since the interval needs independent samples, and each has
/// half of the error, so that the intervals of two means hold together.
pub fn settings_for_comparing(asked: Settings) -> [Settings; 2] {
    let first = Settings { precision: asked.precision / SQRT_2, confidence: (1.0 + asked.confidence) / 2.0, ..asked };
    [first, Settings { seed: asked.seed.wrapping_add(1), ..first }]
}

impl Difference {
    /// For each query of the first design that the second has too. The findings must not be partial.
    pub fn between(first: &Point, second: &Point, confidence: f64) -> Vec<Difference> {
        let difference = |(query, finding): &(_, Finding)| {
            let first = finding.summary(query);
            let (other_query, other) = second.findings.iter().find(|(other, _)| other.name == query.name)?;
            let second = other.summary(other_query);
            let mut interval = second.interval.zip(first.interval).map(|(second, first)| second.minus(first));
            let mut undecided = 0;
            if let (Finding::Estimated(first), Finding::Estimated(second)) = (finding, other) {
                undecided = first.undecided + second.undecided;
                if let Some((first, second)) = first.counts().zip(second.counts()) {
                    interval = difference_of_probabilities(first, second, confidence);
                }
            }
            Some(Difference {
                query: query.name.clone(),
                estimates: [first.estimate, second.estimate],
                interval: interval.filter(|_| first.estimate.and(second.estimate).is_some()),
                is_approximate: first.is_approximate == Some(true) || second.is_approximate == Some(true),
                runs: first.runs.zip(second.runs).map(Into::into),
                undecided,
            })
        };
        first.findings.iter().filter_map(difference).collect()
    }

    /// The second less the first.
    pub fn estimate(&self) -> Option<f64> {
        Some(self.estimates[1]? - self.estimates[0]?)
    }

    /// Nothing if it is too close to call.
    pub fn higher(&self) -> Option<Higher> {
        let Interval { low, high } = self.interval?;
        (low > 0.0).then_some(Higher::Second).or((high < 0.0).then_some(Higher::First))
    }
}
