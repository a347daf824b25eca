//! A map in the form that a space needs, and the parts that can be cut from it.

use std::sync::Arc;

use crate::{Graph, Grid, Ids, Link, Map, MapError, Table};

/// A map that spaces and threads can share: it is cheap to copy.
///
/// The tables lack the rows of places and links that a model adds at the end.
#[derive(Clone, Debug)]
pub struct Topology {
    /// The places and links.
    pub graph: Arc<Graph>,
    /// The id of each place; empty on grids.
    pub ids: Arc<Ids>,
    /// The cell of each place, on a grid.
    pub grid: Option<Arc<Grid>>,
    /// The attributes that the places came with.
    pub place_table: Arc<Table>,
    /// The attributes that the links came with.
    pub link_table: Arc<Table>,
    /// See [`Map::omission`].
    pub omission: Option<MapError>,
}

impl Default for Topology {
    fn default() -> Topology {
        let (ids, grid, place_table, link_table, omission) = Default::default();
        Topology { graph: Arc::new(Graph::new(0, Vec::new())), ids, grid, place_table, link_table, omission }
    }
}

impl From<Map> for Topology {
    fn from(map: Map) -> Topology {
        Topology {
            graph: Arc::new(Graph::new(map.places, map.links)),
            ids: Arc::new(map.ids),
            grid: map.grid.map(Arc::new),
            place_table: Arc::new(map.place_table),
            link_table: Arc::new(map.link_table),
            omission: map.omission,
        }
    }
}

impl Topology {
    /// Its id, or its cell.
    pub fn place_name(&self, place: u32) -> String {
        match self.grid.as_ref().map(|grid| grid.cells[place as usize]) {
            Some((x, y)) => format!("[{x}, {y}]"),
            None => self.ids[place as usize].clone(),
        }
    }

    /// The part with these places, given in ascending order, and the index here of each of its links.
    pub fn part(&self, places: &[u32]) -> (Topology, Vec<u32>) {
        let (kept_links, links) = self.graph.links_among(places);
        let map = Map {
            places: places.len(),
            ids: places.iter().filter_map(|place| self.ids.get_index(*place as usize).cloned()).collect(),
            links,
            grid: self.grid.as_ref().map(|grid| grid.keeping(places)),
            place_table: rows(&self.place_table, places),
            link_table: rows(&self.link_table, &kept_links),
            omission: self.omission.clone(),
        };
        (map.into(), kept_links)
    }

    /// The same places without some directions of their links, and the index here of each link that is left.
    pub fn without_arcs(&self, is_removed: impl Fn(u32, u32) -> bool) -> (Topology, Vec<u32>) {
        let rest = |(index, &Link { from, to, two_way }): (u32, &Link)| match (
            !is_removed(from, to),
            two_way && !is_removed(to, from),
        ) {
            (true, two_way) => Some((index, Link { from, to, two_way })),
            (false, true) => Some((index, Link { from: to, to: from, two_way: false })),
            (false, false) => None,
        };
        let (kept, links): (Vec<u32>, Vec<Link>) = (0..).zip(self.graph.links()).filter_map(rest).unzip();
        let graph = Arc::new(Graph::new(self.graph.places(), links));
        let mut map = Topology { graph, link_table: Arc::new(rows(&self.link_table, &kept)), ..self.clone() };
        map.note_relinking();
        (map, kept)
    }

    /// To be called once the links have changed.
    pub fn note_relinking(&mut self) {
        if let Some(grid) = &mut self.grid {
            Arc::make_mut(grid).is_relinked = true;
        }
    }

    /// The place with this id, or the component of a net with a place or transition of this name.
    pub fn place_named(&self, name: &str) -> Option<usize> {
        self.ids.get_index_of(name).or_else(|| self.place_table.row_with_alias(name))
    }
}

/// `kept` is in ascending order, and may go beyond the table.
fn rows(table: &Table, kept: &[u32]) -> Table {
    table.select(&kept[..kept.partition_point(|row| (*row as usize) < table.rows())])
}
