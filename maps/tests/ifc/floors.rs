//! Random buildings give the links that were planned, however they are written.

use fastrand::Rng;

use crate::common::{ids, reals};
use crate::model::{Block, Form, Model, STOREY_HEIGHT, Style, Unit};
use crate::{link_text, links};

const ROOM: f64 = 5.0;
const FORMS: [Form; 6] = [Form::Extrusion, Form::Brep, Form::Triangles, Form::Polygons, Form::Mapped, Form::Clipped];

/// A column, a row and a storey.
type Cell = [i32; 3];

#[derive(Clone, Copy, PartialEq)]
enum Divider {
    Nothing,
    Wall,
    Door,
    DoorWithoutOpening,
    Arch,
    Niche,
    Hatch,
    Window,
}

struct Plan {
    model: Model,
    links: Vec<String>,
    size: Cell,
    half_wall: f64,
    /// How far a space stays from the middle of a wall. Some producers let it reach there.
    inset: f64,
    has_open_sides: bool,
}

impl Plan {
    fn random(rng: &mut Rng, size: Cell) -> Plan {
        let style = Style {
            unit: rng.choice([Unit::Metre, Unit::Millimetre, Unit::Foot]).unwrap(),
            form: rng.choice(FORMS).unwrap(),
            turn: rng.f64() * 7.0,
            origin: rng.choice([[0.0; 3], [361_000.0, 5_706_000.0, 48.0]]).unwrap(),
        };
        let (half_wall, has_open_sides) = (0.04 + rng.f64() * 0.3, rng.bool());
        let inset = if has_open_sides { 0.0 } else { half_wall };
        let mut plan = Plan { model: Model::new(style), links: Vec::new(), size, half_wall, inset, has_open_sides };
        for storey in 0..size[2] {
            plan.model.storey(&format!("Floor {storey}"), f64::from(storey) * STOREY_HEIGHT);
            for cell in (-1..size[0]).flat_map(|column| (-1..size[1]).map(move |row| [column, row, storey])) {
                plan.add_room(rng, cell);
                (0..2).for_each(|axis| plan.add_divider(rng, cell, axis));
            }
        }
        rng.shuffle(&mut plan.model.entities);
        plan.links.sort();
        plan.links.dedup();
        plan
    }

    fn name(&self, cell: Cell) -> Option<String> {
        (0..3).all(|axis| (0..self.size[axis]).contains(&cell[axis])).then(|| format!("{cell:?}"))
    }

    fn add_room(&mut self, rng: &mut Rng, cell: Cell) {
        let Some(name) = self.name(cell) else { return };
        let ([x, y, z], inset) = (corner(cell), self.inset);
        self.model.space(&name, [[x + inset, y + inset, z], [x + ROOM - inset, y + ROOM - inset, z + 2.8]]);
        if let Some(above) = self.name([cell[0], cell[1], cell[2] + 1]).filter(|_| rng.u8(..4) == 0) {
            self.model.stair([x + 1.0, y + self.half_wall, z]);
            self.links.push(link_text(&name, &above, "stair"));
        }
    }

    /// Between a cell and the next along an axis.
    fn add_divider(&mut self, rng: &mut Rng, cell: Cell, axis: usize) {
        use Divider::*;
        let mut next = cell;
        next[axis] += 1;
        let (room, other) = match (self.name(cell), self.name(next)) {
            (Some(room), other) => (room, other),
            (None, Some(room)) => (room, None),
            (None, None) => return,
        };
        let divider = rng.choice([Nothing, Wall, Door, DoorWithoutOpening, Arch, Niche, Hatch, Window]).unwrap();
        if divider == Nothing
            && self.has_open_sides
            && let Some(other) = other
        {
            return self.links.push(link_text(&room, &other, "open"));
        }
        let block = |across: [f64; 2], along: [f64; 2], up: [f64; 2]| -> Block {
            [0, 1].map(|end| {
                let mut point = corner(next);
                point[axis] += across[end];
                point[1 - axis] += along[end];
                point[2] += up[end];
                point
            })
        };
        let (half, start) = (self.half_wall, 1.0 + rng.f64() * 2.0);
        let (gap, through) = ([start, start + 0.9], [-half - rng.f64() * 0.4, half + rng.f64() * 0.4]);
        let wall = self.model.product("IFCWALL", &[block([-half, half], [0.0, ROOM], [0.0, STOREY_HEIGHT])]);
        let leaf = block([half - 0.04, half], gap, [0.0, 2.1]);
        let mut cut = |across, up| self.model.opening(&wall, block(across, gap, up));
        match divider {
            Nothing | Wall => String::new(),
            Niche => cut([0.0, half], [0.0, 2.1]),
            Hatch => cut(through, [0.6, 2.1]),
            Arch => cut(through, [0.0, 2.1]),
            DoorWithoutOpening => self.model.product("IFCDOOR", &[leaf]),
            Door | Window => {
                let opening = cut(through, [0.0, 2.1]);
                self.model.fill(&opening, if divider == Door { "IFCDOOR" } else { "IFCWINDOW" }, leaf)
            }
        };
        let kind = match divider {
            Door | DoorWithoutOpening => "door",
            Arch => "open",
            _ => return,
        };
        match other {
            Some(other) => self.links.push(link_text(&room, &other, kind)),
            None if cell[2] == 0 => self.links.push(link_text(&room, "Outside", kind)),
            None => {}
        }
    }
}

fn corner([column, row, storey]: Cell) -> [f64; 3] {
    [f64::from(column) * ROOM, f64::from(row) * ROOM, f64::from(storey) * STOREY_HEIGHT]
}

#[test]
fn random_buildings_give_their_planned_links() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let size = [rng.i32(1..5), rng.i32(1..4), rng.i32(1..4)];
        let plan = Plan::random(&mut rng, size);
        let map = plan.model.load().unwrap();
        let has_door_too = |link: &String| link.contains("open") && plan.links.contains(&link.replace("open", "door"));
        let planned = Vec::from_iter(plan.links.iter().filter(|link| !has_door_too(link)).cloned());
        assert_eq!(links(&map), planned, "seed {seed}: {:?}", plan.model.style);
        let (areas, levels) = (reals(&map.place_table, "area"), reals(&map.place_table, "level"));
        for (place, id) in ids(&map).iter().enumerate().filter(|(_, id)| **id != "Outside") {
            assert!((areas[place] - (ROOM - 2.0 * plan.inset).powi(2)).abs() < 1e-3, "seed {seed}: {id}");
            assert!(id.ends_with(&format!("{}]", levels[place])), "seed {seed}: {id}");
        }
    }
}

#[test]
fn damaged_buildings_load_or_fail_without_a_panic() {
    const NUMBERS: [&str; 8] = ["0.", "-1.", "1.E300", "1.E-300", "1.E999", "9.E8", "$", "()"];
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let text = Plan::random(&mut rng, [2, 1, 2]).model.text();
        let mut words = Vec::from_iter(text.split(',').map(str::to_owned));
        for _ in 0..rng.usize(1..12) {
            let (damaged, other) = (rng.usize(..words.len()), rng.usize(..words.len()));
            if words[damaged].parse::<f64>().is_ok() {
                words[damaged] = rng.choice(NUMBERS).unwrap().to_owned();
            } else if [damaged, other].iter().all(|at| words[*at].starts_with('#') && !words[*at].contains(')')) {
                words[damaged] = words[other].clone();
            }
        }
        if let Ok(map) = crate::common::load_text("house.ifc", &words.join(",")) {
            assert!(reals(&map.link_table, "length").iter().all(|length| *length >= 0.0), "seed {seed}");
        }
    }
}

#[test]
#[ignore = "measures speed; run it with --release"]
fn large_building() {
    for storeys in [2, 20] {
        let plan = Plan::random(&mut Rng::with_seed(1), [50, 50, storeys]);
        let (text, start) = (plan.model.text(), std::time::Instant::now());
        let map = crate::common::load_text("tower.ifc", &text).unwrap();
        println!("{} MB, {} places, {} links: {:?}", text.len() >> 20, map.places, map.links.len(), start.elapsed());
    }
}
