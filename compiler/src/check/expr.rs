//! Expressions.

use cpss_grammar::ast::{self, ExprKind as Syntax};
use cpss_grammar::{Code, Diagnostic, MAX_ARRAY_DIMENSIONS, Span};

use super::Checker;
use super::names::Meaning;
use super::types::too_many_cells;
use crate::model::*;

impl Checker<'_> {
    /// `expected` only guides: the result may have any type.
    pub(super) fn expr(&mut self, expr: &ast::Expr, expected: Option<&Type>) -> Expr {
        let span = expr.span;
        crate::with_stack(|| match &expr.kind {
            Syntax::Name(_) | Syntax::Field(..) => match self.meaning(expr, expected) {
                Meaning::Value(value) => Expr { span, ..value },
                other => {
                    self.wrong_kind(&other, "a value", span);
                    Expr::invalid(span)
                }
            },
            Syntax::Int(value) => self.int(*value, span),
            Syntax::Real(value) => Expr::real(*value, span),
            Syntax::String(text) => self.string(text, span),
            Syntax::List(items) => self.list(items, expected, span),
            Syntax::Not(inner) => Expr { span, ..self.typed(inner, &Type::Bool).negated() },
            Syntax::Negate(inner) => match inner.kind {
                Syntax::Int(value) => self.int(-value, span),
                _ => self.negation(inner, span),
            },
            Syntax::Binary(op, left, right) => self.binary(*op, left, right, span),
            Syntax::Conditional(parts) => self.conditional(parts, expected, span),
            Syntax::Call(callee, args) => self.call(callee, args, span),
            Syntax::Index(base, indices) => self.index(base, indices, span),
            Syntax::Aggregate(aggregate) => self.aggregate(aggregate, span),
            Syntax::Within(..) => {
                let error = Diagnostic::new(Code::Query, "a time bound cannot stand here").label(span, "misplaced");
                self.invalid(error.hint("it stands between an operator and its operand: `eventually[<= 10](done)`"))
            }
            Syntax::Invalid => Expr::invalid(span),
        })
    }

    pub(super) fn typed(&mut self, expr: &ast::Expr, ty: &Type) -> Expr {
        let found = self.expr(expr, Some(ty));
        self.convert(found, ty)
    }

    /// Two operands of one type, checked so that either can settle which enum or space the other's name belongs to.
    pub(super) fn alike(&mut self, first: &ast::Expr, second: &ast::Expr, expected: Option<&Type>) -> [Expr; 2] {
        let swaps = first.as_name().is_some_and(|name| self.is_ambiguous(name));
        let (leader, follower) = if swaps { (second, first) } else { (first, second) };
        let leader = self.expr(leader, expected);
        let follower = self.expr(follower, Some(&leader.ty));
        if swaps { [follower, leader] } else { [leader, follower] }
    }

    /// An int or a real.
    pub(super) fn number(&mut self, expr: &ast::Expr) -> Expr {
        let found = self.expr(expr, None);
        if found.ty.is_number() { found } else { self.mismatch(found, "a number", &Type::Real) }
    }

    /// A place of any space.
    pub(super) fn place(&mut self, found: Expr) -> Expr {
        let found = self.unwrapped(found);
        if matches!(found.ty, Type::Place(_)) {
            found
        } else {
            self.mismatch(found, "a place", &Type::Place(SpaceId::ANY))
        }
    }

    /// An agent of any class.
    pub(super) fn agent(&mut self, found: Expr) -> Option<(Expr, ClassId)> {
        let found = self.unwrapped(found);
        if let Type::Agent(class) = found.ty {
            return Some((found, class));
        }
        let _reported = self.mismatch(found, "an agent", &Type::Nothing);
        None
    }

    fn int(&mut self, value: i64, span: Span) -> Expr {
        if i32::try_from(value).is_ok() {
            return Expr::constant(value, Type::Int, span);
        }
        let error = Diagnostic::new(Code::InvalidValue, "this number does not fit an `int`")
            .label(span, "needs more than 32 bits")
            .hint(format!("write `{value}.0` for a real"));
        self.invalid(error)
    }

    pub(super) fn string(&mut self, text: &str, span: Span) -> Expr {
        Expr::constant(self.world.strings.insert_full(text.to_owned()).0 as i64, Type::String, span)
    }

    fn list(&mut self, items: &[ast::Expr], expected: Option<&Type>, span: Span) -> Expr {
        if let Some(ty @ Type::Array { index, element }) = expected {
            let count = self.world.count(index);
            if items.len() != count || index.is_open() {
                let error = Diagnostic::new(
                    Code::TypeMismatch,
                    format!("expected `{}`, found a list of {}", self.show(ty), items.len()),
                );
                let needed = if !index.is_open() {
                    format!("needs {count} elements")
                } else {
                    "needs one value for all".to_owned()
                };
                return self.invalid(error.label(span, needed));
            }
            let items = items.iter().map(|item| self.typed(item, element)).collect();
            return Expr::new(ExprKind::List(items), ty.clone(), span);
        }
        let items: Vec<Expr> = items.iter().map(|item| self.expr(item, None)).collect();
        let element = items.iter().fold(items[0].ty.widened(), |ty, item| super::convert::common_type(&ty, &item.ty));
        if super::convert::dimensions(&element) == MAX_ARRAY_DIMENSIONS {
            let error = Diagnostic::new(Code::Limit, format!("an array has at most {MAX_ARRAY_DIMENSIONS} dimensions"));
            return self.invalid(error.label(span, "this list has more"));
        } else if element == Type::Invalid {
            return Expr::invalid(span);
        } else if self.world.words(&element).saturating_mul(items.len()) > MAX_ARRAY_CELLS {
            return self.invalid(too_many_cells().label(span, "this list has more"));
        }
        let ty =
            Type::Array { index: Box::new(Type::Range(0, items.len() as i32 - 1)), element: Box::new(element.clone()) };
        Expr::new(ExprKind::List(items.into_iter().map(|item| self.convert(item, &element)).collect()), ty, span)
    }

    fn conditional(&mut self, [guard, then, otherwise]: &[ast::Expr; 3], expected: Option<&Type>, span: Span) -> Expr {
        let guard = self.typed(guard, &Type::Bool);
        self.nested(|checker| {
            let then = checker.expr(then, expected);
            let otherwise = checker.expr(otherwise, expected.or(Some(&then.ty)));
            let ty = super::convert::common_type(&then.ty, &otherwise.ty);
            let parts = [guard, checker.convert(then, &ty), checker.convert(otherwise, &ty)];
            Expr::new(ExprKind::Conditional(Box::new(parts)), ty, span)
        })
    }
}
