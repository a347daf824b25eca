//! What can go wrong in a run. The compiler words these in the model's own names.

use crate::bytecode::{Pc, Word};

/// What went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A `CheckRange` or `Fail` instruction; the compiler knows what it stands for.
    Check,
    /// An int has left 32 bits, or a real has become infinite.
    Overflow,
    /// By `/`, `div` or `%`.
    DivisionByZero,
    /// As the root of a negative number.
    NotANumber,
    /// Of a link, an edge or an element of a `pick`.
    NegativeWeight,
    /// Of an exponential or Erlang distribution.
    NegativeRate,
    /// Or a negative mean of one.
    NegativeDelay,
    /// Of an exponential timer.
    ZeroMean,
    /// A `flip` has a chance outside `0..1`.
    BadProbability,
    /// Its parameters are out of order, or of the wrong sign.
    BadDistribution,
    /// For a loop or a pick to collect.
    TooManyElements,
    /// An instant has more steps than its limit.
    NoTimePasses,
    /// A nested formula needs more than [`MOST_REMEMBERED`](crate::MOST_REMEMBERED) changes of its guards.
    TooMuchToRemember,
}

/// Small enough to return in a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trap {
    pub pc: Pc,
    pub kind: FaultKind,
}

/// Where and how a run went wrong. The compiler's `Executable::explain_fault` makes a diagnostic of it.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The instruction.
    pub pc: Pc,
    /// What went wrong.
    pub kind: FaultKind,
    /// In the model's unit.
    pub time: f64,
    /// The registers at the fault, which hold the acting agent and the offending value.
    pub registers: Vec<Word>,
}

/// The first fault of an analysis.
#[derive(Clone, Debug)]
pub struct RunFault {
    /// The number with which [`replay`](crate::replay) repeats the run.
    pub run: u64,
    /// Its fault.
    pub fault: Fault,
}
