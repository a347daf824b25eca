//! `cpss sweep`

use std::io::Write;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use cpss_study::Sweep;

use super::cluster;
use super::study::{self, Study};
use crate::arguments::{OutputArgs, SweepArgs};
use crate::console::{Console, say};
use crate::report::{self, Report, Table};
use crate::sheet::Destination;
use crate::{Status, interrupt};

pub fn sweep(args: &SweepArgs, out: &mut Console) -> Result<Status> {
    let SweepArgs { axes, csv, resume, run } = args;
    let mut job = study::job(&run.analysis, axes)?;
    check_files_differ(csv.as_deref(), &run.output)?;
    let claim = |path| if *resume { Destination::resume(path) } else { Destination::new(path, run.output.force) };
    let destination = csv.as_deref().map(claim).transpose()?;
    let saved_seed = destination.as_ref().and_then(Destination::saved_seed);
    job.settings.seed = run.analysis.simulation.seed.or(saved_seed).unwrap_or(job.settings.seed);
    cluster::distribute(job, run, out, |study, out| present(study, destination, &run.output, out))
}

pub(super) fn check_files_differ(csv: Option<&Path>, output: &OutputArgs) -> Result<()> {
    let is_one_file = csv.zip(output.report.as_ref()).is_some_and(|(csv, report)| report.is_at(csv));
    ensure!(!is_one_file, "`--csv` and `--report` name the same file");
    Ok(())
}

pub(super) fn present(
    study: &mut Study,
    destination: Option<Destination>,
    output: &OutputArgs,
    out: &mut Console,
) -> Result<Status> {
    if destination.is_some() || output.report.is_some() {
        out.defer_failure();
    }
    let job = study.job.clone();
    study.keeps_fingerprints = output.json;
    let open = |destination: Destination| destination.open(&job, study.fingerprint()?, &study.queries);
    let (mut sheet, saved) = destination.map(open).transpose()?.unzip();
    let mut saved = saved.into_iter().flatten();
    let varied = job.axes.iter().map(|axis| axis.param.clone()).collect();
    let mut sweep =
        Sweep { file: job.file.clone(), settings: job.settings, varied, points: Vec::new(), is_partial: false };
    let table = (!output.json).then(|| Table::new(&job.axes, &study.queries));

    let mut appended = Ok(());
    for index in 0..study.point_count() {
        let findings = saved.next();
        let is_new = findings.is_none();
        let point = if let Some(findings) = findings { study.recall(index, findings) } else { study.answer(index) }?;
        if interrupt::was_requested() {
            break;
        }
        let Some(point) = point else { return Ok(Status::Error) };
        appended = sheet.as_mut().map_or(Ok(()), |sheet| sheet.add(&point, is_new));
        // What a full disk cannot take is still shown, but rows that differ from the saved ones are not.
        if !is_new && appended.is_err() {
            return appended.map(|()| Status::Error);
        }
        if let Some(table) = &table {
            table.write(out, &point, index == 0)?;
        }
        sweep.points.push(point);
        if appended.is_err() {
            break;
        }
    }
    sweep.is_partial = sweep.points.len() < study.point_count();

    if output.json {
        writeln!(out, "{:#}", report::sweep_json(&sweep))?;
    } else if study.simulates() {
        writeln!(out, "{}", report::assurance(job.settings))?;
    }
    out.flush()?;
    let drawn = output.report.iter().try_for_each(|file| super::page::of_sweep(study, &sweep, file));
    let (done, count, advice) =
        (sweep.points.len(), study.point_count(), "`cpss sweep --resume` with the same options goes on from there");
    appended.map_err(|error| anyhow!("{error:#}; the earlier points are saved, and {advice}"))?;
    drawn?;
    if sweep.is_partial {
        let advice = sheet.map(|_| format!("; {advice}")).unwrap_or_default();
        say!("interrupted after {done} of {count} points{advice}");
        return Ok(Status::NotShown);
    }
    let statuses = sweep.points.iter().map(|point| Report::of(&sweep.file, sweep.settings, point).status());
    Ok(statuses.max().unwrap_or(Status::Fine))
}
