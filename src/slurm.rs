//! Runs the shards of a job as a Slurm array job. The nodes must see this program and this directory at the same paths.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, bail, ensure};
use cpss_study::Job;

use crate::console::say;
use crate::interrupt;
use crate::output::{Replaces, Target};

const GLANCE: Duration = Duration::from_millis(200);
/// The controller serves a whole cluster, so it is asked ever more rarely, up to this.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);
/// A controller may be restarting.
const TOLERATED_FAILURES: u32 = 10;
const SHOWN_LOG_LINES: usize = 20;

/// The files of an array job.
pub struct Workspace {
    pub directory: PathBuf,
    /// One for each task.
    pub parts: Vec<PathBuf>,
}

struct Submitted {
    id: String,
    cluster: Option<String>,
}

/// Gives nothing after Ctrl-C. Unless every shard has saved its part, the files stay.
pub fn run_shards(job: &Job, count: u64, threads: Option<u16>, sbatch_options: &[String]) -> Result<Option<Workspace>> {
    interrupt::listen()?;
    let scratch =
        tempfile::Builder::new().prefix("cpss-slurm-").tempdir_in(".").context("cannot make a directory here")?;
    // A relative name of letters and digits has nothing that sbatch would expand.
    let directory = PathBuf::from(scratch.path().file_name().unwrap_or_default());
    Target::claim(directory.join("task.sh"), Replaces::NOTHING)?.write(script(job, count, threads, &directory)?)?;
    let submitted = submit(&directory, count, sbatch_options)?;
    let _stays = scratch.keep();
    let parts = (1..=count).map(|task| directory.join(format!("{task}.part"))).collect();
    let workspace = Workspace { directory, parts };
    let kept = format!("the finished parts are kept in {}", workspace.directory.display());
    say!("submitted Slurm job {} with {count} tasks", submitted.id);

    submitted.wait_for(&workspace).with_context(|| format!("lost sight of Slurm job {}; {kept}", submitted.id))?;
    if interrupt::was_requested() {
        let cancelled =
            call(submitted.command("scancel").arg(&submitted.id)).and_then(|output| succeeded(output, "scancel"));
        cancelled.with_context(|| format!("Slurm job {} may still be running; {kept}", submitted.id))?;
        say!("cancelled Slurm job {}; {kept}", submitted.id);
        return Ok(None);
    }
    workspace.check_is_complete().map(|()| Some(workspace))
}

/// It takes the task's number as an argument too, so that a failed one can be repeated by hand.
fn script(job: &Job, count: u64, threads: Option<u16>, directory: &Path) -> Result<String> {
    let quoted = |path: &Path| {
        let text =
            path.to_str().with_context(|| format!("`--slurm` needs paths in UTF-8, unlike {}", path.display()))?;
        anyhow::Ok(shell_words::quote(text).into_owned())
    };
    let (here, program) = (quoted(&env::current_dir()?)?, quoted(&env::current_exe()?)?);
    let (arguments, model, directory) = (shell_words::join(job.arguments()), quoted(&job.file)?, quoted(directory)?);
    let threads = threads.map_or("${SLURM_CPUS_ON_NODE:+--threads=$SLURM_CPUS_ON_NODE}".to_owned(), |threads| {
        format!("--threads={threads}")
    });
    Ok(format!(
        "#!/bin/sh\n\
         task=${{1:-$SLURM_ARRAY_TASK_ID}}\n\
         cd {here} || exit\n\
         exec {program} {arguments} {threads} --shard=\"$task/{count}\" --part={directory}/\"$task.part\" --force -- {model}\n"
    ))
}

fn submit(directory: &Path, count: u64, options: &[String]) -> Result<Submitted> {
    if let Some(option) = options.iter().find(|option| !option.starts_with('-')) {
        bail!("`--sbatch` takes a whole option, as in `--sbatch=--time=30`, and `{option}` is none");
    }
    let mut sbatch = Command::new("sbatch");
    // Of an option that is given twice, the last one counts.
    sbatch.arg("--job-name=cpss").args(options).args(["--parsable", &format!("--array=1-{count}")]);
    sbatch.arg(format!("--output={}/%a.log", directory.display())).arg(directory.join("task.sh"));
    let answer = succeeded(call(&mut sbatch)?, "sbatch")?;
    let mut fields = answer.lines().last().unwrap_or_default().trim().split(';').map(str::to_owned);
    let id = fields.next().filter(|id| id.parse::<u64>().is_ok());
    Ok(Submitted { id: id.with_context(|| format!("sbatch named no job: {}", answer.trim()))?, cluster: fields.next() })
}

fn call(command: &mut Command) -> Result<Output> {
    // Ctrl-C must not end sbatch between its submitting a job and naming it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
        .output()
        .with_context(|| format!("cannot start `{}`; is Slurm installed here?", command.get_program().display()))
}

fn succeeded(output: Output, program: &str) -> Result<String> {
    ensure!(output.status.success(), "{program} failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

impl Submitted {
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.args(self.cluster.iter().map(|cluster| format!("--clusters={cluster}")));
        command
    }

    fn is_queued(&self) -> Result<bool> {
        let mut squeue = self.command("squeue");
        squeue.args(["--noheader", "--format=%F", &format!("--jobs={}", self.id)]);
        // The user's own filters could hide the job.
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SQUEUE_")) {
            squeue.env_remove(name);
        }
        let output = call(&mut squeue)?;
        let is_forgotten = String::from_utf8_lossy(&output.stderr).contains("Invalid job id");
        Ok(!is_forgotten && succeeded(output, "squeue")?.lines().any(|line| line.trim() == self.id))
    }

    /// Until all parts are there, the job has left the queue, or Ctrl-C.
    fn wait_for(&self, workspace: &Workspace) -> Result<()> {
        let (mut asked, mut silence, mut failures) = (Instant::now(), Duration::from_secs(1), 0);
        let mut awaited = workspace.parts.iter().peekable();
        while !interrupt::was_requested() {
            while awaited.next_if(|part| part.exists()).is_some() {}
            if awaited.peek().is_none() {
                break;
            }
            if asked.elapsed() >= silence {
                match self.is_queued() {
                    Ok(false) => break,
                    Ok(true) => failures = 0,
                    Err(error) if failures == TOLERATED_FAILURES => return Err(error),
                    Err(_) => failures += 1,
                }
                (asked, silence) = (Instant::now(), LONGEST_SILENCE.min(silence.mul_f64(1.2)));
            }
            thread::sleep(GLANCE);
        }
        Ok(())
    }
}

impl Workspace {
    fn check_is_complete(&self) -> Result<()> {
        // Listing a directory makes a network file system forget which files were missing from it.
        let _refreshed = fs::read_dir(&self.directory).map(Iterator::count);
        let failed: Vec<usize> = (1..=self.parts.len()).filter(|task| !self.parts[task - 1].exists()).collect();
        let Some(first) = failed.first() else { return Ok(()) };
        let log = self.directory.join(format!("{first}.log"));
        let text = fs::read(&log).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default();
        let lines: Vec<String> = text.lines().map(|line| format!("\n  {line}")).collect();
        let ending = if lines.is_empty() {
            "is empty; the task may never have started".to_owned()
        } else {
            format!("ends:{}", lines[lines.len().saturating_sub(SHOWN_LOG_LINES)..].concat())
        };
        let (directory, tasks) = (self.directory.display(), failed.iter().map(usize::to_string).collect::<Vec<_>>());
        bail!(
            "these Slurm tasks saved no part: {}\n{} {ending}\nThe other parts are kept. Repeat a task with \
             `sh {directory}/task.sh {first}`, and finish with `cpss merge {directory}/*.part`",
            tasks.join(", "),
            log.display()
        )
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.directory).with_context(|| format!("cannot remove {}", self.directory.display()))
    }
}
