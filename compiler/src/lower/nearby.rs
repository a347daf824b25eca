//! Loops over the peers within some hops, as in every radio, which need not look at all the others.

use cpss_runtime::bytecode::{Op, Reg};

use super::Lowerer;
use super::domain::{Cursor, Walk};
use super::frame::{Phase, Watcher};
use crate::model::*;

/// With fewer agents, testing each is quicker than searching around a place.
const FEWEST_AGENTS: u32 = 32;

impl Lowerer<'_> {
    /// Goes through the peers that can pass the filter, and perhaps through more, if it starts with a test of `hops`.
    pub(super) fn nearby_cursor(&mut self, binder: &Binder) -> Option<Cursor> {
        let Domain::Peers(class, _) = binder.domain else { return None };
        // A guard that is being watched must also hear of the peers that come closer.
        let is_worthwhile = self.world[class].size >= FEWEST_AGENTS
            && self.frame.watcher == Watcher::Nobody
            && self.frame.phase == Phase::Running
            && !self.is_exhaustive;
        let (centre, limit) = self.radius_test(binder.filter.as_ref().filter(|_| is_worthwhile)?, binder.local)?;
        self.found.listed.insert(class);
        let (rings, _) = self.class_layout(class).residents.unwrap_or_default();
        let size = self.world[class].size;
        let buffer = self.memory.cells(size as usize);
        let nearby = self.memory.list([centre.space().0, rings, buffer, size]);
        let (index, limit, cursor, end) =
            (self.value(centre), self.value(limit), self.asm.temporary(), self.asm.temporary());
        self.asm.emit(Op::GatherNear { count: end, nearby, index, limit });
        self.asm.copy(cursor, Reg::ZERO);
        Some(Cursor { walk: Walk::Buffer(buffer), cursor, end, mark: None, around: None })
    }

    /// The place and the limit, if a filter opens with `hops(place, peer.here) <= limit` or with `<`.
    fn radius_test<'x>(&self, filter: &'x Expr, peer: LocalId) -> Option<(&'x Expr, &'x Expr)> {
        let (hops, limit) = match &filter.kind {
            ExprKind::And(pair) => return self.radius_test(&pair[0], peer),
            ExprKind::Compare(Comparison::Le | Comparison::Lt, sides) => (&sides[0], &sides[1]),
            _ => return None,
        };
        let ExprKind::Hops(ends) = &hops.kind else { return None };
        let is_of_peer = |end: &Expr| matches!(&end.kind, ExprKind::PlaceOf(agent) if agent.is_local(peer));
        let centre = match ends.each_ref().map(is_of_peer) {
            [false, true] => &ends[0],
            [true, false] if self.world[ends[0].space()].map.graph.is_two_way() => &ends[1],
            _ => return None,
        };
        let is_fixed = |expr: &Expr| !expr.contains(&|part| part.is_local(peer)) && !self.ranges.of(expr).may_fault;
        (is_fixed(centre) && is_fixed(limit)).then_some((centre, limit))
    }
}
