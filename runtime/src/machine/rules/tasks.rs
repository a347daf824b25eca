//! The tasks of a run: which must be looked at again, and which agents have a step that takes no time.

use crate::bytecode::{Pc, Reg};
use crate::machine::engine::{Engine, Flow};
use crate::machine::plan::{Group, Scalar, Stage};
use crate::machine::values::{Cell, Int, Operand, Run};

/// In place of a task's stage: a timer that is not blocked has no use for news of its guard.
pub const DEAF: u32 = 3;

impl<'e, E: Engine> Run<'e, E> {
    #[inline(always)]
    pub(super) fn group(self, id: u32) -> &'e Group {
        &self.0.plan().groups[id as usize]
    }

    #[inline(always)]
    pub fn set_deaf(self, timer: Int<'e, E>, is_deaf: bool) {
        self.at(self.0.plan().tasks.queue, timer).set(if is_deaf { DEAF } else { Stage::Timers as u32 });
    }

    #[inline(always)]
    fn latest_woken(self, stage: impl Operand<E>) -> Cell<'e, E> {
        self.at(Scalar::Woken.array(), stage)
    }

    #[inline(always)]
    pub fn has_woken(self, stage: Stage) -> Int<'e, E> {
        self.latest_woken(stage as u32).get().is_not(0)
    }

    /// Puts a task in a queue, whether or not it is marked as woken.
    #[inline(always)]
    pub fn enqueue(self, task: Int<'e, E>, stage: impl Operand<E>) {
        self.at(self.0.plan().tasks.link, task).set(self.latest_woken(stage).get() + 1);
        self.latest_woken(stage).set(task + 1);
    }

    #[inline(always)]
    pub(super) fn wake(self, task: Int<'e, E>, stage: Stage) {
        self.when(self.at(self.0.plan().tasks.link, task).get().is(0), || self.enqueue(task, stage as u32));
    }

    /// For a task that may be a timer, and so deaf.
    #[inline(always)]
    pub fn wake_any(self, task: Int<'e, E>) {
        let tasks = &self.0.plan().tasks;
        let stage = self.at(tasks.queue, task).get();
        self.when(stage.is_not(DEAF), || {
            self.when(self.at(tasks.link, task).get().is(0), || self.enqueue(task, stage))
        });
    }

    /// Takes the latest task from a queue that is not empty. It counts as woken until it is `rested`.
    #[inline(always)]
    pub fn dequeue(self, stage: Stage) -> Int<'e, E> {
        let task = self.latest_woken(stage as u32).get() - 1;
        self.latest_woken(stage as u32).set(self.at(self.0.plan().tasks.link, task).get() - 1);
        task
    }

    #[inline(always)]
    pub(super) fn rest(self, task: Int<'e, E>) {
        self.at(self.0.plan().tasks.link, task).set(0);
    }

    #[inline(always)]
    pub(super) fn set_ready(self, task: Int<'e, E>, step: Pc) {
        let plan = self.0.plan();
        self.at(plan.tasks.state, task).set(step);
        self.when(self.at(plan.tasks.slot, task).get().is(0), || {
            let count = self.scalar(Scalar::ReadyCount).add(1);
            self.at(plan.ready, count - 1).set(task);
            self.at(plan.tasks.slot, task).set(count);
        });
    }

    #[inline(always)]
    pub fn set_unready(self, task: Int<'e, E>) {
        let plan = self.0.plan();
        let slot = self.at(plan.tasks.slot, task).get();
        self.when(slot.is_not(0), || {
            let moved = self.at(plan.ready, self.scalar(Scalar::ReadyCount).add(-1)).get();
            self.at(plan.ready, slot - 1).set(moved);
            self.at(plan.tasks.slot, moved).set(slot);
            self.at(plan.tasks.slot, task).set(0);
        });
    }

    /// The agent takes an outcome: `commit` runs at the end of the round.
    #[inline(always)]
    pub(super) fn finish(self, task: Int<'e, E>, commit: Pc) {
        self.at(self.0.plan().tasks.state, task).set(commit);
        self.at(self.0.plan().finishing, self.scalar(Scalar::FinishingCount).add(1) - 1).set(task);
    }

    /// Makes a task the running one.
    #[inline(always)]
    pub fn enter(self, group: &Group, task: Int<'e, E>) {
        let instance = task - group.first;
        self.set_register(Reg::ME, instance);
        if let Some(places) = group.places {
            self.set_register(Reg::HERE, self.at(places, instance).get());
        }
    }

    /// Runs the routine of a task that was woken.
    #[inline(always)]
    pub fn review(self, group: &Group, task: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        self.enter(group, task);
        self.call(group.routine, &[group.routine])
    }

    /// What a timer runs when it fires, an agent's step, or the routine that takes its outcome.
    #[inline(always)]
    pub fn action(self, group: &Group, task: Int<'e, E>) -> Int<'e, E> {
        match group.actions[..] {
            [only] => self.int(only),
            _ => self.at(self.0.plan().tasks.state, task).get(),
        }
    }

    #[inline(always)]
    pub fn act(self, group: &Group, task: Int<'e, E>) -> Flow<E, Int<'e, E>> {
        self.enter(group, task);
        self.call(self.action(group, task), &group.actions)
    }
}
