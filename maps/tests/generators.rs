//! Generated maps, samples, parts and drawings.

mod common;

use common::*;
use cpss_maps::{Drawing, Graph, Link, LoadOptions, Map, Topology, city, office};

fn count(map: &Map, flag: &str) -> usize {
    texts(&map.place_table, flag).iter().filter(|cell| *cell == "true").count()
}

#[test]
fn generated_maps_are_connected_and_of_the_size_asked_for() {
    for (size, seed) in (1..60).chain([500, 1234]).zip(0..) {
        let (town, floor) = (city(size, seed).unwrap(), office(size, seed).unwrap());
        assert_eq!(
            [count(&town, "building"), count(&floor, "room"), count(&floor, "outside")],
            [size as usize, size as usize, 2]
        );
        for map in [town, floor] {
            assert_eq!(component_sizes(&map), [map.places]);
            assert!(reals(&map.link_table, "length").iter().all(|length| (1.0..100.0).contains(length)));
        }
    }
    assert!(city(0, 1).is_err() && office(-1, 1).is_err() && city(1 << 30, 1).is_err());
}

#[test]
fn a_seed_fixes_the_map() {
    let east = |seed| reals(&city(100, seed).unwrap().place_table, "x");
    assert_ne!(east(1), east(2));
    // The first outputs of SplitMix64 for this seed are published with its reference code.
    let blocks = [6457827717110365317u64, 3203168211198807973].map(|output| (80 + output % 61) as f64);
    assert_eq!(east(1234567)[..3], [0.0, blocks[0], blocks[0] + blocks[1]]);
}

#[test]
fn samples_are_uniform_nested_and_independent() {
    let candidates = [true, false, true, true, true];
    let (mut chosen, mut alike) = ([0; 5], 0);
    for seed in 0..4000 {
        let sample = |count, name| cpss_maps::sample(&candidates, count, seed, name);
        assert!(sample(2, "station").contains(&sample(1, "station")[0]));
        chosen[sample(1, "station")[0]] += 1;
        alike += usize::from(sample(1, "station") == sample(1, "debris"));
    }
    // Each has a mean of 1000 and a standard deviation of 27.
    assert_eq!(chosen[1], 0);
    assert!([chosen[0], chosen[2], chosen[3], chosen[4], alike].iter().all(|count| count.abs_diff(1000) < 110));
}

#[test]
fn the_largest_strong_component_is_that_of_mutual_reach() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let link = |_| Link { from: random.u32(..9), to: random.u32(..9), two_way: random.u8(..4) == 0 };
        let graph = Graph::new(9, (0..11).map(link).collect());
        let reach: Vec<Vec<bool>> = (0..9).map(|place| graph.reachable_from(&[place])).collect();
        let mutual = |a: usize| Vec::from_iter((0..9u32).filter(|b| reach[a][*b as usize] && reach[*b as usize][a]));
        assert_eq!(graph.largest_strong_component(), (0..9).rev().map(mutual).max_by_key(Vec::len).unwrap());
        assert_eq!(graph.connectivity().strongly_connected, graph.largest_strong_component().len());

        // A place whose links are all gone counts only if no other has any.
        let kept = [1, 2, 4, 5, 7, 8];
        let inner = graph.links().iter().filter(|link| kept.contains(&link.from) && kept.contains(&link.to));
        let largest = Graph::new(9, inner.copied().collect()).largest_strong_component();
        assert_eq!(graph.largest_strong_component_among(&kept), if largest.len() > 1 { largest } else { vec![1] });
    }
}

#[test]
fn a_long_one_way_ring_overflows_no_stack() {
    let ring = (0..100_000).map(|from| Link { from, to: (from + 1) % 100_000, two_way: false });
    assert_eq!(Graph::new(100_000, ring.collect()).largest_strong_component().len(), 100_000);
}

#[test]
fn a_part_keeps_ids_and_attributes() {
    let whole = Topology::from(load_text("a.csv", "from,to,kind\nA,B,x\nB,C,y\nC,D,y\nD,B,z\n").unwrap());
    let (part, links) = whole.part(&[1, 3]);
    assert_eq!((Vec::from_iter(part.ids.iter()), links), (vec![&"B".to_owned(), &"D".to_owned()], vec![3]));
    assert_eq!(part.graph.links(), [Link { from: 1, to: 0, two_way: true }]);
    assert_eq!(texts(&part.link_table, "kind"), ["z"]);
    assert_eq!(part.link_table.error(0, String::new()).line, Some(5));
}

#[test]
fn a_part_of_a_grid_keeps_its_cells() {
    let (part, _) = Topology::from(cpss_maps::grid(3, 2).unwrap()).part(&[0, 2, 4, 5]);
    assert_eq!(part.part(&[1, 3]).0.grid.unwrap().cells, [(2, 0), (2, 1)]);
}

#[test]
fn degrees_in_a_table_become_metres() {
    let options = LoadOptions { places: Some("places.csv".into()), ..LoadOptions::default() };
    let places = "id;Lat;Lon\nA;60,000;179,995\nB;60,000;-179,995\n".as_bytes();
    let map = load_files(&[("links.csv", b"from,to\nA,B\n"), ("places.csv", places)], &options).unwrap();
    // At 60 degrees, a hundredth of a degree of longitude is half of 1111.95 m.
    let east = reals(&map.place_table, "x");
    for metres in [reals(&map.link_table, "length")[0], east[1] - east[0]] {
        assert!((metres - 555.975).abs() < 0.01, "{metres}");
    }
}

#[test]
fn names_in_a_drawing_stay_text() {
    let map = Topology::from(load_text("a.csv", "from,to\n</text><script>,B&\u{1}\n").unwrap());
    let svg = Drawing::new(&map, None).svg("<b>");
    assert!(svg.contains("&lt;/text&gt;&lt;script&gt;") && svg.contains("B&amp; "), "{svg}");
    assert!(!svg.contains("<script") && !svg.contains("<b>"));
}

#[test]
fn a_drawing_colours_the_commonest_kind_and_keeps_names_on_the_page() {
    let links: String = (0..6).map(|place| format!("{place},{}\n", place + 1)).collect();
    let name = "n".repeat(48);
    let rows = "abcdeff".chars().enumerate().map(|(place, kind)| format!("{place},{place},0,{kind},{name}\n"));
    let (links, places) = (format!("from,to\n{links}"), format!("id,x,y,kind,name\n{}", String::from_iter(rows)));
    let options = LoadOptions { places: Some("b.csv".into()), ..LoadOptions::default() };
    let map = load_files(&[("a.csv", links.as_bytes()), ("b.csv", places.as_bytes())], &options).unwrap();
    let svg = Drawing::new(&map.into(), None).svg("");
    assert!(svg.contains(r##"fill="#0072b2">&#9679;</tspan> f"##) && !svg.contains("</tspan> e"), "{svg}");
    assert!(svg.contains(r#"<circle cx="70.0""#) && svg.contains(r#"<text x="200.0""#), "{svg}");
}

#[test]
fn a_laid_out_ring_is_round() {
    let rows: String = (0..20).map(|place| format!("{place},{}\n", (place + 1) % 20)).collect();
    let map = Topology::from(load_text("a.csv", &format!("from,to\n{rows}")).unwrap());
    let Drawing { positions, extent, .. } = Drawing::new(&map, None);
    let radius = |[x, y]: &[f64; 2]| (2.0 * x / extent[0] - 1.0).hypot(2.0 * y / extent[1] - 1.0);
    assert!(positions.iter().all(|position| (radius(position) - 1.0).abs() < 0.1), "{positions:?}");
}
