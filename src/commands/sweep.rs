//! `cpss sweep`

use std::io::{self, Write};

use anyhow::{Result, ensure};
use cpss_study::Sweep;

use super::cluster;
use super::study::{self, Study};
use crate::arguments::{OutputArgs, SweepArgs};
use crate::report::{self, Report, Table};
use crate::sheet::Destination;
use crate::{Status, interrupt};

pub fn sweep(args: &SweepArgs, out: &mut impl Write) -> Result<Status> {
    let SweepArgs { axes, csv, resume, run } = args;
    let mut job = study::job(&run.analysis, axes)?;
    let is_one_file = csv.as_ref().zip(run.output.report.as_ref()).is_some_and(|(csv, report)| report.is_at(csv));
    ensure!(!is_one_file, "`--csv` and `--report` name the same file");
    let claim = |path| if *resume { Destination::resume(path) } else { Destination::new(path, run.output.force) };
    let destination = csv.as_deref().map(claim).transpose()?;
    let saved_seed = destination.as_ref().and_then(Destination::saved_seed);
    job.settings.seed = run.analysis.simulation.seed.or(saved_seed).unwrap_or(job.settings.seed);
    cluster::distribute(job, run, out, |study, out| present(study, destination, &run.output, out))
}

pub(super) fn present(
    study: &mut Study,
    destination: Option<Destination>,
    output: &OutputArgs,
    out: &mut impl Write,
) -> Result<Status> {
    let job = study.job.clone();
    study.keeps_fingerprints = output.json;
    let open = |destination: Destination| destination.open(&job, study.fingerprint()?, &study.queries);
    let (mut sheet, saved) = destination.map(open).transpose()?.unzip();
    let mut saved = saved.into_iter().flatten();
    let varied = job.axes.iter().map(|axis| axis.param.clone()).collect();
    let mut sweep =
        Sweep { file: job.file.clone(), settings: job.settings, varied, points: Vec::new(), is_partial: false };
    let table = (!output.json).then(|| Table::new(&job.axes, &study.queries));

    for index in 0..study.point_count() {
        let findings = saved.next();
        let is_new = findings.is_none();
        let point = if let Some(findings) = findings { study.recall(index, findings) } else { study.answer(index) }?;
        sweep.is_partial = interrupt::was_requested();
        if sweep.is_partial {
            break;
        }
        let Some(point) = point else { return Ok(Status::Error) };
        if let Some(sheet) = &mut sheet {
            sheet.add(&point, is_new)?;
        }
        if let Some(table) = &table {
            table.write(out, &point, index == 0)?;
        }
        sweep.points.push(point);
    }

    if output.json {
        writeln!(out, "{:#}", report::sweep_json(&sweep))?;
    } else if study.simulates() {
        writeln!(out, "{}", report::assurance(job.settings))?;
    }
    if let Some(file) = &output.report {
        out.flush()?;
        super::page::of_sweep(study, &sweep, file)?;
    }
    if sweep.is_partial {
        out.flush()?;
        let advice =
            if sheet.is_some() { "; `cpss sweep --resume` with the same options goes on from there" } else { "" };
        writeln!(io::stderr(), "interrupted after {} of {} points{advice}", sweep.points.len(), study.point_count())?;
        return Ok(Status::NotShown);
    }
    let statuses = sweep.points.iter().map(|point| Report::of(&sweep.file, sweep.settings, point).status());
    Ok(statuses.max().unwrap_or(Status::Fine))
}
