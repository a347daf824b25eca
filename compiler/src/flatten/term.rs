//! Expressions over the variables of a flat model. Equal terms are one term, so what is shared stays shared.

use std::collections::HashMap;
use std::rc::Rc;

use cpss_runtime::bytecode::{Operation, Word, from_real, to_real};
use indexmap::IndexMap;

use super::Values;
use crate::model::{Comparison, Type};

/// A term's operands are always older than it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    Real,
}

/// Every node has a value in every state, so the order of operands does not matter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Const(Sort, Word),
    Var(usize),
    /// A coin that is tossed afresh in each step.
    Coin(usize),
    Not(Term),
    And(Vec<Term>),
    Or(Vec<Term>),
    If([Term; 3]),
    In(Term, Values),
    Compare(Comparison, [Term; 2]),
    /// A constant, if there is one, comes last.
    Sum(Vec<Term>),
    /// Multiplication, real division, `min`, `max`, widening, and `div` and `%` of a natural by a positive constant.
    Apply(Operation, Vec<Term>),
    /// The table starts at the least value of the index.
    Lookup(Sort, Rc<[Word]>, Term),
}

#[derive(Clone, Copy)]
struct Info {
    sort: Sort,
    bounds: (f64, f64),
    /// The number of nodes with nothing shared.
    size: u64,
}

pub struct Terms {
    nodes: IndexMap<Node, Info>,
    /// The values of each variable.
    domains: HashMap<Term, Values>,
    /// What the model calls a term.
    pub(crate) names: HashMap<Term, Rc<str>>,
    /// Grows with the time spent, so that a caller can give up.
    pub(super) work: u64,
}

impl Term {
    pub(crate) const FALSE: Term = Term(0);
    pub(crate) const TRUE: Term = Term(1);
}

impl From<bool> for Term {
    fn from(holds: bool) -> Term {
        if holds { Term::TRUE } else { Term::FALSE }
    }
}

impl Sort {
    pub(super) fn of(ty: &Type) -> Sort {
        match ty.scalar() {
            Type::Bool => Sort::Bool,
            Type::Real => Sort::Real,
            _ => Sort::Int,
        }
    }

    pub(crate) fn number(self, word: Word) -> f64 {
        if self == Sort::Real { to_real(word) } else { word as f64 }
    }
}

impl Node {
    pub fn operands(&self) -> &[Term] {
        match self {
            Node::Const(..) | Node::Var(_) | Node::Coin(_) => &[],
            Node::Not(term) | Node::In(term, _) | Node::Lookup(_, _, term) => std::slice::from_ref(term),
            Node::And(terms) | Node::Or(terms) | Node::Sum(terms) | Node::Apply(_, terms) => terms,
            Node::If(terms) => terms,
            Node::Compare(_, terms) => terms,
        }
    }
}

impl Default for Terms {
    fn default() -> Terms {
        let mut terms = Terms { nodes: IndexMap::new(), domains: HashMap::new(), names: HashMap::new(), work: 0 };
        let constants = [0, 1].map(|word| terms.constant(Sort::Bool, word));
        assert_eq!(constants, [Term::FALSE, Term::TRUE]);
        terms
    }
}

impl Terms {
    /// An empty table that goes on counting this one's work.
    #[must_use]
    pub(super) fn afresh(&self) -> Terms {
        Terms { work: self.work, ..Terms::default() }
    }

    /// How many more terms it may take. The limit keeps it to about half a gigabyte.
    pub(super) fn room(&self) -> usize {
        const MAX_TERMS: usize = 3_000_000;
        MAX_TERMS.saturating_sub(self.nodes.len())
    }

    pub(super) fn add(&mut self, node: Node, sort: Sort, bounds: (f64, f64)) -> Term {
        let own_size = match &node {
            Node::Lookup(_, table, index) => table.chunk_by(|a, b| a == b).count() as u64 * (2 + self.size(*index)),
            Node::In(subject, values) => values.ranges().len() as u64 * (1 + self.size(*subject)),
            _ => 1,
        };
        let size = node.operands().iter().fold(own_size, |size, operand| size + self.size(*operand)).min(1 << 40);
        self.work += 1 + node.operands().len() as u64;
        Term(self.nodes.insert_full(node, Info { sort, bounds, size }).0 as u32)
    }

    pub(super) fn condition(&mut self, node: Node) -> Term {
        self.add(node, Sort::Bool, (0.0, 1.0))
    }

    fn entry(&self, term: Term) -> (&Node, &Info) {
        self.nodes.get_index(term.0 as usize).expect("a term comes from this table")
    }

    pub fn node(&self, term: Term) -> &Node {
        self.entry(term).0
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.entry(term).1.sort
    }

    pub fn bounds(&self, term: Term) -> (f64, f64) {
        self.entry(term).1.bounds
    }

    pub(crate) fn size(&self, term: Term) -> u64 {
        self.entry(term).1.size
    }

    /// The values that an int or a bool may have.
    pub(crate) fn values(&self, term: Term) -> Values {
        let (low, high) = self.bounds(term);
        let limited = |bound: f64| (bound as Word).clamp(-Values::LIMIT, Values::LIMIT);
        self.domains.get(&term).cloned().unwrap_or_else(|| Values::between(limited(low), limited(high)))
    }

    pub(crate) fn word(&self, term: Term) -> Option<Word> {
        if let Node::Const(_, word) = self.node(term) { Some(*word) } else { None }
    }

    pub(crate) fn number(&self, term: Term) -> Option<f64> {
        self.word(term).map(|word| self.sort(term).number(word))
    }

    pub(super) fn constant(&mut self, sort: Sort, word: Word) -> Term {
        self.add(Node::Const(sort, word), sort, (sort.number(word), sort.number(word)))
    }

    pub(super) fn int(&mut self, value: Word) -> Term {
        self.constant(Sort::Int, value)
    }

    pub(crate) fn real(&mut self, value: f64) -> Term {
        self.constant(Sort::Real, from_real(value))
    }

    pub(super) fn variable(&mut self, index: usize, sort: Sort, values: &Values) -> Term {
        if let Some(only) = values.single() {
            return self.constant(sort, only);
        }
        let term = self.add(Node::Var(index), sort, (values.hull().0 as f64, values.hull().1 as f64));
        self.domains.insert(term, values.clone());
        term
    }

    pub(super) fn named(&mut self, term: Term, name: &str) -> Term {
        self.names.entry(term).or_insert_with(|| name.into());
        term
    }

    /// The same node with other operands, simplified.
    pub(super) fn rebuilt(&mut self, term: Term, operands: Vec<Term>) -> Term {
        let new = match self.node(term).clone() {
            node if node.operands() == operands => return term,
            Node::Not(_) => self.not(operands[0]),
            Node::And(_) => self.all(operands),
            Node::Or(_) => self.any(operands),
            Node::If(_) => self.either(operands[0], operands[1], operands[2]),
            Node::In(_, values) => self.is_in(operands[0], &values),
            Node::Compare(comparison, _) => self.compare(comparison, operands[0], operands[1]),
            Node::Sum(_) => self.sum(self.sort(term), operands),
            Node::Apply(operation, _) => self.apply(operation, self.sort(term), &operands),
            Node::Lookup(sort, table, index) => {
                let first = self.bounds(index).0 as Word;
                self.lookup(sort, operands[0], &|at| table[(at - first).clamp(0, table.len() as Word - 1) as usize])
            }
            Node::Const(..) | Node::Var(_) | Node::Coin(_) => term,
        };
        self.names.get(&term).cloned().map_or(new, |name| self.named(new, &name))
    }
}
