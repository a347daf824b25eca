//! Collects the places and links that a reader or a generator finds.

use crate::error::quoted;
use crate::geodesy::{self, Position, Projection};
use crate::{Ids, Link, MAX_PLACES, Map, MapError, Table};

/// Each place and each link has a row in its table. [`Table::set`] fills in the one that was added last.
pub(crate) struct MapBuilder {
    pub ids: Ids,
    pub links: Vec<Link>,
    pub place_table: Table,
    pub link_table: Table,
}

impl MapBuilder {
    pub fn new(file: &str) -> MapBuilder {
        let (place_table, link_table) = (Table::new(file), Table::new(file));
        MapBuilder { ids: Ids::default(), links: Vec::new(), place_table, link_table }
    }

    /// `line` is 0 where there is none. Refuses an id that is in use.
    pub fn add_place(&mut self, id: String, line: usize) -> Result<u32, MapError> {
        self.place_table.add_row(line);
        let row = self.ids.len();
        match self.ids.insert_full(id) {
            (MAX_PLACES, _) => {
                Err(self.place_table.error(row, format!("the map has more places than the limit of {MAX_PLACES}")))
            }
            (place, true) => Ok(place as u32),
            (first, false) => {
                let earlier = self.place_table.line(first).map_or(String::new(), |line| format!(" on line {line}"));
                Err(self
                    .place_table
                    .error(row, format!("the id {} is already used{earlier}", quoted(&self.ids[first]))))
            }
        }
    }

    pub fn place(&self, id: &str) -> Option<u32> {
        self.ids.get_index_of(id).map(|place| place as u32)
    }

    pub fn add_link(&mut self, link: Link, line: usize) {
        self.links.push(link);
        self.link_table.add_row(line);
    }

    /// Gives each place its `x` and `y`, in metres, and measures the links. NaN is an unknown coordinate.
    pub fn locate(&mut self, positions: &[Position]) {
        self.add_lengths(positions, geodesy::metres_on_plane);
        self.add_axes(["x", "y"], positions);
    }

    /// Like [`MapBuilder::locate`], from longitudes and latitudes, which become `lon` and `lat`.
    pub fn locate_on_earth(&mut self, degrees: &[Position]) {
        self.measure_on_earth(degrees);
        let projection = Projection::around(degrees.iter().copied().filter(|at| geodesy::is_on_earth(*at)));
        self.add_axes(["x", "y"], &Vec::from_iter(degrees.iter().map(|position| projection.apply(*position))));
        self.add_axes(["lon", "lat"], degrees);
    }

    /// Measures the links, and leaves the places as they are.
    pub fn measure_on_earth(&mut self, degrees: &[Position]) {
        self.add_lengths(degrees, geodesy::metres_between);
    }

    pub fn finish(self) -> Map {
        let MapBuilder { ids, links, place_table, link_table } = self;
        Map { places: ids.len(), ids, links, grid: None, place_table, link_table, omission: None }
    }

    fn add_axes(&mut self, names: [&str; 2], positions: &[Position]) {
        for (axis, name) in names.into_iter().enumerate() {
            self.place_table.set_numbers(name, positions.iter().map(|position| position[axis]).collect());
        }
    }

    /// Straight lines are only on offer beside a column such as `distance`, or a `length` with gaps, since that may be
    /// in another unit: the model has to choose.
    fn add_lengths(&mut self, positions: &[Position], measure: impl Fn(Position, Position) -> f64) {
        let table = &mut self.link_table;
        let name = if table.like_length().is_some() { "straight_length" } else { "length" };
        let is_complete = |column| (0..table.rows()).all(|row| table.is_filled(column, row));
        if !table.column("length").is_some_and(is_complete) && table.column(name).is_none() {
            let length = |link: &Link| measure(positions[link.from as usize], positions[link.to as usize]);
            table.set_numbers(name, self.links.iter().map(length).collect());
        }
    }
}
