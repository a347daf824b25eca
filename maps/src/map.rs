//! What every source of places produces, whether a file or a generator.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Grid, MapError, Table};

/// The names of places, in their order.
pub type Ids = IndexSet<String, FxBuildHasher>;

/// The most places a map may have.
pub(crate) const MAX_PLACES: usize = 20_000_000;

/// A link between two places, given by their indices.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// Where it starts.
    pub from: u32,
    /// Where it ends.
    pub to: u32,
    /// Whether it also leads back.
    pub two_way: bool,
}

/// Places, their links, and the attributes that came with them.
#[derive(Clone, Debug)]
pub struct Map {
    /// How many there are.
    pub places: usize,
    /// The id of each place in its file; empty on grids.
    pub ids: Ids,
    /// In the order of the file.
    pub links: Vec<Link>,
    /// The cell of each place, on a grid.
    pub grid: Option<Grid>,
    /// One row per place; no rows or columns if no file gives attributes of places.
    pub place_table: Table,
    /// One row per link; no rows or columns if no file gives attributes of links.
    pub link_table: Table,
    /// What the file holds that should have been a place, and could not be made one.
    pub omission: Option<MapError>,
}
