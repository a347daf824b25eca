//! The options of `cpss repair`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use cpss_repair::Kind;

use super::{ModelArgs, StateArgs, ThreadArgs};

#[derive(Args)]
#[command(after_help = "Examples, for `query safe = verify(AG(!(robot at Lab)));`:\n  \
    cpss repair ward.cpss --query safe\n  \
    cpss repair ward.cpss --query safe --only remove-link --keep 'Hall <-> Exit' -o repaired.cpss")]
pub struct RepairArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// The `verify` query to make true
    #[arg(long, value_name = "NAME")]
    pub query: String,
    /// Write the repaired model here, and beside it any other file that the repair changes
    #[arg(short = 'o', long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Which of the listed repairs to write [default: 1]
    #[arg(long, value_name = "N", requires = "output", value_parser = value_parser!(u32).range(1..))]
    pub pick: Option<u32>,
    /// Replace files that exist
    #[arg(long, requires = "output")]
    pub force: bool,
    /// Only these kinds of edit, separated by commas
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    only: Vec<EditKind>,
    /// Leave this as it is: a space, protocol, attribute, place, state, or `A -> B`; may be repeated
    #[arg(long = "keep", value_name = "PART")]
    pub kept: Vec<String>,
    /// The name for a place or state that is added, which queries may already use
    #[arg(long = "new", value_name = "NAME")]
    pub new_name: Option<String>,
    /// Pass over repairs that make the query only vacuously true, even for larger ones
    #[arg(long)]
    pub no_vacuous: bool,
    /// The most edits in a repair
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(1..=32))]
    pub max_edits: u8,
    /// Give up on a number of edits after checking this many candidates
    #[arg(long, value_name = "N", default_value_t = 50_000, value_parser = value_parser!(u64).range(1..))]
    pub max_checks: u64,
    /// Find and list all smallest repairs, and not just a few
    #[arg(long)]
    pub all: bool,
    /// For the probabilities that have to be simulated
    #[arg(long, value_name = "S", default_value_t = 1)]
    pub seed: u64,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub states: StateArgs,
    #[command(flatten)]
    pub threads: ThreadArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum EditKind {
    /// Also an edge of a protocol
    #[value(alias = "remove-edge")]
    RemoveLink,
    /// Change a boolean attribute of one place
    Label,
    /// Also an edge of a protocol
    #[value(alias = "add-edge")]
    AddLink,
    /// Also a state of a protocol
    #[value(alias = "add-state")]
    AddPlace,
    /// Also a state of a protocol
    #[value(alias = "remove-state")]
    RemovePlace,
}

impl RepairArgs {
    pub fn kinds(&self) -> Vec<Kind> {
        let kind = |kind: &EditKind| match kind {
            EditKind::RemoveLink => Kind::RemoveLink,
            EditKind::Label => Kind::Label,
            EditKind::AddLink => Kind::AddLink,
            EditKind::AddPlace => Kind::AddPlace,
            EditKind::RemovePlace => Kind::RemovePlace,
        };
        if self.only.is_empty() { Kind::ALL.into() } else { self.only.iter().map(kind).collect() }
    }

    /// Whether the options rule out some edits or repairs.
    pub fn is_restricted(&self) -> bool {
        !self.only.is_empty() || !self.kept.is_empty() || self.no_vacuous
    }
}
