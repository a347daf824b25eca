//! The commonest queries, in constant space: one `eventually`, `always` or `until` over plain guards.

use super::Moment;
use crate::bytecode::{ATOM_FINAL, ATOM_TRUE, Path, Pc, Window, Word};
use crate::fault::Trap;
use crate::machine::Machine;
use crate::{Reading, instant};

pub struct Until {
    hold: Option<Pc>,
    reach: Pc,
    window: Window,
    negated: bool,
    window_is_open: bool,
}

impl Until {
    pub fn new(path: &Path<Pc>) -> Option<Until> {
        let atom = |path: &Path<Pc>| if let Path::Atom(routine) = path { Some(*routine) } else { None };
        match path {
            Path::Not(inner) => {
                Until::new(inner).filter(|until| !until.negated).map(|until| Until { negated: true, ..until })
            }
            Path::Until { hold, reach, window } => Some(Until {
                hold: if let Some(hold) = hold { Some(atom(hold)?) } else { None },
                reach: atom(reach)?,
                window: *window,
                negated: false,
                window_is_open: false,
            }),
            _ => None,
        }
    }

    #[inline]
    pub fn reset(&mut self) {
        self.window_is_open = false;
    }

    #[inline]
    pub fn deadline(&self) -> f64 {
        if self.window_is_open { self.window.to } else { self.window.from }
    }

    #[inline]
    pub fn observe(&mut self, machine: &mut Machine, moment: Moment) -> Result<Option<Reading>, Trap> {
        let now = machine.now();
        if moment == Moment::JustAfter && !instant::before(now, self.window.to) {
            return Ok(Some(self.never_reached()));
        }
        self.window_is_open = !instant::before(now, self.window.from);
        let reach = machine.execute(self.reach)?;
        let reached = self.window_is_open && reach & ATOM_TRUE != 0;
        // What starts just after an instant has no first moment, so `hold` must be true along with it.
        if !(reached && moment == Moment::Instant) {
            let held = if let Some(hold) = self.hold { machine.execute(hold)? & ATOM_TRUE != 0 } else { true };
            if !held || reach == ATOM_FINAL {
                return Ok(Some(self.never_reached()));
            }
        }
        Ok(reached.then_some(if self.negated { Reading::False } else { Reading::True { time: Some(now) } }))
    }

    pub fn uneventful_answers(&self) -> Vec<(Pc, Word)> {
        [(self.reach, 0)].into_iter().chain(self.hold.map(|hold| (hold, ATOM_TRUE))).collect()
    }

    pub fn never_reached(&self) -> Reading {
        if self.negated { Reading::True { time: None } } else { Reading::False }
    }
}
