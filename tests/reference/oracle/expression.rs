//! Evaluates expressions, from left to right.

use cpss_compiler::model::*;
use cpss_runtime::bytecode::{Operation, Word};

use super::arithmetic::{apply, compare, real, word};
use super::layout::{Binding, Paths};
use super::state::{AgentId, Location, before, same_instant};
use super::statement::Flow;
use super::{Fallible, Fault, Step, require};

/// Whose code is running.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// The index of the agent, place or link.
    pub me: Word,
    /// Set in a protocol, and in the functions that it calls.
    pub binding: Option<Binding>,
}

impl Frame {
    pub fn of(index: usize) -> Frame {
        Frame { me: index as Word, binding: None }
    }

    pub fn in_protocol(agent: AgentId, trigger: usize) -> Frame {
        Frame { me: agent.index as Word, binding: Some(Binding { class: agent.class, trigger }) }
    }
}

impl<'a> Step<'a> {
    pub fn holds(&mut self, guard: &Expr, frame: Frame) -> Fallible<bool> {
        Ok(self.value(guard, frame)? != 0)
    }

    pub fn real(&mut self, expr: &Expr, frame: Frame) -> Fallible<f64> {
        self.value(expr, frame).map(real)
    }

    pub fn agent(&mut self, expr: &Expr, frame: Frame) -> Fallible<AgentId> {
        let Type::Agent(class) = self.resolve(&expr.ty, frame) else { panic!("{:?} is not a class", expr.ty) };
        Ok(AgentId { class, index: self.value(expr, frame)? as usize })
    }

    pub fn resolve(&self, ty: &Type, frame: Frame) -> Type {
        frame.binding.map_or_else(|| ty.clone(), |binding| binding.resolve(self.model, ty))
    }

    fn class(&self, class: ClassId, frame: Frame) -> ClassId {
        if let Type::Agent(resolved) = self.resolve(&Type::Agent(class), frame) { resolved } else { class }
    }

    fn space(&self, place: &Expr, frame: Frame) -> SpaceId {
        let Type::Place(space) = self.resolve(&place.ty, frame) else { panic!("{:?} is not a space", place.ty) };
        space
    }

    fn paths(&self, place: &Expr, frame: Frame) -> &'a Paths {
        &self.oracle.layout.spaces[self.space(place, frame).index()]
    }

    pub fn size(&self, ty: &Type, frame: Frame) -> usize {
        if ty.is_array() { self.model.world.words(&self.resolve(ty, frame)) } else { 1 }
    }

    /// The value of an expression that is not an array.
    pub fn value(&mut self, expr: &Expr, frame: Frame) -> Fallible<Word> {
        let world = &self.model.world;
        Ok(match &expr.kind {
            ExprKind::Const(value) => *value,
            ExprKind::Me => frame.me,
            ExprKind::Now => word(self.state.now),
            ExprKind::Local(_) | ExprKind::Var(..) | ExprKind::Index(_) => {
                let address = self.address(expr, frame, false)?;
                self.load(address, world.is_clock(expr))
            }
            ExprKind::Attr(..) | ExprKind::Call(..) => self.values(expr, frame)?.first().copied().unwrap_or(0),
            ExprKind::Coordinate(axis, place) => {
                let coordinates = world[self.space(place, frame)].coordinates.expect("the space has coordinates");
                let attr = &world[coordinates[*axis]];
                let value = attr.values[self.value(place, frame)? as usize];
                if attr.ty == Type::Real { value } else { word(value as f64) }
            }
            ExprKind::GridPlace(cell) => {
                let cell = (self.value(&cell[0], frame)?, self.value(&cell[1], frame)?);
                let grid = world[self.space(expr, frame)].map.grid.as_ref().expect("the space is a grid");
                let place = grid.cells.iter().position(|(x, y)| (Word::from(*x), Word::from(*y)) == cell);
                place.ok_or(Fault::Error("no such cell"))? as Word
            }
            ExprKind::Member(group, index) => {
                let (index, members) = (self.value(index, frame)?, &world[*group].members);
                require((0..members.len() as Word).contains(&index), "no such member")?;
                Word::from(members.start) + index
            }
            ExprKind::PlaceOf(agent) => {
                let agent = self.agent(agent, frame)?;
                require(self.exists(agent), "the place of a dormant agent")?;
                self.state.agent(agent).place
            }
            ExprKind::At(pair) => {
                let (agent, place) = (self.agent(&pair[0], frame)?, self.value(&pair[1], frame)?);
                Word::from(self.state.agent(agent).is_active() && self.state.agent(agent).place == place)
            }
            ExprKind::Is(agent, status) => {
                let agent = self.agent(agent, frame)?;
                Word::from(self.has_status(agent, *status))
            }
            ExprKind::Retype(inner) => self.value(inner, frame)?,
            ExprKind::Unwrap(inner) => {
                let value = self.value(inner, frame)?;
                require(value != NONE, "none is used")?;
                value
            }
            ExprKind::Not(inner) => Word::from(!self.holds(inner, frame)?),
            ExprKind::And(pair) => Word::from(self.holds(&pair[0], frame)? && self.holds(&pair[1], frame)?),
            ExprKind::Or(pair) => Word::from(self.holds(&pair[0], frame)? || self.holds(&pair[1], frame)?),
            ExprKind::Conditional(parts) => {
                let branch = if self.holds(&parts[0], frame)? { &parts[1] } else { &parts[2] };
                self.value(branch, frame)?
            }
            ExprKind::Compare(comparison, pair) => {
                let (left, right) = (self.value(&pair[0], frame)?, self.value(&pair[1], frame)?);
                Word::from(match pair[0].ty {
                    Type::Real => compare(*comparison, real(left), real(right)),
                    _ => compare(*comparison, left, right),
                })
            }
            ExprKind::CompareTime(comparison, pair) => Word::from(self.compare_time(*comparison, pair, frame)?),
            ExprKind::Compute(operation, operands) => {
                let first = self.value(&operands[0], frame)?;
                let second = operands.get(1).map_or(Ok(0), |operand| self.value(operand, frame))?;
                apply(*operation, first, second)?
            }
            ExprKind::Hops(pair) | ExprKind::Distance(pair) => {
                let (from, to) = (self.value(&pair[0], frame)? as usize, self.value(&pair[1], frame)? as usize);
                let paths = self.paths(&pair[0], frame);
                match expr.kind {
                    ExprKind::Hops(_) => paths.hops[from][to].min(paths.hops.len() as f64) as Word,
                    _ => word(paths.distances[from][to]),
                }
            }
            ExprKind::Aggregate(fold, binder, body) => self.aggregate(*fold, binder, body, frame)?,
            ExprKind::Pick(binder, weight) => {
                let elements = self.elements(binder, frame)?;
                let mut weights = Vec::new();
                for element in &elements {
                    self.bind(binder.local, &[*element]);
                    weights.push(weight.as_ref().map_or(Ok(1.0), |weight| self.real(weight, frame))?);
                }
                elements[self.chance.weighted(&weights)?]
            }
            ExprKind::Flip(probability) => {
                let probability = self.real(probability, frame)?;
                self.chance.weighted(&[1.0 - probability, probability])? as Word
            }
            ExprKind::Draw(delay) => word(self.draw(delay, frame)?),
            other => panic!("{other:?} is not a single value"),
        })
    }

    /// The cells of a value of any type.
    pub fn values(&mut self, expr: &Expr, frame: Frame) -> Fallible<Vec<Word>> {
        let size = self.size(&expr.ty, frame);
        Ok(match &expr.kind {
            ExprKind::Attr(attr, owner) => {
                self.model.world[*attr].values[self.value(owner, frame)? as usize * size..][..size].to_vec()
            }
            ExprKind::Call(function, args) => self.call(*function, args, frame)?,
            _ if !expr.ty.is_array() => vec![self.value(expr, frame)?],
            ExprKind::Table(cells) => cells.to_vec(),
            ExprKind::List(items) => {
                items.iter().map(|item| self.values(item, frame)).collect::<Fallible<Vec<_>>>()?.concat()
            }
            ExprKind::Filled(element) => self.values(element, frame)?.into_iter().cycle().take(size).collect(),
            ExprKind::Conditional(parts) => {
                let branch = if self.holds(&parts[0], frame)? { &parts[1] } else { &parts[2] };
                self.values(branch, frame)?
            }
            _ => {
                let address = self.address(expr, frame, false)?;
                self.state.cells[address..][..size].to_vec()
            }
        })
    }

    pub fn load(&self, address: usize, is_clock: bool) -> Word {
        let cell = self.state.cells[address];
        if is_clock { word(self.state.now - real(cell)) } else { cell }
    }

    /// Where a value is stored. One that is no variable, such as the array that a call returns, is copied first.
    pub fn address(&mut self, expr: &Expr, frame: Frame, to_write: bool) -> Fallible<usize> {
        let world = &self.model.world;
        match &expr.kind {
            ExprKind::Local(local) => Ok(self.locals[local.index()]),
            ExprKind::Var(var, _) if matches!(world[*var].owner, Owner::Protocol(_)) => {
                let address = self.protocol_address(*var, frame);
                Ok(self.referent(*var, frame).map_or(address, |_| self.state.cells[address] as usize))
            }
            ExprKind::Var(var, owner) => {
                let index = owner.as_ref().map_or(Ok(0), |owner| self.value(owner, frame))? as usize;
                if let Owner::Agent(class) = world[*var].owner
                    && !self.exists(AgentId { class, index })
                {
                    let is_literal = world[*var].initial.as_ref().is_some_and(Expr::is_literal);
                    require(is_literal && !to_write, "a variable of a dormant agent")?;
                }
                Ok(self.var_address(*var, index))
            }
            ExprKind::Index(pair) => {
                let Type::Array { index: index_type, .. } = &pair[0].ty else { panic!("only arrays have elements") };
                let array = self.address(&pair[0], frame, to_write)?;
                let mut index = self.value(&pair[1], frame)?;
                if let Type::Range(low, high) = **index_type {
                    require((low.into()..=high.into()).contains(&index), "index out of bounds")?;
                    index -= Word::from(low);
                }
                Ok(array + index as usize * self.size(&expr.ty, frame))
            }
            _ => {
                let cells = self.values(expr, frame)?;
                Ok(self.push(&cells))
            }
        }
    }

    pub fn var_address(&self, var: VarId, owner: usize) -> usize {
        self.oracle.layout.vars[var.index()] + owner * self.model.world.words(&self.model.world[var].ty)
    }

    pub fn protocol_address(&self, var: VarId, frame: Frame) -> usize {
        let Binding { class, trigger } = frame.binding.expect("only a protocol sees its variables");
        let size = self.size(&self.model.world[var].ty, frame);
        self.oracle.layout.protocol_vars[&(class, trigger, var)] + frame.me as usize * size
    }

    /// The caller's variable, if this is a `ref` parameter.
    pub fn referent(&self, var: VarId, frame: Frame) -> Option<&'a Expr> {
        let interaction = frame.binding?.interaction(self.model);
        let params = &self.model.protocols[interaction.protocol.index()].params;
        params.iter().position(|param| *param == (var, true)).map(|position| &interaction.args[position])
    }

    fn push(&mut self, cells: &[Word]) -> usize {
        self.state.cells.extend(cells);
        self.state.cells.len() - cells.len()
    }

    /// One address for each local is enough, as there is no recursion.
    pub fn bind(&mut self, local: LocalId, cells: &[Word]) {
        self.locals[local.index()] = self.push(cells);
    }

    pub fn call(&mut self, function: FunctionId, args: &[Expr], frame: Frame) -> Fallible<Vec<Word>> {
        let args = args.iter().map(|arg| self.values(arg, frame)).collect::<Fallible<Vec<_>>>()?;
        self.invoke(function, &args, frame)
    }

    pub fn invoke(&mut self, function: FunctionId, args: &[Vec<Word>], frame: Frame) -> Fallible<Vec<Word>> {
        let function = &self.model.world[function];
        let (me, args) = if function.class.is_some() { (args[0][0], &args[1..]) } else { (frame.me, args) };
        for ((local, ty), cells) in function.params.iter().zip(args) {
            check_range(cells, ty)?;
            self.bind(*local, cells);
        }
        let Flow::Returned(cells) = self.block(&function.body, Frame { me, ..frame })? else { return Ok(Vec::new()) };
        check_range(&cells, &function.returns).map(|()| cells)
    }

    pub fn draw(&mut self, delay: &Delay, frame: Frame) -> Fallible<f64> {
        let parameters: Vec<f64> =
            delay.parameters.iter().map(|parameter| self.real(parameter, frame)).collect::<Fallible<_>>()?;
        self.chance.draw(delay.distribution, &parameters)
    }

    fn exists(&self, agent: AgentId) -> bool {
        self.state.agent(agent).location != Location::Dormant || self.newborn == Some(agent)
    }

    fn has_status(&self, agent: AgentId, status: Status) -> bool {
        match (status, self.state.agent(agent).location) {
            (Status::Active, _) => self.state.agent(agent).is_active(),
            (Status::Outcome(wanted), Location::Finished { outcome }) => wanted == outcome,
            (Status::Protocol(protocol, wanted), Location::InProtocol { trigger, state }) => {
                Binding { class: agent.class, trigger }.interaction(self.model).protocol == protocol
                    && wanted.is_none_or(|wanted| wanted == state)
            }
            _ => false,
        }
    }

    fn compare_time(&mut self, comparison: Comparison, [clock, bound]: &[Expr; 2], frame: Frame) -> Fallible<bool> {
        let origin = match clock.kind {
            ExprKind::Now => 0.0,
            _ => self.address(clock, frame, false).map(|address| real(self.state.cells[address]))?,
        };
        let (now, crossing) = (self.state.now, origin + self.real(bound, frame)?);
        if before(now, crossing) {
            self.next_crossing = self.next_crossing.min(crossing);
        }
        Ok(if same_instant(now, crossing) {
            compare(comparison, u8::from(self.just_after), 0)
        } else {
            compare(comparison, now, crossing)
        })
    }

    fn aggregate(&mut self, fold: Fold, binder: &Binder, body: &Expr, frame: Frame) -> Fallible<Word> {
        let elements = self.elements(binder, frame)?;
        let mut values = Vec::new();
        for element in &elements {
            self.bind(binder.local, &[*element]);
            values.push(self.value(body, frame)?);
        }
        let is_real = body.ty == Type::Real;
        let add = if is_real { Operation::AddReal } else { Operation::AddInt };
        let sum = || values.iter().try_fold(0, |sum, value| apply(add, sum, *value));
        let number = |position: usize| if is_real { real(values[position]) } else { values[position] as f64 };
        let first_best = |sign: f64| {
            let better =
                |best: usize, other: usize| if sign * number(other) > sign * number(best) { other } else { best };
            (0..values.len()).reduce(better).ok_or(Fault::Error("the least or greatest of nothing"))
        };
        Ok(match fold {
            Fold::Count | Fold::Sum => sum()?,
            Fold::Any => Word::from(values.contains(&1)),
            Fold::All => Word::from(!values.contains(&0)),
            Fold::Mean => apply(Operation::DivReal, sum()?, word(values.len() as f64))?,
            Fold::Min => values[first_best(-1.0)?],
            Fold::Max => values[first_best(1.0)?],
            Fold::ArgMin => elements[first_best(-1.0)?],
            Fold::ArgMax => elements[first_best(1.0)?],
        })
    }

    /// The elements of the domain that pass the filter.
    pub fn elements(&mut self, binder: &Binder, frame: Frame) -> Fallible<Vec<Word>> {
        let elements = self.domain(&binder.domain, frame)?;
        let Some(filter) = &binder.filter else { return Ok(elements) };
        let mut passed = Vec::new();
        for element in elements {
            self.bind(binder.local, &[element]);
            passed.extend(self.holds(filter, frame)?.then_some(element));
        }
        Ok(passed)
    }

    fn domain(&mut self, domain: &Domain, frame: Frame) -> Fallible<Vec<Word>> {
        let world = &self.model.world;
        Ok(match domain {
            Domain::Range(low, high) => (self.value(low, frame)?..=self.value(high, frame)?).collect(),
            Domain::All(ty) => match self.resolve(ty, frame) {
                Type::Agent(class) => self.deployed(class, |_| true),
                ty => (0..world.count(&ty) as Word).collect(),
            },
            Domain::Group(group) => {
                self.deployed(world[*group].class, |id| world[*group].members.contains(&(id.index as u32)))
            }
            Domain::Neighbors(place) => {
                let exits = &self.paths(place, frame).exits[self.value(place, frame)? as usize];
                exits.keys().map(|neighbour| *neighbour as Word).collect()
            }
            Domain::Peers(class, me) => {
                let me = self.agent(me, frame)?;
                self.deployed(self.class(*class, frame), |id| id != me && self.state.agent(id).is_active())
            }
            Domain::At(class, place) => {
                let place = self.value(place, frame)?;
                let is_there = |id| self.state.agent(id).is_active() && self.state.agent(id).place == place;
                self.deployed(self.class(*class, frame), is_there)
            }
            Domain::Outcome(class, outcome) => {
                self.deployed(*class, |id| self.has_status(id, Status::Outcome(*outcome)))
            }
            Domain::Listed(places) => places.iter().map(|place| Word::from(*place)).collect(),
        })
    }

    fn deployed(&self, class: ClassId, passes: impl Fn(AgentId) -> bool) -> Vec<Word> {
        let all = (0..self.model.world[class].size as usize).map(|index| AgentId { class, index });
        let passing = all.filter(|id| self.state.agent(*id).location != Location::Dormant && passes(*id));
        passing.map(|id| id.index as Word).collect()
    }
}

pub fn check_range(cells: &[Word], ty: &Type) -> Fallible<()> {
    let Type::Range(low, high) = *ty.scalar() else { return Ok(()) };
    require(cells.iter().all(|cell| (low.into()..=high.into()).contains(cell)), "a value outside its range")
}
