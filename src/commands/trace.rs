//! `cpss trace`

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use cpss_compiler::Options;
use cpss_compiler::explain::rounded;
use cpss_compiler::model::Query;
use cpss_compiler::slice::{Slice, Slicer};
use cpss_report::{Answer, Finding, Heading, lasting_until};
use cpss_runtime::{Ending, Event, Reading};

use super::Compiled;
use super::study::is_verify;
use crate::Status;
use crate::arguments::TraceArgs;
use crate::console::{Console, say};

/// How far to follow a run that no query and no time limits.
const AIMLESS_STEPS: u64 = 100;

pub fn trace(args: &TraceArgs, out: &mut Console) -> anyhow::Result<Status> {
    if args.report.is_some() {
        out.defer_failure();
    }
    let Some(model) = super::compile(&args.simulation.model) else { return Ok(Status::Error) };
    let slice = slice_to_follow(&model, args)?;
    let (network, queries) = (&*slice.network, slice.queries());
    let max_steps = args.simulation.max_steps.or((queries.is_empty() && args.until.is_none()).then_some(AIMLESS_STEPS));
    let horizon = lasting_until(args.until.unwrap_or(f64::INFINITY));
    let options = Options { queries: if queries.is_empty() { vec![&horizon] } else { queries.clone() }, trace: true };
    let Some(executable) = model.lower(network, &options) else { return Ok(Status::Error) };

    let (seed, has_failed, mut written) = (super::seed(&args.simulation), AtomicBool::new(false), Ok(()));
    writeln!(out, "seed {seed}, run {}", args.run)?;
    let mut print = |event: Event| {
        if let Some(line) = executable.describe(network, &model.sources, &event).filter(|_| written.is_ok()) {
            let (time, indent) = if line.is_effect { (String::new(), "  ") } else { (rounded(event.time), "") };
            written = writeln!(out, "{time:<10} {indent}{}", line.text);
            has_failed.store(written.is_err(), Ordering::Relaxed);
        }
    };
    let replay = cpss_runtime::replay(&executable.program, seed, args.run, max_steps, &has_failed, &mut print);
    written?;
    let reason = match replay.ending {
        Ok(Ending::Deadlock) => "nothing more can happen",
        Ok(Ending::StepLimit | Ending::Cancelled) => "that is the limit; `--max-steps` raises it",
        Ok(Ending::Answered) if queries.is_empty() => "the time is up",
        Ok(Ending::Answered) => "the queries are decided",
        Err(ref fault) => {
            out.flush()?;
            model.report(executable.explain_fault(&network.world, fault));
            "a fault"
        }
    };
    let readings = &replay.readings;
    let ending = format!("ends after {}: {reason}", crate::report::counted(replay.steps, "step"));
    let findings: Vec<Finding> =
        queries.iter().zip(readings).map(|(query, reading)| finding(query, *reading)).collect();
    if replay.ending.is_ok() {
        writeln!(out, "{ending}")?;
        findings.iter().try_for_each(|Finding { answer, .. }| writeln!(out, "{}: {}", answer.name, answer.lines[0]))?;
    }
    let status = if replay.ending.is_ok() { Status::Fine } else { Status::Error };
    let Some(file) = &args.report else { return Ok(status) };

    out.flush()?;
    let heading = Heading {
        command: "trace",
        file: args.simulation.model.file.display().to_string(),
        params: model.network.params.clone(),
        settings: format!("seed {seed}, run {}, which {ending}", args.run),
    };
    let came_true =
        readings.iter().filter_map(|reading| if let Reading::True { time } = reading { *time } else { None });
    let lasts = came_true.chain(args.until.filter(|_| matches!(readings[..], [Reading::Value(_)]))).fold(0.0, f64::max);
    let page =
        cpss_report::trace_page(&heading, model.simulator(seed, max_steps), &executable, &findings, args.run, lasts);
    super::page::write(file, &page).map(|()| status)
}

/// The slice that `run` simulates for these queries, if they share their runs. A report shows the whole model.
fn slice_to_follow<'m>(model: &'m Compiled, args: &TraceArgs) -> anyhow::Result<Slice<'m>> {
    let mut queries = model.positions(&args.simulation.queries)?;
    queries.retain(|query| args.until.is_none() && !is_verify(&model.network.queries[*query]));
    let slicer = Slicer::new(&model.network, !args.simulation.no_slice && args.report.is_none());
    let mut slices = slicer.for_runs(&queries);
    if slices.len() > 1 {
        say!("note: this is the whole model; `--query` gives the run that a query counts");
    } else if let Some(slice) = slices.pop() {
        model.slice_note(&slice).iter().for_each(|note| say!("{note}"));
        return Ok(slice);
    }
    Ok(Slice::whole(&model.network, &queries))
}

fn finding(query: &Query, reading: Reading) -> Finding<'_> {
    let line = match reading {
        Reading::True { time: Some(time) } => format!("true at time {}", rounded(time)),
        Reading::True { time: None } => "true".to_owned(),
        Reading::False => "false".to_owned(),
        Reading::Value(value) => rounded(value),
        Reading::Undecided => "undecided".to_owned(),
    };
    let lines = vec![line, "in this one run".to_owned()];
    Finding { query, answer: Answer { name: query.name.clone(), lines, ..Answer::default() }, evidence: None }
}
