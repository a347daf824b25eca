//! `run --json`. `docs/cli.md` describes each field.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use cpss_compiler::model::{Query, QueryKind};
use cpss_exact::Verdict as Verified;
use cpss_runtime::stats::{Interval, TimeSummary, Verdict};
use cpss_runtime::{Answer, Estimate};
use cpss_study::Reusable;
use serde_json::{Map, Value, json};

use super::trace::trace_json;
use super::{Computed, Finding, Report};

pub const FORMAT: u32 = 1;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn params_json(params: &[(String, String)]) -> Map<String, Value> {
    params.iter().map(|(name, value)| (name.clone(), json!(value))).collect()
}

/// The seed and the findings of what [`Report::to_json`] gave.
pub fn read_saved(file: impl Read) -> Result<(u64, Reusable)> {
    const FOREIGN: &str = "it is not the output of `cpss run --json`";
    let saved: Value = match serde_json::from_reader(file) {
        Err(error) if error.is_io() => return Err(error.into()),
        saved => saved.ok().context(FOREIGN)?,
    };
    let (format, version) = saved["format"].as_u64().zip(saved["version"].as_str()).context(FOREIGN)?;
    ensure!(format <= FORMAT.into(), "its format {format} is newer than this cpss reads; cpss {version} saved it");
    let (seed, text) = saved["seed"].as_u64().zip(saved["reusable"].as_str()).context(FOREIGN)?;
    Ok((seed, Reusable::from_text(version, text)?))
}

impl Report<'_> {
    pub fn to_json(&self, reusable: &Reusable) -> Result<Value> {
        Ok(json!({
            "format": FORMAT,
            "version": VERSION,
            "model": self.file.display().to_string(),
            "params": params_json(self.params),
            "seed": self.settings.seed,
            "confidence": self.settings.confidence,
            "partial": self.is_interrupted,
            "queries": self.entries(),
            "reusable": reusable.to_text()?,
        }))
    }

    pub(super) fn entries(&self) -> Vec<Value> {
        let mut entries: Vec<Value> = self.findings.iter().map(|(query, finding)| self.entry(query, finding)).collect();
        for (entry, print) in entries.iter_mut().zip(self.fingerprints) {
            let [slice, data, settings] = [print.slice, print.data, print.settings].map(hex::encode);
            entry["fingerprint"] = json!({ "slice": slice, "data": data, "settings": settings });
        }
        entries
    }

    fn entry(&self, query: &Query, finding: &Finding) -> Value {
        match finding {
            Finding::Estimated(answer) => self.estimated(query, answer),
            Finding::Computed(computed) => exact(query, *computed),
            Finding::Verified(Verified::Known { holds, trace, engine, states }) => json!({
                "name": query.name,
                "kind": "verify",
                "status": "answered",
                "verdict": holds,
                "engine": format!("{engine:?}").to_lowercase(),
                "states": states,
                "trace": trace.as_ref().map(trace_json),
            }),
            Finding::Verified(Verified::Unknown(reason)) => {
                json!({ "name": query.name, "kind": "verify", "status": "undecided", "verdict": null, "reason": reason })
            }
        }
    }

    fn estimated(&self, query: &Query, Answer { estimate, runs, undecided, steps, partial }: &Answer) -> Value {
        let pair = |interval: Interval| [interval.low, interval.high];
        let (kind, is_decided, details) = match estimate {
            Estimate::Probability { value, interval, time } => (
                "probability",
                value.is_some(),
                json!({ "estimate": value, "interval": pair(*interval), "time": time.as_ref().map(times) }),
            ),
            Estimate::Threshold { value, verdict, .. } => {
                let verdict = (*verdict != Verdict::TooClose).then_some(*verdict == Verdict::Holds);
                let threshold = if let QueryKind::Probability { threshold, .. } = &query.kind {
                    threshold.map(|limit| limit.probability)
                } else {
                    None
                };
                (
                    "threshold",
                    verdict.is_some(),
                    json!({ "verdict": verdict, "estimate": value, "threshold": threshold, "precision": self.settings.precision }),
                )
            }
            Estimate::Mean { value, interval, range } => {
                let details = json!({ "estimate": value, "interval": interval.map(pair), "approximate": range.is_none(), "range": range.map(pair) });
                ("expected", value.is_some(), details)
            }
        };
        let status = match (partial, is_decided) {
            (true, _) => "partial",
            (false, true) => "answered",
            (false, false) => "undecided",
        };
        let parts = [
            json!({ "name": query.name, "kind": kind, "status": status }),
            details,
            json!({ "runs": runs, "undecided": undecided, "steps": steps }),
        ];
        Value::Object(
            parts
                .iter()
                .filter_map(Value::as_object)
                .flatten()
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
        )
    }
}

fn exact(query: &Query, computed: Computed) -> Value {
    let (kind, verdict) = (
        if let QueryKind::Probability { .. } = query.kind { "probability" } else { "expected" },
        computed.verdict(query),
    );
    let mut entry = json!({
        "name": query.name,
        "kind": if verdict.is_some() { "threshold" } else { kind },
        "status": if verdict == Some(Verdict::TooClose) { "undecided" } else { "answered" },
        "estimate": computed.value,
        "interval": computed.interval(query),
        "exact": true,
        "states": computed.states,
    });
    if let Some(verdict) = verdict {
        entry["verdict"] = json!((verdict != Verdict::TooClose).then_some(verdict == Verdict::Holds));
    }
    entry
}

fn times(summary: &TimeSummary) -> Value {
    let quantiles: Map<_, _> = summary.quantiles.iter().map(|(share, time)| (share.to_string(), json!(time))).collect();
    json!({ "mean": summary.mean, "quantiles": quantiles, "samples": summary.samples })
}
