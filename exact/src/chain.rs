//! Probabilities and means on a continuous-time Markov chain, each within a given error.
//!
//! Everything is computed backwards, for all states at once. Time bounds use uniformisation, and the Poisson weights
//! that are left out bound its error. Without a bound, iterations from below and from above enclose the answer, and
//! where they are slow to meet, the states are eliminated.

use std::collections::BTreeMap;

use cpss_runtime::bytecode::Window;
use fixedbitset::FixedBitSet;

use crate::ctl::{GaveUp, System};
use crate::explicit::Explicit;

/// One for each state.
pub type Vector = Vec<f64>;

/// Uniformisation takes about this many steps at most.
pub const MAX_JUMPS: f64 = 1e6;
/// Iterations that have not met after this many sweeps make way for elimination, which may add this many terms.
const QUICK_SWEEPS: usize = 200;
const ELIMINATION_WORK: usize = 10_000_000;

/// Why there is no answer within the error.
pub enum Obstacle {
    Interrupted,
    TooManyJumps,
    SlowToMeet,
    /// Doubles allow an error of this much, and no less.
    Rounding(f64),
}

impl From<GaveUp> for Obstacle {
    fn from(_: GaveUp) -> Obstacle {
        Obstacle::Interrupted
    }
}

pub type Solution = Result<Vector, Obstacle>;

/// The rounding errors of compensated sums have no bias, and so grow with the root of the number of steps.
pub fn check_rounding(magnitude: f64, steps: f64, error: f64) -> Result<(), Obstacle> {
    let least = f64::EPSILON * magnitude * (steps + 16.0).sqrt();
    if least <= error { Ok(()) } else { Err(Obstacle::Rounding(least)) }
}

/// `sum + term`, where `lost` carries what rounding has dropped from the sum so far.
fn compensated(sum: f64, term: f64, lost: &mut f64) -> f64 {
    let term = term + *lost;
    let new = sum + term;
    *lost = term - (new - sum);
    new
}

impl Explicit<'_> {
    pub fn at_start(&self, values: &Vector) -> f64 {
        let mut lost = 0.0;
        let terms = self.space.initial.iter().map(|(state, chance)| chance * values[*state as usize]);
        terms.fold(0.0, |sum, term| compensated(sum, term, &mut lost))
    }

    pub fn indicator(&self, set: &FixedBitSet) -> Vector {
        (0..self.space.state_count()).map(|state| f64::from(set.contains(state))).collect()
    }

    fn transitions(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        let edges = self.space.edges(state);
        self.space.targets[edges.clone()]
            .iter()
            .zip(&self.space.rates[edges])
            .map(|(target, rate)| (*target as usize, *rate))
    }

    fn leaving(&self, state: usize) -> impl Iterator<Item = (usize, f64)> {
        self.transitions(state).filter(move |(target, _)| *target != state)
    }

    /// The mean of the values after one transition.
    pub fn next(&self, values: &Vector) -> Vector {
        let after = |state: usize| weighted_mean(self.transitions(state), values).unwrap_or(values[state]);
        (0..values.len()).map(after).collect()
    }

    pub fn until(&self, hold: &FixedBitSet, goal: &FixedBitSet, window: Window, error: f64) -> Solution {
        let possible = self.reaching(hold, goal)?;
        let open = self.minus(&possible, goal)?;
        let mut values = if window.to.is_finite() {
            self.after(self.indicator(goal), &open, window.to - window.from, false, error / 2.0)?
        } else {
            self.ever(&possible, &open, error / 2.0)?
        };
        if window.from > 0.0 {
            hold.zeroes().for_each(|state| values[state] = 0.0);
            values = self.after(values, &self.and(hold, &possible)?, window.from, false, error / 2.0)?;
        }
        Ok(values)
    }

    /// The chance of leaving `open` into `possible`.
    fn ever(&self, possible: &FixedBitSet, open: &FixedBitSet, error: f64) -> Solution {
        let may_fail = self.reaching(open, &self.minus(&self.all(), possible)?)?;
        let uncertain: Vec<usize> = self.and(open, &may_fail)?.ones().rev().collect();
        let (mut low, mut high) = (self.indicator(&self.minus(possible, &may_fail)?), self.indicator(possible));
        for sweep in 0.. {
            if uncertain.iter().all(|state| high[*state] - low[*state] <= error) {
                break;
            }
            if sweep == QUICK_SWEEPS
                && let Some(values) = self.eliminated(&uncertain, &low)
            {
                return Ok(values);
            }
            // Each sweep can round both bounds the same way.
            if sweep >= QUICK_SWEEPS && sweep as f64 * f64::EPSILON > error {
                return Err(Obstacle::SlowToMeet);
            }
            for values in [&mut low, &mut high] {
                for state in &uncertain {
                    values[*state] = weighted_mean(self.leaving(*state), values).unwrap_or(values[*state]);
                }
            }
            self.unless_cancelled(())?;
        }
        Ok(low.into_iter().zip(high).map(|(low, high)| low.midpoint(high)).collect())
    }

    /// Solves for the `uncertain` states, which descend, given the `known` values of the others. Nothing is subtracted,
    /// so rates may lie far apart. `None` if that takes too much work.
    fn eliminated(&self, uncertain: &[usize], known: &Vector) -> Option<Vector> {
        // After the positions in `uncertain` come one for the states that have failed, and one for those that have won.
        let position = |state: usize| {
            uncertain.binary_search_by(|other| state.cmp(other)).unwrap_or(uncertain.len() + known[state] as usize)
        };
        // For each state, the chance of each later position to be the first later one that a run comes to.
        let (mut rows, mut room): (Vec<Vec<(usize, f64)>>, usize) = (Vec::new(), ELIMINATION_WORK);
        for (own, state) in uncertain.iter().enumerate() {
            let mut row: BTreeMap<usize, f64> = BTreeMap::new();
            self.leaving(*state).for_each(|(target, rate)| *row.entry(position(target)).or_default() += rate);
            while let Some(earlier) = row.first_entry().filter(|entry| *entry.key() < own) {
                let (earlier, rate) = earlier.remove_entry();
                room = room.checked_sub(rows[earlier].len())?;
                rows[earlier].iter().for_each(|(target, chance)| *row.entry(*target).or_default() += rate * chance);
            }
            row.remove(&own);
            // Far enough from underflow that what underflowed does not count.
            let total = Some(row.values().sum::<f64>()).filter(|total| *total > 1e-280)?;
            room = room.checked_sub(row.len())?;
            rows.push(row.into_iter().map(|(target, rate)| (target, rate / total)).collect());
        }
        let (mut solved, mut values) = (vec![0.0; uncertain.len() + 2], known.clone());
        solved[uncertain.len() + 1] = 1.0;
        for (own, row) in rows.into_iter().enumerate().rev() {
            solved[own] = weighted_mean(row.into_iter(), &solved)?;
            values[uncertain[own]] = solved[own];
        }
        Some(values)
    }

    /// The mean of the values after `time`, or their integral up to then. States outside `moving` stay as they are.
    pub fn after(&self, values: Vector, moving: &FixedBitSet, time: f64, integrates: bool, error: f64) -> Solution {
        let moving: Vec<usize> = moving.ones().collect();
        let pace = moving.iter().map(|state| self.leaving(*state).map(|(_, rate)| rate).sum()).fold(0.0, f64::max);
        let scale = if integrates { time } else { 1.0 };
        let largest = values.iter().fold(f64::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        if pace * time > MAX_JUMPS {
            return Err(Obstacle::TooManyJumps);
        }
        check_rounding(largest * scale, pace * time, error)?;
        if pace * time < f64::EPSILON {
            return Ok(values.into_iter().map(|value| scale * value).collect());
        }
        let (first, mut weights) = poisson(pace * time, error / (4.0 * largest * scale));
        let mut before_first = 0.0;
        if integrates {
            // The mean time spent after each number of jumps. Adding from the far end keeps small tails exact.
            let mut later = 0.0;
            for weight in weights.iter_mut().rev() {
                later += std::mem::replace(weight, later / pace);
            }
            before_first = 1.0 / pace;
        }
        let (mut totals, mut lost) = (vec![(0.0, 0.0); values.len()], vec![0.0; moving.len()]);
        let (mut current, mut following) = (values.clone(), values);
        for weight in std::iter::repeat_n(before_first, first).chain(weights) {
            if weight > 0.0 {
                for ((total, lost), value) in totals.iter_mut().zip(&current) {
                    *total = compensated(*total, weight * value, lost);
                }
            }
            for (state, lost) in moving.iter().zip(&mut lost) {
                let own = current[*state];
                let drift: f64 = self.transitions(*state).map(|(target, rate)| rate * (current[target] - own)).sum();
                following[*state] = compensated(own, drift / pace, lost);
            }
            (current, following) = self.unless_cancelled((following, current))?;
        }
        Ok(totals.into_iter().map(|(total, _)| total).collect())
    }
}

fn weighted_mean(edges: impl Iterator<Item = (usize, f64)>, values: &[f64]) -> Option<f64> {
    let (sum, total) =
        edges.fold((0.0, 0.0), |(sum, total), (target, rate)| (sum + rate * values[target], total + rate));
    (total > 0.0).then(|| sum / total)
}

/// The Poisson probabilities from some count on, such that each tail that is left out has less than `tail`.
fn poisson(mean: f64, tail: f64) -> (usize, Vec<f64>) {
    let mode = mean as usize;
    // Away from the mode, each weight is a falling share of the one before, so a geometric series bounds the rest.
    let side = |counts: &mut dyn Iterator<Item = usize>, share: &dyn Fn(f64) -> f64| {
        let mut weights = vec![1.0];
        for count in counts {
            let (last, share) = (weights[weights.len() - 1], share(count as f64));
            if share < 1.0 && last * share / (1.0 - share) < tail * mean.min(1.0) / 4.0 {
                break;
            }
            weights.push(last * share);
        }
        weights
    };
    let (below, above) =
        (side(&mut (1..=mode).rev(), &|count| count / mean), side(&mut (mode + 1..), &|count| mean / count));
    let total: f64 = below[1..].iter().chain(&above).sum();
    (mode + 1 - below.len(), below[1..].iter().rev().chain(&above).map(|weight| weight / total).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn poisson_weights_have_the_right_moments() {
        for mean in [1e-4, 0.5, 3.0, 400.0, 250_000.5] {
            let (first, weights) = super::poisson(mean, 1e-14);
            let moment = |power: i32| {
                (first..).zip(&weights).map(|(count, weight)| (count as f64 - mean).powi(power) * weight).sum::<f64>()
            };
            assert!(moment(1).abs() < 1e-9 * mean.max(1.0) && (moment(2) / mean - 1.0).abs() < 1e-8, "{mean}");
        }
    }
}
