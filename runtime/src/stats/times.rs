//! The mean and empirical quantiles of observed times, found by selection.
//!
//! These describe the sample and carry no confidence. Each quantile is an observed value: the smallest with at least
//! that share of the sample at or below it.

use serde::{Deserialize, Serialize};

use super::moments::Moments;

pub(crate) const MOST_KEPT: usize = 1_000_000;
/// In whole percent, so that rounding cannot move a rank.
const LEVELS: [usize; 5] = [5, 25, 50, 75, 95];

/// The first 1,000,000 times that were added.
#[derive(Clone, Debug, Default)]
pub struct Times {
    kept: Vec<f64>,
}

/// When a query came true, in the runs in which it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimeSummary {
    /// How many times were kept, and so stand behind the other fields.
    pub samples: usize,
    /// Their mean.
    pub mean: f64,
    /// `(level, value)` at 0.05, 0.25, 0.5, 0.75 and 0.95.
    pub quantiles: Vec<(f64, f64)>,
}

impl Times {
    #[inline]
    pub fn add(&mut self, time: f64) {
        if self.kept.len() < MOST_KEPT {
            self.kept.push(time);
        }
    }

    /// `None` if no time was added.
    pub fn summary(mut self) -> Option<TimeSummary> {
        let samples = self.kept.len();
        let mut moments = Moments::default();
        self.kept.iter().for_each(|&time| moments.add(time));
        let mean = moments.mean()?;

        let mut quantiles = Vec::with_capacity(LEVELS.len());
        // Each selection leaves the smaller times before its index, so the next can skip them.
        let mut start = 0;
        for percent in LEVELS {
            let index = (percent * samples).div_ceil(100) - 1;
            let (_, &mut time, _) = self.kept[start..].select_nth_unstable_by(index - start, f64::total_cmp);
            quantiles.push((percent as f64 / 100.0, time));
            start = index;
        }
        Some(TimeSummary { samples, mean, quantiles })
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    fn summary_of(values: impl IntoIterator<Item = f64>) -> Option<TimeSummary> {
        let mut times = Times::default();
        values.into_iter().for_each(|time| times.add(time));
        times.summary()
    }

    #[test]
    fn no_times_have_no_summary() {
        assert!(summary_of([]).is_none());
    }

    #[test]
    fn quantiles_invert_the_empirical_distribution() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for samples in 1..300 {
            let times: Vec<f64> = (0..samples).map(|_| f64::from(rng.random_range(0..200))).collect();
            let share = |counted: usize| counted as f64 / f64::from(samples);
            for (level, value) in summary_of(times.clone()).unwrap().quantiles {
                assert!(share(times.iter().filter(|&&time| time < value).count()) < level);
                assert!(share(times.iter().filter(|&&time| time <= value).count()) >= level);
            }
        }
    }

    #[test]
    fn only_the_first_million_count() {
        let summary = summary_of((1..=1_500_000).map(f64::from)).unwrap();
        assert_eq!((summary.samples, summary.mean), (1_000_000, 500_000.5));
        assert_eq!(summary.quantiles, [(0.05, 5e4), (0.25, 25e4), (0.5, 50e4), (0.75, 75e4), (0.95, 95e4)]);
    }
}
