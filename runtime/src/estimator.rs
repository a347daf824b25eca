//! Turns the readings of one query into its answer, and decides how many it needs.

use serde::{Deserialize, Serialize};

use crate::analysis::Settings;
use crate::bytecode::Question;
use crate::run::{Reading, Sample};
use crate::shard::Shard;
use crate::stats::{self, Counts, Interval, Mean, ThresholdTest, TimeSummary, Times, Verdict};

/// If this many of the first `TRIAL_RUNS` reach the step limit, the others would only take long to say as little.
pub(crate) const HOPELESS_RUNS: u64 = 16;
const TRIAL_RUNS: u64 = 128;

/// What the runs say about one query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// The answer itself.
    pub estimate: Estimate,
    /// The runs that it rests on.
    pub runs: u64,
    /// The runs that reached the step limit without an answer.
    pub undecided: u64,
    /// The transitions of all those runs.
    pub steps: u64,
    /// The analysis was cancelled before this query had all its runs.
    pub partial: bool,
}

impl Answer {
    /// For a probability that was not given up.
    pub fn counts(&self) -> Option<Counts> {
        let Estimate::Probability { value: Some(value), .. } = self.estimate else { return None };
        let successes = (value * self.runs as f64 - self.undecided as f64 / 2.0).round() as u64;
        Some(Counts { successes, undecided: self.undecided, runs: self.runs })
    }
}

/// A value is absent if no run was decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Estimate {
    /// Of `probability(...)`.
    Probability {
        /// The share of successes, with an undecided run as half of one.
        value: Option<f64>,
        /// Clopper and Pearson's, widened both ways by the undecided runs.
        interval: Interval,
        /// When an `eventually` or `until` came true.
        time: Option<TimeSummary>,
    },
    /// A sequential test stops on what it sees, so a fixed-size interval would not be valid.
    Threshold {
        /// The share of successes, with an undecided run as half of one.
        value: Option<f64>,
        /// The answer.
        verdict: Verdict,
        /// The runs were used up before the test had a verdict of its own.
        is_cut_short: bool,
    },
    /// Of `expected(...)`.
    Mean {
        /// With an undecided run as the middle of the range. It is absent if there is such a run and no range.
        value: Option<f64>,
        /// Anderson's bound if the range is known. Otherwise it is Student's, which is approximate.
        interval: Option<Interval>,
        /// The values that a run can have, if they are known.
        range: Option<Interval>,
    },
}

enum Method {
    /// `times` is dropped once a success comes without its time.
    Proportion {
        times: Option<Times>,
    },
    Test(ThresholdTest),
    Mean(Mean, Option<Interval>),
}

pub(crate) struct Estimator {
    method: Method,
    settings: Settings,
    /// Unknown for a sequential test.
    pub planned: Option<u64>,
    runs: u64,
    successes: u64,
    undecided: u64,
    steps: u64,
}

impl Estimator {
    /// For a shard that is not the whole, it only says when to stop: its answer means nothing.
    pub fn new(question: &Question, settings: Settings, shard: Shard) -> Estimator {
        let Settings { precision, confidence, runs, .. } = settings;
        let (method, planned) = match question {
            Question::Probability { threshold: None, .. } => {
                let planned = runs.unwrap_or_else(|| stats::runs_for_probability(precision, confidence));
                (Method::Proportion { times: Some(Times::default()) }, Some(planned))
            }
            Question::Probability { threshold: Some(threshold), .. } => {
                let test = ThresholdTest::new(threshold.probability, threshold.at_least, precision, confidence);
                // A shard cannot tell where the test will end. Unless its own runs decide, it prepares for a long one.
                let foreseen = (shard != Shard::WHOLE).then(|| test.runs_if_long());
                (Method::Test(test), runs.into_iter().chain(foreseen).min())
            }
            Question::Expectation { range, .. } => {
                let planned = runs.unwrap_or_else(|| stats::runs_for_mean(precision, confidence));
                (Method::Mean(Mean::new(*range, planned, confidence), *range), Some(planned))
            }
        };
        let planned = planned.map(|runs| shard.share_of(runs));
        Estimator { method, settings, planned, runs: 0, successes: 0, undecided: 0, steps: 0 }
    }

    pub fn is_sequential(&self) -> bool {
        matches!(self.method, Method::Test(_))
    }

    /// Some runs were undecided, and it is too early to tell whether the query will be given up.
    pub fn is_on_trial(&self) -> bool {
        self.undecided > 0 && self.runs < TRIAL_RUNS
    }

    fn is_hopeless(&self) -> bool {
        self.undecided == HOPELESS_RUNS && self.runs <= TRIAL_RUNS && self.settings.runs.is_none()
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        Some(self.runs) == self.planned
            || self.is_hopeless()
            || matches!(&self.method, Method::Test(test) if test.verdict().is_some())
    }

    #[inline]
    pub fn add(&mut self, Sample { reading, steps }: Sample) {
        let success = matches!(reading, Reading::True { .. });
        self.runs += 1;
        self.steps = self.steps.saturating_add(steps);
        self.successes += u64::from(success);
        self.undecided += u64::from(reading == Reading::Undecided);
        match (&mut self.method, reading) {
            (Method::Proportion { times: Some(times) }, Reading::True { time: Some(time) }) => times.add(time),
            (Method::Proportion { times }, Reading::True { time: None }) => *times = None,
            (Method::Proportion { .. }, _) => {}
            (Method::Test(test), _) => test.add((reading != Reading::Undecided).then_some(success)),
            (Method::Mean(mean, range), Reading::Value(value)) => mean.add(Some(without_rounding_error(value, *range))),
            (Method::Mean(mean, _), _) => mean.add(None),
        }
    }

    pub fn answer(self) -> Answer {
        let Estimator { runs, successes, undecided, steps, .. } = self;
        let partial = !self.is_done();
        // Undecided runs count as neither, so the estimate lies midway between all of them failing and succeeding.
        let value = (runs > undecided).then(|| (successes as f64 + undecided as f64 / 2.0) / runs as f64);
        let is_hopeless = self.is_hopeless();
        let estimate = match self.method {
            // Having stopped on what it saw, it has no valid interval.
            Method::Proportion { .. } if is_hopeless => {
                Estimate::Probability { value: None, interval: Interval { low: 0.0, high: 1.0 }, time: None }
            }
            Method::Mean(_, range) if is_hopeless => Estimate::Mean { value: None, interval: range, range },
            Method::Proportion { times } => Estimate::Probability {
                value,
                interval: stats::clopper_pearson(successes, undecided, runs, self.settings.confidence),
                time: times.and_then(Times::summary),
            },
            Method::Test(test) => Estimate::Threshold {
                value,
                verdict: test.verdict().unwrap_or(Verdict::TooClose),
                is_cut_short: test.verdict().is_none(),
            },
            Method::Mean(mean, range) => Estimate::Mean {
                value: mean.estimate(),
                interval: mean.interval(),
                range: range.filter(|_| !mean.is_approximate()),
            },
        };
        Answer { estimate, runs, undecided, steps, partial }
    }
}

/// An integral that stays at the end of its range can add up to a hair beyond it.
fn without_rounding_error(value: f64, range: Option<Interval>) -> f64 {
    let inside = range.map_or(value, |range| value.clamp(range.low, range.high));
    if (value - inside).abs() <= 1e-9 * inside.abs() { inside } else { value }
}
