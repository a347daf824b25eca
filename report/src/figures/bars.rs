//! Bars that lie beneath long labels.

use plotters::prelude::*;

use super::sheet::{self, FAINT, LETTER, WIDTH, colour, font};
use crate::words::clipped;

const MARGIN: i32 = 16;
const LINE: i32 = 36;
/// A bar, and the gap beneath it.
const BAR_ROW: i32 = 68;
const FULL_BAR: i32 = 980;
const MOST_LINES: usize = 4;

pub struct Bar {
    pub label: String,
    /// From 0 to 1.
    pub share: f64,
    pub figure: String,
}

pub fn ranking(bars: &[Bar]) -> String {
    let letters = ((WIDTH as i32 - 2 * MARGIN) / LETTER) as usize;
    let wrapped = |bar: &Bar| {
        textwrap::wrap(&clipped(&bar.label, MOST_LINES * letters), letters).into_iter().map(String::from).collect()
    };
    let labels: Vec<Vec<String>> = bars.iter().map(wrapped).collect();
    let height = MARGIN + labels.iter().map(|lines| LINE * lines.len() as i32 + BAR_ROW).sum::<i32>();
    sheet::svg(height as u32, |sheet| {
        let mut y = MARGIN;
        for (bar, lines) in bars.iter().zip(&labels) {
            for line in lines {
                sheet.draw_text(line, &font(), (MARGIN, y))?;
                y += LINE;
            }
            for (length, fill) in [(FULL_BAR, FAINT), ((bar.share * f64::from(FULL_BAR)).ceil() as i32, colour(1))] {
                sheet.draw(&Rectangle::new([(MARGIN, y), (MARGIN + length, y + 36)], fill.filled()))?;
            }
            sheet.draw_text(&bar.figure, &font(), (FULL_BAR + 2 * MARGIN, y + 7))?;
            y += BAR_ROW;
        }
        Ok(())
    })
}
