//! The rows of a sweep as CSV: one for each point and query.

use anyhow::Result;
use cpss_compiler::model::{Query, QueryKind};
use cpss_study::{Finding, Job, Point, Summary};

use super::has_verdict;
use super::text::verdict_words;

const ALWAYS: [&str; 6] = ["query", "estimate", "low", "high", "runs", "seed"];
const VERDICT: &str = "verdict";
const APPROXIMATE: &str = "approximate";

pub struct Columns {
    params: Vec<String>,
    seed: u64,
    has_verdicts: bool,
    has_simulated_means: bool,
}

impl Columns {
    pub fn new(job: &Job, queries: &[Query]) -> Columns {
        let is_mean = |query: &Query| matches!(query.kind, QueryKind::Expectation { .. });
        let is_taken = |name: &str| ALWAYS.contains(&name) || [VERDICT, APPROXIMATE].contains(&name);
        let title = |param: &String| if is_taken(param) { format!("param.{param}") } else { param.clone() };
        Columns {
            params: job.axes.iter().map(|axis| title(&axis.param)).collect(),
            seed: job.settings.seed,
            has_verdicts: queries.iter().any(has_verdict),
            has_simulated_means: !job.exact && queries.iter().any(is_mean),
        }
    }

    pub fn header(&self) -> Result<Vec<u8>> {
        let titles = self.params.iter().map(String::as_str).chain(ALWAYS);
        let titles =
            titles.chain(self.has_verdicts.then_some(VERDICT)).chain(self.has_simulated_means.then_some(APPROXIMATE));
        encode([titles.map(str::to_owned).collect()])
    }

    pub fn rows(&self, point: &Point) -> Result<Vec<u8>> {
        encode(point.findings.iter().map(|(query, finding)| self.row(point, query, finding)))
    }

    fn row(&self, point: &Point, query: &Query, finding: &Finding) -> Vec<String> {
        let Summary { estimate, interval, is_approximate, runs, .. } = finding.summary(query);
        let mut row: Vec<String> = point.values.iter().chain([&query.name]).map(|text| inert(text)).collect();
        row.extend([estimate, interval.map(|ends| ends.low), interval.map(|ends| ends.high)].map(cell));
        row.extend([runs, runs.map(|_| self.seed)].map(cell));
        row.extend(self.has_verdicts.then(|| cell(verdict_words(query, finding))));
        row.extend(self.has_simulated_means.then(|| cell(is_approximate)));
        row
    }
}

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// A spreadsheet would run text that starts like a formula.
fn inert(text: &str) -> String {
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula && !is_number { format!("'{text}") } else { text.to_owned() }
}

fn encode(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    Ok(writer.into_inner()?)
}
