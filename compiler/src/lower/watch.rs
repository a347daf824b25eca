//! Connects reads with writes, so that a step costs what it changes.
//!
//! A task that reads its own row is woken by the writer directly. To read another row it subscribes to it, and stays
//! subscribed until the next write. A read inside a loop subscribes to all that the loop can reach.

use cpss_runtime::bytecode::{Op, Reg, Word};

use super::Lowerer;
use super::frame::{Phase, Watcher};
use super::layout::TasksId;
use super::memory::GraphList;
use super::needs::{Field, Reach, Readers};
use crate::integrate::IN_PLACE;
use crate::model::*;

/// A write tests for this many rows of a field before it touches a query.
const MOST_TESTED_ROWS: usize = 4;

impl Lowerer<'_> {
    /// Records that a row of the field is read here, or all of them.
    pub(super) fn observe(&mut self, field: Field, row: Option<Reg>) {
        if matches!(field, Field::Var(var) if !self.ranges.may_move(var, true) && !self.ranges.may_move(var, false)) {
            return;
        }
        match self.frame.watcher {
            _ if self.is_exhaustive => {}
            Watcher::Nobody => {}
            Watcher::Query(bit) => {
                let row =
                    row.filter(|_| field.row_type(self.world).is_some()).and_then(|row| self.asm.constant_in(row));
                let Readers { queries, queries_of_rows: rows, .. } = self.found.readers_of(field);
                match row.filter(|row| rows.len() < MOST_TESTED_ROWS || rows.contains_key(row)) {
                    Some(row) => *rows.entry(row).or_default() |= bit,
                    None => *queries |= bit,
                }
            }
            Watcher::Tally(index) => drop(self.found.readers_of(field).tallies.insert(index)),
            Watcher::Task(tasks) => self.subscribe(tasks, field, row),
        }
    }

    fn subscribe(&mut self, tasks: TasksId, field: Field, row: Option<Reg>) {
        let (rows, group) = (field.row_type(self.world), &self.layout.tasks[tasks]);
        if row == Some(Reg::ME) && rows.is_some() && rows == group.owner {
            // Every move restarts the stay anyway.
            if !matches!(field, Field::Place(class) if self.layout.classes[class.index()].stay == Some(tasks)) {
                self.found.readers_of(field).owners.insert(tasks);
            }
            return;
        }
        let (reach, index) = row.and_then(|row| self.reach(row, rows)).unwrap_or((Reach::Everything, Reg::ZERO));
        self.found.readers_of(field).subscriptions.insert(reach);
        let rings = self.layout.rings.get(&(field, reach)).copied().unwrap_or_default();
        let nodes = self.memory.ring_nodes(group.count as usize);
        self.asm.emit(Op::Watch { group: tasks as u32, nodes, rings, index });
    }

    /// The narrowest subscription that covers every value that `row` takes in one evaluation.
    fn reach(&self, row: Reg, rows: Option<Type>) -> Option<(Reach, Reg)> {
        if self.is_invariant(row) {
            return Some((Reach::Row, row));
        }
        let mut surroundings = self.frame.loops.iter().flat_map(|outer| &outer.surroundings);
        let (_, ty, centre) = surroundings
            .find(|(item, ty, centre)| *item == row && Some(ty) == rows.as_ref() && self.is_invariant(*centre))?;
        match *ty {
            Type::Place(space) | Type::Link(space) => Some((Reach::Around(space), *centre)),
            Type::Agent(class) => Some((Reach::Residents(class), *centre)),
            _ => None,
        }
    }

    fn is_invariant(&self, register: Reg) -> bool {
        self.frame.loops.first().is_none_or(|outermost| {
            let is_older =
                usize::from(register.0) < outermost.first_temporary && !self.frame.assignable.contains(&register);
            is_older || self.asm.constant_in(register).is_some()
        })
    }

    pub(super) fn has_readers(&self, field: Field) -> bool {
        self.frame.phase == Phase::Running && self.needs.readers.contains_key(&field)
    }

    /// Tells the readers that a row of the field has changed, or all of them.
    pub(super) fn changed(&mut self, field: Field, row: Option<Reg>) {
        let Some(readers) = self.needs.readers.get(&field).filter(|_| self.frame.phase == Phase::Running) else {
            return;
        };
        let Some(index) = row else {
            let rows = field.row_type(self.world).map_or(1, |ty| self.world.count(&ty));
            return self.repeat(0..rows as Word, |this, row, _| this.changed(field, Some(row)));
        };
        for tasks in &readers.owners {
            self.skippable(|this, needless| {
                this.needed_place(field, *tasks, index)
                    .iter()
                    .for_each(|is_right| this.branch(is_right, false, needless));
                this.wake(*tasks, index);
            });
        }
        for reach in &readers.subscriptions {
            let rings = self.layout.rings[&(field, *reach)];
            self.scoped(|this| this.notify(field, *reach, rings, index));
        }
        if readers.queries != 0 {
            self.asm.emit(Op::Touch { queries: readers.queries });
        }
        for (row, queries) in readers.queries_of_rows.iter().filter(|(_, queries)| **queries & !readers.queries != 0) {
            self.skippable(|this, other| {
                let row = this.asm.constant(*row);
                this.jump_if(Comparison::Ne, index, row, false, other);
                this.asm.emit(Op::Touch { queries: *queries });
            });
        }
        readers.tallies.iter().for_each(|tally| self.update_tally(*tally, index));
    }

    /// After an agent's own move, what must be true of the place for its mission or its entries to need a look.
    fn needed_place(&self, field: Field, tasks: TasksId, agent: Reg) -> Option<Expr> {
        let Field::Place(class) = field else { return None };
        let (automaton, layout) = (&self.network[class], self.class_layout(class));
        let is_own_move = self.frame.task == layout.stay
            && self.frame.location == Some(IN_PLACE)
            && self.frame.is_own(agent, class)
            && self.frame.me == agent;
        let guards: Vec<&Expr> = match Some(tasks).filter(|_| is_own_move)? {
            tasks if layout.outcome == Some(tasks) => automaton.outcomes.iter().map(|rule| &rule.guard).collect(),
            tasks if layout.interaction == Some(tasks) => automaton.entries.iter().map(|entry| &entry.guard).collect(),
            _ => return None,
        };
        let tests = guards
            .into_iter()
            .map(|guard| opening_test_of_place(guard).filter(|test| !self.ranges.of(test).may_fault).cloned());
        tests.reduce(|a, b| Some(a?.or(b?)))?
    }

    pub(super) fn wake(&mut self, tasks: TasksId, index: Reg) {
        self.schedule(Op::Wake { group: tasks as u32, index });
    }

    fn notify(&mut self, field: Field, reach: Reach, rings: u32, row: Reg) {
        match reach {
            Reach::Row => self.asm.emit(Op::Notify { rings, index: row }),
            Reach::Everything => self.asm.emit(Op::Notify { rings, index: Reg::ZERO }),
            Reach::Residents(class) => {
                let index = self.place_of(class, row);
                self.asm.emit(Op::Notify { rings, index });
            }
            Reach::Around(space) if field.row_type(self.world) == Some(Type::Link(space)) => {
                let (graph, end) = (&self.world[space].map.graph, self.asm.temporary());
                let ends = self.memory.graph_list(space, graph, GraphList::LinkEnds);
                for base in [ends, ends + graph.links().len() as u32] {
                    self.asm.emit(Op::Lookup { dst: end, base, index: row });
                    self.asm.emit(Op::Notify { rings, index: end });
                }
            }
            Reach::Around(space) => {
                let predecessors = self.cursor_in_row(space, GraphList::Predecessors, row);
                self.walk(predecessors, |this, index, _| this.asm.emit(Op::Notify { rings, index }));
            }
        }
    }
}

/// The start of a guard, if it depends on nothing but constants of the agent's own place.
fn opening_test_of_place(guard: &Expr) -> Option<&Expr> {
    let varies = |part: &Expr| match &part.kind {
        ExprKind::PlaceOf(agent) => !matches!(agent.kind, ExprKind::Me),
        kind => !matches!(
            kind,
            ExprKind::Me
                | ExprKind::Const(_)
                | ExprKind::Attr(..)
                | ExprKind::Compare(..)
                | ExprKind::Not(_)
                | ExprKind::And(_)
                | ExprKind::Or(_)
        ),
    };
    match &guard.kind {
        _ if !guard.contains(&varies) => Some(guard),
        ExprKind::And(pair) => opening_test_of_place(&pair[0]),
        _ => None,
    }
}
