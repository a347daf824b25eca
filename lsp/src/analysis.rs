//! What the compiler has found out about one model.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use cpss_compiler::index::Index;
use cpss_compiler::{Checked, Files, MapCache, Stream};
use cpss_grammar::{Diagnostic, FileId, Sources, Span, Token};
use lsp_types::{Position, Range};

use crate::positions::Lines;

pub type Lexeme = (usize, Token, usize);

/// Texts to check in place of those of some files.
pub type Drafts = HashMap<PathBuf, String>;

pub struct Analysis {
    pub main: PathBuf,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    files: Vec<File>,
    /// Each file that the compiler asked for, with the version that it had.
    inputs: HashMap<PathBuf, Option<u64>>,
}

struct File {
    path: PathBuf,
    lines: OnceCell<Lines>,
    tokens: OnceCell<Vec<Lexeme>>,
}

impl Analysis {
    /// An analysis of drafts is only asked about names and errors, so it has no lints.
    pub fn new(files: &dyn Files, main: &Path, drafts: &Drafts, maps: &mut MapCache) -> Analysis {
        let reader = Reader { files, drafts, inputs: RefCell::default() };
        let (Checked { sources, mut diagnostics, model }, index) = cpss_compiler::inspect(&reader, main, maps);
        if let Some(model) = model.filter(|_| drafts.is_empty()) {
            diagnostics.extend(cpss_compiler::lint(&cpss_compiler::integrate(model)));
        }
        let paths = sources.files().iter().map(|file| files.identify(&file.path));
        let files = paths.map(|path| File { path, lines: OnceCell::new(), tokens: OnceCell::new() }).collect();
        Analysis { main: main.to_owned(), sources, diagnostics, index, files, inputs: reader.inputs.into_inner() }
    }

    pub fn is_current(&self, files: &dyn Files) -> bool {
        self.inputs.iter().all(|(path, version)| files.version(path) == *version)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error())
    }

    pub fn file_ids(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn file_id(&self, path: &Path) -> Option<FileId> {
        self.file_ids().find(|file| self.path(*file) == path)
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.files[file.0 as usize].path
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.sources.file(file).text
    }

    pub fn is_library(&self, file: FileId) -> bool {
        self.sources.file(file).is_library
    }

    pub fn tokens(&self, file: FileId) -> &[Lexeme] {
        self.files[file.0 as usize].tokens.get_or_init(|| cpss_grammar::lexemes(self.text(file)))
    }

    pub fn range(&self, span: Span) -> Range {
        self.lines(span.file).range(span.range())
    }

    pub fn offset(&self, file: FileId, position: Position) -> usize {
        self.lines(file).offset(self.text(file), position)
    }

    fn lines(&self, file: FileId) -> &Lines {
        self.files[file.0 as usize].lines.get_or_init(|| Lines::new(self.text(file)))
    }
}

/// Gives the compiler the drafts, and notes what it reads.
struct Reader<'a> {
    files: &'a dyn Files,
    drafts: &'a Drafts,
    inputs: RefCell<HashMap<PathBuf, Option<u64>>>,
}

impl Files for Reader<'_> {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.version(path);
        self.drafts.get(&self.identify(path)).map_or_else(|| self.files.read(path), |draft| Ok(draft.clone()))
    }

    fn open(&self, path: &Path) -> io::Result<Stream> {
        self.version(path);
        self.files.open(path)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        self.files.identify(path)
    }

    fn version(&self, path: &Path) -> Option<u64> {
        *self.inputs.borrow_mut().entry(path.to_owned()).or_insert_with(|| self.files.version(path))
    }
}
