//! The cells and terms of a flat model as binary decision diagrams.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use cpss_compiler::flatten::{Flat, Node, Sort, Term};
use cpss_runtime::bytecode::Word;
use oxidd::bcdd::BCDDFunction as Bdd;
use oxidd::util::OutOfMemory;
use oxidd::{BooleanFunction, Manager, ManagerRef};

use crate::ctl::{Attempt, GaveUp};

const BYTES_PER_NODE: usize = 32;
const CACHE_ENTRIES: usize = 1 << 15;
/// A term is encoded by going through its values.
pub const MAX_VALUES: usize = 1 << 16;

impl From<OutOfMemory> for GaveUp {
    fn from(_: OutOfMemory) -> GaveUp {
        GaveUp
    }
}

/// The states in which a term has each of its values.
type Cases = Rc<[(Word, Bdd)]>;

/// The bits of one cell, highest first, in the present state and in the next.
#[derive(Default)]
pub struct Bits {
    pub present: Vec<Bdd>,
    pub next: Vec<Bdd>,
    /// The numbers of the variables for the present state. Each is followed by that for the next.
    pub numbers: Vec<u32>,
}

pub struct Encoding<'f> {
    flat: &'f Flat,
    pub cells: Vec<Bits>,
    pub coins: Vec<Bdd>,
    pub nothing: Bdd,
    pub everything: Bdd,
    conditions: HashMap<Term, Bdd>,
    numbers: HashMap<Term, Cases>,
}

impl<'f> Encoding<'f> {
    pub fn new(flat: &'f Flat, bytes: usize) -> Attempt<Encoding<'f>> {
        let manager = oxidd::bcdd::new_manager((bytes / BYTES_PER_NODE).min(1 << 30), CACHE_ENTRIES, 1);
        let (nothing, everything) = manager.with_manager_shared(|manager| (Bdd::f(manager), Bdd::t(manager)));
        let variable = || {
            manager.with_manager_exclusive(|manager| {
                let number = manager.add_vars(1).start;
                Bdd::var(manager, number).map(|bit| (number, bit))
            })
        };
        let (mut cells, mut coins, first_uses) = (Vec::new(), vec![nothing.clone(); flat.coins], first_uses(flat));
        for (index, cell) in flat.cells.iter().enumerate() {
            for coin in (0..flat.coins).filter(|coin| first_uses[*coin] == index) {
                coins[coin] = variable()?.1;
            }
            let (mut bits, (least, greatest)) = (Bits::default(), cell.values.hull());
            for _ in 0..Word::BITS - (greatest - least).leading_zeros() {
                let (number, bit) = variable()?;
                bits.numbers.push(number);
                bits.present.push(bit);
                bits.next.push(variable()?.1);
            }
            cells.push(bits);
        }
        Ok(Encoding { flat, cells, coins, nothing, everything, conditions: HashMap::new(), numbers: HashMap::new() })
    }

    /// The states in which the cell has the value, now or in the next state.
    pub fn has(&self, cell: usize, value: Word, is_next: bool) -> Attempt<Bdd> {
        let (bits, (least, greatest)) = (
            if is_next { &self.cells[cell].next } else { &self.cells[cell].present },
            self.flat.cells[cell].values.hull(),
        );
        if !(least..=greatest).contains(&value) {
            return Ok(self.nothing.clone());
        }
        let mut places = bits.iter().rev().enumerate();
        places.try_fold(self.everything.clone(), |rest, (place, bit)| {
            Ok(if (value - least) >> place & 1 == 1 { bit.and(&rest)? } else { bit.imp_strict(&rest)? })
        })
    }

    /// Relates the states to those in which the cell has the term's value next.
    pub fn becomes(&mut self, cell: usize, value: Term) -> Attempt<Bdd> {
        self.cases(value)?.iter().try_fold(self.nothing.clone(), |all, (value, when)| {
            Ok(all.or(&when.and(&self.has(cell, *value, true)?)?)?)
        })
    }

    pub fn stays(&self, cell: usize) -> Attempt<Bdd> {
        let Bits { present, next, .. } = &self.cells[cell];
        present
            .iter()
            .zip(next)
            .rev()
            .try_fold(self.everything.clone(), |all, (now, then)| Ok(all.and(&now.equiv(then)?)?))
    }

    pub fn condition(&mut self, term: Term) -> Attempt<Bdd> {
        if let Some(known) = self.conditions.get(&term) {
            return Ok(known.clone());
        }
        let flat = self.flat;
        let found = cpss_compiler::with_stack(|| match flat.terms.node(term) {
            Node::Const(_, word) => Ok(if *word != 0 { self.everything.clone() } else { self.nothing.clone() }),
            Node::Var(cell) => self.has(*cell, 1, false),
            Node::Coin(coin) => Ok(self.coins[*coin].clone()),
            Node::Not(inner) => Ok(self.condition(*inner)?.not()?),
            Node::And(parts) => {
                parts.iter().try_fold(self.everything.clone(), |all, part| Ok(all.and(&self.condition(*part)?)?))
            }
            Node::Or(parts) => {
                parts.iter().try_fold(self.nothing.clone(), |any, part| Ok(any.or(&self.condition(*part)?)?))
            }
            Node::If([guard, then, otherwise]) => {
                Ok(self.condition(*guard)?.ite(&self.condition(*then)?, &self.condition(*otherwise)?)?)
            }
            Node::In(subject, values) => {
                let cases = self.cases(*subject)?;
                self.union(cases.iter().filter(|(value, _)| values.contains(*value)))
            }
            Node::Compare(comparison, [a, b]) => {
                let (a, b) = (self.cases(*a)?, self.cases(*b)?);
                self.union(combined(&a, &b, |a, b| comparison.holds(a, b).then_some(1))?.iter())
            }
            Node::Sum(_) | Node::Apply(..) | Node::Lookup(..) => unreachable!("these are numbers"),
        })?;
        self.conditions.insert(term, found.clone());
        Ok(found)
    }

    fn union<'c>(&self, mut cases: impl Iterator<Item = &'c (Word, Bdd)>) -> Attempt<Bdd> {
        cases.try_fold(self.nothing.clone(), |any, (_, when)| Ok(any.or(when)?))
    }

    fn cases(&mut self, term: Term) -> Attempt<Cases> {
        if let Some(known) = self.numbers.get(&term) {
            return Ok(known.clone());
        }
        let flat = self.flat;
        let found: Cases = cpss_compiler::with_stack(|| match flat.terms.node(term) {
            Node::Const(_, word) => Ok([(*word, self.everything.clone())].into()),
            _ if flat.terms.sort(term) == Sort::Bool => {
                self.condition(term).and_then(|holds| Ok([(0, holds.not()?), (1, holds)].into()))
            }
            Node::Var(cell) if flat.cells[*cell].values.len() > MAX_VALUES => Err(GaveUp),
            Node::Var(cell) => {
                flat.cells[*cell].values.iter().map(|value| Ok((value, self.has(*cell, value, false)?))).collect()
            }
            Node::If([guard, then, otherwise]) => {
                let (guard, then, otherwise) = (self.condition(*guard)?, self.cases(*then)?, self.cases(*otherwise)?);
                let then = then.iter().map(|(value, when)| Ok((*value, guard.and(when)?)));
                merged(then.chain(otherwise.iter().map(|(value, when)| Ok((*value, guard.imp_strict(when)?)))))
            }
            Node::Sum(parts) => parts[1..]
                .iter()
                .try_fold(self.cases(parts[0])?, |sum, part| combined(&sum, &self.cases(*part)?, |a, b| Some(a + b))),
            Node::Apply(operation, operands) => {
                combined(&self.cases(operands[0])?, &self.cases(operands[1])?, |a, b| {
                    Some(operation.apply(a, b).unwrap_or(Word::from(i32::MAX) + 1))
                })
            }
            Node::Lookup(_, table, index) => {
                let first = flat.terms.bounds(*index).0 as Word;
                merged(self.cases(*index)?.iter().map(|(at, when)| {
                    Ok((table[(at - first).clamp(0, table.len() as Word - 1) as usize], when.clone()))
                }))
            }
            _ => unreachable!("the others are conditions"),
        })?;
        self.numbers.insert(term, found.clone());
        Ok(found)
    }
}

fn combined(a: &Cases, b: &Cases, combine: impl Fn(Word, Word) -> Option<Word>) -> Attempt<Cases> {
    if a.len() * b.len() > 64 * MAX_VALUES {
        return Err(GaveUp);
    }
    let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    merged(pairs.filter_map(|((a, if_a), (b, if_b))| combine(*a, *b).map(|value| Ok((value, if_a.and(if_b)?)))))
}

fn merged(cases: impl Iterator<Item = Attempt<(Word, Bdd)>>) -> Attempt<Cases> {
    let mut by_value: BTreeMap<Word, Bdd> = BTreeMap::new();
    for case in cases {
        let (value, when) = case?;
        if when.satisfiable() {
            by_value.insert(value, by_value.get(&value).map_or(Ok(when.clone()), |earlier| earlier.or(&when))?);
        }
    }
    Ok(by_value.into_iter().collect())
}

/// For each coin, the first cell whose update depends on it. Diagrams stay small if the two are neighbours.
fn first_uses(flat: &Flat) -> Vec<usize> {
    let mut updates: Vec<(usize, Term)> =
        flat.commands().flat_map(|command| &command.branches).flat_map(|branch| branch.updates.clone()).collect();
    updates.sort_unstable_by(|a, b| b.cmp(a));
    let (mut uses, mut seen) = (vec![0; flat.coins], HashSet::new());
    while let Some((cell, term)) = updates.pop() {
        match flat.terms.node(term) {
            _ if !seen.insert(term) => {}
            Node::Coin(coin) => uses[*coin] = cell,
            node => updates.extend(node.operands().iter().map(|operand| (cell, *operand))),
        }
    }
    uses
}
