//! What simulation runs say about a model: intervals, verdicts, and how many runs they take.
//!
//! Every promise here assumes independent runs, added in an order that does not depend on their outcomes (by run
//! number, not by which finished first). An undecided run, one that was cut off, is always read in the way that makes
//! a claim weaker. Throughout, `alpha` is `1 - confidence`, and `confidence` is in `[0.5, 1)`.

mod beta;
mod difference;
mod extremes;
mod mean;
mod moments;
mod probability;
mod threshold;
mod times;

use serde::{Deserialize, Serialize};

pub use difference::{Counts, difference_of_probabilities};
pub(crate) use mean::{Mean, runs_for_mean};
pub use probability::clopper_pearson;
pub(crate) use probability::runs_for_probability;
pub(crate) use threshold::ThresholdTest;
pub use threshold::Verdict;
pub use times::TimeSummary;
pub(crate) use times::{MOST_KEPT, Times};

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Interval {
    /// Every difference between a number of this interval and one of `other`.
    pub fn minus(self, other: Interval) -> Interval {
        Interval { low: self.low - other.high, high: self.high - other.low }
    }

    fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }
}
