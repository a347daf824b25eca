//! Builds conditions and choices between terms, simplifying as it goes.

use cpss_runtime::bytecode::Word;
use indexmap::{IndexMap, IndexSet};

use super::{Node, Sort, Term, Terms, Values};
use crate::model::Comparison;

/// A longer list stays an operand of its own, and so stays shared.
const MERGED_OPERANDS: usize = 6;

impl Terms {
    pub(crate) fn not(&mut self, term: Term) -> Term {
        match self.node(term).clone() {
            Node::Const(_, word) => Term::from(word == 0),
            Node::Not(inner) => inner,
            Node::In(subject, values) => self.is_in(subject, &values.complement()),
            Node::Compare(comparison, operands) => self.condition(Node::Compare(comparison.negated(), operands)),
            _ => self.condition(Node::Not(term)),
        }
    }

    pub(crate) fn and(&mut self, a: Term, b: Term) -> Term {
        self.all([a, b])
    }

    pub(crate) fn or(&mut self, a: Term, b: Term) -> Term {
        self.any([a, b])
    }

    pub(super) fn and_not(&mut self, a: Term, b: Term) -> Term {
        let not_b = self.not(b);
        self.and(a, not_b)
    }

    pub(super) fn all(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.connect(terms, true)
    }

    pub(super) fn any(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        self.connect(terms, false)
    }

    fn connect(&mut self, terms: impl IntoIterator<Item = Term>, is_and: bool) -> Term {
        let (neutral, deciding) = (Term::from(is_and), Term::from(!is_and));
        // Tests of one subject become one test.
        let mut parts: IndexMap<Term, Option<Values>> = IndexMap::new();
        for term in terms.into_iter().filter(|term| *term != neutral) {
            let inner = match (self.node(term), is_and) {
                (Node::And(inner), true) | (Node::Or(inner), false) if inner.len() <= MERGED_OPERANDS => &inner[..],
                _ => std::slice::from_ref(&term),
            };
            for part in inner {
                let (subject, values) = if let Node::In(subject, values) = self.node(*part) {
                    (*subject, Some(values))
                } else {
                    (*part, None)
                };
                let known = parts.entry(subject).or_insert(values.cloned());
                if let Some((known, values)) = known.as_mut().zip(values) {
                    *known = if is_and { known.intersection(values) } else { known.union(values) };
                }
            }
        }
        let parts =
            parts.into_iter().map(|(subject, values)| values.map_or(subject, |values| self.is_in(subject, &values)));
        let parts: IndexSet<Term> = parts.filter(|part| *part != neutral).collect();
        let is_opposed = |part: &Term| matches!(self.node(*part), Node::Not(inner) if parts.contains(inner));
        match parts.len() {
            _ if parts.contains(&deciding) || parts.iter().any(is_opposed) => deciding,
            0 => neutral,
            1 => parts[0],
            _ => self.condition(if is_and { Node::And } else { Node::Or }(parts.into_iter().collect())),
        }
    }

    pub(super) fn either(&mut self, guard: Term, then: Term, otherwise: Term) -> Term {
        let decided = |branch: Term, side: usize| match self.node(branch) {
            Node::If(parts) if parts[0] == guard => parts[side],
            _ => branch,
        };
        let (then, otherwise) = (decided(then, 1), decided(otherwise, 2));
        match (guard, then, otherwise) {
            _ if then == otherwise => then,
            (Term::TRUE, ..) => then,
            (Term::FALSE, ..) => otherwise,
            (_, Term::TRUE, _) => self.or(guard, otherwise),
            (_, Term::FALSE, _) => self.and_not(otherwise, guard),
            (_, _, Term::FALSE) => self.and(guard, then),
            (_, _, Term::TRUE) => {
                let unguarded = self.not(guard);
                self.or(unguarded, then)
            }
            _ => {
                let (a, b) = (self.bounds(then), self.bounds(otherwise));
                self.add(Node::If([guard, then, otherwise]), self.sort(then), (a.0.min(b.0), a.1.max(b.1)))
            }
        }
    }

    pub(super) fn equals(&mut self, term: Term, value: Word) -> Term {
        self.is_in(term, &Values::only(value))
    }

    pub(super) fn is_in(&mut self, subject: Term, values: &Values) -> Term {
        let possible = self.values(subject);
        let values = values.intersection(&possible);
        match self.node(subject).clone() {
            _ if values.is_empty() || values == possible => Term::from(!values.is_empty()),
            _ if self.sort(subject) == Sort::Bool => {
                if values.contains(1) {
                    subject
                } else {
                    self.not(subject)
                }
            }
            Node::Sum(terms) if let Some(shift) = self.word(terms[terms.len() - 1]) => {
                let rest = self.sum(Sort::Int, terms[..terms.len() - 1].to_vec());
                self.is_in(rest, &values.shifted(-shift))
            }
            Node::Lookup(_, table, index) => {
                let passing =
                    (self.bounds(index).0 as Word..).zip(table.iter()).filter(|(_, word)| values.contains(**word));
                self.is_in(index, &passing.map(|(at, _)| at).collect())
            }
            Node::If([guard, then, otherwise]) if self.word(then).or(self.word(otherwise)).is_some() => {
                let [then, otherwise] =
                    [then, otherwise].map(|branch| crate::with_stack(|| self.is_in(branch, &values)));
                self.either(guard, then, otherwise)
            }
            _ => self.condition(Node::In(subject, values)),
        }
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: Term, b: Term) -> Term {
        let (sort, (a_low, a_high), (b_low, b_high)) = (self.sort(a), self.bounds(a), self.bounds(b));
        let is_order = !matches!(comparison, Comparison::Eq | Comparison::Ne);
        let corners = [comparison.holds(a_low, b_high), comparison.holds(a_high, b_low)];
        match (self.word(a), self.word(b)) {
            _ if a == b => Term::from(comparison.holds(0, 0)),
            _ if corners[0] == corners[1] && (is_order || a_high < b_low || b_high < a_low) => Term::from(corners[0]),
            (Some(_), Some(_)) => Term::from(corners[0]),
            (Some(_), None) => self.compare(comparison.mirrored(), b, a),
            (None, Some(limit)) if sort != Sort::Real => {
                let sides = [(-Values::LIMIT, limit - 1), (limit, limit), (limit + 1, Values::LIMIT)];
                self.is_in(
                    a,
                    &Values::of_ranges(sides.into_iter().filter(|(value, _)| comparison.holds(*value, limit))),
                )
            }
            _ if sort == Sort::Bool => {
                let not_b = self.not(b);
                if comparison == Comparison::Eq { self.either(a, b, not_b) } else { self.either(a, not_b, b) }
            }
            _ if !is_order => self.condition(Node::Compare(comparison, [a.min(b), a.max(b)])),
            _ => self.condition(Node::Compare(comparison, [a, b])),
        }
    }

    /// The candidate for the value of `index`, as a balanced tree.
    pub(super) fn select(&mut self, index: Term, candidates: &[(Word, Term)]) -> Term {
        let (lower, upper) = candidates.split_at(candidates.len() / 2);
        let Some((last, _)) = lower.last() else { return upper[0].1 };
        let guard = self.is_in(index, &Values::between(-Values::LIMIT, *last));
        let [then, otherwise] = [lower, upper].map(|half| self.select(index, half));
        self.either(guard, then, otherwise)
    }
}
