//! The ground that an object covers.

use geo::{Buffer, ConvexHull, Coord, LineString, MultiLineString, MultiPoint, MultiPolygon, Rect, unary_union};

use super::{CityObject, Form, Kind, Role, ShapeUse, Shapes};

/// Half the width that is given to a line or a point, in metres.
const HALF_WIDTH: f64 = 0.5;

/// Never empty, for an object with any shape.
pub(super) fn of(object: &CityObject, shapes: &Shapes) -> MultiPolygon {
    let faces = best_faces(object, shapes);
    let covered = unary_union(&Vec::from_iter(faces.into_iter().map(|face| shapes.polygon(face))));
    let mut footprint = if covered.0.is_empty() { without_faces(object, shapes) } else { covered };
    footprint.0.shrink_to_fit();
    footprint
}

/// The lowest and the highest height. Flat outlines are left out, since they often lie at sea level.
pub(super) fn levels(object: &CityObject, shapes: &Shapes) -> [f64; 2] {
    let of_roles = |roles: &[Role]| {
        let levels = object.shapes.iter().filter(|used| roles.contains(&used.role)).map(|at| shapes.levels(at.shape));
        levels.reduce(|[low, high], [next_low, next_high]| [low.min(next_low), high.max(next_high)])
    };
    let flat = || of_roles(&[Role::FlatFootprint]).filter(|_| object.kind != Kind::Building);
    of_roles(&[Role::Ground, Role::Shell]).or_else(|| of_roles(&[Role::Detail])).or_else(flat).unwrap_or_default()
}

/// Of each part of a building, the faces in its best role. Of a road, all of them.
fn best_faces(object: &CityObject, shapes: &Shapes) -> Vec<u32> {
    let mut faces: Vec<ShapeUse> = object.shapes.clone();
    faces.retain(|used| shapes.form(used.shape) == Form::Face);
    if faces.iter().any(|used| used.role != Role::Detail) {
        faces.retain(|used| used.role != Role::Detail);
    }
    faces.sort_unstable();
    faces.dedup();
    let best = faces
        .chunk_by(|a, b| a.part == b.part)
        .flat_map(|part| part.iter().filter(|used| object.kind != Kind::Building || used.role == part[0].role));
    best.map(|used| used.shape).collect()
}

fn without_faces(object: &CityObject, shapes: &Shapes) -> MultiPolygon {
    let paths = || object.shapes.iter().map(|used| shapes.points(used.shape));
    let covered = if object.kind == Kind::Building {
        unary_union([&MultiPoint::from_iter(paths().flatten().copied()).convex_hull()])
    } else {
        let lines = paths().filter(|path| path.iter().any(|point| *point != path[0]));
        MultiLineString::from_iter(lines.map(|path| LineString::from(path.to_vec()))).buffer(HALF_WIDTH)
    };
    if !covered.0.is_empty() {
        return covered;
    }
    let (point, half) = (shapes.points(object.shapes[0].shape)[0], Coord { x: HALF_WIDTH, y: HALF_WIDTH });
    Rect::new(point - half, point + half).into()
}
