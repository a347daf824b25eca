//! The items of a shape representation as faces.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, dvec3};

use super::curves::{Curves, rectangle};
use super::frames::{axes, direction, point, point_list, transformation};
use super::{Face, Ring, deeper, spend_on, transform};
use crate::formats::ifc::Result;
use crate::formats::ifc::step::{Entity, Field};

const MOST_CUTS: usize = 10_000;

pub struct Solids {
    curves: Curves,
    /// The shapes that doors of one type share.
    maps: HashMap<u64, Vec<Face>>,
}

impl Solids {
    pub fn new(curves: Curves) -> Solids {
        Solids { curves, maps: HashMap::new() }
    }

    pub fn items(&mut self, list: Field, depth: usize) -> Result<Vec<Face>> {
        Ok(list.map(|item| self.item(item, depth))?.into_iter().flatten().collect())
    }

    /// No faces for a kind of item that is not read.
    fn item(&mut self, reference: Field, depth: usize) -> Result<Vec<Face>> {
        let mut item = reference.entity()?;
        let mut cuts = 0;
        // What is cut away, mostly under a roof, hardly changes the plan. A wall may have hundreds of such cuts.
        while item.kind.starts_with("IFCBOOLEAN") && !item.at(0).is("UNION") {
            item = item.at(1).entity()?;
            cuts += 1;
            if cuts > MOST_CUTS {
                return Err(item.error("is part of itself, or nested too deeply"));
            }
        }
        let depth = deeper(&item, depth)?;
        let faces = match item.kind {
            "IFCBOOLEANRESULT" => [self.item(item.at(1), depth)?, self.item(item.at(2), depth)?].concat(),
            "IFCMAPPEDITEM" => transform(self.mapped(item.at(0), depth)?, transformation(&item.at(1).entity()?)?),
            "IFCEXTRUDEDAREASOLID" | "IFCEXTRUDEDAREASOLIDTAPERED" => {
                let profile = self.curves.profile(&item.at(0).entity()?, depth)?;
                let path = direction(item.at(2), DVec3::Z)? * item.at(3).number()?;
                transform(extrude(profile, path), axes(item.at(1))?)
            }
            "IFCBOUNDINGBOX" => transform(block(&item)?, DAffine3::from_translation(point(item.at(0))?)),
            "IFCBLOCK" => transform(block(&item)?, axes(item.at(0))?),
            "IFCCSGSOLID"
            | "IFCFACETEDBREP"
            | "IFCFACETEDBREPWITHVOIDS"
            | "IFCADVANCEDBREP"
            | "IFCADVANCEDBREPWITHVOIDS" => self.item(item.at(0), depth)?,
            "IFCFACEBASEDSURFACEMODEL" | "IFCSHELLBASEDSURFACEMODEL" | "IFCGEOMETRICSET" | "IFCGEOMETRICCURVESET" => {
                self.items(item.at(0), depth)?
            }
            "IFCCLOSEDSHELL" | "IFCOPENSHELL" | "IFCCONNECTEDFACESET" => item.at(0).map(face)?,
            "IFCTRIANGULATEDFACESET" => triangles(&item)?,
            "IFCPOLYGONALFACESET" => polygons(&item)?,
            _ => Vec::from_iter(
                Some(self.curves.curve(&item, depth)?).filter(|ring| !ring.is_empty()).map(|ring| vec![ring]),
            ),
        };
        spend_on(&item, faces.iter().flatten().map(|ring| ring.len() + 1).sum())?;
        Ok(faces)
    }

    fn mapped(&mut self, reference: Field, depth: usize) -> Result<Vec<Face>> {
        let id = reference.id()?;
        if !self.maps.contains_key(&id) {
            let map = reference.entity()?;
            let faces = transform(self.items(map.at(1).entity()?.at(3), depth)?, axes(map.at(0))?);
            self.maps.insert(id, faces);
        }
        Ok(self.maps[&id].clone())
    }
}

fn extrude(profile: Vec<Face>, path: DVec3) -> Vec<Face> {
    let edges = profile.iter().flatten().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let mut faces: Vec<Face> = edges.map(|(&a, &b)| vec![vec![a, b, b + path, a + path]]).collect();
    faces.extend(transform(profile.clone(), DAffine3::from_translation(path)));
    faces.extend(profile);
    faces
}

fn block(item: &Entity) -> Result<Vec<Face>> {
    let size = dvec3(item.at(1).number()?, item.at(2).number()?, item.at(3).number()?);
    Ok(extrude(vec![vec![rectangle(DVec3::ZERO, size)]], DVec3::Z * size.z))
}

fn face(reference: Field) -> Result<Face> {
    reference.entity()?.at(0).map(|bound| corners(&bound.entity()?.at(0).entity()?))
}

/// A curved edge counts as straight.
fn corners(ring: &Entity) -> Result<Ring> {
    match ring.kind {
        "IFCPOLYLOOP" => ring.at(0).map(point),
        "IFCEDGELOOP" => ring.at(0).map(|oriented| {
            let oriented = oriented.entity()?;
            let start = usize::from(oriented.at(3).is("F"));
            point(oriented.at(2).entity()?.at(start).entity()?.at(0))
        }),
        _ => Ok(Vec::new()),
    }
}

fn triangles(set: &Entity) -> Result<Vec<Face>> {
    // The first edition of IFC4 has lists of normals where later ones have `PnIndex`.
    let is_point_index = |field: &Field| field.map(Field::number).is_ok();
    let points = face_set_points(set, set.at(4).given().filter(is_point_index))?;
    set.at(3).map(|triangle| Ok(vec![triangle.map(|index| index.pick(&points))?]))
}

fn polygons(set: &Entity) -> Result<Vec<Face>> {
    let points = face_set_points(set, set.at(3).given())?;
    let ring = |indices: Field| indices.map(|index| index.pick(&points));
    set.at(2).map(|face| {
        let face = face.entity()?;
        let mut rings = face.at(1).given().map_or(Ok(Vec::new()), |holes| holes.map(ring))?;
        rings.push(ring(face.at(0))?);
        spend_on(&face, rings.iter().map(Vec::len).sum())?;
        Ok(rings)
    })
}

fn face_set_points(set: &Entity, point_index: Option<Field>) -> Result<Vec<DVec3>> {
    let points = point_list(set.at(0))?;
    match point_index {
        Some(indices) => indices.map(|index| index.pick(&points)),
        None => Ok(points),
    }
}
