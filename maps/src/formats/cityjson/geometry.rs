//! The nested lists of vertex numbers in a CityJSON geometry.

use serde_json::Value;

use super::document::Geometry;
use crate::city::{Form, Role, ShapeUse, Shapes, Vertex};
use crate::error::quoted;

pub(super) fn add(
    geometry: &Geometry,
    vertices: &[Vertex],
    part: u32,
    role: Role,
    shapes: &mut Shapes,
) -> Result<Vec<ShapeUse>, String> {
    let lod = geometry.lod.as_f64().or_else(|| geometry.lod.as_str()?.parse().ok());
    let role = if role == Role::Shell && lod.is_some_and(|lod| lod < 1.0) { Role::FlatFootprint } else { role };
    let mut walk = Walk { vertices, shapes, surfaces: &geometry.semantics["surfaces"], part, role, uses: Vec::new() };
    let (boundaries, meanings) = (&geometry.boundaries, &geometry.semantics["values"]);
    match geometry.kind.as_str() {
        // The boundaries of an instance are the point where its template stands.
        "MultiPoint" | "GeometryInstance" => walk.add_shape(Form::Path, boundaries, role),
        "MultiLineString" => list(boundaries)?.iter().try_for_each(|line| walk.add_shape(Form::Path, line, role)),
        "MultiSurface" | "CompositeSurface" => walk.add_surfaces(boundaries, meanings, 1),
        "Solid" => walk.add_surfaces(boundaries, meanings, 2),
        "MultiSolid" | "CompositeSolid" => walk.add_surfaces(boundaries, meanings, 3),
        other => Err(format!("{} is not a type of geometry", quoted(other))),
    }?;
    Ok(walk.uses)
}

struct Walk<'a> {
    vertices: &'a [Vertex],
    shapes: &'a mut Shapes,
    /// What the numbers in `meanings` stand for.
    surfaces: &'a Value,
    part: u32,
    role: Role,
    uses: Vec<ShapeUse>,
}

impl Walk<'_> {
    /// The surfaces are `depth` lists down, and `meanings` is nested alike.
    fn add_surfaces(&mut self, boundaries: &Value, meanings: &Value, depth: usize) -> Result<(), String> {
        let mut items = list(boundaries)?.iter().enumerate();
        if depth > 0 {
            return items.try_for_each(|(index, item)| self.add_surfaces(item, &meanings[index], depth - 1));
        }
        let is_ground = meanings.as_u64().is_some_and(|at| self.surfaces[at as usize]["type"] == "GroundSurface");
        let role = if is_ground && self.role == Role::Shell { Role::Ground } else { self.role };
        let before = self.uses.len();
        items.try_for_each(|(_, ring)| {
            self.add_shape(if self.uses.len() == before { Form::Face } else { Form::Hole }, ring, role)
        })
    }

    fn add_shape(&mut self, form: Form, numbers: &Value, role: Role) -> Result<(), String> {
        let vertex = |number: &Value| {
            let index = number.as_u64().ok_or_else(|| expected("the number of a vertex", number))?;
            let missing = || format!("there is no vertex {index}: the list has {}", self.vertices.len());
            self.vertices.get(index as usize).copied().ok_or_else(missing)
        };
        let vertices = list(numbers)?.iter().map(vertex).collect::<Result<Vec<_>, String>>()?;
        self.uses.extend(self.shapes.add(form, &vertices)?.map(|shape| ShapeUse { part: self.part, role, shape }));
        Ok(())
    }
}

fn list(value: &Value) -> Result<&Vec<Value>, String> {
    value.as_array().ok_or_else(|| expected("a list", value))
}

fn expected(wanted: &str, found: &Value) -> String {
    format!("the boundaries hold {} in place of {wanted}", quoted(&found.to_string()))
}
