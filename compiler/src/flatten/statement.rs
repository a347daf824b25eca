//! Statements, as changes to the terms of the state.

use cpss_runtime::bytecode::Word;

use super::path::{Path, Step};
use super::{Sort, Term};
use crate::integrate::{IN_PLACE, Location, LocationKind};
use crate::model::*;

impl Path<'_> {
    pub fn block(&mut self, block: &Block) -> Step<()> {
        let (depth, outer) = (self.locals.len(), self.reached_if);
        for stmt in block {
            self.reached_if = self.terms.and_not(outer, self.call.has_returned);
            if self.reached_if == Term::FALSE {
                break;
            }
            self.check_work()?;
            self.statement(stmt)?;
        }
        self.reached_if = outer;
        self.locals.truncate(depth);
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Step<()> {
        match &stmt.kind {
            StmtKind::Let { local, ty, value } => {
                let words = self.stored(value, ty)?;
                let words = words.into_iter().map(|word| self.terms.named(word, &self.world[*local])).collect();
                self.locals.push((*local, words));
            }
            // A clock that nothing reads does no harm, and reading one is refused.
            StmtKind::Assign { target, operation: None, value } if self.world.is_clock(target) => {
                self.scalar(value)?;
            }
            StmtKind::Assign { target, operation, value } => {
                let (offsets, mut words) = (self.offsets(target)?, self.stored(value, &Type::Int)?);
                if let Some(operation) = operation {
                    let mut old = self.terms.constant(Sort::of(&target.ty), 0);
                    if self.world.is_clock(target) {
                        self.scalar(target)?;
                    }
                    for (position, (condition, offset)) in offsets.iter().enumerate() {
                        let cell = *self.cell_of(target.root(), *offset);
                        old = if position == 0 { cell } else { self.terms.either(*condition, cell, old) };
                    }
                    words = vec![self.compute(*operation, Sort::of(&target.ty), &[old, words[0]], stmt.span)?];
                }
                let words: Vec<Term> = words.into_iter().map(|word| self.checked(word, &target.ty)).collect();
                let runs = if let ExprKind::Local(_) = target.root().kind { self.reached_if } else { self.runs_if() };
                for (condition, offset) in offsets {
                    let condition = self.terms.and(runs, condition);
                    for (position, word) in words.iter().enumerate() {
                        let old = *self.cell_of(target.root(), offset + position);
                        *self.cell_of(target.root(), offset + position) = self.terms.either(condition, *word, old);
                    }
                }
            }
            StmtKind::If { arms, otherwise } => {
                let mut remaining = Term::TRUE;
                for (guard, body) in arms {
                    let holds = self.when(remaining, |path| path.scalar(guard))?.unwrap_or(Term::FALSE);
                    let holds = self.simplified(holds);
                    let taken = self.terms.and(remaining, holds);
                    self.when(taken, |path| path.block(body))?;
                    remaining = self.terms.and_not(remaining, holds);
                }
                self.when(remaining, |path| path.block(otherwise))?;
            }
            StmtKind::For { binder, body } => {
                for (belongs, item) in self.elements(binder)? {
                    self.when(belongs, |path| {
                        path.locals.push((binder.local, vec![item]));
                        path.block(body)
                    })?;
                }
            }
            StmtKind::Scope(body) => drop(self.returning(body, &Type::Nothing)?),
            StmtKind::Return(value) => {
                let returns = self.call.returns.clone();
                let (words, earlier) =
                    (value.as_ref().map(|value| self.stored(value, &returns)).transpose()?, self.call.result.take());
                self.call.result = Some(self.merged(self.call.has_returned, earlier, words, &returns));
                self.call.has_returned = self.terms.or(self.call.has_returned, self.reached_if);
            }
            StmtKind::Evaluate(expr) | StmtKind::Contact(expr) => drop(self.words(expr)?),
            StmtKind::Assert(guard) => {
                let holds = self.scalar(guard)?;
                self.fault_unless(holds);
            }
            StmtKind::Put { agent, place } => {
                let ((class, agent), place) = (self.live_agent(agent)?, self.scalar(place)?);
                for index in self.alternatives(agent, 0, self.world[class].size as usize)? {
                    let is_meant = self.terms.equals(agent, index);
                    self.when(is_meant, |path| path.put(class, index, place))?;
                }
            }
            StmtKind::Spawn { group, at, with } => self.spawn(*group, at.as_ref(), with)?,
        }
        Ok(())
    }

    fn cell_of(&mut self, root: &Expr, offset: usize) -> &mut Term {
        match root.kind {
            ExprKind::Var(var, _) => &mut self.state[self.cells.vars[var.index()] + offset],
            ExprKind::Local(local) => &mut self.local(local)[offset],
            _ => unreachable!("only variables and locals are assigned"),
        }
    }

    /// Where the target may start within its variable, each with the condition for that.
    fn offsets(&mut self, target: &Expr) -> Step<Vec<(Term, usize)>> {
        let (outer, index, first, count) = match &target.kind {
            ExprKind::Var(var, owner) => (
                vec![(Term::TRUE, 0)],
                self.owner(owner.as_deref(), true)?,
                0,
                self.world.instances(self.world[*var].owner),
            ),
            ExprKind::Index(pair) if let Type::Array { index, .. } = &pair[0].ty => {
                let (outer, position) = (self.offsets(&pair[0])?, self.scalar(&pair[1])?);
                (outer, self.checked(position, index), index.first_index(), self.world.count(index))
            }
            _ => return Ok(vec![(Term::TRUE, 0)]),
        };
        let (rows, size, mut offsets) =
            (self.alternatives(index, first, count)?, self.world.words(&target.ty), Vec::new());
        for row in &rows {
            let is_meant = if rows.len() == 1 { Term::TRUE } else { self.terms.equals(index, *row) };
            offsets.extend(outer.iter().map(|(condition, start)| {
                (self.terms.and(*condition, is_meant), start + (row - first) as usize * size)
            }));
            self.check_work()?;
        }
        Ok(offsets)
    }

    /// Gives a whole variable of an agent, a place or a link its value.
    pub fn set(&mut self, var: VarId, row: usize, value: &Expr) -> Step<()> {
        let (ty, is_clock) = (&self.world[var].ty, self.world[var].is_clock);
        for (position, word) in self.stored(value, ty)?.into_iter().enumerate().filter(|_| !is_clock) {
            self.write(self.cells.vars[var.index()] + row * self.world.words(ty) + position, Term::TRUE, word);
        }
        Ok(())
    }

    fn put(&mut self, class: ClassId, agent: Word, place: Term) -> Step<()> {
        let (item, row, in_place) = (self.terms.int(agent), agent as usize, self.terms.int(IN_PLACE as Word));
        let is_active = self.is_where(class, item, Location::is_active)?;
        let is_travelling = self.is_where(class, item, |location| location.kind == LocationKind::Travel)?;
        self.write(self.cells.locations[class.index()] + row, is_travelling, in_place);
        self.write(self.cells.places[class.index()] + row, is_active, place);
        for armed in self.network[class].entries.iter().filter_map(|entry| entry.armed) {
            self.write(self.cells.vars[armed.index()] + row, is_active, Term::TRUE);
        }
        Ok(())
    }

    fn spawn(&mut self, group: GroupId, at: Option<&Expr>, with: &[(VarId, Expr)]) -> Step<()> {
        let (Group { class, members, .. }, counter, runs) =
            (&self.world[group], self.cells.spawned[group.index()], self.runs_if());
        if !self.decide(runs)? {
            return Ok(());
        }
        let spawned = self.split(self.state[counter])?;
        self.fault_if(Term::from(!(0..members.len() as Word).contains(&spawned)));
        self.stop_at_fault()?;
        self.state[counter] = self.terms.int(spawned + 1);
        self.bring_to_life(*class, members.start as usize + spawned as usize, at, with, self.me)
    }

    /// `with` is evaluated for `author`, as its `Me`.
    pub fn bring_to_life(
        &mut self,
        class: ClassId,
        agent: usize,
        at: Option<&Expr>,
        with: &[(VarId, Expr)],
        author: Term,
    ) -> Step<()> {
        if let Some(at) = at {
            self.state[self.cells.places[class.index()] + agent] = self.scalar(at)?;
        }
        self.me = self.terms.int(agent as Word);
        self.being_born = Some((class, self.me));
        for var in &self.world[class].vars {
            self.world[*var]
                .initial
                .iter()
                .filter(|initial| !initial.is_literal())
                .try_for_each(|initial| self.set(*var, agent, initial))?;
        }
        self.me = author;
        with.iter().try_for_each(|(var, value)| self.set(*var, agent, value))?;
        self.being_born = None;
        self.state[self.cells.locations[class.index()] + agent] = self.terms.int(IN_PLACE as Word);
        Ok(())
    }
}
