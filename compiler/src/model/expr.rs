//! Typed expressions and statements. Names are resolved, and every conversion is explicit.

use std::sync::Arc;

use cpss_grammar::Span;
pub use cpss_grammar::ast::Comparison;
use cpss_runtime::bytecode::{Distribution, Operation, Word, from_real, to_real};

use super::types::{AttrId, ClassId, FunctionId, GroupId, LocalId, ProtocolId, SpaceId, Type, VarId};

/// How `none` is stored.
pub const NONE: Word = -1;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Const(Word),
    /// A constant array, flattened.
    Table(Arc<[Word]>),
    List(Vec<Expr>),
    /// An array with this value in every element.
    Filled(Box<Expr>),
    Local(LocalId),
    /// The agent, place or link that the code belongs to.
    Me,
    Now,
    /// With its owner, unless it is a global or belongs to a protocol. A clock reads as the time since its reset.
    Var(VarId, Option<Box<Expr>>),
    Attr(AttrId, Box<Expr>),
    Index(Box<[Expr; 2]>),
    /// `x` or `y` of a place in a space that is not known yet.
    Coordinate(usize, Box<Expr>),
    GridPlace(Box<[Expr; 2]>),
    Member(GroupId, Box<Expr>),
    PlaceOf(Box<Expr>),
    At(Box<[Expr; 2]>),
    Is(Box<Expr>, Status),
    /// The same word under another type: `.index`, or an agent as an optional one.
    Retype(Box<Expr>),
    /// An optional value that must not be `none`.
    Unwrap(Box<Expr>),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// A clock or `now` on the left, and a clock-free real on the right.
    CompareTime(Comparison, Box<[Expr; 2]>),
    Compute(Operation, Vec<Expr>),
    Hops(Box<[Expr; 2]>),
    Distance(Box<[Expr; 2]>),
    Aggregate(Fold, Box<Binder>, Box<Expr>),
    /// With the weight of each element, unless it is uniform.
    Pick(Box<Binder>, Option<Box<Expr>>),
    Flip(Box<Expr>),
    Draw(Delay),
    /// The first argument of an agent's function is the agent.
    Call(FunctionId, Vec<Expr>),
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Active,
    Outcome(usize),
    Protocol(ProtocolId, Option<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Count,
    Any,
    All,
    Sum,
    Mean,
    Min,
    Max,
    ArgMin,
    ArgMax,
}

#[derive(Clone, Debug)]
pub struct Binder {
    pub local: LocalId,
    pub domain: Domain,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Domain {
    Range(Expr, Expr),
    /// Every value of an enum or a space, or every deployed agent of a class.
    All(Type),
    Group(GroupId),
    Neighbors(Expr),
    /// The active agents of a class, other than the given one.
    Peers(ClassId, Expr),
    At(ClassId, Expr),
    Outcome(ClassId, usize),
    /// The places that pass a constant filter.
    Listed(Arc<[u32]>),
}

#[derive(Clone, Debug)]
pub struct Delay {
    pub distribution: Distribution,
    /// Reals, in the order that the distribution documents.
    pub parameters: Vec<Expr>,
    pub span: Span,
}

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Let {
        local: LocalId,
        ty: Type,
        value: Expr,
    },
    /// The target is a `Local`, a `Var` or an `Index` of one.
    Assign {
        target: Expr,
        operation: Option<Operation>,
        value: Expr,
    },
    If {
        arms: Vec<(Expr, Block)>,
        otherwise: Block,
    },
    For {
        binder: Binder,
        body: Block,
    },
    /// A block that `return` leaves.
    Scope(Block),
    Return(Option<Expr>),
    Evaluate(Expr),
    Assert(Expr),
    /// Only in a protocol; integration turns it into a call.
    Contact(Expr),
    Put {
        agent: Expr,
        place: Expr,
    },
    Spawn {
        group: GroupId,
        at: Option<Expr>,
        with: Vec<(VarId, Expr)>,
    },
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, ty, span }
    }

    pub fn invalid(span: Span) -> Expr {
        Expr::new(ExprKind::Invalid, Type::Invalid, span)
    }

    pub fn constant(word: Word, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Const(word), ty, span)
    }

    pub fn bool(value: bool, span: Span) -> Expr {
        Expr::constant(Word::from(value), Type::Bool, span)
    }

    pub fn real(value: f64, span: Span) -> Expr {
        Expr::constant(from_real(value), Type::Real, span)
    }

    pub fn me(class: ClassId, span: Span) -> Expr {
        Expr::new(ExprKind::Me, Type::Agent(class), span)
    }

    pub fn compute(operation: Operation, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
        Expr::new(ExprKind::Compute(operation, operands), ty, span)
    }

    pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Expr {
        let span = left.span;
        Expr::new(ExprKind::Compare(comparison, Box::new([left, right])), Type::Bool, span)
    }

    /// Widens an int, and leaves a real as it is.
    #[must_use]
    pub(crate) fn into_real(self) -> Expr {
        let span = self.span;
        match self.kind {
            _ if !self.ty.is_int() => self,
            ExprKind::Const(value) => Expr::real(value as f64, span),
            _ => Expr::compute(Operation::ToReal, vec![self], Type::Real, span),
        }
    }

    #[must_use]
    pub fn negated(self) -> Expr {
        let span = self.span;
        match self.kind {
            ExprKind::Const(value) => Expr::bool(value == 0, span),
            ExprKind::Not(inner) => *inner,
            _ => Expr::new(ExprKind::Not(Box::new(self)), Type::Bool, span),
        }
    }

    /// Drops constant operands, but never one that would have been evaluated.
    #[must_use]
    pub fn and(self, other: Expr) -> Expr {
        self.connect(other, 1, ExprKind::And)
    }

    #[must_use]
    pub fn or(self, other: Expr) -> Expr {
        self.connect(other, 0, ExprKind::Or)
    }

    fn connect(self, other: Expr, neutral: Word, connective: fn(Box<[Expr; 2]>) -> ExprKind) -> Expr {
        let span = self.span;
        match (self.as_const(), other.as_const()) {
            (Some(value), _) if value == neutral => other,
            (Some(_), _) => self,
            (_, Some(value)) if value == neutral => self,
            _ => Expr::new(connective(Box::new([self, other])), Type::Bool, span),
        }
    }

    pub fn as_const(&self) -> Option<Word> {
        if let ExprKind::Const(word) = self.kind { Some(word) } else { None }
    }

    /// The class of an agent.
    pub fn class(&self) -> ClassId {
        let Type::Agent(class) = self.ty else { unreachable!("the checker has seen an agent") };
        class
    }

    /// The space of a place.
    pub fn space(&self) -> SpaceId {
        let Type::Place(space) = self.ty else { unreachable!("the checker has seen a place") };
        space
    }

    pub(crate) fn as_real(&self) -> Option<f64> {
        self.as_const().filter(|_| self.ty == Type::Real).map(to_real)
    }

    /// Whether this is a value written out, which an array can be too.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            ExprKind::Const(_) | ExprKind::Table(_) => true,
            ExprKind::Filled(value) => value.is_literal(),
            _ => false,
        }
    }

    pub fn is_local(&self, local: LocalId) -> bool {
        matches!(self.kind, ExprKind::Local(id) if id == local)
    }

    /// The variable or local at the bottom of a chain of indices.
    pub fn root(&self) -> &Expr {
        match &self.kind {
            ExprKind::Index(parts) => parts[0].root(),
            _ => self,
        }
    }

    /// Moves the expression out, for rebuilding it in place.
    #[must_use]
    pub fn take(&mut self) -> Expr {
        std::mem::replace(self, Expr::invalid(self.span))
    }
}

impl Delay {
    /// What turns the parameter of an exponential delay into its rate.
    pub(crate) fn rate_operation(&self) -> Operation {
        if self.distribution == Distribution::ExponentialMean { Operation::RateOfMean } else { Operation::Rate }
    }
}

impl Fold {
    pub const ALL: [Fold; 9] =
        [Fold::Count, Fold::Any, Fold::All, Fold::Sum, Fold::Mean, Fold::Min, Fold::Max, Fold::ArgMin, Fold::ArgMax];

    pub fn name(self) -> &'static str {
        ["count", "any", "all", "sum", "mean", "min", "max", "argmin", "argmax"][self as usize]
    }
}

impl Stmt {
    pub fn assign(target: Expr, value: Expr) -> Stmt {
        Stmt { span: value.span, kind: StmtKind::Assign { target, operation: None, value } }
    }
}
