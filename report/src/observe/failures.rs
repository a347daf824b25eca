//! The runs in which a query was false, sorted by what went wrong first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cpss_compiler::model::{Expr, Query, QueryKind};
use cpss_grammar::Diagnostic;
use cpss_runtime::Reading;
use cpss_runtime::bytecode::Path;
use rayon::prelude::*;

use super::suspects::{Charge, Lineup, line_up};
use super::{Census, Simulator};

pub struct Failures<'a> {
    pub query: &'a Query,
    /// Its position among the readings of a run.
    pub position: usize,
    /// The commonest first. Each failed run has one.
    pub causes: Vec<Cause>,
}

pub struct Cause {
    pub text: String,
    /// Each with when it failed, if that is known.
    pub runs: Vec<(u64, Option<f64>)>,
}

impl<'a> Failures<'a> {
    pub(super) fn investigate(
        simulator: Simulator,
        census: &Census,
        (position, query): (usize, &'a Query),
        path: &Path<Expr>,
    ) -> Result<Failures<'a>, Diagnostic> {
        let lineup = line_up(simulator.network, path);
        let probe =
            |path: Path<Expr>| Query { kind: QueryKind::Probability { path, threshold: None }, ..query.clone() };
        let probes: Vec<Query> = lineup.suspects.iter().map(|suspect| probe(suspect.probe.clone())).collect();
        let executable = simulator.lower(probes.iter().collect(), false)?;

        let has_failed = |run: &u64| census.runs[*run as usize].readings[position] == Reading::False;
        let failed: Vec<u64> = (0..census.runs.len() as u64).filter(has_failed).collect();
        let judge = |run: &u64| blame(&lineup, &simulator.replay(&executable, *run, |_| {}).readings);
        let verdicts: Vec<_> = failed.par_iter().map(judge).collect();
        let mut by_cause: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (run, (text, time)) in failed.into_iter().zip(verdicts) {
            by_cause.entry(text).or_default().push((run, time));
        }
        let mut causes: Vec<Cause> = by_cause.into_iter().map(|(text, runs)| Cause { text, runs }).collect();
        causes.sort_by_key(|cause| Reverse(cause.runs.len()));
        Ok(Failures { query, position, causes })
    }

    pub fn count(&self) -> usize {
        self.causes.iter().map(|cause| cause.runs.len()).sum()
    }
}

/// The cause in words, and its time.
fn blame(lineup: &Lineup, readings: &[Reading]) -> (String, Option<f64>) {
    let guilty = || {
        lineup.suspects.iter().zip(readings).filter_map(|(suspect, reading)| match reading {
            Reading::True { time } => Some((suspect, *time)),
            _ => None,
        })
    };
    let fatal = guilty().filter(|(suspect, _)| matches!(suspect.charge, Charge::Broken | Charge::Lost));
    let first = fatal.filter_map(|(_, time)| time).reduce(f64::min);
    let listed = |charge: Charge, lead: &str| {
        let charged =
            guilty().filter(|(suspect, time)| suspect.charge == charge && (first.is_none() || *time == first));
        let texts: Vec<&str> = charged.map(|(suspect, _)| suspect.text.as_str()).collect();
        (!texts.is_empty()).then(|| format!("{lead}: {}", texts.join(" and ")))
    };
    let fatal = listed(Charge::Broken, "Stopped holding").or_else(|| listed(Charge::Lost, "Out of reach for good"));
    match (fatal, lineup.deadline) {
        (Some(text), _) => (text, first),
        (None, Some(f64::INFINITY)) => ("The goal could no longer be reached".to_owned(), None),
        (None, Some(deadline)) => {
            (listed(Charge::Unmet, "Time ran out without").unwrap_or("Time ran out".to_owned()), Some(deadline))
        }
        (None, None) => (listed(Charge::False, "False").unwrap_or("False as a whole".to_owned()), None),
    }
}
