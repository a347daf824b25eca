//! The nodes that roads use, for the second pass to fill in.

use rustc_hash::FxHashMap;

use super::tags::Tags;
use crate::formats::network::Vertex;
use crate::geodesy::Position;

pub(super) struct RoadNodes {
    /// In ascending order.
    pub ids: Vec<i64>,
    /// None for a node that is absent or deleted.
    pub vertices: Vec<Option<Vertex>>,
    pub attributes: FxHashMap<usize, Vec<(String, String)>>,
    /// The first node above the id that was asked for last. Most files are sorted, and then need no search.
    next: usize,
}

impl RoadNodes {
    pub fn new(ids: Vec<i64>) -> RoadNodes {
        RoadNodes { vertices: vec![None; ids.len()], ids, attributes: FxHashMap::default(), next: 0 }
    }

    /// The index of a node, if a road uses it.
    pub fn find(&mut self, id: i64) -> Option<usize> {
        let (below, above) = self.ids.split_at(self.next);
        if below.last().is_some_and(|&last| last >= id) || above.first().is_some_and(|&first| first < id) {
            self.next = self.ids.partition_point(|&other| other < id);
        }
        let node = Some(self.next).filter(|&node| self.ids.get(node) == Some(&id))?;
        self.next += 1;
        Some(node)
    }

    pub fn delete(&mut self, node: usize) {
        self.vertices[node] = None;
    }

    pub fn set(&mut self, node: usize, position: Position, line: usize, tags: &Tags) {
        self.vertices[node] = Some(Vertex { position, line });
        // Overpass may repeat a node without its tags.
        if !tags.is_empty() {
            match tags.node_attributes() {
                attributes if attributes.is_empty() => self.attributes.remove(&node),
                attributes => self.attributes.insert(node, attributes),
            };
        }
    }
}
