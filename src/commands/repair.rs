//! `cpss repair`

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result, anyhow, bail};
use cpss_compiler::model::{Query, QueryKind};
use cpss_compiler::{Files, Network, Options};
use cpss_repair::{Limits, Problem, Progress, Refusal, Repair, Request};
use cpss_runtime::Observer;
use cpss_study::{Computed, Finding};

use crate::arguments::RepairArgs;
use crate::disk::{self, Disk, TextFile};
use crate::report::{Effects, RepairReport, counted, trace_lines};
use crate::{Status, diagnostics, interrupt};

const LISTED: usize = 5;
/// Of exact probabilities.
const ERROR: f64 = 1e-6;

pub fn repair(args: &RepairArgs, out: &mut impl Write) -> Result<Status> {
    args.output.iter().try_for_each(|path| disk::check_can_create(path, args.force))?;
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
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.count.map_or(0, usize::from)).build()?;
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
        (Some(path), Some(repair)) if !report.was_interrupted => {
            write(&problem, repair, &args.model.file, path, args.force)
        }
        (Some(_), None) if !found.is_empty() => Err(anyhow!("cannot pick repair {pick} of {}", found.len())),
        _ => Ok(Vec::new()),
    };
    let is_fine = problem.holds_already() || !found.is_empty() && !report.was_interrupted;
    report.written = written.as_ref().cloned().unwrap_or_default();
    if args.json { writeln!(out, "{:#}", report.to_json()) } else { write!(out, "{report}") }?;
    out.flush()?;
    written.map(|_| if is_fine { Status::Fine } else { Status::NotShown })
}

fn explain(refusal: Refusal, args: &RepairArgs) -> Result<Status> {
    match refusal {
        Refusal::Request(message) => bail!(message),
        Refusal::Undecided(reason) => bail!("`{}` cannot be repaired, as it has no verdict: {reason}", args.query),
        Refusal::Model(sources, failures) => {
            let (errors, traces): (Vec<_>, Vec<_>) =
                failures.into_iter().map(|failure| (failure.error, failure.trace)).unzip();
            diagnostics::show(&sources, &errors, args.model.message_format)?;
            traces.iter().flatten().flat_map(trace_lines).try_for_each(|line| writeln!(io::stderr(), "  {line}"))?;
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
        if let Ok((values, states)) = cpss_exact::solve(network, &[query], states, observer) {
            return Ok(Finding::Computed(Computed { value: values[0], error: ERROR, states }));
        }
        let executable = cpss_compiler::lower(network, &Options { queries: vec![query], trace: false });
        let executable = executable.map_err(|error| error.message)?;
        match cpss_runtime::analyse(&executable.program, settings, observer) {
            Ok(mut analysis) => Ok(Finding::Estimated(analysis.answers.remove(0))),
            Err(stop) => Err(executable.explain_fault(&network.world, &stop.fault).message),
        }
    };
    let queries = network.queries.iter().filter(|query| !matches!(query.kind, QueryKind::Verify(_)));
    queries.take_while(|_| !interrupt::was_requested()).map(|query| (query.clone(), answer(query))).collect()
}

/// Each file keeps the encoding of its original.
fn write(
    problem: &Problem,
    repair: &Repair,
    model: &Path,
    path: &Path,
    force: bool,
) -> Result<Vec<std::path::PathBuf>> {
    let may_replace = |path: &Path, origin: &Path| {
        if Disk.identify(path) == Disk.identify(origin) { Ok(()) } else { disk::check_is_no_input(path) }
    };
    may_replace(path, model)?;
    let outputs = problem.written_to(repair, path.to_owned()).map_err(|message| anyhow!(message))?;
    outputs.iter().try_for_each(|output| may_replace(&output.path, &output.origin))?;
    outputs.iter().try_for_each(|output| disk::check_can_create(&output.path, force))?;
    // The model comes last, so that it never names a file that is not there yet.
    for output in outputs.iter().rev() {
        let file = TextFile { text: output.text.clone(), mark: TextFile::read(&output.origin)?.mark };
        disk::write_whole(&output.path, &file.encode())?;
    }
    Ok(outputs.into_iter().map(|output| output.path).collect())
}
