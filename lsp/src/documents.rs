//! The text of each file: the editor's if it is open there, and otherwise the disk's.
//!
//! A file is known by its canonical path, and a module of the standard library by the compiler's name for it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{fs, io};

use cpss_compiler::{Files, Stream, library_path};
use lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};
use tempfile::TempDir;

use crate::positions::Lines;
use crate::uri;

/// A model that only imports the whole library, through which a module is checked when it is opened.
pub const LIBRARY_MODEL: &str = "<std>";

pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
    /// Unlike the editor's version, this is never used twice.
    revision: u64,
}

pub struct Documents<'d> {
    disk: &'d dyn Files,
    pub open: BTreeMap<PathBuf, Document>,
    revisions: u64,
    hasher: RandomState,
    /// The library's modules as real files, since every editor can open those.
    library: OnceCell<Option<TempDir>>,
}

impl<'d> Documents<'d> {
    pub fn new(disk: &'d dyn Files) -> Documents<'d> {
        Documents { disk, open: BTreeMap::new(), revisions: 0, hasher: RandomState::new(), library: OnceCell::new() }
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.revisions += 1;
        self.open.insert(self.path(&uri), Document { uri, version, text, revision: self.revisions });
    }

    pub fn change(&mut self, path: &Path, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(document) = self.open.get_mut(path) else { return };
        for change in changes {
            let replaced = change.range.map_or(0..document.text.len(), |range| {
                let lines = Lines::new(&document.text);
                let [start, end] = [range.start, range.end].map(|position| lines.offset(&document.text, position));
                start.min(end)..start.max(end)
            });
            document.text.replace_range(replaced, &change.text);
        }
        self.revisions += 1;
        (document.version, document.revision) = (version, self.revisions);
    }

    pub fn path(&self, uri: &Uri) -> PathBuf {
        let Some(path) = uri::to_path(uri).map(|path| self.identify(&path)) else { return uri.as_str().into() };
        let directory = self.library.get().and_then(Option::as_ref);
        let is_copy =
            |module: &&str| directory.is_some_and(|directory| self.identify(&copy_of(module, directory)) == path);
        modules().find(is_copy).map_or(path, library_path)
    }

    pub fn uri(&self, path: &Path) -> Option<Uri> {
        if let Some(document) = self.open.get(path) {
            return Some(document.uri.clone());
        }
        match module_at(path) {
            Some(module) => {
                uri::from_path(&copy_of(module, self.library.get_or_init(|| copy_library().ok()).as_ref()?))
            }
            None => uri::from_path(path),
        }
    }
}

impl Files for Documents<'_> {
    fn read(&self, path: &Path) -> io::Result<String> {
        if path == Path::new(LIBRARY_MODEL) {
            return Ok(modules().map(|module| format!("import {module};\n")).collect());
        } else if let Some(document) = self.open.get(&self.identify(path)) {
            return Ok(document.text.clone());
        }
        refuse_special_file(path).and_then(|()| self.disk.read(path))
    }

    fn open(&self, path: &Path) -> io::Result<Stream> {
        match self.open.get(&self.identify(path)) {
            Some(document) => Ok(Box::new(io::Cursor::new(document.text.clone()))),
            None => refuse_special_file(path).and_then(|()| self.disk.open(path)),
        }
    }

    /// Goes by the directory if the file is not saved yet, so that saving does not make it another.
    fn identify(&self, path: &Path) -> PathBuf {
        match path.parent().zip(path.file_name()) {
            Some((directory, name)) if !path.exists() => self.disk.identify(directory).join(name),
            _ => self.disk.identify(path),
        }
    }

    fn version(&self, path: &Path) -> Option<u64> {
        if let Some(document) = self.open.get(&self.identify(path)) {
            return Some(document.revision);
        }
        let found = fs::metadata(path).ok()?;
        Some(self.hasher.hash_one((found.modified().ok()?, found.len())))
    }
}

/// A pipe would block the server, and the standard input is its line to the editor.
fn refuse_special_file(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(found) if !found.is_file() && !found.is_dir() => Err(io::Error::other("it is not a regular file")),
        _ => Ok(()),
    }
}

pub fn modules() -> impl Iterator<Item = &'static str> {
    cpss_stdlib::MODULES.iter().map(|(module, _)| *module)
}

/// The module of the standard library that a path stands for.
pub fn module_at(path: &Path) -> Option<&'static str> {
    modules().find(|module| library_path(module) == path)
}

fn copy_of(module: &str, directory: &TempDir) -> PathBuf {
    directory.path().join(format!("{module}.cpss"))
}

fn copy_library() -> io::Result<TempDir> {
    let directory = TempDir::with_prefix("cpss-library-")?;
    for (module, text) in cpss_stdlib::MODULES {
        let path = copy_of(module, &directory);
        fs::write(&path, text)?;
        let mut permissions = fs::metadata(&path)?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(directory)
}
