//! The Gabriel graph of some points: it joins two if the circle between them holds no third.

use geo::{Coord, Vector2DOps};
use spade::{DelaunayTriangulation, HasPosition, Point2, Triangulation, mitigate_underflow};

/// A point on the circle counts as in it, so that rounding does not pick among the diagonals of a regular grid.
const RIGHT_ANGLE_COSINE: f64 = 1e-6;

/// A point that stands for a site.
#[derive(Clone, Copy, Debug)]
pub(super) struct Marker {
    pub at: Coord,
    pub site: u32,
}

impl HasPosition for Marker {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        mitigate_underflow(Point2::new(self.at.x, self.at.y))
    }
}

pub(super) struct Edge {
    pub ends: [Marker; 2],
    pub length: f64,
    pub is_gabriel: bool,
}

/// The Delaunay edges between markers of different sites. Of markers in one spot, only one has any.
pub(super) fn edges(markers: Vec<Marker>) -> Vec<Edge> {
    let triangulation =
        DelaunayTriangulation::<Marker>::bulk_load(markers).expect("coordinates are checked as they are read");
    let edges = triangulation.undirected_edges().filter_map(|edge| {
        let ends @ [a, b] = edge.vertices().map(|vertex| *vertex.data());
        (a.site != b.site).then(|| {
            let sides = [edge.as_directed(), edge.as_directed().rev()];
            let is_gabriel = sides.iter().filter_map(|side| side.opposite_vertex()).all(|third| {
                let (to_a, to_b) = (a.at - third.data().at, b.at - third.data().at);
                to_a.dot_product(to_b) > RIGHT_ANGLE_COSINE * to_a.magnitude() * to_b.magnitude()
            });
            Edge { ends, length: (a.at - b.at).magnitude(), is_gabriel }
        })
    });
    edges.collect()
}
