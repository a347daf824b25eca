//! What it takes to bring an agent to life, move it, change its location and finish it: its timers, its readiness for
//! a step and the counts that it is in must all follow.

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Op, Operation, Reg, TimerKind, Word};

use super::Lowerer;
use super::frame::Phase;
use super::layout::{ClassLayout, TasksId};
use super::needs::Field;
use crate::explain::{Note, Problem};
use crate::integrate::{IN_PLACE, LocationId, LocationKind};
use crate::model::*;

impl<'n> Lowerer<'n> {
    pub(super) fn class_layout(&self, class: ClassId) -> &'n ClassLayout {
        &self.layout.classes[class.index()]
    }

    pub(super) fn start(&mut self, timer: TasksId, index: Reg) {
        self.schedule(Op::Start { group: timer as u32, index });
    }

    fn stop(&mut self, timer: TasksId, index: Reg) {
        self.schedule(Op::Stop { group: timer as u32, index });
    }

    pub(super) fn is_drawn(&self, timer: TasksId) -> bool {
        self.layout.tasks[timer].timer == Some(TimerKind::Drawn)
    }

    /// The stay need not be paused where no time passes.
    fn pauses_stay(&self, class: ClassId, location: LocationId) -> bool {
        location != IN_PLACE && !self.network[class].locations[location].is_fleeting()
    }

    fn set_location(&mut self, class: ClassId, agent: Reg, location: LocationId) {
        let src = self.asm.constant(location as Word);
        self.asm.emit(Op::Store { src, base: self.class_layout(class).locations, index: agent });
        if self.frame.is_own(agent, class) {
            // A `put` can end a travel at any point.
            self.frame.location =
                Some(location).filter(|_| self.network[class].locations[location].kind != LocationKind::Travel);
        }
        self.changed(Field::Location(class), Some(agent));
    }

    /// Takes an active agent from one location to another, or to the same one afresh.
    pub(super) fn go(&mut self, class: ClassId, agent: Reg, from: LocationId, to: LocationId) {
        let (layout, locations) = (self.class_layout(class), &self.network[class].locations);
        if from != to {
            layout.edges[from].iter().for_each(|timer| self.stop(*timer, agent));
            self.set_location(class, agent, to);
        }
        layout.edges[to].iter().for_each(|timer| self.start(*timer, agent));
        if let Some(stay) = layout.stay.filter(|_| self.pauses_stay(class, from) != self.pauses_stay(class, to)) {
            let (group, index) = (stay as u32, agent);
            self.schedule(match (self.pauses_stay(class, to), self.is_drawn(stay)) {
                (true, true) => Op::Pause { group, index },
                (true, false) => Op::Stop { group, index },
                (false, true) => Op::Resume { group, index },
                (false, false) => Op::Start { group, index },
            });
        }
        if let Some(interaction) = layout.interaction {
            let group = interaction as u32;
            if locations[to].is_fleeting() {
                self.schedule(Op::Ready { group, index: agent, to: self.choices[class.index()][to] });
            } else if to == IN_PLACE || !locations[to].choices.is_empty() {
                self.wake(interaction, agent);
            } else {
                self.schedule(Op::Unready { group, index: agent });
            }
        }
        // Where the predicates were not tested, a change to them may have gone unheeded.
        let was_always_tested = locations[from].admits_outcomes() && locations[from].choices.is_empty();
        if let Some(outcome) = layout.outcome.filter(|_| !was_always_tested && locations[to].admits_outcomes()) {
            self.wake(outcome, agent);
        }
    }

    /// Adds an agent to those at a place, or takes it from them.
    pub(super) fn occupy(&mut self, class: ClassId, agent: Reg, place: Reg, arrives: bool) {
        let layout = self.class_layout(class);
        if let Some(base) = layout.occupancy {
            self.asm.emit(Op::Bump { base, index: place, by: if arrives { 1 } else { -1 } });
        }
        if let Some((rings, nodes)) = layout.residents {
            self.asm.emit(if arrives {
                Op::Join { nodes, member: agent, rings, index: place }
            } else {
                Op::Leave { nodes, member: agent }
            });
        }
        self.changed(Field::Occupancy(class), Some(place));
    }

    pub(super) fn put(&mut self, class: ClassId, agent: Reg, place: Reg) {
        let (automaton, layout) = (&self.network[class], self.class_layout(class));
        let known = self.frame.location;
        self.skippable(|this, end| {
            this.branch_on_location(class, agent, |location| !automaton.locations[location].is_active(), end);
            let may_travel = known.is_none() || !this.frame.is_own(agent, class);
            for travel in (0..automaton.locations.len())
                .filter(|location| may_travel && automaton.locations[*location].kind == LocationKind::Travel)
            {
                this.skippable(|this, elsewhere| {
                    this.branch_on_location(class, agent, |location| location != travel, elsewhere);
                    this.go(class, agent, travel, IN_PLACE);
                    this.frame.location = known;
                });
            }
            let old = this.place_of(class, agent);
            this.note(Note::Moved(class), &[agent, old, place]);
            this.occupy(class, agent, old, false);
            this.asm.emit(Op::Store { src: place, base: layout.places.unwrap_or_default(), index: agent });
            if this.frame.is_own(agent, class) {
                this.asm.copy(Reg::HERE, place);
            } else if this.frame.class == Some(class) {
                this.asm.emit(Op::Load { dst: Reg::HERE, base: layout.places.unwrap_or_default(), index: Reg::ME });
            }
            this.occupy(class, agent, place, true);
            automaton.entries.iter().filter_map(|entry| entry.armed).for_each(|armed| this.arm(armed, agent));
            this.changed(Field::Place(class), Some(agent));
            layout.stay.into_iter().for_each(|stay| this.restart_stay(class, stay, agent));
        });
    }

    pub(super) fn arm(&mut self, armed: VarId, agent: Reg) {
        let (access, set) = (self.variable(armed, agent), self.asm.constant(1));
        self.store(&access.slot, set);
    }

    fn restart_stay(&mut self, class: ClassId, stay: TasksId, agent: Reg) {
        let has_just_fired =
            self.frame.task == Some(stay) && self.frame.is_own(agent, class) && self.frame.location == Some(IN_PLACE);
        if has_just_fired && matches!(self.layout.tasks[stay].timer, Some(TimerKind::Steady { .. })) {
            return;
        }
        self.skippable(|this, end| {
            if !this.is_drawn(stay) {
                let is_paused: Vec<bool> = (0..this.network[class].locations.len())
                    .map(|location| this.pauses_stay(class, location))
                    .collect();
                this.branch_on_location(class, agent, |location| is_paused[location], end);
            }
            this.start(stay, agent);
        });
    }

    /// Gives a dormant agent its place and values. `with` is evaluated for `author`, as its `Me`.
    pub(super) fn bring_to_life(
        &mut self,
        class: ClassId,
        agent: Reg,
        at: Option<&Expr>,
        with: &[(VarId, Expr)],
        author: Reg,
    ) {
        let layout = self.class_layout(class);
        let place = at.map_or(Reg::ZERO, |at| self.value(at));
        layout.places.into_iter().for_each(|base| self.asm.emit(Op::Store { src: place, base, index: agent }));
        self.note(Note::Deployed(class), &[agent, place]);
        self.frame.alive.push(agent);
        self.frame.me = agent;
        for var in &self.world[class].vars {
            let Var { initial, is_clock, .. } = &self.world[*var];
            let is_preset = |initial: &Expr| initial.is_literal() && !(*is_clock && self.frame.phase == Phase::Running);
            initial
                .iter()
                .filter(|initial| !is_preset(initial))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|initial| self.set(*var, agent, initial));
        }
        self.frame.me = author;
        with.iter().for_each(|(var, value)| self.set(*var, agent, value));

        self.set_location(class, agent, IN_PLACE);
        if layout.places.is_some() {
            self.occupy(class, agent, place, true);
            self.changed(Field::Place(class), Some(agent));
        }
        self.changed(Field::Life(class), Some(agent));
        layout.stay.iter().chain(&layout.timers).for_each(|timer| self.start(*timer, agent));
        layout.outcome.into_iter().chain(layout.interaction).for_each(|tasks| self.wake(tasks, agent));
    }

    pub(super) fn spawn(&mut self, group: GroupId, at: Option<&Expr>, with: &[(VarId, Expr)], span: Span) {
        let (Group { class, members, .. }, spawned) = (&self.world[group], self.layout.spawned[&group]);
        let has_room = Op::CheckRange { value: spawned, low: 0, high: members.len() as i32 - 1 };
        self.emit_check(span, Problem::PoolExhausted(group), spawned, has_room);
        let (agent, one) = (self.asm.temporary(), self.asm.constant(1));
        self.asm.emit(Op::Offset { dst: agent, row: Reg::ZERO, stride: 0, index: spawned, base: members.start as i32 });
        self.operate(Operation::AddInt, spawned, spawned, one, span);
        self.bring_to_life(*class, agent, at, with, self.frame.me);
    }

    /// The running agent takes its outcome.
    pub(super) fn retire(&mut self, class: ClassId, outcome: usize, to: LocationId) {
        let layout = self.class_layout(class);
        layout
            .stay
            .iter()
            .chain(&layout.timers)
            .chain(layout.edges.iter().flatten())
            .for_each(|timer| self.stop(*timer, Reg::ME));
        if let Some(interaction) = layout.interaction {
            self.schedule(Op::Unready { group: interaction as u32, index: Reg::ME });
        }
        self.set_location(class, Reg::ME, to);
        if layout.places.is_some() {
            self.occupy(class, Reg::ME, Reg::HERE, false);
        }
        let (count, one) = (layout.outcome_counts[outcome], self.asm.constant(1));
        self.asm.emit(Op::AddInt { dst: count, a: count, b: one });
        self.changed(Field::OutcomeCount(class, outcome), Some(Reg::ZERO));
        self.changed(Field::Life(class), Some(Reg::ME));
    }
}
