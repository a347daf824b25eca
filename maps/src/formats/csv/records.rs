//! Splits text into rows of cells that know their line.

use csv::{ReaderBuilder, StringRecord};

use crate::MapError;

/// A row with at least one cell that is not blank.
#[derive(Clone)]
pub(super) struct Record {
    pub line: usize,
    /// Whether its first cell is in quotes.
    pub is_quoted: bool,
    fields: StringRecord,
}

impl Record {
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(str::trim)
    }

    pub fn cell(&self, column: usize) -> &str {
        self.fields.get(column).unwrap_or_default().trim()
    }

    pub fn cell_count(&self) -> usize {
        self.fields.len()
    }

    /// The number of cells, without the blank ones at the end.
    pub fn width(&self) -> usize {
        (0..self.cell_count()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn is_comment(&self) -> bool {
        self.cell(0).starts_with('#')
    }

    /// The cells as names of columns. NumPy and others put a `#` before a header.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = self.cells().take(self.width()).map(str::to_owned).collect();
        if let Some(first) = names.first_mut().filter(|first| *first != "#") {
            *first = first.trim_start_matches('#').trim_start().to_owned();
        }
        names
    }
}

/// The rows of a text whose lines end in `\n`.
pub(super) fn split(text: &str, separator: char) -> impl Iterator<Item = Record> {
    let reader =
        ReaderBuilder::new().delimiter(separator as u8).has_headers(false).flexible(true).from_reader(text.as_bytes());
    // Reading valid UTF-8 from memory, with rows of any length, cannot fail.
    let records = reader.into_records().map_while(Result::ok).map(|fields| {
        let (line, byte) = fields.position().map_or((1, 0), |start| (start.line() as usize, start.byte() as usize));
        // The reader's position is before the empty lines that it skipped.
        let skipped = text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count();
        Record { line: line + skipped, is_quoted: text.as_bytes().get(byte + skipped) == Some(&b'"'), fields }
    });
    records.filter(|record| record.width() > 0)
}

/// Covers two gaps in the `csv` crate: it takes a quote after a space as text, and lets a quote that is never closed
/// swallow the rows after it. Returns the text without spaces before opening quotes.
pub(super) fn tidy_quotes(file: &str, text: &str, separator: char) -> Result<String, MapError> {
    let is_padding = |c: char| c.is_whitespace() && c != separator && c != '\n';
    let ends_cell = [separator, '\n'];
    let mut tidy = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('"') {
        tidy.push_str(before);
        let unpadded = tidy.trim_end_matches(is_padding);
        let opens_cell = unpadded.is_empty() || unpadded.ends_with(ends_cell);
        let mut quoted_length = 0;
        if opens_cell {
            tidy.truncate(unpadded.len());
            let is_cell_end = |&length: &usize| {
                after[length..].trim_start_matches(is_padding).chars().next().is_none_or(|c| ends_cell.contains(&c))
            };
            quoted_length = length_through_closing_quote(after).filter(is_cell_end).ok_or_else(|| {
                let line = tidy.matches('\n').count() + 1;
                MapError::at_line(file, line, "a cell starts with a quote but does not end with one")
                    .with_hint("close the quote; inside quotes, write a quote as \"\"")
            })?;
        }
        tidy.push('"');
        tidy.push_str(&after[..quoted_length]);
        rest = &after[quoted_length..];
    }
    tidy.push_str(rest);
    Ok(tidy)
}

fn length_through_closing_quote(text: &str) -> Option<usize> {
    let mut length = 0;
    loop {
        length += text[length..].find('"')? + 1;
        if !text[length..].starts_with('"') {
            return Some(length);
        }
        length += 1;
    }
}
