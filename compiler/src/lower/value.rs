//! Expressions, for their value.

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Op, Operation, Reg, Word};

use super::Lowerer;
use super::frame::Exit;
use super::layout::Home;
use super::needs::Field;
use super::storage::{Cell, Slot};
use crate::explain::Problem;
use crate::model::*;

impl Lowerer<'_> {
    /// A register with the value. It may be a variable's own, and then changes with it.
    pub(super) fn value(&mut self, expr: &Expr) -> Reg {
        self.existing(expr).unwrap_or_else(|| {
            let dst = self.asm.temporary();
            self.scoped(|this| this.compute(expr, dst));
            dst
        })
    }

    /// `dst` must be a register that the expression does not read.
    pub(super) fn value_into(&mut self, expr: &Expr, dst: Reg) {
        self.scoped(|this| match this.existing(expr) {
            Some(src) => this.asm.copy(dst, src),
            None => this.compute(expr, dst),
        });
    }

    /// Like `value`. If `pin` is set, no later assignment to the state changes the register.
    pub(super) fn operand(&mut self, expr: &Expr, pin: bool) -> Reg {
        let src = self.value(expr);
        if !pin
            || !(src == Reg::HERE
                || (usize::from(Reg::FIRST_FREE.0)..self.layout.registers).contains(&usize::from(src.0)))
        {
            return src;
        }
        let dst = self.asm.temporary();
        self.asm.copy(dst, src);
        dst
    }

    /// The values of the operands as they were when each was evaluated, from left to right.
    pub(super) fn operands(&mut self, exprs: &[Expr]) -> [Reg; 3] {
        let mut registers = [Reg::ZERO; 3];
        for (index, expr) in exprs.iter().enumerate() {
            registers[index] = self.operand(expr, exprs[index + 1..].iter().any(|later| self.writes(later)));
        }
        registers
    }

    pub(super) fn writes(&self, expr: &Expr) -> bool {
        expr.contains(
            &|part| matches!(part.kind, ExprKind::Call(function, _) if self.world[function].effects.write.is_some()),
        )
    }

    /// The register that holds the value already, if there is one.
    fn existing(&mut self, expr: &Expr) -> Option<Reg> {
        Some(match &expr.kind {
            ExprKind::Const(word) => self.asm.constant(*word),
            ExprKind::Me => self.frame.me,
            ExprKind::Now => Reg::NOW,
            ExprKind::Retype(inner) => self.value(inner),
            ExprKind::Unwrap(inner) => {
                let value = self.value(inner);
                self.emit_check(expr.span, Problem::NoneUsed, value, Op::CheckRange { value, low: 0, high: i32::MAX });
                value
            }
            ExprKind::Local(_) => {
                let slot = self.source(expr);
                self.loaded(&slot)
            }
            ExprKind::Var(var, _)
                if !self.world[*var].is_clock && matches!(self.layout.vars[var.index()], Home::Register(_)) =>
            {
                let slot = self.source(expr);
                self.loaded(&slot)
            }
            ExprKind::PlaceOf(agent) => {
                let register = self.value(agent);
                self.require_alive(register, &agent.ty, expr.span);
                self.observe(Field::Place(agent.class()), Some(register));
                self.place_of(agent.class(), register)
            }
            ExprKind::Aggregate(fold @ (Fold::Count | Fold::Sum), binder, body) => {
                let slot = self.kept_total(*fold, binder, body)?;
                self.loaded(&slot)
            }
            _ => return None,
        })
    }

    pub(super) fn place_of(&mut self, class: ClassId, agent: Reg) -> Reg {
        match self.layout.classes[class.index()].places {
            _ if self.frame.is_own(agent, class) => Reg::HERE,
            Some(places) => self.loaded(&Slot::Heap(self.offset(Cell::at(places), agent, 1))),
            None => Reg::ZERO,
        }
    }

    fn compute(&mut self, expr: &Expr, dst: Reg) {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Var(..) | ExprKind::Attr(..) | ExprKind::Index(_) => {
                let slot = self.source(expr);
                self.load(&slot, dst);
                if self.world.is_clock(expr) {
                    // A clock holds the time at which it was zero.
                    self.operate(Operation::SubReal, dst, Reg::NOW, dst, span);
                }
            }
            ExprKind::Compute(operation, operands) => {
                let [a, b, _] = self.operands(operands);
                self.operate(*operation, dst, a, b, span);
            }
            ExprKind::Conditional(parts) => self.either(&parts[0], |this, branch| this.value_into(&parts[branch], dst)),
            ExprKind::GridPlace(cell) => self.grid_place(expr, cell, dst),
            ExprKind::Member(group, index) => {
                let (members, position) = (&self.world[*group].members, self.value(index));
                let last = members.len() as i32 - 1;
                self.check_range(index, position, 0, last, Problem::OutOfBounds(0, last));
                self.asm.emit(Op::Offset {
                    dst,
                    row: Reg::ZERO,
                    stride: 0,
                    index: position,
                    base: members.start as i32,
                });
            }
            ExprKind::Hops(ends) | ExprKind::Distance(ends) => {
                let ([a, b, _], space) = (self.operands(&**ends), ends[0].space());
                self.asm.emit(match self.world[space].open_grid_width() {
                    _ if expr.ty == Type::Real => Op::Distance { dst, space: space.0, a, b },
                    Some(width) => Op::GridHops { dst, width, a, b },
                    None => Op::Hops { dst, space: space.0, a, b },
                });
            }
            ExprKind::Draw(delay) => self.draw(delay, false, dst),
            ExprKind::Pick(binder, weight) => self.pick(binder, weight.as_deref(), dst, span),
            ExprKind::Call(function, args) => self.call(*function, args, Some(Slot::Register(dst)), span),
            ExprKind::Aggregate(fold, binder, body) if !matches!(fold, Fold::Any | Fold::All) => {
                self.fold(*fold, binder, body, dst, span)
            }
            _ => {
                assert!(expr.ty == Type::Bool, "only conditions are left, but found {:?}", expr.kind);
                self.either(expr, |this, branch| {
                    let truth = this.asm.constant(Word::from(branch == 1));
                    this.asm.copy(dst, truth);
                });
            }
        }
    }

    pub(super) fn operate(&mut self, operation: Operation, dst: Reg, a: Reg, b: Reg, span: Span) {
        let op = match operation {
            Operation::AddInt => Op::AddInt { dst, a, b },
            Operation::SubInt => Op::SubInt { dst, a, b },
            _ => Op::Compute { operation, dst, a, b },
        };
        self.asm.emit_at(span, op);
    }

    pub(super) fn draw(&mut self, delay: &Delay, timer: bool, dst: Reg) {
        let [a, b, c] = self.operands(&delay.parameters);
        self.asm.emit_at(delay.span, Op::Draw { distribution: delay.distribution, timer, dst, a, b, c });
    }

    fn grid_place(&mut self, expr: &Expr, cell: &[Expr; 2], dst: Reg) {
        let (space, [x, y, _]) = (expr.space(), self.operands(cell));
        let (grid, problem) =
            (self.world[space].map.grid.as_ref().expect("the checker has seen a grid"), Problem::NoSuchCell(space));
        self.check_range(&cell[0], x, 0, grid.width as i32 - 1, problem);
        self.check_range(&cell[1], y, 0, grid.height as i32 - 1, problem);
        self.asm.emit(Op::Offset { dst, row: y, stride: grid.width, index: x, base: 0 });
        if self.world[space].open_grid_width().is_none() {
            let base = self.memory.grid_table(space, grid);
            self.asm.emit(Op::Load { dst, base, index: dst });
            self.emit_check(expr.span, problem, dst, Op::CheckRange { value: dst, low: 0, high: i32::MAX });
        }
    }

    /// Writes the function out in place.
    pub(super) fn call(&mut self, id: FunctionId, args: &[Expr], result: Option<Slot>, span: Span) {
        if self.asm.is_too_long() {
            return;
        }
        let function = &self.world[id];
        // Besides its body, this counts towards the limit, so that calls of empty functions cannot multiply for ever.
        let start = self.asm.label();
        self.asm.jump(start);
        self.asm.bind(start);
        self.skippable(|this, label| {
            let pin = function.effects.write.is_some() || args.iter().any(|arg| this.writes(arg));
            let (receiver, args) = args.split_at(usize::from(function.class.is_some()));
            let me = receiver.first().map(|agent| this.operand(agent, pin));
            let bound: Vec<_> = function
                .params
                .iter()
                .zip(args)
                .map(|((local, ty), arg)| (*local, this.argument(arg, ty, pin)))
                .collect();
            this.frame.locals.extend(bound);
            this.frame.me = me.unwrap_or(this.frame.me);
            let result = result.map(|slot| (slot, function.returns.clone()));
            let outer = this.frame.exit.replace(Exit { label, result, loops: this.frame.loops.len() });
            let caller = this.asm.site.caller;
            this.asm.site.caller = caller.or(Some(span));
            this.block(&function.body);
            (this.frame.exit, this.asm.site.caller) = (outer, caller);
        });
    }

    fn argument(&mut self, arg: &Expr, ty: &Type, pin: bool) -> Slot {
        if !ty.is_array() {
            let value = self.operand(arg, pin);
            self.check_fits(arg, value, ty);
            return Slot::Register(value);
        }
        if !pin || arg.is_literal() {
            return self.source(arg);
        }
        let copy = self.scratch(ty);
        self.initialise(&copy, ty, arg);
        copy
    }
}
