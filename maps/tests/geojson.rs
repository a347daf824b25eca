//! Networks of GeoJSON lines.

mod common;
mod networks;

use common::*;
use cpss_maps::{LoadOptions, Map, MapError};
use networks::*;

const PATHS: &str = r#"{"features": [
  {"type": "Feature", "properties": {"name": "Gate", "toll": true}, "geometry": {"type": "Point", "coordinates": [0.001, 0]}},
  {"type": "Feature", "properties": {"name": "Aside"}, "geometry": {"type": "Point", "coordinates": [5, 5]}},
  {"type": "Feature", "id": 7, "properties": {"name": "\"Old\" lane", "length": 0.3, "lanes": null},
   "geometry": {"coordinates": [[0, 0, 12], [0.001, -0.0], [0.001, 0], [0.002, 0], [0.003, 0]], "type": "LineString"}},
  {"type": "Feature", "properties": {"lanes": 2}, "geometry": {"type": "GeometryCollection", "geometries": [
    {"type": "MultiLineString", "coordinates": [[[0.003, 0], [0.003, 0.001]], [[0.003, 0.002], [0.003, 0.001]]]},
    {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 0]]]}]}},
  {"type": "Feature", "properties": null, "geometry": null},
  {"type": "Feature", "properties": [], "geometry": {"type": "LineString", "coordinates": []}}
], "type": "FeatureCollection"}"#;

fn paths(options: LoadOptions) -> Map {
    load_files(&[("a.geojson", PATHS.as_bytes())], &options).unwrap()
}

fn line(crs: &str, coordinates: &str) -> Result<Map, MapError> {
    let crs = if crs.is_empty() {
        "null".into()
    } else {
        format!(r#"{{"type": "name", "properties": {{"name": "{crs}"}}}}"#)
    };
    load_text("a.geojson", &format!(r#"{{"type": "LineString", "crs": {crs}, "coordinates": {coordinates}}}"#))
}

fn length(crs: &str, coordinates: &str) -> f64 {
    (reals(&line(crs, coordinates).unwrap().link_table, "length")[0] * 10.0).round() / 10.0
}

#[test]
fn published_network() {
    for (path, expected) in samples("geojson/") {
        let map = load_path(&path, &LoadOptions::default()).unwrap();
        assert_eq!(map.places, expected["nodes"]);
        assert_connections(&map, &expected);
        assert_keeps_distances(
            &map,
            &load_path(&path, &LoadOptions { merge: Some(true), ..Default::default() }).unwrap(),
        );
    }
}

#[test]
fn lines_join_at_shared_vertices() {
    let map = paths(LoadOptions::default());
    assert_eq!(links(&map), ["0-Gate", "Gate-2", "2-3", "3-4", "5-4"]);
    assert_eq!(texts(&map.link_table, "name")[2..4], ["\"Old\" lane", ""]);
    assert_eq!(texts(&map.link_table, "lanes")[2..], ["", "2", "2"]);
    assert_eq!(texts(&map.link_table, "id")[0], "7");
    assert_eq!(texts(&map.link_table, "line_length")[0], "0.3");
    assert!(reals(&map.link_table, "length").iter().all(|length| (length - 111.195).abs() < 0.001));
    assert_eq!(texts(&map.place_table, "toll")[..3], ["", "true", ""]);
}

#[test]
fn the_extension_may_be_json() {
    assert_eq!(load_text("a.json", PATHS).unwrap().places, 6);
}

#[test]
fn options() {
    assert_eq!(links(&paths(LoadOptions { merge: Some(true), ..Default::default() })), ["0-Gate", "Gate-3", "3-5"]);
    assert_eq!(links(&paths(LoadOptions { directed: Some(true), ..Default::default() }))[3..], ["3>4", "5>4"]);
}

#[test]
fn degrees_and_metres() {
    for crs in ["", "urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", "urn:ogc:def:crs:EPSG::4258"] {
        assert_eq!(length(crs, "[[10, 60], [10.001, 60]]"), 55.6, "{crs}");
    }
    assert_eq!(length("", "[[500000, 10], [500003, 14]]"), 5.0);
    assert_eq!(length("urn:ogc:def:crs:EPSG::25832", "[[0, 0], [3, 4]]"), 5.0);
    assert_eq!(length("site plan", "[[0, 0], [3, 4]]"), 5.0);
    // New York's state plane is in feet, and at 60 degrees north Web Mercator, on its larger sphere, about doubles a length.
    assert_eq!(length("EPSG:2263", "[[1000000, 200000], [1000100, 200000]]"), 30.5);
    assert_eq!(length("EPSG:3857", "[[0, 8399738], [100, 8399738]]"), 49.9);
    assert_fails(line("EPSG:4326", "[[500000, 10], [500003, 14]]"), "a.geojson:1:", "not a longitude and a latitude");
}

#[test]
fn a_doubtful_unit_is_refused() {
    let (plan, street) = ("[[0, 0], [30, 0], [30, 40]]", "[[10, 60], [10.001, 60]]");
    assert_fails(line("", plan), "a.geojson:", "could be metres or degrees");
    assert_eq!(length("local", plan), 30.0);
    assert_eq!(length("CRS84", plan), 3_335_852.4);

    let swapped = "[[37.8, -122.3], [37.81, -122.3]]";
    for stray in [swapped, "[[179.99, 0], [180.01, 0]]", "[[10, 60], [10.001, 60], [10.002, 60], [10, 600]]"] {
        assert_fails(line("", stray), "a.geojson:1:", "is not on the earth");
    }
    assert_eq!(length("local", "[[100, 100], [100, 100.09]]"), 0.1);

    assert_eq!(length("WGS 84", street), 55.6);
    for plane in ["EPSG:25833", "GDA94"] {
        assert_fails(line(plane, street), "a.geojson:1:", "look like degrees");
    }
    let nameless = format!(r#"{{"type": "LineString", "crs": {{"type": "name"}}, "coordinates": {street}}}"#);
    assert_fails(load_text("a.geojson", &nameless), "a.geojson:1:", "names no reference system");
}

#[test]
fn one_way_streets() {
    let text = PATHS.replace(r#""lanes": 2"#, r#""oneway": "-1""#).replace(r#""lanes": null"#, r#""oneway": "no""#);
    assert_eq!(links(&load_text("a.geojson", &text).unwrap())[2..], ["2-3", "4>3", "4>5"]);
}

#[test]
fn faults_have_their_line() {
    let changed = |old: &str, new: &str| load_text("a.geojson", &PATHS.replacen(old, new, 1));
    assert_fails(changed("[0.002, 0]", "[0.002]"), "a.geojson:5:", "a position such as");
    assert_fails(changed("[0.002, 0]", "[\n\"a\", 0]"), "a.geojson:6:", "string");
    assert_fails(changed("MultiLineString", "Curve"), "a.geojson:7:", "`Curve`");
    assert_fails(changed("\"coordinates\": [[0,", "\"other\": [[0,"), "a.geojson:5:", "has no `coordinates`");
    assert_fails(load_text("a.geojson", &PATHS[..PATHS.find("Polygon").unwrap()]), "a.geojson:8:", "cut off");
    assert_fails(line("", "[[0, 0]]"), "a.geojson:1:", "at least two positions");
    assert_fails(line("", "[]"), "a.geojson: the file has no lines", "LineString");
    let deep = r#"{"type": "GeometryCollection", "geometries": ["#.repeat(100_000);
    assert_fails(load_text("a.geojson", &deep), "a.geojson:1:", "recursion limit");
}

#[test]
fn damage_causes_no_panic() {
    load_damaged(&[("a.geojson", PATHS.as_bytes())], 0);
}

#[test]
fn other_kinds_of_json_are_named() {
    let feature = r#"{"type": "Feature", "geometry": {"type": "LineString", "coordinates": [[0, 0], [1, 1]]}}"#;
    for name in ["a.geojson", "a.json", "a.jsonl"] {
        assert_fails(load_text(name, " \n"), &format!("{name}: the file is empty"), "");
        let lines = format!("{feature}\n{feature}\n");
        assert_fails(load_text(name, &lines), &format!("{name}:2: this is a sequence"), "FeatureCollection");
    }
    assert_fails(load_text("a.geojson", &format!("\u{1e}{feature}\n")), "a.geojson:1:", "a sequence");
    for graph in [
        r#"{"directed": false, "multigraph": false, "graph": {}, "nodes": [{"id": 0, "coordinates": [0, 0]}]}"#,
        r#"{"nodes": [{"id": 0}, {"id": 1}], "links": [{"source": 0, "target": 1}]}"#,
    ] {
        assert_fails(load_text("a.json", graph), "a.json: this is a graph in node-link JSON", "write_graphml");
    }
    assert!(load_text("a.json", &PATHS.replacen('{', r#"{"links": [], "#, 1)).is_ok());
}

#[test]
fn a_point_that_misses_its_vertex_is_reported() {
    let omission = |point: &str| {
        let text = format!(
            r#"{{"type": "FeatureCollection", "features": [{{"type": "LineString", "coordinates": [[500, 0], [510, 0]]}},
            {{"type": "Feature", "properties": {{"charger": true}}, "geometry": {{"type": "Point", "coordinates": {point}}}}}]}}"#
        );
        load_text("a.geojson", &text).unwrap().omission.map(|omission| omission.line)
    };
    assert_eq!((omission("[510, 0]"), omission("[510, 0.007]")), (None, Some(Some(2))));
}

#[test]
fn many_points_cannot_share_huge_properties() {
    let (note, points) = ("a".repeat(100_000), ["[0, 0]"; 20_000].join(","));
    let text = format!(
        r#"{{"type": "FeatureCollection", "features": [{{"type": "LineString", "coordinates": [[0, 0], [1, 1]]}},
        {{"type": "Feature", "properties": {{"note": "{note}"}},
        "geometry": {{"type": "MultiPoint", "coordinates": [{points}]}}}}]}}"#
    );
    assert_fails(load_text("a.geojson", &text), "a.geojson:2:", "too large to give to each point");
}

/// A straight line to the east, in steps.
fn sampled([x, y]: [f64; 2], step: f64, steps: u32) -> String {
    format!("{:?}", Vec::from_iter((0..=steps).map(|count| [x + step * f64::from(count), y])))
}

#[test]
fn a_finely_sampled_plan_does_not_pass_for_degrees() {
    for (start, step, steps) in [([0.0, 0.0], 0.25, 120), ([20.0, 45.0], 0.01, 800), ([0.0, 0.5], 0.001, 800)] {
        let plan = sampled(start, step, steps);
        assert_fails(line("", &plan), "a.geojson:", "could be metres or degrees");
        let total: f64 = reals(&line("local", &plan).unwrap().link_table, "length").iter().sum();
        assert!((total - step * f64::from(steps)).abs() < 1e-9);
    }
    // The stations of a city's railway, and a road across a country. A degree east is 55,597.5 m here.
    for (step, steps) in [(0.02, 60), (0.001, 5000)] {
        assert_eq!(length("", &sampled([10.0, 60.0], step, steps)), (step * 555_975.4_f64).round() / 10.0);
    }
}

#[test]
fn storeys_are_not_flattened() {
    let stairwell = "[[500, 0, 0], [510, 0, 0], [510, 5, 3], [510, 0, 3], [500, 0, 3]]";
    assert_fails(line("", stairwell), "a.geojson:1:", "[510.0, 0.0] is at the heights 0.0 and 3.0");
    assert_eq!(line("", "[[500, 0, 7], [510, 0, 9], [510, 5, null], [500, 0, 7.5]]").unwrap().places, 3);
}
