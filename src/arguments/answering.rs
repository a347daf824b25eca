//! The options of the commands that answer queries.

use std::path::PathBuf;

use clap::{Args, value_parser};
use cpss_runtime::Shard;
use cpss_study::Axis;

use super::values::{MAX_SHARDS, confidence, precision, report_file, setting, shard};
use super::{MessageFormat, SimulationArgs, StateArgs};
use crate::output::Target;

/// What to answer, and how well.
#[derive(Args)]
pub struct AnalysisArgs {
    #[command(flatten)]
    pub simulation: SimulationArgs,
    /// Make this many runs; a threshold query may need fewer
    #[arg(long, value_name = "N", conflicts_with = "precision", value_parser = value_parser!(u64).range(cpss_runtime::Settings::RUNS))]
    pub runs: Option<u64>,
    /// Give each answer to within plus or minus E [default: 0.01, or 1e-9 with --exact]
    #[arg(long, value_name = "E", value_parser = precision)]
    pub precision: Option<f64>,
    /// Compute probabilities and means from all states, in place of simulating
    #[arg(long, conflicts_with = "runs")]
    pub exact: bool,
    #[command(flatten)]
    pub states: StateArgs,
    /// The chance that an interval or a verdict is right
    #[arg(long, value_name = "C", default_value_t = 0.95, value_parser = confidence)]
    pub confidence: f64,
    #[command(flatten)]
    pub threads: ThreadArgs,
}

#[derive(Args, Clone, Copy)]
pub struct ThreadArgs {
    /// [default: one for each core]
    #[arg(id = "threads", long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    pub count: Option<u16>,
}

impl ThreadArgs {
    pub fn pool(self) -> anyhow::Result<rayon::ThreadPool> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.count.map_or(0, usize::from)).build()?)
    }
}

/// How `run`, `sweep` and `merge` give their answers.
#[derive(Args)]
pub struct OutputArgs {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Also write a page with plots and replays, for a browser
    #[arg(long, value_name = "FILE.html", value_parser = report_file())]
    pub report: Option<Target>,
    /// Replace the file of `--csv` or `--part` if it exists
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
#[command(next_help_heading = "On many machines")]
pub struct ClusterArgs {
    /// Do only the Kth of N shares of the work, and save it for `cpss merge`
    #[arg(long, value_name = "K/N", value_parser = shard, conflicts_with_all = ["json", "report", "slurm"])]
    pub shard: Option<Shard>,
    /// Where the shard is saved [default: MODEL.K-of-N.part]
    #[arg(long, value_name = "FILE", requires = "shard")]
    pub part: Option<PathBuf>,
    /// Submit N shards as a Slurm array job, wait for them and merge them
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_SHARDS))]
    pub slurm: Option<u64>,
    /// Pass one option on to sbatch, as in `--sbatch=--time=30`; may be repeated
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    pub sbatch: Vec<String>,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub analysis: AnalysisArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub cluster: ClusterArgs,
}

/// `run`, with the options that a sweep lacks.
#[derive(Args)]
pub struct RerunArgs {
    /// Answer only the queries that have changed since `--json` wrote this file, with its seed
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["shard", "slurm"])]
    pub reuse: Option<PathBuf>,
    /// Whenever a file of the model is saved, answer the queries that have changed
    #[arg(long, conflicts_with_all = ["shard", "slurm", "report"])]
    pub watch: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  cpss sweep rescue.cpss --vary UAVS=4..12 --vary Radio=Bluetooth,ZigBee --csv fleet.csv"
)]
pub struct SweepArgs {
    /// A list such as `A,B`, or a range such as `4..12` or `0..1:0.25`; repeat it for every combination
    #[arg(long = "vary", value_name = "NAME=VALUES", required = true)]
    pub axes: Vec<Axis>,
    /// Save each row as it finishes
    #[arg(long, value_name = "FILE", conflicts_with = "shard")]
    pub csv: Option<PathBuf>,
    /// Go on from the rows that `--csv` has saved, with their seed
    #[arg(long, requires = "csv", conflicts_with_all = ["force", "slurm"])]
    pub resume: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
#[command(
    after_help = "Examples:\n  cpss compare rescue.cpss -a Radio=Bluetooth -b Radio=ZigBee\n  cpss compare old.cpss new.cpss"
)]
pub struct CompareArgs {
    /// Replace a param in design A only; may be repeated
    #[arg(short = 'a', long = "set-a", value_name = "NAME=VALUE", value_parser = setting)]
    pub first_settings: Vec<(String, String)>,
    /// Replace a param in design B only; may be repeated
    #[arg(short = 'b', long = "set-b", value_name = "NAME=VALUE", value_parser = setting)]
    pub second_settings: Vec<(String, String)>,
    #[command(flatten)]
    pub analysis: AnalysisArgs,
    /// The model of design B [default: the same]
    #[arg(value_name = "FILE_B")]
    pub second_file: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(after_help = "Example, for `query enough = probability(eventually(rescued)) >= 0.9;`:\n  \
    cpss find fleet.cpss --vary UAVS=1..20 --query enough")]
pub struct FindArgs {
    /// The values to try: a list such as `2,4,8`, or a range such as `1..20` or `0..1:0.05`
    #[arg(long = "vary", value_name = "NAME=VALUES")]
    pub axis: Axis,
    /// Find the largest value, and not the smallest
    #[arg(long)]
    pub largest: bool,
    /// Test fewer values, by assuming that the query holds at all values beyond one where it does
    #[arg(long)]
    pub bisect: bool,
    #[command(flatten)]
    pub analysis: AnalysisArgs,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  cpss run rescue.cpss --seed 1 --shard 1/2\n  cpss run rescue.cpss --seed 1 --shard 2/2\n  \
    cpss merge rescue.1-of-2.part rescue.2-of-2.part"
)]
pub struct MergeArgs {
    /// The part of every shard, in any order
    #[arg(value_name = "PART", required = true)]
    pub parts: Vec<PathBuf>,
    /// Where the model is now [default: where the shards read it]
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Save the rows of a sweep
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub threads: ThreadArgs,
    /// How to show errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}
