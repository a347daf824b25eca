//! The street network of an OpenStreetMap file.
//!
//! A first pass collects the ways that are roads, and a second one only the nodes that they use. So elements may come
//! in any order, and memory follows the network rather than the file.

mod nodes;
mod pbf;
mod roads;
mod speeds;
mod tags;
mod xml;

use super::{Input, LoadOptions};
use crate::geodesy::Position;
use crate::{Map, MapError};
use nodes::RoadNodes;
use roads::Roads;
use tags::Tags;

pub(super) const OPTIONS: &[&str] = &["directed", "kinds", "merge"];

/// A way as either encoding gives it. The readers reuse one for all.
#[derive(Default)]
struct Way {
    id: i64,
    /// 0 where there is none.
    line: usize,
    is_deleted: bool,
    nodes: Vec<i64>,
    /// Some writers put the positions of nodes into their ways.
    positions: Vec<(i64, Position)>,
    tags: Tags,
}

impl Way {
    fn start(&mut self, id: i64, line: usize, is_deleted: bool) {
        (self.id, self.line, self.is_deleted) = (id, line, is_deleted);
        self.nodes.clear();
        self.positions.clear();
        self.tags.clear();
    }
}

/// The first pass also counts the nodes, so that the second can stop after the last of them.
type ReadWays = fn(&Input, &mut Roads) -> Result<usize, MapError>;
type ReadNodes = fn(&Input, usize, &mut RoadNodes) -> Result<(), MapError>;

pub(super) fn read_xml(input: &Input, options: &LoadOptions) -> Result<Map, MapError> {
    read(input, options, xml::read_ways, xml::read_nodes)
}

pub(super) fn read_pbf(input: &Input, options: &LoadOptions) -> Result<Map, MapError> {
    read(input, options, pbf::read_ways, pbf::read_nodes)
}

fn read(input: &Input, options: &LoadOptions, read_ways: ReadWays, read_nodes: ReadNodes) -> Result<Map, MapError> {
    let mut roads = Roads::new(input, options.kinds.as_deref());
    let node_count = read_ways(input, &mut roads)?;
    let mut nodes = roads.nodes(input)?;
    read_nodes(input, node_count, &mut nodes)?;
    roads.into_map(input, nodes, options)
}
