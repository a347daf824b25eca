//! `cpss run --watch`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result};
use cpss_study::{Job, Reusable};
use notify::{RecursiveMode, Watcher};

use super::designs::Designs;
use super::study::Study;
use crate::arguments::RunArgs;
use crate::console::{Console, say};
use crate::snapshot::Snapshot;
use crate::{Status, interrupt};

/// A save can take an editor several steps, so the files are read this long after the first one.
const QUIET: Duration = Duration::from_millis(100);

/// Ends at Ctrl-C, with the status of the last answers.
pub fn watch(job: &Job, mut earlier: Option<Reusable>, args: &RunArgs, out: &mut Console) -> Result<Status> {
    interrupt::listen()?;
    loop {
        let files = Rc::new(Snapshot::default());
        let designs = Designs::reading(files.clone(), args.analysis.simulation.model.message_format);
        let status = Study::new(job.clone(), designs, args.analysis.threads).and_then(|study| {
            let Some(mut study) = study else { return Ok(Status::Error) };
            (study.earlier, study.keeps_fingerprints) = (earlier.take(), true);
            let status = super::run::present(&mut study, &args.output, out);
            earlier = study.earlier;
            status
        });
        out.flush()?;
        let status = status.inspect_err(|error| say!("error: {error:#}")).unwrap_or(Status::Error);
        wait_for_a_change(&files).context("cannot watch the model's files")?;
        if interrupt::was_requested() {
            return Ok(status);
        }
    }
}

fn wait_for_a_change(files: &Snapshot) -> Result<()> {
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender)?;
    say!("watching for changes; Ctrl-C ends it");
    let (mut watched, mut is_stirred) = (BTreeSet::new(), true);
    while !interrupt::was_requested() {
        if is_stirred {
            for directory in directories(files).into_iter().filter(|directory| watched.insert(directory.clone())) {
                watcher.watch(&directory, RecursiveMode::NonRecursive)?;
            }
        }
        // The first look finds what was saved while the queries were being answered.
        if is_stirred && files.has_changed() {
            std::thread::sleep(QUIET);
            return Ok(());
        }
        is_stirred = events.recv_timeout(QUIET).is_ok();
        events.try_iter().for_each(drop);
    }
    Ok(())
}

/// A file that is saved by renaming is a new one, so its directory is watched, and that of a link's target too.
fn directories(files: &Snapshot) -> Vec<PathBuf> {
    let spellings = files.paths().into_iter().flat_map(|path| [path.canonicalize(), std::path::absolute(path)]);
    spellings.filter_map(|path| Some(path.ok()?.ancestors().skip(1).find(|up| up.is_dir())?.to_owned())).collect()
}
