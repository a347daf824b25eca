//! Conditions, as jumps.

use std::ops::RangeInclusive;

use cpss_runtime::bytecode::{Op, Operation, Reg, Word};

use super::Lowerer;
use super::assembler::Label;
use super::frame::Watcher;
use super::needs::Field;
use super::storage::{Cell, Slot};
use crate::integrate::LocationId;
use crate::model::*;

impl Lowerer<'_> {
    /// Jumps if the condition equals `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, to: Label) {
        self.skippable(|this, next| match &condition.kind {
            ExprKind::Const(word) if (*word != 0) == when => this.asm.jump(to),
            ExprKind::Const(_) => {}
            ExprKind::Not(inner) => this.branch(inner, !when, to),
            ExprKind::And(pair) | ExprKind::Or(pair) => {
                let deciding = matches!(condition.kind, ExprKind::Or(_));
                this.branch(&pair[0], deciding, if deciding == when { to } else { next });
                this.branch(&pair[1], when, to);
            }
            ExprKind::Compare(comparison, pair) => {
                this.compare(if when { *comparison } else { comparison.negated() }, pair, to)
            }
            ExprKind::CompareTime(comparison, pair) => {
                this.compare_time(if when { *comparison } else { comparison.negated() }, pair, to)
            }
            ExprKind::Flip(probability) => {
                let probability_register = this.value(probability);
                this.asm.emit_at(probability.span, Op::Flip { probability: probability_register, heads: when, to });
            }
            ExprKind::Is(agent, status) => {
                let (class, agent) = (agent.class(), this.value(agent));
                this.observe(
                    if let Status::Protocol(..) = status { Field::Location(class) } else { Field::Life(class) },
                    Some(agent),
                );
                let locations = &this.network[class].locations;
                this.branch_on_location(class, agent, |location| locations[location].has_status(*status) == when, to);
            }
            ExprKind::At(pair) => {
                let (class, [agent, place, _]) = (pair[0].class(), this.operands(&**pair));
                let locations = &this.network[class].locations;
                this.observe(Field::Life(class), Some(agent));
                this.branch_on_location(
                    class,
                    agent,
                    |location| !locations[location].is_active(),
                    if when { next } else { to },
                );
                this.observe(Field::Place(class), Some(agent));
                let actual = this.place_of(class, agent);
                this.jump_if(if when { Comparison::Eq } else { Comparison::Ne }, actual, place, false, to);
            }
            ExprKind::Aggregate(fold @ (Fold::Any | Fold::All), binder, body) => {
                this.quantify(*fold, binder, body, when, to)
            }
            _ => {
                let slot = this.slot_of(condition);
                this.branch_on_slot(&slot, if when { Comparison::Ne } else { Comparison::Eq }, 0, to);
            }
        });
    }

    /// Writes `arm(1)` for when the guard holds and `arm(2)` for when it does not, as the parts of `?:` are numbered.
    pub(super) fn either(&mut self, guard: &Expr, mut arm: impl FnMut(&mut Self, usize)) {
        self.skippable(|this, end| {
            this.skippable(|this, otherwise| {
                this.branch(guard, false, otherwise);
                arm(this, 1);
                this.asm.jump(end);
            });
            arm(this, 2);
        });
    }

    /// Leaves a value in the heap if it is there, since one instruction can test it in place.
    fn slot_of(&mut self, expr: &Expr) -> Slot {
        match &expr.kind {
            ExprKind::Var(..) | ExprKind::Attr(..) | ExprKind::Index(_) => self.source(expr),
            ExprKind::Aggregate(Fold::Count, binder, body)
                if let Some(slot) = self.kept_total(Fold::Count, binder, body) =>
            {
                slot
            }
            _ => Slot::Register(self.value(expr)),
        }
    }

    fn compare(&mut self, comparison: Comparison, pair: &[Expr; 2], to: Label) {
        let is_real = pair[0].ty == Type::Real;
        if let ExprKind::Hops(ends) = &pair[0].kind
            && matches!(comparison, Comparison::Le | Comparison::Gt)
            && self.world[ends[0].space()].open_grid_width().is_none()
        {
            // A search that may stop at the limit is far shorter on a large map.
            let [a, b, limit] = self.operands(&[ends[0].clone(), ends[1].clone(), pair[1].clone()]);
            let dst = self.asm.temporary();
            self.asm.emit(Op::WithinHops { dst, space: ends[0].space().0, a, b, limit });
            return self.branch_on_slot(
                &Slot::Register(dst),
                if comparison == Comparison::Le { Comparison::Ne } else { Comparison::Eq },
                0,
                to,
            );
        }
        if let Some(constant) = pair[1].as_const().filter(|_| !is_real) {
            let slot = self.slot_of(&pair[0]);
            return self.branch_on_slot(&slot, comparison, constant, to);
        }
        let [a, b, _] = self.operands(pair);
        self.jump_if(comparison, a, b, is_real, to);
    }

    pub(super) fn branch_on_slot(&mut self, slot: &Slot, comparison: Comparison, constant: Word, to: Label) {
        let least = Word::from(i32::MIN) - 1;
        match (slot, comparison) {
            (Slot::Heap(cell), _) if cell.terms.len() <= 1 => {
                let (range, inside) = match comparison {
                    Comparison::Eq | Comparison::Ne => (constant..=constant, comparison == Comparison::Eq),
                    Comparison::Le | Comparison::Gt => (least..=constant, comparison == Comparison::Le),
                    Comparison::Lt | Comparison::Ge => (least..=constant - 1, comparison == Comparison::Lt),
                };
                self.jump_if_cell(cell, range, inside, to);
            }
            _ => {
                let (a, b) = (self.loaded(slot), self.asm.constant(constant));
                self.jump_if(comparison, a, b, false, to);
            }
        }
    }

    fn jump_if_cell(&mut self, cell: &Cell, range: RangeInclusive<Word>, inside: bool, to: Label) {
        let (base, index) = self.flatten(cell);
        let (low, span) = (self.asm.constant(*range.start()), self.asm.constant(range.end() - range.start()));
        self.asm.emit(Op::JumpIfCell { base, index, low, span, inside, to });
    }

    pub(super) fn jump_if(&mut self, comparison: Comparison, a: Reg, b: Reg, is_real: bool, to: Label) {
        self.asm.emit(match (comparison, is_real) {
            (Comparison::Gt | Comparison::Ge, _) => return self.jump_if(comparison.mirrored(), b, a, is_real, to),
            (Comparison::Eq, false) => Op::JumpIfEq { a, b, to },
            (Comparison::Ne, false) => Op::JumpIfNe { a, b, to },
            (Comparison::Lt, false) => Op::JumpIfLt { a, b, to },
            (Comparison::Le, false) => Op::JumpIfLe { a, b, to },
            (Comparison::Eq, true) => Op::JumpIfEqReal { a, b, to },
            (Comparison::Ne, true) => Op::JumpIfNeReal { a, b, to },
            (Comparison::Lt, true) => Op::JumpIfLtReal { a, b, to },
            (Comparison::Le, true) => Op::JumpIfLeReal { a, b, to },
        });
    }

    /// Compares the present instant with the time at which the clock reaches the bound.
    fn compare_time(&mut self, comparison: Comparison, [clock, bound]: &[Expr; 2], to: Label) {
        let time = if matches!(clock.kind, ExprKind::Now) {
            self.value(bound)
        } else {
            let slot = self.source(clock);
            let (origin, bound_register, sum) = (self.loaded(&slot), self.value(bound), self.asm.temporary());
            self.operate(Operation::AddReal, sum, origin, bound_register, bound.span);
            sum
        };
        self.compares_clocks = true;
        // A task wants to know what holds from now until it is woken, so it looks just after the instant.
        let looks_ahead = matches!(self.frame.watcher, Watcher::Task(_));
        match self.frame.watcher {
            Watcher::Task(tasks) => self.asm.emit(Op::Alarm { group: tasks as u32, time }),
            Watcher::Query(_) => self.asm.emit(Op::QueryAlarm { time }),
            Watcher::Nobody | Watcher::Tally(_) => {}
        }
        match (comparison, looks_ahead) {
            (Comparison::Ge, _) | (Comparison::Gt, true) => self.jump_if(Comparison::Ge, Reg::NOW_END, time, true, to),
            (Comparison::Lt, _) | (Comparison::Le, true) => self.jump_if(Comparison::Lt, Reg::NOW_END, time, true, to),
            (Comparison::Gt | Comparison::Le, false) => self.jump_if(comparison, Reg::NOW_START, time, true, to),
            (Comparison::Eq, true) => {}
            (Comparison::Ne, true) => self.asm.jump(to),
            (Comparison::Eq, false) => self.skippable(|this, differs| {
                this.jump_if(Comparison::Lt, Reg::NOW_END, time, true, differs);
                this.jump_if(Comparison::Le, Reg::NOW_START, time, true, to);
            }),
            (Comparison::Ne, false) => {
                self.jump_if(Comparison::Lt, Reg::NOW_END, time, true, to);
                self.jump_if(Comparison::Gt, Reg::NOW_START, time, true, to);
            }
        }
    }

    /// Jumps if the agent's location passes the test.
    pub(super) fn branch_on_location(
        &mut self,
        class: ClassId,
        agent: Reg,
        test: impl Fn(LocationId) -> bool,
        to: Label,
    ) {
        self.dispatch(class, agent, |location| test(location).then_some(to));
    }

    /// Jumps to the label for the agent's location, and goes on if it has none.
    pub(super) fn dispatch(&mut self, class: ClassId, agent: Reg, target: impl Fn(LocationId) -> Option<Label>) {
        if let Some(known) = self.frame.location.filter(|_| self.frame.is_own(agent, class)) {
            return target(known).into_iter().for_each(|to| self.asm.jump(to));
        }
        let possible = self.network[class].dormant() + usize::from(self.may_be_dormant(class));
        let targets: Vec<Option<Label>> = (0..possible).map(target).collect();
        let cell = self.offset(Cell::at(self.layout.classes[class.index()].locations), agent, 1);
        let stretches: Vec<&[Option<Label>]> = targets.chunk_by(|a, b| a == b).collect();
        let (start, length) = (stretches[0].len() as Word, stretches.get(1).map_or(0, |second| second.len()) as Word);
        match stretches.iter().map(|stretch| stretch[0]).collect::<Vec<_>>()[..] {
            [only] => only.into_iter().for_each(|to| self.asm.jump(to)),
            [None, Some(to)] | [None, Some(to), None] => self.jump_if_cell(&cell, start..=start + length - 1, true, to),
            [Some(to), None, ref rest @ ..] if rest.is_empty() || rest == [Some(to)] => {
                self.jump_if_cell(&cell, start..=start + length - 1, false, to)
            }
            _ => self.skippable(|this, next| {
                let labels: Vec<Label> = targets.iter().map(|target| target.unwrap_or(next)).collect();
                let ((base, index), table) = (this.flatten(&cell), this.asm.switch_table(&labels));
                this.asm.emit(Op::Switch { base, index, table, count: targets.len() as u32 });
            }),
        }
    }
}
