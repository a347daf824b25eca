//! `cpss repair`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow, bail};
use cpss_compiler::model::Query;
use cpss_compiler::{Files, Network, Options};
use cpss_repair::{Limits, Output, Problem, Progress, Refusal, Repair, Request};
use cpss_runtime::Observer;
use cpss_study::Finding;

use super::study::is_verify;
use crate::arguments::RepairArgs;
use crate::disk::{Disk, TextFile};
use crate::output::{self, Replaces, Target};
use crate::report::{Effects, RepairReport, counted};
use crate::{Status, diagnostics, interrupt};

const LISTED: usize = 5;
/// Of exact probabilities.
const ERROR: f64 = 1e-6;

pub fn repair(args: &RepairArgs, out: &mut impl Write) -> Result<Status> {
    args.output.iter().try_for_each(|path| claim(path, &args.model.file, args.force).map(drop))?;
    let request = Request {
        files: &Disk,
        path: args.model.file.clone(),
        settings: args.model.settings.clone(),
        query: args.query.clone(),
        kinds: args.kinds(),
        kept: args.kept.clone(),
        new_name: args.new_name.clone(),
        allows_vacuous: !args.no_vacuous,
        states: args.states.settings(ERROR),
    };
    let problem = match interrupt::supervise(|_| Problem::new(&request, interrupt::observer()))? {
        Ok(problem) => problem,
        Err(refusal) => return explain(refusal, args),
    };
    let pick = args.pick.unwrap_or(1) as usize;
    let wanted = (!args.all).then_some(LISTED.max(pick));
    let settings = cpss_runtime::Settings { seed: args.seed, ..Default::default() };
    let mut report = RepairReport::new(args, &problem, settings);
    if !problem.holds_already() {
        let pool = args.threads.pool()?;
        let (progress, limits) =
            (Progress::default(), Limits { edits: args.max_edits.into(), checks: args.max_checks, wanted });
        let status = || {
            let (size, checks) = (progress.size.load(Relaxed).max(1), progress.checks.load(Relaxed));
            format!("trying repairs of {}: {} checked", counted(size as u64, "edit"), counted(checks, "candidate"))
        };
        let mut repairs = interrupt::narrate(status, || pool.install(|| problem.search(limits, &progress)))?;
        report.total = repairs.found.len();
        repairs.found.truncate(wanted.unwrap_or(usize::MAX));
        let measure = |network: &Network| {
            interrupt::supervise(|observer| pool.install(|| effects(network, request.states, settings, observer)))
        };
        if !repairs.found.is_empty() {
            report.before = measure(problem.original())?;
            for repair in &repairs.found {
                report.after.push(measure(&problem.repaired(repair).context("a map has changed during the search")?)?);
            }
        }
        (report.repairs, report.was_interrupted) = (Some(repairs), interrupt::was_requested());
    }

    let found = report.repairs.as_ref().map_or(&[][..], |repairs| &repairs.found);
    let written = match (&args.output, found.get(pick - 1)) {
        (Some(path), Some(repair)) if !report.was_interrupted => write(&problem, repair, path, args),
        (Some(_), None) if !found.is_empty() => Err(anyhow!("cannot pick repair {pick} of {}", found.len())),
        _ => Ok(Vec::new()),
    };
    let is_fine = problem.holds_already() || !found.is_empty() && !report.was_interrupted;
    report.written = written.as_ref().cloned().unwrap_or_default();
    if args.json { writeln!(out, "{:#}", report.to_json()) } else { write!(out, "{report}") }?;
    written.map(|_| if is_fine { Status::Fine } else { Status::NotShown })
}

fn explain(refusal: Refusal, args: &RepairArgs) -> Result<Status> {
    match refusal {
        Refusal::Request(message) => bail!(message),
        Refusal::Undecided(reason) => bail!("`{}` cannot be repaired, as it has no verdict: {reason}", args.query),
        Refusal::Model(sources, failures) => {
            let (errors, traces): (Vec<_>, Vec<_>) =
                failures.into_iter().map(|failure| (failure.error, failure.trace)).unzip();
            diagnostics::show(&sources, &errors, args.model.message_format);
            traces.iter().flatten().for_each(diagnostics::show_trace);
            Ok(Status::Error)
        }
    }
}

/// The answers to the queries other than `verify`: exact where that can be done, and otherwise simulated.
fn effects(
    network: &Network,
    states: cpss_exact::Settings,
    settings: cpss_runtime::Settings,
    observer: &Observer,
) -> Effects {
    let answer = |query: &Query| {
        if let Ok(values) = cpss_exact::solve(network, &[query], states, observer) {
            return Ok(Finding::Computed(values[0]));
        }
        let executable = cpss_compiler::lower(network, &Options { queries: vec![query], trace: false });
        let executable = executable.map_err(|error| error.message)?;
        match cpss_runtime::analyse(&executable.program, settings, observer) {
            Ok(mut analysis) => Ok(Finding::Estimated(analysis.answers.remove(0))),
            Err(stop) => Err(executable.explain_fault(&network.world, &stop.fault).message),
        }
    };
    let queries = network.queries.iter().filter(|query| !is_verify(query));
    queries.take_while(|_| !interrupt::was_requested()).map(|query| (query.clone(), answer(query))).collect()
}

/// Each file keeps the encoding of its original.
fn write(problem: &Problem, repair: &Repair, path: &Path, args: &RepairArgs) -> Result<Vec<PathBuf>> {
    // Why the path is taken says more than why the model would not work there.
    claim(path, &args.model.file, args.force)?;
    let outputs = problem.written_to(repair, path.to_owned()).map_err(|message| anyhow!(message))?;
    let (paths, mut files) = (outputs.iter().map(|output| output.path.clone()).collect(), Vec::new());
    // The model comes last, so that it never names a file that is not there yet.
    for Output { origin, path, text } in outputs.into_iter().rev() {
        let original = TextFile::read(&origin).with_context(|| format!("cannot read {}", origin.display()))?;
        files.push((claim(&path, &origin, args.force)?, TextFile { text, ..original }.encode()));
    }
    output::write_all(&files).map(|()| paths)
}

/// For a new version of the file at `origin`.
fn claim(path: &Path, origin: &Path, is_forced: bool) -> Result<Target> {
    let is_in_place = is_forced && Disk.identify(path) == Disk.identify(origin);
    Target::claim(path, if is_in_place { Replaces::Original } else { Replaces::NOTHING.unless_forced(is_forced) })
}
