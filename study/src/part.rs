//! What one shard saves, and whether some of those make a whole.

use anyhow::{Context, Result, bail, ensure};
use cpss_runtime::{Recording, Shard};
use serde::{Deserialize, Serialize};

use crate::{Finding, Fingerprint, Job, records};

const KIND: &str = "part";
const LISTED_GAPS: usize = 10;

/// The work of one shard.
#[derive(Serialize, Deserialize)]
pub struct Part {
    /// The whole job, of which this is a share.
    pub job: Job,
    /// Of the model that the shard read.
    pub fingerprint: Fingerprint,
    /// Which share it is.
    pub shard: Shard,
    /// One for each point.
    pub shares: Vec<Share>,
}

/// A shard's work on one point.
#[derive(Default, Serialize, Deserialize)]
pub struct Share {
    /// One for each slice that is simulated.
    pub runs: Vec<Recording>,
    /// The findings that need all states cannot be split, so one shard makes them for each point.
    pub from_all_states: Option<Vec<Finding>>,
}

impl Part {
    /// The contents of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok([records::title(KIND), records::encode(self)?].concat())
    }

    /// Whether a file that starts so is a part, of any version.
    pub fn recognises(start: &[u8]) -> bool {
        records::is_of_kind(KIND, start)
    }

    /// Refuses a file that is damaged, or of another version of cpss.
    pub fn read(bytes: &[u8]) -> Result<Part> {
        let mut unread = records::after_title(KIND, bytes)?;
        let part = records::decode::<Part>(&mut unread).filter(|part| unread.is_empty() && part.is_consistent());
        part.context("it is cut short or damaged; run its shard again")
    }

    fn is_consistent(&self) -> bool {
        self.shard.index < self.shard.count
            && self.job.settings.are_in_range()
            && self.job.point_count().is_ok_and(|count| count == self.shares.len())
    }
}

/// Puts named parts in the order of their shards, if they are all the parts of one job.
pub fn complete_set(mut parts: Vec<(String, Part)>) -> Result<Vec<Part>> {
    let (first_name, first) = parts.first().context("there are no parts")?;
    let count = first.shard.count;
    for (name, part) in &parts {
        if let Some(option) = part.job.differing_option(&first.job) {
            bail!("{name} and {first_name} were made with a different `{option}`");
        }
        ensure!(
            part.fingerprint == first.fingerprint,
            "{name} and {first_name} were made from different models or maps"
        );
        ensure!(
            part.shard.count == count,
            "{name} is one of {} shards, and {first_name} one of {count}",
            part.shard.count
        );
    }
    parts.sort_by_key(|(_, part)| part.shard.index);
    if let Some([(one, part), (other, _)]) = parts.array_windows().find(|[a, b]| a.1.shard == b.1.shard) {
        bail!("shard {}/{count} is there twice, in {one} and {other}", part.shard.index + 1);
    }
    let is_missing = |index: &u64| parts.binary_search_by_key(index, |(_, part)| part.shard.index).is_err();
    let gaps: Vec<String> =
        (0..count).filter(is_missing).take(LISTED_GAPS).map(|index| (index + 1).to_string()).collect();
    let more = if count - parts.len() as u64 > LISTED_GAPS as u64 { " and more" } else { "" };
    ensure!(gaps.is_empty(), "of the {count} shards, these are missing: {}{more}", gaps.join(", "));
    Ok(parts.into_iter().map(|(_, part)| part).collect())
}
