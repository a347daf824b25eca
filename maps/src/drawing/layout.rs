//! Positions for places that have none.

use crate::Graph;
use crate::geodesy::Position;

const ROUNDS: i32 = 30;
/// The pairs of places whose distance is heeded, which bounds the time on a large graph.
const MOST_PAIRS: usize = 2_000_000;

/// Stress minimisation by gradient descent: places are moved until their distances are like their hops.
pub(super) fn by_stress(graph: &Graph) -> Vec<Position> {
    let places = graph.places();
    let mut random = fastrand::Rng::with_seed(1);
    let mut pivots: Vec<u32> = (0..places as u32).collect();
    random.shuffle(&mut pivots);
    pivots.truncate((MOST_PAIRS / places.max(1)).clamp(3, 300));

    let two_way = graph.links().iter().map(|link| crate::Link { two_way: true, ..*link });
    let undirected = Graph::new(places, two_way.collect());
    let rows: Vec<Vec<u32>> = pivots.iter().map(|pivot| undirected.hops_to_nearest(&[*pivot])).collect();
    let apart = rows.iter().flatten().filter(|hops| (**hops as usize) < places).max().map_or(1, |most| most + 1);
    let to_pivots = pivots
        .iter()
        .zip(&rows)
        .flat_map(|(pivot, row)| (0..).zip(row).map(|(place, hops)| (place, *pivot, (*hops).min(apart))));
    let mut pairs: Vec<(u32, u32, u32)> =
        to_pivots.chain(graph.links().iter().map(|link| (link.from, link.to, 1))).collect();
    pairs.retain(|(a, b, _)| a != b);
    random.shuffle(&mut pairs);

    let mut positions: Vec<Position> = (0..places).map(|_| [random.f64_inclusive(), random.f64_inclusive()]).collect();
    let first_step = f64::from(apart).powi(2);
    for round in 0..ROUNDS {
        let step = first_step * (0.05 / first_step).powf(f64::from(round) / f64::from(ROUNDS - 1));
        for &(a, b, hops) in &pairs {
            let ([ax, ay], [bx, by], wanted) = (positions[a as usize], positions[b as usize], f64::from(hops));
            let distance = ((ax - bx).powi(2) + (ay - by).powi(2)).sqrt().max(1e-9);
            let pull = (step / (wanted * wanted)).min(1.0) * (distance - wanted) / (2.0 * distance);
            positions[a as usize] = [ax - pull * (ax - bx), ay - pull * (ay - by)];
            positions[b as usize] = [bx + pull * (ax - bx), by + pull * (ay - by)];
        }
    }
    positions
}

/// Puts each place that a model added to a map beside a neighbour.
pub(super) fn complete(graph: &Graph, mut positions: Vec<Position>) -> Vec<Position> {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let width = positions.iter().map(|[x, y]| (x - positions[0][0]).hypot(y - positions[0][1])).fold(0.0, f64::max);
    for place in positions.len() as u32..graph.places() as u32 {
        let neighbor = graph.neighbors(place).iter().chain(graph.predecessors(place)).find(|other| **other < place);
        let [x, y] = positions[neighbor.map_or(0, |other| *other as usize)];
        let (down, right) = (f64::from(place) * GOLDEN_ANGLE).sin_cos();
        positions.push([x + right * width / 15.0, y + down * width / 15.0]);
    }
    positions
}
