//! CityJSON, as a document and as a sequence.

mod common;

use common::{assert_fails, ids, load_text, reals, texts};

const HOUSE: &str = r#"{"type": "CityJSON", "version": "2.0", "CityObjects": {
"wing": {"type": "BuildingPart", "parents": ["house"], "attributes": {"use": "store", "storeysAboveGround": 2},
  "geometry": [{"type": "Solid", "lod": "2.2", "boundaries": [[[[0, 3, 2, 1]], [[4, 5, 6]]]],
    "semantics": {"surfaces": [{"type": "RoofSurface"}, {"type": "GroundSurface"}], "values": [[1, 0]]}}]},
"house": {"type": "Building", "children": ["wing"], "attributes": {"use": ["home"], "listed": true, "owner": null}},
"oak": {"type": "SolitaryVegetationObject"},
"lane": {"type": "Road", "geometry": [{"type": "MultiLineString", "lod": 0, "boundaries": [[0, 1]]}]}},
"vertices": [[0, 0, 0], [100, 0, 0], [100, 50, 0], [0, 50, 0], [-20, 0, 70], [200, 0, 70], [0, 90, 70]],
"transform": {"scale": [0.1, 0.1, 0.1], "translate": [85000, 447000, 3]},
"metadata": {"referenceSystem": "https://www.opengis.net/def/crs/EPSG/0/7415"}}"#;

#[test]
fn a_building_gathers_its_parts() {
    let map = load_text("a.city.json", HOUSE).unwrap();
    assert_eq!(ids(&map), ["house", "lane"]);
    let numbers = ["x", "y", "area", "height", "storeys"]
        .map(|name| map.place_table.real(map.place_table.column(name).unwrap(), 0).unwrap());
    assert_eq!(numbers[..], [85005.0, 447002.5, 50.0, 7.0, 2.0]);
    assert_eq!(["use", "listed"].map(|name| texts(&map.place_table, name).remove(0)), ["home", "true"]);
    assert_eq!(texts(&map.link_table, "kind"), ["touch"]);
}

const HEADER: &str = r#"{"type": "CityJSON", "transform": {"scale": [2, 2, 2], "translate": [1000, 0, 0]}}"#;

fn feature(id: &str, x: i32) -> String {
    let geometry = r#"[{"type": "MultiSurface", "lod": "0", "boundaries": [[[0, 1, 2]]]}]"#;
    let objects = format!(r#"{{"{id}": {{"type": "Building", "geometry": {geometry}}}}}"#);
    let vertices = [[x, 0, 0], [x + 3, 0, 0], [x, 3, 0]];
    format!(r#"{{"type": "CityJSONFeature", "id": "{id}", "CityObjects": {objects}, "vertices": {vertices:?}}}"#)
}

#[test]
fn a_sequence_shares_the_transform_of_its_first_line() {
    let lines = [HEADER.to_owned(), feature("a", 0), feature("b", 10)];
    let map = load_text("a.city.jsonl", &(lines.join("\r\n") + "\n")).unwrap();
    assert_eq!(reals(&map.place_table, "x"), [1002.0, 1022.0]);
    assert_fails(load_text("a.jsonl", &lines[1..].join("\n")), "a.jsonl:1:", "scale of this feature is unknown");
    assert_fails(load_text("a.jsonl", &lines.join("\n").replace("\"b\"", "\"a\"")), "a.jsonl:3:", "used on line 2");
}

#[test]
fn mistakes_have_their_lines() {
    let fails = |old: &str, new: &str, line: usize, cause| {
        assert_fails(load_text("a.cityjson", &HOUSE.replace(old, new)), &format!("a.cityjson:{line}:"), cause)
    };
    fails("[[0, 1]]", "[[0, 7]]", 7, "there is no vertex 7");
    fails("[[0, 1]]", "[0, 1]", 7, "in place of a list");
    fails("[[0, 1]]", &"[".repeat(100_000), 7, "malformed");
    fails(r#"["wing"]"#, r#"["gone"]"#, 5, "`house` refers to `gone`");
    fails(r#""Building", "#, r#""BuildingPart", "parents": ["wing"], "#, 2, "circle");
    fails(r#""type": "Solid""#, r#""type": 1"#, 3, "expected a string");
    fails("85000", "1e200", 7, "out of range");
    assert_fails(load_text("a.cityjson", &HOUSE[..HOUSE.find("\"oak\"").unwrap() + 9]), "a.cityjson:6:", "cut off");
}

#[test]
fn a_tangled_outline_is_refused() {
    let star = Vec::from_iter((0..5000).map(|turn| f64::from(turn) * 3.0).map(|at| [at.cos(), at.sin(), 0.0]));
    let text = format!(
        r#"{{"type": "CityJSON", "vertices": {star:?}, "CityObjects": {{
        "star": {{"type": "Building", "geometry": [{{"type": "MultiSurface", "boundaries": [[{:?}]]}}]}}}}}}"#,
        Vec::from_iter(0..star.len())
    );
    assert_fails(load_text("a.cityjson", &text), "a.cityjson:2:", "crosses itself");
}
