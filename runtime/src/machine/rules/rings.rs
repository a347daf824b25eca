//! Circular lists in one array. They hold the tasks that watch a value, and the agents at a place.
//!
//! A ring is named by its own head node, and a node in no ring points at itself, so joining and leaving never branch.

use crate::machine::engine::{Engine, Flow};
use crate::machine::values::{Cell, Int, Run};

impl<'e, E: Engine> Run<'e, E> {
    #[inline(always)]
    fn previous(self, node: Int<'e, E>) -> Cell<'e, E> {
        self.at(self.0.plan().ring_previous, node)
    }

    #[inline(always)]
    pub fn next(self, node: Int<'e, E>) -> Cell<'e, E> {
        self.at(self.0.plan().ring_next, node)
    }

    /// A node always has the same payload.
    #[inline(always)]
    pub fn payload(self, node: Int<'e, E>) -> Cell<'e, E> {
        self.at(self.0.plan().ring_payloads, node)
    }

    #[inline(always)]
    pub fn isolate(self, node: Int<'e, E>) {
        self.previous(node).set(node);
        self.next(node).set(node);
    }

    #[inline(always)]
    fn bypass(self, node: Int<'e, E>) {
        let (previous, next) = (self.previous(node).get(), self.next(node).get());
        self.next(previous).set(next);
        self.previous(next).set(previous);
    }

    /// Moves `node` to `ring` from whatever ring it is in.
    #[inline(always)]
    pub(super) fn join(self, node: Int<'e, E>, ring: Int<'e, E>, payload: Int<'e, E>) {
        self.bypass(node);
        let first = self.next(ring).get();
        self.next(ring).set(node);
        self.previous(first).set(node);
        self.previous(node).set(ring);
        self.next(node).set(first);
        self.payload(node).set(payload);
    }

    #[inline(always)]
    pub(super) fn leave(self, node: Int<'e, E>) {
        self.bypass(node);
        self.isolate(node);
    }

    /// Empties a ring, waking each task in it.
    #[inline(always)]
    pub(super) fn notify(self, ring: Int<'e, E>) -> Flow<E> {
        let node = self.variable(self.next(ring).get());
        self.try_when(node.get().is_not(ring), || {
            self.isolate(ring);
            self.0.repeat(|| {
                let (this, next) = (node.get(), self.next(node.get()).get());
                self.isolate(this);
                self.wake_any(self.payload(this).get());
                node.set(next);
                self.leave_if(next.is(ring))
            })
        })
    }
}
