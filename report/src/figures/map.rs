//! The plain map that heat and agents are drawn on. A large one becomes a raster, which bounds its size.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use cpss_compiler::model::{SpaceId, World};
use cpss_maps::{Labels, Topology};
use maud::{Markup, html};

use crate::words::clipped;

const SIDE: f64 = 540.0;
const MARGIN: f64 = 50.0;
const LARGEST_CELL: f64 = 90.0;
/// Squares along the longer side of a raster.
pub(super) const FINEST_RASTER: f64 = 256.0;
/// Places and links together.
const MOST_DRAWN: usize = 5000;
const MOST_NAMED: usize = 40;
const LETTER_WIDTH: f64 = 7.5;
const GROUND: &str = "#dfe3e8";
const LINK: &str = "#b4bac3";

/// The canvas of each space, laid out when it is first needed.
pub struct Atlas<'a> {
    pub world: &'a World,
    canvases: Vec<OnceCell<Canvas<'a>>>,
}

pub struct Canvas<'a> {
    pub(super) map: &'a Topology,
    /// From the corner of the map.
    points: Vec<[f64; 2]>,
    corner: [f64; 2],
    /// The side of a cell, on a grid.
    cell: Option<f64>,
    pub(super) height: f64,
    ground: Markup,
}

/// A row and a column of a raster.
pub(super) type Square = (u32, u32);

impl<'a> Atlas<'a> {
    pub fn new(world: &'a World) -> Atlas<'a> {
        Atlas { world, canvases: world.spaces.iter().map(|_| OnceCell::new()).collect() }
    }

    pub fn canvas(&self, space: SpaceId) -> &Canvas<'a> {
        self.canvases[space.index()].get_or_init(|| Canvas::new(self.world, space))
    }
}

impl<'a> Canvas<'a> {
    pub(super) const WIDTH: f64 = SIDE + 2.0 * MARGIN;

    fn new(world: &'a World, space: SpaceId) -> Canvas<'a> {
        let (drawing, map) = (world.drawing(space), &world[space].map);
        let (rim, largest_scale) = if map.grid.is_some() { (0.5, LARGEST_CELL) } else { (0.0, 1e300) };
        let [width, height] = drawing.extent.map(|side| side + 2.0 * rim);
        let scale = (SIDE / width.max(height)).min(largest_scale);
        let mut canvas = Canvas {
            map,
            points: drawing.positions.iter().map(|position| position.map(|value| (value + rim) * scale)).collect(),
            corner: [((Canvas::WIDTH - width * scale) / 2.0).round(), MARGIN / 2.0 + 8.0],
            cell: map.grid.as_ref().map(|_| scale),
            height: (height * scale + MARGIN + 8.0).round(),
            ground: html! {},
        };
        canvas.ground = if canvas.is_raster() { canvas.rastered_ground() } else { canvas.drawn_ground() };
        canvas
    }

    pub fn at(&self, place: u32) -> [f64; 2] {
        [0, 1].map(|axis| (self.corner[axis] + self.points[place as usize][axis]).round())
    }

    /// About how far apart neighbouring places are.
    pub fn spacing(&self) -> f64 {
        self.cell.unwrap_or(0.6 * SIDE / (self.points.len() as f64).sqrt())
    }

    pub(super) fn is_raster(&self) -> bool {
        self.cell.is_some() || self.points.len() + self.map.graph.links().len() > MOST_DRAWN
    }

    /// A whole figure: the map, `marks` on it, and `footer` more units beneath it.
    pub fn svg(&self, marks: Markup, footer: f64) -> Markup {
        let (width, height) = (Canvas::WIDTH, self.height + footer);
        html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                font-family="sans-serif" font-size="13" {
                rect width="100%" height="100%" fill="white" {}
                (self.ground) (marks) (self.names())
            }
        }
    }

    /// The side of a square, if at most `squares` may lie along the map. On a grid it is a whole number of cells.
    pub(super) fn square_side(&self, squares: f64) -> f64 {
        self.cell.map_or(SIDE / squares, |cell| cell * (SIDE / squares / cell - 1e-9).ceil())
    }

    pub(super) fn square_of(&self, place: u32, side: f64) -> Square {
        square(self.points[place as usize], side)
    }

    /// One stroke for each stretch of a row. The squares must be in order.
    pub(super) fn raster(&self, squares: &[Square], side: f64, colour: &str) -> Markup {
        let stretches = squares.chunk_by(|a, b| *b == (a.0, a.1 + 1));
        let [x, y] = [self.corner[0], self.corner[1] + side / 2.0];
        html! {
            path stroke=(colour) shape-rendering="crispEdges" transform=(format!("translate({x} {y:.3})scale({side:.5})"))
                d={ @for stretch in stretches { "M" (stretch[0].1) " " (stretch[0].0) "h" (stretch.len()) } } {}
        }
    }

    fn rastered_ground(&self) -> Markup {
        let side = self.square_side(FINEST_RASTER);
        let mut squares: BTreeSet<Square> = self.points.iter().map(|point| square(*point, side)).collect();
        for link in self.map.graph.links().iter().filter(|_| self.cell.is_none()) {
            let [[ax, ay], [bx, by]] = [link.from, link.to].map(|end| self.points[end as usize]);
            let strides = ((bx - ax).hypot(by - ay) / side).ceil();
            let shares = (1..strides as u32).map(|stride| f64::from(stride) / strides);
            squares.extend(shares.map(|share| square([ax + share * (bx - ax), ay + share * (by - ay)], side)));
        }
        self.raster(&Vec::from_iter(squares), side, GROUND)
    }

    fn drawn_ground(&self) -> Markup {
        let ends = self.map.graph.links().iter().map(|link| [self.at(link.from), self.at(link.to)]);
        let places = (0..self.points.len() as u32).map(|place| self.at(place));
        html! {
            path stroke=(LINK) d={ @for [[ax, ay], [bx, by]] in ends { "M" (ax) " " (ay) "L" (bx) " " (by) } } {}
            path stroke=(LINK) stroke-linecap="round" stroke-width=((self.spacing() / 4.0).clamp(2.0, 9.0).round())
                d={ @for [x, y] in places { "M" (x) " " (y) "h0" } } {}
        }
    }

    fn names(&self) -> Markup {
        let mut labels = Labels::new(LETTER_WIDTH, 2.0 * LETTER_WIDTH);
        let places = (0..).zip(self.map.ids.iter()).filter(|_| !self.is_raster() && self.points.len() <= MOST_NAMED);
        let named = places.map(|(place, id)| (self.at(place), clipped(id, 16)));
        let named = named.filter(|(middle, name)| labels.claim(*middle, name));
        html! {
            g text-anchor="middle" fill="#22272e" {
                @for ([x, y], name) in named { text x=(x) y=(y - 19.0) { (name) } }
            }
        }
    }
}

fn square([x, y]: [f64; 2], side: f64) -> Square {
    ((y / side) as u32, (x / side) as u32)
}
