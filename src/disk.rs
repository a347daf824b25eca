//! Real files: the compiler's access to them, and rewriting one in place.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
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

/// Once the model is checked: not even `--force` replaces what it is made of.
pub fn check_is_no_input(path: &Path) -> anyhow::Result<()> {
    let is_input = INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&Disk.identify(path));
    ensure!(!is_input, "{} is a part of the model; choose another name", path.display());
    Ok(())
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Creates or replaces a file in one step, so that a failure leaves no half of it.
pub fn write_whole(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let written = if path.exists() { replace(path, bytes) } else { create(path, bytes) };
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// To be asked before long work, whose result would otherwise have nowhere to go.
pub fn check_can_create(path: &Path, may_replace: bool) -> anyhow::Result<()> {
    ensure!(!path.is_dir(), "{} is a directory", path.display());
    ensure!(may_replace || !path.exists(), "{} exists; `--force` replaces it", path.display());
    tempfile::tempfile_in(directory_of(path)).map(drop).with_context(|| format!("cannot write {}", path.display()))
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let directory = directory_of(path);
    let mut new = tempfile::Builder::new().prefix(".cpss-").make_in(directory, |path| File::create_new(path))?;
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    Ok(new.persist(path).map(drop)?)
}

/// Replaces an existing file in one step, so that a failure leaves it whole. Its permissions and any symbolic link
/// to it stay.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let old = fs::metadata(&target)?;
    if old.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let mut new = tempfile::Builder::new().prefix(".cpss-").tempfile_in(target.parent().unwrap_or(&target))?;
    new.write_all(bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _only_root_may_give_a_file_away =
            fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid())));
    }
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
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

    pub fn replace(&self, path: &Path) -> io::Result<()> {
        replace(path, &self.encode())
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
