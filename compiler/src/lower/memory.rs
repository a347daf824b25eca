//! Hands out heap cells, list entries and ring nodes. Sizes saturate, and are compared with the limits at the end.

use std::collections::HashMap;
use std::sync::Arc;

use cpss_maps::{Graph, Grid};
use cpss_runtime::bytecode::Word;

use crate::model::{NONE, SpaceId};

/// For cells and for ring nodes alike.
pub const MAX_CELLS: usize = 100_000_000;

#[derive(Clone, Default)]
pub struct Memory {
    pub cells: usize,
    pub ring_nodes: usize,
    pub data: Vec<(u32, Arc<[Word]>)>,
    pub lists: Vec<u32>,
    /// By the address of the shared slice, which `data` keeps alive.
    tables: HashMap<*const Word, u32>,
    graphs: HashMap<(SpaceId, GraphList), u32>,
    grids: HashMap<SpaceId, u32>,
}

/// Each is a `Row` table over the places, except for the ends of links.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum GraphList {
    Neighbors,
    Predecessors,
    /// The neighbours, followed by the link that leads to each.
    NeighborsAndLinks,
    /// The first end of every link, and then the second.
    LinkEnds,
}

fn take(used: &mut usize, count: usize) -> u32 {
    let first = (*used).min(MAX_CELLS);
    *used = used.saturating_add(count);
    first as u32
}

impl Memory {
    pub fn is_exhausted(&self) -> bool {
        self.cells.max(self.ring_nodes) > MAX_CELLS
    }

    pub fn cells(&mut self, count: usize) -> u32 {
        take(&mut self.cells, count)
    }

    pub fn ring_nodes(&mut self, count: usize) -> u32 {
        take(&mut self.ring_nodes, count)
    }

    pub fn table(&mut self, words: &Arc<[Word]>) -> u32 {
        *self.tables.entry(words.as_ptr()).or_insert_with(|| {
            let address = take(&mut self.cells, words.len());
            self.data.push((address, words.clone()));
            address
        })
    }

    /// The place in each cell of a grid with obstacles, row by row.
    pub fn grid_table(&mut self, space: SpaceId, grid: &Grid) -> u32 {
        if let Some(base) = self.grids.get(&space) {
            return *base;
        }
        let cells = (0..grid.height).flat_map(|y| (0..grid.width).map(move |x| grid.place_at(x.into(), y.into())));
        let base = self.table(&cells.map(|place| place.map_or(NONE, Word::from)).collect());
        self.grids.insert(space, base);
        base
    }

    pub fn list(&mut self, entries: impl IntoIterator<Item = u32>) -> u32 {
        let first = self.lists.len() as u32;
        self.lists.extend(entries);
        first
    }

    pub fn graph_list(&mut self, space: SpaceId, graph: &Graph, which: GraphList) -> u32 {
        if let Some(base) = self.graphs.get(&(space, which)) {
            return *base;
        }
        let base = match which {
            GraphList::Predecessors => self.rows(graph.places(), |place| graph.predecessors(place)),
            GraphList::LinkEnds => {
                self.list(graph.links().iter().map(|link| link.from).chain(graph.links().iter().map(|link| link.to)))
            }
            GraphList::Neighbors | GraphList::NeighborsAndLinks => {
                self.rows(graph.places(), |place| graph.neighbors(place))
            }
        };
        if which == GraphList::NeighborsAndLinks {
            self.lists.extend(graph.arc_links());
        }
        self.graphs.insert((space, which), base);
        base
    }

    fn rows<'g>(&mut self, count: usize, row: impl Fn(u32) -> &'g [u32]) -> u32 {
        let base = self.list(std::iter::repeat_n(0, count + 1));
        for index in 0..=count {
            self.lists[base as usize + index] = self.lists.len() as u32;
            if index < count {
                self.lists.extend(row(index as u32));
            }
        }
        base
    }
}
