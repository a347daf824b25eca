//! Footprints that overlap or share a border.

use std::cmp::Reverse;

use geo::indexed::IntervalTreeMultiPolygon;
use geo::{BoundingRect, Contains, Coord, CoordsIter, Distance, Euclidean, Line, LinesIter, MultiPolygon, Rect};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Pair, Site, pair};

/// Surveys leave gaps of up to this many metres between walls that are one.
const TOLERANCE: f64 = 0.1;
/// Real cities stay far below this many overlapping bounding boxes for each site.
const CANDIDATES_PER_SITE: usize = 50;
const CANDIDATES_ANYWAY: usize = 200_000;

pub(super) fn pairs(sites: &[Site]) -> Result<Vec<Pair>, usize> {
    let envelope = |site: &Site| {
        let bounds = site.footprint.bounding_rect().unwrap_or(Rect::new(site.centre, site.centre));
        let (low, high) = (bounds.min(), bounds.max());
        AABB::from_corners([low.x, low.y], [high.x + TOLERANCE, high.y + TOLERANCE])
    };
    let boxes = sites.iter().enumerate().map(|(at, site)| GeomWithData::new(Rectangle::from_aabb(envelope(site)), at));
    let tree = RTree::bulk_load(boxes.collect());

    let mut candidates = Vec::new();
    for (index, site) in sites.iter().enumerate() {
        let later = tree.locate_in_envelope_intersecting(envelope(site)).filter(|other| other.data > index);
        candidates.extend(later.map(|other| [index as u32, other.data as u32]));
        if candidates.len() > CANDIDATES_ANYWAY + CANDIDATES_PER_SITE * sites.len() {
            return Err(index);
        }
    }
    Ok(those_that_touch(candidates, sites))
}

/// Indexes the more detailed footprint of each pair, once, since it may have thousands of edges and of neighbours.
fn those_that_touch(mut candidates: Vec<Pair>, sites: &[Site]) -> Vec<Pair> {
    let footprint = |site: u32| &sites[site as usize].footprint;
    let details: Vec<_> = sites.iter().map(|site| site.footprint.coords_count()).collect();
    candidates.iter_mut().for_each(|ends| ends.sort_by_key(|site| Reverse(details[*site as usize])));
    candidates.sort_unstable();

    let mut pairs = Vec::new();
    for around in candidates.chunk_by(|a, b| a[0] == b[0]) {
        let detailed = footprint(around[0][0]);
        let (edges, inside) =
            (RTree::bulk_load(detailed.lines_iter().collect()), IntervalTreeMultiPolygon::new(detailed));
        let touches = |plain: &MultiPolygon| {
            plain.lines_iter().any(|edge| meets(edge, &edges))
                || corner_of_each_polygon(plain).any(|corner| inside.contains(&corner))
                || corner_of_each_polygon(detailed).any(|corner| plain.contains(&corner))
        };
        pairs.extend(around.iter().filter(|[_, plain]| touches(footprint(*plain))).map(|[a, b]| pair(*a, *b)));
    }
    pairs
}

pub(in crate::city) fn meets(edge: Line, others: &RTree<Line>) -> bool {
    let (bounds, margin) = (edge.bounding_rect(), Coord { x: TOLERANCE, y: TOLERANCE });
    let reach = AABB::from_corners((bounds.min() - margin).into(), (bounds.max() + margin).into());
    others.locate_in_envelope_intersecting(reach).any(|other| Euclidean.distance(&edge, other) <= TOLERANCE)
}

fn corner_of_each_polygon(footprint: &MultiPolygon) -> impl Iterator<Item = Coord> {
    footprint.iter().filter_map(|polygon| polygon.exterior().0.first().copied())
}
