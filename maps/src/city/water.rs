//! The water of a city model, which is crossed by its bridges.

use geo::indexed::IntervalTreeMultiPolygon;
use geo::{Contains, Coord, Line, LinesIter, MultiPolygon, Vector2DOps, unary_union};
use rstar::RTree;

use super::neighbours::meets;

/// In metres. What stands at the edge of the water is surveyed a little way into it.
const BANK: f64 = 0.25;

pub(super) struct Water {
    shores: RTree<Line>,
    surface: IntervalTreeMultiPolygon<f64>,
}

impl Water {
    pub fn new(footprints: &[MultiPolygon]) -> Water {
        let surface = unary_union(footprints);
        Water {
            shores: RTree::bulk_load(surface.lines_iter().collect()),
            surface: IntervalTreeMultiPolygon::new(&surface),
        }
    }

    pub fn lies_between(&self, a: Coord, b: Coord) -> bool {
        let length = (b - a).magnitude();
        length > 2.0 * BANK && {
            let bank = (b - a) * (BANK / length);
            self.wets(Line::new(a + bank, b - bank))
        }
    }

    pub fn touches(&self, footprint: &MultiPolygon) -> bool {
        footprint.lines_iter().any(|edge| self.wets(edge))
    }

    fn wets(&self, line: Line) -> bool {
        meets(line, &self.shores) || self.surface.contains(&line.start)
    }
}
