//! What can go wrong in a run. The compiler words these in the model's own names.

use crate::bytecode::{Pc, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// A `CheckRange` or `Fail` instruction; the compiler knows what it stands for.
    Check,
    Overflow,
    DivisionByZero,
    NotANumber,
    NegativeWeight,
    NegativeRate,
    NegativeDelay,
    ZeroMean,
    BadProbability,
    BadDistribution,
    TooManyElements,
    NoTimePasses,
    TooMuchToRemember,
}

/// Small enough to return in a register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trap {
    pub pc: Pc,
    pub kind: FaultKind,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub pc: Pc,
    pub kind: FaultKind,
    pub time: f64,
    /// The registers at the fault, which hold the acting agent and the offending value.
    pub registers: Vec<Word>,
}

#[derive(Clone, Debug)]
pub struct RunFault {
    pub run: u64,
    pub fault: Fault,
}
