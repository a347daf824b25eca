//! Dijkstra's search (breadth-first, for hops) that stops as soon as it can answer, and resumes for the next question.

use super::metric::{Frontier, Metric};
use crate::Graph;
use crate::adjacency::Direction;

/// Where a search starts. Going backward, it finds the cost of getting *to* the place.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Root {
    pub place: u32,
    pub direction: Direction,
}

#[derive(Default)]
pub(super) struct Search<M: Metric> {
    root: Option<Root>,
    costs: Vec<M::Cost>,
    /// The entries of `costs` to reset, so that a short search on a large map stays short.
    reached: Vec<u32>,
    frontier: M::Frontier,
}

impl<M: Metric> Search<M> {
    pub fn is_rooted_at(&self, root: Root) -> bool {
        self.root == Some(root)
    }

    /// The cost of a place if this search has settled it.
    pub fn known_cost(&self, place: u32) -> Option<M::Cost> {
        let cost = self.costs[place as usize];
        self.frontier.cheapest().is_none_or(|(cheapest, _)| cost <= M::least_after(cheapest)).then_some(cost)
    }

    /// The cost between `root` and `place`, and how many places it took to find out.
    /// A cost above `limit` may be overstated.
    pub fn cost_of(&mut self, graph: &Graph, root: Root, place: u32, limit: M::Cost) -> (M::Cost, usize) {
        self.move_to(graph, root);
        let work = self.expand(graph, root.direction, |costs, least| least < costs[place as usize] && least <= limit);
        (self.costs[place as usize], work)
    }

    /// The cost between `root` and every place.
    pub fn all_costs(&mut self, graph: &Graph, root: Root) -> &[M::Cost] {
        self.move_to(graph, root);
        self.expand(graph, root.direction, |_, _| true);
        &self.costs
    }

    fn move_to(&mut self, graph: &Graph, root: Root) {
        if !self.is_rooted_at(root) {
            self.root = Some(root);
            self.restart(graph, &[root.place]);
        }
    }

    fn restart(&mut self, graph: &Graph, starts: &[u32]) {
        self.costs.resize(graph.places(), M::UNREACHED);
        for place in self.reached.drain(..) {
            self.costs[place as usize] = M::UNREACHED;
        }
        self.frontier.reset();
        for &place in starts {
            self.offer(place, M::Cost::default());
        }
    }

    /// Expands places while `go_on(costs, the least cost still to be found)`, and counts them.
    fn expand(&mut self, graph: &Graph, direction: Direction, go_on: impl Fn(&[M::Cost], M::Cost) -> bool) -> usize {
        let adjacency = graph.adjacency(direction);
        let mut expanded = 0;
        while let Some((cost, place)) = self.frontier.cheapest()
            && go_on(&self.costs, M::least_after(cost))
        {
            self.frontier.remove_cheapest();
            // Otherwise a cheaper way to the place was found after this one.
            if cost == self.costs[place as usize] {
                expanded += 1;
                for (next, link) in adjacency.steps(place) {
                    self.offer(next, M::add(graph, cost, M::step(graph, link)));
                }
            }
        }
        expanded
    }

    #[inline]
    fn offer(&mut self, place: u32, cost: M::Cost) {
        let best = &mut self.costs[place as usize];
        if cost < *best {
            if *best == M::UNREACHED {
                self.reached.push(place);
            }
            *best = cost;
            self.frontier.add(cost, place);
        }
    }
}

/// For every place, the answer for the way from it to the nearest of `targets`.
pub(crate) fn to_nearest<M: Metric>(graph: &Graph, targets: &[u32]) -> Vec<M::Answer> {
    let mut search = Search::<M>::default();
    search.restart(graph, targets);
    search.expand(graph, Direction::Backward, |_, _| true);
    search.costs.iter().map(|&cost| M::answer(graph, cost)).collect()
}
