//! Cuts a long road into pieces, so that a way along it has a length.

use geo::{
    Area, BooleanOps, BoundingRect, Coord, CoordsIter, Euclidean, Length, LinesIter, MultiPolygon, Polygon, Rect,
};

/// In metres. Every way along a piece goes by its middle, so this bounds the detour.
const LARGEST_PIECE: f64 = 50.0;
/// Pieces grow beyond their size rather than let a few vertices fill the memory.
const PIECES_PER_VERTEX: f64 = 20.0;
/// Where a cut may lie along the longer side, the most welcome first.
const CUT_SHARES: [f64; 7] = [0.5, 0.45, 0.55, 0.4, 0.6, 0.35, 0.65];

/// Never empty.
pub(super) fn cut_if_long(road: MultiPolygon) -> Vec<MultiPolygon> {
    if road.bounding_rect().is_none_or(|bounds| longer_side(bounds) <= LARGEST_PIECE) {
        return vec![road];
    }
    let most_pieces = PIECES_PER_VERTEX * road.coords_count() as f64;
    let outline: f64 = road.lines_iter().map(|line| Euclidean.length(&line)).sum();
    let largest = LARGEST_PIECE.max((road.unsigned_area() / most_pieces).sqrt()).max(outline / most_pieces);

    let (mut pending, mut pieces) = (road.0.clone(), Vec::new());
    while let Some(piece) = pending.pop() {
        match piece.bounding_rect().filter(|bounds| longer_side(*bounds) > largest) {
            Some(bounds) => pending.extend(halves(&piece, bounds).iter().flat_map(|half| piece.intersection(half))),
            None => pieces.push(piece.into()),
        }
    }
    if pieces.is_empty() { vec![road] } else { pieces }
}

fn longer_side(bounds: Rect) -> f64 {
    bounds.width().max(bounds.height())
}

/// Divides the bounds where that cuts least of the road, which is across a street and not along it.
fn halves(piece: &Polygon, bounds: Rect) -> [Polygon; 2] {
    // Makes the longer side run along x. Doing so twice undoes it.
    let turned =
        |point: Coord| if bounds.width() >= bounds.height() { point } else { Coord { x: point.y, y: point.x } };
    let (low, high) = (turned(bounds.min()), turned(bounds.max()));
    let cut_decimetres = |x: &f64| {
        let edges = piece.lines_iter().map(|edge| (turned(edge.start), turned(edge.end)));
        let crossing = edges.filter(|(a, b)| (a.x < *x) != (b.x < *x));
        let signed =
            crossing.map(|(a, b)| (a.y - low.y + (b.y - a.y) * (x - a.x) / (b.x - a.x)) * (b.x - a.x).signum());
        (signed.sum::<f64>().abs() * 10.0).round() as u64
    };
    let cuts = CUT_SHARES.map(|share| low.x + share * (high.x - low.x));
    let x = cuts.into_iter().min_by_key(cut_decimetres).unwrap_or(cuts[0]);
    let margin = Coord { x: 1.0, y: 1.0 };
    let (low, high) = (low - margin, high + margin);
    [(low, Coord { x, ..high }), (Coord { x, ..low }, high)].map(|(a, b)| Rect::new(turned(a), turned(b)).to_polygon())
}
