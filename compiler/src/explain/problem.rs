//! What can go wrong when code runs, and its wording.

use cpss_runtime::bytecode::Word;
use cpss_runtime::{FaultKind, MOST_REMEMBERED};

use crate::analysis::MAX_ROUNDS;
use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Arithmetic(FaultKind),
    OutOfRange(i32, i32),
    OutOfBounds(i32, i32),
    NoSuchCell(SpaceId),
    NoneUsed,
    /// With the name of the aggregate.
    Empty(&'static str),
    Assertion,
    PoolExhausted(GroupId),
    Dormant(ClassId),
    /// A stay that is not exponential has expired, and only the passing of time could give a link some weight.
    NoFirstInstant,
    TooManyRounds,
    /// No mean can absorb such a value.
    Infinite,
}

impl Problem {
    /// `value` is the offending number or agent, for the problems that have one.
    pub fn describe(self, world: &World, value: Word) -> String {
        match self {
            Self::Arithmetic(kind) => in_words(kind),
            Self::OutOfRange(low, high) => format!("the value {value} is outside its range {low}..{high}"),
            Self::OutOfBounds(low, high) if low > high => {
                format!("the index {value} is out of bounds: there are no elements")
            }
            Self::OutOfBounds(low, high) => format!("the index {value} is outside {low}..{high}"),
            Self::NoSuchCell(space) => format!("`{}` has no place at these coordinates", world[space].name),
            Self::NoneUsed => "`none` is used as a value".to_owned(),
            Self::Empty(function) => format!("`{function}` of nothing"),
            Self::Infinite => "this value is infinite, so it has no mean".to_owned(),
            Self::Assertion => "an assertion failed".to_owned(),
            Self::PoolExhausted(group) => {
                format!(
                    "the pool `{}` is exhausted: all {} have been spawned",
                    world[group].name,
                    world[group].members.len()
                )
            }
            Self::Dormant(class) => {
                format!("`{}` has not been deployed or spawned yet", Printer(world).agent(class, value as u32))
            }
            Self::TooManyRounds => format!("this loop, with those around it, has more than {MAX_ROUNDS} rounds"),
            Self::NoFirstInstant => {
                "every link has weight 0, and a weight that uses a clock has no first instant at which it is positive"
                    .to_owned()
            }
        }
    }

    pub fn hint(self) -> Option<&'static str> {
        Some(match self {
            Self::OutOfRange(..) => "widen the range, or limit the value with `min` and `max`",
            Self::Infinite => {
                "`distance` is infinite where no path leads; check the directions of the links, or use `min`"
            }
            Self::NoneUsed => "test it with `!= none` first",
            Self::Empty(_) => "test the domain with `any(...)` first",
            Self::PoolExhausted(_) => "deploy a larger pool, or guard the `spawn` with `count(POOL) < SIZE`",
            Self::NoFirstInstant => "put the clock comparison in `when`, and keep the weight positive",
            Self::Arithmetic(FaultKind::ZeroMean) => "for no delay, leave out `after` or use `fixed(0)`",
            Self::Arithmetic(FaultKind::NoTimePasses) => {
                "a `while` guard that stays true enters again at once; use `when`, or let time pass with `after`"
            }
            Self::Arithmetic(FaultKind::TooMuchToRemember) => "give the inner operators shorter bounds",
            _ => return None,
        })
    }
}

fn in_words(kind: FaultKind) -> String {
    String::from(match kind {
        FaultKind::Check => "a check failed",
        FaultKind::Overflow => "overflow: the result is too large",
        FaultKind::DivisionByZero => "division by zero",
        FaultKind::NotANumber => "the result is not a number",
        FaultKind::NegativeWeight => "a weight is negative",
        FaultKind::NegativeRate => "a rate is negative",
        FaultKind::NegativeDelay => "a delay is negative",
        FaultKind::ZeroMean => "an exponential timer has mean 0",
        FaultKind::BadProbability => "a probability is outside 0..1",
        FaultKind::BadDistribution => "these parameters do not describe a distribution",
        FaultKind::TooManyElements => "this domain has too many elements to go through",
        FaultKind::NoTimePasses => "steps go on without end and no time passes",
        FaultKind::TooMuchToRemember => {
            return format!(
                "this query would have to remember more than {MOST_REMEMBERED} changes of its guards at once"
            );
        }
    })
}
