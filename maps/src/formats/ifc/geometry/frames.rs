//! Points, directions and the coordinate systems made of them.

use glam::{DAffine3, DVec3};

use crate::formats::ifc::Result;
use crate::formats::ifc::step::{Entity, Field};

/// A list of two or three numbers.
pub fn coordinates(list: Field) -> Result<DVec3> {
    let mut point = DVec3::ZERO;
    for (axis, number) in list.members()?.take(3).enumerate() {
        point[axis] = number.number()?;
    }
    Ok(point)
}

pub fn point(reference: Field) -> Result<DVec3> {
    coordinates(reference.entity()?.at(0))
}

pub fn point_list(reference: Field) -> Result<Vec<DVec3>> {
    reference.entity()?.at(0).map(coordinates)
}

pub fn direction(reference: Field, default: DVec3) -> Result<DVec3> {
    Ok(reference.given().map(point).transpose()?.and_then(DVec3::try_normalize).unwrap_or(default))
}

/// An `IfcAxis2Placement`, or the identity if there is none.
pub fn axes(reference: Field) -> Result<DAffine3> {
    let Some(placement) = reference.optional_entity()? else { return Ok(DAffine3::IDENTITY) };
    let (z, x) = match placement.kind {
        "IFCAXIS2PLACEMENT2D" => (DVec3::Z, placement.at(1)),
        "IFCAXIS2PLACEMENT3D" => (direction(placement.at(1), DVec3::Z)?, placement.at(2)),
        _ => return Err(placement.error("is used as an axis placement")),
    };
    let x = square_to(z, direction(x, DVec3::X)?);
    Ok(DAffine3::from_cols(x, z.cross(x), z, point(placement.at(0))?))
}

/// An `IfcCartesianTransformationOperator`, which may also scale and mirror.
pub fn transformation(operator: &Entity) -> Result<DAffine3> {
    let is_3d = operator.kind.contains("3D");
    let z = if is_3d { direction(operator.at(4), DVec3::Z)? } else { DVec3::Z };
    let x = square_to(z, direction(operator.at(0), DVec3::X)?);
    let y = z.cross(x);
    let y = if direction(operator.at(1), y)?.dot(y) < 0.0 { -y } else { y };
    let scale = operator.at(3).optional_number()?.unwrap_or(1.0);
    let scale_at = |position| operator.at(position).optional_number().map(|own| own.unwrap_or(scale));
    let (y_scale, z_scale) = if is_3d { (scale_at(5)?, scale_at(6)?) } else { (scale_at(4)?, 1.0) };
    Ok(DAffine3::from_cols(x * scale, y * y_scale, z * z_scale, point(operator.at(2))?))
}

fn square_to(z: DVec3, x: DVec3) -> DVec3 {
    [x, DVec3::Y].iter().find_map(|x| x.reject_from_normalized(z).try_normalize()).unwrap_or(DVec3::X)
}
