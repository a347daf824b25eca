//! A gap in a wall, and what lies on each side of it.

use std::f64::consts::TAU;

use geo::{MinimumRotatedRect, MultiPoint};
use glam::{DAffine3, DVec2, DVec3};

use super::PROBE_HEIGHT;
use crate::formats::ifc::Building;
use crate::formats::ifc::geometry::{Face, heights, points};
use crate::formats::ifc::prisms::{PrismIndex, coord, vector};

const STRIDE: f64 = 0.05;
const THICKEST_WALL: f64 = 2.0;
/// How far from the face of a wall a space may begin.
const REACH: f64 = 0.5;
/// The widest gap between the layers of one wall.
const WIDEST_CAVITY: f64 = 0.15;
/// Open air is where one of some rays meets nothing in so many legs of this length.
const RAYS: u32 = 16;
const LEGS: u32 = 25;
const LEG_LENGTH: f64 = 4.0;

pub struct Doorway {
    /// The middle of the sill.
    pub sill: DVec3,
    /// The level direction in which one passes through.
    pub across: DVec3,
    pub width: f64,
    pub depth: f64,
    /// `None` for a footprint.
    pub height: Option<f64>,
}

#[derive(Clone, Copy)]
pub enum Beyond {
    Space(usize),
    /// No space, at this point.
    Nothing(DVec3),
    Wall,
}

impl Doorway {
    pub fn around(faces: &[Face], stated_width: Option<f64>, walls: &PrismIndex) -> Option<Doorway> {
        let (centre, [long, short]) = plan_rectangle(points(faces))?;
        let (bottom, top) = heights(points(faces));
        let (sill, height) = (centre.extend(bottom), Some(top - bottom).filter(|height| *height > 1e-3));
        // An opening can be deeper than wide, but only its jambs have wall beside them.
        let jambs = |side: DVec2| {
            let reach = (side / 2.0 + side.normalize_or_zero() * STRIDE).extend(0.0);
            [reach, -reach]
                .iter()
                .filter(|end| walls.at(sill + DVec3::Z * PROBE_HEIGHT + **end).next().is_some())
                .count()
        };
        let misfit = |side: DVec2| stated_width.map_or(0.0, |width| (side.length() - width).abs());
        let could_be_width = short.length() >= super::NARROWEST_PASSAGE;
        let is_deep = could_be_width && (jambs(short), misfit(long)) > (jambs(long), misfit(short));
        let (along, through) = if is_deep { (short, long) } else { (long, short) };
        let across = along.try_normalize()?.perp().extend(0.0);
        Some(Doorway { sill, across, width: along.length(), depth: through.length(), height })
    }

    /// A door without a shape stands on the x axis of its placement.
    pub fn placed(frame: DAffine3, width: f64) -> Option<Doorway> {
        let along = frame.matrix3.x_axis.truncate().try_normalize()?;
        let sill = frame.translation + along.extend(0.0) * width / 2.0;
        Some(Doorway { sill, across: along.perp().extend(0.0), width, depth: 2.0 * STRIDE, height: None })
    }

    /// A point in the wall, if there is one: an opening or an open leaf may stick out far on one side.
    pub fn middle(&self, walls: &PrismIndex) -> DVec3 {
        let centre = self.sill + DVec3::Z * PROBE_HEIGHT;
        let offsets = strides(self.depth.min(2.0 * THICKEST_WALL) / 2.0).flat_map(|offset| [offset, -offset]);
        offsets.map(|offset| centre + self.across * offset).find(|at| walls.at(*at).next().is_some()).unwrap_or(centre)
    }

    pub fn sides(&self, building: &Building) -> [Beyond; 2] {
        let middle = self.middle(&building.walls.index);
        [self.across, -self.across].map(|direction| self.walk(building, middle, direction))
    }

    fn walk(&self, building: &Building, start: DVec3, direction: DVec3) -> Beyond {
        let in_wall = |point| building.walls.index.at(point).next().is_some();
        // Where the model has no wall, the depth of the door stands for it.
        let mut face = if in_wall(start) { 0.0 } else { self.depth.min(THICKEST_WALL) / 2.0 };
        for distance in strides(THICKEST_WALL + REACH).skip(1) {
            let point = start + direction * distance;
            if in_wall(point) {
                if distance - face > WIDEST_CAVITY + STRIDE {
                    return Beyond::Wall;
                }
                face = distance;
            } else if distance > face.min(2.0 * STRIDE)
                && let Some(space) = building.spaces.at(point)
            {
                return Beyond::Space(space);
            } else if distance - face > REACH {
                return Beyond::Nothing(point);
            }
        }
        Beyond::Wall
    }
}

/// Whether a point is in the open, rather than in a shaft or a room that has no space.
pub fn is_in_the_open(building: &Building, point: DVec3) -> bool {
    (0..RAYS).any(|ray| {
        let leg = DVec2::from_angle(TAU * f64::from(ray) / f64::from(RAYS)).extend(0.0) * LEG_LENGTH;
        let mut starts = (0..LEGS).map(|count| point + leg * f64::from(count));
        !starts.any(|at| building.walls.index.blocks(at, at + leg) || building.spaces.index.blocks(at, at + leg))
    })
}

/// The centre and the two sides, longer first, of the smallest rectangle around points seen from above.
pub fn plan_rectangle<'a>(points: impl Iterator<Item = &'a DVec3>) -> Option<(DVec2, [DVec2; 2])> {
    let mut points = points.peekable();
    // Map coordinates are too large to be turned about their own origin without loss.
    let origin = **points.peek()?;
    let rectangle = MultiPoint::from_iter(points.map(|point| coord(*point - origin))).minimum_rotated_rect()?;
    let [a, b, c] = rectangle.exterior().0.first_chunk()?.map(vector);
    let sides = if a.distance(b) >= b.distance(c) { [b - a, c - b] } else { [c - b, b - a] };
    Some((origin.truncate() + a.midpoint(c), sides)).filter(|(centre, _)| centre.is_finite())
}

fn strides(length: f64) -> impl Iterator<Item = f64> {
    (0..=(length / STRIDE) as u32).map(|count| f64::from(count) * STRIDE)
}
