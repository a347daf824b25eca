//! All that decides the findings of a call, apart from the model's files.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use cpss_runtime::Settings;
use serde::{Deserialize, Serialize};

use crate::axis::{Axis, MAX_POINTS, unquoted};

/// A SHA-256 digest. That of a model covers its sources and its maps.
pub type Fingerprint = [u8; 32];

/// A plain run is a job without axes, and so with one point.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The model.
    pub file: PathBuf,
    /// What `--set` replaces at every point.
    pub fixed: Vec<(String, String)>,
    /// What `--vary` replaces. There is a point for each combination.
    pub axes: Vec<Axis>,
    /// The names of the queries to answer, or none for all.
    pub queries: Vec<String>,
    /// For the queries that are simulated.
    pub settings: Settings,
    /// Whether probabilities and means are computed from all states.
    pub exact: bool,
    /// False for `--no-slice`.
    pub slices: bool,
    /// For the queries that are answered from all states.
    pub states: cpss_exact::Settings,
}

impl Job {
    /// Refuses a sweep that is too large.
    pub fn point_count(&self) -> Result<usize> {
        let count = self.axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul);
        ensure!(count <= MAX_POINTS, "a sweep can have at most {MAX_POINTS} points");
        Ok(count)
    }

    /// Each varied param with its value at a point. The last axis changes fastest.
    pub fn varied_at(&self, mut point: usize) -> Vec<(String, String)> {
        let mut varied = Vec::new();
        for Axis { param, values, .. } in self.axes.iter().rev() {
            varied.insert(0, (param.clone(), values[point % values.len()].clone()));
            point /= values.len();
        }
        varied
    }

    /// The varied values at a point, without the quotes of strings.
    pub fn values_at(&self, point: usize) -> Vec<String> {
        self.varied_at(point).iter().map(|(_, value)| unquoted(value).to_owned()).collect()
    }

    /// Every param that is replaced at a point, fixed or varied.
    pub fn replacements_at(&self, point: usize) -> Vec<(String, String)> {
        [self.fixed.clone(), self.varied_at(point)].concat()
    }

    /// The first option that gives `other` different findings. The path does not count, since a model may move.
    pub fn differing_option(&self, other: &Job) -> Option<&'static str> {
        fn sorted<T: Ord>(items: &[T]) -> std::collections::BTreeSet<&T> {
            items.iter().collect()
        }
        let is_same_axis = |(ours, theirs): (&Axis, &Axis)| ours.param == theirs.param && ours.values == theirs.values;
        let agreements = [
            ("--vary", self.axes.len() == other.axes.len() && self.axes.iter().zip(&other.axes).all(is_same_axis)),
            ("--set", sorted(&self.fixed) == sorted(&other.fixed)),
            ("--query", sorted(&self.queries) == sorted(&other.queries)),
            ("--exact", self.exact == other.exact),
            ("--no-slice", self.slices == other.slices),
        ];
        let options = |job: &Job| job.state_options().into_iter().chain(job.simulation_options());
        let values_agree = options(self).zip(options(other)).map(|(ours, theirs)| (ours.0, ours == theirs));
        agreements.into_iter().chain(values_agree).find(|(_, agrees)| !agrees).map(|(option, _)| option)
    }

    /// The options that a simulated finding depends on, with their values.
    pub(crate) fn simulation_options(&self) -> Vec<(&'static str, String)> {
        let Settings { runs, precision, confidence, seed, max_steps } = self.settings;
        vec![
            ("--runs", format!("{runs:?}")),
            ("--precision", precision.to_string()),
            ("--confidence", confidence.to_string()),
            ("--max-steps", format!("{max_steps:?}")),
            ("--seed", seed.to_string()),
        ]
    }

    /// Those that a finding from all states depends on.
    pub(crate) fn state_options(&self) -> Vec<(&'static str, String)> {
        let cpss_exact::Settings { engine, memory_bytes, error } = self.states;
        vec![
            ("--precision", format!("{:?}", self.exact.then_some(error))),
            ("--engine", format!("{engine:?}")),
            ("--memory", memory_bytes.to_string()),
        ]
    }

    /// The options that decide the course of a run, which `cpss trace` takes too.
    pub fn options_for_a_run(&self, replacements: &[(String, String)]) -> Vec<(&'static str, String)> {
        let replaced = replacements.iter().map(|(name, value)| ("--set", format!("{name}={value}")));
        replaced
            .chain(self.queries.iter().map(|name| ("--query", name.clone())))
            .chain(self.settings.max_steps.map(|steps| ("--max-steps", steps.to_string())))
            .chain([("--seed", self.settings.seed.to_string())])
            .collect()
    }

    /// The arguments of `cpss` for this job, up to the model's path.
    pub fn arguments(&self) -> Vec<String> {
        let Settings { runs, precision, confidence, .. } = self.settings;
        let mut options = self.options_for_a_run(&self.fixed);
        options.extend(self.axes.iter().map(|axis| ("--vary", axis.text.clone())));
        options.push(runs.map_or(("--precision", precision.to_string()), |runs| ("--runs", runs.to_string())));
        options.push(("--confidence", confidence.to_string()));
        options.push(("--memory", (self.states.memory_bytes >> 20).to_string()));
        options.extend(self.states.engine.map(|engine| ("--engine", format!("{engine:?}").to_lowercase())));
        let mut words = vec![if self.axes.is_empty() { "run" } else { "sweep" }.to_owned()];
        words.extend(options.into_iter().map(|(option, value)| format!("{option}={value}")));
        words.extend((!self.slices).then(|| "--no-slice".to_owned()));
        words.extend(self.exact.then(|| "--exact".to_owned()));
        words
    }
}
