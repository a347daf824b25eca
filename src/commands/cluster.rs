//! Where the work of `run` and `sweep` is done: here, as one shard of many, or under Slurm.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cpss_runtime::Shard;
use cpss_study::{Job, Part};

use super::merge;
use super::study::Study;
use crate::arguments::RunArgs;
use crate::{Status, disk, interrupt, slurm};

/// `present` gives the answers, unless this is only a shard.
pub fn distribute<Out: Write>(
    job: Job,
    RunArgs { analysis, output, cluster }: &RunArgs,
    out: &mut Out,
    present: impl FnOnce(&mut Study, &mut Out) -> Result<Status>,
) -> Result<Status> {
    ensure!(
        cluster.shard.is_none() || analysis.simulation.seed.is_some(),
        "`--shard` needs `--seed`, the same for every shard, since each would otherwise draw its own"
    );
    let Some(mut study) = Study::for_call(job, analysis)? else { return Ok(Status::Error) };
    if let Some(shard) = cluster.shard {
        let path = cluster.part.clone().unwrap_or_else(|| default_part(&study.job.file, shard));
        disk::check_is_no_input(&path)?;
        disk::check_can_create(&path, output.force)?;
        return save_shard(study, shard, &path, out);
    }
    let Some(count) = cluster.slurm else { return present(&mut study, out) };

    let Some(finished) = slurm::run_shards(&study.job, count, analysis.threads.count, &cluster.sbatch)? else {
        return Ok(Status::NotShown);
    };
    let merged = merge::read_parts(&finished.parts).and_then(|parts| merge::adopt(&mut study, parts));
    let status = merged.and_then(|()| present(&mut study, out));
    if matches!(status, Ok(Status::Fine | Status::NotShown)) && !interrupt::was_requested() {
        finished.remove()?;
    } else {
        writeln!(io::stderr(), "The parts are kept in {}", finished.directory.display())?;
    }
    status
}

fn default_part(model: &Path, Shard { index, count }: Shard) -> PathBuf {
    let mut name = model.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{}-of-{count}.part", index + 1));
    name.into()
}

fn save_shard(mut study: Study, shard: Shard, path: &Path, out: &mut impl Write) -> Result<Status> {
    let (fingerprint, mut shares) = (study.fingerprint()?, Vec::new());
    for point in 0..study.point_count() {
        let Some(share) = study.share(point, shard)? else { return Ok(Status::Error) };
        if interrupt::was_requested() {
            writeln!(io::stderr(), "interrupted, so no part is saved")?;
            return Ok(Status::NotShown);
        }
        shares.push(share);
    }
    let part = Part { job: study.job, fingerprint, shard, shares };
    disk::write_whole(path, &part.to_bytes().with_context(|| format!("cannot write {}", path.display()))?)?;
    writeln!(out, "wrote {}", path.display())?;
    Ok(Status::Fine)
}
