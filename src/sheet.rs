//! The CSV file of a sweep, and the journal beside it from which the sweep can be resumed.
//!
//! A point reaches the journal's disk before its rows are written. So however the sweep ends, the CSV is the start of
//! what the journal gives, and resuming only ever adds to it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cpss_compiler::model::Query;
use cpss_study::{Finding, Fingerprint, Job, Journal, Point};

use crate::disk;
use crate::report::Columns;

/// Where the rows may go. Nothing is written there yet.
pub struct Destination {
    path: PathBuf,
    may_replace: bool,
    /// When resuming: the journal's locked file, and what it holds.
    saved: Option<(File, Journal)>,
}

pub struct Sheet {
    path: PathBuf,
    columns: Columns,
    rows: File,
    journal: File,
    /// What the CSV held when it was resumed, from the point that is next.
    already_there: io::Cursor<Vec<u8>>,
}

fn journal_path(path: &Path) -> PathBuf {
    path.with_added_extension("resume")
}

fn lock_journal(path: &Path) -> Result<File> {
    let journal = journal_path(path);
    let file = File::options().read(true).append(true).create(true).open(&journal);
    let file = file.with_context(|| format!("cannot write {}", journal.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another sweep is writing {}", path.display()),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

impl Destination {
    pub fn new(path: &Path, may_replace: bool) -> Result<Destination> {
        ensure!(
            may_replace || !path.exists() || !journal_path(path).exists(),
            "{} exists; `cpss sweep --resume` goes on with it, and `--force` replaces it",
            path.display()
        );
        disk::check_can_create(path, may_replace)?;
        // The journal of rows that were deleted is of no more use, but another file of that name may be.
        let journal = journal_path(path);
        disk::check_can_create(
            &journal,
            may_replace || fs::read(&journal).is_ok_and(|bytes| Journal::recognises(&bytes)),
        )?;
        Ok(Destination { path: path.to_owned(), may_replace, saved: None })
    }

    /// If nothing was saved yet, the sweep starts afresh.
    pub fn resume(path: &Path) -> Result<Destination> {
        let refusal = || format!("cannot resume {}", path.display());
        let is_empty = |path: &Path| fs::metadata(path).map_or(true, |file| file.len() == 0);
        if is_empty(&journal_path(path)) {
            ensure!(is_empty(path), "{}: {} is missing", refusal(), journal_path(path).display());
            writeln!(io::stderr(), "{} has no rows yet, so the sweep starts from its first point", path.display())?;
            return Destination::new(path, true);
        }
        let (mut file, mut bytes) = (lock_journal(path)?, Vec::new());
        file.read_to_end(&mut bytes).with_context(refusal)?;
        let journal =
            Journal::read(&bytes).with_context(|| format!("{} from {}", refusal(), journal_path(path).display()))?;
        Ok(Destination { path: path.to_owned(), may_replace: false, saved: Some((file, journal)) })
    }

    pub fn saved_seed(&self) -> Option<u64> {
        self.saved.as_ref().map(|(_, journal)| journal.job.settings.seed)
    }

    /// Also gives the findings of the points that were saved. Each must be added again.
    pub fn open(self, job: &Job, fingerprint: Fingerprint, queries: &[Query]) -> Result<(Sheet, Vec<Vec<Finding>>)> {
        let Destination { path, may_replace, saved } = self;
        disk::check_is_no_input(&path)?;
        let unwritable = || format!("cannot write {}", path.display());
        let (mut options, mut already_there) = (File::options(), Vec::new());
        let (journal, rows, findings) = if let Some((file, journal)) = saved {
            journal.check_is_of(job, fingerprint).with_context(|| format!("cannot resume {}", path.display()))?;
            let mut rows = options.read(true).append(true).create(true).open(&path).with_context(unwritable)?;
            rows.read_to_end(&mut already_there)?;
            file.set_len(journal.whole_length as u64)?;
            (file, rows, journal.findings)
        } else {
            let (opening, mut file) = (Journal::opening(job, fingerprint)?, lock_journal(&path)?);
            let rows = options.write(true).create(true).truncate(true).create_new(!may_replace).open(&path);
            let rows = rows.with_context(unwritable)?;
            file.set_len(0).and_then(|()| file.write_all(&opening)).with_context(unwritable)?;
            (file, rows, Vec::new())
        };
        let (columns, already_there) = (Columns::new(job, queries), io::Cursor::new(already_there));
        let mut sheet = Sheet { path, columns, rows, journal, already_there };
        sheet.extend(&sheet.columns.header()?)?;
        Ok((sheet, findings))
    }
}

impl Sheet {
    /// A point that is not new came from the journal.
    pub fn add(&mut self, point: &Point, is_new: bool) -> Result<()> {
        if is_new {
            let entry = Journal::entry(&point.findings.iter().map(|(_, finding)| finding).collect::<Vec<_>>())?;
            let saved = self.journal.write_all(&entry).and_then(|()| self.journal.sync_data());
            saved.with_context(|| format!("cannot write {}", journal_path(&self.path).display()))?;
        }
        self.extend(&self.columns.rows(point)?)
    }

    /// Writes as much of `text` as is not there yet.
    fn extend(&mut self, text: &[u8]) -> Result<()> {
        let mut there = vec![0; text.len()];
        let length = self.already_there.read(&mut there)?;
        ensure!(
            there[..length] == text[..length],
            "cannot resume {}: it has been edited; move it away, and `--resume` will write the saved rows again",
            self.path.display()
        );
        self.rows.write_all(&text[length..]).with_context(|| format!("cannot write {}", self.path.display()))
    }
}
