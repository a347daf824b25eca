//! How the runs of the sample differ: in when a query was settled, and in the value whose mean is asked for.

use std::collections::BTreeMap;

use cpss_compiler::model::QueryKind;
use cpss_runtime::bytecode::Path;
use cpss_runtime::stats::clopper_pearson;
use cpss_runtime::{Reading, same_instant};
use maud::Markup;

use crate::figures::{Axis, Chart, Datum, Series, Style, round_up};
use crate::observe::{Failures, Sample, TIME_SLOTS};
use crate::page::{Section, figure};
use crate::words::{counted, percent};

const MOST_COLUMNS: f64 = 40.0;

/// The probability that a query has come true by each time, or that an `always` still holds then.
pub struct Progress {
    pub is_always: bool,
    pub curve: Vec<Datum>,
    pub undecided: usize,
}

impl Progress {
    /// Other formulas have no time at which they are settled.
    pub fn of(sample: &Sample, failures: &Failures, confidence: f64) -> Option<Progress> {
        let QueryKind::Probability { path, .. } = &failures.query.kind else { return None };
        let readings = || sample.readings(failures.position);
        let (is_always, times): (bool, Option<Vec<f64>>) = match path {
            Path::Until { .. } => {
                let time = |reading| if let Reading::True { time } = reading { Some(time) } else { None };
                (false, readings().filter_map(time).collect())
            }
            Path::Not(inner) if matches!(**inner, Path::Until { hold: None, .. }) => {
                (true, failures.causes.iter().flat_map(|cause| &cause.runs).map(|(_, time)| *time).collect())
            }
            _ => return None,
        };
        let times = times?;
        let end = times.iter().copied().fold(sample.census.until.min(path.horizon()), f64::max);
        let (runs, undecided) = (readings().count(), readings().filter(|it| *it == Reading::Undecided).count());
        let datum = |slot: usize| {
            let x = end * slot as f64 / TIME_SLOTS as f64;
            let settled = times.iter().filter(|time| **time <= x || same_instant(**time, x)).count();
            let successes = if is_always { runs - undecided - settled } else { settled };
            let interval = clopper_pearson(successes as u64, undecided as u64, runs as u64, confidence);
            Datum { x, y: Some(successes as f64 / runs as f64), interval: Some([interval.low, interval.high]) }
        };
        (end > 0.0).then(|| Progress { is_always, curve: (0..=TIME_SLOTS).map(datum).collect(), undecided })
    }
}

pub fn timing(sample: &Sample, confidence: f64) -> Section {
    let plot = |failures: &Failures| {
        let Progress { is_always, curve, undecided } = Progress::of(sample, failures, confidence)?;
        let (name, claim) = (&failures.query.name, if is_always { "still holds at" } else { "has come true by" });
        let mut caption = format!(
            "From {}. The band is the {} interval at each time.",
            counted(sample.census.runs.len() as u64, "run"),
            percent(confidence),
        );
        if undecided > 0 {
            caption += &format!(
                " The line leaves out {}, and the band allows for them.",
                counted(undecided as u64, "undecided run")
            );
        }
        let x = Axis::spanning("time", [0.0, curve[TIME_SLOTS].x]);
        let series = vec![Series { name: String::new(), data: curve }];
        let svg = Chart { x, y: Axis::probability(), style: Style::Line, series }.svg();
        Some(figure(&format!("{name}-over-time"), &format!("Whether {name} {claim} each time"), svg, &caption))
    };
    Section { id: "timing", title: "Probability over time", items: sample.failures.iter().filter_map(plot).collect() }
}

pub fn spread(sample: &Sample) -> Section {
    let items = (0..sample.queries.len()).filter_map(|position| histogram(sample, position)).collect();
    Section { id: "spread", title: "Spread of values", items }
}

fn histogram(sample: &Sample, position: usize) -> Option<Markup> {
    let value = |reading| if let Reading::Value(value) = reading { Some(value) } else { None };
    let (name, values) = (&sample.queries[position].name, Vec::from_iter(sample.readings(position).filter_map(value)));
    let (low, high) = (values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?);
    if low == high {
        return None;
    }
    let (is_whole, width) = (values.iter().all(|value| value.fract() == 0.0), round_up((high - low) / MOST_COLUMNS));
    // A column of whole numbers stands over the middle of those that it holds.
    let (width, middle) = if is_whole { (width.max(1.0), (width.max(1.0) - 1.0) / 2.0) } else { (width, width / 2.0) };
    let mut counts: BTreeMap<i64, usize> = BTreeMap::new();
    values.iter().for_each(|value| *counts.entry((value / width).floor() as i64).or_default() += 1);
    let datum = |(column, count): (i64, usize)| Datum {
        x: column as f64 * width + middle,
        y: Some(count as f64 / values.len() as f64),
        interval: None,
    };
    let data: Vec<Datum> = counts.into_iter().map(datum).collect();
    let chart = Chart {
        x: Axis::spanning(name, data.iter().flat_map(|datum| [datum.x - width, datum.x + width])),
        y: Axis::spanning("share of runs", data.iter().filter_map(|datum| Some(1.05 * datum.y?)).chain([0.0])),
        style: Style::Columns { width },
        series: vec![Series { name: String::new(), data }],
    };
    let caption = format!("From {}.", counted(values.len() as u64, "run"));
    Some(figure(&format!("{name}-spread"), &format!("The values whose mean is {name}"), chart.svg(), &caption))
}
