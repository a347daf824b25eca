//! Footprints that overlap or share a border.

use geo::{BoundingRect, Distance, Euclidean, Rect};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Pair, Site};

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
    let footprint = |site: u32| &sites[site as usize].footprint;
    candidates.retain(|[a, b]| Euclidean.distance(footprint(*a), footprint(*b)) <= TOLERANCE);
    Ok(candidates)
}
