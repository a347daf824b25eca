//! Reads the real files of a model.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cpss_compiler::{Files, Stream};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The largest source, in UTF-16.
const MAX_FILE_BYTES: u64 = 2 * cpss_grammar::MAX_SOURCE_BYTES as u64 + 2;

/// The sources and maps that this process has read.
static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub struct Disk;

impl Disk {
    fn note_input(&self, path: &Path) {
        INPUTS.lock().unwrap_or_else(PoisonError::into_inner).insert(self.identify(path));
    }
}

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.note_input(path);
        TextFile::read(path).map(|file| file.text)
    }

    fn open(&self, path: &Path) -> io::Result<Stream> {
        self.note_input(path);
        Ok(Box::new(File::open(path)?))
    }

    fn identify(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
    }
}

/// Whether this process has read the file as a part of a model.
pub fn is_input(path: &Path) -> bool {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&Disk.identify(path))
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

pub struct TextFile {
    /// Without the byte order mark.
    pub text: String,
    /// The encoding that the byte order mark names. A file without one is UTF-8.
    pub mark: Option<&'static Encoding>,
}

impl TextFile {
    pub fn read(path: &Path) -> io::Result<TextFile> {
        let mut bytes = Vec::new();
        if File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MB", cpss_grammar::MAX_SOURCE_BYTES >> 20)));
        }
        let mark = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        match UTF_8.decode(&bytes) {
            (text, _, false) => Ok(TextFile { text: text.into_owned(), mark }),
            _ => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
        }
    }

    /// `encoding_rs` reads UTF-16, but does not write it.
    pub fn encode(&self) -> Vec<u8> {
        let text = self.mark.map_or("", |_| "\u{feff}").to_owned() + &self.text;
        match self.mark {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }
}
