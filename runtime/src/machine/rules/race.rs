//! Starting and stopping timers, and the race between the exponential ones.
//!
//! Timers that share a constant rate form a packed set, drawn from in constant time. Timers with rates of their own
//! form a tree of partial sums, drawn from in logarithmic time. Sums are recomputed, never adjusted, so they do not
//! drift. Other delays are left to `drawn`.

use crate::bytecode::TimerKind;
use crate::machine::drawn;
use crate::machine::engine::{Engine, Flow};
use crate::machine::plan::{Group, Stage};
use crate::machine::values::{Cell, Int, Real, Run};

/// The phases of an exponential timer.
const OFF: u32 = 0;
const RUNNING: u32 = 1;
/// Blocked, until something that it watches changes.
const PARKED: u32 = 2;

impl<'e, E: Engine> Run<'e, E> {
    #[inline(always)]
    fn phase(self, timer: Int<'e, E>) -> Cell<'e, E> {
        self.at(self.0.plan().tasks.state, timer)
    }

    /// Starts a timer afresh. An exponential one has no memory, so it may simply keep running.
    #[inline(always)]
    pub(super) fn start(self, group: &Group, timer: Int<'e, E>) {
        match group.timer {
            Some(TimerKind::Steady { rate }) => self.when(self.phase(timer).get().is_not(RUNNING), || {
                self.phase(timer).set(RUNNING);
                self.set_deaf(timer, true);
                let slot = self.resize(group, rate, 1) - 1;
                self.at(group.lane.members, slot).set(timer);
                self.at(self.0.plan().tasks.slot, timer).set(slot);
            }),
            Some(TimerKind::Varying) => {
                self.phase(timer).set(RUNNING);
                self.set_deaf(timer, false);
                self.wake(timer, Stage::Timers);
            }
            _ => self.delegate(drawn::start, [timer]),
        }
    }

    #[inline(always)]
    pub(super) fn stop(self, group: &Group, timer: Int<'e, E>) {
        if group.timer == Some(TimerKind::Drawn) {
            return self.delegate(drawn::stop, [timer]);
        }
        let was_running = self.phase(timer).get().is(RUNNING);
        self.phase(timer).set(OFF);
        self.set_deaf(timer, true);
        self.when(was_running, || match group.timer {
            Some(TimerKind::Steady { rate }) => {
                let slots = self.0.plan().tasks.slot;
                let moved = self.at(group.lane.members, self.resize(group, rate, -1)).get();
                let slot = self.at(slots, timer).get();
                self.at(group.lane.members, slot).set(moved);
                self.at(slots, moved).set(slot);
            }
            _ => self.set_rate(group, timer, self.int(0.0).real()),
        });
    }

    /// The timer fired and found itself blocked.
    #[inline(always)]
    pub(super) fn park(self, group: &Group, timer: Int<'e, E>) {
        match group.timer {
            Some(TimerKind::Steady { .. }) => {
                self.stop(group, timer);
                self.phase(timer).set(PARKED);
                self.set_deaf(timer, false);
            }
            Some(TimerKind::Varying) => self.wake_any(timer),
            _ => self.delegate(drawn::park, [timer]),
        }
    }

    /// Lets a woken timer see the settled state.
    #[inline(always)]
    pub(super) fn refresh(self, group: &Group, timer: Int<'e, E>) -> Flow<E> {
        match group.timer {
            Some(TimerKind::Steady { .. }) => {
                self.when(self.phase(timer).get().is(PARKED), || self.start(group, timer));
                Ok(())
            }
            Some(TimerKind::Varying) => self.try_when(self.phase(timer).get().is(RUNNING), || {
                self.review(group, timer).map(|rate| self.set_rate(group, timer, rate.real()))
            }),
            _ => self.try_when(self.service(drawn::refresh, [timer]).is_not(0), || {
                self.review(group, timer).map(|delay| self.delegate(drawn::schedule, [timer, delay]))
            }),
        }
    }

    /// Returns the new size of the packed set.
    #[inline(always)]
    fn resize(self, group: &Group, rate: f64, change: i32) -> Int<'e, E> {
        let size = self.at(group.lane.size, 0).add(change);
        self.at(group.lane.total, 0).set(size.to_real() * rate);
        size
    }

    #[inline(always)]
    fn set_rate(self, group: &Group, timer: Int<'e, E>, rate: Real<'e, E>) {
        let (sums, leaf) = (group.lane.sums, timer - group.first + (1u32 << group.lane.depth));
        self.at(sums, leaf).set(rate);
        let mut sum = rate;
        for level in 0..group.lane.depth {
            sum = sum + self.at(sums, (leaf >> level) ^ 1).real();
            self.at(sums, leaf >> (level + 1)).set(sum);
        }
    }

    #[inline(always)]
    pub(super) fn total_rate(self) -> Real<'e, E> {
        let totals = self.0.plan().exponential_groups.iter().map(|id| self.at(self.group(*id).lane.total, 0).real());
        totals.reduce(|sum, total| sum + total).unwrap_or(self.int(0.0).real())
    }

    /// Draws the timer that wins. Rounding can, very rarely, leave none; as they have no memory, that changes nothing.
    #[inline(always)]
    pub(super) fn race(self, total: Real<'e, E>, mut fire: impl FnMut(&Group, Int<'e, E>) -> Flow<E>) -> Flow<E> {
        let groups = &self.0.plan().exponential_groups;
        if groups.is_empty() {
            return Ok(());
        }
        let is_one_set = groups.len() == 1 && self.group(groups[0]).timer != Some(TimerKind::Varying);
        self.0.repeat(|| {
            let mut point = if is_one_set { total } else { self.random_share() * total };
            for group in groups.iter().map(|id| self.group(*id)) {
                let share = self.at(group.lane.total, 0).real();
                self.try_when(if is_one_set { self.int(1) } else { point.lt(share) }, || {
                    let timer = self.winner(group, point)?;
                    fire(group, timer)?;
                    Err(self.0.leave())
                })?;
                point = point - share;
            }
            Err(self.0.leave())
        })
    }

    /// `point` lies below the group's total rate.
    #[inline(always)]
    fn winner(self, group: &Group, mut point: Real<'e, E>) -> Flow<E, Int<'e, E>> {
        let lane = &group.lane;
        // A draw of its own is ready sooner than a slot worked out from the point.
        if group.timer != Some(TimerKind::Varying) {
            return Ok(self.at(lane.members, self.random_below(self.at(lane.size, 0).get())).get());
        }
        let mut node = self.int(1);
        for _ in 0..lane.depth {
            let beyond = (point - self.at(lane.sums, node * 2).real()).bits();
            node = node * 2 + 1 - (beyond >> 63);
            point = beyond.lt(0).select(point, beyond).real();
        }
        self.rarely(self.at(lane.sums, node).real().le(0.0), || Err(self.0.leave()))?;
        Ok(node - (1u32 << lane.depth) + group.first)
    }
}
