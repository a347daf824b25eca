//! Where code may not assign, draw, or read a clock.

use cpss_grammar::{Code, Diagnostic, Span, ast};

use super::Checker;
use crate::analysis::Effects;
use crate::model::*;

/// How an expression may use clocks and `now`.
#[derive(Clone, Copy, PartialEq)]
pub enum Clocks {
    Freely,
    /// Only in comparisons with a clock-free value.
    Compared,
    /// Only in comparisons that have a first instant at which they change, since they can start a step.
    Urgently,
    Never,
}

impl Checker<'_> {
    pub(super) fn pure(&mut self, expr: &ast::Expr, ty: &Type, what: &str, clocks: Clocks) -> Expr {
        let checked = self.typed(expr, ty);
        self.require_pure(&checked, what, clocks);
        checked
    }

    /// A guard that can start a step. An absent one is true.
    pub(super) fn step_guard(&mut self, guard: Option<&ast::Expr>, span: Span) -> Expr {
        guard.map_or(Expr::bool(true, span), |guard| self.pure(guard, &Type::Bool, "a guard", Clocks::Urgently))
    }

    pub(super) fn require_pure(&mut self, expr: &Expr, what: &str, clocks: Clocks) {
        let effects = Effects::of(&self.world, expr);
        let error = if let Some(cause) = effects.write {
            changes_state(expr, cause, what)
        } else if let Some(cause) = effects.chance {
            blame(Diagnostic::new(Code::Impure, format!("{what} cannot use chance")), expr, cause, "draws at random")
                .hint("it may be evaluated any number of times; draw in a block, and keep the result in a variable")
        } else if let (Some(cause), Clocks::Never) = (effects.time, clocks) {
            blame(
                Diagnostic::new(Code::ClockUse, format!("{what} cannot use a clock or `now`")),
                expr,
                cause,
                "changes as time passes",
            )
            .hint("keep what you need in a variable, and update it in a block")
        } else if let (Some(cause), Clocks::Compared | Clocks::Urgently) = (effects.raw_time, clocks) {
            let message = format!("{what} may use a clock or `now` only in a comparison with a clock-free value");
            blame(Diagnostic::new(Code::ClockUse, message), expr, cause, "changes as time passes")
                .hint("put one clock on one side, as in `waited >= 2 * limit`")
        } else if let (Some(cause), Clocks::Urgently) = (effects.lax_time, clocks) {
            let message = "a clock comparison that can start a step must be `>=` or `<`";
            blame(
                Diagnostic::new(Code::ClockComparison, message),
                expr,
                cause,
                "has no first instant at which it changes",
            )
            .hint("write `clock >= limit` for \"after\", and `clock < limit` for \"before\"")
        } else {
            return;
        };
        self.report(error);
    }

    /// Initialisers and arguments may draw, but not assign.
    pub(super) fn forbid_writes(&mut self, expr: &Expr, what: &str) {
        if let Some(cause) = Effects::of(&self.world, expr).write {
            self.report(changes_state(expr, cause, what));
        }
    }
}

fn changes_state(expr: &Expr, cause: Span, what: &str) -> Diagnostic {
    blame(Diagnostic::new(Code::Impure, format!("{what} cannot change the state")), expr, cause, "changes the state")
}

/// Points at the cause, and first at the expression if the cause lies in a function that it calls.
pub fn blame(error: Diagnostic, expr: &Expr, cause: Span, what_it_does: &str) -> Diagnostic {
    let error = if expr.span.contains(cause) { error } else { error.label(expr.span, "through a call in here") };
    error.label(cause, format!("this {what_it_does}"))
}
