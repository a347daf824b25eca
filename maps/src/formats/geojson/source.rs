//! The text of a JSON file, with the lines of its parts for errors.

use std::cell::Cell;

use serde::Deserialize;

use crate::MapError;
use crate::formats::Input;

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

    /// `part` is a slice of the text, here and below.
    pub fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, MapError> {
        serde_json::from_str(part).map_err(|error| {
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let message =
                if error.is_eof() { "the file is cut off".into() } else { cause.chars().take(200).collect::<String>() };
            self.input.error_at(self.line_of(part) + error.line().saturating_sub(1), message)
        })
    }

    pub fn error(&self, part: &str, message: impl Into<String>) -> MapError {
        self.input.error_at(self.line_of(part), message)
    }

    pub fn line_of(&self, part: &str) -> usize {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        let (earlier, line) = self.counted.get();
        let between =
            memchr::memchr_iter(b'\n', &self.text.as_bytes()[offset.min(earlier)..offset.max(earlier)]).count();
        let line = if offset < earlier { line - between } else { line + between };
        self.counted.set((offset, line));
        line
    }
}
