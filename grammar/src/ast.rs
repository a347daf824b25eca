//! The syntax tree: what was written, with positions and without meaning.

use crate::Span;

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    Import(Import),
    Const(Const),
    Enum(Enum),
    Var(Var),
    Function(Function),
    Space(Space),
    Protocol(Protocol),
    Agent(Agent),
    Mission(Mission),
    Deploy(Deploy),
    Init(Block),
    Every(Every),
    Query(Query),
}

#[derive(Debug)]
pub enum Import {
    File(Name),
    Library(Vec<Name>),
}

#[derive(Debug)]
pub struct Const {
    pub is_param: bool,
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Name,
    pub members: Vec<Name>,
}

/// A variable, or a clock if it has no value.
#[derive(Debug)]
pub struct Var {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Option<Expr>,
}

#[derive(Debug)]
pub enum Type {
    /// A name or a range.
    Plain(Expr),
    Optional(Expr),
    Array {
        index: Expr,
        element: Box<Type>,
        span: Span,
    },
}

impl Type {
    pub fn span(&self) -> Span {
        match self {
            Type::Plain(expr) | Type::Optional(expr) => expr.span,
            Type::Array { span, .. } => *span,
        }
    }
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub params: Vec<Param>,
    pub returns: Option<Type>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Param {
    pub by_ref: bool,
    pub name: Name,
    pub ty: Type,
    pub default: Option<Expr>,
}

#[derive(Debug)]
pub struct Every {
    pub delay: Expr,
    pub guard: Option<Expr>,
    pub body: Block,
}

/// One `name = value` of a `with`.
#[derive(Debug)]
pub struct Setting {
    pub name: Name,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Space {
    pub name: Name,
    pub source: Option<Expr>,
    pub members: Vec<SpaceMember>,
    /// The block, or the `;` in its place.
    pub body: Span,
}

#[derive(Debug)]
pub enum SpaceMember {
    Attr(Attr),
    LinkAttr(Attr),
    Var(Var),
    LinkVar(Var),
    Every(Every),
    Places { places: Vec<Place>, with: Vec<Setting>, span: Span },
    Links { from: Place, two_way: bool, to: Vec<Place>, with: Vec<Setting>, span: Span },
    RemovePlaces(Vec<Place>),
    RemoveLinks { from: Place, two_way: bool, to: Vec<Place> },
}

/// A place, as the block of its space writes it. Only a name can declare one.
#[derive(Debug)]
pub enum Place {
    Name(Name),
    /// An id in quotes.
    Id(Name),
    /// `[x, y]` on a grid, and elsewhere `[index]` among the places of the map.
    Position(Vec<Expr>, Span),
}

impl Place {
    pub fn span(&self) -> Span {
        match self {
            Place::Name(name) | Place::Id(name) => name.span,
            Place::Position(_, span) => *span,
        }
    }

    pub fn as_name(&self) -> Option<&Name> {
        if let Place::Name(name) = self { Some(name) } else { None }
    }
}

#[derive(Debug)]
pub struct Attr {
    pub name: Name,
    pub ty: Option<Type>,
    pub value: Option<Expr>,
}

#[derive(Debug)]
pub struct Protocol {
    pub atomic: bool,
    pub name: Name,
    pub params: Vec<Param>,
    pub host: Option<Name>,
    pub members: Vec<ProtocolMember>,
    pub body: Span,
}

#[derive(Debug)]
pub enum ProtocolMember {
    Var(Var),
    States { role: StateRole, names: Vec<Name>, span: Span },
    Edge(Edge),
    Abort(Span, Block),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StateRole {
    Start,
    Inner,
    End,
}

#[derive(Debug)]
pub struct Edge {
    pub from: Name,
    pub to: Name,
    pub after: Option<Expr>,
    pub guard: Option<Expr>,
    pub weight: Option<Expr>,
    pub body: Block,
    pub span: Span,
}

#[derive(Debug)]
pub struct Agent {
    pub name: Name,
    pub space: Option<Name>,
    pub members: Vec<AgentMember>,
}

#[derive(Debug)]
pub enum AgentMember {
    Var(Var),
    Function(Function),
    Every(Every),
    Stay(Expr),
    Move(Move),
    Arrive(MoveHandler),
    Depart(MoveHandler),
    Abort(MoveHandler),
    Interact(Interact),
    Reaction { guard: Expr, body: Block },
}

#[derive(Debug)]
pub struct Move {
    pub to: Name,
    pub via: Option<Name>,
    pub guard: Option<Expr>,
    pub weight: Option<Expr>,
    pub takes: Option<Expr>,
}

/// `on arrive`, `on depart` or an agent's `on abort`. `place` names the other end of the link.
#[derive(Debug)]
pub struct MoveHandler {
    pub keyword: Span,
    pub place: Option<Name>,
    pub via: Option<Name>,
    pub body: Block,
}

#[derive(Debug)]
pub struct Interact {
    pub protocol: Name,
    pub args: Vec<Arg>,
    pub with: Option<Name>,
    /// Written with `while`, not `when`.
    pub repeats: bool,
    pub guard: Expr,
    pub handlers: Vec<Handler>,
}

#[derive(Debug)]
pub struct Handler {
    pub keyword: Span,
    pub event: Event,
    pub body: Block,
}

#[derive(Debug)]
pub enum Event {
    Enter,
    Contact(Name),
    Exit(Option<Name>),
}

#[derive(Debug)]
pub struct Mission {
    pub class: Name,
    pub outcomes: Vec<Outcome>,
}

#[derive(Debug)]
pub struct Outcome {
    pub success: bool,
    pub name: Name,
    pub guard: Expr,
    pub body: Block,
}

#[derive(Debug)]
pub struct Deploy {
    pub name: Name,
    pub count: Option<Expr>,
    pub class: Name,
    pub at: Option<Expr>,
    pub with: Vec<Setting>,
    pub dormant: Option<Span>,
}

#[derive(Debug)]
pub struct Query {
    pub name: Name,
    pub value: Expr,
}

pub type Block = Vec<Stmt>;

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind {
    Let { name: Name, ty: Option<Type>, value: Expr },
    Assign { target: Expr, op: Option<BinaryOp>, value: Expr },
    If { arms: Vec<(Expr, Block)>, otherwise: Block },
    For { binder: Binder, body: Block },
    Return(Option<Expr>),
    Call(Expr),
    Put { agent: Expr, place: Expr },
    Spawn { group: Name, at: Option<Expr>, with: Vec<Setting> },
}

/// `name in domain where filter`
#[derive(Debug)]
pub struct Binder {
    pub name: Name,
    pub domain: Expr,
    pub filter: Option<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    /// The height of this tree, which the parser limits so that later passes can recurse.
    pub(crate) depth: u32,
}

#[derive(Debug)]
pub enum ExprKind {
    Name(Name),
    Int(i64),
    Real(f64),
    String(String),
    List(Vec<Expr>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Conditional(Box<[Expr; 3]>),
    Field(Box<Expr>, Name),
    Call(Box<Expr>, Vec<Arg>),
    Index(Box<Expr>, Vec<Expr>),
    /// `operator[<= bound]`
    Within(Box<Expr>, Box<Expr>),
    Aggregate(Box<Aggregate>),
    /// Stands for text that has already been reported.
    Invalid,
}

#[derive(Debug)]
pub struct Arg {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Aggregate {
    pub function: Expr,
    pub binder: Binder,
    pub body: AggregateBody,
}

#[derive(Debug)]
pub enum AggregateBody {
    None,
    Value(Expr),
    Weight(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BinaryOp {
    Implies,
    Or,
    And,
    Compare(Comparison),
    At,
    Is,
    Range,
    Add,
    Sub,
    Mul,
    Div,
    Mod,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    /// The comparison that holds with the operands swapped.
    #[must_use]
    pub fn mirrored(self) -> Comparison {
        match self {
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            symmetric => symmetric,
        }
    }

    #[must_use]
    pub fn negated(self) -> Comparison {
        match self {
            Self::Eq => Self::Ne,
            Self::Ne => Self::Eq,
            Self::Lt => Self::Ge,
            Self::Le => Self::Gt,
            Self::Gt => Self::Le,
            Self::Ge => Self::Lt,
        }
    }

    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Le => left <= right,
            Self::Gt => left > right,
            Self::Ge => left >= right,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
        }
    }
}

impl Expr {
    pub fn as_name(&self) -> Option<&Name> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl ExprKind {
    pub fn children(&self) -> Vec<&Expr> {
        match self {
            Self::Name(_) | Self::Int(_) | Self::Real(_) | Self::String(_) | Self::Invalid => Vec::new(),
            Self::List(items) => items.iter().collect(),
            Self::Not(inner) | Self::Negate(inner) | Self::Field(inner, _) => vec![inner],
            Self::Binary(_, left, right) | Self::Within(left, right) => vec![left, right],
            Self::Conditional(parts) => parts.iter().collect(),
            Self::Call(callee, args) => [&**callee].into_iter().chain(args.iter().map(|arg| &arg.value)).collect(),
            Self::Index(base, indices) => [&**base].into_iter().chain(indices).collect(),
            Self::Aggregate(aggregate) => {
                let Aggregate { function, binder, body } = &**aggregate;
                let body = match body {
                    AggregateBody::None => None,
                    AggregateBody::Value(body) | AggregateBody::Weight(body) => Some(body),
                };
                [function, &binder.domain].into_iter().chain(&binder.filter).chain(body).collect()
            }
        }
    }
}
