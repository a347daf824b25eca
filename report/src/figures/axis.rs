//! An axis with round numbers, or with names.

use std::ops::Range;

use cpss_compiler::explain::rounded;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};

use crate::words::clipped;

const MOST_TICKS: f64 = 7.0;
/// About how many letters fit along the foot of a chart.
const LETTERS_ACROSS: usize = 72;

#[derive(Clone)]
pub struct Axis {
    pub title: String,
    range: Range<f64>,
    ticks: Vec<(f64, String)>,
}

/// The least number from `value` on that is 1, 2 or 5 times a power of ten.
pub fn round_up(value: f64) -> f64 {
    let power = 10f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|round| *round >= value).unwrap_or(10.0 * power)
}

impl Axis {
    /// Just spans the values. If they are all whole numbers, so are its ticks.
    pub fn spanning(title: &str, values: impl IntoIterator<Item = f64>) -> Axis {
        let values: Vec<f64> = values.into_iter().filter(|value| value.abs() < 1e300).collect();
        let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
        let is_flat = high - low <= 1e-5 * high.abs().max(low.abs()) + 1e-300;
        let room = if is_flat { (0.1 * high.abs()).max(1.0) } else { 0.0 };
        let range = if low == 0.0 { low } else { low - room }..high + room;
        let step = round_up((range.end - range.start) / MOST_TICKS);
        let is_whole = values.len() > 2 && values.iter().all(|value| value.fract() == 0.0);
        let step = if is_whole { step.max(1.0) } else { step };
        let multiples = (range.start / step - 1e-9).ceil() as i64..=(range.end / step + 1e-9).floor() as i64;
        let ticks = multiples.map(|multiple| multiple as f64 * step).map(|tick| (tick, rounded(tick))).collect();
        Axis { title: title.to_owned(), range, ticks }
    }

    pub fn probability() -> Axis {
        Axis::spanning("probability", [0.0, 1.0])
    }

    /// Name number `i` stands at `i`.
    pub fn naming(title: &str, names: &[&str]) -> Axis {
        let letters = (LETTERS_ACROSS / names.len().max(1)).max(6);
        let ticks = names.iter().enumerate().step_by((names.len() * letters).div_ceil(LETTERS_ACROSS).max(1));
        let ticks = ticks.map(|(index, name)| (index as f64, clipped(name, letters))).collect();
        Axis { title: title.to_owned(), range: -0.5..names.len() as f64 - 0.5, ticks }
    }

    /// With room for marks at its ends.
    pub fn padded(self) -> Axis {
        let room = 0.025 * (self.range.end - self.range.start);
        Axis { range: self.range.start - room..self.range.end + room, ..self }
    }

    pub(super) fn label(&self, tick: f64) -> String {
        self.ticks.iter().find(|(at, _)| *at == tick).map_or(String::new(), |(_, label)| label.clone())
    }

    pub(super) fn longest_label(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0)
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let share = (value - self.range.start) / (self.range.end - self.range.start);
        first + (share.clamp(0.0, 1.0) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|(tick, _)| *tick).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}
