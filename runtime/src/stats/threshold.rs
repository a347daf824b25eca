//! A sequential test of a probability `p` against a threshold `t`, by two of Wald's likelihood ratios at once.
//!
//! One ratio weighs `t + d` against `t` and the other `t - d` against `t`, where `d` is the precision, shrunk on each
//! side to at most half the room left before 0 or 1. A ratio is a supermartingale whenever `p` is not on its side of
//! `t`, so by Ville's inequality it then reaches `1 / alpha` with probability at most `alpha`. Hence:
//!
//! - A wrong `Holds` or `Fails` has probability at most `alpha` for every `p`. There is no indifference zone.
//! - `TooClose`, given when both ratios are at most `alpha`, has probability at most `alpha` when `|p - t| >= d`. For
//!   this promise, undecided runs must be counted as outcomes that pull `p` towards `t`.
//! - The test ends with probability 1: one ratio always drifts down, and the other cannot stay between the limits.

use serde::{Deserialize, Serialize};

/// As a multiple of the mean length of the slowest test.
const LONG_TEST: f64 = 3.0;

/// The answer to `probability(...) >= t` or `<= t`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// The claim is true.
    Holds,
    /// It is false.
    Fails,
    /// The runs put the probability within the precision of the threshold, or too many of them were undecided.
    TooClose,
}

/// A test of `p >= threshold` or of `p <= threshold`.
#[derive(Clone, Debug)]
pub struct ThresholdTest {
    /// The evidence for each verdict.
    holds: LogRatio,
    fails: LogRatio,
    /// Also the outcome that speaks for the claim.
    at_least: bool,
    /// `ln(1 / alpha)`.
    limit: f64,
    verdict: Option<Verdict>,
}

impl ThresholdTest {
    /// Tests `p >= threshold` if `at_least`, and otherwise `p <= threshold`, for a threshold in `0..=1`.
    pub fn new(threshold: f64, at_least: bool, precision: f64, confidence: f64) -> ThresholdTest {
        let above = LogRatio::new(threshold, 1.0 - threshold, precision);
        let below = LogRatio::new(1.0 - threshold, threshold, precision);
        let (holds, fails) = if at_least { (above, below) } else { (below, above) };
        let always_holds = if at_least { threshold <= 0.0 } else { threshold >= 1.0 };
        let verdict = always_holds.then_some(Verdict::Holds);
        ThresholdTest { holds, fails, at_least, limit: -(1.0 - confidence).ln(), verdict }
    }

    /// More runs than most tests take, whatever the probability. A ratio without drift is the slowest: on average it
    /// takes the square of the limit over the variance of a step.
    pub(crate) fn runs_if_long(&self) -> u64 {
        let mean_runs = |ratio: &LogRatio| {
            let (up, down) = (self.limit / ratio.if_seen, self.limit / -ratio.if_not_seen);
            up.max(1.0) * down.max(1.0)
        };
        let moving = [&self.holds, &self.fails].into_iter().filter(|ratio| ratio.value.is_finite());
        (LONG_TEST * moving.map(mean_runs).fold(0.0, f64::max)) as u64
    }

    /// Adds one run. `None` is undecided, and counts against both `Holds` and `Fails`.
    ///
    /// The first verdict is final, so runs added after it change nothing.
    #[inline]
    pub fn add(&mut self, success: Option<bool>) {
        if self.verdict.is_some() {
            return;
        }
        self.holds.add(success == Some(self.at_least));
        self.fails.add(success == Some(!self.at_least));
        if self.holds.value >= self.limit {
            self.verdict = Some(Verdict::Holds);
        } else if self.fails.value >= self.limit {
            self.verdict = Some(Verdict::Fails);
        } else if self.holds.value <= -self.limit && self.fails.value <= -self.limit {
            self.verdict = Some(Verdict::TooClose);
        }
    }

    /// `None` while more runs are needed.
    pub fn verdict(&self) -> Option<Verdict> {
        self.verdict
    }
}

/// The logarithm of the likelihood ratio for an outcome being more likely than the threshold says.
#[derive(Clone, Debug)]
struct LogRatio {
    value: f64,
    if_seen: f64,
    if_not_seen: f64,
}

impl LogRatio {
    /// `room` is `1 - chance`, passed apart because subtracting twice would round a tiny threshold away.
    fn new(chance: f64, room: f64, precision: f64) -> LogRatio {
        if room <= 0.0 {
            // Nothing is more likely than certain, so this side is ruled out from the start.
            return LogRatio { value: f64::NEG_INFINITY, if_seen: 0.0, if_not_seen: 0.0 };
        }
        let shift = precision.min(room / 2.0);
        // One sighting disproves a chance of zero.
        let if_seen = if chance <= 0.0 { f64::INFINITY } else { (shift / chance).ln_1p() };
        LogRatio { value: 0.0, if_seen, if_not_seen: (-shift / room).ln_1p() }
    }

    #[inline]
    fn add(&mut self, seen: bool) {
        self.value += if seen { self.if_seen } else { self.if_not_seen };
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[derive(Debug, Default)]
    struct Chances {
        holds: f64,
        fails: f64,
        too_close: f64,
    }

    /// The chance of each verdict to within 1e-7, by following every count of successes run after run.
    fn exact_chances(test: &ThresholdTest, p: f64) -> Chances {
        let mut chances = Chances::default();
        let mut running = BTreeMap::from([(0, (test.clone(), 1.0))]);
        while running.values().map(|(_, chance)| chance).sum::<f64>() > 1e-7 {
            for (successes, (test, chance)) in std::mem::take(&mut running) {
                for (success, chance) in [(false, chance * (1.0 - p)), (true, chance * p)] {
                    let mut test = test.clone();
                    test.add(Some(success));
                    *match test.verdict() {
                        Some(Verdict::Holds) => &mut chances.holds,
                        Some(Verdict::Fails) => &mut chances.fails,
                        Some(Verdict::TooClose) => &mut chances.too_close,
                        None => &mut running.entry(successes + u32::from(success)).or_insert((test, 0.0)).1,
                    } += chance;
                }
            }
        }
        chances
    }

    fn finish(mut test: ThresholdTest, mut run: impl FnMut() -> Option<bool>) -> (Verdict, u32) {
        for runs in 0..10_000_000 {
            if let Some(verdict) = test.verdict() {
                return (verdict, runs);
            }
            test.add(run());
        }
        panic!("no verdict from {test:?}");
    }

    #[test]
    fn exact_errors_are_at_most_alpha_at_and_around_the_threshold() {
        for (threshold, precision, confidence) in
            [(0.5, 0.1, 0.95), (0.9, 0.1, 0.99), (0.02, 0.05, 0.9), (0.3, 0.5, 0.5), (0.5, 0.25, 0.999)]
        {
            let alpha = 1.0 - confidence;
            let (down, up) = (f64::min(precision, threshold / 2.0), f64::min(precision, (1.0 - threshold) / 2.0));
            for at_least in [true, false] {
                let test = ThresholdTest::new(threshold, at_least, precision, confidence);
                for steps in [-2.0, -1.0, -0.5, -0.01, 0.0, 0.01, 0.5, 1.0, 2.0] {
                    let p = threshold + steps * if steps < 0.0 { down } else { up };
                    let chances = exact_chances(&test, p);
                    let (says_above, says_below) =
                        if at_least { (chances.holds, chances.fails) } else { (chances.fails, chances.holds) };
                    let case = format!("p = {p} against {threshold}: {chances:?}");
                    assert!(steps > 0.0 || says_above <= alpha, "{case}");
                    assert!(steps < 0.0 || says_below <= alpha, "{case}");
                    assert!(steps.abs() < 1.0 || chances.too_close <= alpha, "{case}");
                }
            }
        }
    }

    #[test]
    fn hiding_one_outcome_as_undecided_does_not_cause_wrong_verdicts() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (hidden, wrong) in [(false, Verdict::Holds), (true, Verdict::Fails)] {
            let mut run = || Some(rng.random_bool(0.5)).filter(|&success| success != hidden || rng.random_bool(0.5));
            let verdicts = (0..4000).map(|_| finish(ThresholdTest::new(0.5, true, 0.2, 0.95), &mut run).0);
            let errors = verdicts.filter(|&verdict| verdict == wrong).count();
            assert!(errors <= 200, "{errors} of 4000");
        }
    }

    #[test]
    fn ends_too_close_when_every_run_is_undecided() {
        for (threshold, at_least) in [(0.0, false), (0.001, true), (0.5, true), (0.999, false), (1.0, true)] {
            assert_eq!(finish(ThresholdTest::new(threshold, at_least, 0.01, 0.95), || None).0, Verdict::TooClose);
        }
    }

    #[test]
    fn claims_that_are_always_true_need_no_runs() {
        assert_eq!(ThresholdTest::new(0.0, true, 0.01, 0.95).verdict(), Some(Verdict::Holds));
        assert_eq!(ThresholdTest::new(1.0, false, 0.01, 0.95).verdict(), Some(Verdict::Holds));
    }

    #[test]
    fn certainty_can_be_refuted_but_never_shown() {
        for (threshold, at_least) in [(1.0, true), (0.0, false), (-0.0, false)] {
            let test = ThresholdTest::new(threshold, at_least, 0.01, 0.95);
            // 299 is the first power of 0.99 below 0.05.
            assert_eq!(finish(test.clone(), || Some(at_least)), (Verdict::TooClose, 299));
            let mut outcomes = std::iter::repeat_n(at_least, 200).chain([!at_least]);
            assert_eq!(finish(test, || outcomes.next()), (Verdict::Fails, 201));
        }
    }

    #[test]
    fn the_first_verdict_is_final() {
        let mut test = ThresholdTest::new(0.5, true, 0.1, 0.95);
        (0..100).for_each(|_| test.add(Some(true)));
        (0..10_000).for_each(|_| test.add(Some(false)));
        assert_eq!(test.verdict(), Some(Verdict::Holds));
    }
}
