//! What is known at the point of a routine that is being written.

use cpss_runtime::bytecode::Reg;

use super::assembler::Label;
use super::layout::TasksId;
use super::storage::Slot;
use crate::integrate::LocationId;
use crate::model::*;

/// Who must hear if what is being read changes.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Watcher {
    #[default]
    Nobody,
    Task(TasksId),
    Query(u64),
    /// Only to learn what a tally depends on.
    Tally(usize),
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Phase {
    /// The shared variables get their values. Nothing watches them yet, and tallies do not hold.
    Initialising,
    /// Agents further down are still dormant, and nothing watches yet.
    Deploying,
    #[default]
    Running,
}

pub struct Loop {
    /// The registers below this were set before the loop.
    pub first_temporary: usize,
    /// Where its elements start on the stack of candidates, if they were collected.
    pub mark: Option<Reg>,
    /// The registers that go through the surroundings of a place, each with that place.
    pub surroundings: Vec<(Reg, Type, Reg)>,
}

/// Where `return` leads.
#[derive(Clone)]
pub struct Exit {
    pub label: Label,
    pub result: Option<(Slot, Type)>,
    pub loops: usize,
}

pub struct Frame {
    /// What `Me` stands for, which differs from `Reg::ME` in an inlined function.
    pub me: Reg,
    /// The task that is running, and the class of its agent.
    pub task: Option<TasksId>,
    pub class: Option<ClassId>,
    /// That agent's location, if it is known.
    pub location: Option<LocationId>,
    pub watcher: Watcher,
    pub phase: Phase,
    /// The routine runs about once a run, so nothing is worth keeping up to date for it.
    pub is_run_once: bool,
    pub locals: Vec<(LocalId, Slot)>,
    /// The registers of `let` names.
    pub assignable: Vec<Reg>,
    /// The registers that hold an agent that is not dormant.
    pub alive: Vec<Reg>,
    pub loops: Vec<Loop>,
    /// The product of the lengths of the ranges that are being gone through, as a real.
    pub rounds: Option<Reg>,
    pub exit: Option<Exit>,
}

impl Frame {
    pub fn new(task: Option<TasksId>, class: Option<ClassId>) -> Frame {
        let (location, watcher, phase, locals, assignable, loops, exit) = Default::default();
        Frame {
            me: Reg::ME,
            task,
            class,
            location,
            watcher,
            phase,
            is_run_once: false,
            locals,
            assignable,
            alive: vec![Reg::ME],
            loops,
            rounds: None,
            exit,
        }
    }

    /// Whether the register holds the running agent.
    pub fn is_own(&self, agent: Reg, class: ClassId) -> bool {
        agent == Reg::ME && self.class == Some(class)
    }
}
