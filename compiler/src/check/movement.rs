//! How the agents of a class move: `stay`, `move`, and the handlers of a move.

use cpss_grammar::ast::{self, AgentMember, Name};
use cpss_grammar::{Code, Diagnostic, Span};

use super::declare::Definition;
use super::names::{Local, Meaning};
use super::purity::Clocks;
use super::{Checker, Entity, duplicate};
use crate::model::*;

impl Checker<'_> {
    pub(super) fn movement(&mut self, class: ClassId, members: &[AgentMember]) -> Option<Movement> {
        let first_span = members.iter().find_map(|member| match member {
            AgentMember::Stay(delay) => Some(delay.span),
            AgentMember::Move(clause) => Some(clause.to.span),
            AgentMember::Arrive(handler) | AgentMember::Depart(handler) | AgentMember::Abort(handler) => {
                Some(handler.keyword)
            }
            _ => None,
        })?;
        let place = self.place_type(class, first_span);
        let link = if let Type::Place(space) = place { Type::Link(space) } else { Type::Invalid };
        let [from, to, via] = ["from", "to", "via"].map(|name| self.world.add_local(name));
        let bind = |checker: &mut Self, name: Option<&Name>, id: LocalId| {
            let ty = if id == via { link.clone() } else { place.clone() };
            if let Some(name) = name {
                checker.reject_named_place(name, &ty);
                checker.add_to_scope(Local { name: name.clone(), id, ty, is_assignable: false });
            }
        };
        let (mut stay, mut clauses): (Option<Delay>, _) = (None, Vec::new());
        let mut handlers: [Option<(Span, Block)>; 3] = [None, None, None];
        for member in members {
            match member {
                AgentMember::Stay(delay) => {
                    if let Some(first) = stay.replace(self.delay(delay)) {
                        self.report(duplicate("`stay`", delay.span, first.span));
                    }
                }
                AgentMember::Move(clause) => clauses.push(self.nested(|checker| {
                    bind(checker, Some(&clause.to), to);
                    bind(checker, clause.via.as_ref(), via);
                    checker.move_clause(clause)
                })),
                AgentMember::Arrive(handler) | AgentMember::Depart(handler) | AgentMember::Abort(handler) => {
                    let (slot, name, other_end) = match member {
                        AgentMember::Depart(_) => (0, "`on depart`", to),
                        AgentMember::Arrive(_) => (1, "`on arrive`", from),
                        _ => (2, "`on abort`", to),
                    };
                    let body = self.nested(|checker| {
                        bind(checker, handler.place.as_ref(), other_end);
                        bind(checker, handler.via.as_ref(), via);
                        checker.handler(&handler.body)
                    });
                    if let Some((first, _)) = handlers[slot].replace((handler.keyword, body)) {
                        self.report(duplicate(name, handler.keyword, first));
                    }
                }
                _ => {}
            }
        }
        let Some(stay) = stay else {
            let warning = Diagnostic::new(
                Code::Ignored,
                format!("`{}` has no `stay`, so it never moves", self.world[class].name),
            );
            self.report(
                warning
                    .label(first_span, "this has no effect")
                    .hint("say how long it stays in a place, as in `stay exponential(mean = 1);`"),
            );
            return None;
        };
        if clauses.is_empty() {
            clauses.push(MoveClause {
                guard: Expr::bool(true, stay.span),
                weight: Expr::real(1.0, stay.span),
                takes: None,
            });
        }
        if let Some((keyword, _)) = handlers[2].as_ref().filter(|_| clauses.iter().all(|clause| clause.takes.is_none()))
        {
            let warning = Diagnostic::new(Code::Ignored, "no `move` has `takes`, so there is no travel to cut short")
                .label(*keyword, "this never runs");
            self.report(warning.hint("to act on an outcome, give it a block in the mission"));
        }
        let [depart, arrive, abort] = handlers.map(|handler| handler.map(|(_, body)| body).unwrap_or_default());
        Some(Movement { stay, from, to, via, clauses, depart, arrive, abort })
    }

    /// `move to Dock` reads like an order, but would only call each neighbour `Dock`.
    fn reject_named_place(&mut self, name: &Name, ty: &Type) {
        let Type::Place(_) = ty else { return };
        let declared = match self.definition(name) {
            Some((Definition::Var(var), _)) => {
                self.require(Entity::VarType(var), name.span).then(|| self.world[var].ty.clone())
            }
            Some((Definition::Const(index), _)) if self.require(Entity::Const(index), name.span) => {
                if let Some(Meaning::Value(value)) = self.constants.get(&index) { Some(value.ty.clone()) } else { None }
            }
            _ => None,
        };
        let is_place = |found: &Type| found == ty || matches!(found, Type::Optional(inner) if **inner == *ty);
        if declared.iter().chain(self.declarations.bare.get(&name.text).into_iter().flatten()).any(is_place) {
            let error = Diagnostic::new(Code::Duplicate, format!("`{}` already names a place", name.text))
                .label(name.span, "this is a new name for whichever place the link joins");
            self.report(error.hint(format!("choose another name, such as `n`, and test `n == {}`", name.text)));
        }
    }

    fn move_clause(&mut self, clause: &ast::Move) -> MoveClause {
        MoveClause {
            guard: self.step_guard(clause.guard.as_ref(), clause.to.span),
            weight: self.weight(clause.weight.as_ref(), Clocks::Freely, clause.to.span),
            takes: clause.takes.as_ref().map(|delay| self.delay(delay)),
        }
    }
}
