//! What agents, protocols and the environment do.

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Operation, from_real};

use super::expr::{Block, Comparison, Delay, Expr};
use super::types::{ClassId, FunctionId, LocalId, ProtocolId, SpaceId, Type, VarId};
use super::walk::Code;

#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// The variables of the model, its places and its links, in the order in which they are initialised.
    pub vars: Vec<VarId>,
    pub init: Block,
    /// A timer with a space runs once for each place.
    pub timers: Vec<(Option<SpaceId>, Timer)>,
}

/// An `every`, or an edge with `after`.
#[derive(Clone, Debug)]
pub struct Timer {
    pub delay: Delay,
    pub guard: Expr,
    pub body: Block,
}

#[derive(Clone, Debug, Default)]
pub struct Protocol {
    pub is_atomic: bool,
    /// Each with whether it is a `ref`.
    pub params: Vec<(VarId, bool)>,
    /// In the order in which they are initialised.
    pub vars: Vec<VarId>,
    pub states: Vec<State>,
    pub start: usize,
    pub abort: Block,
}

#[derive(Clone, Debug, Default)]
pub struct State {
    pub span: Span,
    pub is_end: bool,
    /// The edges without `after` and those with it, each with the state that it leads to.
    pub choices: Vec<(Choice, usize)>,
    pub timers: Vec<(Timer, usize)>,
}

/// An edge that takes no time.
#[derive(Clone, Debug)]
pub struct Choice {
    pub guard: Expr,
    pub weight: Expr,
    pub body: Block,
}

#[derive(Clone, Debug, Default)]
pub struct Behaviour {
    pub movement: Option<Movement>,
    /// In order of preference.
    pub triggers: Vec<Trigger>,
    pub timers: Vec<Timer>,
    /// The predicate and the block of each of the class's outcomes.
    pub mission: Vec<(Expr, Block)>,
}

/// The rules by which an agent follows the links of its space.
#[derive(Clone, Debug)]
pub struct Movement {
    pub stay: Delay,
    /// Every clause and block uses these three locals.
    pub from: LocalId,
    pub to: LocalId,
    pub via: LocalId,
    pub clauses: Vec<MoveClause>,
    pub depart: Block,
    pub arrive: Block,
    /// Runs in place of `arrive` when an outcome cuts a travel short.
    pub abort: Block,
}

#[derive(Clone, Debug)]
pub struct MoveClause {
    pub guard: Expr,
    pub weight: Expr,
    pub takes: Option<Delay>,
}

/// An `interact`, or a reaction if it has no protocol.
#[derive(Clone, Debug)]
pub struct Trigger {
    pub span: Span,
    pub guard: Expr,
    /// Written with `while`, so always armed.
    pub repeats: bool,
    /// `on enter`, or the reaction's block.
    pub body: Block,
    pub interaction: Option<Interaction>,
}

#[derive(Clone, Debug)]
pub struct Interaction {
    pub protocol: ProtocolId,
    /// One for each parameter.
    pub args: Vec<Expr>,
    pub with: Option<ClassId>,
    pub contact: Option<FunctionId>,
    /// The `on exit` block for each state of the protocol; only those of end states are used.
    pub exits: Vec<Block>,
}

impl Timer {
    pub(crate) fn add_code<'a>(&'a mut self, code: &mut Code<'a>) {
        code.exprs.extend(self.delay.parameters.iter_mut().chain([&mut self.guard]));
        code.blocks.push(&mut self.body);
    }
}

impl Choice {
    pub(crate) fn add_code<'a>(&'a mut self, code: &mut Code<'a>) {
        code.exprs.extend([&mut self.guard, &mut self.weight]);
        code.blocks.push(&mut self.body);
    }

    /// Whether the edge is enabled in every state.
    pub(crate) fn is_certain(&self) -> bool {
        self.guard.is_literal() && allows(&self.guard, &self.weight).as_const() == Some(1)
    }
}

/// The condition under which an edge or a link with this guard and weight can be drawn.
pub fn allows(guard: &Expr, weight: &Expr) -> Expr {
    let is_positive = match weight.as_real() {
        Some(constant) if Operation::Weight.apply(from_real(constant), 0).is_ok() => {
            Expr::bool(constant > 0.0, weight.span)
        }
        _ => {
            let checked = Expr::compute(Operation::Weight, vec![weight.clone()], Type::Real, weight.span);
            Expr::compare(Comparison::Gt, checked, Expr::real(0.0, weight.span))
        }
    };
    guard.clone().and(is_positive)
}

impl Protocol {
    pub(crate) fn code(&mut self) -> Code<'_> {
        let mut code = Code { exprs: Vec::new(), blocks: vec![&mut self.abort] };
        for state in &mut self.states {
            state.choices.iter_mut().for_each(|(choice, _)| choice.add_code(&mut code));
            state.timers.iter_mut().for_each(|(timer, _)| timer.add_code(&mut code));
        }
        code
    }
}
