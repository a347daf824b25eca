//! Monitors follow a run and answer one query each, as early as they can.
//!
//! A settled state lasts from its instant up to, but not including, the instant of the next transition. Tied timers
//! give states that last no time, and these are observed too. A monitor looks only when a step has touched something
//! that its query reads, or at a time that it has asked for. It looks twice at such a time, at the instant and just
//! after it, because `now > 5` and the end of a closed window take effect just after an instant.

mod expectation;
mod formula;
mod history;
mod nested;
mod signal;
mod until;

use self::expectation::Expectation;
pub use self::nested::MOST_REMEMBERED;
use self::nested::Nested;
use self::until::Until;
use crate::Reading;
use crate::bytecode::{Pc, Question, Word};
use crate::fault::Trap;
use crate::machine::Machine;

#[derive(Clone, Copy, PartialEq)]
pub enum Moment {
    Instant,
    JustAfter,
}

enum Kind {
    Until(Until),
    Nested(Nested),
    Expectation(Expectation),
}

pub struct Monitor {
    kind: Kind,
    /// When the monitor must look even if no step has touched its query.
    pub alarm: f64,
}

/// The routines of a query, each with the answer that gives its monitor nothing to do, if there are such answers.
pub fn uneventful_answers(question: &Question) -> Option<Vec<(Pc, Word)>> {
    let Question::Probability { path, .. } = question else { return None };
    Until::new(path).map(|until| until.uneventful_answers())
}

impl Monitor {
    pub fn new(question: &Question) -> Monitor {
        let kind = match question {
            Question::Probability { path, .. } => {
                Until::new(path).map_or_else(|| Kind::Nested(Nested::new(path)), Kind::Until)
            }
            Question::Expectation { statistic, horizon, value, .. } => {
                Kind::Expectation(Expectation::new(*statistic, *horizon, *value))
            }
        };
        Monitor { kind, alarm: f64::INFINITY }
    }

    /// A nested formula depends on the order of all states, not only on those in which its atoms change.
    pub fn sees_every_transition(&self) -> bool {
        matches!(self.kind, Kind::Nested(_))
    }

    #[inline]
    pub fn reset(&mut self) {
        match &mut self.kind {
            Kind::Until(monitor) => monitor.reset(),
            Kind::Nested(monitor) => monitor.reset(),
            Kind::Expectation(monitor) => monitor.reset(),
        }
    }

    /// Looks at the present state, which a transition has led to if `transition` is set.
    #[inline]
    pub fn observe(
        &mut self,
        machine: &mut Machine,
        moment: Moment,
        transition: bool,
    ) -> Result<Option<Reading>, Trap> {
        let (seen, alarm) = machine.with_alarm(|machine| {
            Ok(match &mut self.kind {
                Kind::Until(monitor) => (monitor.observe(machine, moment)?, monitor.deadline()),
                Kind::Nested(monitor) => (monitor.observe(machine, moment, transition)?, monitor.horizon),
                Kind::Expectation(monitor) => (monitor.observe(machine, moment)?, monitor.horizon),
            })
        });
        let (reading, deadline) = seen?;
        self.alarm = alarm.min(deadline);
        Ok(reading)
    }

    /// The run goes no further. It has reached `time`, which is infinite if its state lasts for ever.
    pub fn conclude(&mut self, time: f64) -> Option<Reading> {
        match &mut self.kind {
            Kind::Until(monitor) => time.is_infinite().then(|| monitor.never_reached()),
            Kind::Nested(monitor) => monitor.conclude(time),
            Kind::Expectation(monitor) => time.is_infinite().then(|| monitor.reading()),
        }
    }
}
