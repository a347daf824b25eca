//! A number for each place, as colour on the map.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::Canvas;
use super::map::FINEST_RASTER;
use crate::words::{brief, clipped};

const LEVELS: usize = 7;
/// The heat maps of a page share this many squares.
const MOST_SQUARES: f64 = 140_000.0;
/// Failures are few, and would be lost as single squares of a fine raster.
const FAILURE_RASTER: f64 = 64.0;
const MOST_TITLED: usize = 400;
const LEGEND_HEIGHT: f64 = 66.0;
const SWATCH: f64 = 64.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Shade {
    Time,
    Failure,
}

pub struct Heat<'a> {
    pub canvas: &'a Canvas<'a>,
    pub shade: Shade,
    /// Places in order, with values above 0.
    pub values: Vec<(u32, f64)>,
    pub unit: &'a str,
    /// How many heat maps of this shade the page has.
    pub maps: usize,
}

/// The bounds between the levels, with both ends.
struct Scale([f64; LEVELS + 1]);

impl Heat<'_> {
    pub fn svg(&self) -> String {
        let (marks, scale, is_pooled) = if self.canvas.is_raster() { self.squares() } else { self.dots() };
        let (left, top) = ((Canvas::WIDTH - SWATCH * LEVELS as f64) / 2.0, self.canvas.height);
        let marks = html! {
            (marks)
            g text-anchor="middle" fill="#22272e" {
                @for (level, bound) in scale.0.iter().enumerate() {
                    @let x = left + SWATCH * level as f64;
                    @if level < LEVELS { rect x=(x) y=(top) width=(SWATCH) height="14" fill=(self.colour(level)) {} }
                    text x=(x) y=(top + 31.0) { (brief(*bound)) }
                }
                text x=(Canvas::WIDTH / 2.0) y=(top + 54.0) {
                    (self.unit) @if is_pooled { ", summed over the places in each square" }
                }
            }
        };
        self.canvas.svg(marks, LEGEND_HEIGHT).into_string()
    }

    fn colour(&self, level: usize) -> String {
        let gradient =
            if self.shade == Shade::Time { colorous::YELLOW_GREEN_BLUE } else { colorous::YELLOW_ORANGE_RED };
        // The palest colours are too like the ground.
        format!("#{:x}", gradient.eval_rational(level + 1, LEVELS + 1))
    }

    fn squares(&self) -> (Markup, Scale, bool) {
        let finest = if self.shade == Shade::Time { FINEST_RASTER } else { FAILURE_RASTER };
        let side = self.canvas.square_side((MOST_SQUARES / self.maps as f64).sqrt().min(finest));
        let mut sums = BTreeMap::new();
        for (place, value) in &self.values {
            *sums.entry(self.canvas.square_of(*place, side)).or_insert(0.0) += value;
        }
        let (scale, mut levels) = (Scale::of(sums.values().copied()), vec![Vec::new(); LEVELS]);
        sums.iter().for_each(|(square, sum)| levels[scale.level(*sum)].push(*square));
        let marks = html! {
            @for (level, squares) in levels.iter().enumerate() { (self.canvas.raster(squares, side, &self.colour(level))) }
        };
        (marks, scale, sums.len() < self.values.len())
    }

    fn dots(&self) -> (Markup, Scale, bool) {
        let (scale, mut values) = (Scale::of(self.values.iter().map(|(_, value)| *value)), self.values.clone());
        values.sort_by(|a, b| a.1.total_cmp(&b.1));
        let radius = (self.canvas.spacing() / 3.0).clamp(3.0, 14.0).round();
        let marks = html! {
            @for level in values.chunk_by(|a, b| scale.level(a.1) == scale.level(b.1)) {
                g fill=(self.colour(scale.level(level[0].1))) stroke="#57606a" stroke-width="0.5" {
                    @for (place, value) in level {
                        @let [x, y] = self.canvas.at(*place);
                        circle cx=(x) cy=(y) r=(radius) {
                            @if values.len() <= MOST_TITLED {
                                title { (clipped(&self.canvas.map.place_name(*place), 60)) ": " (brief(*value)) }
                            }
                        }
                    }
                }
            }
        };
        (marks, scale, false)
    }
}

impl Scale {
    /// Even steps from 0. Where those would put most places in the lowest level, even ratios above it.
    fn of(values: impl Iterator<Item = f64>) -> Scale {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        let quantile = |tenths: usize| values.get(values.len().saturating_sub(1) * tenths / 10).copied().unwrap_or(1.0);
        let (low, most) = (quantile(1), quantile(10));
        let is_skewed = quantile(5) < most / LEVELS as f64;
        Scale(std::array::from_fn(|level| match level {
            1.. if is_skewed => low * (most / low).powf((level - 1) as f64 / (LEVELS - 1) as f64),
            _ => most * level as f64 / LEVELS as f64,
        }))
    }

    fn level(&self, value: f64) -> usize {
        self.0[1..LEVELS].partition_point(|bound| *bound < value)
    }
}
