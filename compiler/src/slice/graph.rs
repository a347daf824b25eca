//! The parts of a network, and which parts each one needs.

use cpss_grammar::Span;
use cpss_runtime::bytecode::Word;
use fixedbitset::FixedBitSet;
use indexmap::IndexMap;

use super::demand::Demand;
use crate::model::*;

/// Timers and statements have no ids, and go by their addresses in the network, which the slicer borrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Query(usize),
    Demand(Demand),
    /// A variable with its initial value, and the writes to it that do not name their cell by a constant.
    Var(VarId),
    /// The writes to the variable of one place or agent, or to one row of a global array.
    Cell(VarId, Word),
    AllCells(VarId),
    /// That a class's agents exist: their deployment and their outcomes.
    Life(ClassId),
    Place(ClassId),
    /// A class's reactions and protocols. They go together, since each step changes who wins a race in no time.
    Steps(ClassId),
    Moves(ClassId),
    /// An `every`.
    Timer(*const Timer),
    Init,
    Stmt(*const Stmt),
    /// With the number of its outermost block, as the copies of a protocol share their locals.
    Local(usize, LocalId),
    /// What a function returns.
    Function(FunctionId),
    Calls(FunctionId),
}

#[derive(Default)]
pub struct Node {
    pub span: Option<Span>,
    pub needs: Vec<usize>,
    /// Roughly the steps that it makes in a unit of time.
    pub work: f64,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: IndexMap<Part, Node>,
    /// Those that are called, each after its callees.
    pub functions: Vec<FunctionId>,
}

/// The parts in a slice, or all parts.
#[derive(Clone)]
pub struct Kept<'g>(pub Option<(&'g Graph, FixedBitSet)>);

impl Graph {
    pub fn node(&mut self, part: Part) -> &mut Node {
        self.nodes.entry(part).or_default()
    }

    pub fn add(&mut self, part: Part, needed: Part) {
        let entry = self.nodes.entry(needed);
        let index = entry.index();
        entry.or_default();
        let needs = &mut self.node(part).needs;
        if needs.last() != Some(&index) {
            needs.push(index);
        }
    }

    pub fn reached(&self, roots: impl Iterator<Item = Part>) -> FixedBitSet {
        self.search(roots, |_, _| {})
    }

    /// Goes breadth first, and tells `found` of each node and the one that needs it.
    pub fn search(&self, roots: impl Iterator<Item = Part>, mut found: impl FnMut(usize, usize)) -> FixedBitSet {
        let mut queue: std::collections::VecDeque<usize> =
            roots.filter_map(|root| self.nodes.get_index_of(&root)).collect();
        let mut reached = FixedBitSet::with_capacity(self.nodes.len());
        reached.extend(queue.iter().copied());
        while let Some(node) = queue.pop_front() {
            for needed in self.nodes[node].needs.iter().filter(|needed| !reached.put(**needed)) {
                found(*needed, node);
                queue.push_back(*needed);
            }
        }
        reached
    }
}

impl Kept<'_> {
    pub fn has(&self, part: Part) -> bool {
        self.0.as_ref().is_none_or(|(graph, kept)| graph.nodes.get_index_of(&part).is_some_and(|node| kept[node]))
    }
}
