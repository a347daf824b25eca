//! Builds numeric terms. What no target can compute as the simulator does is turned into a table.

use std::collections::HashMap;
use std::rc::Rc;

use cpss_runtime::bytecode::{Operation, Word, from_real};

use super::{Node, Sort, Term, Terms};

/// The most combinations of values that go into one table.
const MAX_CASES: usize = 20_000;

fn corners(a: (f64, f64), b: (f64, f64), combine: fn(f64, f64) -> f64) -> (f64, f64) {
    let values = [combine(a.0, b.0), combine(a.0, b.1), combine(a.1, b.0), combine(a.1, b.1)];
    if values.iter().any(|value| value.is_nan()) {
        return (f64::NEG_INFINITY, f64::INFINITY);
    }
    (values.into_iter().fold(f64::INFINITY, f64::min), values.into_iter().fold(f64::NEG_INFINITY, f64::max))
}

impl Terms {
    pub(crate) fn sum(&mut self, sort: Sort, terms: Vec<Term>) -> Term {
        let (mut parts, mut constant) = (Vec::new(), 0.0);
        for term in terms {
            // Adding reals in another order would round differently.
            let inner = match self.node(term) {
                Node::Sum(inner) if inner.len() <= 2 && sort == Sort::Int => inner.clone(),
                _ => vec![term],
            };
            inner
                .into_iter()
                .for_each(|part| self.number(part).map_or_else(|| parts.push(part), |number| constant += number));
        }
        if constant != 0.0 || parts.is_empty() {
            parts.push(if sort == Sort::Real { self.real(constant) } else { self.int(constant as Word) });
        }
        let bounds = parts.iter().fold((0.0, 0.0), |total, part| corners(total, self.bounds(*part), |a, b| a + b));
        if let [only] = parts[..] { only } else { self.add(Node::Sum(parts), sort, bounds) }
    }

    /// 1 if the condition holds, and otherwise 0.
    pub(super) fn indicator(&mut self, condition: Term) -> Term {
        let (one, zero) = (self.int(1), self.int(0));
        self.either(condition, one, zero)
    }

    /// Whether [`Terms::apply`] can express the operation on these operands.
    pub(super) fn is_expressible(&self, operation: Operation, operands: &[Term]) -> bool {
        use Operation::*;
        match operation {
            DivInt | ModInt => {
                // Making the dividend natural must not overflow.
                let (low, high) = self.bounds(operands[0]);
                self.number(operands[1]).is_some_and(|divisor| {
                    divisor > 0.0 && (low >= 0.0 || high.max(0.0) - low + divisor <= f64::from(i32::MAX))
                })
            }
            AddInt | SubInt | MulInt | MinInt | MaxInt | NegInt | AbsInt | ToReal => true,
            AddReal | SubReal | MulReal | DivReal | MinReal | MaxReal | NegReal | AbsReal => {
                operands.iter().all(|operand| (self.bounds(*operand).1 - self.bounds(*operand).0).is_finite())
            }
            _ => false,
        }
    }

    /// Where the operation would fault, the result is arbitrary.
    pub(super) fn apply(&mut self, operation: Operation, sort: Sort, operands: &[Term]) -> Term {
        use Operation::*;
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        if let Some((a, b)) = self.word(a).zip(self.word(b)) {
            // An int that has overflowed has faulted already.
            let fitted = |word: Word| if self.sort(operands[0]) == Sort::Int { Word::from(word as i32) } else { word };
            return self.constant(sort, operation.apply(fitted(a), fitted(b)).unwrap_or(0));
        }
        let (of_a, of_b) = (self.bounds(a), self.bounds(b));
        let bounds = match operation {
            AddInt | AddReal => return self.sum(sort, vec![a, b]),
            SubInt | SubReal => {
                let negated = self.negated(b);
                return self.sum(sort, vec![a, negated]);
            }
            NegInt | NegReal => return self.negated(a),
            AbsInt | AbsReal => {
                let negated = self.negated(a);
                return self.apply(if sort == Sort::Real { MaxReal } else { MaxInt }, sort, &[a, negated]);
            }
            MulInt | MulReal | DivReal | DivInt if self.number(b) == Some(1.0) => return a,
            MulInt | MulReal if self.number(a) == Some(1.0) => return b,
            MulInt | MulReal => corners(of_a, of_b, |a, b| a * b),
            DivReal if of_b.0 <= 0.0 && of_b.1 >= 0.0 => (f64::NEG_INFINITY, f64::INFINITY),
            DivReal => corners(of_a, of_b, |a, b| a / b),
            MinInt | MinReal if of_a.1 <= of_b.0 || of_b.1 <= of_a.0 => return if of_a.1 <= of_b.0 { a } else { b },
            MaxInt | MaxReal if of_a.1 <= of_b.0 || of_b.1 <= of_a.0 => return if of_a.1 <= of_b.0 { b } else { a },
            MinInt | MinReal => corners(of_a, of_b, f64::min),
            MaxInt | MaxReal => corners(of_a, of_b, f64::max),
            // The targets round a negative quotient in different ways, so the dividend is first made natural.
            DivInt | ModInt if of_a.0 < 0.0 => {
                let turns = (-of_a.0 / of_b.0).ceil() as Word;
                let [shift, back] =
                    [turns * of_b.0 as Word, if operation == DivInt { -turns } else { 0 }].map(|value| self.int(value));
                let natural = self.sum(sort, vec![a, shift]);
                let result = self.apply(operation, sort, &[natural, b]);
                return self.sum(sort, vec![result, back]);
            }
            DivInt => corners(of_a, of_b, |a, b| (a / b).floor()),
            ModInt => (0.0, of_b.0 - 1.0),
            ToReal => of_a,
            _ => unreachable!("{operation:?} is not expressible"),
        };
        self.add(Node::Apply(operation, operands.to_vec()), sort, bounds)
    }

    fn negated(&mut self, term: Term) -> Term {
        match self.sort(term) {
            Sort::Real => {
                let minus_one = self.real(-1.0);
                self.apply(Operation::MulReal, Sort::Real, &[minus_one, term])
            }
            sort => {
                let minus_one = self.int(-1);
                self.apply(Operation::MulInt, sort, &[minus_one, term])
            }
        }
    }

    /// `entry` is called for each value within the bounds of `index`.
    pub(super) fn lookup(&mut self, sort: Sort, index: Term, entry: &dyn Fn(Word) -> Word) -> Term {
        let (first, last) = self.values(index).hull();
        match self.node(index).clone() {
            Node::Lookup(_, inner, index) => {
                let first = self.bounds(index).0 as Word;
                return self.lookup(sort, index, &|at| entry(inner[(at - first) as usize]));
            }
            Node::If([guard, then, otherwise]) if self.word(then).or(self.word(otherwise)).is_some() => {
                let [then, otherwise] =
                    [then, otherwise].map(|branch| crate::with_stack(|| self.lookup(sort, branch, entry)));
                return self.either(guard, then, otherwise);
            }
            _ => {}
        }
        let table: Rc<[Word]> = (first..=last).map(entry).collect();
        self.work += table.len() as u64;
        if table.iter().all(|word| *word == table[0]) {
            self.constant(sort, table[0])
        } else if sort == Sort::Bool {
            self.is_in(index, &(first..).zip(table.iter()).filter(|(_, word)| **word != 0).map(|(at, _)| at).collect())
        } else if sort == Sort::Int
            && self.sort(index) == Sort::Int
            && (0..).zip(table.iter()).all(|(at, word)| *word == table[0] + at)
        {
            let shift = self.int(table[0] - first);
            self.sum(sort, vec![index, shift])
        } else if self.sort(index) == Sort::Bool {
            let [otherwise, then] = [table[0], table[1]].map(|word| self.constant(sort, word));
            self.either(index, then, otherwise)
        } else {
            let numbers = || table.iter().map(|word| sort.number(*word));
            let bounds = (numbers().fold(f64::INFINITY, f64::min), numbers().fold(f64::NEG_INFINITY, f64::max));
            self.add(Node::Lookup(sort, table, index), sort, bounds)
        }
    }

    /// Any function of the operands, by going through their values. `None` if those are too many.
    pub(crate) fn tabulate(
        &mut self,
        sort: Sort,
        operands: &[Term],
        function: &mut dyn FnMut(&[Word]) -> Word,
    ) -> Option<Term> {
        self.cases(sort, operands, function, &mut { MAX_CASES })
    }

    fn cases(
        &mut self,
        sort: Sort,
        operands: &[Term],
        function: &mut dyn FnMut(&[Word]) -> Word,
        room: &mut usize,
    ) -> Option<Term> {
        let Some(pivot) = operands.iter().find_map(|operand| self.pivot(*operand)) else {
            let words: Vec<Word> = operands.iter().filter_map(|operand| self.word(*operand)).collect();
            return Some(self.constant(sort, function(&words)));
        };
        let values = self.values(pivot);
        *room = room.checked_sub(values.hull().1.abs_diff(values.hull().0) as usize)?;
        let mut results = Vec::new();
        for value in values.iter() {
            let mut replaced = HashMap::from([(pivot, self.constant(self.sort(pivot), value))]);
            let operands: Vec<Term> =
                operands.iter().map(|operand| self.substituted(*operand, &mut replaced)).collect();
            results.push((value, crate::with_stack(|| self.cases(sort, &operands, function, room))?));
        }
        Some(match results.iter().map(|(_, result)| self.word(*result)).collect::<Option<Vec<Word>>>() {
            Some(words) => self.lookup(sort, pivot, &|at| {
                words[results.partition_point(|(value, _)| *value < at).min(words.len() - 1)]
            }),
            None => self.select(pivot, &results),
        })
    }

    /// An outermost int or bool that the term depends on.
    fn pivot(&self, term: Term) -> Option<Term> {
        match self.node(term) {
            Node::Const(..) => None,
            node if self.sort(term) == Sort::Real => {
                crate::with_stack(|| node.operands().iter().find_map(|operand| self.pivot(*operand)))
            }
            _ => Some(term),
        }
    }

    /// Only looks inside reals, as a pivot is reached through those alone.
    fn substituted(&mut self, term: Term, replaced: &mut HashMap<Term, Term>) -> Term {
        if let Some(known) = replaced.get(&term).copied().or((self.sort(term) != Sort::Real).then_some(term)) {
            return known;
        }
        let operands = self.node(term).operands().to_vec();
        let operands =
            crate::with_stack(|| operands.into_iter().map(|operand| self.substituted(operand, replaced)).collect());
        let new = self.rebuilt(term, operands);
        replaced.insert(term, new);
        new
    }

    /// The values that a number can have, in ascending order.
    pub(crate) fn possible_numbers(&mut self, term: Term) -> Option<Vec<f64>> {
        let (sort, mut numbers) = (self.sort(term), Vec::new());
        self.tabulate(Sort::Real, &[term], &mut |words| {
            numbers.push(sort.number(words[0]));
            from_real(0.0)
        })?;
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        Some(numbers)
    }
}
