//! The shapes of products, in metres and in the coordinates of the project.

mod curves;
mod frames;
mod placements;
mod solids;

use glam::{DAffine3, DVec3};

use super::Result;
use super::prisms::coord;
use super::step::Entity;
use super::units::Units;
use crate::tangles::is_tangled;
use curves::Curves;
use placements::Placements;
use solids::Solids;

pub type Ring = Vec<DVec3>;
/// An outer ring and its holes, in any order.
pub type Face = Vec<Ring>;

/// The representations that give a product's extent, best first. Some producers leave the body's name out.
const REPRESENTATIONS: [&str; 7] = ["Body", "Body-FallBack", "Facetation", "Reference", "", "FootPrint", "Box"];
const DEEPEST_SHAPE: usize = 64;
/// In metres. No map projection reaches further.
const FARTHEST: f64 = 1e9;

pub struct Shapes {
    pub metres: f64,
    placements: Placements,
    solids: Solids,
}

impl Shapes {
    pub fn new(units: Units) -> Shapes {
        let solids = Solids::new(Curves { radians: units.radians });
        Shapes { metres: units.metres, placements: Placements::default(), solids }
    }

    /// From the product's own coordinates to metres.
    pub fn frame(&mut self, product: &Entity) -> Result<Option<DAffine3>> {
        let scale = DAffine3::from_scale(DVec3::splat(self.metres));
        let frame = self.placements.resolve(product.at(5))?.map(|frame| scale * frame);
        check_range(product, frame.iter().map(|frame| &frame.translation))?;
        Ok(frame)
    }

    /// Empty if no representation can be read.
    pub fn faces(&mut self, product: &Entity) -> Result<Vec<Face>> {
        let (Some(frame), Some(shape)) = (self.frame(product)?, product.at(6).optional_entity()?) else {
            return Ok(Vec::new());
        };
        let representations = shape.at(2).map(|representation| representation.entity())?;
        for wanted in REPRESENTATIONS {
            for representation in &representations {
                if representation.at(1).text()?.eq_ignore_ascii_case(wanted) {
                    let faces = transform(self.solids.items(representation.at(3), 0)?, frame);
                    check_range(product, points(&faces))?;
                    if faces.iter().flatten().any(|ring| is_tangled(ring.iter().copied().map(coord))) {
                        return Err(product.error("has an outline that crosses itself all over"));
                    }
                    if points(&faces).next().is_some() {
                        return Ok(faces);
                    }
                }
            }
        }
        Ok(Vec::new())
    }
}

pub fn points(faces: &[Face]) -> impl Iterator<Item = &DVec3> {
    faces.iter().flatten().flatten()
}

/// The lowest and the highest.
pub fn heights<'a>(points: impl Iterator<Item = &'a DVec3>) -> (f64, f64) {
    points.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), point| (low.min(point.z), high.max(point.z)))
}

fn check_range<'a>(product: &Entity, mut points: impl Iterator<Item = &'a DVec3>) -> Result<()> {
    match points.all(|point| point.length() < FARTHEST) {
        true => Ok(()),
        false => Err(product.error("has coordinates that are out of range")),
    }
}

fn transform(mut faces: Vec<Face>, frame: DAffine3) -> Vec<Face> {
    faces.iter_mut().flatten().flatten().for_each(|point| *point = frame.transform_point3(*point));
    faces
}

fn deeper(item: &Entity, depth: usize) -> Result<usize> {
    if depth < DEEPEST_SHAPE { Ok(depth + 1) } else { Err(item.error("is part of itself, or nested too deeply")) }
}

fn spend_on(item: &Entity, points: usize) -> Result<()> {
    item.spend(points * size_of::<DVec3>())
}
