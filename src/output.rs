//! The one way in which files are written. Neither a full disk nor Ctrl-C leaves half of one.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::{disk, interrupt};

/// The mark of a file that cpss wrote lies within this many bytes of its start.
const MARK_BYTES: u64 = 8192;

/// Which existing file may be replaced. It is never a directory, a device or a read-only file.
#[derive(Clone, Copy)]
pub enum Replaces {
    /// One whose start passes the test. The words follow the name of any other in the error.
    Only(fn(&[u8]) -> bool, &'static str),
    /// Any that the model is not made of.
    AnyOutput,
    /// Any, as the file is a new version of it.
    Original,
}

impl Replaces {
    pub const NOTHING: Replaces = Replaces::Only(|_| false, "exists; `--force` replaces it");

    pub fn unless_forced(self, is_forced: bool) -> Replaces {
        if is_forced { Replaces::AnyOutput } else { self }
    }
}

/// A path that a file can be written to.
#[derive(Clone)]
pub struct Target {
    path: PathBuf,
    replaces: Replaces,
}

/// A whole file under a temporary name, which goes when this is dropped.
struct Staged {
    file: TempPath,
    destination: PathBuf,
    is_new: bool,
}

impl Target {
    /// To be called before long work, whose result would otherwise have nowhere to go.
    pub fn claim(path: impl Into<PathBuf>, replaces: Replaces) -> Result<Target> {
        let target = Target { path: path.into(), replaces };
        let (destination, _) = target.check()?;
        tempfile::tempfile_in(directory_of(&destination)).with_context(|| unwritable(&target.path))?;
        Ok(target)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_at(&self, path: &Path) -> bool {
        path::absolute(&self.path).ok() == path::absolute(path).ok()
    }

    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        write_all(&[(self.clone(), bytes)])
    }

    /// Where the path leads, and the file that is there.
    fn check(&self) -> Result<(PathBuf, Option<Metadata>)> {
        let (path, name) = (&self.path, self.path.display());
        ensure!(!path.to_string_lossy().ends_with(path::is_separator), "{name} names a directory");
        if fs::symlink_metadata(path).is_err() {
            return Ok((path.clone(), None));
        }
        let old = fs::metadata(path).with_context(|| format!("cannot follow the link {name}"))?;
        ensure!(!old.is_dir(), "{name} is a directory");
        ensure!(old.is_file(), "{name} is not a regular file");
        let is_original = matches!(self.replaces, Replaces::Original);
        ensure!(is_original || !disk::is_input(path), "{name} is a part of the model; choose another name");
        if let Replaces::Only(is_replaceable, refusal) = self.replaces
            && !start_of(path).is_ok_and(|start| is_replaceable(&start))
        {
            bail!("{name} {refusal}");
        }
        ensure!(!old.permissions().readonly(), "{}: it is read-only", unwritable(path));
        Ok((fs::canonicalize(path).with_context(|| unwritable(path))?, Some(old)))
    }

    fn stage(&self, bytes: &[u8]) -> Result<Staged> {
        // The model may have been read since the claim, or a file made.
        let (destination, old) = self.check()?;
        let stage = || {
            let mut file = beside(&destination, |path| File::create_new(path))?;
            old.iter().try_for_each(|old| inherit(file.as_file(), old))?;
            file.as_file_mut().write_all(bytes)?;
            file.as_file().sync_all().map(|()| file.into_temp_path())
        };
        Ok(Staged { file: stage().with_context(|| unwritable(&self.path))?, destination, is_new: old.is_none() })
    }
}

/// Writes all the files, in their order, or none. One that is replaced keeps its permissions and any symbolic link to it.
pub fn write_all(files: &[(Target, impl AsRef<[u8]>)]) -> Result<()> {
    let _whole = interrupt::hold_off()?;
    let staged = files.iter().map(|(target, bytes)| target.stage(bytes.as_ref())).collect::<Result<Vec<_>>>()?;
    let mut placed = Vec::new();
    for (index, file) in staged.into_iter().enumerate() {
        let destination = file.destination.clone();
        match file.place(index + 1 < files.len()) {
            Ok(old) => placed.push((destination, old)),
            Err(error) => {
                for (path, old) in placed {
                    let _nothing_more_to_try = old.map_or_else(|| fs::remove_file(&path), |old| fs::rename(old, &path));
                }
                return Err(error).with_context(|| unwritable(files[index].0.path()));
            }
        }
    }
    Ok(())
}

impl Staged {
    /// If it `may_be_undone`, gives any file that it has replaced.
    fn place(self, may_be_undone: bool) -> io::Result<Option<TempPath>> {
        let Staged { file, destination, is_new } = self;
        if is_new {
            match file.persist_noclobber(&destination) {
                // Some file systems cannot promise that nothing is replaced.
                Err(refusal) if refusal.error.kind() != io::ErrorKind::AlreadyExists => {
                    refusal.path.persist(&destination)?
                }
                placed => placed?,
            }
            return Ok(None);
        }
        // Some file systems have no hard links.
        let keep =
            |spare: &Path| fs::hard_link(&destination, spare).or_else(|_| fs::copy(&destination, spare).map(drop));
        let old = may_be_undone.then(|| beside(&destination, keep)).transpose()?;
        file.persist(&destination)?;
        Ok(old.map(NamedTempFile::into_temp_path))
    }
}

/// A file that grows by whole pieces.
pub struct Log {
    pub file: File,
    path: PathBuf,
}

impl Log {
    /// The file must exist.
    pub fn open(path: &Path) -> Result<Log> {
        Target { path: path.to_owned(), replaces: Replaces::AnyOutput }.check()?;
        let file = File::options().read(true).append(true).open(path).with_context(|| unwritable(path))?;
        Ok(Log { file, path: path.to_owned() })
    }

    pub fn contents(&mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.file.read_to_end(&mut bytes).with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok(bytes)
    }

    /// Adds the whole piece, or leaves the file as it was.
    pub fn append(&mut self, piece: &[u8]) -> Result<()> {
        let _whole = interrupt::hold_off()?;
        let appended = self
            .file
            .metadata()
            .and_then(|before| self.file.write_all(piece).inspect_err(|_| drop(self.file.set_len(before.len()))));
        appended.with_context(|| unwritable(&self.path))
    }

    /// Waits until all pieces have reached the disk.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().with_context(|| unwritable(&self.path))
    }
}

/// Makes a write beyond `ulimit -f` fail like one to a full disk, where it would end the process.
pub fn survive_size_limit() {
    #[cfg(unix)]
    let _then_it_ends = nix::sys::signal::SigSet::from(nix::sys::signal::Signal::SIGXFSZ).thread_block();
}

fn unwritable(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."))
}

fn beside<F>(path: &Path, make: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".cpss-").make_in(directory_of(path), make)
}

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(MARK_BYTES).read_to_end(&mut start).map(|_| start)
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _only_root_may_give_a_file_away =
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}
