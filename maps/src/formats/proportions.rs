//! What the numbers of a network say about their unit, where its file is silent or wrong.

use geo::{BoundingRect, MultiPoint};

use crate::geodesy::{Position, metres_on_plane};

/// As degrees these are about 10 km and 50 km, and as metres too short for a typical link.
const FINE_LINK: f64 = 0.1;
const COARSE_LINK: f64 = 0.5;
/// In metres, the least width of a plan and the least mean length of its links. Streets in degrees fall below one.
const NARROWEST_PLAN: f64 = 2.0;
const FINEST_PLAN: f64 = 0.002;
/// There is no land within this many degrees of the origin, so even the plan of a table top is likelier there.
const OPEN_SEA: f64 = 4.0;
const NARROWEST_TABLE_TOP: f64 = 0.1;

/// In the file's own unit.
pub(super) struct Proportions {
    /// The median of the larger coordinate.
    offset: f64,
    /// The longer side of the bounds.
    width: f64,
    median_length: f64,
    mean_length: f64,
    coarse_share: f64,
}

impl Proportions {
    /// Takes the ends of each link.
    pub fn of(links: impl Iterator<Item = [Position; 2]> + Clone) -> Proportions {
        let bounds = MultiPoint::from_iter(links.clone().flatten()).bounding_rect();
        let measured = links.map(|[a, b]| (a[0].abs().max(a[1].abs()), metres_on_plane(a, b)));
        let (offsets, lengths): (Vec<f64>, Vec<f64>) = measured.filter(|(_, length)| *length > 0.0).unzip();
        let total: f64 = lengths.iter().sum();
        Proportions {
            offset: median(offsets),
            width: bounds.map_or(0.0, |bounds| bounds.width().max(bounds.height())),
            mean_length: total / lengths.len() as f64,
            coarse_share: lengths.iter().filter(|length| **length >= COARSE_LINK).sum::<f64>() / total,
            median_length: median(lengths),
        }
    }

    /// A layout in the unit square has short links too, but lies at the origin.
    pub fn suggest_degrees(&self) -> bool {
        self.median_length < FINE_LINK && (2.0..=360.0).contains(&self.offset)
    }

    /// Whether the numbers make sense as a plan in metres.
    pub fn allow_metres(&self) -> bool {
        self.coarse_share > 0.5
            || self.width >= NARROWEST_PLAN && self.mean_length >= FINEST_PLAN
            || self.width >= NARROWEST_TABLE_TOP && self.offset < OPEN_SEA
    }
}

/// The lower one, or NaN for none.
fn median(mut values: Vec<f64>) -> f64 {
    match values.len() {
        0 => f64::NAN,
        count => *values.select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1,
    }
}
