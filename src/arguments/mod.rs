//! The command line's options, and their help.

mod answering;
mod repair;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use cpss_compiler::export::Target;
use cpss_maps::LoadOptions;

pub use self::answering::*;
pub use self::repair::RepairArgs;
use self::values::{report_file, setting, target, time};
use crate::output;

/// Model robot fleets and swarms, and find out whether their mission will succeed.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 if all is well, 1 if a verdict is false or undecided, 2 for an error.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a model, and report its errors and warnings
    #[command(after_help = "Example:\n  cpss check fleet.cpss --set ROBOTS=2 --deep")]
    Check(CheckArgs),
    /// Answer a model's queries
    #[command(after_help = "Example:\n  cpss run fleet.cpss --set ROBOTS=5 --precision 0.005")]
    Run(RerunArgs),
    /// Answer the queries for each value of some params
    Sweep(SweepArgs),
    /// Estimate the difference between two designs
    Compare(CompareArgs),
    /// Find the smallest value of a param for which a query holds
    Find(FindArgs),
    /// Find the smallest edits that make a `verify` query true
    Repair(RepairArgs),
    /// Combine the parts that `--shard` saved
    Merge(MergeArgs),
    /// Print one run, step by step
    #[command(after_help = "Example:\n  cpss trace fleet.cpss --seed 1 --run 7 --until 30")]
    Trace(TraceArgs),
    /// Show which parts of a model a query depends on, and why
    Slice(SliceArgs),
    /// Write a model in the language of another tool
    #[command(after_help = "Example:\n  cpss export fleet.cpss --to uppaal -o out")]
    Export(ExportArgs),
    /// Describe a map file, or the spaces of a model
    #[command(after_help = "Example:\n  cpss space streets.osm --merge --svg streets.svg")]
    Space(SpaceArgs),
    /// Write a small model to start from
    #[command(after_help = "Example:\n  cpss new fleet")]
    New(NewArgs),
    /// Lay out models in the standard style
    #[command(after_help = "Example:\n  cpss fmt --check models/")]
    Fmt(FmtArgs),
    /// Print a script that completes commands and options in a shell
    #[command(after_help = "Example:\n  cpss completions bash > ~/.local/share/bash-completion/completions/cpss")]
    Completions(CompletionsArgs),
    /// Serve an editor by the Language Server Protocol, on standard input and output
    #[command(after_help = "Example, as the command in an editor's settings:\n  cpss lsp")]
    Lsp {
        /// Has no effect, but some editors always pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

#[derive(Args)]
pub struct ModelArgs {
    /// The model
    pub file: PathBuf,
    /// Replace a param; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub settings: Vec<(String, String)>,
    /// How to show errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum MessageFormat {
    /// With the source and a hint
    Human,
    /// One line each, for editors and CI
    Short,
}

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// Print what the model is compiled to
    #[arg(long, value_name = "STAGE")]
    pub show: Option<Stage>,
    /// Also go through all states, for faults and for protocols that can wait for ever
    #[arg(long, conflicts_with = "show")]
    pub deep: bool,
    #[command(flatten)]
    pub states: StateArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// One automaton for each class
    Integrated,
    /// The simulator's instructions
    Bytecode,
}

/// For going through all states.
#[derive(Args)]
pub struct StateArgs {
    /// How many megabytes the states may take
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = value_parser!(u32).range(1..))]
    memory: u32,
    /// How to hold the states for a verdict [default: whichever can]
    #[arg(long)]
    engine: Option<Engine>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Engine {
    /// One by one
    Explicit,
    /// In binary decision diagrams
    Symbolic,
}

impl StateArgs {
    pub fn settings(&self, error: f64) -> cpss_exact::Settings {
        let engine = self.engine.map(|engine| match engine {
            Engine::Explicit => cpss_exact::Engine::Explicit,
            Engine::Symbolic => cpss_exact::Engine::Symbolic,
        });
        cpss_exact::Settings { engine, memory_bytes: (self.memory as usize) << 20, error }
    }
}

/// What decides the course and the length of a run.
#[derive(Args)]
pub struct SimulationArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// Only this query; may be repeated
    #[arg(long = "query", value_name = "NAME")]
    pub queries: Vec<String>,
    /// The same seed gives the same output [default: drawn, and printed]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Give up on a run after this many steps [default: 1000000, or 100000000 with a time bound]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub max_steps: Option<u64>,
    /// Use the whole model, and not only the parts that each query depends on
    #[arg(long)]
    pub no_slice: bool,
}

#[derive(Args)]
#[command(after_help = "Examples:\n  cpss slice ferry.cpss --query sea_goal\n  \
    cpss slice ferry.cpss --query sea_goal --why Ambulance")]
pub struct SliceArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// Slice for this query; may be repeated [default: all together]
    #[arg(long = "query", value_name = "NAME")]
    pub queries: Vec<String>,
    /// Show the chain of dependencies that keeps a class, deployment, protocol, variable or function
    #[arg(long, value_name = "NAME")]
    pub why: Option<String>,
    /// Print the graph of the slice, for Graphviz
    #[arg(long, conflicts_with = "why")]
    pub dot: bool,
}

#[derive(Args)]
pub struct TraceArgs {
    #[command(flatten)]
    pub simulation: SimulationArgs,
    /// Which of the seed's runs, counted from 0
    #[arg(long, value_name = "K", default_value_t = 0)]
    pub run: u64,
    /// Go on to this time, and not only until the queries are decided
    #[arg(long, value_name = "T", conflicts_with = "queries", value_parser = time)]
    pub until: Option<f64>,
    /// Also write a page with plots and replays, for a browser
    #[arg(long, value_name = "FILE.html", value_parser = report_file())]
    pub report: Option<output::Target>,
}

#[derive(Args)]
pub struct ExportArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// The tool to write for
    #[arg(long = "to", value_name = "TARGET", value_parser = target())]
    pub target: Target,
    /// Where to write the files, which are named after the model
    #[arg(short = 'o', long = "output", value_name = "DIR")]
    pub directory: PathBuf,
    /// Only this query; may be repeated
    #[arg(long = "query", value_name = "NAME")]
    pub queries: Vec<String>,
    /// Write the whole model, and not only the parts that the queries depend on
    #[arg(long)]
    pub no_slice: bool,
    /// Also replace files that cpss did not write
    #[arg(long)]
    pub force: bool,
}

#[derive(Args)]
#[command(mut_arg("file", |file| file.help("A model, or a map in any format that `load` reads")))]
pub struct SpaceArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// Draw the map into this file; only an earlier drawing is replaced
    #[arg(long, value_name = "FILE.svg")]
    pub svg: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten, next_help_heading = "For a map, as in `load`")]
    pub map: MapArgs,
}

#[derive(Args)]
pub struct MapArgs {
    /// For a table of links: the table of its places
    #[arg(long, value_name = "FILE")]
    places: Option<PathBuf>,
    /// For a table of links: the column where a link starts
    #[arg(long, value_name = "COLUMN")]
    from: Option<String>,
    /// For a table of links: the column where a link ends
    #[arg(long, value_name = "COLUMN")]
    to: Option<String>,
    /// The column of `--places` that the links refer to
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// Whether links lead one way
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    directed: Option<bool>,
    /// For streets: the kinds of road to keep, separated by commas
    #[arg(long)]
    kinds: Option<String>,
    /// For streets and lines: make each plain chain one link
    #[arg(long)]
    merge: bool,
    /// For an occupancy map: the side of a cell
    #[arg(long, value_name = "METRES")]
    cell: Option<f64>,
}

impl MapArgs {
    pub fn options(&self) -> LoadOptions {
        let [from, to, id, kinds] = [&self.from, &self.to, &self.id, &self.kinds].map(Option::clone);
        let (places, merge) = (self.places.clone(), self.merge.then_some(true));
        LoadOptions { places, from, to, id, kinds, merge, directed: self.directed, cell: self.cell }
    }
}

#[derive(Args)]
pub struct NewArgs {
    /// The file to create; `.cpss` is added
    pub name: PathBuf,
}

#[derive(Args)]
pub struct FmtArgs {
    /// Files, or directories to search for `.cpss` files
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// Change nothing; list the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    pub check: bool,
    /// How to show syntax errors
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
}

#[derive(Args)]
pub struct CompletionsArgs {
    /// The shell to write for
    pub shell: clap_complete::Shell,
}
