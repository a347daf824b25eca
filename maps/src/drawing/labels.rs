//! Names on a picture.

use crate::geodesy::Position;

/// The room that names have taken on a page, so that none is written over another.
pub struct Labels {
    letter_width: f64,
    line_height: f64,
    /// The middle of each name, and its letters.
    taken: Vec<(Position, usize)>,
}

impl Labels {
    /// An empty page. Both sizes are in its units.
    pub fn new(letter_width: f64, line_height: f64) -> Labels {
        Labels { letter_width, line_height, taken: Vec::new() }
    }

    /// Takes the room for a name with its middle here, and tells whether that was free.
    pub fn claim(&mut self, [x, y]: Position, name: &str) -> bool {
        let letters = name.chars().count();
        let is_free = !self.taken.iter().any(|([other_x, other_y], others)| {
            let apart = (letters + others) as f64 * self.letter_width / 2.0;
            (x - other_x).abs() < apart && (y - other_y).abs() < self.line_height
        });
        self.taken.extend(is_free.then_some(([x, y], letters)));
        is_free
    }
}

/// With spaces for control characters, and for the others that XML cannot hold even when escaped.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}
