//! The network that is derived from footprints, whatever file they come from.

mod common;

use std::collections::BTreeSet;

use common::{assert_fails, component_sizes, graph, ids, load_path, load_text, reals, samples, texts};
use cpss_maps::{LoadOptions, Map, MapError};
use fastrand::Rng;
use serde_json::json;

#[derive(Clone)]
struct Object {
    id: String,
    kind: &'static str,
    faces: Vec<Vec<[f64; 3]>>,
}

fn rectangle([x, y, width, depth]: [f64; 4]) -> Vec<[f64; 3]> {
    vec![[x, y, 0.0], [x + width, y, 0.0], [x + width, y + depth, 0.0], [x, y + depth, 0.0]]
}

fn building(id: &str, bounds: [i32; 4]) -> Object {
    Object { id: id.to_owned(), kind: "Building", faces: vec![rectangle(bounds.map(f64::from))] }
}

fn road(id: &str, bounds: [i32; 4]) -> Object {
    Object { kind: "Road", ..building(id, bounds) }
}

fn try_derive(objects: &[Object]) -> Result<Map, MapError> {
    let (mut vertices, mut members) = (Vec::new(), Vec::new());
    for Object { id, kind, faces } in objects {
        let mut number = |vertex: &[f64; 3]| {
            vertices.push(*vertex);
            vertices.len() - 1
        };
        let boundaries: Vec<[Vec<usize>; 1]> =
            faces.iter().map(|face| [face.iter().map(&mut number).collect()]).collect();
        let geometry = json!([{"type": "MultiSurface", "lod": "1", "boundaries": boundaries}]);
        members.push(format!(r#""{id}": {{"type": "{kind}", "geometry": {geometry}}}"#));
    }
    let (members, vertices) = (members.join(",\n"), json!(vertices));
    load_text(
        "a.city.json",
        &format!(r#"{{"type": "CityJSON", "CityObjects": {{{members}}}, "vertices": {vertices}}}"#),
    )
}

fn derive(objects: &[Object]) -> Map {
    try_derive(objects).unwrap()
}

fn links(map: &Map) -> Vec<String> {
    let describe = |(link, kind): (&cpss_maps::Link, String)| {
        let (from, to) = (&map.ids[link.from as usize], &map.ids[link.to as usize]);
        format!("{} {kind} {}", from.min(to), from.max(to))
    };
    let kinds = if map.links.is_empty() { Vec::new() } else { texts(&map.link_table, "kind") };
    BTreeSet::from_iter(map.links.iter().zip(kinds).map(describe)).into_iter().collect()
}

#[test]
fn a_row_of_houses_is_a_chain() {
    let map = derive(&[building("a", [0, 0, 10, 10]), building("b", [10, 0, 10, 10]), building("c", [25, 0, 10, 10])]);
    assert_eq!(links(&map), ["a touch b", "b near c"]);
    assert_eq!(reals(&map.link_table, "length"), [10.0, 15.0]);
    assert_eq!(reals(&map.place_table, "x"), [5.0, 15.0, 30.0]);
    assert_eq!(reals(&map.place_table, "area"), [100.0; 3]);
}

#[test]
fn a_road_parts_the_houses_on_its_sides() {
    let houses = [building("north", [10, 12, 10, 10]), building("south", [10, -14, 10, 10])];
    assert_eq!(links(&derive(&houses)), ["north near south"]);
    let map = derive(&[&houses[..], &[road("street", [0, 0, 30, 8])]].concat());
    assert_eq!(links(&map), ["north near street", "south near street"]);
}

#[test]
fn distant_groups_are_joined_by_their_nearest_places() {
    let at = |id, x| building(id, [x, 0, 10, 10]);
    let map = derive(&[at("a", 0), at("b", 15), at("c", 5000), at("d", 5015)]);
    assert_eq!(links(&map), ["a near b", "b near c", "c near d"]);
}

#[test]
fn a_flyover_does_not_touch_the_road_below() {
    let mut flyover = road("over", [15, -20, 10, 50]);
    flyover.faces[0].iter_mut().for_each(|vertex| vertex[2] = 7.0);
    let mut ramp = road("ramp", [25, 10, 25, 10]);
    ramp.faces[0][0][2] = 7.0;
    assert_eq!(links(&derive(&[road("low", [0, 0, 50, 10]), flyover, ramp])), ["low touch ramp", "over touch ramp"]);
}

#[test]
fn one_huge_road_surface_becomes_a_network_of_streets() {
    let streets = (0..5).flat_map(|at| [[0, at * 200, 810, 10], [at * 200, 0, 10, 810]]);
    let faces = streets.map(|bounds| rectangle(bounds.map(f64::from))).collect();
    let corners = [building("sw", [-15, -15, 10, 10]), building("ne", [815, 815, 10, 10])];
    let map = derive(&[&corners[..], &[Object { id: "all".into(), kind: "Road", faces }]].concat());
    assert_eq!(ids(&map)[2..5], ["all", "all/2", "all/3"]);
    assert!(texts(&map.place_table, "object")[2..].iter().all(|object| object == "all"));
    let paved: f64 = reals(&map.place_table, "area")[2..].iter().sum();
    assert!((paved - (10.0 * 8100.0 - 25.0 * 100.0)).abs() < 1.0, "{paved}");

    let mut streets = graph(&map);
    streets.set_lengths(reals(&map.link_table, "length"));
    // The way along the middle of the streets is 1640 m, less what is saved at the bends. A straight line is 1174 m.
    let across = streets.distance_to_nearest(&[0])[1];
    assert!((1450.0..1640.0).contains(&across), "{across}");
}

fn distance(map: &Map, from: &str, to: &str) -> f64 {
    let [from, to] = [from, to].map(|id| map.ids.get_index_of(id).unwrap());
    let mut network = graph(map);
    network.set_lengths(reals(&map.link_table, "length"));
    network.distance_to_nearest(&[to as u32])[from]
}

#[test]
fn crossing_a_long_road_is_no_trip_to_its_middle() {
    let map = derive(&[building("a", [0, 10, 10, 10]), building("b", [0, -10, 10, 10]), road("long", [0, 0, 280, 10])]);
    // The road falls into eight pieces, and the middle of the first is at (17.5, 5).
    assert!((distance(&map, "a", "b") - 2.0 * 12.5_f64.hypot(10.0)).abs() < 1e-3);
}

#[test]
fn water_is_crossed_at_its_bridges() {
    let of_kind = |kind, id, bounds| Object { kind, ..building(id, bounds) };
    let mut town =
        vec![of_kind("WaterBody", "canal", [-100, 0, 300, 10]), of_kind("Bridge", "viaduct", [0, 90, 40, 5])];
    for x in [0, 10, 20, 30] {
        town.extend([("north", 10), ("south", -10)].map(|(side, y)| building(&format!("{side}{x}"), [x, y, 10, 10])));
    }
    let crossings = |map: &Map| texts(&map.link_table, "kind").iter().filter(|kind| *kind != "touch").count();
    let unbridged = derive(&town);
    assert_eq!((unbridged.places, crossings(&unbridged)), (8, 1));
    assert!(texts(&unbridged.link_table, "kind").contains(&"water".to_owned()));

    town.push(of_kind("Bridge", "bridge", [33, 0, 4, 10]));
    let bridged = derive(&town);
    assert_eq!((bridged.places, crossings(&bridged)), (9, 0));
    assert_eq!(distance(&bridged, "north0", "south0"), 30.0 + 20.0 + 30.0);
}

#[test]
fn a_kiosk_on_a_square_touches_it() {
    assert_eq!(
        links(&derive(&[road("square", [0, 0, 50, 50]), building("kiosk", [9, 9, 3, 3])])),
        ["kiosk touch square"]
    );
    assert_eq!(
        links(&derive(&[building("kiosk", [9, 9, 3, 3]), road("square", [0, 0, 50, 50])])),
        ["kiosk touch square"]
    );
}

#[test]
fn a_long_straight_row_is_a_chain() {
    let row: Vec<_> = (0..5000).map(|number| building(&number.to_string(), [number * 50, 0, 10, 10])).collect();
    assert_eq!(reals(&derive(&row).link_table, "length"), [50.0; 4999]);
}

#[test]
fn a_heap_of_copies_is_refused() {
    let copies: Vec<_> = (0..2000).map(|copy| building(&copy.to_string(), [0, 0, 10, 10])).collect();
    assert_fails(try_derive(&copies), "a.city.json:", "on top of one another");
}

fn random_town(random: &mut Rng) -> Vec<Object> {
    let side = random.f64() * 600.0 + 30.0;
    let object = |number: usize| {
        let bounds = [random.f64() * side, random.f64() * side, random.f64() * 30.0 + 2.0, random.f64() * 30.0 + 2.0];
        let kind = if random.bool() { "Building" } else { "Road" };
        Object { id: number.to_string(), kind, faces: vec![rectangle(bounds)] }
    };
    (0..60).map(object).collect()
}

#[test]
fn any_town_is_connected_and_alike_wherever_and_in_whatever_order_it_is() {
    for seed in 0..30 {
        let mut random = Rng::with_seed(seed);
        let mut town = random_town(&mut random);
        let map = derive(&town);
        assert_eq!(component_sizes(&map), [town.len()], "seed {seed}");

        random.shuffle(&mut town);
        let shift = [random.f64() * 1e6, random.f64() * -5e6, 40.0];
        for vertex in town.iter_mut().flat_map(|object| &mut object.faces).flatten() {
            *vertex = [0, 1, 2].map(|axis| vertex[axis] + shift[axis]);
        }
        assert_eq!(links(&derive(&town)), links(&map), "seed {seed}");
    }
}

#[test]
fn degenerate_faces_still_give_a_connected_network() {
    const NUMBERS: [f64; 10] = [0.0, 1e-300, 1e-9, 1.0, 1.0 + 1e-12, 2.0, 7.5, 400.0, -1e9, 1e9];
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let range = if seed % 10 == 0 { NUMBERS.len() } else { 8 };
        let mut town = vec![building("anchor", [500, 500, 10, 10])];
        for number in 0..random.usize(1..6) {
            let mut face =
                || (0..random.usize(1..7)).map(|_| [(); 3].map(|()| NUMBERS[random.usize(..range)])).collect();
            let faces = vec![face(), face()];
            town.push(Object { id: number.to_string(), kind: ["Building", "Road"][number % 2], faces });
        }
        let map = derive(&town);
        assert_eq!(component_sizes(&map), [map.places], "seed {seed}");
        assert!(["x", "y", "area"].iter().flat_map(|name| reals(&map.place_table, name)).all(f64::is_finite));
    }
}

#[test]
fn published_models_have_their_counts_and_are_connected() {
    for (path, expected) in samples("city") {
        let map = load_path(&path, &LoadOptions::default()).unwrap();
        let objects =
            BTreeSet::from_iter(texts(&map.place_table, "kind").into_iter().zip(texts(&map.place_table, "object")));
        let count = |kind| objects.iter().filter(|(found, _)| found == kind).count();
        assert!(map.omission.is_none(), "{path:?}");
        assert_eq!(count("building"), expected["buildings"], "{path:?}");
        assert_eq!(count("road"), *expected.get("sections").unwrap_or(&expected["roads"]), "{path:?}");
        assert_eq!(count("intersection") as u64, expected["intersections"].as_u64().unwrap_or(0), "{path:?}");
        assert_eq!(component_sizes(&map), [map.places], "{path:?}");
        assert!(reals(&map.link_table, "length").iter().all(|length| (0.1..500.0).contains(length)), "{path:?}");
    }
}
