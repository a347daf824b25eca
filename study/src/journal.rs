//! What a sweep saves as it goes, so that it can be resumed: its job, and then the findings of each point.

use anyhow::{Context, Result, bail, ensure};

use crate::{Finding, Fingerprint, Job, records};

const KIND: &str = "journal";

pub struct Journal {
    pub job: Job,
    fingerprint: Fingerprint,
    /// Those of the first points.
    pub findings: Vec<Vec<Finding>>,
    /// How many bytes hold all this. Any others are a half-written point.
    pub whole_length: usize,
}

impl Journal {
    pub fn opening(job: &Job, fingerprint: Fingerprint) -> Result<Vec<u8>> {
        Ok([records::title(KIND), records::encode(&(job, fingerprint))?].concat())
    }

    pub fn entry(findings: &[&Finding]) -> Result<Vec<u8>> {
        records::encode(&findings)
    }

    /// Whether this is a journal of any version, or the very start of one.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.is_empty() || bytes.starts_with(format!("cpss {KIND} ").as_bytes())
    }

    pub fn read(bytes: &[u8]) -> Result<Journal> {
        let mut unread = records::after_title(KIND, bytes)?;
        let (job, fingerprint) = records::decode(&mut unread).context("it is cut short or damaged")?;
        let findings = std::iter::from_fn(|| records::decode(&mut unread)).collect();
        Ok(Journal { job, fingerprint, findings, whole_length: bytes.len() - unread.len() })
    }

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
