//! Brings the coordinates of a network into degrees or metres, by the reference system that its file names.

use crate::builder::MapBuilder;
use crate::crs::{ReferenceSystem, Surface, unusable};
use crate::geodesy::{self, Position};

/// How PROJ and well-known text, which may cite no register, name longitude and latitude. In lower case.
const DEGREE_MARKS: [&str; 2] = ["longlat", "latlong"];
const DEGREE_STARTS: [&str; 2] = ["geogcs[", "geogcrs["];
const DEGREE_NAMES: [&str; 3] = ["wgs84", "wgs1984", "4326"];
/// Units of PROJ, in metres.
const PROJ_UNITS: [(&str, f64); 4] = [("m", 1.0), ("us-ft", 1200.0 / 3937.0), ("ft", 0.3048), ("km", 1000.0)];
/// Away from the equator, the metres of these projections are not those on the ground.
const STRETCHING_PROJECTIONS: [&str; 5] = ["merc", "webmerc", "eqc", "cea", "mill"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Degrees,
    Metres,
}

impl Unit {
    pub fn metres_between(self, a: Position, b: Position) -> f64 {
        match self {
            Unit::Degrees => geodesy::metres_between(a, b),
            Unit::Metres => geodesy::metres_on_plane(a, b),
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
        if lower.contains('[') {
            return Err(unusable(name, "is well-known text, whose unit is not read; give its EPSG code"));
        }
        if let Some(metres) = unit_of_projection(&lower).map_err(|reason| unusable(name, reason))? {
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

/// In metres. `None` unless this defines a projection for PROJ, as `+proj=utm +units=m` or as a Python dictionary.
fn unit_of_projection(definition: &str) -> Result<Option<f64>, &'static str> {
    let words =
        Vec::from_iter(definition.split([' ', '+', '=', ':', ',', '\'', '{', '}']).filter(|word| !word.is_empty()));
    let value_of = |key: &str| words.windows(2).find(|pair| pair[0] == key).map(|pair| pair[1]);
    let Some(projection) = value_of("proj") else { return Ok(None) };
    if STRETCHING_PROJECTIONS.contains(&projection) {
        return Err("stretches lengths");
    }
    let metres = match (value_of("to_meter"), value_of("units").unwrap_or("m")) {
        (Some(metres), _) => metres.parse().ok().filter(|metres: &f64| metres.is_normal()),
        (None, unit) => PROJ_UNITS.iter().find(|(name, _)| *name == unit).map(|(_, metres)| *metres),
    };
    metres.map(Some).ok_or("has an unknown unit")
}
