//! The final, greatest, least or integrated value of an expression up to a horizon.

use super::Moment;
use crate::bytecode::{Pc, Statistic, to_real};
use crate::fault::Trap;
use crate::machine::Machine;
use crate::{Reading, instant};

pub struct Expectation {
    statistic: Statistic,
    routine: Pc,
    pub horizon: f64,
    /// The latest value, and since when it has held.
    value: f64,
    since: f64,
    /// The extreme so far, or the integral up to `since`.
    total: f64,
}

impl Expectation {
    pub fn new(statistic: Statistic, horizon: f64, routine: Pc) -> Expectation {
        Expectation { statistic, routine, horizon, value: 0.0, since: 0.0, total: 0.0 }
    }

    pub fn reset(&mut self) {
        (self.value, self.since) = (0.0, 0.0);
        self.total = match self.statistic {
            Statistic::Peak => f64::NEG_INFINITY,
            Statistic::Least => f64::INFINITY,
            Statistic::Final | Statistic::Integral => 0.0,
        };
    }

    pub fn observe(&mut self, machine: &mut Machine, moment: Moment) -> Result<Option<Reading>, Trap> {
        if moment == Moment::JustAfter && !instant::before(machine.now(), self.horizon) {
            return Ok(Some(self.reading()));
        } else if self.statistic == Statistic::Final && instant::before(machine.now(), self.horizon) {
            return Ok(None);
        }
        let (value, now) = (to_real(machine.execute(self.routine)?), machine.now().min(self.horizon));
        self.total = match self.statistic {
            Statistic::Final => value,
            Statistic::Peak => self.total.max(value),
            Statistic::Least => self.total.min(value),
            Statistic::Integral => self.total + self.value * (now - self.since),
        };
        (self.value, self.since) = (value, now);
        Ok(None)
    }

    /// The answer if the latest value lasts to the horizon.
    pub fn reading(&self) -> Reading {
        let rest = if self.statistic == Statistic::Integral { self.value * (self.horizon - self.since) } else { 0.0 };
        Reading::Value(self.total + rest)
    }
}
