//! Many runs on many threads, with one result for one seed.
//!
//! Runs are made in waves whose sizes depend on neither the threads nor the clock, and their samples are counted in
//! the order of their numbers. Threads take chunks in that order too, so a cancelled wave leaves a prefix of the
//! runs: taking whichever had finished would favour short runs.

use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::bytecode::Program;
use crate::estimator::{Answer, Estimator, HOPELESS_RUNS};
use crate::fault::RunFault;
use crate::machine::Simulator;
use crate::recording::{Playback, Recorder, Recording};
use crate::run::{Ending, Runner, Sample};
use crate::shard::Shard;

const MAX_WAVE_SAMPLES: u64 = 1 << 17;
const MAX_CHUNK: u64 = 256;

/// How sure the answers of [`analyse`] must be. The default is that of `cpss run`, with seed 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Overrides the number that `precision` asks for, and caps a sequential test.
    pub runs: Option<u64>,
    /// Half the greatest width of an interval; for a mean, as a share of its range.
    pub precision: f64,
    /// The chance that an interval holds the truth, or that a verdict is right.
    pub confidence: f64,
    /// One seed gives one result, on any number of threads.
    pub seed: u64,
    /// The steps after which a run is undecided. By default it is a million, or 100 million with a time bound.
    pub max_steps: Option<u64>,
}

impl Settings {
    /// The values that `runs` may have.
    pub const RUNS: RangeInclusive<u64> = 1..=1_000_000_000_000;
    /// The values that `precision` may have.
    pub const PRECISIONS: RangeInclusive<f64> = 1e-10..=0.5;
    /// The values that `confidence` may have.
    pub const CONFIDENCES: RangeInclusive<f64> = 0.5..=0.999_999_999;

    /// For settings that come from outside: with others, an analysis may never end.
    pub fn are_in_range(&self) -> bool {
        self.runs.is_none_or(|runs| Settings::RUNS.contains(&runs))
            && Settings::PRECISIONS.contains(&self.precision)
            && Settings::CONFIDENCES.contains(&self.confidence)
    }
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { runs: None, precision: 0.01, confidence: 0.95, seed: 0, max_steps: None }
    }
}

/// How a caller follows and stops an analysis from another thread.
#[derive(Debug, Default)]
pub struct Observer {
    /// Set it to end the analysis soon, with answers that are marked as partial.
    pub cancel: AtomicBool,
    /// Counts up over all analyses that it observes.
    pub finished_runs: AtomicU64,
    /// Zero while only sequential tests are open.
    pub planned_runs: AtomicU64,
    /// Not zero while states are being gone through.
    pub states: AtomicU64,
}

/// What [`analyse`] found.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// One for each of the program's questions.
    pub answers: Vec<Answer>,
}

/// Consecutive runs of a shard, with a sample of each open query for each.
struct Chunk {
    runs: Range<u64>,
    samples: Vec<Sample>,
    fault: Option<RunFault>,
}

struct Wave<'a> {
    start: u64,
    next_run: AtomicU64,
    end: u64,
    chunk_size: u64,
    queries: &'a [usize],
    seed: u64,
    shard: Shard,
    /// For each run of the wave, its samples if a shard has recorded them all. Empty without recordings.
    recorded: Vec<Option<Vec<Sample>>>,
    observer: &'a Observer,
}

/// Answers every question, on the threads of the current rayon pool. The first fault, by run number, ends it.
pub fn analyse(program: &Program, settings: Settings, observer: &Observer) -> Result<Analysis, RunFault> {
    analyse_recorded(program, settings, &[], observer)
}

/// Gives what [`analyse`] does. `shards` has what [`record`] gave for each shard in turn, and runs that are not in
/// there are made now. So the waves, and with them the answers and the first fault, never depend on the shards.
pub fn analyse_recorded(
    program: &Program,
    settings: Settings,
    shards: &[&Recording],
    observer: &Observer,
) -> Result<Analysis, RunFault> {
    let estimators = sample(program, settings, Shard::WHOLE, Playback::new(shards), observer, |_, _| {})?;
    Ok(Analysis { answers: estimators.into_iter().map(Estimator::answer).collect() })
}

/// Makes one shard's runs, up to any fault. Whether that fault counts is for [`analyse_recorded`] to find out.
pub fn record(program: &Program, settings: Settings, shard: Shard, observer: &Observer) -> Recording {
    let mut recorder = Recorder::new(&program.questions);
    let keep = |query, sample| recorder.add(query, sample);
    let _ends_the_recording = sample(program, settings, shard, Playback::new(&[]), observer, keep);
    recorder.finish()
}

/// Feeds each question's estimator until it has enough. `counted` sees every sample that one takes.
fn sample(
    program: &Program,
    settings: Settings,
    shard: Shard,
    mut playback: Playback,
    observer: &Observer,
    mut counted: impl FnMut(usize, Sample),
) -> Result<Vec<Estimator>, RunFault> {
    let mut estimators: Vec<Estimator> =
        program.questions.iter().map(|question| Estimator::new(question, settings, shard)).collect();
    let simulator = Simulator::new(program);
    let mut runners: Vec<Option<Runner>> = (0..rayon::current_num_threads()).map(|_| None).collect();
    let mut done = 0;
    while !observer.cancel.load(Ordering::Relaxed) {
        let queries: Vec<usize> = (0..estimators.len()).filter(|index| !estimators[*index].is_done()).collect();
        if queries.is_empty() {
            break;
        }
        let open = || queries.iter().map(|index| &estimators[*index]);
        observer.planned_runs.store(open().filter_map(|open| open.planned).max().unwrap_or(0), Ordering::Relaxed);
        // A sequential test may end at any run, and the rest of its wave is wasted.
        let growth = if open().any(|open| open.is_sequential() || open.is_on_trial()) { done / 4 } else { done * 64 };
        let size = growth.min(MAX_WAVE_SAMPLES / queries.len() as u64).max(HOPELESS_RUNS);
        let end = open().filter_map(|open| open.planned).fold(done + size, u64::min);
        let chunk_size = ((end - done) / (64 * runners.len() as u64)).clamp(1, MAX_CHUNK);
        let (seed, recorded) = (settings.seed, playback.take(done..end, &queries));
        let wave = Wave {
            start: done,
            next_run: done.into(),
            end,
            chunk_size,
            queries: &queries,
            seed,
            shard,
            recorded,
            observer,
        };

        let work = |runner: &mut _| {
            wave.work(Option::get_or_insert_with(runner, || Runner::new(&simulator, settings.max_steps, None)))
        };
        let mut chunks: Vec<Chunk> = runners.par_iter_mut().flat_map_iter(work).collect();
        chunks.sort_unstable_by_key(|chunk| chunk.runs.start);
        for chunk in chunks {
            if chunk.runs.start != done {
                break;
            }
            for (column, index) in queries.iter().enumerate() {
                let estimator = &mut estimators[*index];
                for sample in chunk.samples.iter().skip(column).step_by(queries.len()) {
                    if !estimator.is_done() {
                        estimator.add(*sample);
                        counted(*index, *sample);
                    }
                }
            }
            done = chunk.runs.end;
            if let Some(fault) = chunk.fault {
                return Err(fault);
            }
        }
    }
    Ok(estimators)
}

impl Wave<'_> {
    fn work(&self, runner: &mut Runner) -> Vec<Chunk> {
        let mut chunks = Vec::new();
        loop {
            let first = self.next_run.fetch_add(self.chunk_size, Ordering::Relaxed);
            if first >= self.end {
                return chunks;
            }
            let wanted = first..self.end.min(first + self.chunk_size);
            let chunk = self.simulate(runner, wanted.clone());
            self.observer.finished_runs.fetch_add(chunk.runs.end - first, Ordering::Relaxed);
            if chunk.runs != wanted {
                self.next_run.fetch_max(self.end, Ordering::Relaxed);
            }
            chunks.push(chunk);
        }
    }

    fn simulate(&self, runner: &mut Runner, runs: Range<u64>) -> Chunk {
        let samples = Vec::with_capacity(self.chunk_size as usize * self.queries.len());
        let mut chunk = Chunk { runs: runs.start..runs.start, samples, fault: None };
        for position in runs {
            if let Some(Some(samples)) = self.recorded.get((position - self.start) as usize) {
                chunk.samples.extend(samples);
                chunk.runs.end = position + 1;
                continue;
            }
            let run = self.shard.run(position);
            match runner.run(self.seed, run, self.queries, &self.observer.cancel) {
                Ok(Ending::Cancelled) => break,
                Ok(_) => chunk.samples.extend(self.queries.iter().map(|index| runner.samples[*index])),
                Err(fault) => {
                    chunk.fault = Some(RunFault { run, fault });
                    break;
                }
            }
            chunk.runs.end = position + 1;
        }
        chunk
    }
}
