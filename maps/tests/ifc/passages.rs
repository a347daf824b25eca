//! Which spaces are linked, and which are not.

use crate::common::{reals, texts};
use crate::links;
use crate::model::{Block, Model, Style};

const WEST: Block = [[0.0, 0.0, 0.0], [4.0, 4.0, 2.8]];
const EAST: Block = [[4.2, 0.0, 0.0], [8.2, 4.0, 2.8]];
const WALL: Block = [[4.0, 0.0, 0.0], [4.2, 4.0, 3.0]];
const DOOR: Block = [[4.0, 1.5, 0.0], [4.2, 2.5, 2.1]];

fn raised(block: Block, height: f64) -> Block {
    block.map(|[x, y, z]| [x, y, z + height])
}

#[test]
fn a_door_links_only_the_spaces_on_its_sides() {
    let mut model = Model::plain();
    let spaces = [model.space("A", WEST), model.space("B", EAST), model.space("C", [[4.2, 4.1, 0.0], [8.0, 6.0, 2.8]])];
    let door = model.product("IFCDOOR", &[DOOR]);
    spaces.iter().for_each(|space| model.boundary(space, &door, ".PHYSICAL.,.INTERNAL."));
    let map = model.load().unwrap();
    assert_eq!(links(&map), ["A door B"]);
    assert_eq!((reals(&map.link_table, "length"), reals(&map.link_table, "width")), (vec![4.2], vec![1.0]));
    assert_eq!(texts(&map.place_table, "room"), ["true", "true", "false", "false"]);
}

#[test]
fn a_door_into_a_shaft_is_no_exit_and_reaches_nothing_behind_it() {
    let mut model = Model::plain();
    model.space("A", WEST);
    model.space("B", [[4.6, 0.0, 0.0], [8.0, 4.0, 2.8]]);
    model.product("IFCWALL", &[WALL, [[4.5, 0.0, 0.0], [4.6, 4.0, 3.0]]]);
    model.product("IFCDOOR", &[DOOR]);
    assert_eq!(links(&model.load().unwrap()), [""; 0]);
}

#[test]
fn a_door_into_a_walled_yard_is_an_exit_only_if_it_is_marked_external() {
    let mut model = Model::plain();
    model.space("A", WEST);
    let yard =
        [[[4.0, -0.2, 0.0], [9.0, 0.0, 3.0]], [[4.0, 4.0, 0.0], [9.0, 4.2, 3.0]], [[8.8, 0.0, 0.0], [9.0, 4.0, 3.0]]];
    model.product("IFCWALL", &yard);
    model.product("IFCWALL", &[WALL]);
    let door = model.product("IFCDOOR", &[DOOR]);
    assert_eq!(links(&model.load().unwrap()), [""; 0]);
    model.flag(&door, "IsExternal");
    assert_eq!(links(&model.load().unwrap()), ["A door Outside"]);
}

/// Each storey has one room with a door into the open.
fn tower(elevations: [f64; 3]) -> (Model, [String; 3]) {
    let mut model = Model::new(Style::default());
    let storeys = [0, 1, 2].map(|level| {
        let storey = model.storey("Floor", elevations[level]);
        model.space(&format!("L{level}"), raised(WEST, elevations[level]));
        if level > 0 {
            model.product("IFCDOOR", &[raised(DOOR, elevations[level])]);
        }
        storey
    });
    (model, storeys)
}

#[test]
fn the_ground_is_the_entrance_level_or_zero_or_the_lowest_way_out() {
    assert_eq!(links(&tower([-3.0, 0.0, 3.0]).0.load().unwrap()), ["L1 door Outside"]);
    assert_eq!(links(&tower([97.0, 100.0, 103.0]).0.load().unwrap()), ["L1 door Outside"]);
    let (mut model, storeys) = tower([0.0, 3.0, 6.0]);
    assert_eq!(links(&model.load().unwrap()), [""; 0]);
    model.flag(&storeys[1], "EntranceLevel");
    assert_eq!(links(&model.load().unwrap()), ["L1 door Outside"]);
}

#[test]
fn a_terrace_is_open_to_the_outside_and_a_balcony_is_not() {
    let (mut model, _) = tower([-3.0, 0.0, 3.0]);
    for (name, height) in [("Terrace", 0.0), ("Balcony", 3.0)] {
        model.storey("Floor", height);
        let space = model.space(name, raised(EAST, height));
        model.flag(&space, "IsExternal");
    }
    assert_eq!(links(&model.load().unwrap()), ["Balcony door L2", "L1 door Terrace", "Outside open Terrace"]);
}

#[test]
fn an_opening_that_holds_a_glass_wall_is_closed() {
    let mut model = Model::plain();
    model.space("A", WEST);
    model.space("B", EAST);
    let wall = model.product("IFCWALL", &[WALL]);
    model.opening(&wall, DOOR);
    assert_eq!(links(&model.load().unwrap()), ["A open B"]);
    let screen = model.add("IFCCURTAINWALL('',$,$,$,$,$,$,$)");
    let pane = model.product("IFCPLATE", &[[[4.11, 1.5, 0.0], [4.13, 2.5, 2.1]]]);
    model.add(format!("IFCRELAGGREGATES('',$,$,$,{screen},({pane}))"));
    assert_eq!(links(&model.load().unwrap()), [""; 0]);
}

#[test]
fn without_walls_the_boundaries_tell_whether_touching_spaces_are_open() {
    for (labels, expected) in [(".VIRTUAL.,.INTERNAL.", &["A open B"][..]), (".PHYSICAL.,.INTERNAL.", &[])] {
        let mut model = Model::plain();
        for space in [model.space("A", WEST), model.space("B", [[4.0, 1.0, 0.0], [8.0, 6.0, 2.8]])] {
            model.boundary(&space, "$", labels);
        }
        assert_eq!(links(&model.load().unwrap()), expected);
    }
}

#[test]
fn a_void_between_floors_is_no_link() {
    let mut model = Model::plain();
    let void = model.add("IFCVIRTUALELEMENT('',$,$,$,$,$,$,$)");
    for space in [model.space("A", WEST), model.space("B", raised(WEST, 2.8))] {
        model.boundary(&space, &void, ".VIRTUAL.,.INTERNAL.");
    }
    assert_eq!(links(&model.load().unwrap()), [""; 0]);
}

#[test]
fn a_ramp_links_split_levels() {
    let mut model = Model::plain();
    model.space("A", WEST);
    model.space("B", raised(EAST, 0.6));
    let points = model.add("IFCCARTESIANPOINTLIST3D(((0.5,1.,0.),(0.5,2.5,0.),(4.,2.5,0.6),(4.,1.,0.6)))");
    let slope = model.add(format!("IFCTRIANGULATEDFACESET({points},$,$,((1,2,3),(1,3,4)),$)"));
    let body = model.add(format!("IFCSHAPEREPRESENTATION($,'Body',$,({slope}))"));
    let shape = model.add(format!("IFCPRODUCTDEFINITIONSHAPE($,$,({body}))"));
    model.add(format!("IFCRAMP('',$,'Slope',$,$,$,{shape},$,$)"));
    let map = model.load().unwrap();
    assert_eq!(links(&map), ["A stair B"]);
    assert_eq!((texts(&map.link_table, "name"), reals(&map.link_table, "width")), (vec!["Slope".into()], vec![1.5]));
}

#[test]
fn a_model_without_shapes_is_linked_by_its_boundaries() {
    let mut model = Model::plain();
    let [a, b] = ["A", "B"].map(|name| model.add(format!("IFCSPACE('g{name}',$,'{name}',$,$,$,$,$,$,$,$)")));
    let [inner, front] = [0, 1].map(|_| model.add("IFCDOOR('',$,$,$,$,$,$,$,2.1,0.9)"));
    model.boundary(&a, &inner, ".PHYSICAL.,.INTERNAL.");
    model.boundary(&b, &inner, ".PHYSICAL.,.INTERNAL.");
    model.boundary(&a, &front, ".PHYSICAL.,.EXTERNAL.");
    assert_eq!(links(&model.load().unwrap()), ["A door B", "A door Outside"]);
}

#[test]
fn two_stairs_that_meet_on_a_half_landing_are_one_link() {
    let mut model = Model::plain();
    model.space("A", WEST);
    model.space("B", raised(WEST, 3.0));
    let tread = |x: f64, y: f64, z: f64| [[x, y, z], [x + 0.3, y + 1.0, z + 0.25]];
    let steps = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0];
    model.product("IFCSTAIR", &steps.map(|step| tread(2.5 - 0.3 * step, 2.0, 1.5 + 0.25 * step)));
    assert_eq!(links(&model.load().unwrap()), [""; 0]);
    model.product("IFCSTAIR", &steps.map(|step| tread(1.0 + 0.3 * step, 0.5, 0.25 * step)));
    assert_eq!(links(&model.load().unwrap()), ["A stair B"]);
}

#[test]
fn a_long_aisle_of_a_turned_building_is_open_to_all_its_bays() {
    let mut model = Model::new(Style { turn: 0.8, ..Style::default() });
    model.storey("Ground", 0.0);
    model.space("aisle", [[0.0, -3.0, 0.0], [120.0, 0.0, 3.0]]);
    for (column, row) in (0..40).flat_map(|column| (0..10).map(move |row| (column, row))) {
        let [x, y] = [column, row].map(|count| 3.0 * f64::from(count));
        model.space(&format!("{column}/{row}"), [[x, y, 0.0], [x + 3.0, y + 3.0, 3.0]]);
    }
    assert_eq!(links(&model.load().unwrap()).iter().filter(|link| link.contains("aisle")).count(), 40);
}

#[test]
fn doors_into_one_tall_space_join_storeys() {
    let mut model = Model::plain();
    model.space("shaft", [[0.0, 0.0, 0.0], [2.0, 2.0, 6.0]]);
    for (name, z) in [("lower", 0.0), ("upper", 3.0)] {
        model.space(name, [[2.2, 0.0, z], [6.0, 2.0, z + 2.8]]);
        model.product("IFCDOOR", &[[[2.0, 0.5, z], [2.2, 1.5, z + 2.1]]]);
    }
    assert_eq!(links(&model.load().unwrap()), ["lower door shaft", "shaft door upper"]);
}
