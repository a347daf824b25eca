//! What the agents of some runs did up to one time.

use std::collections::BTreeMap;

use cpss_compiler::Executable;
use cpss_compiler::integrate::LocationKind;
use cpss_compiler::model::ClassId;
use cpss_runtime::{Reading, same_instant};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Simulator;
use super::fleet::{Agent, Fleet};

pub const TIME_SLOTS: usize = 200;
/// Runs are added up in their order, whatever the threads do. Only this many wait for it.
const WAVE: usize = 32;

/// A class's index, and that of one of its outcomes.
pub type OutcomeKey = (usize, usize);

pub struct Census {
    pub until: f64,
    pub runs: Vec<RunSummary>,
    /// The runs that a fault or the step limit ended before `until`.
    pub cut_short: usize,
    /// For each class and place: the time that active agents spent there, over all runs.
    pub time_at: Vec<FxHashMap<u32, f64>>,
    /// For each class and place: how many agents took a failure outcome there.
    pub failures_at: Vec<FxHashMap<u32, f64>>,
    /// For each outcome that occurred: how many agents took it in each slot. Slot 0 is time 0.
    pub taken_in_slot: BTreeMap<OutcomeKey, [u64; TIME_SLOTS + 1]>,
}

pub struct RunSummary {
    /// One for each query.
    pub readings: Vec<Reading>,
    pub outcomes: BTreeMap<OutcomeKey, u64>,
}

struct Record {
    readings: Vec<Reading>,
    is_cut_short: bool,
    time_at: FxHashMap<(ClassId, u32), f64>,
    /// When, who, and which outcome.
    finishes: Vec<(f64, Agent, usize)>,
}

impl Census {
    /// The last query of the program must keep a run going until `until`.
    pub(super) fn of_first(simulator: Simulator, executable: &Executable, runs: u64, until: f64) -> Census {
        let mut census = Census::empty(simulator, until);
        let has_lasted = |readings: &[Reading]| readings.last() != Some(&Reading::Undecided);
        for wave in Vec::from_iter(0..runs).chunks(WAVE) {
            let records: Vec<Record> =
                wave.par_iter().map(|run| Record::of(simulator, executable, *run, until, has_lasted)).collect();
            records.into_iter().for_each(|record| census.add(simulator, record));
        }
        census
    }

    /// The run must end at `until`.
    pub(crate) fn of_one(simulator: Simulator, executable: &Executable, run: u64, until: f64) -> Census {
        let mut census = Census::empty(simulator, until);
        census.add(simulator, Record::of(simulator, executable, run, until, |_| true));
        census
    }

    fn empty(simulator: Simulator, until: f64) -> Census {
        let by_class = vec![FxHashMap::default(); simulator.network.automata.len()];
        let (runs, taken_in_slot) = Default::default();
        Census { until, runs, cut_short: 0, time_at: by_class.clone(), failures_at: by_class, taken_in_slot }
    }

    fn add(&mut self, simulator: Simulator, record: Record) {
        for ((class, place), time) in record.time_at {
            *self.time_at[class.index()].entry(place).or_default() += time;
        }
        let mut outcomes = BTreeMap::new();
        for (time, Agent { class, place, .. }, outcome) in record.finishes {
            let key = (class.index(), outcome);
            let slot = if time > 0.0 { (time / self.until * TIME_SLOTS as f64).ceil() as usize } else { 0 };
            self.taken_in_slot.entry(key).or_insert([0; _])[slot.min(TIME_SLOTS)] += 1;
            *outcomes.entry(key).or_default() += 1;
            if !simulator.network.world[class].outcomes[outcome].is_success {
                *self.failures_at[class.index()].entry(place).or_default() += 1.0;
            }
        }
        self.cut_short += usize::from(record.is_cut_short);
        self.runs.push(RunSummary { readings: record.readings, outcomes });
    }
}

impl Record {
    fn of(
        simulator: Simulator,
        executable: &Executable,
        run: u64,
        until: f64,
        has_lasted: impl Fn(&[Reading]) -> bool,
    ) -> Record {
        let network = simulator.network;
        let mut fleet = Fleet::dormant(network);
        let (mut since, mut latest) = (vec![0.0; fleet.agents.len()], 0.0);
        let (mut time_at, mut finishes) = (FxHashMap::default(), Vec::new());
        let mut spend = |agent: Agent, time: f64| {
            if time > 0.0 && network[agent.class].locations[agent.location].is_active() {
                *time_at.entry((agent.class, agent.place)).or_default() += time;
            }
        };
        let replay = simulator.replay(executable, run, |event| {
            latest = event.time.min(until);
            let is_in_time = event.time <= until || same_instant(event.time, until);
            let Some(change) = executable.agent_change(&event).filter(|_| is_in_time) else { return };
            let (index, before) = fleet.apply(change);
            spend(before, latest - std::mem::replace(&mut since[index], latest));
            let after = fleet.agents[index];
            if let LocationKind::Outcome(outcome) = network[after.class].locations[after.location].kind
                && after.location != before.location
            {
                finishes.push((latest, after, outcome));
            }
        });
        let is_cut_short = !has_lasted(&replay.readings);
        let end = if is_cut_short { latest } else { until };
        fleet.agents.iter().zip(since).for_each(|(agent, since)| spend(*agent, end - since));
        Record { readings: replay.readings, is_cut_short, time_at, finishes }
    }
}
