//! What the numbers of a network say about their unit, where its file is silent or wrong.

use crate::geodesy::Position;

/// As degrees these are about 10 km and 50 km, and as metres too short for a typical link.
const FINE_LINK: f64 = 0.1;
const COARSE_LINK: f64 = 0.5;

/// In the file's own unit. A few stray vertices change nothing.
pub(super) struct Proportions {
    /// The median of the larger coordinate.
    offset: f64,
    median_length: f64,
    coarse_share: f64,
}

impl Proportions {
    /// Takes the ends of each link.
    pub fn of(links: impl Iterator<Item = [Position; 2]>) -> Proportions {
        let measured = links.map(|[[ax, ay], [bx, by]]| (ax.abs().max(ay.abs()), (ax - bx).hypot(ay - by)));
        let (offsets, lengths): (Vec<f64>, Vec<f64>) = measured.filter(|(_, length)| *length > 0.0).unzip();
        let coarse: f64 = lengths.iter().filter(|length| **length >= COARSE_LINK).sum();
        let coarse_share = coarse / lengths.iter().sum::<f64>();
        Proportions { offset: median(offsets), median_length: median(lengths), coarse_share }
    }

    /// A layout in the unit square has short links too, but lies at the origin.
    pub fn suggest_degrees(&self) -> bool {
        self.median_length < FINE_LINK && (2.0..=360.0).contains(&self.offset)
    }

    pub fn suggest_metres(&self) -> bool {
        self.coarse_share > 0.5
    }
}

/// The lower one, or NaN for none.
fn median(mut values: Vec<f64>) -> f64 {
    match values.len() {
        0 => f64::NAN,
        count => *values.select_nth_unstable_by((count - 1) / 2, f64::total_cmp).1,
    }
}
