//! A round of outcomes whose blocks change the state, so that the agents must be visited in deployment order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::interpreter::Interpreter;
use super::plan::Stage;
use super::services::services;
use super::values::Run;
use crate::bytecode::{Role, Word};

pub const OVER: Word = -1;

#[derive(Default)]
pub struct Round {
    /// The tasks still to visit, each after its position in the deployment.
    pending: BinaryHeap<Reverse<(u32, Word)>>,
    next_rank: u32,
    /// Those that were woken after their turn.
    deferred: Vec<Word>,
}

impl Round {
    pub fn clear(&mut self) {
        self.pending.clear();
        self.deferred.clear();
        self.next_rank = 0;
    }
}

impl Interpreter<'_, '_> {
    /// The position in the deployment of the agent whose mission this task tests.
    pub fn rank(&self, task: Word) -> u32 {
        let group = self.group_of(task);
        match &self.plan.program.groups[group].role {
            Role::Outcome { order } => order[task as usize - self.plan.groups[group].first as usize],
            _ => 0,
        }
    }
}

services! {
    /// An agent that a block wakes joins this round if its turn is still to come, and otherwise the next.
    fn next_task(machine) {
        let (run, round) = (Run(machine), &mut *machine.host.round.borrow_mut());
        while run.has_woken(Stage::Outcomes).1 != 0 {
            let task = run.dequeue(Stage::Outcomes).1;
            match machine.rank(task) {
                rank if rank >= round.next_rank => round.pending.push(Reverse((rank, task))),
                _ => round.deferred.push(task),
            }
        }
        if let Some(Reverse((rank, task))) = round.pending.pop() {
            round.next_rank = rank + 1;
            task
        } else {
            round.deferred.iter().for_each(|task| run.enqueue(run.int(*task), Stage::Outcomes as u32));
            round.clear();
            OVER
        }
    }
}
