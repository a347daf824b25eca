//! Graphs of places, shortest paths, and readers of map files.
//!
//! [`load`], [`grid()`], [`city()`] and [`office`] give a [`Map`], whose attributes wait in [`Table`]s until a model asks
//! for a type. A [`Topology`] is a map with its links made into a [`Graph`], which threads share, each asking for
//! shortest paths through a [`Router`] of its own. A [`Drawing`] lays a map out on a page. The crate does no IO.
#![warn(missing_docs)]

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

pub use components::Connectivity;
pub use drawing::{Drawing, Labels, printable};
pub use error::MapError;
pub use formats::{LoadOptions, Open, Stream, load, rtnces};
pub use generators::{city, office, sample};
pub use graph::Graph;
pub use grid::{Grid, grid};
use map::MAX_PLACES;
pub use map::{Ids, Link, Map};
pub use paths::Router;
pub use survey::{Contents, Survey};
pub use table::Table;
pub use topology::Topology;
