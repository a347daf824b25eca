//! One module for each command, and the steps that they share.

mod check;
mod cluster;
mod compare;
mod completions;
mod designs;
mod export;
mod find;
mod fmt;
mod lsp;
mod merge;
mod new;
mod page;
mod repair;
mod run;
mod slice;
mod space;
mod study;
mod sweep;
mod trace;
mod watch;

use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, anyhow};
pub use check::check;
pub use compare::compare;
pub use completions::completions;
use cpss_compiler::model::Query;
use cpss_compiler::{Checked, Executable, Network, Options};
use cpss_exact::Failure;
use cpss_grammar::{Diagnostic, Sources, did_you_mean};
pub use export::export;
pub use find::find;
pub use fmt::fmt;
pub use lsp::lsp;
pub use merge::merge;
pub use new::new;
pub use repair::repair;
pub use run::run;
pub use slice::slice;
pub use space::space;
pub use sweep::sweep;
pub use trace::trace;

use crate::arguments::{MessageFormat, ModelArgs, SimulationArgs};
use crate::diagnostics;
use crate::disk::Disk;

struct Compiled {
    sources: Sources,
    network: Network,
    format: MessageFormat,
}

/// Shows the diagnostics. There is no model if any is an error.
fn compile(args: &ModelArgs) -> Option<Compiled> {
    Compiled::new(cpss_compiler::check(&Disk, &args.file, &args.settings), args.message_format, |_, _| {})
}

impl Compiled {
    /// Shows the diagnostics that `sift` leaves.
    fn new(
        checked: Checked,
        format: MessageFormat,
        sift: impl FnOnce(&Sources, &mut Vec<Diagnostic>),
    ) -> Option<Compiled> {
        let Checked { sources, mut diagnostics, model } = checked;
        let network = model.map(cpss_compiler::integrate);
        diagnostics.extend(network.iter().flat_map(cpss_compiler::lint));
        sift(&sources, &mut diagnostics);
        diagnostics::show(&sources, &diagnostics, format);
        network.map(|network| Compiled { sources, network, format })
    }

    fn report(&self, diagnostic: Diagnostic) {
        diagnostics::show(&self.sources, &[diagnostic], self.format);
    }

    /// Shows the diagnostic, and then the run that leads there.
    fn report_with_trace(&self, Failure { error, trace }: Failure) {
        self.report(error);
        trace.iter().for_each(diagnostics::show_trace);
    }

    fn lower(&self, network: &Network, options: &Options) -> Option<Executable> {
        cpss_compiler::lower(network, options).map_err(|error| self.report(error)).ok()
    }

    /// The named queries, or all of them, in the model's order.
    fn select(&self, names: &[String]) -> Result<Vec<&Query>> {
        Ok(self.positions(names)?.into_iter().map(|query| &self.network.queries[query]).collect())
    }

    fn positions(&self, names: &[String]) -> Result<Vec<usize>> {
        let known = || self.network.queries.iter().map(|query| query.name.as_str());
        if let Some(unknown) = names.iter().find(|name| known().all(|known| known != *name)) {
            let listing = if known().count() == 0 {
                "it has none".to_owned()
            } else {
                format!("it has {}", known().collect::<Vec<_>>().join(", "))
            };
            return Err(anyhow!(
                "the model has no query `{unknown}`; {}",
                did_you_mean(unknown, known()).unwrap_or(listing)
            ));
        }
        let is_named = |query: &usize| names.is_empty() || names.contains(&self.network.queries[*query].name);
        Ok((0..self.network.queries.len()).filter(is_named).collect())
    }
}

/// A drawn seed is kept short, to be easy to type again.
fn seed(args: &SimulationArgs) -> u64 {
    args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000)
}
