//! `--report`: hands what a command has found to the crate that draws it.

use anyhow::Result;
use cpss_compiler::model::{Query, QueryKind};
use cpss_exact::Verdict;
use cpss_report::{Answer, Heading, Simulator};
use cpss_study::{Finding, Point, Sweep};

use super::Compiled;
use super::study::Study;
use crate::Status;
use crate::console::say;
use crate::output::Target;
use crate::report::{assurance, finding_lines};

pub fn of_run(study: &mut Study, point: &Point, file: &Target) -> Result<Status> {
    let Some(model) = study.designs.take(&study.job, 0) else { return Ok(Status::Error) };
    let findings = point.findings.iter().map(|(query, finding)| {
        let evidence =
            if let Finding::Verified(Verdict::Known { trace, .. }) = finding { trace.as_ref() } else { None };
        cpss_report::Finding { query, answer: answer(query, finding), evidence }
    });
    let findings: Vec<_> = findings.collect();
    let (job, settings) = (&study.job, study.job.settings);
    // Without `--exact`, only runs that the answers have counted are repeated.
    let counted = point.findings.iter().filter_map(|(query, finding)| finding.summary(query).runs).max();
    let simulator = model.simulator(settings.seed, settings.max_steps);
    let heading = Heading {
        command: "run",
        file: job.file.display().to_string(),
        params: point.params.clone(),
        settings: match (study.simulates(), job.exact) {
            (true, _) if study.has_sliced => {
                format!("{}. The figures are from other runs, of the whole model", assurance(settings))
            }
            (true, _) => assurance(settings),
            (false, true) => format!("Exact results. The figures are simulated, with {}", assurance(settings)),
            (false, false) => String::new(),
        },
    };
    let draw =
        || cpss_report::run_page(&heading, simulator, &findings, counted.unwrap_or(u64::MAX), settings.confidence);
    match study.pool.install(draw) {
        Ok(page) => write(file, &page).map(|()| Status::Fine),
        Err(error) => {
            model.report(error);
            Ok(Status::Error)
        }
    }
}

pub fn of_sweep(study: &Study, sweep: &Sweep, file: &Target) -> Result<()> {
    let is_fixed = |param: &&(String, String)| {
        !sweep.varied.contains(&param.0) && sweep.points.iter().all(|point| point.params.contains(param))
    };
    let partial =
        sweep.is_partial.then(|| format!("stopped after {} of {} points", sweep.points.len(), study.point_count()));
    let heading = Heading {
        command: "sweep",
        file: sweep.file.display().to_string(),
        params: sweep.points.iter().take(1).flat_map(|point| &point.params).filter(is_fixed).cloned().collect(),
        settings: Vec::from_iter(partial.into_iter().chain(study.simulates().then(|| assurance(sweep.settings))))
            .join("; "),
    };
    let points = sweep.points.iter().map(|point| cpss_report::Point {
        values: point.values.clone(),
        answers: point.findings.iter().map(|(query, finding)| answer(query, finding)).collect(),
    });
    write(file, &cpss_report::sweep_page(&heading, &sweep.varied, &Vec::from_iter(points)))
}

pub fn write(file: &Target, page: &str) -> Result<()> {
    file.write(page).map(|()| say!("wrote {}", file.path().display()))
}

fn answer(query: &Query, finding: &Finding) -> Answer {
    let summary = finding.summary(query);
    Answer {
        name: query.name.clone(),
        lines: finding_lines(query, finding),
        estimate: summary.estimate,
        interval: summary.interval.map(|interval| [interval.low, interval.high]),
        is_probability: matches!(query.kind, QueryKind::Probability { .. }),
    }
}

impl Compiled {
    pub(super) fn simulator(&self, seed: u64, max_steps: Option<u64>) -> Simulator<'_> {
        Simulator { network: &self.network, sources: &self.sources, seed, max_steps }
    }
}
