//! How long to follow runs, and how many the budget allows.
//!
//! Both are settled beforehand, on runs that no figure uses. Stopping when the budget is spent would favour short runs.

use std::sync::atomic::{AtomicBool, Ordering};

use cpss_compiler::Executable;
use cpss_runtime::{Event, Reading};

use super::Simulator;
use crate::figures::round_up;

/// In events, of which a step has a few.
const BUDGET: u64 = 20_000_000;
const MOST_RUNS: u64 = 2000;
const PILOT_RUNS: u64 = 32;
/// Beyond the last run of any analysis.
const FIRST_PILOT_RUN: u64 = 1 << 62;
const CELLS_PER_EVENT: u64 = 32;
const EVENTS_PER_PLACE: u64 = 4;

pub struct Pilot {
    /// The latest time at which a run was still going.
    latest: f64,
    horizon: f64,
    events_per_run: u64,
}

impl Pilot {
    pub fn fly(simulator: Simulator, executable: &Executable) -> Pilot {
        let program = &executable.program;
        // A replay starts with a new heap, and without the paths that earlier runs have found.
        let places: usize = program.graphs.iter().map(|graph| graph.places()).sum();
        let start = 1 + program.heap_size as u64 / CELLS_PER_EVENT + EVENTS_PER_PLACE * places as u64;
        let (mut latest, mut events, mut runs) = (0.0, 0, 0);
        while runs < PILOT_RUNS && events < BUDGET / 10 {
            let is_spent = AtomicBool::new(false);
            let mut count = |event: Event| {
                (latest, events) = (event.time.max(latest), events + 1);
                is_spent.store(events > BUDGET, Ordering::Relaxed);
            };
            let (seed, run) = (simulator.seed, FIRST_PILOT_RUN + runs);
            let replay = cpss_runtime::replay(program, seed, run, simulator.max_steps, &is_spent, &mut count);
            for reading in replay.readings {
                if let Reading::True { time: Some(time) } = reading {
                    latest = time.max(latest);
                }
            }
            (events, runs) = (events + start, runs + 1);
        }
        let horizon = program.questions.iter().map(|question| question.horizon()).fold(0.0, f64::max);
        Pilot { latest, horizon, events_per_run: events / runs }
    }

    /// The queries' time bound, unless they have none or the runs end long before it.
    pub fn span(&self) -> f64 {
        match self.latest {
            0.0 if self.horizon.is_infinite() => 0.0,
            0.0 => self.horizon,
            latest if self.horizon <= 4.0 * latest => self.horizon,
            latest => round_up(1.5 * latest),
        }
    }

    /// `passes` says how often each run is repeated.
    pub fn affordable_runs(&self, passes: usize) -> u64 {
        (BUDGET / self.events_per_run / passes as u64).clamp(1, MOST_RUNS)
    }
}
