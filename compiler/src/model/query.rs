//! The questions that a model asks.

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Path, Statistic, Threshold};

use super::expr::Expr;

/// A `query` of a model.
#[derive(Clone, Debug)]
pub struct Query {
    /// As it is declared.
    pub name: String,
    /// Where it is declared.
    pub span: Span,
    #[doc(hidden)]
    pub kind: QueryKind,
}

#[derive(Clone, Debug)]
pub enum QueryKind {
    Probability { path: Path<Expr>, threshold: Option<Threshold> },
    Expectation { statistic: Statistic, horizon: f64, value: Expr },
    Verify(Ctl),
}

#[derive(Clone, Debug)]
pub enum Ctl {
    Atom(Expr),
    Deadlock,
    Not(Box<Ctl>),
    And(Box<[Ctl; 2]>),
    Or(Box<[Ctl; 2]>),
    Next(Quantifier, Box<Ctl>),
    Finally(Quantifier, Box<Ctl>),
    Globally(Quantifier, Box<Ctl>),
    Until(Quantifier, Box<[Ctl; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantifier {
    All,
    Exists,
}

impl QueryKind {
    /// Adds the query's expressions to `guards`.
    pub fn add_guards<'a>(&'a mut self, guards: &mut Vec<&'a mut Expr>) {
        match self {
            QueryKind::Probability { path, .. } => add_path_guards(path, guards),
            QueryKind::Expectation { value, .. } => guards.push(value),
            QueryKind::Verify(formula) => formula.add_guards(guards),
        }
    }
}

fn add_path_guards<'a>(path: &'a mut Path<Expr>, guards: &mut Vec<&'a mut Expr>) {
    match path {
        Path::Atom(guard) => guards.push(guard),
        Path::Not(inner) | Path::Next(inner) => add_path_guards(inner, guards),
        Path::And(pair) | Path::Or(pair) => pair.iter_mut().for_each(|side| add_path_guards(side, guards)),
        Path::Until { hold, reach, .. } => {
            hold.iter_mut().chain([reach]).for_each(|side| add_path_guards(side, guards))
        }
    }
}

impl Ctl {
    fn add_guards<'a>(&'a mut self, guards: &mut Vec<&'a mut Expr>) {
        match self {
            Ctl::Atom(guard) => guards.push(guard),
            Ctl::Deadlock => {}
            Ctl::Not(inner) | Ctl::Next(_, inner) | Ctl::Finally(_, inner) | Ctl::Globally(_, inner) => {
                inner.add_guards(guards)
            }
            Ctl::And(pair) | Ctl::Or(pair) | Ctl::Until(_, pair) => {
                pair.iter_mut().for_each(|side| side.add_guards(guards))
            }
        }
    }
}
