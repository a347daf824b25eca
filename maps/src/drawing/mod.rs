//! Pictures of maps.

mod labels;
mod layout;
mod svg;

pub use labels::{Labels, printable};

use crate::geodesy::Position;
use crate::{Table, Topology};

/// A map, and where on a page its places are. `y` grows downwards, and the least `x` and `y` are 0.
pub struct Drawing<'a> {
    map: &'a Topology,
    /// One for each place.
    pub positions: Vec<Position>,
    /// The greatest `x` and `y`.
    pub extent: Position,
    /// Whether a unit of the page is one of the map's own.
    is_to_scale: bool,
    /// The name of each storey, and where it starts.
    storeys: Vec<(String, Position)>,
}

impl<'a> Drawing<'a> {
    /// Takes the places' `x` and `y` from `given`, or else from the map. Without any, it lays the graph out.
    pub fn new(map: &'a Topology, given: Option<Vec<Position>>) -> Drawing<'a> {
        let cells = map.grid.as_ref().map(|grid| grid.cells.iter().map(|&(x, y)| [x.into(), y.into()]).collect());
        let known = given.or_else(|| positions_in(&map.place_table)).filter(|known| {
            known.as_flattened().iter().all(|value| value.abs() < 1e12) && known.iter().any(|other| *other != known[0])
        });
        let is_to_scale = cells.is_none() && known.is_some();
        let north_up = known.map(|known| known.into_iter().map(|[x, y]| [x, -y]).collect());
        let positions = match cells.or(north_up) {
            Some(known) => layout::complete(&map.graph, known),
            None => layout::by_stress(&map.graph),
        };
        let mut drawing = Drawing { map, positions, extent: [0.0; 2], is_to_scale, storeys: Vec::new() };
        drawing.fit();
        drawing.spread_storeys();
        drawing
    }

    fn fit(&mut self) {
        for axis in 0..2 {
            let least = self.positions.iter().map(|position| position[axis]).fold(f64::INFINITY, f64::min);
            self.positions.iter_mut().for_each(|position| position[axis] -= least);
            self.extent[axis] = self.positions.iter().map(|position| position[axis]).fold(0.0, f64::max);
        }
    }

    /// Puts the levels of a building side by side.
    fn spread_storeys(&mut self) {
        let table = &self.map.place_table;
        let Some((levels, names)) = numbers_in(table, "level").zip(table.column("storey")) else { return };
        let mut first_rows: Vec<usize> = (0..levels.len()).collect();
        first_rows.sort_by(|a, b| {
            levels[*a].total_cmp(&levels[*b]).then(table.is_filled(names, *b).cmp(&table.is_filled(names, *a)))
        });
        first_rows.dedup_by_key(|row| levels[*row]);
        let gap = 0.3 * self.extent[0].max(self.extent[1]);
        let across = (first_rows.len() as f64).sqrt().ceil() as usize;
        let corner = |rank: usize| {
            [(rank % across) as f64 * (self.extent[0] + gap), (rank / across) as f64 * (self.extent[1] + gap)]
        };
        for (position, level) in self.positions.iter_mut().zip(&levels) {
            let [x, y] = corner(first_rows.partition_point(|row| levels[*row] < *level));
            *position = [position[0] + x, position[1] + y];
        }
        let name = |row: usize| table.text(names, row).into_owned();
        self.storeys = first_rows.iter().enumerate().map(|(rank, row)| (name(*row), corner(rank))).collect();
        self.fit();
    }
}

fn numbers_in(table: &Table, name: &str) -> Option<Vec<f64>> {
    let column = table.column(name)?;
    (0..table.rows()).map(|row| table.real(column, row).ok()).collect()
}

fn positions_in(table: &Table) -> Option<Vec<Position>> {
    Some(numbers_in(table, "x")?.into_iter().zip(numbers_in(table, "y")?).map(Position::from).collect())
}
