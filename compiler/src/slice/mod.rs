//! The part of a network that some queries depend on, as a network of its own with the same answers.
//!
//! `dependencies` builds one graph for the whole network, a slice is what its queries reach there, and `copy` writes
//! that out. `docs/slicing.md` says why each kind of dependency is there.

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

use self::copy::Copier;
pub use self::digest::{Digester, Digests};
pub use self::explain::{Item, Kind, Reason};
use self::graph::{Graph, Kept, Part};
use crate::Network;

/// Its methods take queries by their positions in the network.
pub struct Slicer<'n> {
    network: &'n Network,
    /// Absent if nothing is to be dropped.
    graph: Option<Graph>,
}

pub struct Slice<'n> {
    /// The original, if nothing is dropped.
    pub network: Cow<'n, Network>,
    /// Where the queries are in `network`, in the order in which they were given.
    pub queries: Vec<usize>,
    pub dropped: Vec<Item>,
}

impl<'n> Slicer<'n> {
    pub fn new(network: &'n Network, slices: bool) -> Slicer<'n> {
        Slicer { network, graph: slices.then(|| dependencies::graph_of(network)) }
    }

    pub fn slice(&self, queries: &[usize]) -> Slice<'n> {
        let (kept, dropped) = (self.kept(queries), self.items(queries, false));
        if dropped.is_empty() {
            return Slice::whole(self.network, queries);
        }
        let network = Copier::new(self.network, kept, false).network(queries);
        Slice { network: Cow::Owned(network), queries: (0..queries.len()).collect(), dropped }
    }

    fn kept(&self, queries: &[usize]) -> Kept<'_> {
        Kept(self.graph.as_ref().map(|graph| (graph, graph.reached(queries.iter().copied().map(Part::Query)))))
    }
}

impl<'n> Slice<'n> {
    pub fn whole(network: &'n Network, queries: &[usize]) -> Slice<'n> {
        Slice { network: Cow::Borrowed(network), queries: queries.to_vec(), dropped: Vec::new() }
    }

    pub fn queries(&self) -> Vec<&crate::model::Query> {
        self.queries.iter().map(|query| &self.network.queries[*query]).collect()
    }
}
