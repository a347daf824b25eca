//! Published grids and tables against independent counts.

mod common;

use common::*;
use cpss_maps::LoadOptions;

#[test]
fn movingai_benchmarks() {
    for (path, expected) in samples("movingai/") {
        let map = load_path(&path, &LoadOptions::default()).unwrap();
        let grid = map.grid.as_ref().unwrap();
        assert_eq!(grid.width, expected["width"]);
        assert_eq!(grid.height, expected["height"]);
        assert_eq!(map.places, expected["passable_cells"]);
        assert_connections(&map, &expected);
    }
}

#[test]
fn london_underground() {
    let Ok([(links, expected), (places, stations)]) = <[_; 2]>::try_from(samples("csv/london")) else { return };
    let with_places = load_path(&links, &LoadOptions { places: Some(places), ..Default::default() }).unwrap();
    let directed = load_path(&links, &LoadOptions { directed: Some(true), ..Default::default() }).unwrap();
    for map in [&with_places, &directed] {
        assert_eq!(map.places, expected["nodes"]);
        assert_eq!(map.links.len(), expected["edge_records"]);
        assert_connections(map, &expected);
    }
    assert_eq!(graph(&directed).arc_targets().len(), expected["distinct_ordered_pairs"]);
    for name in ["latitude", "longitude", "zone"] {
        assert_eq!(reals(&with_places.place_table, name).len(), stations["rows"]);
    }
}
