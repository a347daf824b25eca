//! Arithmetic, logic, comparisons, `at` and `is`.

use cpss_grammar::ast::{self, BinaryOp, Name};
use cpss_grammar::{Code, Diagnostic, Span};
use cpss_runtime::bytecode::Operation;

use super::Checker;
use super::convert::common_type;
use super::declare::Definition;
use super::names::Meaning;
use crate::analysis::Effects;
use crate::model::*;

/// The operation for ints, if there is one, and for reals.
pub fn operations(op: BinaryOp) -> Option<(Option<Operation>, Operation)> {
    Some(match op {
        BinaryOp::Add => (Some(Operation::AddInt), Operation::AddReal),
        BinaryOp::Sub => (Some(Operation::SubInt), Operation::SubReal),
        BinaryOp::Mul => (Some(Operation::MulInt), Operation::MulReal),
        BinaryOp::Mod => (Some(Operation::ModInt), Operation::ModReal),
        BinaryOp::Div => (None, Operation::DivReal),
        _ => return None,
    })
}

/// Stays with ints if it can, and otherwise widens.
pub fn arithmetic((on_ints, on_reals): (Option<Operation>, Operation), operands: Vec<Expr>, span: Span) -> Expr {
    match on_ints {
        _ if operands.iter().any(|operand| operand.ty == Type::Invalid) => Expr::invalid(span),
        Some(operation) if operands.iter().all(|operand| operand.ty.is_int()) => {
            Expr::compute(operation, operands, Type::Int, span)
        }
        _ => Expr::compute(on_reals, operands.into_iter().map(Expr::into_real).collect(), Type::Real, span),
    }
}

impl Checker<'_> {
    pub(super) fn negation(&mut self, inner: &ast::Expr, span: Span) -> Expr {
        arithmetic((Some(Operation::NegInt), Operation::NegReal), vec![self.number(inner)], span)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &ast::Expr, right: &ast::Expr, span: Span) -> Expr {
        if let Some(operations) = operations(op) {
            return arithmetic(operations, vec![self.number(left), self.number(right)], span);
        }
        match op {
            BinaryOp::And | BinaryOp::Or | BinaryOp::Implies => {
                let left = self.typed(left, &Type::Bool);
                let right = self.nested(|checker| checker.typed(right, &Type::Bool));
                let pair = Box::new([if op == BinaryOp::Implies { left.negated() } else { left }, right]);
                Expr::new(if op == BinaryOp::And { ExprKind::And(pair) } else { ExprKind::Or(pair) }, Type::Bool, span)
            }
            BinaryOp::At => self.at(left, right, span),
            BinaryOp::Is => self.is(left, right, span),
            BinaryOp::Compare(comparison) => self.comparison(comparison, left, right, span),
            _ => {
                let error =
                    Diagnostic::new(Code::WrongKind, "expected a value, found a range").label(span, "this is a range");
                self.invalid(error.hint("`pick(low..high)` draws an int, and `uniform(low, high)` a real"))
            }
        }
    }

    fn comparison(&mut self, comparison: Comparison, left: &ast::Expr, right: &ast::Expr, span: Span) -> Expr {
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        let [left, right] =
            if is_equality { self.alike(left, right, None) } else { [self.number(left), self.number(right)] };
        let ty = common_type(&left.ty, &right.ty);
        if ty.is_array() || ty == Type::Nothing {
            let error = Diagnostic::new(Code::TypeMismatch, format!("`{}` cannot be compared", self.show(&ty)))
                .label(span, "in this comparison");
            return self
                .invalid(error.prefer_hint(ty.is_array().then(|| "compare the elements, with `all`".to_owned())));
        }
        let pair = [self.convert(left, &ty), self.convert(right, &ty)];
        let kind = self.clock_comparison(comparison, &pair).unwrap_or(ExprKind::Compare(comparison, Box::new(pair)));
        Expr::new(kind, Type::Bool, span)
    }

    /// Solves for the one clock in a comparison, so that `now - since >= 5` becomes `now >= 5 + since`.
    fn clock_comparison(&self, comparison: Comparison, [left, right]: &[Expr; 2]) -> Option<ExprKind> {
        if left.ty != Type::Real {
            return None;
        }
        let has_time = |expr: &Expr| Effects::of(&self.world, expr).time.is_some();
        let (mut side, mut bound, mut comparison) = match (has_time(left), has_time(right)) {
            (true, false) => (left, right.clone(), comparison),
            (false, true) => (right, left.clone(), comparison.mirrored()),
            _ => return None,
        };
        let combined = |operation: Operation, a: Expr, b: Expr| {
            Expr::compute(operation, vec![a, b], Type::Real, left.span.to(right.span))
        };
        while !self.world.is_clock(side) {
            let ExprKind::Compute(operation @ (Operation::AddReal | Operation::SubReal), terms) = &side.kind else {
                return None;
            };
            let (timed, other) = match (has_time(&terms[0]), has_time(&terms[1])) {
                (true, false) => (0, terms[1].clone()),
                (false, true) => (1, terms[0].clone()),
                _ => return None,
            };
            bound = match (operation, timed) {
                (Operation::AddReal, _) => combined(Operation::SubReal, bound, other),
                (_, 0) => combined(Operation::AddReal, bound, other),
                _ => {
                    comparison = comparison.mirrored();
                    combined(Operation::SubReal, other, bound)
                }
            };
            side = &terms[timed];
        }
        // Solving changes the order of evaluation, which an assignment would notice.
        let writes = [left, right].iter().any(|operand| Effects::of(&self.world, operand).write.is_some());
        (!writes).then(|| ExprKind::CompareTime(comparison, Box::new([side.clone(), bound])))
    }

    fn at(&mut self, left: &ast::Expr, right: &ast::Expr, span: Span) -> Expr {
        let agent = match self.meaning(left, None) {
            Meaning::Value(agent) => agent,
            Meaning::Class(_) => {
                self.wrong_kind(&Meaning::Peers, "a value", span);
                Expr::invalid(span)
            }
            other => {
                self.wrong_kind(&other, "a value", left.span);
                Expr::invalid(span)
            }
        };
        let Some((agent, class)) = self.agent(agent) else { return Expr::invalid(span) };
        let ty = self.place_type(class, span);
        Expr::new(ExprKind::At(Box::new([agent, self.typed(right, &ty)])), Type::Bool, span)
    }

    fn is(&mut self, left: &ast::Expr, right: &ast::Expr, span: Span) -> Expr {
        let agent = self.expr(left, None);
        let Some((agent, class)) = self.agent(agent) else { return Expr::invalid(span) };
        let (name, part) = match &right.kind {
            ast::ExprKind::Field(base, part) => (base.as_name(), Some(part)),
            _ => (right.as_name(), None),
        };
        if class.is_abstract() {
            let error = Diagnostic::new(Code::Context, "this protocol does not know its peers' outcomes or protocols")
                .label(left.span, "of any class");
            return self.invalid(error.hint("test `.active`, or use `contact(peer)` and look in `on contact`"));
        }
        let Some(name) = name else {
            let error = Diagnostic::new(Code::WrongKind, "`is` tests an outcome, a protocol or a protocol's state");
            return self.invalid(error.label(right.span, "not one of these").hint("to compare values, write `==`"));
        };
        let status = self.status(class, name, part);
        status.map_or(Expr::invalid(span), |status| Expr::new(ExprKind::Is(Box::new(agent), status), Type::Bool, span))
    }

    fn status(&mut self, class: ClassId, name: &Name, part: Option<&Name>) -> Option<Status> {
        let definition = self.definition(name).map(|(definition, _)| definition);
        let is_qualified = part.is_some() && definition == Some(Definition::Class(class));
        let (name, part) = match part {
            Some(outcome) if is_qualified => {
                self.note_definition(name, Definition::Class(class));
                (outcome, None)
            }
            _ => (name, part),
        };
        if part.is_none()
            && let Some(outcome) = self.outcome_named(class, name)
        {
            return Some(Status::Outcome(outcome));
        }
        if !is_qualified {
            self.suggest_in_scope(name, "protocol");
        }
        if !matches!(definition, Some(Definition::Protocol(_) | Definition::Const(_))) {
            let outcomes = self.declarations.missions[class.index()].keys().copied();
            let known = outcomes.chain(self.world.protocols.iter().map(|(name, _)| name.as_str()));
            let is_place =
                self.declarations.bare.get(&name.text).is_some_and(|types| matches!(types[0], Type::Place(_)));
            let hint = is_place.then(|| format!("for a place, write `at {}`", name.text));
            self.report(self.missing(&Type::Agent(class), "outcome or protocol", name, known).prefer_hint(hint));
            return None;
        }
        let protocol = self.protocol_named(name)?;
        let state = if let Some(state) = part { Some(self.state_named(protocol, state)?) } else { None };
        Some(Status::Protocol(protocol, state))
    }
}
