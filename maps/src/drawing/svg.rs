//! A drawing as an SVG file.

use std::borrow::Cow;
use std::fmt::{self, Write};

use indexmap::IndexMap;

use super::{Drawing, Labels, printable};
use crate::geodesy::Position;

const PAGE: f64 = 1000.0;
const MARGIN: f64 = 70.0;
/// Wide enough for capitals.
const LETTER_WIDTH: f64 = 8.0;
const LINE_HEIGHT: f64 = 12.0;
/// Above these numbers of places, names and then dots and arrows would hide the links.
const MOST_NAMED: usize = 80;
const MOST_DOTTED: usize = 5000;
/// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
const COLOURS: [&str; 5] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"];
const OTHER_KIND: &str = "#3c4048";
const CUT_OFF: &str = "#d55e00";
const LINK: &str = "#8a8f98";

struct Page<'a> {
    drawing: &'a Drawing<'a>,
    scale: f64,
    /// For each place, whether it is outside the largest component.
    is_cut_off: Vec<bool>,
    legend: IndexMap<String, &'static str>,
    out: String,
}

impl Drawing<'_> {
    /// The text of an SVG file, with a legend and a scale.
    pub fn svg(&self, title: &str) -> String {
        let mut is_cut_off = vec![false; self.positions.len()];
        self.map.graph.components().iter().skip(1).flatten().for_each(|place| is_cut_off[*place as usize] = true);
        let scale = PAGE / self.extent[0].max(self.extent[1]).max(if self.map.grid.is_some() { 20.0 } else { 1e-6 });
        let mut page = Page { drawing: self, scale, is_cut_off, legend: IndexMap::new(), out: String::new() };
        page.write(title).expect("a string takes any text");
        page.out
    }
}

impl Page<'_> {
    fn write(&mut self, title: &str) -> fmt::Result {
        let (width, height) = (self.width(), self.side(1) + 20.0);
        write!(self.out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" "#)?;
        writeln!(self.out, r#"viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12">"#)?;
        writeln!(self.out, r#"<title>{}</title><rect width="100%" height="100%" fill="white"/>"#, text(title))?;
        if self.drawing.map.grid.is_some() {
            self.cells()?;
        } else {
            self.links()?;
            self.places()?;
        }
        for (name, corner) in &self.drawing.storeys {
            let [x, y] = self.on_page(*corner);
            writeln!(self.out, r#"<text x="{x:.1}" y="{:.1}" font-weight="bold">{}</text>"#, y - 35.0, text(name))?;
        }
        self.footer(height - 15.0)?;
        writeln!(self.out, "</svg>")
    }

    fn side(&self, axis: usize) -> f64 {
        (self.drawing.extent[axis] * self.scale + 2.0 * MARGIN).round()
    }

    fn width(&self) -> f64 {
        self.side(0).max(PAGE * 0.8)
    }

    fn on_page(&self, position: Position) -> Position {
        position.map(|value| MARGIN + value * self.scale)
    }

    fn at(&self, place: u32) -> Position {
        self.on_page(self.drawing.positions[place as usize])
    }

    /// One rectangle for each stretch of a row.
    fn cells(&mut self) -> fmt::Result {
        let (positions, side) = (&self.drawing.positions, self.scale);
        let places = Vec::from_iter(0..positions.len());
        let mut paths = [String::new(), String::new()];
        let is_next = |a: usize, b: usize| positions[b] == [positions[a][0] + 1.0, positions[a][1]];
        for stretch in places.chunk_by(|&a, &b| is_next(a, b) && self.is_cut_off[a] == self.is_cut_off[b]) {
            let [x, y] = self.at(stretch[0] as u32).map(|middle| middle - side / 2.0);
            let length = stretch.len() as f64 * side;
            write!(
                paths[usize::from(self.is_cut_off[stretch[0]])],
                "M{x:.2} {y:.2}h{length:.2}v{side:.3}h-{length:.2}z"
            )?;
        }
        for (path, colour) in paths.iter().zip([COLOURS[4], CUT_OFF]) {
            writeln!(self.out, r#"<path fill="{colour}" shape-rendering="crispEdges" d="{path}"/>"#)?;
        }
        Ok(())
    }

    fn links(&mut self) -> fmt::Result {
        let graph = &self.drawing.map.graph;
        let mut paths = [String::new(), String::new()];
        for from in 0..graph.places() as u32 {
            let path = &mut paths[usize::from(self.is_cut_off[from as usize])];
            for &to in graph.neighbors(from) {
                let is_one_way = graph.neighbors(to).binary_search(&from).is_err();
                let ([ax, ay], [bx, by]) = (self.at(from), self.at(to));
                if is_one_way || from < to {
                    write!(path, "M{ax:.1} {ay:.1}L{bx:.1} {by:.1}")?;
                }
                let length = (bx - ax).hypot(by - ay);
                if is_one_way && length > 12.0 && graph.places() <= MOST_DOTTED {
                    let (dx, dy) = ((bx - ax) / length * 3.0, (by - ay) / length * 3.0);
                    let (x, y) = (ax.midpoint(bx) + dx, ay.midpoint(by) + dy);
                    let [left, right] = [1.0, -1.0].map(|side| [x - 2.0 * dx + side * dy, y - 2.0 * dy - side * dx]);
                    write!(path, "M{:.1} {:.1}L{x:.1} {y:.1}L{:.1} {:.1}", left[0], left[1], right[0], right[1])?;
                }
            }
        }
        for (path, colour) in paths.iter().zip([LINK, CUT_OFF]) {
            writeln!(self.out, r#"<path fill="none" stroke="{colour}" d="{path}"/>"#)?;
        }
        Ok(())
    }

    fn places(&mut self) -> fmt::Result {
        let map = self.drawing.map;
        let (places, table) = (map.graph.places(), &map.place_table);
        if places > MOST_DOTTED {
            return Ok(());
        }
        let [kind, name] = ["kind", "name"].map(|name| table.column(name));
        let cell = |column: Option<usize>, place: usize| {
            column.filter(|_| place < table.rows()).map(|column| table.text(column, place)).unwrap_or_default()
        };
        let radius = (70.0 / (places as f64).sqrt()).clamp(1.5, 7.0);
        let kinds = (0..places).filter(|place| !self.is_cut_off[*place]).map(|place| cell(kind, place));
        self.legend = legend_of(kinds);
        let mut labels = Labels::new(LETTER_WIDTH, LINE_HEIGHT);
        for (place, id) in map.ids.iter().enumerate() {
            let of_kind = self.legend.get(&*cell(kind, place)).copied().unwrap_or(OTHER_KIND);
            let colour = if self.is_cut_off[place] { CUT_OFF } else { of_kind };
            let ([x, y], name) = (self.at(place as u32), cell(name, place));
            let label = if name.is_empty() || name == **id { id.clone() } else { format!("{id} {name}") };
            let (half_width, escaped) = (LETTER_WIDTH / 2.0 * label.chars().count() as f64, text(&label));
            write!(self.out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" fill="{colour}">"#)?;
            writeln!(self.out, "<title>{escaped}</title></circle>")?;
            // A name moves inwards to stay on the page.
            let x = x.min(self.width() - half_width).max(half_width);
            if places <= MOST_NAMED && id.len() < 20 && labels.claim([x, y], &label) {
                writeln!(
                    self.out,
                    r#"<text x="{x:.1}" y="{:.1}" text-anchor="middle">{escaped}</text>"#,
                    y - radius - 4.0
                )?;
            }
        }
        Ok(())
    }

    fn footer(&mut self, y: f64) -> fmt::Result {
        let mut x = MARGIN;
        if self.drawing.is_to_scale {
            let units = 10f64.powf((250.0 / self.scale).log10().floor());
            let length = units * self.scale;
            writeln!(self.out, r#"<path stroke="black" fill="none" d="M{x} {}v5h{length:.1}v-5"/>"#, y - 7.0)?;
            writeln!(self.out, r#"<text x="{:.1}" y="{y}">{units}</text>"#, x + length + 5.0)?;
            x += length + 60.0;
        }
        self.legend.extend(self.is_cut_off.contains(&true).then(|| ("cut off".to_owned(), CUT_OFF)));
        write!(self.out, r#"<text x="{x:.1}" y="{y}">"#)?;
        for (name, colour) in &self.legend {
            write!(self.out, r#"<tspan dx="14" fill="{colour}">&#9679;</tspan> {}"#, text(name))?;
        }
        writeln!(self.out, "</text>")
    }
}

/// The commonest kinds each get a colour.
fn legend_of<'a>(kinds: impl Iterator<Item = Cow<'a, str>>) -> IndexMap<String, &'static str> {
    let mut counts: IndexMap<_, usize> = IndexMap::new();
    kinds.filter(|kind| !kind.is_empty()).for_each(|kind| *counts.entry(kind).or_default() += 1);
    counts.sort_by(|_, a, _, b| b.cmp(a));
    counts.into_keys().map(Cow::into_owned).zip(COLOURS).collect()
}

fn text(raw: &str) -> String {
    quick_xml::escape::escape(printable(raw)).into_owned()
}
