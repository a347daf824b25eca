//! Maps whose places are the cells of a rectangle, each linked to its four neighbours.

use crate::{Ids, Link, MAX_PLACES, Map, Table};

const BLOCKED: u32 = u32::MAX;

/// Where the places of a grid lie. (0, 0) is the first cell of the first row.
#[derive(Clone, Debug)]
pub struct Grid {
    /// In cells, blocked ones included.
    pub width: u32,
    /// In cells, blocked ones included.
    pub height: u32,
    /// The (x, y) of each place, row by row.
    pub cells: Vec<(u32, u32)>,
    /// Whether a model has removed or added links, so that they no longer follow from the cells.
    pub is_relinked: bool,
    place_of_cell: Vec<u32>,
}

impl Grid {
    /// `passable` has one entry per cell, row by row.
    pub(crate) fn new(width: u32, height: u32, passable: impl IntoIterator<Item = bool>) -> Grid {
        let mut grid = Grid { width, height, cells: Vec::new(), is_relinked: false, place_of_cell: Vec::new() };
        let all_cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        for (cell, passable) in all_cells.zip(passable) {
            if passable {
                grid.place_of_cell.push(grid.cells.len() as u32);
                grid.cells.push(cell);
            } else {
                grid.place_of_cell.push(BLOCKED);
            }
        }
        grid
    }

    /// The place in a cell, unless the cell is blocked or outside the grid.
    #[inline]
    pub fn place_at(&self, x: i64, y: i64) -> Option<u32> {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        if !(0..width).contains(&x) || !(0..height).contains(&y) {
            return None;
        }
        self.place_of_cell.get((y * width + x) as usize).copied().filter(|&place| place != BLOCKED)
    }

    /// The same grid with all but these places blocked. They are in ascending order.
    pub(crate) fn keeping(&self, places: &[u32]) -> Grid {
        let mut kept = places.iter().peekable();
        let passable = self.place_of_cell.iter().map(|place| kept.next_if_eq(&place).is_some());
        Grid { is_relinked: self.is_relinked, ..Grid::new(self.width, self.height, passable) }
    }

    /// The map of this grid; `file` is where it came from, if anywhere.
    pub(crate) fn into_map(self, file: &str) -> Map {
        let mut links = Vec::with_capacity(2 * self.cells.len());
        for (from, &(x, y)) in (0..).zip(&self.cells) {
            let (x, y) = (i64::from(x), i64::from(y));
            let right_and_below = [self.place_at(x + 1, y), self.place_at(x, y + 1)];
            links.extend(right_and_below.into_iter().flatten().map(|to| Link { from, to, two_way: true }));
        }
        Map {
            places: self.cells.len(),
            ids: Ids::default(),
            links,
            grid: Some(self),
            place_table: Table::new(file),
            link_table: Table::new(file),
            omission: None,
        }
    }
}

/// A grid without obstacles. Refuses one that is empty or has more cells than a map may have places.
pub fn grid(width: i64, height: i64) -> Result<Map, String> {
    if width < 1 || height < 1 {
        return Err(format!("a grid of {width} by {height} has no places: both sides must be at least 1"));
    }
    let places = i128::from(width) * i128::from(height);
    if places > MAX_PLACES as i128 {
        return Err(format!("a grid of {width} by {height} has {places} places, and the limit is {MAX_PLACES}"));
    }
    Ok(Grid::new(width as u32, height as u32, std::iter::repeat(true)).into_map(""))
}
