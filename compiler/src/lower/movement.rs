//! The stay of an agent, and the drawing of a link when it ends.

use cpss_runtime::bytecode::{Fired, Op, Reg, Word};

use super::Lowerer;
use super::assembler::Label;
use super::domain::{Cursor, Walk};
use super::frame::Watcher;
use super::layout::TasksId;
use super::memory::GraphList;
use super::storage::Slot;
use crate::analysis::Effects;
use crate::explain::{Note, Problem};
use crate::integrate::{IN_PLACE, MoveRule, Moves};
use crate::model::*;

/// An arc is a neighbour, or a position in the list of neighbours if its link is needed too.
#[derive(Clone, Copy)]
struct Arcs<'m> {
    moves: &'m Moves,
    space: SpaceId,
    with_links: bool,
}

impl Lowerer<'_> {
    pub(super) fn movement(&mut self, class: ClassId, moves: &Moves, tasks: TasksId) {
        let Class { name, space: Some(space), .. } = &self.world[class] else { return };
        let uses_link = |expr: &Expr| expr.contains(&|part| part.is_local(moves.via));
        let with_links = moves.rules.iter().any(|rule| uses_link(&rule.guard) || uses_link(&rule.weight))
            || moves.departures.iter().any(|(body, _)| uses_local(body, moves.via));
        let (arcs, title) = (Arcs { moves, space: *space, with_links }, format!("{name}: stay"));
        self.pace(&moves.stay, tasks, &title, |this, free| {
            this.branch_on_witness(arcs, free);
            this.branch_if_free(arcs, free);
        });

        self.begin(self.routines[tasks][1], Some(tasks), moves.stay.span, format!("{title} ends"));
        self.frame.location = Some(IN_PLACE);
        let arc = self.asm.temporary();
        let departures: Vec<Label> = moves.departures.iter().map(|_| self.asm.label()).collect();
        for rule in &moves.rules {
            self.skippable(|this, none| {
                this.draw_arc(arcs, rule, arc, none);
                this.asm.jump(departures[rule.departure]);
            });
        }
        let blocked = self.asm.label();
        self.asm.jump(blocked);
        for ((body, to), label) in moves.departures.iter().zip(departures) {
            self.asm.bind(label);
            self.scoped(|this| {
                let (neighbor, _) = this.bind_arc(arcs, arc);
                if *to != IN_PLACE {
                    this.note(Note::Departed(class), &[Reg::ME, Reg::HERE, neighbor]);
                    this.go(class, Reg::ME, IN_PLACE, *to);
                }
                this.block(body);
                this.give(Fired::Stepped as Word);
            });
            self.frame.location = Some(IN_PLACE);
        }
        self.asm.bind(blocked);
        self.park(tasks, |this, free| this.branch_if_free(arcs, free));
        if self.is_drawn(tasks) {
            self.emit_check(moves.stay.span, Problem::NoFirstInstant, Reg::ZERO, Op::Fail);
        }
        self.give(Fired::Skipped as Word);
    }

    fn arc_cursor(&mut self, arcs: Arcs) -> Cursor {
        if !arcs.with_links {
            return self.cursor_in_row(arcs.space, GraphList::Neighbors, Reg::HERE);
        }
        Cursor {
            walk: Walk::Counting,
            around: None,
            ..self.cursor_in_row(arcs.space, GraphList::NeighborsAndLinks, Reg::HERE)
        }
    }

    /// Binds the names of the neighbour and the link, and returns their registers.
    fn bind_arc(&mut self, Arcs { moves, space, with_links }: Arcs, arc: Reg) -> (Reg, Option<Reg>) {
        let (neighbor, link) =
            if with_links { (self.asm.temporary(), Some(self.asm.temporary())) } else { (arc, None) };
        if let Some(link) = link {
            self.asm.emit(Op::Lookup { dst: neighbor, base: 0, index: arc });
            self.asm.emit(Op::Lookup {
                dst: link,
                base: self.world[space].map.graph.arc_targets().len() as u32,
                index: arc,
            });
            self.frame.locals.push((moves.via, Slot::Register(link)));
        }
        self.frame.locals.push((moves.to, Slot::Register(neighbor)));
        (neighbor, link)
    }

    /// Runs `body` for each arc out of the agent's place that passes the guard.
    fn each_arc(&mut self, arcs: Arcs, guard: &Expr, body: impl FnOnce(&mut Self, Reg)) {
        self.skippable(|this, end| {
            let (once, each) = this.split_guard(arcs.moves, guard);
            this.branch(&once, false, end);
            let cursor = this.arc_cursor(arcs);
            this.walk(cursor, |this, arc, next| {
                if let (neighbor, Some(link)) = this.bind_arc(arcs, arc)
                    && let Some(innermost) = this.frame.loops.last_mut()
                {
                    innermost.surroundings =
                        vec![(neighbor, Type::Place(arcs.space), Reg::HERE), (link, Type::Link(arcs.space), Reg::HERE)];
                }
                this.branch(&each, false, next);
                body(this, arc);
            });
        });
    }

    /// The start of a guard that is the same for every link, and the rest.
    fn split_guard(&self, moves: &Moves, guard: &Expr) -> (Expr, Expr) {
        let varies = guard.contains(&|part| part.is_local(moves.to) || part.is_local(moves.via));
        match &guard.kind {
            _ if !varies && !self.ranges.of(guard).may_fault => (guard.clone(), Expr::bool(true, guard.span)),
            ExprKind::And(pair) => {
                let (once, each) = self.split_guard(moves, &pair[0]);
                (once, each.and(pair[1].clone()))
            }
            _ => (Expr::bool(true, guard.span), guard.clone()),
        }
    }

    fn draw_arc(&mut self, arcs: Arcs, rule: &MoveRule, dst: Reg, none: Label) {
        let is_uniform = allows(&Expr::bool(true, rule.guard.span), &rule.weight).as_const() == Some(1);
        let (once, each) = self.split_guard(arcs.moves, &rule.guard);
        self.branch(&once, false, none);
        if is_uniform && each.as_const() == Some(1) {
            return self.draw_any_arc(arcs, dst, none);
        }
        self.skippable(|this, drawn| {
            // A first guess that passes is as uniform as a draw among all that pass, and spares testing the others.
            if is_uniform && !this.is_exhaustive && !this.ranges.of(&each).may_fault {
                this.draw_any_arc(arcs, dst, none);
                this.bind_arc(arcs, dst);
                this.branch(&each, true, drawn);
            }
            let weight = (!is_uniform).then_some(&rule.weight);
            this.pick_among(!is_uniform, dst, none, |this| {
                this.each_arc(arcs, &each, |this, arc| this.offer(arc, weight))
            });
        });
    }

    fn draw_any_arc(&mut self, arcs: Arcs, dst: Reg, none: Label) {
        if arcs.with_links {
            let Cursor { cursor, end, .. } = self.arc_cursor(arcs);
            self.asm.emit(Op::PickBetween { dst, first: cursor, end, to: none });
        } else {
            let base = self.memory.graph_list(arcs.space, &self.world[arcs.space].map.graph, GraphList::Neighbors);
            self.asm.emit(Op::PickInRow { dst, base, index: Reg::HERE, to: none });
        }
    }

    /// Like `branch_if_free`, but a jump watches only the one link that it found. The others cannot block the agent.
    fn branch_on_witness(&mut self, arcs: Arcs, free: Label) {
        let guards = self.freeing_guards(arcs);
        if self.is_exhaustive
            || guards.iter().any(|guard| guard.as_const().is_some() || self.ranges.of(guard).may_fault)
        {
            return;
        }
        for guard in &guards {
            self.skippable(|this, none| {
                let witness = this.asm.temporary();
                this.skippable(|this, found| {
                    this.watched_by(Watcher::Nobody, |this| {
                        this.each_arc(arcs, guard, |this, arc| {
                            this.asm.copy(witness, arc);
                            this.asm.jump(found);
                        });
                    });
                    this.asm.jump(none);
                });
                this.bind_arc(arcs, witness);
                this.branch(guard, true, free);
            });
        }
    }

    /// Jumps if some rule allows a link, or may come to by a weight that grows with time.
    fn branch_if_free(&mut self, arcs: Arcs, free: Label) {
        for guard in &self.freeing_guards(arcs) {
            self.each_arc(arcs, guard, |this, _| this.asm.jump(free));
        }
    }

    fn freeing_guards(&self, arcs: Arcs) -> Vec<Expr> {
        let allowed = |rule: &MoveRule| match Effects::of(self.world, &rule.weight).raw_time {
            Some(_) => rule.guard.clone(),
            None => allows(&rule.guard, &rule.weight),
        };
        let guards: Vec<Expr> = arcs.moves.rules.iter().map(allowed).collect();
        // With a rule that allows every link, the others make no difference.
        guards.iter().find(|guard| guard.as_const() == Some(1)).map(|certain| vec![certain.clone()]).unwrap_or(guards)
    }
}
