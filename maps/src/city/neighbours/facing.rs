//! Footprints that face each other across a gap with nothing in it, and no water.

use geo::{Coord, Line, LinesIter, Vector2DOps};

use super::gabriel::{self, Marker};
use super::{Pair, Site, Water, pair};

/// In metres, like all lengths here.
const WIDEST_GAP: f64 = 30.0;
/// What lies between two roads is seldom in the model, and may be a canal or a railway.
const WIDEST_GAP_BETWEEN_ROADS: f64 = 3.0;
const MARKER_SPACING: f64 = 2.5;
const MOST_MARKERS_PER_EDGE: f64 = 128.0;
/// Markers lie this far inside their footprint, so that on a shared wall each side keeps its own.
const INSET: f64 = 0.02;
/// Triangulating a tile at a time bounds the memory.
const TILE_SIDE: f64 = 500.0;

/// May repeat a pair.
pub(super) fn pairs(sites: &[Site], water: &Water) -> Vec<Pair> {
    let mut markers = Vec::new();
    for (site, Site { footprint, .. }) in (0..).zip(sites) {
        markers.extend(footprint.lines_iter().flat_map(points_along).map(|at| Marker { at, site }));
    }
    markers.sort_unstable_by_key(tile_of);

    let mut pairs = Vec::new();
    for in_tile in markers.chunk_by(|a, b| tile_of(a) == tile_of(b)) {
        let tile = tile_of(&in_tile[0]);
        let edges = gabriel::edges(in_reach_of(tile, &markers)).into_iter().filter(|edge| {
            let between_roads = edge.ends.iter().all(|end| sites[end.site as usize].is_road());
            let widest = if between_roads { WIDEST_GAP_BETWEEN_ROADS } else { WIDEST_GAP };
            edge.is_gabriel && edge.length <= widest + 2.0 * INSET && edge.ends.iter().any(|end| tile_of(end) == tile)
        });
        let dry = edges.filter(|edge| !water.lies_between(edge.ends[0].at, edge.ends[1].at));
        let mut found: Vec<_> = dry.map(|edge| pair(edge.ends[0].site, edge.ends[1].site)).collect();
        found.sort_unstable();
        found.dedup();
        pairs.append(&mut found);
    }
    pairs
}

/// The inside of a footprint is on the left of each edge.
fn points_along(edge: Line) -> impl Iterator<Item = Coord> {
    let count = (edge.delta().magnitude() / MARKER_SPACING).round().clamp(1.0, MOST_MARKERS_PER_EDGE);
    let start = edge.start + edge.delta().left().try_normalize().unwrap_or_default() * INSET;
    (0..count as usize).map(move |index| start + edge.delta() * ((index as f64 + 0.5) / count))
}

fn tile_of(marker: &Marker) -> [i64; 2] {
    [marker.at.x, marker.at.y].map(|coordinate| (coordinate / TILE_SIDE).floor() as i64)
}

/// The markers that can lie in the circle of a gap that starts in this tile. `markers` are sorted by tile.
fn in_reach_of([column, row]: [i64; 2], markers: &[Marker]) -> Vec<Marker> {
    let [x, y] = [column, row].map(|index| (index as f64 + 0.5) * TILE_SIDE);
    let reach = TILE_SIDE / 2.0 + WIDEST_GAP + 1.0;
    let around = (column - 1..=column + 1).flat_map(|column| {
        let first_from = |row| markers.partition_point(|marker| tile_of(marker) < [column, row]);
        &markers[first_from(row - 1)..first_from(row + 2)]
    });
    around.filter(|marker| (marker.at.x - x).abs() <= reach && (marker.at.y - y).abs() <= reach).copied().collect()
}
