//! Does at compile time what would otherwise be done at every step. Code that would fault is left to fault in a run.

use std::sync::Arc;

use cpss_runtime::bytecode::{Word, from_real};

use super::{Evaluator, Routers};
use crate::model::*;

/// Folding is optional, so it gives up on what would take long.
const FOLDING_FUEL: u64 = 50_000_000;
/// Larger bodies stay calls, so that nested calls do not multiply here.
const MAX_INLINED_NODES: usize = 64;

pub struct Simplifier<'a> {
    pub world: &'a World,
    pub routers: &'a mut Routers,
}

/// Whether the expression depends on nothing but constants and the given locals.
pub fn is_static(world: &World, expr: &Expr, locals: &mut Vec<LocalId>) -> bool {
    let depth = locals.len();
    let is_static_itself = match &expr.kind {
        ExprKind::Local(local) => locals.contains(local),
        ExprKind::Call(function, _) => world[*function].effects.dynamic().is_none(),
        ExprKind::Aggregate(_, binder, _) => {
            locals.push(binder.local);
            match &binder.domain {
                Domain::Range(..) | Domain::Neighbors(_) | Domain::Listed(_) | Domain::All(Type::Enum(_)) => true,
                Domain::All(Type::Place(space)) => *space != SpaceId::ANY,
                _ => false,
            }
        }
        ExprKind::Me
        | ExprKind::Now
        | ExprKind::Var(..)
        | ExprKind::PlaceOf(_)
        | ExprKind::At(_)
        | ExprKind::Is(..) => false,
        ExprKind::Pick(..) | ExprKind::Flip(_) | ExprKind::Draw(_) | ExprKind::Invalid => false,
        _ => true,
    };
    let result = is_static_itself && expr.children().into_iter().all(|child| is_static(world, child, locals));
    locals.truncate(depth);
    result
}

impl Rewrite for Simplifier<'_> {
    fn after_expr(&mut self, expr: &mut Expr) {
        if let Some(simpler) = self.folded(expr).or_else(|| self.nearest(expr)).or_else(|| self.inlined(expr)) {
            *expr = simpler;
            return;
        }
        let simpler = match &mut expr.kind {
            ExprKind::And(pair) => pair[0].take().and(pair[1].take()),
            ExprKind::Or(pair) => pair[0].take().or(pair[1].take()),
            ExprKind::Conditional(parts) => match parts[0].as_const() {
                Some(guard) => parts[if guard != 0 { 1 } else { 2 }].take(),
                None => return,
            },
            _ => return,
        };
        *expr = Expr { span: expr.span, ..simpler };
    }

    /// Applies a filter on places once and for all, as far as it opens with constant tests.
    fn after_binder(&mut self, binder: &mut Binder) {
        let (Domain::All(space @ Type::Place(_)), Some(filter)) = (&binder.domain, &binder.filter) else { return };
        let Some((filter, rest)) = self.split_constant_start(filter, binder.local) else { return };
        let mut evaluator = Evaluator::new(self.world, self.routers, FOLDING_FUEL);
        let passed = (0..self.world.count(space) as u32).filter_map(|place| {
            evaluator
                .with_local(binder.local, place.into(), &filter)
                .map(|holds| (holds != 0).then_some(place))
                .transpose()
        });
        if let Ok(places) = passed.collect() {
            (binder.domain, binder.filter) = (Domain::Listed(places), rest);
        }
    }
}

impl Simplifier<'_> {
    fn split_constant_start(&self, filter: &Expr, place: LocalId) -> Option<(Expr, Option<Expr>)> {
        if is_static(self.world, filter, &mut vec![place]) {
            return Some((filter.clone(), None));
        }
        let ExprKind::And(pair) = &filter.kind else { return None };
        let (start, rest) = self.split_constant_start(&pair[0], place)?;
        Some((start, rest.into_iter().chain([pair[1].clone()]).reduce(Expr::and)))
    }

    fn folded(&mut self, expr: &Expr) -> Option<Expr> {
        if expr.is_literal() || expr.ty == Type::Nothing || !is_static(self.world, expr, &mut Vec::new()) {
            return None;
        }
        let value = Evaluator::new(self.world, self.routers, FOLDING_FUEL).stored(expr, &expr.ty).ok()?;
        Some(value.into_expr(expr.ty.clone(), expr.span))
    }

    /// The way to the nearest of some fixed places is one search from all of them, and then a table.
    fn nearest(&self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Aggregate(Fold::Min, binder, body) = &expr.kind else { return None };
        let (Domain::Listed(targets), None) = (&binder.domain, &binder.filter) else { return None };
        let (ExprKind::Hops(ends) | ExprKind::Distance(ends)) = &body.kind else { return None };
        let Type::Place(space) = ends[0].ty else { return None };
        let graph = &self.world[space].map.graph;
        let origin = match &**ends {
            [origin, target] if target.is_local(binder.local) => origin,
            [target, origin] if target.is_local(binder.local) && graph.is_two_way() => origin,
            _ => return None,
        };
        let varies = origin.contains(&|part| part.is_local(binder.local));
        if targets.is_empty() || varies || !super::Effects::of(self.world, origin).is_pure() {
            return None;
        }
        let words: Arc<[Word]> = if body.ty == Type::Real {
            graph.distance_to_nearest(targets).into_iter().map(from_real).collect()
        } else {
            graph.hops_to_nearest(targets).into_iter().map(Word::from).collect()
        };
        let ty = Type::Array { index: Box::new(origin.ty.clone()), element: Box::new(expr.ty.clone()) };
        let table = Expr::new(ExprKind::Table(words), ty, expr.span);
        Some(Expr::new(ExprKind::Index(Box::new([table, origin.clone()])), expr.ty.clone(), expr.span))
    }

    /// Replaces a call of a small function that only returns an expression, so that other analyses see through it.
    fn inlined(&mut self, expr: &Expr) -> Option<Expr> {
        let ExprKind::Call(id, args) = &expr.kind else { return None };
        let function = &self.world[*id];
        let [Stmt { kind: StmtKind::Return(Some(body)), .. }] = &function.body[..] else { return None };
        let is_checked = |ty: &Type| matches!(ty, Type::Range(..) | Type::Array { .. });
        let is_plain = |arg: &Expr| match &arg.kind {
            ExprKind::PlaceOf(agent) => matches!(agent.kind, ExprKind::Me),
            kind => matches!(kind, ExprKind::Const(_) | ExprKind::Local(_) | ExprKind::Me),
        };
        if !function.effects.is_pure()
            || !args.iter().all(is_plain)
            || is_checked(&function.returns)
            || function.params.iter().any(|(_, ty)| is_checked(ty))
            || size(body) > MAX_INLINED_NODES
            // Trying the inner calls again at each use would take exponential time.
            || body.contains(&|part| matches!(part.kind, ExprKind::Call(..)))
        {
            return None;
        }
        let mut body = body.clone();
        Arguments { function, args }.expr(&mut body);
        crate::with_stack(|| self.expr(&mut body));
        (size(&body) <= MAX_INLINED_NODES).then_some(body)
    }
}

fn size(expr: &Expr) -> usize {
    1 + expr.children().into_iter().map(size).sum::<usize>()
}

struct Arguments<'a> {
    function: &'a Function,
    args: &'a [Expr],
}

impl Rewrite for Arguments<'_> {
    fn after_expr(&mut self, expr: &mut Expr) {
        let receivers = usize::from(self.function.class.is_some());
        let position = match expr.kind {
            ExprKind::Me => Some(0),
            ExprKind::Local(local) => {
                self.function.params.iter().position(|(id, _)| *id == local).map(|at| at + receivers)
            }
            _ => None,
        };
        if let Some(position) = position {
            *expr = Expr { span: expr.span, ..self.args[position].clone() };
        }
    }
}
