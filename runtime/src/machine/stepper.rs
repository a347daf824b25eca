//! Runs single steps from any given state, with the choices that the trail dictates.

use super::engine::{Engine, Flow};
use super::interpreter::{Exit, Interpreter};
use super::plan::{FIRST_REGISTER, Group, Scalar, Stage};
use super::trail::Trail;
use super::values::{Int, Run};
use super::{Machine, Simulator};
use crate::bytecode::{Address, Exhaustive, Fired, Pc, TimerKind, Word, to_real};
use crate::fault::{Fault, Trap};

/// Going on while only one agent has a step spares storing the states between, but would never leave a loop.
const UNSTORED_STEPS: usize = 4;

pub(crate) struct Stepper<'p> {
    machine: Machine<'p>,
    plan: &'p Exhaustive,
    /// In deployment order.
    outcome_tasks: Vec<u32>,
    interaction_tasks: Vec<u32>,
    /// Each with its group.
    pub timers: Vec<(u32, usize)>,
}

/// The state of the machine, as it is quickest to put back.
#[derive(Default)]
pub(crate) struct Saved([Vec<Word>; 2]);

impl<'p> Stepper<'p> {
    pub fn new(simulator: &'p Simulator<'p>, plan: &'p Exhaustive) -> Stepper<'p> {
        let tasks = |stage: Stage| {
            let groups = simulator.plan.groups.iter().enumerate().filter(move |(_, group)| group.stage == stage);
            groups.flat_map(|(id, group)| (group.first..group.first + group.count).map(move |task| (task, id)))
        };
        let [mut outcome_tasks, interaction_tasks] =
            [Stage::Outcomes, Stage::Interaction].map(|stage| Vec::from_iter(tasks(stage).map(|(task, _)| task)));
        let mut machine = Machine::new(simulator, None);
        let interpreter = machine.interpreter();
        outcome_tasks.sort_by_key(|task| interpreter.rank(Word::from(*task)));
        Stepper { machine, plan, outcome_tasks, interaction_tasks, timers: tasks(Stage::Timers).collect() }
    }

    pub fn trail(&mut self) -> &mut Trail {
        self.machine.host.trail.get_mut()
    }

    pub fn run(&mut self, routine: Pc) -> Result<Word, Trap> {
        self.machine.execute(routine)
    }

    /// The registers and the heap.
    fn stretches(&self) -> [std::ops::Range<usize>; 2] {
        let plan = &self.machine.simulator.plan;
        [FIRST_REGISTER..plan.state[0].end, plan.heap.0..plan.state[1].end]
    }

    pub fn save(&self, saved: &mut Saved) {
        self.stretches()
            .into_iter()
            .zip(&mut saved.0)
            .for_each(|(stretch, copy)| self.machine.memory[stretch].clone_into(copy));
    }

    pub fn restore(&mut self, saved: &Saved) -> Result<(), Trap> {
        self.stretches()
            .into_iter()
            .zip(&saved.0)
            .for_each(|(stretch, copy)| self.machine.memory[stretch].copy_from_slice(copy));
        if self.machine.simulator.program().ring_nodes > 0 { self.run(self.plan.resume).map(drop) } else { Ok(()) }
    }

    fn cell(&mut self, address: Address) -> &mut Word {
        &mut self.machine.memory[match address {
            Address::Register(register) => FIRST_REGISTER + usize::from(register.0),
            Address::Heap(address) => self.machine.simulator.plan.heap.skip(address).0,
        }]
    }

    pub fn load(&mut self, cells: impl Iterator<Item = Word>) -> Result<(), Trap> {
        self.plan.cells.iter().zip(cells).for_each(|(cell, word)| *self.cell(cell.address) = word);
        self.run(self.plan.resume).map(drop)
    }

    pub fn cells(&mut self) -> Result<impl Iterator<Item = Word>, Trap> {
        self.run(self.plan.tidy)?;
        Ok(self.plan.cells.iter().map(|cell| *self.cell(cell.address)))
    }

    /// Zero if the timer does not run. One that is not exponential counts as having rate 1.
    pub fn rate(&mut self, (timer, id): (u32, usize)) -> Result<f64, Trap> {
        let machine = self.machine.interpreter();
        let group = &machine.plan.groups[id];
        let is_running = |(locations, runs): &(u32, Vec<bool>)| {
            runs[machine.heap()[(locations + timer - group.first) as usize].get() as usize]
        };
        match group.timer {
            _ if !self.plan.running[id].as_ref().is_none_or(is_running) => Ok(0.0),
            Some(TimerKind::Steady { rate }) => Ok(rate),
            Some(TimerKind::Varying) => machine.on_task(timer, Run::review).map(to_real),
            _ => Ok(f64::from(to_real(machine.on_task(timer, Run::review)?).is_finite())),
        }
    }

    /// Returns false if the timer is blocked.
    pub fn fire(&mut self, timer: u32) -> Result<bool, Trap> {
        Ok(self.machine.interpreter().on_task(timer, Run::act)? == Fired::Stepped as Word)
    }

    /// Takes outcomes until there are none, and finds the ready agents to choose among. One that settles alone goes first.
    fn find_steps(&mut self) -> Result<std::ops::Range<usize>, Trap> {
        let machine = &self.machine.interpreter();
        let review_all =
            |tasks: &[u32]| tasks.iter().try_for_each(|task| machine.on_task(*task, Run::review).map(drop));
        let (run, count) = (Run(machine), |scalar: Scalar| Run(machine).scalar(scalar).get().1 as usize);
        review_all(&self.outcome_tasks)?;
        while count(Scalar::FinishingCount) > 0 {
            run.take_outcomes().map_err(Exit::trap)?;
            review_all(&self.outcome_tasks)?;
        }
        (0..count(Scalar::ReadyCount)).rev().for_each(|slot| run.set_unready(run.int(machine.ready_task(slot))));
        review_all(&self.interaction_tasks)?;
        let ready = 0..count(Scalar::ReadyCount);
        let is_solitary =
            |slot: &usize| self.plan.solitary.iter().any(|tasks| tasks.contains(&machine.ready_task(*slot)));
        Ok(ready.clone().find(is_solitary).map_or(ready, |slot| slot..slot + 1))
    }

    /// Settles for some steps, and returns whether that was enough. Only the first may be a choice between agents.
    pub fn settle(&mut self, may_choose: bool) -> Result<bool, Trap> {
        for step in 0..=UNSTORED_STEPS {
            let slots = self.find_steps()?;
            let ready = slots.len();
            if ready == 0 || step == UNSTORED_STEPS || ready > 1 && !(may_choose && step == 0) {
                return Ok(ready == 0);
            }
            let slot = slots.start + self.trail().below(ready as u32) as usize;
            let machine = self.machine.interpreter();
            machine.on_task(machine.ready_task(slot), Run::act)?;
        }
        Ok(false)
    }

    /// The fault of a loaded state that can never settle.
    pub fn endless(&mut self) -> Trap {
        if let Err(trap) = self.find_steps() {
            return trap;
        }
        let machine = self.machine.interpreter();
        machine.endless(machine.ready_task(0))
    }

    pub fn describe(&self, trap: Trap) -> Fault {
        self.machine.describe(trap)
    }
}

impl Interpreter<'_, '_> {
    fn ready_task(&self, slot: usize) -> u32 {
        self.load(self.plan.ready.into(), slot as Word) as u32
    }

    fn on_task<'e>(
        &'e self,
        task: u32,
        rule: impl FnOnce(Run<'e, Self>, &Group, Int<'e, Self>) -> Flow<Self, Int<'e, Self>>,
    ) -> Result<Word, Trap> {
        let group = &self.plan.groups[self.group_of(task.into())];
        rule(Run(self), group, Run(self).int(task)).map(|answer| answer.1).map_err(Exit::trap)
    }
}
