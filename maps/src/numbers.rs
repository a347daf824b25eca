//! Numbers as spreadsheets write them, with a decimal point or a decimal comma, and as surveys do.

/// The notations that some cells show beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Notations {
    pub decimal_comma: bool,
    pub decimal_point: bool,
    pub bare_integer: bool,
}

impl Notations {
    pub fn observe(&mut self, cell: &str) {
        if !could_group_thousands(cell) && parse(cell).is_some() {
            let (comma, point) = (cell.contains(','), cell.contains('.'));
            self.decimal_comma |= comma;
            self.decimal_point |= point;
            self.bare_integer |= !comma && !point;
        }
    }
}

/// A finite number, taking a comma or a point as the decimal mark.
pub(crate) fn parse(cell: &str) -> Option<f64> {
    const MINUS_SIGN: char = '\u{2212}';
    let number = if cell.contains([',', MINUS_SIGN]) {
        cell.replace(',', ".").replace(MINUS_SIGN, "-").parse()
    } else {
        cell.parse()
    };
    number.ok().filter(|number: &f64| number.is_finite())
}

/// Whether a cell such as `1,234` or `1.234` could also mean 1234.
pub(crate) fn could_group_thousands(cell: &str) -> bool {
    cell.trim_start_matches(['+', '-', '\u{2212}']).split_once([',', '.']).is_some_and(|(before, after)| {
        before.len() <= 3 && after.len() == 3 && is_digits(before) && is_digits(after) && !before.starts_with('0')
    })
}

pub(crate) fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Further digits are the noise of arithmetic, not part of any survey. Adding zero turns -0 into 0.
pub(crate) fn to_thousandths(number: f64) -> f64 {
    (number * 1e3).round() / 1e3 + 0.0
}
