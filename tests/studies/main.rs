//! `sweep`, `compare`, `find`, shards, Slurm and the writing of files, as users call them.

#[path = "../common/mod.rs"]
mod common;
mod compare;
#[cfg(unix)]
mod files;
mod find;
mod resume;
mod shards;
mod slurm;
mod sweep;

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use common::Output;

/// `heads` has probability `P`, `soon` has 1 - e^-RATE, and a run faults with probability `RISK`.
const MODEL: &str = r#"
param P = 0.5;
param RATE = 1.0;
param RISK = 0.0;
param LABEL = "plain";
var heads = flip(P);
var ticks: 0..50 = 0;
var weight = 0.0;
every exponential(rate = RATE) {
  ticks = flip(RISK) ? ticks + 51 : min(ticks + 1, 50);
  weight += flip(0.5) ? 0.1 : 0.37;
}
query coin = probability(heads);
query soon = probability(eventually[<= 1](ticks > 0));
query late = probability(eventually(ticks > 4 && heads || ticks > 6));
query likely = probability(heads) >= 0.5;
query seldom = probability(eventually[<= 4](ticks > 5)) <= 0.25;
query ticked = expected(final[<= 3](ticks));
query weighed = expected(integral[<= 2](weight));
query labelled = probability(LABEL == "plain");
"#;

/// Small enough to go through all its states.
const FINITE_MODEL: &str = "
param N = 2;
var level: 0..N = 0;
every exponential(rate = 1) { level = min(level + 1, N); }
query full = probability(eventually[<= 2](level == N));
query mostly = probability(eventually[<= 2](level == N)) >= 0.5;
query low = verify(AG(level < 3));
";

/// A scratch directory with a model in `m.cpss`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn with(model: &str) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        desk.write("m.cpss", model);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// `line` is split as a shell would.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cpss"));
        command.current_dir(self.0.path()).args(shell_words::split(line).unwrap());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn cpss(&self, line: &str) -> Output {
        finish(self.command(line).spawn().unwrap())
    }

    #[track_caller]
    fn assert_refuses(&self, line: &str, complaint: &str) {
        let Output { status, stdout, stderr } = self.cpss(line);
        assert!(status == 2 && stdout.is_empty() && stderr.contains(complaint), "{line}: {status}\n{stdout}{stderr}");
    }
}

fn finish(child: Child) -> Output {
    let output = child.wait_with_output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Output { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn press_ctrl_c(child: &Child) {
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
}
