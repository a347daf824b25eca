//! One run, followed by the monitors of all its queries until each has its answer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::bytecode::{Program, Tier};
use crate::fault::{Fault, FaultKind, Trap};
use crate::instant;
use crate::machine::{Attention, Entry, Event, Listener, Machine, Pause, Simulator};
use crate::monitor::{Moment, Monitor};

/// The default step limits of a query without and with a time bound.
const OPEN_STEP_LIMIT: u64 = 1_000_000;
const BOUNDED_STEP_LIMIT: u64 = 100_000_000;
const STEPS_BETWEEN_CHECKS: u64 = 1 << 14;
const COMPILE_TIME_PER_INSTRUCTION: Duration = Duration::from_micros(30);
/// Interpreting this many steps takes about as long as compiling one instruction.
const INTERPRETED_STEPS_PER_INSTRUCTION: u32 = 1000;

/// What one run says about one query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    /// The formula holds.
    True {
        /// When an `eventually` or `until` came true.
        time: Option<f64>,
    },
    /// The formula does not hold.
    False,
    /// Of an `expected(...)`.
    Value(f64),
    /// The run reached the step limit first.
    Undecided,
}

#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub reading: Reading,
    pub steps: u64,
}

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ending {
    /// Every query has its answer.
    Answered,
    /// Nothing can ever happen again.
    Deadlock,
    /// Some query is undecided.
    StepLimit,
    /// The caller asked for it.
    Cancelled,
}

struct Query {
    monitor: Monitor,
    step_limit: u64,
    /// Its bit of `Op::Touch`.
    mask: u64,
    sees_everything: bool,
}

/// Aligned so that the runners of two threads never share a cache line.
#[repr(align(128))]
pub(crate) struct Runner<'p> {
    machine: Machine<'p>,
    queries: Vec<Query>,
    open: Vec<usize>,
    least_step_limit: u64,
    /// What the open queries need to see.
    attention: Attention,
    /// When interpreting will have taken as long as compiling would.
    native_from: Option<Instant>,
    pub samples: Vec<Sample>,
}

impl<'p> Runner<'p> {
    pub fn new(simulator: &'p Simulator<'p>, max_steps: Option<u64>, listener: Option<Listener<'p>>) -> Runner<'p> {
        let program = simulator.program();
        let queries = program.questions.iter().enumerate().map(|(index, question)| {
            let default = if question.horizon().is_finite() { BOUNDED_STEP_LIMIT } else { OPEN_STEP_LIMIT };
            let monitor = Monitor::new(question);
            let sees_everything = monitor.sees_every_transition();
            Query { monitor, step_limit: max_steps.unwrap_or(default), mask: 1 << (index % 64), sees_everything }
        });
        let queries: Vec<Query> = queries.collect();
        // A run with a fault is repeated after native code, and a listener must not hear it twice.
        let native_from = match if listener.is_some() { Tier::Interpreted } else { program.tier } {
            Tier::Automatic => Some(Instant::now() + COMPILE_TIME_PER_INSTRUCTION * program.code.len() as u32),
            Tier::Native => Some(Instant::now()),
            Tier::Interpreted => None,
        };
        let mut machine = Machine::new(simulator, listener);
        if native_from.is_some() {
            machine.lower_instant_limit(INTERPRETED_STEPS_PER_INSTRUCTION.saturating_mul(program.code.len() as u32));
        }
        Runner {
            machine,
            least_step_limit: queries.iter().map(|query| query.step_limit).min().unwrap_or(u64::MAX),
            queries,
            open: Vec::new(),
            attention: Attention { alarm: 0.0, event_limit: 0, look_from: 0.0, queries: 0 },
            native_from,
            samples: vec![Sample { reading: Reading::Undecided, steps: 0 }; program.questions.len()],
        }
    }

    /// Fills in `samples` for the given queries. Which they are decides only where the run stops, never its course.
    pub fn run(&mut self, seed: u64, run: u64, queries: &[usize], cancel: &AtomicBool) -> Result<Ending, Fault> {
        let mut ending = self.simulate(seed, run, queries, cancel);
        let is_endless = |trap: &Trap| trap.kind == FaultKind::NoTimePasses;
        // The engines cannot change places within an instant, so a run with a very long one starts again.
        if ending.as_ref().is_err_and(is_endless) && self.native_from.take().is_some() {
            self.machine.go_native();
            ending = self.simulate(seed, run, queries, cancel);
        }
        if ending.as_ref().is_err_and(|trap| !is_endless(trap)) && self.machine.go_interpreted() {
            ending = self.simulate(seed, run, queries, cancel);
            assert!(matches!(ending, Err(_) | Ok(Ending::Cancelled)), "only native code finds a fault in run {run}");
            self.native_from = Some(Instant::now());
        }
        ending.or_else(|trap| {
            // A nested monitor may not have noticed yet that the run could have stopped before the fault.
            let fault = self.machine.describe(trap);
            self.close_where(|query| query.monitor.conclude(fault.time));
            if self.open.is_empty() { Ok(Ending::Answered) } else { Err(fault) }
        })
    }

    fn simulate(&mut self, seed: u64, run: u64, queries: &[usize], cancel: &AtomicBool) -> Result<Ending, Trap> {
        self.open.clear();
        for index in queries {
            self.queries[*index].monitor.reset();
            self.open.push(*index);
        }
        if cancel.load(Ordering::Relaxed) {
            return Ok(Ending::Cancelled);
        }
        self.machine.begin(seed, run)?;
        self.attention.event_limit = self.next_check(0).min(self.least_step_limit);
        self.machine.take_touched();
        self.observe(u64::MAX, false)?;
        let mut entry = Entry::Draw;
        while !self.open.is_empty() {
            entry = match self.machine.proceed(entry, self.attention)? {
                Pause::AfterStep(touched) => self.observe(touched, true).map(|()| Entry::Draw)?,
                Pause::BeforeStep(time) => match self.before_step(time, cancel)? {
                    Some(ending) => return Ok(ending),
                    None => Entry::Advance,
                },
            };
        }
        Ok(Ending::Answered)
    }

    /// Gives the ending if the run stops short of its next step, which comes at `time`.
    fn before_step(&mut self, time: f64, cancel: &AtomicBool) -> Result<Option<Ending>, Trap> {
        if self.attention.alarm <= time {
            self.wait_until(time)?;
            if self.open.is_empty() {
                return Ok(Some(Ending::Answered));
            } else if time.is_infinite() {
                self.close_where(|query| query.monitor.conclude(f64::INFINITY));
                return Ok(Some(Ending::Deadlock));
            }
        }
        // Timers that fire blocked count towards the step limit, or they could go on for ever.
        let events = self.machine.events();
        if events < self.attention.event_limit {
            return Ok(None);
        } else if cancel.load(Ordering::Relaxed) {
            return Ok(Some(Ending::Cancelled));
        }
        let mut limit = self.next_check(events);
        self.close_where(|query| {
            let is_over = events >= query.step_limit;
            limit = limit.min(if is_over { u64::MAX } else { query.step_limit });
            is_over.then(|| query.monitor.conclude(time).unwrap_or(Reading::Undecided))
        });
        self.attention.event_limit = limit;
        Ok(self.open.is_empty().then_some(Ending::StepLimit))
    }

    /// Changes to native code when it is time, and says after how many events to look up again.
    fn next_check(&mut self, events: u64) -> u64 {
        if self.native_from.take_if(|time| *time <= Instant::now()).is_some() {
            self.machine.go_native();
        }
        events + if self.native_from.is_some() { STEPS_BETWEEN_CHECKS / 64 } else { STEPS_BETWEEN_CHECKS }
    }

    /// Shows a settled state to the monitors that it concerns.
    #[inline(never)]
    fn observe(&mut self, touched: u64, transition: bool) -> Result<(), Trap> {
        self.visit_open(|query, machine| {
            let concerned = touched & query.mask != 0 || query.sees_everything;
            if concerned || !instant::before(machine.now(), query.monitor.alarm) {
                return query.monitor.observe(machine, Moment::Instant, transition);
            }
            Ok(None)
        })
    }

    /// Lets time pass in the present state, up to but not including the instant `end`.
    #[inline(never)]
    fn wait_until(&mut self, end: f64) -> Result<(), Trap> {
        let start = self.machine.now();
        self.visit_open(|query, machine| {
            while instant::before(query.monitor.alarm.max(start), end) {
                machine.set_time(query.monitor.alarm.max(start));
                for moment in [Moment::Instant, Moment::JustAfter] {
                    if let Some(reading) = query.monitor.observe(machine, moment, false)? {
                        return Ok(Some(reading));
                    }
                    machine.pass_instant();
                }
            }
            Ok(None)
        })
    }

    fn close_where(&mut self, mut answer: impl FnMut(&mut Query) -> Option<Reading>) {
        let _never_fails = self.visit_open(|query, _| Ok(answer(query)));
    }

    #[inline(always)]
    fn visit_open(
        &mut self,
        mut answer: impl FnMut(&mut Query, &mut Machine) -> Result<Option<Reading>, Trap>,
    ) -> Result<(), Trap> {
        let (mut alarm, mut queries, mut sees_everything) = (f64::INFINITY, 0, false);
        let mut position = 0;
        while let Some(&index) = self.open.get(position) {
            let query = &mut self.queries[index];
            if let Some(reading) = answer(query, &mut self.machine)? {
                self.samples[index] = Sample { reading, steps: self.machine.steps() };
                self.open.swap_remove(position);
            } else {
                alarm = alarm.min(query.monitor.alarm);
                queries |= query.mask;
                sees_everything |= query.sees_everything;
                position += 1;
            }
        }
        let look_from = if sees_everything { 0.0 } else { alarm };
        self.attention = Attention { alarm, look_from, queries, ..self.attention };
        Ok(())
    }
}

/// What [`replay`] found.
pub struct Replay {
    /// Why it stopped.
    pub ending: Result<Ending, Fault>,
    /// Its transitions.
    pub steps: u64,
    /// One for each query, if the run came to its end.
    pub readings: Vec<Reading>,
}

/// Repeats one run of an analysis, passing on the events of a program compiled for tracing.
pub fn replay(
    program: &Program,
    seed: u64,
    run: u64,
    max_steps: Option<u64>,
    cancel: &AtomicBool,
    listener: &mut (dyn FnMut(Event) + Send),
) -> Replay {
    let simulator = Simulator::new(program);
    let mut runner = Runner::new(&simulator, max_steps, Some(listener));
    let queries: Vec<usize> = (0..program.questions.len()).collect();
    let ending = runner.run(seed, run, &queries, cancel);
    Replay {
        ending,
        steps: runner.machine.steps(),
        readings: runner.samples.iter().map(|sample| sample.reading).collect(),
    }
}
