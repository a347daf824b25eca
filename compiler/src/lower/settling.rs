//! The routines of settling: those that find an agent's outcome or step, and those that take it.

use cpss_runtime::bytecode::{Op, Reg, Word, from_real};

use super::Lowerer;
use super::assembler::Label;
use super::frame::Watcher;
use super::layout::TasksId;
use super::needs::Field;
use crate::explain::Note;
use crate::integrate::{Automaton, IN_PLACE, Location, LocationId};
use crate::model::*;

impl Lowerer<'_> {
    pub(super) fn automaton(&mut self, automaton: &Automaton) {
        let layout = self.class_layout(automaton.class);
        layout.outcome.into_iter().for_each(|tasks| self.outcomes(automaton, tasks));
        layout.interaction.into_iter().for_each(|tasks| self.interaction(automaton, tasks));
        self.agent_timers(automaton);
    }

    /// Changes the running agent's location, and runs the block of the edge.
    pub(super) fn take_edge(&mut self, class: ClassId, from: LocationId, to: LocationId, body: &Block) {
        self.frame.location = Some(from);
        self.note(Note::Edge { class, from, to }, &[Reg::ME, Reg::HERE]);
        self.go(class, Reg::ME, from, to);
        self.block(body);
        self.give(0);
    }

    fn outcomes(&mut self, automaton: &Automaton, tasks: TasksId) {
        let (class, locations) = (automaton.class, &automaton.locations);
        let Class { name, span, .. } = &self.world[class];
        let (test, done) = (self.asm.label(), self.asm.label());
        let waits: Vec<Label> = locations.iter().map(|_| self.asm.label()).collect();
        self.begin(self.routines[tasks][0], Some(tasks), *span, format!("{name}: test the mission"));
        let may_have_step = |location: &Location| location.admits_outcomes() && !location.choices.is_empty();
        self.dispatch(class, Reg::ME, |at| match &locations[at] {
            location if may_have_step(location) => Some(waits[at]),
            location => (!location.admits_outcomes()).then_some(done),
        });
        self.asm.bind(test);
        let holds: Vec<Label> = automaton.outcomes.iter().map(|_| self.asm.label()).collect();
        self.watched_by(Watcher::Task(tasks), |this| {
            automaton.outcomes.iter().zip(&holds).for_each(|(rule, holds)| this.branch(&rule.guard, true, *holds));
            this.asm.bind(done);
            this.give(0);
            for (location, label) in locations.iter().zip(&waits).filter(|(location, _)| may_have_step(location)) {
                this.asm.bind(*label);
                this.branch_if_has_choice(location, done);
                this.asm.jump(test);
            }
        });
        let commits: Vec<Label> = automaton.outcomes.iter().map(|_| self.asm.label()).collect();
        for ((rule, holds), commit) in automaton.outcomes.iter().zip(holds).zip(&commits) {
            self.asm.bind(holds);
            self.note(Note::Outcome { class, to: rule.to }, &[Reg::ME, Reg::HERE]);
            self.abort(automaton);
            self.block(&rule.body);
            self.asm.emit(Op::Finish { group: tasks as u32, to: *commit });
            self.give(0);
        }
        for (outcome, (rule, commit)) in automaton.outcomes.iter().zip(commits).enumerate() {
            self.begin(commit, Some(tasks), rule.guard.span, format!("{name}: become {}", locations[rule.to].name));
            self.retire(class, outcome, rule.to);
            self.give(0);
        }
    }

    fn abort(&mut self, automaton: &Automaton) {
        for (at, location) in automaton.locations.iter().enumerate() {
            if location.admits_outcomes() && !location.abort.is_empty() {
                self.skippable(|this, elsewhere| {
                    this.branch_on_location(automaton.class, Reg::ME, |location| location != at, elsewhere);
                    this.block(&location.abort);
                });
            }
        }
    }

    fn branch_if_has_choice(&mut self, location: &Location, to: Label) {
        location.choices.iter().for_each(|(choice, _)| self.branch(&allows(&choice.guard, &choice.weight), true, to));
    }

    fn interaction(&mut self, automaton: &Automaton, tasks: TasksId) {
        let (class, locations, group) = (automaton.class, &automaton.locations, tasks as u32);
        let Class { name, span, .. } = &self.world[class];
        let entries: Vec<Label> = automaton.entries.iter().map(|_| self.asm.label()).collect();
        let (tests, done): (Vec<Label>, _) = (locations.iter().map(|_| self.asm.label()).collect(), self.asm.label());
        self.begin(self.routines[tasks][0], Some(tasks), *span, format!("{name}: look for a step"));
        // Elsewhere, whether there is a step was settled on entering the location.
        let is_exhaustive = self.is_exhaustive;
        let is_open = |location: &Location| !location.choices.is_empty() && (is_exhaustive || !location.is_fleeting());
        self.dispatch(class, Reg::ME, |at| {
            (at != IN_PLACE).then_some(if is_open(&locations[at]) { tests[at] } else { done })
        });
        self.watched_by(Watcher::Task(tasks), |this| {
            this.frame.location = Some(IN_PLACE);
            this.find_entry(automaton, group, &entries);
            for (at, location) in locations.iter().enumerate().filter(|(_, location)| is_open(location)) {
                this.asm.bind(tests[at]);
                this.frame.location = Some(at);
                this.skippable(|this, ready| {
                    this.branch_if_has_choice(location, ready);
                    this.asm.emit(Op::Unready { group, index: Reg::ME });
                    this.give(0);
                });
                this.asm.emit(Op::Ready { group, index: Reg::ME, to: this.choices[class.index()][at] });
                this.give(0);
            }
        });
        self.asm.bind(done);
        self.give(0);

        for (entry, label) in automaton.entries.iter().zip(entries) {
            self.begin(label, Some(tasks), entry.span, format!("{name}: in_place -> {}", locations[entry.to].name));
            self.take_edge(class, IN_PLACE, entry.to, &entry.body);
        }
        for (at, location) in locations.iter().enumerate().filter(|(_, location)| !location.choices.is_empty()) {
            self.in_location(automaton, at, |this| {
                let title = format!("{name}: leave {}", location.name);
                this.begin(this.choices[class.index()][at], Some(tasks), location.span, title);
                this.choose(class, at, location);
            });
        }
    }

    /// Makes the first enabled entry the agent's step, and arms each `when` whose guard is false.
    fn find_entry(&mut self, automaton: &Automaton, group: u32, steps: &[Label]) {
        let (found, one, is_single) = (self.asm.temporary(), self.asm.constant(1), steps.len() == 1);
        if !is_single {
            self.asm.copy(found, Reg::ZERO);
        }
        for (position, (entry, step)) in automaton.entries.iter().zip(steps).enumerate() {
            let armed = entry.armed.map_or(Expr::bool(true, entry.span), |armed| self.world.own_var(armed, entry.span));
            let if_armed = |this: &mut Self, when: bool, to: Label| {
                this.watched_by(Watcher::Nobody, |this| this.branch(&armed, when, to))
            };
            self.skippable(|this, next| {
                if position > 0 {
                    // An earlier entry shields this guard, unless it is needed for arming.
                    this.skippable(|this, needed| {
                        this.jump_if(Comparison::Eq, found, Reg::ZERO, false, needed);
                        if_armed(this, true, next);
                    });
                }
                this.skippable(|this, lapsed| {
                    this.branch(&entry.guard, false, lapsed);
                    if_armed(this, false, next);
                    this.asm.emit(Op::Ready { group, index: Reg::ME, to: *step });
                    if is_single {
                        this.give(0);
                    }
                    this.asm.copy(found, one);
                    this.asm.jump(next);
                });
                if let Some(armed) = entry.armed {
                    this.observe(Field::Place(automaton.class), Some(Reg::ME));
                    this.arm(armed, Reg::ME);
                }
            });
        }
        self.skippable(|this, ready| {
            if !is_single {
                this.jump_if(Comparison::Ne, found, Reg::ZERO, false, ready);
            }
            this.asm.emit(Op::Unready { group, index: Reg::ME });
        });
        self.give(0);
    }

    /// Takes one of a location's choices, of which at least one is enabled.
    fn choose(&mut self, class: ClassId, from: LocationId, location: &Location) {
        let labels: Vec<Label> = location.choices.iter().map(|_| self.asm.label()).collect();
        self.frame.location = Some(from);
        let fixed_weight = |(choice, _): &(Choice, _)| choice.weight.as_real().filter(|_| choice.is_certain());
        if let Some(weights) = location.choices.iter().map(fixed_weight).collect::<Option<Vec<f64>>>() {
            for index in (1..weights.len()).rev() {
                let probability = self.asm.constant(from_real(weights[index] / weights[..=index].iter().sum::<f64>()));
                self.asm.emit(Op::Flip { probability, heads: true, to: labels[index] });
            }
        } else if labels.len() > 1 {
            let chosen = self.asm.temporary();
            self.pick_among(true, chosen, labels[0], |this| {
                for (index, (choice, _)) in location.choices.iter().enumerate() {
                    this.skippable(|this, disabled| {
                        this.branch(&choice.guard, false, disabled);
                        let item = this.asm.constant(index as Word);
                        this.offer(item, Some(&choice.weight));
                    });
                }
            });
            for (index, label) in labels.iter().enumerate().skip(1) {
                let item = self.asm.constant(index as Word);
                self.jump_if(Comparison::Eq, chosen, item, false, *label);
            }
        }
        for ((choice, to), label) in location.choices.iter().zip(labels) {
            self.asm.bind(label);
            self.take_edge(class, from, *to, &choice.body);
        }
    }
}
