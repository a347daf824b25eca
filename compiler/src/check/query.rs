//! Queries, and the temporal formulas in them.

use std::collections::HashMap;

use cpss_grammar::ast::{self, Arg, BinaryOp, ExprKind as Syntax};
use cpss_grammar::{Code, Diagnostic, Span, did_you_mean};
use cpss_runtime::bytecode::{Path, Statistic, Threshold, Window, to_real};

use super::Checker;
use super::purity::Clocks;
use super::record::Referent;
use crate::model::*;

const QUESTIONS: [&str; 3] = ["probability", "expected", "verify"];
const PATH_OPERATORS: [&str; 4] = ["next", "eventually", "always", "until"];
const CTL_OPERATORS: [&str; 8] = ["AX", "EX", "AF", "EF", "AG", "EG", "AU", "EU"];
const STATISTICS: [(&str, Statistic); 4] = [
    ("final", Statistic::Final),
    ("peak", Statistic::Peak),
    ("least", Statistic::Least),
    ("integral", Statistic::Integral),
];

/// The name of a query's operator, with what stands in its square brackets.
pub struct Operator<'e> {
    pub name: &'e str,
    bound: Option<Bound<'e>>,
}

#[derive(Clone, Copy)]
enum Bound<'e> {
    AtMost(&'e ast::Expr),
    Other(&'e ast::Expr),
}

pub fn misplaced_operator(name: &str, span: Span) -> Diagnostic {
    let under = |question: &str| {
        format!("it belongs in `{question}(...)`, under other such operators, `!`, `&&`, `||` or `=>`")
    };
    let hint = match name {
        _ if PATH_OPERATORS.contains(&name) => under("probability"),
        _ if CTL_OPERATORS.contains(&name) => under("verify"),
        _ if QUESTIONS.contains(&name) => format!("it is the whole of a query: `query NAME = {name}(...);`"),
        _ => "it belongs directly in `expected(...)`".to_owned(),
    };
    Diagnostic::new(Code::Query, format!("`{name}` cannot stand here")).label(span, "misplaced").hint(hint)
}

/// What path formulas and CTL have in common: guards under connectives.
trait Formula: Sized {
    fn atom(guard: Expr) -> Self;
    fn into_atom(self) -> Result<Expr, Self>;
    fn wrap_not(self) -> Self;
    fn wrap_pair(is_and: bool, pair: Box<[Self; 2]>) -> Self;

    fn negated(self) -> Self {
        self.into_atom().map_or_else(Self::wrap_not, |guard| Self::atom(guard.negated()))
    }

    /// Two guards stay one guard, which short-circuits.
    fn joined(self, is_and: bool, other: Self) -> Self {
        match (self.into_atom(), other.into_atom()) {
            (Ok(a), Ok(b)) => Self::atom(Expr { span: a.span.to(b.span), ..if is_and { a.and(b) } else { a.or(b) } }),
            (a, b) => {
                Self::wrap_pair(is_and, Box::new([a, b].map(|side| side.map_or_else(|formula| formula, Self::atom))))
            }
        }
    }
}

macro_rules! formula {
    ($ty:ty, $name:ident) => {
        impl Formula for $ty {
            fn atom(guard: Expr) -> Self {
                $name::Atom(guard)
            }

            fn into_atom(self) -> Result<Expr, Self> {
                if let $name::Atom(guard) = self { Ok(guard) } else { Err(self) }
            }

            fn wrap_not(self) -> Self {
                if let $name::Not(inner) = self { *inner } else { $name::Not(Box::new(self)) }
            }

            fn wrap_pair(is_and: bool, pair: Box<[Self; 2]>) -> Self {
                if is_and { $name::And(pair) } else { $name::Or(pair) }
            }
        }
    };
}

formula!(Path<Expr>, Path);
formula!(Ctl, Ctl);

impl Checker<'_> {
    pub(super) fn queries(&mut self, items: &[ast::Item]) -> Vec<Query> {
        let (mut queries, mut seen) = (Vec::new(), HashMap::new());
        for item in items {
            let ast::Item::Query(ast::Query { name, value }) = item else { continue };
            self.note_declaration(name, Referent::Query(name.span));
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.report(super::duplicate(&format!("the query `{}`", name.text), name.span, first));
            }
            queries.extend(self.query(value).map(|kind| Query { name: name.text.clone(), span: name.span, kind }));
        }
        queries
    }

    pub(super) fn temporal_operator<'e>(&self, callee: &'e ast::Expr) -> Option<Operator<'e>> {
        let (name, bound) = match &callee.kind {
            Syntax::Within(name, bound) => (&**name, Some(Bound::AtMost(bound))),
            Syntax::Index(name, bounds) if bounds.len() == 1 => (&**name, Some(Bound::Other(&bounds[0]))),
            _ => (callee, None),
        };
        let name = self.built_in_name(name)?.text.as_str();
        let mut known =
            QUESTIONS.into_iter().chain(PATH_OPERATORS).chain(CTL_OPERATORS).chain(STATISTICS.map(|(name, _)| name));
        known.any(|known| known == name).then_some(Operator { name, bound })
    }

    fn operator_call<'e>(&mut self, expr: &'e ast::Expr, among: &[&str]) -> Option<(Operator<'e>, &'e [Arg])> {
        self.suggest_words(expr, among.iter().copied());
        let Syntax::Call(callee, args) = &expr.kind else { return None };
        Some((self.temporal_operator(callee).filter(|operator| among.contains(&operator.name))?, args))
    }

    fn refuse<T>(&mut self, message: &str, span: Span, label: &str, hint: &str) -> Option<T> {
        self.report(Diagnostic::new(Code::Query, message).label(span, label).hint(hint));
        None
    }

    fn query(&mut self, expr: &ast::Expr) -> Option<QueryKind> {
        let (call, comparison) = match &expr.kind {
            Syntax::Binary(op, call, limit) if self.operator_call(call, &["probability"]).is_some() => {
                (&**call, Some((*op, &**limit)))
            }
            _ => (expr, None),
        };
        let Some((Operator { name, bound: None }, args)) = self.operator_call(call, &QUESTIONS) else {
            let word = self.sources.text(expr.span).split(['(', '[']).next().unwrap_or_default();
            let forms = match word {
                "expected" | "verify" => {
                    "only a probability can be compared, and nothing else can be done to an answer"
                }
                _ if PATH_OPERATORS.contains(&word) => "put it inside `probability(...)`",
                _ => "write `probability(...)`, `probability(...) >= 0.9`, `expected(...)` or `verify(...)`",
            };
            return self.refuse(
                "this is not a query",
                expr.span,
                "asks nothing",
                &did_you_mean(word, QUESTIONS).unwrap_or(forms.to_owned()),
            );
        };
        let [argument] = self.arguments(name, ["formula"], args, call.span)?;
        match name {
            "verify" => self.ctl(argument).map(QueryKind::Verify),
            "expected" => self.expectation(argument),
            _ => {
                let path = self.path(argument);
                let threshold =
                    if let Some((op, limit)) = comparison { Some(self.threshold(op, limit, expr.span)?) } else { None };
                Some(QueryKind::Probability { path: path?, threshold })
            }
        }
    }

    fn threshold(&mut self, op: BinaryOp, limit: &ast::Expr, span: Span) -> Option<Threshold> {
        if !matches!(op, BinaryOp::Compare(Comparison::Ge | Comparison::Le)) {
            return self.refuse(
                "a probability is tested with `>=` or `<=`",
                span,
                "another operator",
                "simulation cannot tell `>` from `>=`",
            );
        }
        let probability = to_real(self.constant_word(limit, &Type::Real, "a threshold")?);
        if !(0.0..=1.0).contains(&probability) {
            return self.refuse("a threshold lies in 0..1", limit.span, "not a probability", "90% is written `0.9`");
        }
        Some(Threshold { at_least: op == BinaryOp::Compare(Comparison::Ge), probability })
    }

    fn expectation(&mut self, expr: &ast::Expr) -> Option<QueryKind> {
        let Some((Operator { name, bound: Some(Bound::AtMost(horizon)) }, args)) =
            self.operator_call(expr, &STATISTICS.map(|(name, _)| name))
        else {
            let hint = "write `final[<= T](value)`, or `peak`, `least` or `integral` in place of `final`";
            return self.refuse("`expected` needs a statistic with a time bound", expr.span, "not one", hint);
        };
        let (_, statistic) = STATISTICS.into_iter().find(|(known, _)| *known == name)?;
        let [value] = self.arguments(name, ["value"], args, expr.span)?;
        let value = self.pure(value, &Type::Real, "an expected value", Clocks::Never);
        Some(QueryKind::Expectation { statistic, horizon: self.time(horizon)?, value })
    }

    fn time(&mut self, expr: &ast::Expr) -> Option<f64> {
        let time = to_real(self.constant_word(expr, &Type::Real, "a time bound")?);
        if time < 0.0 || time.is_infinite() {
            return self.refuse(
                "a time bound is finite and not negative",
                expr.span,
                &format!("this is {time}"),
                "a run starts at time 0",
            );
        }
        Some(time)
    }

    /// A guard, or a connective of formulas that `operand` checks.
    fn connective<F: Formula>(
        &mut self,
        expr: &ast::Expr,
        operand: fn(&mut Self, &ast::Expr) -> Option<F>,
    ) -> Option<F> {
        crate::with_stack(|| match &expr.kind {
            Syntax::Not(inner) => Some(operand(self, inner)?.negated()),
            Syntax::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
                let (left, right) = (operand(self, left), self.nested(|checker| operand(checker, right)));
                let left = if *op == BinaryOp::Implies { left?.negated() } else { left? };
                Some(left.joined(*op == BinaryOp::And, right?))
            }
            Syntax::Call(callee, _) if let Some((name, hint)) = self.misspelt_operator(callee) => {
                self.refuse(&format!("unknown operator `{}`", name.text), name.span, "not known", &hint)
            }
            _ => Some(F::atom(self.pure(expr, &Type::Bool, "a query", Clocks::Compared))),
        })
    }

    fn misspelt_operator<'e>(&self, callee: &'e ast::Expr) -> Option<(&'e ast::Name, String)> {
        let name = match &callee.kind {
            Syntax::Within(name, _) | Syntax::Index(name, _) => name.as_name()?,
            _ => callee.as_name().filter(|name| super::builtin::names().all(|known| known != name.text))?,
        };
        let is_unknown = self.definition(name).is_none() && self.temporal_operator(callee).is_none();
        Some((name, did_you_mean(&name.text, PATH_OPERATORS).filter(|_| is_unknown)?))
    }

    fn is_deadlock(&self, expr: &ast::Expr) -> bool {
        expr.as_name().is_some_and(|name| name.text == "deadlock" && self.definition(name).is_none())
    }

    fn path(&mut self, expr: &ast::Expr) -> Option<Path<Expr>> {
        if self.is_deadlock(expr) {
            return self.refuse(
                "`deadlock` belongs to `verify`",
                expr.span,
                "in a probability",
                "write the condition under which nothing can move",
            );
        }
        let Some((Operator { name, bound }, args)) = self.operator_call(expr, &PATH_OPERATORS) else {
            return self.connective(expr, Self::path);
        };
        let (hold, reach) = if name == "until" {
            let [hold, reach] =
                self.arguments(name, ["hold", "reach"], args, expr.span)?.map(|operand| self.path(operand));
            (Some(hold?), reach?)
        } else {
            let [operand] = self.arguments(name, ["formula"], args, expr.span)?;
            (None, self.path(operand)?)
        };
        match name {
            "next" if bound.is_some() => {
                self.refuse("`next` takes no bound", expr.span, "has one", "`next(p)` looks one transition ahead")
            }
            "next" => Some(Path::Next(Box::new(reach))),
            "always" => Some(self.until(None, reach.negated(), bound)?.negated()),
            _ => self.until(hold, reach, bound),
        }
    }

    fn until(
        &mut self,
        mut hold: Option<Path<Expr>>,
        mut reach: Path<Expr>,
        bound: Option<Bound>,
    ) -> Option<Path<Expr>> {
        let mut window = Window::UNBOUNDED;
        match bound {
            None => {}
            Some(Bound::AtMost(to)) => window.to = self.time(to)?,
            Some(Bound::Other(ast::Expr { kind: Syntax::Binary(BinaryOp::Range, from, to), span, .. })) => {
                window = Window { from: self.time(from)?, to: self.time(to)? };
                if window.from > window.to {
                    return self.refuse(
                        "this window closes before it opens",
                        *span,
                        "empty",
                        "write the earlier time first",
                    );
                }
            }
            Some(Bound::Other(bound)) => {
                let open = self.clock_bound(bound)?;
                let within = |formula: Path<Expr>| Path::Atom(open.clone()).joined(true, formula);
                (hold, reach) = (Some(hold.map_or(Path::Atom(open.clone()), within)), within(reach));
            }
        }
        Some(Path::Until { hold: hold.map(Box::new), reach: Box::new(reach), window })
    }

    fn clock_bound(&mut self, bound: &ast::Expr) -> Option<Expr> {
        if let Syntax::Binary(BinaryOp::Compare(Comparison::Le), ..) = bound.kind {
            let open = self.pure(bound, &Type::Bool, "a bound", Clocks::Compared);
            if matches!(open.kind, ExprKind::CompareTime(Comparison::Le, _)) || super::has_error(&open) {
                return Some(open);
            }
        }
        self.refuse(
            "this is not a time bound",
            bound.span,
            "unknown form",
            "write `[<= 10]`, `[2..10]`, or `[clock <= 10]` for a clock's own value",
        )
    }

    fn ctl(&mut self, expr: &ast::Expr) -> Option<Ctl> {
        if self.is_deadlock(expr) {
            return Some(Ctl::Deadlock);
        }
        let Some((Operator { name, bound }, args)) = self.operator_call(expr, &CTL_OPERATORS) else {
            return self.connective(expr, Self::ctl);
        };
        if bound.is_some() {
            return self.refuse(
                &format!("`{name}` takes no bound"),
                expr.span,
                "has one",
                "`verify` ignores time; a bound belongs in `probability`",
            );
        }
        let quantifier = if name.starts_with('A') { Quantifier::All } else { Quantifier::Exists };
        if name.ends_with('U') {
            let [hold, reach] =
                self.arguments(name, ["hold", "reach"], args, expr.span)?.map(|operand| self.ctl(operand));
            return Some(Ctl::Until(quantifier, Box::new([hold?, reach?])));
        }
        let [operand] = self.arguments(name, ["formula"], args, expr.span)?;
        let operator = match &name[1..] {
            "X" => Ctl::Next,
            "F" => Ctl::Finally,
            _ => Ctl::Globally,
        };
        Some(operator(quantifier, Box::new(self.ctl(operand)?)))
    }
}
