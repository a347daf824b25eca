//! The part of a network that some queries depend on, as a network of its own with the same answers.
//!
//! `dependencies` builds one graph for the whole network, a slice is what its queries reach there, and `copy` writes
//! that out. `docs/slicing.md` says why each kind of dependency is there.

#![warn(missing_docs)]

mod copy;
mod demand;
mod dependencies;
mod digest;
mod explain;
mod graph;
mod hazards;
mod renumber;
mod sharing;

use std::borrow::Cow;
use std::collections::HashSet;

use self::copy::Copier;
pub use self::digest::{Digester, Digests};
pub use self::explain::{Item, Kind, Reason};
use self::graph::{Graph, Kept, Part};
use crate::Network;
use crate::model::{Query, QueryKind};

/// Cuts the slices of one network. Its methods take queries by their positions in that network.
pub struct Slicer<'n> {
    network: &'n Network,
    /// Absent if nothing is to be dropped.
    graph: Option<Graph>,
}

/// A network that gives some queries the answers that the original gives.
pub struct Slice<'n> {
    /// The original, if nothing is dropped.
    pub network: Cow<'n, Network>,
    /// The queries that it is to answer: the position of each in the original, and in `network`.
    pub positions: Vec<(usize, usize)>,
    /// What the original has and this lacks.
    pub dropped: Vec<Item>,
}

impl<'n> Slicer<'n> {
    /// Unless `slices` is set, every slice is the whole network.
    pub fn new(network: &'n Network, slices: bool) -> Slicer<'n> {
        Slicer { network, graph: slices.then(|| dependencies::graph_of(network)) }
    }

    /// One slice for all these queries.
    pub fn slice(&self, queries: &[usize]) -> Slice<'n> {
        let (kept, dropped) = (self.kept(queries), self.items(queries, false));
        if dropped.is_empty() {
            return Slice::whole(self.network, queries);
        }
        let network = Copier::new(self.network, kept, false).network(queries);
        Slice { network: Cow::Owned(network), positions: queries.iter().copied().zip(0..).collect(), dropped }
    }

    /// The slices in which these queries are simulated. All queries of the model have a say in the groups, so that a
    /// query has the same runs whichever others are asked.
    pub fn for_runs(&self, queries: &[usize]) -> Vec<Slice<'n>> {
        let all = self.network.queries.iter().enumerate();
        let simulated = all.filter(|(_, query)| !matches!(query.kind, QueryKind::Verify(_))).map(|(index, _)| index);
        let asked: HashSet<&usize> = queries.iter().collect();
        let groups = self.groups(&Vec::from_iter(simulated)).into_iter();
        let slice_of = |group: Vec<usize>| {
            let mut slice = self.slice(&group);
            slice.positions.retain(|(original, _)| asked.contains(original));
            slice
        };
        groups.filter(|group| group.iter().any(|query| asked.contains(query))).map(slice_of).collect()
    }

    /// The slices whose states are gone through for these queries.
    pub fn for_states(&self, queries: &[usize]) -> Vec<Slice<'n>> {
        self.groups(queries).iter().map(|group| self.slice(group)).collect()
    }

    fn kept(&self, queries: &[usize]) -> Kept<'_> {
        Kept(self.graph.as_ref().map(|graph| (graph, graph.reached(queries.iter().copied().map(Part::Query)))))
    }
}

impl<'n> Slice<'n> {
    /// The slice that drops nothing.
    pub fn whole(network: &'n Network, queries: &[usize]) -> Slice<'n> {
        Slice {
            network: Cow::Borrowed(network),
            positions: queries.iter().map(|query| (*query, *query)).collect(),
            dropped: Vec::new(),
        }
    }

    /// The queries that it is to answer, as `network` has them.
    pub fn queries(&self) -> Vec<&Query> {
        self.positions.iter().map(|(_, query)| &self.network.queries[*query]).collect()
    }
}
