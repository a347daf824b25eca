//! `cpss run`

use std::fs::File;
use std::io::{BufReader, Write};

use anyhow::{Context, Result};
use cpss_study::Reusable;

use super::study::{self, Study};
use super::{cluster, watch};
use crate::arguments::{OutputArgs, RerunArgs};
use crate::console::Console;
use crate::report::{self, Report};
use crate::{Status, interrupt};

pub fn run(RerunArgs { run: args, reuse, watch }: &RerunArgs, out: &mut Console) -> Result<Status> {
    let mut job = study::job(&args.analysis, &[])?;
    // A report shows every agent, in the very runs that the answers count.
    job.slices &= args.output.report.is_none();
    let read = |path: &std::path::PathBuf| {
        let saved =
            File::open(path).map_err(anyhow::Error::from).and_then(|file| report::read_saved(BufReader::new(file)));
        saved.with_context(|| format!("cannot reuse {}", path.display()))
    };
    let (saved_seed, earlier) = reuse.as_ref().map(read).transpose()?.unzip();
    job.settings.seed = args.analysis.simulation.seed.or(saved_seed).unwrap_or(job.settings.seed);
    if *watch {
        return watch::watch(&job, earlier, args, out);
    }
    cluster::distribute(job, args, out, |study, out| {
        study.earlier = earlier;
        present(study, &args.output, out)
    })
}

pub(super) fn present(study: &mut Study, output: &OutputArgs, out: &mut Console) -> Result<Status> {
    if output.report.is_some() {
        out.defer_failure();
    }
    study.keeps_fingerprints |= output.json || study.earlier.is_some();
    let Some(point) = study.answer(0)? else { return Ok(Status::Error) };
    let reusable = study.earlier.insert(Reusable::of(&point));
    let report = Report {
        is_interrupted: interrupt::was_requested(),
        ..Report::of(&study.job.file, study.job.settings, &point)
    };
    if output.json { writeln!(out, "{:#}", report.to_json(reusable)?) } else { write!(out, "{report}") }?;
    let status = report.status();
    let Some(file) = &output.report else { return Ok(status) };
    out.flush()?;
    Ok(status.max(super::page::of_run(study, &point, file)?))
}
