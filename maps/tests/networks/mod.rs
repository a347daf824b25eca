//! Checks that the tests of street networks, graphs and occupancy maps share.
#![allow(dead_code, reason = "each test file uses a part")]

use cpss_maps::{LoadOptions, Map};

use crate::common::{graph, load_files, reals};

/// Each link as `a-b`, or as `a>b` if it leads one way.
pub fn links(map: &Map) -> Vec<String> {
    let id = |place: u32| &map.ids[place as usize];
    map.links
        .iter()
        .map(|link| format!("{}{}{}", id(link.from), if link.two_way { '-' } else { '>' }, id(link.to)))
        .collect()
}

/// Merging changes neither the total length nor any distance between the places that remain.
#[track_caller]
pub fn assert_keeps_distances(whole: &Map, merged: &Map) {
    let are_equal = |a: f64, b: f64| a == b || (a - b).abs() < 1e-12 * a.min(b);
    let [(whole_graph, whole_length), (merged_graph, merged_length)] = [whole, merged].map(|map| {
        let (mut graph, lengths) = (graph(map), reals(&map.link_table, "length"));
        let total: f64 = lengths.iter().sum();
        graph.set_lengths(lengths);
        (graph, total)
    });
    assert!(are_equal(whole_length, merged_length));
    assert_eq!(whole_graph.components().len(), merged_graph.components().len());

    let originals = Vec::from_iter(merged.ids.iter().map(|id| whole.ids.get_index_of(id).unwrap()));
    for (place, &original) in (0..).zip(&originals) {
        let before = whole_graph.distance_to_nearest(&[original as u32]);
        let after = merged_graph.distance_to_nearest(&[place]);
        assert!(originals.iter().zip(after).all(|(&original, distance)| are_equal(before[original], distance)));
    }
}

/// Loads the first file again and again, with a few bytes of the file at index `victim` changed or removed.
pub fn load_damaged(files: &[(&str, &[u8])], victim: usize) {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..1500 {
        let mut bytes = files[victim].1.to_vec();
        for _ in 0..random.usize(1..4) {
            let (at, other) = (random.usize(..bytes.len()), random.usize(..bytes.len()));
            match random.u8(..3) {
                0 => bytes[at] = random.u8(..),
                1 => bytes[at] = bytes[other],
                _ => drop(bytes.remove(at)),
            }
        }
        let mut files = files.to_vec();
        files[victim].1 = &bytes;
        if let Ok(map) = load_files(&files, &LoadOptions::default()) {
            assert_eq!(graph(&map).places(), map.place_table.rows());
        }
    }
}
