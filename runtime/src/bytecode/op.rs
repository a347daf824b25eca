//! The instruction set.
//!
//! There is no recursion, so every function is inlined and every register has a fixed number. Registers hold
//! constants and scalar globals as well as temporaries. The heap holds one column for each variable of an agent or a
//! place, so `heap[base + index]` reaches any of them. `lists` is read-only and holds the graphs.

use super::{Distribution, Operation};

pub type Pc = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Reg(pub u16);

impl Reg {
    pub const COUNT: usize = 1 << 16;

    pub const ZERO: Reg = Reg(0);
    /// The agent or place whose task is running.
    pub const ME: Reg = Reg(1);
    /// That agent's place.
    pub const HERE: Reg = Reg(2);
    pub const NOW: Reg = Reg(3);
    /// The two ends of the present instant. Comparing with them makes clock comparisons tolerant.
    pub const NOW_START: Reg = Reg(4);
    pub const NOW_END: Reg = Reg(5);
    pub const FIRST_FREE: Reg = Reg(6);
}

impl std::fmt::Debug for Reg {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "r{}", self.0)
    }
}

/// What the routine of an expired timer returns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fired {
    Stepped = 0,
    /// Nothing happened, and the routine now watches all that could change that.
    Blocked = 1,
    /// Nothing happened, but the passing of time may be enough to change that.
    Skipped = 2,
}

/// A task is named by its group, and a register with the instance. Without `index`, it is the running one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[rustfmt::skip]
pub enum Op {
    // Moving data
    Move { dst: Reg, src: Reg },
    /// Jumps instead if `dst` already has that value.
    Update { dst: Reg, src: Reg, to: Pc },
    Load { dst: Reg, base: u32, index: Reg },
    /// `heap[base + row * stride + index]`
    LoadCell { dst: Reg, base: u32, row: Reg, stride: u32, index: Reg },
    Store { src: Reg, base: u32, index: Reg },
    /// Jumps instead if the cell already has that value.
    StoreChanged { src: Reg, base: u32, index: Reg, to: Pc },
    Bump { base: u32, index: Reg, by: i32 },
    /// `row * stride + index + base`, for addresses.
    Offset { dst: Reg, row: Reg, stride: u32, index: Reg, base: i32 },
    Fill { src: Reg, base: u32, index: Reg, count: u32 },
    /// Both registers hold addresses.
    Copy { target: Reg, source: Reg, count: u32 },
    Lookup { dst: Reg, base: u32, index: Reg },

    // Arithmetic. The commonest operations have instructions of their own.
    AddInt { dst: Reg, a: Reg, b: Reg },
    SubInt { dst: Reg, a: Reg, b: Reg },
    Compute { operation: Operation, dst: Reg, a: Reg, b: Reg },
    CheckRange { value: Reg, low: i32, high: i32 },
    Fail,

    // Control
    Jump { to: Pc },
    JumpIfEq { a: Reg, b: Reg, to: Pc },
    JumpIfNe { a: Reg, b: Reg, to: Pc },
    JumpIfLt { a: Reg, b: Reg, to: Pc },
    JumpIfLe { a: Reg, b: Reg, to: Pc },
    JumpIfEqReal { a: Reg, b: Reg, to: Pc },
    JumpIfNeReal { a: Reg, b: Reg, to: Pc },
    JumpIfLtReal { a: Reg, b: Reg, to: Pc },
    JumpIfLeReal { a: Reg, b: Reg, to: Pc },
    /// Jumps if whether `low <= heap[base + index] <= low + span` equals `inside`.
    JumpIfCell { base: u32, index: Reg, low: Reg, span: Reg, inside: bool, to: Pc },
    /// Jumps to `switches[table + heap[base + index]]`. The table has `count` entries.
    Switch { base: u32, index: Reg, table: u32, count: u32 },
    Return { value: Reg },

    // Loops. Each `Next` stands at the bottom: while `cursor < end` it sets `item`, advances and jumps back.
    Next { item: Reg, cursor: Reg, end: Reg, to: Pc },
    NextListed { item: Reg, cursor: Reg, end: Reg, to: Pc },
    NextCollected { item: Reg, cursor: Reg, end: Reg, to: Pc },
    /// Sets `cursor` and `end` to `lists[base + index]` and the entry after it: the neighbours of a place.
    Row { cursor: Reg, end: Reg, base: u32, index: Reg },

    // Collecting candidates on a stack
    Mark { dst: Reg },
    Release { mark: Reg },
    Collect { item: Reg },
    /// Leaves out an item of weight zero.
    CollectWeighted { item: Reg, weight: Reg },

    // Chance. A pick jumps if there is nothing to pick, and releases what was collected.
    PickCollected { dst: Reg, mark: Reg, to: Pc },
    PickWeighted { dst: Reg, mark: Reg, to: Pc },
    PickBetween { dst: Reg, first: Reg, end: Reg, to: Pc },
    /// Picks an entry of a `Row`.
    PickInRow { dst: Reg, base: u32, index: Reg, to: Pc },
    /// Jumps if the coin equals `heads`.
    Flip { probability: Reg, heads: bool, to: Pc },
    Draw { distribution: Distribution, timer: bool, dst: Reg, a: Reg, b: Reg, c: Reg },

    // Paths
    Hops { dst: Reg, space: u32, a: Reg, b: Reg },
    WithinHops { dst: Reg, space: u32, a: Reg, b: Reg, limit: Reg },
    GridHops { dst: Reg, width: u32, a: Reg, b: Reg },
    Distance { dst: Reg, space: u32, a: Reg, b: Reg },

    // Who is where: agent `member` is a node in the ring of its place.
    Join { nodes: u32, member: Reg, rings: u32, index: Reg },
    Leave { nodes: u32, member: Reg },
    /// Writes a ring's members to the heap in ascending order, and their number to `count`.
    Gather { count: Reg, buffer: u32, rings: u32, index: Reg },
    /// Like `Gather`, for the rings of all places within `limit` hops of place `index`; or else for more agents.
    /// `lists[nearby..]` has the space, its first ring, the buffer, and the number of agents.
    GatherNear { count: Reg, nearby: u32, index: Reg, limit: Reg },

    // Waking only the tasks that a change concerns
    Wake { group: u32, index: Reg },
    /// Subscribes the running task to ring `rings + index`, through its own node `nodes + ME`.
    Watch { group: u32, nodes: u32, rings: u32, index: Reg },
    /// Wakes a ring's subscribers and empties it.
    Notify { rings: u32, index: Reg },
    /// Wakes the running task at that time, if it is still to come.
    Alarm { group: u32, time: Reg },
    /// Like `Alarm`, for the query being evaluated.
    QueryAlarm { time: Reg },
    /// Marks queries to be evaluated again: query `i` is bit `i % 64`.
    Touch { queries: u64 },

    // Steps and timers
    /// The agent has a step that takes no time, and `to` takes it.
    Ready { group: u32, index: Reg, to: Pc },
    Unready { group: u32, index: Reg },
    /// The running agent takes an outcome: `to` runs at the end of the round.
    Finish { group: u32, to: Pc },
    Start { group: u32, index: Reg },
    Stop { group: u32, index: Reg },
    Pause { group: u32, index: Reg },
    Resume { group: u32, index: Reg },

    /// Records an event. Only programs compiled for tracing have these.
    Note { note: u32, values: [Reg; 4] },
}

impl Op {
    /// The code address in this instruction, if it has one.
    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Op::Update { to, .. }
            | Op::StoreChanged { to, .. }
            | Op::Jump { to }
            | Op::JumpIfEq { to, .. }
            | Op::JumpIfNe { to, .. }
            | Op::JumpIfLt { to, .. }
            | Op::JumpIfLe { to, .. }
            | Op::JumpIfEqReal { to, .. }
            | Op::JumpIfNeReal { to, .. }
            | Op::JumpIfLtReal { to, .. }
            | Op::JumpIfLeReal { to, .. }
            | Op::JumpIfCell { to, .. }
            | Op::Next { to, .. }
            | Op::NextListed { to, .. }
            | Op::NextCollected { to, .. }
            | Op::PickCollected { to, .. }
            | Op::PickWeighted { to, .. }
            | Op::PickBetween { to, .. }
            | Op::PickInRow { to, .. }
            | Op::Flip { to, .. }
            | Op::Ready { to, .. }
            | Op::Finish { to, .. } => Some(to),
            _ => None,
        }
    }
}

const _: () = assert!(size_of::<Op>() == 16, "four instructions share a cache line");
