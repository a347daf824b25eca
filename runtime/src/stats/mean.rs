//! The interval for an expected value: Anderson's bound when the range is known, and otherwise Student's t.
//!
//! By the Dvoretzky-Kiefer-Wolfowitz (DKW) inequality, the empirical distribution function of `n` runs is everywhere
//! within `epsilon = sqrt(ln(2 / alpha) / 2n)` of the true one, except with probability `alpha`. Anderson's bound is
//! the lowest and highest mean in that band: move the most extreme `epsilon * n` samples to the opposite end of the
//! range. It holds for every distribution on the range, at any number of runs that was not chosen by looking at them.
//!
//! Without a range no sound interval exists. Student's t is approximate, and too narrow when rare values matter.

use super::{Interval, beta, extremes::Largest, moments::Moments};

/// The number of runs that puts both ends within `precision` times the range of the estimate.
///
/// Undecided runs widen the interval beyond that.
pub fn runs_for_mean(precision: f64, confidence: f64) -> u64 {
    (dkw_constant(confidence) / (precision * precision)).ceil() as u64
}

/// The value of `n * epsilon^2`.
fn dkw_constant(confidence: f64) -> f64 {
    (2.0 / (1.0 - confidence)).ln() / 2.0
}

/// The value of `epsilon * n`. It grows with the runs, so what is kept for the planned runs is enough for fewer.
fn samples_to_move(runs: u64, confidence: f64) -> f64 {
    (runs as f64 * dkw_constant(confidence)).sqrt()
}

/// A streaming estimate of an expected value, in memory that grows with the square root of the planned runs.
#[derive(Clone, Debug)]
pub struct Mean {
    confidence: f64,
    range: Option<Interval>,
    decided: Moments,
    undecided: u64,
    largest: Largest,
    negated_smallest: Largest,
}

impl Mean {
    /// A range that is infinite, or that a sample turns out to lie outside, counts as unknown.
    pub fn new(range: Option<Interval>, planned_runs: u64, confidence: f64) -> Mean {
        let wanted = samples_to_move(planned_runs, confidence).ceil() as usize;
        Mean {
            confidence,
            range: range.filter(|range| (range.high - range.low).is_finite()),
            decided: Moments::default(),
            undecided: 0,
            largest: Largest::new(wanted),
            negated_smallest: Largest::new(wanted),
        }
    }

    /// Adds one run. `None` is a run that was cut off undecided.
    #[inline]
    pub fn add(&mut self, value: Option<f64>) {
        let Some(value) = value else {
            self.undecided += 1;
            return;
        };
        self.decided.add(value);
        if self.range.is_some_and(|range| range.contains(value)) {
            self.largest.add(value);
            self.negated_smallest.add(-value);
        } else {
            self.range = None;
        }
    }

    /// An undecided run counts as the middle of the range, and without a range there is no telling. Leaving it out
    /// would favour short runs.
    pub fn estimate(&self) -> Option<f64> {
        let mean = self.decided.mean()?;
        if self.undecided == 0 {
            return Some(mean);
        }
        let share = self.undecided as f64 / (self.decided.count() + self.undecided) as f64;
        self.range.map(|range| mean + share * (range.low.midpoint(range.high) - mean))
    }

    /// With a known range there is always an interval, and undecided runs count as the worst end each way. More runs
    /// than planned leave it sound, though wider than it need be.
    ///
    /// With an unknown range there is none if a run is undecided, a sample is not finite, or there are fewer than two.
    pub fn interval(&self) -> Option<Interval> {
        match self.range {
            Some(range) => Some(self.anderson_interval(range)),
            None => self.student_interval(),
        }
    }

    /// Whether the interval rests on a normal approximation, and so may cover less often than the confidence says.
    pub fn is_approximate(&self) -> bool {
        self.range.is_none()
    }

    fn anderson_interval(&self, range: Interval) -> Interval {
        let Some(mean) = self.decided.mean().filter(|mean| mean.is_finite()) else { return range };
        Interval {
            low: self.lowest_mean(mean, range.low, &self.largest),
            high: -self.lowest_mean(-mean, -range.high, &self.negated_smallest) + 0.0, // Adding zero turns -0 into 0.
        }
    }

    /// The mean once the largest samples and the undecided runs are moved to `floor`.
    fn lowest_mean(&self, mean: f64, floor: f64, largest: &Largest) -> f64 {
        let runs = self.decided.count() + self.undecided;
        let to_move = samples_to_move(runs, self.confidence);
        let (runs, decided) = (runs as f64, self.decided.count() as f64);
        if decided <= to_move {
            return floor;
        }
        // Only a fraction of the last sample moves.
        let weights = (0..to_move.ceil() as u64).map(|moved| (to_move - moved as f64).min(1.0) / runs);
        let drop: f64 = weights.zip(largest.descending()).map(|(weight, value)| weight * (value - floor)).sum();
        floor + (decided / runs * (mean - floor) - drop).max(0.0)
    }

    fn student_interval(&self) -> Option<Interval> {
        if self.undecided > 0 {
            return None;
        }
        let (mean, variance, runs) = (self.decided.mean()?, self.decided.variance()?, self.decided.count());
        let margin = beta::student_critical_value(runs - 1, self.confidence) * (variance / runs as f64).sqrt();
        Some(Interval { low: mean - margin, high: mean + margin })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    const RANGE: Interval = Interval { low: -3.0, high: 7.0 };

    fn mean_of(range: Option<Interval>, planned_runs: u64, confidence: f64, samples: &[Option<f64>]) -> Mean {
        let mut mean = Mean::new(range, planned_runs, confidence);
        samples.iter().for_each(|&sample| mean.add(sample));
        mean
    }

    /// Anderson's bound by its definition: the area above the empirical distribution function, shifted by epsilon.
    fn anderson_by_sorting(samples: &[Option<f64>], confidence: f64) -> Interval {
        let runs = samples.len() as f64;
        let epsilon = ((2.0 / (1.0 - confidence)).ln() / (2.0 * runs)).sqrt();
        let end = |undecided_as: f64, shift: f64| {
            let mut points: Vec<f64> = samples.iter().map(|sample| sample.unwrap_or(undecided_as)).collect();
            points.extend([RANGE.low, RANGE.high]);
            points.sort_by(f64::total_cmp);
            let height = |below: usize| 1.0 - (below as f64 / runs + shift).clamp(0.0, 1.0);
            let areas = points.windows(2).enumerate().map(|(below, pair)| (pair[1] - pair[0]) * height(below));
            RANGE.low + areas.sum::<f64>()
        };
        Interval { low: end(RANGE.low, epsilon), high: end(RANGE.high, -epsilon) }
    }

    /// Skewed samples in `RANGE`: sometimes with ties, sometimes sorted, sometimes with undecided runs.
    fn random_samples(rng: &mut Xoshiro256PlusPlus) -> Vec<Option<f64>> {
        let runs = 2f64.powf(rng.random_range(0.0..11.0)) as usize;
        let (skew, ties) = (rng.random_range(0.1..8.0), rng.random_bool(0.3));
        let undecided = [0.0, 0.0, 0.05, 0.9, 1.0][rng.random_range(0..5)];
        let mut sample = || {
            let value = RANGE.low + 10.0 * rng.random::<f64>().powf(skew);
            (!rng.random_bool(undecided)).then_some(if ties { value.round() } else { value })
        };
        let mut samples: Vec<_> = (0..runs).map(|_| sample()).collect();
        if rng.random_bool(0.2) {
            samples.sort_by(|a, b| a.partial_cmp(b).unwrap());
        }
        samples
    }

    #[test]
    fn streaming_equals_sorting_up_to_the_planned_runs() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..2000 {
            let samples = random_samples(&mut rng);
            let planned = samples.len() as u64 * rng.random_range(1..4);
            let confidence = [0.5, 0.95, 0.999999999][rng.random_range(0..3)];
            let found = mean_of(Some(RANGE), planned, confidence, &samples).interval().unwrap();
            let expected = anderson_by_sorting(&samples, confidence);
            let error = (found.low - expected.low).abs() + (found.high - expected.high).abs();
            assert!(error < 1e-11, "{found:?} is not {expected:?}");
        }
    }

    #[test]
    fn more_runs_than_planned_only_widen_the_interval() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for _ in 0..500 {
            let samples = random_samples(&mut rng);
            let found = mean_of(Some(RANGE), samples.len() as u64 / 50, 0.95, &samples).interval().unwrap();
            let exact = anderson_by_sorting(&samples, 0.95);
            assert!(found.low <= exact.low + 1e-11 && exact.high - 1e-11 <= found.high, "{found:?} {exact:?}");
        }
    }

    #[test]
    fn covers_a_skewed_mean_that_student_misses() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
        let (range, truth) = (Interval { low: 0.0, high: 1000.0 }, 0.002 * 1000.0 + 0.998 * 0.5);
        let (mut sound, mut approximate) = (0, 0);
        for _ in 0..2000 {
            let samples: Vec<_> =
                (0..500).map(|_| Some(if rng.random_bool(0.002) { 1000.0 } else { rng.random() })).collect();
            let covers = |range| u32::from(mean_of(range, 500, 0.95, &samples).interval().unwrap().contains(truth));
            sound += covers(Some(range));
            approximate += covers(None);
        }
        assert!(sound >= 1900 && approximate < 1400, "{sound} and {approximate} of 2000");
    }

    #[test]
    fn planned_runs_reach_the_precision_on_the_widest_distribution() {
        let runs = runs_for_mean(0.01, 0.95);
        assert_eq!(runs, 18_445);
        let samples: Vec<_> = (0..runs).map(|run| Some(if run % 2 == 0 { RANGE.low } else { RANGE.high })).collect();
        let mean = mean_of(Some(RANGE), runs, 0.95, &samples);
        let (estimate, interval) = (mean.estimate().unwrap(), mean.interval().unwrap());
        for distance in [estimate - interval.low, interval.high - estimate] {
            assert!((0.0999..=0.1).contains(&distance), "{distance}");
        }
    }

    #[test]
    fn student_matches_scipy() {
        // scipy.stats.t.interval(0.95, 4, 4, scipy.stats.sem([1, 2, 3, 4, 10]))
        let mean = mean_of(None, 5, 0.95, &[1.0, 2.0, 3.0, 4.0, 10.0].map(Some));
        let interval = mean.interval().unwrap();
        assert!(mean.is_approximate());
        assert!((interval.low + 0.389945165425).abs() < 1e-9 && (interval.high - 8.389945165425).abs() < 1e-9);
    }

    #[test]
    fn student_needs_two_finite_samples_and_no_undecided_run() {
        assert_eq!(mean_of(None, 3, 0.95, &[]).interval(), None);
        assert_eq!(mean_of(None, 3, 0.95, &[Some(1.0)]).interval(), None);
        for third in [None, Some(f64::INFINITY), Some(f64::NAN)] {
            assert_eq!(mean_of(None, 3, 0.95, &[Some(1.0), Some(2.0), third]).interval(), None);
        }
    }

    #[test]
    fn an_undecided_run_is_not_left_out_of_the_estimate() {
        let samples = [Some(-3.0), Some(-1.0), None, None];
        assert_eq!(mean_of(Some(RANGE), 4, 0.95, &samples).estimate(), Some((-3.0 - 1.0 + 2.0 + 2.0) / 4.0));
        assert_eq!(mean_of(None, 4, 0.95, &samples).estimate(), None);
    }

    #[test]
    fn without_a_decided_run_the_interval_is_the_range() {
        for samples in [&[][..], &[None; 9]] {
            let mean = mean_of(Some(RANGE), 9, 0.95, samples);
            assert_eq!((mean.estimate(), mean.interval(), mean.is_approximate()), (None, Some(RANGE), false));
        }
    }

    #[test]
    fn a_range_that_is_wrong_or_infinite_promises_nothing() {
        assert!(mean_of(Some(RANGE), 2, 0.95, &[Some(8.0), Some(1.0)]).is_approximate());
        assert!(mean_of(Some(RANGE), 2, 0.95, &[Some(f64::NAN)]).is_approximate());
        assert!(Mean::new(Some(Interval { low: 0.0, high: f64::INFINITY }), 2, 0.95).is_approximate());
    }
}
