//! Graphs of places, shortest paths, and readers of map files.
//!
//! [`load`] and [`grid`] give a [`Map`]. Its links make a [`Graph`], which threads share, each asking for shortest
//! paths through a [`Router`] of its own. The crate does no IO.

mod adjacency;
mod builder;
mod column;
mod error;
mod formats;
mod geodesy;
mod graph;
mod grid;
mod lengths;
mod map;
mod numbers;
mod paths;
mod table;

pub use error::MapError;
pub use formats::{LoadOptions, Open, Stream, load};
pub use graph::Graph;
pub use grid::{Grid, grid};
pub use map::{Ids, Link, MAX_PLACES, Map};
pub use paths::Router;
pub use table::Table;
