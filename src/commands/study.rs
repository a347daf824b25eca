//! Answers the queries of a job, a point at a time.
//!
//! What returns an `Option` gives nothing once it has reported an error.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, ensure};
use cpss_compiler::model::{Query, QueryKind};
use cpss_compiler::slice::{Digester, Slice, Slicer};
use cpss_compiler::{Executable, Options};
use cpss_exact::Failure;
use cpss_runtime::{Observer, Recording, RunFault, Settings, Shard};
use cpss_study::{Axis, Finding, Fingerprint, Job, Part, Point, QueryFingerprint, Reusable, Share};
use rayon::ThreadPool;

use super::Compiled;
use super::designs::{Designs, name_point};
use crate::arguments::{AnalysisArgs, MessageFormat, ThreadArgs};
use crate::console::say;
use crate::interrupt;

const SIMULATED_PRECISION: f64 = 0.01;
const EXACT_PRECISION: f64 = 1e-9;
/// Finer than this would take over a million million runs.
const FINEST_SIMULATED_PRECISION: f64 = 1e-6;
/// How many runs of the whole model look for a fault in what slices drop, and how far each goes.
const TRIAL_RUNS: u64 = 10;
const TRIAL_STEPS: u64 = 100_000;

/// Findings by the positions of their queries in the model.
type Findings = BTreeMap<usize, Finding>;
type Fingerprints = BTreeMap<usize, QueryFingerprint>;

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
        slices: !simulation.no_slice,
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
    /// Whether each point is to have the fingerprints of its queries, which `earlier` needs.
    pub keeps_fingerprints: bool,
    /// Findings that are taken over where their fingerprints still match.
    pub earlier: Option<Reusable>,
    /// Whether some query was answered without a part of the model.
    pub has_sliced: bool,
    /// A sweep would repeat them at every point.
    shown_notes: HashSet<String>,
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
        let pool = threads.pool()?;
        let (parts, ignores_thresholds, keeps_fingerprints, earlier, has_sliced, shown_notes) = Default::default();
        Ok(Some(Study {
            job,
            queries,
            parts,
            ignores_thresholds,
            keeps_fingerprints,
            earlier,
            has_sliced,
            shown_notes,
            designs,
            pool,
        }))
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

    /// After Ctrl-C, its findings may be partial, and some missing.
    pub fn answer(&mut self, point: usize) -> Result<Option<Point>> {
        let Some(model) = self.model(point) else { return Ok(None) };
        let (slicer, chosen) = (Slicer::new(&model.network, self.job.slices), model.positions(&self.job.queries)?);
        let fingerprints = self.fingerprints(&model, &slicer, &chosen);
        let mut findings = self.reused(&model, &fingerprints);
        let open: Vec<usize> = chosen.iter().copied().filter(|query| !findings.contains_key(query)).collect();
        let [simulated, others] = self.slices(&model, &slicer, &open);
        let drops = simulated.iter().chain(&others).any(|slice| !slice.dropped.is_empty());
        self.has_sliced |= drops;
        for note in simulated.iter().chain(&others).filter_map(|slice| model.slice_note(slice)) {
            if self.shown_notes.insert(note.clone()) {
                say!("{note}");
            }
        }
        let is_sound = interrupt::supervise(|observer| {
            for (index, slice) in simulated.iter().enumerate() {
                let Some(estimates) = self.simulate(&model, point, (index, slice), observer) else { return false };
                findings.extend(originals(slice).zip(estimates));
            }
            let saved = self.parts.iter().find_map(|part| part.shares[point].from_all_states.clone());
            let (from_states, failure) =
                saved.map_or_else(|| self.go_through_states(&others, observer), |saved| (saved, None));
            findings.extend(others.iter().flat_map(originals).zip(from_states));
            // To be interrupted is no fault of the model, and what is finished stands.
            if let Some(failure) = failure.filter(|_| !interrupt::was_requested()) {
                model.report_with_trace(*failure);
                name_point(&self.job, point);
                return false;
            }
            let skips_something = drops || self.job.slices && open.len() < chosen.len();
            !skips_something || self.try_whole_model(&model, point, &chosen, observer)
        })?;
        is_sound.then(|| self.point_of(&model, point, chosen.len(), findings, &fingerprints)).transpose()
    }

    /// A point whose findings were saved.
    pub fn recall(&mut self, point: usize, findings: Vec<Finding>) -> Result<Option<Point>> {
        let Some(model) = self.model(point) else { return Ok(None) };
        let (slicer, chosen) = (Slicer::new(&model.network, self.job.slices), model.positions(&self.job.queries)?);
        let fingerprints = self.fingerprints(&model, &slicer, &chosen);
        self.point_of(&model, point, chosen.len(), chosen.into_iter().zip(findings).collect(), &fingerprints).map(Some)
    }

    /// A fault is left out of a share. Merging meets it again, if one machine would have.
    pub fn share(&mut self, point: usize, shard: Shard) -> Result<Option<Share>> {
        let Some(model) = self.model(point) else { return Ok(None) };
        let slicer = Slicer::new(&model.network, self.job.slices);
        let [simulated, others] = self.slices(&model, &slicer, &model.positions(&self.job.queries)?);
        interrupt::supervise(|observer| {
            let mut share = Share::default();
            for slice in &simulated {
                let executable = model.lower(&slice.network, &Options { queries: slice.queries(), trace: false })?;
                let (program, settings) = (&executable.program, self.job.settings);
                share.runs.push(self.pool.install(|| cpss_runtime::record(program, settings, shard, observer)));
            }
            if shard.owns(point as u64)
                && let (findings, None) = self.go_through_states(&others, observer)
            {
                share.from_all_states = Some(findings);
            }
            Some(share)
        })
    }

    fn model(&mut self, point: usize) -> Option<Compiled> {
        let mut model = self.designs.take(&self.job, point)?;
        for query in model.network.queries.iter_mut().filter(|_| self.ignores_thresholds) {
            if let QueryKind::Probability { threshold, .. } = &mut query.kind {
                *threshold = None;
            }
        }
        Some(model)
    }

    /// Those to simulate, and those whose states are gone through.
    fn slices<'n>(&self, model: &Compiled, slicer: &Slicer<'n>, queries: &[usize]) -> [Vec<Slice<'n>>; 2] {
        let (claims, quantities): (Vec<usize>, Vec<usize>) =
            queries.iter().partition(|query| is_verify(&model.network.queries[**query]));
        let (simulated, computed) = if self.job.exact { (Vec::new(), quantities) } else { (quantities, Vec::new()) };
        let others = [computed, claims].into_iter().flat_map(|queries| slicer.for_states(&queries));
        [slicer.for_runs(&simulated), others.collect()]
    }

    fn fingerprints(&self, model: &Compiled, slicer: &Slicer, chosen: &[usize]) -> Fingerprints {
        let mut digester = Digester::new(slicer);
        let of = |&query: &usize| {
            (query, QueryFingerprint::new(&self.job, &model.network.queries[query], digester.digests(query)))
        };
        chosen.iter().filter(|_| self.keeps_fingerprints).map(of).collect()
    }

    /// Says of each query whether its earlier finding stands.
    fn reused(&self, model: &Compiled, fingerprints: &Fingerprints) -> Findings {
        let mut findings = Findings::new();
        let Some(earlier) = &self.earlier else { return findings };
        for (position, fingerprint) in fingerprints {
            let query = &model.network.queries[*position];
            match earlier.finding(query, *fingerprint) {
                Ok(finding) => {
                    findings.insert(*position, finding);
                    say!("reusing {}", query.name);
                }
                Err(reason) => say!("answering {}: {reason}", query.name),
            }
        }
        findings
    }

    /// Findings that came from a file may be too few, or of the wrong kind.
    fn point_of(
        &self,
        model: &Compiled,
        point: usize,
        wanted: usize,
        findings: Findings,
        fingerprints: &Fingerprints,
    ) -> Result<Point> {
        let queries = &model.network.queries;
        ensure!(
            (findings.len() == wanted || interrupt::was_requested())
                && findings.iter().all(|(query, finding)| finding.fits(&queries[*query])),
            "the saved results are damaged: they do not fit the model's queries"
        );
        Ok(Point {
            values: self.job.values_at(point),
            params: model.network.params.clone(),
            fingerprints: findings.keys().filter_map(|query| fingerprints.get(query).copied()).collect(),
            findings: findings.into_iter().map(|(query, finding)| (queries[query].clone(), finding)).collect(),
        })
    }

    fn is_simulated(&self, query: &Query) -> bool {
        !self.job.exact && !is_verify(query)
    }

    /// The slice comes with its place among those that a shard has recorded.
    fn simulate(
        &self,
        model: &Compiled,
        point: usize,
        (index, slice): (usize, &Slice),
        observer: &Observer,
    ) -> Option<Vec<Finding>> {
        let Some(executable) = model.lower(&slice.network, &Options { queries: slice.queries(), trace: false }) else {
            name_point(&self.job, point);
            return None;
        };
        let recorded: Option<Vec<&Recording>> =
            self.parts.iter().map(|part| part.shares[point].runs.get(index)).collect();
        let (program, settings, recorded) = (&executable.program, self.job.settings, recorded.unwrap_or_default());
        let analysis = self.pool.install(|| cpss_runtime::analyse_recorded(program, settings, &recorded, observer));
        let analysis =
            analysis.map_err(|fault| self.report_fault(self.job.clone(), point, model, (slice, &executable), fault));
        Some(analysis.ok()?.answers.into_iter().map(Finding::Estimated).collect())
    }

    /// Whether a few runs of the whole model meet no fault. `verify` keeps all that might fault, and needs none.
    fn try_whole_model(&self, model: &Compiled, point: usize, chosen: &[usize], observer: &Observer) -> bool {
        let queries = chosen.iter().copied().filter(|query| !is_verify(&model.network.queries[*query]));
        let whole = Slice::whole(&model.network, &Vec::from_iter(queries));
        // The whole model may be too large where its slices are not.
        let Ok(executable) = cpss_compiler::lower(&model.network, &Options { queries: whole.queries(), trace: false })
        else {
            return true;
        };
        let mut job = Job { slices: false, ..self.job.clone() };
        // An exact answer does not depend on a drawn seed.
        job.settings.seed = if job.exact { 0 } else { job.settings.seed };
        let settings = Settings {
            runs: Some(job.settings.runs.map_or(TRIAL_RUNS, |runs| runs.min(TRIAL_RUNS))),
            max_steps: Some(job.settings.max_steps.map_or(TRIAL_STEPS, |steps| steps.min(TRIAL_STEPS))),
            ..job.settings
        };
        let analysis = self.pool.install(|| cpss_runtime::analyse(&executable.program, settings, observer));
        analysis.map_err(|fault| self.report_fault(job, point, model, (&whole, &executable), fault)).is_ok()
    }

    /// The findings of each slice in turn, up to any failure. A slice has either only `verify` queries or none.
    fn go_through_states(&self, slices: &[Slice], observer: &Observer) -> (Vec<Finding>, Option<Box<Failure>>) {
        let (mut findings, settings) = (Vec::new(), self.job.states);
        let outcome: cpss_exact::Outcome<()> = slices.iter().try_for_each(|slice| {
            let (network, queries) = (&*slice.network, slice.queries());
            if is_verify(queries[0]) {
                let verdicts = cpss_exact::verify(network, &queries, settings, observer)?;
                findings.extend(verdicts.into_iter().map(Finding::Verified));
            } else {
                let values = cpss_exact::solve(network, &queries, settings, observer)?;
                findings.extend(values.into_iter().map(Finding::Computed));
            }
            Ok(())
        });
        (findings, outcome.err())
    }

    /// With the command that repeats the run of that job, in the same slice.
    fn report_fault(
        &self,
        mut job: Job,
        point: usize,
        model: &Compiled,
        (slice, executable): (&Slice, &Executable),
        RunFault { run, fault }: RunFault,
    ) {
        let mut error = executable.explain_fault(&slice.network.world, &fault);
        if let Some(cause) = error.labels.first().filter(|_| model.format == MessageFormat::Short) {
            error.message = format!("{}, {}", error.message, cause.message);
        }
        model.report(error);
        name_point(&job, point);
        let is_chosen = |query: &&Query| job.queries.is_empty() || job.queries.contains(&query.name);
        if slice.positions.len() < self.queries.iter().filter(is_chosen).filter(|query| !is_verify(query)).count() {
            job.queries = slice.queries().into_iter().map(|query| query.name.clone()).collect();
        }
        let mut options = job.options_for_a_run(&job.replacements_at(point));
        options.push(("--run", run.to_string()));
        let mut words = vec!["cpss".to_owned(), "trace".to_owned(), job.file.display().to_string()];
        words.extend(options.into_iter().flat_map(|(option, value)| [option.to_owned(), value]));
        words.extend((!job.slices).then(|| "--no-slice".to_owned()));
        say!("To see the run: {}", shell_words::join(words));
    }
}

fn originals<'s>(slice: &'s Slice) -> impl Iterator<Item = usize> + use<'s> {
    slice.positions.iter().map(|(original, _)| *original)
}

pub fn is_verify(query: &Query) -> bool {
    matches!(query.kind, QueryKind::Verify(_))
}
