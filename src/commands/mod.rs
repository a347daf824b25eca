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
use std::io::Write;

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
fn compile(args: &ModelArgs) -> Result<Option<Compiled>> {
    let Checked { sources, mut diagnostics, model } = cpss_compiler::check(&Disk, &args.file, &args.settings);
    let network = model.map(cpss_compiler::integrate);
    diagnostics.extend(network.iter().flat_map(cpss_compiler::lint));
    diagnostics::show(&sources, &diagnostics, args.message_format)?;
    Ok(network.map(|network| Compiled { sources, network, format: args.message_format }))
}

impl Compiled {
    fn report(&self, diagnostic: Diagnostic) -> Result<()> {
        diagnostics::show(&self.sources, &[diagnostic], self.format)
    }

    /// Shows the diagnostic, and then the run that leads there.
    fn report_with_trace(&self, Failure { error, trace }: Failure) -> Result<()> {
        self.report(error)?;
        let lines = trace.iter().flat_map(crate::report::trace_lines);
        Ok(lines.into_iter().try_for_each(|line| writeln!(std::io::stderr(), "  {line}"))?)
    }

    fn unless_failed<T>(&self, outcome: cpss_exact::Outcome<T>) -> Result<Option<T>> {
        outcome.map(Some).or_else(|failure| self.report_with_trace(*failure).map(|()| None))
    }

    fn lower(&self, network: &Network, options: &Options) -> Result<Option<Executable>> {
        cpss_compiler::lower(network, options).map(Some).or_else(|error| self.report(error).map(|()| None))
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
