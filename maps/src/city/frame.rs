//! Turns a file's coordinates into metres east and north, holding what the file declares against what it holds.

use geo::{BoundingRect, Coord, MultiPoint, Rect};

use super::{CityModel, CityObject, Form, Kind, PROJECTION_HINT, Shapes};
use crate::crs::{ReferenceSystem, Surface};
use crate::geodesy::{Position, Projection, is_on_earth};

/// A building or a road is wider than this in metres or feet, and narrower in degrees.
const TELLING_WIDTH: f64 = 0.5;
/// No transverse Mercator zone reaches further from its central meridian, in metres.
const ZONE_REACH: f64 = 1e6;
const ORDER_HINT: &str = "name the system `urn:ogc:def:crs:OGC:1.3:CRS84` if longitude comes first, \
                          or `EPSG:4326` if latitude does; or convert the file to metres";

/// A message and a hint.
type Refusal = (&'static str, &'static str);

pub(super) struct Frame {
    /// With the order of axes that the file really has.
    system: ReferenceSystem,
    projection: Option<Projection>,
}

impl Frame {
    pub fn of(model: &CityModel) -> Result<Frame, Refusal> {
        let boxes: Vec<_> = model.objects.iter().filter_map(|object| bounds(object, &model.shapes)).collect();
        let corners: Vec<_> = boxes.iter().flat_map(|bounds| [bounds.min(), bounds.max()]).collect();
        let system = real_system(model, &corners, typical_width(&boxes, &corners))?;
        let is_flat = matches!(system.surface, Surface::Plane { .. });
        let projection = (!is_flat).then(|| Projection::around(corners.iter().map(|at| east_north(&system, *at))));
        Ok(Frame { system, projection })
    }

    pub fn to_metres(&self, point: Coord) -> Coord {
        let position = east_north(&self.system, point);
        self.projection.map_or(position, |projection| projection.apply(position)).into()
    }

    pub fn metres_per_height(&self) -> f64 {
        self.system.metres_per_height
    }
}

/// In metres on a plane, and otherwise in degrees.
fn east_north(system: &ReferenceSystem, Coord { x, y }: Coord) -> Position {
    system.convert(if system.north_first { [y, x] } else { [x, y] })
}

fn real_system(model: &CityModel, corners: &[Coord], width: Option<f64>) -> Result<ReferenceSystem, Refusal> {
    let could_be_degrees = corners.iter().all(|corner| corner.x.abs().max(corner.y.abs()) <= 180.0);
    let looks_like_degrees = could_be_degrees && width.is_some_and(|width| width < TELLING_WIDTH);
    let declared = model.system.map(|(system, _)| system);
    let unnamed = if looks_like_degrees { ReferenceSystem::LONGITUDE_LATITUDE } else { ReferenceSystem::METRES };
    let system = declared.unwrap_or(unnamed);
    let on_globe = system.surface == Surface::Globe;
    if looks_like_degrees && !on_globe {
        return Err(("the reference system is a projected one, but the coordinates look like degrees", ORDER_HINT));
    }
    let is_possible = |north_first| {
        let mut positions = corners.iter().map(|at| east_north(&ReferenceSystem { north_first, ..system }, *at));
        match system.surface {
            Surface::Globe => positions.all(is_on_earth) && width.is_none_or(|width| width < TELLING_WIDTH),
            Surface::Plane { central_easting: Some(centre) } => positions.all(|at| (at[0] - centre).abs() < ZONE_REACH),
            Surface::Plane { central_easting: None } | Surface::WebMercator => true,
        }
    };
    let north_first = match [false, true].map(is_possible) {
        [true, false] => false,
        [false, true] => true,
        [false, false] if on_globe => {
            return Err(("the reference system is in degrees, but the coordinates are not", PROJECTION_HINT));
        }
        _ if on_globe && declared.is_none() => {
            return Err((
                "the coordinates look like degrees, but nothing says whether latitude comes first",
                ORDER_HINT,
            ));
        }
        _ if !system.north_first || !roofs_run_anticlockwise(model) => system.north_first,
        // On a plane, a wrong guess only mirrors the map. In degrees, it would change every length.
        _ if on_globe => {
            let message = "the reference system puts latitude first, but the roofs are wound as if longitude did";
            return Err((message, ORDER_HINT));
        }
        _ => false,
    };
    Ok(ReferenceSystem { north_first, ..system })
}

fn bounds(object: &CityObject, shapes: &Shapes) -> Option<Rect> {
    MultiPoint::from_iter(object.shapes.iter().flat_map(|used| shapes.points(used.shape)).copied()).bounding_rect()
}

/// The median, or the width of the whole model if its objects are mere points.
fn typical_width(boxes: &[Rect], corners: &[Coord]) -> Option<f64> {
    let width = |bounds: &Rect| Some(bounds.width().max(bounds.height())).filter(|width| *width > 0.0);
    let mut widths: Vec<_> = boxes.iter().filter_map(width).collect();
    widths.sort_unstable_by(f64::total_cmp);
    let of_whole = || width(&MultiPoint::from(corners.to_vec()).bounding_rect()?);
    widths.get(widths.len() / 2).copied().or_else(of_whole)
}

/// Both standards want faces anticlockwise from outside. Roofs show that in the file's numbers only if east is first.
fn roofs_run_anticlockwise(CityModel { objects, shapes, .. }: &CityModel) -> bool {
    let signed_volume = |building: &CityObject| {
        let faces = || building.shapes.iter().map(|used| used.shape).filter(|shape| shapes.form(*shape) == Form::Face);
        let floor = faces().map(|face| shapes.levels(face)[0]).fold(f64::MAX, f64::min);
        faces().map(|face| shapes.signed_area(face) * (shapes.levels(face)[0] - floor)).sum::<f64>()
    };
    let volumes = objects.iter().filter(|object| object.kind == Kind::Building).map(signed_volume);
    volumes.filter(|volume| *volume != 0.0).map(f64::signum).sum::<f64>() > 0.0
}
