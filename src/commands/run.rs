//! `cpss run`

use std::io::Write;

use anyhow::Result;

use super::cluster;
use super::study::{self, Study};
use crate::Status;
use crate::arguments::{OutputArgs, RunArgs};
use crate::report::Report;

pub fn run(args: &RunArgs, out: &mut impl Write) -> Result<Status> {
    cluster::distribute(study::job(&args.analysis, &[])?, args, out, |study, out| present(study, &args.output, out))
}

pub(super) fn present(study: &mut Study, output: &OutputArgs, out: &mut impl Write) -> Result<Status> {
    let Some(point) = study.answer(0)? else { return Ok(Status::Error) };
    let report = Report::of(&study.job.file, study.job.settings, &point);
    if output.json { writeln!(out, "{:#}", report.to_json()) } else { write!(out, "{report}") }?;
    let status = report.status();
    let Some(file) = &output.report else { return Ok(status) };
    out.flush()?;
    Ok(status.max(super::page::of_run(study, &point, file)?))
}
