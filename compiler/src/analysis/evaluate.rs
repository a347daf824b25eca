//! Evaluates code that reads no state: constants, attributes, and whatever can be folded.

use std::collections::HashMap;
use std::sync::Arc;

use cpss_grammar::Span;
use cpss_maps::Router;
use cpss_runtime::bytecode::{Operation, Word, from_real, to_real};

use crate::explain::Problem;
use crate::model::*;

/// The most rounds of a loop over a range, times those of such loops around it.
pub const MAX_ROUNDS: f64 = 500_000_000.0;

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Word),
    Array(Arc<[Word]>),
}

impl Value {
    pub fn words(&self) -> &[Word] {
        match self {
            Value::Scalar(word) => std::slice::from_ref(word),
            Value::Array(words) => words,
        }
    }

    pub fn into_expr(self, ty: Type, span: Span) -> Expr {
        match self {
            Value::Scalar(word) => Expr::constant(word, ty, span),
            Value::Array(words) => Expr::new(ExprKind::Table(words), ty, span),
        }
    }
}

#[derive(Clone, Debug)]
pub enum EvaluationError {
    /// With the offending value.
    Fault(Span, Problem, Word),
    OutOfFuel,
    /// An `array[Place]` can outgrow the limit in the space that it is used in.
    TooLarge(Span),
    /// The code reads state, or has an error that was reported.
    Unknown,
}

type Outcome<T> = Result<T, Box<EvaluationError>>;

/// Shortest paths found so far, kept from one evaluation to the next.
pub type Routers = HashMap<SpaceId, Router>;

pub struct Evaluator<'a> {
    world: &'a World,
    routers: &'a mut Routers,
    /// Few are in scope at once, and the newest is the likeliest.
    locals: Vec<(LocalId, Value)>,
    pub me: Word,
    /// The loop iterations and calls that may still be made.
    fuel: u64,
}

enum Flow {
    Next,
    Return(Value),
}

fn fault<T>(span: Span, problem: Problem, value: Word) -> Outcome<T> {
    Err(Box::new(EvaluationError::Fault(span, problem, value)))
}

fn unknown<T>() -> Outcome<T> {
    Err(Box::new(EvaluationError::Unknown))
}

fn apply(operation: Operation, a: Word, b: Word, span: Span) -> Outcome<Word> {
    operation.apply(a, b).or_else(|kind| fault(span, Problem::Arithmetic(kind), 0))
}

fn check_fits(value: &Value, ty: &Type, span: Span) -> Outcome<()> {
    let Type::Range(low, high) = *ty.scalar() else { return Ok(()) };
    match value.words().iter().find(|word| !(Word::from(low)..=Word::from(high)).contains(word)) {
        Some(word) => fault(span, Problem::OutOfRange(low, high), *word),
        None => Ok(()),
    }
}

impl<'a> Evaluator<'a> {
    pub fn new(world: &'a World, routers: &'a mut Routers, fuel: u64) -> Evaluator<'a> {
        Evaluator { world, routers, locals: Vec::new(), me: 0, fuel }
    }

    /// The value of `expr` with one local bound.
    pub fn with_local(&mut self, local: LocalId, word: Word, expr: &Expr) -> Outcome<Word> {
        self.locals.clear();
        self.locals.push((local, Value::Scalar(word)));
        self.scalar(expr)
    }

    /// The value of `expr` as it is stored under `ty`.
    pub fn stored(&mut self, expr: &Expr, ty: &Type) -> Outcome<Value> {
        let value = self.value(expr)?;
        check_fits(&value, ty, expr.span)?;
        Ok(value)
    }

    fn value(&mut self, expr: &Expr) -> Outcome<Value> {
        Ok(match &expr.kind {
            _ if *expr.ty.scalar() == Type::Invalid => return unknown(),
            ExprKind::Table(words) => Value::Array(words.clone()),
            ExprKind::List(_) | ExprKind::Filled(_) if self.world.words(&expr.ty) > MAX_ARRAY_CELLS => {
                return Err(EvaluationError::TooLarge(expr.span).into());
            }
            ExprKind::List(items) => {
                let mut words = Vec::new();
                for item in items {
                    words.extend(self.stored(item, expr.ty.scalar())?.words());
                }
                Value::Array(words.into())
            }
            ExprKind::Filled(element) => {
                let (element, count) = (self.stored(element, expr.ty.scalar())?, self.world.words(&expr.ty));
                self.burn(count as u64 / 16)?;
                Value::Array(element.words().iter().copied().cycle().take(count).collect())
            }
            ExprKind::Local(local) => self.local(*local)?.clone(),
            ExprKind::Index(_) => {
                let (array, offset) = (self.value(expr.root())?, self.offset_in_root(expr)?);
                let words = &array.words()[offset..][..self.world.words(&expr.ty)];
                if expr.ty.is_array() { Value::Array(words.into()) } else { Value::Scalar(words[0]) }
            }
            ExprKind::Conditional(parts) => {
                let branch = if self.scalar(&parts[0])? != 0 { &parts[1] } else { &parts[2] };
                self.value(branch)?
            }
            ExprKind::Call(function, args) => crate::with_stack(|| self.call(*function, args))?,
            _ => Value::Scalar(self.scalar(expr)?),
        })
    }

    pub fn scalar(&mut self, expr: &Expr) -> Outcome<Word> {
        let span = expr.span;
        Ok(match &expr.kind {
            // Its value may be no place and no index.
            _ if matches!(expr.ty, Type::Invalid) => return unknown(),
            ExprKind::Const(word) => *word,
            ExprKind::Me => self.me,
            ExprKind::Attr(attr, owner) => {
                let owner = self.scalar(owner)? as usize;
                self.world[*attr].values.get(owner).copied().map_or_else(unknown, Ok)?
            }
            ExprKind::GridPlace(pair) => {
                let (x, y) = (self.scalar(&pair[0])?, self.scalar(&pair[1])?);
                let Type::Place(space) = expr.ty else { return unknown() };
                match self.world[space].map.grid.as_ref().and_then(|grid| grid.place_at(x, y)) {
                    Some(place) => Word::from(place),
                    None => return fault(span, Problem::NoSuchCell(space), 0),
                }
            }
            ExprKind::Member(group, index) => {
                let (members, position) = (&self.world[*group].members, self.scalar(index)?);
                if !(0..members.len() as Word).contains(&position) {
                    return fault(index.span, Problem::OutOfBounds(0, members.len() as i32 - 1), position);
                }
                Word::from(members.start) + position
            }
            ExprKind::Retype(inner) => self.scalar(inner)?,
            ExprKind::Unwrap(inner) => match self.scalar(inner)? {
                NONE => return fault(span, Problem::NoneUsed, 0),
                word => word,
            },
            ExprKind::Not(inner) => Word::from(self.scalar(inner)? == 0),
            ExprKind::And(pair) => Word::from(self.scalar(&pair[0])? != 0 && self.scalar(&pair[1])? != 0),
            ExprKind::Or(pair) => Word::from(self.scalar(&pair[0])? != 0 || self.scalar(&pair[1])? != 0),
            ExprKind::Compare(comparison, pair) => {
                let (left, right) = (self.scalar(&pair[0])?, self.scalar(&pair[1])?);
                Word::from(compare(*comparison, left, right, &pair[0].ty))
            }
            ExprKind::Compute(operation, operands) => {
                let a = self.scalar(&operands[0])?;
                apply(*operation, a, operands.get(1).map_or(Ok(0), |b| self.scalar(b))?, span)?
            }
            ExprKind::Hops(pair) | ExprKind::Distance(pair) => {
                let (from, to) = (self.scalar(&pair[0])? as u32, self.scalar(&pair[1])? as u32);
                let Type::Place(space) = pair[0].ty else { return unknown() };
                let router =
                    self.routers.entry(space).or_insert_with(|| Router::new(self.world[space].map.graph.clone()));
                if expr.ty == Type::Real {
                    from_real(router.distance(from, to))
                } else {
                    Word::from(router.hops(from, to))
                }
            }
            ExprKind::Aggregate(fold, binder, body) => self.aggregate(*fold, binder, body, span)?,
            ExprKind::Local(_) | ExprKind::Index(_) | ExprKind::Conditional(_) | ExprKind::Call(..) => {
                self.value(expr)?.words()[0]
            }
            _ => return unknown(),
        })
    }

    fn local(&mut self, local: LocalId) -> Outcome<&mut Value> {
        self.locals.iter_mut().rfind(|(id, _)| *id == local).map_or_else(unknown, |(_, value)| Ok(value))
    }

    /// Where a chain of indices leads to within the array at its root.
    fn offset_in_root(&mut self, part: &Expr) -> Outcome<usize> {
        let ExprKind::Index(pair) = &part.kind else { return Ok(0) };
        let [array, index] = &**pair;
        let Type::Array { index: index_type, element } = &array.ty else { return unknown() };
        let start = self.offset_in_root(array)?;
        let (first, count, value) =
            (index_type.first_index(), self.world.count(index_type) as Word, self.scalar(index)?);
        if !(first..first + count).contains(&value) {
            return fault(index.span, Problem::OutOfBounds(first as i32, (first + count - 1) as i32), value);
        }
        Ok(start + (value - first) as usize * self.world.words(element))
    }

    fn burn(&mut self, amount: u64) -> Outcome<()> {
        self.fuel = self.fuel.checked_sub(amount).ok_or(EvaluationError::OutOfFuel)?;
        Ok(())
    }

    fn elements(&mut self, domain: &'_ Domain) -> Outcome<Box<dyn Iterator<Item = Word> + 'a>> {
        let world = self.world;
        Ok(match domain {
            Domain::Range(low, high) => match self.scalar(low)?..=self.scalar(high)? {
                range if (range.end() - range.start()) as f64 >= MAX_ROUNDS => {
                    return Err(EvaluationError::OutOfFuel.into());
                }
                range => Box::new(range),
            },
            Domain::All(ty @ (Type::Enum(_) | Type::Place(_))) => Box::new(0..world.count(ty) as Word),
            Domain::Neighbors(place @ Expr { ty: Type::Place(space), .. }) => Box::new(
                world[*space].map.graph.neighbors(self.scalar(place)? as u32).iter().map(|place| Word::from(*place)),
            ),
            Domain::Listed(places) => {
                let places = places.clone();
                Box::new((0..places.len()).map(move |index| Word::from(places[index])))
            }
            _ => return unknown(),
        })
    }

    /// Binds the binder's local to `element`, on top of the locals, and tests the filter.
    fn admits(&mut self, binder: &Binder, depth: usize, element: Word) -> Outcome<bool> {
        self.burn(1)?;
        self.locals.truncate(depth);
        self.locals.push((binder.local, Value::Scalar(element)));
        binder.filter.as_ref().map_or(Ok(true), |filter| Ok(self.scalar(filter)? != 0))
    }

    fn aggregate(&mut self, fold: Fold, binder: &Binder, body: &Expr, span: Span) -> Outcome<Word> {
        if let (Fold::Count, Domain::All(ty @ Type::Place(_)), None, Some(1)) =
            (fold, &binder.domain, &binder.filter, body.as_const())
        {
            return Ok(self.world.count(ty) as Word);
        }
        let add = if body.ty == Type::Real { Operation::AddReal } else { Operation::AddInt };
        let better = if matches!(fold, Fold::Min | Fold::ArgMin) { Comparison::Lt } else { Comparison::Gt };
        let (depth, mut count, mut total, mut best) = (self.locals.len(), 0, Word::from(fold == Fold::All), 0);
        for element in self.elements(&binder.domain)? {
            if !self.admits(binder, depth, element)? {
                continue;
            }
            let value = self.scalar(body)?;
            match fold {
                Fold::Any | Fold::All if value != total => {
                    total = value;
                    break;
                }
                Fold::Any | Fold::All => {}
                Fold::Count | Fold::Sum | Fold::Mean => total = apply(add, total, value, span)?,
                _ if count == 0 || compare(better, value, total, &body.ty) => (total, best) = (value, element),
                _ => {}
            }
            count += 1;
        }
        self.locals.truncate(depth);
        match fold {
            Fold::Count | Fold::Any | Fold::All | Fold::Sum => Ok(total),
            _ if count == 0 => fault(span, Problem::Empty(fold.name()), 0),
            Fold::Mean => Ok(from_real(to_real(total) / f64::from(count))),
            Fold::Min | Fold::Max => Ok(total),
            Fold::ArgMin | Fold::ArgMax => Ok(best),
        }
    }

    fn call(&mut self, id: FunctionId, args: &[Expr]) -> Outcome<Value> {
        let function = &self.world[id];
        self.burn(1)?;
        let (me, args) = if function.class.is_some() { (self.scalar(&args[0])?, &args[1..]) } else { (self.me, args) };
        let bound = function.params.iter().zip(args).map(|((local, ty), arg)| Ok((*local, self.stored(arg, ty)?)));
        let (bound, depth) = (bound.collect::<Outcome<Vec<_>>>()?, self.locals.len());
        self.locals.extend(bound);
        let caller = std::mem::replace(&mut self.me, me);
        let flow = self.block(&function.body, &function.returns)?;
        self.me = caller;
        self.locals.truncate(depth);
        match flow {
            Flow::Return(value) => Ok(value),
            Flow::Next if function.returns == Type::Nothing => Ok(Value::Scalar(0)),
            Flow::Next => unknown(),
        }
    }

    fn block(&mut self, block: &Block, returns: &Type) -> Outcome<Flow> {
        let depth = self.locals.len();
        for stmt in block {
            if let Flow::Return(value) = self.stmt(stmt, returns)? {
                return Ok(Flow::Return(value));
            }
        }
        self.locals.truncate(depth);
        Ok(Flow::Next)
    }

    fn stmt(&mut self, stmt: &Stmt, returns: &Type) -> Outcome<Flow> {
        match &stmt.kind {
            StmtKind::Let { local, ty, value } => {
                let value = self.stored(value, ty)?;
                self.locals.push((*local, value));
            }
            StmtKind::Assign { target, operation, value } => self.assign(target, *operation, value, stmt.span)?,
            StmtKind::If { arms, otherwise } => {
                for (guard, body) in arms {
                    if self.scalar(guard)? != 0 {
                        return self.block(body, returns);
                    }
                }
                return self.block(otherwise, returns);
            }
            StmtKind::For { binder, body } => {
                let (depth, mut admitted) = (self.locals.len(), Vec::new());
                for element in self.elements(&binder.domain)? {
                    if self.admits(binder, depth, element)? {
                        admitted.push(element as i32);
                    }
                }
                for element in admitted {
                    self.locals.truncate(depth);
                    self.locals.push((binder.local, Value::Scalar(element.into())));
                    if let Flow::Return(value) = self.block(body, returns)? {
                        return Ok(Flow::Return(value));
                    }
                }
                self.locals.truncate(depth);
            }
            StmtKind::Return(None) => return Ok(Flow::Return(Value::Scalar(0))),
            StmtKind::Return(Some(value)) => return self.stored(value, returns).map(Flow::Return),
            StmtKind::Evaluate(expr) => drop(self.value(expr)?),
            StmtKind::Assert(guard) if self.scalar(guard)? == 0 => return fault(stmt.span, Problem::Assertion, 0),
            StmtKind::Assert(_) => {}
            _ => return unknown(),
        }
        Ok(Flow::Next)
    }

    fn assign(&mut self, target: &Expr, operation: Option<Operation>, value: &Expr, span: Span) -> Outcome<()> {
        let ExprKind::Local(local) = target.root().kind else { return unknown() };
        let offset = self.offset_in_root(target)?;
        let mut value = self.value(value)?;
        let slot = self.local(local)?;
        if let Some(operation) = operation {
            value = Value::Scalar(apply(operation, slot.words()[offset], value.words()[0], span)?);
        }
        check_fits(&value, &target.ty, span)?;
        match slot {
            Value::Array(words) => Arc::make_mut(words)[offset..][..value.words().len()].copy_from_slice(value.words()),
            scalar => *scalar = value,
        }
        Ok(())
    }
}

fn compare(comparison: Comparison, left: Word, right: Word, ty: &Type) -> bool {
    if *ty == Type::Real { comparison.holds(to_real(left), to_real(right)) } else { comparison.holds(left, right) }
}
