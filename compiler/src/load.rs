//! Reads a model's file and all that it imports.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use cpss_grammar::ast::{Import, Item, Name};
use cpss_grammar::{Code, Diagnostic, FileId, MAX_SOURCE_BYTES, SourceFile, Sources, Span, did_you_mean};
use cpss_maps::Stream;

/// How the compiler reaches files. It does no IO of its own.
pub trait Files {
    /// The text of a source file. For files on disk, `std::fs::read_to_string` will do.
    fn read(&self, path: &Path) -> io::Result<String>;

    /// For maps, which may be large, or no text.
    fn open(&self, path: &Path) -> io::Result<Stream> {
        Ok(Box::new(io::Cursor::new(self.read(path)?)))
    }

    /// The same for every spelling of one file's path.
    fn identify(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    /// A number that changes whenever the file does. Without one, a map is read again at each check.
    fn version(&self, _path: &Path) -> Option<u64> {
        None
    }
}

/// Files in memory, by path.
impl Files for &[(&str, &str)] {
    fn read(&self, path: &Path) -> io::Result<String> {
        let file = self.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| (*text).to_owned()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

pub(crate) struct Loader<'a> {
    files: &'a dyn Files,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    seen: HashSet<PathBuf>,
    /// The items of an imported file stand where it is first imported, which fixes the order of deployment.
    pub items: Vec<Item>,
    /// Whether to guess at the items of a file with syntax errors.
    pub repairs: bool,
}

/// What stands for the path of a module of the standard library.
pub fn library_path(module: &str) -> PathBuf {
    PathBuf::from(format!("<{module}>"))
}

/// A path as written in `file`, which it is relative to.
pub(crate) fn relative_to(sources: &Sources, file: FileId, path: &str) -> PathBuf {
    sources.file(file).path.parent().unwrap_or(Path::new("")).join(path)
}

fn cannot_read(path: &Path, error: &io::Error) -> String {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a directory".to_owned(),
        _ => error.to_string(),
    };
    format!("cannot read `{}`: {reason}", path.display())
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a dyn Files) -> Loader<'a> {
        let (sources, diagnostics, seen, items) = Default::default();
        Loader { files, sources, diagnostics, seen, items, repairs: false }
    }

    pub fn load_file(&mut self, path: PathBuf, imported_at: Option<Span>) {
        if !self.seen.insert(self.files.identify(&path)) {
            return;
        }
        let error = match self.files.read(&path) {
            Ok(text) if text.len() <= MAX_SOURCE_BYTES => {
                return self.add(SourceFile { path, text, is_library: false });
            }
            Ok(_) => {
                Diagnostic::new(Code::Limit, format!("`{}` is over {} MB", path.display(), MAX_SOURCE_BYTES >> 20))
            }
            Err(error) => Diagnostic::new(Code::Import, cannot_read(&path, &error)),
        };
        self.diagnostics.push(match imported_at {
            Some(span) => error.label(span, "imported here").hint("a path is relative to the file that names it"),
            None => error,
        });
    }

    fn load_library(&mut self, parts: &[Name]) {
        let name = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(".");
        let names = || cpss_stdlib::MODULES.iter().map(|(name, _)| *name);
        let Some((_, text)) = cpss_stdlib::MODULES.iter().find(|(module, _)| *module == name) else {
            let error = Diagnostic::new(Code::Import, format!("the standard library has no module `{name}`"))
                .label(parts[0].span.to(parts[parts.len() - 1].span), "unknown module")
                .hint(format!(
                    "it has {}; a file is imported as `import \"file.cpss\";`",
                    names().collect::<Vec<_>>().join(", ")
                ));
            return self.diagnostics.push(error.prefer_hint(did_you_mean(&name, names())));
        };
        let path = library_path(&name);
        if self.seen.insert(path.clone()) {
            self.add(SourceFile { path, text: (*text).to_owned(), is_library: true });
        }
    }

    fn add(&mut self, file: SourceFile) {
        let id = self.sources.add(file);
        let text = &self.sources.file(id).text;
        let (mut items, diagnostics) = cpss_grammar::parse(id, text);
        if self.repairs && !diagnostics.is_empty() {
            items = cpss_grammar::parse_repaired(id, text);
        }
        self.diagnostics.extend(diagnostics);
        for item in items {
            match item {
                Item::Import(Import::File(path)) => {
                    crate::with_stack(|| self.load_file(relative_to(&self.sources, id, &path.text), Some(path.span)));
                }
                Item::Import(Import::Library(parts)) => self.load_library(&parts),
                item => self.items.push(item),
            }
        }
    }
}
