//! Writes types, values and code back in the syntax of the language.

use cpss_runtime::bytecode::{Distribution, Operation, Word, to_real};

use super::*;

#[derive(Clone, Copy)]
pub struct Printer<'w>(pub &'w World);

/// How tightly an expression binds, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Conditional,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Atom,
}

const LISTED_ELEMENTS: usize = 12;

impl Printer<'_> {
    pub fn ty(self, ty: &Type) -> String {
        match ty {
            Type::Bool => "bool".to_owned(),
            Type::Int => "int".to_owned(),
            Type::Range(low, high) => format!("{low}..{high}"),
            Type::Real => "real".to_owned(),
            Type::String => "string".to_owned(),
            Type::Enum(id) => self.0[*id].name.clone(),
            Type::Place(SpaceId::ANY) => "Place".to_owned(),
            Type::Place(space) => self.0[*space].name.clone(),
            Type::Link(space) => format!("link of {}", self.0[*space].name),
            Type::Agent(class) if class.is_abstract() => "Peer".to_owned(),
            Type::Agent(class) => self.0[*class].name.clone(),
            Type::Optional(inner) => format!("{}?", self.ty(inner)),
            Type::Array { index, element } => format!("array[{}] of {}", self.ty(index), self.ty(element)),
            Type::None => "none".to_owned(),
            Type::Nothing | Type::Invalid => "nothing".to_owned(),
        }
    }

    pub fn value(self, word: Word, ty: &Type) -> String {
        let index = word as usize;
        match ty {
            Type::Bool => (word != 0).to_string(),
            Type::Real => format!("{:?}", to_real(word)),
            Type::String => format!("\"{}\"", self.0.strings[index]),
            Type::Enum(id) => self.0[*id].members[index].clone(),
            Type::Place(space) => self.place(*space, index),
            Type::Link(space) => {
                let link = self.0[*space].map.graph.links()[index];
                let arrow = if link.two_way { "<->" } else { "->" };
                format!("({} {arrow} {})", self.place(*space, link.from as usize), self.place(*space, link.to as usize))
            }
            Type::Agent(class) => self.agent(*class, word as u32),
            Type::Optional(inner) if word != NONE => self.value(word, inner),
            Type::Optional(_) | Type::None => "none".to_owned(),
            _ => word.to_string(),
        }
    }

    pub fn values(self, words: &[Word], ty: &Type) -> String {
        let Type::Array { element, .. } = ty else { return self.value(words[0], ty) };
        let elements = words.chunks(self.0.words(element).max(1));
        let more = if elements.len() > LISTED_ELEMENTS { ", ..." } else { "" };
        let shown: Vec<String> = elements.take(LISTED_ELEMENTS).map(|words| self.values(words, element)).collect();
        format!("[{}{more}]", shown.join(", "))
    }

    pub fn place(self, space: SpaceId, index: usize) -> String {
        let space = &self.0[space];
        if let Some(grid) = &space.map.grid {
            let (x, y) = grid.cells[index];
            return format!("{}[{x}, {y}]", space.name);
        }
        let id = &space.map.ids[index];
        let is_name = id.starts_with(char::is_alphabetic) && id.chars().all(|c| c.is_alphanumeric() || c == '_');
        if is_name { id.clone() } else { format!("{}[{id:?}]", space.name) }
    }

    pub fn agent(self, class: ClassId, index: u32) -> String {
        match self.0.groups.iter().find(|group| group.class == class && group.members.contains(&index)) {
            Some(group) if group.is_indexed => format!("{}[{}]", group.name, index - group.members.start),
            Some(group) => group.name.clone(),
            None => format!("{} {index}", self.0[class].name),
        }
    }

    /// The part of a variable that has the type `part`, and starts at `position` among the cells of all its owners.
    pub fn cell(self, var: VarId, position: usize, part: &Type) -> String {
        let Var { name, owner, ty, .. } = &self.0[var];
        let size = |ty: &Type| self.0.words(ty).max(1);
        let owner = owner.ty().map_or(String::new(), |owner| self.value((position / size(ty)) as Word, &owner) + ".");
        let (mut text, mut ty) = (owner + name, ty);
        while let Type::Array { index, element } = ty
            && ty != part
        {
            text += &format!(
                "[{}]",
                self.value((position % size(ty) / size(element)) as Word + index.first_index(), index)
            );
            ty = element;
        }
        text
    }

    pub fn expr(self, expr: &Expr) -> String {
        self.at_level(expr, Level::Conditional)
    }

    /// The expression as an operand of `&&`.
    pub fn conjunct(self, expr: &Expr) -> String {
        self.at_level(expr, Level::And)
    }

    fn at_level(self, expr: &Expr, wanted: Level) -> String {
        let (text, level) = crate::with_stack(|| self.operator(expr)).unwrap_or_else(|| (self.atom(expr), Level::Atom));
        if level < wanted { format!("({text})") } else { text }
    }

    fn operator(self, expr: &Expr) -> Option<(String, Level)> {
        let infix = |operands: &[Expr], symbol: &str, left: Level, right: Level, level: Level| {
            Some((
                format!("{} {symbol} {}", self.at_level(&operands[0], left), self.at_level(&operands[1], right)),
                level,
            ))
        };
        let comparison =
            |pair: &[Expr; 2], symbol: &str| infix(pair, symbol, Level::Sum, Level::Sum, Level::Comparison);
        let sum = |pair: &[Expr], symbol: &str| infix(pair, symbol, Level::Sum, Level::Product, Level::Sum);
        let product = |pair: &[Expr], symbol: &str| infix(pair, symbol, Level::Product, Level::Atom, Level::Product);
        match &expr.kind {
            ExprKind::Conditional(parts) => {
                let (guard, then) = (self.at_level(&parts[0], Level::Or), self.expr(&parts[1]));
                Some((format!("{guard} ? {then} : {}", self.expr(&parts[2])), Level::Conditional))
            }
            ExprKind::Or(pair) => infix(&**pair, "||", Level::Or, Level::Or, Level::Or),
            ExprKind::And(pair) => infix(&**pair, "&&", Level::And, Level::And, Level::And),
            ExprKind::Not(inner) => Some((format!("!{}", self.at_level(inner, Level::Atom)), Level::Not)),
            ExprKind::Compare(op, pair) | ExprKind::CompareTime(op, pair) => comparison(pair, op.symbol()),
            ExprKind::At(pair) => comparison(pair, "at"),
            ExprKind::Is(agent, status) => {
                let name = match (status, &agent.ty) {
                    (Status::Outcome(outcome), Type::Agent(class)) => self.0[*class].outcomes[*outcome].name.clone(),
                    (Status::Protocol(protocol, state), _) => {
                        let (name, states) = &self.0.protocols[protocol.index()];
                        state.map_or_else(|| name.clone(), |state| format!("{name}.{}", states[state]))
                    }
                    _ => return None,
                };
                Some((format!("{} is {name}", self.at_level(agent, Level::Sum)), Level::Comparison))
            }
            ExprKind::Compute(operation, operands) => match operation {
                Operation::AddInt | Operation::AddReal => sum(operands, "+"),
                Operation::SubInt | Operation::SubReal => sum(operands, "-"),
                Operation::MulInt | Operation::MulReal => product(operands, "*"),
                Operation::DivReal => product(operands, "/"),
                Operation::ModInt | Operation::ModReal => product(operands, "%"),
                Operation::NegInt | Operation::NegReal => {
                    Some((format!("-{}", self.at_level(&operands[0], Level::Atom)), Level::Product))
                }
                Operation::ToReal | Operation::Weight => self.operator(&operands[0]),
                _ => None,
            },
            ExprKind::Filled(inner) | ExprKind::Unwrap(inner) => self.operator(inner),
            _ => None,
        }
    }

    fn atom(self, expr: &Expr) -> String {
        let atom = |inner: &Expr| self.at_level(inner, Level::Atom);
        let member = |owner: &Expr, name: &str| match (&owner.kind, &owner.ty) {
            (ExprKind::Me, Type::Agent(_)) => name.to_owned(),
            _ => format!("{}.{name}", atom(owner)),
        };
        match &expr.kind {
            ExprKind::Const(word) => self.value(*word, &expr.ty),
            ExprKind::Table(words) => self.values(words, &expr.ty),
            ExprKind::List(items) => format!("[{}]", self.list(items)),
            ExprKind::Local(local) => self.0[*local].clone(),
            ExprKind::Me => if matches!(expr.ty, Type::Place(_)) { "here" } else { "self" }.to_owned(),
            ExprKind::Now => "now".to_owned(),
            ExprKind::Var(var, None) => self.0[*var].name.clone(),
            ExprKind::Var(var, Some(owner)) => member(owner, &self.0[*var].name),
            ExprKind::Attr(attr, owner) => member(owner, &self.0[*attr].name),
            ExprKind::Coordinate(axis, place) => member(place, ["x", "y"][*axis]),
            ExprKind::PlaceOf(agent) => member(agent, "here"),
            ExprKind::Is(agent, _) => format!("{}.active", atom(agent)),
            ExprKind::Retype(inner) if expr.ty.is_int() => format!("{}.index", atom(inner)),
            ExprKind::Retype(inner) | ExprKind::Filled(inner) | ExprKind::Unwrap(inner) => atom(inner),
            ExprKind::Index(pair) => format!("{}[{}]", atom(&pair[0]), self.expr(&pair[1])),
            ExprKind::GridPlace(pair) => format!("{}[{}]", self.ty(&expr.ty), self.list(&**pair)),
            ExprKind::Member(group, index) => format!("{}[{}]", self.0[*group].name, self.expr(index)),
            ExprKind::Compute(Operation::ToReal | Operation::Weight, operands) => atom(&operands[0]),
            ExprKind::Compute(operation, operands) => {
                let name = format!("{operation:?}").to_lowercase();
                format!("{}({})", name.trim_end_matches("int").trim_end_matches("real"), self.list(operands))
            }
            ExprKind::Hops(pair) => format!("hops({})", self.list(&**pair)),
            ExprKind::Distance(pair) => format!("distance({})", self.list(&**pair)),
            ExprKind::Aggregate(fold, binder, body) if body.as_const() == Some(1) && body.ty == Type::Bool => {
                let over = if binder.filter.is_some() { self.binder(binder) } else { self.domain(&binder.domain) };
                format!("{}({over})", fold.name())
            }
            ExprKind::Aggregate(fold, binder, body) => {
                format!("{}({}: {})", fold.name(), self.binder(binder), self.expr(body))
            }
            ExprKind::Pick(binder, None) => format!("pick({})", self.binder(binder)),
            ExprKind::Pick(binder, Some(weight)) => {
                format!("pick({} weight {})", self.binder(binder), self.expr(weight))
            }
            ExprKind::Flip(probability) => format!("flip({})", self.expr(probability)),
            ExprKind::Draw(delay) => self.delay(delay),
            ExprKind::Call(function, args) => match &self.0[*function] {
                Function { name, class: Some(_), .. } => {
                    format!("{}({})", member(&args[0], name), self.list(&args[1..]))
                }
                Function { name, .. } => format!("{name}({})", self.list(args)),
            },
            _ => "?".to_owned(),
        }
    }

    fn list(self, items: &[Expr]) -> String {
        items.iter().map(|item| self.expr(item)).collect::<Vec<_>>().join(", ")
    }

    fn binder(self, binder: &Binder) -> String {
        let filter = binder.filter.as_ref().map_or(String::new(), |filter| format!(" where {}", self.expr(filter)));
        format!("{} in {}{filter}", self.0[binder.local], self.domain(&binder.domain))
    }

    fn domain(self, domain: &Domain) -> String {
        match domain {
            Domain::Range(low, high) => {
                format!("{}..{}", self.at_level(low, Level::Sum), self.at_level(high, Level::Sum))
            }
            Domain::All(ty) => self.ty(ty),
            Domain::Group(group) => self.0[*group].name.clone(),
            Domain::Neighbors(place) => format!("neighbors({})", self.expr(place)),
            Domain::Peers(..) => "peers".to_owned(),
            Domain::At(class, place) => {
                format!("{} at {}", self.ty(&Type::Agent(*class)), self.at_level(place, Level::Sum))
            }
            Domain::Outcome(class, outcome) => {
                format!("{}.{}", self.0[*class].name, self.0[*class].outcomes[*outcome].name)
            }
            Domain::Listed(places) => format!("({} places)", places.len()),
        }
    }

    pub fn delay(self, delay: &Delay) -> String {
        let (name, last) = match delay.distribution {
            Distribution::ExponentialRate => ("exponential", "rate = "),
            Distribution::ExponentialMean => ("exponential", "mean = "),
            Distribution::ErlangRate => ("erlang", "rate = "),
            Distribution::ErlangMean => ("erlang", "mean = "),
            Distribution::Fixed => ("fixed", ""),
            Distribution::Uniform => ("uniform", ""),
            Distribution::Triangular => ("triangular", ""),
            Distribution::Weibull => ("weibull", ""),
            Distribution::Lognormal => ("lognormal", ""),
        };
        let mut parameters: Vec<String> = delay.parameters.iter().map(|parameter| self.expr(parameter)).collect();
        parameters.last_mut().into_iter().for_each(|parameter| parameter.insert_str(0, last));
        format!("{name}({})", parameters.join(", "))
    }

    /// The block on one line.
    pub fn block(self, block: &Block) -> String {
        let statements: String = block.iter().map(|stmt| self.stmt(stmt) + " ").collect();
        format!("{{ {statements}}}")
    }

    fn stmt(self, stmt: &Stmt) -> String {
        let at = |place: &Expr| format!(" at {}", self.expr(place));
        match &stmt.kind {
            StmtKind::Let { local, value, .. } => format!("let {} = {};", self.0[*local], self.expr(value)),
            StmtKind::Assign { target, operation, value } => {
                let symbol = match operation {
                    None => "=",
                    Some(Operation::AddInt | Operation::AddReal) => "+=",
                    Some(Operation::SubInt | Operation::SubReal) => "-=",
                    Some(_) => "*=",
                };
                format!("{} {symbol} {};", self.expr(target), self.expr(value))
            }
            StmtKind::If { arms, otherwise } => {
                let arms = arms.iter().map(|(guard, body)| format!("if {} {}", self.expr(guard), self.block(body)));
                arms.chain((!otherwise.is_empty()).then(|| self.block(otherwise))).collect::<Vec<_>>().join(" else ")
            }
            StmtKind::For { binder, body } => format!("for {} {}", self.binder(binder), self.block(body)),
            StmtKind::Scope(body) => self.block(body),
            StmtKind::Return(None) => "return;".to_owned(),
            StmtKind::Return(Some(value)) => format!("return {};", self.expr(value)),
            StmtKind::Evaluate(expr) => format!("{};", self.expr(expr)),
            StmtKind::Assert(guard) => format!("assert({});", self.expr(guard)),
            StmtKind::Contact(peer) => format!("contact({});", self.expr(peer)),
            StmtKind::Put { agent, place } => format!("put {}{};", self.expr(agent), at(place)),
            StmtKind::Spawn { group, at: place, with } => {
                let settings: Vec<String> =
                    with.iter().map(|(var, value)| format!("{} = {}", self.0[*var].name, self.expr(value))).collect();
                let with = if with.is_empty() { "" } else { " with " };
                format!(
                    "spawn {}{}{with}{};",
                    self.0[*group].name,
                    place.as_ref().map(at).unwrap_or_default(),
                    settings.join(", ")
                )
            }
        }
    }
}
