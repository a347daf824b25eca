//! A model's files with some texts replaced, which the compiler reads as it would the real ones.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use cpss_compiler::{Files, Stream};

pub type Texts = BTreeMap<PathBuf, String>;

/// A file that a repair changes.
pub struct Change {
    /// As the model names it.
    pub path: PathBuf,
    /// Its text as it was read.
    pub before: String,
    /// Its text with the edits.
    pub after: String,
}

pub struct Draft<'a> {
    files: &'a dyn Files,
    /// As first read, so that a file that is saved during the search does not disturb it.
    originals: &'a Texts,
    pub changed: Texts,
}

impl<'a> Draft<'a> {
    pub fn new(files: &'a dyn Files, originals: &'a Texts) -> Draft<'a> {
        Draft { files, originals, changed: Texts::new() }
    }

    pub fn text(&self, path: &Path) -> Option<&str> {
        self.changed.get(path).or_else(|| self.originals.get(path)).map(String::as_str)
    }

    /// The file must be one of the originals.
    pub fn text_mut(&mut self, path: &Path) -> &mut String {
        self.changed.entry(path.to_owned()).or_insert_with(|| self.originals[path].clone())
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |(path, after): (&PathBuf, &String)| {
            let before = self.originals.get(path).filter(|before| *before != after)?;
            Some(Change { path: path.clone(), before: before.clone(), after: after.clone() })
        };
        self.changed.iter().filter_map(change).collect()
    }
}

impl Files for Draft<'_> {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.text(path).map_or_else(|| self.files.read(path), |text| Ok(text.to_owned()))
    }

    fn open(&self, path: &Path) -> io::Result<Stream> {
        self.text(path).map_or_else(|| self.files.open(path), |text| Ok(Box::new(io::Cursor::new(text.to_owned()))))
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.files.identify(path)
    }

    fn version(&self, path: &Path) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.changed.get(path).hash(&mut hasher);
        Some(hasher.finish())
    }
}
