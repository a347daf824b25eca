//! What may fault or tie. Each test errs towards yes.

use cpss_runtime::bytecode::Distribution;

use crate::analysis::Ranges;
use crate::model::*;

/// Rates and weights up to this are far from what a run takes for an overflow.
const SAFE_RATE: f64 = 1e200;

/// Which agents some code may meet while they are dormant.
#[derive(Clone, Copy, PartialEq)]
pub enum Dormancy {
    /// Those of a pool, other than the agent that runs the code.
    Pools,
    /// Any other than that agent, as the code gives something its first value.
    Others,
    /// Any, as a function may be called from anywhere and on anyone.
    All,
}

impl Dormancy {
    fn applies_to(self, world: &World, agent: &Expr) -> bool {
        let Type::Agent(class) = agent.ty else { return false };
        let is_other = !matches!(agent.kind, ExprKind::Me);
        self == Dormancy::All || is_other && (self == Dormancy::Others || world[class].has_dormant)
    }
}

/// The bounds of an expression do not show a loop with too many rounds, nor every use of a dormant agent.
pub fn may_fault(ranges: &Ranges, expr: &Expr, dormancy: Dormancy) -> bool {
    let world = ranges.world;
    let is_risky = |part: &Expr| match &part.kind {
        ExprKind::Var(var, _) if world[*var].initial.as_ref().is_some_and(Expr::is_literal) => false,
        ExprKind::Var(_, Some(agent)) | ExprKind::PlaceOf(agent) => dormancy.applies_to(world, agent),
        _ => part.binder().is_some_and(|binder| matches!(binder.domain, Domain::Range(..))),
    };
    ranges.of(expr).may_fault || expr.contains(&is_risky)
}

pub fn may_not_fit(ranges: &Ranges, value: &Expr, ty: &Type) -> bool {
    let (bounds, limits) = (ranges.of(value), ranges.of_type(ty));
    bounds.may_fault || !bounds.is_within(limits.low, limits.high)
}

/// Apart from its expressions and its blocks.
pub fn may_fault_itself(ranges: &Ranges, stmt: &Stmt, dormancy: Dormancy) -> bool {
    match &stmt.kind {
        StmtKind::Assign { target, .. }
            if let ExprKind::Var(_, Some(agent)) = &target.root().kind
                && dormancy.applies_to(ranges.world, agent) =>
        {
            true
        }
        StmtKind::Put { agent, .. } => dormancy.applies_to(ranges.world, agent),
        StmtKind::For { binder, .. } => matches!(binder.domain, Domain::Range(..)),
        StmtKind::Let { ty, value, .. } => may_not_fit(ranges, value, ty),
        StmtKind::Assign { target, operation: None, value } => may_not_fit(ranges, value, &target.ty),
        StmtKind::Assign { target, operation: Some(operation), value } => {
            let result = Expr::compute(*operation, vec![target.clone(), value.clone()], target.ty.widened(), stmt.span);
            may_not_fit(ranges, &result, &target.ty)
        }
        StmtKind::Spawn { .. } => true,
        _ => false,
    }
}

pub fn may_be_bad_weight(ranges: &Ranges, weight: &Expr) -> bool {
    !ranges.of(weight).is_within(0.0, SAFE_RATE)
}

/// An exponential delay with a proper rate never faults, ties or stops time.
pub fn is_plain(ranges: &Ranges, delay: &Delay) -> bool {
    let least = match delay.distribution {
        Distribution::ExponentialRate => 0.0,
        Distribution::ExponentialMean => 1.0 / SAFE_RATE,
        _ => return false,
    };
    ranges.of(&delay.parameters[0]).is_within(least, SAFE_RATE)
}
