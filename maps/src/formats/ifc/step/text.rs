//! Decodes the escapes in a STEP string.

use encoding_rs::{Encoding, WINDOWS_1252};

/// A malformed escape stays as it is. Raw bytes are UTF-8, or else Latin-1.
pub fn decode(escaped: &[u8]) -> String {
    let source = str::from_utf8(escaped).map_or_else(|_| WINDOWS_1252.decode(escaped).0, Into::into);
    let source = source.replace(['\r', '\n'], "").replace("''", "'");
    let (mut text, mut rest, mut page) = (String::new(), source.as_str(), WINDOWS_1252);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (decoded, after) = unescape(escape, &mut page).unwrap_or(("\\".to_owned(), escape));
        text.extend([plain, &decoded]);
        rest = after;
    }
    text + rest
}

/// Takes what follows a backslash. Gives its meaning and the remaining text.
fn unescape<'a>(escape: &'a str, page: &mut &'static Encoding) -> Option<(String, &'a str)> {
    let (directive, rest) = escape.split_once('\\')?;
    match directive.as_bytes() {
        b"" => Some(("\\".to_owned(), rest)),
        b"X" => Some((char::from(u8::from_str_radix(rest.get(..2)?, 16).ok()?).into(), &rest[2..])),
        b"S" => {
            let byte = rest.get(..1)?.as_bytes()[0] | 0x80;
            Some((page.decode(&[byte]).0.into_owned(), &rest[1..]))
        }
        [b'P', part @ b'A'..=b'I'] => {
            *page = Encoding::for_label(format!("iso-8859-{}", part - b'A' + 1).as_bytes())?;
            Some((String::new(), rest))
        }
        b"X2" => {
            let (units, rest) = code_units(rest, 4)?;
            Some((String::from_utf16_lossy(&Vec::from_iter(units.into_iter().map(|unit| unit as u16))), rest))
        }
        b"X4" => {
            let (units, rest) = code_units(rest, 8)?;
            Some((units.into_iter().map(char::from_u32).collect::<Option<_>>()?, rest))
        }
        _ => None,
    }
}

fn code_units(text: &str, digits: usize) -> Option<(Vec<u32>, &str)> {
    let (hex, rest) = text.split_once('\\')?;
    let unit = |start| u32::from_str_radix(hex.get(start..start + digits)?, 16).ok();
    Some(((0..hex.len()).step_by(digits).map(unit).collect::<Option<_>>()?, rest.strip_prefix("X0\\")?))
}
