//! Shortest paths. [`Router`] is the way in; `finder` decides when to search and what to keep.

mod ball;
mod cache;
mod finder;
mod metric;
mod packed_row;
mod router;
mod search;
#[cfg(test)]
mod tests;

pub(crate) use metric::{Distance, Hops};
pub use router::Router;
pub(crate) use search::to_nearest;
