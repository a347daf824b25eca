//! A few lines for a person.

use std::fmt::{Display, Formatter, Result};

use cpss_compiler::explain::{rounded, significant};
use cpss_compiler::model::{Query, QueryKind};
use cpss_report::{brief, counted, percent};
use cpss_runtime::bytecode::Path;
use cpss_runtime::stats::{Interval, TimeSummary, Verdict};
use cpss_runtime::{Answer, Estimate, Settings};

use super::{Computed, Finding, Report, trace_lines};

const SHOWN_QUANTILES: [f64; 2] = [0.5, 0.95];

impl Display for Report<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let width = self.findings.iter().map(|(query, _)| query.name.chars().count()).max().unwrap_or(0);
        for (query, finding) in self.findings {
            for (index, line) in finding_lines(query, finding).iter().enumerate() {
                writeln!(f, "{:width$}  {line}", if index == 0 { query.name.as_str() } else { "" })?;
            }
        }
        let is_simulated = self.findings.iter().any(|(_, finding)| matches!(finding, Finding::Estimated(_)));
        let mut notes =
            Vec::from_iter(self.is_interrupted.then(|| "interrupted, so the answers are partial".to_owned()));
        notes.extend(is_simulated.then(|| assurance(self.settings)));
        if notes.is_empty() { Ok(()) } else { writeln!(f, "{}", notes.join("; ")) }
    }
}

pub fn assurance(settings: Settings) -> String {
    format!("{} confidence, seed {}", percent(settings.confidence), settings.seed)
}

pub fn finding_lines(query: &Query, finding: &Finding) -> Vec<String> {
    match finding {
        Finding::Estimated(answer) => lines(query, answer),
        Finding::Computed(computed) => vec![exact(query, *computed)],
        Finding::Verified(verdict) => verified(verdict),
    }
}

/// The verdict in a word or a few, if the query has one.
pub fn verdict_words(query: &Query, finding: &Finding) -> Option<&'static str> {
    match finding {
        Finding::Verified(cpss_exact::Verdict::Unknown(_))
        | Finding::Estimated(Answer {
            estimate: Estimate::Threshold { is_cut_short: true, .. } | Estimate::Threshold { value: None, .. },
            ..
        }) => Some("undecided"),
        _ => finding.summary(query).verdict.map(word),
    }
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "true",
        Verdict::Fails => "false",
        Verdict::TooClose => "too close to call",
    }
}

fn exact(query: &Query, computed: Computed) -> String {
    let Computed { value, error, states } = computed;
    let value = format!("{value:.0$} ± {error:e}", (-error.log10()).ceil() as usize);
    let result = computed.verdict(query).map_or(value.clone(), |verdict| format!("{} ({value})", word(verdict)));
    format!("{result}  {}", counted(states as u64, "state"))
}

fn verified(verdict: &cpss_exact::Verdict) -> Vec<String> {
    match verdict {
        cpss_exact::Verdict::Unknown(reason) => vec![format!("undecided: {reason}")],
        cpss_exact::Verdict::Known { holds, trace, states, .. } => {
            let states = if *states < 1e15 { counted(*states as u64, "state") } else { format!("{states:.1e} states") };
            let shown = trace
                .as_ref()
                .map_or("", |_| if *holds { "; a run that shows it:" } else { "; a run that breaks it:" });
            [format!("{holds}  {states}{shown}")].into_iter().chain(trace.iter().flat_map(trace_lines)).collect()
        }
    }
}

fn lines(query: &Query, answer: &Answer) -> Vec<String> {
    let Answer { estimate, runs, undecided, partial, .. } = answer;
    let mut notes = Vec::new();
    let result = match estimate {
        Estimate::Probability { value: Some(value), interval, time } => {
            notes.extend(time.as_ref().map(time_taken));
            if let QueryKind::Probability { path: Path::Atom(_), .. } = query.kind {
                notes.push("at time 0; `eventually(...)` and `always(...)` look further".to_owned());
            }
            with_interval(*value, *interval)
        }
        Estimate::Mean { value: Some(value), interval: Some(interval), range } => {
            with_interval(*value, *interval) + if range.is_some() { "" } else { " (approximate)" }
        }
        Estimate::Mean { value: Some(value), interval: None, .. } => format!("{} (no interval)", rounded(*value)),
        Estimate::Threshold { value: Some(value), verdict, is_cut_short } => {
            let QueryKind::Probability { threshold: Some(threshold), .. } = &query.kind else {
                unreachable!("only a threshold has a verdict")
            };
            let word = if *is_cut_short { "undecided" } else { word(*verdict) };
            if *is_cut_short && !*partial && *undecided == 0 {
                notes.push("the test needs more runs: raise `--runs`, or leave it out".to_owned());
            }
            let decimals = (*runs as f64).log10().ceil().clamp(2.0, 4.0) as usize;
            format!(
                "{word} (about {value:.decimals$}, tested for {} {})",
                if threshold.at_least { ">=" } else { "<=" },
                threshold.probability
            )
        }
        _ => "undecided".to_owned(),
    };
    if *undecided > 0 {
        let advice = "bound the query in time, raise `--max-steps`, or try `--exact`";
        notes.push(format!("{} reached the step limit undecided: {advice}", counted(*undecided, "run")));
    }
    let headline = format!("{result}  {}{}", counted(*runs, "run"), if *partial { ", partial" } else { "" });
    [headline].into_iter().chain(notes).collect()
}

/// Shows the digits that the interval's width warrants, and rounds its ends outwards.
pub fn with_interval(value: f64, interval @ Interval { low, high }: Interval) -> String {
    let Some(decimals) = warranted_decimals(interval) else {
        let [value, low, high] = [value, low, high].map(|number| significant(number, 13));
        return format!("{value}  [{low}, {high}]");
    };
    let scale = 10f64.powf(decimals as f64);
    format!(
        "{value:.decimals$}  [{:.decimals$}, {:.decimals$}]",
        (low * scale).floor() / scale,
        (high * scale).ceil() / scale
    )
}

pub fn warranted_decimals(Interval { low, high }: Interval) -> Option<usize> {
    let decimals = 2.0 - (high - low).log10().floor();
    (-9.0..=12.0).contains(&decimals).then_some(decimals as usize)
}

fn time_taken(time: &TimeSummary) -> String {
    let quantiles = time.quantiles.iter().filter(|(share, _)| SHOWN_QUANTILES.contains(share));
    let quantiles: Vec<String> =
        quantiles.map(|(share, time)| format!("{} by {}", percent(*share), brief(*time))).collect();
    format!("time to come true: mean {}, {}", brief(time.mean), quantiles.join(", "))
}
