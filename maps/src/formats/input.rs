//! A map file, as bytes or as text. The caller's [`Open`] does the IO.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::counted_lines::line_ends;
use crate::MapError;

/// The most that is read of a file whose format cannot be streamed.
const MAX_WHOLE_FILE_BYTES: u64 = 1 << 30;

/// The bytes of a file.
pub type Stream = Box<dyn Read + Send>;

/// Opens a file by its path. A reader may open one file several times, and others that it names.
pub type Open<'a> = &'a dyn Fn(&Path) -> io::Result<Stream>;

pub(crate) struct Input<'a> {
    /// The path, as messages show it.
    pub name: String,
    path: PathBuf,
    open: Open<'a>,
}

impl<'a> Input<'a> {
    pub fn new(path: &Path, open: Open<'a>) -> Input<'a> {
        Input { name: path.display().to_string(), path: path.to_owned(), open }
    }

    pub fn extension(&self) -> String {
        self.path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn another(&self, path: &Path) -> Input<'a> {
        Input::new(path, self.open)
    }

    /// A file that this one names.
    pub fn beside(&self, relative: &str) -> Input<'a> {
        self.another(&self.path.parent().unwrap_or(Path::new("")).join(relative))
    }

    /// The file from its start, unbuffered.
    pub fn stream(&self) -> Result<Stream, MapError> {
        (self.open)(&self.path).map_err(|error| self.unreadable(&error))
    }

    /// The file as UTF-8 without a byte order mark, unbuffered. Invalid bytes pass through.
    pub fn text_stream(&self) -> Result<Stream, MapError> {
        Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.stream()?)))
    }

    pub fn bytes(&self) -> Result<Vec<u8>, MapError> {
        self.whole(self.stream()?)
    }

    pub fn text(&self) -> Result<String, MapError> {
        String::from_utf8(self.whole(self.text_stream()?)?).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + line_ends(valid);
            self.error_at(line, "this is not UTF-8 text").with_hint("save the file as UTF-8")
        })
    }

    /// For formats whose parser would call an empty file cut off.
    pub fn filled_text(&self) -> Result<String, MapError> {
        Some(self.text()?).filter(|text| !text.trim().is_empty()).ok_or_else(|| self.error("the file is empty"))
    }

    pub fn error(&self, message: impl Into<String>) -> MapError {
        MapError::in_file(&self.name, message)
    }

    pub fn error_at(&self, line: usize, message: impl Into<String>) -> MapError {
        MapError::at_line(&self.name, line, message)
    }

    pub fn unreadable(&self, error: &io::Error) -> MapError {
        match error.kind() {
            io::ErrorKind::NotFound => {
                self.error("there is no such file").with_hint("a path is relative to the file that names it")
            }
            io::ErrorKind::IsADirectory => self.error("this is a directory"),
            _ => self.error(format!("cannot read the file: {error}")),
        }
    }

    fn whole(&self, stream: Stream) -> Result<Vec<u8>, MapError> {
        let mut bytes = Vec::new();
        match stream.take(MAX_WHOLE_FILE_BYTES + 1).read_to_end(&mut bytes) {
            Ok(size) if size as u64 > MAX_WHOLE_FILE_BYTES => Err(self.error("the file is larger than 1 GB")),
            Ok(_) => Ok(bytes),
            Err(error) => Err(self.unreadable(&error)),
        }
    }
}
