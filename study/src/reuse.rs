//! Findings kept with the fingerprints of their queries, so that a later call need answer only what has changed.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use cpss_compiler::model::{Query, QueryKind};
use cpss_compiler::slice::Digests;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Finding, Fingerprint, Job, Point, records};

/// All that the finding of one query depends on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryFingerprint {
    /// Of the query and the code that it depends on.
    pub slice: Fingerprint,
    /// Of the maps and attributes that it uses.
    pub data: Fingerprint,
    /// Of the options that it depends on, and the version of cpss.
    pub settings: Fingerprint,
}

/// The complete findings of an earlier call.
#[derive(Default)]
pub struct Reusable {
    is_of_other_version: bool,
    /// By the names of their queries.
    findings: BTreeMap<String, (QueryFingerprint, Finding)>,
}

impl QueryFingerprint {
    /// From the digests of the query's slice.
    pub fn new(job: &Job, query: &Query, Digests { code, data }: Digests) -> QueryFingerprint {
        let is_simulated = !job.exact && !matches!(query.kind, QueryKind::Verify(_));
        let method = if is_simulated { job.simulation_options() } else { job.state_options() };
        let settings = Sha256::digest(format!("{} {} {method:?}", records::VERSION, job.slices)).into();
        QueryFingerprint { slice: code, data, settings }
    }
}

impl Reusable {
    /// Leaves out what an interruption may have cut short.
    pub fn of(point: &Point) -> Reusable {
        let is_complete = |finding: &Finding| match finding {
            Finding::Estimated(answer) => !answer.partial,
            Finding::Computed(_) => true,
            Finding::Verified(verdict) => matches!(verdict, cpss_exact::Verdict::Known { .. }),
        };
        let complete = point.findings.iter().zip(&point.fingerprints).filter(|((_, finding), _)| is_complete(finding));
        let findings = complete.map(|((query, finding), print)| (query.name.clone(), (*print, finding.clone())));
        Reusable { is_of_other_version: false, findings: findings.collect() }
    }

    /// Packed as hexadecimal digits, for JSON.
    pub fn to_text(&self) -> Result<String> {
        records::encode(&self.findings).map(hex::encode)
    }

    /// Takes what `to_text` gave in the named version of cpss.
    pub fn from_text(version: &str, text: &str) -> Result<Reusable> {
        if version != records::VERSION {
            return Ok(Reusable { is_of_other_version: true, ..Reusable::default() });
        }
        let findings = hex::decode(text).ok().and_then(|bytes| records::decode(&mut &bytes[..]));
        Ok(Reusable { is_of_other_version: false, findings: findings.context("it is damaged")? })
    }

    /// The finding that still stands, or why the query must be answered again.
    pub fn finding(&self, query: &Query, now: QueryFingerprint) -> Result<Finding, &'static str> {
        match self.findings.get(&query.name) {
            _ if self.is_of_other_version => Err("another version of cpss answered it"),
            None => Err("it has no complete answer yet"),
            Some((then, _)) if then.slice != now.slice => Err("its slice has changed"),
            Some((then, _)) if then.data != now.data => Err("a map or an attribute that it uses has changed"),
            Some((then, _)) if then.settings != now.settings => Err("the options have changed"),
            Some((_, finding)) => Ok(finding.clone()),
        }
    }
}
