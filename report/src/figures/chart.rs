//! Curves with bands, points with bars, and columns.

use plotters::prelude::*;

use super::Axis;
use super::sheet::{self, Drawn, FAINT, INK, LETTER, Sheet, WIDTH, colour, font};
use crate::words::clipped;

const HEIGHT: u32 = 720;
const LEGEND_ROW: i32 = 44;
/// More dots than this would hide their line.
const MOST_DOTS: usize = 60;

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    pub style: Style,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Line,
    DottedLine,
    /// For an axis of names.
    Points,
    Columns {
        width: f64,
    },
}

pub struct Series {
    /// Empty if it needs no legend.
    pub name: String,
    /// In the order of `x`.
    pub data: Vec<Datum>,
}

#[derive(Clone, Copy)]
pub struct Datum {
    pub x: f64,
    /// A gap in the line if absent.
    pub y: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

impl Chart {
    pub fn svg(&self) -> String {
        let legend = self.legend();
        let top = legend.last().map_or(0, |(_, (_, y), _)| y + LEGEND_ROW / 2) as u32;
        sheet::svg(HEIGHT + top, |sheet| {
            legend.iter().try_for_each(|(index, at, name)| key(sheet, *index, *at, name))?;
            let mut plot = ChartBuilder::on(sheet)
                .margin_top(top + 28)
                .margin_right(48)
                .margin_left(8)
                .margin_bottom(8)
                .x_label_area_size(96)
                .y_label_area_size(70 + LETTER * self.y.longest_label() as i32)
                .build_cartesian_2d(self.x.clone(), self.y.clone())?;
            plot.configure_mesh()
                .disable_x_mesh()
                .light_line_style(TRANSPARENT)
                .bold_line_style(FAINT.stroke_width(2))
                .axis_style(INK.stroke_width(2))
                .set_all_tick_mark_size(8)
                .label_style(font())
                .axis_desc_style(font())
                .x_label_formatter(&|tick| self.x.label(*tick))
                .y_label_formatter(&|tick| self.y.label(*tick))
                .x_desc(clipped(&self.x.title, 70))
                .y_desc(clipped(&self.y.title, 40))
                .draw()?;
            (0..self.series.len()).try_for_each(|index| self.draw(&mut plot, index))
        })
    }

    /// Each named series, where its key starts, and its name. The keys flow like words.
    fn legend(&self) -> Vec<(usize, (i32, i32), String)> {
        const LEFT: i32 = 120;
        let (mut x, mut y) = (LEFT, LEGEND_ROW / 2 + 4);
        let entry = |(index, series): (usize, &Series)| {
            let name = clipped(&series.name, 66);
            let width = 90 + LETTER * name.chars().count() as i32;
            if x > LEFT && x + width > WIDTH as i32 {
                (x, y) = (LEFT, y + LEGEND_ROW);
            }
            x += width;
            (index, (x - width, y), name)
        };
        self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty()).map(entry).collect()
    }

    fn draw(&self, plot: &mut Plot, index: usize) -> Drawn {
        let (data, colour) = (&self.series[index].data, colour(index));
        let points = |data: &[Datum]| Vec::from_iter(data.iter().filter_map(|datum| Some((datum.x, datum.y?))));
        let dot = |at: (f64, f64)| Circle::new(at, 7, colour.filled());
        let bar = |x: f64, [low, high]: [f64; 2]| PathElement::new([(x, low), (x, high)], colour.stroke_width(4));
        match self.style {
            Style::Line | Style::DottedLine => {
                for stretch in data.split(|datum| datum.interval.is_none()).filter(|stretch| !stretch.is_empty()) {
                    let edge =
                        |side: usize| stretch.iter().filter_map(move |datum| Some((datum.x, datum.interval?[side])));
                    plot.draw_series([Polygon::new(Vec::from_iter(edge(0).chain(edge(1).rev())), colour.mix(0.2))])?;
                    if let [Datum { x, interval: Some(interval), .. }] = *stretch {
                        plot.draw_series([bar(x, interval)])?;
                    }
                }
                for stretch in data.split(|datum| datum.y.is_none()) {
                    plot.draw_series(LineSeries::new(points(stretch), colour.stroke_width(4)))?;
                }
                if self.style == Style::DottedLine && data.len() <= MOST_DOTS {
                    plot.draw_series(points(data).into_iter().map(dot))?;
                }
            }
            Style::Points => {
                let aside = 0.1 * (index as f64 - (self.series.len() - 1) as f64 / 2.0);
                plot.draw_series(data.iter().filter_map(|datum| Some(bar(datum.x + aside, datum.interval?))))?;
                plot.draw_series(points(data).into_iter().map(|(x, y)| dot((x + aside, y))))?;
            }
            Style::Columns { width } => {
                let column = |(x, y)| Rectangle::new([(x - 0.46 * width, 0.0), (x + 0.46 * width, y)], colour.filled());
                plot.draw_series(points(data).into_iter().map(column))?;
            }
        }
        Ok(())
    }
}

fn key(sheet: &Sheet, index: usize, (x, y): (i32, i32), name: &str) -> Drawn {
    sheet.draw(&PathElement::new([(x, y), (x + 40, y)], colour(index).stroke_width(8)))?;
    sheet.draw_text(name, &font(), (x + 52, y - 11))
}
