//! What `plotters` draws on.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;

/// `plotters` rounds to whole units, so a sheet has two for each pixel.
pub const WIDTH: u32 = 1280;
pub const INK: RGBColor = RGBColor(34, 39, 46);
pub const FAINT: RGBColor = RGBColor(228, 231, 235);
/// The mean width of a letter.
pub const LETTER: i32 = 15;

pub type Sheet<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

pub fn font() -> TextStyle<'static> {
    ("sans-serif", 33).into_font().color(&INK)
}

pub fn colour(index: usize) -> RGBColor {
    let [red, green, blue] = super::COLOURS[index % super::COLOURS.len()];
    RGBColor(red, green, blue)
}

pub fn svg(height: u32, draw: impl FnOnce(&Sheet) -> Drawn) -> String {
    let mut text = String::new();
    let sheet = SVGBackend::with_string(&mut text, (WIDTH, height)).into_drawing_area();
    sheet.fill(&WHITE).and_then(|()| draw(&sheet)).and_then(|()| sheet.present()).expect("a string takes any drawing");
    drop(sheet);
    let size = |scale: u32| format!(r#"width="{}" height="{}""#, WIDTH / scale, height / scale);
    text.trim_end().replacen(&size(1), &size(2), 1)
}
