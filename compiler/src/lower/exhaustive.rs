//! The routines and the list of cells with which an engine goes through all states.

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Address, Exhaustive, Op, Reg, StateCell, Word};

use super::Lowerer;
use super::assembler::Label;
use super::layout::Home;
use super::storage::Slot;
use crate::analysis::settle_alone;
use crate::integrate::{Automaton, IN_PLACE, LocationKind};
use crate::model::*;

impl Lowerer<'_> {
    /// Its routines are labels until they are resolved.
    pub(super) fn exhaustive(&mut self, queries: &[&Query]) -> Exhaustive {
        let mut observables = Vec::new();
        for query in queries {
            let (mut kind, mut guards) = (query.kind.clone(), Vec::new());
            kind.add_guards(&mut guards);
            observables.extend(
                guards.into_iter().map(|guard| {
                    self.routine(guard.span, &format!("query {}", query.name), |this| this.measure(guard))
                }),
            );
        }
        let for_each_class = |write: fn(&mut Self, &Automaton)| {
            move |this: &mut Self| {
                this.network.automata.iter().for_each(|automaton| write(this, automaton));
                this.give(0);
            }
        };
        let resume = self.routine(Span::default(), "count the agents", for_each_class(Self::recount));
        let tidy = self.routine(Span::default(), "clear dead variables", for_each_class(Self::clear_dead_variables));
        let classes = self.layout.classes.iter().zip(settle_alone(self.network)).filter(|(_, is_alone)| *is_alone);
        let tasks = classes.filter_map(|(class, _)| Some(&self.layout.tasks[class.interaction?]));
        let solitary = tasks.map(|tasks| tasks.first..tasks.first + tasks.count).collect();
        Exhaustive { cells: self.state_cells(), resume, tidy, running: self.running(), solitary, observables }
    }

    fn routine(&mut self, span: Span, title: &str, write: impl FnOnce(&mut Self)) -> Label {
        let label = self.asm.label();
        self.begin(label, None, span, title.to_owned());
        write(self);
        label
    }

    fn recount(&mut self, automaton: &Automaton) {
        let (class, layout, one) = (automaton.class, self.class_layout(automaton.class), self.asm.constant(1));
        let places = self.world[class].space.map_or(0, |space| self.world[space].map.graph.places()) as u32;
        layout
            .occupancy
            .into_iter()
            .for_each(|base| self.asm.emit(Op::Fill { src: Reg::ZERO, base, index: Reg::ZERO, count: places }));
        layout.outcome_counts.iter().for_each(|count| self.asm.copy(*count, Reg::ZERO));
        self.frame.phase = super::frame::Phase::Deploying;
        self.repeat(0..self.world[class].size.into(), |this, agent, next| {
            layout.residents.into_iter().for_each(|(_, nodes)| this.asm.emit(Op::Leave { nodes, member: agent }));
            for (rule, count) in automaton.outcomes.iter().zip(&layout.outcome_counts) {
                this.skippable(|this, other| {
                    this.branch_on_location(class, agent, |location| location != rule.to, other);
                    this.asm.emit(Op::AddInt { dst: *count, a: *count, b: one });
                });
            }
            this.branch_on_location(class, agent, |location| !automaton.locations[location].is_active(), next);
            let place = this.place_of(class, agent);
            this.occupy(class, agent, place, true);
        });
    }

    /// Those of protocols and travel outside them, and the flags of `when` in a finished agent.
    fn clear_dead_variables(&mut self, automaton: &Automaton) {
        let class = automaton.class;
        let is_hidden =
            |var: &VarId| self.world[*var].owner == Owner::Agent(class) && self.world[*var].initial.is_none();
        let hidden: Vec<VarId> = (0..self.world.vars.len()).map(VarId::new).filter(is_hidden).collect();
        if hidden.is_empty() && automaton.entries.is_empty() {
            return;
        }
        self.repeat(0..self.world[class].size.into(), |this, agent, next| {
            let is_busy = |location: usize| {
                matches!(automaton.locations[location].kind, LocationKind::State { .. } | LocationKind::Travel)
            };
            this.branch_on_location(class, agent, is_busy, next);
            for var in &hidden {
                let (Slot::Heap(cell), ty) = (this.variable(*var, agent).slot, &this.world[*var].ty) else { continue };
                let ((base, index), src) = (this.flatten(&cell), this.asm.constant(ty.scalar().first_index()));
                this.asm.emit(Op::Fill { src, base, index, count: this.world.words(ty) as u32 });
            }
            this.branch_on_location(class, agent, |location| location == IN_PLACE, next);
            automaton.entries.iter().filter_map(|entry| entry.armed).for_each(|armed| this.arm(armed, agent));
        });
    }

    fn running(&self) -> Vec<Option<(u32, Vec<bool>)>> {
        let mut running = vec![None; self.layout.tasks.len()];
        for (automaton, layout) in self.network.automata.iter().zip(&self.layout.classes) {
            let only_in = |at: usize| {
                Some((layout.locations, (0..automaton.locations.len()).map(|location| location == at).collect()))
            };
            layout.stay.into_iter().for_each(|stay| running[stay] = only_in(IN_PLACE));
            layout
                .edges
                .iter()
                .enumerate()
                .for_each(|(at, timers)| timers.iter().for_each(|timer| running[*timer] = only_in(at)));
            let is_active = automaton.locations.iter().map(|location| location.is_active());
            layout
                .timers
                .iter()
                .for_each(|timer| running[*timer] = Some((layout.locations, is_active.clone().collect())));
        }
        running
    }

    /// In the order of a flat model's cells, so that both engines describe a state alike.
    fn state_cells(&self) -> Vec<StateCell> {
        let mut cells = Vec::new();
        let mut add = |home: Option<Home>, count: usize, ty: &Type| {
            // A cell that has no value yet holds zero.
            let bounds = self.ranges.of_type(ty);
            let (least, greatest) = (bounds.low.min(0.0) as Word, bounds.high.max(0.0) as Word);
            let (least, bits) =
                if home.is_some() { (least, Word::BITS - greatest.abs_diff(least).leading_zeros()) } else { (0, 0) };
            cells.extend((0..count as u32).map(|offset| {
                let address = match home.unwrap_or(Home::Register(Reg::ZERO)) {
                    Home::Register(register) => Address::Register(register),
                    Home::Heap(base) => Address::Heap(base + offset),
                };
                StateCell { address, least, bits }
            }));
        };
        add(None, 1, &Type::Bool);
        for ((class, automaton), layout) in
            self.world.classes.iter().zip(&self.network.automata).zip(&self.layout.classes)
        {
            add(Some(Home::Heap(layout.locations)), class.size as usize, &Type::Range(0, automaton.dormant() as i32));
            add(layout.places.map(Home::Heap), class.size as usize, &class.space.map_or(Type::Bool, Type::Place));
        }
        for (var, home) in self.world.vars.iter().zip(&self.layout.vars) {
            add(
                Some(*home).filter(|_| !var.is_clock),
                self.world.instances(var.owner) * self.world.words(&var.ty),
                &var.ty,
            );
        }
        for (index, group) in self.world.groups.iter().enumerate() {
            add(
                self.layout.spawned.get(&GroupId::new(index)).copied().map(Home::Register),
                1,
                &Type::Range(0, group.members.len() as i32),
            );
        }
        cells
    }
}
