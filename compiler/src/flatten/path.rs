//! One path through a step, executed on terms.
//!
//! A plain `if` does not split a path: its assignments become conditional terms. Chance and the steps of settling do.
//! Each path is executed from the start, following a recorded trail of decisions, so the code reads like an interpreter.

use std::collections::BTreeSet;

use cpss_grammar::Span;
use cpss_runtime::bytecode::{Operation, Word};

use super::cells::Cells;
use super::facts::Facts;
use super::{Detail, Refusal, Sort, Term, Terms};
use crate::analysis::Routers;
use crate::integrate::Network;
use crate::model::*;

const SMALL_TERM: u64 = 64;

/// Why a path goes no further.
pub enum Stop {
    /// No state leads this way.
    Infeasible,
    Fault,
    TooLarge,
    Refused(Box<Refusal>),
}

pub type Step<T> = Result<T, Stop>;

/// Each decision so far: which option, and of how many.
pub type Trail = Vec<(usize, usize)>;

/// A function or a block that `return` leaves.
pub struct Call {
    pub has_returned: Term,
    pub result: Option<Vec<Term>>,
    pub returns: Type,
}

pub struct Path<'a> {
    pub network: &'a Network,
    pub world: &'a World,
    pub cells: &'a Cells,
    pub terms: &'a mut Terms,
    pub routers: &'a mut Routers,
    pub detail: Detail,
    /// For each class, whether the order of its agents' steps cannot matter.
    pub settle_alone: &'a [bool],
    /// Conditions that are false in the state from which the step starts.
    pub excluded: &'a BTreeSet<Term>,
    pub max_work: u64,
    pub trail: &'a mut Trail,
    pub decisions: usize,

    pub state: Vec<Term>,
    pub facts: Facts,
    pub guard: Vec<Term>,
    pub weight: Term,
    pub coins: usize,
    /// When what has been executed since the last check faults.
    pub fault: Term,

    /// The code runs if both hold: the condition of the call, and that within it.
    pub called_if: Term,
    pub reached_if: Term,
    pub me: Term,
    pub locals: Vec<(LocalId, Vec<Term>)>,
    pub call: Call,
    pub is_deploying: bool,
    /// The agent that is getting its values, which may read them though it is still dormant.
    pub being_born: Option<(ClassId, Term)>,
}

impl Call {
    pub fn new(returns: Type) -> Call {
        Call { has_returned: Term::FALSE, result: None, returns }
    }
}

pub fn refuse<T>(span: Span, what: &str, advice: &'static str) -> Step<T> {
    Err(Stop::Refused(Box::new(Refusal { span, what: what.to_owned(), advice })))
}

impl Path<'_> {
    pub fn check_work(&self) -> Step<()> {
        if self.terms.work > self.max_work || self.terms.room() == 0 { Err(Stop::TooLarge) } else { Ok(()) }
    }

    pub fn simplified(&mut self, term: Term) -> Term {
        self.facts.simplify(self.terms, term)
    }

    /// Like `simplified`, but a large term that would hardly shrink stays as it is, and so stays shared.
    pub fn tidied(&mut self, term: Term) -> Term {
        let simpler = self.simplified(term);
        if self.terms.size(simpler) <= SMALL_TERM.max(self.terms.size(term) / 2) { simpler } else { term }
    }

    pub fn fork(&mut self, options: usize) -> Step<usize> {
        self.check_work()?;
        if options <= 1 {
            return options.checked_sub(1).ok_or(Stop::Infeasible);
        }
        if self.decisions == self.trail.len() {
            self.trail.push((0, options));
        }
        self.decisions += 1;
        Ok(self.trail[self.decisions - 1].0)
    }

    /// Narrows the path to the states in which the condition holds.
    pub fn require(&mut self, condition: Term) -> Step<()> {
        let (written, condition) = (self.tidied(condition), self.simplified(condition));
        if let Some(holds) = self.terms.word(condition) {
            return if holds != 0 { Ok(()) } else { Err(Stop::Infeasible) };
        }
        self.guard.push(written);
        self.facts.assume(self.terms, condition, true);
        // Up to its last decision, the path has been found feasible before.
        let is_new = self.decisions == self.trail.len();
        let contradicts = is_new && self.excluded.iter().any(|term| self.simplified(*term) == Term::TRUE);
        if contradicts { Err(Stop::Infeasible) } else { Ok(()) }
    }

    pub fn decide(&mut self, condition: Term) -> Step<bool> {
        let condition = self.tidied(condition);
        if let Some(holds) = self.terms.word(condition) {
            return Ok(holds != 0);
        }
        let holds = self.fork(2)? == 1;
        let assumed = if holds { condition } else { self.terms.not(condition) };
        self.require(assumed).map(|()| holds)
    }

    /// Makes a path for each value.
    pub fn split(&mut self, term: Term) -> Step<Word> {
        let term = self.simplified(term);
        let values: Vec<Word> = self.facts.values(self.terms, term, 0).iter().collect();
        let value = values[self.fork(values.len())?];
        let is_that = self.terms.equals(term, value);
        self.require(is_that).map(|()| value)
    }

    /// Draws among options, each with the condition for it to be enabled and its weight.
    pub fn choose(&mut self, options: &[(Term, Term)]) -> Step<usize> {
        self.stop_at_fault()?;
        let enabled: Vec<usize> =
            (0..options.len()).filter(|index| self.simplified(options[*index].0) != Term::FALSE).collect();
        let chosen = enabled[self.fork(enabled.len())?];
        self.require(options[chosen].0)?;
        if enabled.len() > 1 {
            let zero = self.terms.real(0.0);
            let shares =
                enabled.iter().map(|index| self.terms.either(options[*index].0, options[*index].1, zero)).collect();
            let total = self.terms.sum(Sort::Real, shares);
            self.scale(Operation::MulReal, options[chosen].1);
            self.scale(Operation::DivReal, total);
        }
        Ok(chosen)
    }

    /// Multiplies or divides the weight of the path.
    pub fn scale(&mut self, operation: Operation, factor: Term) {
        if self.detail == Detail::Probabilities {
            self.weight = self.terms.apply(operation, Sort::Real, &[self.weight, factor]);
        }
    }

    pub fn runs_if(&mut self) -> Term {
        self.terms.and(self.called_if, self.reached_if)
    }

    pub fn fault_if(&mut self, condition: Term) {
        if condition != Term::FALSE {
            let faults = self.terms.all([self.called_if, self.reached_if, condition]);
            self.fault = self.terms.or(self.fault, faults);
        }
    }

    pub fn fault_unless(&mut self, condition: Term) {
        let violated = self.terms.not(condition);
        self.fault_if(violated);
    }

    pub fn stop_at_fault(&mut self) -> Step<()> {
        let fault = std::mem::replace(&mut self.fault, Term::FALSE);
        if self.decide(fault)? { Err(Stop::Fault) } else { Ok(()) }
    }

    /// Executes code that runs only if the condition holds. `None` if it never does.
    pub fn when<T>(&mut self, condition: Term, code: impl FnOnce(&mut Self) -> Step<T>) -> Step<Option<T>> {
        self.check_work()?;
        let inner = self.terms.and(self.reached_if, condition);
        if inner == Term::FALSE {
            return Ok(None);
        }
        let (outer, depth) = (std::mem::replace(&mut self.reached_if, inner), self.locals.len());
        let result = crate::with_stack(|| code(self));
        self.reached_if = outer;
        self.locals.truncate(depth);
        result.map(Some)
    }

    /// `condition && guard`, where the guard is evaluated only if the condition holds.
    pub fn and_then(&mut self, condition: Term, guard: impl FnOnce(&mut Self) -> Step<Term>) -> Step<Term> {
        let guard = self.when(condition, guard)?;
        Ok(self.terms.and(condition, guard.unwrap_or(Term::FALSE)))
    }

    /// Writes a cell, if the code runs and the condition holds.
    pub fn write(&mut self, cell: usize, condition: Term, value: Term) {
        let condition = self.terms.all([self.called_if, self.reached_if, condition]);
        self.state[cell] = self.terms.either(condition, value, self.state[cell]);
    }
}
