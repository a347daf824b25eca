//! What a sweep saves as it goes, so that it can be resumed: its job, and then the findings of each point.

use anyhow::{Context, Result, bail, ensure};

use crate::{Finding, Fingerprint, Job, records};

const KIND: &str = "journal";

/// What a journal holds.
pub struct Journal {
    /// The sweep that was started.
    pub job: Job,
    fingerprint: Fingerprint,
    /// Those of the first points.
    pub findings: Vec<Vec<Finding>>,
    /// How many bytes hold all this. Any others are a half-written point.
    pub whole_length: usize,
}

impl Journal {
    /// The bytes with which a new journal starts.
    pub fn opening(job: &Job, fingerprint: Fingerprint) -> Result<Vec<u8>> {
        Ok([records::title(KIND), records::encode(&(job, fingerprint))?].concat())
    }

    /// The bytes to append for a finished point.
    pub fn entry(findings: &[&Finding]) -> Result<Vec<u8>> {
        records::encode(&findings)
    }

    /// Whether a file that starts so is a journal, of any version.
    pub fn recognises(start: &[u8]) -> bool {
        records::is_of_kind(KIND, start)
    }

    /// Reads up to the first point that is not whole.
    pub fn read(bytes: &[u8]) -> Result<Journal> {
        let mut unread = records::after_title(KIND, bytes)?;
        let (job, fingerprint) = records::decode(&mut unread).context("it is cut short or damaged")?;
        let findings = std::iter::from_fn(|| records::decode(&mut unread)).collect();
        Ok(Journal { job, fingerprint, findings, whole_length: bytes.len() - unread.len() })
    }

    /// Refuses, with the reason, unless that job on that model would give the same findings.
    pub fn check_is_of(&self, job: &Job, fingerprint: Fingerprint) -> Result<()> {
        if let Some(option) = self.job.differing_option(job) {
            bail!(
                "it was started with a different `{option}`; its options were: {}",
                self.job.arguments()[1..].join(" ")
            );
        }
        ensure!(
            self.fingerprint == fingerprint,
            "the model, or a file that it reads, has changed since it was started"
        );
        Ok(())
    }
}
