//! Spaces and walls reduced to an outline between two heights, and searches among them.

use geo::indexed::IntervalTreeMultiPolygon;
use geo::orient::Direction;
use geo::{
    Area, BoundingRect, Contains, Coord, Intersects, Line, LineString, LinesIter, MultiPolygon, Orient, Polygon,
};
use glam::{DVec2, DVec3, dvec2};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::geometry::{Face, heights, points};

/// In square metres. An upright face covers less than this in plan.
const LEAST_AREA: f64 = 1e-6;
/// The height of a shape that is given as a footprint.
const ASSUMED_HEIGHT: f64 = 2.2;
/// Bounds a search, so that shapes piled on one spot do not take quadratic time.
const MOST_HITS: usize = 512;
/// In metres. A long line is searched in stretches, since the box around a diagonal one holds much of a storey.
const STRETCH: f64 = 4.0;
const MOST_STRETCHES: f64 = 256.0;

pub struct Prism {
    pub outline: MultiPolygon,
    pub area: f64,
    pub bottom: f64,
    pub top: f64,
}

impl Prism {
    /// `None` if the faces cover nothing, seen from above.
    pub fn around(faces: &[Face]) -> Option<Prism> {
        let outline = union(&Vec::from_iter(faces.iter().filter_map(seen_from_above)));
        let (area, (bottom, top)) = (outline.unsigned_area(), heights(points(faces)));
        let top = if top - bottom < 1e-3 { bottom + ASSUMED_HEIGHT } else { top };
        (area > 0.0).then(|| Prism { outline: outline.orient(Direction::Default), area, bottom, top })
    }
}

/// By halves, since uniting all at once computes every crossing of two edges, also deep inside the result.
fn union(polygons: &[Polygon]) -> MultiPolygon {
    const MOST_AT_ONCE: usize = 64;
    if polygons.len() <= MOST_AT_ONCE {
        return geo::unary_union(polygons);
    }
    let (first, second) = polygons.split_at(polygons.len() / 2);
    geo::BooleanOps::union(&union(first), &union(second))
}

fn seen_from_above(face: &Face) -> Option<Polygon> {
    let flat = |ring: &Vec<DVec3>| Polygon::new(ring.iter().map(|point| coord(*point)).collect(), Vec::new());
    let mut rings: Vec<_> = face.iter().map(flat).filter(|ring| ring.unsigned_area() > LEAST_AREA).collect();
    rings.sort_by(|a, b| b.unsigned_area().total_cmp(&a.unsigned_area()));
    let mut rings = rings.into_iter().map(|ring| -> LineString { ring.into_inner().0 });
    Some(Polygon::new(rings.next()?, rings.collect()).orient(Direction::Default))
}

pub fn coord(point: DVec3) -> Coord {
    Coord { x: point.x, y: point.y }
}

pub fn vector(coord: Coord) -> DVec2 {
    dvec2(coord.x, coord.y)
}

/// An edge of an outline, which lies to its left.
#[derive(Clone, Copy)]
pub struct Side {
    pub owner: usize,
    pub line: Line,
    /// Among all sides of the index.
    number: usize,
}

type Boxed<T> = GeomWithData<Rectangle<[f64; 3]>, T>;

/// Finds prisms by where they are, and answers with the numbers that they were given.
pub struct PrismIndex {
    insides: RTree<Boxed<(usize, IntervalTreeMultiPolygon<f64>)>>,
    sides: RTree<Boxed<Side>>,
}

impl PrismIndex {
    pub fn new<'a>(prisms: impl Iterator<Item = (usize, &'a Prism)>) -> PrismIndex {
        let (mut insides, mut sides) = (Vec::new(), Vec::new());
        for (owner, prism) in prisms {
            let bounds = |a: Coord, b: Coord| Rectangle::from_corners([a.x, a.y, prism.bottom], [b.x, b.y, prism.top]);
            let Some(plan) = prism.outline.bounding_rect() else { continue };
            let inside = IntervalTreeMultiPolygon::new(&prism.outline);
            insides.push(Boxed::new(bounds(plan.min(), plan.max()), (owner, inside)));
            for line in prism.outline.lines_iter() {
                sides.push(Boxed::new(bounds(line.start, line.end), Side { owner, line, number: sides.len() }));
            }
        }
        PrismIndex { insides: RTree::bulk_load(insides), sides: RTree::bulk_load(sides) }
    }

    pub fn is_empty(&self) -> bool {
        self.insides.size() == 0
    }

    pub fn at(&self, point: DVec3) -> impl Iterator<Item = usize> {
        let hits = self.insides.locate_in_envelope_intersecting(AABB::from_point(point.into())).take(MOST_HITS);
        hits.filter(move |hit| hit.data.1.contains(&coord(point))).map(|hit| hit.data.0)
    }

    /// Those whose bounds meet the box between two corners.
    pub fn near(&self, a: DVec3, b: DVec3) -> impl Iterator<Item = usize> {
        let hits = self.insides.locate_in_envelope_intersecting(AABB::from_corners(a.into(), b.into()));
        hits.take(MOST_HITS).map(|hit| hit.data.0)
    }

    /// At least the sides within `margin` of a line, each once.
    pub fn sides_beside(&self, a: DVec3, b: DVec3, margin: f64) -> Vec<Side> {
        let stretches = (a.distance(b) / STRETCH).ceil().clamp(1.0, MOST_STRETCHES);
        let beside = |stretch: u32| {
            let [start, end] = [stretch, stretch + 1].map(|at| a.lerp(b, f64::from(at) / stretches));
            self.sides_near(start.min(end) - margin, start.max(end) + margin)
        };
        let mut sides: Vec<_> = (0..stretches as u32).flat_map(beside).collect();
        sides.sort_unstable_by_key(|side| side.number);
        sides.dedup_by_key(|side| side.number);
        sides
    }

    fn sides_near(&self, a: DVec3, b: DVec3) -> impl Iterator<Item = Side> {
        let hits = self.sides.locate_in_envelope_intersecting(AABB::from_corners(a.into(), b.into()));
        hits.take(MOST_HITS).map(|hit| hit.data)
    }

    /// Whether a short, level walk from `a` to `b` meets any.
    pub fn blocks(&self, a: DVec3, b: DVec3) -> bool {
        let walk = Line::new(coord(a), coord(b));
        self.sides_near(a, b).any(|side| side.line.intersects(&walk)) || self.at(a).next().is_some()
    }
}
