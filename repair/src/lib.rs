//! Finds the smallest sets of edits after which a `verify` query holds, and the others that held still do.
//!
//! Every candidate is written into the source text and checked from there. One that fails yields conflicts: sets of
//! edits of which any repair that extends it must have one. The search only tries sets that meet all conflicts. The
//! crate does no IO.
//!
//! [`Problem::new`] checks a [`Request`], [`Problem::search`] finds the [`Repairs`], and [`Problem::written_to`] gives the
//! files of one.

#![warn(missing_docs)]

mod conflict;
mod draft;
mod edit;
mod goal;
mod influence;
mod inventory;
mod judge;
mod net;
mod offer;
mod patch;
mod protection;
mod relocate;
mod rewrite;
mod search;
mod vacuity;

use std::path::PathBuf;

use cpss_compiler::{Files, Network};
use cpss_exact::Failure;
use cpss_grammar::Sources;
use cpss_runtime::Observer;

pub use self::draft::Change;
use self::edit::Edit;
pub use self::edit::Kind;
use self::judge::Judge;
use self::offer::Offer;
pub use self::relocate::Output;
pub use self::search::{Limits, Progress};
pub use self::vacuity::Vacuity;

/// What to repair, and by which edits.
pub struct Request<'a> {
    /// Where the model is read from.
    pub files: &'a (dyn Files + Sync),
    /// The model.
    pub path: PathBuf,
    /// The params to replace, each with its value.
    pub settings: Vec<(String, String)>,
    /// The name of the `verify` query to make true.
    pub query: String,
    /// The edits that are allowed.
    pub kinds: Vec<Kind>,
    /// The parts that no edit may touch, as a user names them.
    pub kept: Vec<String>,
    /// The name of a place or state that is added. Queries may use it already.
    pub new_name: Option<String>,
    /// Whether a repair with a [`Vacuity`] counts.
    pub allows_vacuous: bool,
    /// For verifying each candidate.
    pub states: cpss_exact::Settings,
}

/// Why there is nothing to search.
pub enum Refusal {
    /// The errors of the model.
    Model(Sources, Vec<Failure>),
    /// What is wrong with the request.
    Request(String),
    /// The query has no verdict, for this reason.
    Undecided(String),
}

/// A model that has been checked and verified, ready to be repaired.
pub struct Problem<'a> {
    judge: Judge<'a>,
    offer: Offer,
}

/// A set of edits after which the query holds.
pub struct Repair {
    edits: Vec<Edit>,
    /// Each edit in words.
    pub steps: Vec<String>,
    /// What the edits do to an R-TNCES module, as its rebuilding instructions.
    pub instructions: Vec<String>,
    /// The files that the edits change.
    pub changes: Vec<Change>,
    /// Why the query then holds only vacuously, if it does.
    pub vacuity: Option<Vacuity>,
}

/// What a search has found, and what it has proved.
pub struct Repairs {
    /// All of one size, the best first.
    pub found: Vec<Repair>,
    /// It is proved that no repair has this many edits or fewer.
    pub none_up_to: usize,
    /// Whether `found` has all repairs of its size.
    pub has_all: bool,
    /// How many candidates were checked.
    pub checks: u64,
    /// How many of those gave no verdict.
    pub undecided: u64,
    /// Whether the limit on checks cut the search at some size.
    pub was_cut: bool,
}

impl<'a> Problem<'a> {
    /// Setting the observer's `cancel` stops this, and any later search.
    pub fn new(request: &'a Request, observer: &'a Observer) -> Result<Problem<'a>, Refusal> {
        let judge = Judge::new(request, observer)?;
        let offer = Offer::new(&judge.inventory, &request.kinds, &request.kept).map_err(Refusal::Request)?;
        Ok(Problem { judge, offer })
    }

    /// Whether there is nothing to repair.
    pub fn holds_already(&self) -> bool {
        self.judge.holds_already
    }

    /// The model as it is, without the queries that name what is yet to be added.
    pub fn original(&self) -> &Network {
        &self.judge.original
    }

    /// The other `verify` queries that hold, and so must go on holding.
    pub fn preserved(&self) -> impl Iterator<Item = &str> {
        self.judge.required.iter().skip(1).map(String::as_str)
    }

    /// Runs on the current rayon pool. The result does not depend on the number of threads.
    pub fn search(&self, limits: Limits, progress: &Progress) -> Repairs {
        search::search(&self.judge, &self.offer, limits, progress)
    }

    /// The model after a repair. There is none if one of its maps can no longer be read.
    pub fn repaired(&self, repair: &Repair) -> Option<Network> {
        self.judge.network_of(&repair.edits)
    }

    /// The files that make up the repaired model at another path. They are checked again as they would be there.
    pub fn written_to(&self, repair: &Repair, path: PathBuf) -> Result<Vec<Output>, String> {
        relocate::relocate(&self.judge, &repair.edits, path)
    }
}
