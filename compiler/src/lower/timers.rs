//! The routines of timers.
//!
//! A timer with a constant rate or a drawn delay does not watch its guard while it runs. It finds out that it is
//! blocked when it fires, and only then subscribes to what could free it.

use cpss_runtime::bytecode::{Fired, Op, Reg, TimerKind, Word};

use super::Lowerer;
use super::assembler::Label;
use super::frame::Watcher;
use super::layout::TasksId;
use crate::explain::Note;
use crate::integrate::Automaton;
use crate::model::*;

impl Lowerer<'_> {
    pub(super) fn agent_timers(&mut self, automaton: &Automaton) {
        let (class, layout) = (automaton.class, self.class_layout(automaton.class));
        let name = &self.world[class].name;
        automaton.moves.iter().zip(layout.stay).for_each(|(moves, tasks)| self.movement(class, moves, tasks));
        for (from, location) in automaton.locations.iter().enumerate() {
            for ((timer, to), tasks) in location.timers.iter().zip(&layout.edges[from]) {
                let title = format!("{name}: {} -> {}", location.name, automaton.locations[*to].name);
                self.in_location(automaton, from, |this| {
                    this.guarded_timer(timer, *tasks, &title, false, |this| {
                        this.take_edge(class, from, *to, &timer.body)
                    })
                });
            }
        }
        automaton.timers.iter().zip(&layout.timers).for_each(|(timer, tasks)| self.every(timer, *tasks, name));
    }

    pub(super) fn environment_timers(&mut self) {
        for ((space, timer), tasks) in self.network.environment.timers.iter().zip(&self.layout.environment) {
            self.every(timer, *tasks, space.map_or("environment", |space| &self.world[space].name));
        }
    }

    fn every(&mut self, timer: &Timer, tasks: TasksId, owner: &str) {
        self.guarded_timer(timer, tasks, &format!("{owner}: every"), true, |this| {
            this.note(
                Note::Every { owner: this.layout.tasks[tasks].owner.clone(), span: timer.delay.span },
                &[Reg::ME],
            );
            this.block(&timer.body);
            this.give(Fired::Stepped as Word);
        });
    }

    fn guarded_timer(
        &mut self,
        timer: &Timer,
        tasks: TasksId,
        title: &str,
        restarts: bool,
        step: impl FnOnce(&mut Self),
    ) {
        let if_free = |this: &mut Self, to: Label| this.branch(&timer.guard, true, to);
        self.pace(&timer.delay, tasks, title, if_free);
        self.begin(self.routines[tasks][1], Some(tasks), timer.delay.span, format!("{title} fires"));
        if restarts && self.is_drawn(tasks) {
            self.start(tasks, Reg::ME);
        }
        self.skippable(|this, blocked| {
            this.branch(&timer.guard, false, blocked);
            step(this);
        });
        self.frame.location = None;
        self.park(tasks, if_free);
        self.give(Fired::Skipped as Word);
    }

    /// The routine that gives a timer its rate or its delay. `if_free` jumps unless the timer is blocked.
    pub(super) fn pace(&mut self, delay: &Delay, tasks: TasksId, title: &str, if_free: impl FnOnce(&mut Self, Label)) {
        let kind = self.layout.tasks[tasks].timer;
        if matches!(kind, Some(TimerKind::Steady { .. })) {
            return;
        }
        let what = if self.is_drawn(tasks) { "delay" } else { "rate" };
        self.begin(self.routines[tasks][0], Some(tasks), delay.span, format!("{title}, its {what}"));
        let value = self.asm.temporary();
        if self.is_drawn(tasks) {
            self.draw(delay, true, value);
        } else {
            self.watched_by(Watcher::Task(tasks), |this| {
                this.skippable(|this, free| {
                    if_free(this, free);
                    this.give(0);
                });
                let parameter = this.value(&delay.parameters[0]);
                this.operate(delay.rate_operation(), value, parameter, Reg::ZERO, delay.span);
            });
        }
        self.asm.emit(Op::Return { value });
    }

    /// For a timer that found itself blocked. Goes on if the passing of time alone may free it.
    pub(super) fn park(&mut self, tasks: TasksId, if_free: impl FnOnce(&mut Self, Label)) {
        self.skippable(|this, free| {
            this.watched_by(Watcher::Task(tasks), |this| if_free(this, free));
            this.give(Fired::Blocked as Word);
        });
    }
}
