//! Everything that the simulator needs to run one model.

use std::sync::Arc;

use cpss_maps::Graph;

use super::{Exhaustive, Op, Pc, Question, Reg, Word};

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub code: Vec<Op>,
    pub switches: Vec<Pc>,
    pub lists: Vec<u32>,
    pub graphs: Vec<Arc<Graph>>,

    pub constants: Vec<(Reg, Word)>,
    /// The registers below this number hold state.
    pub state_registers: usize,
    pub heap_size: usize,
    /// The cells below this address hold state; the others hold tables and scratch values.
    pub state_size: usize,
    /// What the heap holds at the start, by address. The rest is zero.
    pub data: Vec<(u32, Arc<[Word]>)>,

    /// Tasks are numbered through the groups in order.
    pub groups: Vec<TaskGroup>,
    pub ring_nodes: u32,
    /// Some outcome changes the state, so the agents must be visited in deployment order.
    pub ordered_outcomes: bool,
    /// Some code reads the two ends of the present instant.
    pub compares_clocks: bool,

    /// The start of a run up to its first use of chance, which is executed once and then copied.
    pub prepare: Pc,
    /// The rest of the start of a run.
    pub start: Pc,
    pub questions: Vec<Question>,
    /// Set if the program is for going through all states, and not for simulation.
    pub exhaustive: Option<Exhaustive>,
    pub tier: Tier,
}

/// Which engine runs a program. For one seed, all give the same runs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tier {
    /// Interprets until that has taken about as long as compiling would.
    #[default]
    Automatic,
    Interpreted,
    Native,
}

/// One task for each agent of a class or place of a space. A task runs its routine when something wakes it.
#[derive(Clone, Debug)]
pub struct TaskGroup {
    pub role: Role,
    pub count: u32,
    pub routine: Pc,
    /// The heap column with each instance's place.
    pub places: Option<u32>,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// Tests the mission's predicates. `order` gives each instance's position in the deployment.
    Outcome {
        order: Vec<u32>,
    },
    /// Decides whether the agent has a step that takes no time.
    Interaction,
    Timer {
        kind: TimerKind,
        fire: Pc,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimerKind {
    /// Exponential with a constant rate. It runs until it fires and turns out to be blocked, which no one can tell
    /// from not running while blocked.
    Steady { rate: f64 },
    /// Exponential; the routine returns the rate, or zero if it is blocked.
    Varying,
    /// The routine returns a delay.
    Drawn,
}
