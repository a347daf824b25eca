//! Answers the queries of a job, a point at a time.
//!
//! What returns an `Option` gives nothing once it has reported an error.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use cpss_compiler::Options;
use cpss_compiler::model::{Query, QueryKind};
use cpss_runtime::{Observer, Recording, RunFault, Settings, Shard};
use cpss_study::{Axis, Computed, Finding, Fingerprint, Job, Part, Point, Share};
use rayon::ThreadPool;

use super::Compiled;
use super::designs::{Designs, name_point};
use crate::arguments::{AnalysisArgs, MessageFormat, ThreadArgs};
use crate::interrupt;

const SIMULATED_PRECISION: f64 = 0.01;
const EXACT_PRECISION: f64 = 1e-9;
/// Finer than this would take over a million million runs.
const FINEST_SIMULATED_PRECISION: f64 = 1e-6;

pub fn job(args: &AnalysisArgs, axes: &[Axis]) -> Result<Job> {
    let AnalysisArgs { simulation, runs, confidence, exact, .. } = args;
    let precision = args.precision.unwrap_or(if *exact { EXACT_PRECISION } else { SIMULATED_PRECISION });
    ensure!(*exact || precision >= FINEST_SIMULATED_PRECISION, "simulation cannot reach that precision; try `--exact`");
    let (seed, max_steps) = (super::seed(simulation), simulation.max_steps);
    Ok(Job {
        file: simulation.model.file.clone(),
        fixed: simulation.model.settings.clone(),
        axes: axes.to_vec(),
        queries: simulation.queries.clone(),
        settings: Settings { runs: *runs, precision, confidence: *confidence, seed, max_steps },
        exact: *exact,
        states: args.states.settings(precision),
    })
}

pub struct Study {
    pub job: Job,
    /// The chosen queries, as they are at the first point.
    pub queries: Vec<Query>,
    /// What shards have done of the job already: nothing, or all their parts in order.
    pub parts: Vec<Part>,
    /// Whether to estimate the probability of a threshold query, and not test it.
    pub ignores_thresholds: bool,
    pub designs: Designs,
    pub pool: ThreadPool,
}

impl Study {
    pub fn for_call(job: Job, args: &AnalysisArgs) -> Result<Option<Study>> {
        Study::new(job, Designs::new(args.simulation.model.message_format), args.threads)
    }

    pub fn sibling(&self, job: Job, threads: ThreadArgs) -> Result<Option<Study>> {
        Study::new(job, self.designs.sibling(), threads)
    }

    pub fn new(job: Job, mut designs: Designs, threads: ThreadArgs) -> Result<Option<Study>> {
        let Some(first) = designs.check_all(&job)? else { return Ok(None) };
        let queries: Vec<Query> = first.select(&job.queries)?.into_iter().cloned().collect();
        ensure!(
            !queries.is_empty(),
            "the model has no query; add one, such as `query done = probability(eventually[<= 10](GUARD));`"
        );
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.count.map_or(0, usize::from)).build()?;
        Ok(Some(Study { job, queries, parts: Vec::new(), ignores_thresholds: false, designs, pool }))
    }

    pub fn point_count(&self) -> usize {
        self.designs.count()
    }

    pub fn fingerprint(&self) -> Result<Fingerprint> {
        self.designs.fingerprint()
    }

    pub fn simulates(&self) -> bool {
        self.queries.iter().any(|query| self.is_simulated(query))
    }

    /// After Ctrl-C, its findings may be partial.
    pub fn answer(&mut self, point: usize) -> Result<Option<Point>> {
        let Some(model) = self.designs.take(&self.job, point)? else { return Ok(None) };
        let queries = self.chosen(&model)?;
        let (simulated, others): (Vec<&Query>, Vec<&Query>) =
            queries.iter().partition(|query| self.is_simulated(query));
        let found = interrupt::supervise(|observer| {
            let Some(estimates) = self.simulate(&model, point, &simulated, observer)? else { return Ok(None) };
            let saved = self.parts.iter().find_map(|part| part.shares[point].from_all_states.clone());
            let outcome = saved.map_or_else(|| self.go_through_states(&model, &others, observer), Ok);
            let outcome = model.unless_failed(outcome)?;
            if outcome.is_none() {
                name_point(&self.job, point)?;
            }
            anyhow::Ok(outcome.map(|others| (estimates.into_iter(), others.into_iter())))
        })??;
        let Some((mut estimates, mut others)) = found else { return Ok(None) };
        let next = |query: &Query| if self.is_simulated(query) { estimates.next() } else { others.next() };
        let findings = queries.iter().filter_map(next).collect();
        self.point_of(model, point, findings).map(Some)
    }

    /// A point whose findings were saved.
    pub fn recall(&mut self, point: usize, findings: Vec<Finding>) -> Result<Option<Point>> {
        self.designs.take(&self.job, point)?.map(|model| self.point_of(model, point, findings)).transpose()
    }

    /// A fault is left out of a share. Merging meets it again, if one machine would have.
    pub fn share(&mut self, point: usize, shard: Shard) -> Result<Option<Share>> {
        let Some(model) = self.designs.take(&self.job, point)? else { return Ok(None) };
        let queries = self.chosen(&model)?;
        let (simulated, others): (Vec<&Query>, Vec<&Query>) =
            queries.iter().partition(|query| self.is_simulated(query));
        interrupt::supervise(|observer| {
            let mut share = Share::default();
            if !simulated.is_empty() {
                let Some(executable) = model.lower(&Options { queries: simulated, trace: false })? else {
                    return Ok(None);
                };
                let (program, settings) = (&executable.program, self.job.settings);
                share.runs = self.pool.install(|| cpss_runtime::record(program, settings, shard, observer));
            }
            if shard.owns(point as u64) {
                share.from_all_states = self.go_through_states(&model, &others, observer).ok();
            }
            Ok(Some(share))
        })?
    }

    fn point_of(&self, model: Compiled, point: usize, findings: Vec<Finding>) -> Result<Point> {
        let findings = self.chosen(&model)?.into_iter().zip(findings).collect();
        Ok(Point { values: self.job.values_at(point), params: model.network.params, findings })
    }

    fn chosen(&self, model: &Compiled) -> Result<Vec<Query>> {
        let mut queries: Vec<Query> = model.select(&self.job.queries)?.into_iter().cloned().collect();
        for query in queries.iter_mut().filter(|_| self.ignores_thresholds) {
            if let QueryKind::Probability { threshold, .. } = &mut query.kind {
                *threshold = None;
            }
        }
        Ok(queries)
    }

    fn is_simulated(&self, query: &Query) -> bool {
        !self.job.exact && !is_verify(query)
    }

    fn simulate(
        &self,
        model: &Compiled,
        point: usize,
        queries: &[&Query],
        observer: &Observer,
    ) -> Result<Option<Vec<Finding>>> {
        if queries.is_empty() {
            return Ok(Some(Vec::new()));
        }
        let Some(executable) = model.lower(&Options { queries: queries.to_vec(), trace: false })? else {
            return name_point(&self.job, point).map(|()| None);
        };
        let recorded: Vec<&Recording> = self.parts.iter().map(|part| &part.shares[point].runs).collect();
        let (program, settings) = (&executable.program, self.job.settings);
        match self.pool.install(|| cpss_runtime::analyse_recorded(program, settings, &recorded, observer)) {
            Ok(analysis) => Ok(Some(analysis.answers.into_iter().map(Finding::Estimated).collect())),
            Err(RunFault { run, fault }) => {
                let mut error = executable.explain_fault(&model.network.world, &fault);
                if model.format == MessageFormat::Short {
                    error.message = format!("{}, {}", error.message, error.labels[0].message);
                }
                model.report(error)?;
                name_point(&self.job, point)?;
                writeln!(io::stderr(), "To see the run: {}", self.replay_command(point, run))?;
                Ok(None)
            }
        }
    }

    fn go_through_states(
        &self,
        model: &Compiled,
        queries: &[&Query],
        observer: &Observer,
    ) -> cpss_exact::Outcome<Vec<Finding>> {
        let (claims, quantities): (Vec<&Query>, Vec<&Query>) = queries.iter().partition(|query| is_verify(query));
        let (network, settings) = (&model.network, self.job.states);
        let (values, states) = if quantities.is_empty() {
            (Vec::new(), 0)
        } else {
            cpss_exact::solve(network, &quantities, settings, observer)?
        };
        let mut numbers =
            values.into_iter().map(|value| Finding::Computed(Computed { value, error: settings.error, states }));
        let mut verdicts = cpss_exact::verify(network, &claims, settings, observer)?.into_iter().map(Finding::Verified);
        Ok(queries.iter().filter_map(|query| if is_verify(query) { verdicts.next() } else { numbers.next() }).collect())
    }

    fn replay_command(&self, point: usize, run: u64) -> String {
        let mut options = self.job.options_for_a_run(&self.job.replacements_at(point));
        options.push(("--run", run.to_string()));
        let mut words = vec!["cpss".to_owned(), "trace".to_owned(), self.job.file.display().to_string()];
        words.extend(options.into_iter().flat_map(|(option, value)| [option.to_owned(), value]));
        shell_words::join(words)
    }
}

pub fn is_verify(query: &Query) -> bool {
    matches!(query.kind, QueryKind::Verify(_))
}
