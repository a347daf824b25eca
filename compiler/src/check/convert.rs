//! Implicit conversions, and the errors where none applies.

use cpss_grammar::{Code, Diagnostic, Span};

use super::Checker;
use crate::explain::Problem;
use crate::model::*;

/// The type to which both can be converted. If there is none it is the first, and converting the second fails.
pub fn common_type(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Invalid, _) | (_, Type::Invalid) => Type::Invalid,
        (_, Type::Real) if a.is_int() => Type::Real,
        (Type::None, other @ (Type::Agent(_) | Type::Place(_)))
        | (other @ (Type::Agent(_) | Type::Place(_)), Type::None) => Type::Optional(Box::new(other.clone())),
        (Type::None | Type::Agent(_) | Type::Place(_), Type::Optional(_)) => b.clone(),
        _ => a.widened(),
    }
}

/// Whether every value of `found` is one of `wanted`, stored in the same way.
fn fits(found: &Type, wanted: &Type) -> bool {
    match (found, wanted) {
        (Type::Invalid, _) | (_, Type::Invalid) | (Type::Range(..), Type::Int) => true,
        (Type::Range(low, high), Type::Range(least, most)) => low >= least && high <= most,
        (Type::Array { index, element }, Type::Array { index: wanted_index, element: wanted_element }) => {
            index == wanted_index && fits(element, wanted_element)
        }
        _ => found == wanted,
    }
}

impl Checker<'_> {
    /// An int converts to any range; it is checked when it is stored.
    pub(super) fn convert(&mut self, found: Expr, wanted: &Type) -> Expr {
        let span = found.span;
        match (&found.ty, wanted) {
            // From here it would pass for a value of any type.
            _ if *wanted.scalar() == Type::Invalid => Expr::invalid(span),
            (ty, _) if fits(ty, wanted) => found,
            (ty, Type::Range(low, high)) if ty.is_int() => {
                self.warn_outside(&found, *low, *high, Problem::OutOfRange(*low, *high));
                found
            }
            (ty, Type::Real) if ty.is_int() => found.into_real(),
            (Type::None, Type::Optional(_)) => Expr { ty: wanted.clone(), ..found },
            (ty, Type::Optional(inner)) if ty == &**inner => match found.kind {
                ExprKind::Const(word) => Expr::constant(word, wanted.clone(), span),
                _ => Expr::new(ExprKind::Retype(Box::new(found)), wanted.clone(), span),
            },
            (Type::Optional(inner), _) if &**inner == wanted => self.unwrapped(found),
            (ty, Type::Array { element, .. }) if dimensions(ty) < dimensions(wanted) => {
                let value = self.convert(found, element);
                Expr::new(ExprKind::Filled(Box::new(value)), wanted.clone(), span)
            }
            _ => self.mismatch(found, &format!("`{}`", self.show(wanted)), wanted),
        }
    }

    pub(super) fn unwrapped(&mut self, value: Expr) -> Expr {
        let Type::Optional(inner) = value.ty.clone() else { return value };
        let span = value.span;
        Expr::new(ExprKind::Unwrap(Box::new(value)), *inner, span)
    }

    pub(super) fn mismatch(&mut self, found: Expr, description: &str, wanted: &Type) -> Expr {
        let hint = match (&found.ty, wanted) {
            (Type::Invalid, _) => return found,
            (Type::Real, _)
                if wanted.is_int()
                    && matches!(found.kind, ExprKind::Compute(cpss_runtime::bytecode::Operation::DivReal, _)) =>
            {
                Some("`/` always gives a real; `div(a, b)` gives an int")
            }
            (Type::Real, _) if wanted.is_int() => Some("use `floor`, `ceil` or `round`, or declare it as `real`"),
            (Type::Bool, _) if wanted.is_number() => Some("a `bool` becomes a number with `condition ? 1 : 0`"),
            (ty, Type::Bool) if ty.is_number() => Some("compare it, as in `x > 0`"),
            (Type::Optional(_), Type::Bool) => Some("compare it, as in `x != none`"),
            (Type::Agent(_), Type::Place(_)) => Some("an agent's place is `agent.here`"),
            (Type::None, _) => Some("only an optional type, such as `Robot?`, can be `none`"),
            (Type::Place(SpaceId::ANY), Type::Place(_)) => {
                Some("this code fits any space; use `Place` as the type, or declare the protocol `for` a class")
            }
            (Type::Place(_), Type::Place(SpaceId::ANY)) => {
                Some("this code fits any space; pass the place as a parameter, or declare the protocol `for` a class")
            }
            (Type::Nothing, _) => Some("a function gives a value only if it is declared with `-> TYPE`"),
            _ => None,
        };
        let shown = self.show(&found.ty.widened());
        let error = Diagnostic::new(Code::TypeMismatch, format!("expected {description}, found `{shown}`"));
        self.invalid(error.label(found.span, format!("this is `{shown}`")).prefer_hint(hint.map(String::from)))
    }

    pub(super) fn warn_outside(&mut self, value: &Expr, low: i32, high: i32, problem: Problem) {
        if let Some(word) = self.known_word(value).filter(|word| !(low.into()..=high.into()).contains(word)) {
            self.sure_fault(value.span, problem, word);
        }
    }

    /// Code under a guard may be meant for other values of the params, so there it is only a warning.
    pub(super) fn sure_fault(&mut self, span: Span, problem: Problem, value: i64) {
        let message = problem.describe(&self.world, value);
        self.report(if self.scope.is_conditional {
            Diagnostic::new(Code::WillFault, message).label(span, "a run that gets here will stop with a fault")
        } else {
            Diagnostic::new(Code::InvalidValue, message).label(span, "this value")
        });
    }
}

pub fn dimensions(ty: &Type) -> usize {
    if let Type::Array { element, .. } = ty { 1 + dimensions(element) } else { 0 }
}
