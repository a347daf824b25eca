//! The error for anything wrong in a map file.

use std::fmt;

/// A fault in a map file. It displays as `file:line: message`, without the hint.
#[derive(Clone, Debug)]
pub struct MapError {
    /// The path, as messages show it.
    pub file: String,
    /// Counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl MapError {
    pub(crate) fn in_file(file: &str, message: impl Into<String>) -> MapError {
        MapError { file: file.to_owned(), line: None, message: message.into(), hint: None }
    }

    pub(crate) fn at_line(file: &str, line: usize, message: impl Into<String>) -> MapError {
        MapError { line: Some(line), ..MapError::in_file(file, message) }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> MapError {
        MapError { hint: Some(hint.into()), ..self }
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.file, self.message),
            None => write!(formatter, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for MapError {}

/// Text from a file as a message shows it: in backticks, on one line, and short even if the file is not text at all.
pub(crate) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String = text.chars().take(LONGEST).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let ellipsis = if text.chars().nth(LONGEST).is_some() { "..." } else { "" };
    format!("`{shown}{ellipsis}`")
}

/// Ends a message about one thing that also holds for `others`.
pub(crate) fn like_more(others: usize) -> String {
    if others == 0 { String::new() } else { format!(", like {others} more") }
}

/// The message of a JSON or YAML parser without its position, which is that within a part. It may quote much.
pub(crate) fn cause(error: &impl fmt::Display) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).chars().take(200).collect()
}
