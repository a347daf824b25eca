//! Which places of a graph hang together.

use std::cmp::Reverse;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::Graph;

/// How a graph hangs together.
#[derive(Clone, Debug)]
pub struct Connectivity {
    /// As [`Graph::components`] gives them.
    pub components: Vec<Vec<u32>>,
    /// The size of [`Graph::largest_strong_component`].
    pub strongly_connected: usize,
}

impl Graph {
    /// The places of each component, ignoring the direction of links. The largest comes first.
    pub fn components(&self) -> Vec<Vec<u32>> {
        let either_way = |place| self.neighbors(place).iter().chain(self.predecessors(place));
        let mut seen = vec![false; self.places()];
        let floods = (0..self.places() as u32).map(|place| flood(&[place], &mut seen, either_way));
        in_order(floods.filter(|places| !places.is_empty()).collect())
    }

    /// Both kinds of component, in one search where every link leads both ways.
    pub fn connectivity(&self) -> Connectivity {
        let components = self.components();
        let strong = (!self.is_two_way()).then(|| self.strong_components());
        let strongly_connected = strong.as_ref().unwrap_or(&components).first().map_or(0, Vec::len);
        Connectivity { components, strongly_connected }
    }

    /// The most places that can all reach each other, in ascending order.
    pub fn largest_strong_component(&self) -> Vec<u32> {
        let components = if self.is_two_way() { self.components() } else { self.strong_components() };
        components.into_iter().next().unwrap_or_default()
    }

    /// The most of these places that can all reach each other without leaving them. Both lists ascend.
    pub fn largest_strong_component_among(&self, places: &[u32]) -> Vec<u32> {
        if places.len() == self.places() {
            return self.largest_strong_component();
        }
        let (_, links) = self.links_among(places);
        let largest = Graph::new(places.len(), links).largest_strong_component();
        largest.into_iter().map(|place| places[place as usize]).collect()
    }

    /// For each place, whether it is one of `starts` or has a path from one.
    pub fn reachable_from(&self, starts: &[u32]) -> Vec<bool> {
        let mut seen = vec![false; self.places()];
        flood(starts, &mut seen, |place| self.neighbors(place).iter());
        seen
    }

    /// For each place, whether it is one of `goals` or has a path to one.
    pub fn reaching(&self, goals: &[u32]) -> Vec<bool> {
        let mut seen = vec![false; self.places()];
        flood(goals, &mut seen, |place| self.predecessors(place).iter());
        seen
    }

    fn strong_components(&self) -> Vec<Vec<u32>> {
        let mut arcs: DiGraph<(), ()> = DiGraph::with_capacity(self.places(), self.arc_targets().len());
        let nodes: Vec<_> = (0..self.places()).map(|_| arcs.add_node(())).collect();
        for (place, node) in (0..).zip(&nodes) {
            arcs.extend_with_edges(self.neighbors(place).iter().map(|next| (*node, nodes[*next as usize])));
        }
        let components = kosaraju_scc(&arcs).into_iter();
        in_order(components.map(|nodes| nodes.into_iter().map(|node| node.index() as u32).collect()).collect())
    }
}

fn in_order(mut components: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
    components.iter_mut().for_each(|places| places.sort_unstable());
    components.sort_unstable_by_key(|places| (Reverse(places.len()), places[0]));
    components
}

/// Marks all that `starts` lead to, and returns the places that were not marked before.
fn flood<'a, I: Iterator<Item = &'a u32>>(starts: &[u32], seen: &mut [bool], next: impl Fn(u32) -> I) -> Vec<u32> {
    let mut is_new = |&place: &u32| !std::mem::replace(&mut seen[place as usize], true);
    let mut found: Vec<u32> = starts.iter().copied().filter(&mut is_new).collect();
    let mut done = 0;
    while let Some(&place) = found.get(done) {
        done += 1;
        found.extend(next(place).copied().filter(&mut is_new));
    }
    found
}
