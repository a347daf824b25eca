//! The option `merge`, which OpenStreetMap and GeoJSON share.

mod common;
mod networks;

use common::*;
use cpss_maps::{LoadOptions, Map};
use networks::*;

/// The map of these ways, whole and merged. Each has its nodes, its kind and its `oneway`.
fn whole_and_merged(ways: &[(Vec<u32>, &str, &str)]) -> [Map; 2] {
    let last_node = ways.iter().flat_map(|(nodes, ..)| nodes).max().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("<osm>");
    text.extend((0..=*last_node).map(|id| format!("<node id='{id}' lat='{}' lon='{}'/>", random.f32(), random.f32())));
    for (id, (nodes, kind, oneway)) in ways.iter().enumerate() {
        let nodes = String::from_iter(nodes.iter().map(|node| format!("<nd ref='{node}'/>")));
        text += &format!("<way id='{id}'>{nodes}<tag k='highway' v='{kind}'/><tag k='oneway' v='{oneway}'/></way>");
    }
    text += "</osm>";
    let load =
        |merge| load_files(&[("a.osm", text.as_bytes())], &LoadOptions { merge: Some(merge), ..Default::default() });
    [false, true].map(|merge| load(merge).unwrap())
}

fn merged(ways: &[(Vec<u32>, &str, &str)]) -> Vec<String> {
    links(&whole_and_merged(ways)[1])
}

#[test]
fn chains_run_on_across_like_ways() {
    assert_eq!(merged(&[(vec![0, 1, 2], "path", "no"), (vec![4, 3, 2], "path", "no")]), ["0-4"]);
    assert_eq!(merged(&[(vec![0, 1, 2], "path", "yes"), (vec![4, 3, 2], "path", "-1")]), ["0>4"]);
}

#[test]
fn chains_end_where_something_changes() {
    assert_eq!(merged(&[(vec![0, 1, 2], "path", "no"), (vec![2, 3, 4], "steps", "no")]), ["0-2", "2-4"]);
    assert_eq!(merged(&[(vec![0, 1, 2], "path", "no"), (vec![2, 3, 4], "path", "yes")]), ["0-2", "2>4"]);
    assert_eq!(merged(&[(vec![0, 1, 2], "path", "yes"), (vec![4, 3, 2], "path", "yes")]), ["0>2", "4>2"]);
}

#[test]
fn loops_and_second_routes_keep_places() {
    assert_eq!(merged(&[(vec![0, 1, 2, 3, 4, 5, 0], "path", "yes")]), ["0>2", "2>4", "4>0"]);
    let bypassed = [(vec![0, 1, 2, 3], "path", "no"), (vec![1, 4, 5, 6, 2], "path", "no")];
    assert_eq!(merged(&bypassed), ["0-1", "1-2", "2-3", "1-5", "5-2"]);
}

#[test]
fn a_long_corridor_becomes_one_link() {
    assert_eq!(merged(&[((0..100_000).collect(), "corridor", "no")]), ["0-99999"]);
}

#[test]
fn distances_stay_the_same() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..400 {
        let nodes = random.u32(3..60);
        let ways = Vec::from_iter((0..random.usize(1..9)).map(|_| {
            let mut stops = Vec::from_iter((0..random.usize(2..8)).map(|_| random.u32(..nodes)));
            stops.extend((random.u8(..5) == 0).then_some(stops[0]));
            (stops, ["path", "path", "steps"][random.usize(..3)], ["no", "no", "yes", "-1"][random.usize(..4)])
        }));
        let [whole, merged] = whole_and_merged(&ways);
        assert_keeps_distances(&whole, &merged);
    }
}
