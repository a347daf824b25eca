//! An interval for the difference `q - p` of two probabilities, from two independent samples of one fixed size `n`.
//!
//! It is the overlap of two intervals, which share `alpha`:
//!
//! - The successes under `q` and the failures under `p` are `2n` trials whose mean chance is `(1 + q - p) / 2`. By
//!   Hoeffding's theorem on unequal trials, their total is no likelier to lie 1 or more beyond its mean than a binomial
//!   count is, so the Clopper-Pearson interval holds for it. This is narrow for chances near a half.
//! - The difference of an interval for `q` and one for `p`. This is narrow for chances near 0 or 1.

use super::{Interval, clopper_pearson};

const POOLED_SHARE_OF_ALPHA: f64 = 0.8;

/// How the runs of a probability came out.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    /// The runs in which the formula held.
    pub successes: u64,
    /// Those that reached the step limit.
    pub undecided: u64,
    /// All runs, including the other two.
    pub runs: u64,
}

impl Counts {
    fn failures(self) -> u64 {
        self.runs - self.successes - self.undecided
    }
}

/// For the second probability less the first. There is none for samples that are empty or differ in size.
pub fn difference_of_probabilities(first: Counts, second: Counts, confidence: f64) -> Option<Interval> {
    if first.runs != second.runs || first.runs == 0 {
        return None;
    }
    let alpha = 1.0 - confidence;
    let own_confidence = 1.0 - alpha * (1.0 - POOLED_SHARE_OF_ALPHA) / 2.0;
    let own = |counts: Counts| clopper_pearson(counts.successes, counts.undecided, counts.runs, own_confidence);
    let separate = own(second).minus(own(first));
    let alpha = alpha * POOLED_SHARE_OF_ALPHA;
    Some(Interval {
        low: separate.low.max(pooled_lower_end(first, second, alpha)),
        high: separate.high.min(0.0 - pooled_lower_end(second, first, alpha)),
    })
}

fn pooled_lower_end(first: Counts, second: Counts, alpha: f64) -> f64 {
    let (count, trials) = (second.successes + first.failures(), 2 * first.runs);
    // Within 1 of the mean, Hoeffding's theorem says nothing, and Markov's inequality takes over.
    let highest_proven = (count as f64 - 1.0).max(count as f64 * alpha / 2.0) / trials as f64;
    2.0 * clopper_pearson(count, 0, trials, 1.0 - alpha).low.min(highest_proven) - 1.0
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{Binomial, Discrete};

    use super::*;

    fn interval(first: u64, second: u64, runs: u64, confidence: f64) -> Interval {
        let [first, second] = [first, second].map(|successes| Counts { successes, undecided: 0, runs });
        difference_of_probabilities(first, second, confidence).unwrap()
    }

    #[test]
    fn each_end_is_wrong_at_most_half_of_alpha() {
        let chances = [0.0, 0.0005, 0.01, 0.05, 0.2, 0.35, 0.49, 0.5, 0.52, 0.7, 0.9, 0.98, 0.9995, 1.0];
        for (runs, confidence) in [(1, 0.5), (2, 0.95), (7, 0.5), (25, 0.99), (60, 0.95)] {
            let outcomes: Vec<(u64, u64, Interval)> =
                (0..=runs).flat_map(|x| (0..=runs).map(move |y| (x, y, interval(x, y, runs, confidence)))).collect();
            for (p, q) in chances.into_iter().flat_map(|p| chances.map(|q| (p, q))) {
                let [first, second] = [p, q].map(|chance| Binomial::new(chance, runs).unwrap());
                let chance_that = |misses: &dyn Fn(Interval) -> bool| -> f64 {
                    let missed = outcomes.iter().filter(|(_, _, interval)| misses(*interval));
                    missed.map(|(x, y, _)| first.pmf(*x) * second.pmf(*y)).sum()
                };
                let worst = chance_that(&|found| found.low > q - p).max(chance_that(&|found| found.high < q - p));
                assert!(worst <= (1.0 - confidence) / 2.0, "{p} and {q} in {runs} runs: {worst}");
            }
        }
    }

    #[test]
    fn it_tells_apart_chances_whose_own_intervals_overlap() {
        assert!(clopper_pearson(5000, 0, 10_000, 0.95).high > clopper_pearson(5170, 0, 10_000, 0.95).low);
        assert!(interval(5000, 5170, 10_000, 0.95).low > 0.0);
    }

    #[test]
    fn it_tells_apart_rare_events() {
        assert!(interval(10, 70, 10_000, 0.95).low > 0.0);
    }

    #[test]
    fn undecided_runs_may_have_gone_either_way() {
        let counts = Counts { successes: 40, undecided: 20, runs: 100 };
        let found = difference_of_probabilities(counts, counts, 0.95).unwrap();
        assert!(found.low <= interval(60, 40, 100, 0.95).low && found.high >= interval(40, 60, 100, 0.95).high);
    }
}
