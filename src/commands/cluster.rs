//! Where the work of `run` and `sweep` is done: here, as one shard of many, or under Slurm.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cpss_runtime::Shard;
use cpss_study::{Job, Part};

use super::merge;
use super::study::Study;
use crate::arguments::RunArgs;
use crate::console::{Console, say};
use crate::output::{Replaces, Target};
use crate::{Status, interrupt, slurm};

/// `present` gives the answers, unless this is only a shard.
pub fn distribute(
    job: Job,
    RunArgs { analysis, output, cluster }: &RunArgs,
    out: &mut Console,
    present: impl FnOnce(&mut Study, &mut Console) -> Result<Status>,
) -> Result<Status> {
    ensure!(
        cluster.shard.is_none() || analysis.simulation.seed.is_some(),
        "`--shard` needs `--seed`, the same for every shard, since each would otherwise draw its own"
    );
    let Some(mut study) = Study::for_call(job, analysis)? else { return Ok(Status::Error) };
    if let Some(shard) = cluster.shard {
        let path = cluster.part.clone().unwrap_or_else(|| default_part(&study.job.file, shard));
        return save_shard(study, shard, &Target::claim(path, Replaces::NOTHING.unless_forced(output.force))?, out);
    }
    let Some(count) = cluster.slurm else { return present(&mut study, out) };

    let Some(finished) = slurm::run_shards(&study.job, count, analysis.threads.count, &cluster.sbatch)? else {
        return Ok(Status::NotShown);
    };
    let merged = merge::read_parts(&finished.parts).and_then(|parts| merge::adopt(&mut study, parts));
    let status = merged.and_then(|()| present(&mut study, out));
    // The parts are all there is of the answers until those have gone out.
    let status = status.and_then(|status| Ok(out.deliver().map(|()| status)?));
    if matches!(status, Ok(Status::Fine | Status::NotShown)) && !interrupt::was_requested() {
        finished.remove()?;
    } else {
        say!("The parts are kept in {}", finished.directory.display());
    }
    status
}

fn default_part(model: &Path, Shard { index, count }: Shard) -> PathBuf {
    let mut name = model.file_stem().unwrap_or_default().to_owned();
    name.push(format!(".{}-of-{count}.part", index + 1));
    name.into()
}

fn save_shard(mut study: Study, shard: Shard, file: &Target, out: &mut impl Write) -> Result<Status> {
    let (fingerprint, mut shares) = (study.fingerprint()?, Vec::new());
    for point in 0..study.point_count() {
        let Some(share) = study.share(point, shard)? else { return Ok(Status::Error) };
        if interrupt::was_requested() {
            say!("interrupted, so no part is saved");
            return Ok(Status::NotShown);
        }
        shares.push(share);
    }
    let part = Part { job: study.job, fingerprint, shard, shares };
    file.write(part.to_bytes()?)?;
    writeln!(out, "wrote {}", file.path().display())?;
    Ok(Status::Fine)
}
