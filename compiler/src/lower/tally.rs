//! Counts and sums over all agents or places, kept up to date at each write so that reading one costs nothing.
//!
//! That is possible if each element's share depends on that element alone, and cannot fault.

use std::collections::HashMap;

use cpss_runtime::FaultKind;
use cpss_runtime::bytecode::{Op, Operation, Reg, Word};

use super::Lowerer;
use super::frame::{Phase, Watcher};
use super::needs::{Field, Tally};
use crate::analysis::is_static;
use crate::explain::Problem;
use crate::model::*;

/// A loop over no more elements than this is as quick.
const SHORT_LOOP: f64 = 2.0;

impl Lowerer<'_> {
    /// The register with the total. For `any` it counts the witnesses, and for `all` the exceptions.
    pub(super) fn tally(&mut self, fold: Fold, binder: &Binder, body: &Expr) -> Option<Reg> {
        let capacity = self.ranges.capacity(&binder.domain);
        let is_worthwhile = capacity > SHORT_LOOP && !self.frame.is_run_once;
        if self.is_exhaustive || self.frame.phase < Phase::Running || !is_worthwhile || body.ty == Type::Real {
            return None;
        }
        let tally = self.as_tally(fold, binder, body)?;
        let bounds = self.ranges.of(&tally.share);
        let limit = f64::from(i32::MAX / 2) / capacity;
        // Without negative terms, a sum overflows on its way just if it does at its end.
        let may_overflow = !bounds.is_within(-limit, limit);
        if bounds.may_fault || may_overflow && bounds.low < 0.0 || !self.is_self_contained(&tally.share) {
            return None;
        }
        let index = self.found.tallies.insert_full(format!("{tally:?}"), tally).0;
        self.observe(Field::Tally(index), Some(Reg::ZERO));
        let total = self.layout.tallies.get(index).map_or(Reg::FIRST_FREE, |(total, _)| *total);
        if may_overflow {
            let check = Op::CheckRange { value: total, low: 0, high: i32::MAX };
            self.emit_check(body.span, Problem::Arithmetic(FaultKind::Overflow), total, check);
        }
        Some(total)
    }

    fn as_tally(&self, fold: Fold, binder: &Binder, body: &Expr) -> Option<Tally> {
        let span = body.span;
        let mentions_me = |expr: &Expr| expr.contains(&|part| matches!(part.kind, ExprKind::Me));
        if mentions_me(body) || binder.filter.iter().any(mentions_me) {
            return None;
        }
        let owner = match (&binder.domain, self.class_in(&binder.domain)) {
            (Domain::All(ty @ Type::Place(_)), _) => ty.clone(),
            (Domain::Listed(_), _) => find_local(body, binder.local)?.ty.clone(),
            (Domain::All(_) | Domain::Group(_) | Domain::Outcome(..), Some(class)) => Type::Agent(class),
            _ => return None,
        };
        let me = Expr::new(ExprKind::Me, owner.clone(), span);
        let int = |value: u32| Expr::constant(value.into(), Type::Int, span);
        let belongs = match &binder.domain {
            Domain::Outcome(_, outcome) => {
                Expr::new(ExprKind::Is(Box::new(me.clone()), Status::Outcome(*outcome)), Type::Bool, span)
            }
            Domain::Group(group) => {
                let (members, index) =
                    (&self.world[*group].members, Expr::new(ExprKind::Retype(Box::new(me.clone())), Type::Int, span));
                Expr::compare(Comparison::Ge, index.clone(), int(members.start)).and(Expr::compare(
                    Comparison::Lt,
                    index,
                    int(members.end),
                ))
            }
            Domain::Listed(places) => {
                let mut listed = vec![0; self.world.count(&owner)];
                places.iter().for_each(|place| listed[*place as usize] = 1);
                let ty = Type::Array { index: Box::new(owner.clone()), element: Box::new(Type::Bool) };
                Expr::new(
                    ExprKind::Index(Box::new([Expr::new(ExprKind::Table(listed.into()), ty, span), me.clone()])),
                    Type::Bool,
                    span,
                )
            }
            _ => Expr::bool(true, span),
        };
        let counts = binder.filter.iter().cloned().fold(belongs, Expr::and);
        let mut share = match fold {
            Fold::Sum => Expr::new(ExprKind::Conditional(Box::new([counts, body.clone(), int(0)])), Type::Int, span),
            Fold::All => counts.and(body.clone().negated()),
            _ => counts.and(body.clone()),
        };
        Locals(HashMap::from([(binder.local, me)])).expr(&mut share);
        Some(Tally { owner, share })
    }

    /// Whether the expression reads no state but that of `Me`.
    fn is_self_contained(&self, expr: &Expr) -> bool {
        let is_me = |owner: &Expr| matches!(owner.kind, ExprKind::Me);
        match &expr.kind {
            ExprKind::Var(var, owner) => !self.world[*var].is_clock && owner.as_deref().is_some_and(is_me),
            ExprKind::PlaceOf(agent) | ExprKind::Is(agent, _) => is_me(agent),
            ExprKind::At(pair) => is_me(&pair[0]) && self.is_self_contained(&pair[1]),
            ExprKind::Local(_) | ExprKind::Now | ExprKind::Call(..) | ExprKind::Aggregate(..) => {
                is_static(self.world, expr, &mut Vec::new())
            }
            ExprKind::Pick(..) | ExprKind::Flip(_) | ExprKind::Draw(_) => false,
            _ => expr.children().into_iter().all(|child| self.is_self_contained(child)),
        }
    }

    /// Works out the share of one element again.
    pub(super) fn update_tally(&mut self, index: usize, element: Reg) {
        let (Tally { owner, share }, (total, base)) = (&self.needs.tallies[index], self.layout.tallies[index]);
        self.skippable(|this, unchanged| {
            this.watched_by(Watcher::Tally(index), |this| {
                if let Type::Agent(class) = *owner {
                    let dormant = this.network[class].dormant();
                    this.observe(Field::Life(class), Some(element));
                    this.branch_on_location(class, element, |location| location == dormant, unchanged);
                }
                this.frame.me = element;
                this.frame.alive.push(element);
                let (new, old) = (this.value(share), this.asm.temporary());
                this.asm.emit(Op::Load { dst: old, base, index: element });
                this.asm.emit(Op::StoreChanged { src: new, base, index: element, to: unchanged });
                this.operate(Operation::SubInt, old, new, old, share.span);
                this.asm.emit(Op::Offset { dst: total, row: old, stride: 1, index: total, base: 0 });
            });
            this.changed(Field::Tally(index), Some(Reg::ZERO));
        });
    }

    /// Counts everything once. Dormant agents are passed over, and are counted when they are deployed.
    pub(super) fn start_tallies(&mut self) {
        for (index, tally) in self.needs.tallies.values().enumerate() {
            self.repeat(0..self.world.count(&tally.owner) as Word, |this, element, _| {
                this.update_tally(index, element)
            });
        }
    }
}

fn find_local(expr: &Expr, local: LocalId) -> Option<&Expr> {
    if expr.is_local(local) {
        Some(expr)
    } else {
        expr.children().into_iter().find_map(|child| find_local(child, local))
    }
}
