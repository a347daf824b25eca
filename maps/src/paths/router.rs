//! The public face of shortest paths.

use std::sync::Arc;

use super::ball::Ball;
use super::finder::Finder;
use super::metric::{Distance, Hops};
use crate::Graph;
use crate::lengths::Lengths;

/// For each of hops and distances.
const CACHE_BYTES: usize = 64 << 20;

/// Answers shortest-path questions for one thread, with a bounded cache that it allocates on first use.
///
/// No answer depends on the questions before it, to the last bit.
pub struct Router {
    graph: Arc<Graph>,
    pub(super) hops: Finder<Hops>,
    distances: Finder<Distance>,
    ball: Ball,
}

impl Router {
    /// The graph must have its lengths already.
    pub fn new(graph: Arc<Graph>) -> Router {
        Router::with_cache_bytes(graph, CACHE_BYTES)
    }

    pub(super) fn with_cache_bytes(graph: Arc<Graph>, bytes: usize) -> Router {
        Router { hops: Finder::new(&graph, bytes), distances: Finder::new(&graph, bytes), ball: Ball::default(), graph }
    }

    /// The fewest links on a path; the number of places if there is none.
    #[inline]
    pub fn hops(&mut self, from: u32, to: u32) -> u32 {
        self.hops.cached(from, to).unwrap_or_else(|| self.hops.find(&self.graph, from, to, None))
    }

    /// Whether `hops(from, to) <= limit`. On a large map it searches no further than the limit, and goes on from the
    /// last search if that started at either end.
    #[inline]
    pub fn within_hops(&mut self, from: u32, to: u32, limit: i64) -> bool {
        if let Some(hops) = self.hops.cached(from, to) {
            return i64::from(hops) <= limit;
        }
        if limit >= self.graph.places() as i64 {
            return true;
        }
        u32::try_from(limit).is_ok_and(|limit| self.hops.find(&self.graph, from, to, Some(limit)) <= limit)
    }

    /// At least the places `p` with `hops(from, p) <= limit`, unless that means going through more than `most`.
    pub fn ball(&mut self, from: u32, limit: i64, most: usize) -> Option<&[u32]> {
        let radius = Some(limit.max(0)).filter(|limit| *limit < self.graph.places() as i64)?;
        self.ball.around(&self.graph, from, radius as u32, most)
    }

    /// The least sum of lengths on a path; infinity if there is none.
    #[inline]
    pub fn distance(&mut self, from: u32, to: u32) -> f64 {
        if let Lengths::Uniform(length) = *self.graph.lengths() {
            let hops = self.hops(from, to);
            return if hops as usize == self.graph.places() { f64::INFINITY } else { f64::from(hops) * length };
        }
        self.distances.cached(from, to).unwrap_or_else(|| self.distances.find(&self.graph, from, to, None))
    }
}
