//! The parts of a path formula that can be to blame for its being false, each with a query that tells whether it is.

use cpss_compiler::Network;
use cpss_compiler::analysis::{Ranges, stays};
use cpss_compiler::model::{Expr, ExprKind, Printer};
use cpss_runtime::bytecode::{Path, Window};

use crate::formula;

pub struct Suspect {
    /// The part, as the source would spell it.
    pub text: String,
    pub charge: Charge,
    /// True of a run in which the charge is.
    pub probe: Path<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Charge {
    /// It had to hold all along. The probe tells when it did not.
    Broken,
    /// It is a part of the goal, and can never hold again. The probe tells since when.
    Lost,
    /// It is a part of the goal, and is false at the deadline.
    Unmet,
    /// It is a part of the whole formula, and is false.
    False,
}

pub struct Lineup {
    pub suspects: Vec<Suspect>,
    /// When a goal had to be reached, if the formula is about one.
    pub deadline: Option<f64>,
}

pub fn line_up(network: &Network, path: &Path<Expr>) -> Lineup {
    let ranges = &Ranges::new(&network.world, network.blocks());
    let atom = |path: &Path<Expr>| if let Path::Atom(guard) = path { Some(guard.clone()) } else { None };
    match path {
        Path::Until { hold, reach, window } if let Some(goal) = atom(reach) => {
            let hold = hold.as_deref().map_or(Some(Expr::bool(true, goal.span)), atom);
            if let Some(hold) = hold {
                return Lineup { suspects: of_until(ranges, &hold, &goal, *window), deadline: Some(window.to) };
            }
        }
        Path::Not(inner)
            if let Path::Until { hold: None, reach, window } = &**inner
                && let Some(breach) = atom(reach) =>
        {
            return Lineup { suspects: of_always(ranges, &breach.negated(), *window), deadline: None };
        }
        _ => {}
    }
    Lineup { suspects: of_conjunction(ranges, path), deadline: None }
}

/// Each conjunct of the guard, with the condition that it is false.
fn conjuncts(ranges: &Ranges, guard: &Expr) -> Vec<(Expr, Expr)> {
    let (mut found, mut waiting, mut earlier) = (Vec::new(), vec![guard], Expr::bool(true, guard.span));
    while let Some(part) = waiting.pop() {
        if let ExprKind::And(pair) = &part.kind {
            waiting.extend(pair.iter().rev());
        } else if part.as_const() != Some(1) {
            // The earlier conjuncts may be what keeps this one from faulting.
            let is_false = part.clone().negated();
            let is_false = if ranges.of(part).may_fault { earlier.clone().and(is_false) } else { is_false };
            found.push((part.clone(), is_false));
            earlier = earlier.and(part.clone());
        }
    }
    found
}

fn until(hold: Expr, reach: Expr, window: Window) -> Path<Expr> {
    Path::Until { hold: Some(Box::new(Path::Atom(hold))), reach: Box::new(Path::Atom(reach)), window }
}

/// Every probe ends where the query itself does, so none follows a run further.
fn of_until(ranges: &Ranges, hold: &Expr, goal: &Expr, window: Window) -> Vec<Suspect> {
    let (goals, text) = (conjuncts(ranges, goal), |part: &Expr| Printer(ranges.world).conjunct(part));
    let broken = conjuncts(ranges, hold).into_iter().map(|(part, is_false)| (text(&part), Charge::Broken, is_false));
    let lost = goals.iter().map(|(part, _)| (text(part), Charge::Lost, stays(ranges, part, false)));
    let fatal: Vec<_> = broken.chain(lost).filter(|(.., condition)| condition.as_const() != Some(0)).collect();
    let is_over = fatal.iter().fold(Expr::bool(false, goal.span), |any, (.., condition)| any.or(condition.clone()));
    let is_open = is_over.negated();
    let fatal = fatal.into_iter().map(|(text, charge, condition)| {
        let probe = until(is_open.clone().or(condition.clone()), condition, Window { from: 0.0, to: window.to });
        Suspect { text, charge, probe }
    });
    let unmet = goals.iter().filter(|_| window.to.is_finite()).map(|(part, is_false)| {
        let probe = until(is_open.clone(), is_false.clone(), Window { from: window.to, to: window.to });
        Suspect { text: text(part), charge: Charge::Unmet, probe }
    });
    fatal.chain(unmet).collect()
}

fn of_always(ranges: &Ranges, invariant: &Expr, window: Window) -> Vec<Suspect> {
    let suspect = |(part, is_false): (Expr, Expr)| {
        // Before the window opens the invariant may be false without ending anything.
        let hold = if window.from > 0.0 { Expr::bool(true, part.span) } else { invariant.clone().or(is_false.clone()) };
        let text = Printer(ranges.world).conjunct(&part);
        Suspect { text, charge: Charge::Broken, probe: until(hold, is_false, window) }
    };
    conjuncts(ranges, invariant).into_iter().map(suspect).collect()
}

fn of_conjunction(ranges: &Ranges, path: &Path<Expr>) -> Vec<Suspect> {
    let suspect = |text: String, probe: Path<Expr>| Suspect { text, charge: Charge::False, probe };
    match path {
        Path::And(pair) => pair.iter().flat_map(|side| of_conjunction(ranges, side)).collect(),
        Path::Atom(guard) => (conjuncts(ranges, guard).into_iter())
            .map(|(part, is_false)| suspect(Printer(ranges.world).conjunct(&part), Path::Atom(is_false)))
            .collect(),
        _ => vec![suspect(formula::path(ranges.world, path), formula::negated(path))],
    }
}
