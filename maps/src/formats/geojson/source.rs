//! The text of a JSON file, with the lines of its parts for errors.

use std::cell::Cell;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::MapError;
use crate::error::cause;
use crate::formats::Input;
use crate::formats::counted_lines::line_ends;

/// Starts each object in a GeoJSON text sequence.
const RECORD_SEPARATOR: char = '\u{1e}';

pub(super) struct Source<'a> {
    input: &'a Input<'a>,
    text: &'a str,
    /// The offset that was asked for last, and its line. The next is usually close.
    counted: Cell<(usize, usize)>,
}

impl<'a> Source<'a> {
    pub fn new(input: &'a Input, text: &'a str) -> Source<'a> {
        Source { input, text, counted: Cell::new((0, 1)) }
    }

    /// The one value that the file holds.
    pub fn root<T: Deserialize<'a>>(&self) -> Result<T, MapError> {
        self.parse(self.text).map_err(|error| {
            let mut values = serde_json::Deserializer::from_str(self.text).into_iter::<IgnoredAny>();
            let end_of_first = values.next().and_then(Result::ok).map(|_| values.byte_offset());
            let rest = self.text[end_of_first.unwrap_or(0)..].trim_start();
            if !(rest.starts_with(RECORD_SEPARATOR) || end_of_first.is_some() && rest.starts_with('{')) {
                return error;
            }
            self.error(rest, "this is a sequence of GeoJSON objects, but a map must be a single one")
                .with_hint("put the features in one FeatureCollection, as `ogr2ogr -f GeoJSON` does")
        })
    }

    /// `part` is a slice of the text, here and below.
    pub fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, MapError> {
        serde_json::from_str(part).map_err(|error| {
            let message = if error.is_eof() { "the file is cut off".into() } else { cause(&error) };
            self.input.error_at(self.line_of(part) + error.line().saturating_sub(1), message)
        })
    }

    pub fn error(&self, part: &str, message: impl Into<String>) -> MapError {
        self.input.error_at(self.line_of(part), message)
    }

    pub fn line_of(&self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let (earlier, line) = self.counted.get();
        let between = line_ends(&self.text.as_bytes()[offset.min(earlier)..offset.max(earlier)]);
        let line = if offset < earlier { line - between } else { line + between };
        self.counted.set((offset, line));
        line
    }
}
