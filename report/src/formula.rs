//! Queries written out, with the params' values in place.

use cpss_compiler::explain::rounded;
use cpss_compiler::model::{Ctl, Expr, Printer, Quantifier, Query, QueryKind, World};
use cpss_runtime::bytecode::{Path, Window};

pub fn query(world: &World, query: &Query) -> String {
    match &query.kind {
        QueryKind::Probability { path: formula, threshold } => {
            let test = threshold.map_or(String::new(), |threshold| {
                format!(" {} {}", if threshold.at_least { ">=" } else { "<=" }, threshold.probability)
            });
            format!("probability({}){test}", path(world, formula))
        }
        QueryKind::Expectation { statistic, horizon, value } => {
            let statistic = format!("{statistic:?}").to_lowercase();
            format!("expected({statistic}[<= {}]({}))", rounded(*horizon), Printer(world).expr(value))
        }
        QueryKind::Verify(formula) => format!("verify({})", ctl(world, formula)),
    }
}

pub fn path(world: &World, formula: &Path<Expr>) -> String {
    let whole = |inner: &Path<Expr>| path(world, inner);
    let operand = |inner: &Path<Expr>| match inner {
        Path::Atom(guard) => Printer(world).conjunct(guard),
        Path::Or(_) => format!("({})", whole(inner)),
        _ => whole(inner),
    };
    match formula {
        Path::Atom(guard) => Printer(world).expr(guard),
        Path::Not(inner) => match &**inner {
            Path::Until { hold: None, reach, window } => {
                format!("always{}({})", bound(*window), whole(&negated(reach)))
            }
            _ => format!("!({})", whole(inner)),
        },
        Path::And(pair) => format!("{} && {}", operand(&pair[0]), operand(&pair[1])),
        Path::Or(pair) => format!("{} || {}", whole(&pair[0]), whole(&pair[1])),
        Path::Next(inner) => format!("next({})", whole(inner)),
        Path::Until { hold: None, reach, window } => format!("eventually{}({})", bound(*window), whole(reach)),
        Path::Until { hold: Some(hold), reach, window } => {
            format!("until{}({}, {})", bound(*window), whole(hold), whole(reach))
        }
    }
}

pub fn negated(formula: &Path<Expr>) -> Path<Expr> {
    match formula {
        Path::Atom(guard) => Path::Atom(guard.clone().negated()),
        Path::Not(inner) => (**inner).clone(),
        _ => Path::Not(Box::new(formula.clone())),
    }
}

fn bound(window: Window) -> String {
    match window {
        Window::UNBOUNDED => String::new(),
        Window { from: 0.0, to } => format!("[<= {}]", rounded(to)),
        Window { from, to } => format!("[{}..{}]", rounded(from), rounded(to)),
    }
}

fn ctl(world: &World, formula: &Ctl) -> String {
    let whole = |inner: &Ctl| ctl(world, inner);
    let operand = |inner: &Ctl| match inner {
        Ctl::Atom(guard) => Printer(world).conjunct(guard),
        Ctl::Or(_) => format!("({})", whole(inner)),
        _ => whole(inner),
    };
    let letter = |quantifier: &Quantifier| if *quantifier == Quantifier::All { 'A' } else { 'E' };
    match formula {
        Ctl::Atom(guard) => Printer(world).expr(guard),
        Ctl::Deadlock => "deadlock".to_owned(),
        Ctl::Not(inner) => format!("!({})", whole(inner)),
        Ctl::And(pair) => format!("{} && {}", operand(&pair[0]), operand(&pair[1])),
        Ctl::Or(pair) => format!("{} || {}", whole(&pair[0]), whole(&pair[1])),
        Ctl::Next(quantifier, inner) => format!("{}X({})", letter(quantifier), whole(inner)),
        Ctl::Finally(quantifier, inner) => format!("{}F({})", letter(quantifier), whole(inner)),
        Ctl::Globally(quantifier, inner) => format!("{}G({})", letter(quantifier), whole(inner)),
        Ctl::Until(quantifier, pair) => format!("{}U({}, {})", letter(quantifier), whole(&pair[0]), whole(&pair[1])),
    }
}
