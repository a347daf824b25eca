//! The CSV file of a sweep, and the journal beside it from which the sweep can be resumed.
//!
//! A point reaches the journal's disk before its rows are written. So however the sweep ends, the CSV is the start of
//! what the journal gives, and resuming only ever adds to it.

use std::fs::{self, TryLockError};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cpss_compiler::model::Query;
use cpss_study::{Finding, Fingerprint, Job, Journal, Point};

use crate::console::say;
use crate::output::{self, Log, Replaces, Target};
use crate::report::Columns;

/// Where the rows may go. Nothing is written there yet.
pub struct Destination {
    rows: Target,
    journal: Beginning,
}

enum Beginning {
    Afresh(Target),
    /// The journal's locked file, and what it holds.
    Resumed(Log, Box<Journal>),
}

pub struct Sheet {
    path: PathBuf,
    columns: Columns,
    rows: Log,
    journal: Log,
    /// What the CSV held when it was opened, from the point that is next.
    already_there: io::Cursor<Vec<u8>>,
}

fn journal_path(path: &Path) -> PathBuf {
    path.with_added_extension("resume")
}

fn lock_journal(path: &Path) -> Result<Log> {
    let journal = Log::open(&journal_path(path))?;
    match journal.file.try_lock() {
        Err(TryLockError::WouldBlock) => bail!("another sweep is writing {}", path.display()),
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(journal),
    }
}

impl Destination {
    pub fn new(path: &Path, is_forced: bool) -> Result<Destination> {
        const RESUMABLE: Replaces =
            Replaces::Only(|_| false, "exists; `cpss sweep --resume` goes on with it, and `--force` replaces it");
        // The journal of rows that were deleted is of no more use, but another file of that name may be.
        const OLD_JOURNAL: Replaces = Replaces::Only(Journal::recognises, "exists; `--force` replaces it");
        let journal = journal_path(path);
        let old_rows = if journal.exists() { RESUMABLE } else { Replaces::NOTHING };
        let rows = Target::claim(path, old_rows.unless_forced(is_forced))?;
        Ok(Destination {
            rows,
            journal: Beginning::Afresh(Target::claim(journal, OLD_JOURNAL.unless_forced(is_forced))?),
        })
    }

    /// If nothing was saved yet, the sweep starts afresh.
    pub fn resume(path: &Path) -> Result<Destination> {
        let refusal = || format!("cannot resume {}", path.display());
        let is_empty = |path: &Path| fs::metadata(path).map_or(true, |file| file.len() == 0);
        if is_empty(&journal_path(path)) {
            ensure!(is_empty(path), "{}: {} is missing", refusal(), journal_path(path).display());
            say!("{} has no rows yet, so the sweep starts from its first point", path.display());
            return Destination::new(path, true);
        }
        let mut file = lock_journal(path)?;
        let journal = Journal::read(&file.contents()?);
        let journal = journal.with_context(|| format!("{} from {}", refusal(), journal_path(path).display()))?;
        Ok(Destination {
            rows: Target::claim(path, Replaces::AnyOutput)?,
            journal: Beginning::Resumed(file, Box::new(journal)),
        })
    }

    pub fn saved_seed(&self) -> Option<u64> {
        if let Beginning::Resumed(_, journal) = &self.journal { Some(journal.job.settings.seed) } else { None }
    }

    /// Also gives the findings of the points that were saved. Each must be added again.
    pub fn open(self, job: &Job, fingerprint: Fingerprint, queries: &[Query]) -> Result<(Sheet, Vec<Vec<Finding>>)> {
        let (path, columns) = (self.rows.path().to_owned(), Columns::new(job, queries));
        let header = columns.header()?;
        let (journal, findings) = match self.journal {
            Beginning::Resumed(log, saved) => {
                saved.check_is_of(job, fingerprint).with_context(|| format!("cannot resume {}", path.display()))?;
                log.file.set_len(saved.whole_length as u64)?;
                if !path.exists() {
                    self.rows.write(&header)?;
                }
                (log, saved.findings)
            }
            Beginning::Afresh(journal) => {
                let _is_not_in_use = journal.path().exists().then(|| lock_journal(&path)).transpose()?;
                output::write_all(&[(journal, &Journal::opening(job, fingerprint)?), (self.rows, &header)])?;
                (lock_journal(&path)?, Vec::new())
            }
        };
        let mut rows = Log::open(&path)?;
        let mut sheet = Sheet { already_there: io::Cursor::new(rows.contents()?), path, columns, rows, journal };
        sheet.extend(&header)?;
        Ok((sheet, findings))
    }
}

impl Sheet {
    /// A point that is not new came from the journal.
    pub fn add(&mut self, point: &Point, is_new: bool) -> Result<()> {
        if is_new {
            let findings = Vec::from_iter(point.findings.iter().map(|(_, finding)| finding));
            self.journal.append(&Journal::entry(&findings)?)?;
            self.journal.sync()?;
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
        if length == text.len() { Ok(()) } else { self.rows.append(&text[length..]) }
    }
}
