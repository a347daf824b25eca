//! `cpss merge`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cpss_study::Part;

use super::designs::Designs;
use super::study::Study;
use super::{run, sweep};
use crate::Status;
use crate::arguments::MergeArgs;
use crate::console::Console;
use crate::sheet::Destination;

pub fn merge(args: &MergeArgs, out: &mut Console) -> Result<Status> {
    let parts = read_parts(&args.parts)?;
    let mut job = parts[0].job.clone();
    job.file = args.model.clone().unwrap_or(job.file);
    ensure!(
        job.file.exists(),
        "merging needs the model, which is not at {}; give it with `--model`",
        job.file.display()
    );
    let is_sweep = !job.axes.is_empty();
    ensure!(is_sweep || args.csv.is_none(), "`--csv` is for a sweep, and these are the parts of a run");
    sweep::check_files_differ(args.csv.as_deref(), &args.output)?;
    let destination = args.csv.as_deref().map(|path| Destination::new(path, args.output.force)).transpose()?;
    let Some(mut study) = Study::new(job, Designs::new(args.message_format), args.threads)? else {
        return Ok(Status::Error);
    };
    adopt(&mut study, parts)?;
    if is_sweep {
        sweep::present(&mut study, destination, &args.output, out)
    } else {
        run::present(&mut study, &args.output, out)
    }
}

/// All the parts of one job, in order. There is at least one.
pub(super) fn read_parts(paths: &[PathBuf]) -> Result<Vec<Part>> {
    let read = |path: &PathBuf| {
        Ok((path.display().to_string(), read_part(path).with_context(|| format!("cannot merge {}", path.display()))?))
    };
    cpss_study::complete_set(paths.iter().map(read).collect::<Result<_>>()?)
}

/// Of any other file, which may have no end, only the start is read.
fn read_part(path: &Path) -> Result<Part> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(64).read_to_end(&mut bytes)?;
    if Part::recognises(&bytes) {
        file.read_to_end(&mut bytes)?;
    }
    Part::read(&bytes)
}

pub(super) fn adopt(study: &mut Study, parts: Vec<Part>) -> Result<()> {
    ensure!(parts[0].job.differing_option(&study.job).is_none(), "the parts were made with other options");
    ensure!(
        parts[0].fingerprint == study.fingerprint()?,
        "{}, or a file that it reads, is not what the parts were made from",
        study.job.file.display()
    );
    study.parts = parts;
    Ok(())
}
