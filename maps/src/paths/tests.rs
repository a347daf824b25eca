//! Checks graphs and routers against Floyd-Warshall on seeded random graphs, and the choice of rows on a larger one.

use std::sync::Arc;

use fastrand::Rng;

use super::Router;
use crate::{Graph, Link, grid};

/// No cache to speak of, a few rows, and room for all.
const CACHE_SIZES: [usize; 4] = [0, 300, 2_000, 1 << 20];

fn random_graph(rng: &mut Rng) -> Graph {
    let places = rng.u32(1..40);
    let one_way_share = [0.0, 0.3, 1.0][rng.usize(..3)];
    // A hub has more arcs than a packed row can number.
    let hub_share = [0.0, 0.5][rng.usize(..2)];
    let links = (0..rng.u32(..3 * places)).map(|_| Link {
        from: if rng.f64() < hub_share { 0 } else { rng.u32(..places) },
        to: rng.u32(..places),
        two_way: rng.f64() >= one_way_share,
    });
    Graph::new(places as usize, links.collect())
}

/// Shortest paths in integers, which cannot round.
fn floyd_warshall(graph: &Graph, length: impl Fn(usize) -> u128) -> Vec<Vec<Option<u128>>> {
    let places = graph.places();
    let mut best = vec![vec![None; places]; places];
    let offer = |best: &mut Option<u128>, cost: u128| *best = Some(best.map_or(cost, |old| old.min(cost)));
    for (place, row) in best.iter_mut().enumerate() {
        row[place] = Some(0);
    }
    for (index, link) in graph.links().iter().enumerate() {
        offer(&mut best[link.from as usize][link.to as usize], length(index));
        if link.two_way {
            offer(&mut best[link.to as usize][link.from as usize], length(index));
        }
    }
    for via in 0..places {
        for from in 0..places {
            for to in 0..places {
                if let (Some(first), Some(second)) = (best[from][via], best[via][to]) {
                    offer(&mut best[from][to], first + second);
                }
            }
        }
    }
    best
}

/// Runs of questions that keep one end, as callers ask them.
fn questions(rng: &mut Rng, places: usize) -> Vec<(u32, u32)> {
    let mut pair = (0, 0);
    let mut kept = 0;
    let next = |_| {
        if rng.u8(..8) == 0 {
            kept = rng.u8(..3);
        }
        let (from, to) = (rng.u32(..places as u32), rng.u32(..places as u32));
        pair = (if kept == 0 { pair.0 } else { from }, if kept == 1 { pair.1 } else { to });
        pair
    };
    (0..400).map(next).collect()
}

#[test]
fn hops_match_floyd_warshall_with_any_cache() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let graph = Arc::new(random_graph(rng));
        let places = graph.places();
        let expected = floyd_warshall(&graph, |_| 1);
        for bytes in CACHE_SIZES {
            let mut router = Router::with_cache_bytes(graph.clone(), bytes);
            for (from, to) in questions(rng, places) {
                let path = expected[from as usize][to as usize];
                let hops = path.map_or(places as i64, |hops| hops as i64);
                let limit = [hops - 1, hops, rng.i64(-1..5), i64::MIN, i64::MAX][rng.usize(..5)];
                match rng.u8(..4) {
                    0 => assert_eq!(i64::from(router.hops(from, to)), hops, "seed {seed}"),
                    1 => assert_eq!(router.distance(from, to), path.map_or(f64::INFINITY, |hops| hops as f64)),
                    _ => assert_eq!(router.within_hops(from, to, limit), hops <= limit, "seed {seed}"),
                }
            }
        }
    }
}

#[test]
fn distances_are_exact_sums_rounded_once() {
    const SCALE: f64 = (1u128 << 80) as f64;
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut graph = random_graph(rng);
        let length = |_| match seed % 4 {
            0 => 0.1,
            1 => [0.0, -0.0, 0.1, 0.2, 0.3][rng.usize(..5)],
            _ => rng.f64() * 1000.0,
        };
        let lengths: Vec<f64> = graph.links().iter().map(length).collect();
        let exact = floyd_warshall(&graph, |link| (lengths[link] * SCALE) as u128);
        let expected =
            |from: u32, to: u32| exact[from as usize][to as usize].map_or(f64::INFINITY, |sum| sum as f64 / SCALE);
        graph.set_lengths(lengths);

        let places = graph.places() as u32;
        let targets: Vec<u32> = (0..rng.u8(..4)).map(|_| rng.u32(..places)).collect();
        let nearest = |from| targets.iter().map(|&to| expected(from, to)).fold(f64::INFINITY, f64::min);
        assert_eq!(graph.distance_to_nearest(&targets), (0..places).map(nearest).collect::<Vec<_>>());

        let graph = Arc::new(graph);
        for bytes in CACHE_SIZES {
            let mut router = Router::with_cache_bytes(graph.clone(), bytes);
            for (from, to) in questions(rng, graph.places()) {
                assert_eq!(router.distance(from, to).to_bits(), expected(from, to).to_bits(), "seed {seed}");
            }
        }
    }
}

#[test]
fn lengths_too_far_apart_for_fixed_point_do_not_depend_on_the_cache() {
    for seed in 0..100 {
        let rng = &mut Rng::with_seed(seed);
        let mut graph = random_graph(rng);
        let lengths = graph.links().iter().map(|_| [5e-324, 0.1, 0.7, 1.3, 1e300, f64::MAX][rng.usize(..6)]);
        graph.set_lengths(lengths.collect());
        let graph = Arc::new(graph);
        for bytes in CACHE_SIZES {
            let mut router = Router::with_cache_bytes(graph.clone(), bytes);
            for (from, to) in questions(rng, graph.places()) {
                assert_eq!(router.distance(from, to), graph.distance_to_nearest(&[to])[from as usize], "seed {seed}");
            }
        }
    }
}

#[test]
fn a_huge_length_does_not_blur_small_ones() {
    let mut graph = Graph::new(3, grid(3, 1).unwrap().links);
    graph.set_lengths(vec![0.1, 1e300]);
    assert_eq!(graph.distance_to_nearest(&[0]), [0.0, 0.1, 1e300]);
}

#[test]
fn questions_about_the_whole_graph_match_floyd_warshall() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let graph = random_graph(rng);
        let places = graph.places() as u32;
        let paths = floyd_warshall(&graph, |_| 1);
        let hops = |from: u32, to: u32| paths[from as usize][to as usize].map_or(places, |hops| hops as u32);
        let chosen: Vec<u32> = (0..rng.u8(..4)).map(|_| rng.u32(..places)).collect();

        let nearest = |from| chosen.iter().map(|&to| hops(from, to)).min().unwrap_or(places);
        assert_eq!(graph.hops_to_nearest(&chosen), (0..places).map(nearest).collect::<Vec<_>>());
        let reachable = |to| chosen.iter().any(|&from| hops(from, to) < places);
        assert_eq!(graph.reachable_from(&chosen), (0..places).map(reachable).collect::<Vec<_>>());
        let pairs = (0..places).flat_map(|a| (0..a).map(move |b| (a, b)));
        assert_eq!(graph.connected_pairs(), pairs.filter(|&(a, b)| hops(a, b) == 1 || hops(b, a) == 1).count());

        let two_way = graph.links().iter().map(|&link| Link { two_way: true, ..link }).collect();
        let weak = floyd_warshall(&Graph::new(graph.places(), two_way), |_| 1);
        let first_of_components =
            weak.iter().enumerate().filter(|(place, row)| row[..*place].iter().all(Option::is_none));
        let mut sizes: Vec<usize> = first_of_components.map(|(_, row)| row.iter().flatten().count()).collect();
        sizes.sort_by(|a, b| b.cmp(a));
        assert_eq!(Vec::from_iter(graph.components().iter().map(Vec::len)), sizes);
    }
}

#[test]
fn parallel_links_give_one_arc() {
    let link = |from, to, two_way| Link { from, to, two_way };
    let links = vec![link(0, 2, false), link(0, 1, true), link(1, 0, true), link(0, 1, false), link(2, 2, true)];
    let mut graph = Graph::new(3, links);
    assert_eq!(graph.arc_starts(), [0, 2, 3, 4]);
    assert_eq!(graph.arc_targets(), [1, 2, 0, 2]);
    assert_eq!(graph.arc_links(), [1, 0, 1, 4]);
    assert_eq!(graph.predecessors(2), [0, 2]);
    graph.set_lengths(vec![1.0, 3.0, 2.0, 2.0, 1.0]);
    assert_eq!(graph.arc_links(), [2, 0, 2, 4]);
}

/// A 100 by 100 grid, with room for 16 plain rows as on a map of a million places.
fn crowded_router() -> Router {
    Router::with_cache_bytes(Arc::new(Graph::new(10_000, grid(100, 100).unwrap().links)), 16 * 40_000)
}

#[test]
fn a_hundred_interleaved_goals_all_get_rows() {
    let rng = &mut Rng::with_seed(1);
    let mut router = crowded_router();
    let goals: Vec<u32> = (0..100).map(|_| rng.u32(..10_000)).collect();
    for &goal in goals.iter().cycle().take(5_000) {
        let from = rng.u32(..10_000);
        assert_eq!(router.hops(from, goal), (from % 100).abs_diff(goal % 100) + (from / 100).abs_diff(goal / 100));
    }
    assert!(goals.iter().all(|&goal| router.hops.has_row_to(goal)));
}

#[test]
fn nearby_questions_and_small_balls_get_no_rows() {
    let mut router = crowded_router();
    for place in 0..9_900 {
        assert_eq!(router.hops(place, place + 100), 1);
        assert_eq!(router.within_hops(0, place, 2), place % 100 + place / 100 <= 2);
    }
    assert!((0..10_000).all(|place| !router.hops.has_row_to(place)));
}
