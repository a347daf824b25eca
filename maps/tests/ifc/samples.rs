//! Published buildings.

use cpss_maps::Map;

use crate::common::{component_sizes, load_path, load_text, reals, sample, samples, texts};
use crate::links;

/// The sample gives the same links with and without its space boundaries.
fn load_both_ways(name: &str) -> Option<Map> {
    let text = std::fs::read_to_string(sample(name)?).unwrap();
    let stripped = Vec::from_iter(text.lines().filter(|line| !line.contains("IFCRELSPACEBOUNDARY"))).join("\n");
    let [map, by_shape] = [text, stripped].map(|text| load_text(name, &text).unwrap());
    assert_eq!(links(&map), links(&by_shape));
    Some(map)
}

#[test]
fn every_space_is_a_place_and_every_door_a_link() {
    for (path, expected) in samples("ifc/") {
        let map = load_path(&path, &Default::default()).unwrap();
        let count = |name: &str| expected[name].as_u64().unwrap() as usize;
        let doors = Vec::from_iter(links(&map).into_iter().filter(|link| link.contains("door")));
        let exits = doors.iter().filter(|link| link.contains("Outside")).count();
        assert_eq!(map.places, count("spaces") + 1);
        assert_eq!(doors.len(), count("doors"));
        assert_eq!(exits, count("doors_with_one_space"));
        let rooms = texts(&map.place_table, "room").iter().filter(|room| *room == "true").count();
        assert_eq!(component_sizes(&map)[0], rooms + 1);
        for column in ["level", "x", "y", "z", "area"] {
            assert_eq!(reals(&map.place_table, column).len(), map.places);
        }
    }
}

#[test]
fn the_house_has_an_open_plan_and_a_spiral_stair() {
    let Some(map) = load_both_ways("ifc/AC20-FZK-Haus.ifc") else { return };
    let expected =
        "1 door 2, 1 door 3, 1 door 4, 1 door Outside, 1 open 5, 1 open 6, 5 door Outside, 5 open 6, 5 stair 7";
    assert_eq!(links(&map).join(", "), expected);
    assert!(texts(&map.place_table, "name").contains(&"Küche".to_owned()));
}

#[test]
fn the_flats_of_the_duplex_are_alike_and_meet_only_outside() {
    let Some(map) = load_both_ways("ifc/Duplex_A_20110907.ifc") else { return };
    let flat = "A101 door A104, A101 door Outside, A101 open A102, A101 open A103, A101 open A105, A102 door Outside, \
        A102 open A103, A105 stair A201, A201 door A202, A201 door A203, A201 door A204, A204 door A205";
    assert_eq!(links(&map).join(", "), format!("{flat}, {}", flat.replace('A', "B")));
}
