//! A town of rectangular blocks: crossings, the roads between them, and buildings along the roads.

use super::{Dice, checked_size, two_way};
use crate::Map;
use crate::builder::MapBuilder;
use crate::geodesy::Position;

/// The metres from one crossing to the next.
const BLOCK: (u32, u32) = (80, 140);
/// The metres from the middle of a road to the middle of a building.
const SETBACK: f64 = 18.0;
/// Where buildings may stand, as metres along the road from its middle, and the side.
const PLOTS: [(f64, f64); 4] = [(-12.0, 1.0), (12.0, 1.0), (-12.0, -1.0), (12.0, -1.0)];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Crossing,
    Road,
    Building,
}

struct Road {
    place: u32,
    runs_east: bool,
}

struct Town {
    map: MapBuilder,
    positions: Vec<Position>,
    heights: Vec<f64>,
}

/// A connected town with exactly this many buildings.
pub fn city(buildings: i64, seed: u64) -> Result<Map, String> {
    let (buildings, mut dice) = (checked_size(buildings, "buildings")?, Dice::new(seed));
    let side = (buildings as f64 / 4.0).sqrt().ceil() as u32 + 1;
    let mut town = Town { map: MapBuilder::new("city"), positions: Vec::new(), heights: Vec::new() };
    town.add_crossings(side, &mut dice);
    let roads = town.add_roads(side, &mut dice);

    let plots = dice.choose(std::iter::repeat_n(true, roads.len() * PLOTS.len()), buildings);
    for (number, plot) in plots.into_iter().enumerate() {
        let (road, (along, side)) = (&roads[plot / PLOTS.len()], PLOTS[plot % PLOTS.len()]);
        let [x, y] = town.positions[road.place as usize];
        let position = if road.runs_east { [x + along, y + side * SETBACK] } else { [x + side * SETBACK, y + along] };
        let storeys = dice.between(1, 8);
        let building = town.add(format!("building_{number}"), Kind::Building, position, 3.0 * f64::from(storeys));
        town.map.add_link(two_way(road.place, building), 0);
    }
    town.map.locate(&town.positions);
    town.map.place_table.set_numbers("height", town.heights);
    Ok(town.map.finish())
}

impl Town {
    fn add(&mut self, id: String, kind: Kind, position: Position, height: f64) -> u32 {
        let place = self.map.add_place(id, 0).expect("ids differ, and the size is checked");
        for (name, each) in [("building", Kind::Building), ("road", Kind::Road), ("crossing", Kind::Crossing)] {
            self.map.place_table.set_flag(name, kind == each);
            self.map.place_table.set("kind", if kind == each { name } else { "" });
        }
        self.positions.push(position);
        self.heights.push(height);
        place
    }

    /// Row by row, from the south-west.
    fn add_crossings(&mut self, side: u32, dice: &mut Dice) {
        let mut streets = || -> Vec<f64> {
            let next = |at: &f64| Some(at + f64::from(dice.between(BLOCK.0, BLOCK.1)));
            std::iter::successors(Some(0.0), next).take(side as usize).collect()
        };
        let (columns, rows) = (streets(), streets());
        for (row, y) in rows.iter().enumerate() {
            for (column, x) in columns.iter().enumerate() {
                self.add(format!("crossing_{column}_{row}"), Kind::Crossing, [*x, *y], 0.0);
            }
        }
    }

    /// Some roads are left out. Each crossing keeps one to the west or the south, which keeps the town connected.
    fn add_roads(&mut self, side: u32, dice: &mut Dice) -> Vec<Road> {
        let mut roads = Vec::new();
        for crossing in 0..side * side {
            let mut ends = [(crossing % side > 0).then(|| crossing - 1), crossing.checked_sub(side)];
            if ends.iter().all(Option::is_some) && dice.one_in(5) {
                ends[dice.between(0, 1) as usize] = None;
            }
            for (end, runs_east) in ends.into_iter().zip([true, false]) {
                let Some(end) = end else { continue };
                let [a, b] = [end, crossing].map(|place| self.positions[place as usize]);
                let middle = [a[0].midpoint(b[0]), a[1].midpoint(b[1])];
                let place = self.add(format!("road_{}", roads.len()), Kind::Road, middle, 0.0);
                self.map.add_link(two_way(end, place), 0);
                self.map.add_link(two_way(place, crossing), 0);
                roads.push(Road { place, runs_east });
            }
        }
        roads
    }
}
