//! Graphs of places, shortest paths, and readers of map files.
//!
//! [`load`], [`grid`], [`city`] and [`office`] give a [`Map`]. Its links make a [`Graph`], which threads share, each asking for shortest
//! paths through a [`Router`] of its own. The crate does no IO.

mod adjacency;
mod builder;
mod city;
mod column;
mod components;
mod crs;
mod drawing;
mod error;
mod formats;
mod generators;
mod geodesy;
mod graph;
mod grid;
mod lengths;
mod map;
mod numbers;
mod paths;
mod survey;
mod table;
mod tangles;
mod topology;

pub use drawing::Drawing;
pub use error::MapError;
pub use formats::{LoadOptions, Open, Stream, load, rtnces};
pub use generators::{city, office, sample};
pub use graph::Graph;
pub use grid::{Grid, grid};
pub use map::{Ids, Link, MAX_PLACES, Map};
pub use paths::Router;
pub use survey::{Contents, Survey};
pub use table::Table;
pub use topology::Topology;
