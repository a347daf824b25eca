//! The first runs of an analysis, repeated.

use cpss_compiler::model::{Query, QueryKind};
use cpss_grammar::Diagnostic;
use cpss_runtime::Reading;

use super::pilot::Pilot;
use super::{Census, Failures, Simulator, lasting_until};

pub struct Sample<'a> {
    /// Those that are simulated, in the order of a run's readings.
    pub queries: Vec<&'a Query>,
    pub census: Census,
    /// One for each query about a probability.
    pub failures: Vec<Failures<'a>>,
}

/// A run that is worth watching.
pub struct Example<'a> {
    pub title: String,
    pub cause: Option<&'a str>,
    /// The queries that decide where it ends.
    pub queries: Vec<&'a Query>,
    pub run: u64,
    /// A time that it reaches, though nothing may happen then.
    pub lasts: f64,
}

impl<'a> Sample<'a> {
    /// There is none without a run or a query to simulate.
    pub fn take(simulator: Simulator, queries: &[&'a Query], most_runs: u64) -> Result<Option<Sample<'a>>, Diagnostic> {
        let is_simulated = |query: &&Query| !matches!(query.kind, QueryKind::Verify(_));
        let queries: Vec<&Query> = queries.iter().copied().filter(is_simulated).collect();
        if queries.is_empty() || most_runs == 0 {
            return Ok(None);
        }
        let paths: Vec<_> = (queries.iter().copied().enumerate())
            .filter_map(|(position, query)| match &query.kind {
                QueryKind::Probability { path, .. } => Some(((position, query), path)),
                _ => None,
            })
            .collect();
        // Runs that end when they are decided would leave the later times to the undecided ones alone.
        let until = Pilot::fly(simulator, &simulator.lower(queries.clone(), true)?).span();
        let lasting = lasting_until(until);
        let executable = simulator.lower(queries.iter().copied().chain([&lasting]).collect(), true)?;
        let runs = Pilot::fly(simulator, &executable).affordable_runs(1 + paths.len() / 2).min(most_runs);
        let census = Census::of_first(simulator, &executable, runs, until);
        let failures = paths.into_iter().map(|(query, path)| Failures::investigate(simulator, &census, query, path));
        Ok(Some(Sample { failures: failures.collect::<Result<_, _>>()?, queries, census }))
    }

    pub fn readings(&self, position: usize) -> impl Iterator<Item = Reading> {
        self.census.runs.iter().map(move |run| run.readings[position])
    }

    /// For the first query about a probability: the first success, and the first failure of the commonest kind.
    pub fn examples(&self) -> Vec<Example<'_>> {
        let mut examples = Vec::new();
        if let Some(Failures { query, position, causes }) = self.failures.first() {
            let example = |run: u64, truth: bool, time: Option<f64>, cause| {
                let title = format!("Run {run}, in which {} is {truth}", query.name);
                Example { title, cause, queries: vec![*query], run, lasts: time.unwrap_or(0.0) }
            };
            examples.extend((0..).zip(self.readings(*position)).find_map(|(run, reading)| match reading {
                Reading::True { time } => Some(example(run, true, time, None)),
                _ => None,
            }));
            examples.extend(
                causes.first().map(|cause| example(cause.runs[0].0, false, cause.runs[0].1, Some(cause.text.as_str()))),
            );
        }
        if examples.is_empty() {
            examples.push(Example {
                title: "Run 0".into(),
                cause: None,
                queries: self.queries.clone(),
                run: 0,
                lasts: 0.0,
            });
        }
        examples
    }
}
