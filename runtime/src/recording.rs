//! The samples of a shard's runs, kept so that they can be counted in order with those of the other shards.
//!
//! Totals would not do: quantiles, the rounding of a mean and the end of a sequential test depend on that order.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::bytecode::Question;
use crate::run::{Reading, Sample};
use crate::stats::MOST_KEPT;

/// What the runs of one shard said about each query.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recording {
    /// For each query, an [`Entry`] and the steps of each run.
    queries: Vec<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
enum Entry {
    False,
    True,
    TrueAt(f64),
    /// At a time that no answer will use.
    TrueSometime,
    Value(f64),
    Undecided,
}

pub(crate) struct Recorder {
    recording: Recording,
    /// For each query, how many more times can matter.
    wanted_times: Vec<usize>,
}

impl Recorder {
    pub fn new(questions: &[Question]) -> Recorder {
        let wanted = |question: &Question| match question {
            Question::Probability { threshold: None, .. } => MOST_KEPT,
            _ => 0,
        };
        let recording = Recording { queries: vec![Vec::new(); questions.len()] };
        Recorder { recording, wanted_times: questions.iter().map(wanted).collect() }
    }

    pub fn add(&mut self, query: usize, sample: Sample) {
        let entry = match sample.reading {
            Reading::False => Entry::False,
            Reading::True { time: None } => Entry::True,
            Reading::True { .. } if self.wanted_times[query] == 0 => Entry::TrueSometime,
            Reading::True { time: Some(time) } => {
                self.wanted_times[query] -= 1;
                Entry::TrueAt(time)
            }
            Reading::Value(value) => Entry::Value(value),
            Reading::Undecided => Entry::Undecided,
        };
        postcard::to_io(&(entry, sample.steps), &mut self.recording.queries[query]).expect("a vector takes any bytes");
    }

    pub fn finish(self) -> Recording {
        self.recording
    }
}

/// What is still unread, for each shard and query.
pub(crate) struct Playback<'a> {
    unread: Vec<Vec<&'a [u8]>>,
}

impl<'a> Playback<'a> {
    pub fn new(shards: &[&'a Recording]) -> Playback<'a> {
        Playback { unread: shards.iter().map(|shard| shard.queries.iter().map(Vec::as_slice).collect()).collect() }
    }

    /// For each run, its samples if it has one of every query. No run of a query may have been skipped.
    pub fn take(&mut self, runs: Range<u64>, queries: &[usize]) -> Vec<Option<Vec<Sample>>> {
        let shards = self.unread.len() as u64;
        if shards == 0 {
            return Vec::new();
        }
        let take_run = |run: u64| {
            let unread = &mut self.unread[(run % shards) as usize];
            let samples: Vec<Sample> =
                queries.iter().filter_map(|query| next_sample(unread.get_mut(*query)?)).collect();
            (samples.len() == queries.len()).then_some(samples)
        };
        runs.map(take_run).collect()
    }
}

fn next_sample(unread: &mut &[u8]) -> Option<Sample> {
    let ((entry, steps), rest) = postcard::take_from_bytes(unread).ok()?;
    *unread = rest;
    let reading = match entry {
        Entry::False => Reading::False,
        Entry::True => Reading::True { time: None },
        Entry::TrueAt(time) => Reading::True { time: Some(time) },
        Entry::TrueSometime => Reading::True { time: Some(f64::INFINITY) },
        Entry::Value(value) => Reading::Value(value),
        Entry::Undecided => Reading::Undecided,
    };
    Some(Sample { reading, steps })
}
