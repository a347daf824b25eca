//! The results of a job, as plain data.

use std::path::PathBuf;

use cpss_compiler::model::Query;
use cpss_runtime::Settings;

use crate::{Finding, QueryFingerprint};

/// The finished points of a sweep.
pub struct Sweep {
    /// The model.
    pub file: PathBuf,
    /// Those of every point.
    pub settings: Settings,
    /// The params that vary. The last one changes from each point to the next.
    pub varied: Vec<String>,
    /// In the order of the job.
    pub points: Vec<Point>,
    /// It was stopped, so the last points are missing.
    pub is_partial: bool,
}

/// One design.
pub struct Point {
    /// One for each varied param, as it was given but without a string's quotes.
    pub values: Vec<String>,
    /// Every param, with its value as the source would spell it.
    pub params: Vec<(String, String)>,
    /// In the model's order.
    pub findings: Vec<(Query, Finding)>,
    /// One for each finding, if they were asked for.
    pub fingerprints: Vec<QueryFingerprint>,
}
