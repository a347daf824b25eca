use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::common::{is_available, root};
use crate::{Desk, MODEL, finish, press_ctrl_c};

/// A Slurm of one node, which lasts as long as this value.
struct Cluster {
    script: Child,
    directory: tempfile::TempDir,
}

impl Cluster {
    fn start() -> Option<Cluster> {
        // Started without a configuration, Slurm's programs would look for one on the network.
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH")?).chain(["/usr/sbin".into()]).collect();
        let is_there = |program: &&str| folders.iter().any(|folder| folder.join(program).exists());
        if !is_available("Slurm and munge", ["sbatch", "slurmctld", "slurmd", "munged"].iter().all(is_there)) {
            return None;
        }
        let directory = tempfile::tempdir().unwrap();
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = listeners.map(|listener| listener.local_addr().unwrap().port().to_string());
        let mut command = Command::new(root().join("tests/studies/slurm.sh"));
        command.arg(directory.path()).args(ports).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut cluster = Cluster { script: command.spawn().unwrap(), directory };
        assert_eq!(first_line(cluster.script.stdout.as_mut().unwrap()), "ready");
        Some(cluster)
    }

    fn spawn(&self, mut command: Command) -> Child {
        command.env("SLURM_CONF", self.directory.path().join("slurm.conf"));
        command.stdout(Stdio::piped()).spawn().unwrap()
    }

    fn call(&self, program: &str, arguments: &[&str]) -> String {
        let mut command = Command::new(program);
        command.args(arguments);
        finish(self.spawn(command)).stdout
    }

    /// Submits a job that will not start by itself, and gives its number.
    fn hold(&self, desk: &Desk, call: &str) -> (Child, String) {
        let mut child = self.spawn(desk.command(&format!("{call} --sbatch=--hold")));
        let line = first_line(child.stderr.as_mut().unwrap());
        let job = line.strip_prefix("submitted Slurm job ").expect(&line).split(' ').next().unwrap().to_owned();
        (child, job)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the script's input, on which it stops the daemons.
        self.script.wait().unwrap();
    }
}

fn first_line(stream: impl std::io::Read) -> String {
    BufReader::new(stream).lines().next().unwrap().unwrap()
}

fn workspaces(desk: &Desk) -> Vec<String> {
    let names = fs::read_dir(desk.path("")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with("cpss-slurm-")).collect()
}

#[test]
fn four_shards_under_slurm_equal_the_plain_sweep() {
    let Some(cluster) = Cluster::start() else { return };
    let desk = Desk::with(MODEL);
    desk.write("it's $a %j.cpss", MODEL);
    let labels = shell_words::quote("LABEL=plain,$(touch gotcha); `touch gotcha` 'x'\n#SBATCH --hold");
    let sweep =
        format!("sweep \"it's \\$a %j.cpss\" --vary P=0.3,0.52 --vary {labels} --precision 0.03 --seed 5 --json");
    let plain = desk.cpss(&format!("{sweep} --csv plain.csv"));
    let spread = finish(cluster.spawn(desk.command(&format!("{sweep} --csv slurm.csv --slurm 4 --sbatch --time=5"))));
    assert_eq!((spread.status, spread.stdout), (plain.status, plain.stdout), "{}", spread.stderr);
    assert_eq!(desk.text("slurm.csv"), desk.text("plain.csv"));
    assert!(workspaces(&desk).is_empty() && !desk.path("gotcha").exists());
}

#[test]
fn a_failed_task_is_shown_with_its_log_and_can_be_repeated() {
    let Some(cluster) = Cluster::start() else { return };
    let (desk, run) = (Desk::with(MODEL), "run m.cpss --runs 100 --seed 1");
    let (child, job) = cluster.hold(&desk, &format!("{run} --slurm 2"));
    let workspace = workspaces(&desk).remove(0);
    let repeat = |task| cluster.call("sh", &[desk.path(&workspace).join("task.sh").to_str().unwrap(), task]);
    repeat("1");
    fs::remove_file(desk.path("m.cpss")).unwrap();
    cluster.call("scontrol", &["release", &job]);
    let output = finish(child);
    let is_explained =
        ["saved no part: 2\n", "2.log", "cannot read `m.cpss`"].iter().all(|part| output.stderr.contains(part));
    assert!(output.status == 2 && is_explained, "{}", output.stderr);

    desk.write("m.cpss", MODEL);
    repeat("2");
    assert_eq!(desk.cpss(&format!("merge {workspace}/1.part {workspace}/2.part")).stdout, desk.cpss(run).stdout);
}

#[test]
fn ctrl_c_cancels_the_job_and_a_refused_job_leaves_nothing() {
    let Some(cluster) = Cluster::start() else { return };
    let desk = Desk::with(MODEL);
    let refused = finish(cluster.spawn(desk.command("run m.cpss --slurm 2 --sbatch=--partition=none")));
    assert!(refused.status == 2 && refused.stderr.contains("invalid partition"), "{}", refused.stderr);
    assert!(workspaces(&desk).is_empty());

    let (child, job) = cluster.hold(&desk, "run m.cpss --slurm 3");
    assert_ne!(cluster.call("squeue", &["--noheader"]), "");
    press_ctrl_c(&child);
    let output = finish(child);
    assert!(output.status == 1 && output.stderr.contains(&format!("cancelled Slurm job {job}")), "{}", output.stderr);
    assert_eq!(cluster.call("squeue", &["--noheader"]), "");
}

#[test]
fn the_parts_stay_if_the_answers_cannot_be_printed() {
    let Some(cluster) = Cluster::start() else { return };
    let desk = Desk::with(MODEL);
    let mut child = cluster.spawn(desk.command("run m.cpss --runs 9 --slurm 1"));
    drop(child.stdout.take());
    assert_eq!(finish(child).status, 2);
    assert!(desk.path(&workspaces(&desk)[0]).join("1.part").exists());
}

#[test]
fn without_slurm_the_error_says_so() {
    let desk = Desk::with(MODEL);
    let output = finish(desk.command("run m.cpss --slurm 2").env("PATH", desk.path("")).spawn().unwrap());
    assert!(output.status == 2 && output.stderr.contains("is Slurm installed"), "{}", output.stderr);
}
