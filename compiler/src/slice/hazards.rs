//! What may fault or tie. Each test errs towards yes.

use cpss_runtime::bytecode::Distribution;

use crate::analysis::Ranges;
use crate::model::*;

pub fn may_not_fit(ranges: &Ranges, value: &Expr, ty: &Type) -> bool {
    let (bounds, limits) = (ranges.of(value), ranges.of_type(ty));
    bounds.may_fault || !bounds.is_within(limits.low, limits.high)
}

/// Apart from its expressions and its blocks.
pub fn may_fault_itself(ranges: &Ranges, stmt: &Stmt) -> bool {
    match &stmt.kind {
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
    !ranges.of(weight).is_within(0.0, f64::MAX)
}

/// An exponential delay with a proper rate never faults, ties or stops time.
pub fn is_plain(ranges: &Ranges, delay: &Delay) -> bool {
    let least = match delay.distribution {
        Distribution::ExponentialRate => 0.0,
        Distribution::ExponentialMean => f64::MIN_POSITIVE,
        _ => return false,
    };
    ranges.of(&delay.parameters[0]).is_within(least, f64::MAX)
}
