//! Brings the coordinates of a network into degrees or metres, by the reference system that its file names.

use crate::builder::MapBuilder;
use crate::crs::{ReferenceSystem, Surface};
use crate::geodesy::{self, Position};

/// How PROJ and well-known text, which may cite no register, name longitude and latitude. In lower case.
const DEGREE_MARKS: [&str; 2] = ["longlat", "latlong"];
const DEGREE_STARTS: [&str; 2] = ["geogcs[", "geogcrs["];
const DEGREE_NAMES: [&str; 3] = ["wgs84", "wgs1984", "4326"];
/// Units of PROJ, in metres.
const PROJ_UNITS: [(&str, f64); 3] = [("units=us-ft", 1200.0 / 3937.0), ("units=ft", 0.3048), ("units=km", 1000.0)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Degrees,
    Metres,
}

impl Unit {
    pub fn metres_between(self, a: Position, b: Position) -> f64 {
        match self {
            Unit::Degrees => geodesy::metres_between(a, b),
            Unit::Metres => (a[0] - b[0]).hypot(a[1] - b[1]),
        }
    }

    pub fn locate(self, builder: &mut MapBuilder, positions: &[Position]) {
        match self {
            Unit::Degrees => builder.locate_on_earth(positions),
            Unit::Metres => builder.locate(positions),
        }
    }
}

/// Whether a file insists on metres, whatever its numbers look like.
pub(super) fn is_local(crs: Option<&str>) -> bool {
    crs.is_some_and(|name| name.eq_ignore_ascii_case("local"))
}

/// A system whose coordinates are written east first, whatever its definition says.
#[derive(Clone, Copy)]
pub(super) struct Frame(ReferenceSystem);

impl Frame {
    pub const METRES: Frame = Frame(ReferenceSystem::METRES);
    pub const DEGREES: Frame = Frame(ReferenceSystem::LONGITUDE_LATITUDE);

    /// A local system is taken to be in metres.
    pub fn named(name: &str) -> Result<Frame, String> {
        let lower = name.to_lowercase();
        if DEGREE_MARKS.iter().any(|mark| lower.contains(mark))
            || DEGREE_STARTS.iter().any(|start| lower.starts_with(start))
            || DEGREE_NAMES.contains(&lower.replace([' ', '_', '-'], "").as_str())
        {
            return Ok(Frame::DEGREES);
        }
        if let Some(&(_, metres)) = PROJ_UNITS.iter().find(|(mark, _)| lower.contains(mark)) {
            return Ok(Frame(ReferenceSystem { scale: [metres; 2], ..ReferenceSystem::METRES }));
        }
        // Older versions of OSMnx write a Python dictionary: `{'init': 'epsg:4326'}`.
        Ok(ReferenceSystem::named(&name.replace(['\'', '}'], " "))?.map_or(Frame::METRES, Frame))
    }

    pub fn unit(self) -> Unit {
        if matches!(self.0.surface, Surface::Plane { .. }) { Unit::Metres } else { Unit::Degrees }
    }

    /// A position in the [`Frame::unit`].
    pub fn convert(self, written: Position) -> Result<Position, String> {
        let position = self.0.convert(written);
        if self.unit() == Unit::Degrees && !geodesy::is_on_earth(position) {
            return Err(format!(
                "{position:?} is not a longitude and a latitude, which the reference system calls for"
            ));
        }
        Ok(position)
    }
}
