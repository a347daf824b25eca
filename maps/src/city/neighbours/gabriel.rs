//! The Gabriel graph of some points: it joins two if the circle between them holds no third.

use fastrand::Rng;
use geo::{Coord, Vector2DOps};
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation, mitigate_underflow};

/// A point on the circle counts as in it, so that rounding does not pick among the diagonals of a regular grid.
const RIGHT_ANGLE_COSINE: f64 = 1e-6;
const SHAKE_METRES: f64 = 1e-5;

/// A point that stands for a site.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marker {
    pub at: Coord,
    pub site: u32,
}

/// Points exactly on one line take quadratic time to triangulate, so each is moved a little.
struct Shaken {
    marker: Marker,
    position: Point2<f64>,
}

impl Shaken {
    fn new(marker @ Marker { at, .. }: Marker) -> Shaken {
        let mut random = Rng::with_seed(at.x.to_bits() ^ at.y.to_bits().rotate_left(32));
        let [x, y] = [at.x, at.y].map(|metres| metres + random.f64() * SHAKE_METRES);
        Shaken { marker, position: mitigate_underflow(Point2::new(x, y)) }
    }
}

impl HasPosition for Shaken {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.position
    }
}

pub(super) struct Edge {
    pub ends: [Marker; 2],
    pub length: f64,
    pub is_gabriel: bool,
}

/// The Delaunay edges between markers of different sites. Of markers in one spot, only one has any.
pub(super) fn edges(markers: Vec<Marker>) -> Vec<Edge> {
    let triangulation = DelaunayTriangulation::<Shaken>::bulk_load(markers.into_iter().map(Shaken::new).collect())
        .expect("coordinates are checked as they are read");
    let edges = triangulation.undirected_edges().filter_map(|edge| {
        let ends @ [a, b] = edge.vertices().map(|vertex| vertex.data().marker);
        (a.site != b.site).then(|| {
            let sides = [edge.as_directed(), edge.as_directed().rev()];
            let is_gabriel = sides.iter().filter_map(|side| side.opposite_vertex()).all(|third| {
                let (to_a, to_b) = (a.at - third.data().marker.at, b.at - third.data().marker.at);
                to_a.dot_product(to_b) > RIGHT_ANGLE_COSINE * to_a.magnitude() * to_b.magnitude()
            });
            Edge { ends, length: (a.at - b.at).magnitude(), is_gabriel }
        })
    });
    edges.collect()
}
