//! Longitude and latitude as metres, on a sphere of the earth's mean radius.

use geo::{Bearing, Distance, Haversine, Point};

/// A position as `[east, north]`: in metres, or as longitude and latitude in degrees.
pub type Position = [f64; 2];

pub(crate) fn is_on_earth([longitude, latitude]: Position) -> bool {
    longitude.abs() <= 180.0 && latitude.abs() <= 90.0
}

pub(crate) fn metres_on_plane([ax, ay]: Position, [bx, by]: Position) -> f64 {
    (ax - bx).hypot(ay - by)
}

/// Along a great circle, between positions in degrees.
pub(crate) fn metres_between(a: Position, b: Position) -> f64 {
    // The library would put an unknown position on the far side of the earth.
    if a[0].is_nan() || b[0].is_nan() { f64::NAN } else { Haversine.distance(Point::from(a), Point::from(b)) }
}

/// The azimuthal equidistant projection, which keeps the distance and the bearing from its centre.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Projection {
    centre: Point,
}

impl Projection {
    /// Centred on the middle of some positions in degrees, also if they span the date line.
    pub fn around(positions: impl IntoIterator<Item = Position>) -> Projection {
        let mut positions = positions.into_iter();
        let first = positions.next().unwrap_or_default();
        let (mut low, mut high) = (first, first);
        for [longitude, latitude] in positions {
            let unwrapped = first[0] + (longitude - first[0] + 180.0).rem_euclid(360.0) - 180.0;
            low = [low[0].min(unwrapped), low[1].min(latitude)];
            high = [high[0].max(unwrapped), high[1].max(latitude)];
        }
        Projection { centre: Point::new(low[0].midpoint(high[0]), low[1].midpoint(high[1])) }
    }

    /// Metres east and north of the centre.
    pub fn apply(&self, degrees: Position) -> Position {
        let point = Point::from(degrees);
        let (east, north) = Haversine.bearing(self.centre, point).to_radians().sin_cos();
        let distance = Haversine.distance(self.centre, point);
        [east * distance, north * distance]
    }
}
