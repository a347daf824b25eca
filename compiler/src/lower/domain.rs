//! Loops over domains.

use std::ops::Range;

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Op, Operation, Reg, Word, from_real};

use super::Lowerer;
use super::assembler::Label;
use super::frame::{Loop, Phase};
use super::memory::GraphList;
use super::needs::Field;
use super::storage::Slot;
use crate::analysis::{Effects, MAX_ROUNDS};
use crate::explain::Problem;
use crate::integrate::LocationKind;
use crate::model::*;

/// How a cursor becomes an element.
#[derive(Clone, Copy)]
pub enum Walk {
    Counting,
    Listed,
    Collected,
    /// Through a column of the heap.
    Buffer(u32),
}

/// The positions that a loop goes through.
pub struct Cursor {
    pub walk: Walk,
    pub cursor: Reg,
    pub end: Reg,
    pub mark: Option<Reg>,
    /// The type of the elements and the place that they surround, if they do.
    pub around: Option<(Type, Reg)>,
}

impl Lowerer<'_> {
    pub(super) fn may_be_dormant(&self, class: ClassId) -> bool {
        self.world[class].has_dormant || self.frame.phase < Phase::Running
    }

    /// `body` gets the element, and a label that skips to the next.
    pub(super) fn walk(
        &mut self,
        Cursor { walk, cursor, end, mark, around }: Cursor,
        body: impl FnOnce(&mut Self, Reg, Label),
    ) {
        self.scoped(|this| {
            let (first_temporary, item, next) = (this.asm.next_temporary, this.asm.temporary(), this.asm.label());
            let surroundings = around.map(|(ty, centre)| (item, ty, centre)).into_iter().collect();
            this.frame.loops.push(Loop { first_temporary, mark, surroundings });
            this.asm.jump(next);
            let to = this.asm.here();
            if let Walk::Buffer(base) = walk {
                this.asm.emit(Op::Load { dst: item, base, index: item });
            }
            this.scoped(|this| body(this, item, next));
            this.asm.bind(next);
            this.asm.emit(match walk {
                Walk::Counting | Walk::Buffer(_) => Op::Next { item, cursor, end, to },
                Walk::Listed => Op::NextListed { item, cursor, end, to },
                Walk::Collected => Op::NextCollected { item, cursor, end, to },
            });
            this.frame.loops.pop();
            mark.into_iter().for_each(|mark| this.asm.emit(Op::Release { mark }));
        });
    }

    pub(super) fn repeat(&mut self, range: Range<Word>, body: impl FnOnce(&mut Self, Reg, Label)) {
        self.scoped(|this| {
            let cursor = this.cursor_between(Walk::Counting, range);
            this.walk(cursor, body);
        });
    }

    fn cursor_between(&mut self, walk: Walk, range: Range<Word>) -> Cursor {
        let (cursor, first, end) = (self.asm.temporary(), self.asm.constant(range.start), self.asm.constant(range.end));
        self.asm.copy(cursor, first);
        Cursor { walk, cursor, end, mark: None, around: None }
    }

    pub(super) fn cursor_in_row(&mut self, space: SpaceId, which: GraphList, place: Reg) -> Cursor {
        let base = self.memory.graph_list(space, &self.world[space].map.graph, which);
        let (cursor, end) = (self.asm.temporary(), self.asm.temporary());
        self.asm.emit(Op::Row { cursor, end, base, index: place });
        Cursor { walk: Walk::Listed, cursor, end, mark: None, around: Some((Type::Place(space), place)) }
    }

    /// Goes through a domain, and perhaps through more: `membership` tells the rest apart.
    pub(super) fn cursor(&mut self, domain: &Domain) -> Cursor {
        let everyone = |class: &ClassId| 0..Word::from(self.world[*class].size);
        let range = match domain {
            Domain::All(ty) => 0..self.world.count(ty) as Word,
            Domain::Group(group) => {
                Word::from(self.world[*group].members.start)..Word::from(self.world[*group].members.end)
            }
            Domain::Peers(class, _) | Domain::Outcome(class, _) => everyone(class),
            Domain::Listed(places) => {
                let first = Word::from(self.memory.list(places.iter().copied()));
                return self.cursor_between(Walk::Listed, first..first + places.len() as Word);
            }
            Domain::Neighbors(place) => {
                let centre = self.value(place);
                return self.cursor_in_row(place.space(), GraphList::Neighbors, centre);
            }
            Domain::Range(low, high) => {
                let (cursor, end) = (self.asm.temporary(), self.asm.temporary());
                self.value_into(low, cursor);
                let index = self.value(high);
                self.asm.emit(Op::Offset { dst: end, row: Reg::ZERO, stride: 0, index, base: 1 });
                return Cursor { walk: Walk::Counting, cursor, end, mark: None, around: None };
            }
            Domain::At(class, place) => return self.residents(*class, place),
        };
        self.cursor_between(Walk::Counting, range)
    }

    fn residents(&mut self, class: ClassId, place: &Expr) -> Cursor {
        self.found.listed.insert(class);
        let (index, end) = (self.value(place), self.asm.temporary());
        self.observe(Field::Occupancy(class), Some(index));
        let (rings, _) = self.layout.classes[class.index()].residents.unwrap_or_default();
        let buffer = self.memory.cells(self.world[class].size as usize);
        self.asm.emit(Op::Gather { count: end, buffer, rings, index });
        Cursor { end, around: Some((Type::Agent(class), index)), ..self.cursor_between(Walk::Buffer(buffer), 0..0) }
    }

    /// The class of a domain's elements, if they are agents.
    pub(super) fn class_in(&self, domain: &Domain) -> Option<ClassId> {
        match domain {
            Domain::All(Type::Agent(class))
            | Domain::Peers(class, _)
            | Domain::At(class, _)
            | Domain::Outcome(class, _) => Some(*class),
            Domain::Group(group) => Some(self.world[*group].class),
            _ => None,
        }
    }

    /// The class whose agents the cursor goes through, if only some of them are in the domain.
    pub(super) fn sifted_class(&self, domain: &Domain) -> Option<ClassId> {
        let class = self.class_in(domain)?;
        match domain {
            Domain::At(..) => None,
            Domain::All(_) | Domain::Group(_) => self.may_be_dormant(class).then_some(class),
            _ => Some(class),
        }
    }

    /// Jumps unless the element belongs to the domain and passes the filter, and binds its name.
    fn admit(&mut self, binder: &Binder, item: Reg, rejected: Label) {
        if let Domain::Peers(class, host) = &binder.domain
            && host.ty == Type::Agent(*class)
        {
            let host = self.value(host);
            self.jump_if(Comparison::Eq, item, host, false, rejected);
        }
        if let Some(class) = self.sifted_class(&binder.domain) {
            let locations = &self.network[class].locations;
            let belongs = |location: usize| match binder.domain {
                Domain::Peers(..) => locations[location].is_active(),
                Domain::Outcome(_, outcome) => locations[location].kind == LocationKind::Outcome(outcome),
                _ => locations[location].kind != LocationKind::Dormant,
            };
            self.observe(Field::Life(class), Some(item));
            self.branch_on_location(class, item, |location| !belongs(location), rejected);
        }
        self.bind_element(binder, item);
        binder.filter.iter().for_each(|filter| self.branch(filter, false, rejected));
    }

    fn bind_element(&mut self, binder: &Binder, item: Reg) {
        self.frame.locals.push((binder.local, Slot::Register(item)));
        self.frame.alive.extend(self.class_in(&binder.domain).map(|_| item));
    }

    /// Runs a `body` that changes nothing for each element.
    pub(super) fn each(&mut self, binder: &Binder, body: impl FnOnce(&mut Self, Reg, Label)) {
        self.scoped(|this| {
            let cursor = this.nearby_cursor(binder).unwrap_or_else(|| this.cursor(&binder.domain));
            let outer = this.frame.rounds;
            if let Domain::Range(_, high) = &binder.domain {
                this.frame.rounds = Some(this.checked_rounds(&cursor, high.span));
            }
            this.walk(cursor, |this, item, next| {
                this.admit(binder, item, next);
                body(this, item, next);
            });
            this.frame.rounds = outer;
        });
    }

    /// Faults at once where a step would go on for hours.
    fn checked_rounds(&mut self, Cursor { cursor, end, .. }: &Cursor, span: Span) -> Reg {
        let (rounds, first, most) =
            (self.asm.temporary(), self.asm.temporary(), self.asm.constant(from_real(MAX_ROUNDS)));
        self.operate(Operation::ToReal, rounds, *end, Reg::ZERO, span);
        self.operate(Operation::ToReal, first, *cursor, Reg::ZERO, span);
        self.operate(Operation::SubReal, rounds, rounds, first, span);
        self.frame.rounds.into_iter().for_each(|outer| self.operate(Operation::MulReal, rounds, rounds, outer, span));
        self.or_fail(span, Problem::TooManyRounds, Reg::ZERO, |this, excessive| {
            this.jump_if(Comparison::Gt, rounds, most, true, excessive);
        });
        rounds
    }

    /// The elements are fixed when a loop starts, so they are collected first if its body could change them.
    pub(super) fn each_despite(
        &mut self,
        binder: &Binder,
        changes_elements: bool,
        body: impl FnOnce(&mut Self, Reg, Label),
    ) {
        if !changes_elements {
            return self.each(binder, body);
        }
        self.scoped(|this| {
            let (mark, cursor, end) = (this.asm.temporary(), this.asm.temporary(), this.asm.temporary());
            this.asm.emit(Op::Mark { dst: mark });
            this.each(binder, |this, item, _| this.asm.emit(Op::Collect { item }));
            this.asm.copy(cursor, mark);
            this.asm.emit(Op::Mark { dst: end });
            this.walk(
                Cursor { walk: Walk::Collected, cursor, end, mark: Some(mark), around: None },
                |this, item, next| {
                    this.bind_element(binder, item);
                    body(this, item, next);
                },
            );
        });
    }

    pub(super) fn is_changed_by(&self, binder: &Binder, body: &Effects) -> bool {
        let has_tests = binder.filter.is_some() || self.sifted_class(&binder.domain).is_some();
        has_tests && !body.writes.is_empty() && !Effects::of_binder(self.world, binder).reads.is_disjoint(&body.writes)
    }

    /// Jumps out of all loops but the outer `depth`.
    pub(super) fn leave_loops(&mut self, depth: usize, to: Label) {
        if let Some(mark) = self.frame.loops[depth..].iter().find_map(|left| left.mark) {
            self.asm.emit(Op::Release { mark });
        }
        self.asm.jump(to);
    }
}
