//! Runs blocks, and gives variables and agents their first values.

use cpss_compiler::model::*;
use cpss_runtime::bytecode::Word;

use super::arithmetic::{apply, real, word};
use super::expression::{Frame, check_range};
use super::state::{AgentId, Location, TimerId};
use super::{Fallible, Fault, Step, require};

pub enum Flow {
    Continues,
    Returned(Vec<Word>),
}

impl Step<'_> {
    pub fn begin(&mut self) -> Fallible<()> {
        let world = &self.model.world;
        self.state.has_begun = true;
        // These can be read while their owner is dormant.
        for var in world.classes.iter().flat_map(|class| &class.vars) {
            if world[*var].initial.as_ref().is_some_and(Expr::is_literal) {
                self.initialise_all(*var)?;
            }
        }
        self.model.environment.vars.iter().try_for_each(|var| self.initialise_all(*var))?;
        for group in world.groups.iter().filter(|group| !group.is_dormant) {
            for index in group.members.clone() {
                let agent = AgentId { class: group.class, index: index as usize };
                self.bind(group.index, &[Word::from(index - group.members.start)]);
                self.deploy(agent, group.at.as_ref(), &group.with, Frame::of(agent.index))?;
            }
        }
        self.run(&self.model.environment.init, Frame::default())
    }

    fn initialise_all(&mut self, id: VarId) -> Fallible<()> {
        let var = &self.model.world[id];
        for owner in 0..self.model.world.instances(var.owner) {
            let special = var.overrides.iter().find(|(index, _)| *index as usize == owner).map(|(_, value)| value);
            self.initialise(id, self.var_address(id, owner), special.or(var.initial.as_ref()), Frame::of(owner))?;
        }
        Ok(())
    }

    pub fn initialise(&mut self, var: VarId, address: usize, value: Option<&Expr>, frame: Frame) -> Fallible<()> {
        let Some(value) = value else { return Ok(()) };
        let (cells, var) = (self.values(value, frame)?, &self.model.world[var]);
        self.store(address, &cells, &var.ty, var.is_clock)
    }

    /// `at` and `with` belong to `frame`, and the initialisers to the new agent.
    fn deploy(&mut self, agent: AgentId, at: Option<&Expr>, with: &[(VarId, Expr)], frame: Frame) -> Fallible<()> {
        self.state.agent_mut(agent).place = at.map_or(Ok(0), |place| self.value(place, frame))?;
        self.newborn = Some(agent);
        let world = &self.model.world;
        for var in &world[agent.class].vars {
            let address = self.var_address(*var, agent.index);
            self.initialise(*var, address, world[*var].initial.as_ref(), Frame::of(agent.index))?;
        }
        for (var, value) in with {
            self.initialise(*var, self.var_address(*var, agent.index), Some(value), frame)?;
        }
        self.state.agent_mut(agent).location = Location::InPlace;
        Ok(())
    }

    fn store(&mut self, address: usize, cells: &[Word], ty: &Type, is_clock: bool) -> Fallible<()> {
        check_range(cells, ty)?;
        self.state.cells[address..][..cells.len()].copy_from_slice(cells);
        if is_clock {
            self.state.cells[address] = word(self.state.now - real(cells[0]));
        }
        Ok(())
    }

    /// Runs a block that is no function's.
    pub fn run(&mut self, block: &Block, frame: Frame) -> Fallible<()> {
        self.block(block, frame).map(drop)
    }

    pub fn block(&mut self, block: &Block, frame: Frame) -> Fallible<Flow> {
        for stmt in block {
            if let returned @ Flow::Returned(_) = self.statement(&stmt.kind, frame)? {
                return Ok(returned);
            }
        }
        Ok(Flow::Continues)
    }

    fn statement(&mut self, stmt: &StmtKind, frame: Frame) -> Fallible<Flow> {
        let world = &self.model.world;
        match stmt {
            StmtKind::Let { local, ty, value } => {
                let cells = self.values(value, frame)?;
                check_range(&cells, ty)?;
                self.bind(*local, &cells);
            }
            StmtKind::Assign { target, operation, value } => {
                let (address, is_clock) = (self.address(target, frame, true)?, world.is_clock(target));
                let cells = match operation {
                    Some(operation) => {
                        let operand = self.value(value, frame)?;
                        vec![apply(*operation, self.load(address, is_clock), operand)?]
                    }
                    None => self.values(value, frame)?,
                };
                if let ExprKind::Var(var, _) = target.root().kind
                    && let Some(referent) = self.referent(var, frame)
                {
                    check_range(&cells, &referent.ty)?;
                }
                self.store(address, &cells, &target.ty, is_clock)?;
            }
            StmtKind::If { arms, otherwise } => {
                for (guard, body) in arms {
                    if self.holds(guard, frame)? {
                        return self.block(body, frame);
                    }
                }
                return self.block(otherwise, frame);
            }
            StmtKind::For { binder, body } => {
                for element in self.elements(binder, frame)? {
                    self.bind(binder.local, &[element]);
                    if let returned @ Flow::Returned(_) = self.block(body, frame)? {
                        return Ok(returned);
                    }
                }
            }
            StmtKind::Scope(body) => self.run(body, frame)?,
            StmtKind::Return(None) => return Ok(Flow::Returned(Vec::new())),
            StmtKind::Return(Some(value)) => return self.values(value, frame).map(Flow::Returned),
            StmtKind::Evaluate(expr) => drop(self.values(expr, frame)?),
            StmtKind::Assert(guard) => require(self.holds(guard, frame)?, "a failed assertion")?,
            StmtKind::Contact(peer) => {
                let peer = self.value(peer, frame)?;
                if let Some(handler) = frame.binding.and_then(|binding| binding.interaction(self.model).contact) {
                    self.invoke(handler, &[vec![frame.me], vec![peer]], frame)?;
                }
            }
            StmtKind::Put { agent, place } => {
                let (agent, place) = (self.agent(agent, frame)?, self.value(place, frame)?);
                require(self.state.agent(agent).location != Location::Dormant, "a dormant agent is put")?;
                if self.state.agent(agent).is_active() {
                    self.relocate(agent, place);
                }
            }
            StmtKind::Spawn { group, at, with } => {
                let Group { class, members, .. } = &world[*group];
                let mut members = members.clone().map(|index| AgentId { class: *class, index: index as usize });
                let agent = members.find(|id| self.state.agent(*id).location == Location::Dormant);
                self.deploy(agent.ok_or(Fault::Error("the pool is exhausted"))?, at.as_ref(), with, frame)?;
            }
        }
        Ok(Flow::Continues)
    }

    /// What `put` and the end of a move have in common.
    pub fn relocate(&mut self, id: AgentId, place: Word) {
        self.state.deadlines.retain(|timer, _| ![TimerId::Stay(id), TimerId::Travel(id)].contains(timer));
        let agent = self.state.agent_mut(id);
        agent.place = place;
        agent.armed.fill(true);
        if let Location::Travelling { .. } = agent.location {
            agent.location = Location::InPlace;
        }
    }
}
