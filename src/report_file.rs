//! The file that `--report` names. It replaces an earlier report, and nothing else.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use cpss_report::OPENING;

use crate::disk;

#[derive(Clone)]
pub struct ReportFile(PathBuf);

impl ReportFile {
    /// Checks the path while the options are read, so before any long work.
    pub fn parser() -> impl TypedValueParser<Value = ReportFile> {
        PathBufValueParser::new().try_map(|path| match check(&path) {
            Ok(()) => Ok(ReportFile(path)),
            Err(error) => Err(format!("{error:#}")),
        })
    }

    pub fn is_at(&self, path: &Path) -> bool {
        std::path::absolute(&self.0).ok() == std::path::absolute(path).ok()
    }

    pub fn write(&self, page: &str) -> Result<()> {
        // The command may have made a file of that name meanwhile, with `--csv`.
        check(&self.0)?;
        disk::write_whole(&self.0, page.as_bytes())?;
        Ok(writeln!(io::stderr(), "wrote {}", self.0.display())?)
    }
}

fn check(path: &Path) -> Result<()> {
    ensure!(!path.to_string_lossy().ends_with(std::path::is_separator), "{} names a directory", path.display());
    disk::check_can_create(path, true)?;
    let Ok(existing) = fs::metadata(path) else { return Ok(()) };
    let mut start = Vec::new();
    if existing.is_file() {
        let read = File::open(path).and_then(|file| file.take(OPENING.len() as u64).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
    }
    let is_replaceable = existing.is_file() && (start.is_empty() || start == OPENING.as_bytes());
    ensure!(is_replaceable, "{} exists and is not a report; choose another name", path.display());
    ensure!(!existing.permissions().readonly(), "{} is read-only", path.display());
    Ok(())
}
