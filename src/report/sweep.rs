//! The points of a sweep, as a table that grows or as JSON.

use std::io::{self, Write};
use std::path::Path;

use cpss_compiler::model::Query;
use cpss_runtime::{Answer, Estimate, Settings};
use cpss_study::{Axis, Finding, Point, Sweep, unquoted};
use serde_json::{Value, json};

use super::Report;
use super::json::{FORMAT, VERSION, params_json};
use super::text::finding_lines;

/// The title and width of each column before the answer.
pub struct Table {
    columns: Vec<(String, usize)>,
}

impl Table {
    pub fn new(axes: &[Axis], queries: &[Query]) -> Table {
        let column = |title: &str, cells: Vec<&str>| {
            let widest = cells.iter().map(|cell| cell.chars().count()).fold(title.chars().count(), usize::max);
            (title.to_owned(), widest)
        };
        let params =
            axes.iter().map(|axis| column(&axis.param, axis.values.iter().map(|value| unquoted(value)).collect()));
        let names = column("query", queries.iter().map(|query| query.name.as_str()).collect());
        Table { columns: params.chain([names]).collect() }
    }

    pub fn write(&self, out: &mut impl Write, point: &Point, with_titles: bool) -> io::Result<()> {
        if with_titles {
            writeln!(out, "{}answer", self.padded(self.columns.iter().map(|(title, _)| title.as_str())))?;
        }
        for (query, finding) in &point.findings {
            let mut start = self.padded(point.values.iter().chain([&query.name]).map(String::as_str));
            for line in finding_lines(query, &without_details(finding.clone())) {
                writeln!(out, "{start}{line}")?;
                start = self.padded(std::iter::repeat(""));
            }
        }
        out.flush()
    }

    fn padded<'a>(&self, cells: impl Iterator<Item = &'a str>) -> String {
        self.columns
            .iter()
            .zip(cells)
            .map(|((_, width), cell)| format!("{cell}{}  ", " ".repeat(width - cell.chars().count())))
            .collect()
    }
}

/// Times and counterexamples would bury the rows.
fn without_details(mut finding: Finding) -> Finding {
    match &mut finding {
        Finding::Estimated(Answer { estimate: Estimate::Probability { time, .. }, .. }) => *time = None,
        Finding::Verified(cpss_exact::Verdict::Known { trace, .. }) => *trace = None,
        _ => {}
    }
    finding
}

pub fn sweep_json(sweep: &Sweep) -> Value {
    json!({
        "format": FORMAT,
        "version": VERSION,
        "model": sweep.file.display().to_string(),
        "varied": sweep.varied,
        "seed": sweep.settings.seed,
        "confidence": sweep.settings.confidence,
        "partial": sweep.is_partial,
        "points": points_json(&sweep.file, sweep.settings, &sweep.points),
    })
}

pub fn points_json(file: &Path, settings: Settings, points: &[Point]) -> Vec<Value> {
    let entry = |point: &Point| {
        let queries = Report::of(file, settings, point).entries();
        json!({ "values": point.values, "params": params_json(&point.params), "queries": queries })
    };
    points.iter().map(entry).collect()
}
