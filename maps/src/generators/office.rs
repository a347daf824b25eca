//! An office floor: rooms on both sides of parallel corridors, which meet in a hall at each end.

use super::{Dice, checked_size, two_way};
use crate::Map;
use crate::builder::MapBuilder;
use crate::geodesy::Position;

const ROOM_DEPTH: f64 = 5.0;
const CORRIDOR_WIDTH: f64 = 2.0;
const DOOR_WIDTH: f64 = 0.9;
const EXIT_WIDTH: f64 = 1.8;

struct Floor {
    map: MapBuilder,
    positions: Vec<Position>,
    areas: Vec<f64>,
    widths: Vec<f64>,
}

/// A connected floor with exactly this many rooms, and the exits `WestExit` and `EastExit`.
pub fn office(rooms: i64, seed: u64) -> Result<Map, String> {
    let (rooms, mut dice) = (checked_size(rooms, "rooms")?, Dice::new(seed));
    let wings = (rooms as f64 / 12.0).sqrt().round().max(1.0) as usize;
    let bays = rooms.div_ceil(2 * wings);
    let mut bay_widths = vec![CORRIDOR_WIDTH; bays + 2];
    bay_widths[1..=bays].fill_with(|| f64::from(dice.between(3, 7)));

    let (positions, areas, widths) = Default::default();
    let mut floor = Floor { map: MapBuilder::new("office"), positions, areas, widths };
    let (mut halls, mut built) = (Vec::<[u32; 2]>::new(), 0);
    for wing in 0..wings {
        let y = wing as f64 * (2.0 * ROOM_DEPTH + CORRIDOR_WIDTH);
        let (mut west, mut corridor, mut previous_rooms) = (0.0, Vec::new(), [None; 2]);
        for (bay, &width) in bay_widths.iter().enumerate() {
            let x = west + width / 2.0;
            west += width;
            let stretch = floor.add(format!("corridor_{wing}_{bay}"), "corridor", [x, y], width * CORRIDOR_WIDTH);
            corridor.last().into_iter().for_each(|last| floor.link(*last, stretch, "open", CORRIDOR_WIDTH));
            corridor.push(stretch);
            for (side, previous) in [-1.0, 1.0].into_iter().zip(&mut previous_rooms) {
                if (1..=bays).contains(&bay) && built < rooms {
                    let position = [x, y + side * (ROOM_DEPTH + CORRIDOR_WIDTH) / 2.0];
                    let room = floor.add(format!("room_{built}"), "room", position, width * ROOM_DEPTH);
                    floor.link(stretch, room, "door", DOOR_WIDTH);
                    if let Some(next_door) = previous.replace(room).filter(|_| dice.one_in(4)) {
                        floor.link(next_door, room, "door", DOOR_WIDTH);
                    }
                    built += 1;
                }
            }
        }
        let ends = [corridor[0], corridor[bays + 1]];
        for (below, hall) in halls.last().into_iter().flatten().zip(ends) {
            floor.link(*below, hall, "open", CORRIDOR_WIDTH);
        }
        halls.push(ends);
    }
    for (id, hall, step) in [("WestExit", halls[0][0], -4.0), ("EastExit", halls[wings - 1][1], 4.0)] {
        let [x, y] = floor.positions[hall as usize];
        let exit = floor.add(id.to_owned(), "outside", [x + step, y], 0.0);
        floor.link(hall, exit, "door", EXIT_WIDTH);
    }
    floor.map.locate(&floor.positions);
    floor.map.place_table.set_numbers("area", floor.areas);
    floor.map.link_table.set_numbers("width", floor.widths);
    Ok(floor.map.finish())
}

impl Floor {
    fn add(&mut self, id: String, kind: &str, position: Position, area: f64) -> u32 {
        let place = self.map.add_place(id, 0).expect("ids differ, and the size is checked");
        self.map.place_table.set("kind", kind);
        for name in ["room", "corridor", "outside"] {
            self.map.place_table.set_flag(name, kind == name);
        }
        self.positions.push(position);
        self.areas.push(area);
        place
    }

    fn link(&mut self, from: u32, to: u32, kind: &str, width: f64) {
        self.map.add_link(two_way(from, to), 0);
        self.map.link_table.set("kind", kind);
        self.widths.push(width);
    }
}
