//! Figures, each a whole SVG document.

mod axis;
mod bars;
mod chart;
mod heat;
mod map;
mod sheet;

pub use axis::{Axis, round_up};
pub use bars::{Bar, ranking};
pub use chart::{Chart, Datum, Series, Style};
pub use heat::{Heat, Shade};
pub use map::{Atlas, Canvas};

/// From the palette of Okabe and Ito, which colour-blind readers can tell apart.
pub const COLOURS: [[u8; 3]; 6] =
    [[0, 114, 178], [213, 94, 0], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233]];
