//! The search for the first of some candidates at which a claim holds.

use std::ops::Range;

use cpss_runtime::stats::Verdict;

/// The order in which candidates are tested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// Assumes nothing.
    Scan,
    /// Assumes that the claim holds at every candidate after one where it does.
    Bisect,
}

/// Names a candidate to test, takes its verdict, and so on until it names none.
pub struct Search {
    strategy: Strategy,
    candidates: usize,
    /// The candidates that are still worth a test.
    open: Range<usize>,
    /// In the order of testing.
    tested: Vec<(usize, Verdict)>,
}

impl Search {
    /// The candidates are numbered from 0.
    pub fn new(strategy: Strategy, candidates: usize) -> Search {
        Search { strategy, candidates, open: 0..candidates, tested: Vec::new() }
    }

    /// The error is split over all candidates, even in bisection: the tests share their seed, so which of them are
    /// made depends on the very runs that they count.
    pub fn confidence_of_each_test(&self, overall: f64) -> f64 {
        1.0 - (1.0 - overall) / self.candidates as f64
    }

    /// Nothing once the search has ended.
    pub fn next_candidate(&self) -> Option<usize> {
        let middle = |range: Range<usize>| (!range.is_empty()).then(|| range.start.midpoint(range.end - 1));
        match self.strategy {
            Strategy::Scan => self.open.clone().next(),
            // After a close call, it also looks for where the close calls begin.
            Strategy::Bisect => middle(self.open.clone()).or_else(|| {
                let unrefuted = self.unrefuted();
                let close_calls = self.tested_as(Verdict::TooClose).filter(|at| unrefuted.contains(at));
                middle(unrefuted.start..close_calls.min().unwrap_or(unrefuted.end))
            }),
        }
    }

    /// Takes the verdict on the candidate that was named last.
    pub fn add(&mut self, candidate: usize, verdict: Verdict) {
        self.tested.push((candidate, verdict));
        match verdict {
            Verdict::Holds => self.open.end = candidate,
            Verdict::Fails | Verdict::TooClose => self.open.start = self.open.start.max(candidate + 1),
        }
    }

    /// The first candidate at which the claim was shown.
    pub fn found(&self) -> Option<usize> {
        (self.open.end < self.candidates).then_some(self.open.end)
    }

    /// The candidates before that one at which it was not refuted.
    pub fn doubtful(&self) -> Vec<usize> {
        match self.strategy {
            Strategy::Scan => self.tested_as(Verdict::TooClose).collect(),
            Strategy::Bisect => self.unrefuted().collect(),
        }
    }

    /// From after the last candidate that failed, up to the first that held.
    fn unrefuted(&self) -> Range<usize> {
        self.tested_as(Verdict::Fails).max().map_or(0, |last| last + 1)..self.open.end
    }

    fn tested_as(&self, wanted: Verdict) -> impl Iterator<Item = usize> {
        self.tested.iter().filter(move |(_, verdict)| *verdict == wanted).map(|(candidate, _)| *candidate)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Fails, Holds, TooClose};
    use super::*;

    fn search(strategy: Strategy, verdicts: &[Verdict]) -> (Option<usize>, Vec<usize>, usize) {
        let mut search = Search::new(strategy, verdicts.len());
        while let Some(candidate) = search.next_candidate() {
            search.add(candidate, verdicts[candidate]);
        }
        (search.found(), search.doubtful(), search.tested.len())
    }

    #[test]
    fn a_scan_finds_a_lone_candidate() {
        assert_eq!(search(Strategy::Scan, &[TooClose, Fails, Holds, Fails, Fails, Holds]), (Some(2), vec![0], 3));
    }

    #[test]
    fn bisection_finds_every_boundary_in_few_tests() {
        for boundary in 0..=31 {
            let verdicts: Vec<_> = (0..31).map(|at| if at < boundary { Fails } else { Holds }).collect();
            assert_eq!(search(Strategy::Bisect, &verdicts), ((boundary < 31).then_some(boundary), vec![], 5));
        }
    }

    #[test]
    fn bisection_finds_both_ends_of_the_close_calls() {
        for (first, end) in (0..=20).flat_map(|first| (first..=20).map(move |end| (first, end))) {
            let verdicts = [vec![Fails; first], vec![TooClose; end - first], vec![Holds; 20 - end]].concat();
            let (found, doubtful, tests) = search(Strategy::Bisect, &verdicts);
            assert_eq!((found, doubtful), ((end < 20).then_some(end), (first..end).collect()));
            assert!(tests <= 10);
        }
    }
}
