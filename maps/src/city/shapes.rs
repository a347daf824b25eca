//! The geometry of a city model as seen from above, in one allocation.

use geo::{Coord, LineString, Polygon, Vector2DOps, Winding};

use crate::tangles::is_tangled;

/// No reference system on earth goes further, and below it no arithmetic overflows.
const LARGEST_COORDINATE: f64 = 1e9;
/// A face is upright if its area from above is less than this share of the square of its width.
const UPRIGHT_SHARE: f64 = 1e-7;

/// Two horizontal coordinates in the order of the file, and a height.
pub(crate) type Vertex = [f64; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Face,
    /// Of the nearest face before it.
    Hole,
    /// An upright face. Only its two ends are kept.
    Wall,
    /// A line, or a single point.
    Path,
}

/// What a shape is to its object. The earlier the role, the better it tells the footprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    Ground,
    FlatFootprint,
    FlatRoofEdge,
    Shell,
    /// A room, a balcony or the like.
    Detail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ShapeUse {
    /// Tells apart the parts of a building, each of which has its own levels of detail.
    pub part: u32,
    pub role: Role,
    pub shape: u32,
}

struct Shape {
    points_end: usize,
    levels: [f32; 2],
    form: Form,
}

#[derive(Default)]
pub(crate) struct Shapes {
    points: Vec<Coord>,
    shapes: Vec<Shape>,
}

impl Shapes {
    /// Returns the new shape, unless it is empty or a hole, which is a part of its face.
    pub fn add(&mut self, form: Form, vertices: &[Vertex]) -> Result<Option<u32>, String> {
        if let Some(wrong) = vertices.as_flattened().iter().find(|n| n.is_nan() || n.abs() > LARGEST_COORDINATE) {
            return Err(format!("the coordinate {wrong:e} is out of range"));
        }
        let Some(first) = vertices.first() else { return Ok(None) };
        let index = u32::try_from(self.shapes.len()).map_err(|_| "the file has too many surfaces")?;
        let start = self.points.len();
        let is_closed = form != Form::Path && vertices.len() > 1 && vertices.last() == Some(first);
        let corners = &vertices[..vertices.len() - usize::from(is_closed)];
        self.points.extend(corners.iter().map(|&[x, y, _]| Coord { x, y }));

        let form = match (form == Form::Face).then(|| ends_if_upright(&self.points[start..])).flatten() {
            Some(ends) => {
                self.points.splice(start.., ends);
                Form::Wall
            }
            None => form,
        };
        if is_tangled(self.points[start..].iter().copied()) {
            return Err("an outline crosses itself all over; are its corners in order?".to_owned());
        }
        let heights = corners.iter().map(|vertex| vertex[2] as f32);
        let levels = heights.fold([f32::MAX, f32::MIN], |[low, high], z| [low.min(z), high.max(z)]);
        self.shapes.push(Shape { points_end: self.points.len(), levels, form });
        Ok((form != Form::Hole).then_some(index))
    }

    pub fn form(&self, shape: u32) -> Form {
        self.shapes[shape as usize].form
    }

    /// The lowest and the highest height.
    pub fn levels(&self, shape: u32) -> [f64; 2] {
        self.shapes[shape as usize].levels.map(f64::from)
    }

    /// Never empty.
    pub fn points(&self, shape: u32) -> &[Coord] {
        let start = shape.checked_sub(1).map_or(0, |previous| self.shapes[previous as usize].points_end);
        &self.points[start..self.shapes[shape as usize].points_end]
    }

    /// Positive if the face runs anticlockwise.
    pub fn signed_area(&self, face: u32) -> f64 {
        signed_area(self.points(face))
    }

    /// A face with its holes, turned so that a union adds it whichever side of it is up.
    pub fn polygon(&self, face: u32) -> Polygon {
        let ring = |shape: u32| {
            let mut ring = LineString::from(self.points(shape).to_vec());
            ring.close();
            if shape == face {
                ring.make_ccw_winding()
            } else {
                ring.make_cw_winding()
            }
            ring
        };
        let holes = (face + 1..self.shapes.len() as u32).take_while(|shape| self.form(*shape) == Form::Hole);
        Polygon::new(ring(face), holes.map(ring).collect())
    }

    pub fn move_points(&mut self, moved: impl Fn(Coord) -> Coord) {
        self.points.iter_mut().for_each(|point| *point = moved(*point));
    }
}

fn signed_area(ring: &[Coord]) -> f64 {
    ring.windows(2).map(|edge| (edge[0] - ring[0]).wedge_product(edge[1] - ring[0])).sum::<f64>() / 2.0
}

fn ends_if_upright(ring: &[Coord]) -> Option<[Coord; 2]> {
    let farthest_from = |origin: Coord| {
        let distance = |point: &Coord| (*point - origin).magnitude_squared();
        ring.iter().copied().max_by(|a, b| distance(a).total_cmp(&distance(b)))
    };
    let start = farthest_from(*ring.first()?)?;
    let end = farthest_from(start)?;
    (signed_area(ring).abs() <= UPRIGHT_SHARE * (end - start).magnitude_squared()).then_some([start, end])
}
