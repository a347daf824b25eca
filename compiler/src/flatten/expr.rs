//! Expressions, as terms.

use cpss_grammar::Span;
use cpss_maps::Router;
use cpss_runtime::bytecode::{Operation, Word, from_real};

use super::path::{Call, Path, Step, Stop, refuse};
use super::{Detail, Node, Sort, Term, Values};
use crate::integrate::Location;
use crate::model::*;

/// A term with more values than this is not gone through one by one.
const MAX_ALTERNATIVES: usize = 100_000;

const USE_UPPAAL: &str = "export to UPPAAL, or let an exponential timer set a variable in its place";
const USE_INTS: &str = "give its operands smaller ranges, or work with ints";

impl Path<'_> {
    pub fn scalar(&mut self, expr: &Expr) -> Step<Term> {
        crate::with_stack(|| self.evaluate(expr))
    }

    fn pair(&mut self, [a, b]: &[Expr; 2]) -> Step<[Term; 2]> {
        Ok([self.scalar(a)?, self.scalar(b)?])
    }

    fn evaluate(&mut self, expr: &Expr) -> Step<Term> {
        let (sort, span) = (Sort::of(&expr.ty), expr.span);
        Ok(match &expr.kind {
            _ if self.world.is_clock(expr) => return refuse(span, "a clock or `now`", USE_UPPAAL),
            ExprKind::Draw(_) => {
                return refuse(span, "a real that is drawn at random", "export to UPPAAL, or `pick` from a few values");
            }
            ExprKind::Const(word) => self.terms.constant(sort, *word),
            ExprKind::Me => self.me,
            ExprKind::Retype(inner) => self.scalar(inner)?,
            ExprKind::Unwrap(inner) => {
                let value = self.scalar(inner)?;
                self.within(value, 0, Values::LIMIT)
            }
            ExprKind::Attr(attr, owner) => {
                let owner = self.scalar(owner)?;
                let value = self.table(sort, &self.world[*attr].values, owner, 0)?;
                self.terms.named(value, &self.world[*attr].name)
            }
            ExprKind::Index(pair)
                if let (ExprKind::Table(words), Type::Array { index, .. }) = (&pair[0].kind, &pair[0].ty) =>
            {
                let position = self.scalar(&pair[1])?;
                let position = self.checked(position, index);
                self.table(sort, words, position, index.first_index())?
            }
            ExprKind::Member(group, index) => {
                let (members, position) = (&self.world[*group].members, self.scalar(index)?);
                let parts =
                    vec![self.within(position, 0, members.len() as Word - 1), self.terms.int(members.start.into())];
                self.terms.sum(sort, parts)
            }
            ExprKind::GridPlace(cell) => {
                let (Type::Place(space), cell) = (&expr.ty, self.pair(cell)?) else {
                    unreachable!("a cell of a grid is a place")
                };
                let grid = self.world[*space].map.grid.as_ref();
                self.partial(sort, &cell, span, |at| grid?.place_at(at[0], at[1]).map(Word::from))?
            }
            ExprKind::PlaceOf(agent) => {
                let (class, index) = self.live_agent(agent)?;
                self.of_agent(self.cells.places[class.index()], class, index)?
            }
            ExprKind::Is(agent, status) => {
                let (class, agent) = (agent.class(), self.scalar(agent)?);
                self.is_where(class, agent, |location| location.has_status(*status))?
            }
            ExprKind::At(pair) => {
                let [agent, place] = self.pair(pair)?;
                self.is_at(pair[0].class(), agent, place)?
            }
            ExprKind::Not(inner) => {
                let inner = self.scalar(inner)?;
                self.terms.not(inner)
            }
            ExprKind::And(pair) => {
                let left = self.scalar(&pair[0])?;
                self.and_then(left, |path| path.scalar(&pair[1]))?
            }
            ExprKind::Or(pair) => {
                let left = self.scalar(&pair[0])?;
                let undecided = self.terms.not(left);
                let right = self.when(undecided, |path| path.scalar(&pair[1]))?;
                self.terms.or(left, right.unwrap_or(Term::FALSE))
            }
            ExprKind::Compare(comparison, pair) | ExprKind::CompareTime(comparison, pair) => {
                let [a, b] = self.pair(pair)?;
                self.compare(*comparison, a, b, span)?
            }
            ExprKind::Compute(operation, operands) => {
                let operands = operands.iter().map(|operand| self.scalar(operand)).collect::<Step<Vec<_>>>()?;
                self.compute(*operation, sort, &operands, span)?
            }
            ExprKind::Hops(ends) | ExprKind::Distance(ends) => {
                let (space, ends) = (ends[0].space(), self.pair(ends)?);
                let graph = &self.world[space].map.graph;
                let router = self.routers.entry(space).or_insert_with(|| Router::new(graph.clone()));
                let mut length = |at: &[Word]| {
                    let [from, to] = [at[0], at[1]].map(|place| place.clamp(0, graph.places() as Word - 1) as u32);
                    if sort == Sort::Real { from_real(router.distance(from, to)) } else { router.hops(from, to).into() }
                };
                let table = self.terms.tabulate(sort, &ends, &mut length);
                let table = table.map_or_else(
                    || refuse(span, "the paths between all places of so large a space", "make the space smaller"),
                    Ok,
                )?;
                self.terms.named(table, if sort == Sort::Real { "distance" } else { "hops" })
            }
            ExprKind::Aggregate(fold, binder, body) => {
                let value = self.aggregate(*fold, binder, body, span)?;
                self.terms.named(value, fold.name())
            }
            ExprKind::Pick(binder, weight) => self.pick(binder, weight.as_deref())?,
            ExprKind::Flip(probability) => self.flip(probability)?,
            _ => self.words(expr)?[0],
        })
    }

    /// The cells of an array, or the one of a scalar.
    pub fn words(&mut self, expr: &Expr) -> Step<Vec<Term>> {
        let (size, sort) = (self.world.words(&expr.ty), Sort::of(&expr.ty));
        self.terms.work += size as u64;
        self.check_work()?;
        Ok(match &expr.kind {
            _ if self.world.is_clock(expr) => vec![self.scalar(expr)?],
            ExprKind::Table(words) => words.iter().map(|word| self.terms.constant(sort, *word)).collect(),
            ExprKind::List(items) => {
                items.iter().map(|item| self.stored(item, &expr.ty)).collect::<Step<Vec<_>>>()?.concat()
            }
            ExprKind::Filled(value) => self.stored(value, &expr.ty)?.into_iter().cycle().take(size).collect(),
            ExprKind::Local(local) => self.local(*local).clone(),
            ExprKind::Var(var, owner) => {
                let is_preset = self.world[*var].initial.as_ref().is_some_and(Expr::is_literal);
                let row = self.owner(owner.as_deref(), !is_preset)?;
                let column = self.state[self.cells.vars[var.index()]..]
                    [..size * self.world.instances(self.world[*var].owner)]
                    .to_vec();
                self.row(&column, size, sort, row, 0)?
            }
            ExprKind::Index(pair) if let Type::Array { index, .. } = &pair[0].ty => {
                let (array, position) = (self.words(&pair[0])?, self.scalar(&pair[1])?);
                let position = self.checked(position, index);
                self.row(&array, size, sort, position, index.first_index())?
            }
            ExprKind::Conditional(parts) => {
                let guard = self.scalar(&parts[0])?;
                let unguarded = self.terms.not(guard);
                let then = self.when(guard, |path| path.words(&parts[1]))?;
                let otherwise = self.when(unguarded, |path| path.words(&parts[2]))?;
                self.merged(guard, then, otherwise, &expr.ty)
            }
            ExprKind::Call(function, args) => self.call(*function, args)?,
            _ => vec![self.scalar(expr)?],
        })
    }

    pub fn merged(
        &mut self,
        guard: Term,
        then: Option<Vec<Term>>,
        otherwise: Option<Vec<Term>>,
        ty: &Type,
    ) -> Vec<Term> {
        match (then, otherwise) {
            (Some(then), Some(otherwise)) => {
                then.into_iter().zip(otherwise).map(|(a, b)| self.terms.either(guard, a, b)).collect()
            }
            (then, otherwise) => {
                then.or(otherwise).unwrap_or_else(|| vec![self.terms.constant(Sort::of(ty), 0); self.world.words(ty)])
            }
        }
    }

    pub fn local(&mut self, local: LocalId) -> &mut Vec<Term> {
        &mut self.locals.iter_mut().rfind(|(id, _)| *id == local).expect("the checker has resolved every local").1
    }

    /// The value as it is stored under `ty`.
    pub fn stored(&mut self, expr: &Expr, ty: &Type) -> Step<Vec<Term>> {
        let words = if expr.ty.is_array() { self.words(expr)? } else { vec![self.scalar(expr)?] };
        Ok(words.into_iter().map(|word| self.checked(word, ty)).collect())
    }

    pub fn checked(&mut self, value: Term, ty: &Type) -> Term {
        if let Type::Range(low, high) = *ty.scalar() { self.within(value, low.into(), high.into()) } else { value }
    }

    fn within(&mut self, value: Term, low: Word, high: Word) -> Term {
        let fits = self.terms.is_in(value, &Values::between(low, high));
        self.fault_unless(fits);
        value
    }

    /// The values of an index among `count` from `first`.
    pub fn alternatives(&mut self, index: Term, first: Word, count: usize) -> Step<Vec<Word>> {
        let index = self.simplified(index);
        let values = self.terms.values(index).intersection(&Values::between(first, first + count as Word - 1));
        self.terms.work += values.len() as u64;
        if values.len() > MAX_ALTERNATIVES { Err(Stop::TooLarge) } else { Ok(values.iter().collect()) }
    }

    /// Row `index` of cells that come in rows of `size`.
    fn row(&mut self, cells: &[Term], size: usize, sort: Sort, index: Term, first: Word) -> Step<Vec<Term>> {
        let rows = self.alternatives(index, first, cells.len() / size.max(1))?;
        self.terms.work += (rows.len() * size) as u64;
        self.check_work()?;
        let column = |offset: usize| {
            let candidates: Vec<(Word, Term)> =
                rows.iter().map(|row| (*row, cells[(row - first) as usize * size + offset])).collect();
            if candidates.is_empty() { self.terms.constant(sort, 0) } else { self.terms.select(index, &candidates) }
        };
        Ok((0..size).map(column).collect())
    }

    pub fn table(&mut self, sort: Sort, words: &[Word], index: Term, first: Word) -> Step<Term> {
        let mut index = self.simplified(index);
        if self.terms.values(index).len() > MAX_ALTERNATIVES.max(words.len()) {
            let [low, high] = [first, first + words.len() as Word - 1].map(|end| self.terms.int(end));
            let raised = self.terms.apply(Operation::MaxInt, Sort::Int, &[index, low]);
            index = self.terms.apply(Operation::MinInt, Sort::Int, &[raised, high]);
        }
        let entry = |at: Word| {
            words.get((at - first).clamp(0, (words.len() as Word - 1).max(0)) as usize).copied().unwrap_or(0)
        };
        let value = self.terms.lookup(sort, index, &entry);
        self.check_work().map(|()| value)
    }

    /// The row of a variable's owner. An agent must not be dormant if `is_needed`.
    pub fn owner(&mut self, owner: Option<&Expr>, is_needed: bool) -> Step<Term> {
        match owner {
            Some(agent @ Expr { ty: Type::Agent(_), .. }) if is_needed => Ok(self.live_agent(agent)?.1),
            Some(owner) => self.scalar(owner),
            None => Ok(self.terms.int(0)),
        }
    }

    pub fn live_agent(&mut self, agent: &Expr) -> Step<(ClassId, Term)> {
        let (class, index) = (agent.class(), self.scalar(agent)?);
        if (self.world[class].has_dormant || self.is_deploying) && self.being_born != Some((class, index)) {
            let is_dormant = self.is_where(class, index, Location::is_dormant)?;
            self.fault_if(is_dormant);
        }
        Ok((class, index))
    }

    fn of_agent(&mut self, column: usize, class: ClassId, agent: Term) -> Step<Term> {
        if let Some(index) = self.terms.word(agent).filter(|index| (0..self.world[class].size.into()).contains(index)) {
            return Ok(self.state[column + index as usize]);
        }
        let cells = self.state[column..][..self.world[class].size as usize].to_vec();
        Ok(self.row(&cells, 1, Sort::Int, agent, 0)?[0])
    }

    /// Whether the agent's location passes the test.
    pub fn is_where(&mut self, class: ClassId, agent: Term, test: impl Fn(&Location) -> bool) -> Step<Term> {
        let passing = (0..).zip(&self.network[class].locations).filter(|(_, location)| test(location));
        let location = self.of_agent(self.cells.locations[class.index()], class, agent)?;
        Ok(self.terms.is_in(location, &passing.map(|(index, _)| index).collect()))
    }

    pub fn is_at(&mut self, class: ClassId, agent: Term, place: Term) -> Step<Term> {
        let actual = self.of_agent(self.cells.places[class.index()], class, agent)?;
        let (is_there, is_active) =
            (self.terms.compare(Comparison::Eq, actual, place), self.is_where(class, agent, Location::is_active)?);
        Ok(self.terms.and(is_there, is_active))
    }

    /// Reals are compared here where that is possible, so that no target's rounding can change the result.
    pub fn compare(&mut self, comparison: Comparison, a: Term, b: Term, span: Span) -> Step<Term> {
        let direct = self.terms.compare(comparison, a, b);
        if self.terms.sort(a) != Sort::Real || self.terms.word(direct).is_some() {
            return Ok(direct);
        }
        let mut holds =
            |words: &[Word]| Word::from(comparison.holds(Sort::Real.number(words[0]), Sort::Real.number(words[1])));
        let is_finite = [a, b].iter().all(|side| (self.terms.bounds(*side).1 - self.terms.bounds(*side).0).is_finite());
        match self.terms.tabulate(Sort::Bool, &[a, b], &mut holds) {
            Some(table) => Ok(table),
            None if self.detail == Detail::Probabilities && is_finite => Ok(direct),
            None => refuse(span, "a comparison of reals with so many values", USE_INTS),
        }
    }

    pub fn compute(&mut self, operation: Operation, sort: Sort, operands: &[Term], span: Span) -> Step<Term> {
        let (a, b, zero) = (operands[0], operands[operands.len() - 1], self.terms.real(0.0));
        let is_known = self.terms.word(a).and(self.terms.word(b)).is_some();
        let (low, high) = self.terms.bounds(a);
        if !is_known
            && matches!(operation, Operation::Rate | Operation::Weight | Operation::RateOfMean)
            && (high - low).is_finite()
        {
            let invalid = self.compare(
                if operation == Operation::RateOfMean { Comparison::Le } else { Comparison::Lt },
                a,
                zero,
                span,
            )?;
            self.fault_if(invalid);
            let one = self.terms.real(1.0);
            return Ok(if operation == Operation::RateOfMean {
                self.terms.apply(Operation::DivReal, sort, &[one, a])
            } else {
                a
            });
        }
        let may_divide_by_zero =
            operation == Operation::DivReal && self.terms.bounds(b).0 <= 0.0 && self.terms.bounds(b).1 >= 0.0;
        let takes_ints = self.terms.sort(a) == Sort::Int;
        let function = |words: &[Word]| {
            let fits = !takes_ints || words.iter().all(|word| i32::try_from(*word).is_ok());
            fits.then(|| operation.apply(words[0], words[words.len() - 1]).ok())?
        };
        if is_known || may_divide_by_zero || !self.terms.is_expressible(operation, operands) {
            return self.partial(sort, operands, span, function);
        }
        let result = self.terms.apply(operation, sort, operands);
        let (low, high) = self.terms.bounds(result);
        if sort != Sort::Int || low >= i32::MIN.into() && high <= i32::MAX.into() {
            return Ok(result);
        }
        // A target with ints of 32 bits cannot see an overflow in the result, but can look it up in a table.
        self.partial(sort, operands, span, function)
            .or_else(|_| Ok(self.within(result, i32::MIN.into(), i32::MAX.into())))
    }

    /// A function that faults where it has no value.
    fn partial(
        &mut self,
        sort: Sort,
        operands: &[Term],
        span: Span,
        function: impl Fn(&[Word]) -> Option<Word>,
    ) -> Step<Term> {
        let fails = self.terms.tabulate(Sort::Bool, operands, &mut |words| function(words).is_none().into());
        let value = self.terms.tabulate(sort, operands, &mut |words| function(words).unwrap_or(0));
        let Some((fails, value)) = fails.zip(value) else {
            return refuse(span, "this calculation over so many values", USE_INTS);
        };
        self.fault_if(fails);
        Ok(value)
    }

    fn call(&mut self, id: FunctionId, args: &[Expr]) -> Step<Vec<Term>> {
        let function = &self.world[id];
        let (receiver, args) = args.split_at(usize::from(function.class.is_some()));
        let me = receiver.first().map_or(Ok(self.me), |agent| self.scalar(agent))?;
        let bound = function.params.iter().zip(args).map(|((local, ty), arg)| Ok((*local, self.stored(arg, ty)?)));
        let (bound, depth) = (bound.collect::<Step<Vec<_>>>()?, self.locals.len());
        self.locals.extend(bound);
        let caller = std::mem::replace(&mut self.me, me);
        let result = self.returning(&function.body, &function.returns)?;
        self.me = caller;
        self.locals.truncate(depth);
        let result = self.merged(Term::TRUE, result, None, &function.returns);
        Ok(result.into_iter().map(|word| self.terms.named(word, &function.name)).collect())
    }

    /// Runs a block that `return` leaves.
    pub fn returning(&mut self, block: &Block, returns: &Type) -> Step<Option<Vec<Term>>> {
        let conditions = (self.called_if, self.reached_if);
        (self.called_if, self.reached_if) = (self.runs_if(), Term::TRUE);
        let outer = std::mem::replace(&mut self.call, Call::new(returns.clone()));
        self.block(block)?;
        (self.called_if, self.reached_if) = conditions;
        Ok(std::mem::replace(&mut self.call, outer).result)
    }

    fn flip(&mut self, probability: &Expr) -> Step<Term> {
        let (heads, span, one) = (self.scalar(probability)?, probability.span, self.terms.real(1.0));
        if self.detail == Detail::Possibilities
            && self.terms.number(heads).is_some_and(|chance| chance > 0.0 && chance < 1.0)
        {
            self.coins += 1;
            return Ok(self.terms.condition(Node::Coin(self.coins - 1)));
        }
        let tails = self.compute(Operation::SubReal, Sort::Real, &[one, heads], span)?;
        let options = [self.weighted(Term::TRUE, tails, span)?, self.weighted(Term::TRUE, heads, span)?];
        let side = self.draw(&options)?;
        Ok(Term::from(side == Some(1)))
    }
}
