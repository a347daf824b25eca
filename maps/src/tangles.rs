//! Finds outlines whose corners are out of order. Uniting one takes time and memory for each of its crossings.

use geo::line_intersection::line_intersection;
use geo::{Coord, Line};
use rstar::RTree;

/// Far more than rounding gives to an upright face that is seen from above.
const MOST_CROSSINGS: usize = 100_000;

pub(crate) fn is_tangled(corners: impl ExactSizeIterator<Item = Coord> + Clone) -> bool {
    if corners.len().saturating_pow(2) / 2 <= MOST_CROSSINGS {
        return false;
    }
    let edges = RTree::bulk_load(corners.clone().zip(corners.skip(1)).map(|(a, b)| Line::new(a, b)).collect());
    let mut crossings = edges
        .intersection_candidates_with_other_tree(&edges)
        .filter(|(a, b)| line_intersection(**a, **b).is_some_and(|meeting| meeting.is_proper()));
    // Each is found from both of its edges.
    crossings.nth(2 * MOST_CROSSINGS).is_some()
}
