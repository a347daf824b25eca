//! The state of one run, how a run begins, and which engine carries it on.

mod agenda;
mod drawn;
mod engine;
mod interpreter;
mod native;
mod plan;
mod round;
mod rules;
mod services;
mod stepper;
mod trail;
mod values;

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;

use cpss_maps::Router;
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;

use self::drawn::Drawn;
use self::interpreter::{Exit, Interpreter};
use self::native::Native;
use self::plan::{FIRST_REGISTER, FIXED_WORDS, Plan, Scalar, Stage};
use self::rules::DEAF;
pub use self::rules::Entry;
pub(crate) use self::stepper::{Saved, Stepper};
use self::values::Run;
use crate::bytecode::{Pc, Program, Reg, Word, from_real, to_real};
use crate::fault::{Fault, FaultKind, Trap};
use crate::instant;

/// A `Note` instruction that was executed.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// In the model's unit.
    pub time: f64,
    /// Which note of the compiler says what it means.
    pub note: u32,
    /// The agent, place or value that the note is about.
    pub values: [Word; 4],
}

pub type Listener<'p> = &'p mut (dyn FnMut(Event) + Send);

/// What the machines of all threads share.
pub struct Simulator<'p> {
    plan: Plan<'p>,
    /// Compiled when the first machine asks for it.
    native: OnceLock<Option<Native>>,
}

impl<'p> Simulator<'p> {
    pub fn new(program: &'p Program) -> Simulator<'p> {
        Simulator { plan: Plan::new(program), native: OnceLock::new() }
    }

    pub fn program(&self) -> &'p Program {
        self.plan.program
    }
}

/// The part of a machine that only services touch.
pub struct Host<'p> {
    drawn: RefCell<Drawn>,
    round: RefCell<round::Round>,
    routers: RefCell<Vec<Router>>,
    /// Candidates for a loop or a pick, each with the bits of its weight if it has one.
    stack: RefCell<Vec<Word>>,
    members: RefCell<Vec<Word>>,
    /// Stands in for the random stream when every choice is gone through.
    trail: RefCell<trail::Trail>,
    listener: RefCell<Option<Listener<'p>>>,
    note: Cell<u32>,
    noted_fault: Cell<FaultKind>,
    /// The task that was about to take one step too many in its instant.
    endless_task: Cell<Option<u32>>,
}

/// The state from which every run starts.
struct Snapshot {
    state: [Vec<Word>; 2],
    drawn: Drawn,
    start: Start,
}

/// What is left to do for each run after the snapshot.
#[derive(Clone, Copy)]
enum Start {
    /// No run has settled yet.
    Untried,
    ByChance,
    /// Nothing up to the first settled state was left to chance, so the snapshot is that state.
    Settled,
}

/// What makes [`Machine::proceed`] hand over.
#[derive(Clone, Copy)]
pub struct Attention {
    /// Before a step at or after this time, or once this many timers have fired.
    pub alarm: f64,
    pub event_limit: u64,
    /// After a step in this instant or after it, or that touches one of these queries.
    pub look_from: f64,
    pub queries: u64,
}

pub enum Pause {
    /// With the queries that have been touched.
    AfterStep(u64),
    /// With its time, which is infinite in a deadlock.
    BeforeStep(f64),
}

pub struct Machine<'p> {
    simulator: &'p Simulator<'p>,
    native: Option<&'p Native>,
    memory: Vec<Word>,
    host: Host<'p>,
    snapshot: Option<Snapshot>,
}

impl<'p> Machine<'p> {
    pub fn new(simulator: &'p Simulator<'p>, listener: Option<Listener<'p>>) -> Machine<'p> {
        let (plan, program) = (&simulator.plan, simulator.program());
        let mut memory = vec![0; plan.words];
        for (register, value) in &program.constants {
            memory[FIRST_REGISTER + usize::from(register.0)] = *value;
        }
        for (address, words) in &program.data {
            memory[plan.heap.skip(*address).0..][..words.len()].copy_from_slice(words);
        }
        memory[Scalar::ListsAddress as usize] = program.lists.as_ptr().expose_provenance() as Word;
        memory[Scalar::InstantLimit as usize] = plan.most_steps_in_an_instant();
        let (round, stack, members, trail, note, endless_task) = Default::default();
        let host = Host {
            drawn: Drawn::new(plan).into(),
            routers: RefCell::new(program.graphs.iter().cloned().map(Router::new).collect()),
            listener: listener.into(),
            noted_fault: FaultKind::Check.into(),
            round,
            stack,
            members,
            trail,
            note,
            endless_task,
        };
        let interpreter = Interpreter::new(plan, &host, &mut memory);
        let run = Run(&interpreter);
        (0..program.ring_nodes).for_each(|node| run.isolate(run.int(node)));
        for (id, group) in (0u32..).zip(&plan.groups) {
            for task in group.first..group.first + group.count {
                run.at(plan.group_of_task, task).set(id);
                run.at(plan.tasks.queue, task).set(if group.stage == Stage::Timers {
                    DEAF
                } else {
                    group.stage as u32
                });
            }
        }
        Machine { simulator, native: None, memory, host, snapshot: None }
    }

    /// Goes on in native code, if there can be any. The engines share all state, so this may happen at any time.
    pub fn go_native(&mut self) {
        self.native = self.simulator.native.get_or_init(|| native::compile(&self.simulator.plan)).as_ref();
        *self.scalar(Scalar::InstantLimit) = self.simulator.plan.most_steps_in_an_instant();
    }

    /// Until it goes native, the machine takes an instant of more steps than this for endless.
    pub fn lower_instant_limit(&mut self, steps: u32) {
        let limit = self.scalar(Scalar::InstantLimit);
        *limit = Word::from(steps).min(*limit);
    }

    /// Returns whether it was native.
    pub fn go_interpreted(&mut self) -> bool {
        self.native.take().is_some()
    }

    #[inline(always)]
    fn interpreter(&mut self) -> Interpreter<'_, 'p> {
        Interpreter::new(&self.simulator.plan, &self.host, &mut self.memory)
    }

    /// Brings run number `run` to its first settled state. Its random stream depends on the two numbers alone.
    #[inline]
    pub fn begin(&mut self, seed: u64, run: u64) -> Result<(), Trap> {
        let mut words = SplitMix64::seed_from_u64(SplitMix64::seed_from_u64(seed).next_u64().wrapping_add(run));
        self.random_state().fill_with(|| words.next_u64() as Word);
        let Some(snapshot) = &self.snapshot else { return self.begin_first_run() };
        let plan = &self.simulator.plan;
        for (stretch, saved) in plan.state.iter().zip(&snapshot.state) {
            self.memory[stretch.clone()].copy_from_slice(saved);
        }
        if plan.has_agenda() {
            self.host.drawn.get_mut().restore(&snapshot.drawn);
        }
        self.host.round.get_mut().clear();
        match snapshot.start {
            Start::Settled => Ok(()),
            Start::ByChance => self.deploy(),
            Start::Untried => self.try_start(),
        }
    }

    fn random_state(&mut self) -> &mut [Word] {
        &mut self.memory[Scalar::Random as usize..][..4]
    }

    #[cold]
    fn begin_first_run(&mut self) -> Result<(), Trap> {
        let prepare = self.simulator.program().prepare;
        self.interpreter().interpret(prepare)?;
        self.save(Start::Untried);
        self.try_start()
    }

    #[cold]
    fn try_start(&mut self) -> Result<(), Trap> {
        let untouched = self.random_state().to_vec();
        self.deploy()?;
        if self.random_state() == untouched {
            self.save(Start::Settled);
        } else if let Some(snapshot) = &mut self.snapshot {
            snapshot.start = Start::ByChance;
        }
        Ok(())
    }

    #[inline(never)]
    fn deploy(&mut self) -> Result<(), Trap> {
        self.execute(self.simulator.program().start)?;
        self.carry_on(Entry::Settle)
    }

    fn save(&mut self, start: Start) {
        self.snapshot = None;
        let state = self.simulator.plan.state.clone().map(|stretch| self.memory[stretch].to_vec());
        self.snapshot = Some(Snapshot { state, drawn: self.host.drawn.get_mut().clone(), start });
    }

    #[inline(always)]
    pub fn proceed(&mut self, entry: Entry, attention: Attention) -> Result<Pause, Trap> {
        *self.scalar(Scalar::Alarm) = from_real(attention.alarm);
        *self.scalar(Scalar::EventLimit) = attention.event_limit as Word;
        *self.scalar(Scalar::LookFrom) = from_real(instant::start_of(instant::start_of(attention.look_from)));
        *self.scalar(Scalar::QueryMask) = attention.queries as Word;
        self.carry_on(entry)?;
        Ok(match *self.scalar(Scalar::HasStepped) {
            0 => Pause::BeforeStep(to_real(*self.scalar(Scalar::UpcomingTime))),
            _ => Pause::AfterStep(self.take_touched()),
        })
    }

    #[inline(always)]
    fn carry_on(&mut self, entry: Entry) -> Result<(), Trap> {
        #[inline(never)]
        fn interpret(interpreter: &Interpreter, entry: Word) -> Result<(), Trap> {
            Run(interpreter).proceed(Run(interpreter).int(entry)).map_err(Exit::trap)
        }
        let result = match self.native {
            Some(native) => unless_failed(native.proceed(&self.interpreter(), entry as Word)).map(drop),
            None => interpret(&self.interpreter(), entry as Word),
        };
        result.map_err(|trap| self.host.endless_task.take().map_or(trap, |task| self.interpreter().endless(task)))
    }

    /// Runs the routine of a query, or the start of a run.
    #[inline(always)]
    pub fn execute(&mut self, routine: Pc) -> Result<Word, Trap> {
        match self.native {
            Some(native) => unless_failed(native.execute(&self.interpreter(), routine)),
            None => self.interpreter().interpret(routine),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar) -> &mut Word {
        &mut self.memory[scalar as usize]
    }

    #[inline(always)]
    pub fn take_touched(&mut self) -> u64 {
        std::mem::take(self.scalar(Scalar::TouchedQueries)) as u64
    }

    /// The earliest time at which a routine that `evaluate` runs may change its answer by itself.
    #[inline(always)]
    pub fn with_alarm<T>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> (T, f64) {
        *self.scalar(Scalar::QueryAlarm) = from_real(f64::INFINITY);
        (evaluate(self), to_real(*self.scalar(Scalar::QueryAlarm)))
    }

    /// The timers that have fired in this run, blocked or not.
    #[inline(always)]
    pub fn events(&self) -> u64 {
        self.memory[Scalar::Events as usize] as u64
    }

    #[inline(always)]
    pub fn steps(&self) -> u64 {
        self.memory[Scalar::Steps as usize] as u64
    }

    #[inline(always)]
    pub fn now(&self) -> f64 {
        to_real(self.memory[FIRST_REGISTER + usize::from(Reg::NOW.0)])
    }

    #[inline]
    pub fn set_time(&mut self, time: f64) {
        let interpreter = self.interpreter();
        Run(&interpreter).set_time(Run(&interpreter).int(time).real());
    }

    /// Makes clock comparisons see the moment just after this instant, where `now > 5` first holds.
    pub fn pass_instant(&mut self) {
        self.memory[FIRST_REGISTER + usize::from(Reg::NOW_START.0)] = from_real(instant::end_of(self.now()).next_up());
    }

    /// Native code cannot tell where and why a run failed, unless it is that no time passes.
    pub fn describe(&self, Trap { pc, kind }: Trap) -> Fault {
        Fault { pc, kind, time: self.now(), registers: self.memory[FIRST_REGISTER..FIXED_WORDS].to_vec() }
    }
}

#[inline(always)]
fn unless_failed(answer: Word) -> Result<Word, Trap> {
    if answer == services::FAILED { Err(Trap { pc: 0, kind: FaultKind::Check }) } else { Ok(answer) }
}
