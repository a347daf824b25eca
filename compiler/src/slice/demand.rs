//! What a query can tell of steps that change nothing it reads.

use cpss_runtime::bytecode::Path;

use crate::analysis::Timing;
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Demand {
    Asserts,
    /// All that might fault, since `verify` promises to find any fault.
    Faults,
    /// Every step that can fall on a given instant. If it comes first there, the state before the instant is seen at it.
    Ties,
    /// Every timed step, since the query counts transitions or asks whether they go on for ever.
    Transitions,
}

pub fn demands(world: &World, query: &Query) -> Vec<Demand> {
    let further = match &query.kind {
        QueryKind::Probability { path, .. } if has_next(path) => vec![Demand::Transitions],
        QueryKind::Probability { path, .. }
            if has_inner_edge(path, false) || Timing::clock_in(world, query).is_some() =>
        {
            vec![Demand::Ties]
        }
        QueryKind::Probability { .. } | QueryKind::Expectation { .. } => Vec::new(),
        QueryKind::Verify(formula) if is_about_reach(formula) => vec![Demand::Faults],
        QueryKind::Verify(_) => vec![Demand::Faults, Demand::Transitions],
    };
    [vec![Demand::Asserts], further].concat()
}

fn operands(path: &Path<Expr>) -> Vec<&Path<Expr>> {
    match path {
        Path::Atom(_) => Vec::new(),
        Path::Not(inner) | Path::Next(inner) => vec![inner],
        Path::And(pair) | Path::Or(pair) => pair.iter().collect(),
        Path::Until { hold, reach, .. } => hold.iter().chain([reach]).map(Box::as_ref).collect(),
    }
}

fn has_next(path: &Path<Expr>) -> bool {
    matches!(path, Path::Next(_)) || operands(path).into_iter().any(has_next)
}

/// Whether something in the formula can start to count at an instant after 0. The end of an outermost window does no
/// harm: all states of its last instant are inside, and so is the one before them.
fn has_inner_edge(path: &Path<Expr>, is_nested: bool) -> bool {
    let window = if let Path::Until { window, .. } = path { Some(window) } else { None };
    window.is_some_and(|window| window.from > 0.0 || is_nested && window.to.is_finite())
        || operands(path).into_iter().any(|operand| has_inner_edge(operand, is_nested || window.is_some()))
}

/// Whether it only asks which states can be reached from which, where steps that change nothing do not count.
fn is_about_reach(formula: &Ctl) -> bool {
    match formula {
        Ctl::Atom(_) => true,
        Ctl::Not(inner) | Ctl::Finally(Quantifier::Exists, inner) | Ctl::Globally(Quantifier::All, inner) => {
            is_about_reach(inner)
        }
        Ctl::And(pair) | Ctl::Or(pair) | Ctl::Until(Quantifier::Exists, pair) => pair.iter().all(is_about_reach),
        Ctl::Deadlock | Ctl::Next(..) | Ctl::Finally(..) | Ctl::Globally(..) | Ctl::Until(..) => false,
    }
}
