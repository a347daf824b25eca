//! Curves and profiles as chains of points.

use std::f64::consts::TAU;

use glam::{DAffine3, DVec3, dvec3};

use super::frames::{axes, direction, point, point_list, transformation};
use super::{Face, Ring, deeper, spend_on, transform};
use crate::formats::ifc::Result;
use crate::formats::ifc::step::{Entity, Field};

/// A circle of this many chords lacks 0.16% of its area.
const CHORDS_PER_TURN: f64 = 64.0;

/// Reads curves whose angles are in units of this many radians.
#[derive(Clone, Copy)]
pub struct Curves {
    pub radians: f64,
}

impl Curves {
    /// No faces for a kind of profile that is not read, such as a steel section.
    pub fn profile(self, profile: &Entity, depth: usize) -> Result<Vec<Face>> {
        let depth = deeper(profile, depth)?;
        let ring = |curve: Field| self.curve(&curve.entity()?, depth);
        let size = |position| profile.at(position).number();
        let placed = |ring: Ring| {
            spend_on(profile, ring.len())?;
            Ok(transform(vec![vec![ring]], axes(profile.at(2))?))
        };
        match profile.kind {
            "IFCARBITRARYCLOSEDPROFILEDEF" => Ok(vec![vec![ring(profile.at(2))?]]),
            "IFCARBITRARYPROFILEDEFWITHVOIDS" => {
                Ok(vec![[vec![ring(profile.at(2))?], profile.at(3).map(ring)?].concat()])
            }
            "IFCRECTANGLEPROFILEDEF" | "IFCROUNDEDRECTANGLEPROFILEDEF" | "IFCRECTANGLEHOLLOWPROFILEDEF" => {
                let half = dvec3(size(3)?, size(4)?, 0.0) / 2.0;
                placed(rectangle(-half, half))
            }
            "IFCCIRCLEPROFILEDEF" => placed(arc(ellipse(size(3)?, size(3)?), 0.0, TAU)),
            "IFCELLIPSEPROFILEDEF" => placed(arc(ellipse(size(3)?, size(4)?), 0.0, TAU)),
            "IFCCOMPOSITEPROFILEDEF" => Ok(profile.at(2).map(|part| self.profile(&part.entity()?, depth))?.concat()),
            "IFCDERIVEDPROFILEDEF" => {
                let parent = self.profile(&profile.at(2).entity()?, depth)?;
                Ok(transform(parent, transformation(&profile.at(3).entity()?)?))
            }
            _ => Ok(Vec::new()),
        }
    }

    /// No points for a kind of curve that is not read.
    pub fn curve(self, curve: &Entity, depth: usize) -> Result<Ring> {
        let depth = deeper(curve, depth)?;
        let points = match curve.kind {
            "IFCPOLYLINE" => curve.at(0).map(point)?,
            "IFCINDEXEDPOLYCURVE" => indexed_curve(curve)?,
            "IFCCOMPOSITECURVE" => curve.at(0).map(|segment| self.segment(&segment.entity()?, depth))?.concat(),
            "IFCTRIMMEDCURVE" => self.trimmed(curve)?,
            "IFCCIRCLE" | "IFCELLIPSE" => arc(conic(curve)?, 0.0, TAU),
            // A spline stays close to its control points.
            "IFCBSPLINECURVEWITHKNOTS" | "IFCRATIONALBSPLINECURVEWITHKNOTS" => curve.at(1).map(point)?,
            _ => Vec::new(),
        };
        spend_on(curve, points.len())?;
        Ok(points)
    }

    fn segment(self, segment: &Entity, depth: usize) -> Result<Ring> {
        if segment.kind == "IFCCURVESEGMENT" {
            return Ok(Vec::new());
        }
        let mut points = self.curve(&segment.at(2).entity()?, depth)?;
        if segment.at(1).is("F") {
            points.reverse();
        }
        Ok(points)
    }

    fn trimmed(self, curve: &Entity) -> Result<Ring> {
        let basis = curve.at(0).entity()?;
        let ends = [trim(curve, 1)?, trim(curve, 2)?];
        match basis.kind {
            "IFCCIRCLE" | "IFCELLIPSE" => {
                let frame = conic(&basis)?;
                let [start, end] = ends.map(|end| match end {
                    Trim::Point(point) => angle_in(frame, point),
                    Trim::Parameter(angle) => angle * self.radians,
                });
                Ok(arc(frame, start, sweep(start, end, !curve.at(3).is("F"))))
            }
            "IFCLINE" => {
                let (origin, vector) = (point(basis.at(0))?, basis.at(1).entity()?);
                let step = direction(vector.at(0), DVec3::X)? * vector.at(1).number()?;
                Ok(Vec::from(ends.map(|end| match end {
                    Trim::Point(point) => point,
                    Trim::Parameter(steps) => origin + step * steps,
                })))
            }
            _ => Ok(Vec::new()),
        }
    }
}

enum Trim {
    Point(DVec3),
    Parameter(f64),
}

/// A point is preferred, since it does not depend on the unit of angles.
fn trim(curve: &Entity, position: usize) -> Result<Trim> {
    match curve.at(position).members()?.max_by_key(|form| form.is_reference()) {
        Some(form) if form.is_reference() => point(form).map(Trim::Point),
        Some(form) => form.number().map(Trim::Parameter),
        None => Err(curve.error("lacks an end")),
    }
}

pub fn rectangle(low: DVec3, high: DVec3) -> Ring {
    vec![low, low.with_x(high.x), high.with_z(low.z), low.with_y(high.y)]
}

fn indexed_curve(curve: &Entity) -> Result<Ring> {
    let points = point_list(curve.at(0))?;
    let Some(segments) = curve.at(1).given() else { return Ok(points) };
    let chains = segments.map(|segment| {
        let chain = segment.map(|index| index.pick(&points))?;
        Ok(match chain[..] {
            [start, middle, end] if segment.has_type("IFCARCINDEX") => arc_through(start, middle, end).unwrap_or(chain),
            _ => chain,
        })
    })?;
    Ok(chains.concat())
}

/// `None` if the points are in line.
fn arc_through(start: DVec3, middle: DVec3, end: DVec3) -> Option<Ring> {
    let (a, b) = (middle - start, end - start);
    let normal = a.cross(b);
    if normal.length() <= 1e-6 * a.length() * b.length() {
        return None;
    }
    let radius = (a * b.length_squared() - b * a.length_squared()).cross(normal) / (2.0 * normal.length_squared());
    let up = normal.normalize();
    let frame = DAffine3::from_cols(radius, up.cross(radius), up, start - radius);
    Some(arc(frame, 0.0, sweep(0.0, angle_in(frame, end), true)))
}

/// Maps the unit circle to an `IfcCircle` or `IfcEllipse`.
fn conic(curve: &Entity) -> Result<DAffine3> {
    let radius = curve.at(1).number()?;
    Ok(axes(curve.at(0))? * ellipse(radius, curve.at(2).optional_number()?.unwrap_or(radius)))
}

fn ellipse(x_radius: f64, y_radius: f64) -> DAffine3 {
    DAffine3::from_scale(dvec3(x_radius, y_radius, 1.0))
}

fn angle_in(frame: DAffine3, point: DVec3) -> f64 {
    frame.inverse().transform_point3(point).truncate().to_angle()
}

/// Equal ends mean a full turn.
fn sweep(start: f64, end: f64, is_anticlockwise: bool) -> f64 {
    let sense = if is_anticlockwise { 1.0 } else { -1.0 };
    let angle = (sense * (end - start)).rem_euclid(TAU);
    sense * if angle > 1e-9 { angle } else { TAU }
}

fn arc(frame: DAffine3, start: f64, sweep: f64) -> Ring {
    let chords = (sweep.abs() / TAU * CHORDS_PER_TURN).ceil().max(1.0);
    let angles = (0..=chords as usize).map(|chord| start + sweep * chord as f64 / chords);
    angles.map(|angle| frame.transform_point3(dvec3(angle.cos(), angle.sin(), 0.0))).collect()
}
